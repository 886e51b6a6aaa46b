//! Variables outside functions, and how they meet the host and the other stages.

use cranelift_entity::entity_impl;

use crate::{BuiltIn, Name, Qualifiers, Space, Span, Type, Value};

/// A handle to a [`GlobalData`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Global(u32);
entity_impl!(Global, "global");

/// A variable outside functions.
#[derive(Clone, Debug)]
pub struct GlobalData {
    /// Empty for a block without an instance name.
    pub name: Name,
    pub ty: Type,
    pub space: Space,
    /// The [`crate::Op::Global`] that points to it.
    pub pointer: Value,
    pub span: Span,
    pub binding: Option<Binding>,
    /// An image's or a block's own. Members carry theirs, which include these.
    pub qualifiers: Qualifiers,
    pub interface: Interface,
    /// A constant: for private variables, zeroed shared ones, and plain uniforms in the OpenGL dialect.
    pub initializer: Option<Value>,
    /// `mediump` or `lowp`.
    pub relaxed_precision: bool,
    pub input_attachment: Option<u32>,
    /// The byte offset of an atomic counter in its buffer.
    pub counter_offset: Option<u32>,
}

/// Where the host binds a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
}

/// How a stage input or output, or a member of one, is matched and interpolated. A plain uniform has only a location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    pub builtin: Option<BuiltIn>,
    pub location: Option<u32>,
    pub component: Option<u8>,
    /// The input of dual-source blending that a fragment output feeds.
    pub index: Option<u8>,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
    pub invariant: bool,
    pub feedback: Option<TransformFeedback>,
}

/// How an input varies across a primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    #[default]
    Smooth,
    Flat,
    NoPerspective,
}

/// Where in the pixel an input is interpolated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sampling {
    #[default]
    Center,
    Centroid,
    Sample,
}

/// Where an output is captured. A block has no offset: its captured members do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TransformFeedback {
    pub buffer: u32,
    pub stride: u32,
    pub offset: Option<u32>,
}
