//! Sets of lanes.

use std::ops::Range;

/// The lanes in one block of a register, and in one word of a mask. A block is a subgroup if its group starts a batch.
pub const WIDTH: usize = 32;
const BLOCKS: usize = crate::MAX_INVOCATIONS as usize / WIDTH;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mask(pub [u32; BLOCKS]);

impl Mask {
    pub fn first(lanes: usize) -> Mask {
        let word = |block: usize| !u32::MAX.unbounded_shl(lanes.saturating_sub(block * WIDTH) as u32);
        Mask(std::array::from_fn(word))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn add(&mut self, other: &Mask) {
        self.0.iter_mut().zip(other.0).for_each(|(word, more)| *word |= more);
    }

    #[inline]
    pub fn without(&self, other: &Mask) -> Mask {
        Mask(std::array::from_fn(|block| self.0[block] & !other.0[block]))
    }

    /// The blocks from the first to the last that has a lane.
    #[inline]
    pub fn window(&self) -> Range<usize> {
        let occupied = (0..BLOCKS).fold(0u32, |bits, block| bits | u32::from(self.0[block] != 0) << block);
        occupied.trailing_zeros() as usize..BLOCKS - occupied.leading_zeros() as usize
    }

    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        self.window().flat_map(|block| set_bits(self.0[block]).map(move |bit| block * WIDTH + bit))
    }
}

#[inline]
pub fn set_bits(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
