//! Between GLSL's shapes and formats and OpenCL's.

use opencl_sys::{self as cl, cl_image_format, cl_mem_object_type};
use texelc::ir::{Dimension, Format, ImageShape};

/// The type of OpenCL image that holds a shape. A Rect image is a 2D one, and the faces of a cube are layers.
pub fn object_type(shape: ImageShape) -> cl_mem_object_type {
    match (shape.dimension, shape.arrayed) {
        (Dimension::Buffer, _) => cl::CL_MEM_OBJECT_IMAGE1D_BUFFER,
        (Dimension::D1, false) => cl::CL_MEM_OBJECT_IMAGE1D,
        (Dimension::D1, true) => cl::CL_MEM_OBJECT_IMAGE1D_ARRAY,
        (Dimension::D2 | Dimension::Rect, false) => cl::CL_MEM_OBJECT_IMAGE2D,
        (Dimension::D2 | Dimension::Rect, true) | (Dimension::Cube, _) => cl::CL_MEM_OBJECT_IMAGE2D_ARRAY,
        (Dimension::D3, _) => cl::CL_MEM_OBJECT_IMAGE3D,
    }
}

/// OpenCL's channel order and data type for a format, if it has them.
pub fn image_format(format: Format) -> Option<cl_image_format> {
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

/// The inverse of [`image_format`].
pub fn format_of(theirs: &cl_image_format) -> Option<Format> {
    let pair = |format: &cl_image_format| (format.image_channel_order, format.image_channel_data_type);
    Format::ALL.iter().copied().find(|&format| image_format(format).is_some_and(|ours| pair(&ours) == pair(theirs)))
}

/// The formats that a context has in every shape. `list` calls `clGetSupportedImageFormats`.
pub fn listed_formats<E>(
    mut list: impl FnMut(cl_mem_object_type) -> Result<Vec<cl_image_format>, E>,
) -> Result<Vec<Format>, E> {
    let mut formats = Format::ALL.to_vec();
    for shape in ImageShape::ALL {
        let listed: Vec<Format> = list(object_type(shape))?.iter().filter_map(format_of).collect();
        formats.retain(|format| listed.contains(format));
    }
    Ok(formats)
}

#[test]
fn knows_every_name_in_the_format_table() {
    for &format in Format::ALL {
        let round_trip = image_format(format).as_ref().and_then(format_of);
        assert_eq!(round_trip, format.info().opencl.map(|_| format), "{}", format.name());
    }
}
