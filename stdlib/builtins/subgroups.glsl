// GL_KHR_shader_subgroup with its extended types, and the votes of GLSL 4.60 §8.18.

define LANE_FLOATS = float, double, float16_t @extension(ExtShaderSubgroupExtendedTypesFloat16);
define LANE_INTEGERS = uint, int,
    uint8_t @extension(ExtShaderSubgroupExtendedTypesInt8), int8_t @extension(ExtShaderSubgroupExtendedTypesInt8),
    uint16_t @extension(ExtShaderSubgroupExtendedTypesInt16), int16_t @extension(ExtShaderSubgroupExtendedTypesInt16),
    uint64_t @extension(ExtShaderSubgroupExtendedTypesInt64), int64_t @extension(ExtShaderSubgroupExtendedTypesInt64);
set LaneAny = LANE_FLOATS, LANE_INTEGERS, bool;
set LaneNumber = LANE_FLOATS, LANE_INTEGERS;
set LaneBits = LANE_INTEGERS, bool;
define Value = vec<LaneAny, N>;
define Numbers = vec<LaneNumber, N>;
define Mask = vec<LaneBits, N>;

@extension(KhrShaderSubgroupBasic) {
    in uint gl_SubgroupSize = SubgroupSize;
    in uint gl_SubgroupInvocationID = SubgroupLocalInvocationId;
    @stage(Compute) in uint gl_NumSubgroups = NumSubgroups;
    @stage(Compute) in uint gl_SubgroupID = SubgroupId;

    bool subgroupElect() = Subgroup::Elect;
    void subgroupBarrier() = ControlBarrier(Scope::Subgroup, ALL_MEMORY);
    void subgroupMemoryBarrier() = MemoryBarrier(Scope::Subgroup, ALL_MEMORY);
    void subgroupMemoryBarrierBuffer() = MemoryBarrier(Scope::Subgroup, Storage::BUFFER);
    void subgroupMemoryBarrierImage() = MemoryBarrier(Scope::Subgroup, Storage::IMAGE);
    @stage(Compute) void subgroupMemoryBarrierShared() = MemoryBarrier(Scope::Subgroup, Storage::SHARED);
}

@extension(KhrShaderSubgroupVote) {
    bool subgroupAll(bool value) = Subgroup::All;
    bool subgroupAny(bool value) = Subgroup::Any;
    bool subgroupAllEqual(Value value) = Subgroup::AllEqual;
}

@since(460, never) {
    bool allInvocations(bool value) = Subgroup::All;
    bool anyInvocation(bool value) = Subgroup::Any;
    bool allInvocationsEqual(bool value) = Subgroup::AllEqual;
}

@extension(ArbShaderGroupVote) {
    bool allInvocationsARB(bool value) = Subgroup::All;
    bool anyInvocationARB(bool value) = Subgroup::Any;
    bool allInvocationsEqualARB(bool value) = Subgroup::AllEqual;
}

@extension(KhrShaderSubgroupBallot) {
    in uvec4 gl_SubgroupEqMask = SubgroupEqMask;
    in uvec4 gl_SubgroupGeMask = SubgroupGeMask;
    in uvec4 gl_SubgroupGtMask = SubgroupGtMask;
    in uvec4 gl_SubgroupLeMask = SubgroupLeMask;
    in uvec4 gl_SubgroupLtMask = SubgroupLtMask;

    Value subgroupBroadcast(Value value, uint id) = Subgroup::Broadcast;
    Value subgroupBroadcastFirst(Value value) = Subgroup::BroadcastFirst;
    uvec4 subgroupBallot(bool value) = Subgroup::Ballot;
    bool subgroupInverseBallot(uvec4 ballot) = Subgroup::InverseBallot;
    bool subgroupBallotBitExtract(uvec4 ballot, uint id) = Subgroup::BallotBitExtract;
    uint subgroupBallotBitCount(uvec4 ballot) = Subgroup::BallotBitCount(GroupOp::Reduce);
    uint subgroupBallotInclusiveBitCount(uvec4 ballot) = Subgroup::BallotBitCount(GroupOp::Inclusive);
    uint subgroupBallotExclusiveBitCount(uvec4 ballot) = Subgroup::BallotBitCount(GroupOp::Exclusive);
    uint subgroupBallotFindLSB(uvec4 ballot) = Subgroup::BallotFindLsb;
    uint subgroupBallotFindMSB(uvec4 ballot) = Subgroup::BallotFindMsb;
}

@extension(KhrShaderSubgroupShuffle) {
    Value subgroupShuffle(Value value, uint id) = Subgroup::Shuffle;
    Value subgroupShuffleXor(Value value, uint mask) = Subgroup::ShuffleXor;
}

@extension(KhrShaderSubgroupShuffleRelative) {
    Value subgroupShuffleUp(Value value, uint distance) = Subgroup::ShuffleUp;
    Value subgroupShuffleDown(Value value, uint distance) = Subgroup::ShuffleDown;
}

@extension(KhrShaderSubgroupQuad) {
    Value subgroupQuadBroadcast(Value value, uint id) = Subgroup::QuadBroadcast;
    Value subgroupQuadSwapHorizontal(Value value) = Subgroup::QuadSwapHorizontal;
    Value subgroupQuadSwapVertical(Value value) = Subgroup::QuadSwapVertical;
    Value subgroupQuadSwapDiagonal(Value value) = Subgroup::QuadSwapDiagonal;
}

@extension(KhrShaderSubgroupArithmetic) {
    Numbers subgroupAdd(Numbers value) = Subgroup::Arithmetic(GroupOp::Reduce, Reduction::Add);
    Numbers subgroupMul(Numbers value) = Subgroup::Arithmetic(GroupOp::Reduce, Reduction::Mul);
    Numbers subgroupMin(Numbers value) = Subgroup::Arithmetic(GroupOp::Reduce, Reduction::Min);
    Numbers subgroupMax(Numbers value) = Subgroup::Arithmetic(GroupOp::Reduce, Reduction::Max);
    Mask subgroupAnd(Mask value) = Subgroup::Arithmetic(GroupOp::Reduce, Reduction::And);
    Mask subgroupOr(Mask value) = Subgroup::Arithmetic(GroupOp::Reduce, Reduction::Or);
    Mask subgroupXor(Mask value) = Subgroup::Arithmetic(GroupOp::Reduce, Reduction::Xor);

    Numbers subgroupInclusiveAdd(Numbers value) = Subgroup::Arithmetic(GroupOp::Inclusive, Reduction::Add);
    Numbers subgroupInclusiveMul(Numbers value) = Subgroup::Arithmetic(GroupOp::Inclusive, Reduction::Mul);
    Numbers subgroupInclusiveMin(Numbers value) = Subgroup::Arithmetic(GroupOp::Inclusive, Reduction::Min);
    Numbers subgroupInclusiveMax(Numbers value) = Subgroup::Arithmetic(GroupOp::Inclusive, Reduction::Max);
    Mask subgroupInclusiveAnd(Mask value) = Subgroup::Arithmetic(GroupOp::Inclusive, Reduction::And);
    Mask subgroupInclusiveOr(Mask value) = Subgroup::Arithmetic(GroupOp::Inclusive, Reduction::Or);
    Mask subgroupInclusiveXor(Mask value) = Subgroup::Arithmetic(GroupOp::Inclusive, Reduction::Xor);

    Numbers subgroupExclusiveAdd(Numbers value) = Subgroup::Arithmetic(GroupOp::Exclusive, Reduction::Add);
    Numbers subgroupExclusiveMul(Numbers value) = Subgroup::Arithmetic(GroupOp::Exclusive, Reduction::Mul);
    Numbers subgroupExclusiveMin(Numbers value) = Subgroup::Arithmetic(GroupOp::Exclusive, Reduction::Min);
    Numbers subgroupExclusiveMax(Numbers value) = Subgroup::Arithmetic(GroupOp::Exclusive, Reduction::Max);
    Mask subgroupExclusiveAnd(Mask value) = Subgroup::Arithmetic(GroupOp::Exclusive, Reduction::And);
    Mask subgroupExclusiveOr(Mask value) = Subgroup::Arithmetic(GroupOp::Exclusive, Reduction::Or);
    Mask subgroupExclusiveXor(Mask value) = Subgroup::Arithmetic(GroupOp::Exclusive, Reduction::Xor);
}

@extension(KhrShaderSubgroupClustered) {
    Numbers subgroupClusteredAdd(Numbers value, const uint size) = Subgroup::Arithmetic(GroupOp::Clustered, Reduction::Add);
    Numbers subgroupClusteredMul(Numbers value, const uint size) = Subgroup::Arithmetic(GroupOp::Clustered, Reduction::Mul);
    Numbers subgroupClusteredMin(Numbers value, const uint size) = Subgroup::Arithmetic(GroupOp::Clustered, Reduction::Min);
    Numbers subgroupClusteredMax(Numbers value, const uint size) = Subgroup::Arithmetic(GroupOp::Clustered, Reduction::Max);
    Mask subgroupClusteredAnd(Mask value, const uint size) = Subgroup::Arithmetic(GroupOp::Clustered, Reduction::And);
    Mask subgroupClusteredOr(Mask value, const uint size) = Subgroup::Arithmetic(GroupOp::Clustered, Reduction::Or);
    Mask subgroupClusteredXor(Mask value, const uint size) = Subgroup::Arithmetic(GroupOp::Clustered, Reduction::Xor);
}
