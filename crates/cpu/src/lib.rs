//! Runs a compute shader's IR with no driver, and finds its faults. `texelc-runtime` offers it as the `cpu` device.
//!
//! The shader is lowered as for OpenCL, so layouts, formats, sampling and bounds are plain arithmetic here. That is
//! translated to a list of instructions, each of which runs for a whole *batch* of groups at once: a register has a
//! *lane* for each invocation, and the cost of interpreting is spread over hundreds of them.

#![warn(missing_docs)]

mod atomic;
mod check;
mod code;
mod compute;
mod dispatch;
mod machine;
mod mask;
mod memory;
mod print;
mod registers;
mod translate;

use texelc_ir::Module;
use texelc_ir::kernel::Kernel;
use texelc_passes::lower;
use texelc_source::{Code, Diagnostic};

pub use check::Findings;
pub use memory::{Memory, View};
pub use print::Printed;

/// The most invocations in a group.
pub const MAX_INVOCATIONS: u32 = 1024;

/// A shader that is ready to run, for one combination of formats and samplers.
pub struct Program {
    kernel: Kernel,
    code: code::Code,
    checks: bool,
}

/// What is passed for one of [`Kernel::arguments`].
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// A buffer, an image or the push constants.
    Memory(View<'a>),
    /// A hidden argument, padded with anything.
    Words([u32; 4]),
}

/// One run of a program.
#[derive(Clone, Copy)]
pub struct Dispatch<'a> {
    /// What to run.
    pub program: &'a Program,
    /// One of the right kind for each of [`Kernel::arguments`], or running panics.
    pub arguments: &'a [Argument<'a>],
    /// The groups along each axis.
    pub groups: [u32; 3],
}

impl Program {
    /// Takes what [`lower`](texelc_passes::lower()) takes. A program that `checks` runs slowly, and has [`Findings`].
    pub fn new(module: &mut Module, resources: &[lower::Bound], checks: bool) -> Result<Program, Vec<Diagnostic>> {
        let options = lower::Options {
            images: lower::Images::Buffer,
            resources: resources.to_vec(),
            purpose: if checks { lower::Purpose::Checking } else { lower::Purpose::Running },
            ..lower::Options::default()
        };
        let kernel = texelc_passes::lower(module, &options)?;
        if kernel.group_size.iter().product::<u32>() > MAX_INVOCATIONS {
            let message = format!("a group on the `cpu` device has at most {MAX_INVOCATIONS} invocations");
            return Err(vec![Diagnostic::error(Code::Limit, module[module.entry].span, message)]);
        }
        texelc_passes::into_scalar_form(module).map_err(|error| vec![error])?;
        Ok(Program { code: translate::translate(module, &kernel, checks), kernel, checks })
    }

    /// Its arguments, and the size of its groups.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }
}
