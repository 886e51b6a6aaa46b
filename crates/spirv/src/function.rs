//! Functions, and the choice of what to write for each instruction.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Capability, Decoration, FunctionControl, GlslStd450Op, NonsemanticDebugprintfOp, Op as Spv, StorageClass};
use texelc_ir::{Block, Derivative, Function, Interpolate, Op, Scalar, Space, Text, Type, TypeKind, Value};
use texelc_source::Code;

use crate::Version;
use crate::capability::DEMOTE_EXTENSION;
use crate::control::Join;
use crate::emitter::Emitter;
use crate::section::{Id, Section, Words};

/// The state of the function that is being written.
#[derive(Default)]
pub(crate) struct Body {
    /// SPIR-V wants every variable at the start of the first block.
    variables: Section,
    /// What follows the variables.
    pub prologue: Section,
    /// The constants that the prologue computes.
    pub constants: FxHashMap<Value, Id>,
    /// The variable that holds each constant that is indexed at run time.
    tables: FxHashMap<Value, Id>,
    /// The current basic block.
    pub label: Id,
    /// The last few images and samplers that it has loaded, by their pointers.
    pub handles: SmallVec<[(Value, Id); 8]>,
    /// Where exits lead, innermost last.
    pub joins: Vec<Join>,
}

impl Emitter<'_> {
    pub fn function(&mut self, function: Function) {
        let (module, id) = (self.module, self.function_id(function));
        let data = &module[function];
        let params = &module[data.body].params;
        self.span = data.span;
        let types = [data.result].into_iter().chain(params.iter().map(|&param| module[param].ty));
        let signature: Words = types.map(|ty| self.ty(ty)).collect();
        let function_type = self.unique_type(Spv::TypeFunction, &signature);
        self.require_arithmetic(data.result);
        self.name(id, if function == module.entry { self.options.entry_point } else { &data.name });
        self.mark_line();
        self.effect(Spv::Function, &[signature[0], id, FunctionControl::NONE.bits(), function_type]);
        for (&param, &ty) in params.iter().zip(&signature[1..]) {
            self.ids[param.index()] = self.parameter(module[param].ty, ty);
        }
        let first = self.fresh_id();
        self.start_block(first);
        let start = self.functions.words.len();
        self.block(data.body);
        self.effect(Spv::FunctionEnd, &[]);
        self.forget_line();

        self.body.variables.append(&mut self.body.prologue);
        self.functions.words.splice(start..start, self.body.variables.words.drain(..));
        self.body.constants.clear();
        self.body.tables.clear();
    }

    fn parameter(&mut self, ty: Type, type_id: Id) -> Id {
        let id = self.op(Spv::FunctionParameter, type_id, &[]);
        let pointee = self.module.types.as_pointer(ty).map(|pointer| pointer.pointee);
        self.require_arithmetic(pointee.unwrap_or(ty));
        let aliased = if pointee.is_some() { Decoration::AliasedPointer } else { Decoration::Aliased };
        self.decorate_if(self.is_reference(pointee.unwrap_or(ty)), id, aliased);
        id
    }

    /// Whether `ty` is a buffer reference or an array of them. What holds one must say whether it aliases others.
    pub fn is_reference(&self, ty: Type) -> bool {
        let types = &self.module.types;
        self.types.has_references && matches!(types.kind(types.innermost(ty)), TypeKind::Reference(_))
    }

    /// A new variable of the current function.
    pub fn variable(&mut self, ty: Type, initializer: Option<Id>) -> Id {
        let pointer = self.pointer_type(Space::Function, ty, None);
        self.typed_variable(pointer, ty, initializer)
    }

    fn typed_variable(&mut self, pointer: Id, ty: Type, initializer: Option<Id>) -> Id {
        let id = self.fresh_id();
        self.body.variables.push(Spv::Variable, &[pointer, id, StorageClass::Function as u32], initializer.as_slice());
        self.require_arithmetic(ty);
        self.decorate_if(self.is_reference(ty), id, Decoration::AliasedPointer);
        id
    }

    fn local(&mut self, local: Value) -> Id {
        let (pointer, ty) = (self.ty(self.module[local].ty), self.module.pointer_type(local).pointee);
        let &[constant] = self.module.operands(local) else { return self.typed_variable(pointer, ty, None) };
        if let Some(&id) = self.body.tables.get(&constant) {
            return id;
        }
        let initializer = self.initializer(constant);
        let id = self.typed_variable(pointer, ty, Some(initializer));
        self.decorate_if(self.has(Version::V1_4), id, Decoration::NonWritable);
        self.body.tables.insert(constant, id);
        id
    }

    /// Writes a block up to its exit, or to a construct that nothing leaves.
    pub fn block(&mut self, block: Block) {
        let module = self.module;
        for &value in &module[block].body {
            let data = &module[value];
            self.span = data.span;
            self.mark_line();
            let goes_on = match data.op {
                Op::Control(control) => self.control(value, control),
                op if op.is_exit() => {
                    self.exit(value);
                    false
                }
                _ => {
                    self.ids[value.index()] = self.instruction(value);
                    true
                }
            };
            if !self.types.narrow.is_empty() {
                self.require_for_instruction(value);
            }
            if !goes_on {
                return;
            }
        }
    }

    /// Writes an instruction and gives its result, or zero.
    #[inline(never)]
    fn instruction(&mut self, value: Value) -> Id {
        let (ty, operands) = (self.module[value].ty, self.module.operands(value));
        match self.module[value].op {
            Op::Local => self.local(value),
            // An image is loaded, and so must be found, in the basic block that uses it.
            Op::Access { .. } if self.module.pointer_type(value).space == Space::Handle => 0,
            Op::CombineSampler => 0,
            Op::Access { .. } => self.access_chain(value),
            Op::Dereference => self.id(operands[0]),
            Op::Load(memory) => self.load(operands[0], memory),
            Op::Store(memory) => self.store(operands[0], operands[1], memory),
            Op::ArrayLength => self.array_length(operands[0]),
            Op::Atomic(atomic) => self.memory_atomic(atomic, operands),
            Op::Barrier { execution, memory, semantics } => self.barrier(execution, memory, semantics),
            Op::ImageSize | Op::ImageSamples | Op::ImageLevels => self.image_query(value),
            Op::ImageLoad(memory) => self.image_load(ty, operands, memory),
            Op::ImageStore(memory) => self.image_store(operands, memory),
            Op::ImageAtomic(atomic) => self.image_atomic(atomic, operands),
            Op::Texture(texture) => self.texture(texture, ty, operands),
            Op::Subgroup(subgroup) => self.subgroup(subgroup, ty, operands),
            Op::Derivative(derivative) => self.derivative(derivative, ty, operands),
            Op::Interpolate(place) => self.interpolate(place, ty, operands),
            Op::BeginInterlock => self.interlock(Spv::BeginInvocationInterlockEXT),
            Op::EndInterlock => self.interlock(Spv::EndInvocationInterlockEXT),
            Op::Demote => {
                self.require(Capability::DemoteToHelperInvocation);
                self.effect(Spv::DemoteToHelperInvocation, &[]);
                0
            }
            Op::IsHelper => {
                self.require(Capability::DemoteToHelperInvocation);
                self.require_extension(DEMOTE_EXTENSION, None);
                self.simple(Spv::IsHelperInvocationEXT, ty, &[], &[])
            }
            Op::Print(text) => self.print(text, operands),
            Op::Call(callee) => {
                let mut words = self.ids_of(operands);
                words.insert(0, self.function_id(callee));
                let result = self.ty(ty);
                self.op(Spv::FunctionCall, result, &words)
            }
            _ => self.pure(value),
        }
    }

    /// Writes pure computation, which may also be on specialization constants.
    #[inline]
    pub fn pure(&mut self, value: Value) -> Id {
        let module = self.module;
        let (ty, operands) = (module[value].ty, module.operands(value));
        match module[value].op {
            Op::Math { op, precise } => self.math(op, precise, ty, operands),
            Op::Convert => {
                let operand = self.id(operands[0]);
                self.convert(operand, module[operands[0]].ty, ty)
            }
            Op::Bitcast => {
                let operand = self.id(operands[0]);
                self.bitcast(operand, module[operands[0]].ty, ty)
            }
            Op::Construct if self.constants.specializing && ty.is_vector() => self.vector_of_scalars(ty, operands),
            Op::Construct => self.simple(Spv::CompositeConstruct, ty, operands, &[]),
            Op::Extract(index) => self.simple(Spv::CompositeExtract, ty, operands, &[index]),
            Op::Insert(index) => self.simple(Spv::CompositeInsert, ty, &[operands[1], operands[0]], &[index]),
            Op::ExtractDynamic => self.simple(Spv::VectorExtractDynamic, ty, operands, &[]),
            Op::Shuffle(components) => {
                self.simple(Spv::VectorShuffle, ty, operands, &components.map(u32::from)[..ty.shape().rows as usize])
            }
            _ => {
                self.error(Code::Target, "a module that has been lowered for OpenCL cannot become SPIR-V");
                self.fresh_id()
            }
        }
    }

    /// Writes an instruction whose operands are values, then literals.
    #[inline]
    pub fn simple(&mut self, op: Spv, ty: Type, values: &[Value], literals: &[u32]) -> Id {
        let mut operands = self.ids_of(values);
        literals.iter().for_each(|&literal| operands.push(literal));
        let result = self.ty(ty);
        self.op(op, result, &operands)
    }

    /// A constant vector cannot be made of shorter ones.
    fn vector_of_scalars(&mut self, ty: Type, parts: &[Value]) -> Id {
        let mut components = Words::new();
        for &part in parts {
            match self.module[part].ty.shape() {
                shape if shape.is_scalar() => components.push(self.id(part)),
                shape => components
                    .extend((0..shape.rows).map(|index| {
                        self.simple(Spv::CompositeExtract, Type::scalar(shape.scalar), &[part], &[index])
                    })),
            }
        }
        self.simple(Spv::CompositeConstruct, ty, &[], &components)
    }

    fn derivative(&mut self, derivative: Derivative, ty: Type, operands: &[Value]) -> Id {
        let op = match derivative {
            Derivative::X => Spv::DPdx,
            Derivative::Y => Spv::DPdy,
            Derivative::Width => Spv::Fwidth,
            Derivative::FineX => Spv::DPdxFine,
            Derivative::FineY => Spv::DPdyFine,
            Derivative::FineWidth => Spv::FwidthFine,
            Derivative::CoarseX => Spv::DPdxCoarse,
            Derivative::CoarseY => Spv::DPdyCoarse,
            Derivative::CoarseWidth => Spv::FwidthCoarse,
        };
        self.require_if(!matches!(op, Spv::DPdx | Spv::DPdy | Spv::Fwidth), Capability::DerivativeControl);
        // SPIR-V differentiates only 32-bit floats.
        let (operand, floats) = (self.id(operands[0]), ty.with_scalar(Scalar::F32));
        let operand = self.convert(operand, ty, floats);
        let result = self.simple(op, floats, &[], &[operand]);
        self.convert(result, floats, ty)
    }

    fn interpolate(&mut self, place: Interpolate, ty: Type, operands: &[Value]) -> Id {
        let op = match place {
            Interpolate::Centroid => GlslStd450Op::InterpolateAtCentroid,
            Interpolate::Sample => GlslStd450Op::InterpolateAtSample,
            Interpolate::Offset => GlslStd450Op::InterpolateAtOffset,
        };
        self.require(Capability::InterpolationFunction);
        if ty.shape().scalar == Scalar::F16 {
            self.require_extension("SPV_AMD_gpu_shader_half_float", None);
        }
        let (result, operands) = (self.ty(ty), self.ids_of(operands));
        self.glsl(op, result, &operands)
    }

    fn interlock(&mut self, op: Spv) -> Id {
        self.globals.interlocks = true;
        self.effect(op, &[]);
        0
    }

    fn print(&mut self, format: Text, values: &[Value]) -> Id {
        self.require_extension("SPV_KHR_non_semantic_info", Some(Version::V1_6));
        let set = self.printf_set.unwrap_or_else(|| self.import("NonSemantic.DebugPrintf"));
        self.printf_set = Some(set);
        let mut operands = self.ids_of(values);
        operands.insert(0, self.string(&self.module.texts[format]));
        let void = self.ty(Type::VOID);
        self.extended(set, NonsemanticDebugprintfOp::DebugPrintf as u32, void, &operands)
    }
}
