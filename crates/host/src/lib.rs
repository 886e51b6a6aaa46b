//! What every host of our OpenCL kernels must decide: their form on a device, and how to build and launch them.
//!
//! It calls no driver. The runtime and the layer each ask theirs, and bring the answers here.

#![warn(missing_docs)]

mod images;
mod stack;

pub use images::{format_of, image_format, listed_formats, object_type};
pub use stack::private_bytes;
use texelc::ir::Format;
use texelc::ir::kernel::{Argument, ArgumentKind, ImageForm, Kernel};
use texelc::passes::lower;
use texelc::{Diagnostics, Images, OpenCl, Shader, Tune};

/// What a driver says of a device.
pub struct Answers {
    /// Whether `CL_DEVICE_TYPE` has `CL_DEVICE_TYPE_CPU`.
    pub is_cpu: bool,
    /// `CL_PLATFORM_NAME`
    pub platform: String,
    /// `CL_DRIVER_VERSION`
    pub driver_version: String,
    /// `CL_DEVICE_VERSION`
    pub version: String,
    /// `CL_DEVICE_EXTENSIONS`
    pub extensions: String,
    /// `CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS`, or 0 if the driver does not know the question.
    pub read_write_images: u32,
    /// From [`listed_formats`].
    pub formats: Vec<Format>,
}

/// Where a host keeps texels between kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In buffers, as the runtime does.
    Buffers,
    /// In OpenCL's images, as an application does. A kernel that takes buffers costs two copies.
    NativeImages,
}

impl Answers {
    /// Whether the device lists this extension.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.split_whitespace().any(|name| name == extension)
    }

    /// Whether the driver is PoCL, whose faults hosts must work around.
    pub fn is_pocl(&self) -> bool {
        self.platform == "Portable Computing Language"
    }

    /// Whether the driver is NVIDIA's, whose faults hosts must work around.
    pub fn is_nvidia(&self) -> bool {
        self.platform == "NVIDIA CUDA"
    }

    /// What the device's own images can be trusted with.
    fn abilities(&self) -> lower::Device {
        let mut native_formats = self.formats.clone();
        // PoCL 3 lists `r16f`, but reads it wrongly and drops writes.
        if self.is_pocl() && self.driver_version.starts_with("3.") {
            native_formats.retain(|&format| format != Format::R16f);
        }
        lower::Device {
            native_formats,
            // Kernels ask for these through OpenCL C 3.0.
            read_write_images: self.version.starts_with("OpenCL 3") && self.read_write_images > 0,
            image_writes_3d: self.has_extension("cl_khr_3d_image_writes"),
        }
    }

    /// The OpenCL C for this device and these resources. Without a `tune`, it is widened on a CPU if it can be.
    pub fn compile(
        &self,
        mut shader: Shader,
        resources: &[lower::Bound],
        images: Images,
        tune: Option<Tune>,
        home: Home,
    ) -> Result<OpenCl, Diagnostics> {
        // Buffers were faster in every kernel that was timed. On a CPU they are so by enough to pay for copies.
        let prefers_buffers = home == Home::Buffers || self.is_cpu;
        let images = if images == Images::Auto && prefers_buffers { Images::Buffer } else { images };
        let (device, resources) = (Some(self.abilities()), resources.to_vec());
        shader.options.lowering = lower::Options { images, device, resources, ..Default::default() };
        let mut compile = |tune| {
            shader.options.tune = tune;
            let opencl = shader.opencl()?;
            if self.is_cpu && tune == Tune::Portable {
                let work_items = opencl.kernel.local_size.iter().product();
                stack::check(&shader.module, work_items).map_err(|error| shader.warnings.with([error]))?;
            }
            Ok(opencl)
        };
        match tune {
            None if self.is_cpu && images == Images::Buffer => compile(Tune::Cpu).or_else(|_| compile(Tune::Portable)),
            _ => compile(tune.unwrap_or(Tune::Portable)),
        }
    }

    /// The options for `clBuildProgram`.
    pub fn build_options(&self, kernel: &Kernel) -> String {
        // PoCL 7 does not declare its image functions for OpenCL C 1.2.
        let needs_3 =
            self.is_pocl() && self.version.starts_with("OpenCL 3") && kernel.arguments.iter().any(is_native_image);
        let version = if needs_3 || kernel.needs.read_write_images { "3.0" } else { "1.2" };
        // Without `-w`, PoCL counts its warnings on standard error.
        let options = format!("-w -cl-std=CL{version}");
        // In Oclgrind's optimised code a true lane of a vector converts to 255, which takes indices out of range.
        if self.platform == "Oclgrind" { options + " -cl-opt-disable" } else { options }
    }
}

fn is_native_image(argument: &Argument) -> bool {
    matches!(argument.kind, ArgumentKind::Image { form: ImageForm::Native(_), .. })
}

/// The global and the local size that run so many of the shader's groups.
pub fn work_sizes(kernel: &Kernel, groups: [u32; 3]) -> ([usize; 3], [usize; 3]) {
    let local = kernel.local_size.map(|size| size as usize);
    let global = |axis: usize| groups[axis].div_ceil(kernel.groups_per_work_group[axis]) as usize * local[axis];
    (std::array::from_fn(global), local)
}
