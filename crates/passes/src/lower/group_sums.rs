//! Gives each group of a GPU its own [`Sums`]. A GPU serves atomics on one cache line in turn, but takes the neighbouring
//! ones of a flush together.

use texelc_ir::kernel::{Kernel, KernelOp};
use texelc_ir::{Atomic, AtomicOp, Builder, Module, Op, Type};

use super::build::WORKGROUP_BARRIER;
use super::shared;
use crate::optimise::{Inlining, clean_up, inline};
use crate::structure::add_function;
use crate::sums::{self, Sums};

/// How many sums each invocation clears and flushes, at most.
const SUMS_FOR_EACH: u32 = 4;
/// Fewer invocations seldom add to one word twice.
const MIN_INVOCATIONS: u32 = 64;
/// With all its sums, a kernel that has this much fits the 32 KiB that OpenCL promises.
const MAX_SHARED_BYTES: u32 = 16 << 10;
/// Large enough for the function that stands for an atomic on an image, and for most that call one.
const INLINING: Inlining = Inlining { max_size: 256 };

/// Sums in shared memory what a lowered module adds atomically and never looks at. It must [keep those that have
/// returned](super::keep_returned) already.
pub fn sum_in_groups(module: &mut Module, kernel: &mut Kernel) {
    let (invocations, mut adds) = (kernel.group_size.iter().product::<u32>(), false);
    module.walk_all(|instruction| {
        adds |= matches!(module[instruction].op, Op::Kernel(KernelOp::Atomic(Atomic { op: AtomicOp::Add, .. })));
    });
    if !adds || invocations < MIN_INVOCATIONS || kernel.shared_bytes > MAX_SHARED_BYTES {
        return;
    }
    // A kernel with nothing to gain keeps its functions and variables.
    let mut flattened = module.clone();
    inline(&mut flattened, INLINING);
    clean_up(&mut flattened);
    let additions = sums::find_additions(&flattened);
    if additions.is_empty() {
        return;
    }
    *module = flattened;
    let sums = Sums::defer(module, &additions, sums::MAX_LENGTH.min(SUMS_FOR_EACH * invocations));
    kernel.shared_bytes += sums.bytes();

    // The shader may return from anywhere, so it becomes a function.
    let (main, shader) = (add_function(module, "main", &[], Type::VOID).0, module.entry);
    (module.entry, module[shader].name) = (main, "shader".into());
    module[main].span = module[shader].span;
    let mut builder = Builder::new(module, module[main].body);
    sums.memories().for_each(|memory| shared::clear_one(&mut builder, memory, kernel.group_size));
    builder.effect(WORKGROUP_BARRIER, &[]);
    builder.push(Op::Call(shader), Type::VOID, &[]);
    builder.effect(WORKGROUP_BARRIER, &[]);
    shared::in_turns(&mut builder, sums.length, kernel.group_size, |builder, index, guard| {
        sums.flush(builder, index, guard)
    });
    builder.effect(Op::Return, &[]);
}
