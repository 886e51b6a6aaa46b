//! From files to files: one shader, or a JSON pipeline of several, with defaults for all that is not said.
//!
//! This is `texelc run` as a function.

mod contents;
mod description;
mod execute;
mod plan;
mod schedule;
pub mod spelling;

use std::path::{Path, PathBuf};
use std::time::Duration;

use texelc::Diagnostics;

use crate::{Choice, DeviceInfo, Format, Number, Options, ProgramOptions, Result, Sampler, Shader};

/// What to run on, and where the results go. It overrides what a pipeline file says.
///
/// A name is that of a pipeline's resource, or one that [`crate::Dispatch`] takes.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub options: Options,
    pub program: ProgramOptions,
    pub device: Choice,
    /// The first image among them gives its size and format to those that have none.
    pub inputs: Vec<(String, PathBuf)>,
    pub outputs: Vec<(String, PathBuf)>,
    /// A buffer's is in bytes.
    pub sizes: Vec<(String, [u32; 3])>,
    pub samples: Vec<(String, u32)>,
    pub formats: Vec<(String, Format)>,
    pub samplers: Vec<(String, Sampler)>,
    /// Uniforms, push constants and specialization constants.
    pub values: Vec<(String, Vec<Number>)>,
    /// Only for a single pass. The default covers its first output.
    pub groups: Option<[u32; 3]>,
    /// How often to run everything, each time on what the last left. The default is once.
    pub repeat: Option<u32>,
}

/// What happens during a run.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The result depends on this file, which may turn out to be missing or at fault.
    Reads(&'a Path),
    /// About a shader's text, or what checking has found beside the [`crate::Error::Faults`] that end the run.
    Warns(&'a Diagnostics),
    /// With the faster devices that would not do, and why.
    Chose { device: &'a DeviceInfo, passed_over: &'a [String] },
    /// Counted in dispatches.
    Progress { done: usize, total: usize },
}

#[derive(Clone, Debug)]
pub struct Report {
    pub device: DeviceInfo,
    /// The time in kernels, for each repetition.
    pub times: Vec<Duration>,
}

impl Report {
    /// `{"device": "...", "kernel_ms": [...]}`, on one line.
    pub fn to_json(&self) -> String {
        let times: Vec<f64> = self.times.iter().map(|time| time.as_nanos() as f64 / 1e6).collect();
        serde_json::json!({ "device": self.device.to_string(), "kernel_ms": times }).to_string()
    }
}

/// Runs a shader, or a pipeline if `path` ends in `.json`. No output file changes unless all of it succeeds.
pub fn run(path: &Path, request: &Request, notify: &mut dyn FnMut(Event)) -> Result<Report> {
    run_with(path, request, notify, &Shader::clone)
}

/// Like [`run`], but each pass runs what `replace` makes of its shader, as with [`Shader::with_spirv`].
///
/// # Panics
/// If a replacement has other resources.
pub fn run_with(
    path: &Path,
    request: &Request,
    notify: &mut dyn FnMut(Event),
    replace: &dyn Fn(&Shader) -> Shader,
) -> Result<Report> {
    notify(Event::Reads(path));
    request.inputs.iter().for_each(|(_, input)| notify(Event::Reads(input)));
    let mut plan = plan::Plan::new(description::Description::of(path)?, request, notify)?;
    for pass in &mut plan.passes {
        let replacement = replace(&pass.shader);
        assert!(replacement.reflection().resources == pass.shader.reflection().resources, "the same resources");
        pass.shader = replacement;
    }
    let contents = contents::load(&plan)?;
    let schedule = schedule::Schedule::new(&plan, &contents, request.repeat.unwrap_or(1))?;
    execute::execute(&plan, contents, &schedule, request, notify)
}
