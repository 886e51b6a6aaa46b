//! Branches and loops. What their exits pass becomes assignments to variables.

use texelc_ir::{Block, Control, ControlKind, Hint, Module, Op, Value};

use crate::function::Body;
use crate::prelude::literal;
use crate::syntax::Expression;

/// How every loop starts, until its first statement turns out to be its condition.
const ENDLESS_LOOP: &str = "for (;;) {";

/// The constructs that the exits of a block lead to.
#[derive(Clone, Copy, Default)]
pub struct Exits<'m> {
    /// What `Yield` assigns to, like the next two for their exits.
    of_yield: &'m [Value],
    of_break: &'m [Value],
    of_continue: &'m [Value],
    innermost_loop: Option<Control>,
    /// Whether the end of the block leads where `Continue` does, or where a `Return` of nothing does.
    ends_iteration: bool,
    ends_function: bool,
    /// Whether the block is a continuing block, whose `Yield` assigns to variables that are in use.
    ends_continuing: bool,
}

impl Exits<'_> {
    pub fn of_function() -> Self {
        Exits { ends_function: true, ..Exits::default() }
    }
}

impl<'m> Body<'_, 'm> {
    pub fn exit(&mut self, exit: Value, exits: Exits<'m>) {
        let operands = self.module.operands(exit);
        match self.module[exit].op {
            Op::Yield => {
                let may_depend = |value| exits.ends_continuing && !exits.of_continue.contains(&value);
                self.assign(exits.of_yield, operands, may_depend);
            }
            Op::Break => {
                self.assign(exits.of_break, operands, |_| false);
                self.line("break;");
            }
            Op::Continue => {
                self.assign(exits.of_continue, operands, |_| false);
                if let Some(control) = exits.innermost_loop.filter(|_| !exits.ends_iteration) {
                    self.jump_to_continuing(control);
                }
            }
            Op::Return => match operands.first().map(|&value| self.take(value)) {
                Some(value) => self.line(format_args!("return {value};")),
                None if exits.ends_function => {}
                None => self.line("return;"),
            },
            _ => {}
        }
    }

    fn jump_to_continuing(&mut self, control: Control) {
        if is_empty(self.module, self.module[control].arms[1]) {
            return self.line("continue;");
        }
        let label = self.labels.remove(&control).unwrap_or_else(|| self.identifier(Some("next")));
        self.line(format_args!("goto {label};"));
        self.labels.insert(control, label);
    }

    /// Assigns `values` to `variables`. Those that `may_depend` on the variables are all evaluated first.
    fn assign(&mut self, variables: &[Value], values: &[Value], may_depend: impl Fn(Value) -> bool) {
        let mut assignments = Vec::new();
        for (&variable, &value) in variables.iter().zip(values).filter(|(variable, value)| variable != value) {
            let mut expression = self.take(value);
            if !assignments.is_empty() && !self.module.is_constant(value) && may_depend(value) {
                let (ty, copy) = (self.type_of(value), self.identifier(None));
                self.line(format_args!("{ty} {copy} = {expression};"));
                expression = Expression::atom(copy);
            }
            assignments.push(format!("{} = {expression};", self.take(variable)));
        }
        assignments.iter().for_each(|assignment| self.line(assignment));
    }

    fn declare_unset(&mut self, values: &[Value]) {
        for &value in values {
            let (ty, name) = (self.type_of(value), self.name(value));
            self.line(format_args!("{ty} {name};"));
        }
    }

    pub fn control(&mut self, instruction: Value, control: Control, outer: Exits<'m>) {
        let data = &self.module[control];
        let operands = self.take_all(self.module.operands(instruction));
        self.settle();
        self.declare_unset(&data.results);
        let outer = Exits { ends_iteration: false, ends_function: false, ends_continuing: false, ..outer };
        match &data.kind {
            ControlKind::If => {
                self.if_else(&operands[0], [data.arms[0], data.arms[1]], Exits { of_yield: &data.results, ..outer })
            }
            ControlKind::Loop => self.repeat(control, operands, outer),
            ControlKind::Switch(cases) => {
                let scalar = self.module[self.module.operands(instruction)[0]].ty.shape().scalar;
                self.line(format_args!("switch ({}) {{", operands[0]));
                for (case, &arm) in cases.iter().zip(&data.arms) {
                    let labels = case.labels.iter().map(|&bits| format!("case {}: ", literal(scalar, bits)));
                    self.line(labels.collect::<String>() + if case.default { "default: {" } else { "{" });
                    self.nested(arm, Exits { of_break: &data.results, ..outer });
                    self.line("}");
                }
                self.line("}");
            }
        }
    }

    fn if_else(&mut self, condition: &Expression, [then, otherwise]: [Block; 2], exits: Exits<'m>) {
        if is_empty(self.module, then)
            && self.module.only_exits(otherwise, Op::Break)
            && self.reword_last_line(ENDLESS_LOOP, format_args!("while ({condition}) {{"))
        {
            return;
        }
        let (condition, then, otherwise) = if is_empty(self.module, then) {
            (&condition.prefix("!"), otherwise, then)
        } else {
            (condition, then, otherwise)
        };
        self.line(format_args!("if ({condition}) {{"));
        self.nested(then, exits);
        if !is_empty(self.module, otherwise) {
            self.line("} else {");
            self.nested(otherwise, exits);
        }
        self.line("}");
    }

    fn repeat(&mut self, control: Control, first: Vec<Expression>, outer: Exits<'m>) {
        let data = &self.module[control];
        let (body, continuing) = (&self.module[data.arms[0]], &self.module[data.arms[1]]);
        body.params.iter().zip(first).for_each(|(&param, first)| _ = self.declare(param, first));
        self.declare_unset(&continuing.params);
        if data.hint == Some(Hint::DontUnroll) {
            self.line("#pragma nounroll");
        }
        self.line(ENDLESS_LOOP);
        let exits = Exits {
            of_yield: &body.params,
            of_break: &data.results,
            of_continue: &continuing.params,
            innermost_loop: Some(control),
            ..outer
        };
        self.nested(data.arms[0], Exits { ends_iteration: true, ..exits });
        if let Some(label) = self.labels.remove(&control) {
            self.line(format_args!("{label}:;"));
        }
        self.nested(data.arms[1], Exits { ends_continuing: true, ..exits });
        self.line("}");
    }
}

fn is_empty(module: &Module, block: Block) -> bool {
    module.only_exits(block, Op::Yield)
}
