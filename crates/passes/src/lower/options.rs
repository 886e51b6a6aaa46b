//! What the shader's source does not say about a kernel.

use texelc_ir::Format;
use texelc_ir::kernel::{Resource, Sampler};

/// The choices that [`lower`](super::lower) leaves to its caller.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub images: Images,
    /// The device that will run the kernel, if it is known.
    pub device: Option<Device>,
    /// Of several entries for one resource, the first counts.
    pub resources: Vec<Bound>,
    pub purpose: Purpose,
}

/// What will be done with the lowered module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// It is printed or interpreted as it is.
    #[default]
    Running,
    /// It is widened, which zeroes `shared` variables more cheaply than the invocations can.
    Widening,
    /// A device looks for its faults: `shared` variables start unset, each access keeps its own span, and
    /// [`texelc_ir::kernel::Watch`]es mark what lowering would hide.
    Checking,
}

/// Which form images should take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Images {
    /// Native where that is right on every driver, and buffers elsewhere.
    #[default]
    Auto,
    /// Native wherever OpenCL has such an image and the operations on it.
    Native,
    Buffer,
}

/// What a device's native images can do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Device {
    pub native_formats: Vec<Format>,
    pub read_write_images: bool,
    pub image_writes_3d: bool,
}

/// What will be bound to a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bound {
    /// As in [`Resource::name`].
    pub name: String,
    /// One element of an array, or all of them.
    pub element: Option<u32>,
    /// For an image that declares none. Without one, the buffer form has four channels of 32 bits, or one of 64.
    pub format: Option<Format>,
    /// For a combined image or a `sampler`.
    pub sampler: Option<Sampler>,
    /// Whether a texture may have more than one level.
    pub mipmapped: bool,
    /// Whether an image takes the buffer form whatever [`Options::images`] says.
    pub force_buffer: bool,
    /// The length of a runtime-sized array of images or blocks.
    pub count: Option<u32>,
}

impl Options {
    pub(super) fn bound(&self, resource: &Resource) -> Bound {
        let describes = |bound: &&Bound| {
            bound.name == resource.name && bound.element.is_none_or(|element| resource.element == Some(element))
        };
        self.resources.iter().find(describes).cloned().unwrap_or_default()
    }
}
