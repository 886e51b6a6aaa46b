//! Declarations, at the top level and in functions.

mod block;
mod builtin_variable;
mod defaults;
mod feedback;
mod function;
mod implicit_size;
mod interface;
mod uniform;
mod variable;

use texelc_grammar::ast::{DeclId, DeclKind, Declarator, Keyword, Variables};
use texelc_ir::{Block, Type};
use texelc_source::Code;

pub use builtin_variable::BuiltinVariables;
pub use defaults::Defaults;
pub use feedback::Feedback;
pub use function::Signature;
pub use implicit_size::ImplicitSizes;
pub use interface::Locations;

use crate::checker::{Checked, Checker};
use crate::qualifier::{Kinds, Written};

/// One variable of a declaration, before its storage is considered.
struct Declaring<'w> {
    declarator: Declarator,
    ty: Type,
    written: &'w Written,
    relaxed_precision: bool,
}

impl Checker<'_> {
    /// Local variables go to the block `home`, if they must outlive the current one.
    pub fn declaration(&mut self, id: DeclId, home: Option<Block>) {
        let span = self.ast[id].span;
        let _ = match self.ast[id].kind {
            DeclKind::Variables(variables) => return self.variables(variables, home),
            DeclKind::Function(function) => self.function(function).inspect_err(|_| self.declare_broken(function.name)),
            DeclKind::Block(block) => {
                self.interface_block(block, span).inspect_err(|_| self.declare_block_broken(block))
            }
            DeclKind::Qualifiers { qualifiers, names } => self.bare_qualifiers(qualifiers, names, span),
            DeclKind::Precision { precision, ty } => self.default_precision(precision != Keyword::HighP, ty),
        };
    }

    fn variables(&mut self, variables: Variables, home: Option<Block>) {
        let common = self.qualifiers(variables.qualifiers).and_then(|it| Ok((it, self.type_specifier(variables.ty)?)));
        for &declarator in &self.ast[variables.declarators] {
            if self.check_budget(declarator.name.span).is_err() {
                return;
            }
            if !common.as_ref().is_ok_and(|(written, base)| self.variable(declarator, *base, written, home).is_ok()) {
                self.declare_broken(declarator.name);
            }
        }
        if let (Ok((written, ty)), true) = (common, variables.declarators.is_empty()) {
            self.default_counter_offset(&written, ty);
        }
    }

    fn variable(&mut self, declarator: Declarator, base: Type, written: &Written, home: Option<Block>) -> Checked<()> {
        let span = declarator.name.span;
        self.ensure(base != Type::VOID, Code::MisplacedType, span, "a variable cannot be `void`")?;
        let ty = self.with_dimensions(base, declarator.dimensions)?;
        let declaring = Declaring { declarator, ty, written, relaxed_precision: self.is_relaxed(ty, written, span)? };
        if self.scopes.is_global() && self.text(declarator.name.symbol).starts_with("gl_") {
            return self.redeclare_builtin(declarator.name, ty, written);
        }
        if self.redeclare_with_size(declarator.name, ty)? {
            let message = "an array that is declared again cannot be initialised";
            return self.ensure(declarator.initialiser.is_none(), Code::Redeclared, span, message);
        }
        if !self.scopes.is_global() {
            return self.local_variable(&declaring, home);
        }
        match written.kinds & Kinds::STORAGE {
            Kinds::UNIFORM => self.uniform_variable(&declaring),
            Kinds::IN | Kinds::OUT => self.stage_variable(&declaring),
            Kinds::SHARED => self.shared_variable(&declaring),
            _ if written.has(Kinds::CONSTANT_ID) => self.specialization_constant(&declaring),
            _ => self.private_variable(&declaring),
        }
    }
}
