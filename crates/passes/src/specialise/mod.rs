//! Ties every use of an image, a sampler or an atomic counter to one global.

mod flatten;
mod helpers;

use texelc_ir::Module;
use texelc_source::Diagnostic;

/// Copies each function that takes opaque arguments for the globals that it is called with, and joins the dimensions
/// of arrays of descriptors into one.
///
/// Afterwards no reachable function has an opaque parameter, so every image operand has its global's format. Every
/// target needs this, before any other pass.
pub fn specialise(module: &mut Module) -> Result<(), Diagnostic> {
    helpers::specialise_helpers(module)?;
    flatten::flatten_descriptor_arrays(module);
    Ok(())
}
