//! Turns `shared` variables into memories, which start as zeros.

use texelc_ir::kernel::Kernel;
use texelc_ir::{Builder, Global, Math, Module, Name, Scalar, Space, Value};

use super::build::{Place, WORKGROUP_BARRIER, add_memory, step};
use super::builtins::local_index;
use super::descriptors::name_of;
use super::memory::{Buffer, Buffers, common_scalar, least_size};
use super::usage::Uses;
use super::{Options, Purpose};
use crate::structure::for_each;

pub struct Shared {
    memory: Global,
    has_initializer: bool,
}

pub fn plan(module: &mut Module, uses: &Uses, buffers: &mut Buffers, kernel: &mut Kernel) -> Vec<Shared> {
    let globals: Vec<Global> =
        uses.keys().copied().filter(|&global| module[global].space == Space::Workgroup).collect();
    let place = |global: Global| {
        let (scalar, (bytes, _)) = (common_scalar(&module.types, module[global].ty), least_size(module, global));
        let memory = add(module, kernel, name_of(module, global), scalar, bytes);
        module[memory].span = module[global].span;
        buffers.insert(global, Buffer { memory, size: None });
        Shared { memory, has_initializer: module[global].initializer.is_some() }
    };
    globals.into_iter().map(place).collect()
}

pub fn add(module: &mut Module, kernel: &mut Kernel, name: Name, scalar: Scalar, bytes: u32) -> Global {
    kernel.shared_bytes = kernel.shared_bytes.saturating_add(bytes.next_multiple_of(Kernel::ALIGNMENT));
    add_memory(module, name, scalar, Space::Workgroup, Some(bytes))
}

/// Puts what `build` appends, and then a barrier, before all else in `main`.
pub fn prepare(module: &mut Module, build: impl FnOnce(&mut Builder)) {
    let main = module[module.entry].body;
    let rest = std::mem::take(&mut module[main].body);
    let mut builder = Builder::new(module, main);
    build(&mut builder);
    builder.effect(WORKGROUP_BARRIER, &[]);
    module[main].body.extend(rest);
}

pub fn clear(module: &mut Module, variables: &[Shared], options: &Options, group_size: [u32; 3]) {
    let mut cleared =
        variables.iter().filter(|shared| shared.has_initializer || options.purpose == Purpose::Running).peekable();
    if cleared.peek().is_some() {
        prepare(module, |builder| {
            cleared.for_each(|shared| clear_one(builder, builder.module[shared.memory].pointer, group_size))
        });
    }
}

pub fn clear_one(builder: &mut Builder, pointer: Value, group_size: [u32; 3]) {
    let memory = builder.module.root_global(pointer).expect("a memory is a global");
    let (types, ty) = (&builder.module.types, builder.module[memory].ty);
    let (length, element) = (types.part_count(ty).unwrap_or(0), types.part(ty, 0));
    in_turns(builder, length, group_size, |builder, index, guard| {
        let zero = builder.constant(element, 0);
        Place { guard, ..Place::unchecked(builder, memory, index) }.store(builder, zero);
    });
}

/// Appends a loop in which the invocations share out the indices below `length`. `visit` gets one and its guard.
pub fn in_turns(
    builder: &mut Builder,
    length: u32,
    group_size: [u32; 3],
    visit: impl FnOnce(&mut Builder, Value, Value),
) {
    let (own, invocations) = (local_index(builder, group_size), group_size.iter().product());
    for_each(builder, length.div_ceil(invocations), |builder, round| {
        let index = step(builder, own, round, invocations);
        let guard = builder.math_with(Math::Less, index, length);
        visit(builder, index, guard);
    });
}
