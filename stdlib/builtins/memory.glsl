// Atomics on buffers, shared memory and counters, and barriers (GLSL 4.60 §8.10, §8.11, §8.16 and §8.17).

define WIDE = @extension(KhrMemoryScopeSemantics, NvShaderAtomicInt64, ExtShaderAtomicInt64);
define FLOAT_ATOMICS = @extension(ExtShaderAtomicFloat);
define MORE_FLOAT_ATOMICS = @extension(ExtShaderAtomicFloat2);
define WORDS = uint, int, uint64_t WIDE, int64_t WIDE;
set Word = WORDS;
set Addend = WORDS, float FLOAT_ATOMICS, double FLOAT_ATOMICS, float16_t MORE_FLOAT_ATOMICS;
set Bound = WORDS, float MORE_FLOAT_ATOMICS, double MORE_FLOAT_ATOMICS, float16_t MORE_FLOAT_ATOMICS;

@since(430, 310, ArbShaderStorageBufferObject, ArbComputeShader) {
    Addend atomicAdd(ref Addend memory, Addend data, [SCOPES ORDER]) = Atomic(AtomicOp::Add);
    Bound atomicMin(ref Bound memory, Bound data, [SCOPES ORDER]) = Atomic(AtomicOp::Min);
    Bound atomicMax(ref Bound memory, Bound data, [SCOPES ORDER]) = Atomic(AtomicOp::Max);
    Word atomicAnd(ref Word memory, Word data, [SCOPES ORDER]) = Atomic(AtomicOp::And);
    Word atomicOr(ref Word memory, Word data, [SCOPES ORDER]) = Atomic(AtomicOp::Or);
    Word atomicXor(ref Word memory, Word data, [SCOPES ORDER]) = Atomic(AtomicOp::Xor);
    Addend atomicExchange(ref Addend memory, Addend data, [SCOPES ORDER]) = Atomic(AtomicOp::Exchange);
    Word atomicCompSwap(ref Word memory, Word expected, Word data, [SCOPES ORDER, FAILURE_ORDER])
        = Atomic(AtomicOp::CompareSwap);
}

SCOPES {
    Addend atomicLoad(readonly ref Addend memory, ORDER) = Atomic(AtomicOp::Load);
    void atomicStore(writeonly ref Addend memory, Addend data, ORDER) = Atomic(AtomicOp::Store);
    void controlBarrier(const int execution, ORDER) = ScopedBarrier;
    void memoryBarrier(ORDER) = ScopedBarrier;

    const int gl_ScopeDevice = 1;
    const int gl_ScopeWorkgroup = 2;
    const int gl_ScopeSubgroup = 3;
    const int gl_ScopeInvocation = 4;
    const int gl_ScopeQueueFamily = 5;
    const int gl_SemanticsRelaxed = 0;
    const int gl_SemanticsAcquire = 0x2;
    const int gl_SemanticsRelease = 0x4;
    const int gl_SemanticsAcquireRelease = 0x8;
    const int gl_SemanticsMakeAvailable = 0x2000;
    const int gl_SemanticsMakeVisible = 0x4000;
    const int gl_SemanticsVolatile = 0x8000;
    const int gl_StorageSemanticsNone = 0;
    const int gl_StorageSemanticsBuffer = 0x40;
    const int gl_StorageSemanticsShared = 0x100;
    const int gl_StorageSemanticsImage = 0x800;
    const int gl_StorageSemanticsOutput = 0x1000;
}

@dialect(OpenGl) @since(420, 310, ArbShaderAtomicCounters) {
    uint atomicCounter(atomic_uint c) = Atomic(AtomicOp::Load);
    uint atomicCounterIncrement(atomic_uint c) = IncrementCounter;
    uint atomicCounterDecrement(atomic_uint c) = DecrementCounter;
    void memoryBarrierAtomicCounter() = MemoryBarrier(Scope::QueueFamily, Storage::COUNTER);
}

@dialect(OpenGl) @since(460, never) {
    uint atomicCounterAdd(atomic_uint c, uint data) = Atomic(AtomicOp::Add);
    uint atomicCounterSubtract(atomic_uint c, uint data) = Atomic(AtomicOp::Subtract);
    uint atomicCounterMin(atomic_uint c, uint data) = Atomic(AtomicOp::Min);
    uint atomicCounterMax(atomic_uint c, uint data) = Atomic(AtomicOp::Max);
    uint atomicCounterAnd(atomic_uint c, uint data) = Atomic(AtomicOp::And);
    uint atomicCounterOr(atomic_uint c, uint data) = Atomic(AtomicOp::Or);
    uint atomicCounterXor(atomic_uint c, uint data) = Atomic(AtomicOp::Xor);
    uint atomicCounterExchange(atomic_uint c, uint data) = Atomic(AtomicOp::Exchange);
    uint atomicCounterCompSwap(atomic_uint c, uint expected, uint data) = Atomic(AtomicOp::CompareSwap);
}

@since(420, 310, ArbShaderImageLoadStore) {
    void memoryBarrier() = MemoryBarrier(Scope::QueueFamily, ALL_MEMORY);
    void memoryBarrierBuffer() = MemoryBarrier(Scope::QueueFamily, Storage::BUFFER);
    void memoryBarrierImage() = MemoryBarrier(Scope::QueueFamily, Storage::IMAGE);
}

@stage(Compute) {
    void barrier() = ControlBarrier(Scope::Workgroup, Storage::SHARED);
    void memoryBarrierShared() = MemoryBarrier(Scope::QueueFamily, Storage::SHARED);
    void groupMemoryBarrier() = MemoryBarrier(Scope::Workgroup, ALL_MEMORY);
}
