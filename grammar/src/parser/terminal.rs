//! Preprocessing tokens to the grammar's terminals: keywords are told from names, and literals get their values.

use std::cell::Cell;

use cranelift_entity::SecondaryMap;
use texelc_source::{Code, Diagnostic, Span};

use super::keyword;
use crate::ast::{BinaryOp, FloatType, IntegerType, Keyword};
use crate::lexer::Kind;
use crate::literal::{self, Number};
use crate::preprocessor::{Preprocessor, Token};
use crate::{ExtensionSet, Symbol};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Terminal {
    Identifier(Symbol),
    Bool(bool),
    Integer(u64, IntegerType),
    Float(f64, FloatType),
    String(Symbol),
    Punctuation(Kind),
    /// A binary operator that is no prefix operator too.
    Infix(BinaryOp),
    Qualifier(Keyword),
    PrecisionQualifier(Keyword),
    Break,
    Case,
    Continue,
    Default,
    Demote,
    Discard,
    Do,
    Else,
    For,
    If,
    Layout,
    NonUniform,
    Precision,
    Return,
    Shared,
    Struct,
    Switch,
    While,
    /// No rule takes these two.
    Reserved,
    Invalid,
    /// Tells the parser that what follows comes after a syntax error.
    Resume,
}

/// The extensions in force at the last `;` or `}`, or `None` if there was an error by then.
///
/// The parser finishes a declaration only after it has read the next token, and so past any directive between.
pub(super) type LastClose = Cell<Option<ExtensionSet>>;

pub(super) struct Terminals<'a> {
    pub(super) preprocessor: Preprocessor<'a>,
    last_close: &'a LastClose,
    /// What each word or number is, once that is known and cannot change.
    known: SecondaryMap<Symbol, Option<Terminal>>,
    /// The last few tokens, for error messages. `count` says where the ring ends.
    recent: [Option<Token>; RECENT],
    pub(super) count: usize,
    /// The parentheses that are open, counted from the last `for`.
    open_parens: Option<usize>,
}

const RECENT: usize = 4;

impl<'a> Terminals<'a> {
    pub(super) fn new(
        preprocessor: Preprocessor<'a>,
        last_close: &'a LastClose,
        expected_words: usize,
    ) -> Terminals<'a> {
        let known = SecondaryMap::with_capacity(expected_words);
        Terminals { preprocessor, last_close, known, recent: [None; RECENT], count: 0, open_parens: None }
    }

    /// The tokens that were read last, latest first.
    pub(super) fn recent(&self) -> impl Iterator<Item = Token> {
        (0..RECENT).map_while(|back| self.recent[self.count.checked_sub(back + 1)? % RECENT])
    }

    pub(super) fn is_in_loop_head(&self) -> bool {
        self.open_parens.is_some()
    }

    #[inline]
    fn punctuation(&mut self, kind: Kind) -> Terminal {
        match kind {
            Kind::Binary(BinaryOp::Add | BinaryOp::Subtract) => {}
            Kind::Binary(op) => return Terminal::Infix(op),
            Kind::LeftParen => self.open_parens = self.open_parens.map(|open| open + 1),
            Kind::RightParen => self.open_parens = self.open_parens.filter(|&open| open > 1).map(|open| open - 1),
            Kind::LeftBrace => self.open_parens = None,
            Kind::Semicolon | Kind::RightBrace => {
                self.last_close.set((!self.preprocessor.failed).then_some(self.preprocessor.extensions));
            }
            _ => {}
        }
        Terminal::Punctuation(kind)
    }

    #[inline(never)]
    fn classify(&mut self, token: Token) -> Terminal {
        let preprocessor = &mut self.preprocessor;
        let text = preprocessor.text(token);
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
                Ok(Number::Integer(value, ty)) => Terminal::Integer(value, ty),
                Ok(Number::Float(value, ty)) => Terminal::Float(value, ty),
                Err(message) => {
                    preprocessor.report(Diagnostic::error(Code::Literal, token.span, message));
                    return Terminal::Integer(0, IntegerType::Int);
                }
            },
            Kind::String => {
                let value = literal::string(text);
                Terminal::String(preprocessor.symbols.intern(&value))
            }
            _ => Terminal::Invalid,
        };
        self.known[token.symbol] = Some(terminal);
        terminal
    }
}

impl Iterator for Terminals<'_> {
    type Item = (u32, Terminal, u32);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let token = self.preprocessor.next_token();
        let terminal = match token.kind {
            Kind::End => return None,
            kind if kind.has_text() => self.known[token.symbol].unwrap_or_else(|| self.classify(token)),
            kind => self.punctuation(kind),
        };
        if let Terminal::For = terminal {
            self.open_parens = Some(0);
        }
        self.recent[self.count % RECENT] = Some(token);
        self.count += 1;
        let Span { start, end } = token.span;
        Some((start, terminal, end))
    }
}
