//! Constant expressions, and those that depend on specialization constants.

use rustc_hash::{FxHashMap, FxHashSet};
use texelc_grammar::ast::ExprId;
use texelc_ir::{Builder, Length, Math, Name, Op, Span, SpecConstant, Type, Value, Values};
use texelc_source::Code;

use crate::ConstantKey;
use crate::checker::{Checked, Checker};

#[derive(Default)]
pub struct Specialization {
    /// Each specialization constant and expression of them, with its value under the defaults.
    defaults: FxHashMap<Value, Value>,
    /// Equal expressions are one value, so that arrays sized by them have one type.
    expressions: FxHashMap<(Op, Type, Values), Value>,
    /// The `const` globals that depend on them in ways that only run-time code can compute.
    pub computed: FxHashSet<Value>,
    /// Values that have turned out to be no such expression, so that a chain of them is not walked at each link.
    refused: FxHashSet<Value>,
    /// Whether the expression being checked would rather be a constant than be quick.
    pub wanted: bool,
}

impl Checker<'_> {
    /// Checks something that may be a constant expression. If it is, it leaves no instruction behind.
    pub fn maybe_constant(&mut self, check: impl FnOnce(&mut Self) -> Checked<Value>) -> Checked<Value> {
        let position = self.position();
        let outer = std::mem::replace(&mut self.specialization.wanted, !self.specialization.defaults.is_empty());
        let value = check(self);
        self.specialization.wanted = outer;
        let value = value?;
        let Some(constant) = self.as_constant(value) else { return Ok(value) };
        if self.instructions_since(position).iter().all(|&it| !self.module[it].op.has_effects()) {
            self.drop_since(position);
        }
        Ok(constant)
    }

    /// The value of an integer expression that must be known now.
    pub fn constant_integer(&mut self, expression: ExprId) -> Checked<i64> {
        let value = self.value(expression)?;
        self.known_integer(value, self.ast[expression].span)
    }

    pub fn known_integer(&mut self, value: Value, span: Span) -> Checked<i64> {
        self.check_integer(value, span)?;
        self.module.integer(value).ok_or_else(|| {
            let message = match self.as_constant(value) {
                Some(_) => "this must be known when compiling, so it cannot depend on a specialization constant",
                None => "this must be known when compiling, so it can use only `const` variables",
            };
            self.error(Code::NotConstant, span, message)
        })
    }

    pub fn array_length(&mut self, size: ExprId) -> Checked<Length> {
        let span = self.ast[size].span;
        let value = self.maybe_constant(|this| this.value(size))?;
        let default = self.specialization.defaults.get(&value).copied();
        let count = self.known_integer(default.unwrap_or(value), span)?;
        match (u32::try_from(count), default) {
            (Ok(count @ 1..), None) => Ok(Length::Fixed(count)),
            (Ok(count @ 1..), Some(_)) => Ok(Length::Specialized { value, default: count }),
            _ => Err(self.error(Code::ArraySize, span, format!("an array cannot have {count} elements"))),
        }
    }

    /// Whether `value` is a constant or a specialization constant as it stands.
    pub fn is_constant(&self, value: Value) -> bool {
        self.module.is_constant(value) || self.specialization.defaults.contains_key(&value)
    }

    /// `value` as a constant or a specialization constant, if it is computed from those alone.
    pub fn as_constant(&mut self, value: Value) -> Option<Value> {
        if self.is_constant(value) {
            return Some(value);
        }
        if self.specialization.defaults.is_empty() {
            return None;
        }
        let Some(instructions) = self.specializable_instructions(value) else {
            self.specialization.refused.insert(value);
            return None;
        };
        let mut copies = FxHashMap::default();
        for instruction in instructions {
            let operands = self.module.operands(instruction).iter().map(|it| *copies.get(it).unwrap_or(it)).collect();
            let data = self.module[instruction];
            copies.insert(instruction, self.specialized(data.op, data.ty, operands, data.span));
        }
        Some(copies[&value])
    }

    /// The instructions that compute `value`, in order, if a specialization constant can stand for each.
    fn specializable_instructions(&self, value: Value) -> Option<Vec<Value>> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![value]);
        while let Some(next) = pending.pop() {
            if !self.is_constant(next) && found.insert(next) {
                if !self.can_specialize(next) || self.specialization.refused.contains(&next) {
                    return None;
                }
                pending.extend(self.module.operands(next));
            }
        }
        let mut instructions: Vec<_> = found.into_iter().collect();
        instructions.sort_unstable();
        Some(instructions)
    }

    /// GLSL 4.60 §4.11: integer and `bool` operators, conversions within a kind, and making and taking composites.
    fn can_specialize(&self, instruction: Value) -> bool {
        use Math::*;
        let is_float = |value: Value| self.ty(value).numeric().is_some_and(|it| it.scalar.is_float());
        let operand_is_float = || is_float(self.module.operands(instruction)[0]);
        match self.module[instruction].op {
            Op::Construct | Op::Extract(_) | Op::Shuffle(_) => true,
            Op::Convert => is_float(instruction) == operand_is_float(),
            Op::Math { op, .. } => {
                let is_arithmetic = matches!(op, Neg | Add | Sub | Mul | Div | Mod | ShiftLeft | ShiftRight);
                let is_logic = matches!(op, Not | And | Or | Xor | Select);
                let is_comparison = matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual);
                (is_arithmetic || is_logic || is_comparison) && !operand_is_float()
            }
            _ => false,
        }
    }

    /// The specialization constant that is `op` on `operands`, which are constants of either sort.
    pub fn specialized(&mut self, op: Op, ty: Type, mut operands: Values, span: Span) -> Value {
        if op == Op::Construct && ty.is_vector() {
            operands = operands.into_iter().flat_map(|part| self.specialized_components(part, span)).collect();
        }
        let key = (op, ty, operands);
        if let Some(&known) = self.specialization.expressions.get(&key) {
            return known;
        }
        let defaults: Values = key.2.iter().map(|it| *self.specialization.defaults.get(it).unwrap_or(it)).collect();
        let block = self.module.specialized;
        let mut builder = Builder { module: &mut self.module, block, span };
        let (default, value) = (builder.emit(op, ty, &defaults), builder.emit(op, ty, &key.2));
        if value != default {
            self.specialization.defaults.insert(value, default);
        }
        self.specialization.expressions.insert(key, value);
        value
    }

    fn specialized_components(&mut self, part: Value, span: Span) -> Values {
        let shape = self.ty(part).shape();
        if shape.is_scalar() {
            return Values::from_slice(&[part]);
        }
        let scalar = Type::scalar(shape.scalar);
        (0..shape.rows)
            .map(|index| self.specialized(Op::Extract(index), scalar, Values::from_slice(&[part]), span))
            .collect()
    }

    /// Declares a specialization constant, or the constant that it is frozen to.
    pub fn spec_constant(&mut self, id: u32, name: Name, default: Value, span: Span) -> Value {
        let ty = self.ty(default);
        let value = if let Some(overrides) = self.options.specialization {
            // A group size can share its id with a named constant, and must follow it.
            let has_name = |wanted: &str| {
                name == wanted || self.module.spec_constants.iter().any(|it| it.id == id && it.name == wanted)
            };
            let given = overrides.iter().rfind(|it| match &it.constant {
                ConstantKey::Id(wanted) => *wanted == id,
                ConstantKey::Name(wanted) => has_name(wanted),
            });
            given.map_or(default, |given| self.module.constant(ty, given.value))
        } else {
            let value = self.module.add_value(Op::SpecConstant, ty, &[default], span);
            self.specialization.defaults.insert(value, default);
            value
        };
        self.module.spec_constants.push(SpecConstant { id, name, value });
        value
    }

    /// Whether any specialization constant has become an ordinary one, which can no longer be told from the others.
    pub fn has_frozen_constants(&self) -> bool {
        self.options.specialization.is_some() && !self.module.spec_constants.is_empty()
    }

    /// Whether the instructions since `position` compute from constants of either sort alone.
    pub fn computes_from_constants(&self, position: usize) -> bool {
        self.instructions_since(position).iter().all(|&instruction| match self.module[instruction].op {
            Op::Load(_) => {
                let root = self.module.root(self.module.operands(instruction)[0]).0;
                self.module[root].op == Op::Local || self.specialization.computed.contains(&root)
            }
            // Indexing and comparing go through temporaries, and `?:` may branch.
            Op::Local | Op::Store(_) | Op::Control(_) => !self.specialization.defaults.is_empty(),
            op => op.is_pure(),
        })
    }
}
