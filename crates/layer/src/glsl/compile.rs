//! From GLSL and its options to a checked shader.

use std::path::{Path, PathBuf};
use std::thread;

use opencl_sys::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BINARY, CL_INVALID_BUILD_OPTIONS, CL_OUT_OF_HOST_MEMORY};
use texelc::grammar::Resolver;
use texelc::reflect::Reflection;
use texelc::{ConstantKey, IncludeRequest, Includes, Override, Shader, Source, Stage, Warnings};

use super::signature::Signature;
use super::{Binary, BuildOptions, source};
use crate::boundary::internal_error;
use crate::error::{Error, Result, ensure};
use crate::trace;

const STACK_BYTES: usize = 16 << 20;

/// A shader that is ready for any device.
pub struct Unit {
    pub shader: Shader,
    pub signature: Signature,
    pub options: BuildOptions,
    /// The shader without its need for files and macros.
    pub preprocessed: String,
}

impl Unit {
    /// `headers` are found by their names, before any file.
    pub fn from_source(text: &[u8], options: BuildOptions, headers: &[Source]) -> Result<Unit> {
        let (defines, includes) = (options.defines.clone(), includes(options.folders.clone(), headers.to_vec()));
        let front = texelc::Options { defines, includes, warnings: options.warnings, ..Default::default() };
        Unit::new(source::shader_text(text), front, options)
    }

    pub fn from_binary(binary: &Binary) -> Result<Unit> {
        let options = BuildOptions::parse(&binary.options).map_err(|fault| Error::new(CL_INVALID_BINARY, fault))?;
        let front = texelc::Options { warnings: Warnings::Ignore, ..Default::default() };
        Unit::new(Source::new(source::NAME, &*binary.text), front, options)
    }

    fn new(source: Source, front: texelc::Options, options: BuildOptions) -> Result<Unit> {
        let overrides = options.constants.iter().map(|(name, value)| Override { constant: key(name), value: *value });
        let front = texelc::Options {
            stage: Some(Stage::Compute),
            // Subgroups and the memory model are not in Vulkan 1.0.
            environment: texelc::Environment::Vulkan1_2,
            auto_bind_uniforms: true,
            auto_map_locations: true,
            specialization: Some(overrides.collect()),
            ..front
        };
        run_compiler("check GLSL", || {
            let shader = Shader::for_opencl(source.clone(), &front)?;
            let reflection = shader.reflect();
            check_constants(&reflection, &options)?;
            let signature = Signature::new(&shader.module, &reflection, &options)?;
            Ok(Unit { shader, signature, options, preprocessed: texelc::preprocess(source, &front)?.output })
        })
    }
}

/// Runs a stage of the compiler on a thread of its own: the application's may have too small a stack.
pub fn run_compiler<T: Send>(stage: &str, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let _span = trace::span(stage);
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Error::new(CL_OUT_OF_HOST_MEMORY, format!("no thread starts: {error}")))?;
        thread.join().map_err(|panic| internal_error(CL_BUILD_PROGRAM_FAILURE, &*panic))?
    })
}

fn key(name: &str) -> ConstantKey {
    name.parse().map_or_else(|_| ConstantKey::Name(name.into()), ConstantKey::Id)
}

fn check_constants(reflection: &Reflection, options: &BuildOptions) -> Result<()> {
    for (name, value) in &options.constants {
        let fits = reflection.spec_constant(name).is_some_and(|constant| value.fits(constant.scalar));
        ensure!(fits, CL_INVALID_BUILD_OPTIONS, "`{name}` is no specialization constant that can have this value");
    }
    Ok(())
}

fn includes(folders: Vec<PathBuf>, headers: Vec<Source>) -> Includes {
    let files = Includes::Folders(folders);
    if headers.is_empty() {
        return files;
    }
    Includes::callback(move |request: IncludeRequest<'_>| {
        let beside = Path::new(request.includer).with_file_name(request.path);
        let header = |path: &Path| headers.iter().find(|header| Path::new(&*header.name) == path).cloned();
        if let Some(header) = header(&beside).filter(|_| request.relative).or_else(|| header(request.path.as_ref())) {
            return Ok(header);
        }
        // `#pragma once` goes by name, and this resolver forgets the names that it has given.
        let Source { name, text } = files.resolver().resolve(request)?;
        let path = Path::new(&*name).canonicalize().map_err(|error| error.to_string())?;
        Ok(Source::new(path.to_string_lossy(), text))
    })
}
