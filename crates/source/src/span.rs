//! Places in the source.

/// A range of bytes. All files of one compilation share one range of offsets, so a span needs no file id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last.
    pub end: u32,
}

impl Span {
    /// The span of what the compiler made up.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// From `start` up to, but not including, `end`.
    pub fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.end) }
    }
}
