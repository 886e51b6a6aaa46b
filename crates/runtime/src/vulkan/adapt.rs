//! Makes a shader of either dialect one that Vulkan runs.

use texelc_ir::layout::{Layout, Packing};
use texelc_ir::{
    Binding, BlockInfo, Builder, Dimension, Global, ImageClass, Math, Member, Module, Op, Pointer, Scalar, Semantics,
    Space, Storage, StructData, TextureAction, TextureOp, TextureOperands, Type, TypeKind, Types, Value, Values,
    rewrite_all,
};

use crate::{Result, Shader};

/// The SPIR-V, with `resources` at bindings 0, 1, 2 and so on of set 0. Each comes with its number of descriptors.
///
/// The shader's own bindings would not do: in OpenGL each kind of resource counts its own.
/// `check` sees the module as the driver will.
pub(super) fn compile(
    shader: &Shader,
    resources: impl Iterator<Item = (Global, u32)>,
    check: impl FnOnce(&Module) -> Result<()>,
) -> Result<Vec<u32>> {
    let mut compiled = shader.to_compiled();
    compiled.run_pass(|module| {
        for ((global, count), binding) in resources.zip(0..) {
            let global = if needs_block(module, global) { move_into_block(module, global) } else { global };
            clamp_indices(module, global, count);
            module[global].binding = Some(Binding { set: 0, binding });
        }
        rewrite_all(module, |builder, instruction| {
            order_counters_as_buffers(builder.module, instruction);
            normalise_rect(builder, instruction)
        });
        retype_rect_images(module);
        Ok(())
    })?;
    compiled.optimise();
    check(&compiled.module)?;
    let options =
        texelc_spirv::Options { version: texelc::SpirvVersion::V1_5, keep_unused: false, ..Default::default() };
    Ok(compiled.run_pass(|module| texelc_spirv::emit(module, &options))?)
}

/// Robust access does not guard an index into an array of descriptors, and one past the end crashes lavapipe.
fn clamp_indices(module: &mut Module, global: Global, count: u32) {
    let (pointer, ty) = (module[global].pointer, module[global].ty);
    if module.types.as_array(ty).is_none() {
        return;
    }
    let last = module.types.part_count(ty).unwrap_or(count) - 1;
    rewrite_all(module, |builder, instruction| {
        if let (Op::Access { .. }, &[root, index, ..]) =
            (builder.module[instruction].op, builder.module.operands(instruction))
            && root == pointer
        {
            let unsigned = builder.convert(index, Scalar::U32);
            builder.module.operands_mut(instruction)[1] = builder.math_with(Math::Min, unsigned, last);
        }
        None
    });
}

fn needs_block(module: &Module, global: Global) -> bool {
    let data = &module[global];
    data.space == Space::AtomicCounter || data.space == Space::Handle && !module.types.is_opaque(data.ty)
}

/// Replaces a plain uniform or an atomic counter by the only member of a storage block.
fn move_into_block(module: &mut Module, old: Global) -> Global {
    let data = module[old].clone();
    let layout = Layout { packing: Packing::Std430, row_major: false };
    let ty = map_innermost(&mut module.types, data.ty, &|types, kind| {
        if kind == TypeKind::AtomicCounter { Type::U32 } else { types.intern(kind) }
    });
    let member = Member {
        placement: Some((data.counter_offset.unwrap_or(0), layout)),
        ..Member::new(data.name.clone(), ty, data.span)
    };
    let block = Some(BlockInfo { layout: Some(layout), ..BlockInfo::default() });
    let block = module.types.structs.push(StructData {
        name: data.name.clone(),
        members: vec![member],
        block,
        span: data.span,
    });
    let block = module.types.intern(TypeKind::Struct(block));
    let new = module.add_global(data.name, block, Space::Storage, data.span);

    let (pointer, first) = (module[new].pointer, module.constant(Type::U32, 0));
    rewrite_all(module, |builder, instruction| {
        let operands = Values::from_slice(builder.module.operands(instruction));
        let position = operands.iter().position(|&operand| operand == data.pointer)?;
        if let Op::Access { non_uniform } = builder.module[instruction].op {
            return Some(builder.access(pointer, &[&[first], &operands[1..]].concat(), non_uniform));
        }
        builder.module.operands_mut(instruction)[position] = builder.access(pointer, &[first], false);
        None
    });
    new
}

fn order_counters_as_buffers(module: &mut Module, instruction: Value) {
    let semantics: &mut Semantics = match &mut module[instruction].op {
        Op::Barrier { semantics, .. } => semantics,
        Op::Atomic(atomic) | Op::ImageAtomic(atomic) => &mut atomic.semantics,
        _ => return,
    };
    if semantics.storage.contains(Storage::COUNTER) {
        semantics.storage = (semantics.storage - Storage::COUNTER) | Storage::BUFFER;
    }
}

/// Gives an operation on a Rect texture the operands that it would have on a 2D one.
fn normalise_rect(builder: &mut Builder, instruction: Value) -> Option<Value> {
    let (op, ty) = (builder.module[instruction].op, builder.ty(instruction));
    let mut operands = Values::from_slice(builder.module.operands(instruction));
    let image = matches!(op, Op::Texture(_) | Op::ImageSize).then(|| builder.module.image_type(operands[0]))?;
    if !image.is_rect() || image.class == ImageClass::Storage {
        return None;
    }
    let level = builder.constant(Type::I32, 0);
    let size = builder.push(Op::ImageSize, Type::vector(Scalar::I32, 2), &[operands[0], level]);
    let Op::Texture(mut texture) = op else { return Some(size) };

    if texture.action != TextureAction::Fetch {
        let size = builder.convert(size, Scalar::F32);
        let gradients = [TextureOperands::GRADIENT_X, TextureOperands::GRADIENT_Y].map(|it| texture.position(it));
        for position in gradients.into_iter().flatten().chain([1]) {
            // A projective coordinate has more components, which stay.
            let mut parts = builder.parts(operands[position]);
            for (part, length) in parts.iter_mut().zip(builder.parts(size)) {
                *part = builder.math(Math::Div, &[*part, length]);
            }
            operands[position] = builder.construct(builder.ty(operands[position]), &parts);
        }
    }
    if texture.action != TextureAction::Gather
        && !texture.operands.intersects(TextureOperands::LOD | TextureOperands::GRADIENT_X)
    {
        texture = TextureOp { operands: texture.operands | TextureOperands::LOD, ..texture };
        let level = if texture.action == TextureAction::Fetch { level } else { builder.constant(Type::F32, 0) };
        operands.insert(texture.position(TextureOperands::LOD)?, level);
    }
    Some(builder.push(Op::Texture(texture), ty, &operands))
}

fn retype_rect_images(module: &mut Module) {
    let as_2d = |types: &mut Types, mut kind| {
        if let TypeKind::Image(image) = &mut kind
            && image.is_rect()
        {
            image.shape.dimension = Dimension::D2;
        }
        types.intern(kind)
    };
    let Module { types, globals, values, .. } = module;
    for ty in globals.values_mut().map(|data| &mut data.ty).chain(values.values_mut().map(|data| &mut data.ty)) {
        *ty = map_innermost(types, *ty, &as_2d);
    }
}

/// `ty` with another type inside its pointer and its arrays.
fn map_innermost(types: &mut Types, ty: Type, map: &impl Fn(&mut Types, TypeKind) -> Type) -> Type {
    match types.kind(ty) {
        TypeKind::Pointer(pointer) => {
            let pointee = map_innermost(types, pointer.pointee, map);
            types.intern(TypeKind::Pointer(Pointer { pointee, ..pointer }))
        }
        TypeKind::Array { element, length } => {
            let element = map_innermost(types, element, map);
            types.array(element, length)
        }
        kind => map(types, kind),
    }
}
