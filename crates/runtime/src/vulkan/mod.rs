//! The `vulkan` device. It needs Vulkan 1.2, and turns on every feature that the device has, robust access among them.

mod abilities;
mod adapt;
mod depth;
mod driver;
mod foreign;
mod image;
mod lavapipe;
mod memory;
mod multisample;
mod pipeline;
mod program;
mod sampler;
mod support;
mod tiled;

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use self::driver::{Driver, Instance};
use crate::backend::{Adapter, Backend, BufferObject, ImageObject, Job, ProgramObject, downcast};
use crate::{Error, ImageInfo, ProgramOptions, Result, Shader};

pub(crate) fn adapters() -> Result<Vec<Adapter>, String> {
    let instance = Arc::new(Instance::new()?);
    // SAFETY: the instance is alive.
    let devices = unsafe { instance.raw.enumerate_physical_devices() }.map_err(|error| error.to_string())?;
    let usable = devices.into_iter().filter_map(|device| abilities::Abilities::of(&instance, device));
    let adapter = |(index, abilities): (usize, abilities::Abilities)| {
        let (instance, info) = (instance.clone(), abilities.describe(index));
        Adapter { info, open: Box::new(|| Ok(Box::new(Arc::new(Driver::new(instance, abilities)?)))) }
    };
    Ok(usable.enumerate().map(adapter).collect())
}

impl Backend for Arc<Driver> {
    fn buffer(&self, bytes: u64) -> Result<Box<dyn BufferObject>> {
        Ok(Box::new(memory::Buffer::zeros(self, bytes)?))
    }

    fn image(&self, info: ImageInfo) -> Result<Box<dyn ImageObject>> {
        Ok(Box::new(image::Image::new(self, info)?))
    }

    fn program(&self, shader: &Shader, _: ProgramOptions) -> Result<Box<dyn ProgramObject>> {
        Ok(Box::new(program::Program::new(self, shader)?))
    }

    fn run(&self, jobs: &[&Job]) -> Result<Vec<Duration>> {
        let count = 2 * jobs.len() as u32;
        let create = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
        // SAFETY: the description is complete.
        let clock = self.own("make timestamps", unsafe { self.raw.create_query_pool(&create, None) })?;
        // SAFETY: each job keeps what it binds alive, and the pool has two queries for each.
        self.submit(|commands| unsafe {
            self.raw.cmd_reset_query_pool(commands, *clock, 0, count);
            for (job, first) in jobs.iter().zip((0..).step_by(2)) {
                let [x, y, z] = job.groups;
                downcast::<program::Prepared>(&*job.prepared).bind(commands, &job.arguments.push_constants);
                self.raw.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, *clock, first);
                self.raw.cmd_dispatch(commands, x, y, z);
                self.raw.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, *clock, first + 1);
                self.barrier(commands);
            }
        })?;

        let mut ticks = vec![0_u64; count as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: every query was written.
        unsafe { self.raw.get_query_pool_results(*clock, 0, &mut ticks, flags) }
            .map_err(Error::driver("read timestamps"))?;
        Ok(ticks.as_chunks().0.iter().map(|&[start, end]| self.abilities.time_between(start, end)).collect())
    }
}
