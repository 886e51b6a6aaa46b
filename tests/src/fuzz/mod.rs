//! What must hold for any text, and a way to make texts. `tests/fuzz` and the seeded tests share both.

mod mutate;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex};

use fastrand::Rng;
use texelc::{Diagnostics, Environment, Images, Includes, Options, Shader, Source, Stage, Tune, grammar};

pub use mutate::mutate;

use crate::{opencl, spirv};

/// Preprocessing does not panic, and what parsed before it parses after it.
pub fn preprocess(text: &str) {
    match texelc::preprocess(Source::new("a.comp", text), &Options { includes: includes(text), ..Options::default() }) {
        Ok(preprocessed) => assert!(!parse(text) || parse(&preprocessed.output), "{}", preprocessed.output),
        Err(errors) => render(&errors),
    }
}

/// Parsing does not panic, and its diagnostics point into the text. Says whether the text parsed.
pub fn parse(text: &str) -> bool {
    let parsed = grammar::parse(Source::new("a.comp", text), Default::default(), &mut includes(text).resolver());
    assert!(parsed.diagnostics.iter().all(|diagnostic| parsed.sources.column(diagnostic.span.start).is_some()));
    !parsed.has_errors()
}

/// Compiling does not panic, and what it makes passes the IR's verifier, `spirv-val` and an OpenCL C compiler.
///
/// The text's hash picks the options, so that a text alone repeats a fault. Says whether any stage accepted it.
pub fn compile(text: &str) -> bool {
    let options = Options { includes: includes(text), ..random_options(&mut Rng::with_seed(hash(text))) };
    let source = Source::new("a.glsl", text);
    Stage::ALL.into_iter().rev().any(|stage| {
        let options = Options { stage: Some(stage), ..options.clone() };
        let made_kernel = stage == Stage::Compute && to_opencl(&source, &options).inspect_err(render).is_ok();
        to_spirv(&source, &options).inspect_err(render).is_ok() || made_kernel
    })
}

fn random_options(rng: &mut Rng) -> Options {
    use Environment::*;
    let mut options = Options {
        optimise: rng.bool(),
        debug: rng.u8(..8) == 0,
        tune: if rng.bool() { Tune::Cpu } else { Tune::Portable },
        ..spirv::options([Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3, OpenGl4_5][rng.usize(..5)])
    };
    options.lowering.images = [Images::Auto, Images::Native, Images::Buffer][rng.usize(..3)];
    options
}

fn to_spirv(source: &Source, options: &Options) -> Result<(), Diagnostics> {
    let mut shader = Shader::new(source.clone(), options)?;
    render(&shader.warnings);
    assert!(shader.reflect().to_json().starts_with('{'));
    let words = shader.spirv()?;
    texelc::ir::verify(&shader.module).unwrap();
    assert!(shader.module.to_string().contains("fn main"));
    if is_new(&words) {
        spirv::Spirv::new(words, options.environment);
    }
    Ok(())
}

fn to_opencl(source: &Source, options: &Options) -> Result<(), Diagnostics> {
    let program = texelc::compile_opencl(source.clone(), options)?.output;
    if is_new(&program.source) {
        opencl::assert_compiles(&program);
    }
    Ok(())
}

/// The examples' header under its own name, and the shader itself under any other, one level deep.
fn includes(text: &str) -> Includes {
    let text = Arc::<str>::from(text);
    Includes::callback(move |request| match request.path {
        path if path.ends_with("common.glsl") => Ok(Source::new(path, include_str!("../../../examples/common.glsl"))),
        path if request.includer.starts_with("a.") => Ok(Source::new(format!("included/{path}"), text.clone())),
        path => Ok(Source::new(path, "")),
    })
}

fn render(diagnostics: &Diagnostics) {
    assert_eq!(diagnostics.to_json_lines().lines().count(), diagnostics.iter().len());
}

/// Starting a validator takes far longer than compiling, and many texts give the same output.
fn is_new(output: impl Hash) -> bool {
    static SEEN: LazyLock<Mutex<HashSet<u64>>> = LazyLock::new(Mutex::default);
    SEEN.lock().unwrap().insert(hash(output))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
