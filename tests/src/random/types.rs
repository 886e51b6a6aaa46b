//! The types of random programs.

use std::fmt;

use super::Generator;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Int,
    Uint,
    Float,
    Bool,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A scalar is a vector of one.
    Vector(Kind, u32),
    /// Columns, then rows.
    Matrix(u32, u32),
    Array(Box<Type>, u32),
    Struct(usize),
}

impl Type {
    pub fn scalar(kind: Kind) -> Type {
        Type::Vector(kind, 1)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Vector(kind, 1) => f.write_str(["int", "uint", "float", "bool"][*kind as usize]),
            Type::Vector(kind, size) => write!(f, "{}vec{size}", ["i", "u", "", "b"][*kind as usize]),
            Type::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Type::Array(element, length) => write!(f, "{element}[{length}]"),
            Type::Struct(index) => write!(f, "S{index}"),
        }
    }
}

impl Generator {
    pub(super) fn kind(&mut self) -> Kind {
        self.pick(&[Kind::Int, Kind::Int, Kind::Uint, Kind::Uint, Kind::Float, Kind::Float, Kind::Bool])
    }

    pub(super) fn any_type(&mut self) -> Type {
        match self.rng.u32(..12) {
            0 => Type::Array(Box::new(self.numeric_type()), self.rng.u32(1..5)),
            1 if !self.structs.is_empty() => Type::Struct(0),
            _ => self.numeric_type(),
        }
    }

    fn numeric_type(&mut self) -> Type {
        match self.rng.u32(..8) {
            0 => Type::Matrix(self.rng.u32(2..5), self.rng.u32(2..5)),
            _ => Type::Vector(self.kind(), self.pick(&[1, 1, 1, 2, 3, 4])),
        }
    }

    /// Declares a new struct. Its first member is a `uint`.
    pub(super) fn struct_type(&mut self) -> Type {
        let mut members = vec![Type::scalar(Kind::Uint)];
        members.extend((0..self.rng.u32(1..6)).map(|_| self.any_type()));
        let lines: String = members.iter().enumerate().map(|(index, ty)| format!("{ty} m{index}; ")).collect();
        self.line(format!("struct S{} {{ {lines}}};", self.structs.len()));
        self.structs.push(members);
        Type::Struct(self.structs.len() - 1)
    }

    /// The components, columns, elements or members.
    pub(super) fn parts(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Vector(kind, size) => vec![Type::scalar(*kind); *size as usize],
            Type::Matrix(columns, rows) => vec![Type::Vector(Kind::Float, *rows); *columns as usize],
            Type::Array(element, length) => vec![(**element).clone(); *length as usize],
            Type::Struct(index) => self.structs[*index].clone(),
        }
    }

    /// No layout takes more bytes.
    pub(super) fn size_bound(&self, ty: &Type) -> usize {
        match ty {
            Type::Vector(..) => 16,
            Type::Matrix(..) => 64,
            _ => self.parts(ty).iter().map(|part| self.size_bound(part)).sum(),
        }
    }
}
