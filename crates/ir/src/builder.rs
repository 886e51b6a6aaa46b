//! Appends instructions to a block, and folds those on constants.

use smallvec::smallvec;

use crate::{
    Block, Control, ControlData, ControlKind, Math, Memory, Module, Number, Op, Pointer, Scalar, Space, Span, Type,
    TypeKind, Value, Values, fold,
};

/// Appends instructions to a block of a module.
pub struct Builder<'m> {
    pub module: &'m mut Module,
    /// Where instructions go.
    pub block: Block,
    /// The source that they come from.
    pub span: Span,
}

impl<'m> Builder<'m> {
    /// A builder whose instructions come from no place in the source.
    pub fn new(module: &'m mut Module, block: Block) -> Builder<'m> {
        Builder { module, block, span: Span::NONE }
    }

    /// A value's type.
    pub fn ty(&self, value: Value) -> Type {
        self.module[value].ty
    }

    /// Appends an instruction as it is.
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = self.module.add_value(op, ty, operands, self.span);
        self.module[self.block].body.push(value);
        value
    }

    /// Appends an instruction, unless its operands are constants and so is its result.
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if op.is_pure()
            && operands.iter().all(|&operand| self.module.is_constant(operand))
            && let Some(constant) = fold::evaluate(self, op, ty, operands)
        {
            return constant;
        }
        self.push(op, ty, operands)
    }

    /// Appends an instruction that has no result, such as an exit.
    pub fn effect(&mut self, op: Op, operands: &[Value]) -> Value {
        self.push(op, Type::VOID, operands)
    }

    /// See [`Module::constant`].
    pub fn constant(&mut self, ty: Type, number: impl Into<Number>) -> Value {
        self.module.constant(ty, number)
    }

    /// The constant of `like`'s type with `number` in every component.
    pub fn constant_like(&mut self, like: Value, number: impl Into<Number>) -> Value {
        self.module.constant(self.ty(like), number)
    }

    /// Appends `op`, with the type that its operands imply.
    pub fn math(&mut self, op: Math, operands: &[Value]) -> Value {
        let ty = op.result_type(self.ty(operands[0]), self.ty(operands[operands.len() - 1]));
        self.emit(Op::math(op), ty, operands)
    }

    /// `op` on `value` and a constant of the same type.
    pub fn math_with(&mut self, op: Math, value: Value, number: impl Into<Number>) -> Value {
        let constant = self.constant_like(value, number);
        self.math(op, &[value, constant])
    }

    /// Converts each component of a scalar, vector or matrix.
    pub fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = self.ty(value).with_scalar(scalar);
        if ty == self.ty(value) {
            value
        } else if ty.is_matrix() {
            let columns: Values = self.parts(value).into_iter().map(|column| self.convert(column, scalar)).collect();
            self.construct(ty, &columns)
        } else {
            self.emit(Op::Convert, ty, &[value])
        }
    }

    /// The same bits as a `ty`.
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if ty == self.ty(value) { value } else { self.emit(Op::Bitcast, ty, &[value]) }
    }

    /// A composite of `parts`. A single part that already has the type is returned as it is.
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        match parts {
            &[whole] if self.ty(whole) == ty => whole,
            _ => self.emit(Op::Construct, ty, parts),
        }
    }

    /// A vector with `scalar` in each of its `size` components.
    pub fn splat(&mut self, scalar: Value, size: u32) -> Value {
        let ty = Type::vector(self.ty(scalar).shape().scalar, size);
        self.construct(ty, &Values::from_elem(scalar, size as usize))
    }

    /// A part of a composite. A scalar counts as its own only part.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        if self.ty(composite).is_scalar() {
            return composite;
        }
        let ty = self.module.types.part(self.ty(composite), index);
        self.emit(Op::Extract(index), ty, &[composite])
    }

    /// Every part of a composite. A scalar counts as its own only part.
    pub fn parts(&mut self, composite: Value) -> Values {
        let count = self.module.types.part_count(self.ty(composite)).unwrap_or(1);
        (0..count).map(|index| self.extract(composite, index)).collect()
    }

    /// One to four components of a vector or scalar.
    pub fn swizzle(&mut self, vector: Value, components: &[u8]) -> Value {
        let shape = self.ty(vector).shape();
        let size = components.len() as u32;
        if shape.is_scalar() {
            self.splat(vector, size)
        } else if let &[component] = components {
            self.extract(vector, component.into())
        } else if components.iter().copied().eq(0..shape.rows as u8) {
            vector
        } else {
            let mut padded = [0; 4];
            padded[..components.len()].copy_from_slice(components);
            self.emit(Op::Shuffle(padded), Type::vector(shape.scalar, size), &[vector, vector])
        }
    }

    /// The first `size` components of a vector.
    pub fn truncate(&mut self, vector: Value, size: u32) -> Value {
        self.swizzle(vector, &[0, 1, 2, 3][..size as usize])
    }

    /// The pointer to a new variable of the current block.
    pub fn local(&mut self, ty: Type) -> Value {
        let pointer = self.module.types.pointer(ty, Space::Function);
        self.push(Op::Local, pointer, &[])
    }

    /// The pointer to a part of what `base` points to. If `base` is an access itself, the two are joined.
    pub fn access(&mut self, base: Value, indices: &[Value], non_uniform: bool) -> Value {
        if indices.is_empty() && !non_uniform {
            return base;
        }
        let pointer = indices.iter().fold(self.module.pointer_type(base), |outer, &index| self.step_into(outer, index));
        let ty = self.module.types.intern(TypeKind::Pointer(pointer));
        let non_uniform = non_uniform || self.module[base].op == Op::Access { non_uniform: true };
        let (root, earlier) = self.module.root(base);
        let operands: Values = [root].iter().chain(earlier).chain(indices).copied().collect();
        self.push(Op::Access { non_uniform }, ty, &operands)
    }

    fn step_into(&self, outer: Pointer, index: Value) -> Pointer {
        let types = &self.module.types;
        let Some(data) = types.as_struct(outer.pointee) else {
            return Pointer { pointee: types.part(outer.pointee, 0), ..outer };
        };
        let member = &data.members[self.module.integer(index).expect("a member's index is constant") as usize];
        Pointer { pointee: member.ty, layout: member.placement.map(|(_, own)| own).or(outer.layout), ..outer }
    }

    /// Appends a load that is neither coherent nor volatile.
    pub fn load(&mut self, pointer: Value) -> Value {
        let ty = self.module.pointer_type(pointer).pointee;
        self.push(Op::Load(Memory::PLAIN), ty, &[pointer])
    }

    /// Appends a store that is neither coherent nor volatile.
    pub fn store(&mut self, pointer: Value, value: Value) {
        self.effect(Op::Store(Memory::PLAIN), &[pointer, value]);
    }

    /// Runs `build` with instructions going to `block`.
    pub fn within<T>(&mut self, block: Block, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.block, block);
        let result = build(self);
        self.block = outer;
        result
    }

    /// Appends a construct, with no results yet.
    pub fn control(&mut self, kind: ControlKind, operands: &[Value], arms: &[Block]) -> Control {
        let control =
            self.module.controls.push(ControlData { kind, arms: arms.into(), results: Vec::new(), hint: None });
        self.effect(Op::Control(control), operands);
        control
    }

    /// Appends an `if` and gives its results. An arm that has not ended in an exit yields what its closure returns.
    pub fn if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Values,
        otherwise: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        let arms = [self.module.add_block(), self.module.add_block()];
        let yielded = [self.within(arms[0], then), self.within(arms[1], otherwise)];
        let control = self.control(ControlKind::If, &[condition], &arms);
        for (arm, values) in arms.into_iter().zip(&yielded) {
            if self.module.exit(arm).is_none() {
                self.within(arm, |builder| builder.effect(Op::Yield, values));
            }
        }
        let model = if yielded[0].is_empty() { &yielded[1] } else { &yielded[0] };
        model.iter().map(|&value| self.module.add_result(control, self.module[value].ty)).collect()
    }

    /// Appends an `if` without an `else` or results.
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let then = |builder: &mut Self| {
            then(builder);
            smallvec![]
        };
        self.if_else(condition, then, |_| smallvec![]);
    }
}
