//! Drives the generated parser, and starts it again after a syntax error.
//!
//! LALRPOP's own recovery would make every entry of its stack several times larger, for valid shaders too.

mod builder;
mod error;
mod keyword;
mod terminal;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused)]
    glsl,
    "/parser/glsl.rs"
);

use lalrpop_util::ParseError;

use crate::lexer::Kind;
use crate::preprocessor::Preprocessor;
use crate::{Ast, Options, Output, Resolver, Source};
use builder::Builder;
use terminal::{LastClose, Terminal, Terminals};

pub(crate) fn parse(source: Source, options: Options<'_>, resolver: &mut dyn Resolver) -> Output<Ast> {
    let (source_bytes, expected_words) = (source.text.len(), crate::expected_words(&source));
    let last_close = LastClose::default();
    let mut preprocessor = Preprocessor::new(source, options, resolver);
    let mut tree = Builder::new(&mut preprocessor.symbols, &last_close, source_bytes);
    let mut terminals = Terminals::new(preprocessor, &last_close, expected_words);

    let (mut resume, mut skipped_count) = (None, 0);
    loop {
        let outcome = glsl::UnitParser::new().parse(&mut tree, resume.into_iter().chain(&mut terminals));
        let (error, last) = match outcome {
            Err(ParseError::UnrecognizedToken { token: (_, found, _), expected }) => {
                // The `if` of this `else` was in the part that was skipped.
                let is_echo =
                    resume.is_some() && terminals.count == skipped_count + 1 && matches!(found, Terminal::Else);
                (error::unexpected_token(&terminals, found, &expected).filter(|_| !is_echo), Some(found))
            }
            Err(ParseError::UnrecognizedEof { expected, .. }) => (error::unexpected_end(&terminals, &expected), None),
            _ => (None, None),
        };
        for diagnostic in tree.diagnostics.drain(..).chain(error) {
            terminals.preprocessor.report(diagnostic);
        }
        if !last.is_some_and(|last| skip_statement(&mut terminals, last)) {
            break;
        }
        (resume, skipped_count) = (Some((0, Terminal::Resume, 0)), terminals.count);
    }

    let Preprocessor { version, version_span, pragmas, extensions_ever, symbols, sources, diagnostics, .. } =
        terminals.preprocessor;
    let Builder { items, nodes, .. } = tree;
    let value = Ast { version, version_span, pragmas, extensions: extensions_ever, items, symbols, nodes };
    Output { value, sources, diagnostics }
}

/// Reads on from `last` to a `;` that is not in the head of a loop, and says whether there was one.
fn skip_statement(terminals: &mut Terminals<'_>, mut last: Terminal) -> bool {
    loop {
        if matches!(last, Terminal::Punctuation(Kind::Semicolon)) && !terminals.is_in_loop_head() {
            return true;
        }
        let Some((_, next, _)) = terminals.next() else { return false };
        last = next;
    }
}
