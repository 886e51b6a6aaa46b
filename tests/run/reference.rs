//! What the bits of a texel mean, written out from the Vulkan specification. It shares no code with the product.

use texelc_runtime::{Encoding, Format};

/// A reproducible stream of bits (SplitMix64).
pub struct Noise(pub u64);

impl Noise {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn bytes(&mut self, count: u64) -> Vec<u8> {
        (0..count).map(|_| self.next() as u8).collect()
    }

    /// From 0 to below 1.
    pub fn fraction(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 24) as f32
    }
}

pub fn all_ones(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

pub fn signed(code: u64, bits: u32) -> i64 {
    if code >> (bits - 1) == 1 { (code | !all_ones(bits)) as i64 } else { code as i64 }
}

/// The code of each channel in a texel.
pub fn split(format: Format, texel: &[u8]) -> Vec<u64> {
    let mut rest = texel.iter().rev().fold(0, |all, &byte| all << 8 | u128::from(byte));
    let take = |&bits: &u32| {
        let code = rest as u64 & all_ones(bits);
        rest >>= bits;
        code
    };
    format.info().bits.iter().map(take).collect()
}

pub fn join(format: Format, codes: &[u64]) -> Vec<u8> {
    let all = codes.iter().zip(format.info().bits).rev().fold(0, |all, (&code, &bits)| all << bits | u128::from(code));
    all.to_le_bytes()[..format.texel_bytes() as usize].to_vec()
}

pub fn mantissa_bits(bits: u32) -> u32 {
    match bits {
        32 => 23,
        16 => 10,
        _ => bits - 5,
    }
}

/// The number that a channel's code stands for, in a format that shaders see as floats.
pub fn real(encoding: Encoding, bits: u32, code: u64) -> f64 {
    match encoding {
        Encoding::Unorm => code as f64 / all_ones(bits) as f64,
        Encoding::Snorm => (signed(code, bits) as f64 / all_ones(bits - 1) as f64).max(-1.0),
        Encoding::Float if bits == 32 => f32::from_bits(code as u32).into(),
        Encoding::Float => {
            let width = mantissa_bits(bits);
            let fraction = (code & all_ones(width)) as f64 / f64::from(1 << width);
            let magnitude = match code >> width & 31 {
                0 => fraction * 2f64.powi(-14),
                31 if fraction == 0.0 => f64::INFINITY,
                31 => f64::NAN,
                exponent => (1.0 + fraction) * 2f64.powi(exponent as i32 - 15),
            };
            if code >> 15 == 1 { -magnitude } else { magnitude }
        }
        Encoding::Int | Encoding::Uint => panic!("not a format of floats"),
    }
}

/// Every channel of every texel as a number.
pub fn reals(format: Format, bytes: &[u8]) -> Vec<f64> {
    let info = format.info();
    let texel =
        |texel| split(format, texel).into_iter().zip(info.bits).map(|(code, &bits)| real(info.encoding, bits, code));
    bytes.chunks_exact(format.texel_bytes() as usize).flat_map(texel).collect()
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, what: impl std::fmt::Display) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!((actual - expected).abs() <= tolerance, "{what}: number {index} is {actual}, not {expected}");
    }
}

#[test]
fn known_bit_patterns() {
    let word = |format, bits: u32| reals(format, &bits.to_le_bytes());
    assert_eq!(word(Format::Rgba8, 0xff33_00ff), [1.0, 0.0, 0.2, 1.0]);
    assert_eq!(word(Format::Rgba8Snorm, 0x0081_807f), [1.0, -1.0, -1.0, 0.0]);
    assert_eq!(word(Format::Rg16f, 0xc000_3c00), [1.0, -2.0]);
    assert_eq!(word(Format::Rg16f, 0x0001_7bff), [65504.0, 2f64.powi(-24)]);
    assert_eq!(word(Format::Rgb10A2, 0x7ff0_03ff), [1.0, 0.0, 1.0, 1.0 / 3.0]);
    assert_eq!(word(Format::R11fG11fB10f, 0x781e_03c0), [1.0, 1.0, 1.0]);
    assert_eq!(word(Format::R11fG11fB10f, 0xf7fe_07bf), [65024.0, f64::INFINITY, 64512.0]);
    assert_eq!(word(Format::R32f, 0x3fc0_0000), [1.5]);
    assert_eq!(join(Format::Rgb10a2ui, &[1, 2, 3, 1]), 0x4030_0801_u32.to_le_bytes());
    assert_eq!(signed(0x80, 8), -128);
}

pub fn bytes_of<T: bytemuck::Pod>(values: &[T]) -> &[u8] {
    bytemuck::cast_slice(values)
}
