//! Checks a syntax tree and builds its IR, in one walk.
//!
//! An expression gives a value or a place, and appends its instructions as it is checked; those on constants fold,
//! which is all that constant expressions need. A fault abandons its statement or declarator, and the walk goes on.

mod availability;
mod call;
mod checker;
mod constant;
mod declaration;
mod expression;
mod finish;
mod precision;
mod qualifier;
mod scope;
mod statement;
mod types;

use texelc_grammar::Ast;
use texelc_ir::{Module, Number, Stage};
use texelc_source::Diagnostic;
pub use texelc_stdlib::Dialect;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub stage: Stage,
    pub dialect: Dialect,
    /// Gives a binding to each resource that lacks one. [`Dialect::Either`] always does.
    pub auto_bind_uniforms: bool,
    /// Gives a location to each input, output and plain uniform that lacks one. [`Dialect::Either`] always does.
    pub auto_map_locations: bool,
    /// With `Some`, every specialization constant becomes an ordinary one: the value given here, else its default.
    pub specialization: Option<&'a [Override]>,
}

/// A value for a specialization constant. It is converted to the constant's type.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub constant: ConstantKey,
    pub value: Number,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKey {
    Id(u32),
    Name(String),
}

/// The module, unless there is an error among the diagnostics.
pub fn check(ast: &Ast, options: &Options) -> (Option<Module>, Vec<Diagnostic>) {
    let mut checker = checker::Checker::new(ast, options);
    checker.unit();
    (Some(checker.module).filter(|_| !checker.log.has_errors()), checker.log.into_vec())
}
