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

    /// The name of a variable in constant memory that holds `constant`.
    pub fn table(&mut self, constant: Value, wish: &str) -> String {
        if !self.tables.contains_key(&constant) {
            let (ty, initializer, name) =
                (self.ty(self.module[constant].ty), self.initializer(constant), self.claim(wish));
            _ = writeln!(self.declarations, "constant {ty} {name} = {initializer};");
            self.tables.insert(constant, name);
        }
        self.tables[&constant].clone()
    }

    pub fn constant(&mut self, constant: Value) -> Expression {
        let (module, ty) = (self.module, self.module[constant].ty);
        let parts = module.operands(constant);
        match module[constant].op {
            Op::Literal(bits) => literal(ty.shape().scalar, bits.get()),
            _ if ty.is_vector() => {
                let distinct = if parts.iter().all(|&part| part == parts[0]) { &parts[..1] } else { parts };
                let component = |&part: &Value| match module.number(part) {
                    Some(Number::Bool(truth)) => Expression::atom(if truth { "-1" } else { "0" }),
                    _ => self.constant(part),
                };
                Expression::vector(&numeric(ty), &distinct.iter().map(component).collect::<Vec<_>>())
            }
            _ if matches!(module.types.kind(ty), TypeKind::Reference(_)) => literal(Scalar::U64, 0),
            _ => Expression::prefixed(format!("({}){}", self.ty(ty), self.initializer(constant))),
        }
    }

    /// A constant as it may follow the `=` of a declaration.
    pub fn initializer(&mut self, constant: Value) -> String {
        let (module, ty) = (self.module, self.module[constant].ty);
        if ty.is_scalar() || ty.is_vector() || matches!(module.types.kind(ty), TypeKind::Reference(_)) {
            return self.constant(constant).to_string();
        }
        let parts = list(module.operands(constant).iter().map(|&part| self.initializer(part)).collect::<Vec<_>>());
        self.braced(ty, &parts)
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
