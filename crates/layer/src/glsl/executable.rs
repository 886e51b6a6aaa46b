//! A shader on one device: a program of the driver's for each variant that a launch has needed.

use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use texelc::ir::kernel::{self, Argument};
use texelc::passes::lower::Bound;
use texelc::{Images, OpenCl, Tune};

use super::compile::{Unit, run_compiler};
use super::device::Target;
use super::options::EXACT_DIVISION;
use super::range;
use super::signature::{Kind, Parameter};
use super::staging::Scratch;
use crate::chain::next;
use crate::driver::{Owned, Query};
use crate::error::{self, Result, ensure};
use crate::handles::{Kernel, Program, Text};
use crate::trace;

/// It lives as long as the build that made it, or a kernel of that build.
pub struct Executable {
    pub unit: Unit,
    pub target: Target,
    /// The variant that is built with the program. It is the only one, unless the launches differ from the usual.
    pub usual: Arc<Variant>,
    variants: Mutex<FxHashMap<Choices, Arc<Variant>>>,
    pub scratch: Scratch,
}

/// What a launch decides about the kernel's code.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Choices {
    /// Only for the parameters that have something to say.
    resources: Vec<Bound>,
    /// Whether an image has a format that only the driver can read.
    pub needs_native: bool,
    /// Whether the range has an offset, or ends inside a group.
    pub has_window: bool,
}

/// The OpenCL C for one set of [`Choices`], as the driver has built it.
pub struct Variant {
    pub interface: kernel::Kernel,
    /// For each of the interface's arguments.
    pub origins: Vec<Origin>,
    program: Owned<Program>,
    /// A kernel holds arguments, so each launch that is under way needs its own.
    idle: Mutex<Vec<Owned<Kernel>>>,
}

/// Where an argument of the lowered kernel comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// The application's argument of this index, or a fact about it.
    Parameter(usize),
    /// [`range::Range::window`]
    Window,
    /// The number of groups.
    Groups,
}

impl Choices {
    /// `bound` has what the argument decides. The build options add the rest.
    pub fn bind(&mut self, parameter: &Parameter, mut bound: Bound) {
        if let Kind::Image { sampler, .. } = parameter.kind {
            bound.sampler = sampler;
        }
        if bound != Bound::default() && parameter.usage.used {
            self.resources.push(Bound { name: parameter.name.clone(), element: parameter.element, ..bound });
        }
    }
}

impl Executable {
    pub fn new(unit: Unit, target: Target) -> Result<Executable> {
        let mut choices = Choices::default();
        unit.signature.parameters.iter().for_each(|parameter| choices.bind(parameter, Bound::default()));
        let usual = Arc::new(Variant::build(&unit, &target, &choices)?);
        let variants = Mutex::new(FxHashMap::from_iter([(choices, usual.clone())]));
        Ok(Executable { unit, target, usual, variants, scratch: Scratch::default() })
    }

    /// Builds it if no launch has needed it before.
    pub fn variant(&self, choices: Choices) -> Result<Arc<Variant>> {
        if let Some(variant) = self.variants.lock().get(&choices) {
            return Ok(variant.clone());
        }
        // Unlocked, so that other threads go on launching what is built.
        let variant = Arc::new(Variant::build(&self.unit, &self.target, &choices)?);
        Ok(self.variants.lock().entry(choices).or_insert(variant).clone())
    }
}

impl Variant {
    fn build(unit: &Unit, target: &Target, choices: &Choices) -> Result<Variant> {
        let OpenCl { source, kernel: interface } = run_compiler("write OpenCL C", || {
            let mut shader = unit.shader.clone();
            if choices.has_window {
                shader.run_pass(|module| Ok(range::confine(module, unit.signature.sees_groups)))?;
            }
            let (images, tune) = match choices.needs_native {
                true => (Images::Native, Some(Tune::Portable)),
                false => (unit.options.images, unit.options.tune),
            };
            Ok(target.answers.compile(shader, &choices.resources, images, tune, texelc_host::Home::NativeImages)?)
        })?;
        target.check(&interface)?;

        let origin = |argument: &Argument| match &argument.resource {
            Some(resource) => unit.signature.index_of(resource).map_or(Origin::Window, Origin::Parameter),
            None => Origin::Groups,
        };
        let origins = interface.arguments.iter().map(origin).collect();
        let division = if unit.options.divides_exactly { EXACT_DIVISION } else { "" };
        let program =
            build_program(target, &source, &format!("{} {division}", target.answers.build_options(&interface)))?;
        let variant = Variant { interface, origins, program, idle: Mutex::default() };

        // Registers may hold a kernel to fewer than the device's limit.
        let most: usize = variant.with_kernel(|kernel| (kernel, target.device).get(CL_KERNEL_WORK_GROUP_SIZE))?;
        let fits = variant.interface.local_size.iter().product::<u32>() as usize <= most;
        ensure!(fits, CL_BUILD_PROGRAM_FAILURE, "the device runs this shader in groups of at most {most} invocations");
        Ok(variant)
    }

    pub fn new_kernel(&self) -> Result<Owned<Kernel>> {
        let name = CString::new(kernel::Kernel::NAME).expect("a plain name");
        // SAFETY: the name outlives the call.
        Owned::create("clCreateKernel", |code| unsafe { next().clCreateKernel(*self.program, Text::new(&name), code) })
    }

    /// Lends a kernel that nobody else is using. No lock is held meanwhile: a driver may run callbacks in any call.
    pub fn with_kernel<T>(&self, work: impl FnOnce(Kernel) -> Result<T>) -> Result<T> {
        let idle = self.idle.lock().pop();
        let kernel = idle.map_or_else(|| self.new_kernel(), Ok)?;
        let result = work(*kernel);
        self.idle.lock().push(kernel);
        result
    }
}

fn build_program(target: &Target, source: &str, options: &str) -> Result<Owned<Program>> {
    let _span = trace::span("build OpenCL C");
    let program = Owned::from_source(target.context, source.as_bytes())?;
    let options = CString::new(options.trim_end()).expect("plain options");
    // SAFETY: one device, options that outlive the call, and no callback.
    let code =
        unsafe { next().clBuildProgram(*program, 1, &target.device, Text::new(&options), None, ptr::null_mut()) };
    let log = || (*program, target.device).text(CL_PROGRAM_BUILD_LOG).unwrap_or_default();
    ensure!(code == CL_SUCCESS, code, "the driver refuses the shader's OpenCL C ({}):\n{}", error::name(code), log());
    Ok(program)
}
