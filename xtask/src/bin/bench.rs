//! Prints the benchmarks as Markdown tables. `cargo xtask bench` builds and starts it.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};
use xtask::bench::{compile, features, folder, kernels, process, sibling};

fn main() -> Result<()> {
    let mut parts: Vec<String> = std::env::args().skip(1).collect();
    if parts.is_empty() {
        parts = ["compile", "memory", "process", "kernels", "features"].map(String::from).into();
    }
    for part in parts {
        match part.as_str() {
            "compile" => compile::report()?,
            "memory" => xtask::run(&mut Command::new(sibling("peak-memory")?))?,
            "process" => process::report()?,
            "kernels" => kernels::report()?,
            "features" => features::report()?,
            path if Path::new(path).is_dir() => folder::report(Path::new(path))?,
            _ => bail!("`{part}` is neither a folder nor one of compile, memory, process, kernels and features"),
        }
    }
    Ok(())
}
