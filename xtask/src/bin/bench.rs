//! Prints the benchmarks as Markdown tables. `cargo xtask bench` builds and starts it.

use std::process::Command;

use anyhow::{Result, bail};
use xtask::bench::{compile, kernels, process, sibling};

fn main() -> Result<()> {
    let mut parts: Vec<String> = std::env::args().skip(1).collect();
    if parts.is_empty() {
        parts = ["compile", "memory", "process", "kernels"].map(String::from).into();
    }
    for part in parts {
        match part.as_str() {
            "compile" => compile::report()?,
            "memory" => xtask::run(&mut Command::new(sibling("peak-memory")?))?,
            "process" => process::report()?,
            "kernels" => kernels::report()?,
            _ => bail!("there is no part `{part}`: the parts are compile, memory, process and kernels"),
        }
    }
    Ok(())
}
