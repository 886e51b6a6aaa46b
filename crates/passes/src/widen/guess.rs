//! Guesses, tested at run time, at how the lanes of an index lie where its stride is not known.
//!
//! What is tested is the earliest value that the index follows from, so that all texels of one sample share one test.

use texelc_ir::{Math, Op, Scalar, Value, Values};

use super::lanes::{Lanes, Stride};

/// How many operations back from an index a guess is tested. A chain of them may be as long as the shader.
const MAX_PATH: usize = 12;

/// An index, as a row of operations with scalars on one value that varies.
pub struct Guesser {
    source: Value,
    /// How far apart the lanes of `source` are when those of the index are neighbours.
    step: u32,
    /// The results of the operations, from the index back.
    path: Vec<Value>,
}

/// Two vectors' worth of neighbours, among which every lane finds its own if `first.holds`.
pub struct Window {
    /// The indices of the first vector's worth.
    pub first: Stride,
    /// For each lane, a `uint` that says which of them all is its own.
    pub choice: Value,
}

impl Guesser {
    /// Neighbours lie `size` apart.
    pub fn new(lanes: &Lanes, index: Value, size: u32) -> Guesser {
        let mut guesser = Guesser { source: index, step: size, path: Vec::new() };
        while let Some((op, operands)) = lanes.origin(guesser.source).filter(|_| guesser.path.len() < MAX_PATH) {
            if let Op::Math { op: Math::Mul, .. } = op {
                let factor = lanes.builder.module.integer(operands[1]).and_then(|factor| u32::try_from(factor).ok());
                let Some(factor) = factor.filter(|&factor| guesser.step.is_multiple_of(factor)) else { break };
                guesser.step /= factor;
            }
            guesser.path.push(guesser.source);
            guesser.source = if lanes.varies(operands[0]) { operands[0] } else { operands[1] };
        }
        guesser
    }

    /// That the lanes are neighbours: all of them, or those that `matter`.
    pub fn neighbours(&self, lanes: &mut Lanes, matter: Option<Value>) -> Stride {
        let first = lanes.builder.extract(self.source, 0);
        let guess = spread(lanes, first, |lane| lane * self.step);
        let wrong = lanes.builder.math(Math::NotEqual, &[self.source, guess]);
        let wrong = matter.map_or(wrong, |matter| lanes.builder.math(Math::And, &[wrong, matter]));
        self.stride_unless(lanes, guess, wrong)
    }

    /// That the lanes lie close behind the last one, as they do where an image is enlarged or up to halved.
    ///
    /// A window ends at that lane, and so is in range if the lane is.
    pub fn window(&self, lanes: &mut Lanes) -> Option<Window> {
        if self.step != 1 {
            return None;
        }
        let (count, reach) = (lanes.count, 2 * lanes.count - 1);
        let last = lanes.builder.extract(self.source, count - 1);
        let start = lanes.math_with(Math::Sub, last, reach);
        let distance = lanes.math(Math::Sub, &[self.source, start]);
        let choice = lanes.builder.convert(distance, Scalar::U32);
        let outside = lanes.builder.math_with(Math::Greater, choice, reach);

        // A stride that reaches both ends tells whether anything on the path clamps or wraps round between them.
        let ends = spread(lanes, start, |lane| if lane == count - 1 { reach } else { lane });
        let mut first = self.stride_unless(lanes, ends, outside);
        first.holds = lanes.range(first).1;
        first.offsets[count as usize - 1] = first.offsets[1] * i64::from(count - 1);
        Some(Window { first, choice })
    }

    /// The stride that the index has if its source is `guess`. It holds only if no lane is `wrong`.
    fn stride_unless(&self, lanes: &mut Lanes, guess: Value, wrong: Value) -> Stride {
        let fails = lanes.builder.math(Math::Any, &[wrong]);
        let is_right = lanes.builder.math(Math::Not, &[fails]);
        let index = self.path.iter().rev().fold(guess, |guess, &result| {
            let (op, operands) = lanes.origin(result).expect("the path leads along origins");
            let operands: Values = operands.iter().map(|&own| if lanes.varies(own) { guess } else { own }).collect();
            lanes.emit(*op, lanes.builder.ty(result).shape().scalar, &operands)
        });
        let stride = lanes.stride(index).expect("each origin keeps a stride");
        Stride { holds: lanes.builder.math(Math::And, &[is_right, stride.holds]), ..stride }
    }
}

/// The integer `base` plus an offset for each lane.
fn spread(lanes: &mut Lanes, base: Value, offset: impl Fn(u32) -> u32) -> Value {
    let (offsets, scalar) = (lanes.pattern(offset), lanes.builder.ty(base).shape().scalar);
    let offsets = lanes.emit(Op::Convert, scalar, &[offsets]);
    lanes.math(Math::Add, &[offsets, base])
}
