//! The instructions that the machine runs.
//!
//! They have no barriers, since the invocations of a group move in step. Lanes that part wait where they are to go
//! on, and those that wait at the earliest instruction run first. The code is laid out as the source nests, so all
//! lanes that enter a construct leave it together.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use texelc_ir::{AtomicOp, Math, Name, Scalar, Span};

/// 32 bits for each lane. A narrower scalar is extended with zeros, and a `bool` is 0 or 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(u32);
entity_impl!(Register, "r");

impl Register {
    pub const ZERO: Register = Register(0);
}

/// The low and the high half of a scalar. One of 32 bits or fewer has [`Register::ZERO`] for its high half.
pub type Pair = [Register; 2];

/// What a register holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Constant(u32),
    /// One word of a hidden argument.
    Argument {
        argument: usize,
        word: usize,
    },
    GroupCount(usize),
    GroupId(usize),
    LocalId(usize),
    /// The lane's own number.
    Lane,
    /// The place of the lane's group in the batch.
    GroupInBatch,
    /// What instructions write.
    Temporary,
}

pub struct Code {
    pub instructions: Vec<Instruction>,
    pub registers: PrimaryMap<Register, Role>,
    pub memories: Vec<MemoryInfo>,
    pub sites: Vec<Site>,
    pub group_invocations: usize,
    pub groups_in_batch: usize,
    /// Whether the outcome depends on the order of the groups, which then run one by one.
    pub is_ordered: bool,
}

impl Code {
    pub fn lanes(&self) -> usize {
        self.group_invocations * self.groups_in_batch
    }
}

pub struct MemoryInfo {
    pub name: Name,
    /// [`Span::NONE`] if the shader does not declare it.
    pub span: Span,
    pub kind: MemoryKind,
}

pub enum MemoryKind {
    Argument(usize),
    /// The size for one group. Those of a batch follow each other.
    Shared {
        bytes: usize,
    },
    /// The size for one lane. The lanes' copies are interleaved.
    Private {
        bytes: usize,
    },
    Table(crate::Memory),
}

/// An access in the source. It may have become several instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub span: Span,
    pub memory: usize,
    pub action: Action,
    /// The size of a unit: 1, 2 or 4.
    pub bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    Read,
    Write,
    /// With whether its result is used.
    Atomic(AtomicOp, bool),
}

/// The unit at `index * scale + offset` in the site's memory, in the lanes where the guard holds.
#[derive(Clone, Copy)]
pub struct Place {
    pub site: u32,
    pub index: Register,
    pub guard: Register,
    pub scale: u32,
    pub offset: u32,
}

pub enum Instruction {
    Compute(Compute),
    Load {
        place: Place,
        result: Register,
    },
    Store {
        place: Place,
        value: Register,
    },
    /// A scalar of 64 bits is the unit at the place and the next.
    Atomic {
        op: AtomicOp,
        scalar: Scalar,
        place: Place,
        data: [Pair; 2],
        result: Pair,
    },
    Print {
        format: Box<str>,
        values: Vec<(Scalar, Pair)>,
    },
    Watch(Box<Event>, Span),
    /// The lanes where the condition is false go to the target.
    Branch {
        condition: Register,
        target: usize,
    },
    /// All lanes go to the target. No register is both the source and the destination of moves.
    Jump {
        target: usize,
        moves: Vec<Move>,
    },
}

#[derive(Clone, Copy)]
pub struct Move {
    pub from: Register,
    pub to: Register,
}

/// Its result is none of its operands.
#[derive(Clone, Copy)]
pub struct Compute {
    /// `None` converts.
    pub math: Option<Math>,
    /// The types of the first operand, of the others, and of the result.
    pub first: Scalar,
    pub others: Scalar,
    pub to: Scalar,
    pub arity: u8,
    pub operands: [Pair; 3],
    pub result: Pair,
}

/// What only the checker heeds.
pub enum Event {
    GroupBarrier,
    SubgroupBarrier,
    Return,
    /// Earlier accesses come before what follows a later atomic, for the group or for all.
    Release {
        to_all: bool,
    },
    /// An index and a length for each axis.
    Range {
        subject: Box<str>,
        signed: bool,
        axes: SmallVec<[[Register; 2]; 3]>,
    },
}

impl Instruction {
    /// Calls `visit` for each register that is read or written.
    pub fn each_register(&mut self, mut visit: impl FnMut(&mut Register)) {
        match self {
            Instruction::Compute(Compute { operands, result, .. }) => {
                operands.iter_mut().flatten().chain(result).for_each(visit);
            }
            Instruction::Load { place, result: register } | Instruction::Store { place, value: register } => {
                [&mut place.index, &mut place.guard, register].into_iter().for_each(visit);
            }
            Instruction::Atomic { place, data, result, .. } => {
                data.iter_mut().flatten().chain(result).chain([&mut place.index, &mut place.guard]).for_each(visit);
            }
            Instruction::Print { values, .. } => values.iter_mut().flat_map(|(_, pair)| pair).for_each(visit),
            Instruction::Watch(event, _) => {
                if let Event::Range { axes, .. } = &mut **event {
                    axes.iter_mut().flatten().for_each(visit);
                }
            }
            Instruction::Branch { condition, .. } => visit(condition),
            Instruction::Jump { moves, .. } => {
                moves.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]).for_each(visit)
            }
        }
    }
}
