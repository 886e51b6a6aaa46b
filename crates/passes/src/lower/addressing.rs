//! Turns positions along one axis of a texture into the indices of texels, as a sampler's address mode says.
//!
//! Positions stay floats until they are in range, so that no coordinate, however large, can overflow.

use smallvec::SmallVec;
use texelc_ir::expand::saturate;
use texelc_ir::kernel::{Address, Filter, Sampler};
use texelc_ir::{Builder, Math, Scalar, Type, Value};

use super::build::{add, always};

/// One texel along an axis.
#[derive(Clone, Copy)]
pub struct Side {
    /// A `uint`, which is in range if `inside` holds.
    pub index: Value,
    pub inside: Value,
}

/// The one or two texels that a filter reads along an axis.
pub type Sides = SmallVec<[Side; 2]>;

/// The texel at the whole float position `first`, and for a linear filter the next.
pub fn address(builder: &mut Builder, sampler: Sampler, mut first: Value, size: Value) -> Sides {
    let period = match sampler.address {
        Address::Repeat => Some(size),
        Address::Mirror => Some(builder.math_with(Math::Mul, size, 2)),
        Address::Clamp | Address::Border => None,
    };
    if let Some(period) = period {
        first = wrap(builder, first, period);
    }
    // From -2 down, both texels lie before the edge.
    let first = to_integer(builder, first, -2);
    let side = |step: i32| {
        let step = builder.constant(Type::I32, step);
        let position = add(builder, first, step);
        let mut index = match sampler.address {
            Address::Clamp => builder.math_with(Math::Max, position, 0),
            _ => position,
        };
        index = builder.convert(index, Scalar::U32);
        if let Some(period) = period.filter(|_| position != first) {
            // The difference wraps round to a large number, unless the period has just ended.
            let in_next_period = builder.math(Math::Sub, &[index, period]);
            index = builder.math(Math::Min, &[index, in_next_period]);
        }
        if let (Address::Mirror, Some(period)) = (sampler.address, period) {
            let last = builder.math_with(Math::Sub, period, 1);
            let backward = builder.math(Math::Sub, &[last, index]);
            index = builder.math(Math::Min, &[index, backward]);
        }
        match sampler.address {
            Address::Border => Side { index, inside: builder.math(Math::Less, &[index, size]) },
            _ => Side { index: below(builder, index, size), inside: always(builder) },
        }
    };
    (0..if sampler.filter == Filter::Linear { 2 } else { 1 }).map(side).collect()
}

/// A size as a float. CPUs convert signed integers faster.
pub fn float_of(builder: &mut Builder, size: Value) -> Value {
    let signed = builder.convert(size, Scalar::I32);
    builder.convert(signed, Scalar::F32)
}

/// The float `position` as a `uint` below `size`, truncated and clamped.
pub fn index_below(builder: &mut Builder, position: Value, size: Value) -> Value {
    // Clamping to the last index as a float could round past it.
    let signed = to_integer(builder, position, 0);
    let index = builder.convert(signed, Scalar::U32);
    below(builder, index, size)
}

/// The float `position` as an `int` that is at least `least`, and far from overflowing.
fn to_integer(builder: &mut Builder, position: Value, least: i32) -> Value {
    let [least, large] = [least, 1 << 30].map(|number| builder.constant(Type::F32, number));
    let fitting = saturate(builder, position, least, large);
    builder.convert(fitting, Scalar::I32)
}

fn below(builder: &mut Builder, index: Value, size: Value) -> Value {
    let last = builder.math_with(Math::Sub, size, 1);
    builder.math(Math::Min, &[index, last])
}

/// The remainder of a whole float. Dividing the texel's centre keeps an inexact quotient off the boundaries.
fn wrap(builder: &mut Builder, position: Value, period: Value) -> Value {
    let (centre, period) = (builder.math_with(Math::Add, position, 0.5), float_of(builder, period));
    let quotient = builder.math(Math::Div, &[centre, period]);
    let periods = builder.math(Math::Floor, &[quotient]);
    let start = builder.math(Math::Mul, &[periods, period]);
    builder.math(Math::Sub, &[position, start])
}
