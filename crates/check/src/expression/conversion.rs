//! Implicit conversions (GLSL 4.60 §4.1.10, and the explicit arithmetic types).

use texelc_grammar::{Extension, Version};
use texelc_ir::{Scalar, Span, Type, Value};
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::Requirement;

use crate::checker::{Checked, Checker};

/// The extensions that bring every implicit conversion to a version that lacks some.
const CONVERTING: [Extension; 5] = [
    Extension::ExtShaderImplicitConversions,
    Extension::ExtShaderExplicitArithmeticTypesInt8,
    Extension::ExtShaderExplicitArithmeticTypesInt16,
    Extension::ExtShaderExplicitArithmeticTypesInt32,
    Extension::ExtShaderExplicitArithmeticTypesInt64,
];
const ANY_CONVERSION: [Requirement; 2] = [
    Requirement::since(120, Version::NEVER, &CONVERTING),
    Requirement::extension(Extension::ExtShaderExplicitArithmeticTypesFloat16),
];
const INT_TO_UINT: [Requirement; 2] =
    [Requirement::since(400, Version::NEVER, &CONVERTING), Requirement::extension(Extension::ArbGpuShader5)];

/// How far a conversion is from none. Overloading prefers the nearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Exact,
    Promotion,
    Conversion,
    IntegerToDouble,
}

impl Checker<'_> {
    fn scalar_distance(&self, from: Scalar, to: Scalar) -> Option<Distance> {
        let distance = match (from, to) {
            _ if from == to => return Some(Distance::Exact),
            (Scalar::Bool, _) | (_, Scalar::Bool) => return None,
            _ if from.bits() > to.bits() || from.is_float() && !to.is_float() => return None,
            _ if from.bits() == to.bits() && to.is_signed() => return None,
            (_, Scalar::F64) if from.is_integer() => Distance::IntegerToDouble,
            (_, Scalar::F64 | Scalar::I32) => Distance::Promotion,
            _ => Distance::Conversion,
        };
        let ways = if (from, to) == (Scalar::I32, Scalar::U32) { &INT_TO_UINT } else { &ANY_CONVERSION };
        ways.iter().any(|&way| self.environment.meets(way)).then_some(distance)
    }

    /// How `from` converts implicitly to `to`, if it does.
    #[inline]
    pub fn distance(&self, from: Type, to: Type) -> Option<Distance> {
        if from == to {
            return Some(Distance::Exact);
        }
        let (from, to) =
            from.numeric().zip(to.numeric()).filter(|(a, b)| (a.rows, a.columns) == (b.rows, b.columns))?;
        self.scalar_distance(from.scalar, to.scalar)
    }

    /// Converts the scalar type of one value to that of the other, whichever way is implicit.
    #[inline]
    pub(super) fn balance(&mut self, left: Value, right: Value, span: Span) -> Option<[Value; 2]> {
        let (a, b) = (self.ty(left).numeric()?.scalar, self.ty(right).numeric()?.scalar);
        if a == b {
            Some([left, right])
        } else if self.scalar_distance(b, a).is_some() {
            Some([left, self.at(span).convert(right, a)])
        } else {
            self.scalar_distance(a, b).map(|_| [self.at(span).convert(left, b), right])
        }
    }

    /// Converts `value` implicitly to `to`, or reports that it cannot be.
    #[inline]
    pub fn coerce(&mut self, value: Value, to: Type, span: Span) -> Checked<Value> {
        if self.ty(value) == to { Ok(value) } else { self.convert_implicitly(value, to, span) }
    }

    fn convert_implicitly(&mut self, value: Value, to: Type, span: Span) -> Checked<Value> {
        let from = self.ty(value);
        if self.distance(from, to).is_some() {
            return Ok(self.at(span).convert(value, to.shape().scalar));
        }
        let message = format!("expected {}, found {}", self.quoted(to), self.quoted(from));
        let diagnostic = Diagnostic::error(Code::TypeMismatch, span, message);
        Err(self.report(match from.numeric().zip(to.numeric()) {
            Some((from, to)) if from.is_scalar() || from.components() >= to.components() => {
                diagnostic.with_help(format!("convert it with `{to}(...)`"))
            }
            _ => diagnostic,
        }))
    }

    pub fn check_integer(&mut self, value: Value, span: Span) -> Checked<()> {
        let ty = self.ty(value);
        if ty.is_scalar() && ty.shape().scalar.is_integer() {
            return Ok(());
        }
        Err(self.error(Code::TypeMismatch, span, format!("expected an integer, found {}", self.quoted(ty))))
    }
}
