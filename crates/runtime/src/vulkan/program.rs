//! From a shader to a pipeline, and from arguments to descriptors.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind, FormatFeatureFlags as Features};
use parking_lot::Mutex;
use texelc::reflect::{Feature, Resource, ResourceKind};
use texelc_ir::{Dimension, ImageClass, Module};

use super::depth::DepthCopy;
use super::driver::{Driver, Owned};
use super::image::{Image, Storage, format_properties, vulkan_format};
use super::memory::Buffer;
use super::pipeline::{Call, Descriptor, Pipeline, Recipe};
use super::sampler::{self, Lookups};
use super::{adapt, foreign, lavapipe, support};
use crate::arguments::Arguments;
use crate::backend::{ProgramObject, downcast};
use crate::slot::Slot;
use crate::{Error, Result, Shader, host_memory};

pub(super) struct Program {
    shader: Shader,
    words: Arc<[u32]>,
    /// The resource in each binding, as an index into the reflection's.
    bindings: Vec<(usize, Kind)>,
    lookups: Lookups,
    /// Kept so that they are not built again. There are several only for arrays of different lengths.
    pipelines: Mutex<HashMap<Layout, Arc<Pipeline>>>,
    driver: Arc<Driver>,
}

/// The kind and the number of descriptors in each binding, and the bytes of push constants.
type Layout = (Vec<(Kind, u32)>, u32);

pub(super) struct Prepared {
    call: Call,
    objects: Objects,
}

/// What is made for the descriptors of one call. Views go before the images that they show.
#[derive(Default)]
struct Objects {
    views: Vec<Owned<vk::ImageView>>,
    samplers: Vec<Arc<Owned<vk::Sampler>>>,
    depth_copies: Vec<DepthCopy>,
}

impl Prepared {
    /// Makes the next dispatch this one.
    ///
    /// # Safety
    /// `commands` is being recorded, and the arguments that this was prepared for live until it has run.
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, push_constants: &[u8]) {
        // SAFETY: the caller's promise.
        unsafe {
            self.objects.depth_copies.iter().for_each(|copy| copy.record(commands));
            self.call.bind(commands, push_constants);
        }
    }
}

impl Program {
    pub fn new(driver: &Arc<Driver>, shader: &Shader) -> Result<Program> {
        let binding = |(index, resource): (usize, &Resource)| Some((index, descriptor_kind(resource)?));
        let used = shader.reflection().resources.iter().enumerate().filter(|(_, resource)| resource.usage.used);
        let bindings: Vec<_> = used.filter_map(binding).collect();

        let words = compile(driver, shader, &bindings, std::iter::repeat(1))?;
        support::check(&driver.abilities, shader.module(), &words)?;
        host_memory::check_room_to_build(size_of_val(&*words))?;
        let (lookups, pipelines) = (Lookups::of(shader), Mutex::default());
        Ok(Program { shader: shader.clone(), words, bindings, lookups, pipelines, driver: driver.clone() })
    }

    fn pipeline(&self, layout: Layout) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.pipelines.lock().get(&layout) {
            return Ok(pipeline.clone());
        }
        let (bindings, push_bytes) = layout.clone();
        let words = match self.shader.reflection().features.contains(&Feature::RuntimeDescriptorArrays) {
            true => compile(&self.driver, &self.shader, &self.bindings, bindings.iter().map(|&(_, count)| count))?,
            false => self.words.clone(),
        };
        let pipeline = Pipeline::get(&self.driver, Recipe { words, bindings, push_bytes })?;
        self.pipelines.lock().insert(layout, pipeline.clone());
        Ok(pipeline)
    }

    fn descriptor(&self, arguments: &Arguments, slot: Slot, kind: Kind, objects: &mut Objects) -> Result<Descriptor> {
        let mut sampler = vk::Sampler::null();
        if let Some(&setting) = arguments.samplers.get(&slot) {
            let shared = sampler::get(&self.driver, self.lookups.state(slot.resource, setting)?)?;
            sampler = **shared;
            objects.samplers.push(shared);
        }
        match kind {
            Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER => self.block(arguments, slot, kind),
            Kind::SAMPLER => Ok(Descriptor::Image(vk::ImageView::null(), sampler)),
            _ => self.image(arguments, slot, kind, sampler, objects),
        }
    }

    fn image(
        &self,
        arguments: &Arguments,
        slot: Slot,
        kind: Kind,
        sampler: vk::Sampler,
        objects: &mut Objects,
    ) -> Result<Descriptor> {
        let bound = arguments.image(slot);
        let (image, info) = (downcast::<Image>(bound.object()), bound.info());
        let is_filtered = self.lookups.is_filtered(slot.resource, arguments);
        let needed = needed_features(self.shader.resource(slot), kind, is_filtered);
        let check = |features: Features| match needed & !features {
            lacking if lacking.is_empty() => Ok(()),
            lacking => Err(Error::Unsupported(format!("{lacking:?} for {}", info.format.name()))),
        };
        check(image.features)?;
        let view = match &image.storage {
            Storage::Texels { view, .. } => return Ok(Descriptor::Texels(**view)),
            Storage::Tiled(tiled) if self.lookups.is_compared(slot.resource) => {
                let copy = objects.depth_copies.push_mut(DepthCopy::new(&self.driver, tiled, info, bound.levels())?);
                check(format_properties(&self.driver, copy.format).optimal_tiling_features)?;
                copy.image.view(info, copy.format, 0..info.levels)?
            }
            Storage::Tiled(tiled) => tiled.view(info, vulkan_format(info.format), bound.levels())?,
        };
        Ok(Descriptor::Image(**objects.views.push_mut(view), sampler))
    }

    fn block(&self, arguments: &Arguments, slot: Slot, kind: Kind) -> Result<Descriptor> {
        let (buffer, limits) = (arguments.buffer(slot), &self.driver.abilities.properties.limits);
        let (bytes, limit) = match kind {
            Kind::UNIFORM_BUFFER => {
                (self.shader.resource(slot).least_bytes().unwrap_or(0), limits.max_uniform_buffer_range)
            }
            _ => (buffer.bytes(), limits.max_storage_buffer_range),
        };
        Error::check_limit(format_args!("`{}`", self.shader.slot_name(slot)), bytes, "bytes", limit)?;
        Ok(Descriptor::Buffer(*downcast::<Buffer>(buffer.object()).raw, bytes.max(1)))
    }
}

impl ProgramObject for Program {
    fn prepare(&self, arguments: &Arguments) -> Result<Box<dyn Any + Send + Sync>> {
        let (slots, mut objects) = (arguments.slots(), Objects::default());
        let (mut descriptors, mut bindings) = (Vec::new(), Vec::new());
        for &(resource, kind) in &self.bindings {
            let first = descriptors.len();
            for &slot in slots.iter().filter(|slot| slot.resource == resource) {
                descriptors.push(self.descriptor(arguments, slot, kind, &mut objects)?);
            }
            bindings.push((kind, (descriptors.len() - first) as u32));
        }
        let push_bytes = arguments.push_constants.len().next_multiple_of(4) as u32;
        let pipeline = self.pipeline((bindings, push_bytes))?;
        Ok(Box::new(Prepared { call: Call::new(pipeline, &descriptors)?, objects }))
    }
}

/// `counts` has the descriptors in each binding, which matter only for a runtime-sized array.
fn compile(
    driver: &Driver,
    shader: &Shader,
    bindings: &[(usize, Kind)],
    counts: impl Iterator<Item = u32>,
) -> Result<Arc<[u32]>> {
    let (resources, order) = (&shader.reflection().resources, bindings.iter().map(|&(index, _)| index));
    let check = |module: &Module| match driver.abilities.is_lavapipe {
        true => lavapipe::check(module, shader.workgroup().size.iter().product()),
        false => Ok(()),
    };
    Ok(match &shader.foreign {
        Some(words) => {
            check(shader.module())?;
            foreign::adapt(shader, words, &order.collect::<Vec<_>>()).into()
        }
        None => adapt::compile(shader, order.map(|index| resources[index].global).zip(counts), check)?.into(),
    })
}

/// `None` for the push constants, which have no descriptor.
fn descriptor_kind(resource: &Resource) -> Option<Kind> {
    Some(match resource.kind {
        ResourceKind::Image { image, .. } => match (image.class, image.shape.dimension == Dimension::Buffer) {
            (ImageClass::Storage, true) => Kind::STORAGE_TEXEL_BUFFER,
            (ImageClass::Storage, false) => Kind::STORAGE_IMAGE,
            (_, true) => Kind::UNIFORM_TEXEL_BUFFER,
            (ImageClass::Combined | ImageClass::Shadow, false) => Kind::COMBINED_IMAGE_SAMPLER,
            (ImageClass::Texture | ImageClass::Subpass, false) => Kind::SAMPLED_IMAGE,
        },
        ResourceKind::Sampler { .. } => Kind::SAMPLER,
        ResourceKind::UniformBuffer { .. } => Kind::UNIFORM_BUFFER,
        ResourceKind::PushConstants { .. } => return None,
        _ => Kind::STORAGE_BUFFER,
    })
}

fn needed_features(resource: &Resource, kind: Kind, is_filtered: bool) -> Features {
    match (kind, resource.usage.atomic) {
        (Kind::STORAGE_IMAGE, true) => Features::STORAGE_IMAGE_ATOMIC,
        (Kind::STORAGE_IMAGE, false) => Features::STORAGE_IMAGE,
        (Kind::STORAGE_TEXEL_BUFFER, true) => Features::STORAGE_TEXEL_BUFFER_ATOMIC,
        (Kind::STORAGE_TEXEL_BUFFER | Kind::UNIFORM_TEXEL_BUFFER, _) => Features::empty(),
        _ if is_filtered => Features::SAMPLED_IMAGE_FILTER_LINEAR,
        _ => Features::SAMPLED_IMAGE,
    }
}
