//! The kernels in `bench/`, in each form and on each device, beside glslc's SPIR-V on Vulkan.
//!
//! The drivers are the first that the loaders list: PoCL and lavapipe, or on a machine with a GPU its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use texelc::{Options, Shader, Source};

use super::job::{Job, Texel, noise};
use super::{geometric_mean, print_heading};

struct Kernel {
    name: &'static str,
    text: &'static str,
    /// The size of `src`, and how its texels are stored.
    source: Option<(&'static [u32], Texel)>,
    destination: &'static [u32],
}

const FRAME: &[u32] = &[2048, 2048];
const VOLUME: &[u32] = &[160, 160, 160];

macro_rules! kernel {
    ($name:literal, $source:expr, $destination:expr) => {
        Kernel {
            name: $name,
            text: include_str!(concat!("../../../bench/", $name, ".comp")),
            source: $source,
            destination: $destination,
        }
    };
}

const KERNELS: &[Kernel] = &[
    kernel!("blur", Some((FRAME, Texel::Rgba8)), FRAME),
    kernel!("diffuse", Some((VOLUME, Texel::R32f)), VOLUME),
    kernel!("fractal", None, &[1024, 1024]),
    kernel!("histogram", Some((FRAME, Texel::Rgba8)), &[256, 1]),
    kernel!("splat", Some((FRAME, Texel::Rgba16f)), &[512, 512]),
    kernel!("tile", Some((FRAME, Texel::Rgba8)), FRAME),
    kernel!("tonemap", Some((FRAME, Texel::Rgba16f)), FRAME),
    kernel!("warp", Some((FRAME, Texel::Rgba16f)), FRAME),
];

const FORMS: &[(&str, &[&str])] = &[
    ("`opencl`", &["--device=opencl"]),
    ("portable, native", &["--device=opencl", "--tune=portable", "--images=native"]),
    ("portable, buffer", &["--device=opencl", "--tune=portable", "--images=buffer"]),
    ("`vulkan`", &["--device=vulkan"]),
    ("`cpu`", &["--device=cpu"]),
];

pub fn report() -> Result<()> {
    let columns: Vec<&str> = ["Kernel", "glslc on Vulkan"].into_iter().chain(FORMS.iter().map(|form| form.0)).collect();
    print_heading("Kernel time in ms (medians), and how many times as fast as glslc's SPIR-V that is", &columns);
    let (folder, mut devices) = (tempfile::tempdir()?, BTreeSet::new());
    let mut speeds = vec![Vec::new(); FORMS.len()];
    for kernel in KERNELS {
        let job = kernel.job(folder.path())?;
        let peer = job.with_glslc()?.milliseconds;
        print!("| {} | {peer:.3} |", kernel.name);
        for ((_, flags), speeds) in FORMS.iter().zip(&mut speeds) {
            let own = job.with_texelc(flags)?;
            print!(" {:.3} ({:.2}x) |", own.milliseconds, peer / own.milliseconds);
            speeds.push(peer / own.milliseconds);
            devices.insert(own.device);
        }
        println!();
    }
    let means: String = speeds.iter().map(|speeds| format!(" {:.2}x |", geometric_mean(speeds))).collect();
    println!("| geometric mean | |{means}\n\nDevices: {}", Vec::from_iter(devices).join("; "));
    Ok(())
}

impl Kernel {
    fn job(&self, folder: &Path) -> Result<Job> {
        fs::write(folder.join("kernel.comp"), self.text)?;
        let mut resources = json!({ "dst": { "size": self.destination } });
        if let Some((size, texel)) = self.source {
            fs::write(folder.join("src.bin"), texel.pack(size.iter().product::<u32>() as usize, noise()))?;
            resources["src"] = json!({ "file": "src.bin", "size": size, "format": texel.format() });
        }
        // A kernel that gathers into a small image has one invocation for each texel of its source.
        let covered = self.source.map_or(self.destination, |(size, _)| size);
        let shader = Shader::for_opencl(Source::new("kernel.comp", self.text), &Options::default())?;
        let group = shader.reflect().workgroup.context("not a compute shader")?.size;
        let groups: Vec<u32> = covered.iter().zip(group).map(|(texels, group)| texels.div_ceil(group)).collect();
        Job::new(folder, &[], resources, json!({ "shader": "kernel.comp", "groups": groups }))
    }
}
