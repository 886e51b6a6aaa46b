//! Capabilities, and the extension or version that each needs.

use smallvec::SmallVec;
use spirv::{Capability, Op};
use texelc_source::{Code, Diagnostic};

use crate::Version;
use crate::emitter::Emitter;
use crate::section::Section;

#[derive(Default)]
pub(crate) struct Requirements {
    capabilities: SmallVec<[Capability; 8]>,
    extensions: SmallVec<[&'static str; 4]>,
}

impl Requirements {
    pub fn has(&self, capability: Capability) -> bool {
        capability == Capability::Shader || self.capabilities.contains(&capability)
    }

    pub fn write(&self, section: &mut Section) {
        let (mut capabilities, mut extensions) = (self.capabilities.clone(), self.extensions.clone());
        capabilities.push(Capability::Shader);
        capabilities.sort_unstable();
        extensions.sort_unstable();
        for capability in capabilities {
            section.push(Op::Capability, &[capability as u32], &[]);
        }
        for extension in extensions {
            section.push_text(Op::Extension, &[], extension, &[]);
        }
    }
}

/// The extension that brings a capability, and the version that has it without.
fn extension(capability: Capability) -> Option<(&'static str, Option<Version>)> {
    use Capability::*;
    Some(match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", Some(Version::V1_3)),
        MultiView => ("SPV_KHR_multiview", Some(Version::V1_3)),
        DeviceGroup => ("SPV_KHR_device_group", Some(Version::V1_3)),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", Some(Version::V1_3)),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", Some(Version::V1_5))
        }
        ShaderNonUniform
        | RuntimeDescriptorArray
        | InputAttachmentArrayDynamicIndexing
        | UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing => ("SPV_EXT_descriptor_indexing", Some(Version::V1_5)),
        VulkanMemoryModel => ("SPV_KHR_vulkan_memory_model", Some(Version::V1_5)),
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", Some(Version::V1_5)),
        DemoteToHelperInvocation => (DEMOTE_EXTENSION, Some(Version::V1_6)),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", None),
        SubgroupVoteKHR => ("SPV_KHR_subgroup_vote", None),
        AtomicStorageOps => ("SPV_KHR_shader_atomic_counter_ops", None),
        Int64ImageEXT => ("SPV_EXT_shader_image_int64", None),
        AtomicFloat16AddEXT => ("SPV_EXT_shader_atomic_float16_add", None),
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => (FLOAT_ADD_EXTENSION, None),
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            ("SPV_EXT_shader_atomic_float_min_max", None)
        }
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            ("SPV_EXT_fragment_shader_interlock", None)
        }
        _ => return None,
    })
}

pub(crate) const DEMOTE_EXTENSION: &str = "SPV_EXT_demote_to_helper_invocation";
pub(crate) const FLOAT_ADD_EXTENSION: &str = "SPV_EXT_shader_atomic_float_add";

impl Emitter<'_> {
    pub fn require(&mut self, capability: Capability) {
        if self.requirements.has(capability) {
            return;
        }
        self.requirements.capabilities.push(capability);
        if let Some((extension, core)) = extension(capability) {
            self.require_extension(extension, core);
        }
        if (Capability::GroupNonUniform..=Capability::GroupNonUniformQuad).contains(&capability) {
            self.require_version(Version::V1_3, "a subgroup operation or variable");
        } else if capability == Capability::VulkanMemoryModel {
            self.require_version(Version::V1_3, "the Vulkan memory model");
        }
    }

    pub fn require_if(&mut self, condition: bool, capability: Capability) {
        if condition {
            self.require(capability);
        }
    }

    /// Declares an extension, unless the version has taken it in.
    pub fn require_extension(&mut self, name: &'static str, core: Option<Version>) {
        if !core.is_some_and(|core| self.has(core)) && !self.requirements.extensions.contains(&name) {
            self.requirements.extensions.push(name);
        }
    }

    pub fn require_version(&mut self, version: Version, what: &str) {
        if !self.has(version) {
            let message = format!("{what} needs SPIR-V {version}, and the target is {}", self.options.version);
            let vulkan = if version <= Version::V1_3 { "1.1" } else { "1.2" };
            let help = format!("compile with `--target-env=vulkan{vulkan}` or later, or `--target-spv=spv{version}`");
            self.report(Diagnostic::error(Code::Target, self.span, message).with_help(help));
        }
    }
}
