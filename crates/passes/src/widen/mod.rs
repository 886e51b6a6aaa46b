//! The form for CPUs: one work-item runs whole groups, with an invocation in each lane of a vector.
//!
//! The lowered shader is inlined and taken apart into scalars. Then it is rewritten for a *chunk*, the invocations
//! that share one vector. That is ordinary code with scalar branches, and `main` runs it for each chunk in turn.

mod access;
mod atomics;
mod barriers;
mod divergence;
mod grid;
mod guess;
mod hoist;
mod lanes;
mod masks;
mod math;
mod permute;
mod planes;
mod polling;
mod scalar_form;
mod scalarise;
mod subgroups;
mod unroll;
mod variables;
mod widener;

use cranelift_entity::SecondaryMap;
use texelc_ir::kernel::{Kernel, KernelOp};
use texelc_ir::{Builder, Function, Math, Module, Op, Type};
use texelc_source::limits::{WIDENED_INSTRUCTIONS, WIDENED_PRIVATE_BYTES};
use texelc_source::{Code, Diagnostic};

use crate::optimise::{Inlining, clean_up, inline, merge_returns};
use crate::structure::{contains, exit_if, for_each, size};
use crate::sums::{self, Sums};
use grid::Grid;
pub use polling::may_wait_for_groups;
pub use scalar_form::into_scalar_form;

/// Rewrites a lowered module into the form for CPUs, and `kernel` to say how it is launched.
///
/// Shared memory starts as zeros, so lowering may leave it unset. It fails if the shader is too large for this form,
/// and the module is then of no further use.
pub fn widen(module: &mut Module, kernel: &mut Kernel) -> Result<(), Diagnostic> {
    flatten(module)?;
    scalarise::scalarise(module)?;
    clean_up(module);
    planes::split_into_planes(module);
    clean_up(module);

    let mut grid = Grid::new(module, kernel.group_size);
    let additions = sums::find_additions(module);
    let gains = !additions.is_empty() && grid.join_to_hold(sums::MAX_LENGTH);
    let sums = gains.then(|| Sums::defer(module, &additions, sums::MAX_LENGTH));
    grid.describe(module, kernel);
    let chunk = widener::widen_main(module, &grid);
    let main = std::mem::replace(&mut module.entry, chunk);
    clean_up(module);
    module.entry = main;
    run_chunks(module, &grid, chunk, sums);
    if variables::own_bytes(module) > WIDENED_PRIVATE_BYTES {
        return Err(too_large(
            module,
            &format!("needs more than {WIDENED_PRIVATE_BYTES} bytes for its groups' variables"),
        ));
    }
    inline(module, Inlining { max_size: 0 });
    if module.reachable_functions().contains(&chunk) {
        return Err(too_large(module, "nests its control flow too deeply"));
    }
    clean_up(module);
    hoist::hoist_invariants(module);
    clean_up(module);
    Ok(())
}

/// Leaves only `main`, in SSA form, with one `Return` at its end.
fn flatten(module: &mut Module) -> Result<(), Diagnostic> {
    clean_up(module);
    check_size(module, inlined_size(module))?;
    inline(module, Inlining { max_size: usize::MAX });
    if contains(module, module[module.entry].body, |op| matches!(op, Op::Call(_))) {
        return Err(too_large(module, "nests its control flow too deeply"));
    }
    merge_returns(module, module.entry);
    // An unrolled loop can make the bounds of a loop inside it constant.
    for _ in 0..3 {
        clean_up(module);
        clean_up(module);
        let room = (WIDENED_INSTRUCTIONS / 8).saturating_sub(size(module, module[module.entry].body));
        if !unroll::unroll(module, room) {
            return Ok(());
        }
    }
    clean_up(module);
    Ok(())
}

fn inlined_size(module: &Module) -> usize {
    let mut sizes = SecondaryMap::<Function, usize>::new();
    for function in module.reachable_functions() {
        module.walk(module[function].body, &mut |instruction| {
            let own = if let Op::Call(callee) = module[instruction].op { sizes[callee] } else { 1 };
            sizes[function] = sizes[function].saturating_add(own);
        });
    }
    sizes[module.entry]
}

/// Makes `main` call `chunk` for each chunk of its groups.
fn run_chunks(module: &mut Module, grid: &Grid, chunk: Function, sums: Option<Sums>) {
    let body = module.add_block();
    module.functions[module.entry].body = body;
    let mut builder = Builder::new(module, body);
    look_divergent(&mut builder);
    variables::clear_shared(&mut builder, chunk);
    if contains(builder.module, builder.module[chunk].body, barriers::waits) {
        barriers::run_in_turns(&mut builder, chunk, grid.chunks());
    } else {
        grid.for_each_chunk(&mut builder, |builder, place| _ = builder.push(Op::Call(chunk), Type::VOID, place));
    }
    if let Some(sums) = sums {
        let always = builder.constant(Type::BOOL, true);
        for_each(&mut builder, sums.length, |builder, index| sums.flush(builder, index, always));
    }
    builder.effect(Op::Return, &[]);
}

/// Appends a `Return` that the one work-item never takes. PoCL 7 puts barriers of its own into loops that all
/// work-items run alike, and miscompiles those that stand in a branch inside another loop.
fn look_divergent(builder: &mut Builder) {
    let work_item = builder.push(Op::Kernel(KernelOp::LocalId(0)), Type::U32, &[]);
    let is_extra = builder.math_with(Math::NotEqual, work_item, 0);
    exit_if(builder, is_extra, Op::Return, &[]);
}

fn check_size(module: &Module, instructions: usize) -> Result<(), Diagnostic> {
    if instructions <= WIDENED_INSTRUCTIONS {
        return Ok(());
    }
    Err(too_large(module, &format!("has more than {WIDENED_INSTRUCTIONS} instructions once its calls are inlined")))
}

fn too_large(module: &Module, reason: &str) -> Diagnostic {
    let message = format!("this shader is too large for `--tune cpu` and the `cpu` device: it {reason}");
    Diagnostic::error(Code::Limit, module[module.entry].span, message).with_help("use OpenCL with `--tune portable`")
}
