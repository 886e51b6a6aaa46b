//! A diagnostic as text: one line in the form that editors match, and codespan's excerpt under it.

use std::io::{self, Write};
use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::{Buffer, ColorSpec, WriteColor};
use codespan_reporting::term::{self, Config};

use crate::{Diagnostic, Diagnostics, SourceMap, Span};

/// Longer lines, as minified shaders have them, are not quoted.
const MAX_QUOTED_BYTES: usize = 400;

pub(crate) fn severity_name(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.is_error() { "error" } else { "warning" }
}

pub(crate) fn render(all: &Diagnostics, diagnostic: &Diagnostic, colour: bool) -> String {
    let Diagnostic { code, message, span, .. } = diagnostic;
    let (location, message) = (on_one_line(&all.location(*span).to_string()), on_one_line(message));
    let severity = severity_name(diagnostic);
    let heading = if colour {
        let hue = if diagnostic.is_error() { 31 } else { 33 };
        format!("\x1b[1m{location}: \x1b[{hue}m{severity}:\x1b[39m {message}\x1b[0m [{code}]\n")
    } else {
        format!("{location}: {severity}: {message} [{code}]\n")
    };
    heading + &excerpt(all, diagnostic, colour).unwrap_or_default()
}

fn excerpt(all: &Diagnostics, diagnostic: &Diagnostic, colour: bool) -> Option<String> {
    let sources = all.sources();
    let mut report =
        if diagnostic.is_error() { codespan::Diagnostic::error() } else { codespan::Diagnostic::warning() };
    report.labels.extend(label(sources, LabelStyle::Primary, diagnostic.span));
    for other in &diagnostic.labels {
        // A label at the fault itself puts its words under the primary mark.
        if let Some(primary) =
            report.labels.first_mut().filter(|first| other.span == diagnostic.span && first.message.is_empty())
        {
            primary.message.clone_from(&other.message);
        } else if let Some(label) = label(sources, LabelStyle::Secondary, other.span) {
            report.labels.push(label.with_message(&other.message));
        } else if other.span != Span::NONE {
            report.notes.push(on_one_line(&format!("{}: {}", all.location(other.span), other.message)));
        }
    }
    report.notes.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));

    let mut buffer = Inert(if colour { Buffer::ansi() } else { Buffer::no_color() });
    term::emit_to_write_style(&mut buffer, &Config::default(), &Excerpts(sources), &report).ok()?;
    // Codespan's own heading is the first line.
    Some(std::str::from_utf8(buffer.0.as_slice()).ok()?.split_once('\n')?.1.to_owned())
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A buffer in which no text of the shader can steer the terminal. Only colours pass as they are.
struct Inert(Buffer);

impl Write for Inert {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes).replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
        self.0.write_all(text.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl WriteColor for Inert {
    fn supports_color(&self) -> bool {
        self.0.supports_color()
    }

    fn set_color(&mut self, colour: &ColorSpec) -> io::Result<()> {
        self.0.set_color(colour)
    }

    fn reset(&mut self) -> io::Result<()> {
        self.0.reset()
    }
}

/// Marks the first line of `span`.
fn label(sources: &SourceMap, style: LabelStyle, span: Span) -> Option<codespan::Label<FileId<'_>>> {
    let index = sources.file_index(span.start)?;
    let file = &sources.files()[index];
    let line = file.line_range(file.line_index(span.start)).filter(|line| line.len() <= MAX_QUOTED_BYTES)?;
    let line_end = line.start + file.text()[line].trim_end().len();
    let Range { start, end } = file.range(span);
    // `#line 0` gives a line number that codespan panics on.
    let name = sources.line(span.start).filter(|line| line.number > 0)?.file;
    Some(codespan::Label::new(style, (index, name), start..end.min(line_end).max(start)))
}

/// A file of the source map, and the name that `#line` gives it at the place in question.
type FileId<'a> = (usize, &'a str);

struct Excerpts<'a>(&'a SourceMap);

impl<'a> Files<'a> for Excerpts<'a> {
    type FileId = FileId<'a>;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, (_, name): FileId<'a>) -> Result<String, Error> {
        Ok(on_one_line(name))
    }

    fn source(&'a self, (index, _): FileId<'a>) -> Result<&'a str, Error> {
        Ok(self.0.files()[index].text())
    }

    fn line_index(&'a self, (index, _): FileId<'a>, byte: usize) -> Result<usize, Error> {
        let file = &self.0.files()[index];
        Ok(file.line_index(file.start() + byte as u32))
    }

    fn line_number(&'a self, (index, _): FileId<'a>, line: usize) -> Result<usize, Error> {
        Ok(self.0.files()[index].line(line).number as usize)
    }

    fn line_range(&'a self, (index, _): FileId<'a>, line: usize) -> Result<Range<usize>, Error> {
        self.0.files()[index].line_range(line).ok_or(Error::LineTooLarge { given: line, max: line })
    }
}
