//! The text of a compilation, and the way from an offset back to a file, a line and a column.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::{Span, limits};

/// All files of one compilation, laid end to end in one range of offsets. The first is the shader itself.
///
/// A file that is included twice is here twice.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

/// One reading of a file: its text, and where that lies among the offsets.
#[derive(Clone, Debug)]
pub struct SourceFile {
    name: Arc<str>,
    text: Arc<str>,
    start: u32,
    renumberings: Vec<Renumbering>,
    /// Most compilations never ask for a line, so these are found on first use.
    line_starts: OnceLock<Vec<u32>>,
}

/// The effect of one `#line`.
#[derive(Clone, Debug)]
struct Renumbering {
    /// The first line that it applies to, counted from zero.
    first_index: usize,
    line: u32,
    name: Arc<str>,
}

/// A line as the user counts it: from one, and after `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// The file's name, or the name or number that `#line` gave it.
    pub file: &'a str,
    /// It can be zero only after `#line 0`.
    pub number: u32,
}

impl SourceMap {
    /// Adds a file, unless that would pass [`limits::SOURCE_BYTES`]. A byte order mark is dropped.
    pub fn add(&mut self, name: Arc<str>, text: Arc<str>) -> Option<&SourceFile> {
        let text = text.strip_prefix('\u{feff}').map(Arc::from).unwrap_or(text);
        // The gap keeps offset 0 for `Span::NONE`, and the end of a file apart from the start of the next.
        let start = self.files.last().map_or(0, SourceFile::end) + 1;
        if start as usize - 1 + text.len() > limits::SOURCE_BYTES {
            return None;
        }
        self.files.push(SourceFile { name, text, start, renumberings: Vec::new(), line_starts: OnceLock::new() });
        self.files.last()
    }

    /// Applies a `#line` that ends at `offset`: the next line is `line`, in the file `name` if there is one.
    pub fn renumber(&mut self, offset: u32, line: u32, name: Option<Arc<str>>) {
        let Some(index) = self.file_index(offset) else { return };
        let file = &mut self.files[index];
        let name = name.unwrap_or_else(|| file.renumberings.last().map_or(&file.name, |last| &last.name).clone());
        file.renumberings.push(Renumbering { first_index: file.line_index(offset) + 1, line, name });
    }

    /// In the order of reading.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// Where in [`SourceMap::files`] the file that holds `offset` is. [`Span::NONE`] lies in no file.
    pub fn file_index(&self, offset: u32) -> Option<usize> {
        self.files.partition_point(|file| file.start <= offset).checked_sub(1)
    }

    /// The file that holds `offset`.
    pub fn file(&self, offset: u32) -> Option<&SourceFile> {
        self.file_index(offset).map(|index| &self.files[index])
    }

    /// The line that holds `offset`.
    pub fn line(&self, offset: u32) -> Option<Line<'_>> {
        self.file(offset).map(|file| file.line(file.line_index(offset)))
    }

    /// The column of `offset`, in characters and from one.
    pub fn column(&self, offset: u32) -> Option<u32> {
        let file = self.file(offset)?;
        let line_start = file.line_starts()[file.line_index(offset)] as usize;
        Some(file.text[line_start..file.position(offset)].chars().count() as u32 + 1)
    }

    /// The text of `span`, as far as it lies in the file where it starts.
    pub fn text(&self, span: Span) -> &str {
        self.file(span.start).map_or("", |file| &file.text[file.range(span)])
    }
}

impl SourceFile {
    /// The name under which it was read, whatever `#line` says.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// All of it, without a byte order mark.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The offset of the first byte.
    pub fn start(&self) -> u32 {
        self.start
    }

    /// The offset after the last byte.
    pub fn end(&self) -> u32 {
        self.start + self.text.len() as u32
    }

    /// The bytes of the text that `span` covers.
    pub fn range(&self, span: Span) -> Range<usize> {
        self.position(span.start)..self.position(span.end.max(span.start))
    }

    /// How many lines lie before `offset`.
    pub fn line_index(&self, offset: u32) -> usize {
        let position = offset.saturating_sub(self.start);
        self.line_starts().partition_point(|&start| start <= position) - 1
    }

    /// The bytes of the line with this index, with its line break.
    pub fn line_range(&self, index: usize) -> Option<Range<usize>> {
        let starts = self.line_starts();
        Some(*starts.get(index)? as usize..starts.get(index + 1).map_or(self.text.len(), |&end| end as usize))
    }

    /// What the user calls the line with this index.
    pub fn line(&self, index: usize) -> Line<'_> {
        let applied = self.renumberings.partition_point(|renumbering| renumbering.first_index <= index);
        match self.renumberings[..applied].last() {
            Some(last) => {
                Line { file: &last.name, number: last.line.saturating_add((index - last.first_index) as u32) }
            }
            None => Line { file: &self.name, number: index as u32 + 1 },
        }
    }

    fn position(&self, offset: u32) -> usize {
        self.text.floor_char_boundary(offset.saturating_sub(self.start) as usize)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(map: &SourceMap, offset: u32) -> Option<String> {
        let line = map.line(offset)?;
        Some(format!("{}:{}:{}", line.file, line.number, map.column(offset)?))
    }

    #[test]
    fn offsets_lead_back_to_their_file_line_and_column() {
        let mut map = SourceMap::default();
        map.add("a".into(), "\u{feff}x\r\né y\rz\n".into());
        let second = map.add("b".into(), "w".into()).unwrap().start();
        assert_eq!(place(&map, Span::NONE.start), None);
        for (offset, expected) in [(1, "a:1:1"), (7, "a:2:3"), (9, "a:3:1"), (11, "a:4:1"), (second, "b:1:1")] {
            assert_eq!(place(&map, offset).unwrap(), expected);
        }
        assert_eq!(map.text(Span::new(9, second + 1)), "z\n");
    }

    #[test]
    fn renumbering_starts_on_the_next_line_and_keeps_the_name() {
        let mut map = SourceMap::default();
        map.add("a".into(), "1\n2\n3\n4\n".into());
        map.renumber(2, 40, Some("b".into()));
        map.renumber(6, 7, None);
        assert_eq!([1, 3, 5, 7].map(|offset| place(&map, offset).unwrap()), ["a:1:1", "b:40:1", "b:41:1", "b:7:1"]);
    }
}
