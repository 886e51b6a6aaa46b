//! The pure functions of numbers.

use crate::{Scalar, Type};

/// A pure function of scalars and vectors, with the meaning of the GLSL builtin or operator of that name.
///
/// Unless a comment says otherwise it works component by component, and the operands and the result have one type.
/// The operands' scalar type chooses between the signed, unsigned, float and `bool` forms. Integers wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Neg,
    Add,
    Sub,
    Mul,
    /// Integers round towards zero.
    Div,
    /// The remainder with the sign of the divisor, for integers too.
    Mod,
    /// \[float vector or matrix, scalar\]
    Scale,

    /// Bitwise on integers and logical on `bool`, like the next three.
    Not,
    And,
    Or,
    Xor,
    /// The count has as many components as the value, and any integer type. Only its low bits count.
    ShiftLeft,
    ShiftRight,

    /// Gives `bool`s, like the next seven. Of the comparisons only `NotEqual` holds for a NaN.
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    IsNan,
    IsInf,
    /// \[`bool` vector\] to one `bool`.
    Any,
    All,
    /// \[condition, if true, if false\]: scalars or vectors, with a condition for each component.
    Select,

    Abs,
    Sign,
    Min,
    Max,
    Clamp,
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundEven,
    Fract,
    /// What `modf` returns: the part that `Trunc` cuts off.
    Fractional,
    Mix,
    Step,
    SmoothStep,
    Fma,
    /// What `frexp` returns.
    Significand,
    /// What `frexp` stores: 32-bit signed integers.
    Exponent,
    /// \[floats, signed integers\]
    Ldexp,

    Radians,
    Degrees,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    /// \[y, x\]
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Pow,
    Exp,
    Log,
    Exp2,
    Log2,
    Sqrt,
    InverseSqrt,

    /// Gives a scalar, like the next two. Like the other geometric functions it takes scalars as well as vectors.
    Dot,
    Length,
    Distance,
    Cross,
    Normalize,
    FaceForward,
    Reflect,
    /// \[incident, normal, scalar ratio\]
    Refract,

    /// \[matrix, matrix\], \[matrix, vector\] or \[vector, matrix\]: the product of linear algebra.
    MatrixProduct,
    /// \[column, row\] to a matrix.
    OuterProduct,
    /// \[matrix\], like the next two.
    Transpose,
    Determinant,
    Inverse,

    /// 1 where the unsigned sum overflows, else 0.
    Carry,
    /// 1 where the unsigned difference is negative, else 0.
    Borrow,
    /// The upper half of the double-width product.
    MulHigh,
    /// \[value, scalar offset, scalar count\]
    BitfieldExtract,
    /// \[base, insert, scalar offset, scalar count\]
    BitfieldInsert,
    BitReverse,
    /// Gives signed integers of the operand's width, like the next two.
    BitCount,
    FindLsb,
    FindMsb,

    /// \[float vector\] to a `uint`, like the next four.
    PackUnorm4x8,
    PackSnorm4x8,
    PackUnorm2x16,
    PackSnorm2x16,
    PackHalf2x16,
    /// \[`uint`\] to a float vector, like the next four.
    UnpackUnorm4x8,
    UnpackSnorm4x8,
    UnpackUnorm2x16,
    UnpackSnorm2x16,
    UnpackHalf2x16,
}

impl Math {
    /// The type of the result, from those of the first and the last operand.
    pub fn result_type(self, first: Type, last: Type) -> Type {
        use Math::*;
        let shape = first.shape();
        match self {
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | IsNan | IsInf => {
                first.with_scalar(Scalar::Bool)
            }
            Any | All | Dot | Length | Distance | Determinant => Type::scalar(shape.scalar),
            Select => last,
            Exponent => first.with_scalar(Scalar::I32),
            BitCount | FindLsb | FindMsb => first.with_scalar(shape.scalar.signed()),
            MatrixProduct if shape.is_matrix() => Type::matrix(shape.scalar, last.shape().columns, shape.rows),
            MatrixProduct => Type::vector(shape.scalar, last.shape().columns),
            OuterProduct => Type::matrix(shape.scalar, last.shape().rows, shape.rows),
            Transpose => Type::matrix(shape.scalar, shape.rows, shape.columns),
            PackUnorm4x8 | PackSnorm4x8 | PackUnorm2x16 | PackSnorm2x16 | PackHalf2x16 => Type::U32,
            UnpackUnorm4x8 | UnpackSnorm4x8 => Type::vector(Scalar::F32, 4),
            UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackHalf2x16 => Type::vector(Scalar::F32, 2),
            _ => first,
        }
    }
}
