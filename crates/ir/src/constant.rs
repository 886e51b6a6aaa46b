//! Constants: making them, and reading them back.

use half::f16;
use smallvec::SmallVec;

use crate::{Module, Op, Scalar, ScalarKind, Span, Type, TypeKind, Value, Values};

/// The bits of a scalar, extended with zeros. Two halves, so that an [`Op`] needs only 4-byte alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits([u32; 2]);

impl Bits {
    /// Splits the bits into their halves.
    pub fn new(bits: u64) -> Bits {
        Bits([bits as u32, (bits >> 32) as u32])
    }

    /// Joins the halves again.
    pub fn get(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1]) << 32
    }
}

/// A scalar's value, at the widest type of its kind.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
}

/// `f16::from_f64` rounds twice. Rounding to an odd float first keeps what the second rounding needs to know.
fn nearest_half(value: f64) -> f16 {
    let narrow = value as f32;
    if f64::from(narrow) == value || !narrow.is_finite() {
        return f16::from_f32(narrow);
    }
    let truncated = narrow.to_bits() - u32::from(f64::from(narrow).abs() > value.abs());
    f16::from_f32(f32::from_bits(truncated | 1))
}

impl Number {
    /// The number that these bits stand for in a `scalar`.
    pub fn from_bits(scalar: Scalar, bits: u64) -> Number {
        let unused = 64 - scalar.bits();
        match scalar {
            Scalar::Bool => Number::Bool(bits != 0),
            Scalar::F16 => Number::Float(f16::from_bits(bits as u16).to_f64()),
            Scalar::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Scalar::F64 => Number::Float(f64::from_bits(bits)),
            _ if scalar.is_signed() => Number::Signed((bits << unused) as i64 >> unused),
            _ => Number::Unsigned(bits),
        }
    }

    /// The bits of this number converted to `scalar`, as [`Op::Convert`] does it.
    pub fn to_bits(self, scalar: Scalar) -> u64 {
        match (scalar, self) {
            (Scalar::Bool, _) => u64::from(self.as_f64() != 0.0),
            (Scalar::F16, _) => nearest_half(self.as_f64()).to_bits().into(),
            // A 64-bit integer would round twice on the way through a double.
            (Scalar::F32, Number::Signed(value)) => (value as f32).to_bits().into(),
            (Scalar::F32, Number::Unsigned(value)) => (value as f32).to_bits().into(),
            (Scalar::F32, _) => (self.as_f64() as f32).to_bits().into(),
            (Scalar::F64, _) => self.as_f64().to_bits(),
            (Scalar::U64, Number::Float(value)) if value >= 0.0 => value as u64,
            _ => self.as_i64() as u64 & u64::MAX >> (64 - scalar.bits()),
        }
    }

    /// Whether it is of the right kind for `scalar`, and within its range.
    pub fn fits(self, scalar: Scalar) -> bool {
        let integer = match self {
            Number::Signed(value) => Some(i128::from(value)),
            Number::Unsigned(value) => Some(i128::from(value)),
            Number::Bool(_) | Number::Float(_) => None,
        };
        let (bits, span) = (self.to_bits(scalar), 1_i128 << scalar.bits());
        match scalar.kind() {
            ScalarKind::Bool => matches!(self, Number::Bool(_)) || matches!(integer, Some(0 | 1)),
            ScalarKind::Signed => integer.is_some_and(|value| (-span / 2..span / 2).contains(&value)),
            ScalarKind::Unsigned => integer.is_some_and(|value| (0..span).contains(&value)),
            ScalarKind::Float => {
                let overflows = self.as_f64().is_finite() && Number::from_bits(scalar, bits).as_f64().is_infinite();
                !matches!(self, Number::Bool(_)) && !overflows
            }
        }
    }

    /// An unsigned number wraps, and a float truncates and saturates.
    pub fn as_i64(self) -> i64 {
        match self {
            Number::Bool(value) => value.into(),
            Number::Signed(value) => value,
            Number::Unsigned(value) => value as i64,
            Number::Float(value) => value as i64,
        }
    }

    /// The nearest double. `true` is 1.
    pub fn as_f64(self) -> f64 {
        match self {
            Number::Bool(value) => u8::from(value).into(),
            Number::Signed(value) => value as f64,
            Number::Unsigned(value) => value as f64,
            Number::Float(value) => value,
        }
    }
}

macro_rules! number_from {
    ($($source:ty => $variant:ident,)*) => {$(
        impl From<$source> for Number {
            fn from(value: $source) -> Number {
                Number::$variant(value.into())
            }
        }
    )*};
}

number_from! { bool => Bool, i32 => Signed, i64 => Signed, u32 => Unsigned, u64 => Unsigned, f32 => Float, f64 => Float, }

impl Module {
    /// The scalar constant with these bits, of which those beyond its width must be zero.
    pub fn literal(&mut self, scalar: Scalar, bits: u64) -> Value {
        if let Some(&value) = self.literals.get(&(scalar, bits)) {
            return value;
        }
        let value = self.add_value(Op::Literal(Bits::new(bits)), Type::scalar(scalar), &[], Span::NONE);
        self.literals.insert((scalar, bits), value);
        value
    }

    /// The constant of a numeric type with `number`, converted, in every component.
    pub fn constant(&mut self, ty: Type, number: impl Into<Number>) -> Value {
        let shape = ty.shape();
        let mut value = self.literal(shape.scalar, number.into().to_bits(shape.scalar));
        if !shape.is_scalar() {
            value = self.composite(shape.column(), &Values::from_elem(value, shape.rows as usize));
        }
        if shape.is_matrix() {
            value = self.composite(ty, &Values::from_elem(value, shape.columns as usize));
        }
        value
    }

    /// The constant made of `parts`, which are constants: one for each component, column, element or member.
    pub fn composite(&mut self, ty: Type, parts: &[Value]) -> Value {
        let key = (ty, SmallVec::from_slice(parts));
        if let Some(&value) = self.composites.get(&key) {
            return value;
        }
        let value = self.add_value(if parts.is_empty() { Op::Zero } else { Op::Composite }, ty, parts, Span::NONE);
        self.composites.insert(key, value);
        value
    }

    /// The constant of any type whose bits are all zero.
    pub fn zero(&mut self, ty: Type) -> Value {
        match self.types.kind(ty) {
            TypeKind::Numeric(_) => self.constant(ty, 0),
            _ => self.composite(ty, &[]),
        }
    }

    /// See [`Op::is_constant`].
    pub fn is_constant(&self, value: Value) -> bool {
        self[value].op.is_constant()
    }

    /// Whether a constant is too long to write out at each of its uses.
    pub fn is_long_constant(&self, value: Value) -> bool {
        const MAX_PARTS: usize = 64;
        fn room_after(module: &Module, constant: Value, room: usize) -> Option<usize> {
            let parts = module.operands(constant);
            parts.iter().try_fold(room.checked_sub(parts.len())?, |room, &part| room_after(module, part, room))
        }
        self[value].op == Op::Composite && room_after(self, value, MAX_PARTS).is_none()
    }

    /// The default of a specialization constant. Any other value is its own.
    pub fn default_of(&self, value: Value) -> Value {
        if self[value].op == Op::SpecConstant { self.operands(value)[0] } else { value }
    }

    /// The value of a scalar constant.
    pub fn number(&self, value: Value) -> Option<Number> {
        let Op::Literal(bits) = self[value].op else { return None };
        Some(Number::from_bits(self[value].ty.shape().scalar, bits.get()))
    }

    /// The value of a scalar integer constant.
    pub fn integer(&self, value: Value) -> Option<i64> {
        let number = self.number(value)?;
        let kind = self[value].ty.shape().scalar.kind();
        matches!(kind, ScalarKind::Signed | ScalarKind::Unsigned).then(|| number.as_i64())
    }
}
