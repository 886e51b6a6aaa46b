//! Collecting diagnostics, and cutting a flood of them short.

use crate::{Code, Diagnostic, limits};

/// The diagnostics of one stage, up to [`limits::DIAGNOSTICS`] of each severity.
#[derive(Clone, Debug, Default)]
pub struct Log {
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Log {
    /// Adds a diagnostic, unless it repeats the last. In place of the first that is too many, it adds a note of that.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        if self.list.last() == Some(&diagnostic) {
            return;
        }
        let (count, message) = match diagnostic.is_error() {
            true => (&mut self.errors, "errors: compiling stops here"),
            false => (&mut self.warnings, "warnings: no more are shown"),
        };
        *count += 1;
        if *count <= limits::DIAGNOSTICS {
            self.list.push(diagnostic);
        } else if *count == limits::DIAGNOSTICS + 1 {
            let message = format!("there are more than {} {message}", limits::DIAGNOSTICS);
            let note = Diagnostic::error(Code::Limit, diagnostic.span, message);
            self.list.push(Diagnostic { severity: diagnostic.severity, ..note });
        }
    }

    /// Whether any error has been pushed.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether it takes no more errors, so that the stage may as well stop.
    pub fn is_full(&self) -> bool {
        self.errors > limits::DIAGNOSTICS
    }

    /// Whether one more warning would be shown.
    pub fn takes_warnings(&self) -> bool {
        self.warnings <= limits::DIAGNOSTICS
    }

    /// The diagnostics, in the order in which they were pushed.
    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }
}
