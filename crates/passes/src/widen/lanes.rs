//! Builds code on values that are scalars where all lanes agree and vectors where they vary, and follows how
//! integers step from lane to lane, so that addresses and bounds checks can be scalar too.

use rustc_hash::FxHashMap;
use texelc_ir::{Builder, Math, Number, Op, Scalar, Type, Value, Values};

/// Offsets are followed only below this, which keeps their arithmetic from overflowing.
const MAX_OFFSET: i64 = 1 << 20;

/// While `holds`, which is a scalar, each lane of a 32-bit integer is `base` plus that lane's offset.
#[derive(Clone, Copy)]
pub struct Stride {
    pub base: Value,
    /// The lanes past the last repeat the first.
    pub offsets: [i64; Type::MAX_LANES as usize],
    pub holds: Value,
}

impl Stride {
    /// The least and the greatest offset.
    pub fn extremes(&self) -> [i64; 2] {
        [i64::min, i64::max].map(|pick| self.offsets.into_iter().fold(self.offsets[0], pick))
    }
}

pub struct Lanes<'m> {
    pub builder: Builder<'m>,
    pub count: u32,
    strides: FxHashMap<Value, Stride>,
    /// For an integer without a stride, the operation and operands that made it from one that varies and a scalar.
    origins: FxHashMap<Value, (Op, Values)>,
    /// For a vector of `bool`s, a scalar that is true only if every lane is.
    assurances: FxHashMap<Value, Value>,
    /// For a `uint` of the form `row * pitch + column` whose row varies, the scalar pitch.
    pitches: FxHashMap<Value, Value>,
}

impl<'m> Lanes<'m> {
    /// `count` is more than a shader's own vectors have.
    pub fn new(builder: Builder<'m>, count: u32) -> Lanes<'m> {
        let (strides, origins, assurances, pitches) = Default::default();
        Lanes { builder, count, strides, origins, assurances, pitches }
    }

    pub fn varies(&self, value: Value) -> bool {
        self.builder.ty(value).numeric().is_some_and(|shape| shape.rows == self.count)
    }

    pub fn vector(&self, scalar: Scalar) -> Type {
        Type::vector(scalar, self.count)
    }

    /// `value` in a vector, if it is not one yet.
    pub fn wide(&mut self, value: Value) -> Value {
        if self.varies(value) { value } else { self.builder.splat(value, self.count) }
    }

    /// Appends an operation on scalars that gives a `scalar`, for every lane.
    pub fn emit(&mut self, op: Op, scalar: Scalar, operands: &[Value]) -> Value {
        if !operands.iter().any(|&operand| self.varies(operand)) {
            return self.builder.emit(op, Type::scalar(scalar), operands);
        }
        let wide: Values = operands.iter().map(|&operand| self.wide(operand)).collect();
        let result = self.builder.emit(op, self.vector(scalar), &wide);
        match scalar {
            Scalar::I32 | Scalar::U32 => {
                let stride = self.stride_of_result(op, scalar, operands);
                if stride.is_none() && self.keeps_neighbours(op, operands) {
                    self.origins.insert(result, (op, operands.into()));
                }
                let stride = stride.filter(|stride| stride.offsets.iter().all(|offset| offset.abs() < MAX_OFFSET));
                self.strides.extend(stride.map(|stride| (result, stride)));
                let pitch = self.pitch_of_result(op, operands).filter(|_| scalar == Scalar::U32);
                self.pitches.extend(pitch.map(|pitch| (result, pitch)));
            }
            Scalar::Bool => {
                let assurance = self.assurance_of_result(op, operands);
                self.assurances.extend(assurance.map(|assurance| (result, assurance)));
            }
            _ => {}
        }
        result
    }

    pub fn math(&mut self, op: Math, operands: &[Value]) -> Value {
        let ty = op.result_type(self.builder.ty(operands[0]), self.builder.ty(operands[operands.len() - 1]));
        self.emit(Op::math(op), ty.shape().scalar, operands)
    }

    /// `op` on `value` and a constant of the same type.
    pub fn math_with(&mut self, op: Math, value: Value, number: impl Into<Number>) -> Value {
        let constant = self.builder.constant(Type::scalar(self.builder.ty(value).shape().scalar), number);
        self.math(op, &[value, constant])
    }

    /// The constant `uint`s that a function of the lane gives.
    pub fn pattern(&mut self, of_lane: impl Fn(u32) -> u32) -> Value {
        let parts: Values = (0..self.count).map(|lane| self.builder.constant(Type::U32, of_lane(lane))).collect();
        let pattern = self.builder.construct(self.vector(Scalar::U32), &parts);
        let (base, holds) = (self.builder.constant(Type::U32, 0), self.builder.constant(Type::BOOL, true));
        let offsets = std::array::from_fn(|lane| of_lane(lane as u32 % self.count).into());
        self.strides.insert(pattern, Stride { base, offsets, holds });
        pattern
    }

    /// `start` in the first lane, and one more in each after it.
    pub fn count_from(&mut self, start: Value) -> Value {
        let lanes = self.pattern(|lane| lane);
        self.math(Math::Add, &[lanes, start])
    }

    pub fn any(&mut self, truths: Value) -> Value {
        if self.varies(truths) { self.builder.math(Math::Any, &[truths]) } else { truths }
    }

    /// A scalar that is true only if every lane is. It may be false although they are.
    pub fn surely_all(&mut self, truths: Value) -> Value {
        match self.assurances.get(&truths) {
            Some(&assurance) => assurance,
            None if self.varies(truths) => self.builder.math(Math::All, &[truths]),
            None => truths,
        }
    }

    pub fn stride(&mut self, value: Value) -> Option<Stride> {
        if self.varies(value) {
            return self.strides.get(&value).copied();
        }
        let holds = self.builder.constant(Type::BOOL, true);
        matches!(self.builder.ty(value), Type::I32 | Type::U32).then_some(Stride {
            base: value,
            offsets: [0; _],
            holds,
        })
    }

    /// The operation and operands that made a value, if it would have a stride if its one varying operand had.
    pub fn origin(&self, value: Value) -> Option<&(Op, Values)> {
        self.origins.get(&value)
    }

    /// Whether the result has a stride whenever the one operand that varies has.
    fn keeps_neighbours(&self, op: Op, operands: &[Value]) -> bool {
        let is_word = matches!(self.builder.ty(operands[0]).shape().scalar, Scalar::I32 | Scalar::U32);
        match (op, operands) {
            (Op::Convert | Op::Bitcast, _) => is_word,
            (Op::Math { op: Math::Add | Math::Min | Math::Max, .. }, &[x, y]) => self.varies(x) != self.varies(y),
            (Op::Math { op: Math::Sub | Math::Mul, .. }, &[_, y]) => !self.varies(y),
            _ => false,
        }
    }

    pub fn pitch(&self, index: Value) -> Option<Value> {
        self.pitches.get(&index).copied()
    }

    fn pitch_of_result(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Math { op: Math::Add, .. }, &[x, y]) => self.pitch(x).or(self.pitch(y)),
            (Op::Math { op: Math::Mul, .. }, &[x, factor]) if !self.varies(factor) => match self.pitch(x) {
                Some(pitch) => Some(self.builder.math(Math::Mul, &[pitch, factor])),
                None => (!self.builder.module.is_constant(factor)).then_some(factor),
            },
            _ => None,
        }
    }

    fn stride_of_result(&mut self, op: Op, scalar: Scalar, operands: &[Value]) -> Option<Stride> {
        let own = self.stride(operands[0])?;
        let (op, other) = match (op, operands) {
            (Op::Convert | Op::Bitcast, _) => {
                return Some(Stride { base: self.builder.convert(own.base, scalar), ..own });
            }
            (Op::Math { op, .. }, &[_, other]) => (op, other),
            _ => return None,
        };
        let constant = self.builder.module.integer(other).map(|constant| i64::from(constant as i32));
        let (offsets, holds) = match op {
            Math::Add | Math::Sub => {
                let (other, sign) = (self.stride(other)?, if op == Math::Add { 1 } else { -1 });
                let offsets = std::array::from_fn(|lane| own.offsets[lane] + sign * other.offsets[lane]);
                let holds = self.builder.math(Math::And, &[own.holds, other.holds]);
                return Some(Stride { base: self.builder.math(op, &[own.base, other.base]), offsets, holds });
            }
            Math::Min | Math::Max => {
                let (varying, bound) = if self.varies(other) { (other, operands[0]) } else { (operands[0], other) };
                let within = if op == Math::Min { Math::LessEqual } else { Math::GreaterEqual };
                return Some(Stride { holds: self.compare_all(within, varying, bound)?, ..self.stride(varying)? });
            }
            Math::Mul => (constant.map(|factor| own.offsets.map(|offset| offset * factor))?, own.holds),
            Math::ShiftLeft => (constant.map(|count| own.offsets.map(|offset| offset << (count & 31)))?, own.holds),
            Math::ShiftRight => {
                let count =
                    constant.filter(|count| own.offsets.iter().all(|offset| offset % (1 << (count & 31)) == 0))? & 31;
                let ([lowest, _], holds) = self.range(own);
                let least = own.extremes()[0];
                let offsets = own.offsets.map(|offset| (offset - least) >> count);
                return Some(Stride { base: self.builder.math(op, &[lowest, other]), offsets, holds });
            }
            _ => return None,
        };
        Some(Stride { base: self.builder.math(op, &[own.base, other]), offsets, holds })
    }

    fn assurance_of_result(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        let (Op::Math { op, .. }, &[x, y]) = (op, operands) else { return None };
        let mirrored = match op {
            Math::And
                if operands.iter().any(|&truths| !self.varies(truths) || self.assurances.contains_key(&truths)) =>
            {
                let both = [self.surely_all(x), self.surely_all(y)];
                return Some(self.builder.math(Math::And, &both));
            }
            Math::Less => Math::Greater,
            Math::LessEqual => Math::GreaterEqual,
            Math::Greater => Math::Less,
            Math::GreaterEqual => Math::LessEqual,
            _ => return None,
        };
        if self.varies(x) { self.compare_all(op, x, y) } else { self.compare_all(mirrored, y, x) }
    }

    /// A scalar that is true only if `comparison` holds between every lane and a `bound` that does not vary.
    fn compare_all(&mut self, comparison: Math, varying: Value, bound: Value) -> Option<Value> {
        let stride = self.stride(varying).filter(|_| !self.varies(bound))?;
        let ([lowest, highest], holds) = self.range(stride);
        let nearest = if matches!(comparison, Math::Less | Math::LessEqual) { highest } else { lowest };
        let passes = self.builder.math(comparison, &[nearest, bound]);
        Some(self.builder.math(Math::And, &[holds, passes]))
    }

    /// The least and the greatest lane, and the condition for that: the stride holds and does not wrap around.
    pub fn range(&mut self, stride: Stride) -> ([Value; 2], Value) {
        let ends = stride.extremes().map(|offset| self.builder.math_with(Math::Add, stride.base, offset));
        let in_order = self.builder.math(Math::LessEqual, &ends);
        (ends, self.builder.math(Math::And, &[stride.holds, in_order]))
    }
}
