//! The preprocessor. It hands out one token at a time, so a file's tokens are never all in memory.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod predefined;
mod print;

use std::sync::Arc;

use cranelift_entity::packed_option::ReservedValue;
use rustc_hash::FxHashMap;
use texelc_source::limits::{TOKEN_BYTES, TOKENS};
use texelc_source::{Code, Diagnostic, Log, SourceMap, Span};

use crate::ast::Pragmas;
use crate::lexer::{self, Kind};
use crate::{Extension, ExtensionSet, Interner, Options, Resolver, Source, Symbol, Version};
use condition::Group;
use define::Macros;
use include::{Guard, GuardSearch};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    /// Whether a blank comes before it.
    spaced: bool,
    /// A macro's name that was met inside that macro. It never expands, wherever it goes.
    inert: bool,
    /// The text, if the kind has one. For [`Kind::EndOfMacro`], the macro's name.
    pub(crate) symbol: Symbol,
    /// For a token from a macro's body, the use of that macro.
    pub(crate) span: Span,
}

impl Token {
    pub(crate) fn without_text(kind: Kind, span: Span) -> Token {
        Token { kind, spaced: false, inert: false, symbol: Symbol::reserved_value(), span }
    }

    fn text(self, symbols: &Interner) -> &str {
        if self.kind.has_text() { symbols.text(self.symbol) } else { "" }
    }
}

/// A file that is being read.
#[derive(Default)]
struct Input {
    name: Arc<str>,
    text: Arc<str>,
    /// The offset of the file in the source map.
    start: u32,
    position: usize,
    /// Whether the line has had a token, after which `#` starts no directive.
    mid_line: bool,
    /// The `#if` groups that are open, outermost first.
    groups: Vec<Group>,
    guard_search: GuardSearch,
}

impl Input {
    fn offset(&self) -> u32 {
        self.start + self.position as u32
    }
}

pub(crate) struct Preprocessor<'a> {
    options: Options<'a>,
    resolver: &'a mut dyn Resolver,
    input: Input,
    /// The files whose `#include` led to `input`, outermost first.
    includers: Vec<Input>,
    guards: FxHashMap<Arc<str>, Guard>,
    macros: Macros,
    /// Tokens to read before any more of the file, last first.
    pending: Vec<Token>,
    /// A stack of the arguments and results of the expansions under way.
    scratch: Vec<Token>,
    nesting: usize,
    lexed_tokens: usize,
    expanded_tokens: usize,
    /// For text output: the directives that were met and must stay, with the offsets of their ends.
    kept_directives: Option<Vec<(u32, String)>>,
    /// Whether any token has left the preprocessor.
    started: bool,
    /// Whether a fault has ended the reading.
    stopped: bool,

    pub(crate) compatibility_profile: bool,
    pub(crate) version: Version,
    pub(crate) version_span: Span,
    pub(crate) extensions: ExtensionSet,
    pub(crate) extensions_ever: ExtensionSet,
    pub(crate) pragmas: Pragmas,
    pub(crate) symbols: Interner,
    pub(crate) sources: SourceMap,
    pub(crate) log: Log,
}

impl<'a> Preprocessor<'a> {
    pub(crate) fn new(source: Source, options: Options<'a>, resolver: &'a mut dyn Resolver) -> Preprocessor<'a> {
        let expected_words = crate::expected_words(&source);
        let mut preprocessor = Preprocessor {
            options,
            resolver,
            input: Input::default(),
            includers: Vec::new(),
            guards: FxHashMap::default(),
            macros: Macros::with_capacity(expected_words),
            pending: Vec::new(),
            scratch: Vec::new(),
            nesting: 0,
            lexed_tokens: 0,
            expanded_tokens: 0,
            kept_directives: None,
            started: false,
            stopped: false,
            compatibility_profile: false,
            version: options.version.unwrap_or_default(),
            version_span: Span::NONE,
            extensions: ExtensionSet::EMPTY,
            extensions_ever: ExtensionSet::EMPTY,
            pragmas: Pragmas::default(),
            symbols: Interner::with_capacity(expected_words),
            sources: SourceMap::default(),
            log: Log::default(),
        };
        let shader = preprocessor.open(source, Span::NONE);
        for (name, replacement) in options.defines {
            preprocessor.predefine(name, replacement);
        }
        if !preprocessor.stopped {
            preprocessor.input = shader;
        }
        preprocessor
    }

    /// The next token for the parser. After the last one, [`Kind::End`] comes for ever.
    #[inline]
    pub(crate) fn next_token(&mut self) -> Token {
        let token = self.next_expanded();
        self.started = true;
        token
    }

    /// The next token of the files that is neither part of a directive nor skipped by one.
    #[inline]
    fn next_from_files(&mut self) -> Token {
        loop {
            let token = self.lex();
            match token.kind {
                Kind::Newline => self.input.mid_line = false,
                Kind::Hash if !self.input.mid_line => self.directive(token.span),
                Kind::End => {
                    if !self.return_to_includer() {
                        return token;
                    }
                }
                _ => {
                    self.input.mid_line = true;
                    self.input.guard_search.meet_text();
                    return token;
                }
            }
        }
    }

    /// The next token of the current file, line breaks included.
    #[inline]
    fn lex(&mut self) -> Token {
        let previous_end = self.input.offset();
        let (kind, span) = self.scan();
        self.lexed_tokens += 1;
        // A line break takes the indentation with it, so the first token of a line seems to touch it.
        let spaced = span.start != previous_end || !self.input.mid_line;
        let mut token = Token { spaced, ..Token::without_text(kind, span) };
        if kind.has_text() {
            token.symbol =
                self.symbols.intern(&self.input.text[(span.start - self.input.start) as usize..self.input.position]);
        }
        if self.lexed_tokens > TOKENS || (span.end - span.start) as usize > TOKEN_BYTES {
            self.check_token_limits(token);
        }
        token
    }

    #[cold]
    fn check_token_limits(&mut self, token: Token) {
        if self.lexed_tokens > TOKENS {
            self.exceed(token.span, format!("the shader has more than {TOKENS} tokens"));
        } else if token.kind.has_text() {
            self.exceed(token.span, format!("this token is longer than {TOKEN_BYTES} bytes"));
        }
    }

    /// Like [`Preprocessor::lex`], for when the text is of no interest.
    #[inline]
    fn scan(&mut self) -> (Kind, Span) {
        loop {
            let (kind, range) = lexer::scan(&self.input.text, self.input.position);
            self.input.position = range.end;
            let span = Span::new(self.input.start + range.start as u32, self.input.offset());
            match kind {
                Kind::Blank => {}
                Kind::ContinuedComment => self.end_comment_in_old_versions(range.start),
                Kind::UnclosedComment => {
                    let opening = Span::new(span.start, span.start + 2);
                    self.stop(Diagnostic::error(Code::Character, opening, "this comment has no `*/`"));
                }
                _ => return (kind, span),
            }
        }
    }

    /// Before GLSL 4.20 a backslash continues nothing, so the line after the comment at `start` is code.
    #[cold]
    fn end_comment_in_old_versions(&mut self, start: usize) {
        let knows_version = self.version_span != Span::NONE || self.options.version.is_some();
        let continues =
            self.version.at_least(420, 300) || self.extensions.contains(Extension::ArbShadingLanguage420pack);
        if let Some(file) = self.sources.file(self.input.start).filter(|_| knows_version && !continues) {
            // Joining split tokens may have moved the start of that line into the comment.
            self.input.text = file.text().clone();
            let rest = &self.input.text.as_bytes()[start..];
            self.input.position = start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        }
    }

    /// Makes a token with the place and spacing of `like`.
    fn make_token(&mut self, kind: Kind, text: &str, like: Token) -> Token {
        let symbol = if kind.has_text() { self.symbols.intern(text) } else { Symbol::reserved_value() };
        Token { kind, symbol, inert: false, ..like }
    }

    pub(crate) fn text(&self, token: Token) -> &str {
        token.text(&self.symbols)
    }

    fn spell(&self, token: Token, out: &mut String) {
        out.push_str(self.text(token));
        out.push_str(token.kind.spelling());
    }

    /// The tokens on one line, with one space wherever there was a blank between them.
    fn spell_all(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for &token in tokens {
            if token.spaced && !text.is_empty() {
                text.push(' ');
            }
            self.spell(token, &mut text);
        }
        text
    }

    /// How a message names a token.
    pub(crate) fn describe(&self, token: Token) -> String {
        if token.kind == Kind::End { "the end of the line".into() } else { format!("`{}`", self.spell_all(&[token])) }
    }

    #[cold]
    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        if !self.stopped {
            self.log.push(diagnostic);
        }
        if self.log.is_full() {
            self.end_input();
        }
    }

    /// Reports a fault after which the rest of the shader would give only false ones, and ends the input.
    #[cold]
    fn stop(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.end_input();
    }

    fn end_input(&mut self) {
        self.stopped = true;
        self.pending.clear();
        self.includers.clear();
        self.input.position = self.input.text.len();
    }

    #[cold]
    fn exceed(&mut self, span: Span, message: String) {
        self.stop(Diagnostic::error(Code::Limit, span, message));
    }
}
