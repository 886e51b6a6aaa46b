//! Types, interned so that two types are equal when their handles are.

use std::fmt;
use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{ImageType, Interface, Layout, Name, Qualifiers, Scalar, Space, Span, Value};

/// A type. Scalars, vectors, matrices and `void` have the same handle in every module, and need no lookup.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);
entity_impl!(Type, "type");

/// A handle to a [`StructData`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Struct(u32);
entity_impl!(Struct, "struct");

/// A scalar (one row and column), a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    /// Up to 4 in a shader, and up to [`Type::MAX_LANES`] in widened code.
    pub rows: u32,
    pub columns: u32,
}

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Numeric(Numeric),
    Array {
        element: Type,
        length: Length,
    },
    Struct(Struct),
    /// Opaque, like the next two: it is never loaded, and operations take a pointer to it.
    Image(ImageType),
    Sampler {
        shadow: bool,
    },
    AtomicCounter,
    Pointer(Pointer),
    /// The 64-bit address of a block: a buffer reference. Unlike a pointer, it is an ordinary value.
    Reference(Struct),
}

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u32),
    /// An integer that depends on specialization constants, and its value under their defaults.
    Specialized {
        value: Value,
        default: u32,
    },
    /// Decided by what is bound: the last member of a storage block, or an array of descriptors.
    Runtime,
}

/// The type of a pointer to a variable, or to a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub pointee: Type,
    pub space: Space,
    /// How the pointee is laid out, in the spaces that the host shares. Loads give, and stores take, plain values.
    pub layout: Option<Layout>,
}

/// A struct or an interface block.
#[derive(Clone, Debug)]
pub struct StructData {
    pub name: Name,
    pub members: Vec<Member>,
    pub block: Option<BlockInfo>,
    pub span: Span,
}

/// What makes a struct an interface block.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockInfo {
    /// `None` for a block of stage inputs or outputs.
    pub layout: Option<Layout>,
    /// What the address in a [`TypeKind::Reference`] to this block is a multiple of.
    pub reference_alignment: u32,
}

/// A member of a struct or a block.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
    /// The offset and layout of a member of a laid-out block. Read it through [`crate::layout::members`].
    pub placement: Option<(u32, Layout)>,
    /// The member's own and its block's.
    pub qualifiers: Qualifiers,
    /// For a member of a block of stage inputs or outputs.
    pub interface: Interface,
    /// `mediump` or `lowp`.
    pub relaxed_precision: bool,
}

impl Member {
    /// A member with no placement, qualifier or interface yet.
    pub fn new(name: Name, ty: Type, span: Span) -> Member {
        let (qualifiers, interface) = Default::default();
        Member { name, ty, span, placement: None, qualifiers, interface, relaxed_precision: false }
    }
}

const MAX_COLUMNS: u32 = 4;
const NUMERIC_TYPES: u32 = Scalar::ALL.len() as u32 * MAX_COLUMNS * Type::MAX_LANES;
const FIXED_TYPES: usize = NUMERIC_TYPES as usize + 1;

impl Type {
    /// The most components of a vector, which only widened code has.
    pub const MAX_LANES: u32 = 16;

    /// The type of an instruction without a result.
    pub const VOID: Type = Type(NUMERIC_TYPES);
    pub const BOOL: Type = Type::scalar(Scalar::Bool);
    pub const I32: Type = Type::scalar(Scalar::I32);
    pub const U32: Type = Type::scalar(Scalar::U32);
    pub const I64: Type = Type::scalar(Scalar::I64);
    pub const U64: Type = Type::scalar(Scalar::U64);
    pub const F32: Type = Type::scalar(Scalar::F32);
    pub const F64: Type = Type::scalar(Scalar::F64);

    /// The type of one `scalar`.
    pub const fn scalar(scalar: Scalar) -> Type {
        Type::matrix(scalar, 1, 1)
    }

    /// A vector, or the scalar itself if `size` is 1.
    pub const fn vector(scalar: Scalar, size: u32) -> Type {
        Type::matrix(scalar, 1, size)
    }

    /// GLSL's `matCxR`, or a vector if there is one column.
    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Type {
        debug_assert!(columns <= MAX_COLUMNS && rows <= Type::MAX_LANES);
        Type((scalar as u32 * MAX_COLUMNS + columns - 1) * Type::MAX_LANES + rows - 1)
    }

    /// The shape of a scalar, vector or matrix type.
    #[inline]
    pub const fn numeric(self) -> Option<Numeric> {
        if self.0 >= NUMERIC_TYPES {
            return None;
        }
        let (rest, rows) = (self.0 / Type::MAX_LANES, self.0 % Type::MAX_LANES + 1);
        Some(Numeric { scalar: Scalar::ALL[(rest / MAX_COLUMNS) as usize], rows, columns: rest % MAX_COLUMNS + 1 })
    }

    /// The shape of a type that the IR's rules make numeric, such as an operand of [`crate::Math`].
    #[inline]
    #[track_caller]
    pub const fn shape(self) -> Numeric {
        self.numeric().expect("a scalar, vector or matrix type")
    }

    /// Whether it is numeric, with one component.
    pub fn is_scalar(self) -> bool {
        self.numeric().is_some_and(Numeric::is_scalar)
    }

    /// Whether it is numeric, with one column of several components.
    pub fn is_vector(self) -> bool {
        self.numeric().is_some_and(Numeric::is_vector)
    }

    /// Whether it is numeric, with several columns.
    pub fn is_matrix(self) -> bool {
        self.numeric().is_some_and(Numeric::is_matrix)
    }

    /// This numeric type's shape with another scalar.
    pub const fn with_scalar(self, scalar: Scalar) -> Type {
        Numeric { scalar, ..self.shape() }.ty()
    }
}

impl Numeric {
    /// The type of this shape.
    pub const fn ty(self) -> Type {
        Type::matrix(self.scalar, self.columns, self.rows)
    }

    /// Whether it has one component.
    pub const fn is_scalar(self) -> bool {
        self.rows == 1
    }

    /// Whether it has one column of several components.
    pub const fn is_vector(self) -> bool {
        self.rows > 1 && self.columns == 1
    }

    /// Whether it has several columns.
    pub const fn is_matrix(self) -> bool {
        self.columns > 1
    }

    /// How many scalars it holds.
    pub const fn components(self) -> u32 {
        self.rows * self.columns
    }

    /// The type of a matrix's columns.
    pub const fn column(self) -> Type {
        Type::vector(self.scalar, self.rows)
    }
}

impl Length {
    /// The number of elements, taking specialization constants at their defaults.
    pub fn count(self) -> Option<u32> {
        match self {
            Length::Fixed(count) | Length::Specialized { default: count, .. } => Some(count),
            Length::Runtime => None,
        }
    }
}

/// The types of one module.
#[derive(Clone, Debug, Default)]
pub struct Types {
    kinds: Vec<TypeKind>,
    handles: FxHashMap<TypeKind, Type>,
    pub structs: PrimaryMap<Struct, StructData>,
}

impl Types {
    /// The one handle for `kind`.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Void => Type::VOID,
            TypeKind::Numeric(numeric) => numeric.ty(),
            _ => *self.handles.entry(kind).or_insert_with(|| {
                self.kinds.push(kind);
                Type::new(FIXED_TYPES + self.kinds.len() - 1)
            }),
        }
    }

    /// What a handle stands for.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        match ty.numeric() {
            Some(numeric) => TypeKind::Numeric(numeric),
            None if ty == Type::VOID => TypeKind::Void,
            None => self.kinds[ty.index() - FIXED_TYPES],
        }
    }

    /// Every type but `void` and the numeric ones, used or not.
    pub fn all(&self) -> impl Iterator<Item = TypeKind> {
        self.kinds.iter().copied()
    }

    /// One more than the largest handle, for sizing side tables.
    pub fn handle_bound(&self) -> usize {
        FIXED_TYPES + self.kinds.len()
    }

    /// The type of an array.
    pub fn array(&mut self, element: Type, length: Length) -> Type {
        self.intern(TypeKind::Array { element, length })
    }

    /// A pointer to a whole variable. A block brings its layout along.
    pub fn pointer(&mut self, pointee: Type, space: Space) -> Type {
        let layout = self.as_struct(self.innermost(pointee)).and_then(|data| data.block?.layout);
        self.intern(TypeKind::Pointer(Pointer { pointee, space, layout }))
    }

    /// What a pointer points to, and where.
    pub fn as_pointer(&self, ty: Type) -> Option<Pointer> {
        if let TypeKind::Pointer(pointer) = self.kind(ty) { Some(pointer) } else { None }
    }

    /// The declaration of a struct or a block.
    pub fn as_struct(&self, ty: Type) -> Option<&StructData> {
        if let TypeKind::Struct(handle) = self.kind(ty) { Some(&self[handle]) } else { None }
    }

    /// The class, texel, shape and format of an image or a texture.
    pub fn as_image(&self, ty: Type) -> Option<ImageType> {
        if let TypeKind::Image(image) = self.kind(ty) { Some(image) } else { None }
    }

    /// The element and the length of an array.
    pub fn as_array(&self, ty: Type) -> Option<(Type, Length)> {
        if let TypeKind::Array { element, length } = self.kind(ty) { Some((element, length)) } else { None }
    }

    /// What is left of `ty` without its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.as_array(ty) {
            ty = element;
        }
        ty
    }

    /// How many components, columns, elements or members `ty` has, if it is a composite of known size.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Numeric(numeric) if numeric.is_matrix() => Some(numeric.columns),
            TypeKind::Numeric(numeric) if numeric.is_vector() => Some(numeric.rows),
            TypeKind::Array { length, .. } => length.count(),
            TypeKind::Struct(handle) => Some(self[handle].members.len() as u32),
            _ => None,
        }
    }

    /// The type of a component, column, element or member. Only for a struct does `index` matter.
    pub fn part(&self, ty: Type, index: u32) -> Type {
        match self.kind(ty) {
            TypeKind::Numeric(numeric) if numeric.is_matrix() => numeric.column(),
            TypeKind::Numeric(numeric) => Type::scalar(numeric.scalar),
            TypeKind::Array { element, .. } => element,
            TypeKind::Struct(handle) => self[handle].members[index as usize].ty,
            kind => unreachable!("{kind:?} has no parts"),
        }
    }

    /// Whether `test` holds for `ty` or anything nested in it. References are not followed.
    pub fn contains(&self, ty: Type, test: &impl Fn(TypeKind) -> bool) -> bool {
        let kind = self.kind(ty);
        test(kind)
            || match kind {
                TypeKind::Array { element, .. } => self.contains(element, test),
                TypeKind::Struct(handle) => self[handle].members.iter().any(|member| self.contains(member.ty, test)),
                _ => false,
            }
    }

    /// Whether `ty` is or holds an image, a sampler or an atomic counter.
    pub fn is_opaque(&self, ty: Type) -> bool {
        self.contains(ty, &|kind| {
            matches!(kind, TypeKind::Image(_) | TypeKind::Sampler { .. } | TypeKind::AtomicCounter)
        })
    }

    /// The type as a shader's author would write it.
    pub fn display(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(f, ty))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        match self.kind(ty) {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Numeric(numeric) => write!(f, "{numeric}"),
            TypeKind::Array { .. } => {
                self.write(f, self.innermost(ty))?;
                let mut rest = ty;
                while let Some((element, length)) = self.as_array(rest) {
                    match length.count() {
                        Some(count) => write!(f, "[{count}]")?,
                        None => f.write_str("[]")?,
                    }
                    rest = element;
                }
                Ok(())
            }
            TypeKind::Struct(handle) | TypeKind::Reference(handle) => f.write_str(&self[handle].name),
            TypeKind::Image(image) => write!(f, "{image}"),
            TypeKind::Sampler { shadow } => f.write_str(if shadow { "samplerShadow" } else { "sampler" }),
            TypeKind::AtomicCounter => f.write_str("atomic_uint"),
            TypeKind::Pointer(pointer) => write!(f, "*{}", self.display(pointer.pointee)),
        }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Numeric { scalar, rows, columns } = *self;
        match (columns, rows) {
            (1, 1) => f.write_str(scalar.name()),
            (1, _) => write!(f, "{}vec{rows}", scalar.prefix()),
            _ if columns == rows => write!(f, "{}mat{rows}", scalar.prefix()),
            _ => write!(f, "{}mat{columns}x{rows}", scalar.prefix()),
        }
    }
}

impl Index<Struct> for Types {
    type Output = StructData;

    fn index(&self, handle: Struct) -> &StructData {
        &self.structs[handle]
    }
}

impl IndexMut<Struct> for Types {
    fn index_mut(&mut self, handle: Struct) -> &mut StructData {
        &mut self.structs[handle]
    }
}
