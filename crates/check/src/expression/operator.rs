//! Unary, binary and assignment operators.

use texelc_grammar::ast::{BinaryOp, ExprId, UnaryOp};
use texelc_ir::{Builder, Math, Scalar, Span, Type, Value, Values};
use texelc_source::{Code, Diagnostic};

use super::Access;
use crate::checker::{Checked, Checker, Reported};

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> Checked<Value> {
        let step = match op {
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => Math::Add,
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => Math::Sub,
            _ => {
                let value = self.value(operand)?;
                self.check_unary(op, self.ty(value), span)?;
                return Ok(match op {
                    UnaryOp::Plus => value,
                    UnaryOp::Negate => componentwise(&mut self.at(span), Math::Neg, &[value]),
                    _ => self.at(span).math(Math::Not, &[value]),
                });
            }
        };
        let place = self.assignable(operand)?;
        self.check_unary(op, place.ty, span)?;
        let old = self.load(&place, Access::LenientRead, span)?;
        let one = self.module.constant(place.ty, 1);
        let new = componentwise(&mut self.at(span), step, &[old, one]);
        self.store(&place, new, span);
        Ok(if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) { new } else { old })
    }

    fn check_unary(&mut self, op: UnaryOp, ty: Type, span: Span) -> Checked<()> {
        let applies = |scalar: Scalar| match op {
            UnaryOp::Not => ty == Type::BOOL,
            UnaryOp::Complement => scalar.is_integer(),
            _ => scalar != Scalar::Bool,
        };
        match ty.numeric() {
            Some(numeric) if applies(numeric.scalar) => self.require_arithmetic(numeric.scalar, span),
            _ => {
                Err(self.error(Code::Operands, span, format!("`{}` does not apply to {}", op.text(), self.quoted(ty))))
            }
        }
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
        span: Span,
    ) -> Checked<Value> {
        let place = self.assignable(target)?;
        let result = match op {
            None => self.value(value)?,
            Some(op) => {
                let old = self.load(&place, Access::LenientRead, self.ast[target].span)?;
                let operand = self.value(value)?;
                self.binary(op, old, operand, span)?
            }
        };
        let result = self.coerce(result, place.ty, span)?;
        self.store(&place, result, span);
        Ok(result)
    }

    /// Any binary operator but `&&` and `||`.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Checked<Value> {
        let result = match (self.ty(left).numeric(), self.ty(right).numeric()) {
            (Some(a), Some(b)) => {
                self.require_arithmetic(a.scalar, span)?;
                self.require_arithmetic(b.scalar, span)?;
                self.numeric_binary(op, left, right, span)
            }
            _ if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => self.equality(op, left, right, span),
            _ => self.reference_arithmetic(op, left, right, span)?,
        };
        result.ok_or_else(|| self.wrong_operands(op.text(), left, right, span))
    }

    pub(super) fn wrong_operands(&mut self, operator: &str, left: Value, right: Value, span: Span) -> Reported {
        let types = [left, right].map(|value| self.ty(value));
        let has_floats = types.iter().any(|ty| ty.numeric().is_some_and(|it| it.scalar.is_float()));
        let help = match operator {
            "%" if has_floats => Some("for floats, use `mod(a, b)`"),
            "<" | "<=" | ">" | ">=" if types.iter().any(|ty| ty.is_vector()) => {
                Some("for vectors, use `lessThan(a, b)` or one of its kin, inside `any` or `all`")
            }
            _ => None,
        };
        let [left, right] = types.map(|ty| self.quoted(ty));
        let message = format!("`{operator}` does not apply to {left} and {right}");
        self.report(Diagnostic { help: help.map(Into::into), ..Diagnostic::error(Code::Operands, span, message) })
    }

    fn numeric_binary(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Option<Value> {
        if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
            let op = if op == BinaryOp::ShiftLeft { Math::ShiftLeft } else { Math::ShiftRight };
            return shift(&mut self.at(span), op, left, right);
        }
        let [left, right] = self.balance(left, right, span)?;
        let scalar = self.ty(left).shape().scalar;
        let (is_number, is_integer) = (scalar != Scalar::Bool, scalar.is_integer());
        let are_scalars = self.ty(left).is_scalar() && self.ty(right).is_scalar();
        let op = match op {
            BinaryOp::Equal | BinaryOp::NotEqual => return self.equality(op, left, right, span),
            BinaryOp::Multiply if is_number => return product(&mut self.at(span), left, right),
            BinaryOp::Add if is_number => Math::Add,
            BinaryOp::Subtract if is_number => Math::Sub,
            BinaryOp::Divide if is_number => Math::Div,
            BinaryOp::Remainder if is_integer => Math::Mod,
            BinaryOp::BitAnd if is_integer => Math::And,
            BinaryOp::BitOr if is_integer => Math::Or,
            BinaryOp::BitXor if is_integer => Math::Xor,
            BinaryOp::Less if is_number && are_scalars => Math::Less,
            BinaryOp::LessEqual if is_number && are_scalars => Math::LessEqual,
            BinaryOp::Greater if is_number && are_scalars => Math::Greater,
            BinaryOp::GreaterEqual if is_number && are_scalars => Math::GreaterEqual,
            BinaryOp::LogicalXor if !is_number && are_scalars => Math::Xor,
            _ => return None,
        };
        broadcast(&mut self.at(span), op, left, right)
    }
}

/// `op` on operands of one type, which may be a matrix.
pub fn componentwise(builder: &mut Builder, op: Math, operands: &[Value]) -> Value {
    let ty = builder.ty(operands[0]);
    if !ty.is_matrix() {
        return builder.math(op, operands);
    }
    let column = |builder: &mut Builder, index| {
        let columns: Values = operands.iter().map(|&matrix| builder.extract(matrix, index)).collect();
        builder.math(op, &columns)
    };
    let columns: Values = (0..ty.shape().columns).map(|index| column(builder, index)).collect();
    builder.construct(ty, &columns)
}

/// `op` on two operands of one type, or on a scalar and each component of the other.
fn broadcast(builder: &mut Builder, op: Math, left: Value, right: Value) -> Option<Value> {
    let operands = match (builder.ty(left), builder.ty(right)) {
        (a, b) if a == b => [left, right],
        (a, b) if a.is_scalar() => [fill(builder, left, b), right],
        (a, b) if b.is_scalar() => [left, fill(builder, right, a)],
        _ => return None,
    };
    Some(componentwise(builder, op, &operands))
}

/// A vector or matrix with `scalar` in every component.
fn fill(builder: &mut Builder, scalar: Value, ty: Type) -> Value {
    let column = builder.splat(scalar, ty.shape().rows);
    builder.construct(ty, &Values::from_elem(column, ty.shape().columns as usize))
}

fn product(builder: &mut Builder, left: Value, right: Value) -> Option<Value> {
    let (a, b) = (builder.ty(left).shape(), builder.ty(right).shape());
    if a.scalar.is_float() && a.is_scalar() != b.is_scalar() {
        Some(builder.math(Math::Scale, &if a.is_scalar() { [right, left] } else { [left, right] }))
    } else if a.is_matrix() || b.is_matrix() {
        let inner = if a.is_matrix() { a.columns } else { a.rows };
        (inner == b.rows).then(|| builder.math(Math::MatrixProduct, &[left, right]))
    } else {
        broadcast(builder, Math::Mul, left, right)
    }
}

fn shift(builder: &mut Builder, op: Math, value: Value, count: Value) -> Option<Value> {
    let (a, b) = (builder.ty(value).shape(), builder.ty(count).shape());
    if !a.scalar.is_integer() || !b.scalar.is_integer() || b.is_vector() && a.rows != b.rows {
        return None;
    }
    let count = if b.is_scalar() { builder.splat(count, a.rows) } else { count };
    Some(builder.math(op, &[value, count]))
}
