//! `#if` and its kin: which lines count, and the arithmetic that decides it.

use texelc_source::{Code, Diagnostic, Span};

use super::directive::{Outcome, fault};
use super::{Preprocessor, Token};
use crate::ast::BinaryOp;
use crate::lexer::Kind;
use crate::literal::{self, Number};

/// An `#if` that has not met its `#endif`.
pub(super) struct Group {
    span: Span,
    state: State,
    had_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// No branch has been taken yet.
    Waiting,
    /// The current branch is the one taken.
    Active,
    /// An earlier branch was taken, or the whole group lies in skipped lines.
    Done,
}

impl Preprocessor<'_> {
    pub(super) fn open_group(&mut self, span: Span, condition: fn(&mut Self) -> Outcome<bool>) -> Outcome {
        self.input.groups.push(Group { span, state: State::Waiting, had_else: false });
        let holds = condition(self)?;
        self.enter_branch(holds);
        Ok(())
    }

    pub(super) fn elif(&mut self, span: Span) -> Outcome {
        if self.leave_branch(span, false)? == State::Done {
            self.skip_line();
            return Ok(());
        }
        let holds = self.condition()?;
        self.enter_branch(holds);
        Ok(())
    }

    pub(super) fn otherwise(&mut self, span: Span) -> Outcome {
        let state = self.leave_branch(span, true)?;
        self.enter_branch(state == State::Waiting);
        self.expect_line_end()
    }

    pub(super) fn close_group(&mut self, span: Span) -> Outcome {
        if self.input.groups.pop().is_none() {
            return fault(Code::Conditional, span, "this `#endif` has no `#if`");
        }
        if self.input.groups.is_empty() {
            self.input.guard_search.meet_outermost_endif();
        }
        self.expect_line_end()
    }

    pub(super) fn report_open_group(&mut self) {
        if let Some(group) = self.input.groups.pop() {
            self.stop(Diagnostic::error(Code::Conditional, group.span, "this conditional has no `#endif`"));
        }
    }

    fn enter_branch(&mut self, taken: bool) {
        if let (true, Some(group)) = (taken, self.input.groups.last_mut()) {
            group.state = State::Active;
        }
    }

    fn leave_branch(&mut self, span: Span, is_else: bool) -> Outcome<State> {
        if self.input.groups.len() == 1 {
            self.input.guard_search.give_up();
        }
        let Some(group) = self.input.groups.last_mut() else {
            return fault(Code::Conditional, span, "this branch has no `#if`");
        };
        if group.state == State::Active {
            group.state = State::Done;
        }
        if std::mem::replace(&mut group.had_else, is_else) {
            return fault(Code::Conditional, span, "no branch may follow an `#else`");
        }
        Ok(group.state)
    }

    /// Reads on until a branch is taken or the group ends. Only the nesting of conditionals counts on the way.
    pub(super) fn skip_inactive_lines(&mut self) {
        while self.input.groups.last().is_some_and(|group| group.state != State::Active) {
            match self.scan() {
                (Kind::End, _) => return,
                (Kind::Newline, _) => {}
                (Kind::Hash, hash) => self.skipped_directive(hash),
                _ => self.skip_line(),
            }
        }
    }

    fn skipped_directive(&mut self, hash: Span) {
        self.input.mid_line = true;
        let name = self.next_in_line();
        let span = hash.to(name.span);
        let outcome = match self.text(name) {
            "elif" => self.elif(span),
            "else" => self.otherwise(span),
            "endif" => self.close_group(span),
            other => {
                if matches!(other, "if" | "ifdef" | "ifndef") {
                    self.input.groups.push(Group { span, state: State::Done, had_else: false });
                }
                return self.skip_line();
            }
        };
        self.finish_directive(outcome);
    }

    pub(super) fn defined_condition(&mut self) -> Outcome<bool> {
        let name = self.sole_macro_name()?;
        Ok(self.is_defined(name.symbol))
    }

    pub(super) fn undefined_condition(&mut self) -> Outcome<bool> {
        let name = self.sole_macro_name()?;
        self.input.guard_search.meet_ifndef(name.symbol);
        Ok(!self.is_defined(name.symbol))
    }

    pub(super) fn condition(&mut self) -> Outcome<bool> {
        self.with_expanded_line(|this, first| {
            let (value, after) = this.evaluate(first)?;
            this.expect(after, Kind::End, "an operator")?;
            Ok(value != 0)
        })
    }

    /// The value of the expression that starts with `first`, and the token after it.
    pub(super) fn evaluate(&mut self, first: Token) -> Outcome<(i32, Token)> {
        self.operation(first, 0, true)
    }

    /// Takes operators that bind tighter than `floor`. Where `&&` or `||` has decided already, `live` is false.
    fn operation(&mut self, first: Token, floor: u8, live: bool) -> Outcome<(i32, Token)> {
        let mut left = self.nested(first.span, |this| this.operand(first, live)).unwrap_or(Ok(0))?;
        let mut next = self.next_expanded();
        while let Some(op) = next.kind.terminal().binary_op()
            && op.precedence() > floor
        {
            let decided = matches!((op, left != 0), (BinaryOp::LogicalAnd, false) | (BinaryOp::LogicalOr, true));
            let first = self.next_expanded();
            let right = self.nested(first.span, |this| this.operation(first, op.precedence(), live && !decided));
            let (right, after) = right.unwrap_or(Ok((0, first)))?;
            left = match apply(op, left, right) {
                None if live => return fault(Code::Conditional, next.span, "this divides by zero"),
                value => value.unwrap_or(0),
            };
            next = after;
        }
        Ok((left, next))
    }

    fn operand(&mut self, token: Token, live: bool) -> Outcome<i32> {
        let prefix: fn(i32) -> i32 = match token.kind {
            Kind::Plus => |value| value,
            Kind::Minus => i32::wrapping_neg,
            Kind::Not => |value| i32::from(value == 0),
            Kind::Complement => |value| !value,
            Kind::LeftParen => {
                let first = self.next_expanded();
                let (value, after) = self.operation(first, 0, live)?;
                return self.expect(after, Kind::RightParen, "`)`").map(|_| value);
            }
            _ => return self.atom(token, live),
        };
        let first = self.next_expanded();
        self.nested(first.span, |this| this.operand(first, live)).unwrap_or(Ok(0)).map(prefix)
    }

    fn atom(&mut self, token: Token, live: bool) -> Outcome<i32> {
        match token.kind {
            Kind::Word if self.text(token) == "defined" => self.defined_operand().map(i32::from),
            Kind::Word if live && self.version.es => {
                let message = format!("{} is not a macro, and GLSL ES does not take it for 0", self.describe(token));
                fault(Code::Conditional, token.span, message)
            }
            Kind::Word => Ok(0),
            Kind::Number => match literal::number(self.text(token)) {
                Ok(Number::Integer(value, _)) if value <= u32::MAX.into() => Ok(value as i32),
                Ok(_) => self.unexpected(token, "a 32-bit integer"),
                Err(message) => fault(Code::Literal, token.span, message),
            },
            _ => self.unexpected(token, "an integer or a macro"),
        }
    }

    fn defined_operand(&mut self) -> Outcome<bool> {
        let mut name = self.next_unexpanded();
        if name.kind == Kind::LeftParen {
            name = self.next_unexpanded();
            let close = self.next_unexpanded();
            self.expect(close, Kind::RightParen, "`)`")?;
        }
        self.expect(name, Kind::Word, "a macro's name")?;
        Ok(self.is_defined(name.symbol))
    }
}

/// 32-bit arithmetic that wraps. Only a division by zero has no value.
fn apply(op: BinaryOp, left: i32, right: i32) -> Option<i32> {
    Some(match op {
        BinaryOp::Divide | BinaryOp::Remainder if right == 0 => return None,
        BinaryOp::Divide => left.wrapping_div(right),
        BinaryOp::Remainder => left.wrapping_rem(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::ShiftLeft => left.wrapping_shl(right as u32),
        BinaryOp::ShiftRight => left.wrapping_shr(right as u32),
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::BitOr => left | right,
        BinaryOp::Less => (left < right).into(),
        BinaryOp::Greater => (left > right).into(),
        BinaryOp::LessEqual => (left <= right).into(),
        BinaryOp::GreaterEqual => (left >= right).into(),
        BinaryOp::Equal => (left == right).into(),
        BinaryOp::NotEqual => (left != right).into(),
        BinaryOp::LogicalAnd => (left != 0 && right != 0).into(),
        BinaryOp::LogicalXor => ((left != 0) != (right != 0)).into(),
        BinaryOp::LogicalOr => (left != 0 || right != 0).into(),
    })
}
