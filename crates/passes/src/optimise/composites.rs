//! Sees through the building of composites and the taking of their parts.

use smallvec::{SmallVec, smallvec};
use texelc_ir::{Builder, Module, Op, Type, Value, Values};

use super::algebra::Simpler;

/// How far a part is traced back. A chain of insertions may be as long as the shader.
const MAX_STEPS: usize = 32;
/// Up to this many parts, listing them all is no worse than inserting one.
const MAX_PARTS_TO_LIST: u32 = 16;

/// Where a part of a composite comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Value(Value),
    Part(Value, u32),
}

pub fn simplify_composite(builder: &mut Builder, instruction: Value) -> Option<Simpler> {
    let module = &*builder.module;
    let (op, ty, operands) = (module[instruction].op, module[instruction].ty, module.operands(instruction));
    match op {
        Op::Extract(index) => Some(match trace(module, operands[0], index) {
            Source::Value(part) => Simpler::Value(part),
            Source::Part(composite, index) => Simpler::Instruction(Op::Extract(index), smallvec![composite]),
        }),
        Op::ExtractDynamic => {
            let index = u32::try_from(module.integer(operands[1])?).ok()?;
            let in_range = index < module[operands[0]].ty.shape().rows;
            in_range.then(|| Simpler::Instruction(Op::Extract(index), smallvec![operands[0]]))
        }
        _ => {
            let count = module.types.part_count(ty).filter(|&count| count <= MAX_PARTS_TO_LIST)?;
            if let (Op::Insert(index), Op::Zero) = (op, module[operands[0]].op) {
                let (zeros, part) = (operands[0], operands[1]);
                let mut parts = builder.parts(zeros);
                parts[index as usize] = part;
                return Some(Simpler::Instruction(Op::Construct, parts));
            }
            let sources: SmallVec<[Source; 4]> = (0..count).map(|index| trace(module, instruction, index)).collect();
            let origins: SmallVec<[Source; 4]> = sources.iter().map(|&source| origin(module, source)).collect();
            as_whole(module, ty, &origins).or_else(|| as_shuffle(module, ty, &origins)).or_else(|| as_list(&sources))
        }
    }
}

fn trace(module: &Module, mut composite: Value, mut index: u32) -> Source {
    for _ in 0..MAX_STEPS {
        let operands = module.operands(composite);
        (composite, index) = match module[composite].op {
            Op::Insert(at) if at == index => return Source::Value(operands[1]),
            Op::Insert(_) => (operands[0], index),
            Op::Shuffle(picks) => locate(module, operands, picks[index as usize].into()),
            Op::Construct if module[composite].ty.is_vector() => locate(module, operands, index),
            Op::Construct | Op::Composite => return Source::Value(operands[index as usize]),
            _ => break,
        };
        if module[composite].ty.is_scalar() {
            return Source::Value(composite);
        }
    }
    Source::Part(composite, index)
}

/// Which of some scalars and vectors, numbered as one, holds a component, and where.
fn locate(module: &Module, parts: &[Value], mut index: u32) -> (Value, u32) {
    for &part in parts {
        match index.checked_sub(module[part].ty.shape().rows) {
            Some(rest) => index = rest,
            None => return (part, index),
        }
    }
    unreachable!("a vector has no such component")
}

/// The composite that an extracted value came from.
fn origin(module: &Module, source: Source) -> Source {
    let Source::Value(value) = source else { return source };
    let Op::Extract(index) = module[value].op else { return source };
    Source::Part(module.operands(value)[0], index)
}

fn as_whole(module: &Module, ty: Type, sources: &[Source]) -> Option<Simpler> {
    let Source::Part(whole, _) = *sources.first()? else { return None };
    let in_order = sources.iter().zip(0..).all(|(&source, index)| source == Source::Part(whole, index));
    (in_order && module[whole].ty == ty).then_some(Simpler::Value(whole))
}

fn as_shuffle(module: &Module, ty: Type, sources: &[Source]) -> Option<Simpler> {
    let is_short_vector = |ty: Type| ty.is_vector() && ty.shape().rows <= 4;
    let Source::Part(first, _) = *sources.first().filter(|_| is_short_vector(ty))? else { return None };
    let (mut second, mut picks) = (None, [0; 4]);
    for (pick, &source) in picks.iter_mut().zip(sources) {
        let Source::Part(vector, index) = source else { return None };
        if !is_short_vector(module[vector].ty) || vector != first && *second.get_or_insert(vector) != vector {
            return None;
        }
        *pick = (index + if vector == first { 0 } else { module[first].ty.shape().rows }) as u8;
    }
    Some(Simpler::Instruction(Op::Shuffle(picks), smallvec![first, second.unwrap_or(first)]))
}

fn as_list(sources: &[Source]) -> Option<Simpler> {
    let known = |source: &Source| if let Source::Value(value) = *source { Some(value) } else { None };
    Some(Simpler::Instruction(Op::Construct, sources.iter().map(known).collect::<Option<Values>>()?))
}
