//! Finds a type whose layout in WGSL is the one that a GLSL type has in its block.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use texelc_ir::layout::{self, Footprint, Layout, Packing, align_up};
use texelc_ir::{
    Length, Member, Module, Name, Numeric, Scalar, Space, Span, Struct, StructData, Type, TypeKind, Types,
};

use crate::adapt::Target;

/// WGSL lays every type out as `std430` does.
pub const NATURAL: Layout = Layout { packing: Packing::Std430, row_major: false };
/// In a uniform block, arrays and structs must start at a multiple of this, and arrays step by one.
const QUAD: u32 = 16;

/// How a type is stored.
pub struct Form {
    pub ty: Type,
    pub shape: Shape,
}

/// How the parts of a value lie in its [`Form`].
pub enum Shape {
    /// As the scalar, vector or matrix that it is, with `uint`s for `bool`s.
    Same,
    /// As an array of its elements, columns or components.
    Elements(Rc<Form>),
    /// A matrix, as an array of its rows.
    Rows(Rc<Form>),
    /// As the first member of a struct whose others are padding.
    Padded(Rc<Form>),
    /// As a struct that has each of its members at this index.
    Members(Vec<(u32, Rc<Form>)>),
}

/// How vectors are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vectors {
    Whole,
    /// As arrays, which need no more alignment than a scalar, and whose elements can be atomic.
    Split,
}

/// Makes the forms for one variable, each once.
pub struct Planner<'m> {
    types: &'m mut Types,
    is_uniform: bool,
    vectors: Vectors,
    target: Target,
    known: FxHashMap<(Type, Layout), Rc<Form>>,
    padded: FxHashMap<(Type, u32), Rc<Form>>,
}

impl<'m> Planner<'m> {
    pub fn new(module: &'m mut Module, space: Space, vectors: Vectors, target: Target) -> Planner<'m> {
        let (known, padded) = Default::default();
        Planner { types: &mut module.types, is_uniform: space == Space::Uniform, vectors, target, known, padded }
    }

    /// `None` if some part would be less aligned than WGSL demands.
    pub fn form(&mut self, ty: Type, layout: Layout) -> Option<Rc<Form>> {
        if let Some(form) = self.known.get(&(ty, layout)) {
            return Some(Rc::clone(form));
        }
        let form = Rc::new(match self.types.kind(ty) {
            TypeKind::Numeric(matrix) if matrix.is_matrix() => self.matrix(matrix, layout)?,
            TypeKind::Numeric(Numeric { scalar, rows: rows @ 2.., .. }) if self.vectors == Vectors::Split => {
                self.array(Type::scalar(scalar), Length::Fixed(rows), scalar.bytes(), layout, Shape::Elements)?
            }
            TypeKind::Array { element, length } => {
                let stride = layout::array_stride(self.types, element, layout);
                self.array(element, length, stride, layout, Shape::Elements)?
            }
            TypeKind::Struct(handle) => self.structure(ty, handle, layout)?,
            _ if ty.shape().scalar == Scalar::Bool => Form { ty: ty.with_scalar(Scalar::U32), shape: Shape::Same },
            _ => Form { ty, shape: Shape::Same },
        });
        self.known.insert((ty, layout), Rc::clone(&form));
        Some(form)
    }

    fn matrix(&mut self, matrix: Numeric, layout: Layout) -> Option<Form> {
        let strides = layout::matrix_strides(matrix, layout);
        // naga's HLSL for a matrix of two rows in a block does not always compile.
        let suits_hlsl = matrix.rows == 4 || matrix.rows == 3 && !self.is_uniform;
        let stays_whole = self.vectors == Vectors::Whole && (suits_hlsl || self.target != Target::Hlsl);
        if layout.row_major {
            let row = Type::vector(matrix.scalar, matrix.columns);
            self.array(row, Length::Fixed(matrix.rows), strides.row, layout, Shape::Rows)
        } else if stays_whole && strides == layout::matrix_strides(matrix, NATURAL) {
            Some(Form { ty: matrix.ty(), shape: Shape::Same })
        } else {
            self.array(matrix.column(), Length::Fixed(matrix.columns), strides.column, layout, Shape::Elements)
        }
    }

    fn array(
        &mut self,
        element: Type,
        length: Length,
        stride: u32,
        layout: Layout,
        shape: fn(Rc<Form>) -> Shape,
    ) -> Option<Form> {
        let mut element = self.form(element, layout)?;
        let Footprint { size, alignment } = layout::footprint(self.types, element.ty, NATURAL);
        // HLSL's compilers differ on whether the next member may follow the last `vec3` of an array or matrix at once.
        let is_exact = self.is_uniform && self.target == Target::Hlsl;
        if align_up(size, if is_exact { 1 } else { alignment }) < stride {
            element = self.pad(element, stride);
        }
        let fits = layout::array_stride(self.types, element.ty, NATURAL) == stride;
        (fits && (!self.is_uniform || stride.is_multiple_of(QUAD)))
            .then(|| Form { ty: self.types.array(element.ty, length), shape: shape(element) })
    }

    fn pad(&mut self, inner: Rc<Form>, size: u32) -> Rc<Form> {
        let types = &mut *self.types;
        Rc::clone(self.padded.entry((inner.ty, size)).or_insert_with(|| {
            let mut members = Members::default();
            members.push(types, Member::new("value".into(), inner.ty, Span::NONE));
            members.pad_to(types, size);
            let name = format!("padded_{}", types.display(types.innermost(inner.ty)));
            Rc::new(Form { ty: members.finish(types, name.into(), Span::NONE), shape: Shape::Padded(inner) })
        }))
    }

    fn structure(&mut self, ty: Type, handle: Struct, layout: Layout) -> Option<Form> {
        let data = self.types[handle].clone();
        let mut placed: Vec<_> = layout::members(self.types, handle, layout).enumerate().collect();
        placed.sort_by_key(|(_, placement)| placement.offset);
        // WGSL lets no member start before `reserved`.
        let (mut members, mut forms, mut reserved) = (Members::default(), Vec::new(), 0);
        for (index, placement) in placed {
            let (declared, offset) = (&data.members[index], placement.offset);
            let form = self.form(declared.ty, placement.layout)?;
            let Footprint { size, alignment } = layout::footprint(self.types, form.ty, NATURAL);
            let unit = if self.is_uniform && form.ty.numeric().is_none() { QUAD } else { 1 };
            if offset < reserved || !offset.is_multiple_of(alignment.max(unit)) {
                return None;
            }
            if align_up(members.end, alignment) != offset {
                members.pad_to(self.types, offset);
            }
            forms.push((index, (members.list.len() as u32, Rc::clone(&form))));
            members.push(self.types, Member::new(declared.name.clone(), form.ty, declared.span));
            reserved = offset.saturating_add(align_up(size, unit));
        }
        let size = layout::footprint(self.types, ty, layout).size;
        if data.block.is_none() && align_up(members.end, members.alignment) < size {
            members.pad_to(self.types, size);
        }
        forms.sort_by_key(|&(index, _)| index);
        let shape = Shape::Members(forms.into_iter().map(|(_, form)| form).collect());
        Some(Form { ty: members.finish(self.types, data.name, data.span), shape })
    }
}

/// A struct in the making.
#[derive(Default)]
struct Members {
    list: Vec<Member>,
    end: u32,
    alignment: u32,
}

impl Members {
    fn push(&mut self, types: &Types, member: Member) {
        let Footprint { size, alignment } = layout::footprint(types, member.ty, NATURAL);
        self.end = align_up(self.end, alignment).saturating_add(size);
        self.alignment = self.alignment.max(alignment);
        self.list.push(member);
    }

    fn pad_to(&mut self, types: &mut Types, offset: u32) {
        while self.end < offset {
            let (gap, name) = (offset - self.end, format!("pad{}", self.end));
            let padding = if gap >= QUAD && self.end.is_multiple_of(QUAD) {
                quads(types, &name, gap / QUAD)
            } else {
                let scalar = if gap >= 4 && self.end.is_multiple_of(4) { Scalar::U32 } else { Scalar::F16 };
                Member::new(name.into(), Type::scalar(scalar), Span::NONE)
            };
            self.push(types, padding);
        }
    }

    fn finish(self, types: &mut Types, name: Name, span: Span) -> Type {
        let handle = types.structs.push(StructData { name, members: self.list, block: None, span });
        types.intern(TypeKind::Struct(handle))
    }
}

/// A member that is an array of `uvec4`s.
pub fn quads(types: &mut Types, name: &str, count: u32) -> Member {
    Member::new(name.into(), types.array(Type::vector(Scalar::U32, 4), Length::Fixed(count)), Span::NONE)
}
