//! OpenCL's own images: which the device has, and making them.

use std::ptr;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::memory::{self as cl, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_READ_WRITE};
use opencl3::platform::Platform;
use opencl3::types::{cl_image_desc, cl_mem};
use texelc::reflect::Usage;
use texelc_host::{Answers, image_format, listed_formats, object_type};
use texelc_ir::{Dimension, Format};

use crate::{DeviceInfo, Hardware, ImageInfo};

/// The limits of a device's own images. What is past them goes to kernels as a buffer.
#[derive(Default)]
pub(super) struct Abilities {
    largest_2d: [usize; 2],
    largest_3d: [usize; 3],
    most_layers: usize,
    longest_buffer: usize,
    /// The most arguments that are `read_only`, `write_only` and `read_write`.
    most_arguments: [u32; 3],
    /// One kernel can both read and write fewer formats than it can do either to.
    read_write_formats: Vec<Format>,
}

/// What decides the form of a kernel.
pub(super) fn answers(device: Device, context: &Context, info: &DeviceInfo) -> Result<Answers, ClError> {
    let list = |object_type| context.get_supported_image_formats(CL_MEM_READ_WRITE, object_type);
    Ok(Answers {
        is_cpu: info.hardware == Hardware::Cpu,
        platform: Platform::new(device.platform()?).name()?,
        driver_version: device.driver_version()?,
        version: device.version()?,
        extensions: device.extensions()?,
        read_write_images: device.max_read_write_image_args().unwrap_or(0),
        formats: if device.image_support()? { listed_formats(list)? } else { Vec::new() },
    })
}

impl Abilities {
    pub fn of(device: Device, context: &Context) -> Result<Abilities, ClError> {
        if !device.image_support()? {
            return Ok(Abilities::default());
        }
        // Before OpenCL 2.0 the questions about `read_write` images are errors.
        let read_write_arguments = device.max_read_write_image_args().unwrap_or(0);
        let list = |object_type| context.get_supported_image_formats(CL_MEM_KERNEL_READ_AND_WRITE, object_type);
        Ok(Abilities {
            largest_2d: [device.image2d_max_width()?, device.image2d_max_height()?],
            largest_3d: [device.image3d_max_width()?, device.image3d_max_height()?, device.image3d_max_depth()?],
            most_layers: device.image_max_array_size()?,
            longest_buffer: device.image_max_buffer_size()?,
            most_arguments: [device.max_read_image_args()?, device.max_write_image_args()?, read_write_arguments],
            read_write_formats: listed_formats(list).unwrap_or_default(),
        })
    }

    /// Whether one kernel can take native images with all these uses, apart from those that [`Abilities::holds`] refuses.
    pub fn takes_arguments(&self, uses: impl Iterator<Item = Usage>) -> bool {
        let [mut read_only, mut write_only, mut read_write] = [0; 3];
        for usage in uses {
            match (usage.read, usage.written) {
                (_, false) => read_only += 1,
                (false, true) => write_only += 1,
                (true, true) => read_write += 1,
            }
        }
        let [most_read_only, most_write_only, most_read_write] = self.most_arguments;
        // The limit on `read_write` arguments counts the `write_only` ones too.
        let writes_fit = read_write == 0 || most_read_write == 0 || read_write + write_only <= most_read_write;
        read_only <= most_read_only && write_only <= most_write_only && writes_fit
    }

    /// Whether a native image can have this size, and this use in its format.
    pub fn holds(&self, info: ImageInfo, usage: Usage) -> bool {
        if usage.read && usage.written && !self.read_write_formats.contains(&info.format) {
            return false;
        }
        let largest = match info.shape.dimension {
            Dimension::Buffer => [self.longest_buffer, 1, 1],
            Dimension::D1 => [self.largest_2d[0], self.most_layers, 1],
            Dimension::D2 | Dimension::Rect | Dimension::Cube => {
                [self.largest_2d[0], self.largest_2d[1], self.most_layers]
            }
            Dimension::D3 => self.largest_3d,
        };
        info.size.into_iter().zip(largest).all(|(length, limit)| length as usize <= limit)
    }
}

/// One level, which is as the buffer `texels` if its shape is that of a buffer, and otherwise undefined.
pub(super) fn create(context: &Context, info: ImageInfo, texels: cl_mem) -> Result<cl::Image, ClError> {
    let format = image_format(info.format).expect("lowering picks formats from the device's");
    let length = |axis: usize| if axis < info.spatial_axes() { info.size[axis] as usize } else { 0 };
    let descriptor = cl_image_desc {
        image_type: object_type(info.shape),
        image_width: length(0),
        image_height: length(1),
        image_depth: length(2),
        image_array_size: if info.shape.arrayed || info.shape.is_cube() { info.layers() as usize } else { 0 },
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: if info.shape.dimension == Dimension::Buffer { texels } else { ptr::null_mut() },
    };
    // SAFETY: both descriptions outlive the call, no host memory is lent, and the image retains its buffer.
    unsafe { cl::Image::create(context, CL_MEM_READ_WRITE, &format, &descriptor, ptr::null_mut()) }
}
