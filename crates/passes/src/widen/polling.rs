//! Finds the loops in which one group may wait for another: locks, tickets and chained scans.
//!
//! Groups that shared a vector would wait for each other for ever, so such a shader's groups are not joined.

use texelc_ir::kernel::KernelOp;
use texelc_ir::{Atomic, AtomicOp, ControlKind, Module, Op, Space, Value};

use crate::dependence::affected_by;

/// Whether a loop in `main` reads what other groups write, and ends depending on such a read. The module
/// is in [scalar form](super::into_scalar_form).
pub fn may_wait_for_groups(module: &Module) -> bool {
    let mut polling_loops = Vec::new();
    module.walk(module[module.entry].body, &mut |instruction| {
        let Op::Control(control) = module[instruction].op else { return };
        if module[control].kind == ControlKind::Loop {
            let mut found = false;
            module[control].arms.iter().for_each(|&arm| module.walk(arm, &mut |inner| found |= polls(module, inner)));
            polling_loops.extend(found.then_some(instruction));
        }
    });
    if polling_loops.is_empty() {
        return false;
    }
    let affected = affected_by(module, |instruction| polls(module, instruction));
    polling_loops.into_iter().any(|instruction| affected.contains(instruction))
}

fn polls(module: &Module, instruction: Value) -> bool {
    let operands = module.operands(instruction);
    let sees_others = match module[instruction].op {
        // One that expects what the last attempt found waits for nobody.
        Op::Kernel(KernelOp::Atomic(Atomic { op: AtomicOp::CompareSwap, .. })) => module[operands[3]].op != Op::Param,
        Op::Kernel(KernelOp::Atomic(_)) => true,
        Op::Kernel(KernelOp::Load { memory, .. }) => memory.is_live(),
        _ => false,
    };
    sees_others && module.pointer_type(operands[0]).space == Space::Storage
}
