//! Transformations from IR to IR. Each can run alone.
//!
//! Every shader is [`specialise()`]d. Then it may be [`optimise()`]d for SPIR-V, [`adapt`]ed for naga, or [`lower()`]ed to a
//! kernel, which [`keep_returned`] fits to GPUs and [`widen()`] to CPUs.
//!
//! ```
//! use texelc_ir::{Builder, Module, Op, Stage, Type};
//!
//! let mut module = Module::new(Stage::Compute);
//! let body = module[module.entry].body;
//! let mut builder = Builder::new(&mut module, body);
//! let (unread, one) = (builder.local(Type::I32), builder.constant(Type::I32, 1));
//! builder.store(unread, one);
//! builder.effect(Op::Return, &[]);
//!
//! texelc_passes::remove_dead_code(&mut module);
//! assert!(module.only_exits(body, Op::Return));
//! ```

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
