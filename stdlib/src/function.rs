//! The overloads of built-in functions.

use texelc_ir::{
    AtomicOp, Derivative, Interpolate, Math, Op, Scope, Storage, Subgroup, TextureAction, TextureOperands,
};

use crate::{BuiltinType, Requirements, tables};

/// One signature of a built-in function. There are thousands, so it holds indices into shared tables.
#[derive(Clone, Copy, Debug)]
pub struct Overload {
    pub(crate) first_parameter: u32,
    pub(crate) parameter_count: u8,
    pub(crate) result: u16,
    pub(crate) operation: u16,
    /// With those for computing with its parameters' types.
    pub requirements: Requirements,
}

impl Overload {
    /// In order.
    #[inline]
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = &'static Parameter> + Clone + use<> {
        let list = &tables::PARAMETER_LISTS[self.first_parameter as usize..][..self.parameter_count.into()];
        list.iter().map(|&index| &tables::PARAMETERS[usize::from(index)])
    }

    /// The type that it returns.
    pub fn result(&self) -> BuiltinType {
        tables::RESULTS[usize::from(self.result)]
    }

    /// What a call of it becomes.
    pub fn operation(&self) -> Operation {
        tables::OPERATIONS[usize::from(self.operation)]
    }
}

/// One parameter of an [`Overload`].
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: BuiltinType,
    pub passing: Passing,
    /// The function does not write to the image or memory, so the argument may be `readonly`.
    pub readonly: bool,
    /// The function does not read it, so the argument may be `writeonly`.
    pub writeonly: bool,
    /// Which optional operand of a texture operation it is, if any.
    pub role: TextureOperands,
}

/// How an argument reaches a function, built-in or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    In,
    /// In, and a constant expression.
    Constant,
    Out,
    InOut,
    /// Not copied: the function works on the memory or the opaque variable itself.
    Reference,
}

/// What a call becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Math(Math),
    /// With each scalar argument widened to the result's size.
    Splat(Math),
    /// A function of the bits of 8- or 16-bit integers, which targets have only for 32.
    At32Bits(Math),
    /// On each column of the matrices.
    Columns(Math),
    /// Two functions of the inputs. They go to the result, unless that is `void`, and then to the `out` parameters.
    Pair(Math, Math),
    /// `mix` by a `bool`: the second argument where the third is true, else the first.
    Choose,
    Bitcast,
    ImageSize,
    ImageSamples,
    ImageLevels,
    ImageLoad,
    ImageStore,
    ImageAtomic(AtomicOp),
    SubpassLoad,
    Texture(TextureAction),
    Atomic(AtomicOp),
    /// Gives the value from before.
    IncrementCounter,
    /// Gives the value from after.
    DecrementCounter,
    ControlBarrier(Scope, Storage),
    MemoryBarrier(Scope, Storage),
    /// A barrier whose arguments give its scopes and semantics.
    ScopedBarrier,
    Subgroup(Subgroup),
    Derivative(Derivative),
    Interpolate(Interpolate),
    /// This instruction, on the arguments as they are.
    Instruction(Op),
    Print,
}

pub(crate) const ALL_MEMORY: Storage =
    Storage::BUFFER.union(Storage::SHARED).union(Storage::IMAGE).union(Storage::COUNTER);
