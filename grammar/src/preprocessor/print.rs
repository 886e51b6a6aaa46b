//! The preprocessor's output as text. It compiles to the same module, and its lines lead back to the same files.

use std::fmt::Write;

use texelc_source::limits::PREPROCESSED_BYTES;
use texelc_source::{Line, Span};

use super::{Preprocessor, Token};
use crate::lexer::{self, Kind};
use crate::literal;

/// A longer run of empty lines becomes a `#line`.
const MAX_EMPTY_LINES: u32 = 200;

/// The text so far, and the source line that its last line stands for.
struct Listing {
    text: String,
    file: String,
    line: u32,
    line_is_empty: bool,
    names_files: bool,
    /// See [`Preprocessor::line_directive_lag`].
    lag: u32,
}

impl Listing {
    fn end_line(&mut self) {
        self.text.push('\n');
        self.line = self.line.saturating_add(1);
        self.line_is_empty = true;
    }

    fn move_to(&mut self, line: Line<'_>) {
        let same_file = line.file == self.file;
        if same_file && line.number.checked_sub(self.line).is_some_and(|gap| gap <= MAX_EMPTY_LINES) {
            return (self.line..line.number).for_each(|_| self.end_line());
        }
        if !self.line_is_empty {
            self.end_line();
        }
        if !same_file && !std::mem::replace(&mut self.names_files, true) {
            self.text.push_str("#extension GL_GOOGLE_include_directive : enable\n");
        }
        let name = if same_file { String::new() } else { format!(" {}", literal::quote(line.file)) };
        let _ = writeln!(self.text, "#line {}{name}", line.number.saturating_sub(self.lag));
        self.line = line.number;
        line.file.clone_into(&mut self.file);
    }

    fn add_directive(&mut self, line: Option<Line<'_>>, directive: &str) {
        // Nothing may come before `#version`, not even a `#line`.
        if let Some(line) = line.filter(|_| !directive.starts_with("#version")) {
            self.move_to(line);
        }
        if !self.line_is_empty {
            self.end_line();
        }
        self.text.push_str(directive);
        self.end_line();
    }
}

impl Preprocessor<'_> {
    pub(crate) fn print(&mut self) -> String {
        self.kept_directives = Some(Vec::new());
        let file = self.input.name.to_string();
        let mut listing =
            Listing { text: String::new(), file, line: 1, line_is_empty: true, names_files: false, lag: 0 };
        let mut previous = Token::without_text(Kind::End, self.version_span);
        loop {
            let token = self.next_token();
            // Text without a `#version` is most likely to be included in a shader of a current one.
            listing.lag = if self.version_span == Span::NONE { 0 } else { self.line_directive_lag() };
            for (offset, directive) in self.kept_directives.iter_mut().flat_map(|kept| kept.drain(..)) {
                listing.add_directive(self.sources.line(offset), &directive);
            }
            if listing.text.len() > PREPROCESSED_BYTES {
                let message = format!("the preprocessed text has more than {} MiB", PREPROCESSED_BYTES >> 20);
                self.exceed(token.span, message);
            }
            if token.kind == Kind::End {
                break;
            }
            // The tokens of a macro that is used across lines all go on the last of them.
            if let Some(line) = self.sources.line(self.input.offset()) {
                listing.move_to(line);
            }
            if std::mem::take(&mut listing.line_is_empty) {
                let indent = self.sources.column(token.span.start).map_or(0, |column| column as usize - 1);
                listing.text.extend(std::iter::repeat_n(' ', indent));
            } else if token.spaced || self.would_merge(previous, token) {
                listing.text.push(' ');
            }
            self.spell(token, &mut listing.text);
            previous = token;
        }
        if !listing.line_is_empty {
            listing.end_line();
        }
        listing.text
    }

    /// Whether two tokens that a macro brought together would read as others without a space between them.
    fn would_merge(&self, left: Token, right: Token) -> bool {
        let mut text = String::new();
        self.spell(left, &mut text);
        let boundary = text.len();
        self.spell(right, &mut text);
        // `1e` and `+` are two tokens only until a digit follows.
        text.push('0');
        lexer::scan(&text, 0).1.end != boundary
    }
}
