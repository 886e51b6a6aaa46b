//! Geometry and matrices.

use smallvec::SmallVec;

use super::splat_like;
use crate::{Builder, Math, Type, Value, Values};

fn sum(builder: &mut Builder, terms: &[Value]) -> Value {
    terms[1..].iter().fold(terms[0], |total, &term| builder.math(Math::Add, &[total, term]))
}

/// The value of type `ty` whose parts are `compute` of each part of `composite`.
fn map_parts(
    builder: &mut Builder,
    ty: Type,
    composite: Value,
    mut compute: impl FnMut(&mut Builder, Value) -> Value,
) -> Value {
    let parts: Values = builder.parts(composite).into_iter().map(|part| compute(builder, part)).collect();
    builder.construct(ty, &parts)
}

pub fn scale(builder: &mut Builder, x: Value, factor: Value) -> Value {
    if builder.ty(x).is_matrix() {
        return map_parts(builder, builder.ty(x), x, |builder, column| scale(builder, column, factor));
    }
    let factors = splat_like(builder, factor, x);
    builder.math(Math::Mul, &[x, factors])
}

pub fn dot(builder: &mut Builder, x: Value, y: Value) -> Value {
    let pairs = builder.parts(x).into_iter().zip(builder.parts(y));
    let products: Values = pairs.map(|(x, y)| builder.math(Math::Mul, &[x, y])).collect();
    sum(builder, &products)
}

pub fn length(builder: &mut Builder, x: Value) -> Value {
    if builder.ty(x).is_scalar() {
        return builder.math(Math::Abs, &[x]);
    }
    let square = dot(builder, x, x);
    builder.math(Math::Sqrt, &[square])
}

pub fn cross(builder: &mut Builder, x: Value, y: Value) -> Value {
    let [forward, backward] = [(x, y), (y, x)].map(|(first, second)| {
        let turned = [builder.swizzle(first, &[1, 2, 0]), builder.swizzle(second, &[2, 0, 1])];
        builder.math(Math::Mul, &turned)
    });
    builder.math(Math::Sub, &[forward, backward])
}

pub fn normalize(builder: &mut Builder, x: Value) -> Value {
    let length = length(builder, x);
    let lengths = splat_like(builder, length, x);
    builder.math(Math::Div, &[x, lengths])
}

/// `negative` if the scalar `test` is below zero, else `otherwise`.
fn by_sign(builder: &mut Builder, test: Value, negative: Value, otherwise: Value) -> Value {
    let below = builder.math_with(Math::Less, test, 0);
    let condition = splat_like(builder, below, negative);
    builder.math(Math::Select, &[condition, negative, otherwise])
}

pub fn face_forward(builder: &mut Builder, normal: Value, incident: Value, reference: Value) -> Value {
    let (cosine, flipped) = (dot(builder, reference, incident), builder.math(Math::Neg, &[normal]));
    by_sign(builder, cosine, normal, flipped)
}

pub fn reflect(builder: &mut Builder, incident: Value, normal: Value) -> Value {
    let cosine = dot(builder, normal, incident);
    let twice = builder.math_with(Math::Mul, cosine, 2);
    let along_normal = scale(builder, normal, twice);
    builder.math(Math::Sub, &[incident, along_normal])
}

pub fn refract(builder: &mut Builder, incident: Value, normal: Value, ratio: Value) -> Value {
    let cosine = dot(builder, normal, incident);
    let ratio = builder.convert(ratio, builder.ty(cosine).shape().scalar);
    let one = builder.constant_like(cosine, 1);
    let cosine_squared = builder.math(Math::Mul, &[cosine, cosine]);
    let sine_squared = builder.math(Math::Sub, &[one, cosine_squared]);
    let ratio_squared = builder.math(Math::Mul, &[ratio, ratio]);
    let new_sine_squared = builder.math(Math::Mul, &[ratio_squared, sine_squared]);
    let new_cosine_squared = builder.math(Math::Sub, &[one, new_sine_squared]);
    let terms = [builder.math(Math::Mul, &[ratio, cosine]), builder.math(Math::Sqrt, &[new_cosine_squared])];
    let bend = builder.math(Math::Add, &terms);
    let terms = [scale(builder, incident, ratio), scale(builder, normal, bend)];
    let (refracted, zero) = (builder.math(Math::Sub, &terms), builder.constant_like(incident, 0));
    by_sign(builder, new_cosine_squared, zero, refracted)
}

pub fn product(builder: &mut Builder, left: Value, right: Value) -> Value {
    let ty = Math::MatrixProduct.result_type(builder.ty(left), builder.ty(right));
    match (builder.ty(left).is_matrix(), builder.ty(right).is_matrix()) {
        (true, true) => map_parts(builder, ty, right, |builder, column| product(builder, left, column)),
        (false, _) => map_parts(builder, ty, right, |builder, column| dot(builder, left, column)),
        (true, false) => {
            let pairs = builder.parts(left).into_iter().zip(builder.parts(right));
            let terms: Values = pairs.map(|(column, weight)| scale(builder, column, weight)).collect();
            sum(builder, &terms)
        }
    }
}

pub fn outer_product(builder: &mut Builder, column: Value, row: Value) -> Value {
    let ty = Math::OuterProduct.result_type(builder.ty(column), builder.ty(row));
    map_parts(builder, ty, row, |builder, weight| scale(builder, column, weight))
}

/// The scalars of a matrix, by column and then row.
type Elements = SmallVec<[Values; 4]>;

fn elements(builder: &mut Builder, matrix: Value) -> Elements {
    builder.parts(matrix).into_iter().map(|column| builder.parts(column)).collect()
}

/// The matrix with the transposed shape of `matrix`, whose `element` at each column and row is given.
fn transposed(builder: &mut Builder, matrix: Value, element: impl Fn(usize, usize) -> Value) -> Value {
    let ty = Math::Transpose.result_type(builder.ty(matrix), builder.ty(matrix));
    let column = |column| {
        let scalars: Values = (0..ty.shape().rows as usize).map(|row| element(column, row)).collect();
        builder.construct(ty.shape().column(), &scalars)
    };
    let columns: Values = (0..ty.shape().columns as usize).map(column).collect();
    builder.construct(ty, &columns)
}

pub fn transpose(builder: &mut Builder, matrix: Value) -> Value {
    let elements = elements(builder, matrix);
    transposed(builder, matrix, |column, row| elements[row][column])
}

/// The determinants of a square matrix's submatrices, each computed once. Columns and rows are sets of bits.
struct Minors {
    elements: Elements,
    known: [[Option<Value>; 16]; 16],
}

impl Minors {
    fn new(builder: &mut Builder, matrix: Value) -> Minors {
        Minors { elements: elements(builder, matrix), known: [[None; 16]; 16] }
    }

    fn all(&self) -> usize {
        (1 << self.elements.len()) - 1
    }

    /// Laplace's expansion along the first of `columns`.
    fn get(&mut self, builder: &mut Builder, columns: usize, rows: usize) -> Value {
        let column = columns.trailing_zeros() as usize;
        if columns.is_power_of_two() {
            return self.elements[column][rows.trailing_zeros() as usize];
        }
        let mut total = self.known[columns][rows];
        if total.is_none() {
            for (position, row) in (0..4).filter(|row| rows & 1 << row != 0).enumerate() {
                let minor = self.get(builder, columns & !(1 << column), rows & !(1 << row));
                let term = builder.math(Math::Mul, &[self.elements[column][row], minor]);
                let op = if position % 2 == 0 { Math::Add } else { Math::Sub };
                total = Some(total.map_or(term, |total| builder.math(op, &[total, term])));
            }
            self.known[columns][rows] = total;
        }
        total.expect("a submatrix has rows")
    }
}

pub fn determinant(builder: &mut Builder, matrix: Value) -> Value {
    let mut minors = Minors::new(builder, matrix);
    minors.get(builder, minors.all(), minors.all())
}

/// The transposed cofactors over the determinant.
pub fn inverse(builder: &mut Builder, matrix: Value) -> Value {
    let mut minors = Minors::new(builder, matrix);
    let (all, size) = (minors.all(), minors.elements.len());
    let mut cofactors = minors.elements.clone();
    for (column, row) in (0..size * size).map(|index| (index / size, index % size)) {
        let minor = minors.get(builder, all & !(1 << column), all & !(1 << row));
        cofactors[column][row] = if (column + row) % 2 == 0 { minor } else { builder.math(Math::Neg, &[minor]) };
    }
    let adjugate = transposed(builder, matrix, |column, row| cofactors[row][column]);
    let determinant = minors.get(builder, all, all);
    let divisors = builder.splat(determinant, size as u32);
    map_parts(builder, builder.ty(matrix), adjugate, |builder, column| builder.math(Math::Div, &[column, divisors]))
}
