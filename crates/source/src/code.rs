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
    101 Character "The text holds a character, string or comment that is no GLSL token",
    102 Literal "A number is malformed, or too large for its type",
    103 Reserved "A reserved word is used as a name",
    110 Directive "A preprocessor directive is unknown or malformed",
    111 Conditional "An #if, #elif, #else or #endif has no partner, or its condition has no value",
    112 Macro "A macro is defined or used wrongly",
    113 Include "An included file cannot be found or read",
    114 ErrorDirective "The shader reached an #error or a #warning",
    115 VersionDirective "The #version is unknown or misplaced",
    116 UnknownExtension "texelc does not know this extension",
    117 UnknownStage "Nothing says which stage the shader is for",

    // Names and types.
    200 UnknownName "A name is not declared",
    290 NoEntryPoint "The shader has no `main`",
    291 UndefinedFunction "A function is called but never defined",

    // Targets.
    500 Target "The target cannot express this",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "T{:04}", *self as u16)
    }
}
