//! Exponentials, logarithms and trigonometry on `float`, by branch-free polynomials.
//!
//! Drivers' own functions are exact to the last bit and mostly run lane by lane. These keep to Vulkan's precision table
//! and flush subnormal numbers, as it allows. The coefficients are minimax fits, lowest power first.

mod hyperbolic;

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E, PI};

use rustc_hash::FxHashMap;
use texelc_ir::{Builder, Function, Math, Module, Number, Op, Scalar, Type, Value, Values};

use super::lanes::Lanes;
use crate::structure::add_function;

/// `2^x` for x in `0..=1`.
const EXP2: [f32; 6] = [1.0, 0.6931513, 0.24016444, 0.055799916, 0.009017028, 0.0018671312];
/// `log2(1 + x) / x` for `1 + x` within a factor of the square root of 2 from 1.
const LOG2: [f32; 8] =
    [1.4426948, -0.72135717, 0.48093945, -0.36008722, 0.28670743, -0.2500691, 0.23689057, -0.14574452];
/// `sin(x) / x` by `x * x`, up to a quarter turn.
const SIN: [f32; 5] = [1.0, -0.1666666, 0.0083330665, -0.00019809602, 2.6057803e-6];
/// `atan(x) / x` by `x * x`, up to 1.
const ATAN: [f32; 8] = [1.0, -0.33332393, 0.19974214, -0.14041325, 0.09968468, -0.060203046, 0.024734, -0.004822515];
/// Adding this leaves the nearest integer in the low bits of a float.
const ROUNDER: f32 = (3 << 22) as f32;

/// The functions that a module has been given. Each is printed once, which keeps the source short.
#[derive(Default)]
pub struct Library(FxHashMap<(Math, Type), Function>);

impl Library {
    /// Appends a call that computes `op` on `float`s, if there is one.
    pub fn call(&mut self, lanes: &mut Lanes, op: Math, operands: &[Value]) -> Option<Value> {
        let name = name(op)?;
        if let Some(exponent) = small_power(lanes.builder.module, op, operands) {
            return Some(multiply_out(&mut lanes.builder, operands[0], exponent));
        }
        let varies = operands.iter().any(|&x| lanes.varies(x));
        let arguments: Values = operands.iter().map(|&x| if varies { lanes.wide(x) } else { x }).collect();
        let ty = lanes.builder.ty(arguments[0]);
        let function = *self.0.entry((op, ty)).or_insert_with(|| {
            let module = &mut *lanes.builder.module;
            let (function, params) = add_function(module, name, &[ty; 2][..operands.len()], ty);
            let mut builder = Builder::new(module, module[function].body);
            let result = define(&mut builder, op, &params);
            builder.effect(Op::Return, &[result]);
            function
        });
        Some(lanes.builder.push(Op::Call(function), ty, &arguments))
    }
}

/// Appends the arithmetic for `op` on `float`s, if there is any.
pub fn expand(builder: &mut Builder, op: Math, operands: &[Value]) -> Option<Value> {
    name(op)?;
    Some(match small_power(builder.module, op, operands) {
        Some(exponent) => multiply_out(builder, operands[0], exponent),
        None => define(builder, op, operands),
    })
}

/// A small whole exponent. Multiplying out is faster, and since drivers do it, shaders get away with a negative base.
fn small_power(module: &Module, op: Math, operands: &[Value]) -> Option<u32> {
    match (op, module.number(*operands.get(1)?)?) {
        (Math::Pow, Number::Float(power @ 1.0..=64.0)) if power.fract() == 0.0 => Some(power as u32),
        _ => None,
    }
}

fn multiply_out(builder: &mut Builder, base: Value, exponent: u32) -> Value {
    (0..exponent.ilog2()).rev().fold(base, |power, bit| {
        let square = builder.math(Math::Mul, &[power, power]);
        if exponent >> bit & 1 == 1 { builder.math(Math::Mul, &[square, base]) } else { square }
    })
}

fn name(op: Math) -> Option<&'static str> {
    Some(match op {
        Math::Exp2 => "quick_exp2",
        Math::Exp => "quick_exp",
        Math::Log2 => "quick_log2",
        Math::Log => "quick_log",
        Math::Pow => "quick_pow",
        Math::Sin => "quick_sin",
        Math::Cos => "quick_cos",
        Math::Tan => "quick_tan",
        Math::Asin => "quick_asin",
        Math::Acos => "quick_acos",
        Math::Atan => "quick_atan",
        Math::Atan2 => "quick_atan2",
        Math::Sinh => "quick_sinh",
        Math::Cosh => "quick_cosh",
        Math::Tanh => "quick_tanh",
        Math::Asinh => "quick_asinh",
        Math::Acosh => "quick_acosh",
        Math::Atanh => "quick_atanh",
        _ => return None,
    })
}

fn define(builder: &mut Builder, op: Math, operands: &[Value]) -> Value {
    let (x, last) = (operands[0], operands[operands.len() - 1]);
    match op {
        Math::Exp2 => exp2(builder, x),
        Math::Exp => {
            let power = builder.math_with(Math::Mul, x, LOG2_E);
            exp2(builder, power)
        }
        Math::Log2 => log2(builder, x),
        Math::Log => {
            let binary = log2(builder, x);
            builder.math_with(Math::Mul, binary, LN_2)
        }
        Math::Pow => {
            let logarithm = log2(builder, x);
            let power = builder.math(Math::Mul, &[logarithm, last]);
            // Zero times an infinite logarithm would be NaN.
            let power = replace_if(builder, (last, Math::Equal, 0.0), 0.0, power);
            exp2(builder, power)
        }
        Math::Sin => sine(builder, x, 0.0),
        Math::Cos => sine(builder, x, 0.5),
        Math::Tan => {
            let sides = [0.0, 0.5].map(|shift| sine(builder, x, shift));
            builder.math(Math::Div, &sides)
        }
        Math::Asin | Math::Acos => {
            let one = builder.constant_like(x, 1);
            let factors = [Math::Sub, Math::Add].map(|op| builder.math(op, &[one, x]));
            let square = builder.math(Math::Mul, &factors);
            let other = builder.math(Math::Sqrt, &[square]);
            if op == Math::Asin { atan2(builder, x, other) } else { atan2(builder, other, x) }
        }
        Math::Atan => {
            let one = builder.constant_like(x, 1);
            atan2(builder, x, one)
        }
        Math::Atan2 => atan2(builder, x, last),
        _ => hyperbolic::define(builder, op, x),
    }
}

fn polynomial(builder: &mut Builder, x: Value, coefficients: &[f32]) -> Value {
    let terms: Vec<Value> = coefficients.iter().map(|&coefficient| builder.constant_like(x, coefficient)).collect();
    terms
        .into_iter()
        .rev()
        .reduce(|sum, term| builder.math(Math::Fma, &[sum, x, term]))
        .expect("a polynomial has terms")
}

/// `x * polynomial(x * x)`.
fn odd_polynomial(builder: &mut Builder, x: Value, coefficients: &[f32]) -> Value {
    let square = builder.math(Math::Mul, &[x, x]);
    let ratio = polynomial(builder, square, coefficients);
    builder.math(Math::Mul, &[x, ratio])
}

/// `replacement` where the comparison holds, and `otherwise` elsewhere.
fn replace_if(builder: &mut Builder, (x, op, bound): (Value, Math, f32), replacement: f32, otherwise: Value) -> Value {
    let (holds, replacement) = (builder.math_with(op, x, bound), builder.constant_like(x, replacement));
    builder.math(Math::Select, &[holds, replacement, otherwise])
}

/// A NaN stays.
fn clamp(builder: &mut Builder, x: Value, low: f32, high: f32) -> Value {
    let raised = replace_if(builder, (x, Math::Less, low), low, x);
    replace_if(builder, (raised, Math::Greater, high), high, raised)
}

fn bits(builder: &mut Builder, x: Value) -> Value {
    builder.bitcast(x, builder.ty(x).with_scalar(Scalar::I32))
}

fn from_bits(builder: &mut Builder, bits: Value) -> Value {
    builder.bitcast(bits, builder.ty(bits).with_scalar(Scalar::F32))
}

/// `x`, negated where the highest bit of `signs` is set.
fn flip(builder: &mut Builder, x: Value, signs: Value) -> Value {
    let (own, signs) = (bits(builder, x), builder.math_with(Math::And, signs, i32::MIN));
    let flipped = builder.math(Math::Xor, &[own, signs]);
    from_bits(builder, flipped)
}

/// At the two ends of the clamped range the scale's bits are those of zero and of infinity.
fn exp2(builder: &mut Builder, x: Value) -> Value {
    let x = clamp(builder, x, -127.0, 128.0);
    let whole = builder.math(Math::Floor, &[x]);
    let fraction = builder.math(Math::Sub, &[x, whole]);
    let biased = builder.math_with(Math::Add, whole, ROUNDER + 127.0);
    let exponent = bits(builder, biased);
    let scale = builder.math_with(Math::ShiftLeft, exponent, 23);
    let factors = [polynomial(builder, fraction, &EXP2), from_bits(builder, scale)];
    builder.math(Math::Mul, &factors)
}

fn log2(builder: &mut Builder, x: Value) -> Value {
    let own = bits(builder, x);
    let above = builder.math_with(Math::Sub, own, FRAC_1_SQRT_2.to_bits());
    let exponent = builder.math_with(Math::ShiftRight, above, 23);
    let scale = builder.math_with(Math::And, above, -1 << 23);
    let significand = builder.math(Math::Sub, &[own, scale]);
    let significand = from_bits(builder, significand);
    let excess = builder.math_with(Math::Sub, significand, 1);
    let terms = [excess, polynomial(builder, excess, &LOG2), builder.convert(exponent, Scalar::F32)];
    let logarithm = builder.math(Math::Fma, &terms);

    let is_finite = builder.math_with(Math::Less, x, f32::INFINITY);
    let result = builder.math(Math::Select, &[is_finite, logarithm, x]);
    let result = replace_if(builder, (x, Math::Less, f32::MIN_POSITIVE), f32::NEG_INFINITY, result);
    replace_if(builder, (x, Math::Less, 0.0), f32::NAN, result)
}

/// The sine of `x` plus `shift` half turns.
fn sine(builder: &mut Builder, x: Value, shift: f32) -> Value {
    let [per_half_turn, offset] = [FRAC_1_PI, shift].map(|number| builder.constant_like(x, number));
    let half_turns = builder.math(Math::Fma, &[x, per_half_turn, offset]);
    let rounded = builder.math_with(Math::Add, half_turns, ROUNDER);
    let whole = builder.math_with(Math::Sub, rounded, ROUNDER);
    let whole = builder.math_with(Math::Sub, whole, shift);
    // Pi as the sum of two floats keeps the rest exact for large angles.
    let rest = [PI, (std::f64::consts::PI - f64::from(PI)) as f32].into_iter().fold(x, |rest, part| {
        let part = builder.constant_like(x, -part);
        builder.math(Math::Fma, &[whole, part, rest])
    });
    let sine = odd_polynomial(builder, rest, &SIN);
    let (sine, count) = (clamp(builder, sine, -1.0, 1.0), bits(builder, rounded));
    let is_odd = builder.math_with(Math::ShiftLeft, count, 31);
    flip(builder, sine, is_odd)
}

fn atan2(builder: &mut Builder, y: Value, x: Value) -> Value {
    let [rise, run] = [y, x].map(|side| builder.math(Math::Abs, &[side]));
    let steep = builder.math(Math::Greater, &[rise, run]);
    let [shorter, longer] = [[run, rise], [rise, run]].map(|[a, b]| builder.math(Math::Select, &[steep, a, b]));
    let longer = replace_if(builder, (longer, Math::Equal, 0.0), 1.0, longer);
    let ratio = builder.math(Math::Div, &[shorter, longer]);
    let mut angle = odd_polynomial(builder, ratio, &ATAN);
    let x_bits = bits(builder, x);
    for (applies, mirror) in [(steep, FRAC_PI_2), (builder.math_with(Math::Less, x_bits, 0), PI)] {
        let mirror = builder.constant_like(x, mirror);
        let mirrored = builder.math(Math::Sub, &[mirror, angle]);
        angle = builder.math(Math::Select, &[applies, mirrored, angle]);
    }
    let signs = bits(builder, y);
    flip(builder, angle, signs)
}

#[cfg(test)]
mod tests;
