use cranelift_entity::entity_impl;
use texelc_source::Span;

use super::{DeclId, ExprId, List, Name};

/// The handle of a [`Stmt`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StmtId(u32);
entity_impl!(StmtId, "stmt");

/// A statement, and where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// An `if`, a `switch` and a loop carry the `[[attributes]]` that stand before them.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// `;`
    Empty,
    Expression(ExprId),
    Declaration(DeclId),
    Block(List<StmtId>),
    If {
        attributes: List<Attribute>,
        condition: ExprId,
        accept: StmtId,
        reject: Option<StmtId>,
    },
    Switch {
        attributes: List<Attribute>,
        selector: ExprId,
        body: List<StmtId>,
    },
    /// `case value:`. The grammar allows a label wherever it allows a statement.
    Case(ExprId),
    /// `default:`
    Default,
    While {
        attributes: List<Attribute>,
        condition: Condition,
        body: StmtId,
    },
    DoWhile {
        attributes: List<Attribute>,
        body: StmtId,
        condition: ExprId,
    },
    /// `start` is an empty statement, an expression or a declaration.
    For {
        attributes: List<Attribute>,
        start: StmtId,
        condition: Option<Condition>,
        step: Option<ExprId>,
        body: StmtId,
    },
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
    Demote,
}

/// What a `while` or `for` loop tests.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Expression(ExprId),
    /// `bool more = next()`: a [`Variables`](super::Variables) declaration of one initialised variable.
    Declaration(DeclId),
}

/// One entry of `[[unroll, dependency_length(4)]]`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: Name,
    pub argument: Option<ExprId>,
}
