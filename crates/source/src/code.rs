//! The table of diagnostic codes. A number, once released, keeps its meaning.

use std::fmt;

macro_rules! codes {
    ($($number:literal $name:ident $summary:literal,)*) => {
        /// The kind of a diagnostic. It prints as `T0301`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $summary] $name = $number,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name,)*];

            pub fn summary(self) -> &'static str {
                match self {
                    $(Code::$name => $summary,)*
                }
            }
        }
    };
}

codes! {
    // Any stage.
    1 Unsupported "texelc does not support this",
    2 Limit "The shader is past one of texelc's limits",

    // The preprocessor and the parser.
    100 Syntax "The text does not follow GLSL's grammar",

    // Names and types.
    200 UnknownName "A name is not declared",

    // Targets.
    500 Target "The target cannot express this",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "T{:04}", *self as u16)
    }
}
