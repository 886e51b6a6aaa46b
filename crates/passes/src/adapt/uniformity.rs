//! Makes the whole group reach every barrier, and in a way that WGSL's analysis can see.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use texelc_ir::{
    Atomic, AtomicOp, Builder, BuiltIn, Function, Global, Math, Module, Op, Replacements, Space, Span, Type, Value,
    Values, rewrite,
};

use super::flow::prepend;
use super::globals::find_builtin;
use super::{Target, barriers};
use crate::dependence::{affected_by, affected_in_wgsl};
use crate::join::find_exits;
use crate::lower::build::{Helpers, WORKGROUP_BARRIER, uint};
use crate::lower::lockstep;

/// A mark: the function of this name, which no shader can use, returns a `workgroupUniformLoad` of what it loads.
pub const VOTE: &str = "gl_any_is_active";

/// The inputs that are the same for a whole group.
const GROUP_INPUTS: [BuiltIn; 2] = [BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups];

/// Puts the group in [lockstep] if some of it may miss a barrier.
///
/// Shaders rely on an invocation that has returned taking no part in later barriers, which none of the targets
/// promises. WGSL also refuses every barrier that it cannot prove the whole group to reach.
pub fn reach_barriers(module: &mut Module, target: Target) {
    let barriers = find_barriers(module);
    if barriers.is_empty() {
        return;
    }
    let doubtful = match target {
        Target::Wgsl => affected_in_wgsl(module, |instruction| varies_to_wgsl(module, instruction)),
        _ => after_varying_returns(module),
    };
    if !barriers.into_iter().any(|barrier| doubtful.contains(barrier)) {
        return;
    }
    let mut helpers = Helpers::new();
    lockstep::keep_together(module, barriers::waits, &mut |builder, waiting| {
        let is_active = waiting.is_active(builder);
        let any = helpers.call(builder, (), (VOTE, Type::U32), &[is_active], |builder, own| vote(builder, own[0]));
        builder.math_with(Math::Equal, any, 0)
    });
}

fn find_barriers(module: &Module) -> Vec<Value> {
    let mut found = Vec::new();
    module.walk_all(|instruction| found.extend(barriers::waits(module[instruction].op).then_some(instruction)));
    found
}

/// What an invocation misses by a `return` from `main` that others of its group may not take.
fn after_varying_returns(module: &Module) -> EntitySet<Value> {
    let varying = affected_by(module, |instruction| varies(module, instruction));
    let mut returns = Values::new();
    find_exits(module, module[module.entry].body, Op::Return, &mut returns);
    let partial: FxHashSet<Value> = returns.into_iter().filter(|&exit| varying.contains(exit)).collect();
    affected_by(module, |instruction| partial.contains(&instruction))
}

/// Whether the result can differ within a group although the operands do not.
fn varies(module: &Module, instruction: Value) -> bool {
    match module[instruction].op {
        Op::Atomic(_) | Op::Subgroup(_) => true,
        Op::Load(_) => module.root_global(module.operands(instruction)[0]).is_some_and(|global| {
            let is_group_input = module[global].interface.builtin.is_some_and(|it| GROUP_INPUTS.contains(&it));
            module[global].space == Space::Input && !is_group_input
        }),
        _ => false,
    }
}

/// WGSL also distrusts whatever comes from a global that could be written.
fn varies_to_wgsl(module: &Module, instruction: Value) -> bool {
    let is_writable = |global: Global| match module[global].space {
        Space::Private | Space::Workgroup => true,
        Space::Storage | Space::Handle => !module[global].qualifiers.readonly,
        _ => false,
    };
    let loads = matches!(module[instruction].op, Op::Load(_) | Op::ImageLoad(_));
    varies(module, instruction) || loads && module.root_global(module.operands(instruction)[0]).is_some_and(is_writable)
}

/// 1 if any invocation of the group is active, and else 0. The last load has a barrier on either side.
fn vote(builder: &mut Builder, is_active: Value) -> Value {
    let ballot_box = builder.module.add_global("active_votes".into(), Type::U32, Space::Workgroup, Span::NONE);
    let (pointer, zero, one) = (builder.module[ballot_box].pointer, uint(builder, 0), uint(builder, 1));
    let [store, load] = [AtomicOp::Store, AtomicOp::Load].map(|op| Op::Atomic(Atomic::relaxed(op)));
    builder.effect(store, &[pointer, zero]);
    builder.effect(WORKGROUP_BARRIER, &[]);
    builder.if_then(is_active, |builder| _ = builder.effect(store, &[pointer, one]));
    builder.push(load, Type::U32, &[pointer])
}

/// Hands the inputs that are the same for a whole group from function to function, as parameters.
///
/// naga copies inputs into private variables, and a browser refuses a barrier under a condition that reads one.
/// A mark: `main` too gets these parameters, named as the inputs are.
pub fn pass_group_inputs(module: &mut Module) {
    if find_barriers(module).is_empty() {
        return;
    }
    for builtin in GROUP_INPUTS {
        let Some(input) = find_builtin(module, builtin) else { continue };
        let (pointer, mut params) = (module[input].pointer, FxHashMap::default());
        for function in module.reachable_functions() {
            if let Some(param) = take_as_parameter(module, function, pointer, &params) {
                module.names.insert(param, module[input].name.clone());
                params.insert(function, param);
            }
        }
        if params.contains_key(&module.entry) {
            // Only an input that is mentioned is declared.
            prepend(module, module.entry, |builder| _ = builder.load(pointer));
        }
    }
}

/// Gives `function` a parameter for the vector at `input`, if it loads that or calls a function that has one.
fn take_as_parameter(
    module: &mut Module,
    function: Function,
    input: Value,
    params: &FxHashMap<Function, Value>,
) -> Option<Value> {
    let (body, ty, mut own) = (module[function].body, module.pointer_type(input).pointee, None);
    rewrite(module, body, &mut Replacements::default(), &mut |builder, instruction| {
        let mut param = |module: &mut Module| *own.get_or_insert_with(|| module.add_param(body, ty));
        match builder.module[instruction].op {
            Op::Call(callee) if params.contains_key(&callee) => {
                let argument = param(builder.module);
                builder.module.push_operand(instruction, argument);
                None
            }
            Op::Load(_) => match builder.module.root(builder.module.operands(instruction)[0]) {
                (root, _) if root != input => None,
                (_, &[index]) => {
                    let vector = param(builder.module);
                    Some(match builder.module.integer(index) {
                        Some(index) => builder.extract(vector, index as u32),
                        None => builder.push(Op::ExtractDynamic, builder.ty(instruction), &[vector, index]),
                    })
                }
                _ => Some(param(builder.module)),
            },
            _ => None,
        }
    });
    own
}
