//! Buffers in files: raw bytes, or a NumPy array of the block's numbers.

use std::path::Path;

use texelc::reflect::{Resource, ResourceKind, Type};
use texelc_ir::{Number, Scalar};

use super::fault::{Fault, at};
use super::numpy::{Array, type_name};
use super::{FileType, read_file};
use crate::{Result, host_memory};

/// What the declarations of a buffer say about the numbers in it.
#[derive(Default)]
pub(crate) struct BufferLayout {
    /// Each type once. A `bool` is stored as a `uint`.
    scalars: Vec<Scalar>,
    /// Whether it is a list of three-component vectors that take the room of four.
    pads_triples: bool,
}

/// The bytes of a buffer, from a raw file or a NumPy array.
pub(crate) fn read_buffer(path: &Path, layout: &BufferLayout) -> Result<Vec<u8>> {
    match (FileType::of_buffer(path)?, read_file(path)?) {
        (FileType::Npy, file) => Array::parse(file).and_then(|array| layout.to_bytes(array)).map_err(at(path)),
        (_, file) => Ok(file),
    }
}

impl BufferLayout {
    pub fn of<'a>(declarations: impl Iterator<Item = &'a Resource>) -> BufferLayout {
        let mut layout = BufferLayout::default();
        for declared in declarations {
            match (&declared.kind, declared.block()) {
                (_, Some(block)) => {
                    block.members.iter().for_each(|member| layout.add(&member.ty));
                    layout.pads_triples |= matches!(&block.members[..], [only] if pads_triples(&only.ty));
                }
                (ResourceKind::Uniform { ty, .. }, _) => layout.add(ty),
                _ => layout.add_scalar(Scalar::U32),
            }
        }
        layout
    }

    fn add(&mut self, ty: &Type) {
        match ty {
            Type::Scalar { scalar } | Type::Vector { scalar, .. } | Type::Matrix { scalar, .. } => {
                self.add_scalar(*scalar)
            }
            Type::Array { element, .. } => self.add(element),
            Type::Struct(structure) => structure.members.iter().for_each(|member| self.add(&member.ty)),
            Type::Reference { .. } => self.add_scalar(Scalar::U64),
            Type::Opaque { .. } => {}
        }
    }

    fn add_scalar(&mut self, scalar: Scalar) {
        let stored = if scalar == Scalar::Bool { Scalar::U32 } else { scalar };
        if !self.scalars.contains(&stored) {
            self.scalars.push(stored);
        }
    }

    /// A flat array of the block's one type of number, or else of its bytes.
    pub(super) fn to_array(&self, bytes: Vec<u8>) -> Array {
        let scalar = match self.scalars[..] {
            [only] if bytes.len().is_multiple_of(only.bytes() as usize) => only,
            _ => Scalar::U8,
        };
        Array { shape: vec![bytes.len() as u64 / u64::from(scalar.bytes())], scalar, is_mask: false, bytes }
    }

    /// NumPy makes 64-bit numbers unless it is told otherwise, so an array's bytes are often not those that are meant.
    fn to_bytes(&self, array: Array) -> Result<Vec<u8>, Fault> {
        let [scalar] = self.scalars[..] else {
            if self.scalars.iter().all(|scalar| scalar.bits() < array.scalar.bits()) {
                let given = type_name(array.scalar);
                return Err(
                    format!("it holds {given}, and the block mixes narrower types: save the block's bytes").into()
                );
            }
            return Ok(array.bytes);
        };
        let has_triples = matches!(array.shape[..], [_, .., 3]);
        let bytes = convert(array, scalar)?;
        if !(self.pads_triples && has_triples) {
            return Ok(bytes);
        }
        let padding = vec![0; scalar.bytes() as usize];
        host_memory::check_room("padding it", bytes.len() as u64 / 3 * 4)?;
        let mut padded = Vec::with_capacity(bytes.len() / 3 * 4);
        for triple in bytes.chunks(3 * padding.len()) {
            padded.extend_from_slice(triple);
            padded.extend_from_slice(&padding);
        }
        Ok(padded)
    }
}

fn pads_triples(ty: &Type) -> bool {
    let Type::Array { stride, element, .. } = ty else { return false };
    matches!(**element, Type::Vector { scalar, size: 3 } if *stride == 4 * scalar.bytes())
}

/// The same numbers as `to`s. Floats round, and no other number may change.
fn convert(array: Array, to: Scalar) -> Result<Vec<u8>, Fault> {
    let from = array.scalar;
    if from == to {
        return Ok(array.bytes);
    }
    let (given, wanted) = (type_name(from), type_name(to));
    let may_be_packed = from.bits() < to.bits() && !array.is_mask && !(from.is_float() && to.is_float());
    if may_be_packed {
        let advice = format!("save it as {wanted} for the same numbers, or as a .bin for the same bytes");
        return Err(format!("it holds {given}, and the block holds {wanted}: {advice}").into());
    }

    let (from_bytes, to_bytes) = (from.bytes() as usize, to.bytes() as usize);
    let length = array.bytes.len() / from_bytes * to_bytes;
    host_memory::check_room("converting it", length as u64)?;
    let mut converted = Vec::with_capacity(length);
    for (index, element) in array.bytes.chunks_exact(from_bytes).enumerate() {
        let mut bits = [0; 8];
        bits[..from_bytes].copy_from_slice(element);
        let number = match Number::from_bits(from, u64::from_le_bytes(bits)) {
            Number::Float(whole) if to.is_integer() && whole.fract() == 0.0 && whole.abs() < i64::MAX as f64 => {
                Number::Signed(whole as i64)
            }
            number => number,
        };
        if !number.fits(to) {
            return Err(format!("its element {index} is {}, which is no {wanted}", number.as_f64()).into());
        }
        converted.extend_from_slice(&number.to_bits(to).to_le_bytes()[..to_bytes]);
    }
    Ok(converted)
}
