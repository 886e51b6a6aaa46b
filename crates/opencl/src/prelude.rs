//! What stands before the functions: types, tables and small helpers, each declared at its first use.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use texelc_ir::{Module, Number, Op, Scalar, Struct, Type, TypeKind, Value};

use crate::names::Names;
use crate::syntax::{Expression, list};

pub struct Prelude<'m> {
    module: &'m Module,
    /// Every identifier outside functions.
    pub names: Names,
    /// Every identifier in a function so far, which nothing declared later may take.
    pub inner_names: Names,
    types: FxHashMap<Type, String>,
    members: FxHashMap<Struct, Vec<String>>,
    tables: FxHashMap<Value, String>,
    /// The identifier that each helper got, by the one that it asked for.
    helpers: FxHashMap<String, String>,
    declarations: String,
    functions: Vec<String>,
}

/// The name of a scalar or vector type.
pub fn numeric(ty: Type) -> String {
    let shape = ty.shape();
    let scalar = match shape.scalar {
        Scalar::Bool if shape.is_scalar() => "bool",
        Scalar::I8 => "char",
        Scalar::U8 => "uchar",
        Scalar::I16 => "short",
        Scalar::U16 | Scalar::F16 => "ushort",
        Scalar::I32 | Scalar::Bool => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "long",
        Scalar::U64 => "ulong",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    };
    if shape.is_scalar() { scalar.to_owned() } else { format!("{scalar}{}", shape.rows) }
}

fn is_triple(ty: Type) -> bool {
    ty.is_vector() && ty.shape().rows == 3
}

impl<'m> Prelude<'m> {
    pub fn new(module: &'m Module) -> Prelude<'m> {
        let (names, inner_names, types, members, tables, helpers, declarations, functions) = Default::default();
        Prelude { module, names, inner_names, types, members, tables, helpers, declarations, functions }
    }

    pub fn into_sections(self) -> impl Iterator<Item = String> {
        [self.declarations].into_iter().chain(self.functions).filter(|section| !section.is_empty())
    }

    pub fn claim(&mut self, wish: &str) -> String {
        self.names.claim(wish, Some(&self.inner_names))
    }

    /// The name of a function, which `define` writes out under that name if it is new.
    pub fn function(&mut self, wish: &str, define: impl FnOnce(&mut Self, &str) -> String) -> String {
        self.once(wish, |this, name| {
            let definition = define(this, name);
            this.functions.push(definition);
        })
    }

    /// The name of `typedef definition name attributes;`.
    pub fn typedef(&mut self, wish: &str, definition: &str, attributes: &str) -> String {
        self.once(wish, |this, name| _ = writeln!(this.declarations, "typedef {definition} {name}{attributes};"))
    }

    fn once(&mut self, wish: &str, declare: impl FnOnce(&mut Self, &str)) -> String {
        if !self.helpers.contains_key(wish) {
            let name = self.claim(wish);
            declare(self, &name);
            self.helpers.insert(wish.to_owned(), name);
        }
        self.helpers[wish].clone()
    }

    pub fn ty(&mut self, ty: Type) -> String {
        let types = &self.module.types;
        let (wish, members) = match types.kind(ty) {
            TypeKind::Void => return "void".to_owned(),
            TypeKind::Numeric(shape) if !shape.is_matrix() => return numeric(ty),
            TypeKind::Reference(_) => return numeric(Type::U64),
            TypeKind::Pointer(pointer) => return self.ty(pointer.pointee) + "*",
            _ if self.types.contains_key(&ty) => return self.types[&ty].clone(),
            TypeKind::Struct(handle) => {
                let mut scope = Names::default();
                let (mut names, mut members) = (Vec::new(), String::from("\n"));
                for member in &types[handle].members {
                    names.push(scope.claim(&member.name, None));
                    _ = writeln!(members, "    {} {};", self.ty(member.ty), names[names.len() - 1]);
                }
                self.members.insert(handle, names);
                (types[handle].name.to_string(), members)
            }
            _ => {
                let (part, count) = (self.ty(types.part(ty, 0)), types.part_count(ty).unwrap_or(1));
                let wish = if ty.is_matrix() { types.display(ty).to_string() } else { format!("{part}_array{count}") };
                (wish, format!(" {part} at[{count}]; "))
            }
        };
        let name = self.claim(&wish);
        _ = writeln!(self.declarations, "typedef struct {{{members}}} {name};");
        self.types.insert(ty, name.clone());
        name
    }

    /// The name of a member of the struct `ty`, or `None` if `ty` is no struct.
    pub fn member(&mut self, ty: Type, index: u32) -> Option<&str> {
        let TypeKind::Struct(handle) = self.module.types.kind(ty) else { return None };
        self.ty(ty);
        Some(&self.members[&handle][index as usize])
    }

    /// An expression for a variable in constant memory that holds `constant`.
    pub fn table(&mut self, constant: Value, wish: &str) -> String {
        if !self.tables.contains_key(&constant) {
            let (ty, parts) = (self.ty(self.module[constant].ty), self.padded_parts(constant));
            let mut name = self.claim(wish);
            if self.holds_triples(constant) {
                let padded = self.padded_ty(self.module[constant].ty);
                _ = writeln!(
                    self.declarations,
                    "constant union {{ {padded} padded; {ty} value; }} {name} = {{{parts}}};"
                );
                name += ".value";
            } else {
                _ = writeln!(self.declarations, "constant {ty} {name} = {parts};");
            }
            self.tables.insert(constant, name);
        }
        self.tables[&constant].clone()
    }

    /// NVIDIA's compiler leaves out the padding of a three-component vector in the initializer of an aggregate, which
    /// shifts all that follows. So such a constant is always a table, initialised with four components.
    fn holds_triples(&self, constant: Value) -> bool {
        let is_or_holds = |&part: &Value| is_triple(self.module[part].ty) || self.holds_triples(part);
        self.module.operands(constant).iter().any(is_or_holds)
    }

    /// A type with the same layout, in which no vector has three components.
    fn padded_ty(&mut self, ty: Type) -> String {
        let types = &self.module.types;
        let count = types.part_count(ty).unwrap_or(1);
        if is_triple(ty) {
            numeric(Type::vector(ty.shape().scalar, 4))
        } else if !self.is_aggregate(ty) {
            self.ty(ty)
        } else if types.as_struct(ty).is_some() {
            let member = |index| format!("{} m{index}; ", self.padded_ty(types.part(ty, index)));
            format!("struct {{ {}}}", (0..count).map(member).collect::<String>())
        } else {
            format!("struct {{ {} at[{count}]; }}", self.padded_ty(types.part(ty, 0)))
        }
    }

    /// The initializer of a [`Prelude::padded_ty`].
    fn padded_parts(&mut self, constant: Value) -> String {
        let (ty, parts) = (self.module[constant].ty, self.module.operands(constant));
        if is_triple(ty) {
            self.vector(&[parts, &parts[2..]].concat()).to_string()
        } else if self.is_aggregate(ty) {
            let parts = list(parts.iter().map(|&part| self.padded_parts(part)).collect::<Vec<_>>());
            self.braced(ty, &parts)
        } else {
            self.constant(constant).to_string()
        }
    }

    fn is_aggregate(&self, ty: Type) -> bool {
        !(ty.is_scalar() || ty.is_vector() || matches!(self.module.types.kind(ty), TypeKind::Reference(_)))
    }

    fn vector(&mut self, parts: &[Value]) -> Expression {
        let (module, ty) = (self.module, Type::vector(self.module[parts[0]].ty.shape().scalar, parts.len() as u32));
        let distinct = if parts.iter().all(|&part| part == parts[0]) { &parts[..1] } else { parts };
        let component = |&part: &Value| match module.number(part) {
            Some(Number::Bool(truth)) => Expression::atom(if truth { "-1" } else { "0" }),
            _ => self.constant(part),
        };
        Expression::vector(&numeric(ty), &distinct.iter().map(component).collect::<Vec<_>>())
    }

    pub fn constant(&mut self, constant: Value) -> Expression {
        let (module, ty) = (self.module, self.module[constant].ty);
        match module[constant].op {
            Op::Literal(bits) => literal(ty.shape().scalar, bits.get()),
            _ if ty.is_vector() => self.vector(module.operands(constant)),
            _ if matches!(module.types.kind(ty), TypeKind::Reference(_)) => literal(Scalar::U64, 0),
            _ if module.is_long_constant(constant) || self.holds_triples(constant) => {
                Expression::atom(self.table(constant, "table"))
            }
            _ => Expression::prefixed(format!("({}){}", self.ty(ty), self.padded_parts(constant))),
        }
    }

    /// A constant as it may follow the `=` of a declaration.
    pub fn initializer(&mut self, constant: Value) -> String {
        match self.is_aggregate(self.module[constant].ty) && !self.holds_triples(constant) {
            true => self.padded_parts(constant),
            false => self.constant(constant).to_string(),
        }
    }

    /// The initializer of a struct, an array or a matrix with the list `parts`. An empty list gives zeros.
    pub fn braced(&self, ty: Type, parts: &str) -> String {
        let is_wrapped = self.module.types.as_struct(ty).is_none() && !parts.is_empty();
        if is_wrapped { format!("{{{{{parts}}}}}") } else { format!("{{{parts}}}") }
    }
}

pub fn literal(scalar: Scalar, bits: u64) -> Expression {
    let (ty, wide) = (numeric(Type::scalar(scalar)), if scalar.bits() == 64 { "L" } else { "" });
    let text = match (scalar, Number::from_bits(scalar, bits)) {
        (_, Number::Bool(truth)) => truth.to_string(),
        (Scalar::F16, _) => format!("(ushort){bits:#06x}"),
        (_, Number::Float(number)) if number.is_infinite() => {
            format!("({ty}){}INFINITY", if number < 0.0 { "-" } else { "" })
        }
        (_, Number::Float(number)) if number.is_nan() => format!("as_{ty}({bits:#x}u{wide})"),
        (Scalar::F32, Number::Float(number)) => format!("{:?}f", number as f32),
        (_, Number::Float(number)) => format!("{number:?}"),
        (_, number) if scalar.bits() < 32 => format!("({ty}){}", number.as_i64()),
        // C has no negative literals, and the least integer's magnitude does not fit its type.
        (_, Number::Signed(number)) if bits == 1 << (scalar.bits() - 1) => format!("({}{wide} - 1)", number + 1),
        (_, Number::Signed(number)) => format!("{number}{wide}"),
        (_, Number::Unsigned(number)) if number > 0xffff => format!("{number:#x}u{wide}"),
        (_, Number::Unsigned(number)) => format!("{number}u{wide}"),
    };
    if text.starts_with(['(', '-']) { Expression::prefixed(text) } else { Expression::atom(text) }
}
