//! What the grammar's actions do: add nodes to the tree.

use texelc_source::{Code, Diagnostic, Log, Span};

use super::stream::Shared;
use crate::ast::*;
use crate::terminal::Literal;
use crate::{Interner, Symbol};

/// An operator between two operands. The middle of `?:` counts as part of the operator.
#[derive(Clone, Copy)]
pub(super) enum Operator {
    Binary(BinaryOp),
    Assign(Option<BinaryOp>),
    Conditional(ExprId),
}

impl Operator {
    /// Those at 0 group from the right, all others from the left.
    fn precedence(self) -> u8 {
        match self {
            Operator::Binary(op) => op.precedence(),
            Operator::Assign(_) | Operator::Conditional(_) => 0,
        }
    }
}

/// An expression with the place where it is written, which includes any parentheses round it.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) id: ExprId,
    pub(super) span: Span,
}

/// How many entries of the operator stack belong to enclosing expressions.
#[derive(Clone, Copy)]
pub(super) struct Chain(u32);

/// `name[a][b]`, before the next token says whether it is a type or an element.
#[derive(Clone, Copy)]
pub(super) struct Subscripted {
    pub(super) name: Name,
    pub(super) dimensions: Open,
}

/// A macro's arguments keep their own places, so the last token of a node may lie before the first.
pub(super) fn span(start: u32, end: u32) -> Span {
    Span::new(start, end.max(start))
}

pub(crate) struct Builder<'a> {
    pub(super) nodes: Nodes,
    pub(super) items: Vec<Item>,
    pub(super) log: Log,
    /// Left operands and their operators, in rising precedence, that wait for a right operand.
    waiting: Vec<(Operand, Operator)>,
    stream: &'a Shared,
    void: Symbol,
    length: Symbol,
    pub(super) shared: Symbol,
}

impl<'a> Builder<'a> {
    pub(super) fn new(symbols: &mut Interner, stream: &'a Shared, source_bytes: usize) -> Builder<'a> {
        // Dense code has about this many of each. Large shaders are often mostly comments, so they grow as they need.
        let bytes = source_bytes.min(16 << 10);
        let mut nodes = Nodes::default();
        nodes.expressions.reserve(bytes / 8);
        nodes.statements.reserve(bytes / 48);
        nodes.declarations.reserve(bytes / 48);
        nodes.types.reserve(bytes / 48);
        Builder {
            nodes,
            items: Vec::with_capacity(16),
            log: Log::default(),
            waiting: Vec::with_capacity(16),
            stream,
            void: symbols.intern("void"),
            length: symbols.intern("length"),
            shared: symbols.intern("shared"),
        }
    }

    #[cold]
    fn error(&mut self, span: Span, message: &str) {
        self.log.push(Diagnostic::error(Code::Syntax, span, message));
    }

    pub(super) fn item(&mut self, declaration: DeclId) {
        if let Some(extensions) = self.stream.last_close.get().filter(|_| !self.log.has_errors()) {
            self.items.push(Item { declaration, extensions });
        }
    }

    pub(super) fn expression(&mut self, kind: ExprKind, start: u32, end: u32) -> ExprId {
        self.nodes.expressions.push(Expr { kind, span: span(start, end) })
    }

    pub(super) fn literal(&mut self, literal: Literal, start: u32, end: u32) -> ExprId {
        let kind = self.stream.literals.borrow()[literal];
        self.expression(kind, start, end)
    }

    /// The rule that uses the statement gives it its span.
    pub(super) fn statement(&mut self, kind: StmtKind) -> StmtId {
        self.nodes.statements.push(Stmt { kind, span: Span::NONE })
    }

    /// The rule that uses the declaration gives it its span.
    pub(super) fn declaration(&mut self, kind: DeclKind) -> DeclId {
        self.nodes.declarations.push(Decl { kind, span: Span::NONE })
    }

    pub(super) fn variables(&mut self, qualifiers: List<Qualifier>, ty: TypeId, declarators: Option<Open>) -> DeclId {
        let declarators = self.nodes.declarators.finish_any(declarators);
        self.declaration(DeclKind::Variables(Variables { qualifiers, ty, declarators }))
    }

    pub(super) fn declarator(&mut self, name: Name, dimensions: List<Dimension>, initialiser: Option<ExprId>) -> Open {
        self.nodes.declarators.push(Declarator { name, dimensions, initialiser })
    }

    pub(super) fn ty(&mut self, base: BaseType, dimensions: List<Dimension>, start: u32, end: u32) -> TypeId {
        self.nodes.types.push(TypeSpecifier { base, dimensions, span: span(start, end) })
    }

    pub(super) fn array_type(&mut self, subscripted: Subscripted, end: u32) -> TypeId {
        let dimensions = self.nodes.dimensions.finish(subscripted.dimensions);
        self.ty(BaseType::Named(subscripted.name), dimensions, subscripted.name.span.start, end)
    }

    pub(super) fn element(&mut self, Subscripted { name, dimensions }: Subscripted) -> ExprId {
        let expressions = &mut self.nodes.expressions;
        let mut base = expressions.push(Expr { kind: ExprKind::Name(name.symbol), span: name.span });
        for Dimension { size, span } in self.nodes.dimensions.take(dimensions) {
            match size {
                Some(index) => {
                    base = expressions.push(Expr { kind: ExprKind::Index { base, index }, span: name.span.to(span) })
                }
                None => self.log.push(Diagnostic::error(Code::Syntax, span, "expected an index between the brackets")),
            }
        }
        base
    }

    pub(super) fn method(&mut self, base: ExprId, name: Name, start: u32, end: u32) -> ExprId {
        if name.symbol != self.length {
            self.error(name.span, "GLSL has no method but `length()`");
        }
        self.expression(ExprKind::Length(base), start, end)
    }

    pub(super) fn arguments(&mut self, open: Open) -> List<ExprId> {
        let list = self.nodes.expression_lists.finish(open);
        match *self.nodes.expression_lists.get(list) {
            [only] if matches!(self.nodes.expressions[only].kind, ExprKind::Name(name) if name == self.void) => {
                List::EMPTY
            }
            _ => list,
        }
    }

    pub(super) fn parameters(&mut self, open: Open) -> List<Parameter> {
        let list = self.nodes.parameters.finish(open);
        if let [Parameter { name: None, ty, .. }] = *self.nodes.parameters.get(list)
            && let TypeSpecifier { base: BaseType::Named(name), dimensions, .. } = self.nodes.types[ty]
            && name.symbol == self.void
            && dimensions.is_empty()
        {
            return List::EMPTY;
        }
        list
    }

    pub(super) fn start_chain(&mut self, left: Operand, operator: Operator) -> Chain {
        self.waiting.push((left, operator));
        Chain(self.waiting.len() as u32 - 1)
    }

    pub(super) fn extend_chain(&mut self, chain: Chain, operand: Operand, operator: Operator) -> Chain {
        let left = self.fold(chain, operand, operator.precedence().max(1));
        self.waiting.push((left, operator));
        chain
    }

    pub(super) fn finish_chain(&mut self, chain: Chain, last: Operand) -> ExprId {
        self.fold(chain, last, 0).id
    }

    /// Applies the chain's waiting operators of at least this precedence, innermost first.
    fn fold(&mut self, chain: Chain, mut right: Operand, precedence: u8) -> Operand {
        while let [.., (left, operator)] = self.waiting[chain.0 as usize..]
            && operator.precedence() >= precedence
        {
            self.waiting.pop();
            let kind = match operator {
                Operator::Binary(op) => ExprKind::Binary(op, left.id, right.id),
                Operator::Assign(op) => ExprKind::Assign { op, target: left.id, value: right.id },
                Operator::Conditional(accept) => ExprKind::Conditional { condition: left.id, accept, reject: right.id },
            };
            let span = left.span.to(right.span);
            right = Operand { id: self.nodes.expressions.push(Expr { kind, span }), span };
        }
        right
    }
}
