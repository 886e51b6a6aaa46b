//! Barriers as WGSL has them: each waits for the whole group.

use texelc_ir::{Block, Module, Op, Scope, Semantics, Space, Stage, Storage, Value, rewrite_all};

use super::{Report, Target};
use crate::lower::usage;

pub fn waits(op: Op) -> bool {
    matches!(op, Op::Barrier { execution: Some(_), .. })
}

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
    module.walk_all(|instruction| {
        if let Op::Barrier { semantics, .. } = module[instruction].op {
            ordered |= semantics.storage;
        }
    });
    let keeps_fences = report.target == Target::Hlsl && module.stage == Stage::Compute;
    if !keeps_fences && !ordered.is_empty() {
        for function in module.reachable_functions() {
            report_lone_fences(module, module[function].body, report);
        }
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
    for run in module[block].body.chunk_by(|first, second| is_barrier(first) && is_barrier(second)) {
        if let Op::Control(control) = module[run[0]].op {
            module[control].arms.iter().for_each(|&arm| report_lone_fences(module, arm, report));
        } else if is_barrier(&run[0]) && !run.iter().any(|&barrier| waits(module[barrier].op)) {
            let help = "memory is ordered only within a group, at each `barrier()`";
            report.omit(module[run[0]].span, "a memory barrier that is not next to `barrier()`", help);
        }
    }
}
