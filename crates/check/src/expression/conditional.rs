//! The operators that may skip an operand: `&&`, `||` and `?:`.
//!
//! An operand's instructions are first appended in line. If they are few and harmless they stay there, and the
//! operator needs no branch; otherwise they move into an arm of an `if`.

use texelc_grammar::ast::{BinaryOp, ExprId};
use texelc_ir::{Block, ControlKind, Math, Op, Space, Span, Type, Value};

use crate::checker::{Checked, Checker};

/// How many instructions are cheaper to run for nothing than to branch around.
const SPECULATED: usize = 8;

impl Checker<'_> {
    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: Value, right: ExprId, span: Span) -> Checked<Value> {
        let start = self.position();
        let right = self.value(right)?;
        if self.ty(left) != Type::BOOL || self.ty(right) != Type::BOOL {
            return Err(self.wrong_operands(op.text(), left, right, span));
        }
        let is_and = op == BinaryOp::LogicalAnd;
        if self.can_speculate(start) {
            return Ok(self.at(span).math(if is_and { Math::And } else { Math::Or }, &[left, right]));
        }
        let (evaluated, skipped) = ((self.take_since(start), right), (self.module.add_block(), left));
        Ok(self.branch(left, if is_and { [evaluated, skipped] } else { [skipped, evaluated] }, span))
    }

    pub(super) fn conditional(
        &mut self,
        condition: ExprId,
        [accept, reject]: [ExprId; 2],
        span: Span,
    ) -> Checked<Value> {
        let condition = self.condition(condition)?;
        let start = self.position();
        let accept = self.value(accept)?;
        let middle = self.position();
        let reject = self.value(reject)?;
        let ty = match [self.ty(accept), self.ty(reject)] {
            [a, b] if self.distance(b, a).is_some() => a,
            [a, b] if self.distance(a, b).is_some() => b,
            _ => return Err(self.wrong_operands("?:", accept, reject, span)),
        };
        if !self.module.is_constant(condition) && (ty.is_scalar() || ty.is_vector()) && self.can_speculate(start) {
            let (accept, reject) = (self.coerce(accept, ty, span)?, self.coerce(reject, ty, span)?);
            let conditions = self.at(span).splat(condition, ty.shape().rows);
            return Ok(self.at(span).math(Math::Select, &[conditions, accept, reject]));
        }
        let (rejecting, accepting) = (self.take_since(middle), self.take_since(start));
        let accept = self.within(accepting, |this| this.coerce(accept, ty, span))?;
        let reject = self.within(rejecting, |this| this.coerce(reject, ty, span))?;
        Ok(self.branch(condition, [(accepting, accept), (rejecting, reject)], span))
    }

    /// Runs one of two unfinished blocks, and gives the value that comes with it.
    fn branch(&mut self, condition: Value, arms: [(Block, Value); 2], span: Span) -> Value {
        if let Some(known) = self.module.number(condition) {
            let (block, value) = arms[usize::from(known.as_i64() == 0)];
            let instructions = std::mem::take(&mut self.module[block].body);
            self.module[self.block].body.extend(instructions);
            return value;
        }
        let ty = self.ty(arms[0].1);
        for (block, value) in arms {
            self.close(block, Op::Yield, &[value][..usize::from(ty != Type::VOID)], span);
        }
        let control = self.at(span).control(ControlKind::If, &[condition], &arms.map(|(block, _)| block));
        if ty == Type::VOID { arms[0].1 } else { self.module.add_result(control, ty) }
    }

    fn take_since(&mut self, position: usize) -> Block {
        let block = self.module.add_block();
        self.module[block].body = self.module[self.block].body.drain(position..).collect();
        block
    }

    fn can_speculate(&self, position: usize) -> bool {
        let instructions = self.instructions_since(position);
        (instructions.len() <= SPECULATED || self.specialization.wanted)
            && instructions.iter().all(|&instruction| self.is_harmless(instruction))
    }

    fn is_harmless(&self, instruction: Value) -> bool {
        let operands = self.module.operands(instruction);
        match self.module[instruction].op {
            Op::Load(_) => {
                let space = self.module.pointer_type(operands[0]).space;
                matches!(space, Space::Function | Space::Private | Space::Input | Space::PushConstant)
            }
            Op::Access { .. } => operands[1..].iter().all(|&index| self.module.is_constant(index)),
            // The condition may be there to keep a divisor from zero, or an index in range.
            Op::Math { op: Math::Div | Math::Mod, .. } if self.ty(instruction).shape().scalar.is_integer() => {
                self.module.is_constant(operands[1]) || self.specialization.wanted
            }
            op => matches!(
                op,
                Op::Math { .. } | Op::Convert | Op::Bitcast | Op::Construct | Op::Extract(_) | Op::Shuffle(_)
            ),
        }
    }
}
