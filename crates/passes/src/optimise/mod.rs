//! The passes behind `-O`. Each keeps the module valid, and takes time in proportion to its size.

mod algebra;
mod composites;
mod dead;
mod inline;
mod promote;
mod returns;
mod simplify;

use texelc_ir::Module;

pub use dead::remove_dead_code;
pub use inline::{Inlining, inline};
pub use promote::promote;
pub(crate) use returns::merge_returns;
pub(crate) use simplify::is_cheap;
pub use simplify::simplify;

/// Runs every pass of `-O` on a specialised module.
pub fn optimise(module: &mut Module) {
    inline(module, Inlining::FOR_SIZE);
    // The first round makes indices constant, which lets the second promote more.
    clean_up(module);
    clean_up(module);
}

/// Promotes, simplifies and removes dead code, once.
pub fn clean_up(module: &mut Module) {
    promote(module);
    simplify(module);
    remove_dead_code(module);
}
