//! Writes the IR as SPIR-V.
//!
//! One walk over the functions that `main` reaches writes the words. Types, constants, globals and capabilities are
//! declared when something first needs them, so a module holds only what it uses.

mod aggregate;
mod atomic;
mod bits;
mod capability;
mod constant;
mod control;
mod convert;
mod debug;
mod disassemble;
mod emitter;
mod entry;
mod function;
mod global;
mod image;
mod math;
mod memory;
mod narrow;
mod section;
mod subgroup;
mod types;

use std::fmt;

pub use disassemble::{DisassemblyError, disassemble};
use texelc_ir::Module;
use texelc_source::{Diagnostic, SourceMap};

/// The API that will load the module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Environment {
    #[default]
    Vulkan,
    OpenGl,
}

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Version {
    #[default]
    V1_0,
    V1_1,
    V1_2,
    V1_3,
    V1_4,
    V1_5,
    V1_6,
}

impl Version {
    /// Every version, oldest first.
    pub const ALL: [Version; 7] = {
        use Version::*;
        [V1_0, V1_1, V1_2, V1_3, V1_4, V1_5, V1_6]
    };

    /// The number after `1.`.
    pub fn minor(self) -> u32 {
        self as u32
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor())
    }
}

/// What [`emit`] writes, beyond the code.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub environment: Environment,
    pub version: Version,
    /// The name that the host gives for `main`.
    pub entry_point: &'a str,
    /// Whether to name variables, types and functions.
    pub names: bool,
    /// The number in `#version`, which is recorded along with the names.
    pub glsl_version: u32,
    /// The files to embed and to give lines of, for debuggers.
    pub source: Option<&'a SourceMap>,
    /// Whether to declare the resources, inputs and specialization constants that the code does not use.
    pub keep_unused: bool,
    /// Whether `if (c) break;` too gets a merge block. Without one, naga nests the rest of the loop in an `else`.
    pub merge_every_branch: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            environment: Environment::default(),
            version: Version::default(),
            entry_point: "main",
            names: true,
            glsl_version: 460,
            source: None,
            keep_unused: true,
            merge_every_branch: false,
        }
    }
}

/// The words of a module that has been specialised, or what the chosen version and environment cannot express.
///
/// ```
/// # use texelc_ir::{Builder, Module, Op, Stage};
/// # let mut module = Module::new(Stage::Vertex);
/// # let body = module[module.entry].body;
/// # Builder::new(&mut module, body).effect(Op::Return, &[]);
/// use texelc_spirv::{Options, Version};
///
/// let options = Options { version: Version::V1_3, entry_point: "corner", ..Options::default() };
/// let words = texelc_spirv::emit(&module, &options).unwrap();
/// assert!(texelc_spirv::disassemble(&words)?.contains("\"corner\""));
/// # Ok::<(), texelc_spirv::DisassemblyError>(())
/// ```
pub fn emit(module: &Module, options: &Options) -> Result<Vec<u32>, Vec<Diagnostic>> {
    emitter::Emitter::new(module, *options).run()
}
