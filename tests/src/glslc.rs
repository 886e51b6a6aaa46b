//! A second opinion: the same shader, compiled by glslc, for the `vulkan` device.

use std::path::Path;
use std::process::Command;

use texelc_runtime::{Includes, Shader};

/// `shader` with glslc's SPIR-V in place of ours. Panics if glslc refuses it.
#[allow(unsafe_code)]
pub fn recompile(shader: &Shader, optimise: bool) -> Shader {
    let (source, options) = (shader.source(), shader.options());
    let copy = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&copy, source.text.as_bytes()).unwrap();

    let mut command = Command::new("glslc");
    command.args(["--target-env=vulkan1.2", "-fshader-stage=compute", if optimise { "-O" } else { "-O0" }, "-o", "-"]);
    let roots = if let Includes::Folders(roots) = &options.includes { &roots[..] } else { &[] };
    for folder in Path::new(shader.name()).parent().into_iter().chain(roots.iter().map(AsRef::as_ref)) {
        command.arg("-I").arg(Path::new(".").join(folder));
    }
    command.args(options.defines.iter().map(|(name, value)| format!("-D{name}={value}"))).arg(copy.path());
    let output = command.output().expect("glslc is missing: run `cargo xtask test`");
    assert!(output.status.success(), "glslc refuses {}: {}", shader.name(), String::from_utf8_lossy(&output.stderr));
    // SAFETY: glslc has compiled the same text with the same definitions.
    unsafe { shader.with_spirv(bytemuck::pod_collect_to_vec(&output.stdout)) }
}
