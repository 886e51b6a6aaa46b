//! Variables outside functions, and their decorations.

use cranelift_entity::EntityRef;
use smallvec::smallvec;
use spirv::{BuiltIn, Capability, Decoration, Op};
use texelc_ir::{
    Coherence, Global, GlobalData, Interface, Interpolation, Length, Memory, Qualifiers, Sampling, Scalar, Space, Stage,
};
use texelc_source::{Code, Diagnostic};

use crate::Version;
use crate::emitter::{Emitter, Target};
use crate::memory::coherence;
use crate::section::{Id, Words};

/// What the entry point must say about the globals and the code.
#[derive(Default)]
pub(crate) struct Globals {
    pub interface: Vec<Id>,
    pub writes_depth: bool,
    pub interlocks: bool,
}

impl Emitter<'_> {
    pub fn declare_used_global(&mut self, global: Global) -> Id {
        let data = &self.module[global];
        let id = self.declare_global(data);
        if self.has(Version::V1_4) || matches!(data.space, Space::Input | Space::Output) {
            self.globals.interface.push(id);
        }
        id
    }

    /// Declares what the host or the next stage may expect although the code does not use it.
    pub fn declare_unused(&mut self) {
        let (module, keep) = (self.module, self.options.keep_unused);
        for data in module.globals.values().filter(|data| data.interface.builtin.is_none()) {
            match data.space {
                _ if self.ids[data.pointer.index()] != 0 => {}
                Space::Output => _ = self.id(data.pointer),
                Space::Input if keep => _ = self.id(data.pointer),
                Space::Private | Space::Workgroup => {}
                _ if keep => _ = self.declare_global(data),
                _ => {}
            }
        }
        for constant in module.spec_constants.iter().filter(|constant| keep && !module.is_constant(constant.value)) {
            self.id(constant.value);
        }
    }

    fn declare_global(&mut self, data: &GlobalData) -> Id {
        let outer = self.span;
        if data.interface.builtin.is_none() {
            self.span = data.span;
        }
        let pointer = self.ty(self.module[data.pointer].ty);
        self.require_for_global(data);
        let mut operands: Words = smallvec![self.storage_class(data.space) as u32];
        operands.extend(data.initializer.map(|value| match data.space {
            Space::Workgroup if !self.contents(data.ty).has_reference() => self.null(data.ty),
            _ => self.initializer(value),
        }));
        let id = self.declare(Op::Variable, pointer, &operands);
        self.name(id, &data.name);
        self.decorate_global(id, data);
        self.span = outer;
        id
    }

    fn require_for_global(&mut self, data: &GlobalData) {
        let types = &self.module.types;
        self.require_storage(data.ty, data.space);
        self.require_if(data.space == Space::AtomicCounter, Capability::AtomicStorage);
        self.require_if(
            matches!(types.as_array(data.ty), Some((_, Length::Runtime))),
            Capability::RuntimeDescriptorArray,
        );
        let element = types.innermost(data.ty);
        let is_loose = data.space == Space::Handle && (types.as_struct(element).is_some() || !types.is_opaque(element));
        if self.is_vulkan() && (is_loose || data.space == Space::AtomicCounter) {
            let message = format!("Vulkan has no `{}` uniform outside a block", types.display(element));
            let error = Diagnostic::error(Code::Target, self.span, message);
            self.report(error.with_help("move it into a block, or compile with `--target-env=opengl`"));
        }
    }

    fn decorate_global(&mut self, id: Id, data: &GlobalData) {
        let numbers = [
            (Decoration::DescriptorSet, data.binding.map(|binding| binding.set)),
            (Decoration::Binding, data.binding.map(|binding| binding.binding)),
            (Decoration::InputAttachmentIndex, data.input_attachment),
            (Decoration::Offset, data.counter_offset),
        ];
        self.decorate_numbers(id.into(), numbers);
        self.decorate_if(data.relaxed_precision, id, Decoration::RelaxedPrecision);
        self.decorate_if(self.is_reference(data.ty), id, Decoration::AliasedPointer);
        self.decorate_qualifiers(id.into(), data.qualifiers);
        let is_volatile = self.is_volatile_builtin(data.interface.builtin) && !self.module.modes.vulkan_memory_model;
        self.decorate_if(is_volatile, id, Decoration::Volatile);

        let is_interpolated =
            matches!((self.module.stage, data.space), (Stage::Vertex, Space::Output) | (Stage::Fragment, Space::Input));
        let mut interface = data.interface;
        if interface.builtin.is_some() && data.space == Space::Input {
            let contents = self.contents(data.ty);
            if contents.has(Scalar::I32) || contents.has(Scalar::U32) {
                interface.interpolation = Interpolation::Flat;
            }
        }
        self.decorate_interface(id.into(), &interface, is_interpolated);
    }

    fn decorate_numbers(&mut self, target: Target, numbers: impl IntoIterator<Item = (Decoration, Option<u32>)>) {
        for (decoration, number) in numbers {
            if let Some(number) = number {
                self.decorate(target, decoration, &[number]);
            }
        }
    }

    /// The Vulkan memory model has no such decorations: it puts them on each access.
    pub fn decorate_memory(&mut self, target: Target, memory: Memory) {
        if self.module.modes.vulkan_memory_model {
            return;
        }
        if let Coherence::Coherent(_) = coherence(memory) {
            self.decorate_once(target, Decoration::Coherent);
        }
        if memory.volatile {
            self.decorate_once(target, Decoration::Volatile);
        }
    }

    pub fn decorate_qualifiers(&mut self, target: Target, qualifiers: Qualifiers) {
        self.decorate_memory(target, qualifiers.memory);
        self.decorate_if(qualifiers.restrict, target, Decoration::Restrict);
        self.decorate_if(qualifiers.readonly, target, Decoration::NonWritable);
        self.decorate_if(qualifiers.writeonly, target, Decoration::NonReadable);
    }

    pub fn decorate_interface(&mut self, target: Target, interface: &Interface, is_interpolated: bool) {
        let feedback = interface.feedback;
        let numbers = [
            (Decoration::BuiltIn, interface.builtin.map(|builtin| builtin as u32)),
            (Decoration::Location, interface.location),
            (Decoration::Component, interface.component.map(u32::from)),
            (Decoration::Index, interface.index.map(u32::from)),
            (Decoration::XfbBuffer, feedback.map(|feedback| feedback.buffer)),
            (Decoration::XfbStride, feedback.map(|feedback| feedback.stride)),
            (Decoration::Offset, feedback.and_then(|feedback| feedback.offset)),
        ];
        self.decorate_numbers(target, numbers);
        self.require_if(feedback.is_some(), Capability::TransformFeedback);
        self.decorate_if(interface.invariant, target, Decoration::Invariant);
        if is_interpolated {
            self.decorate_if(interface.interpolation == Interpolation::Flat, target, Decoration::Flat);
            self.decorate_if(
                interface.interpolation == Interpolation::NoPerspective,
                target,
                Decoration::NoPerspective,
            );
            self.decorate_if(interface.sampling == Sampling::Centroid, target, Decoration::Centroid);
            self.decorate_if(interface.sampling == Sampling::Sample, target, Decoration::Sample);
            self.require_if(interface.sampling == Sampling::Sample, Capability::SampleRateShading);
        }
        if let Some(builtin) = interface.builtin {
            self.globals.writes_depth |= builtin == BuiltIn::FragDepth;
            self.require(builtin_capability(builtin, self.module.stage));
        }
    }
}

fn builtin_capability(builtin: BuiltIn, stage: Stage) -> Capability {
    use BuiltIn::*;
    match builtin {
        ClipDistance => Capability::ClipDistance,
        CullDistance => Capability::CullDistance,
        SampleId | SamplePosition => Capability::SampleRateShading,
        Layer | ViewportIndex if stage == Stage::Vertex => Capability::ShaderViewportIndexLayerEXT,
        Layer | PrimitiveId => Capability::Geometry,
        ViewportIndex => Capability::MultiViewport,
        BaseVertex | BaseInstance | DrawIndex => Capability::DrawParameters,
        ViewIndex => Capability::MultiView,
        DeviceIndex => Capability::DeviceGroup,
        SubgroupSize | SubgroupId | NumSubgroups | SubgroupLocalInvocationId => Capability::GroupNonUniform,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            Capability::GroupNonUniformBallot
        }
        _ => Capability::Shader,
    }
}
