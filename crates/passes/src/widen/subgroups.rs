//! Subgroup operations on the lanes of a chunk.

use texelc_ir::kernel::KernelOp;
use texelc_ir::{GroupOp, Math, Op, Reduction, Type, Value};

use super::permute::{Pick, pick};
use super::widener::Widener;

impl Widener<'_> {
    pub fn shuffle(&mut self, value: Value, source: Value) -> Value {
        if !self.lanes.varies(value) {
            return value;
        }
        let (ty, lane) = (self.lanes.builder.ty(value), self.lanes.math_with(Math::And, source, self.lanes.count - 1));
        match self.lanes.varies(lane) {
            true => self.lanes.builder.push(Op::Kernel(KernelOp::Shuffle), ty, &[value, lane]),
            false => self.lanes.builder.push(Op::ExtractDynamic, Type::scalar(ty.shape().scalar), &[value, lane]),
        }
    }

    /// Combines the active lanes of each `cluster`, in steps that each double how many a lane has seen.
    pub fn combine_lanes(&mut self, group: GroupOp, reduction: Reduction, value: Value, cluster: u32) -> Value {
        let (count, scalar) = (self.lanes.count, self.lanes.builder.ty(value).shape().scalar);
        let identity = self.lanes.builder.constant(self.lanes.vector(scalar), reduction.identity(scalar));
        let mut total = self.lanes.math(Math::Select, &[self.mask, value, identity]);
        let builder = &mut self.lanes.builder;
        // A lane without a source gets the identity.
        let moved = |builder: &mut _, total: Value, source: &dyn Fn(u32) -> Option<u32>| {
            let of_lane = |lane| source(lane).map_or(Pick { vector: 1, lane }, |lane| Pick { vector: 0, lane });
            pick(builder, &[total, identity], &(0..count).map(of_lane).collect::<Vec<_>>())
        };
        if group == GroupOp::Exclusive {
            total = moved(builder, total, &|lane| lane.checked_sub(1));
        }
        for distance in (0..cluster.clamp(1, count).ilog2()).map(|power| 1 << power) {
            let other = match group {
                GroupOp::Inclusive | GroupOp::Exclusive => moved(builder, total, &|lane| lane.checked_sub(distance)),
                GroupOp::Reduce | GroupOp::Clustered => moved(builder, total, &|lane| Some(lane ^ distance)),
            };
            total = builder.math(reduction.math(), &[other, total]);
        }
        if group == GroupOp::Reduce { builder.extract(total, 0) } else { total }
    }
}
