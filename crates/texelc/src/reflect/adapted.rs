//! What the host must know beyond the declarations, once a shader has been adapted for naga.

use serde::Serialize;
use texelc_ir::Module;
use texelc_passes::adapt::{self, Resources};

use super::{Binding, Global, Reflection, json};

/// Why a resource must be bound although the shader does not declare it there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "as", rename_all = "snake_case")]
pub enum Added {
    /// The sampler of the combined image `of`, which has become a texture.
    Sampler {
        /// The image's name.
        of: String,
    },
    /// One element of the array of descriptors `of`.
    Element {
        /// The array's name.
        of: String,
        /// Which element.
        index: u32,
    },
    /// The texture or sampler `of` once more, for the uses that do not compare depths.
    Uncompared {
        /// The name of the resource that it repeats.
        of: String,
    },
    /// It is declared, but at the binding `from`, which another resource has too.
    Moved {
        /// The binding that the shader gives it.
        from: u32,
    },
    /// The push constants, as a uniform block.
    PushConstants,
    /// OpenGL's uniforms outside blocks, as one block.
    Uniforms,
    /// For HLSL: a block that holds the numbers of groups in the dispatch.
    GroupCount,
}

/// For MSL: a buffer that holds a `uint` for each of `buffers`, which is its size in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct BufferSizes {
    /// Its index among the buffers.
    pub slot: u8,
    /// In the order of their sizes.
    #[serde(serialize_with = "json::bindings")]
    pub buffers: Vec<Binding>,
}

impl Reflection {
    /// Describes a module right after [`adapt::resources`].
    pub fn adapted(module: &Module, resources: &Resources) -> Reflection {
        let mut reflection = Reflection::new(module);
        reflection.resources.retain(|resource| !resources.replaced.contains(&resource.global));
        let name = |global: Global| module[global].name.to_string();
        for resource in &mut reflection.resources {
            resource.depth = resources.depth.contains(&resource.global);
            resource.slot = resources.slots.get(&resource.global).copied();
            resource.added = resources.added.get(&resource.global).map(|&added| match added {
                adapt::Added::Sampler(texture) => Added::Sampler { of: name(texture) },
                adapt::Added::Element(array, index) => Added::Element { of: name(array), index },
                adapt::Added::Uncompared(origin) => Added::Uncompared { of: name(origin) },
                adapt::Added::Moved(declared) => Added::Moved { from: declared.binding },
                adapt::Added::PushConstants => Added::PushConstants,
                adapt::Added::Uniforms => Added::Uniforms,
                adapt::Added::GroupCount => Added::GroupCount,
            });
        }
        reflection
    }
}
