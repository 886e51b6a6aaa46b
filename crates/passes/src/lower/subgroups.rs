//! Emulates subgroups of 32 neighbouring invocations, which exchange their values through shared memory.

use smallvec::smallvec;
use texelc_ir::expand::in_single_precision;
use texelc_ir::kernel::Kernel;
use texelc_ir::{
    Builder, Global, GroupOp, Math, Module, Number, Op, Reduction, Scalar, Scope, Subgroup, Type, Value, Values,
};

use super::build::{
    Helpers, Place, WORKGROUP_BARRIER, add, count_to, named, operands, rewrite_all, select, uint, walk_all,
};
use super::builtins::local_index;
use super::lockstep::{self, Waiting, is_collective};
use super::shared;

const SIZE: u32 = Kernel::SUBGROUP_SIZE;

/// The ballot whose first word is `word`.
pub fn ballot_of(builder: &mut Builder, word: Value) -> Value {
    let zero = uint(builder, 0);
    builder.construct(Type::vector(Scalar::U32, 4), &[word, zero, zero, zero])
}

fn is_subgroup_barrier(op: Op) -> bool {
    matches!(op, Op::Barrier { execution: Some(Scope::Subgroup), .. })
}

pub fn lower(module: &mut Module, kernel: &mut Kernel) {
    let (mut collective, mut words) = (false, 0);
    walk_all(module, |instruction| {
        let op = module[instruction].op;
        collective |= is_subgroup_barrier(op);
        if matches!(op, Op::Subgroup(_)) && is_collective(op) {
            collective = true;
            let first = module.operands(instruction).first().map(|&value| module[value].ty.shape());
            words = first.map_or(1, |shape| shape.scalar.bits().div_ceil(32)).max(words);
        }
    });
    let waiting = collective.then(|| lockstep::synchronise(module, kernel));
    let group_size = kernel.group_size;
    let exchange = waiting.filter(|_| words > 0).map(|waiting| {
        let invocations: u32 = group_size.iter().product();
        let memory = shared::add(module, kernel, "subgroup_exchange".into(), Scalar::U32, 4 * words * invocations);
        Exchange { memory, waiting, group_size }
    });
    let mut helpers = Helpers::new();
    rewrite_all(module, |builder, instruction| {
        let (data, operands) = (builder.module[instruction], operands(builder, instruction));
        match (data.op, exchange) {
            (Op::Barrier { memory, semantics, .. }, _) if is_subgroup_barrier(data.op) => {
                Some(builder.effect(Op::Barrier { execution: Some(Scope::Workgroup), memory, semantics }, &[]))
            }
            (Op::Subgroup(op), Some(exchange)) if is_collective(data.op) => {
                let types: Vec<Type> = operands.iter().map(|&operand| builder.ty(operand)).collect();
                let define = |builder: &mut Builder, params: &[Value]| exchange.define(builder, op, params);
                Some(helpers.call(builder, (op, types), (&name_of(op), data.ty), &operands, define))
            }
            (Op::Subgroup(op), _) => Some(on_ballot(builder, op, &operands, group_size)),
            _ => None,
        }
    });
}

fn name_of(op: Subgroup) -> String {
    match op {
        Subgroup::Arithmetic(GroupOp::Reduce, reduction) => format!("subgroup{reduction:?}"),
        Subgroup::Arithmetic(group, reduction) => format!("subgroup{group:?}{reduction:?}"),
        _ => format!("subgroup{op:?}"),
    }
}

/// The invocation's index in its workgroup, and in its subgroup.
fn indices(builder: &mut Builder, group_size: [u32; 3]) -> (Value, Value) {
    let index = local_index(builder, group_size);
    let lane = builder.math_with(Math::And, index, SIZE - 1);
    (named(builder, "index", index), named(builder, "lane", lane))
}

fn has_bit(builder: &mut Builder, word: Value, bit: Value) -> Value {
    let moved = builder.math(Math::ShiftRight, &[word, bit]);
    let lowest = builder.math_with(Math::And, moved, 1);
    builder.math_with(Math::NotEqual, lowest, 0)
}

/// `op` on a `uint`, as a `uint`.
fn of_bits(builder: &mut Builder, op: Math, word: Value) -> Value {
    let signed = builder.math(op, &[word]);
    builder.convert(signed, Scalar::U32)
}

fn lowest_bit(builder: &mut Builder, word: Value) -> Value {
    let negated = builder.math(Math::Neg, &[word]);
    let lowest = builder.math(Math::And, &[word, negated]);
    of_bits(builder, Math::FindMsb, lowest)
}

/// The bits of `word` for the lanes whose values `lane` combines. `cluster` is a power of two.
fn combined_lanes(builder: &mut Builder, group: GroupOp, word: Value, lane: Value, cluster: Option<Value>) -> Value {
    let mut mask_below = |first_bit: u32, shift: Value| {
        let one = uint(builder, first_bit);
        let bit = builder.math(Math::ShiftLeft, &[one, shift]);
        builder.math_with(Math::Sub, bit, 1)
    };
    let mask = match (group, cluster) {
        (GroupOp::Inclusive, _) => mask_below(2, lane),
        (GroupOp::Exclusive, _) => mask_below(1, lane),
        (GroupOp::Clustered, Some(size)) => {
            let (size, one, two) = (builder.convert(size, Scalar::U32), uint(builder, 1), uint(builder, 2));
            let size = builder.math_with(Math::Min, size, SIZE);
            let last = builder.math(Math::Sub, &[size, one]);
            let (past_end, aligning) = (builder.math(Math::ShiftLeft, &[two, last]), builder.math(Math::Not, &[last]));
            let operands = [builder.math(Math::Sub, &[past_end, one]), builder.math(Math::And, &[lane, aligning])];
            builder.math(Math::ShiftLeft, &operands)
        }
        _ => return word,
    };
    builder.math(Math::And, &[word, mask])
}

/// The operations that only look at a ballot.
fn on_ballot(builder: &mut Builder, op: Subgroup, operands: &[Value], group_size: [u32; 3]) -> Value {
    let word = builder.extract(operands[0], 0);
    let lane = |builder: &mut Builder| indices(builder, group_size).1;
    match op {
        Subgroup::InverseBallot | Subgroup::BallotBitExtract => {
            let bit = operands.get(1).copied().unwrap_or_else(|| lane(builder));
            has_bit(builder, word, bit)
        }
        Subgroup::BallotBitCount(group) => {
            let lane = lane(builder);
            let counted = combined_lanes(builder, group, word, lane, None);
            of_bits(builder, Math::BitCount, counted)
        }
        Subgroup::BallotFindLsb => lowest_bit(builder, word),
        _ => of_bits(builder, Math::FindMsb, word),
    }
}

/// A shared memory with room for one scalar of each invocation.
#[derive(Clone, Copy)]
struct Exchange {
    memory: Global,
    waiting: Waiting,
    group_size: [u32; 3],
}

impl Exchange {
    fn define(self, builder: &mut Builder, op: Subgroup, operands: &[Value]) -> Value {
        let (_, lane) = indices(builder, self.group_size);
        let mut by_lane = |math: Math, operand: Option<u32>| {
            let operand = operand.map_or_else(|| operands[1], |number| builder.module.constant(Type::U32, number));
            let operand = builder.convert(operand, Scalar::U32);
            builder.math(math, &[lane, operand])
        };
        let source = match op {
            Subgroup::ShuffleXor => by_lane(Math::Xor, None),
            Subgroup::ShuffleUp => by_lane(Math::Sub, None),
            Subgroup::ShuffleDown => by_lane(Math::Add, None),
            Subgroup::QuadSwapHorizontal => by_lane(Math::Xor, Some(1)),
            Subgroup::QuadSwapVertical => by_lane(Math::Xor, Some(2)),
            Subgroup::QuadSwapDiagonal => by_lane(Math::Xor, Some(3)),
            Subgroup::QuadBroadcast => {
                let terms = [by_lane(Math::And, Some(!3)), builder.convert(operands[1], Scalar::U32)];
                builder.math(Math::Add, &terms)
            }
            Subgroup::Broadcast | Subgroup::Shuffle => builder.convert(operands[1], Scalar::U32),
            Subgroup::BroadcastFirst => self.first_active(builder),
            Subgroup::Arithmetic(group, reduction) => {
                let active = self.ballot(builder, None);
                let lanes = combined_lanes(builder, group, active, lane, operands.get(1).copied());
                return by_component(builder, operands[0], |builder, value| {
                    self.reduce(builder, reduction, value, lanes)
                });
            }
            _ => return self.vote(builder, op, operands, lane),
        };
        self.shuffle(builder, operands[0], source)
    }

    fn vote(self, builder: &mut Builder, op: Subgroup, operands: &[Value], lane: Value) -> Value {
        let dissent = match op {
            Subgroup::Elect => {
                let first = self.first_active(builder);
                return builder.math(Math::Equal, &[lane, first]);
            }
            Subgroup::All => builder.math(Math::Not, &[operands[0]]),
            Subgroup::AllEqual => {
                let first = self.first_active(builder);
                let pair = [operands[0], self.shuffle(builder, operands[0], first)];
                let differs = in_single_precision(builder, &pair, |builder, pair| builder.math(Math::NotEqual, pair));
                if builder.ty(differs).is_vector() { builder.math(Math::Any, &[differs]) } else { differs }
            }
            _ => operands[0],
        };
        let word = self.ballot(builder, Some(dissent));
        match op {
            Subgroup::Ballot => ballot_of(builder, word),
            Subgroup::Any => builder.math_with(Math::NotEqual, word, 0),
            _ => builder.math_with(Math::Equal, word, 0),
        }
    }

    fn first_active(self, builder: &mut Builder) -> Value {
        let active = self.ballot(builder, None);
        lowest_bit(builder, active)
    }

    /// A bit for each active lane for which `predicate` holds.
    fn ballot(self, builder: &mut Builder, predicate: Option<Value>) -> Value {
        let active = self.waiting.is_active(builder);
        let counts = predicate.map_or(active, |predicate| builder.math(Math::And, &[active, predicate]));
        let operands = [builder.convert(counts, Scalar::U32), indices(builder, self.group_size).1];
        let (own_bit, all) = (builder.math(Math::ShiftLeft, &operands), uint(builder, u32::MAX));
        self.reduce(builder, Reduction::Or, own_bit, all)
    }

    fn shuffle(self, builder: &mut Builder, value: Value, source: Value) -> Value {
        let source = builder.math_with(Math::And, source, SIZE - 1);
        by_component(builder, value, |builder, scalar| {
            self.share(builder, scalar, |builder, read| read(builder, source))
        })
    }

    /// Combines the scalars of the lanes that have a bit in `lanes`, in their order.
    fn reduce(self, builder: &mut Builder, reduction: Reduction, scalar: Value, lanes: Value) -> Value {
        let (math, identity) = describe(reduction, builder.ty(scalar).shape().scalar);
        let identity = builder.constant_like(scalar, identity);
        let end = uint(builder, SIZE.min(self.group_size.iter().product()));
        self.share(builder, scalar, |builder, read| {
            count_to(builder, end, &[identity], |builder, lane, total| {
                let pair = [total[0], read(builder, lane)];
                let (counts, combined) = (has_bit(builder, lanes, lane), builder.math(math, &pair));
                smallvec![select(builder, counts, combined, total[0])]
            })[0]
        })
    }

    /// Publishes `scalar`, and lets `compute` read that of any lane. A lane past the workgroup's end has zero.
    fn share(
        self,
        builder: &mut Builder,
        scalar: Value,
        compute: impl FnOnce(&mut Builder, &dyn Fn(&mut Builder, Value) -> Value) -> Value,
    ) -> Value {
        let (ty, (index, lane)) = (builder.ty(scalar), indices(builder, self.group_size));
        let stored = if ty == Type::BOOL { Type::U32 } else { ty };
        let (first, own) = (builder.math(Math::Sub, &[index, lane]), builder.convert(scalar, stored.shape().scalar));
        Place::unchecked(builder, self.memory, index).store(builder, own);
        builder.effect(WORKGROUP_BARRIER, &[]);
        let result = compute(builder, &|builder, lane| {
            let index = add(builder, first, lane);
            let guard = builder.math_with(Math::Less, index, self.group_size.iter().product::<u32>());
            let value = Place { guard, ..Place::unchecked(builder, self.memory, index) }.load(builder, stored);
            builder.convert(value, ty.shape().scalar)
        });
        builder.effect(WORKGROUP_BARRIER, &[]);
        result
    }
}

fn by_component(builder: &mut Builder, value: Value, compute: impl Fn(&mut Builder, Value) -> Value) -> Value {
    in_single_precision(builder, &[value], |builder, wide| {
        let results: Values = builder.parts(wide[0]).into_iter().map(|scalar| compute(builder, scalar)).collect();
        builder.construct(builder.ty(wide[0]), &results)
    })
}

/// A reduction's math, and the number that it leaves others unchanged by.
fn describe(reduction: Reduction, scalar: Scalar) -> (Math, Number) {
    let largest = u64::MAX >> (64 - scalar.bits() + u32::from(scalar.is_signed()));
    match reduction {
        Reduction::Add => (Math::Add, 0.into()),
        Reduction::Mul => (Math::Mul, 1.into()),
        Reduction::Min if scalar.is_float() => (Math::Min, f64::INFINITY.into()),
        Reduction::Max if scalar.is_float() => (Math::Max, f64::NEG_INFINITY.into()),
        Reduction::Min => (Math::Min, largest.into()),
        Reduction::Max => (Math::Max, (!largest).into()),
        Reduction::And => (Math::And, (-1).into()),
        Reduction::Or => (Math::Or, 0.into()),
        Reduction::Xor => (Math::Xor, 0.into()),
    }
}
