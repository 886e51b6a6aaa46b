//! The state of the walk, and what all its parts use: reporting, and the block that instructions go to.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use texelc_grammar::{Ast, Symbol};
use texelc_ir::{Block, Builder, Function, Module, Name, Op, Span, Type, Value};
use texelc_source::{Code, Diagnostic, Log, limits};
use texelc_stdlib::Environment;

use crate::Options;
use crate::call::FormatUses;
use crate::constant::Specialization;
use crate::declaration::{BuiltinVariables, Defaults, Feedback, ImplicitSizes, Locations, Signature};
use crate::expression::NonUniform;
use crate::finish::Precise;
use crate::scope::Scopes;
use crate::types::Structs;

/// Proof that an error has been reported, so whoever receives it only needs to give up.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

/// One walk over a syntax tree. Each module of this crate adds the methods for its part of the language.
pub struct Checker<'a> {
    pub ast: &'a Ast,
    pub options: &'a Options<'a>,
    /// With the extensions that are on at the current declaration.
    pub environment: Environment,
    pub module: Module,
    /// Where instructions go. Outside functions, it collects the initialisers of globals.
    pub block: Block,
    pub body: Body,
    pub scopes: Scopes,
    pub log: Log,
    nesting: u32,
    /// How many values the module may come to hold. It is zero once checking has stopped.
    value_budget: usize,
    /// The scalars in the constant arrays and structs so far, which text output must spell out.
    pub listed_scalars: u64,

    pub signatures: SecondaryMap<Function, Signature>,
    pub structs: Structs,
    pub defaults: Defaults,
    pub builtin_variables: BuiltinVariables,
    pub feedback: Feedback,
    pub locations: Locations,
    pub implicit_sizes: ImplicitSizes,
    pub specialization: Specialization,
    pub format_uses: FormatUses,
    pub non_uniform: NonUniform,
    pub precise: Precise,
}

/// The function being checked. The initialisers of globals count as part of `main`.
pub struct Body {
    pub function: Function,
    pub in_loop: bool,
    pub in_switch: bool,
    pub has_return: bool,
    /// The read-only local that holds each constant that is indexed at run time. They go to the function's start.
    pub tables: FxHashMap<Value, Value>,
}

impl Body {
    pub fn new(function: Function) -> Body {
        Body { function, in_loop: false, in_switch: false, has_return: false, tables: FxHashMap::default() }
    }
}

impl<'a> Checker<'a> {
    pub fn new(ast: &'a Ast, options: &'a Options<'a>) -> Checker<'a> {
        let mut module = Module::new(options.stage);
        module.values.reserve((ast.expression_count() + ast.expression_count() / 4).min(limits::INSTRUCTIONS));
        module.modes.vulkan_memory_model = ast.pragmas.use_vulkan_memory_model;
        module.modes.storage_buffer_class = ast.pragmas.use_storage_buffer;
        Checker {
            ast,
            options,
            environment: Environment {
                version: ast.version,
                extensions: ast.extensions,
                stage: options.stage,
                dialect: options.dialect,
            },
            block: module.add_block(),
            body: Body::new(module.entry),
            module,
            scopes: Scopes::new(ast),
            log: Log::default(),
            nesting: 0,
            value_budget: limits::INSTRUCTIONS,
            listed_scalars: 0,
            signatures: SecondaryMap::new(),
            structs: Structs::default(),
            defaults: Defaults::default(),
            builtin_variables: BuiltinVariables::default(),
            feedback: Feedback::default(),
            locations: Locations::default(),
            implicit_sizes: ImplicitSizes::default(),
            specialization: Specialization::default(),
            format_uses: FormatUses::default(),
            non_uniform: NonUniform::default(),
            precise: Precise::default(),
        }
    }

    /// Checks every declaration, and then the shader as a whole.
    pub fn unit(&mut self) {
        let supported = self.check_version().is_ok();
        for item in &self.ast.items {
            if self.check_budget(self.ast[item.declaration].span).is_err() {
                return;
            }
            self.environment.extensions = item.extensions;
            self.declaration(item.declaration, None);
        }
        if supported && self.value_budget > 0 {
            self.finish();
        }
    }

    /// Logs a diagnostic, unless checking has stopped.
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        if self.value_budget > 0 {
            self.log.push(diagnostic);
        }
        if self.log.is_full() {
            self.value_budget = 0;
        }
        Reported
    }

    #[cold]
    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(code, span, message))
    }

    /// Reports `message` unless `holds`.
    #[inline]
    pub fn ensure(&mut self, holds: bool, code: Code, span: Span, message: &str) -> Checked<()> {
        if holds { Ok(()) } else { Err(self.error(code, span, message)) }
    }

    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.ast.text(symbol)
    }

    pub fn name(&self, symbol: Symbol) -> Name {
        Name::new(self.text(symbol))
    }

    /// A type for a message, in backticks.
    pub fn quoted(&self, ty: Type) -> String {
        format!("`{}`", self.module.types.display(ty))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.module[value].ty
    }

    /// A builder that appends to the current block, and gives its instructions this span.
    pub fn at(&mut self, span: Span) -> Builder<'_> {
        Builder { module: &mut self.module, block: self.block, span }
    }

    /// Where the next instruction will stand in the current block.
    pub fn position(&self) -> usize {
        self.module[self.block].body.len()
    }

    pub fn instructions_since(&self, position: usize) -> &[Value] {
        &self.module[self.block].body[position..]
    }

    pub fn drop_since(&mut self, position: usize) {
        self.module[self.block].body.truncate(position);
    }

    /// Runs `check` with instructions going to a new block, which the caller must end unless `check` did.
    pub fn in_new_block(&mut self, check: impl FnOnce(&mut Self)) -> Block {
        let block = self.module.add_block();
        self.within(block, check);
        block
    }

    /// Runs `check` with instructions going to `block`.
    pub fn within<T>(&mut self, block: Block, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.block, block);
        let result = check(self);
        self.block = outer;
        result
    }

    /// Ends `block` with `exit`, unless it has ended.
    pub fn close(&mut self, block: Block, exit: Op, operands: &[Value], span: Span) {
        if self.module.exit(block).is_none() {
            Builder { module: &mut self.module, block, span }.effect(exit, operands);
        }
    }

    /// Runs `check` one level of nesting deeper.
    #[inline]
    pub fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.nesting == limits::NESTING {
            return Err(self.too_deep(span));
        }
        self.check_budget(span)?;
        self.nesting += 1;
        let result = check(self);
        self.nesting -= 1;
        result
    }

    fn too_deep(&mut self, span: Span) -> Reported {
        self.stop(span, format!("this is nested more than {} levels deep", limits::NESTING))
    }

    /// Fails once the module is too large, or checking has stopped for another reason.
    #[inline]
    pub fn check_budget(&mut self, span: Span) -> Checked<()> {
        if self.module.values.len() < self.value_budget { Ok(()) } else { Err(self.too_large(span)) }
    }

    /// Counts work that leaves no instruction behind against their limit.
    pub fn spend(&mut self, steps: usize) {
        self.value_budget = self.value_budget.saturating_sub(steps).max(self.value_budget.min(1));
    }

    #[cold]
    fn too_large(&mut self, span: Span) -> Reported {
        self.stop(span, format!("the shader takes more than {} instructions", limits::INSTRUCTIONS))
    }

    /// Reports a limit that all the rest of the shader may pass too, and ends the checking.
    #[cold]
    pub fn stop(&mut self, span: Span, message: String) -> Reported {
        self.error(Code::Limit, span, message);
        self.value_budget = 0;
        Reported
    }
}
