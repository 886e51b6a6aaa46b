//! Loads and stores the values that the shader means, in memory of another type.

use std::rc::Rc;

use texelc_ir::layout::{self, Layout};
use texelc_ir::{Builder, Math, Scalar, Type, TypeKind, Value, Values};
use texelc_source::limits::TRANSLATED_PIECES;

use super::form::{Form, Shape};
use crate::lower::build::{step, uint};
use crate::structure::for_each;

/// A longer array is copied by a loop.
const MAX_UNROLLED: u32 = 4;

/// A part of a variable.
#[derive(Clone)]
pub struct Place {
    /// What the shader takes it for.
    ty: Type,
    /// The pointer to the variable.
    root: Value,
    address: Address,
}

#[derive(Clone)]
enum Address {
    Stored {
        path: Values,
        form: Rc<Form>,
        /// If it is one column of a matrix that is stored by rows: its index. The rest describes the matrix.
        column: Option<Value>,
    },
    /// In a block that is one array of `uvec4`s.
    Words {
        /// A `uint` that counts words, or none for the block itself.
        word: Option<Value>,
        layout: Layout,
        /// The bytes between the components of a vector.
        component_stride: u32,
    },
}

impl Place {
    pub fn stored(ty: Type, root: Value, form: Rc<Form>) -> Place {
        Place { ty, root, address: Address::Stored { path: Values::new(), form, column: None } }
    }

    pub fn words(ty: Type, root: Value, layout: Layout) -> Place {
        Place { ty, root, address: Address::Words { word: None, layout, component_stride: 4 } }
    }

    /// The pointer to the stored form.
    pub fn pointer(&self, builder: &mut Builder) -> Value {
        match &self.address {
            Address::Stored { path, .. } => builder.access(self.root, path, false),
            Address::Words { .. } => self.root,
        }
    }

    pub fn part(&self, builder: &mut Builder, index: Value) -> Place {
        let position = builder.module.integer(index).unwrap_or(0) as u32;
        let ty = builder.module.types.part(self.ty, position);
        let address = match self.address {
            Address::Stored { ref path, ref form, column } => match (&form.shape, column) {
                (Shape::Same, _) => enter(builder, path, index, &Rc::new(Form { ty, shape: Shape::Same })),
                (Shape::Rows(_), None) => {
                    Address::Stored { path: path.clone(), form: form.clone(), column: Some(index) }
                }
                (Shape::Rows(row), Some(column)) => {
                    let address = enter(builder, path, index, row);
                    return Place { ty: Type::vector(ty.shape().scalar, 4), address, ..*self }.part(builder, column);
                }
                (Shape::Elements(element), _) => enter(builder, path, index, element),
                (Shape::Members(members), _) => {
                    let (stored_at, member) = &members[position as usize];
                    let stored_at = uint(builder, *stored_at);
                    enter(builder, path, stored_at, member)
                }
                (Shape::Padded(_), _) => unreachable!("entering a part passes its padding"),
            },
            Address::Words { word, mut layout, mut component_stride } => {
                let types = &builder.module.types;
                let (count, bytes) = match types.kind(self.ty) {
                    TypeKind::Struct(handle) => {
                        let member = layout::members(types, handle, layout).nth(position as usize).expect("a member");
                        layout = member.layout;
                        (uint(builder, 1), member.offset)
                    }
                    TypeKind::Numeric(matrix) if matrix.is_matrix() => {
                        let strides = layout::matrix_strides(matrix, layout);
                        component_stride = strides.row;
                        (index, strides.column)
                    }
                    TypeKind::Numeric(_) => (index, component_stride),
                    _ => (index, layout::array_stride(types, ty, layout)),
                };
                let (start, count) = (word.unwrap_or_else(|| uint(builder, 0)), builder.convert(count, Scalar::U32));
                Address::Words { word: Some(step(builder, start, count, bytes / 4)), layout, component_stride }
            }
        };
        Place { ty, address, ..*self }
    }

    fn is_stored_whole(&self) -> bool {
        matches!(&self.address, Address::Stored { form, .. } if matches!(form.shape, Shape::Same))
    }

    /// A matrix that is stored by rows, as its transpose.
    fn transposed(&self) -> Option<Place> {
        let Address::Stored { path, form, column: None } = &self.address else { return None };
        let Shape::Rows(row) = &form.shape else { return None };
        let form = Rc::new(Form { ty: form.ty, shape: Shape::Elements(Rc::clone(row)) });
        let address = Address::Stored { path: path.clone(), form, column: None };
        Some(Place { ty: Math::Transpose.result_type(self.ty, self.ty), address, ..*self })
    }

    /// The length of an array that is worth a loop.
    fn long_length(&self, builder: &Builder) -> Option<u32> {
        builder.module.types.as_array(self.ty)?.1.count().filter(|&length| length > MAX_UNROLLED)
    }

    fn parts(&self, builder: &mut Builder) -> Vec<Place> {
        let count = builder.module.types.part_count(self.ty).unwrap_or(0);
        let part = |index| {
            let index = uint(builder, index);
            self.part(builder, index)
        };
        (0..count).map(part).collect()
    }
}

/// The address one step on from `path`, and inside any padding there.
fn enter(builder: &mut Builder, path: &[Value], index: Value, mut form: &Rc<Form>) -> Address {
    let mut path: Values = path.iter().copied().chain([index]).collect();
    while let Shape::Padded(inner) = &form.shape {
        path.push(uint(builder, 0));
        form = inner;
    }
    Address::Stored { path, form: Rc::clone(form), column: None }
}

/// Does one load or store.
#[derive(Default)]
pub struct Accessor {
    pieces: u32,
}

impl Accessor {
    pub fn is_exhausted(&self) -> bool {
        self.pieces > TRANSLATED_PIECES
    }

    pub fn load(&mut self, builder: &mut Builder, place: &Place) -> Value {
        self.pieces += 1;
        if self.is_exhausted() {
            builder.module.zero(place.ty)
        } else if place.is_stored_whole() {
            let pointer = place.pointer(builder);
            let stored = builder.load(pointer);
            builder.convert(stored, place.ty.shape().scalar)
        } else if let (Address::Words { word: Some(word), .. }, true) = (&place.address, place.ty.is_scalar()) {
            let (quad, component) =
                (builder.math_with(Math::ShiftRight, *word, 2), builder.math_with(Math::And, *word, 3));
            let path = [uint(builder, 0), quad, component];
            let pointer = builder.access(place.root, &path, false);
            let bits = builder.load(pointer);
            if place.ty == Type::BOOL { builder.convert(bits, Scalar::Bool) } else { builder.bitcast(bits, place.ty) }
        } else if let Some(transposed) = place.transposed() {
            let rows = self.load(builder, &transposed);
            builder.math(Math::Transpose, &[rows])
        } else if let Some(length) = place.long_length(builder) {
            let copy = builder.local(place.ty);
            self.for_each_element(builder, place, length, copy, |this, builder, element, in_copy| {
                let value = this.load(builder, element);
                builder.store(in_copy, value);
            });
            builder.load(copy)
        } else {
            let parts: Values = place.parts(builder).iter().map(|part| self.load(builder, part)).collect();
            builder.construct(place.ty, &parts)
        }
    }

    pub fn store(&mut self, builder: &mut Builder, place: &Place, value: Value) {
        self.pieces += 1;
        if self.is_exhausted() {
            return;
        }
        if place.is_stored_whole() {
            let pointer = place.pointer(builder);
            let stored = builder.convert(value, builder.module.pointer_type(pointer).pointee.shape().scalar);
            builder.store(pointer, stored);
        } else if let Some(transposed) = place.transposed() {
            let rows = builder.math(Math::Transpose, &[value]);
            self.store(builder, &transposed, rows);
        } else if let Some(length) = place.long_length(builder) {
            let copy = builder.local(place.ty);
            builder.store(copy, value);
            self.for_each_element(builder, place, length, copy, |this, builder, element, in_copy| {
                let value = builder.load(in_copy);
                this.store(builder, element, value);
            });
        } else {
            for (part, value) in place.parts(builder).iter().zip(builder.parts(value)) {
                self.store(builder, part, value);
            }
        }
    }

    /// Appends a loop in which `visit` gets each element of an array, and the pointer to that of the local `copy`.
    fn for_each_element(
        &mut self,
        builder: &mut Builder,
        array: &Place,
        length: u32,
        copy: Value,
        visit: impl FnOnce(&mut Self, &mut Builder, &Place, Value),
    ) {
        for_each(builder, length, |builder, index| {
            let (element, in_copy) = (array.part(builder, index), builder.access(copy, &[index], false));
            visit(self, builder, &element, in_copy);
        });
    }
}
