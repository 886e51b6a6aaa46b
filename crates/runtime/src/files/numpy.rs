//! NumPy arrays, indexed `[z, y, x, sample, channel]` without the axes that the image lacks.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use texelc_ir::{Encoding, Scalar, ScalarKind};

use super::fault::{CUT_SHORT, Fault};
use super::raster::Raster;
use super::{FileType, Picture, Wanted};
use crate::{Packing, host_memory};

/// NumPy itself reads no longer header.
const LONGEST_HEADER: usize = 10_000;

/// An array with little-endian elements in C's order.
pub(super) struct Array {
    pub shape: Vec<u64>,
    pub scalar: Scalar,
    /// Whether the elements are NumPy's `bool`s, which are bytes of 0 or 1.
    pub is_mask: bool,
    pub bytes: Vec<u8>,
}

pub(super) fn read(file: Vec<u8>, wanted: Wanted) -> Result<Raster, Fault> {
    let Array { shape, scalar, is_mask, bytes } = Array::parse(file)?;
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
    let is_normalised = wanted.texel.is_float() && target != Some(Encoding::Float) && scalar.bits() <= 16 && !is_mask;
    let encoding = match encoding_of(scalar) {
        Encoding::Uint if is_normalised => Encoding::Unorm,
        Encoding::Int if is_normalised => Encoding::Snorm,
        encoding => encoding,
    };
    Ok(Raster { packing: Packing::uniform(channels, scalar.bits(), encoding), size, levels: 1, bytes })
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
    let scalar = scalar_of(encoding, bits).expect("a channel of whole bytes");
    Array { shape: shape.map(u64::from).collect(), scalar, is_mask: false, bytes }.into_file()
}

impl Array {
    pub fn parse(mut file: Vec<u8>) -> Result<Array, Fault> {
        check_header(&file)?;
        let mut data = &file[..];
        let header = NpyHeader::from_reader(&mut data)?;
        let unsupported = || format!("its elements, {}, are not plain numbers", header.dtype().descr());
        let DType::Plain(element) = header.dtype() else { return Err(unsupported().into()) };
        let encoding = match element.type_char() {
            TypeChar::Float => Encoding::Float,
            TypeChar::Int => Encoding::Int,
            TypeChar::Uint | TypeChar::Bool => Encoding::Uint,
            _ => return Err(unsupported().into()),
        };
        let scalar = scalar_of(encoding, 8 * element.size_field() as u32).ok_or_else(unsupported)?;

        let (shape, width) = (header.shape().to_vec(), scalar.bytes() as usize);
        let length = shape.iter().fold(width as u64, |bytes, &length| bytes.saturating_mul(length));
        if length > data.len() as u64 {
            return Err(CUT_SHORT.into());
        } else if length < data.len() as u64 {
            return Err(format!("it has more data than an array of shape {shape:?}").into());
        }

        let mut bytes = if header.order() == Order::Fortran {
            host_memory::check_room("transposing it", length)?;
            transposed(data, &shape, width)
        } else {
            file.drain(..file.len() - data.len());
            file
        };
        if element.endianness() == Endianness::Big {
            bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        Ok(Array { shape, scalar, is_mask: element.type_char() == TypeChar::Bool, bytes })
    }

    pub fn into_file(self) -> Result<Vec<u8>, Fault> {
        let letter = &kind_name(self.scalar)[..1];
        let element = DType::Plain(format!("<{letter}{}", self.scalar.bytes()).parse()?);
        let mut file = Vec::new();
        WriteOptions::new_header_only().dtype(element).shape(&self.shape).writer(&mut file).write_header_only()?;
        host_memory::check_room("encoding the array", self.bytes.len() as u64)?;
        file.extend_from_slice(&self.bytes);
        Ok(file)
    }
}

/// The parser allocates whatever length a header claims, and its time doubles with each bracket inside another.
fn check_header(file: &[u8]) -> Result<(), Fault> {
    if FileType::of_contents(file)? != FileType::Npy {
        return Err("it is a picture, and not a NumPy array".into());
    }
    // After the signature come two bytes of version, and the length of the text.
    let (length, rest) = match file[6..] {
        [1, _, a, b, ref rest @ ..] => (u16::from_le_bytes([a, b]).into(), rest),
        [_, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]) as usize, rest),
        _ => return Err(CUT_SHORT.into()),
    };
    if length > LONGEST_HEADER {
        return Err(format!("its header has {length} bytes, and the limit is {LONGEST_HEADER}").into());
    }
    // An array of plain numbers has one dictionary, with one tuple for its shape.
    let text = rest.get(..length).ok_or(CUT_SHORT)?;
    if text.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
        return Err("its elements are records, and not plain numbers".into());
    }
    Ok(())
}

fn encoding_of(scalar: Scalar) -> Encoding {
    match scalar.kind() {
        ScalarKind::Float => Encoding::Float,
        ScalarKind::Signed => Encoding::Int,
        ScalarKind::Unsigned | ScalarKind::Bool => Encoding::Uint,
    }
}

/// The type of element that stores such a channel. A normalised one is stored as its codes.
fn scalar_of(encoding: Encoding, bits: u32) -> Option<Scalar> {
    let kind = match encoding {
        Encoding::Float => ScalarKind::Float,
        Encoding::Int | Encoding::Snorm => ScalarKind::Signed,
        Encoding::Uint | Encoding::Unorm => ScalarKind::Unsigned,
    };
    Scalar::new(kind, bits)
}

fn kind_name(scalar: Scalar) -> &'static str {
    match scalar.kind() {
        ScalarKind::Float => "float",
        ScalarKind::Signed => "int",
        ScalarKind::Unsigned | ScalarKind::Bool => "uint",
    }
}

/// As NumPy spells it, such as `float32`.
pub(super) fn type_name(scalar: Scalar) -> String {
    format!("{}{}", kind_name(scalar), scalar.bits())
}

/// Elements of `width` bytes, from Fortran's order into C's.
fn transposed(bytes: &[u8], shape: &[u64], width: usize) -> Vec<u8> {
    // An axis of one element moves nothing, and a header has room for thousands.
    let lengths: Vec<usize> = shape.iter().rev().map(|&length| length as usize).filter(|&length| length != 1).collect();
    let mut result = Vec::with_capacity(bytes.len());
    for index in 0..bytes.len() / width {
        // The index's digits, with the axes' lengths as their bases, read backwards.
        let (mut rest, mut source) = (index, 0);
        for length in &lengths {
            (rest, source) = (rest / length, source * length + rest % length);
        }
        result.extend_from_slice(&bytes[source * width..][..width]);
    }
    result
}
