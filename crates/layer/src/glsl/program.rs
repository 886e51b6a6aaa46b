//! A GLSL program, and the state of its build on each device.

use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;
use texelc::Source;

use super::compile::Unit;
use super::device::{Target, lineage};
use super::executable::Executable;
use super::{Binary, BuildOptions};
use crate::driver::{Owned, Query};
use crate::error::{Error, Result, ensure};
use crate::handles::{self, Context, Device};
use crate::registry::PROGRAMS;

/// What the application's `cl_program` stands for.
pub struct Program {
    pub context: Context,
    pub devices: Vec<Device>,
    origin: Origin,
    state: Mutex<State>,
}

enum Origin {
    Source(Vec<u8>),
    Binaries,
    Link,
}

struct State {
    /// For each device.
    builds: Vec<Build>,
    /// While there are any, it cannot be built again.
    kernels: usize,
}

/// The outcome of the latest build, compilation or link for one device.
#[derive(Clone)]
pub struct Build {
    pub status: cl_build_status,
    pub options: String,
    pub log: String,
    pub binary: Option<Arc<Binary>>,
    pub(super) executable: Option<Arc<Executable>>,
}

/// Which of the application's calls is building.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Build,
    Compile { headers: &'a [Source] },
    Link { creates_library: bool },
}

impl Program {
    pub fn from_source(context: Context, source: Vec<u8>) -> Result<handles::Program> {
        let handle = Owned::from_source(context, &source)?;
        let devices = handle.list(CL_PROGRAM_DEVICES)?.into_iter().map(|device| (device, None)).collect();
        Ok(Program::register(handle, context, devices, Origin::Source(source)))
    }

    pub fn from_binaries(context: Context, devices: &[Device], binaries: Vec<Binary>) -> Result<handles::Program> {
        let (handle, devices) = blank(context, devices)?;
        let builds = devices.into_iter().zip(binaries).map(|(device, binary)| (device, Some(Arc::new(binary))));
        Ok(Program::register(handle, context, builds.collect(), Origin::Binaries))
    }

    /// The program that [`Step::Link`] makes of a compiled one.
    pub fn for_link(context: Context, devices: &[Device], input: &Program) -> Result<handles::Program> {
        let (handle, devices) = blank(context, devices)?;
        ensure!(input.context == context, CL_INVALID_CONTEXT, "the input belongs to another context");
        let object =
            |device| input.build_for(device).ok()?.binary.filter(|it| it.kind != CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
        let builds: Vec<_> = devices.into_iter().map(|device| (device, object(device))).collect();
        let is_compiled = builds.iter().any(|(_, binary)| binary.is_some());
        ensure!(is_compiled, CL_INVALID_OPERATION, "the input is no compiled object or library");
        Ok(Program::register(handle, context, builds, Origin::Link))
    }

    /// `handle` is never built. It stands for the program, and answers for its reference count and its context.
    fn register(
        handle: Owned<handles::Program>,
        context: Context,
        builds: Vec<(Device, Option<Arc<Binary>>)>,
        origin: Origin,
    ) -> handles::Program {
        let (devices, builds) = builds.into_iter().map(|(device, binary)| (device, Build::none(binary))).unzip();
        let program = Program { context, devices, origin, state: Mutex::new(State { builds, kernels: 0 }) };
        PROGRAMS.add(handle.into_handle(), Arc::new(program))
    }

    /// Empty unless the program was made from source.
    pub fn source(&self) -> &[u8] {
        if let Origin::Source(source) = &self.origin { source } else { &[] }
    }

    pub fn build_for(&self, device: Device) -> Result<Build> {
        let index = position(&self.devices, device)?;
        Ok(self.state.lock().builds[index].clone())
    }

    pub fn builds(&self) -> Vec<Build> {
        self.state.lock().builds.clone()
    }

    pub fn is_executable(&self) -> bool {
        self.state.lock().builds.iter().any(|build| build.executable.is_some())
    }

    /// Counts one more kernel, and gives the executable of each device that has one.
    pub(super) fn attach_kernel(&self) -> Vec<Arc<Executable>> {
        let mut state = self.state.lock();
        state.kernels += 1;
        state.builds.iter().filter_map(|build| build.executable.clone()).collect()
    }

    pub(super) fn detach_kernel(&self) {
        self.state.lock().kernels -= 1;
    }

    /// Fails if the step cannot begin. Otherwise it gives the outcome, which the builds record too.
    pub fn run(&self, step: Step, devices: &[Device], options: &str) -> Result<Result<()>> {
        let mut outcome = Ok(());
        for (index, binary) in self.begin(step, devices)? {
            let built = self.run_on(self.devices[index], step, binary.as_deref(), options).unwrap_or_else(|error| {
                let (log, is_loaded) = (error.build_log(), matches!(self.origin, Origin::Binaries));
                let code = step.error_code(error.code);
                outcome = Err(error.with_code(code));
                Build { status: CL_BUILD_ERROR, log, ..Build::none(binary.filter(|_| is_loaded)) }
            });
            let _earlier = self.replace(index, Build { options: options.to_owned(), ..built });
        }
        Ok(outcome)
    }

    /// Records a link that has failed before it began.
    pub fn fail(&self, error: &Error, options: &str) {
        let failed =
            Build { status: CL_BUILD_ERROR, options: options.into(), log: error.build_log(), ..Build::none(None) };
        self.state.lock().builds.fill(failed);
    }

    /// Gives the earlier build back, to be released without the lock.
    fn replace(&self, index: usize, build: Build) -> Build {
        std::mem::replace(&mut self.state.lock().builds[index], build)
    }

    /// Marks the devices' builds as under way, and gives the index and the binary of each.
    fn begin(&self, step: Step, devices: &[Device]) -> Result<Vec<(usize, Option<Arc<Binary>>)>> {
        let chosen: Vec<usize> =
            devices.iter().map(|&device| position(&self.devices, device)).collect::<Result<_>>()?;
        let is_possible = matches!(
            (step, &self.origin),
            (_, Origin::Source(_)) | (Step::Build, Origin::Binaries) | (Step::Link { .. }, Origin::Link)
        );
        ensure!(is_possible, CL_INVALID_OPERATION, "the program has no source");

        let mut state = self.state.lock();
        ensure!(state.kernels == 0, CL_INVALID_OPERATION, "the program has kernels");
        let has_input = |build: &Build| build.binary.is_some() || matches!(self.origin, Origin::Source(_));
        let builds = state.builds.iter_mut().enumerate();
        let builds: Vec<_> =
            builds.filter(|(index, build)| (chosen.is_empty() || chosen.contains(index)) && has_input(build)).collect();
        let is_idle = builds.iter().all(|(_, build)| build.status != CL_BUILD_IN_PROGRESS);
        ensure!(is_idle, CL_INVALID_OPERATION, "another thread is building the program");
        let start = |(index, build): (usize, &mut Build)| {
            build.status = CL_BUILD_IN_PROGRESS;
            (index, build.binary.clone())
        };
        Ok(builds.into_iter().map(start).collect())
    }

    fn run_on(&self, device: Device, step: Step, loaded: Option<&Binary>, options: &str) -> Result<Build> {
        let parse = || BuildOptions::parse(options).map_err(|fault| Error::new(CL_INVALID_BUILD_OPTIONS, fault));
        // A binary brings its own options. Those of the call only have to be valid.
        let (unit, options) = match (loaded.filter(|_| self.source().is_empty()), step) {
            (Some(binary), Step::Build) => (parse().and_then(|_| Unit::from_binary(binary))?, &*binary.options),
            (Some(binary), _) => (Unit::from_binary(binary)?, &*binary.options),
            (None, Step::Compile { headers }) => (Unit::from_source(self.source(), parse()?, headers)?, options),
            (None, _) => (Unit::from_source(self.source(), parse()?, &[])?, options),
        };
        let kind = match step {
            Step::Compile { .. } => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Step::Link { creates_library: true } => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            _ => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        };
        let binary = Binary { kind, text: unit.preprocessed.clone(), options: options.to_owned() };
        let log = unit.shader.warnings.to_string();
        let executable = match kind {
            CL_PROGRAM_BINARY_TYPE_EXECUTABLE => Some(Executable::new(unit, Target::new(self.context, device)?)?),
            _ => None,
        };
        let executable = executable.map(Arc::new);
        Ok(Build { status: CL_BUILD_SUCCESS, log, executable, ..Build::none(Some(Arc::new(binary))) })
    }
}

impl Build {
    fn none(binary: Option<Arc<Binary>>) -> Build {
        Build { status: CL_BUILD_NONE, options: String::new(), log: String::new(), binary, executable: None }
    }
}

impl Step<'_> {
    /// This step's code for what `clBuildProgram` would call `code`.
    fn error_code(self, code: i32) -> i32 {
        match (self, code) {
            (Step::Compile { .. }, CL_BUILD_PROGRAM_FAILURE) => CL_COMPILE_PROGRAM_FAILURE,
            (Step::Compile { .. }, CL_INVALID_BUILD_OPTIONS) => CL_INVALID_COMPILER_OPTIONS,
            (Step::Link { .. }, _) => CL_LINK_PROGRAM_FAILURE,
            _ => code,
        }
    }
}

fn position(devices: &[Device], device: Device) -> Result<usize> {
    let found = lineage(device).find_map(|device| devices.iter().position(|&own| own == device));
    found.ok_or_else(|| Error::new(CL_INVALID_DEVICE, "the device is not one of the program's"))
}

/// A handle for a program without source, and its devices: those that are `wanted`, or else all of the context's.
fn blank(context: Context, wanted: &[Device]) -> Result<(Owned<handles::Program>, Vec<Device>)> {
    let handle = Owned::from_source(context, b"\n")?;
    let all = handle.list(CL_PROGRAM_DEVICES)?;
    wanted.iter().try_for_each(|&device| position(&all, device).map(drop))?;
    Ok((handle, if wanted.is_empty() { all } else { wanted.to_vec() }))
}
