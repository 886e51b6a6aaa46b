//! Texels on the host: between the bytes of any format and numbers.

use std::slice::{ChunksExact, ChunksExactMut};

use half::f16;
use rayon::prelude::*;
use texelc_ir::{Encoding, Format, Number, Scalar};

/// Few enough that they stay in the cache from one channel to the next.
const TEXELS_IN_TASK: usize = 4096;

/// How a texel lies in memory. Every [`Format`] has one, and so has what only files hold, such as three doubles.
///
/// ```
/// use texelc_runtime::{Format, Number, Packing};
///
/// let packing = Packing::from(Format::Rg8);
/// assert_eq!(packing.unpack(&[255, 51]).map(Number::as_f64), [1.0, 0.2, 0.0, 1.0]);
/// assert_eq!(packing.convert(vec![255, 51], Format::R16.into()), [255, 255]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing {
    /// The width of each channel from red on, and 0 for those that are missing.
    bits: [u32; 4],
    encoding: Encoding,
}

/// Where a channel of a converted texel comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The source's channel with this index. If the source lacks it, it is 0, or 1 for alpha.
    Channel(usize),
    #[cfg(feature = "files")]
    Constant(u64),
}

/// The origin of red, green, blue and alpha.
pub(crate) type Swizzle = [Origin; 4];

pub(crate) const RGBA: Swizzle = [Origin::Channel(0), Origin::Channel(1), Origin::Channel(2), Origin::Channel(3)];

/// What each channel reads as where a texel lacks it.
const MISSING: [u64; 4] = [0, 0, 0, 1];

impl From<Format> for Packing {
    fn from(format: Format) -> Packing {
        let info = format.info();
        Packing {
            bits: std::array::from_fn(|index| info.bits.get(index).copied().unwrap_or(0)),
            encoding: info.encoding,
        }
    }
}

impl Packing {
    /// One to four channels of the same width, which is a whole number of bytes.
    #[cfg(feature = "files")]
    pub(crate) fn uniform(channels: u32, bits: u32, encoding: Encoding) -> Packing {
        Packing { bits: std::array::from_fn(|index| if index < channels as usize { bits } else { 0 }), encoding }
    }

    /// How the bits of each channel stand for a number.
    pub fn encoding(self) -> Encoding {
        self.encoding
    }

    /// From one to four.
    pub fn channels(self) -> u32 {
        self.bits.iter().filter(|&&bits| bits != 0).count() as u32
    }

    /// The width of the widest channel, which is red.
    pub fn depth(self) -> u32 {
        self.bits[0]
    }

    /// The bytes of all channels together.
    pub fn texel_bytes(self) -> usize {
        self.bits.iter().sum::<u32>() as usize / 8
    }

    /// The numbers in the texel that `bytes` starts with. Missing channels read as 0, 0, 1.
    ///
    /// # Panics
    /// If `bytes` is shorter than a texel.
    pub fn unpack(self, bytes: &[u8]) -> [Number; 4] {
        let mut numbers = MISSING.map(Number::Unsigned);
        for (number, channel) in numbers.iter_mut().zip(self.fields()) {
            *number = channel.decode(channel.read(bytes));
        }
        numbers
    }

    /// Appends a texel. Numbers round to nearest and saturate, and NaN becomes 0 unless the channels are floats.
    pub fn pack(self, numbers: [Number; 4], bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.resize(start + self.texel_bytes(), 0);
        for (number, channel) in numbers.into_iter().zip(self.fields()) {
            channel.write(channel.encode(number), &mut bytes[start..]);
        }
    }

    /// The same numbers in another packing, as [`Packing::unpack`] and then [`Packing::pack`] would give them.
    pub fn convert(self, bytes: Vec<u8>, target: Packing) -> Vec<u8> {
        self.convert_swizzled(bytes, target, RGBA)
    }

    /// Like [`Packing::convert`], with each channel of the target taken from where `swizzle` says.
    pub(crate) fn convert_swizzled(self, bytes: Vec<u8>, target: Packing, swizzle: Swizzle) -> Vec<u8> {
        if self == target && swizzle == RGBA {
            return bytes;
        }
        let (from_bytes, to_bytes) = (self.texel_bytes(), target.texel_bytes());
        let count = bytes.len() / from_bytes;
        // A blank texel has the channels that are the same everywhere, and zeros in the others.
        let (mut blank, mut transfers) = (vec![0; to_bytes], Vec::new());
        for (to, origin) in target.fields().zip(swizzle) {
            let mut fill = |constant| to.write(to.encode(Number::Unsigned(constant)), &mut blank);
            match origin {
                Origin::Channel(index) => match self.fields().nth(index) {
                    Some(from) => transfers.push(Transfer::new(from, to, count)),
                    None => fill(MISSING[index]),
                },
                #[cfg(feature = "files")]
                Origin::Constant(constant) => fill(constant),
            }
        }

        let (mut converted, blanks) = (vec![0; count * to_bytes], blank.repeat(TEXELS_IN_TASK.min(count)));
        let tasks =
            bytes.par_chunks(TEXELS_IN_TASK * from_bytes).zip(converted.par_chunks_mut(TEXELS_IN_TASK * to_bytes));
        tasks.for_each(|(sources, texels)| {
            texels.copy_from_slice(&blanks[..texels.len()]);
            for transfer in &transfers {
                transfer.run(sources.chunks_exact(from_bytes), texels.chunks_exact_mut(to_bytes));
            }
        });
        converted
    }

    fn fields(self) -> impl Iterator<Item = Channel> {
        self.bits.into_iter().take_while(|&bits| bits != 0).scan(0, move |next, bits| {
            let first = std::mem::replace(next, *next + bits);
            Some(Channel { first, bits, encoding: self.encoding })
        })
    }
}

/// Converts one channel of many texels.
struct Transfer {
    from: Channel,
    to: Channel,
    /// The new code for each old one, or nothing.
    table: Vec<u64>,
}

impl Transfer {
    fn new(from: Channel, to: Channel, texels: usize) -> Transfer {
        // A picture has far more texels than a narrow channel has codes.
        let codes = if from.bits <= 16 && texels >> from.bits != 0 { 1 << from.bits } else { 0 };
        Transfer { from, to, table: (0..codes).map(|code| to.encode(from.decode(code))).collect() }
    }

    fn run(&self, sources: ChunksExact<u8>, texels: ChunksExactMut<u8>) {
        let (from, to, table) = (self.from, self.to, &self.table[..]);
        for (source, texel) in sources.zip(texels) {
            let code = from.read(source);
            to.write(table.get(code as usize).copied().unwrap_or_else(|| to.encode(from.decode(code))), texel);
        }
    }
}

/// A run of bits in a little-endian texel.
#[derive(Clone, Copy)]
struct Channel {
    first: u32,
    bits: u32,
    encoding: Encoding,
}

impl Channel {
    #[inline]
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    #[inline]
    fn bytes(self) -> std::ops::Range<usize> {
        self.first as usize / 8..(self.first + self.bits).div_ceil(8) as usize
    }

    #[inline]
    fn read(self, texel: &[u8]) -> u64 {
        let word = match texel[self.bytes()] {
            [byte] => byte.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.first % 8) & self.mask()
    }

    /// Sets the channel's bits, which must be clear.
    #[inline]
    fn write(self, code: u64, texel: &mut [u8]) {
        let word = (code << (self.first % 8)).to_le_bytes();
        match (self.bits, &mut texel[self.bytes()]) {
            (8, [byte]) => *byte = word[0],
            (16, [a, b]) => [*a, *b, ..] = word,
            (32, [a, b, c, d]) => [*a, *b, *c, *d, ..] = word,
            (_, bytes) => bytes.iter_mut().zip(word).for_each(|(byte, bits)| *byte |= bits),
        }
    }

    #[inline]
    fn decode(self, code: u64) -> Number {
        let unused = 64 - self.bits;
        let signed = (code << unused) as i64 >> unused;
        match self.encoding {
            Encoding::Uint => Number::Unsigned(code),
            Encoding::Int => Number::Signed(signed),
            Encoding::Unorm => Number::Float(code as f64 / self.mask() as f64),
            Encoding::Snorm => Number::Float((signed as f64 / (self.mask() >> 1) as f64).max(-1.0)),
            Encoding::Float => Number::Float(match self.bits {
                64 => f64::from_bits(code),
                32 => f32::from_bits(code as u32).into(),
                16 => f16::from_bits(code as u16).to_f64(),
                // A half without its sign and its lowest bits.
                bits => f16::from_bits((code << (15 - bits)) as u16).to_f64(),
            }),
        }
    }

    #[inline]
    fn encode(self, number: Number) -> u64 {
        let (value, largest, largest_signed) = (number.as_f64(), self.mask(), self.mask() >> 1);
        let integer = || match number {
            Number::Unsigned(integer) => i128::from(integer),
            Number::Float(_) => value.round_ties_even() as i128,
            Number::Signed(_) | Number::Bool(_) => number.as_i64().into(),
        };
        let code = match self.encoding {
            Encoding::Uint => integer().clamp(0, largest.into()) as u64,
            Encoding::Int => integer().clamp(-1 - i128::from(largest_signed), largest_signed.into()) as u64,
            Encoding::Unorm => nearest(value.clamp(0.0, 1.0) * largest as f64),
            Encoding::Snorm => nearest(value.clamp(-1.0, 1.0) * largest_signed as f64),
            Encoding::Float => match self.bits {
                64 => value.to_bits(),
                32 => (value as f32).to_bits().into(),
                16 => number.to_bits(Scalar::F16),
                bits => unsigned_float(value, bits - 5),
            },
        };
        code & self.mask()
    }
}

/// The low bits of the integer nearest to a small value, or 0 for NaN. On plain x86-64, `round_ties_even` is a call.
#[inline]
fn nearest(value: f64) -> u64 {
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    if value.is_nan() { 0 } else { (value + ROUNDER).to_bits() }
}

/// The nearest float with no sign and five bits of exponent. As in Vulkan, a finite value stays finite.
fn unsigned_float(value: f64, mantissa_bits: u32) -> u64 {
    let infinity = 0x1f << mantissa_bits;
    if value.is_nan() {
        infinity | 1 << (mantissa_bits - 1)
    } else if value == f64::INFINITY {
        infinity
    } else if value <= 0.0 {
        0
    } else {
        let exponent = ((value.to_bits() >> 52) as i32 - 1023).max(-14);
        // The leading one, and any carry out of rounding, add themselves to the exponent.
        let steps = (value * 2f64.powi(mantissa_bits as i32 - exponent)).round_ties_even() as u64;
        ((((exponent + 14) as u64) << mantissa_bits) + steps).min(infinity - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(format: Format, values: [f64; 4]) -> Vec<u8> {
        let mut bytes = Vec::new();
        Packing::from(format).pack(values.map(Number::Float), &mut bytes);
        bytes
    }

    #[test]
    fn packs_known_bit_patterns() {
        assert_eq!(packed(Format::Rgba8, [0.5, 2.0, -1.0, f64::NAN]), [128, 255, 0, 0]);
        assert_eq!(packed(Format::Rg8Snorm, [-3.0, 1.0, 0.0, 0.0]), [0x81, 0x7f]);
        assert_eq!(packed(Format::Rg16f, [1.0, -2.0, 0.0, 0.0]), 0xc000_3c00_u32.to_le_bytes());
        assert_eq!(packed(Format::Rgb10A2, [1.0, 0.0, 1.0, 1.0 / 3.0]), 0x7ff0_03ff_u32.to_le_bytes());
        assert_eq!(packed(Format::R11fG11fB10f, [1.0, 1.0, 1.0, 0.0]), 0x781e_03c0_u32.to_le_bytes());
        assert_eq!(packed(Format::R11fG11fB10f, [1e30, -1.0, f64::INFINITY, 0.0]), 0xf800_07bf_u32.to_le_bytes());
        assert_eq!(packed(Format::Rgba8i, [-200.0, 200.0, -1.5, 2.5]), [0x80, 0x7f, 0xfe, 2]);
    }

    #[test]
    fn every_format_packs_what_it_unpacks() {
        for &format in Format::ALL {
            let packing = Packing::from(format);
            let texel: Vec<u8> = (0..packing.texel_bytes() as u8).map(|index| 0x21 + 3 * index).collect();
            let mut again = Vec::new();
            packing.pack(packing.unpack(&texel), &mut again);
            assert_eq!(again, texel, "{}", format.name());
        }
    }

    #[test]
    fn conversion_agrees_with_unpacking_and_packing() {
        // Enough texels that 8-bit channels go through a table.
        let bytes: Vec<u8> = (0..1200_u32).map(|index| (index.wrapping_mul(2654435761) >> 24) as u8).collect();
        for from in Format::ALL.iter().copied().map(Packing::from) {
            for to in Format::ALL.iter().copied().map(Packing::from).filter(|&to| to != from) {
                let mut expected = Vec::new();
                bytes.chunks_exact(from.texel_bytes()).for_each(|texel| to.pack(from.unpack(texel), &mut expected));
                assert!(from.convert(bytes.clone(), to) == expected, "{from:?} to {to:?}");
            }
        }
    }
}
