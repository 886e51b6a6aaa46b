//! `for`, `while` and `do`.

use texelc_grammar::ast::{Attribute, Condition, DeclKind, ExprId, List, StmtId};
use texelc_ir::{Block, ControlKind, Op, Span, Type, Value};

use crate::checker::{Checked, Checker, Reported};

impl Checker<'_> {
    pub(super) fn for_loop(
        &mut self,
        attributes: List<Attribute>,
        condition: Option<Condition>,
        step: Option<ExprId>,
        body: StmtId,
        span: Span,
    ) {
        let (outer, continuing) = (self.block, self.module.add_block());
        let body = self.in_new_block(|this| {
            if let Some(Ok(condition)) = condition.map(|condition| this.loop_condition(condition, outer)) {
                this.break_unless(condition, span);
            }
            // The step comes first, so that it cannot see what the body declares.
            this.within(continuing, |this| step.map(|step| this.expression(step)));
            this.loop_body(body);
        });
        self.close(body, Op::Continue, &[], span);
        self.close(continuing, Op::Yield, &[], span);
        self.control(ControlKind::Loop, &[], &[body, continuing], attributes, span);
    }

    /// `continue` must reach the condition, and a continuing block cannot break. So the next round acts on it.
    pub(super) fn do_while(&mut self, attributes: List<Attribute>, body: StmtId, condition: ExprId, span: Span) {
        let body = self.in_new_block(|this| {
            let goes_on = this.module.add_param(this.block, Type::BOOL);
            this.break_unless(goes_on, span);
            this.scoped(|this| this.loop_body(body));
        });
        self.close(body, Op::Continue, &[], span);
        let continuing = self.in_new_block(|this| {
            let goes_on = this.condition_or_true(condition);
            this.at(span).effect(Op::Yield, &[goes_on]);
        });
        let at_first = self.module.constant(Type::BOOL, true);
        self.control(ControlKind::Loop, &[at_first], &[body, continuing], attributes, span);
    }

    fn loop_body(&mut self, body: StmtId) {
        let outer = std::mem::replace(&mut self.body.in_loop, true);
        self.substatement(body);
        self.body.in_loop = outer;
    }

    /// A variable that the condition declares lives in `outer`, since the step may use it.
    fn loop_condition(&mut self, condition: Condition, outer: Block) -> Checked<Value> {
        let declaration = match condition {
            Condition::Expression(expression) => return self.condition(expression),
            Condition::Declaration(declaration) => declaration,
        };
        self.declaration(declaration, Some(outer));
        let DeclKind::Variables(variables) = self.ast[declaration].kind else { return Err(Reported) };
        let name = self.ast[variables.declarators][0].name;
        let operand = self.named(name)?;
        let value = self.value_of(&operand, name.span)?;
        self.coerce(value, Type::BOOL, name.span)
    }

    fn break_unless(&mut self, condition: Value, span: Span) {
        let arms = [Op::Yield, Op::Break].map(|exit| self.in_new_block(|this| _ = this.at(span).effect(exit, &[])));
        self.at(span).control(ControlKind::If, &[condition], &arms);
    }
}
