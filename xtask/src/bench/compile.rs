//! GLSL to SPIR-V within one process, beside naga. Both start from a string and end with words.

use std::hint::black_box;

use anyhow::{Result, anyhow};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use texelc::{Source, Stage};

use super::shaders::{self, Shader};
use super::{print_heading, race};

pub fn texelc(shader: &Shader) -> Result<Vec<u32>> {
    let options = texelc::Options { stage: Some(shader.stage), ..texelc::Options::default() };
    Ok(texelc::compile_spirv(Source::new(shader.name, shader.text.as_str()), &options)?.output)
}

pub fn naga(shader: &Shader) -> Result<Vec<u32>> {
    let stage = match shader.stage {
        Stage::Vertex => naga::ShaderStage::Vertex,
        Stage::Fragment => naga::ShaderStage::Fragment,
        Stage::Compute => naga::ShaderStage::Compute,
    };
    let module = naga::front::glsl::Frontend::default()
        .parse(&stage.into(), &shader.text)
        .map_err(|errors| anyhow!("naga rejects {}: {}", shader.name, errors.emit_to_string(&shader.text)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    Ok(naga::back::spv::write_vec(&module, &info, &naga::back::spv::Options::default(), None)?)
}

pub fn report() -> Result<()> {
    let columns = ["Shader", "Bytes", "texelc µs", "naga µs", "texelc µs/KB", "naga / texelc"];
    print_heading("GLSL to SPIR-V in process (medians)", &columns);
    for shader in shaders::all() {
        let job = |compiler: fn(&Shader) -> Result<Vec<u32>>| compiler(&shader).map(|words| drop(black_box(words)));
        let [ours, theirs] = race([&mut || job(texelc), &mut || job(naga)])?.map(|seconds| seconds * 1e6);
        let (name, bytes) = (shader.name, shader.text.len());
        println!(
            "| {name} | {bytes} | {ours:.0} | {theirs:.0} | {:.1} | {:.2} |",
            ours * 1e3 / bytes as f64,
            theirs / ours
        );
    }
    Ok(())
}
