//! Rewrites the image operations that naga lacks, or reads from SPIR-V with another meaning.

use std::collections::BTreeSet;

use smallvec::SmallVec;
use texelc_ir::{
    Builder, Dimension, Format, Global, ImageClass, ImageShape, ImageType, Math, Module, Op, Scalar, Space,
    TextureAction, TextureOp, TextureOperands, Type, TypeKind, Value, Values, rewrite_all,
};

use super::Target;
use super::flow::prepend;
use super::globals::retype;
use crate::lower::build::operands;

/// The offsets that WGSL takes.
const OFFSETS: std::ops::RangeInclusive<i64> = -8..=7;

/// Changes the types of the storage images for which `change` gives one, and says which those are.
fn retype_storage(module: &mut Module, change: impl Fn(ImageType) -> Option<ImageType>) -> BTreeSet<Global> {
    let mut changed = BTreeSet::new();
    for global in module.globals.keys() {
        let storage = module.types.as_image(module[global].ty).filter(|image| image.class == ImageClass::Storage);
        if let Some(image) = storage.and_then(&change) {
            let ty = module.types.intern(TypeKind::Image(image));
            retype(module, global, ty, Space::Handle);
            changed.insert(global);
        }
    }
    changed
}

/// Gives images the formats that naga needs for MSL and HLSL, which show no more of one than the kind of number.
pub fn restate_formats(module: &mut Module, target: Target) {
    retype_storage(module, |image| {
        // naga's HLSL has the signs of these two the wrong way round.
        let is_misspelled = target == Target::Hlsl && matches!(image.format, Some(Format::Rg32i | Format::Rg32ui));
        let format = Some(match image.texel {
            Scalar::I32 => Format::Rgba32i,
            Scalar::U32 => Format::Rgba32ui,
            _ => Format::Rgba32f,
        });
        (image.format.is_none() || is_misspelled).then_some(ImageType { format, ..image })
    });
}

/// Makes storage cubes arrays of their faces.
pub fn unfold_cubes(module: &mut Module) {
    let shape = ImageShape { dimension: Dimension::D2, arrayed: true, multisampled: false };
    let cubes = retype_storage(module, |image| image.shape.is_cube().then_some(ImageType { shape, ..image }));
    if cubes.is_empty() {
        return;
    }
    rewrite_all(module, |builder, instruction| {
        let data = builder.module[instruction];
        let (Op::ImageSize, &[image]) = (data.op, builder.module.operands(instruction)) else { return None };
        cubes.get(&builder.module.root_global(image)?)?;
        let size = builder.push(Op::ImageSize, Type::vector(Scalar::I32, 3), &[image]);
        let mut parts = builder.parts(size);
        parts[2] = builder.math_with(Math::Div, parts[2], 6);
        Some(builder.construct(data.ty, &parts[..data.ty.shape().rows as usize]))
    });
}

pub fn rewrite(module: &mut Module) {
    rewrite_all(module, |builder, instruction| {
        let (data, operands) = (builder.module[instruction], operands(builder, instruction));
        match data.op {
            Op::ImageSize if builder.module.image_type(operands[0]).shape.arrayed => {
                let parts = [extent(builder, &operands), layers(builder, operands[0])];
                Some(builder.construct(data.ty, &parts))
            }
            Op::Texture(op) => Some(Read::new(op, data.ty, &operands).build(builder)),
            _ => None,
        }
    });
}

/// The size of one layer of a 2D or cube image, which is all that naga's query gives.
fn extent(builder: &mut Builder, image_and_level: &[Value]) -> Value {
    builder.push(Op::ImageSize, Type::vector(Scalar::I32, 2), image_and_level)
}

/// A mark: no arrayed image that naga takes has samples, so this query becomes the one for layers.
fn layers(builder: &mut Builder, image: Value) -> Value {
    builder.push(Op::ImageSamples, Type::I32, &[image])
}

/// naga's reader panics on a texel of a layer unless the module has the type `ivec2`, so `main` makes one for nothing.
pub fn declare_coordinate_type(module: &mut Module) {
    prepend(module, module.entry, |builder| {
        let zero = builder.constant(Type::I32, 0);
        builder.push(Op::Construct, Type::vector(Scalar::I32, 2), &[zero, zero]);
    });
}

/// An [`Op::Texture`] whose optional operands can be taken away.
#[derive(Clone)]
struct Read {
    action: TextureAction,
    ty: Type,
    image: Value,
    coordinate: Value,
    optional: SmallVec<[(TextureOperands, Value); 4]>,
}

impl Read {
    fn new(op: TextureOp, ty: Type, operands: &[Value]) -> Read {
        let optional = op.operands.iter().zip(operands[2..].iter().copied()).collect();
        Read { action: op.action, ty, image: operands[0], coordinate: operands[1], optional }
    }

    fn take(&mut self, operand: TextureOperands) -> Option<Value> {
        let position = self.optional.iter().position(|&(flag, _)| flag == operand)?;
        Some(self.optional.remove(position).1)
    }

    fn build(mut self, builder: &mut Builder) -> Value {
        let image = builder.module.image_type(self.image);
        if self.action == TextureAction::Fetch {
            if let Some(offset) = self.take(TextureOperands::OFFSET) {
                self.move_by(builder, offset);
            }
            return self.push(builder);
        }
        if image.shape.arrayed {
            self.round_layer(builder, image);
        }
        if image.class == ImageClass::Shadow {
            // Only a bias of zero has come this far, and naga takes none.
            self.take(TextureOperands::BIAS);
        }
        if let Some(offsets) = self.take(TextureOperands::OFFSETS) {
            // Each offset moves the corner of the footprint that a gather gives last.
            let offsets = builder.parts(offsets);
            let texel = |offset| {
                let gathered = self.clone().gather_at(builder, offset);
                builder.extract(gathered, 3)
            };
            let texels: Values = offsets.into_iter().map(texel).collect();
            return builder.construct(self.ty, &texels);
        }
        if self.action == TextureAction::Gather
            && let Some(offset) = self.take(TextureOperands::OFFSET)
        {
            return self.gather_at(builder, offset);
        }
        self.push(builder)
    }

    /// GLSL takes the nearest layer, where naga's reader would truncate.
    fn round_layer(&mut self, builder: &mut Builder, image: ImageType) {
        let axes = image.shape.axes();
        let (position, layer) = (builder.truncate(self.coordinate, axes), builder.extract(self.coordinate, axes));
        let nearest = builder.math(Math::RoundEven, &[layer]);
        let parts = [position, builder.math_with(Math::Max, nearest, 0)];
        self.coordinate = builder.construct(builder.ty(self.coordinate), &parts);
    }

    /// An offset that is not a small constant moves the coordinate, which is the same on the base level.
    fn gather_at(mut self, builder: &mut Builder, offset: Value) -> Value {
        let is_small = |part: &Value| builder.module.integer(*part).is_some_and(|texels| OFFSETS.contains(&texels));
        if builder.module.is_constant(offset) && builder.module.operands(offset).iter().all(is_small) {
            self.optional.push((TextureOperands::OFFSET, offset));
        } else {
            let base = [builder.module.operands(self.image)[0], builder.constant(Type::I32, 0)];
            let size = extent(builder, &base);
            let texels = [offset, size].map(|value| builder.convert(value, Scalar::F32));
            let distance = builder.math(Math::Div, &texels);
            self.move_by(builder, distance);
        }
        self.push(builder)
    }

    /// Adds to the coordinate, but not to its layer.
    fn move_by(&mut self, builder: &mut Builder, mut distance: Value) {
        let ty = builder.ty(self.coordinate);
        if builder.ty(distance) != ty {
            let same_layer = builder.constant(Type::scalar(ty.shape().scalar), 0);
            distance = builder.construct(ty, &[distance, same_layer]);
        }
        self.coordinate = builder.math(Math::Add, &[self.coordinate, distance]);
    }

    fn push(&self, builder: &mut Builder) -> Value {
        let op = TextureOp { action: self.action, operands: self.optional.iter().map(|&(flag, _)| flag).collect() };
        let optional = self.optional.iter().map(|&(_, value)| value);
        builder.push(
            Op::Texture(op),
            self.ty,
            &[self.image, self.coordinate].into_iter().chain(optional).collect::<Values>(),
        )
    }
}
