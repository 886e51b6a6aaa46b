//! Leaves only math that OpenCL C has, and that is defined for every input.

use texelc_ir::expand::{expand, in_single_precision, saturate};
use texelc_ir::{Builder, Math, Module, Op, Scalar, Value, rewrite_all};

use super::build::operands;

pub fn lower(module: &mut Module) {
    rewrite_all(module, |builder, instruction| {
        let (data, operands) = (builder.module[instruction], operands(builder, instruction));
        match data.op {
            Op::Math { op, precise } => {
                let start = builder.module[builder.block].body.len();
                let result = math(builder, op, &operands)?;
                if precise {
                    make_precise(builder, start);
                }
                Some(result)
            }
            Op::Convert => convert(builder, operands[0], data.ty.shape().scalar),
            _ => None,
        }
    });
}

fn make_precise(builder: &mut Builder, start: usize) {
    for index in start..builder.module[builder.block].body.len() {
        let instruction = builder.module[builder.block].body[index];
        if let Op::Math { precise, .. } = &mut builder.module[instruction].op {
            *precise = true;
        }
    }
}

/// What stands in for `op`, if it cannot stay.
fn math(builder: &mut Builder, op: Math, operands: &[Value]) -> Option<Value> {
    let (x, y) = (operands[0], operands[operands.len() - 1]);
    let scalar = builder.ty(x).shape().scalar;
    if scalar == Scalar::F16 {
        let compute =
            |builder: &mut Builder, wide: &[Value]| math(builder, op, wide).unwrap_or_else(|| builder.math(op, wide));
        return Some(in_single_precision(builder, operands, compute));
    }
    Some(match op {
        Math::Mod if scalar.is_float() => float_modulo(builder, x, y),
        Math::Mod if scalar.is_signed() => signed_modulo(builder, x, y),
        Math::Mod if !is_safe_divisor(builder.module, y) => {
            let divisor = safe_divisor(builder, x, y);
            builder.math(op, &[x, divisor])
        }
        Math::Div if scalar.is_integer() && !is_safe_divisor(builder.module, y) => {
            let divisor = safe_divisor(builder, x, y);
            let quotient = builder.math(op, &[x, divisor]);
            let (by_zero, zero) = (builder.math_with(Math::Equal, y, 0), builder.constant_like(x, 0));
            builder.math(Math::Select, &[by_zero, zero, quotient])
        }
        Math::FindLsb => {
            let negated = builder.math(Math::Neg, &[x]);
            let lowest = builder.math(Math::And, &[x, negated]);
            highest_bit(builder, lowest)
        }
        Math::FindMsb if scalar.is_signed() => {
            let inverted = builder.math(Math::Not, &[x]);
            let magnitude = builder.math(Math::Max, &[x, inverted]);
            highest_bit(builder, magnitude)
        }
        Math::BitReverse => reverse_bits(builder, x),
        _ => return expand(builder, op, operands),
    })
}

fn float_modulo(builder: &mut Builder, x: Value, y: Value) -> Value {
    let quotient = builder.math(Math::Div, &[x, y]);
    let whole = builder.math(Math::Floor, &[quotient]);
    let multiple = builder.math(Math::Mul, &[y, whole]);
    builder.math(Math::Sub, &[x, multiple])
}

fn signed_modulo(builder: &mut Builder, x: Value, y: Value) -> Value {
    let divisor = if is_safe_divisor(builder.module, y) { y } else { safe_divisor(builder, x, y) };
    floored_remainder(builder, x, divisor)
}

/// C's remainder, moved to the side of zero that the divisor is on.
pub fn floored_remainder(builder: &mut Builder, x: Value, divisor: Value) -> Value {
    let quotient = builder.math(Math::Div, &[x, divisor]);
    let multiple = builder.math(Math::Mul, &[quotient, divisor]);
    let remainder = builder.math(Math::Sub, &[x, multiple]);
    let signs = builder.math(Math::Xor, &[remainder, divisor]);
    let tests = [builder.math_with(Math::Less, signs, 0), builder.math_with(Math::NotEqual, remainder, 0)];
    let (wrong_side, moved) = (builder.math(Math::And, &tests), builder.math(Math::Add, &[remainder, divisor]));
    builder.math(Math::Select, &[wrong_side, moved, remainder])
}

fn is_safe_divisor(module: &Module, divisor: Value) -> bool {
    match module[divisor].op {
        Op::Composite => module.operands(divisor).iter().all(|&part| is_safe_divisor(module, part)),
        _ => module.integer(divisor).is_some_and(|number| number != 0 && number != -1),
    }
}

/// One in place of a divisor that would trap. That also gives the wrapped quotient of the least integer by -1.
fn safe_divisor(builder: &mut Builder, x: Value, y: Value) -> Value {
    let scalar = builder.ty(x).shape().scalar;
    let mut traps = builder.math_with(Math::Equal, y, 0);
    if scalar.is_signed() {
        let least = i64::MIN >> (64 - scalar.bits());
        let tests = [builder.math_with(Math::Equal, x, least), builder.math_with(Math::Equal, y, -1)];
        let overflows = builder.math(Math::And, &tests);
        traps = builder.math(Math::Or, &[traps, overflows]);
    }
    let one = builder.constant_like(y, 1);
    builder.math(Math::Select, &[traps, one, y])
}

fn as_unsigned(builder: &mut Builder, x: Value) -> Value {
    builder.convert(x, builder.ty(x).shape().scalar.unsigned())
}

fn highest_bit(builder: &mut Builder, x: Value) -> Value {
    let bits = as_unsigned(builder, x);
    builder.math(Math::FindMsb, &[bits])
}

/// Swaps neighbouring bits, then pairs, then nibbles and so on.
fn reverse_bits(builder: &mut Builder, x: Value) -> Value {
    let scalar = builder.ty(x).shape().scalar;
    let mut bits = as_unsigned(builder, x);
    for width in (0..scalar.bits().ilog2()).map(|power| 1u32 << power) {
        let even_groups = u64::MAX / ((1 << width) + 1);
        let (odd, even) =
            (builder.math_with(Math::ShiftRight, bits, width), builder.math_with(Math::And, bits, even_groups));
        let moved = [builder.math_with(Math::And, odd, even_groups), builder.math_with(Math::ShiftLeft, even, width)];
        bits = builder.math(Math::Or, &moved);
    }
    builder.convert(bits, scalar)
}

/// What stands in for a conversion, if it cannot stay.
fn convert(builder: &mut Builder, x: Value, to: Scalar) -> Option<Value> {
    let from = builder.ty(x).shape().scalar;
    if (from == Scalar::F16 && to != Scalar::F32) || (to == Scalar::F16 && !from.is_float()) {
        let single = builder.convert(x, Scalar::F32);
        return Some(convert(builder, single, to).unwrap_or_else(|| builder.convert(single, to)));
    }
    (from.is_float() && to.is_integer()).then(|| float_to_integer(builder, x, to))
}

/// In C a float that does not fit gives an undefined integer, which could even pass a bounds check and then differ.
fn float_to_integer(builder: &mut Builder, x: Value, to: Scalar) -> Value {
    let ty = builder.ty(x);
    let past_end = 2f64.powi((to.bits() - u32::from(to.is_signed())) as i32);
    let largest: f64 =
        if ty.shape().scalar == Scalar::F32 { (past_end as f32).next_down().into() } else { past_end.next_down() };
    let least = if to.is_signed() { -past_end } else { 0.0 };
    let (least, largest) = (builder.constant(ty, least), builder.constant(ty, largest));
    let fitting = saturate(builder, x, least, largest);
    builder.convert(fitting, to)
}
