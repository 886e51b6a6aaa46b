//! The two ways in which passes change code: rebuilding a block in place, and copying one.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::{Block, Builder, Module, Op, Value, Values};

/// Which values stand in for others.
#[derive(Clone, Debug, Default)]
pub struct Replacements(SecondaryMap<Value, PackedOption<Value>>);

impl Replacements {
    /// Lets `new` stand in for `old`. Replacements do not chain.
    pub fn set(&mut self, old: Value, new: Value) {
        self.0[old] = new.into();
    }

    /// The replacement of `value`, or `value` itself.
    pub fn get(&self, value: Value) -> Value {
        self.0[value].expand().unwrap_or(value)
    }

    /// Replaces the operands of `instruction`.
    pub fn apply(&self, module: &mut Module, instruction: Value) {
        for operand in module.operands_mut(instruction) {
            *operand = self.get(*operand);
        }
    }
}

/// Rebuilds `block` and the blocks nested in it, one instruction at a time.
///
/// `visit` sees each instruction with its operands already replaced, and a construct after its arms. It may append
/// other instructions. If it returns `None` the instruction stays, after them. Otherwise the instruction goes and the
/// returned value stands in for it; to drop one that has no result, return the instruction itself.
pub fn rewrite(
    module: &mut Module,
    block: Block,
    replacements: &mut Replacements,
    visit: &mut impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    let old = std::mem::take(&mut module[block].body);
    module[block].body.reserve(old.len());
    for instruction in old {
        replacements.apply(module, instruction);
        if let Op::Control(control) = module[instruction].op {
            for arm in module[control].arms.clone() {
                rewrite(module, arm, replacements, visit);
            }
        }
        let span = module[instruction].span;
        match visit(&mut Builder { module, block, span }, instruction) {
            Some(new) => replacements.set(instruction, new),
            None => module[block].body.push(instruction),
        }
    }
}

/// [`rewrite`] for every function that `main` reaches.
pub fn rewrite_all(module: &mut Module, mut visit: impl FnMut(&mut Builder, Value) -> Option<Value>) {
    let mut replacements = Replacements::default();
    for function in module.reachable_functions() {
        rewrite(module, module[function].body, &mut replacements, &mut visit);
    }
}

/// Appends a copy of the instructions of `source`, exit included, folding what has become constant.
///
/// `replacements` must already say what stands in for the parameters of `source`, and learns each copy.
pub fn copy_block(builder: &mut Builder, source: Block, replacements: &mut Replacements) {
    for index in 0..builder.module[source].body.len() {
        let original = builder.module[source].body[index];
        let operands: Values = builder.module.operands(original).iter().map(|&old| replacements.get(old)).collect();
        let data = builder.module[original];
        let op = match data.op {
            Op::Control(control) => Op::Control(copy_control(builder, control, replacements)),
            op => op,
        };
        builder.span = data.span;
        let copy = match op {
            // The root may have become an access, or an image with a format.
            Op::Access { non_uniform } => builder.access(operands[0], &operands[1..], non_uniform),
            _ => builder.emit(op, data.ty, &operands),
        };
        record_copy(builder.module, original, copy, replacements);
    }
}

fn copy_control(builder: &mut Builder, control: crate::Control, replacements: &mut Replacements) -> crate::Control {
    let mut data = builder.module[control].clone();
    for arm in &mut data.arms {
        let source = std::mem::replace(arm, builder.module.add_block());
        let mut params = builder.module[source].params.clone();
        copy_params(builder.module, &mut params, replacements);
        builder.module[*arm].params = params;
        builder.within(*arm, |builder| copy_block(builder, source, replacements));
    }
    copy_params(builder.module, &mut data.results, replacements);
    builder.module.controls.push(data)
}

fn copy_params(module: &mut Module, params: &mut [Value], replacements: &mut Replacements) {
    for param in params {
        let copy = module.add_value(Op::Param, module[*param].ty, &[], module[*param].span);
        record_copy(module, std::mem::replace(param, copy), copy, replacements);
    }
}

fn record_copy(module: &mut Module, original: Value, copy: Value, replacements: &mut Replacements) {
    replacements.set(original, copy);
    if let Some(name) = module.names.get(&original).filter(|_| !module.is_constant(copy)) {
        module.names.insert(copy, name.clone());
    }
}
