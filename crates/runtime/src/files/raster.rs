//! Texels as a file has them, and the image that they become.

use texelc::limits::PIPELINE_RESOURCE_BYTES;
use texelc_ir::{Encoding, Format, Scalar};

use super::fault::Fault;
use super::{Picture, Wanted};
use crate::extent::display_size;
use crate::{Error, ImageInfo, Packing, Result, host_memory};

/// A decoded file.
pub(super) struct Raster {
    pub packing: Packing,
    pub size: [u32; 3],
    pub levels: u32,
    pub bytes: Vec<u8>,
}

impl Raster {
    /// Refuses what a header promises if it is too large to decode. A small file can promise any size.
    pub fn check_room(size: [u32; 3], texel_bytes: usize) -> Result<()> {
        let bytes = size.into_iter().fold(texel_bytes as u64, |bytes, length| bytes.saturating_mul(length.into()));
        let what = format!("a picture of {} texels", display_size(size));
        Error::check_limit(&what, bytes, "bytes", PIPELINE_RESOURCE_BYTES)?;
        // A decoder has a copy of its own.
        host_memory::check_room(format_args!("decoding {what}"), 2 * bytes)
    }

    pub fn into_picture(self, wanted: Wanted) -> Result<Picture, Fault> {
        let format = wanted.format.unwrap_or_else(|| nearest_format(self.packing, wanted.texel));
        let size = self.size_as(wanted)?;
        let levels = if wanted.shape.has_levels() && size == self.size { self.levels } else { 1 };
        let info = ImageInfo { shape: wanted.shape, format, size, samples: wanted.samples, levels };
        info.validate()?;
        host_memory::check_room("the image", info.bytes())?;

        let mut bytes = self.packing.convert(self.bytes, format.into());
        if (bytes.len() as u64) < info.bytes() {
            return Err(format!("it has too few texels for a {info}").into());
        }
        bytes.truncate(info.bytes() as usize);
        Ok(Picture { info, bytes })
    }

    /// A flat file holds layers, faces and slices one under another.
    fn size_as(&self, wanted: Wanted) -> Result<[u32; 3], Fault> {
        let [width, height, depth] = self.size;
        let rows = |[_, height, depth]: [u32; 3]| u64::from(height) * u64::from(depth);
        match wanted.size {
            None if wanted.shape.is_cube() && depth == 1 && height.is_multiple_of(width.saturating_mul(6)) => {
                Ok([width, width, height / width.max(1)])
            }
            None => Ok(self.size),
            Some(size) if size == self.size || depth == 1 && size[0] == width && rows(size) == u64::from(height) => {
                Ok(size)
            }
            Some(size) => Err(format!("it has {} texels, not {}", display_size(self.size), display_size(size)).into()),
        }
    }
}

/// The smallest format that a shader sees as `texel` and that holds such texels, as far as any does.
pub(crate) fn nearest_format(packing: Packing, texel: Scalar) -> Format {
    // A sign takes a bit.
    let gains_sign = packing.encoding() == Encoding::Uint && texel.is_signed();
    let depth = (packing.depth() + u32::from(gains_sign)).min(texel.bits());
    let holds = |format: &Format| {
        let candidate = Packing::from(*format);
        let is_plain = candidate.depth().is_multiple_of(8);
        let same_meaning =
            candidate.encoding() == packing.encoding() || texel.is_integer() && packing.encoding() != Encoding::Float;
        let is_wide_enough = candidate.channels() >= packing.channels() && candidate.depth() >= depth;
        candidate == packing || is_plain && same_meaning && is_wide_enough
    };
    let candidates = || Format::ALL.iter().copied().filter(|format| format.texel() == texel);
    let widest = candidates().max_by_key(|format| format.texel_bytes()).unwrap_or(Format::Rgba32f);
    candidates().filter(holds).min_by_key(|format| format.texel_bytes()).unwrap_or(widest)
}
