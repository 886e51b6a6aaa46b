//! Any folder of real compute shaders: compiling each beside glslc, and running each beside lavapipe.
//!
//! Nothing is known of what a shader expects, so every image gets the same picture and every parameter a middling
//! value. A shader is left out, and counted, unless all that it uses are uniforms and 2D images of floats.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Map, json};
use texelc::ir::Dimension;
use texelc::reflect::{ArrayLength, ImageClass, Reflection, ResourceKind, Scalar, Type};
use texelc::{Includes, Options, Shader};
use walkdir::WalkDir;

use super::job::{Job, Texel, noise};
use super::{geometric_mean, print_heading, process};

const SIDE: usize = 768;

/// `root` is also where includes are looked for.
pub fn report(root: &Path) -> Result<()> {
    let (root, work) = (root.canonicalize()?, tempfile::tempdir()?);
    let columns =
        ["Shader", "compiling, glslc / texelc", "glslc on Vulkan ms", "`opencl` ms", "speed", "`vulkan` speed"];
    print_heading("Real shaders (medians)", &columns);
    for texel in Texel::ALL {
        fs::write(work.path().join(texel.format()).with_extension("bin"), texel.pack(SIDE * SIDE, picture()))?;
    }
    let options = Options { includes: Includes::Folders(vec![root.clone()]), ..Options::default() };
    let (mut ratios, mut left_out) = ([const { Vec::new() }; 3], 0);
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_none_or(|extension| extension != "comp") {
            continue;
        }
        let reflection = Shader::for_opencl(texelc::read_source(&path)?, &options).map(|shader| shader.reflect());
        let Some(job) = reflection.ok().and_then(|it| job(&path, &it, &root, work.path()).transpose()).transpose()?
        else {
            left_out += 1;
            continue;
        };
        let flags = [path.as_os_str(), "-I".as_ref(), root.as_os_str(), "--target-env=vulkan1.2".as_ref()];
        let [own, glslc] = process::race_glslc(work.path(), &flags)?;
        let peer = job.with_glslc()?.milliseconds;
        let [opencl, vulkan] = ["--device=opencl", "--device=vulkan"].map(|device| job.with_texelc(&[device]));
        let opencl = opencl?.milliseconds;
        let row @ [compiling, speed, on_vulkan] = [glslc / own, peer / opencl, peer / vulkan?.milliseconds];
        let name = path.strip_prefix(&root)?.display();
        println!("| {name} | {compiling:.0} | {peer:.2} | {opencl:.2} | {speed:.2}x | {on_vulkan:.2}x |");
        ratios.iter_mut().zip(row).for_each(|(all, ratio)| all.push(ratio));
    }
    ensure!(!ratios[0].is_empty(), "none of the {left_out} compute shaders in {} can be timed", root.display());
    let least = |all: &[f64]| all.iter().copied().fold(f64::INFINITY, f64::min);
    for (name, summary) in [("geometric mean", geometric_mean as fn(&[f64]) -> f64), ("least", least)] {
        let [compiling, speed, on_vulkan] = ratios.each_ref().map(|all| summary(all));
        println!("| {name} | {compiling:.0} | | | {speed:.2}x | {on_vulkan:.2}x |");
    }
    println!("\n{} shaders were timed, and {left_out} left out.", ratios[0].len());
    Ok(())
}

/// Waves with sharp edges and a little noise, so that a shader's branches go both ways.
fn picture() -> impl Iterator<Item = f32> {
    noise().enumerate().map(|(index, noise)| {
        let (channel, texel) = ((index % 4) as f32, index / 4);
        let [x, y] = [texel % SIDE, texel / SIDE].map(|position| position as f32 / SIDE as f32);
        let wave = (9.0 * x + channel).sin() * (7.0 * y * (channel + 1.0)).cos();
        0.45 + 0.3 * wave + 0.1 * (13.0 * x + 5.0 * y).fract().round() + 0.04 * noise
    })
}

fn job(shader: &Path, reflection: &Reflection, root: &Path, work: &Path) -> Result<Option<Job>> {
    let (mut resources, mut bind, mut writes_image) = (Map::new(), Map::new(), false);
    for (index, resource) in reflection.resources.iter().filter(|resource| resource.usage.used).enumerate() {
        let description = match &resource.kind {
            _ if resource.array.is_some() => return Ok(None),
            ResourceKind::Image { image, .. }
                if image.shape.dimension == Dimension::D2 && !image.shape.arrayed && image.texel == Scalar::F32 =>
            {
                writes_image |= resource.usage.written;
                let format = image.format.map_or("rgba16f", |format| format.name());
                let is_input = image.class != ImageClass::Storage || resource.qualifiers.readonly;
                if is_input && Texel::ALL.iter().all(|texel| texel.format() != format) {
                    return Ok(None);
                }
                json!({ "size": [SIDE, SIDE], "format": format, "file": is_input.then(|| format!("{format}.bin")) })
            }
            ResourceKind::UniformBuffer { block } | ResourceKind::PushConstants { block } => {
                let (mut bytes, file) = (vec![0; block.size as usize], format!("block{index}.bin"));
                fill(&mut bytes, &Type::Struct(block.clone()), &mut noise());
                fs::write(work.join(&file), bytes)?;
                json!({ "file": file })
            }
            _ => return Ok(None),
        };
        let slot = resource.binding.map_or("push".into(), |it| format!("{}.{}", it.set, it.binding));
        resources.insert(format!("resource{index}"), description);
        bind.insert(slot, format!("resource{index}").into());
    }
    let pass = json!({ "shader": shader, "bind": bind });
    writes_image.then(|| Job::new(work, &[root], resources.into(), pass)).transpose()
}

/// Makes each float lie between 0.3 and 0.7, each pair of integers the size of an image, and each other integer 1.
fn fill(bytes: &mut [u8], ty: &Type, noise: &mut impl Iterator<Item = f32>) {
    let (scalar, offsets): (Scalar, Vec<u32>) = match *ty {
        Type::Scalar { scalar } => (scalar, vec![0]),
        Type::Vector { scalar, size } => (scalar, (0..size).map(|index| index * scalar.bytes()).collect()),
        Type::Matrix { scalar, columns, rows, column_stride, row_stride } => (
            scalar,
            (0..columns * rows).map(|index| index / rows * column_stride + index % rows * row_stride).collect(),
        ),
        Type::Array { length: ArrayLength::Fixed(length), stride, ref element } => {
            return (0..length).for_each(|index| fill(&mut bytes[(index * stride) as usize..], element, noise));
        }
        Type::Struct(ref block) => {
            return block.members.iter().for_each(|it| fill(&mut bytes[it.offset as usize..], &it.ty, noise));
        }
        _ => return,
    };
    for (offset, noise) in offsets.into_iter().zip(noise) {
        match scalar {
            Scalar::F32 => bytes[offset as usize..][..4].copy_from_slice(&(0.3 + 0.4 * noise).to_le_bytes()),
            Scalar::I32 | Scalar::U32 if matches!(ty, Type::Vector { size: 2, .. }) => {
                bytes[offset as usize..][..4].copy_from_slice(&(SIDE as u32).to_le_bytes());
            }
            _ => bytes[offset as usize] = 1,
        }
    }
}
