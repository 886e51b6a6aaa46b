//! Arithmetic on registers. What is common has a loop of its own, and the constant folder evaluates the rest.

use half::f16;
use half::slice::HalfFloatSliceExt;
use texelc_ir::{Math, Number, Scalar, fold};

use crate::code::Compute;
use crate::mask::WIDTH;
use crate::registers::Registers;

/// Expands to a `match` that maps one function over the lanes, and to `$otherwise` for what is not listed.
macro_rules! map_by {
    ($registers:ident, $step:ident, $key:expr, $otherwise:expr, { $($case:pat => |$($x:ident),+: $ty:ty| $body:expr,)* }) => {
        match $key {
            $($case => $registers.map::<$ty, _, _>($step.result, &$step.operands, |[$($x),+]| $body),)*
            _ => $otherwise,
        }
    };
}

macro_rules! comparisons {
    ($registers:ident, $step:ident, $op:ident, $ty:ty) => {
        map_by!($registers, $step, $op, by_folding($registers, $step), {
            Math::Equal => |x, y: $ty| x == y,
            Math::NotEqual => |x, y: $ty| x != y,
            Math::Less => |x, y: $ty| x < y,
            Math::LessEqual => |x, y: $ty| x <= y,
            Math::Greater => |x, y: $ty| x > y,
            Math::GreaterEqual => |x, y: $ty| x >= y,
            Math::Min => |x, y: $ty| x.min(y),
            Math::Max => |x, y: $ty| x.max(y),
        })
    };
}

macro_rules! integers {
    ($registers:ident, $step:ident, $op:ident, $ty:ty) => {
        map_by!($registers, $step, $op, comparisons!($registers, $step, $op, $ty), {
            Math::Neg => |x: $ty| x.wrapping_neg(),
            Math::Add => |x, y: $ty| x.wrapping_add(y),
            Math::Sub => |x, y: $ty| x.wrapping_sub(y),
            Math::Mul => |x, y: $ty| x.wrapping_mul(y),
            Math::Div => |x, y: $ty| x.checked_div(y).unwrap_or(0),
            Math::ShiftLeft => |x, y: $ty| x.wrapping_shl(y as u32),
            Math::ShiftRight => |x, y: $ty| x.wrapping_shr(y as u32),
        })
    };
}

macro_rules! floats {
    ($registers:ident, $step:ident, $op:ident, $ty:ty) => {
        map_by!($registers, $step, $op, comparisons!($registers, $step, $op, $ty), {
            Math::Neg => |x: $ty| -x,
            Math::Add => |x, y: $ty| x + y,
            Math::Sub => |x, y: $ty| x - y,
            Math::Mul => |x, y: $ty| x * y,
            Math::Div => |x, y: $ty| x / y,
            Math::Fma => |x, y, z: $ty| x.mul_add(y, z),
            Math::Abs => |x: $ty| x.abs(),
            Math::Floor => |x: $ty| x.floor(),
            Math::Ceil => |x: $ty| x.ceil(),
            Math::Trunc => |x: $ty| x.trunc(),
            Math::Round | Math::RoundEven => |x: $ty| x.round_ties_even(),
            Math::Sqrt => |x: $ty| x.sqrt(),
            Math::InverseSqrt => |x: $ty| x.sqrt().recip(),
            Math::IsNan => |x: $ty| x.is_nan(),
            Math::IsInf => |x: $ty| x.is_infinite(),
        })
    };
}

pub fn run(registers: &mut Registers, step: &Compute) {
    let Some(op) = step.math else { return convert(registers, step) };
    match step.first {
        Scalar::U32 => map_by!(registers, step, op, integers!(registers, step, op, u32), {
            Math::And => |x, y: u32| x & y,
            Math::Or => |x, y: u32| x | y,
            Math::Xor => |x, y: u32| x ^ y,
            Math::Select => |condition, x, y: u32| y ^ (x ^ y) & condition.wrapping_neg(),
            Math::Mod => |x, y: u32| x.checked_rem(y).unwrap_or(0),
            Math::MulHigh => |x, y: u32| ((u64::from(x) * u64::from(y)) >> 32) as u32,
            Math::BitCount => |x: u32| x.count_ones(),
            Math::FindMsb => |x: u32| 31 - x.leading_zeros() as i32,
        }),
        Scalar::I32 => map_by!(registers, step, op, integers!(registers, step, op, i32), {
            Math::Abs => |x: i32| x.wrapping_abs(),
        }),
        Scalar::U64 => integers!(registers, step, op, u64),
        Scalar::I64 => integers!(registers, step, op, i64),
        Scalar::F32 => floats!(registers, step, op, f32),
        Scalar::F64 => floats!(registers, step, op, f64),
        _ => by_folding(registers, step),
    }
}

fn convert(registers: &mut Registers, step: &Compute) {
    use Scalar::*;
    match (step.first, step.to) {
        (F16, F32) => through_halves(registers, step, |from, to| {
            let (halves, mut floats) = (from.map(|bits| f16::from_bits(bits as u16)), [0.0; WIDTH]);
            halves.convert_to_f32_slice(&mut floats);
            *to = bytemuck::cast(floats);
        }),
        (F32, F16) => through_halves(registers, step, |from, to| {
            let mut halves = [f16::ZERO; WIDTH];
            halves.convert_from_f32_slice(bytemuck::cast_slice(from));
            *to = halves.map(|half| half.to_bits().into());
        }),
        types => map_by!(registers, step, types, by_folding(registers, step), {
            (I32, F32) => |x: i32| x as f32,
            (U32 | U16 | U8 | Bool, F32) => |x: u32| x as f32,
            (F32, I32 | U32) => |x: f32| truncate(x),
            (F32, Bool) => |x: f32| x != 0.0,
            (F32, F64) => |x: f32| f64::from(x),
            (F64, F32) => |x: f64| x as f32,
            (I32, F64) => |x: i32| f64::from(x),
            (U32, F64) => |x: u32| f64::from(x),
            (F64, I32 | U32) => |x: f64| x as i64 as u32,
        }),
    }
}

fn through_halves(registers: &mut Registers, step: &Compute, convert: impl Fn(&[u32; WIDTH], &mut [u32; WIDTH])) {
    let operand = step.operands[0][0];
    registers.write(step.result[0], registers.varies(operand), |registers, row| {
        let from = registers.row(operand);
        row.iter_mut().enumerate().for_each(|(position, to)| convert(&from.block(position).0, &mut to.0));
    });
}

/// The bits of the integer part of a float that lowering has made fit. Rust's `as` saturates, and does not vectorise.
#[inline]
fn truncate(x: f32) -> u32 {
    let (bits, sign) = (x.to_bits(), (x.to_bits() as i32 >> 31) as u32);
    let magnitude = (bits << 8 | 1 << 31).unbounded_shr((127u32 + 31).wrapping_sub(bits >> 23 & 0xff));
    (magnitude ^ sign).wrapping_sub(sign)
}

fn by_folding(registers: &mut Registers, step: &Compute) {
    registers.map(step.result, &step.operands, |operands: [u64; 3]| evaluate(step, operands));
}

#[inline(never)]
fn evaluate(step: &Compute, [x, y, z]: [u64; 3]) -> u64 {
    let numbers = [(step.first, x), (step.others, y), (step.others, z)].map(|(ty, bits)| Number::from_bits(ty, bits));
    let result = step.math.map_or(numbers[0], |op| fold::primitive(op, step.first, &numbers[..step.arity.into()]));
    result.to_bits(step.to)
}
