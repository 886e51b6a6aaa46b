//! Atomic operations.
//!
//! An instruction locks its memory once for all its lanes, which is cheaper than an atomic for each and serves 64 bits.
//! Threads would queue for the lock of a histogram or a counter, so each keeps a [`Tally`] of its own for those.

use texelc_ir::{AtomicOp, Scalar};

use crate::code::{Action, Instruction, MemoryKind, Pair, Place};
use crate::mask::WIDTH;
use crate::registers::{Block, Lane, Registers, Row};
use crate::{Argument, Dispatch, Memory, View};

/// A larger tally would leave the cache, and its updates meet more seldom anyway.
const LARGEST_TALLY_BYTES: usize = 1 << 20;

/// A loop that applies an operation. It is compiled once for each.
pub trait Updates {
    /// `new` gives what the operation leaves in memory, from what it finds there and its data.
    fn run(self, new: impl Fn(u64, [u64; 2]) -> u64);
}

pub fn perform(op: AtomicOp, scalar: Scalar, updates: impl Updates) {
    // Flipping the sign makes signed integers compare as unsigned ones do.
    let sign = u64::from(scalar.is_signed()) << (scalar.bits() - 1);
    match op {
        AtomicOp::Add => updates.run(|old, [value, _]| old.wrapping_add(value)),
        AtomicOp::Min => updates.run(|old, [value, _]| (old ^ sign).min(value ^ sign) ^ sign),
        AtomicOp::Max => updates.run(|old, [value, _]| (old ^ sign).max(value ^ sign) ^ sign),
        AtomicOp::Subtract => updates.run(|old, [value, _]| old.wrapping_sub(value)),
        AtomicOp::And => updates.run(|old, [value, _]| old & value),
        AtomicOp::Or => updates.run(|old, [value, _]| old | value),
        AtomicOp::Xor => updates.run(|old, [value, _]| old ^ value),
        AtomicOp::Load => updates.run(|old, _| old),
        AtomicOp::Store | AtomicOp::Exchange => updates.run(|_, [value, _]| value),
        AtomicOp::CompareSwap => updates.run(|old, [seen, value]| if old == seen { value } else { old }),
    }
}

/// The updates of one instruction, by each active lane.
pub struct ByLanes<'a> {
    pub registers: &'a mut Registers,
    pub view: View<'a>,
    pub place: Place,
    pub data: [Pair; 2],
    pub result: Pair,
    pub is_wide: bool,
}

impl Updates for ByLanes<'_> {
    fn run(self, new: impl Fn(u64, [u64; 2]) -> u64) {
        let ByLanes { registers, view, place, data, result, is_wide } = self;
        let (memory, end) = (view.memory, view.units(4).end);
        let _alone = memory.lock_atomics();
        registers.write_pair(result, true, |registers, [low_row, high_row]| {
            let (first, data) = (registers.first_lane_of_window(), data.map(|pair| pair.map(|it| registers.row(it))));
            low_row.fill(Block::default());
            high_row.fill(Block::default());
            view.each_unit(registers, place, 4, |lane, unit| {
                let (position, lane) = ((lane - first) / WIDTH, lane % WIDTH);
                let operand =
                    |[low, high]: [Row; 2]| u64::join(low.block(position).0[lane], high.block(position).0[lane]);
                let high = (is_wide && unit + 1 < end).then_some(unit + 1);
                let old = u64::join(memory.load(4, unit), high.map_or(0, |high| memory.load(4, high)));
                let ([old_low, old_high], [new_low, new_high]) =
                    (old.split(), new(old, [operand(data[0]), operand(data[1])]).split());
                memory.store(4, unit, new_low);
                low_row[position].0[lane] = old_low;
                if let Some(high) = high {
                    memory.store(4, high, new_high);
                    high_row[position].0[lane] = old_high;
                }
            });
        });
    }
}

/// One thread's own updates to a resource that a dispatch only ever updates, by one operation and blind to the results.
pub struct Tally<'a> {
    /// The index among the code's memories of the one that it stands in for.
    pub memory: usize,
    pub own: Memory,
    target: View<'a>,
    op: AtomicOp,
    scalar: Scalar,
}

impl<'a> Tally<'a> {
    /// A tally for each memory that can have one. The thread will run about so many `invocations`.
    ///
    /// The code must not be ordered. Then all the atomics on one memory are the same operation, which commutes.
    pub fn all(dispatch: Dispatch<'a>, invocations: u128) -> Vec<Tally<'a>> {
        let code = &dispatch.program.code;
        let mut tallies: Vec<Tally> = Vec::new();
        for instruction in &code.instructions {
            let &Instruction::Atomic { op, scalar, place, .. } = instruction else { continue };
            let memory = code.sites[place.site as usize].memory;
            let MemoryKind::Argument(argument) = code.memories[memory].kind else { continue };
            let target = dispatch.view(argument);
            let bytes = target.units(1).len();
            // Merging visits every element, which must not cost more than the dispatch.
            let is_small = bytes <= LARGEST_TALLY_BYTES && bytes as u128 <= invocations;
            let is_new = !tallies.iter().any(|tally| tally.memory == memory);
            if is_small && is_new && is_only_updated(dispatch, memory, target) {
                tallies.push(Tally { memory, own: neutral_memory(op, scalar, bytes), target, op, scalar });
            }
        }
        tallies
    }

    /// Applies the thread's updates to the resource.
    pub fn merge(self) {
        // What was subtracted from zero is negative already.
        perform(if self.op == AtomicOp::Subtract { AtomicOp::Add } else { self.op }, self.scalar, self);
    }
}

impl Updates for Tally<'_> {
    fn run(self, new: impl Fn(u64, [u64; 2]) -> u64) {
        let (target, units, words) = (self.target.memory, self.target.units(4), self.scalar.bytes() as usize / 4);
        let load = |memory: &Memory, unit: usize| {
            u64::join(memory.load(4, unit), if words == 2 { memory.load(4, unit + 1) } else { 0 })
        };
        let _alone = target.lock_atomics();
        for element in 0..units.len() / words {
            let (own_unit, unit) = (element * words, units.start + element * words);
            let merged = new(load(target, unit), [load(&self.own, own_unit), 0]).split();
            (0..words).for_each(|half| target.store(4, unit + half, merged[half]));
        }
    }
}

/// Whether nothing in the dispatch could tell that the updates to a memory are put off.
fn is_only_updated(dispatch: Dispatch, memory: usize, view: View) -> bool {
    let mut sites = dispatch.program.code.sites.iter().filter(|site| site.memory == memory);
    let is_same =
        |argument: &&Argument| matches!(argument, Argument::Memory(other) if std::ptr::eq(other.memory, view.memory));
    sites.all(|site| matches!(site.action, Action::Atomic(op, false) if op != AtomicOp::Load))
        && dispatch.arguments.iter().filter(is_same).count() == 1
}

/// Memory whose every scalar is the value with which `op` changes nothing.
fn neutral_memory(op: AtomicOp, scalar: Scalar, bytes: usize) -> Memory {
    let neutral = op.reduction().map_or(0, |reduction| reduction.identity(scalar).to_bits(scalar));
    let width = scalar.bytes() as usize;
    Memory::from_bytes(&neutral.to_le_bytes()[..width].repeat(bytes / width))
}
