//! Emulates what subgroups are built from, by exchanging values through shared memory.

use smallvec::smallvec;
use texelc_ir::kernel::Kernel;
use texelc_ir::{Builder, Global, GroupOp, Math, Module, Reduction, Scalar, Type, Value};

use super::build::{Place, WORKGROUP_BARRIER, add, and, select, uint};
use super::builtins::index_and_lane;
use super::lockstep::Waiting;
use super::shared;
use super::subgroups::{combine, has_bit};
use crate::structure::count_up;

/// A shared memory with room for one scalar of each invocation.
#[derive(Clone, Copy)]
pub struct Exchange {
    memory: Global,
    waiting: Waiting,
    group_size: [u32; 3],
    /// Whether the code will be widened, so that only the two vectors of a subgroup need to exchange values.
    pub has_lanes: bool,
}

impl Exchange {
    /// The widest scalar has `words` of 32 bits.
    pub fn new(module: &mut Module, kernel: &mut Kernel, waiting: Waiting, words: u32, has_lanes: bool) -> Exchange {
        let invocations: u32 = kernel.group_size.iter().product();
        let memory = shared::add(module, kernel, "subgroup_exchange".into(), Scalar::U32, 4 * words * invocations);
        Exchange { memory, waiting, group_size: kernel.group_size, has_lanes }
    }

    /// A bit for each active lane for which `predicate` holds.
    pub fn ballot(self, builder: &mut Builder, predicate: Value) -> Value {
        let active = self.waiting.is_active(builder);
        let counts = and(builder, active, predicate);
        let operands = [builder.convert(counts, Scalar::U32), index_and_lane(builder, self.group_size).1];
        let own_bit = builder.math(Math::ShiftLeft, &operands);
        if self.has_lanes {
            let whole = uint(builder, Kernel::SUBGROUP_SIZE);
            return self.reduce_vectors(builder, (GroupOp::Reduce, Reduction::Or), own_bit, whole);
        }
        let all = uint(builder, u32::MAX);
        self.reduce(builder, Reduction::Or, own_bit, all)
    }

    /// Reduces within each of a subgroup's two vectors, and then adds in the other's total where that counts.
    pub fn reduce_vectors(
        self,
        builder: &mut Builder,
        (group, reduction): (GroupOp, Reduction),
        scalar: Value,
        cluster: Value,
    ) -> Value {
        let identity = builder.constant_like(scalar, reduction.identity(builder.ty(scalar).shape().scalar));
        let (active, lanes) = (self.waiting.is_active(builder), uint(builder, Kernel::LANES));
        let counted = select(builder, active, scalar, identity);
        let own = combine(builder, (group, reduction), counted, cluster);
        let total =
            if group == GroupOp::Reduce { own } else { combine(builder, (GroupOp::Reduce, reduction), counted, lanes) };

        let (index, lane) = index_and_lane(builder, self.group_size);
        let [other_index, other_lane] = [index, lane].map(|place| {
            let start = builder.math_with(Math::And, place, !(Kernel::LANES - 1));
            builder.math(Math::Xor, &[start, lanes])
        });
        let other = self.share(builder, total, |builder, read| read(builder, other_lane));
        let exists = builder.math_with(Math::Less, other_index, self.group_size.iter().product::<u32>());
        let is_wanted = match group {
            GroupOp::Inclusive | GroupOp::Exclusive => builder.math(Math::Less, &[other_lane, lane]),
            GroupOp::Reduce | GroupOp::Clustered => builder.math_with(Math::Greater, cluster, Kernel::LANES),
        };
        let (counts, both) = (and(builder, exists, is_wanted), builder.math(reduction.math(), &[other, own]));
        select(builder, counts, both, own)
    }

    pub fn shuffle(self, builder: &mut Builder, scalar: Value, source: Value) -> Value {
        self.share(builder, scalar, |builder, read| read(builder, source))
    }

    /// Combines the scalars of the lanes that have a bit in `lanes`, in their order.
    pub fn reduce(self, builder: &mut Builder, reduction: Reduction, scalar: Value, lanes: Value) -> Value {
        let identity = builder.constant_like(scalar, reduction.identity(builder.ty(scalar).shape().scalar));
        let end = uint(builder, Kernel::SUBGROUP_SIZE.min(self.group_size.iter().product()));
        self.share(builder, scalar, |builder, read| {
            count_up(builder, end, &[identity], |builder, lane, total| {
                let pair = [total[0], read(builder, lane)];
                let (counts, combined) = (has_bit(builder, lanes, lane), builder.math(reduction.math(), &pair));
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
        let (ty, (index, lane)) = (builder.ty(scalar), index_and_lane(builder, self.group_size));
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
