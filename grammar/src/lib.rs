//! GLSL text to a syntax tree. This crate knows nothing of types, builtins or targets.

pub mod ast;
mod extension;
mod symbol;
mod version;

pub use ast::Ast;
pub use extension::{Extension, ExtensionSet};
pub use symbol::{Interner, Symbol};
pub use version::Version;
