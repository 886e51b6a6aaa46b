//! Drives the generated parser, and starts it again after a syntax error.
//!
//! LALRPOP's own recovery would make every entry of its stack several times larger, for valid shaders too.

mod builder;
mod error;
mod keyword;
mod stream;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused)]
    glsl,
    "/parser/glsl.rs"
);

use lalrpop_util::ParseError;
use texelc_source::limits;

use crate::preprocessor::Preprocessor;
use crate::terminal::Terminal;
use crate::{Ast, Options, Output, Resolver, Source};
use builder::Builder;
use stream::{Shared, Stream};

/// An error that only echoes an earlier one is not reported, so the limit on errors alone would not end a run of them.
const MAX_ATTEMPTS: usize = 4 * limits::DIAGNOSTICS;

pub(crate) fn parse(source: Source, options: Options<'_>, resolver: &mut dyn Resolver) -> Output<Ast> {
    let (source_bytes, expected_words) = (source.text.len(), crate::expected_words(&source));
    let shared = Shared::default();
    let mut preprocessor = Preprocessor::new(source, options, resolver);
    let mut tree = Builder::new(&mut preprocessor.symbols, &shared, source_bytes);
    let mut stream = Stream::new(preprocessor, &shared, expected_words);

    let mut restart = None;
    for _ in 0..MAX_ATTEMPTS {
        let resume = restart.map(|_| (0, Terminal::Resume, 0));
        let outcome = glsl::UnitParser::new().parse(&mut tree, resume.into_iter().chain(&mut stream));
        let (error, found) = match outcome {
            Err(ParseError::UnrecognizedToken { token: (offset, found, _), expected }) => {
                let is_echo = restart.is_some_and(|restart: Restart| restart.explains(&stream, found, offset));
                (error::unexpected_token(&stream, found, &expected).filter(|_| !is_echo), Some((found, offset)))
            }
            Err(ParseError::UnrecognizedEof { expected, .. }) => (error::unexpected_end(&stream, &expected), None),
            _ => (None, None),
        };
        for diagnostic in std::mem::take(&mut tree.log).into_vec().into_iter().chain(error) {
            stream.preprocessor.report(diagnostic);
        }
        let Some((found, error_offset)) = found else { break };
        if found != Terminal::Semicolon && !stream.any(|(_, terminal, _)| terminal == Terminal::Semicolon) {
            break;
        }
        restart = Some(Restart { error_offset, tokens_before: stream.count });
    }

    let preprocessor = stream.preprocessor;
    let value = Ast {
        version: preprocessor.version,
        version_span: preprocessor.version_span,
        compatibility_profile: preprocessor.compatibility_profile,
        pragmas: preprocessor.pragmas,
        extensions: preprocessor.extensions_ever,
        items: tree.items,
        symbols: preprocessor.symbols,
        nodes: tree.nodes,
    };
    Output { value, sources: preprocessor.sources, diagnostics: preprocessor.log.into_vec() }
}

/// Where the parser started again: after the first `;` that followed an error.
#[derive(Clone, Copy)]
struct Restart {
    error_offset: u32,
    tokens_before: usize,
}

impl Restart {
    /// Whether a token is unexpected only because its `if`, or the start of its `for`, was skipped.
    fn explains(self, stream: &Stream<'_>, found: Terminal, offset: u32) -> bool {
        let sources = &stream.preprocessor.sources;
        match found {
            Terminal::Else => stream.count == self.tokens_before + 1,
            Terminal::RightParen => sources.line(offset) == sources.line(self.error_offset),
            _ => false,
        }
    }
}
