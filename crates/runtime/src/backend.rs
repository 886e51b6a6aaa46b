//! What a kind of device implements.
//!
//! The public types check everything first: objects come from this device, ranges lie inside them, slices have the
//! range's length, and the arguments are all that the shader uses and what it wants. Calls come from any thread, take
//! effect in order, and are complete when they return.

use std::any::Any;
use std::time::Duration;

use texelc::Diagnostic;

use crate::arguments::Arguments;
use crate::{DeviceInfo, ImageInfo, ProgramOptions, Region, Result, Shader};

/// A device that was found, and the way to open it.
pub(crate) struct Adapter {
    pub info: DeviceInfo,
    pub open: Box<dyn FnOnce() -> Result<Box<dyn Backend>>>,
}

pub(crate) trait Backend: Send + Sync {
    /// Filled with zeros, like an image.
    fn buffer(&self, bytes: u64) -> Result<Box<dyn BufferObject>>;
    fn image(&self, info: ImageInfo) -> Result<Box<dyn ImageObject>>;
    fn program(&self, shader: &Shader, options: ProgramOptions) -> Result<Box<dyn ProgramObject>>;
    /// Runs the jobs so that each sees all that those before it wrote, and gives the time in each one's kernel.
    fn run(&self, jobs: &[&Job]) -> Result<Vec<Duration>>;
}

pub(crate) trait BufferObject: Any + Send + Sync {
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()>;
    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()>;
}

pub(crate) trait ImageObject: Any + Send + Sync {
    fn read(&self, region: Region, bytes: &mut [u8]) -> Result<()>;
    fn write(&self, region: Region, bytes: &[u8]) -> Result<()>;
}

pub(crate) trait ProgramObject: Send + Sync {
    /// Finds or builds the kernel for these arguments, and gives whatever else [`Backend::run`] needs.
    fn prepare(&self, arguments: &Arguments) -> Result<Box<dyn Any + Send + Sync>>;

    /// What checking has found in the runs so far.
    fn findings(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
}

/// A dispatch that is ready to run, any number of times.
pub(crate) struct Job {
    pub prepared: Box<dyn Any + Send + Sync>,
    pub arguments: Arguments,
    /// None is zero.
    pub groups: [u32; 3],
}

/// A backend's own type behind one of these traits.
pub(crate) fn downcast<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("an object of the same device")
}
