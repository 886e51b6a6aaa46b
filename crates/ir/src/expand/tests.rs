use super::{pack, packed_type, unpack};
use crate::{Builder, Encoding, Format, Math, Module, Number, Scalar, Stage, Type, Value, Values};

fn with_builder<T>(build: impl FnOnce(&mut Builder) -> T) -> T {
    let mut module = Module::new(Stage::Compute);
    let body = module[module.entry].body;
    build(&mut Builder::new(&mut module, body))
}

fn vector(builder: &mut Builder, scalar: Scalar, numbers: &[f64]) -> Value {
    let parts: Values = numbers.iter().map(|&number| builder.constant(Type::scalar(scalar), number)).collect();
    builder.construct(Type::vector(scalar, parts.len() as u32), &parts)
}

fn numbers(module: &Module, constant: Value) -> Vec<f64> {
    assert!(module.is_constant(constant));
    match module.number(constant) {
        Some(number) => vec![Number::as_f64(number)],
        None => module.operands(constant).iter().flat_map(|&part| numbers(module, part)).collect(),
    }
}

/// Each operand is a list of columns.
fn evaluate(op: Math, scalar: Scalar, operands: &[&[&[f64]]]) -> Vec<f64> {
    with_builder(|builder| {
        let operand = |columns: &&[&[f64]]| {
            let parts: Values = columns.iter().map(|column| vector(builder, scalar, column)).collect();
            builder.construct(Type::matrix(scalar, parts.len() as u32, columns[0].len() as u32), &parts)
        };
        let operands: Values = operands.iter().map(operand).collect();
        let result = builder.math(op, &operands);
        numbers(builder.module, result)
    })
}

#[track_caller]
fn check(op: Math, scalar: Scalar, operands: &[&[f64]], expected: &[f64]) {
    let operands: Vec<&[&[f64]]> = operands.iter().map(std::slice::from_ref).collect();
    assert_eq!(evaluate(op, scalar, &operands), expected);
}

#[test]
fn common_and_geometric_functions_at_every_width() {
    for scalar in [Scalar::F16, Scalar::F32, Scalar::F64] {
        check(Math::Sign, scalar, &[&[-3.0, 0.0, 0.5]], &[-1.0, 0.0, 1.0]);
        check(Math::Fract, scalar, &[&[-1.25]], &[0.75]);
        check(Math::Fractional, scalar, &[&[-1.25, f64::INFINITY]], &[-0.25, 0.0]);
        check(Math::Mix, scalar, &[&[2.0], &[6.0], &[0.25]], &[3.0]);
        check(Math::Step, scalar, &[&[1.0, 1.0], &[0.5, 1.0]], &[0.0, 1.0]);
        check(Math::SmoothStep, scalar, &[&[0.0; 3], &[4.0; 3], &[-1.0, 1.0, 9.0]], &[0.0, 0.15625, 1.0]);
        check(Math::Distance, scalar, &[&[301.0, 402.0], &[1.0, 2.0]], &[500.0]);
        check(Math::Cross, scalar, &[&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]], &[-3.0, 6.0, -3.0]);
        check(Math::Normalize, scalar, &[&[0.0, -7.0]], &[0.0, -1.0]);
        check(Math::Reflect, scalar, &[&[1.0, -1.0], &[0.0, 1.0]], &[1.0, 1.0]);
        check(Math::Refract, scalar, &[&[0.0, -1.0], &[0.0, 1.0], &[0.5]], &[0.0, -1.0]);
        check(Math::Refract, scalar, &[&[1.0, 0.0], &[0.0, 1.0], &[2.0]], &[0.0, 0.0]);
        check(Math::FaceForward, scalar, &[&[1.0, 2.0], &[1.0, 0.0], &[1.0, 0.0]], &[-1.0, -2.0]);
    }
}

#[test]
fn matrices() {
    let wide: &[&[f64]] = &[&[1.0, 2.0], &[3.0, 4.0], &[5.0, 6.0]];
    assert_eq!(evaluate(Math::Transpose, Scalar::F32, &[wide]), [1.0, 3.0, 5.0, 2.0, 4.0, 6.0]);
    assert_eq!(evaluate(Math::MatrixProduct, Scalar::F32, &[wide, &[&[1.0, 10.0, 100.0]]]), [531.0, 642.0]);
    assert_eq!(evaluate(Math::MatrixProduct, Scalar::F32, &[&[&[1.0, 10.0]], wide]), [21.0, 43.0, 65.0]);
    check(Math::OuterProduct, Scalar::F32, &[&[1.0, 2.0], &[1.0, 10.0]], &[1.0, 2.0, 10.0, 20.0]);

    let square: &[&[f64]] =
        &[&[1.0, 2.0, 0.0, 1.0], &[2.0, 5.0, 3.0, 2.0], &[-1.0, -1.0, 5.0, 1.0], &[3.0, 6.0, 2.0, 7.0]];
    assert_eq!(evaluate(Math::Determinant, Scalar::F64, &[square]), [4.0]);
    let inverse = evaluate(Math::Inverse, Scalar::F64, &[square]);
    let identity = evaluate(Math::MatrixProduct, Scalar::F64, &[square, &inverse.chunks(4).collect::<Vec<_>>()]);
    assert_eq!(identity, (0..16).map(|index| f64::from(index % 5 == 0)).collect::<Vec<_>>());
}

#[test]
fn bit_fields_may_be_empty_or_whole() {
    check(Math::BitfieldExtract, Scalar::I32, &[&[240.0, 112.0], &[4.0], &[4.0]], &[-1.0, 7.0]);
    check(Math::BitfieldExtract, Scalar::U32, &[&[240.0], &[4.0], &[0.0]], &[0.0]);
    check(Math::BitfieldExtract, Scalar::I32, &[&[-5.0], &[0.0], &[32.0]], &[-5.0]);
    check(Math::BitfieldInsert, Scalar::U32, &[&[257.0], &[255.0], &[4.0], &[2.0]], &[305.0]);
    check(Math::BitfieldInsert, Scalar::I32, &[&[1.0], &[-9.0], &[0.0], &[32.0]], &[-9.0]);
    check(Math::BitfieldInsert, Scalar::I32, &[&[1.0], &[-9.0], &[32.0], &[0.0]], &[1.0]);
    check(Math::Carry, Scalar::U32, &[&[4294967295.0, 1.0], &[1.0, 1.0]], &[1.0, 0.0]);
}

#[track_caller]
fn packed(format: Format, channels: &[f64]) -> u64 {
    with_builder(|builder| {
        let values = vector(builder, format.texel(), channels);
        let packed = pack(builder, values, format);
        let words = builder.parts(packed).into_iter().rev();
        words.fold(0, |bits, word| bits << 32 | builder.module.integer(word).unwrap() as u64)
    })
}

#[test]
fn packing_rounds_and_saturates() {
    assert_eq!(packed(Format::Rgba8, &[0.5, -1.0, f64::NAN, 2.0]), 0xff00_0080);
    assert_eq!(packed(Format::Rgba8Snorm, &[-2.0, f64::NAN, 1.0, -0.5]), 0xc07f_0081);
    assert_eq!(packed(Format::Rgba16i, &[-40000.0, 40000.0, -1.0, 2.0]), 0x0002_ffff_7fff_8000);
    assert_eq!(packed(Format::Rgb10a2ui, &[1.0, 2000.0, 0.0, 9.0]), 0xc00f_fc01);
    assert_eq!(packed(Format::Rg16f, &[1.0, -2.0]), 0xc000_3c00);
    let red = |value| packed(Format::R11fG11fB10f, &[value, 0.0, -1.0]);
    let ulp = 1.0 / 64.0;
    assert_eq!([1.0, 1.0 + ulp / 2.0, 1.0 + 1.5 * ulp, 2.0 - ulp / 2.0].map(red), [0x3c0, 0x3c0, 0x3c2, 0x400]);
    assert_eq!([1e9, f64::INFINITY, f64::NAN, 0.5f64.powi(20)].map(red), [0x7bf, 0x7c0, 0x7e0, 1]);
}

#[test]
fn normalised_channels_unpack_to_the_nearest_float_and_pack_again() {
    let formats = [(Format::R8, 255), (Format::R16, 65535), (Format::R8Snorm, 127), (Format::R16Snorm, 32767)];
    for (format, largest) in formats {
        let least = if format.info().encoding == Encoding::Snorm { -largest } else { 0 };
        with_builder(|builder| {
            for field in (least..=largest).step_by(if largest > 255 { 7 } else { 1 }) {
                let word = builder.constant(packed_type(format), field);
                let value = unpack(builder, word, format);
                assert_eq!(numbers(builder.module, value), [f64::from(field as f32 / largest as f32)]);
                assert_eq!(pack(builder, value, format), word);
            }
        });
    }
}
