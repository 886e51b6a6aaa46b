//! An OpenCL layer that lets any host program pass GLSL to `clCreateProgramWithSource`. `docs/layer.md` is its manual.
//!
//! A call comes in through `entry` or `preload`, and passes down the tables of a `chain`: those of `trace`, if it is
//! on, that of `calls`, and that of the next layer or the loader. `calls` speaks C, and leaves the work to `glsl`.
//!
//! Every handle that the application gets is a real object of its driver, so a call that the layer does not know is
//! harmless. What a handle stands for is kept in a `registry`.

#![allow(non_snake_case, non_upper_case_globals, reason = "OpenCL's functions keep their names")]
#![allow(clippy::too_many_arguments, reason = "and their parameters")]

#[cfg(panic = "abort")]
compile_error!("the layer turns panics into error codes, so they must unwind");

mod api;
mod boundary;
mod calls;
mod chain;
mod driver;
mod entry;
mod error;
mod glsl;
mod handles;
#[cfg(target_os = "linux")]
mod preload;
mod registry;
mod table;
mod trace;
