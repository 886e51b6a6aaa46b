//! Finds, reads and writes the texels of an image, in either form.

use smallvec::smallvec;
use texelc_ir::expand::{pack, packed_type, saturate, scale, unpack_unscaled};
use texelc_ir::kernel::{ImageForm, Kernel, KernelOp};
use texelc_ir::{Builder, Encoding, Format, Global, ImageType, Math, Memory, Op, Scalar, Type, Value, Values};

use super::build::{Place, add, always, and, argument, multiply, named, or_zero, select, step, uint};
use crate::structure::count_up;

/// What stands for an image.
#[derive(Clone, Copy)]
pub struct Image {
    pub ty: ImageType,
    pub form: ImageForm,
    /// The native image, or the memory.
    pub data: Global,
    /// The hidden argument with its extent, unless a native image is asked for it.
    pub extent: Option<Global>,
    pub mipmapped: bool,
}

/// One level of an image. All are `uint`s.
#[derive(Clone)]
pub struct Level {
    /// Along each axis of a texel's coordinate.
    pub size: Values,
    /// The texels in the levels before it.
    start: Value,
}

/// A texel that may be out of range.
pub struct Texel {
    /// A `uint` for each axis.
    pub coordinates: Values,
    pub sample: Option<Value>,
    /// Whether it is in range.
    pub guard: Value,
}

impl Image {
    pub fn format(self) -> Option<Format> {
        match self.form {
            ImageForm::Native(format) => format,
            ImageForm::Buffer(format) => Some(format),
        }
    }

    /// How many axes shrink from level to level. One for layers or faces may follow them.
    pub fn spatial_axes(self) -> usize {
        self.ty.shape.axes() as usize - usize::from(self.ty.shape.is_cube())
    }

    /// The samples of a multisampled image, or else the levels.
    pub fn samples_or_levels(self, builder: &mut Builder) -> Value {
        match self.extent {
            Some(extent) if self.mipmapped || self.ty.shape.multisampled => {
                let extent = argument(builder, extent);
                builder.extract(extent, 3)
            }
            _ => uint(builder, 1),
        }
    }

    pub fn first_level(self, builder: &mut Builder) -> Level {
        let (extent, image) = (self.extent.map(|extent| argument(builder, extent)), builder.module[self.data].pointer);
        let along = |axis: u32| match extent {
            Some(extent) => builder.extract(extent, axis),
            None => builder.push(Op::Kernel(KernelOp::ImageExtent(axis as u8)), Type::U32, &[image]),
        };
        let size = (0..self.ty.shape.texel_coordinates()).map(along).collect();
        Level { size, start: uint(builder, 0) }
    }

    /// The size of the level with the `uint` number `level`, whether the image has that level or not.
    pub fn size_at(self, builder: &mut Builder, level: Value) -> Values {
        let mut size = self.first_level(builder).size;
        if builder.module.integer(level) != Some(0) {
            for length in &mut size[..self.spatial_axes()] {
                let halved = builder.math(Math::ShiftRight, &[*length, level]);
                *length = builder.math_with(Math::Max, halved, 1);
            }
        }
        size
    }

    /// A level that the image has.
    pub fn level(self, builder: &mut Builder, level: Value) -> Level {
        if !self.mipmapped {
            return self.first_level(builder);
        }
        let zero = uint(builder, 0);
        let start = count_up(builder, level, &[zero], |builder, earlier, start| {
            let size = self.size_at(builder, earlier);
            let texels = size[1..].iter().fold(size[0], |texels, &length| multiply(builder, texels, length));
            smallvec![add(builder, start[0], texels)]
        })[0];
        Level { size: self.size_at(builder, level), start: named(builder, "level_start", start) }
    }

    /// The texel at a signed coordinate, and sample. Read as unsigned, what is negative is too large.
    pub fn texel(self, builder: &mut Builder, level: &Level, coordinate: Value, sample: Option<Value>) -> Texel {
        let unsigned = builder.convert(coordinate, Scalar::U32);
        let coordinates = builder.parts(unsigned);
        let sample = sample.map(|sample| builder.convert(sample, Scalar::U32));
        let sample_bound = sample.map(|sample| (sample, self.samples_or_levels(builder)));
        let mut guard = always(builder);
        for (position, end) in coordinates.iter().copied().zip(level.size.iter().copied()).chain(sample_bound) {
            let inside = builder.math(Math::Less, &[position, end]);
            guard = and(builder, guard, inside);
        }
        Texel { coordinates, sample, guard: named(builder, "inside", guard) }
    }

    /// Where a texel of the buffer form lies.
    pub fn place(self, builder: &mut Builder, level: &Level, texel: &Texel, format: Format, access: Memory) -> Place {
        let mut digits: Vec<_> = texel.coordinates.iter().copied().zip(level.size.iter().copied()).rev().collect();
        digits.extend(texel.sample.map(|sample| (sample, self.samples_or_levels(builder))));
        let within_level = digits[1..].iter().fold(digits[0].0, |outer, &(position, length)| {
            let start = multiply(builder, outer, length);
            add(builder, start, position)
        });
        let (texels, zero) = (add(builder, level.start, within_level), uint(builder, 0));
        let index = step(builder, zero, texels, packed_type(format).shape().rows);
        let access = access.union(builder.module[self.data].qualifiers.memory);
        Place { memory: self.data, index, guard: texel.guard, access, alignment: Kernel::ALIGNMENT }
    }

    /// Four components. Out of range they are those of a texel of zero bytes.
    pub fn read(self, builder: &mut Builder, level: &Level, texel: &Texel, access: Memory) -> Value {
        let channels = self.read_unscaled(builder, level, texel, access);
        self.complete(builder, channels)
    }

    /// Only the channels that the format has, in proportion to their values: all that a filter needs to mix.
    pub fn read_unscaled(self, builder: &mut Builder, level: &Level, texel: &Texel, access: Memory) -> Value {
        match self.form {
            ImageForm::Buffer(format) => {
                let packed = self.place(builder, level, texel, format, access).load(builder, packed_type(format));
                named(builder, "bits", packed);
                unpack_unscaled(builder, packed, format)
            }
            ImageForm::Native(format) => {
                let ty = Type::vector(self.ty.texel, 4);
                let read = |builder: &mut Builder| self.native(builder, KernelOp::ReadImage, ty, texel, None);
                let all = or_zero(builder, texel.guard, ty, read);
                match format {
                    Some(format) => builder.truncate(all, format.channels()),
                    None => self.with_alpha(builder, all),
                }
            }
        }
    }

    /// The four components for what [`Image::read_unscaled`] gave.
    pub fn complete(self, builder: &mut Builder, unscaled: Value) -> Value {
        let channels = match self.form {
            ImageForm::Buffer(format) => scale(builder, unscaled, format),
            ImageForm::Native(_) => unscaled,
        };
        let count = builder.ty(channels).shape().rows as usize;
        let mut parts: Values = smallvec![channels];
        parts.extend(
            [0, 0, 0, 1][count..].iter().map(|&missing| builder.constant(Type::scalar(self.ty.texel), missing)),
        );
        builder.construct(Type::vector(self.ty.texel, 4), &parts)
    }

    /// Makes alpha 1 if a native image turns out to have none, also out of range and where PoCL reads 0.
    fn with_alpha(self, builder: &mut Builder, all: Value) -> Value {
        let has_alpha =
            builder.push(Op::Kernel(KernelOp::ImageHasAlpha), Type::BOOL, &[builder.module[self.data].pointer]);
        let (read, one) = (builder.extract(all, 3), builder.constant(Type::scalar(self.ty.texel), 1));
        let alpha = select(builder, has_alpha, read, one);
        builder.push(Op::Insert(3), builder.ty(all), &[all, alpha])
    }

    /// Stores four components.
    pub fn write(self, builder: &mut Builder, level: &Level, texel: &Texel, access: Memory, mut value: Value) {
        if let ImageForm::Buffer(format) = self.form {
            let channels = builder.truncate(value, format.channels());
            let packed = pack(builder, channels, format);
            named(builder, "bits", packed);
            self.place(builder, level, texel, format, access).store(builder, packed);
            return;
        }
        value = self.format().map_or(value, |format| storable(builder, value, format));
        builder.if_then(texel.guard, |builder| {
            self.native(builder, KernelOp::WriteImage, Type::VOID, texel, Some(value));
        });
    }

    fn native(self, builder: &mut Builder, op: KernelOp, ty: Type, texel: &Texel, value: Option<Value>) -> Value {
        let mut coordinates = texel.coordinates.clone();
        if coordinates.len() == 3 {
            coordinates.push(uint(builder, 0));
        }
        let unsigned = builder.construct(Type::vector(Scalar::U32, coordinates.len() as u32), &coordinates);
        let mut operands: Values = smallvec![builder.module[self.data].pointer, builder.convert(unsigned, Scalar::I32)];
        operands.extend(value);
        builder.push(Op::Kernel(op), ty, &operands)
    }
}

/// The nearest values that `format` holds. Left to round, NVIDIA's driver truncates halves and misses near ties.
fn storable(builder: &mut Builder, mut value: Value, format: Format) -> Value {
    let (encoding, bits) = (format.info().encoding, format.info().bits[0]);
    let steps = match encoding {
        Encoding::Float if bits == 16 => {
            let halves = builder.convert(value, Scalar::F16);
            return builder.convert(halves, Scalar::F32);
        }
        Encoding::Unorm => (1 << bits) - 1,
        Encoding::Snorm => {
            // Below -1, OpenCL stores the least integer, which GLSL never does.
            let [low, zero, high] = [-1, 0, 1].map(|number| builder.constant_like(value, number));
            let (nan, clamped) = (builder.math(Math::IsNan, &[value]), saturate(builder, value, low, high));
            value = builder.math(Math::Select, &[nan, zero, clamped]);
            (1 << (bits - 1)) - 1
        }
        _ => return value,
    };
    let scaled = builder.math_with(Math::Mul, value, steps);
    let code = builder.math(Math::RoundEven, &[scaled]);
    builder.math_with(Math::Mul, code, 1.0 / f64::from(steps))
}
