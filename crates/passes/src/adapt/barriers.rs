//! Barriers as WGSL has them: each waits for the whole group, in control flow that is provably uniform.

use rustc_hash::FxHashMap;
use texelc_ir::{
    Block, Builder, BuiltIn, Function, Module, Op, Replacements, Scope, Semantics, Space, Stage, Storage, Value,
    rewrite,
};

use super::globals::find_builtin;
use super::{Report, Target};
use crate::lower::build::{rewrite_all, walk_all};
use crate::lower::usage;
use crate::structure::contains;

/// Makes each barrier that waits order all the memory that the shader's memory barriers do, and drops those.
///
/// naga would make a memory barrier wait too, which hangs where only some invocations reach it.
pub fn merge(module: &mut Module, report: &mut Report) {
    let mut written = Storage::empty();
    for (global, _) in usage::collect(module).into_iter().filter(|(_, it)| it.usage.writes) {
        written |= match module[global].space {
            Space::Storage => Storage::BUFFER,
            Space::Handle => Storage::IMAGE,
            _ => Storage::empty(),
        };
    }
    let mut ordered = Storage::empty();
    walk_all(module, |instruction| {
        if let Op::Barrier { semantics, .. } = module[instruction].op {
            ordered |= semantics.storage;
        }
    });
    let keeps_fences = report.target == Target::Hlsl && module.stage == Stage::Compute;
    if !keeps_fences && !ordered.is_empty() {
        module.reachable_functions().into_iter().for_each(|it| report_lone_fences(module, module[it].body, report));
    }
    let semantics = Semantics::acquire_release(ordered & written | Storage::SHARED);
    rewrite_all(module, |builder, instruction| match builder.module[instruction].op {
        Op::Barrier { execution: Some(_), .. } => {
            let memory = Scope::Workgroup;
            Some(builder.effect(Op::Barrier { execution: Some(memory), memory, semantics }, &[]))
        }
        Op::Barrier { .. } => (!keeps_fences).then_some(instruction),
        _ => None,
    });
}

fn report_lone_fences(module: &Module, block: Block, report: &mut Report) {
    let is_barrier = |instruction: &Value| matches!(module[*instruction].op, Op::Barrier { .. });
    let waits = |instruction: &Value| matches!(module[*instruction].op, Op::Barrier { execution: Some(_), .. });
    for run in module[block].body.chunk_by(|first, second| is_barrier(first) && is_barrier(second)) {
        if let Op::Control(control) = module[run[0]].op {
            module[control].arms.iter().for_each(|&arm| report_lone_fences(module, arm, report));
        } else if is_barrier(&run[0]) && !run.iter().any(waits) {
            let help = "memory is ordered only within a group, at each `barrier()`";
            report.omit(module[run[0]].span, "a memory barrier that is not next to `barrier()`", help);
        }
    }
}

/// Hands the inputs that are the same for a whole group from function to function, as parameters.
///
/// naga copies inputs into private variables, and a browser refuses a barrier under a condition that reads any of those.
/// A mark: `main` too gets these parameters, named as the inputs are.
pub fn pass_uniform_inputs(module: &mut Module) {
    let functions = module.reachable_functions();
    if !functions.iter().any(|&it| contains(module, module[it].body, |op| matches!(op, Op::Barrier { .. }))) {
        return;
    }
    for builtin in [BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups] {
        let Some(input) = find_builtin(module, builtin) else { continue };
        let (ty, pointer) = (module[input].ty, module[input].pointer);
        let mut params: FxHashMap<Function, Value> = FxHashMap::default();
        for &function in &functions {
            let (body, mut own) = (module[function].body, None);
            rewrite(module, body, &mut Replacements::default(), &mut |builder, instruction| {
                let mut param = |module: &mut Module| *own.get_or_insert_with(|| module.add_param(body, ty));
                match builder.module[instruction].op {
                    Op::Call(callee) if params.contains_key(&callee) => {
                        let argument = param(builder.module);
                        builder.module.push_operand(instruction, argument);
                        None
                    }
                    Op::Load(_) => match builder.module.root(builder.module.operands(instruction)[0]) {
                        (root, _) if root != pointer => None,
                        (_, &[index]) => {
                            let (vector, ty) = (param(builder.module), builder.ty(instruction));
                            Some(match builder.module.integer(index) {
                                Some(index) => builder.extract(vector, index as u32),
                                None => builder.push(Op::ExtractDynamic, ty, &[vector, index]),
                            })
                        }
                        _ => Some(param(builder.module)),
                    },
                    _ => None,
                }
            });
            if let Some(own) = own {
                module.names.insert(own, module[input].name.clone());
                params.insert(function, own);
            }
        }
        if params.contains_key(&module.entry) {
            // Only an input that is mentioned is declared.
            super::flow::prepend(module, module.entry, |builder: &mut Builder| _ = builder.load(pointer));
        }
    }
}
