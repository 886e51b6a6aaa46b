//! What a host program must know to use a shader, as typed data and as JSON.
//!
//! Sizes and array lengths that depend on specialization constants are those under the constants' defaults.
//!
//! ```
//! let source = texelc::Source::new("a.comp", "#version 450
//!     layout(binding = 3) buffer Lights { uint count; vec3 colours[]; };
//!     void main() { count = 0u; }");
//! let reflection = texelc::Shader::new(source, &Default::default())?.reflect();
//! let lights = reflection.resource("Lights").unwrap();
//! assert!(lights.usage.written && !lights.usage.read);
//! assert_eq!(lights.block().unwrap().members[1].offset, 16);
//! # Ok::<(), texelc::Diagnostics>(())
//! ```

mod adapted;
mod binding;
mod build;
mod json;
mod kernel;
mod usage;

use std::collections::BTreeSet;

pub use adapted::{Added, BufferSizes};
use serde::Serialize;
pub use texelc_ir::kernel::Kernel;
pub use texelc_ir::{Binding, Format, Global, ImageClass, ImageShape, ImageType, Number, Numeric, Scalar, Stage};

/// The `version` of the JSON. It rises when a field goes or changes its meaning, not when one is added.
pub const FORMAT_VERSION: u32 = 1;

/// The interface of one shader.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reflection {
    /// The stage that it is for.
    #[serde(serialize_with = "json::stage")]
    pub stage: Stage,
    /// For a compute shader.
    pub workgroup: Option<Workgroup>,
    /// All that are declared, used or not, in order of set and binding. Those without a binding come last.
    pub resources: Vec<Resource>,
    /// In order of declaration.
    pub spec_constants: Vec<SpecConstant>,
    /// The variables that the stage reads, with the built-in ones that it names.
    pub inputs: Vec<StageVariable>,
    /// The variables that it writes, likewise.
    pub outputs: Vec<StageVariable>,
    /// What a device needs for the code that `main` reaches.
    pub features: BTreeSet<Feature>,
    /// How to call the OpenCL C. [`Reflection::new`] leaves it out: it comes from [`crate::OpenCl::kernel`].
    #[serde(serialize_with = "kernel::serialize")]
    pub kernel: Option<Kernel>,
    /// For the targets that go through naga: what the entry point is called there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry_point: Option<String>,
    /// For MSL: the buffer that tells the shader the lengths of open arrays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buffer_sizes: Option<BufferSizes>,
}

/// What the invocations of one group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Workgroup {
    /// Invocations along each axis.
    pub size: [u32; 3],
    /// The specialization constant that sets each dimension, if one does.
    pub size_ids: [Option<u32>; 3],
    /// The size of the `shared` variables in use, laid out as std430.
    pub shared_bytes: u32,
}

/// Something that the host binds or sets.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Resource {
    /// The variable's name. Empty for a block without an instance name.
    pub name: String,
    /// `None` for push constants and plain uniforms.
    #[serde(flatten, serialize_with = "json::binding")]
    pub binding: Option<Binding>,
    /// `None` unless it is an array of descriptors. An array of arrays counts as one array, row by row.
    pub array: Option<ArrayLength>,
    /// What sort of thing must be bound, and its type.
    #[serde(flatten)]
    pub kind: ResourceKind,
    /// What the declaration says. A block has a qualifier when every member has it.
    pub qualifiers: Qualifiers,
    /// What the code does.
    pub usage: Usage,
    /// For the targets that go through naga, like the next two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added: Option<Added>,
    /// Whether it is a texture that must hold depths.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub depth: bool,
    /// In MSL: its index among the buffers, the textures or the samplers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<u8>,
    /// The variable in the IR.
    #[serde(skip)]
    pub global: Global,
}

/// The sorts of [`Resource`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ResourceKind {
    /// An image of any [`ImageClass`]: storage, sampled with or without its sampler, or a subpass input.
    Image {
        /// Its class, shape, texel type and format.
        #[serde(serialize_with = "json::image")]
        image: ImageType,
        /// For a subpass input: its `input_attachment_index`.
        input_attachment: Option<u32>,
    },
    /// A sampler without an image.
    Sampler {
        /// Whether it is a `samplerShadow`.
        shadow: bool,
    },
    /// A `uniform` block.
    UniformBuffer {
        /// Its members and their places.
        block: Struct,
    },
    /// A `buffer` block.
    StorageBuffer {
        /// Its members and their places.
        block: Struct,
    },
    /// The `layout(push_constant)` block.
    PushConstants {
        /// Its members and their places.
        block: Struct,
    },
    /// In the OpenGL dialect: an `atomic_uint`.
    AtomicCounter {
        /// In bytes, from the start of its buffer.
        offset: u32,
    },
    /// In the OpenGL dialect: a uniform outside any block. Its offsets and strides are those of std430.
    Uniform {
        /// The first that it takes.
        location: Option<u32>,
        /// Its whole type, with any dimensions.
        #[serde(rename = "type")]
        ty: Type,
    },
}

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "json::Length")]
pub enum ArrayLength {
    /// Known when compiling.
    Fixed(u32),
    /// Decided by what is bound.
    Runtime,
}

/// The memory qualifiers of a declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Qualifiers {
    /// The shader does not write it.
    pub readonly: bool,
    /// The shader does not read it.
    pub writeonly: bool,
    /// At any scope. `volatile` implies it.
    pub coherent: bool,
    /// Something else may change it while the shader runs.
    pub volatile: bool,
    /// No other resource is the same memory.
    pub restrict: bool,
}

/// What the functions that `main` reaches do with a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// Whether they mention it at all, if only for its size.
    pub used: bool,
    /// By a load, a texture function or an atomic.
    pub read: bool,
    /// By a store or an atomic.
    pub written: bool,
    /// Whether any atomic acts on it.
    pub atomic: bool,
    /// Whether it is read through a sampler. `texelFetch` is not.
    pub sampled: bool,
}

/// A block or a struct, as it lies in memory.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Struct {
    /// The name of the type, and not of an instance.
    pub name: String,
    /// In bytes. A runtime-sized array counts as empty.
    pub size: u32,
    /// In order of declaration, which explicit offsets may depart from.
    pub members: Vec<Member>,
}

/// A member of a block or a struct.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    /// As declared.
    pub name: String,
    /// In bytes, from the start of the struct that holds it.
    pub offset: u32,
    /// In bytes. A runtime-sized array counts as empty.
    pub size: u32,
    /// With the strides that its block's layout gives it.
    #[serde(rename = "type")]
    pub ty: Type,
}

/// A type as it lies in memory. Strides are in bytes, and a `bool` takes four.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Type {
    /// One number, or a `bool`.
    Scalar {
        /// Which kind.
        #[serde(serialize_with = "json::scalar")]
        scalar: Scalar,
    },
    /// Components with no gaps between them.
    Vector {
        /// The type of a component.
        #[serde(serialize_with = "json::scalar")]
        scalar: Scalar,
        /// From 2 to 4.
        size: u32,
    },
    /// The component in column `c` and row `r` lies at `c * column_stride + r * row_stride`.
    Matrix {
        /// The type of a component.
        #[serde(serialize_with = "json::scalar")]
        scalar: Scalar,
        /// From 2 to 4.
        columns: u32,
        /// From 2 to 4.
        rows: u32,
        /// From one column to the next.
        column_stride: u32,
        /// From one row to the next.
        row_stride: u32,
    },
    /// Elements at equal distances.
    Array {
        /// How many.
        length: ArrayLength,
        /// From one element to the next.
        stride: u32,
        /// Their type, which may be another array.
        element: Box<Type>,
    },
    /// Members at offsets of their own.
    Struct(Struct),
    /// A buffer reference: the 64-bit address of a block.
    Reference {
        /// That block's name.
        block: String,
    },
    /// In the OpenGL dialect: a struct, or an array of them, that holds samplers and so has no layout.
    Opaque {
        /// The type, as GLSL spells it.
        name: String,
    },
}

/// A constant that the host may set when it makes a pipeline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpecConstant {
    /// Its `constant_id`.
    pub id: u32,
    /// Empty for a `local_size_*_id` that has no named constant.
    pub name: String,
    /// Its type.
    #[serde(rename = "type", serialize_with = "json::scalar")]
    pub scalar: Scalar,
    /// The value that it has unless it is set.
    #[serde(serialize_with = "json::number")]
    pub default: Number,
}

/// An input or output of the stage. A block whose members have the locations gives one for each: `Block.member`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StageVariable {
    /// The variable's or, for a block without an instance name, the block's.
    pub name: String,
    /// As GLSL spells it: `vec4`, `mat3[2]`.
    #[serde(rename = "type")]
    pub ty: String,
    /// SPIR-V's name for a built-in variable: `Position`.
    pub builtin: Option<String>,
    /// The first that it takes. A built-in variable has none.
    pub location: Option<u32>,
    /// The first that it takes of its location, if the shader says.
    pub component: Option<u8>,
    /// The input of dual-source blending that a fragment output feeds.
    pub index: Option<u8>,
    /// Whether the functions that `main` reaches mention it.
    pub used: bool,
}

/// Something that not every device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Feature {
    /// Values of `float16_t`, even if they are only stored. Likewise the next four.
    Float16,
    /// `double`.
    Float64,
    /// `int8_t` or `uint8_t`.
    Int8,
    /// `int16_t` or `uint16_t`.
    Int16,
    /// `int64_t` or `uint64_t`.
    Int64,
    /// Atomics on 64-bit integers in buffers or shared memory.
    Int64Atomics,
    /// Atomics on floats there.
    FloatAtomics,
    /// Any atomic on an image.
    ImageAtomics,
    /// Atomics on `r64i` or `r64ui` images.
    ImageInt64Atomics,
    /// Atomics on `r32f` images.
    ImageFloatAtomics,
    /// Images of 64-bit integers.
    Int64Images,
    /// Formats beyond those that every Vulkan device stores.
    ExtendedFormats,
    /// Loads from a storage image that declares no format.
    ReadWithoutFormat,
    /// Stores to one.
    WriteWithoutFormat,
    /// `image2DMS` and its kin.
    MultisampleStorageImages,
    /// `imageCubeArray`, `samplerCubeArray` and their kin.
    CubeArrays,
    /// `image2DRect`, `sampler2DRect` and their kin.
    RectImages,
    /// Indexing an array of descriptors by something that is not constant.
    DynamicIndexing,
    /// The same, with `nonuniformEXT`.
    NonUniformIndexing,
    /// Arrays of descriptors that have no size.
    RuntimeDescriptorArrays,
    /// Subgroup functions or variables.
    Subgroups,
    /// Access through a `buffer_reference`.
    BufferReferences,
    /// A block with `layout(scalar)`.
    ScalarLayout,
    /// Scopes or semantics that only Vulkan's memory model has.
    VulkanMemoryModel,
    /// `debugPrintfEXT`.
    DebugPrintf,
}

impl Reflection {
    /// The resource with this variable, instance or block name.
    pub fn resource(&self, name: &str) -> Option<&Resource> {
        let by_variable = self.resources.iter().find(|resource| !name.is_empty() && resource.name == name);
        by_variable.or_else(|| self.resources.iter().find(|resource| resource.block().is_some_and(|b| b.name == name)))
    }

    /// The specialization constant with this name, or with this id in decimal.
    pub fn spec_constant(&self, name: &str) -> Option<&SpecConstant> {
        let is_it =
            |constant: &&SpecConstant| !name.is_empty() && constant.name == name || name.parse() == Ok(constant.id);
        self.spec_constants.iter().find(is_it)
    }

    /// The block of push constants, of which a shader has at most one.
    pub fn push_constants(&self) -> Option<&Resource> {
        self.resources.iter().find(|resource| matches!(resource.kind, ResourceKind::PushConstants { .. }))
    }
}

impl Resource {
    /// Its layout, if it is a uniform, storage or push-constant block.
    pub fn block(&self) -> Option<&Struct> {
        match &self.kind {
            ResourceKind::UniformBuffer { block }
            | ResourceKind::StorageBuffer { block }
            | ResourceKind::PushConstants { block } => Some(block),
            _ => None,
        }
    }

    /// Its type, if it is an image or an array of them.
    pub fn image(&self) -> Option<ImageType> {
        if let ResourceKind::Image { image, .. } = self.kind { Some(image) } else { None }
    }

    /// The variable's name or, if it has none, its block's.
    pub fn display_name(&self) -> &str {
        self.block().filter(|_| self.name.is_empty()).map_or(&self.name, |block| &block.name)
    }
}
