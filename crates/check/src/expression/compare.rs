//! `==` and `!=`, which compare whole values of any type.

use texelc_grammar::ast::BinaryOp;
use texelc_ir::{ControlKind, Length, Math, Op, Scalar, Span, Type, TypeKind, Value};

use crate::checker::Checker;

/// An array of more scalars than this is compared by a loop.
const UNROLLED_SCALARS: u64 = 64;

impl Checker<'_> {
    pub(super) fn equality(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Option<Value> {
        let ty = self.ty(left);
        if ty != self.ty(right) || ty == Type::VOID {
            return None;
        }
        if op == BinaryOp::NotEqual && ty.is_scalar() {
            return Some(self.at(span).math(Math::NotEqual, &[left, right]));
        }
        let equal = self.equal(left, right, span);
        Some(if op == BinaryOp::Equal { equal } else { self.at(span).math(Math::Not, &[equal]) })
    }

    fn equal(&mut self, left: Value, right: Value, span: Span) -> Value {
        let ty = self.ty(left);
        let are_constants = self.module[left].op == Op::Composite && self.module[right].op == Op::Composite;
        match self.module.types.kind(ty) {
            TypeKind::Numeric(numeric) if !numeric.is_matrix() => {
                let equal = self.at(span).math(Math::Equal, &[left, right]);
                if numeric.is_vector() { self.at(span).math(Math::All, &[equal]) } else { equal }
            }
            TypeKind::Reference(_) => {
                let [left, right] = [left, right].map(|it| self.at(span).bitcast(it, Type::vector(Scalar::U32, 2)));
                self.equal(left, right, span)
            }
            TypeKind::Array { length: Length::Specialized { value, .. }, .. } => {
                self.equal_by_loop(left, right, value, span)
            }
            TypeKind::Array { length: Length::Fixed(count), .. }
                if self.facts(ty).scalars > UNROLLED_SCALARS
                    && !(are_constants && self.facts(ty).scalars < 1 << 16) =>
            {
                let count = self.module.constant(Type::U32, count);
                self.equal_by_loop(left, right, count, span)
            }
            _ => {
                let mut all = self.equal_part(left, right, 0, span);
                for index in 1..self.module.types.part_count(ty).unwrap_or(0) {
                    let next = self.equal_part(left, right, index, span);
                    all = self.at(span).math(Math::And, &[all, next]);
                }
                all
            }
        }
    }

    fn equal_part(&mut self, left: Value, right: Value, index: u32, span: Span) -> Value {
        self.spend(usize::from(self.module.is_constant(left)));
        let [left, right] = [left, right].map(|whole| self.at(span).extract(whole, index));
        self.equal(left, right, span)
    }

    fn equal_by_loop(&mut self, left: Value, right: Value, count: Value, span: Span) -> Value {
        let arrays = [left, right].map(|array| self.temporary(array, span).root);
        let [body, continuing] = [(); 2].map(|()| self.module.add_block());
        let index_type = self.ty(count);
        let index = self.module.add_param(body, index_type);
        self.within(body, |this| {
            let is_done = this.at(span).math(Math::Equal, &[index, count]);
            this.break_with(is_done, true, span);
            let [left, right] = arrays.map(|array| {
                let element = this.at(span).access(array, &[index], false);
                this.at(span).load(element)
            });
            let equal = this.equal(left, right, span);
            let differs = this.at(span).math(Math::Not, &[equal]);
            this.break_with(differs, false, span);
            this.at(span).effect(Op::Continue, &[]);
        });
        let next = self.within(continuing, |this| this.at(span).math_with(Math::Add, index, 1));
        self.close(continuing, Op::Yield, &[next], span);
        let first = self.module.constant(index_type, 0);
        let control = self.at(span).control(ControlKind::Loop, &[first], &[body, continuing]);
        self.module.add_result(control, Type::BOOL)
    }

    fn break_with(&mut self, condition: Value, result: bool, span: Span) {
        self.at(span).if_then(condition, |builder| {
            let result = builder.constant(Type::BOOL, result);
            builder.effect(Op::Break, &[result]);
        });
    }
}
