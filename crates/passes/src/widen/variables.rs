//! Moves the variables that are indexed at run time into flat memories, one for each scalar type in a variable.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use texelc_ir::{Builder, Function, Length, Math, Module, Op, Scalar, Space, Type, TypeKind, Types, Value, Values};

use crate::structure::{LOAD, STORE, add_array, for_each, scalar_count};

pub struct Variables {
    written: FxHashSet<Value>,
    memories: FxHashMap<(Value, Scalar), Value>,
}

impl Variables {
    pub fn new(module: &Module) -> Variables {
        let mut written = FxHashSet::default();
        module.walk(module[module.entry].body, &mut |instruction| {
            if let Op::Store(_) = module[instruction].op {
                written.insert(module.root(module.operands(instruction)[0]).0);
            }
        });
        Variables { written, memories: FxHashMap::default() }
    }

    /// The globals that change, each with what it holds at first.
    pub fn initializers(&self, module: &mut Module) -> Vec<(Value, Value)> {
        let pointers = module.globals.values().map(|global| global.pointer);
        let written: Values = pointers.filter(|pointer| self.written.contains(pointer)).collect();
        written.into_iter().map(|pointer| (pointer, first_contents(module, pointer))).collect()
    }

    /// The scalars of the part of `root` that `indices` name.
    pub fn load(&mut self, builder: &mut Builder, root: Value, indices: &[Value]) -> Values {
        let guard = builder.constant(Type::BOOL, true);
        let places = self.places(builder, root, indices);
        let load = |(scalar, memory, index)| {
            let stored = builder.push(LOAD, Type::scalar(stored_as(scalar)), &[memory, index, guard]);
            recast(builder, stored, scalar)
        };
        places.into_iter().map(load).collect()
    }

    pub fn store(&mut self, builder: &mut Builder, root: Value, indices: &[Value], scalars: &[Value]) {
        let guard = builder.constant(Type::BOOL, true);
        for ((scalar, memory, index), &value) in self.places(builder, root, indices).into_iter().zip(scalars) {
            let stored = recast(builder, value, stored_as(scalar));
            builder.effect(STORE, &[memory, index, guard, stored]);
        }
    }

    /// Fills a whole variable with zeros.
    pub fn clear(&mut self, builder: &mut Builder, root: Value) {
        for scalar in Scalar::ALL {
            if count(builder.module, builder.module.pointer_type(root).pointee, scalar) > 0 {
                let memory = self.memory(builder.module, root, scalar);
                clear(builder, memory);
            }
        }
    }

    /// The type, memory and index of each scalar in a part of `root`.
    fn places(&mut self, builder: &mut Builder, root: Value, indices: &[Value]) -> Vec<(Scalar, Value, Value)> {
        let whole = builder.module.pointer_type(root).pointee;
        let step = |ty, &index| builder.module.types.part(ty, builder.module.integer(index).unwrap_or(0) as u32);
        let part = indices.iter().fold(whole, step);
        let scalars = scalar_types(&builder.module.types, part);
        let mut next = [None; Scalar::ALL.len()];
        let place = |scalar: Scalar| {
            let (first, passed) =
                *next[scalar as usize].get_or_insert_with(|| (offset(builder, whole, indices, scalar), 0));
            next[scalar as usize] = Some((first, passed + 1));
            (scalar, self.memory(builder.module, root, scalar), builder.math_with(Math::Add, first, passed))
        };
        scalars.into_iter().map(place).collect()
    }

    /// A variable that never changes becomes a table, which all invocations and all its equals share.
    fn memory(&mut self, module: &mut Module, root: Value, scalar: Scalar) -> Value {
        let space = if self.written.contains(&root) { Space::Private } else { Space::Uniform };
        let key = if space == Space::Uniform { first_contents(module, root) } else { root };
        *self.memories.entry((key, scalar)).or_insert_with(|| {
            let name = module.root_global(root).map(|global| &module[global].name).or(module.names.get(&root)).cloned();
            let length = count(module, module.pointer_type(root).pointee, scalar);
            let element = Type::scalar(stored_as(scalar));
            let memory = add_array(module, name.as_deref().unwrap_or("array"), element, length, space);
            if space == Space::Uniform {
                fill_table(module, memory, root, scalar);
            }
            memory
        })
    }
}

fn first_contents(module: &mut Module, variable: Value) -> Value {
    let given = match module.root_global(variable) {
        Some(global) => module[global].initializer,
        None => module.operands(variable).first().copied(),
    };
    given.unwrap_or_else(|| module.zero(module.pointer_type(variable).pointee))
}

fn fill_table(module: &mut Module, table: Value, variable: Value, scalar: Scalar) {
    let (global, contents) =
        (module.root_global(table).expect("a memory is a global"), first_contents(module, variable));
    let mut parts = Values::new();
    if module[contents].op != Op::Zero {
        // Everything folds, so the block gets no instruction.
        let mut builder = Builder::new(module, module.specialized);
        parts = constant_scalars(&mut builder, contents);
        parts.retain(|part| builder.ty(*part) == Type::scalar(scalar));
        parts.iter_mut().for_each(|part| *part = recast(&mut builder, *part, stored_as(scalar)));
    }
    module[global].initializer = Some(module.composite(module[global].ty, &parts));
}

/// Whether each invocation has its own copy of a memory.
pub fn is_per_invocation(module: &Module, memory: Value) -> bool {
    module.pointer_type(memory).space == Space::Private
}

/// The length of a memory whose size is fixed.
pub fn length(module: &Module, memory: Value) -> Option<u32> {
    module.types.part_count(module.pointer_type(memory).pointee)
}

/// The size of the memories that belong to the work-item.
pub fn own_bytes(module: &Module) -> u64 {
    let bytes = |ty: Type| {
        u64::from(scalar_count(module, ty).unwrap_or(0)) * u64::from(module.types.innermost(ty).shape().scalar.bytes())
    };
    module.globals.values().filter(|global| global.space == Space::Function).map(|global| bytes(global.ty)).sum()
}

/// Appends loops that fill the shared memories of `function` with zeros.
pub fn clear_shared(builder: &mut Builder, function: Function) {
    let (module, mut shared) = (&*builder.module, BTreeSet::new());
    module.walk(module[function].body, &mut |instruction| {
        let global = module.operands(instruction).first().and_then(|&first| module.root_global(first));
        shared.extend(global.filter(|&global| module[global].space == Space::Workgroup));
    });
    shared.into_iter().for_each(|global| clear(builder, builder.module[global].pointer));
}

fn clear(builder: &mut Builder, memory: Value) {
    let element = builder.module.types.innermost(builder.module.pointer_type(memory).pointee);
    let [guard, zero] = [builder.constant(Type::BOOL, true), builder.constant(element, 0)];
    for_each(builder, length(builder.module, memory).unwrap_or(0), |builder, index| {
        builder.effect(STORE, &[memory, index, guard, zero]);
    });
}

/// The type of each scalar in a value, in order. A buffer reference is its address.
pub fn scalar_types(types: &Types, ty: Type) -> Vec<Scalar> {
    match types.kind(ty) {
        TypeKind::Numeric(numeric) => vec![numeric.scalar; numeric.components() as usize],
        TypeKind::Array { element, length } => {
            scalar_types(types, element).repeat(length.count().unwrap_or(0) as usize)
        }
        TypeKind::Struct(handle) => {
            types[handle].members.iter().flat_map(|member| scalar_types(types, member.ty)).collect()
        }
        TypeKind::Reference(_) => vec![Scalar::U64],
        _ => Vec::new(),
    }
}

pub fn constant_scalars(builder: &mut Builder, constant: Value) -> Values {
    if builder.ty(constant).is_scalar() {
        return [constant][..].into();
    }
    if let TypeKind::Reference(_) = builder.module.types.kind(builder.ty(constant)) {
        return [builder.constant(Type::U64, 0)][..].into();
    }
    builder.parts(constant).into_iter().flat_map(|part| constant_scalars(builder, part)).collect()
}

/// What a memory holds in the place of a scalar.
pub fn stored_as(scalar: Scalar) -> Scalar {
    if matches!(scalar, Scalar::Bool | Scalar::F16) { scalar.unsigned() } else { scalar }
}

/// Goes between a scalar or vector and what it is stored as.
pub fn recast(builder: &mut Builder, value: Value, to: Scalar) -> Value {
    if to.bits() == 16 { builder.bitcast(value, builder.ty(value).with_scalar(to)) } else { builder.convert(value, to) }
}

/// How many of a value's scalars have one type.
fn count(module: &Module, ty: Type, scalar: Scalar) -> u32 {
    match module.types.kind(ty) {
        TypeKind::Numeric(numeric) if numeric.scalar == scalar => numeric.components(),
        TypeKind::Reference(_) => u32::from(scalar == Scalar::U64),
        TypeKind::Array { element, length: Length::Fixed(length) } => {
            count(module, element, scalar).saturating_mul(length)
        }
        TypeKind::Struct(handle) => module.types[handle]
            .members
            .iter()
            .map(|member| count(module, member.ty, scalar))
            .fold(0, u32::saturating_add),
        _ => 0,
    }
}

/// How many scalars of one type come before the part that `indices` name.
fn offset(builder: &mut Builder, mut ty: Type, indices: &[Value], scalar: Scalar) -> Value {
    let mut total = builder.constant(Type::U32, 0);
    for &index in indices {
        let module = &*builder.module;
        let member = module.integer(index).unwrap_or(0) as u32;
        let part = module.types.part(ty, member);
        let before = if module.types.as_struct(ty).is_some() {
            let earlier = (0..member).map(|earlier| count(module, module.types.part(ty, earlier), scalar));
            builder.constant(Type::U32, earlier.fold(0, u32::saturating_add))
        } else {
            let (stride, index) = (count(module, part, scalar), builder.convert(index, Scalar::U32));
            builder.math_with(Math::Mul, index, stride)
        };
        total = builder.math(Math::Add, &[total, before]);
        ty = part;
    }
    total
}
