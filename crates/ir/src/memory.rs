//! Address spaces, memory qualifiers, and the ordering of atomics and barriers.

use bitflags::bitflags;

use crate::{Math, Reduction};

/// Where a variable lives, and so who shares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// A function's locals.
    Function,
    /// Globals of which each invocation has its own.
    Private,
    /// `shared`.
    Workgroup,
    Input,
    Output,
    /// Uniform blocks.
    Uniform,
    /// Storage blocks.
    Storage,
    PushConstant,
    /// Uniforms outside blocks: images, samplers and, in the OpenGL dialect, plain values.
    Handle,
    AtomicCounter,
    /// What a buffer reference points to.
    Physical,
}

impl Space {
    /// Whether what it holds stays the same while the shader runs.
    pub fn is_constant(self) -> bool {
        matches!(self, Space::Uniform | Space::PushConstant | Space::Handle)
    }
}

/// The set of invocations that something is atomic or ordered for, from narrow to wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scope {
    Invocation,
    Subgroup,
    Workgroup,
    /// The default. Without the Vulkan memory model it is the same as `Device`.
    QueueFamily,
    Device,
}

/// How other invocations see an access, from weak to strong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Coherence {
    #[default]
    Private,
    /// Ordered by barriers and atomics, but not made visible by itself.
    NonPrivate,
    Coherent(Scope),
}

/// What one load or store must honour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    pub coherence: Coherence,
    pub volatile: bool,
}

/// The memory qualifiers of an image, a block or a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub memory: Memory,
    pub readonly: bool,
    pub writeonly: bool,
    pub restrict: bool,
}

impl Memory {
    /// Neither coherent nor volatile.
    pub const PLAIN: Memory = Memory { coherence: Coherence::Private, volatile: false };

    /// Whether the access must really reach memory, where others see it and may have changed it.
    pub fn is_live(self) -> bool {
        self.volatile || matches!(self.coherence, Coherence::Coherent(_))
    }

    /// The stronger of each promise.
    pub fn union(self, other: Memory) -> Memory {
        Memory { coherence: self.coherence.max(other.coherence), volatile: self.volatile || other.volatile }
    }
}

impl Qualifiers {
    /// Every qualifier that either has.
    pub fn union(self, other: Qualifiers) -> Qualifiers {
        Qualifiers {
            memory: self.memory.union(other.memory),
            readonly: self.readonly || other.readonly,
            writeonly: self.writeonly || other.writeonly,
            restrict: self.restrict || other.restrict,
        }
    }
}

/// Which way an atomic or a barrier keeps other accesses from passing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

impl Order {
    /// Whether later accesses stay after it.
    pub fn acquires(self) -> bool {
        matches!(self, Order::Acquire | Order::AcquireRelease)
    }

    /// Whether earlier accesses stay before it.
    pub fn releases(self) -> bool {
        matches!(self, Order::Release | Order::AcquireRelease)
    }
}

bitflags! {
    /// The kinds of memory that an acquire or release orders.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Storage: u8 {
        const BUFFER = 1 << 0;
        const SHARED = 1 << 1;
        const IMAGE = 1 << 2;
        const OUTPUT = 1 << 3;
        const COUNTER = 1 << 4;
    }
}

/// What an atomic or a barrier orders. `storage` is empty exactly when `order` is relaxed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Semantics {
    pub order: Order,
    pub storage: Storage,
    pub make_available: bool,
    pub make_visible: bool,
}

impl Semantics {
    /// Orders nothing.
    pub const RELAXED: Semantics =
        Semantics { order: Order::Relaxed, storage: Storage::empty(), make_available: false, make_visible: false };

    /// Keeps accesses to `storage` from passing either way.
    pub const fn acquire_release(storage: Storage) -> Semantics {
        Semantics { order: Order::AcquireRelease, storage, ..Semantics::RELAXED }
    }
}

/// What an atomic does. All but `Store` give the value from before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    /// No data operand.
    Load,
    Store,
    Add,
    Subtract,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    /// Two data operands: the expected value, then the new one.
    CompareSwap,
}

impl AtomicOp {
    /// What it computes from the old value and its data, if it does more than move or compare them.
    pub fn math(self) -> Option<Math> {
        match self {
            AtomicOp::Add => Some(Math::Add),
            AtomicOp::Subtract => Some(Math::Sub),
            AtomicOp::Min => Some(Math::Min),
            AtomicOp::Max => Some(Math::Max),
            AtomicOp::And => Some(Math::And),
            AtomicOp::Or => Some(Math::Or),
            AtomicOp::Xor => Some(Math::Xor),
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareSwap => None,
        }
    }

    /// How the data of several such atomics combine into that of one.
    pub fn reduction(self) -> Option<Reduction> {
        use Reduction::*;
        [Add, Min, Max, And, Or, Xor].into_iter().find(|reduction| self.math() == Some(reduction.math()))
    }

    /// How many operands follow the place.
    pub fn data_operands(self) -> usize {
        match self {
            AtomicOp::Load => 0,
            AtomicOp::CompareSwap => 2,
            _ => 1,
        }
    }
}

/// An atomic operation, and what it orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub op: AtomicOp,
    pub scope: Scope,
    /// A failed `CompareSwap` writes nothing, so only the acquiring half applies to it.
    pub semantics: Semantics,
    pub volatile: bool,
}

impl Atomic {
    /// GLSL's own atomics, which order nothing.
    pub const fn relaxed(op: AtomicOp) -> Atomic {
        Atomic { op, scope: Scope::QueueFamily, semantics: Semantics::RELAXED, volatile: false }
    }
}
