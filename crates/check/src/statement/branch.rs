//! `if`, and chains of `else if`.

use smallvec::SmallVec;
use texelc_grammar::ast::{Attribute, ExprId, List, StmtId, StmtKind};
use texelc_ir::{ControlKind, Op, Span, Type, Value};

use crate::checker::Checker;

/// How many branches of one chain nest in the IR. A longer chain is cut into pieces that follow one another.
const NESTED_BRANCHES: usize = 16;

struct Branch {
    attributes: List<Attribute>,
    condition: ExprId,
    body: StmtId,
    span: Span,
}

/// What happens when no branch is taken.
#[derive(Clone, Copy)]
enum Otherwise {
    Nothing,
    Run(StmtId),
    Set(Value),
}

impl Checker<'_> {
    pub(super) fn if_chain(&mut self, first: StmtId) {
        let mut branches = SmallVec::<[Branch; 2]>::new();
        let mut rest = Some(first);
        while let Some(id) = rest
            && let StmtKind::If { attributes, condition, accept, reject } = self.ast[id].kind
        {
            branches.push(Branch { attributes, condition, body: accept, span: self.ast[id].span });
            rest = reject;
        }
        let otherwise = rest.map_or(Otherwise::Nothing, Otherwise::Run);
        if branches.len() <= NESTED_BRANCHES {
            return self.nest(&branches, otherwise);
        }
        let span = self.ast[first].span;
        let is_undecided = self.at(span).local(Type::BOOL);
        self.set_flag(is_undecided, true, span);
        let mut pieces = branches.chunks(NESTED_BRANCHES).peekable();
        while let Some(piece) = pieces.next() {
            let otherwise = if pieces.peek().is_some() { Otherwise::Set(is_undecided) } else { otherwise };
            let condition = self.at(span).load(is_undecided);
            let then = self.in_new_block(|this| {
                this.set_flag(is_undecided, false, span);
                this.nest(piece, otherwise);
            });
            self.guard(condition, then, span);
        }
    }

    fn nest(&mut self, branches: &[Branch], otherwise: Otherwise) {
        let Some((branch, later)) = branches.split_first() else {
            return match otherwise {
                Otherwise::Nothing => {}
                Otherwise::Run(body) => self.scoped(|this| this.substatement(body)),
                Otherwise::Set(flag) => self.set_flag(flag, true, Span::NONE),
            };
        };
        let condition = self.condition_or_true(branch.condition);
        let arms = [
            self.in_new_block(|this| this.scoped(|this| this.substatement(branch.body))),
            self.in_new_block(|this| match later {
                [] => this.nest(later, otherwise),
                [next, ..] => {
                    let _ = this.nested(next.span, |this| {
                        this.nest(later, otherwise);
                        Ok(())
                    });
                }
            }),
        ];
        let never_ends = arms.iter().all(|&arm| self.module.exit(arm).is_some());
        arms.iter().for_each(|&arm| self.close(arm, Op::Yield, &[], branch.span));
        self.control(ControlKind::If, &[condition], &arms, branch.attributes, branch.span);
        if never_ends {
            self.exit(Op::Unreachable, &[], branch.span);
        }
    }

    /// Runs an unfinished block only if `condition` holds.
    pub(super) fn guard(&mut self, condition: Value, then: texelc_ir::Block, span: Span) {
        let arms = [then, self.module.add_block()];
        arms.iter().for_each(|&arm| self.close(arm, Op::Yield, &[], span));
        self.at(span).control(ControlKind::If, &[condition], &arms);
    }

    fn set_flag(&mut self, flag: Value, state: bool, span: Span) {
        let state = self.module.constant(Type::BOOL, state);
        self.at(span).store(flag, state);
    }
}
