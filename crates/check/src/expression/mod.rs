//! Expressions.

mod access;
mod compare;
mod conditional;
mod constructor;
mod conversion;
mod initialiser;
mod operator;
mod place;
mod reference;
mod select;

use smallvec::SmallVec;
use texelc_grammar::ast::{BinaryOp, ExprId, ExprKind, FloatType, IntegerType, Name};
use texelc_ir::{Scalar, Span, Type, Value};
use texelc_source::Code;
use texelc_stdlib::Builtin;

pub use access::Access;
pub use conversion::Distance;
pub use operator::componentwise;
pub use place::Place;

use crate::checker::{Checked, Checker, Reported};
use crate::scope::Entity;

/// What an expression gives. A place is not read until its user asks for its value.
#[derive(Clone, Debug)]
pub enum Operand {
    Value(Value),
    Place(Place),
}

/// Tells which indices `nonuniformEXT` applies to.
#[derive(Default)]
pub struct NonUniform {
    /// Counts its uses, so a change shows that an expression holds one.
    uses: u32,
    /// Whether one surrounds the expression being checked.
    surrounds: bool,
}

impl Checker<'_> {
    /// Checks an expression, and reads it if it is a place.
    pub fn value(&mut self, id: ExprId) -> Checked<Value> {
        match self.expression(id)? {
            Operand::Value(value) => Ok(value),
            Operand::Place(place) => self.load(&place, Access::Read, self.ast[id].span),
        }
    }

    pub fn value_of(&mut self, operand: &Operand, span: Span) -> Checked<Value> {
        match operand {
            Operand::Value(value) => Ok(*value),
            Operand::Place(place) => self.load(place, Access::Read, span),
        }
    }

    pub fn operand_type(&self, operand: &Operand) -> Type {
        match operand {
            Operand::Value(value) => self.ty(*value),
            Operand::Place(place) => place.ty,
        }
    }

    /// Checks an expression that must be a `bool`.
    pub fn condition(&mut self, id: ExprId) -> Checked<Value> {
        let value = self.value(id)?;
        self.coerce(value, Type::BOOL, self.ast[id].span)
    }

    /// Checks an expression, and appends its instructions to the current block.
    pub fn expression(&mut self, id: ExprId) -> Checked<Operand> {
        let span = self.ast[id].span;
        let literal = match self.ast[id].kind {
            ExprKind::Name(symbol) => return self.named(Name { symbol, span }),
            ExprKind::Bool(value) => self.module.constant(Type::BOOL, value),
            ExprKind::Integer(bits, ty) => self.integer_literal(bits, ty, span)?,
            ExprKind::Float(value, ty) => self.float_literal(value, ty, span)?,
            _ => return self.nested(span, |this| this.compound(id)),
        };
        Ok(Operand::Value(literal))
    }

    fn compound(&mut self, id: ExprId) -> Checked<Operand> {
        let span = self.ast[id].span;
        let value = match self.ast[id].kind {
            ExprKind::Index { base, index } => return self.index(base, index, span),
            ExprKind::Field { base, field } => return self.field(base, field),
            ExprKind::Call { callee, arguments } => return self.call(callee, arguments, span),
            ExprKind::NonUniform(inner) => return self.non_uniform(inner),
            ExprKind::Binary(..) | ExprKind::Sequence(..) => self.chain(id),
            ExprKind::Unary(op, operand) => self.unary(op, operand, span),
            ExprKind::Assign { op, target, value } => self.assignment(op, target, value, span),
            ExprKind::Conditional { condition, accept, reject } => self.conditional(condition, [accept, reject], span),
            ExprKind::Length(base) => self.length(base, span),
            ExprKind::ConstructArray { ty, arguments } => {
                self.type_specifier(ty).and_then(|ty| self.aggregate(ty, arguments, span))
            }
            _ => {
                let message = "a string can only be the first argument of `debugPrintfEXT`";
                Err(self.error(Code::MisplacedType, span, message))
            }
        };
        value.map(Operand::Value)
    }

    /// Binary and comma operators. They nest to the left as deep as a sum is long, so that side takes a loop.
    fn chain(&mut self, id: ExprId) -> Checked<Value> {
        let mut links = SmallVec::<[(Option<BinaryOp>, ExprId, Span); 4]>::new();
        let mut first = id;
        loop {
            let (op, left, right) = match self.ast[first].kind {
                ExprKind::Binary(op, left, right) => (Some(op), left, right),
                ExprKind::Sequence(left, right) => (None, left, right),
                _ => break,
            };
            links.push((op, right, self.ast[first].span));
            first = left;
        }
        let mut result = self.value(first)?;
        for &(op, right, span) in links.iter().rev() {
            self.check_budget(span)?;
            result = match op {
                None => self.value(right)?,
                Some(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr)) => {
                    self.short_circuit(op, result, right, span)?
                }
                Some(op) => {
                    let right = self.value(right)?;
                    self.binary(op, result, right, span)?
                }
            };
        }
        Ok(result)
    }

    pub fn named(&mut self, name: Name) -> Checked<Operand> {
        let Some(declared) = self.scopes.lookup(name.symbol) else { return self.builtin_name(name) };
        match declared.entity {
            Entity::Value(value) => Ok(Operand::Value(value)),
            Entity::Variable(variable) => {
                self.non_uniform.uses += u32::from(variable.non_uniform);
                Ok(Operand::Place(self.place_of(variable, declared.name)))
            }
            Entity::Broken => Err(Reported),
            Entity::Type(_) | Entity::Function => Err(self.not_a_variable(name)),
        }
    }

    fn builtin_name(&mut self, name: Name) -> Checked<Operand> {
        let text = self.text(name.symbol);
        match self.builtin(name.symbol) {
            Some(&Builtin::Variable(variants)) => self.builtin_variable(name, variants),
            Some(&Builtin::Constant(numbers, requirements)) => {
                self.require_all(requirements, name.span, text)?;
                let parts: Vec<_> = numbers.iter().map(|&number| self.module.constant(Type::I32, number)).collect();
                let ty = Type::vector(Scalar::I32, parts.len() as u32);
                Ok(Operand::Value(self.at(name.span).construct(ty, &parts)))
            }
            Some(_) => Err(self.not_a_variable(name)),
            None => Err(self.unknown_name(name, format!("`{text}` is not declared"))),
        }
    }

    fn not_a_variable(&mut self, name: Name) -> Reported {
        self.error(Code::UnknownName, name.span, format!("`{}` is not a variable", self.text(name.symbol)))
    }

    fn integer_literal(&mut self, bits: u64, ty: IntegerType, span: Span) -> Checked<Value> {
        let scalar = match ty {
            IntegerType::Int => Scalar::I32,
            IntegerType::Uint => Scalar::U32,
            IntegerType::Int64 => Scalar::I64,
            IntegerType::Uint64 => Scalar::U64,
            IntegerType::Int16 => Scalar::I16,
            IntegerType::Uint16 => Scalar::U16,
        };
        self.require_arithmetic(scalar, span)?;
        Ok(self.module.literal(scalar, bits))
    }

    fn float_literal(&mut self, value: f64, ty: FloatType, span: Span) -> Checked<Value> {
        let scalar = match ty {
            FloatType::Float => Scalar::F32,
            FloatType::Double => Scalar::F64,
            FloatType::Float16 => Scalar::F16,
        };
        self.require_arithmetic(scalar, span)?;
        Ok(self.module.constant(Type::scalar(scalar), value))
    }

    fn non_uniform(&mut self, inner: ExprId) -> Checked<Operand> {
        self.non_uniform.uses += 1;
        let outer = std::mem::replace(&mut self.non_uniform.surrounds, true);
        let mut result = self.expression(inner);
        self.non_uniform.surrounds = outer;
        if let Ok(Operand::Place(place)) = &mut result {
            // An image parameter may stand for an element of an array.
            place.non_uniform |= place.is_opaque_parameter(&self.module);
        }
        result
    }
}
