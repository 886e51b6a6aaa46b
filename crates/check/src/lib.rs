//! Checks a syntax tree and builds its IR, in one walk.
//!
//! An expression gives a value or a place, and appends its instructions as it is checked; those on constants fold,
//! which is all that constant expressions need. A fault abandons its statement or declarator, and the walk goes on.

#![warn(missing_docs)]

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

/// What the checker must know beyond the syntax tree.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// Decides which builtins and qualifiers exist.
    pub stage: Stage,
    /// Whether the shader follows Vulkan's rules, OpenGL's, or either.
    pub dialect: Dialect,
    /// Gives a binding to each resource that lacks one. [`Dialect::Either`] always does.
    pub auto_bind_uniforms: bool,
    /// Gives a location to each input, output and plain uniform that lacks one. [`Dialect::Either`] always does.
    pub auto_map_locations: bool,
    /// With `Some`, every specialization constant becomes an ordinary one: the value given here, else its default.
    pub specialization: Option<&'a [Override]>,
}

impl Options<'_> {
    /// With no automatic bindings or locations, and with specialization constants left open.
    pub fn new(stage: Stage, dialect: Dialect) -> Self {
        Options { stage, dialect, auto_bind_uniforms: false, auto_map_locations: false, specialization: None }
    }
}

/// A value for a specialization constant. It is converted to the constant's type.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    /// Which constant. If the shader has none such, the value has no effect.
    pub constant: ConstantKey,
    /// What it becomes.
    pub value: Number,
}

/// A way to name a specialization constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKey {
    /// By its `constant_id`, or by a `local_size_x_id` or one of its kin.
    Id(u32),
    /// By the name of its variable.
    Name(String),
}

/// Gives the module, unless there is an error among the diagnostics.
///
/// ```
/// use texelc_check::{Dialect, Options};
/// use texelc_grammar::{IncludeRequest, Source};
/// use texelc_source::{Code, Stage};
///
/// let source = Source::new("a.comp", "#version 450\nvoid main() { int n = 0.5; }");
/// let ast = texelc_grammar::parse(source, Default::default(), &mut |_: IncludeRequest| Err("none".into())).value;
/// let (module, diagnostics) = texelc_check::check(&ast, &Options::new(Stage::Compute, Dialect::Vulkan));
/// assert!(module.is_none());
/// assert_eq!(diagnostics[0].code, Code::TypeMismatch);
/// ```
pub fn check(ast: &Ast, options: &Options) -> (Option<Module>, Vec<Diagnostic>) {
    let mut checker = checker::Checker::new(ast, options);
    checker.unit();
    (Some(checker.module).filter(|_| !checker.log.has_errors()), checker.log.into_vec())
}
