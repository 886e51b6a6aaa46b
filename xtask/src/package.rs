//! Gets texelc in the two ways that users do, outside the checkout, and compiles a shader with each.
//!
//! Both builds share the checkout's compiled dependencies, so they cost little more than texelc's own crates.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{capture, repository, run, target_folder};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const EMBEDDER: &str = r#"fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words = texelc::compile_spirv(texelc::read_source("shader.comp")?, &Default::default())?.output;
    Ok(std::fs::write("embedded.spv", texelc::spirv_bytes(&words))?)
}"#;

pub fn check() -> Result<()> {
    // Cargo would take the checkout's builds of our crates for those of their copies, and the other way round.
    let forget_own_crates = || run(cargo(repository())?.args(["clean", "--workspace"]));
    forget_own_crates()?;
    let outcome = use_outside();
    forget_own_crates().and(outcome)
}

fn use_outside() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    fs::copy(repository().join("tests/shaders/tour.comp"), folder.join("shader.comp"))?;

    let url = format!("file://{}", repository().display());
    run(cargo(folder)?.args(["install", "--locked", "--debug", "--root=.", "--git", &url, "texelc-cli"]))?;
    run(Command::new(folder.join("bin/texelc")).current_dir(folder).args(["shader.comp", "-o", "installed.spv"]))?;

    unpack_as_workspace(folder)?;
    run(cargo(folder)?.args(["build", "--package=texelc-cli", "--package=embedder"]))?;
    let binary = |name| Ok::<_, anyhow::Error>(Command::new(target_folder()?.join("debug").join(name)));
    run(binary("texelc")?.current_dir(folder).args(["shader.comp", "-o", "packaged.spv"]))?;
    run(binary("embedder")?.current_dir(folder))?;

    let [installed, packaged, embedded] =
        ["installed.spv", "packaged.spv", "embedded.spv"].map(|name| fs::read(folder.join(name)));
    let packaged = packaged?;
    ensure!(packaged == embedded?, "the packaged library and command disagree");
    ensure!(packaged == installed?, "the last commit and the packaged working tree compile the shader differently");
    Ok(())
}

fn cargo(folder: &Path) -> Result<Command> {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder).env("CARGO_TARGET_DIR", target_folder()?);
    Ok(command)
}

/// Fills `folder` with the packaged crates, which stand in for published ones, and a program that embeds the library.
fn unpack_as_workspace(folder: &Path) -> Result<()> {
    let mut patches = String::new();
    for archive in package()? {
        run(Command::new("tar").arg("-xzf").arg(&archive).current_dir(folder))?;
        let unpacked = archive.file_stem().unwrap_or_default().to_string_lossy();
        let name = unpacked.strip_suffix(&format!("-{VERSION}")).context("a crate has another version")?;
        for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
            ensure!(folder.join(&*unpacked).join(licence).is_file(), "{name} is packaged without {licence}");
        }
        patches += &format!("{name} = {{ path = \"{unpacked}\" }}\n");
    }
    let own_manifest = fs::read_to_string(repository().join("Cargo.toml"))?;
    let profiles = &own_manifest[own_manifest.find("[profile.").context("the workspace has no profiles")?..];
    let manifest = format!(
        "[workspace]\nmembers = [\"texelc-*\"]\n\
         [package]\nname = \"embedder\"\nedition = \"2024\"\n\
         [[bin]]\nname = \"embedder\"\npath = \"main.rs\"\n\
         [dependencies]\ntexelc = \"{VERSION}\"\n\
         [patch.crates-io]\n{patches}{profiles}"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::write(folder.join("main.rs"), EMBEDDER)?;
    fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(())
}

fn package() -> Result<Vec<PathBuf>> {
    let flags = ["--workspace", "--exclude=xtask", "--exclude=texelc-tests", "--no-verify", "--allow-dirty"];
    capture(cargo(repository())?.arg("package").args(flags))?;
    let entries = fs::read_dir(target_folder()?.join("package"))?.map(|entry| Ok(entry?.path()));
    let paths = entries.collect::<Result<Vec<PathBuf>>>()?;
    Ok(paths.into_iter().filter(|path| path.to_string_lossy().ends_with(&format!("-{VERSION}.crate"))).collect())
}
