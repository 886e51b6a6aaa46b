//! What a physical device has.

use std::ffi::CStr;
use std::time::Duration;

use ash::{ext, khr, vk};

use super::driver::Instance;
use super::support;
use crate::{Api, DeviceInfo, Hardware, Limits};

/// Those that are turned on where the device has them.
const EXTENSIONS: [&CStr; 9] = [
    ext::depth_range_unrestricted::NAME,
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
    pub subgroup_operations: vk::SubgroupFeatureFlags,
    /// Whether the queue can also draw, which copies to depth images need.
    pub has_graphics: bool,
    pub is_lavapipe: bool,
    driver: String,
    timestamp_bits: u32,
    largest_allocation: u64,
}

/// The optional features of a device. They are not linked to each other, except during a call.
#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub core_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    pub core_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    robustness: vk::PhysicalDeviceRobustness2FeaturesEXT<'static>,
    image_robustness: vk::PhysicalDeviceImageRobustnessFeatures<'static>,
    pub atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    pub atomic_float2: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
    pub image_int64: vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'static>,
    pub zeroed_shared: vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures<'static>,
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
                is_lavapipe: core_1_2.driver_id == vk::DriverId::MESA_LLVMPIPE,
                has_graphics: families[family].queue_flags.contains(vk::QueueFlags::GRAPHICS),
                timestamp_bits: families[family].timestamp_valid_bits,
                largest_allocation: core_1_1.max_memory_allocation_size,
                subgroup_operations: core_1_1.subgroup_supported_operations,
            })
        }
    }

    pub fn describe(&self, index: usize) -> DeviceInfo {
        let limits = &self.properties.limits;
        let is_local = |heap: &&vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        let heaps = self.memory.memory_heaps_as_slice().iter().filter(is_local);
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
            lacks: support::lacking_features(self),
        }
    }

    pub fn time_between(&self, start: u64, end: u64) -> Duration {
        let ticks = end.wrapping_sub(start) & u64::MAX >> (64 - self.timestamp_bits);
        Duration::from_nanos((ticks as f64 * f64::from(self.properties.limits.timestamp_period)) as u64)
    }
}

fn text<E>(name: Result<&CStr, E>) -> String {
    name.map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}
