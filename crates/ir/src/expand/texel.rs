//! Packing channels into texels and back, for any row of the format table, by branch-free arithmetic.

use super::{precise, saturate};
use crate::{Builder, Encoding, Format, Math, Number, Scalar, ScalarKind, Type, Value, Values};

/// What a texel is in memory: its channels themselves if they have 32 bits or more, else one or two unsigned words.
pub fn packed_type(format: Format) -> Type {
    match Scalar::new(ScalarKind::Unsigned, format.texel_bytes() * 8) {
        Some(Scalar::U64) if !is_plain(format) => Type::vector(Scalar::U32, 2),
        Some(word) if !is_plain(format) => Type::scalar(word),
        _ => Type::vector(format.texel(), format.channels()),
    }
}

fn is_plain(format: Format) -> bool {
    format.info().bits[0] >= 32
}

/// Where one channel lies in its 32 bits.
#[derive(Clone, Copy)]
struct Field {
    offset: u32,
    bits: u32,
}

impl Field {
    fn mask(self) -> u32 {
        (1 << self.bits) - 1
    }

    fn signed_max(self) -> u32 {
        self.mask() >> 1
    }

    /// The bits after the point, if the field is a float without a sign.
    fn mantissa(self) -> u32 {
        self.bits - 5
    }
}

/// Builds code that works on all the channels of one format at once.
struct Channels<'b, 'm> {
    builder: &'b mut Builder<'m>,
    format: Format,
}

/// The channels that `format` has, from a value of its [`packed_type`].
pub fn unpack(builder: &mut Builder, packed: Value, format: Format) -> Value {
    let unscaled = unpack_unscaled(builder, packed, format);
    scale(builder, unscaled, format)
}

/// Like [`unpack`], but a normalised channel is its integer, as a float. A filter can mix those and [`scale`] once.
pub fn unpack_unscaled(builder: &mut Builder, packed: Value, format: Format) -> Value {
    if is_plain(format) {
        return packed;
    }
    let mut channels = Channels { builder, format };
    let words = channels.word_of_each(packed);
    match format.info().encoding {
        Encoding::Uint => channels.unsigned_fields(words),
        Encoding::Int => channels.signed_fields(words),
        Encoding::Unorm => {
            let fields = channels.unsigned_fields(words);
            // CPUs convert signed integers faster.
            let signed = builder.convert(fields, Scalar::I32);
            builder.convert(signed, Scalar::F32)
        }
        Encoding::Snorm => {
            let fields = channels.signed_fields(words);
            let symmetric = channels.with(Math::Max, fields, |field| -(field.signed_max() as i32));
            builder.convert(symmetric, Scalar::F32)
        }
        Encoding::Float => {
            let fields = channels.unsigned_fields(words);
            // A float without a sign is a half with its low bits cut off.
            let aligned = channels.shift(Math::ShiftLeft, fields, |field| 15u32.saturating_sub(field.bits));
            let bits = builder.convert(aligned, Scalar::U16);
            let halves = builder.bitcast(bits, builder.ty(bits).with_scalar(Scalar::F16));
            builder.convert(halves, Scalar::F32)
        }
    }
}

/// The channels that the result of [`unpack_unscaled`] stands for.
pub fn scale(builder: &mut Builder, unscaled: Value, format: Format) -> Value {
    let mut channels = Channels { builder, format };
    match format.info().encoding {
        Encoding::Unorm => channels.divide(unscaled, Field::mask),
        Encoding::Snorm => channels.divide(unscaled, Field::signed_max),
        Encoding::Float | Encoding::Int | Encoding::Uint => unscaled,
    }
}

/// A value of `format`'s [`packed_type`], from the channels that it has. They round to nearest and saturate.
pub fn pack(builder: &mut Builder, values: Value, format: Format) -> Value {
    if is_plain(format) {
        return values;
    }
    let words = builder.ty(values).with_scalar(Scalar::U32);
    let mut channels = Channels { builder, format };
    let fields = match format.info().encoding {
        Encoding::Uint => channels.with(Math::Min, values, Field::mask),
        Encoding::Int => {
            let raised = channels.with(Math::Max, values, |field| !field.signed_max() as i32);
            let clamped = channels.with(Math::Min, raised, Field::signed_max);
            channels.low_bits(clamped)
        }
        Encoding::Unorm => channels.quantize(values, 0, Field::mask),
        Encoding::Snorm => {
            let (nan, zero) =
                (channels.builder.math(Math::IsNan, &[values]), channels.builder.constant_like(values, 0));
            let numbers = channels.builder.math(Math::Select, &[nan, zero, values]);
            channels.quantize(numbers, -1, Field::signed_max)
        }
        Encoding::Float if format.info().bits[0] == 16 => {
            let halves = channels.builder.convert(values, Scalar::F16);
            let bits = channels.builder.bitcast(halves, words.with_scalar(Scalar::U16));
            channels.builder.convert(bits, Scalar::U32)
        }
        Encoding::Float => channels.unsigned_floats(values),
    };
    channels.join(fields)
}

impl Channels<'_, '_> {
    fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        let place = |end: &mut u32, &bits| Some(Field { offset: std::mem::replace(end, *end + bits) % 32, bits });
        self.format.info().bits.iter().scan(0, place)
    }

    /// The constant of `like`'s type with a number for each channel.
    fn constant<N: Into<Number>>(&mut self, like: Value, number: impl Fn(Field) -> N) -> Value {
        let ty = self.builder.ty(like);
        let scalar = Type::scalar(ty.shape().scalar);
        let parts: Values = self.fields().map(|field| self.builder.constant(scalar, number(field))).collect();
        self.builder.construct(ty, &parts)
    }

    fn with<N: Into<Number>>(&mut self, op: Math, x: Value, number: impl Fn(Field) -> N) -> Value {
        let constant = self.constant(x, number);
        self.builder.math(op, &[x, constant])
    }

    fn shift(&mut self, op: Math, x: Value, count: impl Fn(Field) -> u32) -> Value {
        if self.fields().all(|field| count(field) == 0) { x } else { self.with(op, x, count) }
    }

    fn low_bits(&mut self, x: Value) -> Value {
        let bits = self.builder.bitcast(x, self.builder.ty(x).with_scalar(Scalar::U32));
        self.with(Math::And, bits, Field::mask)
    }

    /// For each channel, the 32 bits that hold it.
    fn word_of_each(&mut self, packed: Value) -> Value {
        if self.builder.ty(packed).is_vector() {
            return self.builder.swizzle(packed, &[0, 0, 1, 1]);
        }
        let word = self.builder.convert(packed, Scalar::U32);
        self.builder.splat(word, self.format.channels())
    }

    fn unsigned_fields(&mut self, words: Value) -> Value {
        let low = self.shift(Math::ShiftRight, words, |field| field.offset);
        if self.format.channels() == 1 { low } else { self.low_bits(low) }
    }

    fn signed_fields(&mut self, words: Value) -> Value {
        let top = self.shift(Math::ShiftLeft, words, |field| 32 - field.offset - field.bits);
        let signed = self.builder.convert(top, Scalar::I32);
        self.shift(Math::ShiftRight, signed, |field| 32 - field.bits)
    }

    /// The correctly rounded quotients, without a division: the reciprocal is split into two floats.
    fn divide(&mut self, x: Value, divisor: fn(Field) -> u32) -> Value {
        let reciprocal = |field| f64::from(divisor(field)).recip();
        let high = self.constant(x, reciprocal);
        let correction = self.with(Math::Mul, x, |field| reciprocal(field) - f64::from(reciprocal(field) as f32));
        precise(self.builder, Math::Fma, &[x, high, correction])
    }

    /// Clamps to `low..=1`, scales and rounds. Adding 1.5 * 2^23 leaves the nearest integer in a float's low bits.
    fn quantize(&mut self, x: Value, low: i32, scale: fn(Field) -> u32) -> Value {
        let [low, one, rounder] = [low, 1, 3 << 22].map(|number| self.builder.constant_like(x, number));
        let (clamped, scale) = (saturate(self.builder, x, low, one), self.constant(x, scale));
        let scaled = precise(self.builder, Math::Mul, &[clamped, scale]);
        let rounded = precise(self.builder, Math::Add, &[scaled, rounder]);
        self.low_bits(rounded)
    }

    /// Floats with five bits of exponent and no sign. Finite values saturate; infinity and NaN stay.
    fn unsigned_floats(&mut self, x: Value) -> Value {
        let words = self.builder.ty(x).with_scalar(Scalar::U32);
        let zero = self.builder.constant_like(x, 0);
        let largest = self.constant(x, |field| 65536 - (32768 >> field.mantissa()));
        let clamped = saturate(self.builder, x, zero, largest);

        // Adding the power of two whose ulp is that of the result rounds to it, subnormal or not.
        let bits = self.builder.bitcast(clamped, words);
        let exponent = self.builder.math_with(Math::And, bits, 0x7f80_0000);
        let least_normal = f32::powi(2.0, -14).to_bits();
        let exponent = self.builder.math_with(Math::Max, exponent, least_normal);
        let rounder_bits = self.with(Math::Add, exponent, |field| (23 - field.mantissa()) << 23);
        let rounder = self.builder.bitcast(rounder_bits, self.builder.ty(x));
        let rounded = precise(self.builder, Math::Add, &[clamped, rounder]);
        let rounded_bits = self.builder.bitcast(rounded, words);
        let ulps = self.builder.math(Math::Sub, &[rounded_bits, rounder_bits]);
        let binades = self.builder.math_with(Math::Sub, exponent, least_normal);
        let binades = self.shift(Math::ShiftRight, binades, |field| 23 - field.mantissa());
        let finite = self.builder.math(Math::Add, &[binades, ulps]);

        let infinity = self.constant(finite, |field| 31 << field.mantissa());
        let nan = self.constant(finite, |field| 63 << (field.mantissa() - 1));
        let is_infinity = self.builder.math_with(Math::Equal, x, f32::INFINITY);
        let number = self.builder.math(Math::Select, &[is_infinity, infinity, finite]);
        let is_nan = self.builder.math(Math::IsNan, &[x]);
        self.builder.math(Math::Select, &[is_nan, nan, number])
    }

    fn join(&mut self, fields: Value) -> Value {
        let placed = self.shift(Math::ShiftLeft, fields, |field| field.offset);
        let (builder, packed) = (&mut *self.builder, packed_type(self.format));
        if packed.is_vector() {
            let halves = [builder.swizzle(placed, &[0, 2]), builder.swizzle(placed, &[1, 3])];
            return builder.math(Math::Or, &halves);
        }
        let parts = builder.parts(placed);
        let word = parts[1..].iter().fold(parts[0], |word, &part| builder.math(Math::Or, &[word, part]));
        builder.convert(word, packed.shape().scalar)
    }
}
