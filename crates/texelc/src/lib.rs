//! A GLSL compiler: source and options in; SPIR-V, OpenCL C, reflection or diagnostics out.
//!
//! It keeps no global state and prints nothing, and it reads files only if [`Options::includes`] says so.
//! [`compile_spirv`], [`compile_opencl`] and [`preprocess`] do a whole job in one call. [`Shader`] stops at the IR, for
//! reflection and for passes of your own. [`build`] serves build scripts.
//!
//! ```
//! use texelc::{Environment, Options, Source};
//!
//! let source = Source::new("double.comp", "#version 450
//!     layout(local_size_x = GROUP) in;
//!     layout(binding = 0) buffer Data { float values[]; };
//!     void main() { values[gl_GlobalInvocationID.x] *= 2.0; }");
//! let options = Options { environment: Environment::Vulkan1_2, ..Options::default() }.define("GROUP", "64");
//! let words: Vec<u32> = texelc::compile_spirv(source, &options)?.output;
//! assert_eq!(words[0], 0x0723_0203);
//! # Ok::<(), texelc::Diagnostics>(())
//! ```

#![warn(missing_docs)]

pub mod build;
mod diagnostics;
mod include;
mod options;
pub mod reflect;
mod render;
mod shader;
mod stage;
#[cfg(feature = "naga")]
mod translate;

pub use diagnostics::{Diagnostics, Location};
pub use include::{Includes, decode, read_source, read_source_from};
pub use options::{Environment, Options, Tune, Warnings};
pub use shader::{Compiled, Lowered, OpenCl, Shader, compile_opencl, compile_spirv, preprocess, spirv_bytes};
pub use texelc_check::{ConstantKey, Override};
pub use texelc_grammar::{IncludeRequest, Source, Version};
pub use texelc_passes::lower::Images;
pub use texelc_source::{Code, Diagnostic, Label, Severity, SourceMap, Span, Stage, limits};
pub use texelc_spirv::{Version as SpirvVersion, disassemble};
#[cfg(feature = "naga")]
pub use {
    texelc_naga::naga,
    translate::{Language, NagaModule, Translated, compile_naga, translate},
};

// The stages, each of which can run alone.
pub use texelc_check as check;
pub use texelc_grammar as grammar;
pub use texelc_ir as ir;
pub use texelc_opencl as opencl;
pub use texelc_passes as passes;
pub use texelc_spirv as spirv;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/reflection.md")]
struct ReflectionManual;

#[cfg(all(doctest, feature = "naga"))]
#[doc = include_str!("../../../docs/naga.md")]
struct NagaManual;
