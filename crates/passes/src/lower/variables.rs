//! Keeps the indices into an invocation's own variables in range, and starts those variables at zero.

use rustc_hash::{FxHashMap, FxHashSet};
use texelc_ir::{Block, Builder, Math, Module, Op, Space, Type, Value, rewrite_all};

use super::build::{operands, unsigned_index};

pub fn lower(module: &mut Module) {
    for global in module.globals.keys() {
        if module[global].space == Space::Private && module[global].initializer.is_none() {
            module[global].initializer = Some(module.zero(module[global].ty));
        }
    }
    let mut assigned = FxHashSet::default();
    for function in module.reachable_functions() {
        find_assigned(module, module[function].body, &mut FxHashMap::default(), &mut assigned);
    }
    rewrite_all(module, |builder, instruction| {
        match (builder.module[instruction].op, &operands(builder, instruction)[..]) {
            (Op::Local, []) if !assigned.contains(&instruction) => {
                builder.module[builder.block].body.push(instruction);
                let zero = builder.module.zero(builder.module.pointer_type(instruction).pointee);
                builder.store(instruction, zero);
                return Some(instruction);
            }
            (Op::Access { .. }, [root, indices @ ..]) => clamp_access(builder, instruction, *root, indices),
            (Op::ExtractDynamic, &[vector, index]) => {
                builder.module.operands_mut(instruction)[1] = clamp(builder, index, builder.ty(vector));
            }
            _ => {}
        }
        None
    });
}

/// Finds the locals whose first use stores all of them, in the block that declares them.
fn find_assigned(module: &Module, block: Block, unused: &mut FxHashMap<Value, Block>, assigned: &mut FxHashSet<Value>) {
    for &instruction in &module[block].body {
        let op = module[instruction].op;
        for &operand in module.operands(instruction) {
            if unused.remove(&operand) == Some(block) && matches!(op, Op::Store(_)) {
                assigned.insert(operand);
            }
        }
        if let Op::Control(control) = op {
            module[control].arms.iter().for_each(|&arm| find_assigned(module, arm, unused, assigned));
        } else if op == Op::Local {
            unused.insert(instruction, block);
        }
    }
}

fn clamp_access(builder: &mut Builder, access: Value, root: Value, indices: &[Value]) {
    let pointer = builder.module.pointer_type(root);
    if !matches!(pointer.space, Space::Function | Space::Private | Space::Input) {
        return;
    }
    let mut ty = pointer.pointee;
    for (position, &index) in indices.iter().enumerate() {
        let index = clamp(builder, index, ty);
        builder.module.operands_mut(access)[position + 1] = index;
        ty = builder.module.types.part(ty, builder.module.integer(index).unwrap_or(0) as u32);
    }
}

/// `index`, or the last of `composite`'s if it is out of range.
fn clamp(builder: &mut Builder, index: Value, composite: Type) -> Value {
    let last = builder.module.types.part_count(composite).unwrap_or(0).saturating_sub(1);
    let index = unsigned_index(builder, index);
    builder.math_with(Math::Min, index, last)
}
