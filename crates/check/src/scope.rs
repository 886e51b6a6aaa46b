//! What each name means at the current point.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use texelc_grammar::ast::Name;
use texelc_grammar::{Ast, Symbol};
use texelc_ir::{Function, Qualifiers, Span, Type, Value};
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::Builtin;

use crate::checker::{Checked, Checker, Reported};

/// What a name that the shader declares stands for.
#[derive(Clone, Copy, Debug)]
pub enum Entity {
    Variable(Variable),
    /// A `const` variable or parameter that needs no memory.
    Value(Value),
    Type(Type),
    /// One or more of the shader's functions: see [`Scopes::latest_overload`].
    Function,
    /// Its declaration had an error, so its uses are not worth another.
    Broken,
}

/// Something in memory, with what its declaration allows.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub pointer: Value,
    /// For a member of a block without an instance name.
    pub member: Option<u32>,
    pub qualifiers: Qualifiers,
    pub constant: bool,
    pub non_uniform: bool,
}

impl Variable {
    pub fn plain(pointer: Value) -> Variable {
        Variable { pointer, member: None, qualifiers: Qualifiers::default(), constant: false, non_uniform: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Declared {
    pub entity: Entity,
    pub name: Name,
    /// The declaration that this one hides.
    hidden: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    innermost: Option<u32>,
    latest_overload: PackedOption<Function>,
    /// Filled on first use, so that each word is hashed once.
    builtin: Option<Option<&'static Builtin>>,
}

/// A stack of declarations, with each symbol's innermost one a lookup away.
pub struct Scopes {
    slots: SecondaryMap<Symbol, Slot>,
    stack: Vec<Declared>,
    /// Where the innermost scope starts in `stack`.
    start: usize,
    depth: u32,
    /// The `precision` statements in force: a type, whether it is below `highp`, and the depth of its scope.
    precisions: Vec<(Type, bool, u32)>,
}

impl Scopes {
    pub fn new(ast: &Ast) -> Scopes {
        let mut slots = SecondaryMap::new();
        slots.resize(ast.symbol_count());
        Scopes { slots, stack: Vec::with_capacity(32), start: 0, depth: 0, precisions: Vec::new() }
    }

    pub fn is_global(&self) -> bool {
        self.depth == 0
    }

    pub fn lookup(&self, symbol: Symbol) -> Option<Declared> {
        self.slots[symbol].innermost.map(|index| self.stack[index as usize])
    }

    /// The declaration of `symbol` in the innermost scope itself.
    pub fn lookup_here(&self, symbol: Symbol) -> Option<Declared> {
        self.slots[symbol].innermost.filter(|&index| index as usize >= self.start).and(self.lookup(symbol))
    }

    /// The head of the list of the shader's functions of this name.
    pub fn latest_overload(&self, symbol: Symbol) -> Option<Function> {
        self.slots[symbol].latest_overload.expand()
    }

    pub fn set_latest_overload(&mut self, symbol: Symbol, function: Function) {
        self.slots[symbol].latest_overload = function.into();
    }

    pub fn set_precision(&mut self, ty: Type, relaxed: bool) {
        self.precisions.retain(|&(other, _, depth)| (other, depth) != (ty, self.depth));
        self.precisions.push((ty, relaxed, self.depth));
    }

    pub fn precision(&self, ty: Type) -> Option<bool> {
        self.precisions.iter().rfind(|it| it.0 == ty).map(|&(_, relaxed, _)| relaxed)
    }

    /// Like [`Checker::declare`], but with no checks.
    pub fn bind(&mut self, name: Name, entity: Entity) {
        let hidden = self.slots[name.symbol].innermost.replace(self.stack.len() as u32);
        self.stack.push(Declared { entity, name, hidden });
    }
}

impl Checker<'_> {
    /// Runs `check` in a new scope.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer_start = std::mem::replace(&mut self.scopes.start, self.scopes.stack.len());
        let outer_precisions = self.scopes.precisions.len();
        self.scopes.depth += 1;
        let result = check(self);
        let scopes = &mut self.scopes;
        for declared in scopes.stack.drain(scopes.start..).rev() {
            scopes.slots[declared.name.symbol].innermost = declared.hidden;
        }
        scopes.precisions.truncate(outer_precisions);
        scopes.start = outer_start;
        scopes.depth -= 1;
        result
    }

    pub fn builtin(&mut self, symbol: Symbol) -> Option<&'static Builtin> {
        *self.scopes.slots[symbol].builtin.get_or_insert_with(|| texelc_stdlib::lookup(self.ast.text(symbol)))
    }

    /// Reports a name that is not declared, and offers a similar one that is.
    #[cold]
    pub fn unknown_name(&mut self, name: Name, message: String) -> Reported {
        let own = self.scopes.stack.iter().rev().map(|declared| self.text(declared.name.symbol));
        let names = texelc_stdlib::all().map(|(name, _)| name).chain(own);
        let diagnostic = Diagnostic::error(Code::UnknownName, name.span, message);
        self.report(diagnostic.with_suggestion(self.text(name.symbol), names))
    }

    /// Binds a new name in the innermost scope.
    pub fn declare(&mut self, name: Name, entity: Entity) -> Checked<()> {
        self.check_not_reserved(name)?;
        match self.scopes.lookup_here(name.symbol) {
            Some(earlier) if !matches!(earlier.entity, Entity::Broken) => {
                Err(self.report(redeclared(self.text(name.symbol), name.span, earlier.name.span)))
            }
            _ => {
                self.scopes.bind(name, entity);
                Ok(())
            }
        }
    }

    /// Silences the uses of a name whose declaration failed.
    pub fn declare_broken(&mut self, name: Name) {
        if self.scopes.lookup_here(name.symbol).is_none() && self.builtin(name.symbol).is_none() {
            self.scopes.bind(name, Entity::Broken);
        }
    }

    pub fn check_not_reserved(&mut self, name: Name) -> Checked<()> {
        let text = self.text(name.symbol);
        let reason = match self.builtin(name.symbol) {
            _ if text.starts_with("gl_") => "names that start with `gl_` are reserved",
            Some(&Builtin::Type(_, requirements)) if self.environment.has(requirements) => "it is a built-in type",
            _ => return Ok(()),
        };
        Err(self.error(Code::ReservedName, name.span, format!("`{text}` cannot be declared: {reason}")))
    }
}

pub fn redeclared(name: &str, span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::error(Code::Redeclared, span, format!("`{name}` is already declared"))
        .with_label(earlier, "first declared here")
}
