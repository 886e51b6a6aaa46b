//! Refuses what naga cannot express, or would give another meaning, at the place that uses it.

use rustc_hash::FxHashSet;
use texelc_ir::{
    Atomic, AtomicOp, BuiltIn, ControlKind, Dimension, GlobalData, GroupOp, ImageClass, ImageType, Math, Module, Op,
    Order, Reduction, Scalar, Scope, Space, Span, Stage, Subgroup, TextureAction, TextureOp, TextureOperands, Type,
    TypeKind, Value, rewrite_all,
};

use super::globals::first_uses;
use super::subgroups::{is_one_row, needs_invocation};
use super::{Report, Target};

pub fn check(module: &Module, report: &mut Report) {
    let mut checker = Checker { module, report, span: Span::NONE, types: FxHashSet::default() };
    for (global, first_use) in first_uses(module) {
        let data = &module[global];
        checker.span = if data.interface.builtin.is_some() { first_use } else { data.span };
        checker.global(data);
    }
    let mut needed: FxHashSet<Value> = FxHashSet::default();
    module.walk_all(|instruction| needed.extend(module.operands(instruction)));
    module.walk_all(|instruction| {
        checker.span = module[instruction].span;
        checker.instruction(instruction, needed.contains(&instruction));
    });
}

/// Removes the effects that have passed the check although they have no translation.
pub fn drop_omitted(module: &mut Module) {
    rewrite_all(module, |builder, instruction| {
        let op = builder.module[instruction].op;
        matches!(op, Op::Print(_) | Op::ImageAtomic(Atomic { op: AtomicOp::Load, .. })).then_some(instruction)
    });
}

fn hlsl_has_for_doubles(op: Math) -> bool {
    use Math::*;
    matches!(op, Neg | Add | Sub | Mul | Div | Scale | Fma | Abs | Sign | Min | Max | Clamp)
        || matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | IsNan | IsInf)
        || matches!(op, MatrixProduct | OuterProduct | Transpose)
}

struct Checker<'a, 'd> {
    module: &'a Module,
    report: &'a mut Report<'d>,
    span: Span,
    /// Those that have been checked.
    types: FxHashSet<Type>,
}

impl Checker<'_, '_> {
    fn refuse(&mut self, what: &str, help: &str) {
        self.report.refuse(self.span, what, help);
    }

    fn global(&mut self, data: &GlobalData) {
        let types = &self.module.types;
        let element = types.innermost(data.ty);
        match types.kind(element) {
            TypeKind::Image(image) => self.image(image),
            TypeKind::AtomicCounter => self.refuse("`atomic_uint`", "use `atomicAdd` on a `uint` in a storage block"),
            TypeKind::Struct(_) if types.is_opaque(element) => {
                self.refuse("a struct that holds a sampler or an image", "declare it as a uniform of its own");
            }
            _ => self.ty(data.ty),
        }
        match data.interface.builtin {
            Some(BuiltIn::FragCoord) if self.module.modes.pixel_center_integer => {
                self.refuse("`pixel_center_integer`", "subtract 0.5 from `gl_FragCoord.xy`");
            }
            Some(builtin) => self.builtin(builtin, data),
            None => {}
        }
    }

    fn builtin(&mut self, builtin: BuiltIn, data: &GlobalData) {
        use BuiltIn::*;
        let (what, target) = (format!("`{}`", data.name), self.report.target);
        let is_available = match builtin {
            Position | PointSize | VertexIndex | InstanceIndex | VertexId | InstanceId | FragCoord | FrontFacing
            | FragDepth | PrimitiveId | SampleId | SampleMask | GlobalInvocationId | LocalInvocationId
            | LocalInvocationIndex | WorkgroupId | NumWorkgroups | ViewIndex => true,
            ClipDistance => data.space == Space::Output && target != Target::Hlsl,
            PointCoord | BaseVertex | BaseInstance => target == Target::Msl,
            DrawIndex => target.is_webgpu(),
            SubgroupSize | NumSubgroups => return self.subgroups(&what, false),
            SubgroupId
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask => return self.subgroups(&what, true),
            _ => false,
        };
        if !is_available {
            self.refuse(&what, "pass the value in a uniform or a variable of your own");
        } else if matches!(builtin, ViewIndex | DrawIndex) {
            self.report.needs_wgpu(self.span, &what);
        }
    }

    fn image(&mut self, image: ImageType) {
        let (shape, is_storage) = (image.shape, image.class == ImageClass::Storage);
        let help = match shape.dimension {
            _ if image.class == ImageClass::Subpass => "read a `texture2D` with `texelFetch` at `gl_FragCoord`",
            _ if image.texel.bits() == 64 => "use a 32-bit format, or a storage block",
            Dimension::Rect => "use a 2D image, and divide by its size the coordinates that you sample at",
            Dimension::Buffer => "use a storage block",
            Dimension::D1 if shape.arrayed || image.class == ImageClass::Shadow => "use a 2D image of height 1",
            _ if shape.multisampled && is_storage => "use an `image2DArray` with a layer for each sample",
            _ if shape.multisampled && shape.arrayed => "bind each layer as a `sampler2DMS`",
            _ if is_storage && image.format.is_none() && self.report.target.is_webgpu() => {
                return self.refuse("an image without a format", "name its format, as in `layout(rgba8)`");
            }
            _ => return,
        };
        self.refuse(&format!("`{image}`"), help);
    }

    fn ty(&mut self, ty: Type) {
        if !self.types.insert(ty) {
            return;
        }
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Numeric(shape) => self.scalar(shape.scalar),
            TypeKind::Array { element, .. } => self.ty(element),
            TypeKind::Struct(handle) => types[handle].members.iter().for_each(|member| self.ty(member.ty)),
            TypeKind::Pointer(pointer) => self.ty(pointer.pointee),
            TypeKind::Reference(_) => self.refuse("a buffer reference", "bind the buffer as a storage block"),
            _ => {}
        }
    }

    fn scalar(&mut self, scalar: Scalar) {
        let what = format!("`{}`", scalar.name());
        match scalar {
            Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 => {
                self.refuse(&what, "use 32-bit integers, and `bitfieldExtract` for packed ones");
            }
            Scalar::F64 if self.report.target == Target::Msl => self.refuse(&what, "use `float`"),
            Scalar::F64 | Scalar::I64 | Scalar::U64 => self.report.needs_wgpu(self.span, &what),
            _ => {}
        }
    }

    fn instruction(&mut self, instruction: Value, is_needed: bool) {
        let (module, operands) = (self.module, self.module.operands(instruction));
        operands.iter().chain([&instruction]).for_each(|&value| self.ty(module[value].ty));
        let is_hlsl = self.report.target == Target::Hlsl;
        let is_wide = || module[operands[0]].ty.shape().scalar.bits() == 64;
        let is_double = |&value: &Value| module[value].ty.numeric().is_some_and(|shape| shape.scalar == Scalar::F64);
        match module[instruction].op {
            Op::Math { op: Math::BitCount | Math::FindLsb | Math::FindMsb | Math::BitReverse, .. } if is_wide() => {
                self.refuse("counting, finding or reversing the bits of a 64-bit integer", "work on its two halves");
            }
            Op::Math { op: Math::Significand | Math::Exponent, .. } if is_wide() => {
                self.refuse("`frexp` of a `double`", "use `float`");
            }
            Op::Bitcast if is_hlsl && [instruction, operands[0]].iter().any(is_double) => {
                self.refuse("reinterpreting the bits of a `double`", "use `float`");
            }
            Op::Math { op, .. } if is_hlsl && is_double(&operands[0]) && !hlsl_has_for_doubles(op) => {
                self.refuse("this function of a `double`", "HLSL would compute it as a `float`: convert to that");
            }
            Op::Math { precise: true, .. } if module[instruction].ty.shape().scalar.is_float() => {
                self.report.omit(self.span, "`precise`", "the driver may fuse and reorder these operations");
            }
            Op::Control(control) if matches!(module[control].kind, ControlKind::Switch(_)) && is_wide() => {
                self.refuse("a `switch` on a 64-bit integer", "use `if`");
            }
            Op::Texture(texture) => self.texture(texture, operands),
            Op::Atomic(atomic) => self.memory_atomic(atomic, operands[0]),
            Op::ImageAtomic(atomic) => self.image_atomic(atomic, module.image_type(operands[0]), is_needed),
            Op::Subgroup(op) => self.subgroup(op),
            Op::Barrier { execution: Some(Scope::Subgroup), .. } => {
                self.refuse("a barrier for a subgroup", "use `barrier()`");
            }
            Op::Interpolate(_) => {
                self.refuse("`interpolateAt*`", "declare the input as `centroid` or `sample`");
            }
            Op::BeginInterlock | Op::EndInterlock => self.refuse("an interlock", "use atomics on a storage block"),
            Op::IsHelper => self.refuse("`helperInvocationEXT`", "keep a flag of your own for demoted invocations"),
            Op::Print(_) => self.report.omit(self.span, "`debugPrintfEXT`", "write the values to a storage block"),
            _ => {}
        }
    }

    fn texture(&mut self, texture: TextureOp, operands: &[Value]) {
        use TextureOperands as Operand;
        let (module, image) = (self.module, self.module.image_type(operands[0]));
        let is_zero = |value: &Value| module.number(*value).is_some_and(|number| number.as_f64() == 0.0);
        let is_all_zero = |value: Value| match module[value].op {
            Op::Composite => module.operands(value).iter().all(is_zero),
            _ => is_zero(&value),
        };
        let mut levels = (Operand::BIAS | Operand::LOD | Operand::GRADIENT_X | Operand::GRADIENT_Y).iter();
        let chooses_level = levels.any(|flag| texture.position(flag).is_some_and(|at| !is_all_zero(operands[at])));
        match texture.action {
            TextureAction::Fetch | TextureAction::Gather => {}
            TextureAction::QueryLod => self.refuse("`textureQueryLod`", "compute the level from `dFdx` and `dFdy`"),
            _ if image.texel != Scalar::F32 => {
                self.refuse("sampling a texture of integers", "use `texelFetch` or `textureGather`");
            }
            _ if texture.operands.contains(Operand::COMPARE) && chooses_level => {
                self.refuse("comparing depths with a bias, gradients or a level", "use `texture`, or the level 0.0");
            }
            _ if image.shape.dimension == Dimension::D1
                && texture.operands.intersects(Operand::BIAS | Operand::GRADIENT_X | Operand::OFFSET) =>
            {
                self.refuse("sampling a 1D texture with a bias, gradients or an offset", "use a 2D one of height 1");
            }
            _ => {}
        }
    }

    fn memory_atomic(&mut self, atomic: Atomic, pointer: Value) {
        let (place, target) = (self.module.pointer_type(pointer), self.report.target);
        let Some(scalar) = place.pointee.numeric().map(|shape| shape.scalar) else { return };
        let what = format!("this atomic on `{}`", scalar.name());
        let is_simple = matches!(atomic.op, AtomicOp::Load | AtomicOp::Store | AtomicOp::Add | AtomicOp::Exchange);
        match scalar {
            Scalar::I32 | Scalar::U32 => {}
            Scalar::I64 | Scalar::U64 if target != Target::Msl => {}
            Scalar::F32 if is_simple && place.space == Space::Storage && target != Target::Hlsl => {
                self.report.needs_wgpu(self.span, &what);
            }
            _ => self.refuse(&what, "use `atomicCompSwap` on a `uint` in a loop"),
        }
        self.order(atomic);
    }

    fn image_atomic(&mut self, atomic: Atomic, image: ImageType, is_needed: bool) {
        const HELP: &str = "keep the values in a storage block, where every atomic works";
        match atomic.op {
            _ if is_needed => self.refuse("the result of an image atomic", HELP),
            AtomicOp::CompareSwap => self.refuse("`imageAtomicCompSwap`", HELP),
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange => {}
            _ if image.texel.is_float() => self.refuse("an atomic on an image of floats", HELP),
            _ => self.report.needs_wgpu(self.span, "an image atomic"),
        }
        self.order(atomic);
    }

    fn order(&mut self, atomic: Atomic) {
        if atomic.semantics.order != Order::Relaxed {
            self.refuse("an atomic that acquires or releases", "use `gl_SemanticsRelaxed`, and `barrier()` for order");
        }
    }

    fn subgroup(&mut self, op: Subgroup) {
        match op {
            Subgroup::Arithmetic(GroupOp::Reduce, _) => {}
            Subgroup::Arithmetic(GroupOp::Clustered, _) => {
                return self.refuse("a clustered reduction", "combine the results of `subgroupShuffleXor`");
            }
            Subgroup::Arithmetic(_, reduction) if !matches!(reduction, Reduction::Add | Reduction::Mul) => {
                return self.refuse("a scan other than a sum or a product", "build it from `subgroupShuffleUp`");
            }
            _ => {}
        }
        self.subgroups("a subgroup operation", needs_invocation(op));
    }

    fn subgroups(&mut self, what: &str, needs_invocation: bool) {
        let module = self.module;
        let has_fixed_size = module.modes.workgroup_size.iter().flatten().all(|&size| module.is_constant(size));
        if module.stage == Stage::Vertex {
            self.refuse(&format!("{what} in a vertex shader"), "move the work to a compute shader");
        } else if needs_invocation && !has_fixed_size && !is_one_row(module) {
            let what = format!("{what} in a group of several dimensions whose size can be set");
            self.refuse(&what, "fix the size, or give all of it in `local_size_x_id`");
        } else {
            self.report.needs_wgpu(self.span, "using subgroups without `enable subgroups;`");
        }
    }
}
