use cranelift_entity::entity_impl;
use texelc_source::Span;

use super::expression::spelled;
use super::{ExprId, List, Name, StmtId};
use crate::{ExtensionSet, Symbol};

/// The handle of a [`Decl`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DeclId(u32);
entity_impl!(DeclId, "decl");

/// The handle of a [`TypeSpecifier`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

/// A declaration at the top level.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub declaration: DeclId,
    /// The extensions in force at its last token.
    pub extensions: ExtensionSet,
}

/// A declaration, at the top level or in a function.
#[derive(Clone, Copy, Debug)]
pub struct Decl {
    pub kind: DeclKind,
    pub span: Span,
}

/// Any kind may also stand as a statement, except a function with a body.
#[derive(Clone, Copy, Debug)]
pub enum DeclKind {
    Variables(Variables),
    Block(InterfaceBlock),
    /// Qualifiers with no type: `layout(local_size_x = 8) in;`, `invariant a, b;` and
    /// `layout(buffer_reference) buffer Node;`. Since types are identifiers, `const float;` comes here too.
    Qualifiers {
        qualifiers: List<Qualifier>,
        names: List<Name>,
    },
    /// `precision highp float;`
    Precision {
        precision: Keyword,
        ty: TypeId,
    },
    Function(Function),
}

/// `const float a = 1.0, b[2]`. A bare `struct S { ... };` has no declarators.
#[derive(Clone, Copy, Debug)]
pub struct Variables {
    pub qualifiers: List<Qualifier>,
    pub ty: TypeId,
    pub declarators: List<Declarator>,
}

/// `b[2] = value`. Members and block instances never have an initialiser.
#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub name: Name,
    pub dimensions: List<Dimension>,
    pub initialiser: Option<ExprId>,
}

/// `[size]` or `[]`. Lists of them are in source order, so the outermost comes first.
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    pub size: Option<ExprId>,
    pub span: Span,
}

/// A type as it is written: `vec3`, `float[4]` or `struct { ... }`.
#[derive(Clone, Copy, Debug)]
pub struct TypeSpecifier {
    pub base: BaseType,
    pub dimensions: List<Dimension>,
    pub span: Span,
}

/// A type without its dimensions.
#[derive(Clone, Copy, Debug)]
pub enum BaseType {
    Named(Name),
    Struct { name: Option<Name>, members: List<Variables> },
}

/// `uniform Name { members } instance[2];`
#[derive(Clone, Copy, Debug)]
pub struct InterfaceBlock {
    pub qualifiers: List<Qualifier>,
    pub name: Name,
    pub members: List<Variables>,
    pub instance: Option<Declarator>,
}

/// A definition, or without a body a prototype.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub qualifiers: List<Qualifier>,
    pub result: TypeId,
    pub name: Name,
    /// Empty for `(void)`.
    pub parameters: List<Parameter>,
    pub body: Option<List<StmtId>>,
}

/// `inout float weights[4]`, in a function's parentheses.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub qualifiers: List<Qualifier>,
    pub ty: TypeId,
    pub name: Option<Name>,
    /// The dimensions after the name.
    pub dimensions: List<Dimension>,
    pub span: Span,
}

/// One qualifier, and where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Qualifier {
    pub kind: QualifierKind,
    pub span: Span,
}

/// A word such as `readonly`, or an entry of a `layout(...)`.
#[derive(Clone, Copy, Debug)]
pub enum QualifierKind {
    Keyword(Keyword),
    /// One entry of a `layout(...)`: `layout(std430, binding = 0)` gives two qualifiers.
    Layout {
        name: Symbol,
        value: Option<ExprId>,
    },
}

spelled! {
    /// A qualifier that is one word. It is here only if the shader's version or extensions make that word a keyword.
    Keyword {
        Const "const",
        In "in",
        Out "out",
        InOut "inout",
        Uniform "uniform",
        Buffer "buffer",
        Shared "shared",
        Attribute "attribute",
        Varying "varying",
        Centroid "centroid",
        Sample "sample",
        Patch "patch",
        Smooth "smooth",
        Flat "flat",
        NoPerspective "noperspective",
        Invariant "invariant",
        Precise "precise",
        HighP "highp",
        MediumP "mediump",
        LowP "lowp",
        Coherent "coherent",
        DeviceCoherent "devicecoherent",
        QueueFamilyCoherent "queuefamilycoherent",
        WorkgroupCoherent "workgroupcoherent",
        SubgroupCoherent "subgroupcoherent",
        NonPrivate "nonprivate",
        Volatile "volatile",
        Restrict "restrict",
        ReadOnly "readonly",
        WriteOnly "writeonly",
        NonUniform "nonuniformEXT",
    }
}
