//! KTX2: any of GLSL's formats, with layers, faces and levels.

use ktx2::{Header, Index, LevelIndex, Reader, dfd};
use texelc_ir::{Dimension, Encoding, Format};

use super::{Fault, Picture, Raster, Wanted};
use crate::{ImageInfo, Packing};

pub(super) fn read(file: &[u8], wanted: Wanted) -> Result<Raster, Fault> {
    let reader = Reader::new(file)?;
    let header = reader.header();
    if let Some(scheme) = header.supercompression_scheme {
        return Err(format!("it is supercompressed with {scheme:?}; save it without").into());
    }
    let packing = packing(header.format.ok_or("it has no Vulkan format")?)?;
    let layers = header.layer_count.max(1).saturating_mul(header.face_count);
    let (size, levels_shrink_alike) = match (header.pixel_height, header.pixel_depth) {
        (0, _) => ([header.pixel_width, layers, 1], layers == 1 || wanted.shape.dimension == Dimension::D1),
        (height, 0) => (
            [header.pixel_width, height, layers],
            wanted.shape.axes() > 1 && (layers == 1 || wanted.shape.dimension != Dimension::D3),
        ),
        (height, depth) if layers == 1 => {
            ([header.pixel_width, height, depth], wanted.shape.dimension == Dimension::D3)
        }
        _ => return Err("it is an array of 3D images, which GLSL lacks".into()),
    };

    let levels = if levels_shrink_alike { header.level_count.max(1) } else { 1 };
    // Only the count of texels matters here, and a texel of this format is one byte.
    let texels = ImageInfo::new(wanted.shape, Format::R8, size);
    let mut bytes = Vec::new();
    for (index, level) in (0..levels).zip(reader.levels()) {
        if level.data.len() as u64 != texels.level(index).bytes().saturating_mul(packing.texel_bytes() as u64) {
            return Err(format!("level {index} has the wrong length").into());
        }
        bytes.extend_from_slice(level.data);
    }
    Ok(Raster { packing, size, levels, bytes })
}

/// An sRGB file gives its codes as they are, like a PNG.
fn packing(format: ktx2::Format) -> Result<Packing, Fault> {
    if let Some(&known) = Format::ALL.iter().find(|known| known.info().vulkan == format.value()) {
        return Ok(known.into());
    }
    let (channels, bits, encoding) = match format {
        ktx2::Format::R8_SRGB => (1, 8, Encoding::Unorm),
        ktx2::Format::R8G8_SRGB => (2, 8, Encoding::Unorm),
        ktx2::Format::R8G8B8_SRGB | ktx2::Format::R8G8B8_UNORM => (3, 8, Encoding::Unorm),
        ktx2::Format::R8G8B8A8_SRGB => (4, 8, Encoding::Unorm),
        ktx2::Format::R16G16B16_UNORM => (3, 16, Encoding::Unorm),
        ktx2::Format::R16G16B16_SFLOAT => (3, 16, Encoding::Float),
        ktx2::Format::R32G32B32_SFLOAT => (3, 32, Encoding::Float),
        _ => return Err(format!("its format, {format:?}, is none of GLSL's").into()),
    };
    Ok(Packing::uniform(channels, bits, encoding))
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
