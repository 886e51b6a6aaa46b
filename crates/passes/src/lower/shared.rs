//! Turns `shared` variables into memories, which start as zeros.

use texelc_ir::kernel::Kernel;
use texelc_ir::{Builder, Global, Math, Module, Name, Scalar, Space, Type, Values};

use super::Options;
use super::Purpose;
use super::build::{Place, WORKGROUP_BARRIER, add_memory, step, uint};
use super::builtins::local_index;
use super::descriptors::name_of;
use super::memory::{Buffer, Buffers, common_scalar, least_size};
use super::usage::Uses;
use crate::structure::count_up;

pub struct Shared {
    memory: Global,
    scalar: Scalar,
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
        Shared { memory, scalar, has_initializer: module[global].initializer.is_some() }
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
        prepare(module, |builder| cleared.for_each(|shared| clear_one(builder, shared, group_size)));
    }
}

/// The invocations take the scalars in turn.
fn clear_one(builder: &mut Builder, shared: &Shared, group_size: [u32; 3]) {
    let length = builder.module.types.part_count(builder.module[shared.memory].ty).unwrap_or(0);
    let invocations = group_size.iter().product();
    let (own, rounds) = (local_index(builder, group_size), uint(builder, length.div_ceil(invocations)));
    count_up(builder, rounds, &[], |builder, round, _| {
        let index = step(builder, own, round, invocations);
        let guard = builder.math_with(Math::Less, index, length);
        let zero = builder.constant(Type::scalar(shared.scalar), 0);
        Place { guard, ..Place::unchecked(builder, shared.memory, index) }.store(builder, zero);
        Values::new()
    });
}
