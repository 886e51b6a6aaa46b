//! The instance, the device with its queue, and handles that destroy themselves.

use std::ops::Deref;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::{khr, vk};
use parking_lot::Mutex;

use super::abilities::Abilities;
use super::pipeline::{Pipeline, Recipe};
use super::sampler;
use crate::cache::SharedBuilds;
use crate::{Error, Result};

/// The loader, with every driver that it has found.
pub(super) struct Instance {
    pub raw: ash::Instance,
    /// Keeps the loader in memory.
    _entry: ash::Entry,
}

impl Instance {
    pub fn new() -> Result<Instance, String> {
        // SAFETY: loading the system's Vulkan loader has no precondition that a program could check.
        let entry = unsafe { ash::Entry::load() }.map_err(|_| "the Vulkan loader is not installed")?;
        let application = vk::ApplicationInfo::default().engine_name(c"texelc").api_version(vk::API_VERSION_1_2);
        let mut create = vk::InstanceCreateInfo::default().application_info(&application);
        let portability = [khr::portability_enumeration::NAME.as_ptr()];
        // SAFETY: the description is complete, and names only an extension that the loader has.
        let raw = unsafe {
            let offered = entry.enumerate_instance_extension_properties(None).unwrap_or_default();
            // Without this, the loader hides drivers such as MoltenVK.
            if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(khr::portability_enumeration::NAME)) {
                create = create.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
                create = create.enabled_extension_names(&portability);
            }
            entry.create_instance(&create, None)
        };
        Ok(Instance { raw: raw.map_err(|error| format!("no driver is installed ({error:?})"))?, _entry: entry })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: each device holds its instance.
        unsafe { self.raw.destroy_instance(None) }
    }
}

/// What every object of one device holds.
pub(super) struct Driver {
    pub raw: ash::Device,
    pub abilities: Abilities,
    pub builds: SharedBuilds<Recipe, Pipeline>,
    /// Shared, since a device has room for only a few thousand.
    pub samplers: SharedBuilds<sampler::State, Owned<vk::Sampler>>,
    /// Each allocation holds a clone, so that they can be counted against the device's limit.
    pub allocations: Arc<()>,
    queue: Mutex<Queue>,
    pub instance: Arc<Instance>,
}

#[derive(Default)]
struct Queue {
    raw: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
}

impl Driver {
    pub fn new(instance: Arc<Instance>, abilities: Abilities) -> Result<Driver> {
        let family = abilities.queue_family;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let names: Vec<_> = abilities.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut features = abilities.features;
        let raw = features.linked(&abilities.extensions, |features| {
            let create = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
            // SAFETY: the features and extensions are those that the device reported.
            unsafe { instance.raw.create_device(abilities.physical, &create.push_next(features), None) }
        });
        let raw = raw.map_err(Error::driver("open the device"))?;
        let (builds, samplers, allocations, queue) = Default::default();
        let mut driver = Driver { raw, abilities, builds, samplers, allocations, queue, instance };

        let (raw, queue) = (&driver.raw, driver.queue.get_mut());
        // SAFETY: the device has one queue of this family, and dropping the driver destroys the pool.
        unsafe {
            queue.raw = raw.get_device_queue(family, 0);
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            queue.pool = raw.create_command_pool(&pool, None).map_err(Error::driver("make a queue"))?;
            let commands = vk::CommandBufferAllocateInfo::default().command_pool(queue.pool).command_buffer_count(1);
            queue.commands = raw.allocate_command_buffers(&commands).map_err(Error::driver("make a queue"))?[0];
        }
        Ok(driver)
    }

    /// Runs the commands that `record` gives and waits. The host and later commands see all that they wrote.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let queue = self.queue.lock();
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the lock guards the queue and the pool, and both are idle whenever it is free.
        let run = || unsafe {
            self.raw.reset_command_pool(queue.pool, vk::CommandPoolResetFlags::empty())?;
            self.raw.begin_command_buffer(queue.commands, &begin)?;
            record(queue.commands);
            self.barrier(queue.commands);
            self.raw.end_command_buffer(queue.commands)?;
            let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&queue.commands));
            self.raw.queue_submit(queue.raw, &[submit], vk::Fence::null())?;
            self.raw.queue_wait_idle(queue.raw)
        };
        run().map_err(Error::driver("run commands"))
    }

    /// Orders all that is recorded so far before all that follows.
    ///
    /// # Safety
    /// `commands` is being recorded.
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let all = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
        // SAFETY: the caller's promise.
        unsafe {
            self.raw.cmd_pipeline_barrier(commands, before, after, vk::DependencyFlags::empty(), &[all], &[], &[])
        }
    }

    /// Takes charge of a handle that this device has just made.
    pub fn own<T: Destroy>(self: &Arc<Self>, action: &'static str, made: VkResult<T>) -> Result<Owned<T>> {
        Ok(Owned { handle: made.map_err(Error::driver(action))?, driver: self.clone() })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: every other object holds the driver, so none is left.
        unsafe {
            self.raw.destroy_command_pool(self.queue.get_mut().pool, None);
            self.raw.destroy_device(None);
        }
    }
}

/// A handle that is destroyed when this is dropped, and that keeps its device open until then.
pub(super) struct Owned<T: Destroy> {
    handle: T,
    pub driver: Arc<Driver>,
}

impl<T: Destroy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: commands use a handle only within `submit`, while its owner is borrowed.
        unsafe { self.handle.destroy(&self.driver.raw) }
    }
}

pub(super) trait Destroy: Copy {
    /// # Safety
    /// The handle is this device's, and nothing uses it again.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroy_by {
    ($($handle:ident $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}

destroy_by! {
    Buffer destroy_buffer,
    BufferView destroy_buffer_view,
    DescriptorPool destroy_descriptor_pool,
    DescriptorSetLayout destroy_descriptor_set_layout,
    DeviceMemory free_memory,
    Image destroy_image,
    ImageView destroy_image_view,
    Pipeline destroy_pipeline,
    PipelineLayout destroy_pipeline_layout,
    QueryPool destroy_query_pool,
    Sampler destroy_sampler,
    ShaderModule destroy_shader_module,
}
