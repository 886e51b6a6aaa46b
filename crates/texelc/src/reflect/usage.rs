//! Reads the code of a module: what it does with each global, and what it needs from a device.

use std::collections::BTreeSet;

use texelc_ir::{
    AtomicOp, BuiltIn, Global, GlobalData, ImageClass, Length, Module, Op, Packing, Scalar, TextureAction, TypeKind,
    Value,
};

use super::{Feature, Usage};

pub(super) struct Survey<'m> {
    module: &'m Module,
    usage: Vec<Usage>,
    pub features: BTreeSet<Feature>,
}

impl Survey<'_> {
    pub fn new(module: &Module) -> Survey<'_> {
        let usage = vec![Usage::default(); module.globals.len()];
        let mut survey = Survey { module, usage, features: BTreeSet::new() };
        module.walk_all(|value| survey.instruction(value));
        for (global, data) in &module.globals {
            if survey.usage(global).used {
                survey.declaration(data);
            }
        }
        survey.need(Feature::VulkanMemoryModel, module.modes.vulkan_memory_model);
        survey
    }

    pub fn usage(&self, global: Global) -> Usage {
        self.usage[global.as_u32() as usize]
    }

    fn need(&mut self, feature: Feature, condition: bool) {
        if condition {
            self.features.insert(feature);
        }
    }

    /// Records a use of each global that `pointer` stands for. Other values are ignored.
    fn mark(&mut self, pointer: Value, update: &impl Fn(&mut Usage)) {
        let module = self.module;
        if module[pointer].op == Op::CombineSampler {
            module.operands(pointer).iter().for_each(|&half| self.mark(half, update));
        } else if let Some(global) = module.root_global(pointer) {
            let usage = &mut self.usage[global.as_u32() as usize];
            usage.used = true;
            update(usage);
        }
    }

    fn instruction(&mut self, value: Value) {
        let (op, operands) = (self.module[value].op, self.module.operands(value));
        match op {
            // Forming a pointer is no use of it yet.
            Op::Access { non_uniform } => return self.access(value, non_uniform),
            Op::CombineSampler => return,
            Op::Subgroup(_) => self.need(Feature::Subgroups, true),
            Op::Dereference => self.need(Feature::BufferReferences, true),
            Op::Print(_) => self.need(Feature::DebugPrintf, true),
            Op::Atomic(_) | Op::ImageAtomic(_) => self.atomic(value),
            Op::ImageLoad(_) => self.need(Feature::ReadWithoutFormat, self.lacks_format(operands[0])),
            Op::ImageStore(_) => self.need(Feature::WriteWithoutFormat, self.lacks_format(operands[0])),
            _ => {}
        }
        self.arithmetic(value);
        for &operand in operands {
            self.arithmetic(operand);
            self.mark(operand, &|usage| record(usage, op));
        }
    }

    fn lacks_format(&self, image: Value) -> bool {
        let image = self.module.image_type(image);
        image.class == ImageClass::Storage && image.format.is_none()
    }

    fn arithmetic(&mut self, value: Value) {
        self.features.extend(self.module[value].ty.numeric().and_then(|shape| match shape.scalar {
            Scalar::F16 => Some(Feature::Float16),
            Scalar::F64 => Some(Feature::Float64),
            Scalar::I8 | Scalar::U8 => Some(Feature::Int8),
            Scalar::I16 | Scalar::U16 => Some(Feature::Int16),
            Scalar::I64 | Scalar::U64 => Some(Feature::Int64),
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => None,
        }));
    }

    fn access(&mut self, access: Value, non_uniform: bool) {
        let module = self.module;
        if let (Some(global), [index, ..]) = (module.root_global(access), module.root(access).1)
            && module[global].binding.is_some()
            && module.types.as_array(module[global].ty).is_some()
            && !module.is_constant(*index)
        {
            self.need(Feature::DynamicIndexing, true);
            self.need(Feature::NonUniformIndexing, non_uniform);
        }
    }

    fn atomic(&mut self, atomic: Value) {
        let pointee = self.module.pointer_type(self.module.operands(atomic)[0]).pointee;
        let (scalar, [wide, float]) = match self.module.types.kind(pointee) {
            TypeKind::Image(image) => {
                self.need(Feature::ImageAtomics, true);
                (image.texel, [Feature::ImageInt64Atomics, Feature::ImageFloatAtomics])
            }
            TypeKind::Numeric(shape) => (shape.scalar, [Feature::Int64Atomics, Feature::FloatAtomics]),
            _ => return,
        };
        self.need(wide, scalar.is_integer() && scalar.bits() == 64);
        self.need(float, scalar.is_float());
    }

    fn declaration(&mut self, data: &GlobalData) {
        let types = &self.module.types;
        self.need(Feature::RuntimeDescriptorArrays, matches!(types.as_array(data.ty), Some((_, Length::Runtime))));
        let layout = self.module.pointer_type(data.pointer).layout;
        self.need(Feature::ScalarLayout, layout.is_some_and(|layout| layout.packing == Packing::Scalar));
        self.need(Feature::Subgroups, data.interface.builtin.is_some_and(describes_subgroups));
        if let Some(image) = types.as_image(types.innermost(data.ty)) {
            self.need(Feature::Int64Images, image.texel.bits() == 64);
            self.need(Feature::ExtendedFormats, image.format.is_some_and(|format| format.is_extended()));
            self.need(
                Feature::MultisampleStorageImages,
                image.class == ImageClass::Storage && image.shape.multisampled,
            );
            self.need(Feature::CubeArrays, image.shape.is_cube() && image.shape.arrayed);
            self.need(Feature::RectImages, image.is_rect());
        }
    }
}

fn describes_subgroups(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(builtin, NumSubgroups | SubgroupId | SubgroupSize | SubgroupLocalInvocationId)
        || matches!(builtin, SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask)
}

/// Adds what `op` does to the memory that its pointer operand names.
fn record(usage: &mut Usage, op: Op) {
    match op {
        Op::Load(_) | Op::ImageLoad(_) | Op::Interpolate(_) => usage.read = true,
        Op::Store(_) | Op::ImageStore(_) => usage.written = true,
        Op::Atomic(atomic) | Op::ImageAtomic(atomic) => {
            usage.atomic = true;
            usage.read |= atomic.op != AtomicOp::Store;
            usage.written |= atomic.op != AtomicOp::Load;
        }
        Op::Texture(texture) => {
            usage.read = true;
            usage.sampled |= texture.action != TextureAction::Fetch;
        }
        _ => {}
    }
}
