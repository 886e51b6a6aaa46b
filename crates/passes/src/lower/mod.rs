//! Lowers a compute shader to the form that [`texelc_ir::kernel`] describes.
//!
//! All that a kernel does beyond the letter of its source is decided here: layouts, packing, sampling, bounds
//! checks and first values. So everything that runs the lowered form agrees on it.

mod addressing;
mod arguments;
pub(crate) mod arithmetic;
mod atomics;
mod barriers;
pub(crate) mod build;
mod builtins;
mod cube;
pub(crate) mod descriptors;
mod exchange;
mod group_sums;
mod images;
pub(crate) mod lockstep;
pub(crate) mod memory;
mod options;
mod print;
mod sampling;
mod shared;
mod subgroups;
mod support;
mod texels;
pub(crate) mod usage;
mod variables;
mod watch;

pub use group_sums::sum_in_groups;
pub use options::{Bound, Device, Images, Options, Purpose};
use texelc_ir::Module;
use texelc_ir::kernel::Kernel;
use texelc_source::Diagnostic;

/// Lowers a compute shader that is [specialised](crate::specialise) and has its specialization constants frozen.
///
/// Only what `main` reaches can be refused. The declarations of the resources stay as they are.
pub fn lower(module: &mut Module, options: &Options) -> Result<Kernel, Vec<Diagnostic>> {
    let group_size = support::check(module)?;
    if options.purpose == Purpose::Checking {
        watch::insert(module, options);
    }
    let elements = descriptors::split_arrays(module, options).map_err(|error| vec![error])?;
    // What the later steps add is legal as it stands, so it needs none of this step's precautions.
    print::normalise_formats(module).map_err(|error| vec![error])?;
    barriers::split_off_fences(module);
    arithmetic::lower(module);
    variables::lower(module);
    builtins::lower(module, group_size);

    let mut kernel = Kernel { group_size, local_size: group_size, groups_per_work_group: [1; 3], ..Kernel::default() };
    let uses = usage::collect(module);
    let mut resources = arguments::plan(module, options, &uses, &elements, &mut kernel)?;
    let shared = shared::plan(module, &uses, &mut resources.buffers, &mut kernel);
    memory::lower(module, &resources.buffers);
    images::lower(module, &resources, options);
    subgroups::lower(module, &mut kernel, options.purpose);
    shared::clear(module, &shared, options, group_size);
    usage::note_needs(module, &mut kernel.needs);
    Ok(kernel)
}

/// Makes the invocations of a lowered module that return, or otherwise pass a barrier by, still arrive at it, doing
/// nothing.
///
/// OpenCL demands that of work-items. Code that runs invocations under masks does not need it.
pub fn keep_returned(module: &mut Module, kernel: &mut Kernel) {
    if lockstep::may_miss_barrier(module) {
        lockstep::synchronise(module, kernel);
    }
}
