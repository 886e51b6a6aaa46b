//! Pieces of code that several steps of the lowering build.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{
    Atomic, AtomicOp, Builder, ControlKind, Function, FunctionData, Global, Length, Math, Memory, Module, Name, Number,
    Op, Scalar, Scope, Semantics, Space, Span, Storage, Type, Value, Values,
};

use crate::structure::{add_params, add_results};

pub fn operands(builder: &Builder, instruction: Value) -> Values {
    builder.module.operands(instruction).into()
}

/// Gives `value` a name to be printed by, unless it is a constant or has one.
pub fn named(builder: &mut Builder, name: &'static str, value: Value) -> Value {
    if !builder.module.is_constant(value) {
        builder.module.names.entry(value).or_insert(Name::new_static(name));
    }
    value
}

pub fn uint(builder: &mut Builder, number: u32) -> Value {
    builder.constant(Type::U32, number)
}

pub fn always(builder: &mut Builder) -> Value {
    builder.constant(Type::BOOL, true)
}

/// `op`, or the one operand if the other is its `identity`. Most addresses are sums of few terms and many zeros.
fn unless_identity(builder: &mut Builder, op: Math, identity: Number, x: Value, y: Value) -> Value {
    let identity = builder.constant_like(x, identity);
    match (x == identity, y == identity) {
        (true, _) => y,
        (_, true) => x,
        _ => builder.math(op, &[x, y]),
    }
}

pub fn and(builder: &mut Builder, x: Value, y: Value) -> Value {
    unless_identity(builder, Math::And, true.into(), x, y)
}

/// For integers, like the next.
pub fn add(builder: &mut Builder, x: Value, y: Value) -> Value {
    unless_identity(builder, Math::Add, 0.into(), x, y)
}

pub fn multiply(builder: &mut Builder, x: Value, y: Value) -> Value {
    unless_identity(builder, Math::Mul, 1.into(), x, y)
}

/// `base + index * stride`
pub fn step(builder: &mut Builder, base: Value, index: Value, stride: u32) -> Value {
    let stride = uint(builder, stride);
    let distance = multiply(builder, index, stride);
    add(builder, base, distance)
}

/// Chooses between scalars or vectors by one `bool`.
pub fn select(builder: &mut Builder, condition: Value, then: Value, otherwise: Value) -> Value {
    let conditions = builder.splat(condition, builder.ty(then).shape().rows);
    builder.math(Math::Select, &[conditions, then, otherwise])
}

/// An index of any integer type as a `uint` that is too large for every array if the index is negative or huge.
pub fn unsigned_index(builder: &mut Builder, index: Value) -> Value {
    if builder.ty(index).shape().scalar.bits() < 64 {
        return builder.convert(index, Scalar::U32);
    }
    let unsigned = builder.convert(index, Scalar::U64);
    let saturated = builder.math_with(Math::Min, unsigned, u32::MAX);
    builder.convert(saturated, Scalar::U32)
}

/// Appends a loop over the values `first`. `body` gives their next values, and leaves by `Break` with their last.
pub fn repeat(builder: &mut Builder, first: &[Value], body: impl FnOnce(&mut Builder, &[Value]) -> Values) -> Values {
    let types: Vec<Type> = first.iter().map(|&value| builder.ty(value)).collect();
    let arms = [builder.module.add_block(), builder.module.add_block()];
    let [current, next] = arms.map(|arm| add_params(builder.module, arm, &types));
    builder.within(arms[0], |builder| {
        let values = body(builder, &current);
        builder.effect(Op::Continue, &values);
    });
    builder.within(arms[1], |builder| builder.effect(Op::Yield, &next));
    let control = builder.control(ControlKind::Loop, first, &arms);
    add_results(builder.module, control, &types)
}

/// What `compute` gives if `condition` holds, and zero otherwise.
pub fn or_zero(
    builder: &mut Builder,
    condition: Value,
    ty: Type,
    compute: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    if condition == always(builder) {
        return compute(builder);
    }
    let zero = builder.module.zero(ty);
    builder.if_else(condition, |builder| smallvec![compute(builder)], |_| smallvec![zero])[0]
}

pub const WORKGROUP_BARRIER: Op = Op::Barrier {
    execution: Some(Scope::Workgroup),
    memory: Scope::Workgroup,
    semantics: Semantics::acquire_release(Storage::SHARED),
};

/// Adds a global that is an array of scalars: of `bytes` bytes, or of as many as are bound.
pub fn add_memory(module: &mut Module, name: Name, scalar: Scalar, space: Space, bytes: Option<u32>) -> Global {
    let length = bytes.map_or(Length::Runtime, |bytes| Length::Fixed(bytes.div_ceil(scalar.bytes())));
    let ty = module.types.array(Type::scalar(scalar), length);
    module.add_global(name, ty, space, Span::NONE)
}

/// The value that the host passes for `global`.
pub fn argument(builder: &mut Builder, global: Global) -> Value {
    let (ty, pointer) = (builder.module[global].ty, builder.module[global].pointer);
    builder.push(Op::Kernel(KernelOp::Argument), ty, &[pointer])
}

/// The first three operands of a [`KernelOp`] on a memory, and how the memory is to be accessed.
#[derive(Clone, Copy)]
pub struct Place {
    pub memory: Global,
    pub index: Value,
    pub guard: Value,
    pub access: Memory,
    /// A power of two that the address in bytes is a multiple of.
    pub alignment: u32,
}

impl Place {
    /// A scalar that is known to be in range.
    pub fn unchecked(builder: &mut Builder, memory: Global, index: Value) -> Place {
        Place { memory, index, guard: always(builder), access: Memory::PLAIN, alignment: 1 }
    }

    pub fn load(self, builder: &mut Builder, ty: Type) -> Value {
        self.push(builder, KernelOp::Load { memory: self.access, aligned: self.aligns(ty) }, ty, &[])
    }

    pub fn store(self, builder: &mut Builder, value: Value) -> Value {
        let op = KernelOp::Store { memory: self.access, aligned: self.aligns(builder.ty(value)) };
        self.push(builder, op, Type::VOID, &[value])
    }

    /// One relaxed atomic on an integer of type `ty`.
    pub fn atomic(self, builder: &mut Builder, op: AtomicOp, ty: Type, data: &[Value]) -> Value {
        let atomic = Atomic { volatile: self.access.volatile, ..Atomic::relaxed(op) };
        self.push(builder, KernelOp::Atomic(atomic), if op == AtomicOp::Store { Type::VOID } else { ty }, data)
    }

    fn aligns(self, ty: Type) -> bool {
        self.alignment.is_multiple_of(ty.shape().scalar.bytes() * ty.shape().rows)
    }

    fn push(self, builder: &mut Builder, op: KernelOp, ty: Type, data: &[Value]) -> Value {
        let place = [builder.module[self.memory].pointer, self.index, self.guard];
        builder.push(Op::Kernel(op), ty, &place.iter().chain(data).copied().collect::<Values>())
    }
}

/// Functions that stand for operations, each built at its first use. They keep a kernel short and readable.
pub struct Helpers<Key>(FxHashMap<Key, Function>);

impl<Key: Eq + Hash> Helpers<Key> {
    pub fn new() -> Self {
        Helpers(FxHashMap::default())
    }

    /// Calls the function for `key`. If it is new, `define` makes its result out of its parameters.
    pub fn call(
        &mut self,
        builder: &mut Builder,
        key: Key,
        (name, result): (&str, Type),
        arguments: &[Value],
        define: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Value {
        let function = *self.0.entry(key).or_insert_with(|| {
            let body = builder.module.add_block();
            let params: Values =
                arguments.iter().map(|&value| builder.module.add_param(body, builder.ty(value))).collect();
            builder.within(body, |builder| {
                let value = [define(builder, &params)];
                builder.effect(Op::Return, if result == Type::VOID { &[] } else { &value });
            });
            builder.module.functions.push(FunctionData { name: name.into(), result, body, span: builder.span })
        });
        builder.push(Op::Call(function), result, arguments)
    }
}
