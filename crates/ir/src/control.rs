//! Structured control flow.
//!
//! A value is visible from its definition to the end of its block, and in the blocks nested there. The one addition:
//! the parameters of a loop's body are visible in its continuing block too. So a value leaves a construct only as an
//! operand of an exit, and arrives as a block's parameter or a construct's result. These take the place of phis.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;

use crate::Value;

/// A handle to a [`BlockData`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// Instructions that run in order.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Only a function's body and a loop's two blocks have any.
    pub params: Vec<Value>,
    /// The last instruction, and no other, is an exit ([`crate::Op::is_exit`]).
    pub body: Vec<Value>,
}

/// A handle to a [`ControlData`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Control(u32);
entity_impl!(Control, "control");

/// An `if`, a loop or a `switch`.
#[derive(Clone, Debug)]
pub struct ControlData {
    pub kind: ControlKind,
    pub arms: SmallVec<[Block; 4]>,
    /// Defined after the construct, by the operands of the exit that left it.
    pub results: Vec<Value>,
    pub hint: Option<Hint>,
}

/// Which construct it is, and what its operands and arms mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ControlKind {
    /// Operand: a `bool`. Arms: for true, for false. `Yield` leaves it.
    If,
    /// Operands: the first values of the body's parameters. Arms: the body, then the continuing block.
    ///
    /// `Continue` passes from the body to the continuing block's parameters. That block's only exit is the `Yield` at
    /// its end, which passes to the body's parameters. `Break` leaves the loop.
    Loop,
    /// Operand: an integer. One arm for each case, of which exactly one is the default. `Break` leaves it:
    /// nothing falls through.
    Switch(Vec<Case>),
}

/// What leads to one arm of a `switch`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Case {
    /// The bits of the selector values that lead here.
    pub labels: Vec<u64>,
    pub default: bool,
}

/// Advice for the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    Flatten,
    DontFlatten,
    Unroll,
    DontUnroll,
    DependencyInfinite,
    DependencyLength(u32),
}
