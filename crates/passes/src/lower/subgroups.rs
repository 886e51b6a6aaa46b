//! Builds every subgroup operation out of three: a ballot, a shuffle and a reduction of one scalar.
//!
//! Widened code has the last two on the lanes of a vector. What reaches further goes through shared memory
//! ([`super::exchange`]).

use texelc_ir::expand::in_single_precision;
use texelc_ir::kernel::{Kernel, KernelOp};
use texelc_ir::{
    Builder, GroupOp, Math, Module, Op, Reduction, Scalar, Scope, Subgroup, Type, Value, Values, rewrite_all,
};

use super::Purpose;
use super::build::{Helpers, always, operands, uint};
use super::builtins::index_and_lane;
use super::exchange::Exchange;
use super::lockstep::{self, is_collective};

const SIZE: u32 = Kernel::SUBGROUP_SIZE;

/// Whether an invocation of widened code may need another outside its own vector.
fn leaves_vector(module: &Module) -> bool {
    let mut leaves_vector = false;
    module.walk_all(|instruction| {
        let op = module[instruction].op;
        let reach = || module.operands(instruction).get(1).and_then(|&operand| module.integer(operand));
        leaves_vector |= match op {
            Op::Subgroup(Subgroup::QuadBroadcast | Subgroup::QuadSwapHorizontal) => false,
            Op::Subgroup(Subgroup::QuadSwapVertical | Subgroup::QuadSwapDiagonal) => false,
            Op::Subgroup(Subgroup::ShuffleXor) => reach().is_none_or(|mask| mask >= Kernel::LANES.into()),
            Op::Subgroup(Subgroup::Arithmetic(..)) => reach().is_none_or(|cluster| cluster > Kernel::LANES.into()),
            Op::Subgroup(_) => is_collective(op),
            _ => is_subgroup_barrier(op),
        };
    });
    leaves_vector
}

/// The ballot whose first word is `word`.
pub fn ballot_of(builder: &mut Builder, word: Value) -> Value {
    let zero = uint(builder, 0);
    builder.construct(Type::vector(Scalar::U32, 4), &[word, zero, zero, zero])
}

fn is_subgroup_barrier(op: Op) -> bool {
    matches!(op, Op::Barrier { execution: Some(Scope::Subgroup), .. })
}

pub fn lower(module: &mut Module, kernel: &mut Kernel, purpose: Purpose) {
    let has_lanes = purpose == Purpose::Widening;
    let is_emulated = !has_lanes || leaves_vector(module);
    let exchange = if is_emulated { prepare_emulation(module, kernel, has_lanes) } else { None };
    let subgroups = Subgroups { group_size: kernel.group_size, exchange };
    let mut helpers = Helpers::new();
    rewrite_all(module, |builder, instruction| {
        let (data, operands) = (builder.module[instruction], operands(builder, instruction));
        match data.op {
            Op::Barrier { memory, semantics, .. } if is_emulated && is_subgroup_barrier(data.op) => {
                Some(builder.effect(Op::Barrier { execution: Some(Scope::Workgroup), memory, semantics }, &[]))
            }
            Op::Subgroup(op) if !is_collective(data.op) => Some(subgroups.on_ballot(builder, op, &operands)),
            Op::Subgroup(op) if is_emulated => {
                let types: Vec<Type> = operands.iter().map(|&operand| builder.ty(operand)).collect();
                let define = |builder: &mut Builder, params: &[Value]| subgroups.define(builder, op, params);
                Some(helpers.call(builder, (op, types), (&name_of(op), data.ty), &operands, define))
            }
            Op::Subgroup(op) => Some(subgroups.define(builder, op, &operands)),
            _ => None,
        }
    });
}

/// Makes all invocations arrive at each collective operation, and adds the memory for the values that they exchange.
fn prepare_emulation(module: &mut Module, kernel: &mut Kernel, has_lanes: bool) -> Option<Exchange> {
    let (mut collective, mut words) = (false, 0);
    module.walk_all(|instruction| {
        let op = module[instruction].op;
        collective |= is_subgroup_barrier(op);
        if matches!(op, Op::Subgroup(_)) && is_collective(op) {
            collective = true;
            let first = module.operands(instruction).first().map(|&value| module[value].ty.shape());
            words = first.map_or(1, |shape| shape.scalar.bits().div_ceil(32)).max(words);
        }
    });
    let waiting = collective.then(|| lockstep::synchronise(module, kernel))?;
    (words > 0).then(|| Exchange::new(module, kernel, waiting, words, has_lanes))
}

fn name_of(op: Subgroup) -> String {
    match op {
        Subgroup::Arithmetic(GroupOp::Reduce, reduction) => format!("subgroup{reduction:?}"),
        Subgroup::Arithmetic(group, reduction) => format!("subgroup{group:?}{reduction:?}"),
        _ => format!("subgroup{op:?}"),
    }
}

pub fn has_bit(builder: &mut Builder, word: Value, bit: Value) -> Value {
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
fn combined_lanes(builder: &mut Builder, group: GroupOp, word: Value, lane: Value, cluster: Value) -> Value {
    let mut mask_below = |first_bit: u32, shift: Value| {
        let one = uint(builder, first_bit);
        let bit = builder.math(Math::ShiftLeft, &[one, shift]);
        builder.math_with(Math::Sub, bit, 1)
    };
    let mask = match group {
        GroupOp::Inclusive => mask_below(2, lane),
        GroupOp::Exclusive => mask_below(1, lane),
        GroupOp::Clustered => {
            let (size, one, two) = (builder.convert(cluster, Scalar::U32), uint(builder, 1), uint(builder, 2));
            let size = builder.math_with(Math::Min, size, SIZE);
            let last = builder.math(Math::Sub, &[size, one]);
            let (past_end, aligning) = (builder.math(Math::ShiftLeft, &[two, last]), builder.math(Math::Not, &[last]));
            let operands = [builder.math(Math::Sub, &[past_end, one]), builder.math(Math::And, &[lane, aligning])];
            builder.math(Math::ShiftLeft, &operands)
        }
        GroupOp::Reduce => return word,
    };
    builder.math(Math::And, &[word, mask])
}

#[derive(Clone, Copy)]
struct Subgroups {
    group_size: [u32; 3],
    /// There is none if the lanes of one vector have all that they need.
    exchange: Option<Exchange>,
}

impl Subgroups {
    fn lane(self, builder: &mut Builder) -> Value {
        index_and_lane(builder, self.group_size).1
    }

    /// The operations that only look at a ballot.
    fn on_ballot(self, builder: &mut Builder, op: Subgroup, operands: &[Value]) -> Value {
        let (word, lane) = (builder.extract(operands[0], 0), self.lane(builder));
        match op {
            Subgroup::InverseBallot => has_bit(builder, word, lane),
            Subgroup::BallotBitExtract => has_bit(builder, word, operands[1]),
            Subgroup::BallotBitCount(group) => {
                let whole = uint(builder, SIZE);
                let counted = combined_lanes(builder, group, word, lane, whole);
                of_bits(builder, Math::BitCount, counted)
            }
            Subgroup::BallotFindLsb => lowest_bit(builder, word),
            _ => of_bits(builder, Math::FindMsb, word),
        }
    }

    fn define(self, builder: &mut Builder, op: Subgroup, operands: &[Value]) -> Value {
        let lane = self.lane(builder);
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
                return self.reduce(builder, (group, reduction), operands[0], operands.get(1).copied());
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
        let predicate = predicate.unwrap_or_else(|| always(builder));
        self.exchange.expect("a ballot reaches past a vector").ballot(builder, predicate)
    }

    fn shuffle(self, builder: &mut Builder, value: Value, source: Value) -> Value {
        let source = builder.math_with(Math::And, source, SIZE - 1);
        by_component(builder, value, |builder, scalar| match self.exchange {
            Some(exchange) => exchange.shuffle(builder, scalar, source),
            None => builder.push(Op::Kernel(KernelOp::Shuffle), builder.ty(scalar), &[scalar, source]),
        })
    }

    fn reduce(
        self,
        builder: &mut Builder,
        (group, reduction): (GroupOp, Reduction),
        value: Value,
        cluster: Option<Value>,
    ) -> Value {
        let cluster = cluster.unwrap_or_else(|| uint(builder, SIZE));
        match self.exchange {
            None => {
                by_component(builder, value, |builder, scalar| combine(builder, (group, reduction), scalar, cluster))
            }
            Some(exchange) if exchange.has_lanes => by_component(builder, value, |builder, scalar| {
                exchange.reduce_vectors(builder, (group, reduction), scalar, cluster)
            }),
            Some(exchange) => {
                let (active, lane) = (self.ballot(builder, None), self.lane(builder));
                let lanes = combined_lanes(builder, group, active, lane, cluster);
                by_component(builder, value, |builder, scalar| exchange.reduce(builder, reduction, scalar, lanes))
            }
        }
    }
}

/// A reduction among the lanes of one vector.
pub fn combine(
    builder: &mut Builder,
    (group, reduction): (GroupOp, Reduction),
    scalar: Value,
    cluster: Value,
) -> Value {
    builder.push(Op::Kernel(KernelOp::Combine(group, reduction)), builder.ty(scalar), &[scalar, cluster])
}

fn by_component(builder: &mut Builder, value: Value, compute: impl Fn(&mut Builder, Value) -> Value) -> Value {
    in_single_precision(builder, &[value], |builder, wide| {
        let results: Values = builder.parts(wide[0]).into_iter().map(|scalar| compute(builder, scalar)).collect();
        builder.construct(builder.ty(wide[0]), &results)
    })
}
