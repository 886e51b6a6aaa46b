//! Where the parts of a block lie in memory (OpenGL 4.6 §7.6.2.2, and GL_EXT_scalar_block_layout).
//!
//! Sizes saturate, so that an absurd type gives a size past every limit and no overflow.

use crate::{Numeric, Struct, Type, TypeKind, Types};

/// The rules that give offsets and strides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
}

/// All that decides how a type lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub packing: Packing,
    /// Whether the matrices inside are stored row by row.
    pub row_major: bool,
}

/// In bytes. A runtime-sized array counts as empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    pub size: u32,
    pub alignment: u32,
}

/// Where a member lies in its struct, and how it is laid out inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub offset: u32,
    pub layout: Layout,
    pub footprint: Footprint,
}

/// The distances in bytes between a matrix's neighbouring columns and rows. The larger is SPIR-V's `MatrixStride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixStrides {
    pub column: u32,
    pub row: u32,
}

/// The next multiple of `alignment`. It saturates.
pub fn align_up(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

/// The size and alignment of a type that a block can hold.
pub fn footprint(types: &Types, ty: Type, layout: Layout) -> Footprint {
    match types.kind(ty) {
        TypeKind::Numeric(matrix) if matrix.is_matrix() => {
            let (vector, count) = stored_vectors(matrix, layout);
            repeated(vector_footprint(vector, layout), count, layout)
        }
        TypeKind::Numeric(vector) => vector_footprint(vector, layout),
        TypeKind::Array { element, length } => {
            repeated(footprint(types, element, layout), length.count().unwrap_or(0), layout)
        }
        TypeKind::Struct(handle) => {
            let (end, widest) = members(types, handle, layout).fold((0, 1), |(end, widest), member| {
                (member.offset.saturating_add(member.footprint.size).max(end), member.footprint.alignment.max(widest))
            });
            let alignment = aggregate_alignment(widest, layout);
            Footprint {
                size: if layout.packing == Packing::Scalar { end } else { align_up(end, alignment) },
                alignment,
            }
        }
        TypeKind::Reference(_) => Footprint { size: 8, alignment: 8 },
        kind => unreachable!("{kind:?} cannot be in a block"),
    }
}

/// The placement of each member. A block's members have their own, and `layout` does not matter.
pub fn members(types: &Types, handle: Struct, layout: Layout) -> impl Iterator<Item = Placement> {
    types[handle].members.iter().scan(0, move |end: &mut u32, member| {
        let layout = member.placement.map_or(layout, |(_, own)| own);
        let footprint = footprint(types, member.ty, layout);
        let offset = member.placement.map_or(align_up(*end, footprint.alignment), |(own, _)| own);
        *end = offset.saturating_add(footprint.size);
        Some(Placement { offset, layout, footprint })
    })
}

/// The distance between the elements of an array of `element`.
pub fn array_stride(types: &Types, element: Type, layout: Layout) -> u32 {
    stride(footprint(types, element, layout), layout)
}

/// How far apart the columns and the rows of `matrix` lie.
pub fn matrix_strides(matrix: Numeric, layout: Layout) -> MatrixStrides {
    let major = stride(vector_footprint(stored_vectors(matrix, layout).0, layout), layout);
    let minor = matrix.scalar.bytes();
    if layout.row_major {
        MatrixStrides { column: minor, row: major }
    } else {
        MatrixStrides { column: major, row: minor }
    }
}

/// A matrix is stored as an array of this many of these vectors.
fn stored_vectors(matrix: Numeric, layout: Layout) -> (Numeric, u32) {
    let (rows, count) = if layout.row_major { (matrix.columns, matrix.rows) } else { (matrix.rows, matrix.columns) };
    (Numeric { rows, columns: 1, ..matrix }, count)
}

fn vector_footprint(vector: Numeric, layout: Layout) -> Footprint {
    let aligned_as = if layout.packing == Packing::Scalar { 1 } else { vector.rows.next_power_of_two() };
    Footprint { size: vector.scalar.bytes() * vector.rows, alignment: vector.scalar.bytes() * aligned_as }
}

fn aggregate_alignment(widest_part: u32, layout: Layout) -> u32 {
    if layout.packing == Packing::Std140 { widest_part.max(16) } else { widest_part }
}

fn stride(element: Footprint, layout: Layout) -> u32 {
    align_up(element.size, aggregate_alignment(element.alignment, layout))
}

fn repeated(element: Footprint, count: u32, layout: Layout) -> Footprint {
    let stride = stride(element, layout);
    let size = match (layout.packing, count) {
        // Under scalar packing the next member may use the padding after the last element.
        (Packing::Scalar, 1..) => stride.saturating_mul(count - 1).saturating_add(element.size),
        _ => stride.saturating_mul(count),
    };
    Footprint { size, alignment: aggregate_alignment(element.alignment, layout) }
}
