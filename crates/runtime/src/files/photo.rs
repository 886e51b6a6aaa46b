//! PNG, JPEG and Radiance HDR.

use std::io::Cursor;
use std::ops::RangeInclusive;

use image::codecs::hdr::{HdrDecoder, HdrEncoder};
use image::codecs::jpeg::{JpegDecoder, JpegEncoder};
use image::codecs::png::{PngDecoder, PngEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, Limits};
use texelc_ir::Encoding;

use super::fault::{CUT_SHORT, Fault};
use super::picture::flat_size;
use super::raster::Raster;
use super::{FileType, Picture, Wanted};
use crate::Packing;

const JPEG_QUALITY: u8 = 95;
/// The most that one row of a PNG and its metadata may take. A compressed colour profile can inflate to any size.
const PNG_WORKING_BYTES: u64 = 64 << 20;
/// The values that RGBE's eight bits of exponent hold. The encoder wraps around outside them.
const HDR_RANGE: RangeInclusive<f32> = 1e-38..=1e38;

/// Grey and palettes become RGBA. An integer image gets the file's codes, and any other gets them as fractions.
pub(super) fn read(file: &[u8], file_type: FileType, wanted: Wanted) -> Result<Raster, Fault> {
    let mut decoder = decoder(file, file_type)?;
    let (color, orientation) = (decoder.color_type(), decoder.orientation()?);
    let bits = u32::from(color.bits_per_pixel()) / u32::from(color.channel_count());
    let (width, height) = decoder.dimensions();
    Raster::check_room([width, height, 1], 4 * bits as usize / 8)?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);

    let size = [image.width(), image.height(), 1];
    let codes = if wanted.texel.is_integer() { Encoding::Uint } else { Encoding::Unorm };
    let (encoding, bytes) = match bits {
        8 => (codes, image.into_rgba8().into_raw()),
        16 => (codes, DynamicImage::from(image.into_rgba16()).into_bytes()),
        _ => (Encoding::Float, DynamicImage::from(image.into_rgba32f()).into_bytes()),
    };
    Ok(Raster { packing: Packing::uniform(4, bits, encoding), size, levels: 1, bytes })
}

fn decoder(file: &[u8], file_type: FileType) -> Result<Box<dyn ImageDecoder + '_>, Fault> {
    Ok(match file_type {
        // A strict decoder wants the first line to name Radiance, and other programs put their own names there.
        FileType::Hdr => Box::new(HdrDecoder::new_nonstrict(file)?),
        FileType::Jpeg if !has_end_marker(file) => return Err(CUT_SHORT.into()),
        FileType::Jpeg => Box::new(JpegDecoder::new(Cursor::new(file))?),
        _ => {
            let mut limits = Limits::no_limits();
            limits.max_alloc = Some(PNG_WORKING_BYTES);
            Box::new(PngDecoder::with_limits(Cursor::new(file), limits)?)
        }
    })
}

/// The decoder fills what a JPEG lacks with grey. The headers are passed over, since a thumbnail has an end of its own.
fn has_end_marker(file: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let mut rest = &file[2..];
    while let &[0xff, marker, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}

/// One channel is grey, and a format of more than 8 bits keeps 16.
pub(super) fn write_png(picture: Picture) -> Result<Vec<u8>, Fault> {
    let packing = Packing::from(picture.info.format);
    let (channels, bits, color) = match (packing.channels(), packing.depth()) {
        (1, 8) => (1, 8, ExtendedColorType::L8),
        (1, _) => (1, 16, ExtendedColorType::L16),
        (4, 8) => (4, 8, ExtendedColorType::Rgba8),
        (4, _) => (4, 16, ExtendedColorType::Rgba16),
        (_, 8) => (3, 8, ExtendedColorType::Rgb8),
        _ => (3, 16, ExtendedColorType::Rgb16),
    };
    let mut file = Vec::new();
    encode(picture, codes(packing, channels, bits), color, PngEncoder::new(&mut file))?;
    Ok(file)
}

pub(super) fn write_jpeg(picture: Picture) -> Result<Vec<u8>, Fault> {
    let packing = Packing::from(picture.info.format);
    let (channels, color) =
        if packing.channels() == 1 { (1, ExtendedColorType::L8) } else { (3, ExtendedColorType::Rgb8) };
    let mut file = Vec::new();
    encode(picture, codes(packing, channels, 8), color, JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY))?;
    Ok(file)
}

pub(super) fn write_hdr(picture: Picture) -> Result<Vec<u8>, Fault> {
    let [width, height] = flat_size(&picture.info);
    let mut floats = picture.into_texels(Packing::uniform(3, 32, Encoding::Float))?;
    for bytes in floats.as_chunks_mut().0 {
        let value = f32::from_le_bytes(*bytes);
        let held = if value >= *HDR_RANGE.start() { value.min(*HDR_RANGE.end()) } else { 0.0 };
        *bytes = held.to_ne_bytes();
    }
    let mut file = Vec::new();
    HdrEncoder::new(&mut file).write_image(&floats, width, height, ExtendedColorType::Rgb32F)?;
    Ok(file)
}

/// The inverse of what [`read`] does with a file's codes.
fn codes(image: Packing, channels: u32, bits: u32) -> Packing {
    let is_integer = matches!(image.encoding(), Encoding::Int | Encoding::Uint);
    Packing::uniform(channels, bits, if is_integer { Encoding::Uint } else { Encoding::Unorm })
}

fn encode(
    picture: Picture,
    packing: Packing,
    color: ExtendedColorType,
    encoder: impl ImageEncoder,
) -> Result<(), Fault> {
    let [width, height] = flat_size(&picture.info);
    Ok(encoder.write_image(&picture.into_texels(packing)?, width, height, color)?)
}
