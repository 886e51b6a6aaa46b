//! GLSL text to a syntax tree: the lexer, the preprocessor and the parser.
//!
//! This crate knows nothing of types, builtins or targets, and reads no files itself.
//!
//! ```
//! use texelc_grammar::ast::DeclKind;
//! use texelc_grammar::{IncludeRequest, Source};
//!
//! let source = Source::new("a.comp", "#version 450\n#include <helpers.glsl>");
//! let mut resolver = |request: IncludeRequest| Ok(Source::new(request.path, "void blur() {}"));
//! let ast = texelc_grammar::parse(source, Default::default(), &mut resolver).value;
//! let DeclKind::Function(function) = ast[ast.items[0].declaration].kind else { panic!("it is a function") };
//! assert_eq!(ast.text(function.name.symbol), "blur");
//! ```

pub mod ast;
mod extension;
mod lexer;
mod literal;
mod options;
mod parser;
mod preprocessor;
mod symbol;
mod terminal;
mod version;

use texelc_source::{Diagnostic, SourceMap};

pub use ast::Ast;
pub use extension::{Extension, ExtensionSet};
pub use options::{IncludeRequest, Options, Resolver, Source};
use symbol::Interner;
pub use symbol::Symbol;
pub use version::Version;

/// A result of the front end, with the files that it came from and what was wrong with them.
#[derive(Clone, Debug)]
pub struct Output<T> {
    /// The tree or the text. After an error it is incomplete.
    pub value: T,
    /// The text that the spans point into.
    pub sources: SourceMap,
    /// Errors and warnings, in the order of their finding.
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Output<T> {
    /// Whether any of the diagnostics is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// Preprocesses and parses a shader. If there are errors, the tree holds only the items before the first.
pub fn parse(source: Source, options: Options<'_>, resolver: &mut dyn Resolver) -> Output<Ast> {
    parser::parse(source, options, resolver)
}

/// Preprocesses a shader into text, which keeps its `#version`, `#extension` and `#pragma` directives.
pub fn preprocess(source: Source, options: Options<'_>, resolver: &mut dyn Resolver) -> Output<String> {
    let mut preprocessor = preprocessor::Preprocessor::new(source, options, resolver);
    let value = preprocessor.print();
    Output { value, sources: preprocessor.sources, diagnostics: preprocessor.log.into_vec() }
}

/// A guess at how many different words a shader has, so that tables of them seldom grow.
fn expected_words(source: &Source) -> usize {
    (48 + source.text.len() / 24).min(1024)
}
