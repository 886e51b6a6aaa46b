//! The kernel `main` of a GLSL program, with the arguments that the application has set.

use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;

use super::argument::{Bound, Given};
use super::device::lineage;
use super::executable::Executable;
use super::range::Range;
use super::signature::{Parameter, Signature};
use super::{Commands, Enqueued, Program, Request, launch};
use crate::driver::Query;
use crate::error::{Error, Result, ensure};
use crate::handles::{self, Context, Device};
use crate::registry::{Held, KERNELS, PROGRAMS};

/// What the application's `cl_kernel` stands for.
pub struct Kernel {
    /// At least one. They go first: the driver may tell the application once the program's handle has gone.
    executables: Vec<Arc<Executable>>,
    program: Attachment,
    arguments: Mutex<Vec<Option<Given>>>,
}

/// Keeps a program alive, and from being built again.
struct Attachment {
    program: Arc<Program>,
    held: Held<handles::Program, Arc<Program>>,
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.program.detach_kernel();
    }
}

impl Kernel {
    pub fn new(handle: handles::Program, program: Arc<Program>) -> Result<Kernel> {
        let executables = program.attach_kernel();
        let program = Attachment { program, held: Held::new(&PROGRAMS, handle) };
        ensure!(!executables.is_empty(), CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built");
        let signature = &executables[0].unit.signature;
        let agree = executables.iter().all(|other| other.unit.signature == *signature);
        ensure!(agree, CL_INVALID_KERNEL_DEFINITION, "the builds for the devices have different resources");
        Ok(Kernel { arguments: Mutex::new(vec![None; signature.parameters.len()]), executables, program })
    }

    pub fn duplicate(&self) -> Result<Kernel> {
        let kernel = Kernel::new(self.program(), self.program.program.clone())?;
        *kernel.arguments.lock() = self.arguments.lock().clone();
        Ok(kernel)
    }

    /// The handle is a kernel whose arguments are never set. So an extension that launches it past the layer fails.
    pub fn register(self) -> Result<handles::Kernel> {
        let handle = self.executables[0].usual.new_kernel()?;
        Ok(KERNELS.add(handle.into_handle(), Arc::new(self)))
    }

    pub fn program(&self) -> handles::Program {
        self.program.held.handle
    }

    pub fn signature(&self) -> &Signature {
        &self.executables[0].unit.signature
    }

    pub fn parameter(&self, index: u32) -> Result<&Parameter> {
        let parameters = &self.signature().parameters;
        let reason = || format!("the kernel has {} arguments", parameters.len());
        parameters.get(index as usize).ok_or_else(|| Error::new(CL_INVALID_ARG_INDEX, reason()))
    }

    /// `value` is `None` for a null pointer, and has `size` bytes otherwise.
    pub fn set_argument(&self, index: u32, size: usize, value: impl FnOnce() -> Option<Vec<u8>>) -> Result<()> {
        let parameter = self.parameter(index)?;
        let given = Given::new(parameter, size, value)?;
        Bound::new(parameter, &given, &self.executables[0].target)?;
        self.arguments.lock()[index as usize] = Some(given);
        Ok(())
    }

    fn executable(&self, device: Device) -> Option<&Executable> {
        lineage(device).find_map(|device| self.executables.iter().find(|it| it.target.device == device)).map(|it| &**it)
    }

    /// For a query, in which a null device means the only one.
    pub fn executable_for_query(&self, device: Device) -> Result<&Executable> {
        let only = (self.program.program.devices.len() == 1).then(|| &*self.executables[0]);
        let found = if device == Device::default() { only } else { self.executable(device) };
        found.ok_or_else(|| Error::new(CL_INVALID_DEVICE, "the kernel is not built for this device"))
    }

    /// Checks a launch, and adds it to `commands`.
    pub fn enqueue(&self, request: &Request, commands: Commands) -> Result<Enqueued> {
        let is_ours = commands.queue.get::<Context>(CL_QUEUE_CONTEXT)? == self.program.program.context;
        ensure!(is_ours, CL_INVALID_CONTEXT, "the queue belongs to another context");
        let executable = self.executable(commands.queue.get(CL_QUEUE_DEVICE)?);
        let executable = executable.ok_or_else(|| {
            Error::new(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel is not built for the queue's device")
        })?;

        let given = self.arguments.lock().clone();
        let bind = |(parameter, given): (&Parameter, Option<Given>)| match given {
            None => Err(Error::new(CL_INVALID_KERNEL_ARGS, format!("`{}` is not set", parameter.full_name()))),
            Some(_) if !parameter.usage.used => Ok(Bound::Nothing),
            // Anew: a kernel does not keep its arguments alive, and a handle may now mean another object.
            Some(given) => Bound::new(parameter, &given, &executable.target)
                .map_err(|error| error.with_code(CL_INVALID_KERNEL_ARGS)),
        };
        let arguments: Vec<Bound> = self.signature().parameters.iter().zip(given).map(bind).collect::<Result<_>>()?;
        launch::enqueue(executable, &arguments, Range::new(request, self.signature())?, commands)
    }
}
