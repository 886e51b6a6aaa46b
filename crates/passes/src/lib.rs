//! Transformations from IR to IR. Each can run alone.

pub mod adapt;
mod dependence;
mod edges;
mod join;
pub mod lower;
mod optimise;
mod specialise;
mod structure;
mod sums;
mod widen;

pub use lower::{keep_returned, lower, sum_in_groups};
pub use optimise::{Inlining, clean_up, inline, optimise, promote, remove_dead_code, simplify};
pub use specialise::specialise;
pub use widen::{into_scalar_form, may_wait_for_groups, widen};
