//! The functions that the layer intercepts. Each passes on what does not concern GLSL.

mod build;
mod create;
mod enqueue;
mod kernel;
mod lifetime;
mod program;

use crate::table::Table;

pub fn intercept(mut table: Table) -> Table {
    let parts = [
        build::intercept,
        create::intercept,
        enqueue::intercept,
        kernel::intercept,
        lifetime::intercept,
        program::intercept,
    ];
    parts.iter().for_each(|intercept| intercept(&mut table));
    table
}

/// What a registry knows of a handle. If nothing, the enclosing function returns what the next layer makes of `call`.
macro_rules! ours_or_pass {
    ($found:expr, $function:ident($($argument:expr),*)) => {
        match $found {
            Some(ours) => ours,
            // SAFETY: the caller's own arguments.
            None => return unsafe { $crate::chain::next().$function($($argument),*) },
        }
    };
}

use ours_or_pass;
