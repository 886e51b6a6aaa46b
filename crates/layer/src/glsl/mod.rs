//! GLSL programs and kernels, made of the driver's own.

mod argument;
mod binary;
mod commands;
mod compile;
mod device;
mod executable;
mod image;
mod kernel;
mod launch;
mod options;
mod program;
mod range;
mod signature;
mod source;
mod staging;
mod turn;

pub use binary::Binary;
pub use commands::{Commands, Enqueued};
pub use kernel::Kernel;
pub use options::{BuildOptions, LinkOptions};
pub use program::{Build, Program, Step};
pub use range::Request;
pub use source::join_if_glsl;

/// The name of a shader's only kernel.
pub const KERNEL_NAME: &str = "main";
