//! Conversions between scalar types, and reinterpretation of bits.

use spirv::Op;
use texelc_ir::ScalarKind::{Bool, Float, Signed, Unsigned};
use texelc_ir::Type;

use crate::Version;
use crate::emitter::Emitter;
use crate::section::Id;

impl Emitter<'_> {
    /// Converts a scalar or a vector.
    pub fn convert(&mut self, value: Id, from: Type, to: Type) -> Id {
        let result = self.ty(to);
        let op = match (from.shape().scalar.kind(), to.shape().scalar.kind()) {
            _ if from == to => return value,
            (Bool, _) => {
                let (one, zero) = (self.splat(to, 1), self.splat(to, 0));
                return self.op(Op::Select, result, &[value, one, zero]);
            }
            (kind, Bool) => {
                let zero = self.splat(from, 0);
                return self.op(if kind == Float { Op::FUnordNotEqual } else { Op::INotEqual }, result, &[value, zero]);
            }
            (Signed | Unsigned, Signed | Unsigned) => return self.convert_integer(value, from, to),
            (Float, Float) => Op::FConvert,
            (Float, Signed) => Op::ConvertFToS,
            (Float, Unsigned) => Op::ConvertFToU,
            (Signed, Float) => Op::ConvertSToF,
            (Unsigned, Float) => Op::ConvertUToF,
        };
        self.op(op, result, &[value])
    }

    fn convert_integer(&mut self, value: Id, from: Type, to: Type) -> Id {
        let (source, target) = (from.shape().scalar, to.shape().scalar);
        if source.bits() == target.bits() {
            return self.bitcast(value, from, to);
        }
        let result = self.ty(to);
        // `OpSpecConstantOp` takes `UConvert` only from 1.4.
        let lacks_unsigned = self.constants.specializing && !self.has(Version::V1_4);
        if source.is_signed() || target.bits() < source.bits() && (target.is_signed() || lacks_unsigned) {
            return self.op(Op::SConvert, result, &[value]);
        }
        if lacks_unsigned {
            let extended = self.op(Op::SConvert, result, &[value]);
            let mask = self.splat(to, (1u64 << source.bits()) - 1);
            return self.op(Op::BitwiseAnd, result, &[extended, mask]);
        }
        let unsigned = to.with_scalar(target.unsigned());
        let unsigned_id = self.ty(unsigned);
        let extended = self.op(Op::UConvert, unsigned_id, &[value]);
        self.bitcast(extended, unsigned, to)
    }

    pub fn bitcast(&mut self, value: Id, from: Type, to: Type) -> Id {
        let result = self.ty(to);
        let integers = |ty: Type| ty.numeric().filter(|shape| shape.scalar.is_integer()).map(|shape| shape.rows);
        match (from.numeric(), to.numeric()) {
            _ if from == to => value,
            (None, _) if to == Type::U64 => self.op(Op::ConvertPtrToU, result, &[value]),
            (_, None) if from == Type::U64 => self.op(Op::ConvertUToPtr, result, &[value]),
            // `OpSpecConstantOp` takes no `Bitcast`, but an addition may change the sign of its type.
            _ if self.constants.specializing && integers(from).is_some() && integers(from) == integers(to) => {
                let zero = self.splat(to, 0);
                self.op(Op::IAdd, result, &[value, zero])
            }
            _ => self.op(Op::Bitcast, result, &[value]),
        }
    }
}
