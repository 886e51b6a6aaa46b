//! Variables that belong to the shader alone: locals, globals, constants and shared memory.

use texelc_grammar::ast::{Declarator, ExprKind, Name};
use texelc_ir::{Block, Global, Space, Span, Stage, Type, Value};
use texelc_source::limits::GLOBALS;
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::Requirement;

use super::Declaring;
use crate::checker::{Checked, Checker};
use crate::qualifier::{Kinds, Written};
use crate::scope::{Entity, Variable};
use crate::types::Contents;

const PLAIN: Kinds = Kinds::CONST.union(Kinds::OF_ANY_VALUE);

impl Checker<'_> {
    pub(super) fn local_variable(&mut self, declaring: &Declaring, home: Option<Block>) -> Checked<()> {
        let name = declaring.declarator.name;
        let initial = self.initial_value(declaring, "a local variable")?;
        let ty = initial.map_or(declaring.ty, |value| self.ty(value));
        if let Some(value) = initial.filter(|_| declaring.written.has(Kinds::CONST))
            && (self.is_constant(value) || home.is_none() && self.needs_no_memory(ty, declaring.written))
        {
            return self.declare_value(name, value);
        }
        let pointer = self.within(home.unwrap_or(self.block), |this| this.at(name.span).local(ty));
        self.module.names.insert(pointer, self.name(name.symbol));
        if let Some(value) = initial {
            self.at(name.span).store(pointer, value);
        }
        self.declare_variable(name, pointer, declaring.written)
    }

    /// Whether a `const` variable can be its value: one that is indexed at run time is better kept in memory.
    pub(super) fn needs_no_memory(&self, ty: Type, written: &Written) -> bool {
        (ty.is_scalar() || ty.is_vector()) && !written.has(Kinds::NON_UNIFORM | Kinds::PRECISE)
    }

    pub(super) fn declare_value(&mut self, name: Name, value: Value) -> Checked<()> {
        if !self.module.is_constant(value) {
            let text = self.name(name.symbol);
            self.module.names.entry(value).or_insert(text);
        }
        self.declare(name, Entity::Value(value))
    }

    pub(super) fn declare_variable(&mut self, name: Name, pointer: Value, written: &Written) -> Checked<()> {
        if written.has(Kinds::PRECISE) {
            self.precise.variables.push(pointer);
        }
        self.track_if_unsized(pointer, name.span)?;
        let variable = Variable {
            qualifiers: written.memory(),
            constant: written.has(Kinds::CONST),
            non_uniform: written.has(Kinds::NON_UNIFORM),
            ..Variable::plain(pointer)
        };
        self.declare(name, Entity::Variable(variable))
    }

    /// Checks the type and qualifiers of a variable without storage, and then its initialiser.
    fn initial_value(&mut self, declaring: &Declaring, what: &str) -> Checked<Option<Value>> {
        let Declaring { declarator, ty, written, .. } = *declaring;
        let span = declarator.name.span;
        let allowed = if self.holds(ty, Contents::REFERENCE) {
            Kinds::OF_ANY_VALUE | Kinds::MEMORY
        } else if written.has(Kinds::MEMORY) && !self.scopes.is_global() {
            // glslc lets these through, and no other invocation can see the variable.
            let message = "strict GLSL has no memory qualifiers on local variables, so they are ignored";
            self.report(Diagnostic::warning(Code::Portability, span, message));
            PLAIN | Kinds::MEMORY
        } else {
            PLAIN
        };
        self.allow(written, allowed, what)?;
        self.check_transparent(ty, span)?;
        self.check_computable(ty, span)?;
        match (declarator.initialiser, written.has(Kinds::CONST)) {
            (Some(initialiser), true) => self.maybe_constant(|this| this.initialiser(initialiser, ty)).map(Some),
            (Some(initialiser), false) => self.initialiser(initialiser, ty).map(Some),
            (None, true) => Err(self.error(Code::NotConstant, span, "a `const` variable needs an initialiser")),
            (None, false) => Ok(None),
        }
    }

    pub(super) fn check_transparent(&mut self, ty: Type, span: Span) -> Checked<()> {
        if !self.holds(ty, Contents::OPAQUE) {
            return Ok(());
        }
        let message =
            format!("{} is opaque: only a uniform outside blocks, or a parameter, can have it", self.quoted(ty));
        Err(self.error(Code::MisplacedType, span, message))
    }

    pub(super) fn private_variable(&mut self, declaring: &Declaring) -> Checked<()> {
        let (name, position) = (declaring.declarator.name, self.position());
        let initial = self.initial_value(declaring, "a variable outside blocks")?;
        let is_const = declaring.written.has(Kinds::CONST);
        if let Some(value) = initial.filter(|&value| is_const && self.is_constant(value)) {
            return self.declare_value(name, value);
        }
        let ty = initial.map_or(declaring.ty, |value| self.ty(value));
        let global = self.add_global(declaring, ty, Space::Private);
        let pointer = self.module[global].pointer;
        match initial {
            Some(value) if !self.module.is_constant(value) => {
                let is_allowed = !(is_const || self.environment.version.es) || self.computes_from_constants(position);
                let message = "this global's initialiser must be a constant expression";
                self.ensure(is_allowed, Code::NotConstant, name.span, message)?;
                self.specialization.computed.extend(is_const.then_some(pointer));
                self.at(name.span).store(pointer, value);
            }
            _ => self.module[global].initializer = initial,
        }
        self.declare_variable(name, pointer, declaring.written)
    }

    pub(super) fn shared_variable(&mut self, declaring: &Declaring) -> Checked<()> {
        let Declaring { declarator, ty, written, .. } = *declaring;
        let span = declarator.name.span;
        self.require(Requirement::Stage(&[Stage::Compute]), span, "`shared`")?;
        self.allow(written, Kinds::SHARED | Kinds::PRECISION | Kinds::PRECISE | Kinds::MEMORY, "a shared variable")?;
        self.check_transparent(ty, span)?;
        self.check_computable(ty, span)?;
        let global = self.add_global(declaring, ty, Space::Workgroup);
        if let Some(initialiser) = declarator.initialiser {
            let is_null = matches!(self.ast[initialiser].kind, ExprKind::InitialiserList(parts) if parts.is_empty());
            self.ensure(is_null, Code::Qualifier, span, "a shared variable's only initialiser is `{}`")?;
            self.module[global].initializer = Some(self.initialiser(initialiser, ty)?);
        }
        self.declare_variable(declarator.name, self.module[global].pointer, written)
    }

    pub(super) fn specialization_constant(&mut self, declaring: &Declaring) -> Checked<()> {
        let Declaring { declarator: Declarator { name, initialiser, .. }, ty, written, .. } = *declaring;
        self.allow(written, PLAIN | Kinds::CONSTANT_ID, "a specialization constant")?;
        let (Some(id), Some(initialiser), true) =
            (written.number(Kinds::CONSTANT_ID), initialiser, written.has(Kinds::CONST) && ty.is_scalar())
        else {
            let message = "`constant_id` is for a `const` scalar with an initialiser";
            return Err(self.error(Code::Layout, name.span, message));
        };
        if let Some(earlier) = self.defaults.constant_ids.insert(id, name.span) {
            let diagnostic = Diagnostic::error(Code::Overlap, name.span, format!("`constant_id` {id} is taken"));
            return Err(self.report(diagnostic.with_label(earlier, "by this")));
        }
        let default = self.initialiser(initialiser, ty)?;
        self.ensure(self.module.is_constant(default), Code::NotConstant, name.span, "the default must be a constant")?;
        let value = self.spec_constant(id, self.name(name.symbol), default, name.span);
        self.declare_value(name, value)
    }

    pub(super) fn add_global(&mut self, declaring: &Declaring, ty: Type, space: Space) -> Global {
        let name = declaring.declarator.name;
        let global = self.new_global(self.name(name.symbol), ty, space, name.span);
        self.module[global].relaxed_precision = declaring.relaxed_precision;
        global
    }

    pub(super) fn new_global(&mut self, name: texelc_ir::Name, ty: Type, space: Space, span: Span) -> Global {
        if self.module.globals.len() >= GLOBALS {
            self.stop(span, format!("the shader has more than {GLOBALS} global variables"));
        }
        self.module.add_global(name, ty, space, span)
    }
}
