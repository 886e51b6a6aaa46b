//! The table of diagnostic codes. A number, once released, keeps its meaning.
//!
//! Each code has a section in `explanations.md`.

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
            /// In order of their numbers.
            pub const ALL: &[Code] = &[$(Code::$name,)*];

            /// What it means, in one line.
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
    201 Redeclared "A name is declared twice",
    202 ReservedName "A declaration uses a name that belongs to GLSL",
    203 Unavailable "The shader's version, extensions, stage or dialect do not have this",
    204 TypeMismatch "A value has the wrong type",
    205 Operands "An operator does not apply to these operands",
    206 NoOverload "No overload of a function takes these arguments",
    207 AmbiguousCall "Several overloads fit a call equally well",
    208 Constructor "A constructor or initialiser list has the wrong parts",
    209 NotConstant "A constant expression is needed",
    210 NotAssignable "This cannot be changed",
    211 UnknownField "A type has no such member or swizzle",
    212 OutOfRange "A constant index or argument is out of range",
    213 ArraySize "An array's size is missing or invalid",
    214 MisplacedType "A type is not allowed here",
    215 MisplacedStatement "A statement or declaration is not allowed here",
    216 DuplicateLabel "A `switch` has a label twice",
    217 Signature "A function's declarations disagree, or `main` is not `void main()`",
    218 Return "A `return` is missing, or does not fit its function",
    219 Recursion "A function calls itself",
    220 UndefinedFunction "A function is called but never defined",
    221 NoEntryPoint "The shader has no `main`",

    // Qualifiers and layouts.
    300 Qualifier "A qualifier is not allowed here",
    301 Layout "A layout qualifier is unknown, or has a wrong value",
    302 MissingLayout "A binding, a location or another layout qualifier is missing",
    303 Overlap "Two things have the same location, offset or id",
    304 Precision "A precision is missing or misplaced",
    305 Attribute "An attribute is ignored",

    // Images and memory.
    400 WriteToReadonly "Something `readonly` is written",
    401 ReadFromWriteonly "Something `writeonly` is read",
    402 DroppedQualifier "A parameter lacks a memory qualifier that its argument has",
    403 FormatMismatch "A format does not suit its image",
    404 MissingFormat "An image needs a format",
    405 AtomicFormat "An image's format does not take atomics",
    406 AtomicTarget "An atomic needs buffer or shared memory",
    407 Semantics "The scope or semantics of an atomic or a barrier are invalid",
    408 RectUnderVulkan "Vulkan has no rectangle images",
    409 Portability "This works in texelc, but strict GLSL forbids it",

    // Targets.
    500 Target "The target cannot express this",

    // Found by running a shader with `--check`.
    600 DataRace "Two invocations reach the same memory in no fixed order, and one of them writes it",
    601 UnsetShared "Shared memory is read before anything has written it",
    602 DivergentBarrier "Only some of a group's invocations reach a barrier",
    603 AccessOutOfRange "An index or a texel coordinate is out of range when the shader runs",
}

impl Code {
    /// The code that prints as `name`, in either case. The letter and leading zeros may be left out.
    pub fn from_name(name: &str) -> Option<Code> {
        let number: u16 = name.strip_prefix(['T', 't']).unwrap_or(name).parse().ok()?;
        Code::ALL.iter().copied().find(|&code| code as u16 == number)
    }

    /// The rule behind this code, with a shader that breaks it and one that keeps it, as Markdown.
    pub fn explanation(self) -> &'static str {
        let (mut sections, heading) = (include_str!("explanations.md").split("\n## "), self.to_string());
        sections.find_map(|section| section.strip_prefix(&heading)).unwrap_or_default().trim()
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "T{:04}", *self as u16)
    }
}
