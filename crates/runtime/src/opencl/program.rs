//! Building kernels for what is bound, and launching them.

use std::any::Any;
use std::ptr;
use std::sync::Arc;

use opencl3::command_queue::CommandQueue;
use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::kernel::set_kernel_arg;
use parking_lot::Mutex;
use texelc::OpenCl;
use texelc::passes::lower;
use texelc::reflect::Resource;
use texelc_host::Home;
use texelc_ir::kernel::{ArgumentKind, ImageForm, Kernel};

use super::{Driver, memory};
use crate::arguments::Arguments;
use crate::backend::{Job, ProgramObject, downcast};
use crate::lowering::Variants;
use crate::slot::Slot;
use crate::{Dimension, Error, Image, ProgramOptions, Result, Shader, host_memory, lowering};

pub(super) struct Program {
    shader: Shader,
    options: ProgramOptions,
    variants: Variants<Variant>,
    driver: Arc<Driver>,
}

/// A kernel that the driver has built. Its arguments are set anew for each launch.
pub(super) struct Built(Mutex<opencl3::kernel::Kernel>);

/// The program for one combination of formats and samplers.
struct Variant {
    built: Arc<Built>,
    kernel: Kernel,
    /// For each of the kernel's arguments.
    slots: Vec<Option<Slot>>,
}

impl Program {
    pub fn new(driver: &Arc<Driver>, shader: &Shader, options: ProgramOptions) -> Program {
        Program { shader: shader.clone(), options, variants: Variants::default(), driver: driver.clone() }
    }

    fn build(&self, resources: &[lower::Bound]) -> Result<Variant> {
        let ProgramOptions { images, tune, .. } = self.options;
        let OpenCl { source, kernel } =
            self.driver.answers.compile(self.shader.to_compiled(), resources, images, tune, Home::Buffers)?;
        let context = &self.driver.context;
        let built = self.driver.builds.get_or_build(source, |source| {
            host_memory::check_room_to_build(source.len())?;
            let options = self.driver.answers.build_options(&kernel);
            let program = opencl3::program::Program::create_and_build_from_source(context, source, &options)
                .map_err(|log| Error::Build { log })?;
            let entry =
                opencl3::kernel::Kernel::create(&program, Kernel::NAME).map_err(Error::driver("make a kernel"))?;
            Ok(Built(Mutex::new(entry)))
        })?;
        self.check_limits(&built.0.lock(), &kernel)?;
        Ok(Variant { built, slots: lowering::slots(&self.shader, &kernel), kernel })
    }

    /// What only the built kernel tells. Asking now lets another device be chosen, and PoCL would abort at the launch.
    fn check_limits(&self, entry: &opencl3::kernel::Kernel, kernel: &Kernel) -> Result<()> {
        let (device, failed) = (Device::new(self.driver.context.default_device()), Error::driver("describe a kernel"));
        // NVIDIA's driver says 256 of every kernel, and fits the registers to the size that the kernel requires.
        if !self.driver.answers.is_nvidia() {
            let limit = entry.get_work_group_size(device.id()).map_err(&failed)? as u64;
            let invocations: u32 = kernel.local_size.iter().product();
            Error::check_limit("a group of this kernel", invocations, "invocations", limit)?;
        }
        let shared = entry.get_local_mem_size(device.id()).map_err(&failed)?;
        Error::check_limit("the kernel", shared, "bytes of local memory", device.local_mem_size().map_err(failed)?)
    }
}

impl ProgramObject for Program {
    fn prepare(&self, arguments: &Arguments) -> Result<Box<dyn Any + Send + Sync>> {
        let (native, answers) = (&self.driver.native, &self.driver.answers);
        let images = arguments.memory.keys().map(|&slot| self.shader.resource(slot)).filter(|it| it.image().is_some());
        let takes_all = native.takes_arguments(images.map(|image| image.usage));
        let has_native_form = |resource: &Resource, image: &Image| {
            // NVIDIA's driver refuses every copy between a buffer and a 1D array.
            let is_array_1d = image.info().shape.dimension == Dimension::D1 && image.info().shape.arrayed;
            takes_all && native.holds(image.info(), resource.usage) && !(is_array_1d && answers.is_nvidia())
        };
        let resources = lowering::bound_resources(&self.shader, arguments, has_native_form);
        Ok(Box::new(self.variants.get_or_build(resources, |resources| self.build(resources))?))
    }
}

pub(super) fn enqueue(queue: &CommandQueue, job: &Job) -> Result<Event, ClError> {
    let Variant { built, kernel, slots } = &**downcast::<Arc<Variant>>(&*job.prepared);
    let entry = built.0.lock();
    for (index, (argument, slot)) in kernel.arguments.iter().zip(slots).enumerate() {
        let value = argument_bytes(queue, job, &argument.kind, *slot)?;
        // SAFETY: the value has the type that the kernel's own argument list gives, and the job keeps its memory alive.
        unsafe { set_kernel_arg(entry.get(), index as u32, value.len(), value.as_ptr().cast()) }?;
    }
    // Only now, since acquiring a whole image takes its levels to be unchanged from then on.
    for (argument, slot) in kernel.arguments.iter().zip(slots) {
        if let (ArgumentKind::Image { form, usage, .. }, &Some(slot)) = (&argument.kind, slot)
            && usage.writes
        {
            let image = job.arguments.image(slot);
            downcast::<memory::Image>(image.object())
                .mark_written(image.levels().start, matches!(form, ImageForm::Native(_)));
        }
    }

    let (global, local) = texelc_host::work_sizes(kernel, job.groups);
    // SAFETY: all arguments are set, and the kernel checks every access against the sizes among them.
    unsafe { queue.enqueue_nd_range_kernel(entry.get(), 3, ptr::null(), global.as_ptr(), local.as_ptr(), &[]) }
}

fn argument_bytes(
    queue: &CommandQueue,
    job: &Job,
    kind: &ArgumentKind,
    slot: Option<Slot>,
) -> Result<Vec<u8>, ClError> {
    if let Some(words) = lowering::hidden_argument(job, kind, slot) {
        let count = if *kind == ArgumentKind::BufferSize { 1 } else { 4 };
        return Ok(words[..count].iter().flat_map(|word| word.to_ne_bytes()).collect());
    }
    let slot = slot.expect("what is not hidden has a resource");
    let (buffer, image) = (|| job.arguments.buffer(slot), || job.arguments.image(slot));
    let handle = |memory: opencl3::types::cl_mem| memory.expose_provenance().to_ne_bytes().to_vec();
    Ok(match *kind {
        ArgumentKind::Buffer { .. } => handle(downcast::<memory::Buffer>(buffer().object()).handle()),
        ArgumentKind::Image { form, .. } => {
            let is_native = matches!(form, ImageForm::Native(_));
            handle(downcast::<memory::Image>(image().object()).acquire(queue, image().levels(), is_native)?)
        }
        ArgumentKind::PushConstants { bytes } => {
            let mut padded = job.arguments.push_constants.clone();
            padded.resize(bytes as usize, 0);
            padded
        }
        ArgumentKind::BufferSize | ArgumentKind::ImageExtent | ArgumentKind::GroupCount => unreachable!("hidden"),
    })
}
