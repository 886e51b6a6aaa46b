//! OpenCL's own images: which the device has, and making them.

use std::ptr;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::memory::{self as cl, CL_MEM_READ_WRITE};
use opencl3::types::{cl_image_desc, cl_image_format, cl_mem, cl_mem_object_type};
use texelc::passes::lower;
use texelc_ir::{Dimension, Format, ImageShape};

use crate::{DeviceInfo, ImageInfo};

#[derive(Default)]
pub(super) struct Abilities {
    pub for_lowering: lower::Device,
    largest_2d: [usize; 2],
    largest_3d: [usize; 3],
    most_layers: usize,
    longest_buffer: usize,
}

impl Abilities {
    pub fn of(device: Device, context: &Context, info: &DeviceInfo) -> Result<Abilities, ClError> {
        if !device.image_support()? {
            return Ok(Abilities::default());
        }
        let mut formats = Format::ALL.to_vec();
        for shape in ImageShape::ALL {
            let listed = context.get_supported_image_formats(CL_MEM_READ_WRITE, object_type(shape))?;
            let pair = |format: &cl_image_format| (format.image_channel_order, format.image_channel_data_type);
            formats.retain(|&format| {
                image_format(format).is_some_and(|ours| listed.iter().any(|theirs| pair(theirs) == pair(&ours)))
            });
        }
        // PoCL 3 lists `r16f`, but reads it wrongly and drops writes.
        if info.driver.starts_with("Portable Computing Language 3.") {
            formats.retain(|&format| format != Format::R16f);
        }
        let for_lowering = lower::Device {
            native_formats: formats,
            // Kernels ask for these through OpenCL C 3.0.
            read_write_images: device.version()?.starts_with("OpenCL 3")
                && device.max_read_write_image_args().unwrap_or(0) > 0,
            image_writes_3d: device.extensions()?.contains("cl_khr_3d_image_writes"),
        };
        Ok(Abilities {
            for_lowering,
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

fn object_type(shape: ImageShape) -> cl_mem_object_type {
    match (shape.dimension, shape.arrayed) {
        (Dimension::Buffer, _) => cl::CL_MEM_OBJECT_IMAGE1D_BUFFER,
        (Dimension::D1, false) => cl::CL_MEM_OBJECT_IMAGE1D,
        (Dimension::D1, true) => cl::CL_MEM_OBJECT_IMAGE1D_ARRAY,
        (Dimension::D2 | Dimension::Rect, false) => cl::CL_MEM_OBJECT_IMAGE2D,
        (Dimension::D2 | Dimension::Rect, true) | (Dimension::Cube, _) => cl::CL_MEM_OBJECT_IMAGE2D_ARRAY,
        (Dimension::D3, _) => cl::CL_MEM_OBJECT_IMAGE3D,
    }
}

fn image_format(format: Format) -> Option<cl_image_format> {
    macro_rules! value_of {
        ($name:expr; $($constant:ident)*) => {
            match $name { $(stringify!($constant) => cl::$constant,)* _ => return None }
        };
    }
    let names = format.info().opencl?;
    Some(cl_image_format {
        image_channel_order: value_of!(names.order; CL_R CL_RG CL_RGBA),
        image_channel_data_type: value_of! {
            names.data_type;
            CL_FLOAT CL_HALF_FLOAT CL_UNORM_INT8 CL_UNORM_INT16 CL_SNORM_INT8 CL_SNORM_INT16
            CL_SIGNED_INT8 CL_SIGNED_INT16 CL_SIGNED_INT32 CL_UNSIGNED_INT8 CL_UNSIGNED_INT16 CL_UNSIGNED_INT32
        },
    })
}

#[test]
fn knows_every_name_in_the_format_table() {
    for &format in Format::ALL {
        assert_eq!(image_format(format).is_some(), format.info().opencl.is_some(), "{}", format.name());
    }
}
