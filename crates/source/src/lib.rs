//! What every stage says about the source: where something is, and what is wrong with it.

mod code;
mod diagnostic;
pub mod limits;
mod log;
mod map;
mod span;
mod stage;

pub use code::Code;
pub use diagnostic::{Diagnostic, Label, Severity};
pub use log::Log;
pub use map::{Line, SourceFile, SourceMap};
pub use span::Span;
pub use stage::Stage;
