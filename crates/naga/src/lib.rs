//! Turns the IR into a validated module of naga's by way of SPIR-V, and writes that as WGSL, MSL or HLSL.
//!
//! The IR must have been through [`texelc_passes::adapt`], which decides all that naga cannot be left to.

mod hlsl;
mod mend;
mod msl;
mod read;
mod wgsl;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use naga;
use texelc_ir::{Binding, Module, Span};
use texelc_passes::adapt::{Resources, Target};
use texelc_source::{Code, Diagnostic, SourceMap};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub target: Target,
    pub entry_point: &'a str,
    /// Negates `gl_Position.y`.
    pub flip_y: bool,
    /// The specialization constant that sets each dimension of the group, if one does.
    pub group_size_ids: [Option<u32>; 3],
    /// The text that the module's spans point into.
    pub sources: &'a SourceMap,
}

/// A module of naga's with one entry point, and what its validator found out.
#[derive(Debug)]
pub struct Validated {
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

/// A shader in WGSL, MSL or HLSL.
#[derive(Clone, Debug)]
pub struct Text {
    pub source: String,
    /// What the entry point is called there. A name that the language reserves gets a suffix.
    pub entry_point: String,
    /// In MSL, if the shader has a runtime-sized array.
    pub buffer_sizes: Option<BufferSizes>,
}

/// A buffer that the host must fill with a `uint` for each of some others: its size in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BufferSizes {
    pub slot: u8,
    pub buffers: Vec<Binding>,
}

/// naga's form of an adapted module.
pub fn read(module: &Module, options: &Options) -> Result<Validated, Vec<Diagnostic>> {
    read::read(module, options)
}

/// An adapted module as text: in MSL or HLSL if that is the target, and else in WGSL.
pub fn write(module: &Module, resources: &Resources, options: &Options) -> Result<Text, Vec<Diagnostic>> {
    let validated = read(module, options)?;
    let text = without_panic(|| match options.target {
        Target::Wgpu | Target::Wgsl => wgsl::write(&validated),
        Target::Msl => msl::write(&validated, module, resources),
        Target::Hlsl => hlsl::write(&validated, resources),
    });
    text.ok_or_else(|| unforeseen(module[module.entry].span, "this shader", options.target))
}

/// naga has a few `unimplemented!`s and `unwrap`s for what it lacks. None is known to be within reach.
fn without_panic<T>(run: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(run)).ok().flatten()
}

/// For a refusal of naga's that the passes did not see coming. Its own words are about a module that nobody wrote.
fn unforeseen(span: Span, what: &str, target: Target) -> Vec<Diagnostic> {
    let error = Diagnostic::error(Code::Target, span, format!("{what} cannot be translated to {target}"));
    vec![error.with_help("texelc should either translate it or say why not: please report it")]
}
