//! OpenEXR: the first layer's largest level.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{
    AnyChannel, AnyChannels, Encoding as Compression, FlatSamples, Image, ReadChannels, ReadLayers, WritableImage, f16,
};
use texelc_ir::Encoding;

use super::{Fault, Picture, Raster, flat_size};
use crate::{Packing, host};

const NAMES: [&str; 4] = ["R", "G", "B", "A"];

pub(super) fn read(file: &[u8]) -> Result<Raster, Fault> {
    for header in &MetaData::read_from_buffered(file, false)?.headers {
        // The decoded planes, and four interleaved floats beside them.
        let texel_bytes = header.channels.bytes_per_pixel as u64 + 16;
        let (width, height) = (header.layer_size.0 as u64, header.layer_size.1 as u64);
        host::check_room("the decoded picture", width.saturating_mul(height).saturating_mul(texel_bytes))?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let layer = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(file))?.layer_data;
    let planes = color_planes(&layer.channel_data.list)?;
    if planes.iter().flatten().any(|plane| plane.len() != layer.size.area()) {
        return Err("its channels are subsampled".into());
    }

    let all = |test: fn(&FlatSamples) -> bool| planes.iter().flatten().all(|plane| test(plane));
    let (bits, encoding) = match () {
        _ if all(|plane| matches!(plane, FlatSamples::F16(_))) => (16, Encoding::Float),
        _ if all(|plane| matches!(plane, FlatSamples::U32(_))) => (32, Encoding::Uint),
        _ => (32, Encoding::Float),
    };
    let packing = Packing::uniform(planes.len() as u32, bits, encoding);
    let mut bytes = vec![0; layer.size.area() * packing.texel_bytes()];
    for (channel, plane) in planes.iter().enumerate() {
        let place = (&mut bytes[..], channel, planes.len());
        match plane {
            Some(FlatSamples::F16(halves)) if bits == 16 => interleave(place, halves, f16::to_le_bytes),
            Some(FlatSamples::F16(halves)) => interleave(place, halves, |half| half.to_f32().to_le_bytes()),
            Some(FlatSamples::U32(words)) if encoding == Encoding::Uint => interleave(place, words, u32::to_le_bytes),
            Some(FlatSamples::U32(words)) => interleave(place, words, |word| (word as f32).to_le_bytes()),
            Some(FlatSamples::F32(floats)) => interleave(place, floats, f32::to_le_bytes),
            None => {}
        }
    }
    Ok(Raster { packing, size: [layer.size.0.try_into()?, layer.size.1.try_into()?, 1], levels: 1, bytes })
}

/// Writes a plane as one channel, of so many, in `texels`.
fn interleave<T: Copy, const N: usize>(
    (texels, channel, channels): (&mut [u8], usize, usize),
    plane: &[T],
    to_bytes: impl Fn(T) -> [u8; N],
) {
    let places = texels.as_chunks_mut::<N>().0.iter_mut().skip(channel).step_by(channels);
    places.zip(plane).for_each(|(place, &sample)| *place = to_bytes(sample));
}

/// The planes from red up to the last that the file has. Luminance is grey, and a lone channel of any other name is red.
fn color_planes(channels: &[AnyChannel<FlatSamples>]) -> Result<Vec<Option<&FlatSamples>>, Fault> {
    let named = |name: &str| {
        let ends_in_name = |channel: &&AnyChannel<_>| channel.name.to_string().rsplit('.').next() == Some(name);
        let exact = channels.iter().find(|channel| channel.name == *name);
        exact.or_else(|| channels.iter().find(ends_in_name)).map(|channel| &channel.sample_data)
    };
    let planes = NAMES.map(|name| named(name).or_else(|| named("Y").filter(|_| name != "A")));
    match (planes.iter().rposition(Option::is_some), channels) {
        (Some(last), _) => Ok(planes[..=last].to_vec()),
        (None, [only]) => Ok(vec![Some(&only.sample_data)]),
        (None, _) => Err("it has no channel called R, G, B, A or Y".into()),
    }
}

/// Halves stay halves and unsigned integers stay integers. All else becomes floats.
pub(super) fn write(picture: Picture) -> Result<Vec<u8>, Fault> {
    let source = Packing::from(picture.info.format);
    let (bits, encoding) = match source.encoding() {
        Encoding::Float if source.depth() <= 16 => (16, Encoding::Float),
        Encoding::Uint => (32, Encoding::Uint),
        _ => (32, Encoding::Float),
    };
    let [width, height] = flat_size(&picture.info);
    let count = source.channels() as usize;
    let bytes = picture.into_texels(Packing::uniform(source.channels(), bits, encoding))?;

    let channels = NAMES.into_iter().take(count).enumerate().map(|(index, name)| {
        let halves = bytes.as_chunks::<2>().0.iter().copied().skip(index).step_by(count);
        let words = bytes.as_chunks::<4>().0.iter().copied().skip(index).step_by(count);
        let plane = match (bits, encoding) {
            (16, _) => FlatSamples::F16(halves.map(f16::from_le_bytes).collect()),
            (_, Encoding::Uint) => FlatSamples::U32(words.map(u32::from_le_bytes).collect()),
            _ => FlatSamples::F32(words.map(f32::from_le_bytes).collect()),
        };
        AnyChannel::new(name, plane)
    });
    let size = (width as usize, height as usize);
    let image = Image::from_encoded_channels(size, Compression::SMALL_LOSSLESS, AnyChannels::sort(channels.collect()));
    let mut file = Cursor::new(Vec::new());
    image.write().to_buffered(&mut file)?;
    Ok(file.into_inner())
}
