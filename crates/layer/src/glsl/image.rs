//! One of the application's images, as an argument.

use opencl_sys::*;
use texelc::ir::{Dimension, Encoding, Format, ImageType, Scalar};
use texelc_host::{format_of, object_type};

use super::argument::fault;
use super::signature::Parameter;
use crate::driver::{AsImage, Query};
use crate::error::Result;
use crate::handles::Mem;

pub struct Image {
    pub memory: Mem,
    /// The buffer that an `image1d_buffer_t` is a view of.
    pub buffer: Option<Mem>,
    pub flags: cl_mem_flags,
    /// What the shader takes the texels for. `None` if only the driver can read them, as with `CL_BGRA`.
    pub format: Option<Format>,
    /// The region that covers the image. The samples of a texel lie side by side, and count in its width.
    pub region: [usize; 3],
    pub samples: u32,
    pub texel_bytes: usize,
}

impl Image {
    /// `listed` are the formats that the context has.
    pub fn new(memory: Mem, parameter: &Parameter, ty: ImageType, samples: u32, listed: &[Format]) -> Result<Image> {
        let unfit = |wanted: &str| fault(CL_INVALID_MEM_OBJECT, parameter, wanted);
        if memory.get::<cl_mem_object_type>(CL_MEM_TYPE)? != object_type(ty.shape) {
            return Err(unfit(&format!("an {}", parameter.type_name)));
        }
        let query = AsImage(memory);
        let format = shader_format(&query.get(CL_IMAGE_FORMAT)?, ty, parameter.usage.atomic, listed);
        let format = format.ok_or_else(|| match ty.format {
            Some(format) => unfit(&format!("an image of the format {}", format.name())),
            None => unfit(&format!("a format that suits its use as {ty}")),
        })?;

        let region = region(query, ty)?;
        let [width, height, faces] = region;
        if ty.shape.is_cube() && (width != height || faces % 6 != 0 || !ty.shape.arrayed && faces != 6) {
            return Err(unfit("six square layers for each cube"));
        }
        if width % samples as usize != 0 {
            return Err(unfit(&format!("a width of {samples} samples for each texel")));
        }

        let flags = memory.get(CL_MEM_FLAGS)?;
        let (usage, qualifiers) = (parameter.usage, parameter.qualifiers);
        let reads = usage.read || usage.sampled || usage.atomic || qualifiers.readonly && !qualifiers.writeonly;
        let writes = usage.written || qualifiers.writeonly && !qualifiers.readonly;
        if reads && flags & CL_MEM_WRITE_ONLY != 0 {
            return Err(fault(CL_INVALID_ARG_VALUE, parameter, "an image without CL_MEM_WRITE_ONLY"));
        }
        if writes && flags & CL_MEM_READ_ONLY != 0 {
            return Err(fault(CL_INVALID_ARG_VALUE, parameter, "an image without CL_MEM_READ_ONLY"));
        }
        let buffer = (ty.shape.dimension == Dimension::Buffer).then(|| query.get(CL_IMAGE_BUFFER)).transpose()?;
        Ok(Image { memory, buffer, flags, format, region, samples, texel_bytes: query.get(CL_IMAGE_ELEMENT_SIZE)? })
    }

    /// With no padding.
    pub fn bytes(&self) -> usize {
        self.region.iter().product::<usize>() * self.texel_bytes
    }

    /// The value of [`texelc::ir::kernel::ArgumentKind::ImageExtent`].
    pub fn extent(&self) -> [u32; 4] {
        let [width, height, depth] = self.region.map(|length| length as u32);
        [width / self.samples, height, depth, self.samples]
    }
}

/// The value of [`Image::format`], if an image of the format `theirs` will do.
fn shader_format(theirs: &cl_image_format, ty: ImageType, atomics: bool, listed: &[Format]) -> Option<Option<Format>> {
    let is_bgra8 = (theirs.image_channel_order, theirs.image_channel_data_type) == (CL_BGRA, CL_UNORM_INT8);
    match (ty.format, format_of(theirs)) {
        (Some(declared), Some(actual)) => {
            // Where the application cannot have the format, unsigned integers carry its bits.
            let carries = actual.info().encoding == Encoding::Uint && actual.texel_bytes() == declared.texel_bytes();
            (actual == declared || carries && !listed.contains(&declared)).then_some(Some(declared))
        }
        (Some(declared), None) => (declared == Format::Rgba8 && is_bgra8).then_some(None),
        (None, Some(actual)) => {
            (actual.texel() == ty.texel && (actual.supports_atomics() || !atomics)).then_some(Some(actual))
        }
        (None, None) => (texel_of(theirs) == ty.texel && !atomics).then_some(None),
    }
}

fn texel_of(format: &cl_image_format) -> Scalar {
    match format.image_channel_data_type {
        CL_SIGNED_INT8 | CL_SIGNED_INT16 | CL_SIGNED_INT32 => Scalar::I32,
        CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 | CL_UNSIGNED_INT32 => Scalar::U32,
        _ => Scalar::F32,
    }
}

fn region(image: AsImage, ty: ImageType) -> Result<[usize; 3]> {
    let axes: &[cl_image_info] = match object_type(ty.shape) {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => &[CL_IMAGE_WIDTH, CL_IMAGE_ARRAY_SIZE],
        CL_MEM_OBJECT_IMAGE2D => &[CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => &[CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_ARRAY_SIZE],
        CL_MEM_OBJECT_IMAGE3D => &[CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH],
        _ => &[CL_IMAGE_WIDTH],
    };
    let mut region = [1; 3];
    for (length, &axis) in region.iter_mut().zip(axes) {
        *length = image.get(axis)?;
    }
    Ok(region)
}
