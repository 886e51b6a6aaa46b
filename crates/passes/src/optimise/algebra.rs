//! Identities of arithmetic and logic that hold for every input, NaN and negative zero included.

use texelc_ir::{Builder, Math, Module, Number, Op, Scalar, Type, Value, Values};

/// A simpler form of an instruction.
pub enum Simpler {
    Value(Value),
    Instruction(Op, Values),
}

fn math(op: Math, operands: &[Value]) -> Option<Simpler> {
    Some(Simpler::Instruction(Op::math(op), operands.into()))
}

/// The number in every component of a constant scalar or vector.
fn splat_number(module: &Module, value: Value) -> Option<Number> {
    match (module[value].op, module.operands(value)) {
        (Op::Composite, [first, rest @ ..]) if rest.iter().all(|part| part == first) => module.number(*first),
        _ => module.number(value),
    }
}

/// The operands of `value`, if it is the result of `op`.
pub fn operands_of(module: &Module, value: Value, op: Math) -> Option<&[Value]> {
    matches!(module[value].op, Op::Math { op: own, .. } if own == op).then(|| module.operands(value))
}

pub fn simplify_math(builder: &mut Builder, op: Math, ty: Type, operands: &[Value]) -> Option<Simpler> {
    let module = &*builder.module;
    match (op, operands) {
        (Math::Neg | Math::Not, &[x]) if module[x].op == Op::math(op) => Some(Simpler::Value(module.operands(x)[0])),
        (Math::Not, &[x]) => negate_comparison(module, x),
        (Math::Select, &[condition, x, y]) => select(module, ty, condition, x, y),
        (Math::And | Math::Or | Math::Min | Math::Max, &[x, y]) if x == y => Some(Simpler::Value(x)),
        (_, &[x, y]) if commutes(op) && module.is_constant(x) && !module.is_constant(y) => math(op, &[y, x]),
        (_, &[x, y]) if module.is_constant(y) => identity(module, op, x, y).or_else(|| regroup(builder, op, x, y)),
        _ => None,
    }
}

fn commutes(op: Math) -> bool {
    matches!(op, Math::Add | Math::Mul | Math::And | Math::Or | Math::Xor | Math::Equal | Math::NotEqual)
}

fn negate_comparison(module: &Module, comparison: Value) -> Option<Simpler> {
    let Op::Math { op, .. } = module[comparison].op else { return None };
    let operands = module.operands(comparison);
    let opposite = match op {
        Math::Equal => Math::NotEqual,
        Math::NotEqual => Math::Equal,
        _ if module[operands[0]].ty.shape().scalar.is_float() => return None,
        Math::Less => Math::GreaterEqual,
        Math::LessEqual => Math::Greater,
        Math::Greater => Math::LessEqual,
        Math::GreaterEqual => Math::Less,
        _ => return None,
    };
    math(opposite, operands)
}

fn select(module: &Module, ty: Type, condition: Value, x: Value, y: Value) -> Option<Simpler> {
    let truth = |value| if let Some(Number::Bool(truth)) = splat_number(module, value) { Some(truth) } else { None };
    if let Some(&[opposite]) = operands_of(module, condition, Math::Not) {
        return math(Math::Select, &[opposite, y, x]);
    }
    match truth(condition) {
        Some(true) => Some(Simpler::Value(x)),
        Some(false) => Some(Simpler::Value(y)),
        None if x == y => Some(Simpler::Value(x)),
        None if ty.shape().scalar != Scalar::Bool => None,
        None if truth(y) == Some(false) || y == condition => math(Math::And, &[condition, x]),
        None if truth(x) == Some(true) || x == condition => math(Math::Or, &[condition, y]),
        None if truth(x) == Some(false) && truth(y) == Some(true) => math(Math::Not, &[condition]),
        None => None,
    }
}

/// `x op constant`, where the constant changes nothing or decides everything.
fn identity(module: &Module, op: Math, x: Value, constant: Value) -> Option<Simpler> {
    let number = splat_number(module, constant)?;
    if let Number::Float(number) = number {
        let neutral = match op {
            Math::Mul | Math::Div | Math::Scale => 1.0,
            Math::Add => -0.0,
            Math::Sub => 0.0,
            _ => return None,
        };
        return (number.to_bits() == f64::to_bits(neutral)).then_some(Simpler::Value(x));
    }
    let scalar = module[constant].ty.shape().scalar;
    let all_ones = number.to_bits(scalar) == Number::Signed(-1).to_bits(scalar);
    Some(Simpler::Value(match (op, number.as_i64()) {
        (Math::Add | Math::Sub | Math::Or | Math::Xor | Math::ShiftLeft | Math::ShiftRight, 0) => x,
        (Math::Mul | Math::Div, 1) => x,
        (Math::Mul | Math::And, 0) => constant,
        (Math::And, _) if all_ones => x,
        (Math::Or, _) if all_ones => constant,
        _ => return None,
    }))
}

/// `(x op a) op b` is `x op (a op b)` for integers.
fn regroup(builder: &mut Builder, op: Math, inner: Value, b: Value) -> Option<Simpler> {
    let associates = matches!(op, Math::Add | Math::Mul | Math::And | Math::Or | Math::Xor);
    let &[x, a] = operands_of(builder.module, inner, op)? else { return None };
    if !associates || !builder.module.is_constant(a) || !builder.ty(a).shape().scalar.is_integer() {
        return None;
    }
    math(op, &[x, builder.math(op, &[a, b])])
}

/// `Convert` and `Bitcast`. Between integers of one width they are the same.
pub fn simplify_cast(module: &Module, op: Op, ty: Type, operand: Value) -> Option<Simpler> {
    if module[operand].ty == ty {
        return Some(Simpler::Value(operand));
    }
    let keeps_bits = |op: Op, from: Type, to: Type| match (op, from.numeric(), to.numeric()) {
        (Op::Bitcast, Some(_), Some(_)) => true,
        (Op::Convert, Some(from), Some(to)) => {
            from.scalar.is_integer() && to.scalar.is_integer() && from.scalar.bits() == to.scalar.bits()
        }
        _ => false,
    };
    let &[source] = module.operands(operand) else { return None };
    let twice =
        keeps_bits(op, module[operand].ty, ty) && keeps_bits(module[operand].op, module[source].ty, module[operand].ty);
    (twice && module[source].ty == ty).then_some(Simpler::Value(source))
}
