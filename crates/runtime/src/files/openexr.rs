//! OpenEXR: the colour channels of the first part, at its largest level.

use std::collections::BTreeSet;
use std::io::Cursor;

use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::{
    AnyChannel, AnyChannels, Encoding as Compression, FlatSamples, Image, IntegerBounds, ReadChannels, ReadLayers,
    WritableImage, f16,
};
use texelc_ir::Encoding;

use super::fault::Fault;
use super::picture::flat_size;
use super::raster::Raster;
use super::{Picture, Wanted};
use crate::Packing;
use crate::extent::display_size;

const NAMES: [&str; 4] = ["R", "G", "B", "A"];
/// The layer in which Blender keeps the finished picture, beside its passes.
const MAIN_LAYER: &str = "Combined";

/// For each of red, green, blue and alpha, the index of the file's channel.
type Selection = [Option<usize>; 4];

pub(super) fn read(file: &[u8], wanted: Wanted) -> Result<Raster, Fault> {
    let headers = MetaData::read_from_buffered(file, false)?.headers;
    let header = headers.iter().find(|header| !header.deep).ok_or("it holds deep data")?;
    let names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let (selection, window) = (select_channels(&names)?, select_window(header, wanted)?);
    Raster::check_room(window_size(header.data_window()), header.channels.bytes_per_pixel)?;

    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let layer = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(file))?.layer_data;
    let count = selection.iter().rposition(Option::is_some).map_or(1, |last| last + 1);
    let plane = |index: &Option<usize>| Some(&layer.channel_data.list.get((*index)?)?.sample_data);
    let planes: Vec<Option<&FlatSamples>> = selection[..count].iter().map(plane).collect();
    if planes.iter().flatten().any(|plane| plane.len() != layer.size.area()) {
        return Err("its channels are subsampled".into());
    }

    let packing = common_packing(&planes);
    Raster::check_room(window_size(header.data_window()), packing.texel_bytes())?;
    let mut bytes = interleave(&planes, packing, layer.size.area());
    if window != header.data_window() {
        Raster::check_room(window_size(window), packing.texel_bytes())?;
        bytes = reframe(&bytes, packing.texel_bytes(), header.data_window(), window);
    }
    Ok(Raster { packing, size: window_size(window), levels: 1, bytes })
}

/// Takes the channels that belong to no layer, or else those of the main or the only layer.
fn select_channels(names: &[String]) -> Result<Selection, Fault> {
    let layers: BTreeSet<&str> = names.iter().map(|name| split_layer(name).0).collect();
    let has_color = |layer: &&str| colors_of_layer(names, layer).is_some();
    let colored: Vec<&str> = layers.into_iter().filter(has_color).collect();
    let is_main = |layer: &&&str| layer.is_empty() || split_layer(layer).1 == MAIN_LAYER;
    let layer = match (colored.iter().find(is_main), &colored[..]) {
        (Some(layer), _) | (None, [layer]) => layer,
        (None, []) if names.len() == 1 => return Ok([Some(0), None, None, None]),
        (None, []) => return Err(format!("its channels, {}, are not R, G, B or Y", names.join(", ")).into()),
        (None, _) => return Err(format!("it has the layers {}, and no main one", colored.join(", ")).into()),
    };
    if names.iter().any(|name| split_layer(name) == (layer, "RY")) {
        return Err("it holds luminance and chroma: save it as RGB".into());
    }
    Ok(colors_of_layer(names, layer).expect("the layer has colour"))
}

/// `diffuse.R` as its layer and its own name.
fn split_layer(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

/// A layer's RGB, or its vector XYZ, or its luminance Y as grey, with its alpha.
fn colors_of_layer(names: &[String], layer: &str) -> Option<Selection> {
    let find = |wanted: &str| {
        let is_it = |(its_layer, own): (&str, &str)| its_layer == layer && own.eq_ignore_ascii_case(wanted);
        names.iter().map(|name| split_layer(name)).position(is_it)
    };
    let [red, green, blue] = match (["R", "G", "B"].map(find), ["X", "Y", "Z"].map(find)) {
        ([None, None, None], vector @ [Some(_), Some(_), _]) => vector,
        ([None, None, None], [_, luminance, _]) => [Some(luminance?); 3],
        (colors, _) => colors,
    };
    Some([red, green, blue, find("A")])
}

/// Programs disagree on which window is the picture, so where their sizes differ the request must say.
fn select_window(header: &Header, wanted: Wanted) -> Result<IntegerBounds, Fault> {
    let (data, display) = (header.data_window(), header.shared_attributes.display_window);
    match wanted.size {
        _ if data.size == display.size => Ok(data),
        Some(size) if size == window_size(display) => Ok(display),
        Some(_) => Ok(data),
        None => {
            let [data, display] = [data, display].map(|window| display_size(window_size(window)));
            let advice = "give the size of the one that you mean with `--size`";
            Err(format!("its data window has {data} texels, and its display window {display}: {advice}").into())
        }
    }
}

fn window_size(window: IntegerBounds) -> [u32; 3] {
    [window.size.width() as u32, window.size.height() as u32, 1]
}

/// The planes' own type if they all have one, and otherwise floats.
fn common_packing(planes: &[Option<&FlatSamples>]) -> Packing {
    let present = || planes.iter().flatten();
    let (bits, encoding) = if present().all(|plane| matches!(plane, FlatSamples::F16(_))) {
        (16, Encoding::Float)
    } else if present().all(|plane| matches!(plane, FlatSamples::U32(_))) {
        (32, Encoding::Uint)
    } else {
        (32, Encoding::Float)
    };
    Packing::uniform(planes.len() as u32, bits, encoding)
}

/// Texels with a channel from each plane, and with zeros for a missing one.
fn interleave(planes: &[Option<&FlatSamples>], packing: Packing, count: usize) -> Vec<u8> {
    let mut texels = vec![0; count * packing.texel_bytes()];
    let (keeps_halves, keeps_integers) = (packing.depth() == 16, packing.encoding() == Encoding::Uint);
    for (channel, plane) in planes.iter().enumerate() {
        let (first, step) = (&mut texels[channel * packing.depth() as usize / 8..], planes.len());
        match plane {
            Some(FlatSamples::F16(halves)) if keeps_halves => spread(first, step, halves, f16::to_le_bytes),
            Some(FlatSamples::F16(halves)) => spread(first, step, halves, |half| half.to_f32().to_le_bytes()),
            Some(FlatSamples::U32(words)) if keeps_integers => spread(first, step, words, u32::to_le_bytes),
            Some(FlatSamples::U32(words)) => spread(first, step, words, |word| (word as f32).to_le_bytes()),
            Some(FlatSamples::F32(floats)) => spread(first, step, floats, f32::to_le_bytes),
            None => {}
        }
    }
    texels
}

/// Writes the samples to every `step`th place in `bytes`.
fn spread<T: Copy, const N: usize>(bytes: &mut [u8], step: usize, samples: &[T], to_bytes: impl Fn(T) -> [u8; N]) {
    for (place, &sample) in bytes.as_chunks_mut::<N>().0.iter_mut().step_by(step).zip(samples) {
        *place = to_bytes(sample);
    }
}

/// What the window `to` shows of texels that fill the window `from`. The rest of it is zeros.
fn reframe(texels: &[u8], texel_bytes: usize, from: IntegerBounds, to: IntegerBounds) -> Vec<u8> {
    let mut framed = vec![0; to.size.area() * texel_bytes];
    let columns = from.position.x().max(to.position.x())..from.end().x().min(to.end().x());
    let rows = from.position.y().max(to.position.y())..from.end().y().min(to.end().y());
    if columns.is_empty() {
        return framed;
    }
    for y in rows {
        let part = |window: IntegerBounds| {
            let (left, top) = (columns.start - window.position.x(), y - window.position.y());
            let first = top as usize * window.size.width() + left as usize;
            first * texel_bytes..(first + columns.len()) * texel_bytes
        };
        framed[part(to)].copy_from_slice(&texels[part(from)]);
    }
    framed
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
