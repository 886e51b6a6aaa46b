//! Runs GLSL compute shaders, on whichever device the machine has. Drivers are loaded when they are first asked for.
//!
//! ```
//! use texelc_runtime::{Device, Format, ImageInfo, Options, Shader, Source};
//!
//! let text = "#version 460
//!     layout(local_size_x = 8, local_size_y = 8) in;
//!     layout(binding = 0, r8) uniform image2D picture;
//!     layout(push_constant) uniform Push { float gain; };
//!     void main() {
//!         ivec2 p = ivec2(gl_GlobalInvocationID.xy);
//!         imageStore(picture, p, gain * imageLoad(picture, p));
//!     }";
//! let shader = Shader::new(Source::new("brighten.comp", text), &Options::default())?;
//! let device = Device::for_shader(&shader)?;
//!
//! let info = ImageInfo::d2(Format::R8, 3, 1);
//! let picture = device.image_from(info, &[10, 100, 200])?;
//! let brighten = device.program(&shader)?.call().bind("picture", &picture)?.set("gain", [2.0])?.covering(info.size);
//!
//! let queue = device.queue();
//! queue.dispatch(&brighten).run()?;
//! assert_eq!(queue.read_image(&picture)?, [20, 200, 255]);
//! # Ok::<(), texelc_runtime::Error>(())
//! ```
//!
//! Every object frees itself with its last handle and keeps alive what it needs, and every argument is checked against
//! the shader's reflection before anything runs.
//!
//! The `files` feature, which is on by default, adds the modules `files` for image files and `pipeline` for whole runs
//! from files to files.

#![warn(missing_docs)]

mod arguments;
mod backend;
mod cache;
mod cpu;
mod device;
mod discovery;
mod dispatch;
mod error;
mod extent;
#[cfg(feature = "files")]
pub mod files;
mod host_memory;
mod lowering;
#[allow(unsafe_code)]
mod opencl;
#[cfg(feature = "files")]
pub mod pipeline;
mod program;
mod queue;
mod resource;
mod shader;
mod slot;
mod texel;
mod values;
#[allow(unsafe_code)]
mod vulkan;

pub use arguments::Bindable;
pub use device::{Chosen, Device};
pub use discovery::{Api, Choice, DeviceInfo, Hardware, Limits};
pub use dispatch::Dispatch;
pub use error::{Error, Result};
pub use extent::{ImageInfo, Region};
pub use program::{Program, ProgramOptions, Registry};
pub use queue::{Chain, Queue};
pub use resource::{Buffer, Image};
pub use shader::Shader;
pub use texel::Packing;
pub use texelc::{Images, Includes, Options, Source, Tune};
pub use texelc_ir::kernel::{Address, Filter, Sampler};
pub use texelc_ir::{Dimension, Encoding, Format, ImageShape, Number, Scalar};
