use super::primitive;
use crate::{Builder, Length, Math, Module, Number, Op, Scalar, Stage, Type, Value, Values};

#[track_caller]
fn check<T: Into<Number> + Copy>(op: Math, scalar: Scalar, operands: &[T], expected: impl Into<Number>) {
    let operands: Vec<Number> = operands.iter().map(|&operand| operand.into()).collect();
    let result = op.result_type(Type::scalar(scalar), Type::scalar(scalar)).shape().scalar;
    assert_eq!(Number::from_bits(result, primitive(op, scalar, &operands).to_bits(result)), expected.into());
}

#[test]
fn integers_wrap_and_never_trap() {
    check(Math::Add, Scalar::I32, &[i32::MAX, 1], i32::MIN);
    check(Math::Div, Scalar::I64, &[i64::MIN, -1], i64::MIN);
    check(Math::Div, Scalar::I32, &[-7, 2], -3);
    check(Math::Div, Scalar::U32, &[7u32, 0], 0u32);
    check(Math::Mod, Scalar::I32, &[-7, 3], 2);
    check(Math::Mod, Scalar::I32, &[7, -3], -2);
    check(Math::ShiftLeft, Scalar::U32, &[1u32, 33], 2u32);
    check(Math::ShiftRight, Scalar::I32, &[-8, 1], -4);
    check(Math::MulHigh, Scalar::U64, &[u64::MAX, u64::MAX], u64::MAX - 1);
    check(Math::MulHigh, Scalar::I32, &[-1, 1], -1);
}

#[test]
fn bits_are_counted_within_the_width() {
    check(Math::BitCount, Scalar::I16, &[-1], 16);
    check(Math::BitReverse, Scalar::U32, &[1u32], 1u32 << 31);
    check(Math::FindLsb, Scalar::U32, &[0u32], -1);
    check(Math::FindMsb, Scalar::I32, &[-1], -1);
    check(Math::FindMsb, Scalar::I32, &[-5], 2);
    check(Math::FindMsb, Scalar::U32, &[u32::MAX], 31);
}

#[test]
fn floats_follow_ieee() {
    check(Math::NotEqual, Scalar::F32, &[f32::NAN, f32::NAN], true);
    check(Math::LessEqual, Scalar::F32, &[f32::NAN, 1.0], false);
    check(Math::RoundEven, Scalar::F32, &[2.5], 2.0);
    check(Math::Mod, Scalar::F32, &[-1.0, 4.0], 3.0);
    check(Math::Significand, Scalar::F32, &[-12.0], -0.75);
    check(Math::Exponent, Scalar::F64, &[f64::from_bits(1)], -1073);
    check(Math::Ldexp, Scalar::F64, &[Number::Float(0.5), Number::Signed(1024)], 2f64.powi(1023));
}

#[test]
fn composites_fold_without_instructions() {
    let mut module = Module::new(Stage::Compute);
    let body = module[module.entry].body;
    let mut builder = Builder::new(&mut module, body);
    let vector = |builder: &mut Builder, numbers: &[u32]| -> Value {
        let parts: Values = numbers.iter().map(|&number| builder.constant(Type::U32, number)).collect();
        builder.construct(Type::vector(Scalar::U32, parts.len() as u32), &parts)
    };
    let (pair, three) = (vector(&mut builder, &[1, 2]), vector(&mut builder, &[3]));
    let joined = builder.construct(Type::vector(Scalar::U32, 3), &[pair, three]);
    assert_eq!(builder.swizzle(joined, &[2, 0]), vector(&mut builder, &[3, 1]));
    assert_eq!(builder.emit(Op::Insert(0), builder.ty(pair), &[pair, three]), vector(&mut builder, &[3, 2]));
    assert_eq!(builder.bitcast(pair, Type::U64), builder.constant(Type::U64, 0x2_0000_0001u64));

    let array = builder.module.types.array(Type::F32, Length::Fixed(1000));
    let zeros = builder.module.zero(array);
    assert_eq!(builder.extract(zeros, 999), builder.constant(Type::F32, 0.0));
    assert!(module[body].body.is_empty());
}
