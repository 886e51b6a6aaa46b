//! Builds the subgroup operations that WGSL lacks from those that it has.

use texelc_ir::{
    Builder, BuiltIn, Global, GroupOp, Math, Module, Op, Reduction, Scalar, Space, Subgroup, Type, Value, Values,
    rewrite_all,
};

use super::flow::prepend;
use super::globals::{builtin, find_builtin, first_uses, make_private, redirect};
use crate::lower::build::operands;

const BALLOT: Type = Type::vector(Scalar::U32, 4);
const ID: Type = Type::vector(Scalar::U32, 3);

/// Whether the expansion reads `gl_SubgroupInvocationID`.
pub fn needs_invocation(op: Subgroup) -> bool {
    matches!(op, Subgroup::InverseBallot | Subgroup::BallotBitCount(GroupOp::Inclusive | GroupOp::Exclusive))
}

pub fn expand(module: &mut Module) {
    use BuiltIn::*;
    for kind in [SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask] {
        compute_input(module, kind, |builder| mask(builder, kind));
    }
    rewrite_all(module, |builder, instruction| {
        let Op::Subgroup(op) = builder.module[instruction].op else { return None };
        Some(operation(builder, op, builder.ty(instruction), &operands(builder, instruction)))
    });
    straighten_group(module);
}

fn operation(builder: &mut Builder, op: Subgroup, ty: Type, operands: &[Value]) -> Value {
    match (op, operands) {
        (Subgroup::Elect, _) => {
            let (sum, one) = (Subgroup::Arithmetic(GroupOp::Exclusive, Reduction::Add), builder.constant(Type::U32, 1));
            let earlier = builder.push(Op::Subgroup(sum), Type::U32, &[one]);
            builder.math_with(Math::Equal, earlier, 0)
        }
        (Subgroup::AllEqual, &[value]) => {
            let first = operation(builder, Subgroup::BroadcastFirst, builder.ty(value), operands);
            let equal = builder.math(Math::Equal, &[value, first]);
            let all = builder.math(Math::All, &[equal]);
            builder.push(Op::Subgroup(Subgroup::All), ty, &[all])
        }
        (Subgroup::InverseBallot, &[ballot]) => {
            let own = invocation(builder);
            bit(builder, ballot, own)
        }
        (Subgroup::BallotBitExtract, &[ballot, index]) => bit(builder, ballot, index),
        (Subgroup::BallotBitCount(group), &[ballot]) => {
            let counted = match group {
                GroupOp::Inclusive => mask(builder, BuiltIn::SubgroupLeMask),
                GroupOp::Exclusive => mask(builder, BuiltIn::SubgroupLtMask),
                _ => existing(builder),
            };
            let bits = builder.math(Math::And, &[ballot, counted]);
            let counts = builder.math(Math::BitCount, &[bits]);
            let total = builder.parts(counts).into_iter().reduce(|sum, count| builder.math(Math::Add, &[sum, count]));
            builder.convert(total.expect("a ballot has four words"), Scalar::U32)
        }
        (Subgroup::BallotFindLsb | Subgroup::BallotFindMsb, &[ballot]) => {
            let counted = existing(builder);
            let bits = builder.math(Math::And, &[ballot, counted]);
            builder.push(Op::Subgroup(op), ty, &[bits])
        }
        (Subgroup::Broadcast, &[_, index]) if !builder.module.is_constant(index) => {
            operation(builder, Subgroup::Shuffle, ty, operands)
        }
        (Subgroup::All | Subgroup::Any, _) => builder.push(Op::Subgroup(op), ty, operands),
        _ if ty.shape().scalar == Scalar::Bool => by_way_of(builder, Scalar::U32, op, operands),
        // HLSL has these for unsigned integers alone.
        (Subgroup::Arithmetic(_, Reduction::And | Reduction::Or | Reduction::Xor), _) => {
            by_way_of(builder, ty.shape().scalar.unsigned(), op, operands)
        }
        _ => builder.push(Op::Subgroup(op), ty, operands),
    }
}

/// `op`, with its first operand converted to `scalar` and its result converted back.
fn by_way_of(builder: &mut Builder, scalar: Scalar, op: Subgroup, operands: &[Value]) -> Value {
    let (ty, mut operands) = (builder.ty(operands[0]), Values::from_slice(operands));
    operands[0] = builder.convert(operands[0], scalar);
    let result = builder.push(Op::Subgroup(op), ty.with_scalar(scalar), &operands);
    builder.convert(result, ty.shape().scalar)
}

fn used_builtin(module: &Module, kind: BuiltIn) -> Option<Global> {
    find_builtin(module, kind).filter(|global| first_uses(module).contains_key(global))
}

/// Turns a built-in input into a variable that `main` sets.
fn compute_input(module: &mut Module, kind: BuiltIn, compute: impl FnOnce(&mut Builder) -> Value) {
    let Some(global) = used_builtin(module, kind) else { return };
    make_private(module, global);
    redirect(module, &[(global, (global, None))].into());
    prepend(module, module.entry, |builder| {
        let value = compute(builder);
        builder.store(builder.module[global].pointer, value);
    });
}

/// naga gives the ids of subgroups only to groups of one dimension, so a group that needs them is laid out in a row.
fn straighten_group(module: &mut Module) {
    let Some(sizes) = module.modes.workgroup_size.filter(|_| !is_one_row(module)) else { return };
    if [BuiltIn::SubgroupId, BuiltIn::SubgroupLocalInvocationId].iter().all(|&it| used_builtin(module, it).is_none()) {
        return;
    }
    let [x, y, z] = sizes.map(|size| module.integer(size).expect("a size that can be set was refused") as u32);
    module.modes.workgroup_size = Some([x * y * z, 1, 1].map(|size| module.constant(Type::U32, size)));
    let local_id = |builder: &mut Builder| {
        let index = input(builder, BuiltIn::LocalInvocationIndex, "gl_LocalInvocationIndex", Type::U32);
        let strides = [1, x, x * y].map(|stride| builder.constant(Type::U32, stride));
        let operands = [builder.splat(index, 3), builder.construct(ID, &strides)];
        let operands = [builder.math(Math::Div, &operands), builder.construct(ID, &sizes)];
        builder.math(Math::Mod, &operands)
    };
    compute_input(module, BuiltIn::LocalInvocationId, local_id);
    compute_input(module, BuiltIn::GlobalInvocationId, |builder| {
        let group = [input(builder, BuiltIn::WorkgroupId, "gl_WorkGroupID", ID), builder.construct(ID, &sizes)];
        let terms = [builder.math(Math::Mul, &group), local_id(builder)];
        builder.math(Math::Add, &terms)
    });
}

/// Whether the group is known to have one dimension.
pub fn is_one_row(module: &Module) -> bool {
    module.modes.workgroup_size.is_none_or(|size| size[1..].iter().all(|&it| module.integer(it) == Some(1)))
}

fn input(builder: &mut Builder, kind: BuiltIn, name: &str, ty: Type) -> Value {
    let pointer = builtin(builder.module, kind, name, ty, Space::Input);
    builder.load(pointer)
}

fn invocation(builder: &mut Builder) -> Value {
    input(builder, BuiltIn::SubgroupLocalInvocationId, "gl_SubgroupInvocationID", Type::U32)
}

/// The ballot of all the invocations that a subgroup has room for.
fn existing(builder: &mut Builder) -> Value {
    let size = input(builder, BuiltIn::SubgroupSize, "gl_SubgroupSize", Type::U32);
    first_bits(builder, size)
}

fn mask(builder: &mut Builder, kind: BuiltIn) -> Value {
    let own = invocation(builder);
    let next = builder.math_with(Math::Add, own, 1);
    let (before, through) = (first_bits(builder, own), first_bits(builder, next));
    let (wider, narrower) = match kind {
        BuiltIn::SubgroupLtMask => return before,
        BuiltIn::SubgroupLeMask => return through,
        BuiltIn::SubgroupGeMask => (existing(builder), before),
        BuiltIn::SubgroupGtMask => (existing(builder), through),
        _ => (through, before),
    };
    builder.math(Math::Xor, &[wider, narrower])
}

/// The ballot whose first `count` bits are set.
fn first_bits(builder: &mut Builder, count: Value) -> Value {
    let starts = [0, 32, 64, 96].map(|start| builder.constant(Type::U32, start));
    let (starts, counts) = (builder.construct(BALLOT, &starts), builder.splat(count, 4));
    let ends = builder.math(Math::Max, &[counts, starts]);
    let (in_word, ones) = (builder.math(Math::Sub, &[ends, starts]), builder.constant(BALLOT, u32::MAX));
    let above = builder.math(Math::ShiftLeft, &[ones, in_word]);
    let choices = [builder.math_with(Math::GreaterEqual, in_word, 32), ones, builder.math(Math::Not, &[above])];
    builder.math(Math::Select, &choices)
}

/// Whether a ballot has the bit of this index.
fn bit(builder: &mut Builder, ballot: Value, index: Value) -> Value {
    let (word, place) = (builder.math_with(Math::ShiftRight, index, 5), builder.math_with(Math::And, index, 31));
    let word = builder.emit(Op::ExtractDynamic, Type::U32, &[ballot, word]);
    let shifted = builder.math(Math::ShiftRight, &[word, place]);
    let lowest = builder.math_with(Math::And, shifted, 1);
    builder.convert(lowest, Scalar::Bool)
}
