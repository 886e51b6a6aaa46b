use cranelift_entity::entity_impl;
use texelc_source::Span;

use super::{List, Name, TypeId};
use crate::Symbol;

/// The handle of an [`Expr`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

/// An expression, and where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Parentheses leave no node.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Name(Symbol),
    Bool(bool),
    /// The value fits the bits of its type, read as unsigned: `0xFFFFFFFF` and `2147483648` are `Int` literals.
    Integer(u64, IntegerType),
    /// The value is not yet rounded to its type.
    Float(f64, FloatType),
    /// The text between the quotes, with its escapes resolved.
    String(Symbol),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `target = value`, or with an operator `target += value`.
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    /// `condition ? accept : reject`
    Conditional {
        condition: ExprId,
        accept: ExprId,
        reject: ExprId,
    },
    /// `first, second`
    Sequence(ExprId, ExprId),
    Index {
        base: ExprId,
        index: ExprId,
    },
    /// A member or a swizzle.
    Field {
        base: ExprId,
        field: Name,
    },
    /// `base.length()`
    Length(ExprId),
    /// A function call, or the constructor of a type that is one word. `f(void)` has no arguments.
    Call {
        callee: Symbol,
        arguments: List<ExprId>,
    },
    /// `float[2](a, b)`: the type is a name with at least one dimension.
    ConstructArray {
        ty: TypeId,
        arguments: List<ExprId>,
    },
    /// `nonuniformEXT(value)`
    NonUniform(ExprId),
    /// `{ a, b }`, which may be empty. It appears only as an initialiser, or inside another such list.
    InitialiserList(List<ExprId>),
}

/// The type that an integer literal's suffix gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerType {
    Int,
    /// `u`
    Uint,
    /// `l`
    Int64,
    /// `ul`
    Uint64,
    /// `s`
    Int16,
    /// `us`
    Uint16,
}

/// The type that a floating-point literal's suffix gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatType {
    /// No suffix, or `f`
    Float,
    /// `lf`
    Double,
    /// `hf`
    Float16,
}

/// Declares an enum whose variants each have one spelling.
macro_rules! spelled {
    ($(#[$attribute:meta])* $name:ident { $($variant:ident $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        // As wide as a handle, so that a token that carries either is passed in two registers.
        #[repr(u32)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        impl $name {
            /// How the source spells it.
            pub const fn text(self) -> &'static str {
                match self {
                    $($name::$variant => $text,)*
                }
            }
        }
    };
}
pub(super) use spelled;

spelled! {
    /// An operator with one operand.
    UnaryOp {
        Plus "+",
        Negate "-",
        Not "!",
        Complement "~",
        PreIncrement "++",
        PreDecrement "--",
        PostIncrement "++",
        PostDecrement "--",
    }
}

spelled! {
    /// An operator between two operands, other than an assignment or a comma.
    BinaryOp {
        Multiply "*",
        Divide "/",
        Remainder "%",
        Add "+",
        Subtract "-",
        ShiftLeft "<<",
        ShiftRight ">>",
        Less "<",
        Greater ">",
        LessEqual "<=",
        GreaterEqual ">=",
        Equal "==",
        NotEqual "!=",
        BitAnd "&",
        BitXor "^",
        BitOr "|",
        LogicalAnd "&&",
        LogicalXor "^^",
        LogicalOr "||",
    }
}

impl BinaryOp {
    /// How tightly it binds. Assignments and `?:` would have 0.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => 11,
            BinaryOp::Add | BinaryOp::Subtract => 10,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => 9,
            BinaryOp::Less | BinaryOp::Greater | BinaryOp::LessEqual | BinaryOp::GreaterEqual => 8,
            BinaryOp::Equal | BinaryOp::NotEqual => 7,
            BinaryOp::BitAnd => 6,
            BinaryOp::BitXor => 5,
            BinaryOp::BitOr => 4,
            BinaryOp::LogicalAnd => 3,
            BinaryOp::LogicalXor => 2,
            BinaryOp::LogicalOr => 1,
        }
    }
}
