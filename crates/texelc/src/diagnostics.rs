//! The errors and warnings of a compilation, as data, as text and as JSON.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::json;

use crate::{Diagnostic, Severity, SourceMap, Span, Warnings, render};

/// The errors and warnings of one compilation, with the text that they point into.
///
/// `Display` and `Debug` both give the rendered messages, so `unwrap` and `?` in `main` show something readable.
///
/// ```
/// let source = texelc::Source::new("a.comp", "#version 450\nvoid main() { colour = 1; }");
/// let errors = texelc::compile_spirv(source, &Default::default()).unwrap_err();
/// let first = errors.iter().next().unwrap();
/// assert_eq!(first.code, texelc::Code::UnknownName);
/// assert_eq!(errors.location(first.span).to_string(), "a.comp:2:15");
/// ```
#[derive(Clone, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    sources: SourceMap,
    /// The shader's name, for what has no place in it.
    name: Arc<str>,
}

/// A place in the source, after `#line`. Lines and columns count from one, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Location<'a> {
    /// The name of the [`Source`](crate::Source), or the one that `#line` gave it.
    pub file: &'a str,
    /// From one.
    pub line: u32,
    /// From one, with a tab counting as one.
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Diagnostics {
    pub(crate) fn new(name: Arc<str>, sources: SourceMap) -> Diagnostics {
        Diagnostics { list: Vec::new(), sources, name }
    }

    pub(crate) fn add(&mut self, found: Vec<Diagnostic>, warnings: Warnings) {
        self.list.extend(found.into_iter().filter_map(|diagnostic| match warnings {
            Warnings::Ignore if !diagnostic.is_error() => None,
            Warnings::Deny => Some(Diagnostic { severity: Severity::Error, ..diagnostic }),
            _ => Some(diagnostic),
        }));
    }

    /// These diagnostics and some more about the same source: for the errors of a pass that you run yourself.
    pub fn with(&self, more: impl IntoIterator<Item = Diagnostic>) -> Diagnostics {
        let mut all = self.clone();
        all.list.extend(more);
        all
    }

    /// Other diagnostics about the same source, without these.
    pub fn about_same_source(&self, list: Vec<Diagnostic>) -> Diagnostics {
        Diagnostics { list, sources: self.sources.clone(), name: self.name.clone() }
    }

    /// Errors and warnings together, in the order of their finding.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.list.iter()
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether any of them is an error. That holds for every `Err` of this crate.
    pub fn has_errors(&self) -> bool {
        self.iter().any(Diagnostic::is_error)
    }

    /// The text that the spans point into.
    pub fn sources(&self) -> &SourceMap {
        &self.sources
    }

    /// The names of the shader and of the files that it included, each once, in the order of reading.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let mut seen = FxHashSet::from_iter([texelc_grammar::Options::DEFINES_FILE]);
        self.sources.files().iter().map(|file| &**file.name()).filter(move |name| seen.insert(name))
    }

    /// Where `span` starts. What concerns the shader as a whole is at its first line.
    pub fn location(&self, span: Span) -> Location<'_> {
        match self.sources.line(span.start).zip(self.sources.column(span.start)) {
            Some((line, column)) => Location { file: line.file, line: line.number, column },
            None => Location { file: &self.name, line: 1, column: 1 },
        }
    }

    /// Each message as `FILE:LINE:COLUMN: error: TEXT [CODE]` and an excerpt, with ANSI colours if asked.
    pub fn render(&self, colour: bool) -> String {
        self.iter().map(|diagnostic| render::render(self, diagnostic, colour)).collect()
    }

    /// One JSON object on a line for each diagnostic.
    pub fn to_json_lines(&self) -> String {
        self.iter().map(|diagnostic| format!("{}\n", self.to_json(diagnostic))).collect()
    }

    fn to_json(&self, diagnostic: &Diagnostic) -> serde_json::Value {
        let place = |span: Span, message: &str| {
            let Location { file, line, column } = self.location(span);
            let end = self.location(Span::new(span.start + self.sources.text(span).len() as u32, 0));
            json!({ "file": file, "line": line, "column": column, "end_line": end.line, "end_column": end.column, "message": message })
        };
        let mut object = place(diagnostic.span, &diagnostic.message);
        object["severity"] = render::severity_name(diagnostic).into();
        object["code"] = diagnostic.code.to_string().into();
        object["labels"] = diagnostic.labels.iter().map(|label| place(label.span, &label.message)).collect();
        object["help"] = diagnostic.help.clone().into();
        object["rendered"] = render::render(self, diagnostic, false).into();
        object
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostics {}
