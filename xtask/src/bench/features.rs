//! Each feature through its own interface, on a small input and on one ten times as large.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use texelc::{Options, Shader, Source, Tune, compile_opencl, compile_spirv};

use super::job::{Texel, noise};
use super::{print_heading, race, shaders, sibling};
use crate::capture;

type Feature = fn(Source) -> Result<usize>;

const IN_PROCESS: &[(&str, Feature)] = &[
    ("SPIR-V", |source| spirv(source, Options::default())),
    ("`-O`", |source| spirv(source, Options { optimise: true, ..Options::default() })),
    ("`-g`", |source| spirv(source, Options { debug: true, ..Options::default() })),
    ("`-E`", |source| Ok(texelc::preprocess(source, &Options::default())?.output.len())),
    ("Reflection as JSON", |source| Ok(Shader::new(source, &Options::default())?.reflect().to_json().len())),
    ("OpenCL C, portable", |source| opencl(source, Tune::Portable)),
    ("OpenCL C, `--tune cpu`", |source| opencl(source, Tune::Cpu)),
];

fn spirv(source: Source, options: Options) -> Result<usize> {
    Ok(compile_spirv(source, &options)?.output.len())
}

fn opencl(source: Source, tune: Tune) -> Result<usize> {
    Ok(compile_opencl(source, &Options { tune, ..Options::default() })?.output.source.len())
}

pub fn report() -> Result<()> {
    print_heading("Features in ms (medians)", &["Work", "small", "ten times as large", "ratio"]);
    let texts = [4, 40].map(|copies| shaders::joined("post.comp", copies).text);
    for (name, feature) in IN_PROCESS {
        compare(&format!("{name}, 10 KB"), |size| feature(Source::new("post.comp", texts[size].as_str())))?;
    }
    let faulty = [100, 1000].map(|errors| {
        let statements: String = (0..errors).map(|index| format!("    missing{index} = 1;\n")).collect();
        format!("#version 450\nvoid main() {{\n{statements}}}\n")
    });
    compare("100 errors, at which compiling stops", |size| {
        let outcome = compile_spirv(Source::new("faulty.comp", faulty[size].as_str()), &Options::default());
        Ok(outcome.err().map(|errors| errors.render(false)))
    })?;

    let folder = tempfile::tempdir()?;
    let names: Vec<String> = (0..1000).map(|index| format!("{index}.comp")).collect();
    names.iter().try_for_each(|name| fs::write(folder.path().join(name), &texts[0]))?;
    compare("`-c`, 100 files of 10 KB", |size| {
        texelc(folder.path(), &format!("-c {}", names[..[100, 1000][size]].join(" ")))
    })?;
    running(folder.path())
}

/// `texelc run` from start to saved picture, with the driver's cache warm.
fn running(folder: &Path) -> Result<()> {
    const SIDES: [usize; 2] = [648, 2048];
    fs::write(folder.join("blur.comp"), include_str!("../../../bench/blur.comp"))?;
    let blur = |device: &str, files: String| texelc(folder, &format!("run blur.comp --device={device} {files}"));
    for side in SIDES {
        // Faint noise packs about as well as a photograph.
        fs::write(
            folder.join(format!("{side}.bin")),
            Texel::Rgba8.pack(side * side, noise().map(|it| 0.5 + it / 16.0)),
        )?;
    }
    for kind in ["bin", "png", "jpg", "hdr", "exr", "ktx2", "npy"] {
        for side in SIDES.into_iter().filter(|_| kind != "bin") {
            blur("cpu", format!("--in=src={side}.bin --size=src={side}x{side} --out=dst={side}.{kind}"))?;
        }
        let devices: &[&str] = if kind == "png" { &["opencl", "vulkan", "cpu"] } else { &["opencl"] };
        for device in devices {
            compare(&format!("`run` on `{device}`, a blur of a 648x648 `.{kind}`"), |size| {
                let side = SIDES[size];
                blur(device, format!("--in=src={side}.{kind} --size=src={side}x{side} --out=dst=out.{kind}"))
            })?;
        }
    }
    Ok(())
}

fn texelc(folder: &Path, arguments: &str) -> Result<String> {
    capture(Command::new(sibling("texelc")?).current_dir(folder).args(arguments.split(' ')))
}

/// Prints the row for `work`, which takes 0 for the small input and 1 for the large one.
fn compare<T>(name: &str, work: impl Fn(usize) -> Result<T>) -> Result<()> {
    let on = |size| work(size).map(|result| drop(black_box(result)));
    let [small, large] = race([&mut || on(0), &mut || on(1)])?.map(|seconds| seconds * 1e3);
    println!("| {name} | {small:.2} | {large:.1} | {:.1} |", large / small);
    Ok(())
}
