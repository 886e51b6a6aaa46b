//! `run-with-glslc PIPELINE.json -O|-O0 REPEAT [NAME=OUTPUT]...`
//!
//! What `texelc run --device vulkan --json` does, but with glslc's SPIR-V: for comparing pictures and times.

use std::error::Error;
use std::path::Path;

use texelc_runtime::pipeline::{self, Request};
use texelc_runtime::{Api, Choice};
use texelc_tests::glslc;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, level, repeat, outputs @ ..] = &arguments[..] else {
        return Err("usage: run-with-glslc PIPELINE.json -O|-O0 REPEAT [NAME=OUTPUT]...".into());
    };
    let output = |text: &String| text.split_once('=').map(|(name, path)| (name.into(), path.into()));
    let request = Request {
        device: Choice::Api(Api::Vulkan),
        outputs: outputs.iter().map(output).collect::<Option<_>>().ok_or("an output is NAME=FILE")?,
        repeat: Some(repeat.parse()?),
        ..Request::default()
    };
    let recompile = |shader: &_| glslc::recompile(shader, level == "-O");
    let report = pipeline::run_with(Path::new(file), &request, &mut |_| {}, &recompile).map_err(|it| it.to_string())?;
    println!("{}", report.to_json());
    Ok(())
}
