//! Random expressions, none of which has a side effect.

use super::types::{Kind, Type};
use super::{Generator, Variable};

// In a template, `a`, `b` and `c` after a `$` are operands of the result's type, `$s` is a scalar of its kind, `$n` a
// small count and `$T` the type itself.
const INTEGER: &[&str] = &[
    "($a + $b)",
    "($a - $b)",
    "($a * $b)",
    "($a * $s)",
    "($s - $a)",
    "($a & $b)",
    "($a | $s)",
    "($a ^ $b)",
    "(~$a)",
    "(- $a)",
    "($a << $n)",
    "($a >> $n)",
    "($a >> ($b & $T(31)))",
    "($a / (($b & $T(15)) + $T(1)))",
    "(($a & $T(0xFFFFF)) % (($b & $T(63)) + $T(1)))",
    "min($a, $b)",
    "max($a, $s)",
    "clamp($a, $T(3), $T(900))",
    "$T(bitCount($a))",
    "$T(findMSB($a))",
    "$T(findLSB($a))",
    "bitfieldReverse($a)",
    "bitfieldExtract($a, $n, 9)",
    "bitfieldInsert($a, $b, $n, 7)",
];
const FLOAT: &[&str] = &[
    "wrap($a + $b)",
    "wrap($a - $s)",
    "wrap($a * $b)",
    "wrap($s * $a)",
    "wrap(- $a)",
    "wrap(fma($a, $b, $c))",
    "abs($a)",
    "min($a, $b)",
    "max($a, $s)",
    "wrap(sign($a))",
    "step($a, $b)",
    "wrap(floor($a * 0.25))",
    "wrap(fract($a * 0.125) * 8.0)",
    "wrap(roundEven($a * 0.5))",
    "wrap(mix($a, $b, 0.5) * 2.0)",
    "$T(wrap(dot($a, $b)))",
    "clamp($a, -20.0, 50.0)",
];
const BOOL: &[&str] = &["(!$a)", "($a && $b)", "($a || $b)", "($a ^^ $b)"];
const COMPARISONS: [(&str, &str); 4] =
    [("<", "lessThan"), (">=", "greaterThanEqual"), ("==", "equal"), ("!=", "notEqual")];

impl Generator {
    pub(super) fn expression(&mut self, ty: &Type, depth: u32) -> String {
        if depth == 0 || self.rng.u32(..5) == 0 {
            return self.leaf(ty, depth);
        }
        let depth = depth - 1;
        match (ty, self.rng.u32(..10)) {
            (_, 0) => {
                let condition = self.expression(&Type::scalar(Kind::Bool), depth);
                self.fill(&format!("({condition} ? $a : $b)"), ty, depth)
            }
            (Type::Vector(kind, size), 1 | 2) => self.converted(*kind, *size, depth),
            (Type::Vector(_, size @ 2..), 3) => {
                let choice = self.expression(&Type::Vector(Kind::Bool, *size), depth);
                self.fill(&format!("mix($a, $b, {choice})"), ty, depth)
            }
            (Type::Vector(Kind::Float, rows @ 2..), 4) => self.transformed(*rows, depth),
            (Type::Vector(Kind::Bool, size), 3..=7) => self.comparison(*size, depth),
            (Type::Vector(Kind::Bool, 1), _) => self.templated(BOOL, ty, depth),
            (Type::Vector(Kind::Int | Kind::Uint, _), 3..=8) | (Type::Vector(Kind::Int | Kind::Uint, 1), _) => {
                self.templated(INTEGER, ty, depth)
            }
            (Type::Vector(Kind::Float, _), 3..=8) | (Type::Vector(Kind::Float, 1), _) => {
                self.templated(FLOAT, ty, depth)
            }
            (&Type::Matrix(columns, rows), 1..=3) => {
                format!("transpose({})", self.expression(&Type::Matrix(rows, columns), depth))
            }
            (Type::Matrix(..), 4 | 5) => {
                let other = Type::Matrix(self.rng.u32(2..5), self.rng.u32(2..5));
                format!("{ty}({})", self.expression(&other, depth))
            }
            _ => self.constructed(ty, |this, part| this.expression(part, depth.min(1))),
        }
    }

    fn templated(&mut self, templates: &[&str], ty: &Type, depth: u32) -> String {
        let template = self.pick(templates);
        self.fill(template, ty, depth)
    }

    fn fill(&mut self, template: &str, ty: &Type, depth: u32) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text += &match &piece[..1] {
                "T" => ty.to_string(),
                "n" => self.rng.u32(..20).to_string(),
                "s" => self.expression(&self.parts(ty)[0], depth),
                _ => self.expression(ty, depth),
            };
            text += &piece[1..];
        }
        text
    }

    fn converted(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let (from, ty) = (self.kind(), Type::Vector(kind, size));
        let (value, signed) = (self.expression(&Type::Vector(from, size), depth), Type::Vector(Kind::Int, size));
        match (from, kind) {
            (Kind::Int | Kind::Uint, Kind::Float) => format!("{ty}({signed}({value}) & 127)"),
            // A negative float has no unsigned value.
            (Kind::Float, Kind::Uint) => format!("{ty}({signed}({value}))"),
            _ => format!("{ty}({value})"),
        }
    }

    /// A vector through one or two matrices. No sum in it passes 2^24.
    fn transformed(&mut self, rows: u32, depth: u32) -> String {
        let inner = self.rng.u32(2..5);
        let vector = self.expression(&Type::Vector(Kind::Float, inner), depth);
        match self.rng.u32(..3) {
            0 => format!("wrap({} * {vector})", self.expression(&Type::Matrix(inner, rows), depth)),
            1 => format!("wrap({vector} * {})", self.expression(&Type::Matrix(rows, inner), depth)),
            _ => {
                let [left, right] =
                    [Type::Matrix(inner, rows), Type::Matrix(2, inner)].map(|ty| self.expression(&ty, depth));
                format!("wrap(({left} * {right} + 1.0)[{}])", self.index(2, depth))
            }
        }
    }

    fn comparison(&mut self, size: u32, depth: u32) -> String {
        let (operator, function) = self.pick(&COMPARISONS);
        let kind = self.pick(&[Kind::Int, Kind::Uint, Kind::Float]);
        let (template, ty) = match (size, self.rng.u32(..6)) {
            (1, 0) => ("($a == $b)".to_owned(), self.any_type()),
            (1, 1) => (format!("{}({function}($a, $b))", self.pick(&["any", "all"])), Type::Vector(kind, 3)),
            (1, _) => (format!("($a {operator} $b)"), Type::scalar(kind)),
            _ => (format!("{function}($a, $b)"), Type::Vector(kind, size)),
        };
        self.fill(&template, &ty, depth)
    }

    fn constructed(&mut self, ty: &Type, mut part: impl FnMut(&mut Self, &Type) -> String) -> String {
        let parts: Vec<_> = self.parts(ty).iter().map(|ty| part(self, ty)).collect();
        format!("{ty}({})", parts.join(", "))
    }

    pub(super) fn literal(&mut self, ty: &Type) -> String {
        match ty {
            Type::Vector(Kind::Int, 1) => format!("({})", self.rng.i32(..) >> self.pick(&[1, 20, 28])),
            Type::Vector(Kind::Uint, 1) => format!("{}u", self.rng.u32(..) >> self.pick(&[0, 20, 28])),
            Type::Vector(Kind::Float, 1) => format!("({}.0)", self.rng.i32(-100..100)),
            Type::Vector(Kind::Bool, 1) => self.rng.bool().to_string(),
            _ => self.constructed(ty, Self::literal),
        }
    }

    fn leaf(&mut self, ty: &Type, depth: u32) -> String {
        for _ in 0..if self.rng.u32(..8) == 0 { 0 } else { 12 } {
            // Later variables are the more interesting.
            let index = self.rng.usize(..self.variables.len()).max(self.rng.usize(..self.variables.len()));
            if let Some(path) = self.path_to(&self.variables[index].clone(), ty, depth) {
                return path;
            }
        }
        self.literal(ty)
    }

    /// A part of a variable that has the type `wanted`, if a random walk meets one.
    fn path_to(&mut self, variable: &Variable, wanted: &Type, depth: u32) -> Option<String> {
        let (mut path, mut ty) = (variable.name.clone(), variable.ty.clone());
        while ty != *wanted {
            match (&ty, wanted) {
                (Type::Vector(kind, from @ 2..), Type::Vector(other, size @ 2..)) if kind == other => {
                    return Some(format!(
                        "{path}.{}",
                        (0..*size).map(|_| self.pick(&['x', 'y', 'z', 'w'][..*from as usize])).collect::<String>()
                    ));
                }
                (Type::Vector(_, 1), _) => return None,
                _ => (path, ty) = self.step_into(&path, &ty, depth),
            }
        }
        Some(path)
    }

    /// Some part of a variable that can be assigned to.
    pub(super) fn target(&mut self, variable: &Variable) -> (String, Type) {
        let (mut path, mut ty) = (variable.name.clone(), variable.ty.clone());
        loop {
            match (&ty, self.rng.u32(..3)) {
                (Type::Vector(_, 1), _) | (_, 0) => return (path, ty),
                (&Type::Vector(kind, size), 1) => {
                    let mut letters = ['x', 'y', 'z', 'w'][..size as usize].to_vec();
                    self.rng.shuffle(&mut letters);
                    letters.truncate(self.rng.usize(1..=size as usize));
                    return (
                        format!("{path}.{}", String::from_iter(&letters)),
                        Type::Vector(kind, letters.len() as u32),
                    );
                }
                _ => (path, ty) = self.step_into(&path, &ty, 1),
            }
        }
    }

    pub(super) fn step_into(&mut self, path: &str, ty: &Type, depth: u32) -> (String, Type) {
        let parts = self.parts(ty);
        let member = self.rng.usize(..parts.len());
        match ty {
            Type::Struct(_) => (format!("{path}.m{member}"), parts[member].clone()),
            _ => (format!("{path}[{}]", self.index(parts.len() as u32, depth)), parts[0].clone()),
        }
    }

    fn index(&mut self, length: u32, depth: u32) -> String {
        match depth > 0 && self.rng.bool() {
            true => format!("{} % {length}u", self.expression(&Type::scalar(Kind::Uint), depth - 1)),
            false => self.rng.u32(..length).to_string(),
        }
    }
}
