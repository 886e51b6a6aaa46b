//! What a host program must know to use a shader, as typed data and as JSON.
//!
//! Sizes and array lengths that depend on specialization constants are those under the constants' defaults.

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
    #[serde(serialize_with = "json::stage")]
    pub stage: Stage,
    /// For a compute shader.
    pub workgroup: Option<Workgroup>,
    /// All that are declared, used or not, in order of set and binding. Those without a binding come last.
    pub resources: Vec<Resource>,
    pub spec_constants: Vec<SpecConstant>,
    pub inputs: Vec<StageVariable>,
    pub outputs: Vec<StageVariable>,
    /// What a device needs for the code that `main` reaches.
    pub features: BTreeSet<Feature>,
    /// How to call the OpenCL C. [`Reflection::new`] leaves it out: it comes from [`crate::OpenCl::kernel`].
    #[serde(serialize_with = "kernel::serialize")]
    pub kernel: Option<Kernel>,
    /// For the targets that go through naga: what the entry point is called there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry_point: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buffer_sizes: Option<BufferSizes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Workgroup {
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

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ResourceKind {
    /// An image of any [`ImageClass`]: storage, sampled with or without its sampler, or a subpass input.
    Image {
        #[serde(serialize_with = "json::image")]
        image: ImageType,
        input_attachment: Option<u32>,
    },
    Sampler {
        shadow: bool,
    },
    UniformBuffer {
        block: Struct,
    },
    StorageBuffer {
        block: Struct,
    },
    PushConstants {
        block: Struct,
    },
    /// In the OpenGL dialect: an `atomic_uint` at this byte of its buffer.
    AtomicCounter {
        offset: u32,
    },
    /// In the OpenGL dialect: a uniform outside any block. Its offsets and strides are those of std430.
    Uniform {
        location: Option<u32>,
        #[serde(rename = "type")]
        ty: Type,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "json::Length")]
pub enum ArrayLength {
    Fixed(u32),
    /// Decided by what is bound.
    Runtime,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Qualifiers {
    pub readonly: bool,
    pub writeonly: bool,
    pub coherent: bool,
    pub volatile: bool,
    pub restrict: bool,
}

/// What the functions that `main` reaches do with a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// Whether they mention it at all, if only for its size.
    pub used: bool,
    pub read: bool,
    pub written: bool,
    pub atomic: bool,
    /// Whether it is read through a sampler. `texelFetch` is not.
    pub sampled: bool,
}

/// A block or a struct, as it lies in memory.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Struct {
    pub name: String,
    /// In bytes. A runtime-sized array counts as empty.
    pub size: u32,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    pub name: String,
    /// In bytes, from the start of the struct that holds it.
    pub offset: u32,
    pub size: u32,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// A type as it lies in memory. Strides are in bytes, and a `bool` takes four.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Type {
    Scalar {
        #[serde(serialize_with = "json::scalar")]
        scalar: Scalar,
    },
    Vector {
        #[serde(serialize_with = "json::scalar")]
        scalar: Scalar,
        size: u32,
    },
    /// The component in column `c` and row `r` lies at `c * column_stride + r * row_stride`.
    Matrix {
        #[serde(serialize_with = "json::scalar")]
        scalar: Scalar,
        columns: u32,
        rows: u32,
        column_stride: u32,
        row_stride: u32,
    },
    Array {
        length: ArrayLength,
        stride: u32,
        element: Box<Type>,
    },

    Struct(Struct),
    /// A buffer reference: the 64-bit address of a block of this name.
    Reference {
        block: String,
    },
    /// In the OpenGL dialect: a struct, or an array of them, that holds samplers and so has no layout.
    Opaque {
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpecConstant {
    pub id: u32,
    /// Empty for a `local_size_*_id` that has no named constant.
    pub name: String,
    #[serde(rename = "type", serialize_with = "json::scalar")]
    pub scalar: Scalar,
    #[serde(serialize_with = "json::number")]
    pub default: Number,
}

/// An input or output of the stage. A block whose members have the locations gives one for each: `Block.member`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StageVariable {
    pub name: String,
    /// As GLSL spells it: `vec4`, `mat3[2]`.
    #[serde(rename = "type")]
    pub ty: String,
    /// SPIR-V's name for a built-in variable: `Position`.
    pub builtin: Option<String>,
    pub location: Option<u32>,
    pub component: Option<u8>,
    /// The input of dual-source blending that a fragment output feeds.
    pub index: Option<u8>,
    pub used: bool,
}

/// Something that not every device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Feature {
    Float16,
    Float64,
    Int8,
    Int16,
    Int64,
    /// On buffers or shared memory, like the next.
    Int64Atomics,
    FloatAtomics,
    ImageAtomics,
    ImageInt64Atomics,
    ImageFloatAtomics,
    Int64Images,
    /// Formats beyond those that every Vulkan device stores.
    ExtendedFormats,
    ReadWithoutFormat,
    WriteWithoutFormat,
    MultisampleStorageImages,
    CubeArrays,
    RectImages,
    /// Indexing an array of descriptors by something that is not constant.
    DynamicIndexing,
    NonUniformIndexing,
    RuntimeDescriptorArrays,
    Subgroups,
    BufferReferences,
    ScalarLayout,
    VulkanMemoryModel,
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

    pub fn push_constants(&self) -> Option<&Resource> {
        self.resources.iter().find(|resource| matches!(resource.kind, ResourceKind::PushConstants { .. }))
    }
}

impl Resource {
    pub fn block(&self) -> Option<&Struct> {
        match &self.kind {
            ResourceKind::UniformBuffer { block }
            | ResourceKind::StorageBuffer { block }
            | ResourceKind::PushConstants { block } => Some(block),
            _ => None,
        }
    }

    pub fn image(&self) -> Option<ImageType> {
        if let ResourceKind::Image { image, .. } = self.kind { Some(image) } else { None }
    }

    /// The variable's name or, if it has none, its block's.
    pub fn display_name(&self) -> &str {
        self.block().filter(|_| self.name.is_empty()).map_or(&self.name, |block| &block.name)
    }
}
