//! A tree as one line of text, with its structure spelled out.

use texelc_grammar::Ast;
use texelc_grammar::ast::*;

pub struct Outline<'a>(pub &'a Ast);

fn join<T: Copy>(nodes: &[T], separator: &str, show: impl Fn(T) -> String) -> String {
    nodes.iter().map(|&node| show(node)).collect::<Vec<_>>().join(separator)
}

fn optional<T>(node: Option<T>, show: impl Fn(T) -> String) -> String {
    node.map(show).unwrap_or_default()
}

impl Outline<'_> {
    pub fn unit(&self) -> String {
        join(&self.0.items, " ", |item| self.declaration(item.declaration))
    }

    fn name(&self, name: Name) -> String {
        self.0.text(name.symbol).into()
    }

    fn expression(&self, id: ExprId) -> String {
        let show = |id| self.expression(id);
        let list = |list: List<ExprId>| join(&self.0[list], ", ", show);
        match self.0[id].kind {
            ExprKind::Name(name) => self.0.text(name).into(),
            ExprKind::Bool(value) => format!("{value}"),
            ExprKind::Integer(value, IntegerType::Int) => format!("{value}"),
            ExprKind::Integer(value, ty) => format!("{value}:{ty:?}"),
            ExprKind::Float(value, ty) => format!("{value}:{ty:?}"),
            ExprKind::String(text) => format!("{:?}", self.0.text(text)),
            ExprKind::Unary(op, operand) => format!("{op:?}<{}>", show(operand)),
            ExprKind::Binary(op, left, right) => format!("({} {} {})", show(left), op.text(), show(right)),
            ExprKind::Assign { op, target, value } => {
                format!("({} {}= {})", show(target), op.map_or("", BinaryOp::text), show(value))
            }
            ExprKind::Conditional { condition, accept, reject } => {
                format!("({} ? {} : {})", show(condition), show(accept), show(reject))
            }
            ExprKind::Sequence(first, second) => format!("({}, {})", show(first), show(second)),
            ExprKind::Index { base, index } => format!("Index<{}, {}>", show(base), show(index)),
            ExprKind::Field { base, field } => format!("{}.{}", show(base), self.name(field)),
            ExprKind::Length(base) => format!("Length<{}>", show(base)),
            ExprKind::Call { callee, arguments } => format!("{}({})", self.0.text(callee), list(arguments)),
            ExprKind::ConstructArray { ty, arguments } => format!("{}({})", self.ty(ty), list(arguments)),
            ExprKind::NonUniform(value) => format!("NonUniform<{}>", show(value)),
            ExprKind::InitialiserList(elements) => format!("{{{}}}", list(elements)),
        }
    }

    fn statement(&self, id: StmtId) -> String {
        let (show, value) = (|id| self.statement(id), |id| self.expression(id));
        let test = |condition| match condition {
            Condition::Expression(id) => value(id),
            Condition::Declaration(id) => self.declaration(id),
        };
        let (attributes, text) = match self.0[id].kind {
            StmtKind::Expression(id) => return format!("{};", value(id)),
            StmtKind::Declaration(id) => return self.declaration(id),
            StmtKind::Block(body) => return self.block(body),
            StmtKind::Case(label) => return format!("Case<{}>", value(label)),
            StmtKind::Return(result) => return format!("Return<{}>", optional(result, value)),
            StmtKind::If { attributes, condition, accept, reject } => {
                (attributes, format!("If<{}|{}|{}>", value(condition), show(accept), optional(reject, show)))
            }
            StmtKind::Switch { attributes, selector, body } => {
                (attributes, format!("Switch<{}|{}>", value(selector), self.block(body)))
            }
            StmtKind::While { attributes, condition, body } => {
                (attributes, format!("While<{}|{}>", test(condition), show(body)))
            }
            StmtKind::DoWhile { attributes, body, condition } => {
                (attributes, format!("Do<{}|{}>", show(body), value(condition)))
            }
            StmtKind::For { attributes, start, condition, step, body } => (
                attributes,
                format!("For<{}|{}|{}|{}>", show(start), optional(condition, test), optional(step, value), show(body)),
            ),
            plain => return format!("{plain:?}"),
        };
        let attribute =
            |attribute: Attribute| format!("@{}({}) ", self.name(attribute.name), optional(attribute.argument, value));
        join(&self.0[attributes], "", attribute) + &text
    }

    fn block(&self, body: List<StmtId>) -> String {
        format!("{{{}}}", join(&self.0[body], " ", |id| self.statement(id)))
    }

    fn declaration(&self, id: DeclId) -> String {
        match self.0[id].kind {
            DeclKind::Variables(variables) => self.variables(variables),
            DeclKind::Block(InterfaceBlock { qualifiers, name, members, instance }) => {
                let instance = optional(instance, |instance| self.declarator(instance));
                format!("Block<{}{}{}{instance}>", self.qualifiers(qualifiers), self.name(name), self.members(members))
            }
            DeclKind::Qualifiers { qualifiers, names } => {
                format!(
                    "Qualify<{}{}>",
                    self.qualifiers(qualifiers),
                    join(&self.0[names], ", ", |name| self.name(name))
                )
            }
            DeclKind::Precision { precision, ty } => format!("Precision<{} {}>", precision.text(), self.ty(ty)),
            DeclKind::Function(Function { qualifiers, result, name, parameters, body }) => {
                let parameters = join(&self.0[parameters], ", ", |parameter| {
                    let (name, dimensions) =
                        (optional(parameter.name, |name| self.name(name)), self.dimensions(parameter.dimensions));
                    format!("{}{} {name}{dimensions}", self.qualifiers(parameter.qualifiers), self.ty(parameter.ty))
                });
                let body = optional(body, |body| self.block(body));
                format!("{}{} {}({parameters}){body}", self.qualifiers(qualifiers), self.ty(result), self.name(name))
            }
        }
    }

    fn variables(&self, Variables { qualifiers, ty, declarators }: Variables) -> String {
        let declarators = join(&self.0[declarators], ", ", |declarator| self.declarator(declarator));
        format!("Var<{}{} {declarators}>", self.qualifiers(qualifiers), self.ty(ty))
    }

    fn members(&self, members: List<Variables>) -> String {
        format!("{{{}}}", join(&self.0[members], " ", |member| self.variables(member)))
    }

    fn declarator(&self, Declarator { name, dimensions, initialiser }: Declarator) -> String {
        self.name(name)
            + &self.dimensions(dimensions)
            + &optional(initialiser, |id| format!(" = {}", self.expression(id)))
    }

    fn ty(&self, id: TypeId) -> String {
        let base = match self.0[id].base {
            BaseType::Named(name) => self.name(name),
            BaseType::Struct { name, members } => {
                format!("struct {}{}", optional(name, |name| self.name(name)), self.members(members))
            }
        };
        base + &self.dimensions(self.0[id].dimensions)
    }

    fn dimensions(&self, dimensions: List<Dimension>) -> String {
        join(&self.0[dimensions], "", |dimension| format!("[{}]", optional(dimension.size, |id| self.expression(id))))
    }

    fn qualifiers(&self, qualifiers: List<Qualifier>) -> String {
        join(&self.0[qualifiers], "", |qualifier| match qualifier.kind {
            QualifierKind::Keyword(keyword) => format!("{} ", keyword.text()),
            QualifierKind::Layout { name, value } => {
                format!("@{}({}) ", self.0.text(name), optional(value, |id| self.expression(id)))
            }
        })
    }
}
