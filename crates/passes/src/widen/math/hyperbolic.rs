//! Hyperbolic functions and their inverses. Near zero the usual formulas cancel, so Taylor series stand in there.

use std::f32::consts::{LN_2, LOG2_E};

use texelc_ir::{Builder, Math, Value};

use super::{bits, clamp, exp2, flip, odd_polynomial, replace_if};

/// A function over `x`, by `x * x`, and the magnitude below which that is exact to the last bit.
struct Series {
    coefficients: &'static [f32],
    bound: f32,
}

const SINH: Series = Series { coefficients: &[1.0, 1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0], bound: 0.5 };
const ASINH: Series = Series { coefficients: &[1.0, -1.0 / 6.0, 3.0 / 40.0, -5.0 / 112.0, 35.0 / 1152.0], bound: 0.25 };
const ATANH: Series = Series { coefficients: &[1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0], bound: 0.2 };

/// From here on `tanh` rounds to 1.
const TANH_SATURATES: f32 = 10.0;
/// From here on adding 1 does not change a square, which may soon overflow.
const LARGE: f32 = 1e9;

pub fn define(builder: &mut Builder, op: Math, x: Value) -> Value {
    let magnitude = builder.math(Math::Abs, &[x]);
    let (series, positive) = match op {
        Math::Cosh => return half_exponentials(builder, Math::Add, magnitude),
        Math::Acosh => return area(builder, x, -1.0),
        Math::Tanh => {
            let x = clamp(builder, x, -TANH_SATURATES, TANH_SATURATES);
            let sinh = define(builder, Math::Sinh, x);
            let cosh = root_of_square_plus(builder, sinh, 1.0);
            return builder.math(Math::Div, &[sinh, cosh]);
        }
        Math::Sinh => (SINH, half_exponentials(builder, Math::Sub, magnitude)),
        Math::Asinh => (ASINH, area(builder, magnitude, 1.0)),
        Math::Atanh => {
            let one = builder.constant_like(x, 1);
            let terms = [Math::Add, Math::Sub].map(|op| builder.math(op, &[one, magnitude]));
            let ratio = builder.math(Math::Div, &terms);
            let twice = super::define(builder, Math::Log, &[ratio]);
            (ATANH, builder.math_with(Math::Mul, twice, 0.5))
        }
        _ => unreachable!("{op:?} is not hyperbolic"),
    };
    let signs = bits(builder, x);
    let (near_zero, elsewhere) = (odd_polynomial(builder, x, series.coefficients), flip(builder, positive, signs));
    let is_small = builder.math_with(Math::Less, magnitude, series.bound);
    builder.math(Math::Select, &[is_small, near_zero, elsewhere])
}

/// The sum or difference of `exp(x) / 2` and `exp(-x) / 2`.
fn half_exponentials(builder: &mut Builder, op: Math, x: Value) -> Value {
    let [per_power, halving, quarter] = [LOG2_E, -1.0, 0.25].map(|number| builder.constant_like(x, number));
    let power = builder.math(Math::Fma, &[x, per_power, halving]);
    let rising = exp2(builder, power);
    let falling = builder.math(Math::Div, &[quarter, rising]);
    builder.math(op, &[rising, falling])
}

fn root_of_square_plus(builder: &mut Builder, x: Value, term: f32) -> Value {
    let term = builder.constant_like(x, term);
    let sum = builder.math(Math::Fma, &[x, x, term]);
    builder.math(Math::Sqrt, &[sum])
}

/// `log(x + sqrt(x * x + term))`
fn area(builder: &mut Builder, x: Value, term: f32) -> Value {
    let root = root_of_square_plus(builder, x, term);
    let (sum, is_large) = (builder.math(Math::Add, &[x, root]), builder.math_with(Math::Greater, x, LARGE));
    let argument = builder.math(Math::Select, &[is_large, x, sum]);
    let (logarithm, zero) = (super::define(builder, Math::Log, &[argument]), builder.constant_like(x, 0));
    let doubling = replace_if(builder, (x, Math::Greater, LARGE), LN_2, zero);
    builder.math(Math::Add, &[logarithm, doubling])
}
