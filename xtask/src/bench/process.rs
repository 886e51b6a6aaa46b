//! The whole `texelc` process beside glslc's, from start to written file.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{print_heading, race, shaders, sibling};
use crate::run;

/// glslc takes seconds on larger ones.
const MAX_BYTES: usize = 200_000;

pub fn report() -> Result<()> {
    print_heading("Whole process (medians)", &["Shader", "Bytes", "texelc ms", "glslc ms", "glslc / texelc"]);
    let folder = tempfile::tempdir()?;
    for shader in shaders::all().iter().filter(|shader| shader.text.len() <= MAX_BYTES) {
        fs::write(folder.path().join(shader.name), &shader.text)?;
        measure(folder.path(), shader.name, shader.text.len())?;
    }
    let files = shaders::include_heavy();
    for (name, text) in &files {
        fs::write(folder.path().join(name), text)?;
    }
    measure(folder.path(), &files[0].0, files.iter().map(|(_, text)| text.len()).sum())
}

fn measure(folder: &Path, name: &str, bytes: usize) -> Result<()> {
    let [ours, theirs] = race_glslc(folder, &[name.as_ref()])?;
    println!("| {name} | {bytes} | {ours:.2} | {theirs:.0} | {:.0} |", theirs / ours);
    Ok(())
}

/// The milliseconds that texelc and glslc take to compile into `folder`.
pub(super) fn race_glslc(folder: &Path, arguments: &[&OsStr]) -> Result<[f64; 2]> {
    let compile =
        |program: &Path| run(Command::new(program).current_dir(folder).args(arguments).args(["-w", "-o", "out.spv"]));
    let texelc = sibling("texelc")?;
    Ok(race([&mut || compile(&texelc), &mut || compile(Path::new("glslc"))])?.map(|seconds| seconds * 1e3))
}
