//! One dispatch as a pipeline file, and the ways to time it: each is a process that reports its kernel's time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{median, sibling};
use crate::capture;

const REPETITIONS: &str = "9";

pub struct Job {
    pipeline: PathBuf,
}

/// What `texelc run --json` prints.
pub struct Timing {
    pub device: String,
    pub milliseconds: f64,
}

impl Job {
    /// Writes the pipeline into `folder`, which its file names are relative to.
    pub fn new(folder: &Path, include: &[&Path], resources: Value, pass: Value) -> Result<Job> {
        let pipeline = folder.join("job.json");
        let description = json!({ "version": 1, "include": include, "resources": resources, "passes": [pass] });
        fs::write(&pipeline, description.to_string())?;
        Ok(Job { pipeline })
    }

    pub fn with_texelc(&self, flags: &[&str]) -> Result<Timing> {
        let mut command = Command::new(sibling("texelc")?);
        time(command.arg("run").arg(&self.pipeline).args(["--json", "--repeat", REPETITIONS]).args(flags))
    }

    /// glslc's SPIR-V on Vulkan: the better of `-O` and none.
    pub fn with_glslc(&self) -> Result<Timing> {
        let at = |level| time(Command::new(sibling("run-with-glslc")?).arg(&self.pipeline).args([level, REPETITIONS]));
        let (plain, optimised) = (at("-O0")?, at("-O")?);
        Ok(if plain.milliseconds < optimised.milliseconds { plain } else { optimised })
    }
}

fn time(command: &mut Command) -> Result<Timing> {
    let report: Value = serde_json::from_str(&capture(command)?)?;
    Ok(Timing {
        device: report["device"].as_str().context("the report names no device")?.into(),
        milliseconds: median(serde_json::from_value(report["kernel_ms"].clone())?),
    })
}

#[derive(Clone, Copy)]
pub enum Texel {
    Rgba8,
    Rgba16f,
    R32f,
}

impl Texel {
    pub const ALL: [Texel; 3] = [Texel::Rgba8, Texel::Rgba16f, Texel::R32f];

    pub fn format(self) -> &'static str {
        match self {
            Texel::Rgba8 => "rgba8",
            Texel::Rgba16f => "rgba16f",
            Texel::R32f => "r32f",
        }
    }

    /// The bytes of `count` texels, whose channels in turn take `values` between 0 and 1.
    pub fn pack(self, count: usize, values: impl Iterator<Item = f32>) -> Vec<u8> {
        match self {
            Texel::Rgba8 => values.take(4 * count).map(|value| (value * 256.0) as u8).collect(),
            Texel::Rgba16f => values.take(4 * count).flat_map(|it| half::f16::from_f32(it).to_le_bytes()).collect(),
            Texel::R32f => values.take(count).flat_map(f32::to_le_bytes).collect(),
        }
    }
}

/// The same pseudo-random numbers between 0 and 1 on every run.
pub fn noise() -> impl Iterator<Item = f32> {
    let mut random = fastrand::Rng::with_seed(1);
    std::iter::repeat_with(move || random.f32())
}
