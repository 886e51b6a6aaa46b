//! What a host must bind to a resource.

use super::{ArrayLength, Resource, ResourceKind, Type};

impl Resource {
    /// The length of an array whose elements are bound one by one. Atomic counters lie together in one buffer.
    pub fn descriptors(&self) -> Option<ArrayLength> {
        self.array.filter(|_| !matches!(self.kind, ResourceKind::AtomicCounter { .. }))
    }

    /// Whether both declare one buffer: they are storage blocks, or atomic counters, with the same binding.
    pub fn shares_memory_with(&self, other: &Resource) -> bool {
        use ResourceKind::{AtomicCounter, StorageBuffer};
        let are_alike = matches!(
            (&self.kind, &other.kind),
            (StorageBuffer { .. }, StorageBuffer { .. }) | (AtomicCounter { .. }, AtomicCounter { .. })
        );
        are_alike && self.binding.is_some() && self.binding == other.binding
    }

    /// The fewest bytes that it can be bound to, unless it is an image or a sampler.
    pub fn least_bytes(&self) -> Option<u64> {
        match &self.kind {
            ResourceKind::AtomicCounter { offset } => {
                let count = if let Some(ArrayLength::Fixed(count)) = self.array { count } else { 1 };
                Some(u64::from(*offset) + 4 * u64::from(count))
            }
            ResourceKind::Uniform { ty, .. } => Some(type_bytes(ty)),
            _ => self.block().map(|block| block.size.into()),
        }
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
