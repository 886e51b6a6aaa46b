//! Buffer references: GL_EXT_buffer_reference and its two companions.

use texelc_grammar::Extension;
use texelc_grammar::ast::{BinaryOp, ExprId, List};
use texelc_ir::{Builder, Math, Op, Qualifiers, Scalar, Space, Span, Struct, Type, TypeKind, Value, layout};
use texelc_source::Code;

use super::{Operand, Place};
use crate::checker::{Checked, Checker};
use crate::types::Contents;

const ADDRESS_PAIR: Type = Type::vector(Scalar::U32, 2);

impl Checker<'_> {
    fn referent(&self, value: Value) -> Option<Struct> {
        if let TypeKind::Reference(handle) = self.module.types.kind(self.ty(value)) { Some(handle) } else { None }
    }

    pub(super) fn dereference(&mut self, base: &Operand, handle: Struct, span: Span) -> Checked<Place> {
        let reference = self.value_of(base, span)?;
        let block = self.module.types.intern(TypeKind::Struct(handle));
        let pointer_type = self.module.types.pointer(block, Space::Physical);
        let pointer = self.at(span).push(Op::Dereference, pointer_type, &[reference]);
        let mut place = self.whole(pointer);
        if let Operand::Place(holder) = base {
            // A buffer that holds a reference says nothing about access to what it points to; a variable does.
            let is_variable = matches!(holder.space, Space::Function | Space::Private);
            let memory = Qualifiers { memory: holder.qualifiers.memory, ..Qualifiers::default() };
            (place.qualifiers, place.origin) = (if is_variable { holder.qualifiers } else { memory }, holder.origin);
        }
        Ok(place)
    }

    pub(super) fn construct_reference(&mut self, ty: Type, arguments: List<ExprId>, span: Span) -> Checked<Value> {
        const REASON: &str = "it takes one `uint64_t`, `uvec2` or reference";
        let &[argument] = &self.ast[arguments] else { return Err(self.cannot_construct(ty, span, REASON)) };
        let address = self.value(argument)?;
        match self.ty(address) {
            from if from == ty => return Ok(address),
            ADDRESS_PAIR => {
                self.require_extension(Extension::ExtBufferReferenceUvec2, span, "a reference from a `uvec2`")?
            }
            from if from == Type::U64 || self.referent(address).is_some() => {}
            _ => return Err(self.cannot_construct(ty, span, REASON)),
        }
        Ok(recast(&mut self.at(span), address, ty))
    }

    /// A numeric constructor that met an argument that is no number.
    pub(super) fn construct_from_reference(
        &mut self,
        ty: Type,
        value: Value,
        arguments: usize,
        span: Span,
    ) -> Checked<Value> {
        if self.referent(value).is_none() || arguments != 1 || !matches!(ty, Type::U64 | ADDRESS_PAIR) {
            return Err(self.cannot_construct(ty, span, &format!("{} is no number", self.quoted(self.ty(value)))));
        }
        if ty == ADDRESS_PAIR {
            self.require_extension(Extension::ExtBufferReferenceUvec2, span, "a `uvec2` from a reference")?;
        }
        Ok(recast(&mut self.at(span), value, ty))
    }

    pub(super) fn index_reference(&mut self, base: &Operand, index: Value, span: Span) -> Checked<Operand> {
        let reference = self.value_of(base, span)?;
        self.binary(BinaryOp::Add, reference, index, span).map(Operand::Value)
    }

    /// A reference plus or minus an integer, or minus a reference, in units of its block. `None` for other operands.
    pub(super) fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Checked<Option<Value>> {
        let (left, right) =
            if op == BinaryOp::Add && self.referent(right).is_some() { (right, left) } else { (left, right) };
        let (Some(handle), BinaryOp::Add | BinaryOp::Subtract) = (self.referent(left), op) else { return Ok(None) };
        let (ty, other) = (self.ty(left), self.ty(right));
        let is_difference = op == BinaryOp::Subtract && other == ty;
        if !(is_difference || other.is_scalar() && other.shape().scalar.is_integer()) {
            return Ok(None);
        }
        self.require_extension(Extension::ExtBufferReference2, span, "arithmetic on a reference")?;
        let stride = self.reference_stride(handle, span)?;
        let mut builder = self.at(span);
        let address = recast(&mut builder, left, Type::U64);
        Ok(Some(if is_difference {
            let other = recast(&mut builder, right, Type::U64);
            let bytes = builder.math(Math::Sub, &[address, other]);
            let bytes = builder.convert(bytes, Scalar::I64);
            builder.math_with(Math::Div, bytes, stride)
        } else {
            let count = builder.convert(right, Scalar::U64);
            let bytes = builder.math_with(Math::Mul, count, stride);
            let moved = builder.math(if op == BinaryOp::Add { Math::Add } else { Math::Sub }, &[address, bytes]);
            recast(&mut builder, moved, ty)
        }))
    }

    /// The end of the block's last member, rounded up to its `buffer_reference_align`.
    fn reference_stride(&mut self, handle: Struct, span: Span) -> Checked<u32> {
        let types = &self.module.types;
        let block = types[handle].block.unwrap_or_default();
        let last = block.layout.and_then(|it| layout::members(types, handle, it).last());
        match last.filter(|_| !self.structs.facts[handle].contents.contains(Contents::UNSIZED)) {
            Some(last) => Ok(layout::align_up(last.offset + last.footprint.size, block.reference_alignment)),
            None => Err(self.error(Code::ArraySize, span, "arithmetic on a reference needs a block of known size")),
        }
    }
}

/// Converts among references and addresses. It looks through an earlier conversion, so a constant address stays one.
fn recast(builder: &mut Builder, value: Value, ty: Type) -> Value {
    let source = if builder.module[value].op == Op::Bitcast { builder.module.operands(value)[0] } else { value };
    let is_address = |ty: Type| ty.numeric().is_none() || matches!(ty, Type::U64 | ADDRESS_PAIR);
    match builder.ty(source) {
        from if from == ty => source,
        from => builder.push(Op::Bitcast, ty, &[if is_address(from) { source } else { value }]),
    }
}
