//! The faces of a cube map, and filtering across their edges.

use smallvec::{SmallVec, smallvec};
use texelc_ir::expand::saturate;
use texelc_ir::kernel::Filter;
use texelc_ir::{Builder, Math, Scalar, Value, Values};

use super::addressing::{float_of, index_below};
use super::build::{always, named, select, step, uint};
use super::texels::Texel;

/// The face that a direction points at.
#[derive(Clone)]
pub struct Face {
    /// Whether the major axis is z, and failing that whether it is y.
    is_z: Value,
    is_y: Value,
    negative: Value,
    /// The direction in the face's frame: along s, along t, and outwards.
    local: [Value; 3],
}

fn negate_if(builder: &mut Builder, condition: Value, x: Value) -> Value {
    let negated = builder.math(Math::Neg, &[x]);
    select(builder, condition, negated, x)
}

impl Face {
    /// Of equally long axes z wins over y, and y over x.
    pub fn toward(builder: &mut Builder, direction: &[Value]) -> Face {
        let [x, y, z] = [0, 1, 2].map(|axis| builder.math(Math::Abs, &[direction[axis]]));
        let longer = builder.math(Math::Max, &[x, y]);
        let (is_z, is_y) = (builder.math(Math::GreaterEqual, &[z, longer]), builder.math(Math::GreaterEqual, &[y, x]));
        let mut face = Face { is_z, is_y, negative: is_z, local: [x, y, z] };
        let major = face.by_axis(builder, [direction[0], direction[1], direction[2]]);
        face.negative = builder.math_with(Math::Less, major, 0);
        face.local = face.to_local(builder, direction);
        face
    }

    fn by_axis(&self, builder: &mut Builder, [for_x, for_y, for_z]: [Value; 3]) -> Value {
        let otherwise = select(builder, self.is_y, for_y, for_x);
        select(builder, self.is_z, for_z, otherwise)
    }

    fn to_local(&self, builder: &mut Builder, vector: &[Value]) -> [Value; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| negate_if(builder, self.negative, vector[axis]));
        let (minus_z, down) = (builder.math(Math::Neg, &[z]), builder.math(Math::Neg, &[vector[1]]));
        [[minus_z, vector[0], x], [down, z, down], [x, y, z]].map(|choices| self.by_axis(builder, choices))
    }

    fn to_direction(&self, builder: &mut Builder, local: [Value; 3]) -> [Value; 3] {
        let [s, t, out] = local.map(|component| negate_if(builder, self.negative, component));
        let (minus_s, down) = (builder.math(Math::Neg, &[s]), builder.math(Math::Neg, &[local[1]]));
        [[out, local[0], s], [down, out, down], [minus_s, t, out]].map(|choices| self.by_axis(builder, choices))
    }

    /// The face's `uint` place among the six.
    fn number(&self, builder: &mut Builder) -> Value {
        let positive = [0, 2, 4].map(|number| uint(builder, number));
        let terms = [self.by_axis(builder, positive), builder.convert(self.negative, Scalar::U32)];
        let number = builder.math(Math::Add, &terms);
        named(builder, "face", number)
    }

    /// Where the direction meets the face, from 0 to 1 along s and t.
    pub fn position(&self, builder: &mut Builder) -> Values {
        let along = |&component: &Value| {
            let centred = builder.math(Math::Div, &[component, self.local[2]]);
            let halved = builder.math_with(Math::Mul, centred, 0.5);
            builder.math_with(Math::Add, halved, 0.5)
        };
        self.local[..2].iter().map(along).collect()
    }

    /// How fast [`Face::position`] changes, if the direction changes by `gradient`.
    pub fn gradient(&self, builder: &mut Builder, gradient: &[Value]) -> Values {
        let (rates, out) = (self.to_local(builder, gradient), self.local[2]);
        let growth = builder.math(Math::Div, &[rates[2], out]);
        let along = |axis: usize| {
            let shrinking = builder.math(Math::Mul, &[self.local[axis], growth]);
            let net = builder.math(Math::Sub, &[rates[axis], shrinking]);
            let centred = builder.math(Math::Div, &[net, out]);
            builder.math_with(Math::Mul, centred, 0.5)
        };
        (0..2).map(along).collect()
    }

    fn texel(&self, builder: &mut Builder, cube: Option<Value>, size: Value, position: [Value; 2]) -> Texel {
        let [x, y] = position.map(|position| index_below(builder, position, size));
        let face = self.number(builder);
        let slice = cube.map_or(face, |cube| step(builder, face, cube, 6));
        Texel { coordinates: smallvec![x, y, slice], sample: None, guard: always(builder) }
    }

    /// The texel at a whole `position` that may be one past an edge, and whether it is past two.
    ///
    /// The direction to a texel past an edge is bent over that edge, so that it meets a texel's centre there.
    fn texel_or_neighbour(
        &self,
        builder: &mut Builder,
        cube: Option<Value>,
        size: Value,
        position: [Value; 2],
    ) -> (Texel, Value) {
        // In these units the centres of texels lie 2 apart, and the faces lie `length` from the cube's centre.
        let length = float_of(builder, size);
        let (least, inner) = (builder.math(Math::Neg, &[length]), builder.math_with(Math::Sub, length, 1));
        let centres = position.map(|position| {
            let doubled = builder.math_with(Math::Mul, position, 2);
            builder.math(Math::Sub, &[doubled, inner])
        });
        let [s, t] = centres.map(|centre| saturate(builder, centre, least, length));
        let past =
            [(s, centres[0]), (t, centres[1])].map(|(bent, centre)| builder.math(Math::NotEqual, &[bent, centre]));
        let past_edge = builder.math(Math::Or, &past);
        let out = select(builder, past_edge, inner, length);
        let direction = self.to_direction(builder, [s, t, out]);
        let face = Face::toward(builder, &direction);
        let position = [0, 1].map(|axis| {
            let doubled = builder.math(Math::Add, &[face.local[axis], length]);
            builder.math_with(Math::Mul, doubled, 0.5)
        });
        (face.texel(builder, cube, size, position), builder.math(Math::And, &past))
    }
}

/// Reads one texel of a face, or two by two that may reach into its neighbours.
///
/// A cube has no texel past a corner: the mean of the other three stands in for it.
pub fn read(
    builder: &mut Builder,
    face: &Face,
    cube: Option<Value>,
    size: Value,
    first: [Value; 2],
    filter: Filter,
    read: impl Fn(&mut Builder, &Texel) -> Value,
) -> SmallVec<[Value; 8]> {
    if filter == Filter::Nearest {
        let texel = face.texel(builder, cube, size, first);
        return smallvec![read(builder, &texel)];
    }
    let sides = first.map(|first| [first, builder.math_with(Math::Add, first, 1)]);
    let texels = [0, 1, 2, 3].map(|corner| {
        let (texel, missing) =
            face.texel_or_neighbour(builder, cube, size, [sides[0][corner % 2], sides[1][corner / 2]]);
        (read(builder, &texel), missing)
    });
    let ty = builder.ty(texels[0].0);
    if !ty.shape().scalar.is_float() {
        return texels.iter().map(|&(value, _)| value).collect();
    }
    let zero = builder.constant(ty, 0);
    let sum = texels.iter().fold(zero, |sum, &(value, missing)| {
        let term = select(builder, missing, zero, value);
        builder.math(Math::Add, &[sum, term])
    });
    let mean = builder.math_with(Math::Div, sum, 3);
    texels.iter().map(|&(value, missing)| select(builder, missing, mean, value)).collect()
}
