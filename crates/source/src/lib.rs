//! What every stage says about the source: where something is, and what is wrong with it.
//!
//! ```
//! use texelc_source::{Code, Diagnostic, SourceMap, Span};
//!
//! let mut sources = SourceMap::default();
//! let start = sources.add("a.comp".into(), "int a;\nint b = c;".into()).unwrap().start();
//! let error = Diagnostic::error(Code::UnknownName, Span::new(start + 15, start + 16), "`c` is not declared");
//! assert_eq!(sources.text(error.span), "c");
//! assert_eq!(sources.line(error.span.start).unwrap().number, 2);
//! ```

#![warn(missing_docs)]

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
