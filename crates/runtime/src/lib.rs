//! Runs GLSL compute shaders, on whichever device the machine has. Drivers are loaded when they are first asked for.
//!
//! ```no_run
//! use texelc_runtime::{Device, Shader, files::Picture};
//!
//! let shader = Shader::open("blur.comp")?;
//! let device = Device::for_shader(&shader)?;
//! let photo = Picture::open("photo.png")?;
//! let (src, dst) = (device.image_from(photo.info, &photo.bytes)?, device.image(photo.info)?);
//! let blur = device.program(&shader)?.call().bind("src", &src)?.bind("dst", &dst)?.covering(photo.info.size);
//! let queue = device.queue();
//! queue.dispatch(&blur).run()?;
//! Picture { info: dst.info(), bytes: queue.read_image(&dst)? }.save("blurred.png")?;
//! # Ok::<(), texelc_runtime::Error>(())
//! ```
//!
//! Every object frees itself with its last handle and keeps alive what it needs, and every argument is checked against
//! the shader's reflection before anything runs.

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
mod host;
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
