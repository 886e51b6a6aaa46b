//! Values that are given part by part: brace lists, and the constructors of arrays and structs.

use texelc_grammar::Extension;
use texelc_grammar::ast::{ExprId, ExprKind, List};
use texelc_ir::{Length, Op, Span, Type, Value, Values};
use texelc_source::Code;
use texelc_source::limits::CONSTANT_SCALARS;

use crate::availability::PACK_420;
use crate::checker::{Checked, Checker};
use crate::types::Contents;

impl Checker<'_> {
    /// A value for something of type `ty`. It has that type, with the sizes that `ty` leaves open filled in.
    pub fn initialiser(&mut self, id: ExprId, ty: Type) -> Checked<Value> {
        let span = self.ast[id].span;
        match self.ast[id].kind {
            ExprKind::InitialiserList(parts) if parts.is_empty() => {
                self.require_extension(Extension::ExtNullInitializer, span, "`{}`")?;
                self.check_sized(ty, span)?;
                Ok(self.module.zero(ty))
            }
            ExprKind::InitialiserList(parts) => {
                self.require(PACK_420, span, "an initialiser list")?;
                if let Some(&empty) = self.ast[parts].iter().find(|&&part| self.is_empty_list(part)) {
                    let message = "`{}` must be the whole initialiser";
                    return Err(self.error(Code::Constructor, self.ast[empty].span, message));
                }
                self.nested(span, |this| this.aggregate(ty, parts, span))
            }
            _ => {
                let value = self.value(id)?;
                if self.completes(self.ty(value), ty) { Ok(value) } else { self.coerce(value, ty, span) }
            }
        }
    }

    fn is_empty_list(&self, id: ExprId) -> bool {
        matches!(self.ast[id].kind, ExprKind::InitialiserList(parts) if parts.is_empty())
    }

    /// Whether `actual` is `declared`, but for sizes that `declared` leaves open.
    fn completes(&self, actual: Type, declared: Type) -> bool {
        let types = &self.module.types;
        actual == declared
            || types.as_array(actual).zip(types.as_array(declared)).is_some_and(|(actual, declared)| {
                (declared.1 == Length::Runtime || declared.1 == actual.1) && self.completes(actual.0, declared.0)
            })
    }

    /// A composite with one expression for each of its parts.
    pub(super) fn aggregate(&mut self, ty: Type, parts: List<ExprId>, span: Span) -> Checked<Value> {
        let array = self.module.types.as_array(ty);
        let count = match array {
            _ if self.holds(ty, Contents::OPAQUE) => return Err(self.cannot_construct(ty, span, "it is opaque")),
            Some((_, Length::Runtime)) => Some((parts.len() as u32).max(1)),
            Some((_, Length::Specialized { .. })) => {
                return Err(self.cannot_construct(ty, span, "a specialization constant may change its size"));
            }
            _ => self.module.types.part_count(ty),
        };
        let Some(count) = count else { return Err(self.cannot_construct(ty, span, "it has no parts to list")) };
        if count as usize != parts.len() {
            let reason = format!("it has {count} parts, and {} are given", parts.len());
            return Err(self.cannot_construct(ty, span, &reason));
        }
        let mut values = Values::with_capacity(parts.len());
        for (index, &part) in (0..).zip(&self.ast[parts]) {
            // The first element settles the sizes of inner arrays.
            let first = values.first().filter(|_| array.is_some());
            let part_type = first.map_or_else(|| self.module.types.part(ty, index), |&first| self.ty(first));
            values.push(self.initialiser(part, part_type)?);
        }
        let ty = if array.is_some() { self.module.types.array(self.ty(values[0]), Length::Fixed(count)) } else { ty };
        let value = self.at(span).emit(Op::Construct, ty, &values);
        self.listed_scalars += if self.module.is_constant(value) { self.facts(ty).scalars } else { 0 };
        if self.listed_scalars > CONSTANT_SCALARS {
            return Err(self.stop(span, format!("the shader's constants hold more than {CONSTANT_SCALARS} scalars")));
        }
        Ok(value)
    }
}
