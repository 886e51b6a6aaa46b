//! The operands and the type of each operation on an image.

use super::operations::{Expected, OPERANDS, atomic, giving, is_integer};
use crate::{ImageClass, ImageType, Module, Op, Scalar, TextureAction, TextureOp, TextureOperands, Type, TypeKind};

pub(super) fn expected(module: &Module, op: Op, ty: Type, operands: &[Type]) -> Expected {
    let pointee = |ty: Type| module.types.as_pointer(ty).map(|pointer| module.types.kind(pointer.pointee));
    let Some((Some(TypeKind::Image(image)), rest)) =
        operands.split_first().map(|(&first, rest)| (pointee(first), rest))
    else {
        return Err(OPERANDS);
    };
    let (shape, texel) = (image.shape, Type::vector(image.texel, 4));
    match (op, rest) {
        (Op::ImageSize, _) => {
            let levels = usize::from(image.class != ImageClass::Storage && shape.has_levels());
            let fits = rest.len() == levels && rest.iter().all(|&level| is_integer(level, 1));
            giving(Type::vector(Scalar::I32, shape.size_components()), fits)
        }
        (Op::ImageSamples, []) => giving(Type::I32, shape.multisampled),
        (Op::ImageLevels, []) => giving(Type::I32, shape.has_levels()),
        (Op::ImageLoad(_), _) => giving(texel, after_texel(image, rest)?.is_empty()),
        (Op::ImageStore(_), _) => giving(Type::VOID, after_texel(image, rest)? == [texel]),
        (Op::ImageAtomic(op), _) => atomic(op, Type::scalar(image.texel), after_texel(image, rest)?),
        (Op::CombineSampler, &[sampler]) => {
            let combines = matches!(pointee(ty), Some(TypeKind::Image(combined)) if combined.shape == shape);
            giving(ty, combines && matches!(pointee(sampler), Some(TypeKind::Sampler { .. })))
        }
        (Op::Texture(op), &[coordinate, ref optional @ ..]) => texture(op, image, coordinate, optional),
        _ => Err(OPERANDS),
    }
}

/// The operands that follow a texel's coordinate and sample.
fn after_texel(image: ImageType, operands: &[Type]) -> Result<&[Type], &'static str> {
    let (place, rest) = operands.split_at_checked(1 + usize::from(image.shape.multisampled)).ok_or(OPERANDS)?;
    let fits = matches!(image.class, ImageClass::Storage | ImageClass::Subpass)
        && is_integer(place[0], image.shape.texel_coordinates())
        && place[1..].iter().all(|&sample| is_integer(sample, 1));
    if fits { Ok(rest) } else { Err(OPERANDS) }
}

fn texture(op: TextureOp, image: ImageType, coordinate: Type, optional: &[Type]) -> Expected {
    let shape = image.shape;
    let floats = |size| Type::vector(Scalar::F32, size);
    let wanted = match op.action {
        TextureAction::Sample | TextureAction::Gather => floats(shape.sample_coordinates()),
        TextureAction::Project => floats(shape.sample_coordinates() + 1),
        TextureAction::Fetch => Type::vector(Scalar::I32, shape.texel_coordinates()),
        TextureAction::QueryLod => floats(shape.axes()),
    };
    let fits = |(flag, &ty): (TextureOperands, &Type)| match flag {
        TextureOperands::LOD if op.action == TextureAction::Fetch => is_integer(ty, 1),
        TextureOperands::COMPARE | TextureOperands::BIAS | TextureOperands::LOD => ty == Type::F32,
        TextureOperands::GRADIENT_X | TextureOperands::GRADIENT_Y => ty == floats(shape.axes()),
        TextureOperands::OFFSET => is_integer(ty, shape.axes()),
        TextureOperands::OFFSETS => ty.numeric().is_none(),
        _ => is_integer(ty, 1),
    };
    let result = match op.action {
        TextureAction::QueryLod => floats(2),
        TextureAction::Sample | TextureAction::Project if op.operands.contains(TextureOperands::COMPARE) => Type::F32,
        _ => Type::vector(image.texel, 4),
    };
    let complete = optional.len() == op.operands.iter().count() && op.operands.iter().zip(optional).all(fits);
    giving(result, coordinate == wanted && complete)
}
