//! OpenCL's own images: which the device has, and making them.

use std::ptr;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::memory::{self as cl, CL_MEM_READ_WRITE};
use opencl3::platform::Platform;
use opencl3::types::{cl_image_desc, cl_mem};
use texelc_host::{Answers, image_format, listed_formats, object_type};
use texelc_ir::Dimension;

use crate::{DeviceInfo, Hardware, ImageInfo};

#[derive(Default)]
pub(super) struct Abilities {
    largest_2d: [usize; 2],
    largest_3d: [usize; 3],
    most_layers: usize,
    longest_buffer: usize,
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
    pub fn of(device: Device) -> Result<Abilities, ClError> {
        if !device.image_support()? {
            return Ok(Abilities::default());
        }
        Ok(Abilities {
            largest_2d: [device.image2d_max_width()?, device.image2d_max_height()?],
            largest_3d: [device.image3d_max_width()?, device.image3d_max_height()?, device.image3d_max_depth()?],
            most_layers: device.image_max_array_size()?,
            longest_buffer: device.image_max_buffer_size()?,
        })
    }

    pub fn has_room_for(&self, info: ImageInfo) -> bool {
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
