//! Pointers, loads and stores.

use smallvec::smallvec;
use spirv::{BuiltIn, Capability, Decoration, MemoryAccess, Op as Spv};
use texelc_ir::layout::{self, Layout};
use texelc_ir::{Coherence, Dimension, ImageClass, Memory, Op, Scope, Space, Type, TypeKind, Value};

use crate::Version;
use crate::emitter::{Emitter, Target};
use crate::section::{Id, Words};

/// Memory to load or store.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub pointer: Id,
    pub ty: Type,
    pub space: Space,
    pub layout: Option<Layout>,
    pub memory: Memory,
    /// What its address is known to be a multiple of, if it is behind a buffer reference.
    pub alignment: u32,
}

/// What an access needs under the Vulkan memory model, where `volatile` implies `coherent`.
pub(crate) fn coherence(memory: Memory) -> Coherence {
    match memory.coherence {
        Coherence::Private | Coherence::NonPrivate if memory.volatile => Coherence::Coherent(Scope::QueueFamily),
        coherence => coherence,
    }
}

impl Emitter<'_> {
    /// The id of a pointer, which for an opaque type is formed anew.
    pub fn pointer(&mut self, pointer: Value) -> Id {
        match self.module[pointer].op {
            Op::Access { .. } if self.module.pointer_type(pointer).space == Space::Handle => self.access_chain(pointer),
            _ => self.id(pointer),
        }
    }

    pub fn access_chain(&mut self, access: Value) -> Id {
        let operands = self.module.operands(access);
        if let &[root] = operands {
            return self.id(root);
        }
        let mut ids = self.ids_of(operands);
        for (id, &index) in ids.iter_mut().zip(operands).skip(1) {
            // Folding can leave a negative index in code that never runs. SPIR-V allows only one that is too large.
            if self.module.integer(index).is_some_and(i64::is_negative) {
                *id = self.uint(i32::MAX as u32);
            }
        }
        let ty = self.ty(self.module[access].ty);
        let id = self.op(Spv::AccessChain, ty, &ids);
        if let Some((dynamic, non_uniform)) = self.indexing_capabilities(access) {
            self.require(dynamic);
            if self.module[access].op == (Op::Access { non_uniform: true }) {
                self.require(Capability::ShaderNonUniform);
                self.require(non_uniform);
                let index = self.id(operands[1]);
                self.decorate_once(index, Decoration::NonUniform);
                self.decorate_once(id, Decoration::NonUniform);
            }
        }
        id
    }

    /// If `access` picks a descriptor at run time: the capability for a uniform index, and that for any other.
    fn indexing_capabilities(&self, access: Value) -> Option<(Capability, Capability)> {
        use Capability::*;
        let module = self.module;
        let global = &module[module.root_global(access)?];
        let (element, _) = module.types.as_array(global.ty).filter(|_| !self.is_static(module.operands(access)[1]))?;
        let sampled = (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing);
        Some(match (global.space, module.types.kind(element)) {
            (Space::Uniform, _) => (UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing),
            (Space::Storage, _) => (StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing),
            (_, TypeKind::Sampler { .. }) => sampled,
            (_, TypeKind::Image(image)) => match (image.class, image.shape.dimension == Dimension::Buffer) {
                (ImageClass::Subpass, _) => {
                    (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
                }
                // OpenGL has no capability for these.
                (_, true) if !self.is_vulkan() => return None,
                (ImageClass::Storage, true) => {
                    (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
                }
                (_, true) => (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing),
                (ImageClass::Storage, false) => (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing),
                (_, false) => sampled,
            },
            _ => return None,
        })
    }

    /// Marks `id` as non-uniform if one of the descriptors or pointers that it comes from is.
    pub fn inherit_non_uniform(&mut self, id: Id, sources: &[Id]) {
        if sources.iter().any(|&source| self.decorated.contains(&(source.into(), Decoration::NonUniform))) {
            self.decorate_once(id, Decoration::NonUniform);
        }
    }

    pub fn array_length(&mut self, block: Value) -> Id {
        let members = self.module.types.part_count(self.module.pointer_type(block).pointee).expect("a block");
        self.simple(Spv::ArrayLength, Type::U32, &[block], &[members - 1])
    }

    #[inline]
    fn place(&mut self, pointer: Value, memory: Memory) -> Place {
        let data = self.module.pointer_type(pointer);
        let mut alignment = 1;
        if data.space == Space::Physical {
            alignment = self.alignment(pointer);
            self.strengthen_member(pointer, memory);
        }
        Place {
            pointer: self.pointer(pointer),
            ty: data.pointee,
            space: data.space,
            layout: data.layout,
            memory,
            alignment,
        }
    }

    /// A reference may add qualifiers to those of its block, and only the block's members can be decorated.
    fn strengthen_member(&mut self, pointer: Value, memory: Memory) {
        let (root, indices) = self.module.root(pointer);
        if let Some(member) = indices.first().and_then(|&index| self.module.integer(index)) {
            let block = self.ty(self.module.pointer_type(root).pointee);
            self.decorate_memory(Target::Member(block, member as u32), memory);
        }
    }

    /// The alignment of a pointer into the block that a reference names.
    fn alignment(&self, pointer: Value) -> u32 {
        let (module, types) = (self.module, &self.module.types);
        let (root, indices) = module.root(pointer);
        let block = module.pointer_type(root);
        let (mut ty, mut layout) = (block.pointee, block.layout.expect("a reference's block has a layout"));
        // The lowest bit of any of the terms of the address.
        let mut terms = types.as_struct(ty).and_then(|data| data.block).map_or(0, |block| block.reference_alignment);
        for &index in indices {
            let position = module.integer(index).unwrap_or(1) as u32;
            terms |= match types.kind(ty) {
                TypeKind::Struct(handle) => {
                    let member = layout::members(types, handle, layout).nth(position as usize).expect("a member");
                    layout = member.layout;
                    member.offset
                }
                TypeKind::Array { element, .. } => layout::array_stride(types, element, layout).wrapping_mul(position),
                _ => ty.shape().scalar.bytes(),
            };
            ty = types.part(ty, position);
        }
        terms & terms.wrapping_neg()
    }

    pub fn load(&mut self, pointer: Value, mut memory: Memory) -> Id {
        memory.volatile |= self.module.modes.vulkan_memory_model
            && self
                .module
                .root_global(pointer)
                .is_some_and(|global| self.is_volatile_builtin(self.module[global].interface.builtin));
        let place = self.place(pointer, memory);
        if self.needs_conversion(place) { self.load_converted(place) } else { self.load_raw(place) }
    }

    pub fn store(&mut self, pointer: Value, value: Value, memory: Memory) -> Id {
        let (place, value) = (self.place(pointer, memory), self.id_to_store(value));
        if self.needs_conversion(place) {
            self.store_converted(place, value);
        } else {
            self.store_raw(place, value);
        }
        0
    }

    /// From SPIR-V 1.6 an invocation may become a helper between two reads of `gl_HelperInvocation`.
    pub fn is_volatile_builtin(&self, builtin: Option<BuiltIn>) -> bool {
        builtin == Some(BuiltIn::HelperInvocation) && self.has(Version::V1_6)
    }

    #[inline]
    fn needs_conversion(&self, place: Place) -> bool {
        place.layout.is_some() && self.differs_in_memory(place.ty)
    }

    /// Loads a value of the type that the memory holds.
    #[inline]
    pub fn load_raw(&mut self, place: Place) -> Id {
        let mut operands: Words = smallvec![place.pointer];
        self.push_memory_operands(&mut operands, place, MemoryAccess::MAKE_POINTER_VISIBLE);
        let ty = self.stored_type(place.ty, place.layout);
        self.op(Spv::Load, ty, &operands)
    }

    #[inline]
    pub fn store_raw(&mut self, place: Place, value: Id) {
        let mut operands: Words = smallvec![place.pointer, value];
        self.push_memory_operands(&mut operands, place, MemoryAccess::MAKE_POINTER_AVAILABLE);
        self.effect(Spv::Store, &operands);
    }

    #[inline]
    fn push_memory_operands(&mut self, operands: &mut Words, place: Place, publish: MemoryAccess) {
        let vulkan_model = self.module.modes.vulkan_memory_model;
        if !vulkan_model && place.space != Space::Physical {
            return;
        }
        let mask_at = operands.len();
        operands.push(0);
        let mut mask = if place.memory.volatile { MemoryAccess::VOLATILE } else { MemoryAccess::NONE };
        if place.space == Space::Physical {
            mask |= MemoryAccess::ALIGNED;
            operands.push(place.alignment.max(self.contents(place.ty).widest_bytes()));
        }
        let coherence = match place.space {
            _ if !vulkan_model => Coherence::Private,
            // GLSL's `shared` variables are always coherent within their group.
            Space::Workgroup => Coherence::Coherent(Scope::Workgroup),
            Space::Uniform | Space::Storage | Space::Physical => coherence(place.memory),
            _ => Coherence::Private,
        };
        mask.set(MemoryAccess::NON_PRIVATE_POINTER, coherence != Coherence::Private);
        if let Coherence::Coherent(scope) = coherence {
            mask |= publish;
            operands.push(self.scope(scope));
        }
        if mask.is_empty() {
            operands.pop();
        } else {
            operands[mask_at] = mask.bits();
        }
    }
}
