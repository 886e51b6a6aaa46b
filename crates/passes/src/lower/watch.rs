//! Marks the barriers, early returns and indices of the source with [`Watch`]es, before lowering changes them.

use texelc_ir::kernel::{KernelOp, Watch};
use texelc_ir::{
    Builder, Math, Module, Op, Replacements, Scalar, Scope, TextureAction, TextureOperands, Type, Value, Values,
    rewrite, rewrite_all,
};

use super::Options;
use super::build::{add, operands, uint, unsigned_index};
use super::descriptors::{bound_count, name_of};
use super::usage::targets;

pub fn insert(module: &mut Module, options: &Options) {
    mark_early_returns(module);
    rewrite_all(module, |builder, instruction| {
        let (op, operands) = (builder.module[instruction].op, operands(builder, instruction));
        match op {
            Op::Barrier { execution: Some(scope), .. } if scope > Scope::Invocation => {
                watch(
                    builder,
                    if scope == Scope::Subgroup { Watch::SubgroupBarrier } else { Watch::GroupBarrier },
                    &[],
                );
            }
            Op::Access { .. } => access(builder, operands[0], &operands[1..], options),
            Op::ExtractDynamic => {
                let length = uint(builder, builder.ty(operands[0]).shape().rows);
                range(builder, "index into a vector".into(), operands[1], length);
            }
            Op::ImageLoad(_) | Op::ImageStore(_) | Op::ImageAtomic(_) => {
                let multisampled = builder.module.image_type(operands[0]).shape.multisampled;
                texel(builder, instruction, operands[1], None, multisampled.then(|| operands[2]));
            }
            Op::Texture(fetch) if fetch.action == TextureAction::Fetch => {
                let operand = |which| fetch.position(which).map(|position| operands[position]);
                let at = moved(builder, operands[1], operand(TextureOperands::OFFSET));
                texel(builder, instruction, at, operand(TextureOperands::LOD), operand(TextureOperands::SAMPLE));
            }
            _ => {}
        }
        None
    });
}

fn watch(builder: &mut Builder, watch: Watch, operands: &[Value]) {
    builder.effect(Op::Kernel(KernelOp::Watch(watch)), operands);
}

fn mark_early_returns(module: &mut Module) {
    let main = module[module.entry].body;
    let last = module.exit(main);
    rewrite(module, main, &mut Replacements::default(), &mut |builder, instruction| {
        if builder.module[instruction].op == Op::Return && Some(instruction) != last {
            watch(builder, Watch::Return, &[]);
        }
        None
    });
}

fn range(builder: &mut Builder, subject: String, index: Value, length: Value) {
    let known = builder.module.integer(index).zip(builder.module.integer(length));
    if known.is_some_and(|(index, length)| (0..length).contains(&index)) {
        return;
    }
    let index = if builder.ty(index).shape().scalar == Scalar::I32 { index } else { unsigned_index(builder, index) };
    let subject = builder.module.texts.push(subject);
    watch(builder, Watch::Range(subject), &[index, length]);
}

fn access(builder: &mut Builder, root: Value, indices: &[Value], options: &Options) {
    let global = builder.module.root_global(root);
    let mut name = global.map(|global| name_of(builder.module, global)).or(builder.module.names.get(&root).cloned());
    let mut ty = builder.module.pointer_type(root).pointee;
    for (position, &index) in indices.iter().enumerate() {
        let (module, member) = (&*builder.module, builder.module.integer(index).unwrap_or(0) as u32);
        let (outer, count) = (ty, module.types.part_count(ty));
        ty = module.types.part(outer, member);
        if let Some(data) = module.types.as_struct(outer) {
            name = Some(data.members[member as usize].name.clone());
            continue;
        }
        let length = match (count, position.checked_sub(1)) {
            (Some(count), _) => Some(uint(builder, count)),
            (None, Some(of_member)) => {
                let block = builder.access(root, &indices[..of_member], false);
                Some(builder.push(Op::ArrayLength, Type::U32, &[block]))
            }
            (None, None) => {
                global.and_then(|array| bound_count(module, array, options)).map(|count| uint(builder, count))
            }
        };
        if let Some(length) = length {
            let subject = name.as_ref().map_or("index".into(), |name| format!("index into `{name}`"));
            range(builder, subject, index, length);
        }
    }
}

/// A coordinate plus an offset, which has no component for the layer.
fn moved(builder: &mut Builder, at: Value, offset: Option<Value>) -> Value {
    let Some(offset) = offset else { return at };
    let mut parts = builder.parts(at);
    parts.iter_mut().zip(builder.parts(offset)).for_each(|(part, offset)| *part = add(builder, *part, offset));
    builder.construct(builder.ty(at), &parts)
}

fn texel(builder: &mut Builder, instruction: Value, at: Value, level: Option<Value>, sample: Option<Value>) {
    let Some((global, _)) = targets(builder.module, instruction) else { return };
    let (image, name) = (builder.module.operands(instruction)[0], name_of(builder.module, global));
    for (what, query, index) in [("level", Op::ImageLevels, level), ("sample", Op::ImageSamples, sample)] {
        if let Some(index) = index {
            let count = builder.push(query, Type::I32, &[image]);
            range(builder, format!("{what} of `{name}`"), index, count);
        }
    }
    let shape = builder.module.image_type(image).shape;
    let arguments: Values = [image].into_iter().chain(level).collect();
    let size = builder.push(Op::ImageSize, Type::vector(Scalar::I32, shape.size_components()), &arguments);
    let mut lengths = builder.parts(size);
    if shape.is_cube() {
        lengths.resize(3, builder.constant(Type::I32, 1));
        lengths[2] = builder.math_with(Math::Mul, lengths[2], 6);
    }
    let lengths = builder.construct(Type::vector(Scalar::I32, shape.texel_coordinates()), &lengths);
    range(builder, format!("texel of `{name}`"), at, lengths);
}
