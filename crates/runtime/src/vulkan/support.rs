//! Whether a device has the optional features that a shader needs. Running it without them would be undefined.

use std::collections::BTreeSet;

use ash::{khr, vk};
use spirv::Capability;
use texelc::reflect::Feature;
use texelc_ir::{AtomicOp, Module, Op, Scalar, Space, Value};

use super::abilities::{Abilities, Features};
use crate::{Error, Result};

/// What the device has in no form. [`check`] finds what it has only in other forms than a shader needs.
pub(super) fn lacking_features(abilities: &Abilities) -> BTreeSet<Feature> {
    let Features { core, core_1_2, atomic_float, image_int64, .. } = &abilities.features;
    let features = [
        (Feature::Float16, core_1_2.shader_float16),
        (Feature::Float64, core.shader_float64),
        (Feature::Int8, core_1_2.shader_int8),
        (Feature::Int16, core.shader_int16),
        (Feature::Int64, core.shader_int64),
        (Feature::Int64Atomics, core_1_2.shader_buffer_int64_atomics | core_1_2.shader_shared_int64_atomics),
        (
            Feature::FloatAtomics,
            atomic_float.shader_buffer_float32_atomics | atomic_float.shader_shared_float32_atomics,
        ),
        (Feature::ImageInt64Atomics, image_int64.shader_image_int64_atomics),
        (Feature::ImageFloatAtomics, atomic_float.shader_image_float32_atomics),
        (Feature::Int64Images, image_int64.shader_image_int64_atomics),
        (Feature::ExtendedFormats, core.shader_storage_image_extended_formats),
        (Feature::ReadWithoutFormat, core.shader_storage_image_read_without_format),
        (Feature::WriteWithoutFormat, core.shader_storage_image_write_without_format),
        (Feature::MultisampleStorageImages, core.shader_storage_image_multisample),
        (Feature::CubeArrays, core.image_cube_array),
        (Feature::RuntimeDescriptorArrays, core_1_2.runtime_descriptor_array),
        (Feature::ScalarLayout, core_1_2.scalar_block_layout),
        (Feature::VulkanMemoryModel, core_1_2.vulkan_memory_model),
        (Feature::DebugPrintf, abilities.extensions.contains(&khr::shader_non_semantic_info::NAME).into()),
        // No address of a buffer is given out, and robust access would not guard one.
        (Feature::BufferReferences, vk::FALSE),
    ];
    features.into_iter().filter(|&(_, has)| has == vk::FALSE).map(|(feature, _)| feature).collect()
}

/// Refuses a shader, given as IR and as the SPIR-V made of it, that needs what the device lacks.
pub(super) fn check(abilities: &Abilities, module: &Module, words: &[u32]) -> Result<()> {
    let lacking_capability = capabilities(words).find(|&capability| has_capability(abilities, capability) == vk::FALSE);
    let mut lacking = lacking_capability.map(|capability| format!("{capability:?}"));
    module.walk_all(|instruction| {
        if lacking.is_none() {
            lacking = lacking_for(&abilities.features, module, instruction);
        }
    });
    let zeroes_shared =
        module.globals.values().any(|data| data.space == Space::Workgroup && data.initializer.is_some());
    if zeroes_shared && abilities.features.zeroed_shared.shader_zero_initialize_workgroup_memory == vk::FALSE {
        lacking = Some("initializers of `shared` variables".into());
    }
    lacking.map_or(Ok(()), |what| Err(Error::Unsupported(what)))
}

/// A module's capabilities follow its header of five words.
fn capabilities(words: &[u32]) -> impl Iterator<Item = Capability> {
    const HEAD: u32 = 2 << 16 | spirv::Op::Capability as u32;
    let declarations = words[5..].as_chunks().0.iter().take_while(|&&[head, _]| head == HEAD);
    declarations.filter_map(|&[_, capability]| Capability::from_u32(capability))
}

/// Those that are not listed are in every device, or have a [`Feature`], or are those of atomics.
fn has_capability(abilities: &Abilities, capability: Capability) -> vk::Bool32 {
    use Capability::*;
    use vk::SubgroupFeatureFlags as Subgroups;
    let Features { core, core_1_1, core_1_2, .. } = &abilities.features;
    let subgroups = |operations| abilities.subgroup_operations.contains(operations).into();
    match capability {
        ImageGatherExtended => core.shader_image_gather_extended,
        StorageBuffer8BitAccess => core_1_2.storage_buffer8_bit_access,
        StorageBuffer16BitAccess => core_1_1.storage_buffer16_bit_access,
        UniformAndStorageBuffer8BitAccess => core_1_2.uniform_and_storage_buffer8_bit_access,
        UniformAndStorageBuffer16BitAccess => core_1_1.uniform_and_storage_buffer16_bit_access,
        StoragePushConstant8 => core_1_2.storage_push_constant8,
        StoragePushConstant16 => core_1_1.storage_push_constant16,
        VulkanMemoryModelDeviceScope => core_1_2.vulkan_memory_model_device_scope,

        UniformBufferArrayDynamicIndexing => core.shader_uniform_buffer_array_dynamic_indexing,
        StorageBufferArrayDynamicIndexing => core.shader_storage_buffer_array_dynamic_indexing,
        SampledImageArrayDynamicIndexing => core.shader_sampled_image_array_dynamic_indexing,
        StorageImageArrayDynamicIndexing => core.shader_storage_image_array_dynamic_indexing,
        UniformTexelBufferArrayDynamicIndexing => core_1_2.shader_uniform_texel_buffer_array_dynamic_indexing,
        StorageTexelBufferArrayDynamicIndexing => core_1_2.shader_storage_texel_buffer_array_dynamic_indexing,
        UniformBufferArrayNonUniformIndexing => core_1_2.shader_uniform_buffer_array_non_uniform_indexing,
        StorageBufferArrayNonUniformIndexing => core_1_2.shader_storage_buffer_array_non_uniform_indexing,
        SampledImageArrayNonUniformIndexing => core_1_2.shader_sampled_image_array_non_uniform_indexing,
        StorageImageArrayNonUniformIndexing => core_1_2.shader_storage_image_array_non_uniform_indexing,
        UniformTexelBufferArrayNonUniformIndexing => core_1_2.shader_uniform_texel_buffer_array_non_uniform_indexing,
        StorageTexelBufferArrayNonUniformIndexing => core_1_2.shader_storage_texel_buffer_array_non_uniform_indexing,

        GroupNonUniformVote => subgroups(Subgroups::VOTE),
        GroupNonUniformArithmetic => subgroups(Subgroups::ARITHMETIC),
        GroupNonUniformBallot => subgroups(Subgroups::BALLOT),
        GroupNonUniformShuffle => subgroups(Subgroups::SHUFFLE),
        GroupNonUniformShuffleRelative => subgroups(Subgroups::SHUFFLE_RELATIVE),
        GroupNonUniformClustered => subgroups(Subgroups::CLUSTERED),
        GroupNonUniformQuad => subgroups(Subgroups::QUAD),
        _ => vk::TRUE,
    }
}

/// What the device lacks for an instruction whose capabilities do not tell its needs.
fn lacking_for(features: &Features, module: &Module, instruction: Value) -> Option<String> {
    let scalar_of = |value: &Value| module[*value].ty.numeric().map(|shape| shape.scalar);
    let operands = module.operands(instruction);
    let (op, place, scalar) = match module[instruction].op {
        Op::ImageAtomic(atomic) => (atomic.op, Place::Image, module.image_type(operands[0]).texel),
        Op::Atomic(atomic) => {
            let pointer = module.pointer_type(operands[0]);
            let place = if pointer.space == Space::Workgroup { Place::Shared } else { Place::Buffer };
            (atomic.op, place, pointer.pointee.numeric()?.scalar)
        }
        Op::Subgroup(_) if features.core_1_2.shader_subgroup_extended_types == vk::FALSE => {
            let scalar = operands.first().and_then(scalar_of)?;
            let is_extended = scalar.bits() != 32 && scalar != Scalar::F64;
            return is_extended.then(|| format!("subgroup operations on {}", scalar.name()));
        }
        _ => return None,
    };
    let lacks = has_atomic(features, op, place, scalar) == vk::FALSE;
    lacks.then(|| format!("the atomic {op:?} on a {} in {}", scalar.name(), place.name()))
}

/// Where an atomic works.
#[derive(Clone, Copy)]
enum Place {
    Buffer,
    Shared,
    Image,
}

impl Place {
    fn name(self) -> &'static str {
        match self {
            Place::Buffer => "a buffer",
            Place::Shared => "shared memory",
            Place::Image => "an image",
        }
    }
}

/// Vulkan has a feature for each type, each place and each of three classes of operation.
fn has_atomic(features: &Features, op: AtomicOp, place: Place, scalar: Scalar) -> vk::Bool32 {
    use AtomicOp::{Add, Max, Min};
    let Features { core_1_2, atomic_float: float, atomic_float2: float2, image_int64, .. } = features;
    let (buffer, shared) = match (scalar, op) {
        (Scalar::I64 | Scalar::U64, _) => (core_1_2.shader_buffer_int64_atomics, core_1_2.shader_shared_int64_atomics),
        (Scalar::F16, Add) => (float2.shader_buffer_float16_atomic_add, float2.shader_shared_float16_atomic_add),
        (Scalar::F16, Min | Max) => {
            (float2.shader_buffer_float16_atomic_min_max, float2.shader_shared_float16_atomic_min_max)
        }
        (Scalar::F16, _) => (float2.shader_buffer_float16_atomics, float2.shader_shared_float16_atomics),
        (Scalar::F32, Add) => (float.shader_buffer_float32_atomic_add, float.shader_shared_float32_atomic_add),
        (Scalar::F32, Min | Max) => {
            (float2.shader_buffer_float32_atomic_min_max, float2.shader_shared_float32_atomic_min_max)
        }
        (Scalar::F32, _) => (float.shader_buffer_float32_atomics, float.shader_shared_float32_atomics),
        (Scalar::F64, Add) => (float.shader_buffer_float64_atomic_add, float.shader_shared_float64_atomic_add),
        (Scalar::F64, Min | Max) => {
            (float2.shader_buffer_float64_atomic_min_max, float2.shader_shared_float64_atomic_min_max)
        }
        (Scalar::F64, _) => (float.shader_buffer_float64_atomics, float.shader_shared_float64_atomics),
        _ => return vk::TRUE,
    };
    match (place, scalar, op) {
        (Place::Buffer, ..) => buffer,
        (Place::Shared, ..) => shared,
        (Place::Image, Scalar::F32, Add) => float.shader_image_float32_atomic_add,
        (Place::Image, Scalar::F32, Min | Max) => float2.shader_image_float32_atomic_min_max,
        (Place::Image, Scalar::F32, _) => float.shader_image_float32_atomics,
        (Place::Image, ..) => image_int64.shader_image_int64_atomics,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Shader, Source};

    #[test]
    fn an_atomic_needs_the_feature_of_its_own_place() {
        let text = "#version 460
            #extension GL_EXT_shader_atomic_float : require
            buffer Data { float total; };
            shared float part;
            void main() { atomicAdd(total, 1.0); atomicAdd(part, 1.0); }";
        let shader = Shader::new(Source::new("a.comp", text), &Options::default()).unwrap();
        let (module, mut features) = (shader.module(), Features::default());
        features.atomic_float.shader_buffer_float32_atomic_add = vk::TRUE;

        let mut lacking = Vec::new();
        module.walk(module[module.entry].body, &mut |it| lacking.extend(lacking_for(&features, module, it)));
        assert_eq!(lacking, ["the atomic Add on a float in shared memory"]);
    }
}
