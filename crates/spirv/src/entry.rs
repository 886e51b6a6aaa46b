//! The memory model, the entry point and its execution modes.

use smallvec::SmallVec;
use spirv::{AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op};
use texelc_ir::{DepthLayout, Interlock, Scalar, Stage, Type, Value};
use texelc_source::Code;

use crate::emitter::Emitter;
use crate::section::{Id, Section};

type Modes = SmallVec<[ExecutionMode; 8]>;

impl Emitter<'_> {
    /// What follows the imports in a module. Every global must have been declared.
    pub fn entry_point(&mut self, main: Id) -> Section {
        let mut section = Section { words: Vec::with_capacity(32) };
        section.push(Op::MemoryModel, &self.memory_model(), &[]);
        let (model, modes) = match self.module.stage {
            Stage::Vertex => {
                let captures = self.requirements.has(Capability::TransformFeedback);
                (ExecutionModel::Vertex, captures.then_some(ExecutionMode::Xfb).into_iter().collect())
            }
            Stage::Fragment => (ExecutionModel::Fragment, self.fragment_modes()),
            Stage::Compute => (ExecutionModel::GLCompute, Modes::new()),
        };
        let name = self.options.entry_point;
        self.check_length(self.globals.interface.len() + name.len() / 4 + 1);
        section.push_text(Op::EntryPoint, &[model as u32, main], name, &self.globals.interface);
        for mode in modes {
            section.push(Op::ExecutionMode, &[main, mode as u32], &[]);
        }
        if model == ExecutionModel::GLCompute {
            let size = self.module.modes.workgroup_size.map_or([1; 3], |size| self.workgroup_size(size));
            section.push(Op::ExecutionMode, &[main, ExecutionMode::LocalSize as u32], &size);
        }
        section
    }

    fn memory_model(&mut self) -> [u32; 2] {
        let vulkan_model = self.module.modes.vulkan_memory_model;
        self.require_if(vulkan_model, Capability::VulkanMemoryModel);
        let has_addresses = self.requirements.has(Capability::PhysicalStorageBufferAddresses);
        let addressing =
            if has_addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        [addressing as u32, if vulkan_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 } as u32]
    }

    /// The default size. One that can be specialized is declared as the built-in constant, which unlike `LocalSizeId`
    /// needs no feature of the device.
    fn workgroup_size(&mut self, size: [Value; 3]) -> [u32; 3] {
        let module = self.module;
        if !size.iter().all(|&value| module.is_constant(value)) {
            let (ty, parts) = (self.ty(Type::vector(Scalar::U32, 3)), self.ids_of(&size));
            let id = self.declare(Op::SpecConstantComposite, ty, &parts);
            self.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
        size.map(|value| module.integer(module.default_of(value)).unwrap_or(1) as u32)
    }

    fn fragment_modes(&mut self) -> Modes {
        let wanted = &self.module.modes;
        let upper_left = self.is_vulkan() || wanted.origin_upper_left;
        if wanted.pixel_center_integer && self.is_vulkan() {
            self.error(Code::Target, "Vulkan has no `pixel_center_integer`");
        }
        let depth = wanted.depth.and_then(|depth| match depth {
            DepthLayout::Any => None,
            DepthLayout::Greater => Some(ExecutionMode::DepthGreater),
            DepthLayout::Less => Some(ExecutionMode::DepthLess),
            DepthLayout::Unchanged => Some(ExecutionMode::DepthUnchanged),
        });
        let interlock =
            wanted.interlock.or(self.globals.interlocks.then_some(Interlock { per_sample: false, ordered: true }));
        let modes = [
            Some(if upper_left { ExecutionMode::OriginUpperLeft } else { ExecutionMode::OriginLowerLeft }),
            wanted.pixel_center_integer.then_some(ExecutionMode::PixelCenterInteger),
            wanted.early_fragment_tests.then_some(ExecutionMode::EarlyFragmentTests),
            self.globals.writes_depth.then_some(ExecutionMode::DepthReplacing),
            depth,
            interlock.map(|interlock| self.interlock_mode(interlock)),
        ];
        modes.into_iter().flatten().collect()
    }

    fn interlock_mode(&mut self, Interlock { per_sample, ordered }: Interlock) -> ExecutionMode {
        self.require_if(per_sample, Capability::FragmentShaderSampleInterlockEXT);
        self.require_if(!per_sample, Capability::FragmentShaderPixelInterlockEXT);
        match (per_sample, ordered) {
            (false, true) => ExecutionMode::PixelInterlockOrderedEXT,
            (false, false) => ExecutionMode::PixelInterlockUnorderedEXT,
            (true, true) => ExecutionMode::SampleInterlockOrderedEXT,
            (true, false) => ExecutionMode::SampleInterlockUnorderedEXT,
        }
    }
}
