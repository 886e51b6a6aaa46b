//! The instruction for each function of numbers.

use spirv::{Decoration, GlslStd450Op as Glsl, Op};
use texelc_ir::{Math, Numeric, ScalarKind, Type, Value};

use crate::emitter::Emitter;
use crate::section::Id;

#[derive(Clone, Copy)]
enum Instruction {
    Core(Op),
    Extended(Glsl),
    /// The first operand is the result.
    Identity,
}

use Instruction::{Core, Extended, Identity};

impl Emitter<'_> {
    pub fn math(&mut self, op: Math, precise: bool, ty: Type, values: &[Value]) -> Id {
        let (first, last) = (self.module[values[0]].ty, self.module[values[values.len() - 1]].ty);
        let operands = self.ids_of(values);
        if matches!(op, Math::BitCount | Math::FindLsb | Math::FindMsb) && first.shape().scalar.bits() == 64 {
            return self.scan_halves(op, operands[0], first);
        }
        let instruction = select(op, first.shape(), last.shape());
        if let Some((second, member)) = paired_result(op, first, ty) {
            let members = [self.ty(first), self.ty(second)];
            let pair_type = self.unique_type(Op::TypeStruct, &members);
            let pair = self.write(instruction, pair_type, &operands);
            return self.op(Op::CompositeExtract, members[member], &[pair, member as u32]);
        }
        let result = self.ty(ty);
        let id = self.write(instruction, result, &operands);
        if precise && ty.shape().scalar.is_float() && may_contract(op) {
            self.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    #[inline]
    fn write(&mut self, instruction: Instruction, ty: Id, operands: &[Id]) -> Id {
        match instruction {
            Core(op) => self.op(op, ty, operands),
            Extended(op) => self.glsl(op, ty, operands),
            Identity => operands[0],
        }
    }
}

/// For an instruction that gives a struct of two results: the type of the second, and which of them `op` means.
fn paired_result(op: Math, operand: Type, result: Type) -> Option<(Type, usize)> {
    match op {
        Math::Fractional => Some((operand, 0)),
        Math::Significand => Some((Math::Exponent.result_type(operand, operand), 0)),
        Math::Exponent | Math::Carry | Math::Borrow | Math::MulHigh => Some((result, 1)),
        _ => None,
    }
}

fn may_contract(op: Math) -> bool {
    use Math::*;
    matches!(op, Neg | Add | Sub | Mul | Div | Mod | Scale | Fma | Dot | MatrixProduct | OuterProduct)
}

/// The instruction for `op` on operands of which these are the first and the last.
#[inline]
fn select(op: Math, first: Numeric, last: Numeric) -> Instruction {
    let kind = first.scalar.kind();
    let by_kind = |float, signed, unsigned| match kind {
        ScalarKind::Float => float,
        ScalarKind::Signed => signed,
        ScalarKind::Unsigned | ScalarKind::Bool => unsigned,
    };
    let core = |float, signed, unsigned| by_kind(Core(float), Core(signed), Core(unsigned));
    let extended = |float, signed, unsigned| by_kind(Extended(float), Extended(signed), Extended(unsigned));
    let by_sign = |signed, unsigned| if kind == ScalarKind::Signed { signed } else { unsigned };
    let logical = |logical, other| if kind == ScalarKind::Bool { Core(logical) } else { other };
    match op {
        Math::Neg => core(Op::FNegate, Op::SNegate, Op::SNegate),
        Math::Add => core(Op::FAdd, Op::IAdd, Op::IAdd),
        Math::Sub => core(Op::FSub, Op::ISub, Op::ISub),
        Math::Mul => core(Op::FMul, Op::IMul, Op::IMul),
        Math::Div => core(Op::FDiv, Op::SDiv, Op::UDiv),
        Math::Mod => core(Op::FMod, Op::SMod, Op::UMod),
        Math::Scale | Math::Dot if first.is_scalar() => Core(Op::FMul),
        Math::Scale if first.is_matrix() => Core(Op::MatrixTimesScalar),
        Math::Scale => Core(Op::VectorTimesScalar),

        Math::Not => logical(Op::LogicalNot, Core(Op::Not)),
        Math::And => logical(Op::LogicalAnd, Core(Op::BitwiseAnd)),
        Math::Or => logical(Op::LogicalOr, Core(Op::BitwiseOr)),
        Math::Xor => logical(Op::LogicalNotEqual, Core(Op::BitwiseXor)),
        Math::ShiftLeft => Core(Op::ShiftLeftLogical),
        Math::ShiftRight => by_sign(Core(Op::ShiftRightArithmetic), Core(Op::ShiftRightLogical)),

        Math::Equal => logical(Op::LogicalEqual, core(Op::FOrdEqual, Op::IEqual, Op::IEqual)),
        Math::NotEqual => logical(Op::LogicalNotEqual, core(Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual)),
        Math::Less => core(Op::FOrdLessThan, Op::SLessThan, Op::ULessThan),
        Math::LessEqual => core(Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual),
        Math::Greater => core(Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan),
        Math::GreaterEqual => core(Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual),
        Math::IsNan => Core(Op::IsNan),
        Math::IsInf => Core(Op::IsInf),
        Math::Any | Math::All if first.is_scalar() => Identity,
        Math::Any => Core(Op::Any),
        Math::All => Core(Op::All),
        Math::Select => Core(Op::Select),

        Math::Abs => by_kind(Extended(Glsl::FAbs), Extended(Glsl::SAbs), Identity),
        Math::Sign => extended(Glsl::FSign, Glsl::SSign, Glsl::SSign),
        Math::Min => extended(Glsl::FMin, Glsl::SMin, Glsl::UMin),
        Math::Max => extended(Glsl::FMax, Glsl::SMax, Glsl::UMax),
        Math::Clamp => extended(Glsl::FClamp, Glsl::SClamp, Glsl::UClamp),
        Math::Floor => Extended(Glsl::Floor),
        Math::Ceil => Extended(Glsl::Ceil),
        Math::Trunc => Extended(Glsl::Trunc),
        Math::Round => Extended(Glsl::Round),
        Math::RoundEven => Extended(Glsl::RoundEven),
        Math::Fract => Extended(Glsl::Fract),
        Math::Fractional => Extended(Glsl::ModfStruct),
        Math::Mix => Extended(Glsl::FMix),
        Math::Step => Extended(Glsl::Step),
        Math::SmoothStep => Extended(Glsl::SmoothStep),
        Math::Fma => Extended(Glsl::Fma),
        Math::Significand | Math::Exponent => Extended(Glsl::FrexpStruct),
        Math::Ldexp => Extended(Glsl::Ldexp),

        Math::Radians => Extended(Glsl::Radians),
        Math::Degrees => Extended(Glsl::Degrees),
        Math::Sin => Extended(Glsl::Sin),
        Math::Cos => Extended(Glsl::Cos),
        Math::Tan => Extended(Glsl::Tan),
        Math::Asin => Extended(Glsl::Asin),
        Math::Acos => Extended(Glsl::Acos),
        Math::Atan => Extended(Glsl::Atan),
        Math::Atan2 => Extended(Glsl::Atan2),
        Math::Sinh => Extended(Glsl::Sinh),
        Math::Cosh => Extended(Glsl::Cosh),
        Math::Tanh => Extended(Glsl::Tanh),
        Math::Asinh => Extended(Glsl::Asinh),
        Math::Acosh => Extended(Glsl::Acosh),
        Math::Atanh => Extended(Glsl::Atanh),
        Math::Pow => Extended(Glsl::Pow),
        Math::Exp => Extended(Glsl::Exp),
        Math::Log => Extended(Glsl::Log),
        Math::Exp2 => Extended(Glsl::Exp2),
        Math::Log2 => Extended(Glsl::Log2),
        Math::Sqrt => Extended(Glsl::Sqrt),
        Math::InverseSqrt => Extended(Glsl::InverseSqrt),

        Math::Dot => Core(Op::Dot),
        Math::Length => Extended(Glsl::Length),
        Math::Distance => Extended(Glsl::Distance),
        Math::Cross => Extended(Glsl::Cross),
        Math::Normalize => Extended(Glsl::Normalize),
        Math::FaceForward => Extended(Glsl::FaceForward),
        Math::Reflect => Extended(Glsl::Reflect),
        Math::Refract => Extended(Glsl::Refract),

        Math::MatrixProduct if !first.is_matrix() => Core(Op::VectorTimesMatrix),
        Math::MatrixProduct if !last.is_matrix() => Core(Op::MatrixTimesVector),
        Math::MatrixProduct => Core(Op::MatrixTimesMatrix),
        Math::OuterProduct => Core(Op::OuterProduct),
        Math::Transpose => Core(Op::Transpose),
        Math::Determinant => Extended(Glsl::Determinant),
        Math::Inverse => Extended(Glsl::MatrixInverse),

        Math::Carry => Core(Op::IAddCarry),
        Math::Borrow => Core(Op::ISubBorrow),
        Math::MulHigh => by_sign(Core(Op::SMulExtended), Core(Op::UMulExtended)),
        Math::BitfieldExtract => by_sign(Core(Op::BitFieldSExtract), Core(Op::BitFieldUExtract)),
        Math::BitfieldInsert => Core(Op::BitFieldInsert),
        Math::BitReverse => Core(Op::BitReverse),
        Math::BitCount => Core(Op::BitCount),
        Math::FindLsb => Extended(Glsl::FindILsb),
        Math::FindMsb => by_sign(Extended(Glsl::FindSMsb), Extended(Glsl::FindUMsb)),

        Math::PackUnorm4x8 => Extended(Glsl::PackUnorm4x8),
        Math::PackSnorm4x8 => Extended(Glsl::PackSnorm4x8),
        Math::PackUnorm2x16 => Extended(Glsl::PackUnorm2x16),
        Math::PackSnorm2x16 => Extended(Glsl::PackSnorm2x16),
        Math::PackHalf2x16 => Extended(Glsl::PackHalf2x16),
        Math::UnpackUnorm4x8 => Extended(Glsl::UnpackUnorm4x8),
        Math::UnpackSnorm4x8 => Extended(Glsl::UnpackSnorm4x8),
        Math::UnpackUnorm2x16 => Extended(Glsl::UnpackUnorm2x16),
        Math::UnpackSnorm2x16 => Extended(Glsl::UnpackSnorm2x16),
        Math::UnpackHalf2x16 => Extended(Glsl::UnpackHalf2x16),
    }
}
