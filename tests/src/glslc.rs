//! A second opinion: the same shader, compiled by glslc, for the `vulkan` device.

use std::path::Path;
use std::process::Command;

use texelc::Environment;
use texelc_runtime::{Error, Includes, Result, Shader};

use crate::spirv;

/// `shader` with glslc's SPIR-V in place of ours. Panics if there is none that is valid.
pub fn recompile(shader: &Shader, optimise: bool) -> Shader {
    try_recompile(shader, optimise).unwrap_or_else(|fault| panic!("{fault}"))
}

/// Fails if glslc's output is invalid, as it is for some copies of an aggregate with a `bool` to or from a block.
#[allow(unsafe_code)]
pub fn try_recompile(shader: &Shader, optimise: bool) -> Result<Shader> {
    let (source, options) = (shader.source(), shader.options());
    let mut command = Command::new("glslc");
    command.args(["-fshader-stage=compute", if optimise { "-O" } else { "-O0" }]);
    let roots = if let Includes::Folders(roots) = &options.includes { &roots[..] } else { &[] };
    for folder in Path::new(shader.name()).parent().into_iter().chain(roots.iter().map(AsRef::as_ref)) {
        command.arg("-I").arg(Path::new(".").join(folder));
    }
    command.args(options.defines.iter().map(|(name, value)| format!("-D{name}={value}")));
    let words = compile(command, &source.text);
    spirv::validate(&words, Environment::Vulkan1_2)
        .map_err(|fault| Error::Invalid(format!("invalid SPIR-V: {fault}")))?;
    // SAFETY: the words are valid, and come from the same text with the same definitions.
    Ok(unsafe { shader.with_spirv(words) })
}

/// `shader` with what glslc makes of `hlsl`, which must be its translation and add no bindings.
#[allow(unsafe_code)]
pub fn recompile_hlsl(shader: &Shader, hlsl: &str) -> Shader {
    let words = compile_hlsl(hlsl, "compute");
    // SAFETY: the translation has the shader's resources, at the same bindings.
    unsafe { shader.with_spirv(words) }
}

/// Panics if the HLSL front end refuses it.
pub fn compile_hlsl(hlsl: &str, stage: &str) -> Vec<u32> {
    let mut command = Command::new("glslc");
    command.args(["-x", "hlsl", &format!("-fshader-stage={stage}")]);
    compile(command, hlsl)
}

fn compile(mut command: Command, text: &str) -> Vec<u32> {
    let copy = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&copy, text).unwrap();
    let output = command.args(["--target-env=vulkan1.2", "-o", "-"]).arg(copy.path()).output();
    let output = output.expect("glslc is missing: run `cargo xtask test`");
    assert!(output.status.success(), "glslc refuses this: {}\n{text}", String::from_utf8_lossy(&output.stderr));
    bytemuck::pod_collect_to_vec(&output.stdout)
}
