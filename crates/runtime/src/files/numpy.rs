//! NumPy arrays, indexed `[z, y, x, sample, channel]` without the axes that the image lacks.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use texelc_ir::{Encoding, Scalar, ScalarKind};

use super::{Fault, Picture, Raster, Wanted};
use crate::Packing;

/// An array with little-endian elements in C's order.
struct Array {
    shape: Vec<u64>,
    bits: u32,
    encoding: Encoding,
    bytes: Vec<u8>,
}

pub(super) fn read(file: &[u8], wanted: Wanted) -> Result<Raster, Fault> {
    let Array { shape, bits, encoding, bytes } = Array::parse(file)?;
    let coordinates = wanted.shape.texel_coordinates() as usize;
    let axes = coordinates + usize::from(wanted.shape.multisampled);
    let channels = match shape.get(axes..) {
        Some([]) => 1,
        Some(&[channels @ 1..=4]) => channels as u32,
        _ => {
            return Err(format!(
                "a {} image takes an array of {axes} axes, and one more for up to 4 channels, not {shape:?}",
                wanted.shape
            )
            .into());
        }
    };
    if wanted.shape.multisampled && shape[coordinates] != u64::from(wanted.samples) {
        return Err(format!("it has {} samples, not {}", shape[coordinates], wanted.samples).into());
    }
    let mut size = [1; 3];
    for (length, &axis) in size.iter_mut().zip(shape[..coordinates].iter().rev()) {
        *length = axis.try_into()?;
    }

    // Narrow integers are the codes of a normalised format, as in a PNG, unless the image holds numbers as they are.
    let target = wanted.format.map(|format| format.info().encoding);
    let is_normalised = wanted.texel.is_float() && target != Some(Encoding::Float) && bits <= 16;
    let encoding = match encoding {
        Encoding::Uint if is_normalised => Encoding::Unorm,
        Encoding::Int if is_normalised => Encoding::Snorm,
        _ => encoding,
    };
    Ok(Raster { packing: Packing::uniform(channels, bits, encoding), size, levels: 1, bytes })
}

pub(super) fn read_bytes(file: &[u8]) -> Result<Vec<u8>, Fault> {
    Ok(Array::parse(file)?.bytes)
}

/// The elements have the type of the format's channels. Those of a packed format are widened.
pub(super) fn write(picture: Picture) -> Result<Vec<u8>, Fault> {
    let (info, source) = (picture.info, Packing::from(picture.info.format));
    let (bits, encoding) = match source.encoding() {
        encoding if source.depth().is_multiple_of(8) => (source.depth(), encoding),
        Encoding::Uint => (16, Encoding::Uint),
        _ => (32, Encoding::Float),
    };
    let shape = (info.size[..info.shape.texel_coordinates() as usize].iter().copied().rev())
        .chain(info.shape.multisampled.then_some(info.samples))
        .chain((source.channels() > 1).then_some(source.channels()));
    let bytes = picture.into_texels(Packing::uniform(source.channels(), bits, encoding))?;
    Array { shape: shape.map(u64::from).collect(), bits, encoding, bytes }.to_file()
}

pub(super) fn write_bytes(bytes: &[u8], scalar: Scalar) -> Result<Vec<u8>, Fault> {
    let scalar = if bytes.len().is_multiple_of(scalar.bytes() as usize) { scalar } else { Scalar::U8 };
    let encoding = match scalar.kind() {
        ScalarKind::Float => Encoding::Float,
        ScalarKind::Signed => Encoding::Int,
        ScalarKind::Unsigned | ScalarKind::Bool => Encoding::Uint,
    };
    let shape = vec![bytes.len() as u64 / u64::from(scalar.bytes())];
    Array { shape, bits: scalar.bits(), encoding, bytes: bytes.to_vec() }.to_file()
}

impl Array {
    fn parse(mut file: &[u8]) -> Result<Array, Fault> {
        let header = NpyHeader::from_reader(&mut file)?;
        let unsupported = || format!("its elements, {}, are not plain numbers", header.dtype().descr());
        let DType::Plain(element) = header.dtype() else { return Err(unsupported().into()) };
        let (encoding, width) = match (element.type_char(), element.size_field() as usize) {
            (TypeChar::Float, width @ (2 | 4 | 8)) => (Encoding::Float, width),
            (TypeChar::Int, width @ (1 | 2 | 4 | 8)) => (Encoding::Int, width),
            (TypeChar::Uint, width @ (1 | 2 | 4 | 8)) => (Encoding::Uint, width),
            _ => return Err(unsupported().into()),
        };
        let shape = header.shape().to_vec();
        if shape.iter().fold(width as u64, |bytes, &length| bytes.saturating_mul(length)) != file.len() as u64 {
            return Err("its length does not match its shape".into());
        }

        let mut bytes = if header.order() == Order::Fortran { transposed(file, &shape, width) } else { file.to_vec() };
        if element.endianness() == Endianness::Big {
            bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        Ok(Array { shape, bits: 8 * width as u32, encoding, bytes })
    }

    fn to_file(&self) -> Result<Vec<u8>, Fault> {
        let letter = match self.encoding {
            Encoding::Float => 'f',
            Encoding::Int | Encoding::Snorm => 'i',
            Encoding::Uint | Encoding::Unorm => 'u',
        };
        let element = DType::Plain(format!("<{letter}{}", self.bits / 8).parse()?);
        let mut file = Vec::new();
        WriteOptions::new_header_only().dtype(element).shape(&self.shape).writer(&mut file).write_header_only()?;
        file.extend_from_slice(&self.bytes);
        Ok(file)
    }
}

/// Elements of `width` bytes, from Fortran's order into C's.
fn transposed(bytes: &[u8], shape: &[u64], width: usize) -> Vec<u8> {
    let source = |index: usize| {
        let digits = shape.iter().rev().map(|&length| length as usize);
        digits.fold((index, 0), |(rest, source), length| (rest / length, source * length + rest % length)).1
    };
    (0..bytes.len() / width).flat_map(|index| &bytes[source(index) * width..][..width]).copied().collect()
}
