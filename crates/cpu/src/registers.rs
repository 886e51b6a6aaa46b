//! The registers, and the loops over their lanes that the Rust compiler vectorises.
//!
//! A register that holds the same in every lane is *uniform*, and only its first block is computed. That is found out
//! as the code runs, so a loop counter or a group's id costs little wherever it happens to agree. Lanes that are not
//! active compute too, on anything, so no operation may trap.
//!
//! The loops are plain ones. A closure there has the processor features of its function, so the library code that calls
//! it cannot inline it, and whether that is mended later depends on the build profile.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use multiversion::multiversion;

use crate::code::{Move, Pair, Register};
use crate::mask::{Mask, WIDTH};

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block(pub [u32; WIDTH]);

#[derive(Default)]
struct Contents {
    blocks: Box<[Block]>,
    varies: bool,
}

#[derive(Default)]
pub struct Registers {
    all: PrimaryMap<Register, Contents>,
    active: Mask,
    /// The blocks that have active lanes, and those between them.
    window: Range<usize>,
}

/// A register's blocks in the window, or its only one if it is uniform.
#[derive(Clone, Copy)]
pub struct Row<'a>(&'a [Block]);

impl<'a> Row<'a> {
    #[inline]
    pub fn block(self, position: usize) -> &'a Block {
        self.0.get(position).unwrap_or(&self.0[0])
    }
}

impl Registers {
    /// Adds the next register, as a uniform zero with room for this many blocks.
    pub fn push(&mut self, blocks: usize) -> Register {
        self.all.push(Contents { blocks: vec![Block::default(); blocks].into(), varies: false })
    }

    pub fn active(&self) -> &Mask {
        &self.active
    }

    /// The words of [`Registers::active`] for the blocks of a [`Row`].
    pub fn active_words(&self) -> &[u32] {
        &self.active.0[self.window.clone()]
    }

    pub fn first_lane_of_window(&self) -> usize {
        self.window.start * WIDTH
    }

    #[inline]
    pub fn activate(&mut self, lanes: &Mask) {
        (self.active, self.window) = (*lanes, lanes.window());
    }

    #[inline]
    pub fn varies(&self, register: Register) -> bool {
        self.all[register].varies
    }

    #[inline]
    fn extent(&self, varies: bool) -> Range<usize> {
        if varies { self.window.clone() } else { 0..1 }
    }

    #[inline]
    pub fn row(&self, register: Register) -> Row<'_> {
        let contents = &self.all[register];
        Row(&contents.blocks[self.extent(contents.varies)])
    }

    #[inline]
    pub fn lane(&self, register: Register, lane: usize) -> u32 {
        let contents = &self.all[register];
        contents.blocks[if contents.varies { lane / WIDTH } else { 0 }].0[lane % WIDTH]
    }

    #[inline]
    pub fn wide_lane(&self, [low, high]: Pair, lane: usize) -> u64 {
        u64::join(self.lane(low, lane), self.lane(high, lane))
    }

    pub fn set_uniform(&mut self, register: Register, word: u32) {
        let contents = &mut self.all[register];
        (contents.blocks[0], contents.varies) = (Block([word; WIDTH]), false);
    }

    /// Gives each run of `length` lanes its own word.
    pub fn set_runs(&mut self, register: Register, length: usize, words: impl Iterator<Item = u32>) {
        let contents = &mut self.all[register];
        contents.varies = true;
        for (run, word) in words.enumerate() {
            let (start, end) = (run * length, (run + 1) * length);
            for block in start / WIDTH..end.div_ceil(WIDTH) {
                let first = block * WIDTH;
                contents.blocks[block].0[start.saturating_sub(first)..WIDTH.min(end - first)].fill(word);
            }
        }
    }

    /// Has `fill` write the row of `register`, while it reads the other registers.
    #[inline]
    pub fn write(&mut self, register: Register, varies: bool, fill: impl FnOnce(&Registers, &mut [Block])) {
        let mut blocks = std::mem::take(&mut self.all[register].blocks);
        fill(self, &mut blocks[self.extent(varies)]);
        self.all[register] = Contents { blocks, varies };
    }

    /// Like [`Registers::write`], for both halves. The high one's row is empty if the scalar has none.
    #[inline]
    pub fn write_pair(&mut self, [low, high]: Pair, varies: bool, fill: impl FnOnce(&Registers, [&mut [Block]; 2])) {
        let mut high_blocks = (high != Register::ZERO).then(|| std::mem::take(&mut self.all[high].blocks));
        self.write(low, varies, |registers, low_row| {
            let high_row = high_blocks.as_mut().map(|blocks| &mut blocks[registers.extent(varies)]);
            fill(registers, [low_row, high_row.unwrap_or_default()]);
        });
        if let Some(blocks) = high_blocks {
            self.all[high] = Contents { blocks, varies };
        }
    }

    /// Sets each lane of `result` to `function` of that lane of the first `N` operands.
    #[inline(never)]
    pub fn map<A: Lane, R: Lane, const N: usize>(
        &mut self,
        result: Pair,
        operands: &[Pair; 3],
        function: impl Fn([A; N]) -> R,
    ) {
        let varies = operands[..N].iter().any(|&[low, high]| self.varies(low) || A::IS_WIDE && self.varies(high));
        self.write_pair(result, varies, |registers, [low, high]| {
            let row = |operand: usize, half: usize| registers.row(operands[operand][if A::IS_WIDE { half } else { 0 }]);
            let rows = std::array::from_fn(|operand| [row(operand, 0), row(operand, 1)]);
            map_blocks(low, high, &rows, varies, function);
        });
    }

    /// Copies a register. Lanes that are not active get anything.
    pub fn copy(&mut self, Move { from, to }: Move) {
        self.write(to, self.varies(from), |registers, row| row.copy_from_slice(registers.row(from).0));
    }

    /// Copies the active lanes of a register, and keeps the others.
    pub fn blend(&mut self, Move { from, to }: Move) {
        if !self.varies(to) {
            if !self.varies(from) && self.lane(from, 0) == self.lane(to, 0) {
                return;
            }
            let blocks = &mut self.all[to].blocks;
            blocks.fill(blocks[0]);
        }
        self.write(to, true, |registers, row| blend_blocks(row, registers.row(from), registers.active_words()));
    }

    /// The active lanes in which a `bool` holds.
    pub fn holding(&self, condition: Register) -> Mask {
        let mut holding = self.active;
        keep_holding(&mut holding.0[self.window.clone()], self.row(condition));
        holding
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn map_blocks<A: Lane, R: Lane, const N: usize, F: Fn([A; N]) -> R>(
    low: &mut [Block],
    high: &mut [Block],
    rows: &[[Row<'_>; 2]; N],
    varies: bool,
    function: F,
) {
    for (position, low) in low.iter_mut().enumerate() {
        let mut blocks = [[rows[0][0].block(position); 2]; N];
        for at in 0..N {
            blocks[at] = [rows[at][0].block(position), rows[at][1].block(position)];
        }
        // Results gather here, where the compiler can see that they overlap no operand.
        let (mut low_words, mut high_words) = ([0; WIDTH], [0; WIDTH]);
        if varies {
            for lane in 0..WIDTH {
                [low_words[lane], high_words[lane]] = function(operands(&blocks, lane)).split();
            }
        } else {
            let halves = function(operands(&blocks, 0)).split();
            (low_words, high_words) = ([halves[0]; WIDTH], [halves[1]; WIDTH]);
        }
        low.0 = low_words;
        if R::IS_WIDE
            && let Some(high) = high.get_mut(position)
        {
            high.0 = high_words;
        }
    }
}

#[inline(always)]
fn operands<A: Lane, const N: usize>(blocks: &[[&Block; 2]; N], lane: usize) -> [A; N] {
    let mut operands = [A::from_bits(0); N];
    for at in 0..N {
        operands[at] = A::join(blocks[at][0].0[lane], blocks[at][1].0[lane]);
    }
    operands
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn blend_blocks(to: &mut [Block], from: Row<'_>, active: &[u32]) {
    for (position, (to, &active)) in to.iter_mut().zip(active).enumerate() {
        let (mut words, new) = (to.0, from.block(position).0);
        for lane in 0..WIDTH {
            words[lane] = if active & 1 << lane == 0 { words[lane] } else { new[lane] };
        }
        to.0 = words;
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn keep_holding(lanes: &mut [u32], condition: Row<'_>) {
    for (position, word) in lanes.iter_mut().enumerate() {
        let mut holding = 0;
        for (lane, truth) in condition.block(position).0.iter().enumerate() {
            holding |= truth.wrapping_neg() & 1 << lane;
        }
        *word &= holding;
    }
}

/// A scalar as a lane holds it.
pub trait Lane: Copy {
    const IS_WIDE: bool = size_of::<Self>() == 8;

    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    #[inline]
    fn join(low: u32, high: u32) -> Self {
        Self::from_bits(u64::from(low) | if Self::IS_WIDE { u64::from(high) << 32 } else { 0 })
    }

    #[inline]
    fn split(self) -> [u32; 2] {
        [self.bits() as u32, (self.bits() >> 32) as u32]
    }
}

macro_rules! lanes {
    ($($scalar:ty: $from_bits:expr, $bits:expr;)*) => {$(
        impl Lane for $scalar {
            #[inline]
            fn from_bits(bits: u64) -> $scalar {
                $from_bits(bits)
            }

            #[inline]
            fn bits(self) -> u64 {
                $bits(self)
            }
        }
    )*};
}

lanes! {
    bool: |bits| bits != 0, u64::from;
    u32: |bits| bits as u32, u64::from;
    i32: |bits| bits as i32, |number| u64::from(number as u32);
    f32: |bits| f32::from_bits(bits as u32), |number| u64::from(f32::to_bits(number));
    u64: u64::from, u64::from;
    i64: u64::cast_signed, i64::cast_unsigned;
    f64: f64::from_bits, f64::to_bits;
}
