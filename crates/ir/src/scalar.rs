//! The scalar types.

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

/// A [`Scalar`] without its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

impl Scalar {
    /// Every scalar, so that `ALL[scalar as usize]` is `scalar`.
    pub const ALL: [Scalar; 12] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
    };

    /// The scalar of this kind and width, if there is one.
    pub fn new(kind: ScalarKind, bits: u32) -> Option<Scalar> {
        Scalar::ALL.into_iter().find(|scalar| scalar.kind() == kind && scalar.bits() == bits)
    }

    /// What it is, apart from its width.
    pub const fn kind(self) -> ScalarKind {
        match self {
            Scalar::Bool => ScalarKind::Bool,
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => ScalarKind::Signed,
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => ScalarKind::Unsigned,
            Scalar::F16 | Scalar::F32 | Scalar::F64 => ScalarKind::Float,
        }
    }

    /// The width in memory. A `bool` is stored as a 32-bit integer.
    pub const fn bits(self) -> u32 {
        match self {
            Scalar::I8 | Scalar::U8 => 8,
            Scalar::I16 | Scalar::U16 | Scalar::F16 => 16,
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => 32,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 64,
        }
    }

    /// The size in memory.
    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    /// Whether it is `F16`, `F32` or `F64`.
    pub const fn is_float(self) -> bool {
        matches!(self.kind(), ScalarKind::Float)
    }

    /// Whether it is a signed integer. A float is not.
    pub const fn is_signed(self) -> bool {
        matches!(self.kind(), ScalarKind::Signed)
    }

    /// Whether it is a signed or unsigned integer. A `bool` is not.
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), ScalarKind::Signed | ScalarKind::Unsigned)
    }

    /// The unsigned integer of the same width.
    pub const fn unsigned(self) -> Scalar {
        match self.bits() {
            8 => Scalar::U8,
            16 => Scalar::U16,
            32 => Scalar::U32,
            _ => Scalar::U64,
        }
    }

    /// The signed integer of the same width.
    pub const fn signed(self) -> Scalar {
        match self.bits() {
            8 => Scalar::I8,
            16 => Scalar::I16,
            32 => Scalar::I32,
            _ => Scalar::I64,
        }
    }

    /// The name that GLSL, reflection and the IR's text form use.
    pub const fn name(self) -> &'static str {
        self.spelling().0
    }

    /// What stands before `vec`, `mat` and `image` in the name of a type of this scalar.
    pub const fn prefix(self) -> &'static str {
        self.spelling().1
    }

    const fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Scalar::Bool => ("bool", "b"),
            Scalar::I8 => ("int8_t", "i8"),
            Scalar::U8 => ("uint8_t", "u8"),
            Scalar::I16 => ("int16_t", "i16"),
            Scalar::U16 => ("uint16_t", "u16"),
            Scalar::I32 => ("int", "i"),
            Scalar::U32 => ("uint", "u"),
            Scalar::I64 => ("int64_t", "i64"),
            Scalar::U64 => ("uint64_t", "u64"),
            Scalar::F16 => ("float16_t", "f16"),
            Scalar::F32 => ("float", ""),
            Scalar::F64 => ("double", "d"),
        }
    }
}
