//! An error or a warning, as data.

use crate::{Code, Span};

/// Whether a diagnostic keeps the shader from compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The shader compiles all the same.
    Warning,
    /// The shader gives no output.
    Error,
}

/// A place that a diagnostic points at, and the part that it plays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The place.
    pub span: Span,
    /// Such as "declared here".
    pub message: String,
}

/// One finding about the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it is an error.
    pub severity: Severity,
    /// Its kind, which stays the same when the wording changes.
    pub code: Code,
    /// What is wrong: one line, in lower case and with no full stop.
    pub message: String,
    /// Where the fault is.
    pub span: Span,
    /// Other places that explain it.
    pub labels: Vec<Label>,
    /// What to change.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error with no labels and no help.
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, code, message: message.into(), span, labels: Vec::new(), help: None }
    }

    /// A warning with no labels and no help.
    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(code, span, message) }
    }

    /// Adds another place that explains it.
    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    /// Says what to change, in place of any earlier help.
    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// Offers the one of `names` that `written` may be a slip for, if there is one.
    pub fn with_suggestion<'a>(self, written: &str, names: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        // Distance takes time in the square of the length, and a generated shader has very many names.
        const MAX_BYTES: usize = 64;
        const MAX_NAMES: usize = 4096;
        let (lower_case, tolerance) = (written.to_ascii_lowercase(), (written.len() / 4).min(3));
        let may_be_near = |name: &&str| name.len() <= MAX_BYTES && name.len().abs_diff(written.len()) <= tolerance;
        let names = names.into_iter().take(MAX_NAMES).filter(may_be_near).filter(|&name| name != written);
        match names.map(|name| (strsim::osa_distance(&lower_case, &name.to_ascii_lowercase()), name)).min() {
            Some((distance, name)) if distance <= tolerance => self.with_help(format!("did you mean `{name}`?")),
            _ => self,
        }
    }

    /// Whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
