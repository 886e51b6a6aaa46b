//! Operations among the invocations of a subgroup.

use smallvec::smallvec;
use spirv::{Capability, GroupOperation, Op};
use texelc_ir::{GroupOp, Reduction, ScalarKind, Scope, Subgroup, Type, Value};

use crate::Version;
use crate::emitter::Emitter;
use crate::section::{Id, Words};

impl Emitter<'_> {
    pub fn subgroup(&mut self, subgroup: Subgroup, ty: Type, values: &[Value]) -> Id {
        if let Some(op) =
            old_vote(subgroup).filter(|_| !self.has(Version::V1_3) && self.module[values[0]].ty == Type::BOOL)
        {
            self.require(Capability::SubgroupVoteKHR);
            return self.simple(op, ty, values, &[]);
        }
        let (op, capability) = select(subgroup, ty.shape().scalar.kind());
        self.require(capability);
        if matches!(subgroup, Subgroup::Broadcast | Subgroup::QuadBroadcast) && !self.is_static(values[1]) {
            self.require_version(Version::V1_5, "a broadcast from an invocation that is not constant");
        }
        let mut operands: Words = smallvec![self.scope(Scope::Subgroup)];
        if let Subgroup::Arithmetic(group, _) | Subgroup::BallotBitCount(group) = subgroup {
            operands.push(match group {
                GroupOp::Reduce => GroupOperation::Reduce,
                GroupOp::Inclusive => GroupOperation::InclusiveScan,
                GroupOp::Exclusive => GroupOperation::ExclusiveScan,
                GroupOp::Clustered => GroupOperation::ClusteredReduce,
            } as u32);
        }
        operands.extend(self.ids_of(values));
        let swaps = [Subgroup::QuadSwapHorizontal, Subgroup::QuadSwapVertical, Subgroup::QuadSwapDiagonal];
        if let Some(direction) = swaps.iter().position(|&swap| swap == subgroup) {
            operands.push(self.uint(direction as u32));
        }
        self.simple(op, ty, &[], &operands)
    }
}

/// GLSL 4.60 has votes in its core, so they must work before SPIR-V has subgroups.
fn old_vote(subgroup: Subgroup) -> Option<Op> {
    match subgroup {
        Subgroup::All => Some(Op::SubgroupAllKHR),
        Subgroup::Any => Some(Op::SubgroupAnyKHR),
        Subgroup::AllEqual => Some(Op::SubgroupAllEqualKHR),
        _ => None,
    }
}

fn select(subgroup: Subgroup, kind: ScalarKind) -> (Op, Capability) {
    use Capability::*;
    match subgroup {
        Subgroup::Elect => (Op::GroupNonUniformElect, GroupNonUniform),
        Subgroup::All => (Op::GroupNonUniformAll, GroupNonUniformVote),
        Subgroup::Any => (Op::GroupNonUniformAny, GroupNonUniformVote),
        Subgroup::AllEqual => (Op::GroupNonUniformAllEqual, GroupNonUniformVote),
        Subgroup::Broadcast => (Op::GroupNonUniformBroadcast, GroupNonUniformBallot),
        Subgroup::BroadcastFirst => (Op::GroupNonUniformBroadcastFirst, GroupNonUniformBallot),
        Subgroup::Ballot => (Op::GroupNonUniformBallot, GroupNonUniformBallot),
        Subgroup::InverseBallot => (Op::GroupNonUniformInverseBallot, GroupNonUniformBallot),
        Subgroup::BallotBitExtract => (Op::GroupNonUniformBallotBitExtract, GroupNonUniformBallot),
        Subgroup::BallotBitCount(_) => (Op::GroupNonUniformBallotBitCount, GroupNonUniformBallot),
        Subgroup::BallotFindLsb => (Op::GroupNonUniformBallotFindLSB, GroupNonUniformBallot),
        Subgroup::BallotFindMsb => (Op::GroupNonUniformBallotFindMSB, GroupNonUniformBallot),
        Subgroup::Shuffle => (Op::GroupNonUniformShuffle, GroupNonUniformShuffle),
        Subgroup::ShuffleXor => (Op::GroupNonUniformShuffleXor, GroupNonUniformShuffle),
        Subgroup::ShuffleUp => (Op::GroupNonUniformShuffleUp, GroupNonUniformShuffleRelative),
        Subgroup::ShuffleDown => (Op::GroupNonUniformShuffleDown, GroupNonUniformShuffleRelative),
        Subgroup::Arithmetic(GroupOp::Clustered, reduction) => (reduce(reduction, kind), GroupNonUniformClustered),
        Subgroup::Arithmetic(_, reduction) => (reduce(reduction, kind), GroupNonUniformArithmetic),
        Subgroup::QuadBroadcast => (Op::GroupNonUniformQuadBroadcast, GroupNonUniformQuad),
        Subgroup::QuadSwapHorizontal | Subgroup::QuadSwapVertical | Subgroup::QuadSwapDiagonal => {
            (Op::GroupNonUniformQuadSwap, GroupNonUniformQuad)
        }
    }
}

fn reduce(reduction: Reduction, kind: ScalarKind) -> Op {
    match (reduction, kind) {
        (Reduction::Add, ScalarKind::Float) => Op::GroupNonUniformFAdd,
        (Reduction::Add, _) => Op::GroupNonUniformIAdd,
        (Reduction::Mul, ScalarKind::Float) => Op::GroupNonUniformFMul,
        (Reduction::Mul, _) => Op::GroupNonUniformIMul,
        (Reduction::Min, ScalarKind::Float) => Op::GroupNonUniformFMin,
        (Reduction::Min, ScalarKind::Signed) => Op::GroupNonUniformSMin,
        (Reduction::Min, _) => Op::GroupNonUniformUMin,
        (Reduction::Max, ScalarKind::Float) => Op::GroupNonUniformFMax,
        (Reduction::Max, ScalarKind::Signed) => Op::GroupNonUniformSMax,
        (Reduction::Max, _) => Op::GroupNonUniformUMax,
        (Reduction::And, ScalarKind::Bool) => Op::GroupNonUniformLogicalAnd,
        (Reduction::And, _) => Op::GroupNonUniformBitwiseAnd,
        (Reduction::Or, ScalarKind::Bool) => Op::GroupNonUniformLogicalOr,
        (Reduction::Or, _) => Op::GroupNonUniformBitwiseOr,
        (Reduction::Xor, ScalarKind::Bool) => Op::GroupNonUniformLogicalXor,
        (Reduction::Xor, _) => Op::GroupNonUniformBitwiseXor,
    }
}
