//! A shader on a device.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use texelc::{Diagnostics, Images, Tune};

use crate::backend::ProgramObject;
use crate::{Api, Device, Dispatch, Error, Result, Shader};

/// How a shader becomes a kernel. The default is what suits the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProgramOptions {
    /// The form of images in OpenCL C.
    pub images: Images,
    /// The form of the OpenCL kernel. By default it is widened on a CPU, if it can be.
    pub tune: Option<Tune>,
    /// Whether runs look for the shader's faults: see [`Program::findings`]. Only the `cpu` device can.
    pub check: bool,
}

/// A shader on a device. It builds a kernel for each combination of formats and samplers that is bound, once.
#[derive(Clone)]
pub struct Program(Arc<Shared>);

struct Shared {
    object: Box<dyn ProgramObject>,
    shader: Shader,
    device: Device,
}

impl Program {
    pub(crate) fn new(device: &Device, shader: &Shader, options: ProgramOptions) -> Result<Program> {
        device.info().check(shader)?;
        if options.check && device.info().api != Api::Cpu {
            return Err(Error::Unsupported("the checker, which is the `cpu` device's".into()));
        }
        let object = device.backend().program(shader, options)?;
        Ok(Program(Arc::new(Shared { object, shader: shader.clone(), device: device.clone() })))
    }

    /// The shader that it runs, with its reflection.
    pub fn shader(&self) -> &Shader {
        &self.0.shader
    }

    /// The device that made it, which is the only one that runs it.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// A dispatch of one group, with nothing bound yet.
    pub fn call(&self) -> Dispatch {
        Dispatch::new(self)
    }

    /// What [`ProgramOptions::check`] has found in all runs so far. Data races, reads of unset shared memory and
    /// divergent barriers are errors, and accesses out of range are warnings.
    ///
    /// ```
    /// use texelc_runtime::{Api, Choice, Device, Options, ProgramOptions, Shader, Source};
    ///
    /// let text = "#version 460
    ///     layout(local_size_x = 2) in;
    ///     buffer Out { uint last; };
    ///     void main() { last = gl_LocalInvocationIndex; }";
    /// let shader = Shader::new(Source::new("race.comp", text), &Options::default())?;
    /// let device = Device::open(&Choice::Api(Api::Cpu))?;
    /// let program = device.program_with(&shader, ProgramOptions { check: true, ..Default::default() })?;
    /// device.queue().dispatch(&program.call().bind("Out", &device.buffer(4)?)?).run()?;
    /// assert!(program.findings().to_string().contains("data race on byte 0 of `Out`"));
    /// # Ok::<(), texelc_runtime::Error>(())
    /// ```
    pub fn findings(&self) -> Diagnostics {
        self.shader().warnings().about_same_source(self.object().findings())
    }

    pub(crate) fn object(&self) -> &dyn ProgramObject {
        &*self.0.object
    }
}

/// Programs by name, so that no part of an application compiles or builds one again.
pub struct Registry {
    device: Device,
    programs: Mutex<FxHashMap<String, Program>>,
}

impl Registry {
    /// An empty registry, whose programs will be on this device.
    pub fn new(device: &Device) -> Registry {
        Registry { device: device.clone(), programs: Mutex::default() }
    }

    /// The program of this name, if there is one.
    pub fn get(&self, name: &str) -> Option<Program> {
        self.programs.lock().get(name).cloned()
    }

    /// The program of this name. `shader` is called only if there is none yet.
    pub fn get_or_insert(&self, name: &str, shader: impl FnOnce() -> Result<Shader>) -> Result<Program> {
        if let Some(program) = self.get(name) {
            return Ok(program);
        }
        let program = self.device.program(&shader()?)?;
        Ok(self.programs.lock().entry(name.to_owned()).or_insert(program).clone())
    }

    /// Forgets a program, as when its source has changed. Handles to it stay valid.
    pub fn remove(&self, name: &str) -> Option<Program> {
        self.programs.lock().remove(name)
    }
}
