//! What is bound for one dispatch.

use std::collections::{BTreeMap, BTreeSet};

use texelc_ir::kernel::Sampler;

use crate::slot::Slot;
use crate::{Buffer, Image};

/// Something to bind: made from a `&Buffer` or an `&Image`.
#[derive(Clone)]
pub enum Bindable {
    /// For a block, an atomic counter or a plain uniform.
    Buffer(Buffer),
    /// For a storage image or a texture.
    Image(Image),
}

impl From<&Buffer> for Bindable {
    fn from(buffer: &Buffer) -> Bindable {
        Bindable::Buffer(buffer.clone())
    }
}

impl From<&Image> for Bindable {
    fn from(image: &Image) -> Bindable {
        Bindable::Image(image.clone())
    }
}

impl Bindable {
    pub(crate) fn overlaps(&self, other: &Bindable) -> bool {
        match (self, other) {
            (Bindable::Buffer(ours), Bindable::Buffer(theirs)) => ours.overlaps(theirs),
            (Bindable::Image(ours), Bindable::Image(theirs)) => ours.overlaps(theirs),
            _ => false,
        }
    }
}

/// All that the shader uses, and nothing else.
#[derive(Default)]
pub(crate) struct Arguments {
    /// Every image, block, counter and plain uniform. A storage image has one level.
    pub memory: BTreeMap<Slot, Bindable>,
    /// Every sampler, alone or combined with its image.
    pub samplers: BTreeMap<Slot, Sampler>,
    /// As long as the block, or empty.
    pub push_constants: Vec<u8>,
}

impl Arguments {
    /// All but the push constants', in order.
    pub fn slots(&self) -> BTreeSet<Slot> {
        self.memory.keys().chain(self.samplers.keys()).copied().collect()
    }

    pub fn buffer(&self, slot: Slot) -> &Buffer {
        let Bindable::Buffer(buffer) = &self.memory[&slot] else { unreachable!("a block is bound to a buffer") };
        buffer
    }

    pub fn image(&self, slot: Slot) -> &Image {
        let Bindable::Image(image) = &self.memory[&slot] else { unreachable!("an image is bound to an image") };
        image
    }

    /// Whether another slot reaches the same memory.
    pub fn is_aliased(&self, slot: Slot) -> bool {
        self.memory.iter().any(|(&other, bound)| other != slot && bound.overlaps(&self.memory[&slot]))
    }
}
