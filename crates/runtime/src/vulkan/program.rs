//! From a shader to a pipeline, and from arguments to descriptors.

use std::any::Any;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind, FormatFeatureFlags as Features};
use parking_lot::Mutex;
use texelc::reflect::{Feature, Resource, ResourceKind};
use texelc_ir::kernel::{Address, Filter, Sampler};
use texelc_ir::{Dimension, ImageClass};

use super::driver::{Driver, Owned};
use super::image::{Image, Storage};
use super::memory::Buffer;
use super::pipeline::{Call, Descriptor, Pipeline, Recipe};
use super::{adapt, foreign};
use crate::arguments::Arguments;
use crate::backend::{ProgramObject, downcast};
use crate::slot::Slot;
use crate::{Error, Result, Shader};

pub(super) struct Program {
    shader: Shader,
    words: Arc<[u32]>,
    /// The resource in each binding, as an index into the reflection's.
    bindings: Vec<(usize, Kind)>,
    /// Kept so that they are not built again. There are several only for arrays of different lengths.
    pipelines: Mutex<Vec<Arc<Pipeline>>>,
    driver: Arc<Driver>,
}

pub(super) struct Prepared {
    pub call: Call,
    _objects: Objects,
}

/// What is made for the descriptors of one call.
#[derive(Default)]
struct Objects {
    views: Vec<Owned<vk::ImageView>>,
    samplers: Vec<Arc<Owned<vk::Sampler>>>,
}

impl Program {
    pub fn new(driver: &Arc<Driver>, shader: &Shader) -> Result<Program> {
        let resources = &shader.reflection().resources;
        let is_bound =
            |resource: &Resource| resource.usage.used && !matches!(resource.kind, ResourceKind::PushConstants { .. });
        let used = (0..resources.len()).filter(|&index| is_bound(&resources[index]));
        let bindings: Vec<_> =
            used.map(|index| Ok((index, descriptor_kind(&resources[index])?))).collect::<Result<_>>()?;

        let words = compile(shader, &bindings, std::iter::repeat(1))?;
        if let Some(capability) = capabilities(&words).find(|&capability| driver.abilities.lacks(capability)) {
            return Err(Error::Unsupported(format!("{capability:?}")));
        }
        Ok(Program { shader: shader.clone(), words, bindings, pipelines: Mutex::default(), driver: driver.clone() })
    }

    fn descriptor(&self, arguments: &Arguments, slot: Slot, kind: Kind, objects: &mut Objects) -> Result<Descriptor> {
        let resource = self.shader.resource(slot);
        let sampler = arguments.samplers.get(&slot).copied();
        let mut handles = (vk::ImageView::null(), vk::Sampler::null());
        if let Some(sampler) = sampler {
            let is_integer = resource.image().is_some_and(|image| image.texel.is_integer());
            let shared =
                self.driver.samplers.get_or_build((sampler, is_integer), |_| self.sampler(sampler, is_integer))?;
            handles.1 = ***objects.samplers.push_mut(shared);
        }
        match kind {
            Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER => return self.block(arguments, slot, kind),
            Kind::SAMPLER => {}
            _ => {
                let bound = arguments.image(slot);
                let image = downcast::<Image>(bound.object());
                let lacking = needed_features(resource, kind, sampler) & !image.features;
                if !lacking.is_empty() {
                    return Err(Error::Unsupported(format!("{lacking:?} for {}", image.info.format.name())));
                }
                match &image.storage {
                    Storage::Texels { view, .. } => return Ok(Descriptor::Texels(**view)),
                    Storage::Tiled(tiled) => {
                        handles.0 = **objects.views.push_mut(tiled.view(image.info, bound.levels())?)
                    }
                }
            }
        }
        Ok(Descriptor::Image(handles.0, handles.1))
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

    fn sampler(&self, sampler: Sampler, is_integer: bool) -> Result<Owned<vk::Sampler>> {
        let (filter, between_levels) = match sampler.filter {
            Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
            Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
        };
        let address = match sampler.address {
            Address::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Address::Repeat => vk::SamplerAddressMode::REPEAT,
            Address::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Address::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        };
        let create = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(between_levels)
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .max_lod(vk::LOD_CLAMP_NONE)
            .border_color(if is_integer {
                vk::BorderColor::INT_TRANSPARENT_BLACK
            } else {
                vk::BorderColor::FLOAT_TRANSPARENT_BLACK
            });
        // SAFETY: the description uses nothing optional.
        self.driver.own("make a sampler", unsafe { self.driver.raw.create_sampler(&create, None) })
    }
}

impl ProgramObject for Program {
    fn prepare(&self, arguments: &Arguments) -> Result<Box<dyn Any + Send + Sync>> {
        let (slots, mut objects, mut descriptors, mut bindings) =
            (arguments.slots(), Objects::default(), Vec::new(), Vec::new());
        for &(resource, kind) in &self.bindings {
            let first = descriptors.len();
            for &slot in slots.iter().filter(|slot| slot.resource == resource) {
                descriptors.push(self.descriptor(arguments, slot, kind, &mut objects)?);
            }
            bindings.push((kind, (descriptors.len() - first) as u32));
        }
        let push_bytes = arguments.push_constants.len().next_multiple_of(4) as u32;
        let words = match self.shader.reflection().features.contains(&Feature::RuntimeDescriptorArrays) {
            true => compile(&self.shader, &self.bindings, bindings.iter().map(|&(_, count)| count))?,
            false => self.words.clone(),
        };
        let pipeline = Pipeline::get(&self.driver, Recipe { words, bindings, push_bytes })?;
        let mut kept = self.pipelines.lock();
        if !kept.iter().any(|other| Arc::ptr_eq(other, &pipeline)) {
            kept.push(pipeline.clone());
        }
        Ok(Box::new(Prepared { call: Call::new(pipeline, &descriptors)?, _objects: objects }))
    }
}

/// `counts` has the descriptors in each binding, which matter only for a runtime-sized array.
fn compile(shader: &Shader, bindings: &[(usize, Kind)], counts: impl Iterator<Item = u32>) -> Result<Arc<[u32]>> {
    let (resources, order) = (&shader.reflection().resources, bindings.iter().map(|&(index, _)| index));
    Ok(match &shader.foreign {
        Some(words) => foreign::adapt(shader, words, &order.collect::<Vec<_>>()).into(),
        None => adapt::compile(shader, order.map(|index| resources[index].global).zip(counts))?.into(),
    })
}

fn descriptor_kind(resource: &Resource) -> Result<Kind> {
    Ok(match resource.kind {
        ResourceKind::Image { image, .. } => match (image.class, image.shape.dimension == Dimension::Buffer) {
            // Vulkan compares only against depth formats, and GLSL has none of those.
            (ImageClass::Shadow, _) => return Err(Error::Unsupported("shadow samplers".into())),
            (ImageClass::Storage, true) => Kind::STORAGE_TEXEL_BUFFER,
            (ImageClass::Storage, false) => Kind::STORAGE_IMAGE,
            (_, true) => Kind::UNIFORM_TEXEL_BUFFER,
            (ImageClass::Combined, false) => Kind::COMBINED_IMAGE_SAMPLER,
            (ImageClass::Texture | ImageClass::Subpass, false) => Kind::SAMPLED_IMAGE,
        },
        ResourceKind::Sampler { shadow: true } => return Err(Error::Unsupported("shadow samplers".into())),
        ResourceKind::Sampler { shadow: false } => Kind::SAMPLER,
        ResourceKind::UniformBuffer { .. } => Kind::UNIFORM_BUFFER,
        _ => Kind::STORAGE_BUFFER,
    })
}

fn needed_features(resource: &Resource, kind: Kind, sampler: Option<Sampler>) -> Features {
    let filters = resource.usage.sampled && sampler.is_some_and(|sampler| sampler.filter == Filter::Linear);
    match (kind, resource.usage.atomic) {
        (Kind::STORAGE_IMAGE, true) => Features::STORAGE_IMAGE_ATOMIC,
        (Kind::STORAGE_IMAGE, false) => Features::STORAGE_IMAGE,
        (Kind::STORAGE_TEXEL_BUFFER, true) => Features::STORAGE_TEXEL_BUFFER_ATOMIC,
        (Kind::STORAGE_TEXEL_BUFFER | Kind::UNIFORM_TEXEL_BUFFER, _) => Features::empty(),
        _ if filters => Features::SAMPLED_IMAGE_FILTER_LINEAR,
        _ => Features::SAMPLED_IMAGE,
    }
}

/// A module's capabilities follow its header of five words.
fn capabilities(words: &[u32]) -> impl Iterator<Item = spirv::Capability> {
    let declarations =
        words[5..].as_chunks().0.iter().take_while(|&&[head, _]| head == 2 << 16 | spirv::Op::Capability as u32);
    declarations.filter_map(|&[_, capability]| spirv::Capability::from_u32(capability))
}
