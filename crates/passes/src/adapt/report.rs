//! Collects what cannot be translated, each kind of thing once.

use texelc_source::limits::DIAGNOSTICS;
use texelc_source::{Code, Diagnostic, Span};

use super::Target;

pub struct Report<'d> {
    pub target: Target,
    list: &'d mut Vec<Diagnostic>,
}

impl<'d> Report<'d> {
    pub fn new(target: Target, list: &'d mut Vec<Diagnostic>) -> Report<'d> {
        Report { target, list }
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(Diagnostic::is_error)
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        let has_room = self.list.len() < DIAGNOSTICS || diagnostic.is_error() && !self.has_errors();
        if has_room && self.list.iter().all(|earlier| earlier.message != diagnostic.message) {
            self.list.push(diagnostic);
        }
    }

    pub fn refuse(&mut self, span: Span, what: &str, help: &str) {
        let message = format!("{what} cannot be translated to {}", self.target);
        self.add(Diagnostic::error(Code::Target, span, message).with_help(help));
    }

    /// Warns that the output goes without something.
    pub fn omit(&mut self, span: Span, what: &str, help: &str) {
        let message = format!("{what} is lost in the translation to {}", self.target);
        self.add(Diagnostic::warning(Code::Target, span, message).with_help(help));
    }

    /// Warns of WGSL that goes beyond the standard.
    pub fn needs_wgpu(&mut self, span: Span, what: &str) {
        if self.target == Target::Wgsl {
            let message = format!("{what} makes WGSL that wgpu takes, but a browser does not");
            self.add(Diagnostic::warning(Code::Target, span, message));
        }
    }
}
