//! The syntax tree.
//!
//! Nodes are small and `Copy`, and live in the arenas of one [`Ast`]. Index the tree with a handle to get a node, and
//! with a [`List`] to get a slice. Every type name is a plain identifier here, `float` and `void` too.
//!
//! The parser does not recurse, so the tree may be as deep as the source is long. What walks it must bound its depth.

mod declaration;
mod expression;
mod list;
mod statement;

use std::ops::Index;

use cranelift_entity::PrimaryMap;
use texelc_source::{Span, Stage};

pub use declaration::*;
pub use expression::*;
pub use list::List;
pub(crate) use list::Open;
use list::Pool;
pub use statement::*;

use crate::{ExtensionSet, Interner, Symbol, Version};

/// One translation unit.
#[derive(Clone, Debug, Default)]
pub struct Ast {
    /// From the options, else from `#version`.
    pub version: Version,
    /// The `#version` directive, or [`Span::NONE`] without one.
    pub version_span: Span,
    /// Whether `#version` names the compatibility profile.
    pub compatibility_profile: bool,
    pub pragmas: Pragmas,
    /// Every extension that is on at any point of the unit.
    pub extensions: ExtensionSet,
    /// In source order.
    pub items: Vec<Item>,
    pub(crate) symbols: Interner,
    pub(crate) nodes: Nodes,
}

/// What the unit's `#pragma` directives ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pragmas {
    /// `#pragma use_vulkan_memory_model`
    pub use_vulkan_memory_model: bool,
    /// `#pragma use_storage_buffer`
    pub use_storage_buffer: bool,
    /// `#pragma STDGL invariant(all)`
    pub invariant_all: bool,
    /// `#pragma shader_stage(compute)`
    pub shader_stage: Option<Stage>,
}

/// An identifier where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

impl Ast {
    /// How a symbol is spelled.
    pub fn text(&self, symbol: Symbol) -> &str {
        self.symbols.text(symbol)
    }

    /// How many symbols there are, for sizing a table of them.
    pub fn symbol_count(&self) -> usize {
        self.symbols.count()
    }

    /// How many expressions there are, for guessing the size of the IR.
    pub fn expression_count(&self) -> usize {
        self.nodes.expressions.len()
    }
}

macro_rules! nodes {
    (arenas { $($arena:ident: $handle:ty => $node:ty,)* } pools { $($pool:ident: $element:ty,)* }) => {
        #[derive(Clone, Debug, Default)]
        pub(crate) struct Nodes {
            $(pub(crate) $arena: PrimaryMap<$handle, $node>,)*
            $(pub(crate) $pool: Pool<$element>,)*
        }

        $(impl Index<$handle> for Ast {
            type Output = $node;

            #[inline]
            fn index(&self, handle: $handle) -> &$node {
                &self.nodes.$arena[handle]
            }
        })*

        $(impl Index<List<$element>> for Ast {
            type Output = [$element];

            #[inline]
            fn index(&self, list: List<$element>) -> &[$element] {
                self.nodes.$pool.get(list)
            }
        })*
    };
}

nodes! {
    arenas {
        expressions: ExprId => Expr,
        statements: StmtId => Stmt,
        declarations: DeclId => Decl,
        types: TypeId => TypeSpecifier,
    }
    pools {
        expression_lists: ExprId,
        statement_lists: StmtId,
        attributes: Attribute,
        declarators: Declarator,
        dimensions: Dimension,
        members: Variables,
        names: Name,
        parameters: Parameter,
        qualifiers: Qualifier,
    }
}
