//! The flags of `texelc run`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use texelc_runtime::pipeline::{Request, spelling};
use texelc_runtime::{Choice, Format, Number, ProgramOptions, Sampler};

use crate::flags::SharedFlags;

#[derive(Args)]
#[command(after_help = "NAME is a variable, an instance or block name, SET.BINDING, `push`, or NAME[i] in an array.\n\
    Files are .png, .jpg, .hdr, .exr, .ktx2, .npy and .bin.\n\n\
    Example: texelc run blur.comp --in src=photo.png --out dst=blurred.png")]
pub struct Arguments {
    /// A compute shader, or a pipeline in a .json file
    pub file: PathBuf,

    /// Contents before the run; what has none starts as zeros
    #[arg(long = "in", value_name = "NAME=FILE", value_parser = named(path), help_heading = "Resources")]
    inputs: Vec<(String, PathBuf)>,
    /// Contents after the run
    #[arg(long = "out", value_name = "NAME=FILE", value_parser = named(path), help_heading = "Resources")]
    pub outputs: Vec<(String, PathBuf)>,
    /// Texels, with layers or faces last, or a buffer's bytes [default: the file's, or the first input image's]
    #[arg(long = "size", value_name = "NAME=W[xH[xD]]", value_parser = named(spelling::size), help_heading = "Resources")]
    sizes: Vec<(String, [u32; 3])>,
    /// The samples of a multisample image
    #[arg(long, value_name = "NAME=N", value_parser = named(count), help_heading = "Resources")]
    samples: Vec<(String, u32)>,
    /// For a sampler, or an image without a format [default: the file's, or the first input image's]
    #[arg(long = "format", value_name = "NAME=FORMAT", value_parser = named(spelling::format), help_heading = "Resources")]
    formats: Vec<(String, Format)>,
    /// linear or nearest, and clamp, repeat, mirror or border [default: linear,clamp]
    #[arg(long = "sampler", value_name = "NAME=FILTER,EDGE", value_parser = named(str::parse::<Sampler>), help_heading = "Resources")]
    samplers: Vec<(String, Sampler)>,
    /// Set a uniform, a push constant or a specialization constant
    #[arg(long = "set", value_name = "MEMBER=V[,V...]", value_parser = named(spelling::numbers), help_heading = "Resources")]
    values: Vec<(String, Vec<Number>)>,

    /// How many groups to run [default: enough to cover the first output image]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = spelling::groups, help_heading = "Running")]
    groups: Option<[u32; 3]>,
    /// auto, opencl, vulkan or cpu, with an optional :INDEX or :NAME
    #[arg(long, value_name = "DEVICE", default_value = "auto", help_heading = "Running")]
    device: Choice,
    /// Run on `cpu`, and report data races, reads of unset shared memory, divergent barriers and accesses out of range
    #[arg(long, help_heading = "Running")]
    check: bool,
    /// Run N times, each on what the last left, and tell the times
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Running")]
    pub repeat: Option<u32>,
    /// Print the device and the kernel's times as JSON
    #[arg(long, help_heading = "Running")]
    pub json: bool,
    /// Run again whenever a shader or an input changes
    #[arg(long, help_heading = "Running")]
    pub watch: bool,

    #[command(flatten)]
    shared: SharedFlags,
}

impl Arguments {
    pub fn request(&self) -> Request {
        Request {
            options: self.shared.options(),
            program: ProgramOptions {
                images: self.shared.images.unwrap_or_default(),
                tune: self.shared.tune,
                check: self.check,
            },
            device: self.device.clone(),
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            sizes: self.sizes.clone(),
            samples: self.samples.clone(),
            formats: self.formats.clone(),
            samplers: self.samplers.clone(),
            values: self.values.clone(),
            groups: self.groups,
            repeat: self.repeat,
        }
    }
}

/// A parser for `NAME=VALUE`.
fn named<T>(value: fn(&str) -> Result<T, String>) -> impl Fn(&str) -> Result<(String, T), String> + Clone {
    move |text| match text.split_once('=') {
        Some((name, rest)) if !name.is_empty() && !rest.is_empty() => Ok((name.to_owned(), value(rest)?)),
        _ => Err("expected a name, `=` and a value".into()),
    }
}

fn path(text: &str) -> Result<PathBuf, String> {
    Ok(text.into())
}

fn count(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| "expected a whole number".into())
}
