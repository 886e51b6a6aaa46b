//! The `opencl` device.

mod memory;
mod native;
mod program;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, Device};
use opencl3::error_codes::{ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::event::Event;
use opencl3::platform::{Platform, get_platforms};
use parking_lot::Mutex;
use texelc::reflect::Feature;

use crate::backend::{Adapter, Backend, BufferObject, ImageObject, Job, ProgramObject};
use crate::cache::SharedBuilds;
use crate::{Api, DeviceInfo, Error, Hardware, ImageInfo, Limits, ProgramOptions, Result, Shader};

pub(crate) fn adapters() -> Result<Vec<Adapter>, String> {
    // While one thread initialises PoCL, it tells the others that it has no devices.
    static INITIALISING: Mutex<()> = Mutex::new(());
    let _alone = INITIALISING.lock();

    let platforms = get_platforms().map_err(|error| match error.0 {
        DLOPEN_RUNTIME_LOAD_FAILED => "the OpenCL loader is not installed".to_owned(),
        _ => format!("no driver is installed ({error})"),
    })?;
    let mut adapters = Vec::new();
    for platform in platforms {
        for device in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default().into_iter().map(Device::new) {
            if let Ok(Some(info)) = describe(platform, device, adapters.len()) {
                let opened = info.clone();
                adapters.push(Adapter { info, open: Box::new(move || open(device, &opened)) });
            }
        }
    }
    Ok(adapters)
}

/// `None` for a device that cannot run our kernels, which need OpenCL 1.2 and the byte order of files.
fn describe(platform: Platform, device: Device, index: usize) -> Result<Option<DeviceInfo>, ClError> {
    let version = device.version()?;
    let is_too_old = ["OpenCL 1.0", "OpenCL 1.1"].iter().any(|old| version.starts_with(old));
    if is_too_old || !device.available()? || !device.compiler_available()? || !device.endian_little()? {
        return Ok(None);
    }
    let extensions = device.extensions()?;
    let has = |extension| extensions.split_whitespace().any(|name| name == extension);
    let has_wide_atomics = has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics");
    let has_wide_integers = device.profile()? == "FULL_PROFILE" || has("cles_khr_int64");
    let features = [
        (Feature::BufferReferences, false),
        (Feature::Float64, has("cl_khr_fp64")),
        (Feature::Int64, has_wide_integers),
        (Feature::Int64Images, has_wide_integers),
        (Feature::Int64Atomics, has_wide_atomics),
        (Feature::ImageInt64Atomics, has_wide_atomics),
    ];
    let hardware = match (device.dev_type()? & CL_DEVICE_TYPE_CPU != 0, device.host_unified_memory().unwrap_or(false)) {
        (true, _) => Hardware::Cpu,
        (false, true) => Hardware::IntegratedGpu,
        (false, false) => Hardware::DiscreteGpu,
    };
    let narrow = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
    let group_size = device.max_work_item_sizes()?;
    let limits = Limits {
        group_size: std::array::from_fn(|axis| group_size.get(axis).map_or(1, |&size| narrow(size))),
        group_invocations: narrow(device.max_work_group_size()?),
        shared_bytes: device.local_mem_size()?,
        groups: [i32::MAX as u32; 3],
        resource_bytes: device.max_mem_alloc_size()?.min(texelc::limits::RESOURCE_BYTES),
        memory_bytes: device.global_mem_size()?,
    };
    Ok(Some(DeviceInfo {
        api: Api::OpenCl,
        index,
        name: device.name()?,
        driver: format!("{} {}", platform.name()?, device.driver_version()?),
        hardware,
        limits,
        lacks: features.into_iter().filter_map(|(feature, has)| (!has).then_some(feature)).collect::<BTreeSet<_>>(),
    }))
}

/// What every object of one device holds.
struct Driver {
    /// In order. Whoever holds it may also lock any memory or kernel.
    queue: Mutex<CommandQueue>,
    builds: SharedBuilds<String, program::Built>,
    native: native::Abilities,
    answers: texelc_host::Answers,
    context: Context,
}

fn open(device: Device, info: &DeviceInfo) -> Result<Box<dyn Backend>> {
    let context = Context::from_device(&device).map_err(Error::driver("make a context"))?;
    #[allow(deprecated, reason = "its replacement is not in OpenCL 1.2")]
    let queue =
        CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE).map_err(Error::driver("make a queue"))?;
    let native = native::Abilities::of(device, &context).map_err(Error::driver("describe its images"))?;
    let answers = native::answers(device, &context, info).map_err(Error::driver("describe a device"))?;
    Ok(Box::new(Arc::new(Driver {
        queue: Mutex::new(queue),
        builds: SharedBuilds::default(),
        native,
        answers,
        context,
    })))
}

impl Backend for Arc<Driver> {
    fn buffer(&self, bytes: u64) -> Result<Box<dyn BufferObject>> {
        Ok(Box::new(memory::Buffer::new(self, bytes)?))
    }

    fn image(&self, info: ImageInfo) -> Result<Box<dyn ImageObject>> {
        Ok(Box::new(memory::Image::new(self, info)?))
    }

    fn program(&self, shader: &Shader, options: ProgramOptions) -> Result<Box<dyn ProgramObject>> {
        Ok(Box::new(program::Program::new(self, shader, options)))
    }

    fn run(&self, jobs: &[&Job]) -> Result<Vec<Duration>> {
        let queue = self.queue.lock();
        let events: Result<Vec<Event>, ClError> = jobs.iter().map(|job| program::enqueue(&queue, job)).collect();
        // Even after a failure, since the jobs' memory may be freed on return.
        let finished = queue.finish();
        let time = |event: &Event| {
            event.wait()?;
            Ok(Duration::from_nanos(event.profiling_command_end()?.saturating_sub(event.profiling_command_start()?)))
        };
        finished.and(events).and_then(|events| events.iter().map(time).collect()).map_err(Error::driver("run a kernel"))
    }
}
