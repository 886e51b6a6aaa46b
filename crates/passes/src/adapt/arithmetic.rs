//! Leaves only math that naga reads rightly and can write in all three languages.

use texelc_ir::expand::{expand, in_single_precision};
use texelc_ir::{Builder, Math, Module, Op, Scalar, Type, Value, Values, fold, rewrite_all};

use crate::lower::arithmetic::floored_remainder;
use crate::lower::build::{Helpers, operands};

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;

pub fn rewrite(module: &mut Module) {
    let mut inverses = Helpers::new();
    rewrite_all(module, |builder, instruction| {
        let (data, mut operands) = (builder.module[instruction], operands(builder, instruction));
        // WGSL evaluates constant expressions too, and refuses those that overflow or leave a function's domain.
        if data.op.is_pure()
            && operands.iter().all(|&operand| builder.module.is_constant(operand))
            && let Some(constant) = fold::evaluate(builder, data.op, data.ty, &operands)
        {
            return Some(constant);
        }
        match data.op {
            Op::Math { op: Math::Inverse, .. } => {
                let define = |builder: &mut Builder, matrix: &[Value]| definition(builder, Math::Inverse, matrix);
                return Some(inverses.call(builder, data.ty, ("inverse", data.ty), &operands, define));
            }
            Op::Math { op, .. } => {
                builder.module[instruction].op = Op::math(op);
                return math(builder, op, &operands);
            }
            Op::Bitcast => return regroup(builder, operands[0], data.ty),
            Op::Convert => return extend_sign(builder, operands[0], data.ty),
            Op::Access { .. } => {
                let mut ty = builder.module.pointer_type(operands[0]).pointee;
                for index in &mut operands[1..] {
                    *index = plain_index(builder, *index, ty);
                    ty = builder.module.types.part(ty, builder.module.integer(*index).unwrap_or(0) as u32);
                }
                builder.module[instruction].op = Op::Access { non_uniform: false };
            }
            Op::ExtractDynamic => operands[1] = plain_index(builder, operands[1], builder.ty(operands[0])),
            _ => return None,
        }
        builder.module.set_operands(instruction, &operands);
        None
    });
    // naga has no `&&` or `||` for vectors, which the expansions make too.
    rewrite_all(module, |builder, instruction| {
        builder.ty(instruction).numeric().filter(|shape| shape.is_vector() && shape.scalar == Scalar::Bool)?;
        match (builder.module[instruction].op, builder.module.operands(instruction)) {
            (Op::Math { op: Math::And, .. }, &[x, y]) => Some(builder.math(Math::Select, &[x, y, x])),
            (Op::Math { op: Math::Or, .. }, &[x, y]) => Some(builder.math(Math::Select, &[x, x, y])),
            _ => None,
        }
    });
}

/// The lowest number of a signed field stands for -1, like the next. naga's HLSL takes it for a little less.
pub fn clamp_unpacked(module: &mut Module) {
    rewrite_all(module, |builder, instruction| {
        let Op::Math { op: op @ (Math::UnpackSnorm4x8 | Math::UnpackSnorm2x16), .. } = builder.module[instruction].op
        else {
            return None;
        };
        let unpacked = builder.math(op, &operands(builder, instruction));
        Some(builder.math_with(Math::Max, unpacked, -1))
    });
}

/// Does component by component what naga would write with `?:` on vectors, which HLSL has refused since 2021.
pub fn split_choices(module: &mut Module) {
    rewrite_all(module, |builder, instruction| {
        let (data, operands) = (builder.module[instruction], operands(builder, instruction));
        let scalar = data.ty.numeric().filter(|shape| shape.is_vector())?.scalar;
        let chooses = match (data.op, builder.module.operands(*operands.first()?)) {
            // One condition for all components becomes a scalar one in naga's module.
            (Op::Math { op: Math::Select, .. }, conditions) => {
                builder.module[operands[0]].op != Op::Construct || conditions.iter().any(|&it| it != conditions[0])
            }
            (Op::Math { op: Math::Div | Math::Mod | Math::Abs, .. }, _) => scalar.is_integer(),
            (Op::Convert, _) => builder.ty(operands[0]).shape().scalar == Scalar::Bool,
            _ => false,
        };
        chooses.then(|| {
            let component = |index| {
                let parts: Values = operands.iter().map(|&operand| builder.extract(operand, index)).collect();
                builder.emit(data.op, Type::scalar(scalar), &parts)
            };
            let components: Values = (0..data.ty.shape().rows).map(component).collect();
            builder.construct(data.ty, &components)
        })
    });
}

/// Widens a signed integer before it becomes unsigned. wgpu would do both at once, and fill with zeros.
fn extend_sign(builder: &mut Builder, x: Value, to: Type) -> Option<Value> {
    (builder.ty(x).shape().scalar == Scalar::I32 && to.shape().scalar == Scalar::U64).then(|| {
        let wide = builder.convert(x, Scalar::I64);
        builder.bitcast(wide, to)
    })
}

/// Packs or unpacks the halves of a 64-bit number by shifts, since only MSL has such a cast.
fn regroup(builder: &mut Builder, x: Value, to: Type) -> Option<Value> {
    const PAIR: Type = Type::vector(Scalar::U32, 2);
    let (widths, half) = ([builder.ty(x), to].map(|ty| ty.shape().scalar.bits()), builder.constant(Type::U32, 32));
    let bits = match widths {
        [64, 32] if to.shape().rows == 2 => {
            let low = builder.bitcast(x, Type::U64);
            let high = builder.math(Math::ShiftRight, &[low, half]);
            let halves = [low, high].map(|it| builder.convert(it, Scalar::U32));
            builder.construct(PAIR, &halves)
        }
        [32, 64] if to.is_scalar() => {
            let halves = builder.bitcast(x, PAIR);
            let halves = builder.convert(halves, Scalar::U64);
            let (low, high) = (builder.extract(halves, 0), builder.extract(halves, 1));
            let raised = builder.math(Math::ShiftLeft, &[high, half]);
            builder.math(Math::Or, &[low, raised])
        }
        _ => return None,
    };
    Some(builder.bitcast(bits, to))
}

/// A 32-bit index. A constant one that is out of range, as folding can leave in code that never runs, becomes zero.
fn plain_index(builder: &mut Builder, index: Value, composite: Type) -> Value {
    let count = builder.module.types.part_count(composite).unwrap_or(i32::MAX as u32);
    match builder.module.integer(index) {
        Some(constant) if !(0..count.into()).contains(&constant) => builder.constant(Type::U32, 0),
        _ if builder.ty(index) == Type::I32 => index,
        _ => builder.convert(index, Scalar::U32),
    }
}

fn definition(builder: &mut Builder, op: Math, operands: &[Value]) -> Value {
    expand(builder, op, operands).expect("compound math")
}

/// What stands in for `op`, if it cannot stay.
fn math(builder: &mut Builder, op: Math, operands: &[Value]) -> Option<Value> {
    use Math::*;
    let (x, y) = (operands[0], operands[operands.len() - 1]);
    let (ty, scalar) = (builder.ty(x), builder.ty(x).shape().scalar);
    Some(match op {
        Neg if scalar.is_integer() && !scalar.is_signed() => {
            let zero = builder.constant_like(x, 0);
            builder.math(Sub, &[zero, x])
        }
        Div | Mod if scalar.is_integer() => {
            let divisor = nonzero(builder, y);
            // naga's reader would take a signed remainder in floating point.
            if op == Mod && scalar.is_signed() {
                floored_remainder(builder, x, divisor)
            } else {
                builder.math(op, &[x, divisor])
            }
        }
        ShiftLeft | ShiftRight => {
            let mut count = builder.convert(y, Scalar::U32);
            if builder.module.is_constant(count) {
                count = builder.math_with(And, count, scalar.bits() - 1);
            }
            builder.math(op, &[x, count])
        }
        IsNan | IsInf => classify(builder, op, x),
        Fractional => {
            let whole = builder.math(Trunc, &[x]);
            let choices = [classify(builder, IsInf, x), builder.constant_like(x, 0), builder.math(Sub, &[x, whole])];
            builder.math(Select, &choices)
        }
        Significand | Exponent => in_single_precision(builder, operands, |builder, x| frexp(builder, op, x[0])),
        MulHigh => multiply_high(builder, x, y),
        // naga gives these the type of their operand.
        BitCount | FindLsb | FindMsb if !scalar.is_signed() => {
            let signed = builder.convert(x, Scalar::I32);
            let found = builder.math(op, &[signed]);
            if op != FindMsb {
                return Some(found);
            }
            let choices = [builder.math_with(Less, signed, 0), builder.constant_like(signed, 31), found];
            builder.math(Select, &choices)
        }
        Carry | Borrow | OuterProduct => definition(builder, op, operands),
        Normalize | FaceForward | Reflect | Refract | Length | Distance if ty.is_scalar() => {
            definition(builder, op, operands)
        }
        Refract if builder.ty(y).shape().scalar != scalar => definition(builder, op, operands),
        BitfieldExtract | BitfieldInsert if scalar.bits() == 64 => definition(builder, op, operands),
        Clamp if is_backwards(builder, operands[1], y) => definition(builder, op, operands),
        SmoothStep if is_backwards(builder, x, operands[1]) => definition(builder, op, operands),
        _ => return None,
    })
}

/// WGSL refuses a constant divisor of zero, even where the code never runs.
fn nonzero(builder: &mut Builder, divisor: Value) -> Value {
    if !builder.module.is_constant(divisor) {
        return divisor;
    }
    let choices = [builder.math_with(Math::Equal, divisor, 0), builder.constant_like(divisor, 1), divisor];
    builder.math(Math::Select, &choices)
}

/// Whether two bounds are constants that WGSL may refuse for their order.
fn is_backwards(builder: &mut Builder, low: Value, high: Value) -> bool {
    if !builder.module.is_constant(low) || !builder.module.is_constant(high) {
        return false;
    }
    let ordered = builder.math(Math::Less, &[low, high]);
    ordered != builder.constant_like(ordered, true)
}

fn bits_of(builder: &mut Builder, x: Value) -> Value {
    builder.bitcast(x, builder.ty(x).with_scalar(Scalar::U32))
}

/// `IsNan` or `IsInf`, on the bits where it can be: compilers may take it that no float is either.
fn classify(builder: &mut Builder, op: Math, x: Value) -> Value {
    if builder.ty(x).shape().scalar == Scalar::F64 {
        let size = builder.math(Math::Abs, &[x]);
        return match op {
            Math::IsNan => builder.math(Math::NotEqual, &[x, x]),
            _ => builder.math_with(Math::Greater, size, f64::MAX),
        };
    }
    let single = builder.convert(x, Scalar::F32);
    let bits = bits_of(builder, single);
    let size = builder.math_with(Math::And, bits, !SIGN);
    builder.math_with(if op == Math::IsNan { Math::Greater } else { Math::Equal }, size, EXPONENT)
}

/// One half of `frexp`. A denormal counts as zero, as GLSL allows.
fn frexp(builder: &mut Builder, op: Math, x: Value) -> Value {
    let bits = bits_of(builder, x);
    let field = builder.math_with(Math::And, bits, EXPONENT);
    let result = if op == Math::Significand {
        let rest = builder.math_with(Math::And, bits, !EXPONENT);
        let below_one = builder.math_with(Math::Or, rest, 0.5f32.to_bits());
        builder.bitcast(below_one, builder.ty(x))
    } else {
        let biased = builder.math_with(Math::ShiftRight, field, 23);
        let biased = builder.convert(biased, Scalar::I32);
        builder.math_with(Math::Sub, biased, 126)
    };
    let choices = [builder.math_with(Math::Equal, field, 0), builder.constant_like(result, 0), result];
    builder.math(Math::Select, &choices)
}

/// Long multiplication with two digits, of which the upper has the operand's sign.
fn multiply_high(builder: &mut Builder, x: Value, y: Value) -> Value {
    let scalar = builder.ty(x).shape().scalar;
    let half = builder.constant(builder.ty(x).with_scalar(Scalar::U32), scalar.bits() / 2);
    let digits = |builder: &mut Builder, value: Value| {
        let low = builder.math_with(Math::And, value, u64::MAX >> (64 - scalar.bits() / 2));
        (builder.math(Math::ShiftRight, &[value, half]), low)
    };
    let multiply_add = |builder: &mut Builder, a: Value, b: Value, carry: Value| {
        let product = builder.math(Math::Mul, &[a, b]);
        builder.math(Math::Add, &[product, carry])
    };
    let ((x_high, x_low), (y_high, y_low)) = (digits(builder, x), digits(builder, y));
    let lows: Values = [x_low, y_low].into_iter().map(|digit| builder.convert(digit, scalar.unsigned())).collect();
    let lowest = builder.math(Math::Mul, &lows);
    let carry = builder.math(Math::ShiftRight, &[lowest, half]);
    let carry = builder.convert(carry, scalar);
    let first = multiply_add(builder, x_high, y_low, carry);
    let (first_high, first_low) = digits(builder, first);
    let second = multiply_add(builder, x_low, y_high, first_low);
    let second_high = builder.math(Math::ShiftRight, &[second, half]);
    let carries = builder.math(Math::Add, &[first_high, second_high]);
    multiply_add(builder, x_high, y_high, carries)
}
