//! Compute pipelines with one descriptor set.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk::{self, DescriptorType as Kind};

use super::driver::{Driver, Owned};
use crate::{Error, Result};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// All that a pipeline is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub words: Arc<[u32]>,
    /// The kind and the number of descriptors in bindings 0, 1, 2 and so on.
    pub bindings: Vec<(Kind, u32)>,
    /// A multiple of 4.
    pub push_bytes: u32,
}

pub(super) struct Pipeline {
    raw: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    set_layout: Owned<vk::DescriptorSetLayout>,
    recipe: Recipe,
    was_bound: AtomicBool,
}

impl Pipeline {
    pub fn get(driver: &Arc<Driver>, recipe: Recipe) -> Result<Arc<Pipeline>> {
        driver.builds.get_or_build(recipe, |recipe| {
            recipe.check_limits(&driver.abilities.properties.limits)?;
            Pipeline::build(driver, recipe.clone())
        })
    }

    fn build(driver: &Arc<Driver>, recipe: Recipe) -> Result<Pipeline> {
        let binding = |(&(kind, count), index)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .descriptor_count(count)
                .stage_flags(COMPUTE)
        };
        let bindings: Vec<_> = recipe.bindings.iter().zip(0..).map(binding).collect();
        let push = (recipe.push_bytes > 0).then_some(vk::PushConstantRange {
            stage_flags: COMPUTE,
            offset: 0,
            size: recipe.push_bytes,
        });
        let (device, action) = (&driver.raw, "make a pipeline");
        // SAFETY: the module is the compiler's, and the layout describes all that it uses within the device's limits.
        unsafe {
            let create = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layout = driver.own(action, device.create_descriptor_set_layout(&create, None))?;
            let create = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(std::slice::from_ref(&set_layout))
                .push_constant_ranges(push.as_slice());
            let layout = driver.own(action, device.create_pipeline_layout(&create, None))?;
            let create = vk::ShaderModuleCreateInfo::default().code(&recipe.words);
            let module = driver.own(action, device.create_shader_module(&create, None))?;

            let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(*module).name(c"main");
            let create = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
            let built = device.create_compute_pipelines(vk::PipelineCache::null(), &[create], None);
            let raw = driver.own(action, built.map(|built| built[0]).map_err(|(_, code)| code))?;
            Ok(Pipeline { raw, layout, set_layout, recipe, was_bound: AtomicBool::new(false) })
        }
    }
}

impl Recipe {
    fn check_limits(&self, limits: &vk::PhysicalDeviceLimits) -> Result<()> {
        let classes: [(&'static str, &[Kind], u32); _] = [
            ("uniform blocks", &[Kind::UNIFORM_BUFFER], limits.max_per_stage_descriptor_uniform_buffers),
            ("storage blocks", &[Kind::STORAGE_BUFFER], limits.max_per_stage_descriptor_storage_buffers),
            (
                "storage images",
                &[Kind::STORAGE_IMAGE, Kind::STORAGE_TEXEL_BUFFER],
                limits.max_per_stage_descriptor_storage_images,
            ),
            (
                "textures",
                &[Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER, Kind::UNIFORM_TEXEL_BUFFER],
                limits.max_per_stage_descriptor_sampled_images,
            ),
            ("samplers", &[Kind::SAMPLER, Kind::COMBINED_IMAGE_SAMPLER], limits.max_per_stage_descriptor_samplers),
        ];
        for (name, kinds, limit) in classes {
            let count: u32 =
                self.bindings.iter().filter(|(kind, _)| kinds.contains(kind)).map(|(_, count)| count).sum();
            Error::check_limit("the shader", count, name, limit)?;
        }
        let resources: u32 =
            self.bindings.iter().filter(|(kind, _)| *kind != Kind::SAMPLER).map(|(_, count)| count).sum();
        Error::check_limit("the shader", resources, "buffers and images", limits.max_per_stage_resources)?;
        Error::check_limit("the shader", self.push_bytes, "bytes of push constants", limits.max_push_constants_size)
    }
}

/// Handles that somebody else owns.
#[derive(Clone, Copy)]
pub(super) enum Descriptor {
    /// With the number of bytes that the shader sees.
    Buffer(vk::Buffer, u64),
    /// Either may be null, where the binding has no use for it.
    Image(vk::ImageView, vk::Sampler),
    Texels(vk::BufferView),
}

/// A pipeline with its descriptor set.
pub(super) struct Call {
    set: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
    pipeline: Arc<Pipeline>,
}

impl Call {
    /// `descriptors` has the elements of each binding in turn.
    pub fn new(pipeline: Arc<Pipeline>, descriptors: &[Descriptor]) -> Result<Call> {
        let (driver, bindings, action) = (&pipeline.raw.driver, &pipeline.recipe.bindings, "make a descriptor set");
        // A pool cannot be empty.
        let sizes = bindings.iter().chain([&(Kind::STORAGE_BUFFER, 1)]);
        let sizes: Vec<_> =
            sizes.map(|&(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count }).collect();
        let places = bindings
            .iter()
            .zip(0..)
            .flat_map(|(&(kind, count), binding)| (0..count).map(move |element| (kind, binding, element)));
        // SAFETY: the pool has room for the one set, and each descriptor is of its binding's kind.
        unsafe {
            let create = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = driver.own(action, driver.raw.create_descriptor_pool(&create, None))?;
            let allocate = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(std::slice::from_ref(&pipeline.set_layout));
            let set = driver.raw.allocate_descriptor_sets(&allocate).map_err(Error::driver(action))?[0];
            for ((kind, binding, element), &descriptor) in places.zip(descriptors) {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding)
                    .dst_array_element(element)
                    .descriptor_type(kind);
                let update = |write: vk::WriteDescriptorSet| driver.raw.update_descriptor_sets(&[write], &[]);
                match descriptor {
                    Descriptor::Buffer(buffer, range) => {
                        update(write.buffer_info(&[vk::DescriptorBufferInfo { buffer, offset: 0, range }]))
                    }
                    Descriptor::Image(image_view, sampler) => update(write.image_info(&[vk::DescriptorImageInfo {
                        sampler,
                        image_view,
                        image_layout: vk::ImageLayout::GENERAL,
                    }])),
                    Descriptor::Texels(view) => update(write.texel_buffer_view(&[view])),
                }
            }
            Ok(Call { set, _pool: pool, pipeline })
        }
    }

    /// Makes the next dispatch this call.
    ///
    /// # Safety
    /// `commands` is being recorded, and what the descriptors name lives until it has run.
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, push_constants: &[u8]) {
        let Pipeline { raw, layout, recipe, was_bound, .. } = &*self.pipeline;
        let (device, mut push) = (&raw.driver.raw, push_constants.to_vec());
        push.resize(recipe.push_bytes as usize, 0);
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, **raw);
            device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, **layout, 0, &[self.set], &[]);
            if !push.is_empty() {
                device.cmd_push_constants(commands, **layout, COMPUTE, 0, &push);
            }
            // lavapipe generates its code at the first dispatch. An empty one keeps that out of the kernel's time.
            if !was_bound.swap(true, Ordering::Relaxed) {
                device.cmd_dispatch(commands, 0, 0, 0);
                raw.driver.barrier(commands);
            }
        }
    }
}
