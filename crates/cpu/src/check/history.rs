//! The latest accesses to each cell of a memory.

use bytemuck::Zeroable;
use texelc_ir::{AtomicOp, Span};

use crate::Dispatch;
use crate::code::{Action, MemoryKind, Site};

/// One access by one invocation.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed(4))]
pub struct Access {
    /// The invocation's number in the dispatch.
    pub invocation: u64,
    /// By its group's clock, which starts at 1. It is zero where there has been no access.
    pub time: u32,
    pub site: u32,
}

impl Access {
    pub fn exists(self) -> bool {
        self.time != 0
    }
}

/// Accesses of one class, but for writes, do not conflict with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Write,
    Read,
    AtomicRead,
    AtomicWrite,
}

impl Class {
    const ALL: [Class; 4] = [Class::Write, Class::Read, Class::AtomicRead, Class::AtomicWrite];

    fn of(action: Action) -> Class {
        match action {
            Action::Write => Class::Write,
            Action::Read => Class::Read,
            Action::Atomic(AtomicOp::Load, _) => Class::AtomicRead,
            Action::Atomic(..) => Class::AtomicWrite,
        }
    }

    fn writes(self) -> bool {
        matches!(self, Class::Write | Class::AtomicWrite)
    }

    fn conflicts_with(self, other: Class) -> bool {
        let is_atomic = |class| matches!(class, Class::AtomicRead | Class::AtomicWrite);
        (self.writes() || other.writes()) && !(is_atomic(self) && is_atomic(other))
    }

    /// Of two concurrent accesses, one is by another invocation than whichever comes next.
    fn kept(self) -> usize {
        if self == Class::Write { 1 } else { 2 }
    }
}

pub struct Plan {
    cell_bytes: usize,
    /// For each class.
    lengths: [usize; 4],
    starts_unset: bool,
}

impl Plan {
    pub fn bytes(&self) -> u64 {
        self.lengths.iter().map(|&length| length as u64 * size_of::<Access>() as u64).sum()
    }
}

/// The histories that a dispatch needs, and which one each of the code's memories has.
pub fn plan(dispatch: Dispatch) -> (Vec<Plan>, Vec<Option<usize>>) {
    let code = &dispatch.program.code;
    let bound = |memory: usize| match code.memories[memory].kind {
        MemoryKind::Argument(argument) => Some(dispatch.view(argument).memory),
        _ => None,
    };
    let (mut plans, mut history_of) = (Vec::new(), vec![None; code.memories.len()]);
    for (memory, info) in code.memories.iter().enumerate() {
        let is_alias =
            |other| other == memory || bound(memory).zip(bound(other)).is_some_and(|(a, b)| std::ptr::eq(a, b));
        let sites: Vec<&Site> = code.sites.iter().filter(|site| is_alias(site.memory)).collect();
        let has = |class| sites.iter().any(|site| Class::of(site.action) == class);
        let (bytes, starts_unset) = match (&info.kind, bound(memory)) {
            (&MemoryKind::Shared { bytes }, _) if info.span != Span::NONE => {
                (bytes, sites.iter().all(|site| site.span != Span::NONE))
            }
            (_, Some(whole)) if has(Class::Write) || has(Class::AtomicWrite) => (whole.bytes(), false),
            _ => continue,
        };
        history_of[memory] = (0..memory).find(|&earlier| is_alias(earlier)).map_or_else(
            || {
                let cell_bytes = sites.iter().map(|site| site.bytes).min().unwrap_or(4);
                let lengths = Class::ALL.map(|class| usize::from(has(class)) * class.kept() * (bytes / cell_bytes));
                plans.push(Plan { cell_bytes, lengths, starts_unset });
                Some(plans.len() - 1)
            },
            |earlier| history_of[earlier],
        );
    }
    (plans, history_of)
}

pub struct History {
    pub cell_bytes: usize,
    pub starts_unset: bool,
    /// For each class that the code has, [`Class::kept`] accesses for each cell.
    accesses: [Box<[Access]>; 4],
}

impl History {
    pub fn new(Plan { cell_bytes, lengths, starts_unset }: Plan) -> History {
        History { cell_bytes, starts_unset, accesses: lengths.map(bytemuck::zeroed_slice_box) }
    }

    fn of_classes(&self, cell: usize, wanted: impl Fn(Class) -> bool) -> impl Iterator<Item = Access> {
        let kept =
            move |class: Class| self.accesses[class as usize].get(cell * class.kept()..(cell + 1) * class.kept());
        Class::ALL.into_iter().filter(move |&class| wanted(class)).filter_map(kept).flatten().copied()
    }

    pub fn changes(&self, cell: usize) -> impl Iterator<Item = Access> {
        self.of_classes(cell, Class::writes)
    }

    pub fn conflicts(&self, cell: usize, action: Action) -> impl Iterator<Item = Access> {
        self.of_classes(cell, move |class| class.conflicts_with(Class::of(action)))
    }

    /// Keeps `access`, and an earlier one that is concurrent with it if the class has room for that.
    pub fn record(&mut self, cell: usize, action: Action, access: Access, is_concurrent: impl Fn(Access) -> bool) {
        let class = Class::of(action);
        let kept = &mut self.accesses[class as usize][cell * class.kept()..][..class.kept()];
        kept[if is_concurrent(kept[0]) { kept.len() - 1 } else { 0 }] = access;
    }
}
