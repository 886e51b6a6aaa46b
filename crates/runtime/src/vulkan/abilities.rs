//! What a physical device has.

use std::ffi::CStr;
use std::time::Duration;

use ash::{ext, khr, vk};
use spirv::Capability;
use texelc::reflect::Feature;

use super::driver::Instance;
use crate::{Api, DeviceInfo, Hardware, Limits};

/// Those that are turned on where the device has them.
const EXTENSIONS: [&CStr; 8] = [
    ext::image_robustness::NAME,
    ext::robustness2::NAME,
    ext::shader_atomic_float::NAME,
    ext::shader_atomic_float2::NAME,
    ext::shader_image_atomic_int64::NAME,
    khr::portability_subset::NAME,
    khr::shader_non_semantic_info::NAME,
    khr::zero_initialize_workgroup_memory::NAME,
];

pub(super) struct Abilities {
    pub physical: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub queue_family: u32,
    pub extensions: Vec<&'static CStr>,
    pub features: Features,
    driver: String,
    timestamp_bits: u32,
    largest_allocation: u64,
    subgroup_operations: vk::SubgroupFeatureFlags,
}

/// Not linked to each other, except during a call.
#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    core: vk::PhysicalDeviceFeatures,
    core_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    core_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    robustness: vk::PhysicalDeviceRobustness2FeaturesEXT<'static>,
    image_robustness: vk::PhysicalDeviceImageRobustnessFeatures<'static>,
    atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    atomic_float2: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
    image_int64: vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'static>,
    zeroed_shared: vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures<'static>,
}

impl Features {
    /// Calls `call` with a chain of the core features and those of `extensions`.
    pub fn linked<T>(&mut self, extensions: &[&CStr], call: impl FnOnce(&mut vk::PhysicalDeviceFeatures2) -> T) -> T {
        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .features(self.core)
            .push_next(&mut self.core_1_1)
            .push_next(&mut self.core_1_2);
        let optional: [(&CStr, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 6] = [
            (ext::image_robustness::NAME, &mut self.image_robustness),
            (ext::robustness2::NAME, &mut self.robustness),
            (ext::shader_atomic_float::NAME, &mut self.atomic_float),
            (ext::shader_atomic_float2::NAME, &mut self.atomic_float2),
            (ext::shader_image_atomic_int64::NAME, &mut self.image_int64),
            (khr::zero_initialize_workgroup_memory::NAME, &mut self.zeroed_shared),
        ];
        for (_, features) in optional.into_iter().filter(|(name, _)| extensions.contains(name)) {
            chain = chain.push_next(features);
        }
        let result = call(&mut chain);
        self.core = chain.features;
        let links = [
            &mut self.core_1_1.p_next,
            &mut self.core_1_2.p_next,
            &mut self.robustness.p_next,
            &mut self.image_robustness.p_next,
            &mut self.atomic_float.p_next,
            &mut self.atomic_float2.p_next,
            &mut self.image_int64.p_next,
            &mut self.zeroed_shared.p_next,
        ];
        links.into_iter().for_each(|link| *link = std::ptr::null_mut());
        result
    }
}

impl Abilities {
    /// `None` for a device that is too old, or that cannot compute.
    pub fn of(instance: &Instance, physical: vk::PhysicalDevice) -> Option<Abilities> {
        let raw = &instance.raw;
        // SAFETY: the device is this instance's, and each chain holds only what its version and extensions define.
        unsafe {
            let properties = raw.get_physical_device_properties(physical);
            if properties.api_version < vk::API_VERSION_1_2 {
                return None;
            }
            let families = raw.get_physical_device_queue_family_properties(physical);
            let computes = |family: &vk::QueueFamilyProperties| {
                family.queue_flags.contains(vk::QueueFlags::COMPUTE) && family.timestamp_valid_bits > 0
            };
            let family = families.iter().position(computes)?;

            let offered = raw.enumerate_device_extension_properties(physical).ok()?;
            let extensions: Vec<_> = EXTENSIONS
                .into_iter()
                .filter(|&name| offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name)))
                .collect();
            let mut features = Features::default();
            features.linked(&extensions, |chain| raw.get_physical_device_features2(physical, chain));

            let (mut core_1_1, mut core_1_2) =
                (vk::PhysicalDeviceVulkan11Properties::default(), vk::PhysicalDeviceVulkan12Properties::default());
            raw.get_physical_device_properties2(
                physical,
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut core_1_1).push_next(&mut core_1_2),
            );
            Some(Abilities {
                physical,
                properties,
                memory: raw.get_physical_device_memory_properties(physical),
                queue_family: family as u32,
                extensions,
                features,
                driver: format!("{} {}", text(core_1_2.driver_name_as_c_str()), text(core_1_2.driver_info_as_c_str())),
                timestamp_bits: families[family].timestamp_valid_bits,
                largest_allocation: core_1_1.max_memory_allocation_size,
                subgroup_operations: core_1_1.subgroup_supported_operations,
            })
        }
    }

    pub fn describe(&self, index: usize) -> DeviceInfo {
        let limits = &self.properties.limits;
        let heaps = self
            .memory
            .memory_heaps_as_slice()
            .iter()
            .filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        DeviceInfo {
            api: Api::Vulkan,
            index,
            name: text(self.properties.device_name_as_c_str()),
            driver: self.driver.clone(),
            hardware: match self.properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => Hardware::DiscreteGpu,
                vk::PhysicalDeviceType::CPU => Hardware::Cpu,
                _ => Hardware::IntegratedGpu,
            },
            limits: Limits {
                group_size: limits.max_compute_work_group_size,
                group_invocations: limits.max_compute_work_group_invocations,
                shared_bytes: limits.max_compute_shared_memory_size.into(),
                groups: limits.max_compute_work_group_count,
                resource_bytes: self.largest_allocation,
                memory_bytes: heaps.map(|heap| heap.size).max().unwrap_or(0),
            },
            lacks: self
                .shader_features()
                .into_iter()
                .filter_map(|(feature, has)| (has == vk::FALSE).then_some(feature))
                .collect(),
        }
    }

    fn shader_features(&self) -> Vec<(Feature, vk::Bool32)> {
        let Features { core, core_1_2, atomic_float, image_int64, .. } = &self.features;
        vec![
            (Feature::Float16, core_1_2.shader_float16),
            (Feature::Float64, core.shader_float64),
            (Feature::Int8, core_1_2.shader_int8),
            (Feature::Int16, core.shader_int16),
            (Feature::Int64, core.shader_int64),
            (Feature::Int64Atomics, core_1_2.shader_buffer_int64_atomics),
            (Feature::FloatAtomics, atomic_float.shader_buffer_float32_atomics),
            (Feature::ImageInt64Atomics, image_int64.shader_image_int64_atomics),
            (Feature::ImageFloatAtomics, atomic_float.shader_image_float32_atomics),
            (Feature::Int64Images, image_int64.shader_image_int64_atomics),
            (Feature::ExtendedFormats, core.shader_storage_image_extended_formats),
            (Feature::ReadWithoutFormat, core.shader_storage_image_read_without_format),
            (Feature::WriteWithoutFormat, core.shader_storage_image_write_without_format),
            (Feature::MultisampleStorageImages, core.shader_storage_image_multisample),
            (Feature::CubeArrays, core.image_cube_array),
            (Feature::DynamicIndexing, core.shader_storage_image_array_dynamic_indexing),
            (Feature::NonUniformIndexing, core_1_2.shader_storage_image_array_non_uniform_indexing),
            (Feature::RuntimeDescriptorArrays, core_1_2.runtime_descriptor_array),
            (Feature::ScalarLayout, core_1_2.scalar_block_layout),
            (Feature::VulkanMemoryModel, core_1_2.vulkan_memory_model),
            (Feature::DebugPrintf, self.extensions.contains(&khr::shader_non_semantic_info::NAME).into()),
            // No address of a buffer is given out, and robust access would not guard one.
            (Feature::BufferReferences, vk::FALSE),
        ]
    }

    /// Whether the device lacks a capability that is finer than the shader's features.
    pub fn lacks(&self, capability: Capability) -> bool {
        let Features { core_1_1, core_1_2, atomic_float, atomic_float2, .. } = &self.features;
        let subgroups = |operations| self.subgroup_operations.contains(operations).into();
        let has: vk::Bool32 = match capability {
            Capability::AtomicFloat16AddEXT => atomic_float2.shader_buffer_float16_atomic_add,
            Capability::AtomicFloat32AddEXT => atomic_float.shader_buffer_float32_atomic_add,
            Capability::AtomicFloat64AddEXT => atomic_float.shader_buffer_float64_atomic_add,
            Capability::AtomicFloat16MinMaxEXT => atomic_float2.shader_buffer_float16_atomic_min_max,
            Capability::AtomicFloat32MinMaxEXT => atomic_float2.shader_buffer_float32_atomic_min_max,
            Capability::AtomicFloat64MinMaxEXT => atomic_float2.shader_buffer_float64_atomic_min_max,
            Capability::StorageBuffer8BitAccess => core_1_2.storage_buffer8_bit_access,
            Capability::StorageBuffer16BitAccess => core_1_1.storage_buffer16_bit_access,
            Capability::StoragePushConstant8 => core_1_2.storage_push_constant8,
            Capability::StoragePushConstant16 => core_1_1.storage_push_constant16,
            Capability::VulkanMemoryModelDeviceScope => core_1_2.vulkan_memory_model_device_scope,
            Capability::GroupNonUniformVote => subgroups(vk::SubgroupFeatureFlags::VOTE),
            Capability::GroupNonUniformArithmetic => subgroups(vk::SubgroupFeatureFlags::ARITHMETIC),
            Capability::GroupNonUniformBallot => subgroups(vk::SubgroupFeatureFlags::BALLOT),
            Capability::GroupNonUniformShuffle => subgroups(vk::SubgroupFeatureFlags::SHUFFLE),
            Capability::GroupNonUniformShuffleRelative => subgroups(vk::SubgroupFeatureFlags::SHUFFLE_RELATIVE),
            Capability::GroupNonUniformClustered => subgroups(vk::SubgroupFeatureFlags::CLUSTERED),
            Capability::GroupNonUniformQuad => subgroups(vk::SubgroupFeatureFlags::QUAD),
            _ => vk::TRUE,
        };
        has == vk::FALSE
    }

    pub fn time_between(&self, start: u64, end: u64) -> Duration {
        let ticks = end.wrapping_sub(start) & u64::MAX >> (64 - self.timestamp_bits);
        Duration::from_nanos((ticks as f64 * f64::from(self.properties.limits.timestamp_period)) as u64)
    }
}

fn text<E>(name: Result<&CStr, E>) -> String {
    name.map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}
