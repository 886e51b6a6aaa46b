//! The kernels in `bench/` on OpenCL, in their plain and their widened form, timed by `texelc run --json`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{median, print_heading, sibling};
use crate::{capture, repository};

struct Kernel {
    name: &'static str,
    /// The size of `src`, and how its texels are stored.
    source: Option<(&'static [usize], Texel)>,
    destination: &'static [usize],
    flags: &'static [&'static str],
}

#[derive(Clone, Copy)]
enum Texel {
    Rgba8,
    Rgba16f,
    R32f,
}

const FRAME: &[usize] = &[2048, 2048];
const VOLUME: &[usize] = &[160, 160, 160];

const KERNELS: &[Kernel] = &[
    Kernel { name: "blur", source: Some((FRAME, Texel::Rgba8)), destination: FRAME, flags: &[] },
    Kernel { name: "diffuse", source: Some((VOLUME, Texel::R32f)), destination: VOLUME, flags: &[] },
    Kernel { name: "fractal", source: None, destination: &[1024, 1024], flags: &[] },
    Kernel { name: "histogram", source: Some((FRAME, Texel::Rgba8)), destination: &[256, 1], flags: &[] },
    Kernel { name: "splat", source: Some((FRAME, Texel::Rgba16f)), destination: &[512, 512], flags: &[] },
    Kernel { name: "tile", source: Some((FRAME, Texel::Rgba8)), destination: FRAME, flags: &[] },
    Kernel { name: "tonemap", source: Some((FRAME, Texel::Rgba16f)), destination: FRAME, flags: &[] },
    Kernel {
        name: "warp",
        source: Some((FRAME, Texel::Rgba16f)),
        destination: FRAME,
        flags: &["--format=src=rgba16f"],
    },
];

pub fn report() -> Result<()> {
    let columns = ["Kernel", "`--images native --tune portable` ms", "`--tune cpu` ms", "portable / cpu"];
    print_heading("Kernel time on OpenCL (medians)", &columns);
    let folder = tempfile::tempdir()?;
    let mut device = String::new();
    for kernel in KERNELS {
        if let Some((size, texel)) = kernel.source {
            fs::write(folder.path().join("src.bin"), noise(size.iter().product(), texel))?;
        }
        let (portable, _) = time(kernel, folder.path(), &["--images=native", "--tune=portable"])?;
        let widened;
        (widened, device) = time(kernel, folder.path(), &["--tune=cpu"])?;
        println!("| {} | {portable:.1} | {widened:.1} | {:.1} |", kernel.name, portable / widened);
    }
    println!("\nDevice: {device}");
    Ok(())
}

/// The kernel's median milliseconds, and the name of the device.
fn time(kernel: &Kernel, folder: &Path, form: &[&str]) -> Result<(f64, String)> {
    let size = |name: &str, size: &[usize]| {
        format!("--size={name}={}", size.iter().map(usize::to_string).collect::<Vec<_>>().join("x"))
    };
    let mut command = Command::new(sibling("texelc")?);
    command.current_dir(folder).arg("run").arg(repository().join(format!("bench/{}.comp", kernel.name)));
    command.args(["--device=opencl", "--json", "--repeat=9", "--out=dst=dst.bin", &size("dst", kernel.destination)]);
    if let Some((source, _)) = kernel.source {
        // A kernel that gathers into a small image has one invocation for each texel of its source.
        command.args(["--in=src=src.bin", &size("src", source), &format!("--groups={}", groups(kernel, source)?)]);
    }
    let report: serde_json::Value = serde_json::from_str(&capture(command.args(kernel.flags).args(form))?)?;
    let times = serde_json::from_value(report["kernel_ms"].clone())?;
    Ok((median(times), report["device"].as_str().context("the report names no device")?.into()))
}

/// Enough groups to cover `size`, as `X,Y`.
fn groups(kernel: &Kernel, size: &[usize]) -> Result<String> {
    let source = texelc::read_source(repository().join(format!("bench/{}.comp", kernel.name)))?;
    let workgroup = texelc::Shader::for_opencl(source, &texelc::Options::default())?.reflect().workgroup;
    let counts = size.iter().zip(workgroup.context("not a compute shader")?.size);
    Ok(counts.map(|(texels, group)| texels.div_ceil(group as usize).to_string()).collect::<Vec<_>>().join(","))
}

/// The same pseudo-random texels on every run, each channel between 0 and 1.
fn noise(count: usize, texel: Texel) -> Vec<u8> {
    let step = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    let random = std::iter::successors(Some(1), step).map(|state| (state >> 40) as u32);
    let unit = |bits: u32| bits as f32 / (1 << 24) as f32;
    match texel {
        Texel::Rgba8 => random.take(4 * count).map(|bits| (bits >> 16) as u8).collect(),
        Texel::Rgba16f => {
            random.take(4 * count).flat_map(|bits| half::f16::from_f32(unit(bits)).to_le_bytes()).collect()
        }
        Texel::R32f => random.take(count).flat_map(|bits| unit(bits).to_le_bytes()).collect(),
    }
}
