//! From the names that people write to a shader's resources.

use texelc::reflect::{ArrayLength, Binding, Resource, ResourceKind, Type};

use crate::{Error, Result, Shader};

/// More elements than this in an array of descriptors are refused.
const MOST_ELEMENTS: u32 = 4096;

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
        let length = descriptors(declared)
            .map(|length| if let ArrayLength::Fixed(count) = length { count } else { MOST_ELEMENTS });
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
        if descriptors(resource).is_some() { format!("{name}[{element}]") } else { name.to_owned() }
    }

    /// The slots that must be filled. A runtime-sized array ends at the last element among `given`.
    pub(crate) fn used_slots(&self, given: impl Iterator<Item = Slot> + Clone) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        for (resource, declared) in self.reflection().resources.iter().enumerate().filter(|(_, it)| it.usage.used) {
            let length = match descriptors(declared) {
                None => 1,
                Some(ArrayLength::Fixed(length)) => length,
                Some(ArrayLength::Runtime) => {
                    1 + given
                        .clone()
                        .filter(|slot| slot.resource == resource)
                        .map(|slot| slot.element)
                        .max()
                        .unwrap_or(0)
                }
            };
            Error::check_limit(format_args!("`{}`, in elements,", declared.display_name()), length, MOST_ELEMENTS)?;
            slots.extend((0..length).map(|element| Slot { resource, element }));
        }
        Ok(slots)
    }

    /// The other declarations of the same memory: blocks or atomic counters with the same binding.
    pub(crate) fn twins(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let ours = self.resource(slot);
        let is_twin = move |other: &Resource| {
            let is_buffer =
                matches!(ours.kind, ResourceKind::StorageBuffer { .. } | ResourceKind::AtomicCounter { .. });
            is_buffer
                && ours.binding.is_some()
                && other.binding == ours.binding
                && std::mem::discriminant(&other.kind) == std::mem::discriminant(&ours.kind)
        };
        let others = self
            .reflection()
            .resources
            .iter()
            .enumerate()
            .filter(move |(index, other)| *index != slot.resource && is_twin(other));
        others.map(move |(resource, _)| Slot { resource, ..slot })
    }
}

/// The length of an array whose elements are bound one by one. Atomic counters lie together in one buffer.
pub(crate) fn descriptors(resource: &Resource) -> Option<ArrayLength> {
    resource.array.filter(|_| !matches!(resource.kind, ResourceKind::AtomicCounter { .. }))
}

/// `name[3]` as its name and its index.
fn split_indices(name: &str) -> (&str, Option<u32>) {
    let indexed = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    indexed.and_then(|(base, index)| Some((base, Some(index.parse().ok()?)))).unwrap_or((name, None))
}

/// The fewest bytes that a resource can be bound to, unless it is an image or a sampler.
pub(crate) fn least_bytes(resource: &Resource) -> Option<u64> {
    match &resource.kind {
        ResourceKind::AtomicCounter { offset } => {
            let count = if let Some(ArrayLength::Fixed(count)) = resource.array { count } else { 1 };
            Some(u64::from(*offset) + 4 * u64::from(count))
        }
        ResourceKind::Uniform { ty, .. } => Some(type_bytes(ty)),
        _ => resource.block().map(|block| block.size.into()),
    }
}

fn type_bytes(ty: &Type) -> u64 {
    let product = |count: &u32, stride: u32| u64::from(*count) * u64::from(stride);
    match ty {
        Type::Scalar { scalar } => scalar.bytes().into(),
        Type::Vector { scalar, size } => product(size, scalar.bytes()),
        Type::Matrix { columns, column_stride, .. } => product(columns, *column_stride),
        Type::Array { length: ArrayLength::Fixed(count), stride, .. } => product(count, *stride),
        Type::Struct(structure) => structure.size.into(),
        Type::Reference { .. } => 8,
        Type::Array { .. } | Type::Opaque { .. } => 0,
    }
}

/// Whether the host sets the resource's bytes and no shader changes them.
pub(crate) fn holds_values(resource: &Resource) -> bool {
    use ResourceKind::*;
    matches!(resource.kind, UniformBuffer { .. } | PushConstants { .. } | Uniform { .. })
}
