//! Statements.

mod branch;
mod loops;
mod switch;

use texelc_grammar::Extension;
use texelc_grammar::ast::{Attribute, Expr, ExprId, ExprKind, List, Name, StmtId, StmtKind};
use texelc_ir::{Block, Control, ControlKind, Hint, Op, Span, Type, Value};
use texelc_source::{Code, Diagnostic};

use crate::availability::FRAGMENT;
use crate::checker::{Checked, Checker};

impl Checker<'_> {
    pub fn statements(&mut self, list: List<StmtId>) {
        self.ast[list].iter().for_each(|&id| self.statement(id));
    }

    /// A fault ends the statement that it is in, and no more.
    fn statement(&mut self, id: StmtId) {
        let span = self.ast[id].span;
        let _ = self.nested(span, |this| this.statement_kind(id, span));
    }

    fn statement_kind(&mut self, id: StmtId, span: Span) -> Checked<()> {
        match self.ast[id].kind {
            StmtKind::Empty => {}
            StmtKind::Expression(expression) => self.expression_statement(expression)?,
            StmtKind::Declaration(declaration) => self.declaration(declaration, None),
            StmtKind::Block(list) => self.scoped(|this| this.statements(list)),
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::Switch { attributes, selector, body } => self.switch(attributes, selector, body, span)?,
            StmtKind::While { attributes, condition, body } => {
                self.scoped(|this| this.for_loop(attributes, Some(condition), None, body, span));
            }
            StmtKind::For { attributes, start, condition, step, body } => self.scoped(|this| {
                this.statement(start);
                this.for_loop(attributes, condition, step, body, span);
            }),
            StmtKind::DoWhile { attributes, body, condition } => self.do_while(attributes, body, condition, span),
            StmtKind::Case(_) | StmtKind::Default => {
                return Err(self.error(Code::MisplacedStatement, span, "a label must stand directly in a `switch`"));
            }
            StmtKind::Break => {
                let is_enclosed = self.body.in_loop || self.body.in_switch;
                self.ensure(is_enclosed, Code::MisplacedStatement, span, "`break` needs a loop or a `switch`")?;
                self.exit(Op::Break, &[], span);
            }
            StmtKind::Continue => {
                self.ensure(self.body.in_loop, Code::MisplacedStatement, span, "`continue` needs a loop")?;
                self.exit(Op::Continue, &[], span);
            }
            StmtKind::Return(value) => self.return_statement(value, span)?,
            StmtKind::Discard => {
                self.require(FRAGMENT, span, "`discard`")?;
                self.exit(Op::Discard, &[], span);
            }
            StmtKind::Demote => {
                self.require(FRAGMENT, span, "`demote`")?;
                self.at(span).effect(Op::Demote, &[]);
            }
        }
        Ok(())
    }

    /// `float;` parses as an expression, but is a declaration of nothing.
    fn expression_statement(&mut self, id: ExprId) -> Checked<()> {
        match self.ast[id] {
            Expr { kind: ExprKind::Name(symbol), span } if self.constructed_type(Name { symbol, span })?.is_some() => {
                Ok(())
            }
            _ => self.expression(id).map(drop),
        }
    }

    /// The body of an `if` or a loop, whose braces add nothing to the scope that the caller opened.
    fn substatement(&mut self, id: StmtId) {
        match self.ast[id].kind {
            StmtKind::Block(list) => self.statements(list),
            _ => self.statement(id),
        }
    }

    /// Ends the current block. What follows is still checked, into a block that nothing reaches.
    fn exit(&mut self, op: Op, operands: &[Value], span: Span) {
        self.at(span).effect(op, operands);
        self.block = self.module.add_block();
    }

    fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Checked<()> {
        self.body.has_return = true;
        let ty = self.module[self.body.function].result;
        let Some(expression) = value else {
            self.ensure(ty == Type::VOID, Code::Return, span, "this function must return a value")?;
            self.exit(Op::Return, &[], span);
            return Ok(());
        };
        self.ensure(ty != Type::VOID, Code::Return, span, "a `void` function cannot return a value")?;
        let value = self.value(expression)?;
        let value = self.coerce(value, ty, self.ast[expression].span)?;
        if self.signatures[self.body.function].precise {
            self.precise.values.push(value);
        }
        self.exit(Op::Return, &[value], span);
        Ok(())
    }

    /// Appends a construct, with the hint that its attributes give.
    fn control(
        &mut self,
        kind: ControlKind,
        operands: &[Value],
        arms: &[Block],
        attributes: List<Attribute>,
        span: Span,
    ) -> Control {
        let is_loop = kind == ControlKind::Loop;
        let control = self.at(span).control(kind, operands, arms);
        for attribute in &self.ast[attributes] {
            if let Ok(hint) = self.hint(attribute, is_loop) {
                self.module[control].hint = Some(hint);
            }
        }
        control
    }

    fn hint(&mut self, attribute: &Attribute, is_loop: bool) -> Checked<Hint> {
        let (name, span) = (self.text(attribute.name.symbol), attribute.name.span);
        self.require_extension(Extension::ExtControlFlowAttributes, span, "an attribute")?;
        match (name, attribute.argument, is_loop) {
            ("flatten", None, false) => Ok(Hint::Flatten),
            ("dont_flatten" | "branch", None, false) => Ok(Hint::DontFlatten),
            ("unroll", None, true) => Ok(Hint::Unroll),
            ("dont_unroll" | "loop", None, true) => Ok(Hint::DontUnroll),
            ("dependency_infinite", None, true) => Ok(Hint::DependencyInfinite),
            ("dependency_length", Some(length), true) => match u32::try_from(self.constant_integer(length)?) {
                Ok(length @ 1..) => Ok(Hint::DependencyLength(length)),
                _ => Err(self.error(Code::OutOfRange, span, "`dependency_length` must be positive")),
            },
            _ => {
                let message = format!("`{name}` has no effect on a {}", if is_loop { "loop" } else { "branch" });
                Err(self.report(Diagnostic::warning(Code::Attribute, span, message)))
            }
        }
    }

    /// The value of a condition, or a stand-in after an error, so that what it guards is checked too.
    fn condition_or_true(&mut self, condition: ExprId) -> Value {
        self.condition(condition).unwrap_or_else(|_| self.module.constant(Type::BOOL, true))
    }
}
