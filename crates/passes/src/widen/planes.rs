//! Stores a shared array of vectors or structs as one plane for each component, so that neighbouring invocations
//! read neighbouring words and need no shuffles.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{Builder, Math, Module, Op, Replacements, Space, Type, Value, Values, rewrite};

use super::variables::length;
use crate::structure::{LOAD, STORE, add_array};

/// There are at most two to the power of this many planes.
const MAX_SHIFT: u32 = 4;

/// The lowest `count` bits of an integer are those of `bits`.
#[derive(Clone, Copy, Default)]
struct LowBits {
    count: u32,
    bits: u32,
}

#[derive(Clone, Copy)]
struct Planes {
    memory: Value,
    shift: u32,
    length: u32,
}

pub fn split_into_planes(module: &mut Module) {
    let body = module[module.entry].body;
    let mut known = SecondaryMap::new();
    let mut shifts = FxHashMap::<Value, u32>::default();
    module.walk(body, &mut |instruction| {
        known[instruction] = low_bits_of_result(module, instruction, &known).unwrap_or_default();
        if let Some((memory, index, ty)) = shared_access(module, instruction) {
            let element = module.types.innermost(module.pointer_type(memory).pointee);
            let counts_elements = element.shape().scalar.bits() == ty.shape().scalar.bits();
            let shift = shifts.entry(memory).or_insert(MAX_SHIFT);
            *shift = if counts_elements { low_bits(module, index, &known).count.min(*shift) } else { 0 };
        }
    });
    let mut split = FxHashMap::default();
    rewrite(module, body, &mut Replacements::default(), &mut |builder, instruction| {
        let (memory, ..) = shared_access(builder.module, instruction)?;
        let planes = *split.entry(memory).or_insert_with(|| add_planes(builder.module, memory, shifts[&memory]));
        let planes = planes?;
        let low = low_bits(builder.module, builder.module.operands(instruction)[1], &known).bits;
        Some(access_planes(builder, instruction, planes, low & ((1 << planes.shift) - 1)))
    });
}

/// The memory, index and type of an access to shared memory.
fn shared_access(module: &Module, instruction: Value) -> Option<(Value, Value, Type)> {
    let (
        Op::Kernel(KernelOp::Load { .. } | KernelOp::Store { .. } | KernelOp::Atomic(_)),
        [memory, index, _, data @ ..],
    ) = (module[instruction].op, module.operands(instruction))
    else {
        return None;
    };
    let ty = module[*data.first().unwrap_or(&instruction)].ty;
    (module.pointer_type(*memory).space == Space::Workgroup).then_some((*memory, *index, ty))
}

fn low_bits(module: &Module, value: Value, known: &SecondaryMap<Value, LowBits>) -> LowBits {
    module.integer(value).map_or(known[value], |constant| LowBits { count: MAX_SHIFT, bits: constant as u32 })
}

fn low_bits_of_result(module: &Module, instruction: Value, known: &SecondaryMap<Value, LowBits>) -> Option<LowBits> {
    let (op, x, y) = match (module[instruction].op, module.operands(instruction)) {
        (Op::Convert | Op::Bitcast, &[x]) if matches!(module[instruction].ty, Type::I32 | Type::U32) => {
            return Some(known[x]);
        }
        (Op::Math { op, .. }, &[x, y]) if matches!(module[instruction].ty, Type::I32 | Type::U32) => (op, x, y),
        _ => return None,
    };
    let (own, other) = (low_bits(module, x, known), low_bits(module, y, known));
    let factor = match op {
        Math::Add => {
            return Some(LowBits { count: own.count.min(other.count), bits: own.bits.wrapping_add(other.bits) });
        }
        Math::Mul => module.integer(y)? as u32,
        Math::ShiftLeft => 1u32.wrapping_shl(module.integer(y)? as u32),
        _ => return None,
    };
    Some(LowBits { count: (own.count + factor.trailing_zeros()).min(MAX_SHIFT), bits: own.bits.wrapping_mul(factor) })
}

fn add_planes(module: &mut Module, memory: Value, shift: u32) -> Option<Planes> {
    let global = module[module.root_global(memory)?].clone();
    let length = length(module, memory)?.div_ceil(1 << shift);
    if shift == 0 || length == 1 || global.initializer.is_some() {
        return None;
    }
    let memory = add_array(module, &global.name, module.types.innermost(global.ty), length << shift, Space::Workgroup);
    Some(Planes { memory, shift, length })
}

/// Appends an access for each component, of which the first is in `plane`.
fn access_planes(builder: &mut Builder, instruction: Value, planes: Planes, plane: u32) -> Value {
    let (op, ty) = (builder.module[instruction].op, builder.module[instruction].ty);
    let operands = Values::from_slice(builder.module.operands(instruction));
    let row = builder.math_with(Math::ShiftRight, operands[1], planes.shift);
    let place = |builder: &mut Builder, component: u32| {
        let (further, plane) = ((plane + component) >> planes.shift, (plane + component) % (1 << planes.shift));
        [planes.memory, builder.math_with(Math::Add, row, plane * planes.length + further), operands[2]]
    };
    match op {
        Op::Kernel(KernelOp::Load { .. }) => {
            let load = |component| {
                let place = place(builder, component);
                builder.push(LOAD, Type::scalar(ty.shape().scalar), &place)
            };
            let components: Values = (0..ty.shape().rows).map(load).collect();
            builder.construct(ty, &components)
        }
        Op::Kernel(KernelOp::Store { .. }) => {
            for (value, component) in builder.parts(operands[3]).into_iter().zip(0..) {
                let [memory, index, guard] = place(builder, component);
                builder.effect(STORE, &[memory, index, guard, value]);
            }
            instruction
        }
        _ => {
            let place = place(builder, 0);
            builder.push(op, ty, &[&place, &operands[3..]].concat())
        }
    }
}
