//! Counting and finding bits in 64-bit integers, which SPIR-V does only in 32.

use spirv::{GlslStd450Op as Glsl, Op};
use texelc_ir::{Math, Scalar, Type};

use crate::emitter::Emitter;
use crate::section::Id;

impl Emitter<'_> {
    /// `BitCount`, `FindLsb` or `FindMsb`, from the same on each half of `value`.
    pub fn scan_halves(&mut self, op: Math, mut value: Id, ty: Type) -> Id {
        let (half, wide_id) = (ty.with_scalar(Scalar::I32), self.ty(ty));
        let (half_id, half_width) = (self.ty(half), self.splat(half, 32));
        if op == Math::FindMsb && ty.shape().scalar.is_signed() {
            // In a negative number it is the highest zero that counts.
            let top = self.splat(half, 63);
            let sign = self.op(Op::ShiftRightArithmetic, wide_id, &[value, top]);
            value = self.op(Op::BitwiseXor, wide_id, &[value, sign]);
        }
        let shifted = self.op(Op::ShiftRightLogical, wide_id, &[value, half_width]);
        let halves = [value, shifted].map(|wide| self.convert(wide, ty, half));
        let result = if op == Math::BitCount {
            let counts = halves.map(|bits| self.op(Op::BitCount, half_id, &[bits]));
            self.op(Op::IAdd, half_id, &counts)
        } else {
            // "None" is -1: it survives the `or`, and loses to any position in this comparison.
            let (find, choose) =
                if op == Math::FindLsb { (Glsl::FindILsb, Glsl::UMin) } else { (Glsl::FindUMsb, Glsl::SMax) };
            let [low, high] = halves.map(|bits| self.glsl(find, half_id, &[bits]));
            let high = self.op(Op::BitwiseOr, half_id, &[high, half_width]);
            self.glsl(choose, half_id, &[low, high])
        };
        self.convert(result, half, op.result_type(ty, ty))
    }
}
