//! Between a dispatch's arguments and a lowered kernel's.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use texelc::passes::lower::Bound;
use texelc::reflect::{ArrayLength, Resource};
use texelc_ir::kernel::{self, ArgumentKind, Kernel};

use crate::arguments::Arguments;
use crate::backend::Job;
use crate::slot::Slot;
use crate::{Image, Result, Shader};

/// A program's kernel for each combination of formats and samplers that has been bound.
pub(crate) struct Variants<V>(Mutex<FxHashMap<Vec<Bound>, Arc<V>>>);

impl<V> Default for Variants<V> {
    fn default() -> Self {
        Variants(Mutex::default())
    }
}

impl<V> Variants<V> {
    pub fn get_or_build(&self, resources: Vec<Bound>, build: impl FnOnce(&[Bound]) -> Result<V>) -> Result<Arc<V>> {
        let mut variants = self.0.lock();
        if let Some(variant) = variants.get(&resources) {
            return Ok(variant.clone());
        }
        let variant = Arc::new(build(&resources)?);
        variants.insert(resources, variant.clone());
        Ok(variant)
    }
}

/// What lowering must know of the arguments. `has_native_form` says whether the device could hold an image natively.
pub(crate) fn bound_resources(
    shader: &Shader,
    arguments: &Arguments,
    has_native_form: impl Fn(&Resource, &Image) -> bool,
) -> Vec<Bound> {
    let slots = arguments.slots();
    let describe = |&slot: &Slot| {
        let resource = shader.resource(slot);
        let image = resource.image().map(|_| arguments.image(slot));
        let count = || slots.iter().filter(|other| other.resource == slot.resource).count() as u32;
        Bound {
            name: resource.display_name().to_owned(),
            element: resource.descriptors().map(|_| slot.element),
            format: image.map(|image| image.info().format),
            sampler: arguments.samplers.get(&slot).copied(),
            mipmapped: image.is_some_and(|image| image.info().levels > 1),
            // An image that is written under one name and read under another is undefined in OpenCL.
            force_buffer: image.is_some_and(|image| !has_native_form(resource, image) || arguments.is_aliased(slot)),
            count: (resource.array == Some(ArrayLength::Runtime)).then(count),
        }
    };
    slots.iter().map(describe).collect()
}

/// The slot that each of a kernel's arguments is, or describes.
pub(crate) fn slots(shader: &Shader, kernel: &Kernel) -> Vec<Option<Slot>> {
    kernel.arguments.iter().map(|argument| argument.resource.as_ref().map(|it| slot_of(shader, it))).collect()
}

fn slot_of(shader: &Shader, resource: &kernel::Resource) -> Slot {
    let resources = &shader.reflection().resources;
    let index = resources
        .iter()
        .position(|declared| declared.global == resource.declaration)
        .expect("a resource of this shader");
    Slot { resource: index, element: resources[index].descriptors().and(resource.element).unwrap_or(0) }
}

/// The value of an argument that the shader does not declare, padded with zeros.
pub(crate) fn hidden_argument(job: &Job, kind: &ArgumentKind, slot: Option<Slot>) -> Option<[u32; 4]> {
    match kind {
        ArgumentKind::BufferSize => Some([job.arguments.buffer(slot?).bytes() as u32, 0, 0, 0]),
        ArgumentKind::ImageExtent => {
            let info = job.arguments.image(slot?).info();
            let [width, height, depth] = info.size;
            Some([width, height, depth, if info.shape.multisampled { info.samples } else { info.levels }])
        }
        ArgumentKind::GroupCount => Some([job.groups[0], job.groups[1], job.groups[2], 0]),
        ArgumentKind::Buffer { .. } | ArgumentKind::Image { .. } | ArgumentKind::PushConstants { .. } => None,
    }
}
