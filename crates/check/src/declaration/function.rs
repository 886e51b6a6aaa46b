//! Function prototypes and definitions.

use smallvec::SmallVec;
use texelc_grammar::Symbol;
use texelc_grammar::ast::{self, List, StmtId};
use texelc_ir::{Block, Function, FunctionData, ImageClass, Op, Qualifiers, Space, Span, Type, TypeKind, Value};
use texelc_source::limits::{OVERLOADS, PARAMETERS};
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::Passing;

use crate::checker::{Body, Checked, Checker};
use crate::qualifier::{Kinds, Written};
use crate::scope::{Entity, redeclared};
use crate::types::Contents;

/// What calls need to know about one of the shader's functions, and what it calls.
#[derive(Clone, Default)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub precise: bool,
    pub is_defined: bool,
    pub calls: Vec<(Function, Span)>,
    /// The function of the same name that was declared before it.
    earlier_overload: Option<Function>,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Type,
    pub passing: Passing,
    pub qualifiers: Qualifiers,
    pub span: Span,
}

impl Checker<'_> {
    pub fn overloads(&self, name: Symbol) -> impl Iterator<Item = Function> {
        std::iter::successors(self.scopes.latest_overload(name), |&later| self.signatures[later].earlier_overload)
    }

    /// The shader's function with this name and exactly these types of parameters.
    pub fn function_with(&self, name: Symbol, types: impl Iterator<Item = Type> + Clone) -> Option<Function> {
        self.overloads(name)
            .find(|&function| self.signatures[function].parameters.iter().map(|it| it.ty).eq(types.clone()))
    }

    pub(super) fn function(&mut self, syntax: ast::Function) -> Checked<()> {
        let span = syntax.name.span;
        let written = self.qualifiers(syntax.qualifiers)?;
        self.allow(&written, Kinds::OF_ANY_VALUE | Kinds::CONST, "a function's result")?;
        let result = self.type_specifier(syntax.result)?;
        self.check_transparent(result, span)?;
        self.check_sized(result, span)?;
        self.check_computable(result, span)?;
        self.is_relaxed(result, &written, span)?;
        if syntax.parameters.len() > PARAMETERS {
            return Err(self.error(Code::Limit, span, format!("a function has at most {PARAMETERS} parameters")));
        }
        let mut parameters = Vec::with_capacity(syntax.parameters.len());
        let mut qualifiers = SmallVec::<[Written; 4]>::new();
        for parameter in &self.ast[syntax.parameters] {
            let written = self.qualifiers(parameter.qualifiers)?;
            parameters.push(self.parameter(parameter, &written)?);
            qualifiers.push(written);
        }
        let function = match self.function_with(syntax.name.symbol, parameters.iter().map(|it| it.ty)) {
            Some(earlier) => self.check_agreement(earlier, result, &parameters, syntax).map(|()| earlier)?,
            None => self.new_function(syntax.name, result, &parameters)?,
        };
        if !matches!(self.scopes.lookup(syntax.name.symbol).map(|declared| declared.entity), Some(Entity::Function)) {
            self.declare(syntax.name, Entity::Function)?;
        }
        let signature = &mut self.signatures[function];
        signature.parameters = parameters;
        signature.precise |= written.has(Kinds::PRECISE);
        if let Some(body) = syntax.body {
            self.define(function, syntax, &qualifiers, body);
        }
        Ok(())
    }

    fn parameter(&mut self, syntax: &ast::Parameter, written: &Written) -> Checked<Parameter> {
        let span = syntax.span;
        let base = self.type_specifier(syntax.ty)?;
        self.ensure(base != Type::VOID, Code::MisplacedType, span, "a parameter cannot be `void`")?;
        let ty = self.with_dimensions(base, syntax.dimensions)?;
        self.check_sized(ty, span)?;
        self.check_computable(ty, span)?;
        self.is_relaxed(ty, written, span)?;
        let is_opaque = self.holds(ty, Contents::OPAQUE);
        let (passing, what, allowed) = match (is_opaque, written.has(Kinds::IN), written.has(Kinds::OUT)) {
            (true, ..) => (Passing::Reference, "an opaque parameter", Kinds::CONST),
            (_, _, false) => (Passing::In, "a parameter", Kinds::CONST),
            (_, false, true) => (Passing::Out, "an `out` parameter", Kinds::OUT),
            (_, true, true) => (Passing::InOut, "an `inout` parameter", Kinds::OUT),
        };
        let types = &self.module.types;
        let is_sampler = types.as_image(types.innermost(ty)).is_some_and(|image| image.class != ImageClass::Storage);
        let memory = if is_sampler { Kinds::NON_PRIVATE } else { Kinds::MEMORY };
        self.allow(written, Kinds::OF_ANY_VALUE | Kinds::IN | allowed | memory, what)?;
        Ok(Parameter { ty, passing, qualifiers: written.memory(), span })
    }

    fn new_function(&mut self, name: ast::Name, result: Type, parameters: &[Parameter]) -> Checked<Function> {
        if self.overloads(name.symbol).count() == OVERLOADS {
            return Err(self.stop(name.span, format!("more than {OVERLOADS} functions have this name")));
        }
        let function = if self.text(name.symbol) == "main" {
            let is_plain = result == Type::VOID && parameters.is_empty();
            self.ensure(is_plain, Code::Signature, name.span, "the entry point must be `void main()`")?;
            self.module.entry
        } else {
            let body = self.module.add_block();
            self.module.functions.push(FunctionData { name: self.name(name.symbol), result, body, span: name.span })
        };
        self.module[function].span = name.span;
        for parameter in parameters {
            let types = &mut self.module.types;
            let ty = match parameter.passing {
                Passing::In | Passing::Constant => parameter.ty,
                Passing::Out | Passing::InOut => types.pointer(parameter.ty, Space::Function),
                Passing::Reference if types.kind(types.innermost(parameter.ty)) == TypeKind::AtomicCounter => {
                    types.pointer(parameter.ty, Space::AtomicCounter)
                }
                Passing::Reference => types.pointer(parameter.ty, Space::Handle),
            };
            self.module.add_param(self.module[function].body, ty);
        }
        self.signatures[function].earlier_overload = self.scopes.latest_overload(name.symbol);
        self.scopes.set_latest_overload(name.symbol, function);
        Ok(function)
    }

    /// Checks a declaration against an earlier one with the same types of parameters.
    fn check_agreement(
        &mut self,
        earlier: Function,
        result: Type,
        parameters: &[Parameter],
        syntax: ast::Function,
    ) -> Checked<()> {
        let (data, signature, span) = (&self.module[earlier], &self.signatures[earlier], syntax.name.span);
        let differs = |(old, new): (&Parameter, &Parameter)| {
            old.passing != new.passing || new.passing == Passing::Reference && old.qualifiers != new.qualifiers
        };
        let difference = if signature.is_defined && syntax.body.is_some() {
            return Err(self.report(redeclared(&data.name, span, data.span)));
        } else if data.result != result {
            "its result"
        } else if signature.parameters.iter().zip(parameters).any(differs) {
            "the qualifiers of a parameter"
        } else {
            return Ok(());
        };
        let message = format!("`{}` differs from its earlier declaration only in {difference}", data.name);
        Err(self.report(Diagnostic::error(Code::Signature, span, message).with_label(data.span, "declared here")))
    }

    fn define(&mut self, function: Function, syntax: ast::Function, qualifiers: &[Written], statements: List<StmtId>) {
        let span = syntax.name.span;
        self.signatures[function].is_defined = true;
        self.module[function].span = span;
        let FunctionData { body: block, result, .. } = self.module[function];
        self.module[block].body.reserve(8 * statements.len());
        let outer = std::mem::replace(&mut self.body, Body::new(function));
        self.within(block, |this| {
            this.scoped(|this| {
                for (index, (parameter, written)) in this.ast[syntax.parameters].iter().zip(qualifiers).enumerate() {
                    if let Some(name) = parameter.name {
                        let _ = this.declare_parameter(name, this.module[block].params[index], written);
                    }
                }
                this.statements(statements);
            })
        });
        let body = std::mem::replace(&mut self.body, outer);
        if result != Type::VOID && !body.has_return {
            self.error(Code::Return, span, format!("`{}` never returns a value", self.text(syntax.name.symbol)));
        }
        if self.module.exit(block).is_none() {
            // Running off the end gives an undefined value, and zero is one.
            let value = (result != Type::VOID).then(|| self.module.zero(result));
            self.close(block, Op::Return, value.as_slice(), span);
        }
        self.prepend_tables(block, body);
    }

    fn declare_parameter(&mut self, name: ast::Name, parameter: Value, written: &Written) -> Checked<()> {
        let (ty, text) = (self.ty(parameter), self.name(name.symbol));
        self.module[parameter].span = name.span;
        self.module.names.insert(parameter, text.clone());
        if self.module.types.as_pointer(ty).is_some() {
            return self.declare_variable(name, parameter, written);
        }
        if written.has(Kinds::CONST) && self.needs_no_memory(ty, written) {
            return self.declare(name, Entity::Value(parameter));
        }
        let copy = self.at(name.span).local(ty);
        self.at(name.span).store(copy, parameter);
        self.module.names.insert(copy, text);
        self.declare_variable(name, copy, written)
    }

    pub fn prepend_tables(&mut self, block: Block, body: Body) {
        let mut tables: Vec<_> = body.tables.into_values().collect();
        tables.sort_unstable();
        self.module[block].body.splice(..0, tables);
    }
}
