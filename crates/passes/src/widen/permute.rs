//! Makes a vector out of the lanes of others.

use texelc_ir::kernel::KernelOp;
use texelc_ir::{Builder, Math, Op, Scalar, Type, Value, Values};

use super::lanes::Lanes;

/// One lane of one of several vectors.
#[derive(Clone, Copy)]
pub struct Pick {
    pub vector: u32,
    pub lane: u32,
}

/// The vector that `picks` names among `vectors`, which all have one type. Each step takes in one more of them.
pub fn pick(builder: &mut Builder, vectors: &[Value], picks: &[Pick]) -> Value {
    let (source, count) = (builder.ty(vectors[0]).shape(), picks.len() as u32);
    let mut needed: Vec<u32> = picks.iter().map(|pick| pick.vector).collect();
    needed.sort_unstable();
    needed.dedup();
    // A shuffle takes two vectors of one size, so it cannot add to a result that has another.
    if source.is_scalar() || (needed.len() > 2 && source.rows != count) {
        let parts: Values =
            picks.iter().map(|pick| builder.extract(vectors[pick.vector as usize], pick.lane)).collect();
        return builder.construct(Type::vector(source.scalar, count), &parts);
    }
    let mut so_far = vectors[needed[0] as usize];
    let mut positions: Vec<u32> = picks.iter().map(|pick| pick.lane).collect();
    if needed.len() == 1 {
        let is_unchanged = positions.iter().copied().eq(0..source.rows);
        return if is_unchanged { so_far } else { permute(builder, [so_far; 2], &positions) };
    }
    for &next in &needed[1..] {
        for (position, pick) in positions.iter_mut().zip(picks).filter(|(_, pick)| pick.vector == next) {
            *position = source.rows + pick.lane;
        }
        so_far = permute(builder, [so_far, vectors[next as usize]], &positions);
        positions = (0..count).collect();
    }
    so_far
}

/// For each lane, the one of the constant `entries` that its `index` names.
pub fn look_up(lanes: &mut Lanes, entries: &[Value], index: Value) -> Value {
    let (count, ty) = (lanes.count, lanes.vector(lanes.builder.ty(entries[0]).shape().scalar));
    let padded = |part: &[Value]| {
        let entries: Values = part.iter().copied().cycle().take(count as usize).collect();
        lanes.builder.construct(ty, &entries)
    };
    let vectors: Values = entries.chunks(count as usize).map(padded).collect();
    choose(&mut lanes.builder, &vectors, index)
}

/// For each lane, the one that its `index` names among the lanes of all `vectors`.
pub fn choose(builder: &mut Builder, vectors: &[Value], index: Value) -> Value {
    let ty = builder.ty(vectors[0]);
    let shuffle = |builder: &mut Builder, vector| builder.push(Op::Kernel(KernelOp::Shuffle), ty, &[vector, index]);
    vectors[1..].iter().zip(1..).fold(shuffle(builder, vectors[0]), |earlier, (&vector, number)| {
        let here = shuffle(builder, vector);
        let is_earlier = builder.math_with(Math::Less, index, number * ty.shape().rows);
        builder.math(Math::Select, &[is_earlier, earlier, here])
    })
}

fn permute(builder: &mut Builder, [first, second]: [Value; 2], positions: &[u32]) -> Value {
    let (scalar, count) = (builder.ty(first).shape().scalar, positions.len() as u32);
    let positions: Values = positions.iter().map(|&position| builder.constant(Type::U32, position)).collect();
    let positions = builder.construct(Type::vector(Scalar::U32, count), &positions);
    builder.push(Op::Kernel(KernelOp::Permute), Type::vector(scalar, count), &[first, second, positions])
}
