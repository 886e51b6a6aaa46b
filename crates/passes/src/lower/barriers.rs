//! Separates what a barrier orders for other groups from the waiting, which orders memory only within the group.

use texelc_ir::{Module, Op, Scope, Storage, rewrite_all};

pub fn split_off_fences(module: &mut Module) {
    rewrite_all(module, |builder, instruction| {
        let Op::Barrier { execution: Some(_), memory, semantics } = builder.module[instruction].op else { return None };
        if memory > Scope::Workgroup && !(semantics.storage - Storage::SHARED).is_empty() {
            builder.effect(Op::Barrier { execution: None, memory, semantics }, &[]);
        }
        None
    });
}
