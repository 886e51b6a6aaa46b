//! `highp`, `mediump` and `lowp`, and their defaults.

use texelc_grammar::ast::TypeId;
use texelc_ir::{ImageClass, ImageShape, ImageType, Scalar, Span, Stage, Type, TypeKind};
use texelc_source::{Code, Diagnostic};

use crate::checker::{Checked, Checker};
use crate::qualifier::{Kinds, Written};

impl Checker<'_> {
    /// `precision mediump float;`
    pub fn default_precision(&mut self, relaxed: bool, id: TypeId) -> Checked<()> {
        let ty = self.type_specifier(id)?;
        let message = "a default precision is for `float`, `int` or an opaque type";
        self.ensure(self.precision_class(ty) == Some(ty), Code::Precision, self.ast[id].span, message)?;
        self.scopes.set_precision(ty, relaxed);
        Ok(())
    }

    /// Whether a declaration's precision is below `highp`. In ES, some types must be given a precision.
    #[inline]
    pub fn is_relaxed(&mut self, ty: Type, written: &Written, span: Span) -> Checked<bool> {
        if !written.has(Kinds::PRECISION) && !self.environment.version.es {
            return Ok(false);
        }
        let Some(class) = self.precision_class(ty) else {
            let is_number = self.module.types.innermost(ty).numeric().is_some_and(|it| it.scalar != Scalar::Bool);
            let message = "only numbers and opaque types have a precision";
            return self
                .ensure(is_number || !written.has(Kinds::PRECISION), Code::Precision, span, message)
                .map(|()| false);
        };
        let stated = self.scopes.precision(class);
        let own = written.has(Kinds::PRECISION).then(|| written.has(Kinds::RELAXED));
        own.or(stated).or(self.predeclared_precision(class)).ok_or_else(|| {
            let name = self.module.types.display(class).to_string();
            let diagnostic =
                Diagnostic::error(Code::Precision, span, format!("`{name}` has no default precision here"));
            self.report(
                diagnostic.with_help(format!("write `highp` before the type, or add `precision highp {name};`")),
            )
        })
    }

    /// The type whose default precision applies to `ty`.
    fn precision_class(&self, ty: Type) -> Option<Type> {
        let ty = self.module.types.innermost(ty);
        match self.module.types.kind(ty) {
            TypeKind::Numeric(numeric) if numeric.scalar == Scalar::F32 => Some(Type::F32),
            TypeKind::Numeric(numeric) if matches!(numeric.scalar, Scalar::I32 | Scalar::U32) => Some(Type::I32),
            TypeKind::Image(_) | TypeKind::Sampler { .. } | TypeKind::AtomicCounter => Some(ty),
            _ => None,
        }
    }

    /// GLSL ES 3.20 §4.7.4.
    fn predeclared_precision(&self, class: Type) -> Option<bool> {
        use texelc_ir::Dimension::{Cube, D2};
        let is_fragment = self.options.stage == Stage::Fragment;
        match self.module.types.kind(class) {
            TypeKind::Numeric(_) if class == Type::I32 => Some(is_fragment),
            TypeKind::Numeric(_) => (!is_fragment).then_some(false),
            TypeKind::Image(ImageType {
                class: ImageClass::Combined | ImageClass::Texture,
                texel: Scalar::F32,
                shape: ImageShape { dimension: D2 | Cube, arrayed: false, multisampled: false },
                ..
            }) => Some(true),
            TypeKind::Image(_) => None,
            _ => Some(false),
        }
    }
}
