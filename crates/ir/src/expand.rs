//! Compound math in terms of simpler math: written once, for constant folding and for targets that lack it.

use crate::{Builder, Math, Value};

/// Appends the definition of `op`, or gives `None` if `op` is primitive.
pub fn expand(builder: &mut Builder, op: Math, operands: &[Value]) -> Option<Value> {
    match op {
        Math::Radians => Some(builder.math_with(Math::Mul, operands[0], std::f64::consts::PI / 180.0)),
        _ => None,
    }
}
