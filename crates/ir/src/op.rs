//! What a value is, or what an instruction does.

use crate::kernel::KernelOp;
use crate::{Atomic, Bits, Control, Function, Global, Math, Memory, Number, Scalar, Scope, Semantics, Text, TextureOp};

/// The operation of a [`crate::Value`]. Each comment lists the operands in brackets.
///
/// A pointer is never stored, selected or passed through an exit, so [`crate::Module::root`] always finds its variable.
/// An "image" operand is a pointer to an image, or a `CombineSampler`. A "texel" is an image, an integer coordinate
/// and, if the image is multisampled, a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // Values that stand in no block. Equal constants are one value.
    /// A scalar constant.
    Literal(Bits),
    /// \[parts\]: a constant with every component, column, element or member given as a constant.
    Composite,
    /// The constant array, struct or reference that is all zeros.
    Zero,
    /// \[default\]: a scalar that the host may set. See [`crate::Module::spec_constants`].
    SpecConstant,
    /// The pointer to a global.
    Global(Global),
    /// A parameter of a block or a result of a construct.
    Param,

    // Pure computation.
    /// See [`Math`] for the operands. A `precise` one is neither contracted nor reassociated.
    Math {
        op: Math,
        precise: bool,
    },
    /// \[scalar or vector\]: the same numbers as another scalar type. To `bool` is `!= 0`; floats truncate to integers.
    Convert,
    /// \[scalar, vector or reference\]: the same bits as another type of equal size. The first component is lowest.
    Bitcast,
    /// \[parts\]: a composite. A vector's parts may be scalars or shorter vectors.
    Construct,
    /// \[composite\]: the part at this index.
    Extract(u32),
    /// \[composite, part\]: the composite with the part at this index replaced.
    Insert(u32),
    /// \[vector, index\]: a component chosen at run time.
    ExtractDynamic,
    /// \[first, second\]: up to four components of two vectors, which are numbered as one. The type says how many.
    Shuffle([u8; 4]),

    // Memory.
    /// \[\] or \[constant\]: the pointer to a new variable, which lives to the end of its block. With an operand it
    /// holds that constant and is never written, which serves to index a constant at run time.
    Local,
    /// \[root, indices\]: the pointer to a part. The root is never an `Access`; a member's index is a constant.
    Access {
        non_uniform: bool,
    },
    /// \[reference\]: the pointer to the block that a buffer reference names.
    Dereference,
    /// \[pointer\]
    Load(Memory),
    /// \[pointer, value\]
    Store(Memory),
    /// \[pointer to a block\]: the number of elements in its last member, as a `uint`.
    ArrayLength,
    /// \[pointer, data\]: on a buffer, shared memory or an atomic counter.
    Atomic(Atomic),
    /// Waits for the invocations in `execution`, if any, and orders memory for those in `memory`.
    Barrier {
        execution: Option<Scope>,
        memory: Scope,
        semantics: Semantics,
    },

    // Images.
    /// \[image\] or \[image, level\]: signed. Sampled images that have levels take one.
    ImageSize,
    /// \[image\]
    ImageSamples,
    /// \[image\]
    ImageLevels,
    /// \[texel\]: four components. For a subpass input the coordinate is the constant zero.
    ImageLoad(Memory),
    /// \[texel, four components\]
    ImageStore(Memory),
    /// \[texel, data\]
    ImageAtomic(Atomic),
    /// \[pointer to a texture, pointer to a sampler\]: has the type of a pointer to the combined image.
    CombineSampler,
    /// See [`TextureOp`] for the operands.
    Texture(TextureOp),

    // Between invocations.
    /// See [`Subgroup`] for the operands.
    Subgroup(Subgroup),
    /// \[floats\]
    Derivative(Derivative),
    /// \[pointer to an input\], then a sample or an offset where one is needed.
    Interpolate(Interpolate),
    BeginInterlock,
    EndInterlock,
    /// Makes the invocation a helper, which goes on running but has no effects.
    Demote,
    IsHelper,
    /// \[values\]: prints them by a format string.
    Print(Text),

    /// See [`KernelOp`] for the operands.
    Kernel(KernelOp),

    // Control flow.
    /// \[arguments\]: `out` and `inout` arguments are pointers to locals that nothing else reaches during the call.
    /// Opaque ones are pointers too, until specialisation removes them.
    Call(Function),
    /// See [`crate::ControlKind`] for the operands.
    Control(Control),
    /// \[values\]: ends an arm of an `if`, or a continuing block.
    Yield,
    /// \[values\]: leaves the innermost loop or `switch`.
    Break,
    /// \[values\]: goes to the continuing block of the innermost loop.
    Continue,
    /// \[\] or \[value\]
    Return,
    /// Ends a fragment's invocation.
    Discard,
    /// Follows a construct that is never left at its end.
    Unreachable,
}

impl Op {
    /// Math that is not `precise`.
    pub const fn math(op: Math) -> Op {
        Op::Math { op, precise: false }
    }

    /// Whether the value is known now. Specialization constants are not.
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Literal(_) | Op::Composite | Op::Zero)
    }

    /// Whether it ends a block.
    pub fn is_exit(self) -> bool {
        matches!(self, Op::Yield | Op::Break | Op::Continue | Op::Return | Op::Discard | Op::Unreachable)
    }

    /// Whether the result depends on the operands alone, so that the instruction may be moved, shared or dropped.
    pub fn is_pure(self) -> bool {
        if let Op::Kernel(op) = self {
            return op.is_pure();
        }
        matches!(
            self,
            Op::Math { .. }
                | Op::Convert
                | Op::Bitcast
                | Op::Construct
                | Op::Extract(_)
                | Op::Insert(_)
                | Op::ExtractDynamic
                | Op::Shuffle(_)
                | Op::Access { .. }
                | Op::Dereference
                | Op::ArrayLength
                | Op::ImageSize
                | Op::ImageSamples
                | Op::ImageLevels
                | Op::CombineSampler
        )
    }

    /// Whether the instruction must stay although its result is unused. Calls and constructs count as if they did.
    pub fn has_effects(self) -> bool {
        match self {
            // A loop may do nothing but wait for such a load to change.
            Op::Load(memory) | Op::ImageLoad(memory) => memory.is_live(),
            Op::Local | Op::Texture(_) | Op::Subgroup(_) | Op::Derivative(_) | Op::Interpolate(_) | Op::IsHelper => {
                false
            }
            Op::Kernel(op) => op.has_effects(),
            _ => !self.is_pure(),
        }
    }
}

/// An operation among the active invocations of a subgroup. A ballot is a `uvec4` with a bit for each invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subgroup {
    /// \[\]
    Elect,
    /// \[bool\]
    All,
    /// \[bool\]
    Any,
    /// \[value\]
    AllEqual,
    /// \[value, invocation\]
    Broadcast,
    /// \[value\]
    BroadcastFirst,
    /// \[bool\]
    Ballot,
    /// \[ballot\]
    InverseBallot,
    /// \[ballot, invocation\]
    BallotBitExtract,
    /// \[ballot\]
    BallotBitCount(GroupOp),
    /// \[ballot\]
    BallotFindLsb,
    /// \[ballot\]
    BallotFindMsb,
    /// \[value, invocation\]
    Shuffle,
    /// \[value, mask\]
    ShuffleXor,
    /// \[value, distance\]
    ShuffleUp,
    /// \[value, distance\]
    ShuffleDown,
    /// \[value\], or \[value, constant cluster size\]
    Arithmetic(GroupOp, Reduction),
    /// \[value, invocation in the quad\]
    QuadBroadcast,
    /// \[value\]
    QuadSwapHorizontal,
    /// \[value\]
    QuadSwapVertical,
    /// \[value\]
    QuadSwapDiagonal,
}

/// Whose values an invocation's result combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GroupOp {
    Reduce,
    Inclusive,
    Exclusive,
    Clustered,
}

/// How a subgroup operation combines two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Reduction {
    /// The operation that combines two values.
    pub fn math(self) -> Math {
        match self {
            Reduction::Add => Math::Add,
            Reduction::Mul => Math::Mul,
            Reduction::Min => Math::Min,
            Reduction::Max => Math::Max,
            Reduction::And => Math::And,
            Reduction::Or => Math::Or,
            Reduction::Xor => Math::Xor,
        }
    }

    /// The number that leaves others unchanged.
    pub fn identity(self, scalar: Scalar) -> Number {
        let largest = u64::MAX >> (64 - scalar.bits() + u32::from(scalar.is_signed()));
        match self {
            Reduction::Add | Reduction::Or | Reduction::Xor => 0.into(),
            Reduction::Mul => 1.into(),
            Reduction::Min if scalar.is_float() => f64::INFINITY.into(),
            Reduction::Max if scalar.is_float() => f64::NEG_INFINITY.into(),
            Reduction::Min => largest.into(),
            Reduction::Max => (!largest).into(),
            Reduction::And => (-1).into(),
        }
    }
}

/// `dFdx`, `dFdy` and `fwidth`, at the driver's choice of precision or a stated one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Derivative {
    X,
    Y,
    Width,
    FineX,
    FineY,
    FineWidth,
    CoarseX,
    CoarseY,
    CoarseWidth,
}

/// Where `interpolateAt*` evaluates an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolate {
    Centroid,
    Sample,
    Offset,
}
