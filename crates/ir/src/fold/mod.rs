//! Evaluates pure operations on constants.

mod scalar;

use smallvec::SmallVec;

pub use scalar::{is_primitive, primitive};

use crate::{Builder, Math, Module, Number, Op, Type, Value, Values, expand};

/// Each insertion makes a whole new constant, so filling a long array part by part would take quadratic time.
const MAX_PARTS_TO_INSERT_INTO: u32 = 64;

/// The constant that `op` gives for `operands`, which are all constants. It appends no instruction.
pub fn evaluate(builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let module = &mut *builder.module;
    match op {
        Op::Math { op, .. } => math(builder, op, ty, operands),
        Op::Convert => {
            let scalar = ty.shape().scalar;
            Some(map_components(module, ty, operands, |numbers| numbers[0].to_bits(scalar)))
        }
        Op::Bitcast => bitcast(module, ty, operands[0]),
        Op::Construct if ty.is_vector() => {
            let parts: Values = operands.iter().flat_map(|part| components(module, part)).copied().collect();
            Some(module.composite(ty, &parts))
        }
        Op::Construct => Some(module.composite(ty, operands)),
        Op::Extract(index) => part(module, operands[0], index),
        Op::Insert(index) => insert(module, operands[0], index, operands[1]),
        Op::ExtractDynamic => {
            let choices = module.operands(operands[0]);
            choices.get(module.integer(operands[1])? as usize).or(choices.last()).copied()
        }
        Op::Shuffle(picks) => {
            let choices: Values = operands.iter().flat_map(|vector| components(module, vector)).copied().collect();
            let parts: Values = picks[..ty.shape().rows as usize].iter().map(|&pick| choices[pick as usize]).collect();
            Some(assemble(module, ty, &parts))
        }
        _ => None,
    }
}

fn math(builder: &mut Builder, op: Math, ty: Type, operands: &[Value]) -> Option<Value> {
    let module = &mut *builder.module;
    if let Math::Any | Math::All = op {
        let mut truths = components(module, &operands[0]).iter().map(|&truth| bits(module, truth) != 0);
        let result = if op == Math::Any { truths.any(|truth| truth) } else { truths.all(|truth| truth) };
        return Some(module.constant(ty, result));
    }
    if is_primitive(op) {
        let (from, to) = (module[operands[0]].ty.shape().scalar, ty.shape().scalar);
        return Some(map_components(module, ty, operands, |numbers| primitive(op, from, numbers).to_bits(to)));
    }
    let length = module[builder.block].body.len();
    let result = expand::expand(builder, op, operands);
    builder.module[builder.block].body.truncate(length);
    result.filter(|&result| builder.module.is_constant(result))
}

/// The scalars of a constant scalar or vector.
fn components<'m>(module: &'m Module, constant: &'m Value) -> &'m [Value] {
    if module[*constant].op == Op::Composite { module.operands(*constant) } else { std::slice::from_ref(constant) }
}

fn bits(module: &Module, literal: Value) -> u64 {
    if let Op::Literal(bits) = module[literal].op { bits.get() } else { 0 }
}

fn assemble(module: &mut Module, ty: Type, components: &[Value]) -> Value {
    if ty.is_scalar() { components[0] } else { module.composite(ty, components) }
}

/// The constant whose components have the bits that `compute` makes of the operands' components.
fn map_components(module: &mut Module, ty: Type, operands: &[Value], compute: impl Fn(&[Number]) -> u64) -> Value {
    let shape = ty.shape();
    let component = |index: usize| {
        let number = |operand| {
            let all = components(module, operand);
            module.number(all[index.min(all.len() - 1)])
        };
        let numbers: SmallVec<[Number; 3]> = operands.iter().filter_map(number).collect();
        module.literal(shape.scalar, compute(&numbers))
    };
    let results: Values = (0..shape.rows as usize).map(component).collect();
    assemble(module, ty, &results)
}

fn bitcast(module: &mut Module, ty: Type, constant: Value) -> Option<Value> {
    let (from, to) = (module[constant].ty.numeric()?.scalar, ty.numeric()?.scalar);
    let bytes_of = |&literal| bits(module, literal).to_le_bytes().into_iter().take(from.bytes() as usize);
    let bytes: SmallVec<[u8; 32]> = components(module, &constant).iter().flat_map(bytes_of).collect();
    let join = |chunk: &[u8]| chunk.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
    let results: Values = bytes.chunks(to.bytes() as usize).map(|chunk| module.literal(to, join(chunk))).collect();
    Some(assemble(module, ty, &results))
}

fn part(module: &mut Module, composite: Value, index: u32) -> Option<Value> {
    if module[composite].op == Op::Zero {
        let ty = module.types.part(module[composite].ty, index);
        return Some(module.zero(ty));
    }
    module.operands(composite).get(index as usize).copied()
}

fn insert(module: &mut Module, composite: Value, index: u32, new: Value) -> Option<Value> {
    let ty = module[composite].ty;
    let count = module.types.part_count(ty).filter(|&count| count <= MAX_PARTS_TO_INSERT_INTO)?;
    let mut parts = (0..count).map(|index| part(module, composite, index)).collect::<Option<Values>>()?;
    *parts.get_mut(index as usize)? = new;
    Some(module.composite(ty, &parts))
}

#[cfg(test)]
mod tests;
