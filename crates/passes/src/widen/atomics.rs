//! Atomics for a chunk, with as few locked instructions as give the same results.

use smallvec::smallvec;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{Atomic, Builder, Coherence, Math, Memory, Op, Reduction, Space, Type, Value, Values};

use super::access::Place;
use super::widener::Widener;
use crate::structure::{LOAD, STORE};

impl Widener<'_> {
    pub fn atomic(&mut self, atomic: Atomic, ty: Type, operands: &[Value]) -> Values {
        let promises = Memory { coherence: Coherence::Coherent(atomic.scope), volatile: false };
        let (place, data) = (self.place(operands, promises), &operands[3..]);
        let is_shared = self.lanes.builder.module.pointer_type(place.memory).space == Space::Workgroup;
        match atomic.op.reduction().filter(|_| !atomic.volatile) {
            Some(op) if !self.lanes.varies(place.index) => smallvec![self.combine(atomic, op, place, data[0])],
            Some(op @ (Reduction::Min | Reduction::Max | Reduction::And | Reduction::Or)) if !is_shared => {
                // Most of these change nothing once the memory has seen a few values, and then a load does as well.
                let seen = self.load(place, ty, false)[0];
                let updated = self.lanes.math(op.math(), &[seen, data[0]]);
                let changes = self.lanes.math(Math::NotEqual, &[updated, seen]);
                let guard = self.lanes.math(Math::And, &[place.guard, changes]);
                let old = self.one_by_one(atomic, ty, Place { guard, ..place }, data)[0];
                smallvec![self.lanes.math(Math::Select, &[changes, old, seen])]
            }
            _ => self.one_by_one(atomic, ty, place, data),
        }
    }

    fn one_by_one(&mut self, atomic: Atomic, ty: Type, place: Place, data: &[Value]) -> Values {
        let (active, always) = (self.active(place).guard, self.lanes.builder.constant(Type::BOOL, true));
        let operands = [&[place.memory, place.index, always], data].concat();
        self.for_lanes(active, ty, &operands, |builder, scalars| {
            single(builder, atomic, ty, scalars).into_iter().collect()
        })
    }

    /// One atomic for all lanes, on an index that they share. Each gets what it would have in its turn.
    fn combine(&mut self, atomic: Atomic, reduction: Reduction, place: Place, data: Value) -> Value {
        let active = self.active(place).guard;
        let ty = Type::scalar(self.lanes.builder.ty(data).shape().scalar);
        let (op, neutral) = (reduction.math(), self.lanes.builder.constant(ty, reduction.identity(ty.shape().scalar)));
        let (data, any) = (self.lanes.math(Math::Select, &[active, data, neutral]), self.lanes.any(active));
        let builder = &mut self.lanes.builder;
        let (mut total, mut before) = (neutral, Values::new());
        for part in builder.parts(data) {
            before.push(total);
            total = builder.math(op, &[part, total]);
        }
        let before = builder.construct(builder.ty(data), &before);
        let old = single(builder, atomic, ty, &[place.memory, place.index, any, total]).expect("it gives a value");
        let (results, zero) = (self.lanes.math(op, &[before, old]), self.lanes.builder.constant(ty, 0));
        self.lanes.math(Math::Select, &[place.guard, results, zero])
    }
}

/// Appends one atomic. One thread runs the whole group, so on shared memory a load and a store will do.
fn single(builder: &mut Builder, atomic: Atomic, ty: Type, operands: &[Value]) -> Option<Value> {
    let (place, data) = operands.split_at(3);
    if builder.module.pointer_type(place[0]).space != Space::Workgroup {
        return Some(builder.push(Op::Kernel(KernelOp::Atomic(atomic)), ty, operands)).filter(|_| ty != Type::VOID);
    }
    let old = (ty != Type::VOID).then(|| builder.push(LOAD, ty, place));
    let new = match (old, data, atomic.op.math()) {
        (_, [], _) => return old,
        (Some(old), &[data], Some(op)) => builder.math(op, &[old, data]),
        (Some(old), &[expected, new], _) => {
            let matches = builder.math(Math::Equal, &[old, expected]);
            builder.math(Math::Select, &[matches, new, old])
        }
        _ => data[0],
    };
    builder.effect(STORE, &[place, &[new]].concat());
    old
}
