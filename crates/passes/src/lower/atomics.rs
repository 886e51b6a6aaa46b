//! Builds every atomic out of relaxed ones on integers of 32 and 64 bits, and fences.

use smallvec::smallvec;
use texelc_ir::expand::in_single_precision;
use texelc_ir::{Atomic, AtomicOp, Builder, Math, Memory, Op, Order, Scalar, Semantics, Type, Value, Values};

use super::build::{Place, named, repeat};
use crate::structure::exit_if;

/// Appends `atomic` on the scalar of type `ty` at `place`, and gives its result.
pub fn lower(builder: &mut Builder, atomic: Atomic, place: Place, ty: Type, data: &[Value]) -> Value {
    let fence = |builder: &mut Builder, order| {
        let semantics = Semantics { order, ..Semantics::acquire_release(atomic.semantics.storage) };
        builder.effect(Op::Barrier { execution: None, memory: atomic.scope, semantics }, &[]);
    };
    if atomic.semantics.order.releases() {
        fence(builder, Order::Release);
    }
    let place = Place { access: Memory { volatile: atomic.volatile, ..place.access }, ..place };
    let result = match ty.shape().scalar {
        Scalar::F16 => on_half(builder, atomic.op, place, data),
        Scalar::F32 | Scalar::F64 => on_float(builder, atomic.op, place, ty, data),
        _ => place.atomic(builder, atomic.op, ty, data),
    };
    if atomic.semantics.order.acquires() {
        fence(builder, Order::Acquire);
    }
    result
}

fn on_float(builder: &mut Builder, op: AtomicOp, place: Place, ty: Type, data: &[Value]) -> Value {
    let word = Type::scalar(ty.shape().scalar.unsigned());
    let old = match op.math() {
        Some(math) => update(builder, place, word, |builder, bits| {
            let old = builder.bitcast(bits, ty);
            let new = builder.math(math, &[old, data[0]]);
            builder.bitcast(new, word)
        }),
        None => {
            let data: Values = data.iter().map(|&value| builder.bitcast(value, word)).collect();
            place.atomic(builder, op, word, &data)
        }
    };
    if op == AtomicOp::Store { old } else { builder.bitcast(old, ty) }
}

/// Works on the aligned 32 bits around the half.
fn on_half(builder: &mut Builder, op: AtomicOp, place: Place, data: &[Value]) -> Value {
    let odd = builder.math_with(Math::And, place.index, 1);
    let shift = builder.math_with(Math::Mul, odd, 16);
    let place = Place { index: builder.math_with(Math::ShiftRight, place.index, 1), ..place };
    let half_of = |builder: &mut Builder, word: Value| {
        let low = builder.math(Math::ShiftRight, &[word, shift]);
        let bits = builder.convert(low, Scalar::U16);
        builder.bitcast(bits, Type::scalar(Scalar::F16))
    };
    let placed = |builder: &mut Builder, half: Value| {
        let bits = builder.bitcast(half, Type::scalar(Scalar::U16));
        let low = builder.convert(bits, Scalar::U32);
        builder.math(Math::ShiftLeft, &[low, shift])
    };
    let Some(&data) = data.first() else {
        let word = place.atomic(builder, AtomicOp::Load, Type::U32, &[]);
        return half_of(builder, word);
    };
    let word = update(builder, place, Type::U32, |builder, word| {
        let old = half_of(builder, word);
        let compute = |math| in_single_precision(builder, &[old, data], |builder, wide| builder.math(math, wide));
        let new = op.math().map_or(data, compute);
        [old, new].into_iter().fold(word, |word, half| {
            let bits = placed(builder, half);
            builder.math(Math::Xor, &[word, bits])
        })
    });
    half_of(builder, word)
}

/// Replaces the word at `place` by `change` of it, in a compare-and-swap loop, and gives the word from before.
///
/// Where the guard fails every atomic gives zero, so the first attempt counts as a success.
fn update(builder: &mut Builder, place: Place, word: Type, change: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
    let first = place.atomic(builder, AtomicOp::Load, word, &[]);
    let last = repeat(builder, &[first], |builder, state| {
        let expected = named(builder, "expected", state[0]);
        let new = change(builder, expected);
        let found = place.atomic(builder, AtomicOp::CompareSwap, word, &[expected, new]);
        let swapped = builder.math(Math::Equal, &[found, expected]);
        exit_if(builder, swapped, Op::Break, &[found]);
        smallvec![named(builder, "found", found)]
    });
    last[0]
}
