//! From files to files: one shader, or a JSON pipeline of several, with defaults for all that is not said.
//!
//! This is `texelc run` as a function.
//!
//! ```
//! use texelc_runtime::pipeline::{self, Request};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (shader, output) = (folder.path().join("count.comp"), folder.path().join("numbers.bin"));
//! std::fs::write(&shader, "#version 460
//!     layout(local_size_x = 2) in;
//!     buffer Out { uint numbers[2]; };
//!     void main() { numbers[gl_LocalInvocationIndex] = gl_LocalInvocationIndex + 7; }")?;
//!
//! let request = Request { outputs: vec![("Out".into(), output.clone())], device: "cpu".parse()?, ..Request::default() };
//! let report = pipeline::run(&shader, &request, &mut |_event| {})?;
//! assert_eq!(report.times.len(), 1);
//! assert_eq!(std::fs::read(&output)?, [7, 0, 0, 0, 8, 0, 0, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod contents;
mod description;
mod execute;
mod plan;
mod schedule;
pub mod spelling;

use std::path::{Path, PathBuf};
use std::time::Duration;

use texelc::Diagnostics;

use crate::{Choice, DeviceInfo, Error, Format, Number, Options, ProgramOptions, Result, Sampler, Shader};

/// What to run on, and where the results go. It overrides what a pipeline file says.
///
/// A name is that of a pipeline's resource, or one that [`crate::Dispatch`] takes.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// How to compile the shaders. Unless `includes` is a callback, they may include the files beside them.
    pub options: Options,
    /// The form of the kernels, and whether to check them.
    pub program: ProgramOptions,
    /// Where to run. Checking takes the `cpu` device whatever this says.
    pub device: Choice,
    /// The file that each resource starts with. The first image among them gives its size and format to those that have none.
    pub inputs: Vec<(String, PathBuf)>,
    /// The file that each resource is saved to after the run.
    pub outputs: Vec<(String, PathBuf)>,
    /// The sizes of images in texels, and of buffers in bytes.
    pub sizes: Vec<(String, [u32; 3])>,
    /// The samples of multisample images.
    pub samples: Vec<(String, u32)>,
    /// The formats of textures, and of images that declare none.
    pub formats: Vec<(String, Format)>,
    /// How textures are filtered.
    pub samplers: Vec<(String, Sampler)>,
    /// Uniforms, push constants and specialization constants.
    pub values: Vec<(String, Vec<Number>)>,
    /// The size of the dispatch, if there is a single pass. The default covers its first output.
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
    /// A device has taken the work.
    Chose {
        /// The fastest that could.
        device: &'a DeviceInfo,
        /// The faster devices that would not do, each with the reason.
        passed_over: &'a [String],
    },
    /// The work goes on. The last of these events comes before the outputs are saved.
    Progress {
        /// The dispatches that are complete.
        done: usize,
        /// The dispatches of all repetitions.
        total: usize,
    },
}

/// What a run that succeeded has to tell.
#[derive(Clone, Debug)]
pub struct Report {
    /// Where it ran.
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
    plan_and_execute(path, request, notify, replace).map_err(|error| name_pipeline(path, error))
}

fn plan_and_execute(
    path: &Path,
    request: &Request,
    notify: &mut dyn FnMut(Event),
    replace: &dyn Fn(&Shader) -> Shader,
) -> Result<Report> {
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

/// Puts the path of a pipeline file before a fault in what it asks for.
fn name_pipeline(path: &Path, error: Error) -> Error {
    let lacks_path = match &error {
        Error::Binding { .. } | Error::Invalid(_) | Error::TooLarge { .. } => true,
        Error::UnknownName { place, .. } => Path::new(place) != path,
        _ => false,
    };
    if lacks_path && description::is_pipeline(path) { Error::file(path, error) } else { error }
}
