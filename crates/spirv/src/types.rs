//! Types: plain ones for values, and copies with offsets and strides for memory that the host shares.

use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Op, StorageClass};
use texelc_ir::layout::{self, Placement};
use texelc_ir::{Layout, Length, Module, Numeric, Scalar, ScalarKind, Space, Struct, Type, TypeKind};

use crate::Version;
use crate::emitter::{Emitter, Target};
use crate::narrow::Contents;
use crate::section::{Id, Words};

pub(crate) struct TypeTable {
    plain: Vec<Id>,
    laid_out: FxHashMap<(Type, Layout), Id>,
    /// Types and constants by their opcode and operands, since several in the IR may be one in SPIR-V.
    pub unique: FxHashMap<Words, Id>,
    references: FxHashMap<Struct, Id>,
    /// References whose blocks are declared once the outermost type is, since they may lead back to it.
    forward: Vec<(Struct, Id)>,
    depth: u32,
    pub contents: FxHashMap<Type, Contents>,
    pub has_references: bool,
    /// The 8- and 16-bit scalars that have been declared.
    pub narrow: Contents,
    /// Those of them that a global or a referenced block holds.
    pub stored: Contents,
    /// Storage blocks in the form from before SPIR-V 1.3: in the `Uniform` class, decorated `BufferBlock`.
    pub buffer_blocks: Option<EntitySet<Struct>>,
}

impl TypeTable {
    pub fn new(module: &Module, version: Version) -> TypeTable {
        let types = &module.types;
        let has_references = types.all().any(|kind| matches!(kind, TypeKind::Reference(_)));
        let buffer_blocks =
            (version < Version::V1_3 && !module.modes.storage_buffer_class && !has_references).then(|| {
                let mut blocks = EntitySet::new();
                for data in module.globals.values().filter(|data| data.space == Space::Storage) {
                    if let TypeKind::Struct(handle) = types.kind(types.innermost(data.ty)) {
                        blocks.insert(handle);
                    }
                }
                blocks
            });
        TypeTable {
            plain: vec![0; types.handle_bound()],
            laid_out: FxHashMap::default(),
            unique: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            references: FxHashMap::default(),
            forward: Vec::new(),
            depth: 0,
            contents: FxHashMap::default(),
            has_references,
            narrow: Contents::default(),
            stored: Contents::default(),
            buffer_blocks,
        }
    }
}

impl Emitter<'_> {
    /// The type of a value.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Id {
        if self.types.plain[ty.index()] == 0 {
            self.declare_plain(ty);
        }
        self.types.plain[ty.index()]
    }

    #[inline(never)]
    fn declare_plain(&mut self, ty: Type) {
        self.nested(|this| this.types.plain[ty.index()] = this.declare_type(ty, None));
    }

    /// The type that stands for `ty` in memory with this layout.
    pub fn stored_type(&mut self, ty: Type, layout: Option<Layout>) -> Id {
        let Some(layout) = layout.filter(|_| self.differs_in_memory(ty)) else { return self.ty(ty) };
        if ty.numeric().is_some() {
            return self.ty(ty.with_scalar(Scalar::U32));
        }
        let key = (ty, Layout { row_major: layout.row_major && self.contents(ty).has_matrix(), ..layout });
        if !self.types.laid_out.contains_key(&key) {
            self.nested(|this| {
                let id = this.declare_type(ty, Some(layout));
                this.types.laid_out.insert(key, id);
            });
        }
        self.types.laid_out[&key]
    }

    /// Whether a layout makes another type of `ty`. A block is never a value, and has only its laid-out form.
    pub fn differs_in_memory(&self, ty: Type) -> bool {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Numeric(shape) => shape.scalar == Scalar::Bool,
            TypeKind::Array { .. } | TypeKind::Struct(_) => {
                types.as_struct(types.innermost(ty)).is_none_or(|data| data.block.is_none())
            }
            _ => false,
        }
    }

    fn nested(&mut self, declare: impl FnOnce(&mut Self)) {
        self.types.depth += 1;
        declare(self);
        while self.types.depth == 1
            && let Some((handle, id)) = self.types.forward.pop()
        {
            let block = self.struct_type(handle, None);
            self.declarations.push(Op::TypePointer, &[id, StorageClass::PhysicalStorageBuffer as u32, block], &[]);
        }
        self.types.depth -= 1;
    }

    fn declare_type(&mut self, ty: Type, layout: Option<Layout>) -> Id {
        match self.module.types.kind(ty) {
            TypeKind::Void => self.new_type(Op::TypeVoid, &[]),
            TypeKind::Numeric(shape) => self.numeric_type(shape),
            TypeKind::Array { element, length } => self.array_type(element, length, layout),
            TypeKind::Struct(handle) => self.struct_type(handle, layout),
            TypeKind::Image(image) => self.opaque_type(image),
            TypeKind::Sampler { .. } => self.unique_type(Op::TypeSampler, &[]),
            TypeKind::AtomicCounter => self.ty(Type::U32),
            TypeKind::Pointer(pointer) => self.pointer_type(pointer.space, pointer.pointee, pointer.layout),
            TypeKind::Reference(handle) => self.reference_type(handle),
        }
    }

    fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.check_length(operands.len());
        let id = self.fresh_id();
        self.declarations.push(op, &[id], operands);
        id
    }

    /// The id that `key` stands for, from `declare` the first time.
    pub fn unique(&mut self, op: Op, key: &[u32], declare: impl FnOnce(&mut Self) -> Id) -> Id {
        let mut key = Words::from_slice(key);
        key.push(op as u32);
        if let Some(&id) = self.types.unique.get(&key) {
            return id;
        }
        let id = declare(self);
        self.types.unique.insert(key, id);
        id
    }

    pub fn unique_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.unique(op, operands, |this| this.new_type(op, operands))
    }

    fn numeric_type(&mut self, shape: Numeric) -> Id {
        if shape.is_matrix() {
            let column = self.ty(shape.column());
            return self.new_type(Op::TypeMatrix, &[column, shape.columns]);
        }
        if shape.is_vector() {
            let component = self.ty(Type::scalar(shape.scalar));
            return self.new_type(Op::TypeVector, &[component, shape.rows]);
        }
        let (scalar, bits) = (shape.scalar, shape.scalar.bits());
        if bits < 32 {
            self.types.narrow.add(scalar);
        }
        self.require_if(bits == 64, if scalar.is_float() { Capability::Float64 } else { Capability::Int64 });
        match scalar.kind() {
            ScalarKind::Bool => self.new_type(Op::TypeBool, &[]),
            ScalarKind::Float => self.new_type(Op::TypeFloat, &[bits]),
            ScalarKind::Signed | ScalarKind::Unsigned => self.new_type(Op::TypeInt, &[bits, scalar.is_signed().into()]),
        }
    }

    fn array_type(&mut self, element: Type, length: Length, layout: Option<Layout>) -> Id {
        let stride = layout.map_or(0, |layout| layout::array_stride(&self.module.types, element, layout));
        let element = self.stored_type(element, layout);
        let length = self.length_id(length);
        self.unique(Op::TypeArray, &[element, length.unwrap_or(0), stride], |this| {
            let id = match length {
                Some(length) => this.new_type(Op::TypeArray, &[element, length]),
                None => this.new_type(Op::TypeRuntimeArray, &[element]),
            };
            if layout.is_some() {
                this.decorate(id, Decoration::ArrayStride, &[stride]);
            }
            id
        })
    }

    pub fn length_id(&mut self, length: Length) -> Option<Id> {
        match length {
            Length::Fixed(count) => Some(self.uint(count)),
            Length::Specialized { value, .. } => Some(self.id(value)),
            Length::Runtime => None,
        }
    }

    fn struct_type(&mut self, handle: Struct, layout: Option<Layout>) -> Id {
        match self.module.types[handle].block {
            // A block may be reached both by its type and by a reference.
            Some(block) => self.unique(Op::TypeStruct, &[0, handle.as_u32()], |this| {
                let id = this.declare_struct(handle, block.layout);
                let is_old_buffer = this.types.buffer_blocks.as_ref().is_some_and(|blocks| blocks.contains(handle));
                this.decorate(id, if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block }, &[]);
                id
            }),
            None => self.declare_struct(handle, layout),
        }
    }

    fn declare_struct(&mut self, handle: Struct, layout: Option<Layout>) -> Id {
        let module = self.module;
        let data = &module.types[handle];
        let members = data
            .members
            .iter()
            .map(|member| self.stored_type(member.ty, member.placement.map(|(_, own)| own).or(layout)));
        let members: Words = members.collect();
        let id = self.new_type(Op::TypeStruct, &members);
        self.name(id, &data.name);
        let mut placements = layout.map(|layout| layout::members(&module.types, handle, layout));
        for (index, member) in (0..).zip(&data.members) {
            let target = Target::Member(id, index);
            self.name_member(id, index, &member.name);
            self.decorate_if(member.relaxed_precision, target, Decoration::RelaxedPrecision);
            if let Some(placement) = placements.as_mut().and_then(Iterator::next) {
                self.decorate_placement(target, member.ty, placement);
                self.decorate_qualifiers(target, member.qualifiers);
            } else if data.block.is_some() {
                self.decorate_interface(target, &member.interface, true);
            }
        }
        id
    }

    fn decorate_placement(&mut self, member: Target, ty: Type, Placement { offset, layout, .. }: Placement) {
        self.decorate(member, Decoration::Offset, &[offset]);
        if let Some(matrix) = self.module.types.innermost(ty).numeric().filter(|shape| shape.is_matrix()) {
            let strides = layout::matrix_strides(matrix, layout);
            self.decorate(member, if layout.row_major { Decoration::RowMajor } else { Decoration::ColMajor }, &[]);
            self.decorate(member, Decoration::MatrixStride, &[strides.column.max(strides.row)]);
        }
    }

    fn reference_type(&mut self, handle: Struct) -> Id {
        if let Some(&id) = self.types.references.get(&handle) {
            return id;
        }
        self.require(Capability::PhysicalStorageBufferAddresses);
        for member in &self.module.types[handle].members {
            self.require_storage(member.ty, Space::Physical);
        }
        let id = self.fresh_id();
        self.declarations.push(Op::TypeForwardPointer, &[id, StorageClass::PhysicalStorageBuffer as u32], &[]);
        self.types.references.insert(handle, id);
        self.types.forward.push((handle, id));
        id
    }

    pub fn pointer_type(&mut self, space: Space, pointee: Type, layout: Option<Layout>) -> Id {
        let pointee = self.stored_type(pointee, layout);
        let class = self.storage_class(space);
        self.unique_type(Op::TypePointer, &[class as u32, pointee])
    }

    pub fn storage_class(&mut self, space: Space) -> StorageClass {
        match space {
            Space::Function => StorageClass::Function,
            Space::Private => StorageClass::Private,
            Space::Workgroup => StorageClass::Workgroup,
            Space::Input => StorageClass::Input,
            Space::Output => StorageClass::Output,
            Space::Uniform => StorageClass::Uniform,
            Space::Storage if self.types.buffer_blocks.is_some() => StorageClass::Uniform,
            Space::Storage => {
                self.require_extension("SPV_KHR_storage_buffer_storage_class", Some(Version::V1_3));
                StorageClass::StorageBuffer
            }
            Space::PushConstant => StorageClass::PushConstant,
            Space::Handle => StorageClass::UniformConstant,
            Space::AtomicCounter => StorageClass::AtomicCounter,
            Space::Physical => StorageClass::PhysicalStorageBuffer,
        }
    }
}
