//! Atomics and barriers, with their scopes and semantics.

use smallvec::smallvec;
use spirv::{Capability, MemorySemantics, Op as Spv};
use texelc_ir::{Atomic, AtomicOp, Order, Scalar, ScalarKind, Scope, Semantics, Space, Storage, Type, Value};
use texelc_source::Code;

use crate::capability::FLOAT_ADD_EXTENSION;
use crate::emitter::Emitter;
use crate::section::{Id, Words};

impl Emitter<'_> {
    pub fn scope(&mut self, scope: Scope) -> Id {
        let vulkan_model = self.module.modes.vulkan_memory_model;
        self.require_if(vulkan_model && scope == Scope::Device, Capability::VulkanMemoryModelDeviceScope);
        self.uint(match scope {
            Scope::Invocation => spirv::Scope::Invocation,
            Scope::Subgroup => spirv::Scope::Subgroup,
            Scope::Workgroup => spirv::Scope::Workgroup,
            Scope::QueueFamily if vulkan_model => spirv::Scope::QueueFamily,
            Scope::QueueFamily | Scope::Device => spirv::Scope::Device,
        } as u32)
    }

    /// The part of `semantics` that means something in this module, on an operation that can order at most `limit`.
    fn semantics(&self, semantics: Semantics, scope: Scope, limit: Order) -> MemorySemantics {
        let vulkan_model = self.module.modes.vulkan_memory_model;
        let has = |storage| semantics.storage.contains(storage);
        let mut bits = MemorySemantics::empty();
        bits.set(MemorySemantics::UNIFORM_MEMORY, has(Storage::BUFFER));
        bits.set(MemorySemantics::WORKGROUP_MEMORY, has(Storage::SHARED));
        bits.set(MemorySemantics::IMAGE_MEMORY, has(Storage::IMAGE));
        bits.set(MemorySemantics::OUTPUT_MEMORY, has(Storage::OUTPUT) && vulkan_model);
        bits.set(MemorySemantics::ATOMIC_COUNTER_MEMORY, has(Storage::COUNTER) && !self.is_vulkan());
        let acquires = semantics.order.acquires() && limit.acquires();
        let releases = semantics.order.releases() && limit.releases();
        bits |= match (acquires, releases) {
            _ if bits.is_empty() || scope == Scope::Invocation => return MemorySemantics::empty(),
            (false, false) => return MemorySemantics::empty(),
            (true, false) => MemorySemantics::ACQUIRE,
            (false, true) => MemorySemantics::RELEASE,
            (true, true) => MemorySemantics::ACQUIRE_RELEASE,
        };
        bits.set(MemorySemantics::MAKE_AVAILABLE, vulkan_model && releases && semantics.make_available);
        bits.set(MemorySemantics::MAKE_VISIBLE, vulkan_model && acquires && semantics.make_visible);
        bits
    }

    pub fn barrier(&mut self, execution: Option<Scope>, memory: Scope, semantics: Semantics) -> Id {
        let bits = self.semantics(semantics, memory, Order::AcquireRelease);
        if execution.is_none() && bits.is_empty() {
            return 0;
        }
        let among_subgroup = execution == Some(Scope::Subgroup) || memory == Scope::Subgroup;
        self.require_if(among_subgroup, Capability::GroupNonUniform);
        let mut operands: Words = execution.into_iter().chain([memory]).map(|scope| self.scope(scope)).collect();
        operands.push(self.uint(bits.bits()));
        self.effect(if execution.is_some() { Spv::ControlBarrier } else { Spv::MemoryBarrier }, &operands);
        0
    }

    pub fn memory_atomic(&mut self, atomic: Atomic, operands: &[Value]) -> Id {
        let (place, data) = (self.module.pointer_type(operands[0]), &operands[1..]);
        let pointer = self.id(operands[0]);
        if place.space != Space::AtomicCounter {
            return self.atomic(atomic, pointer, place.pointee.shape().scalar, data);
        }
        // Without an extension a counter can only be read, and stepped by one.
        let op = match (atomic.op, data.first().and_then(|&step| self.module.integer(step))) {
            (AtomicOp::Add, Some(1)) => Spv::AtomicIIncrement,
            (AtomicOp::Subtract, Some(1)) => Spv::AtomicIDecrement,
            _ => {
                self.require_if(atomic.op != AtomicOp::Load, Capability::AtomicStorageOps);
                return self.atomic(atomic, pointer, Scalar::U32, data);
            }
        };
        let operands = self.ordering_operands(atomic, pointer);
        self.simple(op, Type::U32, &[], &operands)
    }

    pub fn atomic(&mut self, atomic: Atomic, pointer: Id, scalar: Scalar, data: &[Value]) -> Id {
        let op = self.atomic_instruction(atomic.op, scalar);
        let mut operands = self.ordering_operands(atomic, pointer);
        // SPIR-V takes the new value before the expected one.
        operands.extend(data.iter().rev().map(|&value| self.id(value)));
        if atomic.op == AtomicOp::Store {
            self.effect(op, &operands);
            return 0;
        }
        self.simple(op, Type::scalar(scalar), &[], &operands)
    }

    /// The pointer, the scope, and the semantics of each outcome.
    fn ordering_operands(&mut self, atomic: Atomic, pointer: Id) -> Words {
        let limits: &[Order] = match atomic.op {
            AtomicOp::Load => &[Order::Acquire],
            AtomicOp::Store => &[Order::Release],
            AtomicOp::CompareSwap => &[Order::AcquireRelease, Order::Acquire],
            _ => &[Order::AcquireRelease],
        };
        let mut operands: Words = smallvec![pointer, self.scope(atomic.scope)];
        for &limit in limits {
            let mut bits = self.semantics(atomic.semantics, atomic.scope, limit);
            bits.set(MemorySemantics::VOLATILE, atomic.volatile && self.module.modes.vulkan_memory_model);
            operands.push(self.uint(bits.bits()));
        }
        operands
    }

    fn atomic_instruction(&mut self, op: AtomicOp, scalar: Scalar) -> Spv {
        use Capability::*;
        let by_width = |options: [Capability; 3]| options[(scalar.bits() / 32) as usize];
        self.require_if(scalar.is_integer() && scalar.bits() == 64, Int64Atomics);
        match (op, scalar.kind()) {
            (AtomicOp::Load, _) => Spv::AtomicLoad,
            (AtomicOp::Store, _) => Spv::AtomicStore,
            (AtomicOp::Exchange, _) => Spv::AtomicExchange,
            (AtomicOp::Add, ScalarKind::Float) => {
                self.require(by_width([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]));
                self.require_extension(FLOAT_ADD_EXTENSION, None);
                Spv::AtomicFAddEXT
            }
            (AtomicOp::Min | AtomicOp::Max, ScalarKind::Float) => {
                self.require(by_width([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT]));
                if op == AtomicOp::Min { Spv::AtomicFMinEXT } else { Spv::AtomicFMaxEXT }
            }
            (_, ScalarKind::Float) => {
                self.error(Code::Target, format!("SPIR-V has no atomic {op:?} on floats"));
                Spv::Nop
            }
            (AtomicOp::Add, _) => Spv::AtomicIAdd,
            (AtomicOp::Subtract, _) => Spv::AtomicISub,
            (AtomicOp::Min, ScalarKind::Signed) => Spv::AtomicSMin,
            (AtomicOp::Min, _) => Spv::AtomicUMin,
            (AtomicOp::Max, ScalarKind::Signed) => Spv::AtomicSMax,
            (AtomicOp::Max, _) => Spv::AtomicUMax,
            (AtomicOp::And, _) => Spv::AtomicAnd,
            (AtomicOp::Or, _) => Spv::AtomicOr,
            (AtomicOp::Xor, _) => Spv::AtomicXor,
            (AtomicOp::CompareSwap, _) => Spv::AtomicCompareExchange,
        }
    }
}
