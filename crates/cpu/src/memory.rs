//! Memory that several threads reach at once.
//!
//! It is made of relaxed atomic words, all of one size, so that a shader's data race is none in Rust. Every access is
//! checked against its view here, whatever its guard says.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;
use parking_lot::{Mutex, MutexGuard};

use crate::code::{Place, Register};
use crate::mask::{WIDTH, set_bits};
use crate::registers::{Block, Registers};

/// The bytes of a buffer or an image.
pub struct Memory {
    words: Box<[AtomicU32]>,
    /// Held for all the lanes of an atomic instruction.
    atomics: Mutex<()>,
}

/// A part of a [`Memory`].
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) memory: &'a Memory,
    start: usize,
    end: usize,
}

impl Memory {
    /// Zeros, padded to a whole word. It is `None` if the system refuses.
    pub fn new(bytes: usize) -> Option<Memory> {
        Some(Memory { words: bytemuck::try_zeroed_slice_box(bytes.div_ceil(4)).ok()?, atomics: Mutex::new(()) })
    }

    /// A copy of a few bytes, padded with zeros to a whole word.
    pub fn from_bytes(bytes: &[u8]) -> Memory {
        let memory = Memory::small(bytes.len());
        memory.write(0, bytes);
        memory
    }

    /// Like [`Memory::new`], for a size that was checked or that is too small to fail.
    pub(crate) fn small(bytes: usize) -> Memory {
        Memory { words: bytemuck::zeroed_slice_box(bytes.div_ceil(4)), atomics: Mutex::new(()) }
    }

    pub(crate) fn bytes(&self) -> usize {
        4 * self.words.len()
    }

    /// All of it, to pass as an argument.
    pub fn whole(&self) -> View<'_> {
        self.view(0..self.bytes())
    }

    /// A part of it, to pass as an argument. The range must start at a multiple of the size of what a shader accesses in it.
    pub fn view(&self, bytes: Range<usize>) -> View<'_> {
        assert!(bytes.start <= bytes.end && bytes.end <= self.bytes(), "a view lies inside its memory");
        View { memory: self, start: bytes.start, end: bytes.end }
    }

    /// Fills `bytes` from `offset` on. It panics if they are not all inside.
    pub fn read(&self, offset: usize, bytes: &mut [u8]) {
        let (head, rest) = bytes.split_at_mut(bytes.len().min(offset.wrapping_neg() % 4));
        let (first_word, (middle, tail)) = (offset.div_ceil(4), rest.as_chunks_mut::<4>());
        let words = &self.words[first_word..][..middle.len()];
        for (chunk, word) in middle.iter_mut().zip(words) {
            *chunk = word.load(Relaxed).to_le_bytes();
        }
        let ends = head.iter_mut().zip(offset..).chain(tail.iter_mut().zip(4 * (first_word + middle.len())..));
        ends.for_each(|(byte, at)| *byte = self.load(1, at) as u8);
    }

    /// Stores `bytes` from `offset` on. It panics if they are not all inside.
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(offset.wrapping_neg() % 4));
        let (first_word, (middle, tail)) = (offset.div_ceil(4), rest.as_chunks::<4>());
        for (&chunk, word) in middle.iter().zip(&self.words[first_word..][..middle.len()]) {
            word.store(u32::from_le_bytes(chunk), Relaxed);
        }
        let ends = head.iter().zip(offset..).chain(tail.iter().zip(4 * (first_word + middle.len())..));
        ends.for_each(|(&byte, at)| self.store(1, at, byte.into()));
    }

    /// The unit of 1, 2 or 4 bytes with this number.
    #[inline]
    pub(crate) fn load(&self, bytes: usize, unit: usize) -> u32 {
        let (word, shift, mask) = self.field(bytes, unit);
        word.load(Relaxed) >> shift & mask
    }

    #[inline]
    pub(crate) fn store(&self, bytes: usize, unit: usize, value: u32) {
        let (word, shift, mask) = self.field(bytes, unit);
        if bytes == 4 {
            return word.store(value, Relaxed);
        }
        // This leaves alone what another thread stores to the rest of the word meanwhile.
        word.fetch_xor(((word.load(Relaxed) >> shift ^ value) & mask) << shift, Relaxed);
    }

    #[inline]
    fn field(&self, bytes: usize, unit: usize) -> (&AtomicU32, usize, u32) {
        (&self.words[unit * bytes / 4], unit * bytes % 4 * 8, u32::MAX >> (32 - 8 * bytes))
    }

    pub(crate) fn lock_atomics(&self) -> MutexGuard<'_, ()> {
        self.atomics.lock()
    }
}

impl View<'_> {
    pub(crate) fn start(self) -> usize {
        self.start
    }

    /// The numbers in the whole memory of the units that lie in the view.
    #[inline]
    pub(crate) fn units(self, bytes: usize) -> Range<usize> {
        self.start >> bytes.ilog2()..self.end >> bytes.ilog2()
    }

    /// Calls `visit` for each active lane that reaches a unit, in order, with the unit's number in the whole memory.
    #[inline]
    pub(crate) fn each_unit(
        self,
        registers: &Registers,
        place: Place,
        bytes: usize,
        mut visit: impl FnMut(usize, usize),
    ) {
        let (units, index, first) = (self.units(bytes), registers.row(place.index), registers.first_lane_of_window());
        let guarded = registers.holding(place.guard);
        for (position, &lanes) in guarded.0[first / WIDTH..][..registers.active_words().len()].iter().enumerate() {
            let indices = &index.block(position).0;
            for lane in set_bits(lanes) {
                let unit = units.start + unit_of(place, indices[lane]) as usize;
                if unit < units.end {
                    visit(first + position * WIDTH + lane, unit);
                }
            }
        }
    }

    /// Fills `row` with the units at `place`, and with zero where there is none.
    pub(crate) fn gather(self, registers: &Registers, place: Place, bytes: usize, row: &mut [Block]) {
        if bytes == 4 {
            return gather_words(&self.memory.words[self.units(4)], registers, place, row);
        }
        let first = registers.first_lane_of_window();
        row.fill(Block::default());
        self.each_unit(registers, place, bytes, |lane, unit| {
            row[(lane - first) / WIDTH].0[lane % WIDTH] = self.memory.load(bytes, unit);
        });
    }

    /// Stores each active lane's `value` at `place`, from the first lane to the last.
    pub(crate) fn scatter(self, registers: &Registers, place: Place, bytes: usize, value: Register) {
        let (values, first) = (registers.row(value), registers.first_lane_of_window());
        if bytes != 4 {
            let value = |lane: usize| values.block((lane - first) / WIDTH).0[lane % WIDTH];
            return self.each_unit(registers, place, bytes, |lane, unit| self.memory.store(bytes, unit, value(lane)));
        }
        let (words, index) = (&self.memory.words[self.units(4)], registers.row(place.index));
        let guarded = registers.holding(place.guard);
        for (position, &lanes) in guarded.0[first / WIDTH..][..registers.active_words().len()].iter().enumerate() {
            let (indices, values) = (&index.block(position).0, &values.block(position).0);
            let store = |lane: usize| {
                words.get(unit_of(place, indices[lane]) as usize).inspect(|word| word.store(values[lane], Relaxed));
            };
            if lanes == u32::MAX { (0..WIDTH).for_each(store) } else { set_bits(lanes).for_each(store) }
        }
    }

    /// The unit at a place that is the same in every lane.
    pub(crate) fn load_uniform(self, registers: &Registers, place: Place, bytes: usize) -> u32 {
        let unit = self.units(bytes).nth(unit_of(place, registers.lane(place.index, 0)) as usize);
        unit.filter(|_| registers.lane(place.guard, 0) != 0).map_or(0, |unit| self.memory.load(bytes, unit))
    }
}

#[inline]
fn unit_of(place: Place, index: u32) -> u32 {
    index.wrapping_mul(place.scale).wrapping_add(place.offset)
}

/// Lanes that load nothing read the first word and drop it, so that no lane needs a branch.
#[multiversion(targets("x86_64+avx2+fma"))]
fn gather_words(words: &[AtomicU32], registers: &Registers, place: Place, row: &mut [Block]) {
    let (index, guard) = (registers.row(place.index), registers.row(place.guard));
    let length = u32::try_from(words.len()).unwrap_or(u32::MAX);
    if length == 0 {
        return row.fill(Block::default());
    }
    for (position, (block, &active)) in row.iter_mut().zip(registers.active_words()).enumerate() {
        let (indices, guards) = (&index.block(position).0, &guard.block(position).0);
        let (mut units, mut keep) = ([0; WIDTH], [0; WIDTH]);
        for lane in 0..WIDTH {
            let unit = unit_of(place, indices[lane]);
            keep[lane] = (guards[lane] & u32::from(active & 1 << lane != 0) & u32::from(unit < length)).wrapping_neg();
            units[lane] = unit & keep[lane];
        }
        // Apart from the steps around it, which vectorise.
        load_each(words, &mut units);
        for lane in 0..WIDTH {
            units[lane] &= keep[lane];
        }
        block.0 = units;
    }
}

/// Replaces each unit's number by its word.
#[inline(never)]
fn load_each(words: &[AtomicU32], units: &mut [u32; WIDTH]) {
    for unit in units {
        *unit = words[*unit as usize].load(Relaxed);
    }
}
