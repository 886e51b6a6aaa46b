//! Turns the accesses to blocks and `shared` variables into guarded accesses to scalars and vectors.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use texelc_ir::kernel::Kernel;
use texelc_ir::layout::{self, Placement};
use texelc_ir::{
    Builder, Global, Layout, Math, Memory, Module, Op, Packing, Pointer, Scalar, Space, Struct, Type, TypeKind, Types,
    Value, Values, rewrite_all,
};

use super::atomics;
use super::build::{Place, add, always, and, argument, operands, step, uint, unsigned_index};
use crate::structure::count_up;

/// An array of more bytes than this is copied by a loop.
const MAX_UNROLLED_BYTES: u32 = 256;
const COUNTER_BYTES: u32 = 4;

/// What stands for a block or another laid-out variable.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub memory: Global,
    /// The hidden argument with its size in bytes, if it ends in a runtime-sized array.
    pub size: Option<Global>,
}

pub type Buffers = FxHashMap<Global, Buffer>;

/// The layout of a variable. What has none of its own is `std430` for the host, and as tight as can be if `shared`.
pub fn layout_of(pointer: Pointer) -> Layout {
    let packing = if pointer.space == Space::Workgroup { Packing::Scalar } else { Packing::Std430 };
    pointer.layout.unwrap_or(Layout { packing, row_major: false })
}

/// The bytes that a variable has at least, and whether a runtime-sized array follows them.
pub fn least_size(module: &Module, global: Global) -> (u32, bool) {
    let (data, types) = (&module[global], &module.types);
    let layout = layout_of(module.pointer_type(data.pointer));
    let is_open = |ty| types.as_array(ty).is_some_and(|(_, length)| length.count().is_none());
    match types.kind(data.ty) {
        _ if data.space == Space::AtomicCounter => {
            let bytes = COUNTER_BYTES.saturating_mul(types.part_count(data.ty).unwrap_or(1));
            (data.counter_offset.unwrap_or(0).saturating_add(bytes), false)
        }
        TypeKind::Struct(block) => {
            let ends = layout::members(types, block, layout).map(|member| member.offset + member.footprint.size);
            (ends.max().unwrap_or(0), types[block].members.last().is_some_and(|last| is_open(last.ty)))
        }
        _ => (layout::footprint(types, data.ty, layout).size, false),
    }
}

/// The scalar type that all of `ty` is stored as. For a mixture, one that is likely to be read often.
pub fn common_scalar(types: &Types, ty: Type) -> Scalar {
    match types.kind(types.innermost(ty)) {
        TypeKind::Numeric(numeric) => stored(numeric.scalar),
        TypeKind::Struct(handle) => {
            let scalars = types[handle].members.iter().map(|member| common_scalar(types, member.ty));
            let common = |first, other| match (first, other) {
                _ if first == other => first,
                (Scalar::F32, _) | (_, Scalar::F32) => Scalar::F32,
                _ => Scalar::U32,
            };
            scalars.reduce(common).unwrap_or(Scalar::U32)
        }
        _ => Scalar::U32,
    }
}

fn stored(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}

pub fn lower(module: &mut Module, buffers: &Buffers) {
    let mut lowering = Lowering { placements: FxHashMap::default() };
    rewrite_all(module, |builder, instruction| {
        let (data, operands) = (builder.module[instruction], operands(builder, instruction));
        let global = builder.module.root_global(*operands.first()?)?;
        if let Op::Access { .. } = data.op {
            return (builder.module[global].space != Space::Private).then_some(instruction);
        }
        let cursor = lowering.follow(builder, *buffers.get(&global)?, global, operands[0]);
        Some(match data.op {
            Op::Load(access) => lowering.load(builder, &Cursor { access, ..cursor }),
            Op::Store(access) => {
                lowering.store(builder, &Cursor { access, ..cursor }, operands[1]);
                instruction
            }
            Op::Atomic(atomic) => {
                let ty = if cursor.ty.is_scalar() { cursor.ty } else { Type::U32 };
                let place = cursor.place(builder, ty.shape().scalar);
                atomics::lower(builder, atomic, place, ty, &operands[1..])
            }
            _ => {
                let last = builder.module.types.part_count(cursor.ty).unwrap_or(1) - 1;
                let last = uint(builder, last);
                let array = lowering.part(builder, &cursor, last);
                array.length(builder)
            }
        })
    });
}

/// A part of a buffer. Its address in bytes is `offset` and the sum of each index times its stride.
#[derive(Clone)]
struct Cursor {
    buffer: Buffer,
    ty: Type,
    layout: Layout,
    offset: u32,
    terms: SmallVec<[(Value, u32); 4]>,
    guard: Value,
    access: Memory,
    /// The distance between the components of a column of a row-major matrix.
    component_stride: Option<u32>,
}

impl Cursor {
    fn place(&self, builder: &mut Builder, scalar: Scalar) -> Place {
        let (unit, zero) = (scalar.bytes(), uint(builder, 0));
        let varying = self.terms.iter().fold(zero, |sum, &(index, stride)| step(builder, sum, index, stride / unit));
        let fixed = uint(builder, self.offset / unit);
        let by_value = builder.module[self.buffer.memory].space == Space::PushConstant;
        let start = if by_value { 8 } else { Kernel::ALIGNMENT };
        let all_bits = self.terms.iter().fold(start | self.offset, |bits, &(_, stride)| bits | stride);
        Place {
            memory: self.buffer.memory,
            index: add(builder, varying, fixed),
            guard: self.guard,
            access: self.access,
            alignment: 1 << all_bits.trailing_zeros(),
        }
    }

    /// The distance between the parts of an array, a matrix or a vector.
    fn stride(&self, types: &Types) -> u32 {
        match types.kind(self.ty) {
            TypeKind::Numeric(matrix) if matrix.is_matrix() => layout::matrix_strides(matrix, self.layout).column,
            TypeKind::Numeric(vector) => self.component_stride.unwrap_or(vector.scalar.bytes()),
            _ if types.is_opaque(self.ty) => COUNTER_BYTES,
            _ => layout::array_stride(types, types.part(self.ty, 0), self.layout),
        }
    }

    /// How many parts there are. Of a runtime-sized array, those that lie wholly in the buffer.
    fn length(&self, builder: &mut Builder) -> Value {
        let count = builder.module.types.part_count(self.ty);
        let Some(size) = self.buffer.size.filter(|_| count.is_none()) else { return uint(builder, count.unwrap_or(0)) };
        let (mut bytes, stride) = (argument(builder, size), self.stride(&builder.module.types));
        if self.offset != 0 {
            bytes = builder.math_with(Math::Max, bytes, self.offset);
            bytes = builder.math_with(Math::Sub, bytes, self.offset);
        }
        builder.math_with(Math::Div, bytes, stride.max(1))
    }

    /// Whether one access moves it: a scalar, or a vector whose components follow each other.
    fn is_whole(&self) -> bool {
        self.ty.is_scalar() || (self.ty.is_vector() && self.component_stride.is_none())
    }

    fn is_long_array(&self, types: &Types) -> bool {
        types.as_array(self.ty).is_some() && layout::footprint(types, self.ty, self.layout).size > MAX_UNROLLED_BYTES
    }
}

struct Lowering {
    placements: FxHashMap<(Struct, Layout), Vec<Placement>>,
}

impl Lowering {
    fn follow(&mut self, builder: &mut Builder, buffer: Buffer, global: Global, pointer: Value) -> Cursor {
        let (root, indices) = builder.module.root(pointer);
        let indices: Values = indices.into();
        let whole = Cursor {
            buffer,
            ty: builder.module[global].ty,
            layout: layout_of(builder.module.pointer_type(root)),
            offset: builder.module[global].counter_offset.unwrap_or(0),
            terms: SmallVec::new(),
            guard: always(builder),
            access: Memory::PLAIN,
            component_stride: None,
        };
        indices.into_iter().fold(whole, |outer, index| self.part(builder, &outer, index))
    }

    fn part(&mut self, builder: &mut Builder, outer: &Cursor, index: Value) -> Cursor {
        let index = unsigned_index(builder, index);
        let constant = builder.module.integer(index).map(|index| index as u32);
        let types = &builder.module.types;
        let mut inner =
            Cursor { ty: types.part(outer.ty, constant.unwrap_or(0)), component_stride: None, ..outer.clone() };
        if let (TypeKind::Struct(handle), Some(member)) = (types.kind(outer.ty), constant) {
            let place = || layout::members(types, handle, outer.layout).collect();
            let member = self.placements.entry((handle, outer.layout)).or_insert_with(place)[member as usize];
            return Cursor { offset: outer.offset.wrapping_add(member.offset), layout: member.layout, ..inner };
        }
        if outer.ty.is_matrix() && outer.layout.row_major {
            inner.component_stride = Some(layout::matrix_strides(outer.ty.shape(), outer.layout).row);
        }
        // An address wraps only where the guard fails.
        match (constant, outer.stride(types)) {
            (Some(index), stride) => inner.offset = outer.offset.wrapping_add(index.wrapping_mul(stride)),
            (None, stride) => inner.terms.push((index, stride)),
        }
        let length = outer.length(builder);
        let in_range = builder.math(Math::Less, &[index, length]);
        Cursor { guard: and(builder, outer.guard, in_range), ..inner }
    }

    fn load(&mut self, builder: &mut Builder, cursor: &Cursor) -> Value {
        if let TypeKind::Reference(_) = builder.module.types.kind(cursor.ty) {
            let address = self.load(builder, &Cursor { ty: Type::U64, ..cursor.clone() });
            return builder.bitcast(address, cursor.ty);
        }
        if cursor.is_whole() {
            let scalar = cursor.ty.shape().scalar;
            let value = cursor.place(builder, scalar).load(builder, cursor.ty.with_scalar(stored(scalar)));
            return builder.convert(value, scalar);
        }
        if cursor.is_long_array(&builder.module.types) {
            let copy = builder.local(cursor.ty);
            self.for_each_element(builder, cursor, copy, |this, builder, element, in_copy| {
                let value = this.load(builder, element);
                builder.store(in_copy, value);
            });
            return builder.load(copy);
        }
        let parts = self.parts(builder, cursor);
        let values: Values = parts.iter().map(|part| self.load(builder, part)).collect();
        builder.construct(cursor.ty, &values)
    }

    fn store(&mut self, builder: &mut Builder, cursor: &Cursor, value: Value) {
        if let TypeKind::Reference(_) = builder.module.types.kind(cursor.ty) {
            let address = builder.bitcast(value, Type::U64);
            self.store(builder, &Cursor { ty: Type::U64, ..cursor.clone() }, address);
        } else if cursor.is_whole() {
            let scalar = cursor.ty.shape().scalar;
            let value = builder.convert(value, stored(scalar));
            cursor.place(builder, scalar).store(builder, value);
        } else if cursor.is_long_array(&builder.module.types) {
            let copy = builder.local(cursor.ty);
            builder.store(copy, value);
            self.for_each_element(builder, cursor, copy, |this, builder, element, in_copy| {
                let value = builder.load(in_copy);
                this.store(builder, element, value);
            });
        } else {
            for (part, value) in self.parts(builder, cursor).iter().zip(builder.parts(value)) {
                self.store(builder, part, value);
            }
        }
    }

    fn parts(&mut self, builder: &mut Builder, cursor: &Cursor) -> Vec<Cursor> {
        let count = builder.module.types.part_count(cursor.ty).unwrap_or(0);
        let part = |index| {
            let index = uint(builder, index);
            self.part(builder, cursor, index)
        };
        (0..count).map(part).collect()
    }

    /// Appends a loop in which `visit` gets each element of an array, and the pointer to that of the local `copy`.
    fn for_each_element(
        &mut self,
        builder: &mut Builder,
        array: &Cursor,
        copy: Value,
        visit: impl FnOnce(&mut Self, &mut Builder, &Cursor, Value),
    ) {
        let length = array.length(builder);
        count_up(builder, length, &[], |builder, index, _| {
            let (element, in_copy) = (self.part(builder, array, index), builder.access(copy, &[index], false));
            visit(self, builder, &element, in_copy);
            Values::new()
        });
    }
}
