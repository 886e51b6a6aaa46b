//! Evaluates pure operations on constants.

use crate::{Builder, Op, Type, Value};

/// The constant that `op` gives for `operands`, which are all constants. It appends no instruction.
pub fn evaluate(builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    (op == Op::Construct && !ty.is_vector()).then(|| builder.module.composite(ty, operands))
}
