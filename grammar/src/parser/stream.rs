//! Preprocessing tokens to the grammar's terminals: keywords are told from names, and literals get their values.

use std::cell::{Cell, RefCell};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use texelc_source::{Code, Diagnostic, Span};

use super::keyword;
use crate::ast::{ExprKind, IntegerType};
use crate::lexer::Kind;
use crate::literal::{self, Number};
use crate::preprocessor::{Preprocessor, Token};
use crate::terminal::{Literal, Terminal};
use crate::{ExtensionSet, Symbol};

/// What the stream tells the grammar's actions, while the parser holds both.
#[derive(Default)]
pub(super) struct Shared {
    /// The extensions in force at the last `;` or `}`, or `None` if there was an error by then. The parser finishes a
    /// declaration only after it has read the next token, and so any directive before that.
    pub(super) last_close: Cell<Option<ExtensionSet>>,
    pub(super) literals: RefCell<PrimaryMap<Literal, ExprKind>>,
}

pub(super) struct Stream<'a> {
    pub(super) preprocessor: Preprocessor<'a>,
    shared: &'a Shared,
    /// What each word or literal is, once that is known and cannot change.
    known: SecondaryMap<Symbol, Option<Terminal>>,
    /// A ring of the last few tokens, for error messages.
    recent: [Token; RECENT],
    pub(super) count: usize,
}

const RECENT: usize = 4;

impl<'a> Stream<'a> {
    pub(super) fn new(preprocessor: Preprocessor<'a>, shared: &'a Shared, expected_words: usize) -> Stream<'a> {
        let recent = [Token::without_text(Kind::End, Span::NONE); RECENT];
        Stream { preprocessor, shared, known: SecondaryMap::with_capacity(expected_words), recent, count: 0 }
    }

    /// The tokens that were read last, latest first.
    pub(super) fn recent(&self) -> impl Iterator<Item = Token> {
        (0..self.count).rev().take(RECENT).map(|index| self.recent[index % RECENT])
    }

    #[inline(never)]
    fn classify(&mut self, token: Token) -> Terminal {
        let preprocessor = &mut self.preprocessor;
        let text = preprocessor.text(token);
        let add = |literal| Terminal::Literal(self.shared.literals.borrow_mut().push(literal));
        let terminal = match token.kind {
            Kind::Word => match keyword::find(text) {
                Some(entry) if preprocessor.version.at_least(entry.desktop, entry.es) => entry.terminal,
                Some(keyword::Entry { terminal, extension: Some(extension), .. }) => {
                    let is_on = preprocessor.extensions.contains(extension);
                    return if is_on { terminal } else { Terminal::Identifier(token.symbol) };
                }
                _ => Terminal::Identifier(token.symbol),
            },
            Kind::Number => match literal::number(text) {
                Ok(Number::Integer(value, ty)) => add(ExprKind::Integer(value, ty)),
                Ok(Number::Float(value, ty)) => add(ExprKind::Float(value, ty)),
                Err(message) => {
                    preprocessor.report(Diagnostic::error(Code::Literal, token.span, message));
                    return add(ExprKind::Integer(0, IntegerType::Int));
                }
            },
            Kind::String => {
                let value = literal::string(text).unwrap_or_else(|message| {
                    preprocessor.report(Diagnostic::error(Code::Character, token.span, message));
                    String::new()
                });
                add(ExprKind::String(preprocessor.symbols.intern(&value)))
            }
            _ => Terminal::Unexpected,
        };
        self.known[token.symbol] = Some(terminal);
        terminal
    }
}

impl Iterator for Stream<'_> {
    type Item = (u32, Terminal, u32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let token = self.preprocessor.next_token();
        let terminal = match token.kind {
            kind if kind.has_text() => self.known[token.symbol].unwrap_or_else(|| self.classify(token)),
            Kind::End => return None,
            kind => kind.terminal(),
        };
        if matches!(token.kind, Kind::Semicolon | Kind::RightBrace) {
            self.shared.last_close.set((!self.preprocessor.log.has_errors()).then_some(self.preprocessor.extensions));
        }
        self.recent[self.count % RECENT] = token;
        self.count += 1;
        Some((token.span.start, terminal, token.span.end))
    }
}
