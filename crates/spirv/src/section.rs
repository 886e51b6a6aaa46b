//! A run of encoded instructions.

use smallvec::SmallVec;
use spirv::Op;

/// The number of a result. Zero is none.
pub(crate) type Id = u32;

/// The operands of one instruction, on the stack.
pub(crate) type Words = SmallVec<[u32; 8]>;

/// An instruction's length shares a word with its opcode.
const MAX_INSTRUCTION_WORDS: usize = u16::MAX as usize;

#[derive(Default)]
pub(crate) struct Section {
    pub words: Vec<u32>,
}

impl Section {
    /// Appends an instruction. The caller sees to it that one of unbounded length fits.
    #[inline]
    pub fn push(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        let length = 1 + head.len() + tail.len();
        self.words.reserve(length);
        self.words.push((length as u32) << 16 | op as u32);
        self.words.extend_from_slice(head);
        // Cheaper than a call to `memcpy` for the usual two or three words.
        tail.iter().for_each(|&word| self.words.push(word));
    }

    /// Appends an instruction with a string between `head` and `tail`. Gives the rest of a string that does not fit.
    pub fn push_text<'t>(&mut self, op: Op, head: &[u32], text: &'t str, tail: &[u32]) -> &'t str {
        let room = (MAX_INSTRUCTION_WORDS - 1 - head.len()).saturating_sub(tail.len()).max(1) * 4 - 1;
        let (text, rest) = text.split_at(text.floor_char_boundary(room));
        let length = 1 + head.len() + text.len() / 4 + 1 + tail.len();
        self.words.reserve(length);
        self.words.push((length as u32) << 16 | op as u32);
        self.words.extend_from_slice(head);
        // A NUL would end the string early.
        let pack = |bytes: &[u8]| {
            bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(if byte == 0 { b' ' } else { byte }))
        };
        let (whole, last) = text.as_bytes().as_chunks::<4>();
        self.words.extend(whole.iter().map(|bytes| pack(bytes)));
        self.words.push(pack(last));
        self.words.extend_from_slice(tail);
        rest
    }

    /// Moves the instructions of `other` to the end.
    pub fn append(&mut self, other: &mut Section) {
        self.words.append(&mut other.words);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_always_ends_in_a_nul() {
        let mut section = Section::default();
        section.push_text(Op::Name, &[7], "ma\0n", &[]);
        assert_eq!(section.words, [4 << 16 | Op::Name as u32, 7, u32::from_le_bytes(*b"ma n"), 0]);
    }

    #[test]
    fn a_long_string_is_cut_between_characters() {
        let (mut section, text) = (Section::default(), "é".repeat(200_000));
        let rest = section.push_text(Op::SourceContinued, &[], &text, &[]);
        assert_eq!(section.words.len(), MAX_INSTRUCTION_WORDS);
        assert_eq!(text.len() - rest.len(), (MAX_INSTRUCTION_WORDS - 1) * 4 - 2);
    }
}
