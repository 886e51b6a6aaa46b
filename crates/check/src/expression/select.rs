//! The parts of things: indexing, members, swizzles and `.length()`.

use texelc_grammar::Symbol;
use texelc_grammar::ast::{ExprId, Name};
use texelc_ir::{Length, Numeric, Op, Scalar, Space, Span, Type, TypeKind, Value, Values};
use texelc_source::{Code, Diagnostic};

use super::place::Swizzle;
use super::{Operand, Place};
use crate::availability::PACK_420;
use crate::checker::{Checked, Checker, Reported};

impl Checker<'_> {
    pub(super) fn index(&mut self, base: ExprId, index: ExprId, span: Span) -> Checked<Operand> {
        let base = self.expression(base)?;
        let (earlier_uses, index_span) = (self.non_uniform.uses, self.ast[index].span);
        let index = self.value(index)?;
        self.check_integer(index, index_span)?;
        let ty = self.operand_type(&base);
        let length = match self.module.types.kind(ty) {
            TypeKind::Array { length, .. } => length,
            TypeKind::Numeric(numeric) if !numeric.is_scalar() => Length::Fixed(outer_size(numeric)),
            TypeKind::Reference(_) => return self.index_reference(&base, index, span),
            _ => return Err(self.error(Code::Operands, span, format!("{} cannot be indexed", self.quoted(ty)))),
        };
        let known = self.index_in_range(index, length, index_span)?;
        let index =
            if self.ty(index).shape().scalar.bits() < 32 { self.at(span).convert(index, Scalar::I32) } else { index };
        let mut place = match (base, known, length) {
            (Operand::Place(place), ..) => place,
            (Operand::Value(value), Some(known), Length::Fixed(_)) => {
                return Ok(Operand::Value(self.at(span).extract(value, known)));
            }
            (Operand::Value(vector), ..) if ty.is_vector() => {
                let scalar = Type::scalar(ty.shape().scalar);
                return Ok(Operand::Value(self.at(span).emit(Op::ExtractDynamic, scalar, &[vector, index])));
            }
            (Operand::Value(value), ..) => self.temporary(value, span),
        };
        if length == Length::Runtime {
            self.index_unsized(&place, known, span)?;
        }
        let is_non_uniform = self.non_uniform.surrounds || self.non_uniform.uses != earlier_uses;
        place.non_uniform |= is_non_uniform && self.is_descriptor_array(&place);
        let index = self.index_through_swizzle(&mut place, index, span);
        place.indices.push(index);
        place.ty = self.module.types.part(ty, 0);
        Ok(Operand::Place(place))
    }

    /// The value of an index, if it is a constant within `length`.
    fn index_in_range(&mut self, index: Value, length: Length, span: Span) -> Checked<Option<u32>> {
        let Some(known) = self.module.integer(index) else { return Ok(None) };
        let bound = if let Length::Fixed(count) = length { count } else { i32::MAX as u32 };
        if let Some(known) = u32::try_from(known).ok().filter(|&known| known < bound) {
            return Ok(Some(known));
        }
        let message = format!("index {known} is not between 0 and {}", bound - 1);
        if !self.has_frozen_constants() {
            return Err(self.error(Code::OutOfRange, span, message));
        }
        // The index or the length may come from one, as in `if (N > 2) taps[2] = 0.0;`, which is valid for any `N`.
        let help = "this is harmless if it is never reached with these values of the specialization constants";
        self.report(Diagnostic::warning(Code::OutOfRange, span, message).with_help(help));
        Ok(None)
    }

    pub fn is_descriptor_array(&self, place: &Place) -> bool {
        let types = &self.module.types;
        let element = types.innermost(place.ty);
        let is_descriptor = match types.kind(element) {
            TypeKind::Struct(handle) => {
                types[handle].block.is_some() && matches!(place.space, Space::Uniform | Space::Storage)
            }
            kind => matches!(kind, TypeKind::Image(_) | TypeKind::Sampler { .. }),
        };
        is_descriptor && element != place.ty
    }

    /// Removes a place's swizzle, and gives the index into the whole vector that `index` into the swizzle meant.
    fn index_through_swizzle(&mut self, place: &mut Place, index: Value, span: Span) -> Value {
        if place.swizzle.is_empty() {
            return index;
        }
        let swizzle = std::mem::take(&mut place.swizzle);
        let parts: Values = swizzle.iter().map(|&it| self.module.constant(Type::I32, u32::from(it))).collect();
        let table = self.module.composite(Type::vector(Scalar::I32, parts.len() as u32), &parts);
        self.at(span).emit(Op::ExtractDynamic, Type::I32, &[table, index])
    }

    pub(super) fn field(&mut self, base: ExprId, field: Name) -> Checked<Operand> {
        let mut base = self.expression(base)?;
        let ty = self.operand_type(&base);
        let handle = match self.module.types.kind(ty) {
            TypeKind::Numeric(vector) if !vector.is_matrix() => return self.swizzle(base, vector, field),
            TypeKind::Struct(handle) => handle,
            TypeKind::Reference(handle) => {
                base = Operand::Place(self.dereference(&base, handle, field.span)?);
                handle
            }
            _ => return Err(self.unknown_field(ty, field)),
        };
        let Some(index) = self.member_index(handle, field.symbol) else {
            return Err(self.unknown_field(ty, field));
        };
        match &mut base {
            Operand::Value(value) => *value = self.at(field.span).extract(*value, index as u32),
            Operand::Place(place) => self.enter_member(place, index, field.symbol),
        }
        Ok(base)
    }

    pub(super) fn enter_member(&mut self, place: &mut Place, index: usize, symbol: Symbol) {
        let TypeKind::Struct(handle) = self.module.types.kind(place.ty) else { unreachable!("a struct's member") };
        let member = &self.module.types[handle].members[index];
        let qualifiers = place.qualifiers.union(member.qualifiers);
        if qualifiers != place.qualifiers {
            place.origin = Some(Name { symbol, span: member.span });
        }
        (place.ty, place.qualifiers) = (member.ty, qualifiers);
        place.precise |= !self.precise.members.is_empty() && self.precise.members.contains(&(handle, index));
        place.indices.push(self.module.literal(Scalar::I32, index as u64));
    }

    fn unknown_field(&mut self, ty: Type, field: Name) -> Reported {
        let (text, part) = (self.text(field.symbol), if ty.is_vector() { "swizzle" } else { "member" });
        let message = format!("{} has no {part} `{text}`", self.quoted(ty));
        let diagnostic = Diagnostic::error(Code::UnknownField, field.span, message);
        self.report(match self.module.types.as_struct(ty) {
            Some(data) => diagnostic
                .with_label(data.span, "declared here")
                .with_suggestion(text, data.members.iter().map(|member| member.name.as_str())),
            None => diagnostic,
        })
    }

    fn swizzle(&mut self, base: Operand, vector: Numeric, field: Name) -> Checked<Operand> {
        let Some(mut components) = parse_swizzle(self.text(field.symbol), vector.rows) else {
            return Err(self.unknown_field(vector.ty(), field));
        };
        if vector.is_scalar() {
            self.require(PACK_420, field.span, "a swizzle of a scalar")?;
        }
        match base {
            Operand::Place(_) if vector.is_scalar() && components.len() == 1 => Ok(base),
            Operand::Place(mut place) if vector.is_vector() => {
                if !place.swizzle.is_empty() {
                    components.iter_mut().for_each(|component| *component = place.swizzle[usize::from(*component)]);
                }
                place.ty = Type::vector(vector.scalar, components.len() as u32);
                if let [component] = components[..] {
                    place.indices.push(self.module.literal(Scalar::I32, component.into()));
                    components.clear();
                }
                place.swizzle = components;
                Ok(Operand::Place(place))
            }
            _ => {
                let value = self.value_of(&base, field.span)?;
                Ok(Operand::Value(self.at(field.span).swizzle(value, &components)))
            }
        }
    }

    pub(super) fn length(&mut self, base: ExprId, span: Span) -> Checked<Value> {
        let base = self.expression(base)?;
        let ty = self.operand_type(&base);
        let length = match (self.module.types.kind(ty), base) {
            (TypeKind::Numeric(numeric), _) if !numeric.is_scalar() => {
                self.module.constant(Type::I32, outer_size(numeric))
            }
            (TypeKind::Array { length: Length::Fixed(count), .. }, _) => self.module.constant(Type::I32, count),
            (TypeKind::Array { length: Length::Specialized { value, .. }, .. }, _) => value,
            (TypeKind::Array { .. }, Operand::Place(mut place))
                if place.space == Space::Storage && !place.indices.is_empty() =>
            {
                place.indices.pop();
                let block = self.at(span).access(place.root, &place.indices, place.non_uniform);
                self.at(span).push(Op::ArrayLength, Type::U32, &[block])
            }
            (TypeKind::Array { .. }, _) => {
                return Err(self.error(Code::ArraySize, span, "this array's length is not known"));
            }
            _ => return Err(self.error(Code::Operands, span, format!("{} has no `length()`", self.quoted(ty)))),
        };
        Ok(self.at(span).convert(length, Scalar::I32))
    }
}

/// The components of a vector, or the columns of a matrix.
fn outer_size(numeric: Numeric) -> u32 {
    if numeric.is_matrix() { numeric.columns } else { numeric.rows }
}

fn parse_swizzle(text: &str, size: u32) -> Option<Swizzle> {
    let letters = [b"xyzw", b"rgba", b"stpq"].into_iter().find(|letters| letters.contains(&text.as_bytes()[0]))?;
    let mut components = Swizzle::new();
    for letter in text.bytes() {
        components.push(letters[..size as usize].iter().position(|&it| it == letter)? as u8);
    }
    (components.len() <= 4).then_some(components)
}
