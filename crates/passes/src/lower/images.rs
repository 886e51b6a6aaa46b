//! Replaces each operation on an image by a call of a function for that image and operation.

use texelc_ir::{Builder, Math, Memory, Module, Op, Scalar, TextureOperands, Type, Value, Values, rewrite_all};

use super::Purpose;
use super::arguments::Resources;
use super::build::{Helpers, named, operands, uint};
use super::texels::Image;
use super::usage::targets;
use super::{Options, atomics, sampling};

pub fn lower(module: &mut Module, resources: &Resources, options: &Options) {
    let mut helpers = Helpers::new();
    rewrite_all(module, |builder, instruction| {
        let data = builder.module[instruction];
        if data.op == Op::CombineSampler {
            return Some(instruction);
        }
        let (global, sampler) = targets(builder.module, instruction)?;
        let image = *resources.images.get(&global)?;
        let sampler = resources.samplers.get(&sampler.unwrap_or(global)).copied().unwrap_or_default();
        let operands = operands(builder, instruction);
        let Some(action) = action_name(data.op) else {
            return Some(query(builder, image, data.op, operands.get(1).copied()));
        };

        // What must be constant is built into the function.
        let built_in = constant_operands(data.op);
        let passed = (1..operands.len()).filter(|&position| !built_in.contains(&Some(position)));
        let arguments: Values = passed.clone().map(|position| operands[position]).collect();
        let types: Vec<Type> = arguments.iter().map(|&argument| builder.ty(argument)).collect();
        let own_span = (options.purpose == Purpose::Checking).then_some(data.span);
        let key = (data.op, global, sampler, types, own_span, built_in.map(|position| position.map(|at| operands[at])));
        let name = format!("{action}_{}", builder.module[image.data].name);
        Some(helpers.call(builder, key, (&name, data.ty), &arguments, |builder, params| {
            let mut operands = operands.clone();
            passed.zip(params).for_each(|(position, &param)| operands[position] = param);
            named(builder, "at", operands[1]);
            match data.op {
                Op::Texture(texture) => sampling::define(builder, image, sampler, options.purpose, texture, &operands),
                op => on_texel(builder, image, op, &operands),
            }
        }))
    });
}

/// What to call the function for an operation on texels.
fn action_name(op: Op) -> Option<String> {
    match op {
        Op::ImageLoad(_) => Some("load".into()),
        Op::ImageStore(_) => Some("store".into()),
        Op::ImageAtomic(atomic) => Some(format!("atomic{:?}", atomic.op)),
        Op::Texture(texture) => Some(format!("{:?}", texture.action).to_lowercase()),
        _ => None,
    }
}

/// Where the operands stand that are always constant.
fn constant_operands(op: Op) -> [Option<usize>; 2] {
    let Op::Texture(texture) = op else { return [None; 2] };
    [TextureOperands::COMPONENT, TextureOperands::OFFSETS].map(|operand| texture.position(operand))
}

fn query(builder: &mut Builder, image: Image, op: Op, level: Option<Value>) -> Value {
    let unsigned = if op == Op::ImageSize {
        let level = level.unwrap_or_else(|| uint(builder, 0));
        let (shape, mut size) = (image.ty.shape, image.size_at(builder, level));
        size.truncate(shape.size_components() as usize);
        if shape.is_cube() && shape.arrayed {
            size[2] = builder.math_with(Math::Div, size[2], 6);
        }
        builder.construct(Type::vector(Scalar::U32, shape.size_components()), &size)
    } else {
        image.samples_or_levels(builder)
    };
    builder.convert(unsigned, Scalar::I32)
}

fn on_texel(builder: &mut Builder, image: Image, op: Op, operands: &[Value]) -> Value {
    let sample = image.ty.shape.multisampled.then(|| named(builder, "sample", operands[2]));
    let data = &operands[2 + usize::from(sample.is_some())..];
    data.iter().for_each(|&value| _ = named(builder, "value", value));
    let level = image.first_level(builder);
    let texel = image.texel(builder, &level, operands[1], sample);
    match (op, image.format()) {
        (Op::ImageLoad(access), _) => image.read(builder, &level, &texel, access),
        (Op::ImageStore(access), _) => {
            image.write(builder, &level, &texel, access, data[0]);
            data[0]
        }
        (Op::ImageAtomic(atomic), Some(format)) => {
            let place = image.place(builder, &level, &texel, format, Memory::PLAIN);
            atomics::lower(builder, atomic, place, Type::scalar(image.ty.texel), data)
        }
        _ => unreachable!("{op:?} is no operation on a texel"),
    }
}
