//! What a device can run.

use std::ptr;

use opencl_sys::*;
use texelc::ir::kernel::Kernel;
use texelc_host::Answers;

use crate::chain::next;
use crate::driver::Query;
use crate::error::{Result, check, ensure};
use crate::handles::{Context, Device, Platform};

/// A device in a context.
pub struct Target {
    pub context: Context,
    pub device: Device,
    pub answers: Answers,
    /// Whether a mapped image is the image's own memory, and a buffer over host memory is that memory.
    pub maps_in_place: bool,
}

impl Target {
    pub fn new(context: Context, device: Device) -> Result<Target> {
        let has_compiler = device.get::<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE)? != CL_FALSE;
        ensure!(has_compiler, CL_COMPILER_NOT_AVAILABLE, "the device has no compiler for OpenCL C");
        let answers = Answers {
            is_cpu: device.get::<cl_device_type>(CL_DEVICE_TYPE)? & CL_DEVICE_TYPE_CPU != 0,
            platform: device.get::<Platform>(CL_DEVICE_PLATFORM)?.text(CL_PLATFORM_NAME)?,
            driver_version: device.text(CL_DRIVER_VERSION)?,
            version: device.text(CL_DEVICE_VERSION)?,
            extensions: device.text(CL_DEVICE_EXTENSIONS)?,
            read_write_images: device.get(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS).unwrap_or(0),
            formats: match device.get(CL_DEVICE_IMAGE_SUPPORT)? {
                CL_FALSE => Vec::new(),
                _ => texelc_host::listed_formats(|object_type| image_formats(context, object_type))?,
            },
        };
        let is_local = matches!(device.get(CL_DEVICE_HOST_UNIFIED_MEMORY), Ok(CL_TRUE));
        Ok(Target { context, device, maps_in_place: answers.is_cpu && answers.is_pocl() && is_local, answers })
    }

    /// Refuses what the driver would answer with a log about code that the user has never seen, or with a crash.
    pub fn check(&self, kernel: &Kernel) -> Result<()> {
        for extension in kernel.needs.extensions() {
            ensure!(self.answers.has_extension(extension), CL_BUILD_PROGRAM_FAILURE, "the device lacks {extension}");
        }
        let (bytes, most) = (kernel.shared_bytes, self.device.get::<u64>(CL_DEVICE_LOCAL_MEM_SIZE)?);
        let fits = u64::from(bytes) <= most;
        ensure!(fits, CL_BUILD_PROGRAM_FAILURE, "a group shares {bytes} bytes, and the device has {most}");

        let (size, most) = (kernel.group_size, self.device.list::<usize>(CL_DEVICE_MAX_WORK_ITEM_SIZES)?);
        let in_all = self.device.get::<usize>(CL_DEVICE_MAX_WORK_GROUP_SIZE)?;
        let fits = size.iter().zip(&most).all(|(&size, &most)| size as usize <= most)
            && size.iter().product::<u32>() as usize <= in_all;
        ensure!(
            fits,
            CL_BUILD_PROGRAM_FAILURE,
            "the local size is {size:?}; the device allows {most:?}, {in_all} in all"
        );
        Ok(())
    }
}

fn image_formats(context: Context, object_type: cl_mem_object_type) -> Result<Vec<cl_image_format>> {
    let mut count = 0;
    let ask = |room, formats, count| {
        // SAFETY: `formats` has so much room, and `count` is null or a number's place.
        let code =
            unsafe { next().clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, object_type, room, formats, count) };
        check("clGetSupportedImageFormats", code)
    };
    ask(0, ptr::null_mut(), &mut count)?;
    let mut formats = vec![cl_image_format { image_channel_order: 0, image_channel_data_type: 0 }; count as usize];
    if count > 0 {
        ask(count, formats.as_mut_ptr(), ptr::null_mut())?;
    }
    Ok(formats)
}

/// The device, and then those that it was partitioned from, whose programs it can run.
pub fn lineage(device: Device) -> impl Iterator<Item = Device> {
    let mut child = None::<Device>;
    // Lazily, so that the driver is asked only about a device that is not the program's own.
    std::iter::from_fn(move || {
        child = Some(child.map_or(Ok(device), |child| child.get(CL_DEVICE_PARENT_DEVICE)).ok()?);
        child.filter(|&device| device != Device::default())
    })
}
