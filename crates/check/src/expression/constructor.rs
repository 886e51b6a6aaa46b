//! Constructors (GLSL 4.60 §5.4).

use texelc_grammar::ast::{ExprId, List};
use texelc_ir::{Builder, ImageClass, ImageType, Numeric, Op, Scalar, Space, Span, Type, TypeKind, Value, Values};
use texelc_source::Code;

use super::{Operand, Place};
use crate::availability::VULKAN;
use crate::checker::{Checked, Checker, Reported};

impl Checker<'_> {
    pub fn construct(&mut self, ty: Type, arguments: List<ExprId>, span: Span) -> Checked<Operand> {
        let value = match self.module.types.kind(ty) {
            TypeKind::Numeric(target) => self.construct_numeric(target, arguments, span),
            TypeKind::Struct(_) => self.aggregate(ty, arguments, span),
            TypeKind::Reference(_) => self.construct_reference(ty, arguments, span),
            TypeKind::Image(image) if matches!(image.class, ImageClass::Combined | ImageClass::Shadow) => {
                return self.combine_sampler(ty, image, arguments, span).map(Operand::Place);
            }
            _ => Err(self.cannot_construct(ty, span, "it has no constructor")),
        };
        value.map(Operand::Value)
    }

    pub(super) fn cannot_construct(&mut self, ty: Type, span: Span, reason: &str) -> Reported {
        self.error(Code::Constructor, span, format!("cannot construct {}: {reason}", self.quoted(ty)))
    }

    fn construct_numeric(&mut self, target: Numeric, arguments: List<ExprId>, span: Span) -> Checked<Value> {
        let mut values = Values::new();
        for &argument in &self.ast[arguments] {
            let value = self.value(argument)?;
            if self.ty(value).numeric().is_none() {
                return self.construct_from_reference(target.ty(), value, arguments.len(), self.ast[argument].span);
            }
            values.push(value);
        }
        match values[..] {
            [only] if self.ty(only).is_scalar() => {
                let scalar = self.convert_explicitly(only, target.scalar, span);
                Ok(if target.is_matrix() {
                    diagonal(&mut self.at(span), target, scalar)
                } else {
                    self.at(span).splat(scalar, target.rows)
                })
            }
            [only] if self.ty(only).is_matrix() && target.is_matrix() => Ok(resize(&mut self.at(span), target, only)),
            _ if target.is_matrix() && values.iter().any(|&value| self.ty(value).is_matrix()) => {
                Err(self.cannot_construct(target.ty(), span, "a matrix must be the only argument"))
            }
            _ => {
                let pieces = self.leading_components(target, &values, span)?;
                Ok(assemble(&mut self.at(span), target, pieces))
            }
        }
    }

    /// Scalars and vectors of the target's scalar type, with exactly its number of components among them.
    fn leading_components(&mut self, target: Numeric, values: &[Value], span: Span) -> Checked<Values> {
        let (mut pieces, mut missing) = (Values::new(), target.components());
        for &value in values {
            if missing == 0 {
                return Err(self.cannot_construct(target.ty(), span, "there are too many arguments"));
            }
            let shape = self.ty(value).shape();
            for column in 0..shape.columns.min(missing.div_ceil(shape.rows)) {
                let mut piece = if shape.is_matrix() { self.at(span).extract(value, column) } else { value };
                if shape.rows > missing {
                    piece = self.at(span).truncate(piece, missing);
                }
                missing = missing.saturating_sub(shape.rows);
                pieces.push(self.convert_explicitly(piece, target.scalar, span));
            }
        }
        if missing > 0 {
            let reason =
                format!("it has {} components, and {} are given", target.components(), target.components() - missing);
            return Err(self.cannot_construct(target.ty(), span, &reason));
        }
        Ok(pieces)
    }

    #[inline]
    fn convert_explicitly(&mut self, value: Value, scalar: Scalar, span: Span) -> Value {
        let ty = self.ty(value).with_scalar(scalar);
        if ty == self.ty(value) || scalar.bits() >= 32 || self.has_arithmetic(scalar) {
            return self.at(span).convert(value, scalar);
        }
        // A device that can only store this type cannot have constants of it, so nothing may fold.
        self.at(span).push(Op::Convert, ty, &[value])
    }

    /// `sampler2D(texture, sampler)`
    fn combine_sampler(&mut self, ty: Type, image: ImageType, arguments: List<ExprId>, span: Span) -> Checked<Place> {
        self.require(VULKAN, span, "a sampler's constructor")?;
        let texture_type = ImageType { class: ImageClass::Texture, ..image };
        let reason = format!("it takes a `{texture_type}` and a `sampler`");
        let &[texture, sampler] = &self.ast[arguments] else { return Err(self.cannot_construct(ty, span, &reason)) };
        let operands = (self.expression(texture)?, self.expression(sampler)?);
        let types = &self.module.types;
        match operands {
            (Operand::Place(texture), Operand::Place(sampler))
                if types.as_image(texture.ty) == Some(texture_type)
                    && matches!(types.kind(sampler.ty), TypeKind::Sampler { .. }) =>
            {
                let pointers = [self.pointer(&texture, span), self.pointer(&sampler, span)];
                let pointer_type = self.module.types.pointer(ty, Space::Handle);
                let combined = self.at(span).push(Op::CombineSampler, pointer_type, &pointers);
                Ok(self.whole(combined))
            }
            _ => Err(self.cannot_construct(ty, span, &reason)),
        }
    }
}

/// A vector or matrix from scalars and vectors that hold its components in order.
fn assemble(builder: &mut Builder, target: Numeric, mut pieces: Values) -> Value {
    if target.is_matrix() && pieces.iter().any(|&piece| builder.ty(piece) != target.column()) {
        let scalars: Vec<_> = pieces.iter().flat_map(|&piece| builder.parts(piece)).collect();
        pieces =
            scalars.chunks(target.rows as usize).map(|column| builder.construct(target.column(), column)).collect();
    }
    builder.construct(target.ty(), &pieces)
}

fn diagonal(builder: &mut Builder, target: Numeric, scalar: Value) -> Value {
    let zero = builder.constant_like(scalar, 0);
    let component = |index| if index / target.rows == index % target.rows { scalar } else { zero };
    assemble(builder, target, (0..target.components()).map(component).collect())
}

/// The overlapping part of `matrix`, and the identity elsewhere.
fn resize(builder: &mut Builder, target: Numeric, matrix: Value) -> Value {
    let matrix = builder.convert(matrix, target.scalar);
    let source = builder.ty(matrix).shape();
    if source == target {
        return matrix;
    }
    let mut columns = Values::new();
    for column in 0..target.columns {
        let mut pieces = Values::new();
        let kept = if column < source.columns { source.rows.min(target.rows) } else { 0 };
        if kept > 0 {
            let whole = builder.extract(matrix, column);
            pieces.push(builder.truncate(whole, kept));
        }
        pieces.extend((kept..target.rows).map(|row| builder.constant(Type::scalar(target.scalar), row == column)));
        columns.push(builder.construct(target.column(), &pieces));
    }
    builder.construct(target.ty(), &columns)
}
