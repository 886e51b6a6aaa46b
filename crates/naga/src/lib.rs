//! Turns the IR into a validated module of naga's by way of SPIR-V, and writes that as WGSL, MSL or HLSL.
//!
//! The IR must have been through [`texelc_passes::adapt`], which decides all that naga cannot be left to.
//! `texelc::translate` does all of these steps in one call:
//!
//! ```
//! use texelc_passes::adapt::{self, Target};
//!
//! let source = texelc::Source::new("a.comp", "#version 450\nvoid main() { barrier(); }");
//! let mut shader = texelc::Shader::new(source, &Default::default())?;
//! let (target, mut diagnostics) = (Target::Wgsl, Vec::new());
//! let resources = adapt::resources(&mut shader.module, target, &mut diagnostics);
//! adapt::code(&mut shader.module, target, &mut diagnostics);
//! assert!(diagnostics.is_empty());
//!
//! let sources = shader.warnings.sources();
//! let group_size_ids = [None; 3];
//! let options = texelc_naga::Options { target, entry_point: "main", flip_y: false, group_size_ids, sources };
//! let text = texelc_naga::write(&shader.module, &resources, &options).unwrap();
//! assert!(text.source.contains("workgroupBarrier();"));
//! # Ok::<(), texelc::Diagnostics>(())
//! ```

mod hlsl;
mod mend;
mod msl;
mod read;
mod wgsl;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

pub use naga;
use texelc_ir::{Binding, Module, Span};
use texelc_passes::adapt::{Resources, Target};
use texelc_source::{Code, Diagnostic, SourceMap};

/// naga recurses over statements and expressions, and unless it is optimised takes tens of kilobytes for each level.
const STACK_BYTES: usize = 32 << 20;

/// What to make of a module.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The one that the module has been adapted to.
    pub target: Target,
    /// The name that the entry point should have.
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
    /// It holds nothing that the entry point does not need, unless it has `override`s.
    pub module: naga::Module,
    /// What naga's writers need beside the module.
    pub info: naga::valid::ModuleInfo,
}

/// A shader in WGSL, MSL or HLSL.
#[derive(Clone, Debug)]
pub struct Text {
    /// The whole shader, which needs no other file.
    pub source: String,
    /// What the entry point is called there. A name that the language reserves gets a suffix.
    pub entry_point: String,
    /// In MSL, if the shader has a runtime-sized array.
    pub buffer_sizes: Option<BufferSizes>,
}

/// A buffer that the host must fill with a `uint` for each of some others: its size in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BufferSizes {
    /// Its `[[buffer]]` index.
    pub slot: u8,
    /// Those whose sizes it holds, in order.
    pub buffers: Vec<Binding>,
}

/// naga's form of an adapted module.
pub fn read(module: &Module, options: &Options) -> Result<Validated, Vec<Diagnostic>> {
    on_large_stack(|| read::read(module, options))
}

/// An adapted module as text: in MSL or HLSL if that is the target, and else in WGSL.
pub fn write(module: &Module, resources: &Resources, options: &Options) -> Result<Text, Vec<Diagnostic>> {
    on_large_stack(|| {
        let validated = read::read(module, options)?;
        let text = without_panic(|| match options.target {
            Target::Wgpu | Target::Wgsl => wgsl::write(&validated),
            Target::Msl => msl::write(&validated, module, resources),
            Target::Hlsl => hlsl::write(&validated, resources),
        });
        text.ok_or_else(|| unforeseen(module[module.entry].span, "this shader", options.target))
    })
}

/// Runs `work` on a thread of its own. Where none can start, as in WebAssembly, the caller's stack must do.
fn on_large_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
        Err(_) => work(),
    })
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
