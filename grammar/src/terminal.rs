//! The tokens as the grammar sees them.

use cranelift_entity::entity_impl;

use crate::Symbol;
use crate::ast::{BinaryOp, Keyword};

/// One distinct literal of the shader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Literal(u32);
entity_impl!(Literal, "literal");

/// Tokens that play one part in the grammar are one terminal, which keeps the parser's tables small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Terminal {
    Identifier(Symbol),
    Literal(Literal),
    /// A binary operator that is not a prefix operator too.
    Infix(BinaryOp),
    CompoundAssign(BinaryOp),
    Qualifier(Keyword),
    PrecisionQualifier(Keyword),

    Plus,
    Minus,
    Assign,
    Increment,
    Decrement,
    Not,
    Complement,
    Question,
    Colon,
    Semicolon,
    Comma,
    Dot,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,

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
    True,
    False,

    /// Tells the parser that what follows comes after a syntax error.
    Resume,
    // No rule takes these two.
    Reserved,
    Unexpected,
}

impl Terminal {
    pub(crate) fn binary_op(self) -> Option<BinaryOp> {
        match self {
            Terminal::Infix(op) => Some(op),
            Terminal::Plus => Some(BinaryOp::Add),
            Terminal::Minus => Some(BinaryOp::Subtract),
            _ => None,
        }
    }
}
