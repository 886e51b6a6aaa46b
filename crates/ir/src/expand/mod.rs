//! Compound math in terms of simpler math: written once, for constant folding and for targets that lack it.

mod linear;
mod texel;

use std::f64::consts::PI;

pub use texel::{pack, packed_type, scale, unpack, unpack_unscaled};

use crate::{Builder, Format, Math, Op, Scalar, Value, Values, fold};

/// Appends the definition of `op` by primitives alone, or gives `None` if `op` is primitive ([`fold::is_primitive`]).
pub fn expand(builder: &mut Builder, op: Math, operands: &[Value]) -> Option<Value> {
    if fold::is_primitive(op) || matches!(op, Math::Any | Math::All) {
        None
    } else if builder.ty(operands[0]).shape().scalar == Scalar::F16 {
        // The squares inside `length` and its kin would overflow long before the result does.
        Some(in_single_precision(builder, operands, |builder, operands| define(builder, op, operands)))
    } else {
        Some(define(builder, op, operands))
    }
}

/// Runs `compute` on `operands` with their `F16`s as `F32`s, and if there were any rounds a float result back.
pub fn in_single_precision(
    builder: &mut Builder,
    operands: &[Value],
    compute: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let convert = |builder: &mut Builder, value, from, to| {
        if builder.ty(value).shape().scalar == from { builder.convert(value, to) } else { value }
    };
    let wide: Values = operands.iter().map(|&operand| convert(builder, operand, Scalar::F16, Scalar::F32)).collect();
    let result = compute(builder, &wide);
    if wide[..] == *operands { result } else { convert(builder, result, Scalar::F32, Scalar::F16) }
}

fn define(builder: &mut Builder, op: Math, operands: &[Value]) -> Value {
    use Math::*;
    match (op, operands) {
        (Sign, &[x]) => sign(builder, x),
        (Clamp, &[x, low, high]) => clamp(builder, x, low, high),
        (Fract, &[x]) => {
            let whole = builder.math(Floor, &[x]);
            builder.math(Sub, &[x, whole])
        }
        (Fractional, &[x]) => fractional(builder, x),
        (Mix, &[x, y, weight]) => mix(builder, x, y, weight),
        (Step, &[edge, x]) => {
            let below = builder.math(Less, &[x, edge]);
            let (zero, one) = (builder.constant_like(x, 0), builder.constant_like(x, 1));
            builder.math(Select, &[below, zero, one])
        }
        (SmoothStep, &[low, high, x]) => smooth_step(builder, low, high, x),
        (Radians, &[x]) => builder.math_with(Mul, x, PI / 180.0),
        (Degrees, &[x]) => builder.math_with(Mul, x, 180.0 / PI),

        (Scale, &[x, factor]) => linear::scale(builder, x, factor),
        (Dot, &[x, y]) => linear::dot(builder, x, y),
        (Length, &[x]) => linear::length(builder, x),
        (Distance, &[x, y]) => {
            let difference = builder.math(Sub, &[x, y]);
            linear::length(builder, difference)
        }
        (Cross, &[x, y]) => linear::cross(builder, x, y),
        (Normalize, &[x]) => linear::normalize(builder, x),
        (FaceForward, &[normal, incident, reference]) => linear::face_forward(builder, normal, incident, reference),
        (Reflect, &[incident, normal]) => linear::reflect(builder, incident, normal),
        (Refract, &[incident, normal, ratio]) => linear::refract(builder, incident, normal, ratio),
        (MatrixProduct, &[left, right]) => linear::product(builder, left, right),
        (OuterProduct, &[column, row]) => linear::outer_product(builder, column, row),
        (Transpose, &[matrix]) => linear::transpose(builder, matrix),
        (Determinant, &[matrix]) => linear::determinant(builder, matrix),
        (Inverse, &[matrix]) => linear::inverse(builder, matrix),

        (Carry, &[x, y]) => {
            let sum = builder.math(Add, &[x, y]);
            one_if_less(builder, sum, x)
        }
        (Borrow, &[x, y]) => one_if_less(builder, x, y),
        (BitfieldExtract, &[x, offset, count]) => bitfield_extract(builder, x, offset, count),
        (BitfieldInsert, &[base, insert, offset, count]) => bitfield_insert(builder, base, insert, offset, count),

        (PackUnorm4x8, &[x]) => pack(builder, x, Format::Rgba8),
        (PackSnorm4x8, &[x]) => pack(builder, x, Format::Rgba8Snorm),
        (PackUnorm2x16, &[x]) => pack(builder, x, Format::Rg16),
        (PackSnorm2x16, &[x]) => pack(builder, x, Format::Rg16Snorm),
        (PackHalf2x16, &[x]) => pack(builder, x, Format::Rg16f),
        (UnpackUnorm4x8, &[x]) => unpack(builder, x, Format::Rgba8),
        (UnpackSnorm4x8, &[x]) => unpack(builder, x, Format::Rgba8Snorm),
        (UnpackUnorm2x16, &[x]) => unpack(builder, x, Format::Rg16),
        (UnpackSnorm2x16, &[x]) => unpack(builder, x, Format::Rg16Snorm),
        (UnpackHalf2x16, &[x]) => unpack(builder, x, Format::Rg16f),
        _ => unreachable!("{op:?} with {} operands is no compound math", operands.len()),
    }
}

/// Math whose rounding matters, so that it must not be contracted or reassociated.
fn precise(builder: &mut Builder, op: Math, operands: &[Value]) -> Value {
    builder.emit(Op::Math { op, precise: true }, builder.ty(operands[0]), operands)
}

/// `scalar` in each component of a value with `model`'s shape.
fn splat_like(builder: &mut Builder, scalar: Value, model: Value) -> Value {
    builder.splat(scalar, builder.ty(model).shape().rows)
}

fn clamp(builder: &mut Builder, x: Value, low: Value, high: Value) -> Value {
    let raised = builder.math(Math::Max, &[x, low]);
    builder.math(Math::Min, &[raised, high])
}

/// `x` within two bounds, and `low` for a NaN. A comparison and a selection are one instruction on a CPU, where
/// `Min` and `Max` of floats, which ignore a NaN on either side, are three.
pub fn saturate(builder: &mut Builder, x: Value, low: Value, high: Value) -> Value {
    let above = builder.math(Math::Greater, &[x, low]);
    let raised = builder.math(Math::Select, &[above, x, low]);
    let below = builder.math(Math::Less, &[raised, high]);
    builder.math(Math::Select, &[below, raised, high])
}

fn sign(builder: &mut Builder, x: Value) -> Value {
    let [minus_one, one] = [-1, 1].map(|number| builder.constant_like(x, number));
    let (negative, positive) = (builder.math_with(Math::Less, x, 0), builder.math_with(Math::Greater, x, 0));
    let otherwise = builder.math(Math::Select, &[negative, minus_one, x]);
    builder.math(Math::Select, &[positive, one, otherwise])
}

fn fractional(builder: &mut Builder, x: Value) -> Value {
    let whole = builder.math(Math::Trunc, &[x]);
    let difference = builder.math(Math::Sub, &[x, whole]);
    let (infinite, zero) = (builder.math(Math::IsInf, &[x]), builder.constant_like(x, 0));
    builder.math(Math::Select, &[infinite, zero, difference])
}

/// The specification's own form, which is exact at both ends.
fn mix(builder: &mut Builder, x: Value, y: Value, weight: Value) -> Value {
    let one = builder.constant_like(weight, 1);
    let rest = builder.math(Math::Sub, &[one, weight]);
    let (first, second) = (builder.math(Math::Mul, &[x, rest]), builder.math(Math::Mul, &[y, weight]));
    builder.math(Math::Add, &[first, second])
}

fn smooth_step(builder: &mut Builder, low: Value, high: Value, x: Value) -> Value {
    let [zero, one, three] = [0, 1, 3].map(|number| builder.constant_like(x, number));
    let (passed, span) = (builder.math(Math::Sub, &[x, low]), builder.math(Math::Sub, &[high, low]));
    let ratio = builder.math(Math::Div, &[passed, span]);
    let t = saturate(builder, ratio, zero, one);
    let (square, twice) = (builder.math(Math::Mul, &[t, t]), builder.math_with(Math::Mul, t, 2));
    let rest = builder.math(Math::Sub, &[three, twice]);
    builder.math(Math::Mul, &[square, rest])
}

fn one_if_less(builder: &mut Builder, x: Value, y: Value) -> Value {
    let less = builder.math(Math::Less, &[x, y]);
    builder.convert(less, builder.ty(x).shape().scalar)
}

/// `scalar`, converted, in each component of a value with `model`'s type.
fn spread(builder: &mut Builder, scalar: Value, model: Value) -> Value {
    let converted = builder.convert(scalar, builder.ty(model).shape().scalar);
    splat_like(builder, converted, model)
}

/// Shifts the field to the top and back, which extends the sign of a signed one.
fn bitfield_extract(builder: &mut Builder, x: Value, offset: Value, count: Value) -> Value {
    let (offset, count) = (spread(builder, offset, x), spread(builder, count, x));
    let width = builder.constant_like(x, builder.ty(x).shape().scalar.bits());
    let down = builder.math(Math::Sub, &[width, count]);
    let up = builder.math(Math::Sub, &[down, offset]);
    let top = builder.math(Math::ShiftLeft, &[x, up]);
    let field = builder.math(Math::ShiftRight, &[top, down]);
    let (empty, zero) = (builder.math_with(Math::Equal, count, 0), builder.constant_like(x, 0));
    builder.math(Math::Select, &[empty, zero, field])
}

fn bitfield_insert(builder: &mut Builder, base: Value, insert: Value, offset: Value, count: Value) -> Value {
    let (offset, count) = (spread(builder, offset, base), spread(builder, count, base));
    let ones = builder.constant_like(base, -1);
    let high = builder.math(Math::ShiftLeft, &[ones, count]);
    let low = builder.math(Math::Not, &[high]);
    let whole = builder.math_with(Math::Equal, count, builder.ty(base).shape().scalar.bits());
    let field = builder.math(Math::Select, &[whole, ones, low]);
    let mask = builder.math(Math::ShiftLeft, &[field, offset]);
    let placed = builder.math(Math::ShiftLeft, &[insert, offset]);
    let different = builder.math(Math::Xor, &[base, placed]);
    let flipped = builder.math(Math::And, &[different, mask]);
    builder.math(Math::Xor, &[base, flipped])
}

#[cfg(test)]
mod tests;
