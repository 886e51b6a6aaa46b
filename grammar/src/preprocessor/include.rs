//! `#include`, and knowing when a file need not be read again.

use texelc_source::limits::{INCLUDE_DEPTH, INCLUDED_FILES, SOURCE_BYTES};
use texelc_source::{Code, Diagnostic, Span};

use super::directive::{Outcome, fault};
use super::{Input, Preprocessor};
use crate::lexer::{self, Kind};
use crate::{IncludeRequest, Source, Symbol, literal};

/// Why a second `#include` of a file may have no effect.
#[derive(Clone, Copy)]
pub(super) enum Guard {
    PragmaOnce,
    /// All of the file lies in an `#ifndef` of this name.
    Macro(Symbol),
}

/// Watches whether a file is one `#ifndef` group and nothing else.
#[derive(Clone, Copy, Default)]
pub(super) enum GuardSearch {
    #[default]
    AtStart,
    Inside(Symbol),
    Past(Symbol),
    Unguarded,
}

impl GuardSearch {
    #[inline]
    pub(super) fn meet_text(&mut self) {
        if !matches!(self, GuardSearch::Inside(_)) {
            self.give_up();
        }
    }

    pub(super) fn meet_ifndef(&mut self, name: Symbol) {
        match self {
            GuardSearch::AtStart => *self = GuardSearch::Inside(name),
            _ => self.meet_text(),
        }
    }

    pub(super) fn meet_outermost_endif(&mut self) {
        if let GuardSearch::Inside(name) = *self {
            *self = GuardSearch::Past(name);
        }
    }

    pub(super) fn give_up(&mut self) {
        *self = GuardSearch::Unguarded;
    }
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Span) -> Outcome {
        let (path, relative, path_span) = self.include_path()?;
        let span = directive.to(path_span);
        if self.includers.len() == INCLUDE_DEPTH {
            let error =
                Diagnostic::error(Code::Limit, span, format!("includes are nested more than {INCLUDE_DEPTH} deep"));
            self.stop(error.with_help("a file that includes itself needs `#pragma once` or an `#ifndef` guard"));
        } else if self.sources.files().len() >= INCLUDED_FILES {
            self.exceed(span, format!("the shader includes more than {INCLUDED_FILES} files"));
        }
        if self.stopped {
            return Ok(());
        }
        match self.resolver.resolve(IncludeRequest { path: &path, relative, includer: &self.input.name }) {
            Ok(source) if self.is_guarded(&source) => {}
            Ok(source) => {
                let input = self.open(source, span);
                if !self.stopped {
                    self.includers.push(std::mem::replace(&mut self.input, input));
                }
            }
            Err(reason) => {
                self.stop(Diagnostic::error(Code::Include, span, format!("cannot include `{path}`: {reason}")))
            }
        }
        Ok(())
    }

    /// Reads `<path>`, or `"path"`, which a macro may give. Says too whether it was in quotes.
    fn include_path(&mut self) -> Outcome<(String, bool, Span)> {
        let rest = self.input.text[self.input.position..].trim_start_matches([' ', '\t']);
        // Between angle brackets there are no tokens: `//` starts no comment.
        if let Some(rest) = rest.strip_prefix('<') {
            let start = self.input.offset();
            let Some(length) = rest.find(['>', '\n', '\r']).filter(|&end| rest[end..].starts_with('>')) else {
                return fault(Code::Directive, Span::new(start, start), "this path has no `>`");
            };
            let path = rest[..length].to_owned();
            self.input.position = self.input.text.len() - rest.len() + length + 1;
            let span = Span::new(start, self.input.offset());
            return self.expect_line_end().map(|()| (path, false, span));
        }
        self.with_expanded_line(|this, path| {
            this.expect(path, Kind::String, "a path in quotes or angle brackets")?;
            let end = this.next_expanded();
            this.expect(end, Kind::End, "the end of the line")?;
            Ok((literal::unquote(this.text(path)).to_owned(), true, path.span))
        })
    }

    fn is_guarded(&mut self, source: &Source) -> bool {
        match self.guards.get(&source.name) {
            Some(Guard::PragmaOnce) => true,
            Some(&Guard::Macro(name)) => self.is_defined(name),
            None => false,
        }
    }

    pub(super) fn include_only_once(&mut self) {
        self.guards.insert(self.input.name.clone(), Guard::PragmaOnce);
    }

    /// Enters a file in the source map. One that is too large reads as empty.
    pub(super) fn open(&mut self, source: Source, cause: Span) -> Input {
        let Some(file) = self.sources.add(source.name.clone(), source.text) else {
            self.exceed(cause, format!("the shader has more than {} MiB of text", SOURCE_BYTES >> 20));
            return Input::default();
        };
        Input {
            name: source.name,
            text: lexer::join_split_tokens(file.text()),
            start: file.start(),
            ..Input::default()
        }
    }

    /// Leaves a file that has ended, and says whether there is another to go on with.
    pub(super) fn return_to_includer(&mut self) -> bool {
        self.report_open_group();
        let Some(includer) = self.includers.pop() else { return false };
        let finished = std::mem::replace(&mut self.input, includer);
        if let GuardSearch::Past(name) = finished.guard_search {
            self.guards.entry(finished.name).or_insert(Guard::Macro(name));
        }
        true
    }
}
