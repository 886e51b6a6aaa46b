//! From the names that people write to a shader's resources.

use texelc::limits::BOUND_ELEMENTS;
use texelc::reflect::{ArrayLength, Binding, ImageClass, Resource, ResourceKind};

use crate::{Error, Result, Shader};

/// A place where one thing is bound: a resource, or one element of an array of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot {
    /// An index into the reflection's resources.
    pub resource: usize,
    pub element: u32,
}

impl Shader {
    /// `name` is a variable, an instance or a block, `SET.BINDING` or `push`, with `[i]` after an array.
    pub(crate) fn slot(&self, name: &str) -> Result<Slot> {
        let (base, indices) = split_indices(name);
        let resource = self.resource_index(base)?;
        let declared = &self.reflection().resources[resource];
        let length = declared
            .descriptors()
            .map(|length| if let ArrayLength::Fixed(count) = length { count } else { BOUND_ELEMENTS });
        match (length, indices) {
            (None | Some(1), None) => Ok(Slot { resource, element: 0 }),
            (Some(length), Some(element)) if element < length => Ok(Slot { resource, element }),
            (Some(length), _) => Err(Error::Invalid(format!(
                "`{name}` must name an element, from `{base}[0]` to `{base}[{}]`",
                length - 1
            ))),
            (None, Some(_)) => Err(Error::Invalid(format!("`{base}` is not an array of resources"))),
        }
    }

    pub(crate) fn resource_index(&self, name: &str) -> Result<usize> {
        let resources = &self.reflection().resources;
        let binding = name
            .split_once('.')
            .and_then(|(set, binding)| Some(Binding { set: set.parse().ok()?, binding: binding.parse().ok()? }));
        let spellings: [&dyn Fn(&Resource) -> bool; 5] = [
            &|resource| !name.is_empty() && resource.name == name,
            &|resource| resource.block().is_some_and(|block| block.name == name),
            &|resource| binding.is_some() && resource.binding == binding,
            &|resource| name == "push" && matches!(resource.kind, ResourceKind::PushConstants { .. }),
            // The shader knows a block without an instance name only by its members.
            &|resource| {
                resource.name.is_empty()
                    && resource.block().is_some_and(|block| block.members.iter().any(|member| member.name == name))
            },
        ];
        for matches in spellings {
            // Declarations may share a binding. The one in use is the one that is meant.
            let found = (0..resources.len()).filter(|&index| matches(&resources[index]));
            if let Some(index) = found.min_by_key(|&index| !resources[index].usage.used) {
                return Ok(index);
            }
        }
        let known = resources.iter().map(|resource| resource.display_name().to_owned()).collect();
        Err(Error::UnknownName { place: self.name().to_owned(), what: "resource", name: name.to_owned(), known })
    }

    pub(crate) fn resource(&self, slot: Slot) -> &Resource {
        &self.reflection().resources[slot.resource]
    }

    pub(crate) fn slot_name(&self, slot: Slot) -> String {
        let (resource, element) = (self.resource(slot), slot.element);
        let name = resource.display_name();
        if resource.descriptors().is_some() { format!("{name}[{element}]") } else { name.to_owned() }
    }

    /// The slots that must be filled. A runtime-sized array ends at the last element among `given`.
    pub(crate) fn used_slots(&self, given: impl Iterator<Item = Slot> + Clone) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        for (resource, declared) in self.reflection().resources.iter().enumerate().filter(|(_, it)| it.usage.used) {
            let length = match declared.descriptors() {
                None => 1,
                Some(ArrayLength::Fixed(length)) => length,
                Some(ArrayLength::Runtime) => {
                    let elements = given.clone().filter(|slot| slot.resource == resource).map(|slot| slot.element);
                    elements.max().unwrap_or(0) + 1
                }
            };
            Error::check_limit(format_args!("`{}`", declared.display_name()), length, "elements", BOUND_ELEMENTS)?;
            slots.extend((0..length).map(|element| Slot { resource, element }));
        }
        Ok(slots)
    }

    /// The other declarations of the same memory, which have the same binding.
    pub(crate) fn twins(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let (ours, all) = (self.resource(slot), &self.reflection().resources);
        let is_twin = move |other: &Resource| ours.shares_memory_with(other) || is_same_image(ours, other);
        let twins = (0..all.len()).filter(move |&other| other != slot.resource && is_twin(&all[other]));
        twins.map(move |resource| Slot { resource, ..slot })
    }
}

/// Whether a shader uses one image under two names, such as a `readonly` and a `writeonly` one.
fn is_same_image(first: &Resource, second: &Resource) -> bool {
    let storage = |resource: &Resource| {
        let image = resource.image().filter(|image| image.class == ImageClass::Storage && resource.usage.used)?;
        Some((resource.binding?, image.shape, image.texel, image.format))
    };
    storage(first).is_some_and(|first| Some(first) == storage(second))
}

/// `name[3]` as its name and its index.
fn split_indices(name: &str) -> (&str, Option<u32>) {
    let indexed = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    indexed.and_then(|(base, index)| Some((base, Some(index.parse().ok()?)))).unwrap_or((name, None))
}

/// Whether the host sets the resource's bytes and no shader changes them.
pub(crate) fn holds_values(resource: &Resource) -> bool {
    use ResourceKind::*;
    matches!(resource.kind, UniformBuffer { .. } | PushConstants { .. } | Uniform { .. })
}
