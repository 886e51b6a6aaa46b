//! Constant folding runs the definitions, with a float's own rounding at each step.

use std::f32::consts::PI;

use texelc_ir::{Builder, Math, Module, Stage, Type, Values};

const SAMPLES: u32 = 1500;

fn evaluate(op: Math, operands: &[f32]) -> f32 {
    let mut module = Module::new(Stage::Compute);
    let body = module[module.entry].body;
    let mut builder = Builder::new(&mut module, body);
    let operands: Values = operands.iter().map(|&x| builder.constant(Type::F32, x)).collect();
    let result = super::define(&mut builder, op, &operands);
    module.number(result).expect("it folds").as_f64() as f32
}

fn ulp(x: f64) -> f64 {
    let x = (x as f32).abs();
    f64::from(x.next_up() - x)
}

fn evenly(low: f32, high: f32) -> impl Iterator<Item = f32> {
    (0..=SAMPLES)
        .map(move |step| (f64::from(low) + f64::from(high - low) * f64::from(step) / f64::from(SAMPLES)) as f32)
}

/// Normal floats from the least to the greatest.
fn all_magnitudes() -> impl Iterator<Item = f32> {
    let (low, high) = (f32::MIN_POSITIVE.to_bits(), f32::MAX.to_bits());
    (low..=high).step_by(((high - low) / SAMPLES) as usize).chain([high]).map(f32::from_bits)
}

/// `allowed` gives the error that may be made, from the argument and the exact result.
#[track_caller]
fn check(op: Math, inputs: impl Iterator<Item = f32>, exact: fn(f64) -> f64, allowed: impl Fn(f64, f64) -> f64) {
    for x in inputs {
        let (result, exact) = (evaluate(op, &[x]), exact(x.into()));
        assert!(
            (f64::from(result) - exact).abs() <= allowed(x.into(), exact),
            "{op:?}({x:e}) is {result:e}, not {exact:e}"
        );
    }
}

#[test]
fn exponentials_are_within_vulkans_precision() {
    let allowed = |x: f64, exact| (3.0 + 2.0 * x.abs()) * ulp(exact);
    check(Math::Exp2, evenly(-126.0, 127.99).chain(evenly(-1.0, 1.0)), f64::exp2, allowed);
    check(Math::Exp, evenly(-87.3, 88.7).chain(evenly(-1.0, 1.0)), f64::exp, allowed);
}

#[test]
fn logarithms_are_within_vulkans_precision() {
    let allowed = |x, exact| if (0.5..=2.0).contains(&x) { 2f64.powi(-21) } else { 3.0 * ulp(exact) };
    check(Math::Log2, all_magnitudes().chain(evenly(0.2, 5.0)), f64::log2, allowed);
    check(Math::Log, all_magnitudes().chain(evenly(0.2, 5.0)), f64::ln, allowed);
}

#[test]
fn powers_inherit_their_precision() {
    for (x, y) in evenly(0.001, 40.0).zip([0.4545, 2.2, -3.0, 12.5].into_iter().cycle()) {
        let exact = f64::from(x).powf(y.into());
        let error = (f64::from(evaluate(Math::Pow, &[x, y])) - exact).abs();
        assert!(error <= (6.0 + 4.0 * exact.log2().abs()) * ulp(exact), "pow({x}, {y})");
    }
}

#[test]
fn trigonometry_is_far_within_vulkans_precision() {
    let angles = || evenly(-PI, PI).chain(evenly(-1e5, 1e5));
    check(Math::Sin, angles(), f64::sin, |_, _| 3e-7);
    check(Math::Cos, angles(), f64::cos, |_, _| 3e-7);
    check(Math::Tan, evenly(-1.57, 1.57), f64::tan, |_, exact| 8.0 * ulp(exact));
    check(Math::Asin, evenly(-1.0, 1.0), f64::asin, |_, exact| 8.0 * ulp(exact));
    check(Math::Acos, evenly(-1.0, 1.0), f64::acos, |_, exact| 8.0 * ulp(exact));
    check(Math::Atan, all_magnitudes().chain(evenly(-4.0, 4.0)), f64::atan, |_, exact| 8.0 * ulp(exact));
    for angle in evenly(-3.1, 3.1) {
        assert!((evaluate(Math::Atan2, &[7.0 * angle.sin(), 7.0 * angle.cos()]) - angle).abs() < 1e-6, "{angle}");
    }
    assert!(all_magnitudes().all(|x| evaluate(Math::Sin, &[x]).abs() <= 1.0));
}

#[test]
fn hyperbolic_functions_keep_their_precision_near_zero() {
    let small = || all_magnitudes().filter(|&x| x < 1.0).chain(evenly(-0.999, 0.999));
    let growing = |x: f64, exact| (12.0 + 2.0 * x.abs()) * ulp(exact);
    check(Math::Sinh, small().chain(evenly(-89.0, 89.0)), f64::sinh, growing);
    check(Math::Cosh, small().chain(evenly(-89.0, 89.0)), f64::cosh, growing);
    check(Math::Tanh, all_magnitudes().chain(evenly(-12.0, 12.0)), f64::tanh, |_, exact| 12.0 * ulp(exact));
    check(Math::Asinh, all_magnitudes().chain(evenly(-4.0, 4.0)), f64::asinh, |_, exact| 16.0 * ulp(exact));
    check(Math::Atanh, small(), f64::atanh, |_, exact| 16.0 * ulp(exact));
    let from_one = all_magnitudes().filter(|&x| x >= 1.0).chain(evenly(1.0, 4.0));
    check(Math::Acosh, from_one, f64::acosh, |_, exact| 1e-6 + 4.0 * ulp(exact));
    assert!(evenly(0.0, 12.0).all(|x| evaluate(Math::Tanh, &[x]) <= 1.0));
}

#[test]
fn special_values() {
    let (infinity, nan) = (f32::INFINITY, f32::NAN);
    let cases: &[(Math, &[f32], f32)] = &[
        (Math::Exp, &[0.0], 1.0),
        (Math::Exp, &[-infinity], 0.0),
        (Math::Exp, &[89.0], infinity),
        (Math::Exp, &[nan], nan),
        (Math::Exp2, &[10.0], 1024.0),
        (Math::Exp2, &[-200.0], 0.0),
        (Math::Log2, &[8.0], 3.0),
        (Math::Log, &[1.0], 0.0),
        (Math::Log, &[0.0], -infinity),
        (Math::Log, &[-0.0], -infinity),
        (Math::Log, &[infinity], infinity),
        (Math::Log, &[-1.0], nan),
        (Math::Log, &[nan], nan),
        (Math::Pow, &[0.0, 2.2], 0.0),
        (Math::Pow, &[0.0, 0.0], 1.0),
        (Math::Pow, &[1.0, 2.2], 1.0),
        (Math::Pow, &[2.0, 5.0], 32.0),
        (Math::Sin, &[0.0], 0.0),
        (Math::Cos, &[0.0], 1.0),
        (Math::Sin, &[infinity], nan),
        (Math::Cos, &[nan], nan),
        (Math::Asin, &[1.0], PI / 2.0),
        (Math::Acos, &[1.0], 0.0),
        (Math::Acos, &[2.0], nan),
        (Math::Atan, &[-infinity], -PI / 2.0),
        (Math::Atan2, &[0.0, 0.0], 0.0),
        (Math::Atan2, &[0.0, -1.0], PI),
        (Math::Atan2, &[nan, 1.0], nan),
        (Math::Sinh, &[-infinity], -infinity),
        (Math::Cosh, &[0.0], 1.0),
        (Math::Tanh, &[-infinity], -1.0),
        (Math::Tanh, &[nan], nan),
        (Math::Asinh, &[infinity], infinity),
        (Math::Acosh, &[1.0], 0.0),
        (Math::Acosh, &[0.5], nan),
        (Math::Atanh, &[-1.0], -infinity),
        (Math::Atanh, &[2.0], nan),
    ];
    for &(op, operands, expected) in cases {
        let result = evaluate(op, operands);
        assert!(result == expected || result.is_nan() && expected.is_nan(), "{op:?}{operands:?} is {result}");
    }
}
