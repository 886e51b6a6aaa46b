//! The primitive math on single numbers.

use std::cmp::Ordering;

use crate::{Math, Number, Scalar};

/// Whether [`primitive`] evaluates `op`. Except for `Any` and `All`, [`crate::expand`] defines the rest by these.
pub fn is_primitive(op: Math) -> bool {
    use Math::*;
    matches!(op, Neg | Add | Sub | Mul | Div | Mod | Abs | Min | Max | Fma | Select)
        || matches!(op, Not | And | Or | Xor | ShiftLeft | ShiftRight)
        || matches!(op, MulHigh | BitCount | BitReverse | FindLsb | FindMsb)
        || matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | IsNan | IsInf)
        || matches!(op, Floor | Ceil | Trunc | Round | RoundEven | Significand | Exponent | Ldexp)
        || matches!(op, Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh)
        || matches!(op, Pow | Exp | Log | Exp2 | Log2 | Sqrt | InverseSqrt)
}

/// One component of a primitive `op` whose first operand is a `scalar`.
///
/// The result is at the widest type of its kind: [`Number::to_bits`] rounds or wraps it.
pub fn primitive(op: Math, scalar: Scalar, operands: &[Number]) -> Number {
    let (first, last) = (operands[0], operands[operands.len() - 1]);
    let order = first.partial_cmp(&last);
    match (op, first) {
        (Math::Select, _) => operands[if first == Number::Bool(true) { 1 } else { 2 }],
        (Math::Equal, _) => order.is_some_and(Ordering::is_eq).into(),
        (Math::NotEqual, _) => order.is_none_or(Ordering::is_ne).into(),
        (Math::Less, _) => order.is_some_and(Ordering::is_lt).into(),
        (Math::LessEqual, _) => order.is_some_and(Ordering::is_le).into(),
        (Math::Greater, _) => order.is_some_and(Ordering::is_gt).into(),
        (Math::GreaterEqual, _) => order.is_some_and(Ordering::is_ge).into(),
        (Math::Not, Number::Bool(truth)) => (!truth).into(),
        (Math::IsNan, _) => first.as_f64().is_nan().into(),
        (Math::IsInf, _) => first.as_f64().is_infinite().into(),
        (Math::Exponent, _) => split(first.as_f64()).1.into(),
        (Math::Ldexp, _) => scale(first.as_f64(), last.as_i64()).into(),
        // Rounding a fused result to a double first could round twice.
        (Math::Fma, _) if scalar == Scalar::F32 => {
            (first.as_f64() as f32).mul_add(operands[1].as_f64() as f32, last.as_f64() as f32).into()
        }
        (Math::Fma, _) => first.as_f64().mul_add(operands[1].as_f64(), last.as_f64()).into(),
        (_, Number::Float(x)) => float(op, x, last.as_f64()).into(),
        _ => Number::Signed(integer(op, scalar.bits(), exact(first), exact(last)) as i64),
    }
}

fn exact(number: Number) -> i128 {
    if let Number::Unsigned(value) = number { value.into() } else { number.as_i64().into() }
}

fn integer(op: Math, width: u32, x: i128, y: i128) -> i128 {
    let bits = x as u64 & u64::MAX >> (64 - width);
    match op {
        Math::Neg => -x,
        Math::Add => x + y,
        Math::Sub => x - y,
        Math::Mul => x.wrapping_mul(y),
        Math::MulHigh => x.wrapping_mul(y) >> width,
        Math::Div => x.checked_div(y).unwrap_or(0),
        Math::Mod if y == 0 => 0,
        Math::Mod => (x % y + y) % y,
        Math::Not => !x,
        Math::And => x & y,
        Math::Or => x | y,
        Math::Xor => x ^ y,
        Math::ShiftLeft => x << (y as u32 % width),
        Math::ShiftRight => x >> (y as u32 % width),
        Math::Abs => x.abs(),
        Math::Min => x.min(y),
        Math::Max => x.max(y),
        Math::BitCount => bits.count_ones().into(),
        Math::BitReverse => (bits.reverse_bits() >> (64 - width)).into(),
        Math::FindLsb if x == 0 => -1,
        Math::FindLsb => bits.trailing_zeros().into(),
        Math::FindMsb => x.max(!x).checked_ilog2().map_or(-1, i128::from),
        _ => unreachable!("{op:?} is no primitive on integers"),
    }
}

fn float(op: Math, x: f64, y: f64) -> f64 {
    match op {
        Math::Neg => -x,
        Math::Add => x + y,
        Math::Sub => x - y,
        Math::Mul => x * y,
        Math::Div => x / y,
        Math::Mod => x - y * (x / y).floor(),
        Math::Abs => x.abs(),
        Math::Min => x.min(y),
        Math::Max => x.max(y),
        Math::Floor => x.floor(),
        Math::Ceil => x.ceil(),
        Math::Trunc => x.trunc(),
        // GLSL leaves the direction of a tie open, and drivers round it to even.
        Math::Round | Math::RoundEven => x.round_ties_even(),
        Math::Significand => split(x).0,
        Math::Sin => x.sin(),
        Math::Cos => x.cos(),
        Math::Tan => x.tan(),
        Math::Asin => x.asin(),
        Math::Acos => x.acos(),
        Math::Atan => x.atan(),
        Math::Atan2 => x.atan2(y),
        Math::Sinh => x.sinh(),
        Math::Cosh => x.cosh(),
        Math::Tanh => x.tanh(),
        Math::Asinh => x.asinh(),
        Math::Acosh => x.acosh(),
        Math::Atanh => x.atanh(),
        Math::Pow => x.powf(y),
        Math::Exp => x.exp(),
        Math::Log => x.ln(),
        Math::Exp2 => x.exp2(),
        Math::Log2 => x.log2(),
        Math::Sqrt => x.sqrt(),
        Math::InverseSqrt => x.sqrt().recip(),
        _ => unreachable!("{op:?} is no primitive on floats"),
    }
}

/// C's `frexp`.
fn split(x: f64) -> (f64, i64) {
    if x == 0.0 || !x.is_finite() {
        return (x, 0);
    }
    let lift = if x.is_subnormal() { 64 } else { 0 };
    let exponent = (scale(x, lift).abs().to_bits() >> 52) as i64 - 1022 - lift;
    (scale(x, -exponent), exponent)
}

/// C's `ldexp`, in three steps so that each power of two is a normal double.
fn scale(x: f64, exponent: i64) -> f64 {
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    let exponent = exponent.clamp(-2200, 2200);
    let third = exponent / 3;
    x * power(third) * power(third) * power(exponent - 2 * third)
}
