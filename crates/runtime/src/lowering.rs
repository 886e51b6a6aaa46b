//! Between a dispatch's arguments and a lowered kernel's.

use texelc::passes::lower::Bound;
use texelc::reflect::ArrayLength;
use texelc_ir::kernel;

use crate::arguments::Arguments;
use crate::slot::{Slot, descriptors};
use crate::{Image, Shader};

/// What lowering must know of the arguments. `has_native_form` says whether the device could hold an image natively.
pub(crate) fn bound_resources(
    shader: &Shader,
    arguments: &Arguments,
    has_native_form: impl Fn(&Image) -> bool,
) -> Vec<Bound> {
    let slots = arguments.slots();
    let describe = |&slot: &Slot| {
        let resource = shader.resource(slot);
        let image = resource.image().map(|_| arguments.image(slot));
        let count = || slots.iter().filter(|other| other.resource == slot.resource).count() as u32;
        Bound {
            name: resource.display_name().to_owned(),
            element: descriptors(resource).map(|_| slot.element),
            format: image.map(|image| image.info().format),
            sampler: arguments.samplers.get(&slot).copied(),
            mipmapped: image.is_some_and(|image| image.info().levels > 1),
            // An image that is written under one name and read under another is undefined in OpenCL.
            force_buffer: image.is_some_and(|image| arguments.is_aliased(slot) || !has_native_form(image)),
            count: (resource.array == Some(ArrayLength::Runtime)).then(count),
        }
    };
    slots.iter().map(describe).collect()
}

/// The slot that a kernel's argument is, or describes.
pub(crate) fn slot_of(shader: &Shader, resource: &kernel::Resource) -> Slot {
    let resources = &shader.reflection().resources;
    let index = resources
        .iter()
        .position(|declared| declared.global == resource.declaration)
        .expect("a resource of this shader");
    Slot { resource: index, element: descriptors(&resources[index]).and(resource.element).unwrap_or(0) }
}

/// The value of [`kernel::ArgumentKind::ImageExtent`].
pub(crate) fn image_extent(image: &Image) -> [u32; 4] {
    let info = image.info();
    let [width, height, depth] = info.size;
    [width, height, depth, if info.shape.multisampled { info.samples } else { info.levels }]
}
