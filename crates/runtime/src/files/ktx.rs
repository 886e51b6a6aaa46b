//! KTX2: any of GLSL's formats, with layers, faces and levels.

use std::io::Read;

use ktx2::{Header, Index, Level, LevelIndex, Reader, SupercompressionScheme, dfd};
use texelc_ir::{Dimension, Encoding, Format};

use super::fault::Fault;
use super::raster::Raster;
use super::{Picture, Wanted};
use crate::texel::{Origin, RGBA, Swizzle};
use crate::{ImageInfo, Packing, host_memory};

/// A level starts at a multiple of its texel, and no texel is larger.
const LARGEST_PADDING: usize = 16;
const BGRA: Swizzle = [Origin::Channel(2), Origin::Channel(1), Origin::Channel(0), Origin::Channel(3)];

pub(super) fn read(file: &[u8], wanted: Wanted) -> Result<Raster, Fault> {
    let reader = Reader::new(file)?;
    let header = reader.header();
    let (packing, stored_order) =
        packing(header.format.ok_or("it holds Basis Universal or other blocks, not texels")?)?;
    let (size, levels) = size_and_levels(&header, wanted)?;
    Raster::check_room(size, packing.texel_bytes())?;

    // Only the count of texels matters here, so any format serves.
    let texels = ImageInfo { levels, ..ImageInfo::new(wanted.shape, Format::R8, size) };
    if levels > texels.most_levels() {
        return Err(format!("it has {levels} levels, which is too many for its size").into());
    }
    let mut bytes = Vec::with_capacity(texels.bytes() as usize * packing.texel_bytes());
    for (index, level) in (0..levels).zip(reader.levels()) {
        let (start, length) = (bytes.len(), texels.level(index).bytes() * packing.texel_bytes() as u64);
        // One byte more shows a level that is too long, without inflating all of it.
        let inflated = inflate(&level, header.supercompression_scheme)?.take(length + 1).read_to_end(&mut bytes)?;
        if inflated as u64 != length {
            return Err(format!("its level {index} does not have the {length} bytes that its size takes").into());
        }
        orient(&mut bytes[start..], &header, index, packing, metadata(&reader, "KTXorientation"));
    }

    let raster = Raster { packing, size, levels, bytes };
    swizzled(raster, swizzle(metadata(&reader, "KTXswizzle"), stored_order)?)
}

/// The size with layers last, and how many levels are those of an image of the wanted shape.
fn size_and_levels(header: &Header, wanted: Wanted) -> Result<([u32; 3], u32), Fault> {
    let (width, layers) = (header.pixel_width, header.layer_count.max(1).saturating_mul(header.face_count));
    let dimension = wanted.shape.dimension;
    let (size, levels_shrink_alike) = match (header.pixel_height, header.pixel_depth) {
        (0, _) => ([width, layers, 1], layers == 1 || dimension == Dimension::D1),
        (height, 0) => {
            ([width, height, layers], wanted.shape.axes() > 1 && (layers == 1 || dimension != Dimension::D3))
        }
        (height, depth) if layers == 1 => ([width, height, depth], dimension == Dimension::D3),
        _ => return Err("it is an array of 3D images, which GLSL lacks".into()),
    };
    let keeps_levels = levels_shrink_alike && wanted.shape.has_levels();
    Ok((size, if keeps_levels { header.level_count.max(1) } else { 1 }))
}

fn inflate<'a>(level: &Level<'a>, scheme: Option<SupercompressionScheme>) -> Result<Box<dyn Read + 'a>, Fault> {
    Ok(match scheme {
        None => Box::new(level.data),
        Some(SupercompressionScheme::Zstandard) => Box::new(ruzstd::decoding::StreamingDecoder::new(level.data)?),
        Some(SupercompressionScheme::ZLIB) => Box::new(flate2::bufread::ZlibDecoder::new(level.data)),
        Some(scheme) => return Err(format!("it is supercompressed with {scheme:?}, not Zstandard or zlib").into()),
    })
}

/// The text under a key, without the NUL that ends it. It is empty if the file lacks the key.
fn metadata<'a>(reader: &'a Reader<&[u8]>, key: &str) -> &'a [u8] {
    let value = reader.key_value_data().find(|&(other, _)| other == key).map_or(&[][..], |(_, value)| value);
    value.strip_suffix(b"\0").unwrap_or(value)
}

/// Makes a level's axes run right, down and inwards, as they do in every other type of file.
fn orient(texels: &mut [u8], header: &Header, level: u32, packing: Packing, orientation: &[u8]) {
    let mut stride = packing.texel_bytes();
    let lengths = [header.pixel_width, header.pixel_height, header.pixel_depth];
    for (length, direction) in lengths.into_iter().zip(orientation) {
        let run = stride * (length >> level).max(1) as usize;
        if b"luo".contains(direction) {
            // Reversing a run turns round both the order of its parts and each part, so the parts are turned back.
            texels.chunks_mut(run).for_each(<[u8]>::reverse);
            texels.chunks_mut(stride).for_each(<[u8]>::reverse);
        }
        stride = run;
    }
}

/// The swizzle that `text` spells, such as `rrr1`, in terms of the channels as they are stored.
fn swizzle(text: &[u8], stored_order: Swizzle) -> Result<Swizzle, Fault> {
    if text.is_empty() {
        return Ok(stored_order);
    }
    let origin = |letter: &u8| match letter {
        b'0' => Some(Origin::Constant(0)),
        b'1' => Some(Origin::Constant(1)),
        _ => b"rgba".iter().position(|name| name == letter).map(|index| stored_order[index]),
    };
    let origins: Option<Vec<Origin>> = text.iter().map(origin).collect();
    let fault = || format!("its KTXswizzle, `{}`, is not four of r, g, b, a, 0 and 1", text.escape_ascii()).into();
    origins.and_then(|origins| origins.try_into().ok()).ok_or_else(fault)
}

fn swizzled(raster: Raster, swizzle: Swizzle) -> Result<Raster, Fault> {
    if swizzle == RGBA {
        return Ok(raster);
    }
    // Any channel may go anywhere, so all four need the room of the widest.
    let packing = Packing::uniform(4, raster.packing.depth().next_power_of_two(), raster.packing.encoding());
    Raster::check_room(raster.size, packing.texel_bytes())?;
    Ok(Raster { packing, bytes: raster.packing.convert_swizzled(raster.bytes, packing, swizzle), ..raster })
}

/// How texels of a format are packed, and the order of their channels. sRGB gives its codes as they are, like a PNG.
fn packing(format: ktx2::Format) -> Result<(Packing, Swizzle), Fault> {
    use Encoding::*;
    use ktx2::Format as Vk;
    if let Some(&known) = Format::ALL.iter().find(|known| known.info().vulkan == format.value()) {
        return Ok((known.into(), RGBA));
    }
    let (channels, bits, encoding, order) = match format {
        Vk::R8_SRGB => (1, 8, Unorm, RGBA),
        Vk::R8G8_SRGB => (2, 8, Unorm, RGBA),
        Vk::R8G8B8_SRGB | Vk::R8G8B8_UNORM => (3, 8, Unorm, RGBA),
        Vk::R8G8B8_SNORM => (3, 8, Snorm, RGBA),
        Vk::R8G8B8_UINT => (3, 8, Uint, RGBA),
        Vk::R8G8B8_SINT => (3, 8, Int, RGBA),
        Vk::R8G8B8A8_SRGB => (4, 8, Unorm, RGBA),
        Vk::B8G8R8_SRGB | Vk::B8G8R8_UNORM => (3, 8, Unorm, BGRA),
        Vk::B8G8R8A8_SRGB | Vk::B8G8R8A8_UNORM => (4, 8, Unorm, BGRA),
        Vk::R16G16B16_UNORM => (3, 16, Unorm, RGBA),
        Vk::R16G16B16_SNORM => (3, 16, Snorm, RGBA),
        Vk::R16G16B16_UINT => (3, 16, Uint, RGBA),
        Vk::R16G16B16_SINT => (3, 16, Int, RGBA),
        Vk::R16G16B16_SFLOAT => (3, 16, Float, RGBA),
        Vk::R32G32B32_UINT => (3, 32, Uint, RGBA),
        Vk::R32G32B32_SINT => (3, 32, Int, RGBA),
        Vk::R32G32B32_SFLOAT => (3, 32, Float, RGBA),
        Vk::D16_UNORM => (1, 16, Unorm, RGBA),
        Vk::D32_SFLOAT => (1, 32, Float, RGBA),
        _ => return Err(format!("its format, {format:?}, is none of GLSL's").into()),
    };
    Ok((Packing::uniform(channels, bits, encoding), order))
}

pub(super) fn write(picture: &Picture) -> Result<Vec<u8>, Fault> {
    let info = &picture.info;
    let format = ktx2::Format::new(info.format.info().vulkan).ok_or("KTX2 lacks its format")?;
    let (basic, type_size) = dfd::Basic::from_format(format)?;
    let block = dfd::Block::Basic(basic).to_vec();

    let descriptor_offset = Header::LENGTH + LevelIndex::LENGTH * info.levels as usize;
    let descriptor_length = 4 + block.len() as u32;
    let mut file = header(info, format, type_size, descriptor_offset as u32, descriptor_length).as_bytes().to_vec();
    file.resize(descriptor_offset, 0);
    file.extend(descriptor_length.to_le_bytes());
    file.extend(block);

    host_memory::check_room("encoding the picture", info.bytes())?;
    file.reserve_exact(picture.bytes.len() + LARGEST_PADDING * info.levels as usize);

    // The index lists the largest level first, and the data starts with the smallest.
    for level in (0..info.levels).rev() {
        file.resize(file.len().next_multiple_of(info.format.texel_bytes().max(4) as usize), 0);
        let (start, end) = (info.level_offset(level), info.level_offset(level + 1));
        let entry = LevelIndex {
            byte_offset: file.len() as u64,
            byte_length: end - start,
            uncompressed_byte_length: end - start,
        };
        file[Header::LENGTH + LevelIndex::LENGTH * level as usize..][..LevelIndex::LENGTH]
            .copy_from_slice(&entry.as_bytes());
        file.extend_from_slice(&picture.bytes[start as usize..end as usize]);
    }
    Ok(file)
}

fn header(
    info: &ImageInfo,
    format: ktx2::Format,
    type_size: u32,
    dfd_byte_offset: u32,
    dfd_byte_length: u32,
) -> Header {
    let length = |axis: usize| if axis < info.spatial_axes() { info.size[axis] } else { 0 };
    let face_count = if info.shape.is_cube() { 6 } else { 1 };
    Header {
        format: Some(format),
        type_size,
        pixel_width: length(0),
        pixel_height: length(1),
        pixel_depth: length(2),
        layer_count: if info.shape.arrayed { info.layers() / face_count } else { 0 },
        face_count,
        level_count: info.levels,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset,
            dfd_byte_length,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    }
}
