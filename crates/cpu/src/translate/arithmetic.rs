//! Math and conversions. What works on each word by itself is done so, whatever the type.

use smallvec::smallvec;
use texelc_ir::{Math, Scalar, Value};

use super::{Translator, Words, pair, words_in};
use crate::code::{Compute, Instruction, Pair, Register};

impl Translator<'_> {
    fn compute(&mut self, math: Option<Math>, [first, others, to]: [Scalar; 3], given: &[Pair]) -> Words {
        let (result, mut operands) = (self.temporaries(to), [[Register::ZERO; 2]; 3]);
        operands[..given.len()].copy_from_slice(given);
        let arity = given.len() as u8;
        self.push(Instruction::Compute(Compute { math, first, others, to, arity, operands, result: pair(&result) }));
        result
    }

    /// `op` on `int`s or `uint`s.
    pub(super) fn on_words(&mut self, op: Math, scalar: Scalar, operands: &[Register]) -> Register {
        let pairs: Vec<Pair> = operands.iter().map(|&word| pair(&[word])).collect();
        self.compute(Some(op), [scalar; 3], &pairs)[0]
    }

    pub(super) fn with_constant(&mut self, op: Math, scalar: Scalar, word: Register, constant: u32) -> Register {
        let constant = self.constant(constant);
        self.on_words(op, scalar, &[word, constant])
    }

    pub(super) fn math(&mut self, op: Math, to: Scalar, operands: &[Value]) -> Words {
        let pairs: Vec<Pair> = operands.iter().map(|&operand| pair(&self.words(operand))).collect();
        let (last, halves) = (operands[operands.len() - 1], 0..words_in(to));
        let (first, others, constant) = (self.scalar_of(operands[0]), self.scalar_of(last), self.module.integer(last));
        match (op, &pairs[..]) {
            (Math::Select, [condition, x, y]) => {
                halves.map(|half| self.on_words(op, Scalar::U32, &[condition[0], x[half], y[half]])).collect()
            }
            (Math::And | Math::Or | Math::Xor, [x, y]) => {
                halves.map(|half| self.bitwise(op, x[half], y[half])).collect()
            }
            (Math::Not, [x]) => {
                halves.map(|half| self.with_constant(Math::Xor, Scalar::U32, x[half], ones(to))).collect()
            }
            (Math::ShiftLeft, [x, _]) if to == Scalar::U64 && constant == Some(32) => smallvec![Register::ZERO, x[0]],
            (Math::ShiftRight, [x, _]) if to == Scalar::U64 && constant == Some(32) => smallvec![x[1], Register::ZERO],
            (Math::Div | Math::Mod, [x, _])
                if to == Scalar::U32
                    && let Some(divisor) = constant.map(|it| it as u32).filter(|it| it.is_power_of_two()) =>
            {
                let (op, by) =
                    if op == Math::Div { (Math::ShiftRight, divisor.ilog2()) } else { (Math::And, divisor - 1) };
                smallvec![self.with_constant(op, to, x[0], by)]
            }
            _ if first == Scalar::Bool => self.compute(Some(op), [Scalar::U32; 3], &pairs),
            _ => self.compute(Some(op), [first, others, to], &pairs),
        }
    }

    fn bitwise(&mut self, op: Math, x: Register, y: Register) -> Register {
        match (op, x.min(y)) {
            (Math::And, Register::ZERO) => Register::ZERO,
            (_, Register::ZERO) => x.max(y),
            _ => self.on_words(op, Scalar::U32, &[x, y]),
        }
    }

    pub(super) fn convert(&mut self, value: Value, to: Scalar) -> Words {
        let (from, [mut low, mut high]) = (self.scalar_of(value), pair(&self.words(value)));
        if from.is_float() || to.is_float() {
            return self.compute(None, [from, from, to], &[[low, high]]);
        }
        if to == Scalar::Bool {
            let any = self.bitwise(Math::Or, low, high);
            return smallvec![self.with_constant(Math::NotEqual, Scalar::U32, any, 0)];
        }
        let extends_sign = from.is_signed() && from.bits() < to.bits();
        if extends_sign && from.bits() < 32 {
            let top = self.with_constant(Math::ShiftLeft, Scalar::I32, low, 32 - from.bits());
            low = self.with_constant(Math::ShiftRight, Scalar::I32, top, 32 - from.bits());
        }
        if extends_sign && to.bits() == 64 {
            high = self.with_constant(Math::ShiftRight, Scalar::I32, low, 31);
        }
        if to.bits() < 32 && (extends_sign || to.bits() < from.bits()) {
            low = self.with_constant(Math::And, Scalar::U32, low, ones(to));
        }
        [low, high][..words_in(to)].into()
    }
}

/// The bits that a scalar has in each of its words.
fn ones(scalar: Scalar) -> u32 {
    if scalar == Scalar::Bool { 1 } else { u32::MAX >> 32u32.saturating_sub(scalar.bits()) }
}
