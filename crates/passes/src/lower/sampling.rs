//! Samples textures by arithmetic on their texels, following the chapter "Image Operations" of Vulkan.

use smallvec::{SmallVec, smallvec};
use texelc_ir::expand::{expand, saturate};
use texelc_ir::kernel::{Filter, KernelOp, Sampler};
use texelc_ir::{
    Builder, Encoding, Math, Memory, Op, Scalar, TextureAction, TextureOp, TextureOperands, Type, Value, Values,
};

use super::Purpose;
use super::addressing::{Side, Sides, address, float_of, index_below};
use super::build::{add, always, and, named, select, uint};
use super::cube::{self, Face};
use super::texels::{Image, Level, Texel};

/// Appends the definition of `op`.
pub fn define(
    builder: &mut Builder,
    image: Image,
    sampler: Sampler,
    purpose: Purpose,
    op: TextureOp,
    operands: &[Value],
) -> Value {
    let operand = |which| op.position(which).map(|position| operands[position]);
    if op.action == TextureAction::Fetch {
        return fetch(builder, image, operands[1], operand);
    }
    let lookup = Lookup::new(builder, image, sampler, purpose, op, operands);
    match op.action {
        TextureAction::Gather => {
            lookup.gather(builder, operand(TextureOperands::COMPONENT), operand(TextureOperands::OFFSETS))
        }
        _ if !image.mipmapped => {
            let level = image.first_level(builder);
            lookup.filter(builder, &level)
        }
        _ => {
            let gradients = operand(TextureOperands::GRADIENT_X).zip(operand(TextureOperands::GRADIENT_Y));
            let lod = match gradients {
                Some((x, y)) => lookup.level_of_detail(builder, [x, y]),
                None => operand(TextureOperands::LOD).unwrap_or_else(|| builder.constant(Type::F32, 0)),
            };
            lookup.filter_levels(builder, lod)
        }
    }
}

fn fetch(builder: &mut Builder, image: Image, at: Value, operand: impl Fn(TextureOperands) -> Option<Value>) -> Value {
    let mut coordinates = builder.parts(at);
    let offsets = operand(TextureOperands::OFFSET).map(|offset| builder.parts(offset)).unwrap_or_default();
    coordinates.iter_mut().zip(offsets).for_each(|(position, offset)| *position = add(builder, *position, offset));
    let at = builder.construct(builder.ty(at), &coordinates);

    let zero = uint(builder, 0);
    let wanted = operand(TextureOperands::LOD).map_or(zero, |level| builder.convert(level, Scalar::U32));
    let levels = if image.mipmapped { image.samples_or_levels(builder) } else { uint(builder, 1) };
    let exists = builder.math(Math::Less, &[wanted, levels]);
    let number = if image.mipmapped { select(builder, exists, wanted, zero) } else { zero };
    let level = image.level(builder, number);
    let mut texel = image.texel(builder, &level, at, operand(TextureOperands::SAMPLE));
    texel.guard = and(builder, texel.guard, exists);
    image.read(builder, &level, &texel, Memory::PLAIN)
}

/// Compound math, in the lowered form.
pub fn compound(builder: &mut Builder, op: Math, operands: &[Value]) -> Value {
    expand(builder, op, operands).unwrap_or_else(|| builder.math(op, operands))
}

fn mix(builder: &mut Builder, x: Value, y: Value, weight: Value) -> Value {
    let weights = builder.splat(weight, builder.ty(x).shape().rows);
    compound(builder, Math::Mix, &[x, y, weights])
}

/// What a sampling operation asks for, apart from the level.
#[derive(Clone)]
struct Lookup {
    image: Image,
    sampler: Sampler,
    purpose: Purpose,
    /// A float for each spatial axis.
    position: Values,
    /// A signed integer for each spatial axis, or none.
    offset: Values,
    /// The `uint` layer or cube, in range.
    layer: Option<Value>,
    face: Option<Face>,
    /// The depth to compare with.
    reference: Option<Value>,
}

/// The texels around a point.
struct Footprint {
    /// The whole position of the first along each axis, as a float.
    first: Values,
    /// For a linear filter, the weight of the second along each axis.
    weights: Values,
}

impl Lookup {
    fn new(
        builder: &mut Builder,
        image: Image,
        mut sampler: Sampler,
        purpose: Purpose,
        op: TextureOp,
        operands: &[Value],
    ) -> Lookup {
        let operand = |which| op.position(which).map(|position| operands[position]);
        let (shape, mut position) = (image.ty.shape, builder.parts(operands[1]));
        let mut reference = operand(TextureOperands::COMPARE);
        if op.action == TextureAction::Project {
            let divisor = position[shape.axes() as usize];
            for value in position.iter_mut().take(shape.axes() as usize).chain(&mut reference) {
                *value = builder.math(Math::Div, &[*value, divisor]);
            }
        }
        if let Some(depth) = &mut reference
            && image.format().is_some_and(|format| format.info().encoding == Encoding::Unorm)
        {
            let [zero, one] = [0, 1].map(|number| builder.constant(Type::F32, number));
            *depth = saturate(builder, *depth, zero, one);
        }
        let layer = shape.arrayed.then(|| {
            let slices = image.first_level(builder).size[image.spatial_axes()];
            let layers = if shape.is_cube() { builder.math_with(Math::Div, slices, 6) } else { slices };
            let nearest = builder.math(Math::RoundEven, &[position[shape.axes() as usize]]);
            index_below(builder, nearest, layers)
        });
        position.truncate(shape.axes() as usize);
        let face = shape.is_cube().then(|| Face::toward(builder, &position));
        if let Some(face) = &face {
            position = face.position(builder);
        }
        if !image.ty.texel.is_float() {
            sampler.filter = Filter::Nearest;
        }
        let offset = operand(TextureOperands::OFFSET).map(|offset| builder.parts(offset)).unwrap_or_default();
        Lookup { image, sampler, purpose, position, offset, layer, face, reference }
    }

    /// The logarithm of the longer of two gradients, in texels.
    fn level_of_detail(&self, builder: &mut Builder, gradients: [Value; 2]) -> Value {
        let size = self.image.first_level(builder).size;
        let squares = gradients.map(|gradient| {
            let parts = builder.parts(gradient);
            let mut rates = self.face.as_ref().map_or(parts.clone(), |face| face.gradient(builder, &parts));
            for (rate, &length) in rates.iter_mut().zip(&size) {
                let length = float_of(builder, length);
                *rate = builder.math(Math::Mul, &[*rate, length]);
            }
            let in_texels = builder.construct(Type::vector(Scalar::F32, rates.len() as u32), &rates);
            compound(builder, Math::Dot, &[in_texels, in_texels])
        });
        let longer = builder.math(Math::Max, &squares);
        let twice = builder.math(Math::Log2, &[longer]);
        builder.math_with(Math::Mul, twice, 0.5)
    }

    fn filter_levels(&self, builder: &mut Builder, lod: Value) -> Value {
        let levels = self.image.samples_or_levels(builder);
        let filter_at = |builder: &mut Builder, number: Value| {
            let number = index_below(builder, number, levels);
            let level = self.image.level(builder, number);
            self.filter(builder, &level)
        };
        if self.sampler.filter == Filter::Nearest {
            let lowered = builder.math_with(Math::Sub, lod, 0.5);
            let nearest = builder.math(Math::Ceil, &[lowered]);
            return filter_at(builder, nearest);
        }
        let (zero, count) = (builder.constant(Type::F32, 0), float_of(builder, levels));
        let last = builder.math_with(Math::Sub, count, 1);
        let lod = saturate(builder, lod, zero, last);
        let (finer, weight) = (filter_at(builder, lod), compound(builder, Math::Fract, &[lod]));
        let between = builder.math_with(Math::Greater, weight, 0);
        let blend = |builder: &mut Builder| {
            let next = builder.math(Math::Ceil, &[lod]);
            let coarser = filter_at(builder, next);
            smallvec![mix(builder, finer, coarser, weight)]
        };
        builder.if_else(between, blend, |_| smallvec![finer])[0]
    }

    fn filter(&self, builder: &mut Builder, level: &Level) -> Value {
        let Footprint { first, weights } = self.footprint(builder, level, self.sampler.filter);
        let filtered = if self.face.is_some() || weights.is_empty() {
            let mut texels = self.read_all(builder, level, &first, self.sampler.filter);
            for weight in weights {
                texels = texels.chunks(2).map(|pair| mix(builder, pair[0], pair[1], weight)).collect();
            }
            texels[0]
        } else {
            let sides = self.sides(builder, level, &first, Filter::Linear);
            self.blend(builder, level, &sides, &weights, &[])
        };
        self.complete(builder, filtered)
    }

    /// Filters along the axes that have `weights`, at the `chosen` sides of the later ones. Most shaders sample at the
    /// centres of texels, so a side without weight is not read.
    fn blend(
        &self,
        builder: &mut Builder,
        level: &Level,
        sides: &[Sides],
        weights: &[Value],
        chosen: &[Side],
    ) -> Value {
        let Some((&weight, earlier)) = weights.split_last() else { return self.read(builder, level, chosen) };
        let on_side = |builder: &mut Builder, side: usize| {
            self.blend(builder, level, sides, earlier, &[&[sides[earlier.len()][side]], chosen].concat())
        };
        let (near, between) = (on_side(builder, 0), builder.math_with(Math::Greater, weight, 0));
        let reads_far = match self.purpose {
            Purpose::Widening => builder.push(Op::Kernel(KernelOp::AnyLane), Type::BOOL, &[between]),
            Purpose::Running | Purpose::Checking => between,
        };
        let with_far = |builder: &mut Builder| {
            let far = on_side(builder, 1);
            let mixed = mix(builder, near, far, weight);
            smallvec![if reads_far == between { mixed } else { select(builder, between, mixed, near) }]
        };
        builder.if_else(reads_far, with_far, |_| smallvec![near])[0]
    }

    fn gather(&self, builder: &mut Builder, component: Option<Value>, offsets: Option<Value>) -> Value {
        let level = self.image.first_level(builder);
        let texels: Values = match offsets {
            Some(offsets) => {
                let offsets = builder.parts(offsets);
                let first_texel = |offset| {
                    let moved = Lookup { offset: builder.parts(offset), ..self.clone() };
                    let first = [0, 1].map(|axis| moved.in_texels(builder, &level, axis, Filter::Linear).0);
                    moved.read_all(builder, &level, &first, Filter::Nearest)[0]
                };
                offsets.into_iter().map(first_texel).collect()
            }
            None => {
                let first = self.footprint(builder, &level, Filter::Linear).first;
                let texels = self.read_all(builder, &level, &first, Filter::Linear);
                [2, 3, 1, 0].map(|corner| texels[corner]).into()
            }
        };
        let component = component.and_then(|component| builder.module.integer(component)).unwrap_or(0);
        let pick = |texel| {
            let complete = self.complete(builder, texel);
            builder.extract(complete, component as u32)
        };
        let components: Values = texels.into_iter().map(pick).collect();
        builder.construct(Type::vector(self.image.ty.texel, 4), &components)
    }

    fn footprint(&self, builder: &mut Builder, level: &Level, filter: Filter) -> Footprint {
        let (mut first, mut weights) = (Values::new(), Values::new());
        for axis in 0..self.position.len() {
            let (whole, exact) = self.in_texels(builder, level, axis, filter);
            first.push(whole);
            if filter == Filter::Linear {
                let weight = compound(builder, Math::Fract, &[exact]);
                weights.push(named(builder, "weight", weight));
            }
        }
        Footprint { first, weights }
    }

    /// The first texel that `filter` reads along an axis, and the position in texels without the offset.
    fn in_texels(&self, builder: &mut Builder, level: &Level, axis: usize, filter: Filter) -> (Value, Value) {
        let mut exact = self.position[axis];
        if !self.image.ty.is_rect() {
            let size = float_of(builder, level.size[axis]);
            exact = builder.math(Math::Mul, &[exact, size]);
        }
        if filter == Filter::Linear {
            exact = from_centres(builder, exact);
        }
        let whole = builder.math(Math::Floor, &[exact]);
        let Some(&offset) = self.offset.get(axis) else { return (whole, exact) };
        let offset = builder.convert(offset, Scalar::F32);
        (builder.math(Math::Add, &[whole, offset]), exact)
    }

    fn sides(&self, builder: &mut Builder, level: &Level, first: &[Value], filter: Filter) -> Vec<Sides> {
        let along = |(&first, &size)| address(builder, Sampler { filter, ..self.sampler }, first, size);
        first.iter().zip(&level.size).map(along).collect()
    }

    /// Reads every texel that `filter` would, from the whole positions `first`. The first axis changes fastest.
    fn read_all(&self, builder: &mut Builder, level: &Level, first: &[Value], filter: Filter) -> SmallVec<[Value; 8]> {
        if let Some(face) = &self.face {
            let read = |builder: &mut Builder, texel: &Texel| self.read_texel(builder, level, texel);
            return cube::read(builder, face, self.layer, level.size[0], [first[0], first[1]], filter, read);
        }
        let mut corners = vec![Vec::new()];
        for sides in self.sides(builder, level, first, filter) {
            let with_side = |&side: &Side| corners.iter().map(move |corner: &Vec<Side>| [corner, &[side][..]].concat());
            corners = sides.iter().flat_map(with_side).collect();
        }
        corners.iter().map(|corner| self.read(builder, level, corner)).collect()
    }

    /// Reads the texel on one side of each axis.
    fn read(&self, builder: &mut Builder, level: &Level, corner: &[Side]) -> Value {
        let coordinates = corner.iter().map(|side| side.index).chain(self.layer).collect();
        let guard = corner.iter().fold(always(builder), |guard, side| and(builder, guard, side.inside));
        self.read_texel(builder, level, &Texel { coordinates, sample: None, guard })
    }

    /// What is to be filtered of a texel: its unscaled channels, or the outcome of comparing it.
    fn read_texel(&self, builder: &mut Builder, level: &Level, texel: &Texel) -> Value {
        let Some(reference) = self.reference else {
            return self.image.read_unscaled(builder, level, texel, Memory::PLAIN);
        };
        let value = self.image.read(builder, level, texel, Memory::PLAIN);
        let depth = builder.extract(value, 0);
        let passes = builder.math(Math::LessEqual, &[reference, depth]);
        builder.convert(passes, Scalar::F32)
    }

    /// The shader's value for what [`Lookup::read_texel`] gave, or for a mix of such.
    fn complete(&self, builder: &mut Builder, read: Value) -> Value {
        if self.reference.is_some() { read } else { self.image.complete(builder, read) }
    }
}

/// A position in texels, counted from the first one's centre. One that misses a centre by no more than the rounding
/// errors of `(texel + 0.5) / size` is on it, as on GPUs, which keep only eight bits after the point.
fn from_centres(builder: &mut Builder, position: Value) -> Value {
    let exact = builder.math_with(Math::Sub, position, 0.5);
    let nearest = builder.math(Math::RoundEven, &[exact]);
    let miss = builder.math(Math::Sub, &[exact, nearest]);
    let tolerance = builder.math_with(Math::Mul, position, 2.0 * f32::EPSILON);
    let magnitudes = [miss, tolerance].map(|value| builder.math(Math::Abs, &[value]));
    let is_on_centre = builder.math(Math::LessEqual, &magnitudes);
    builder.math(Math::Select, &[is_on_centre, nearest, exact])
}
