//! Random statements and functions.

use super::types::{Kind, Type};
use super::{Function, Generator};

/// What a statement may do where it stands.
#[derive(Clone, Default)]
struct Context {
    depth: u32,
    can_break: bool,
    can_continue: bool,
    /// The function's result, if it may return here.
    result: Option<Type>,
    /// Whether all of the group gets here, so that it may meet at a barrier.
    is_converged: bool,
}

const MAX_DEPTH: u32 = 3;

impl Generator {
    pub(super) fn function(&mut self) {
        let (name, result, outer) = (self.name("f"), self.any_type(), self.variables.len());
        let parameters: Vec<_> =
            (0..self.rng.u32(..4)).map(|_| (self.pick(&["in", "in", "out", "inout"]), self.any_type())).collect();
        let list: Vec<_> = parameters.iter().enumerate().map(|(at, (way, ty))| format!("{way} {ty} p{at}")).collect();
        self.line(format!("{result} {name}({}) {{", list.join(", ")));
        for (at, (way, ty)) in parameters.iter().enumerate() {
            if *way == "out" {
                self.assign(&format!("p{at}"), ty);
            }
            self.add_variable(&format!("p{at}"), ty.clone(), true);
        }
        self.statements(&Context { depth: 1, result: Some(result.clone()), ..Context::default() });
        let value = self.expression(&result, 2);
        self.line(format!("return {value};\n}}"));
        self.variables.truncate(outer);
        self.functions.push(Function { name, result, parameters });
    }

    pub(super) fn main(&mut self, output: &Type) {
        self.line("void main() {".to_owned());
        self.line(
            "id = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * SIZE + gl_LocalInvocationIndex;"
                .to_owned(),
        );
        self.line("digest = id;".to_owned());
        self.assign("outputs[id]", output);
        self.add_variable("outputs[id]", output.clone(), true);
        for _ in 0..3 {
            self.statements(&Context { is_converged: true, ..Context::default() });
        }
        self.line("outputs[id].m0 ^= digest;\n}".to_owned());
    }

    /// Some statements, and then some that make the results depend on what they did.
    fn statements(&mut self, context: &Context) {
        for _ in 0..self.rng.u32(1..5) {
            self.statement(context);
        }
        for _ in 0..2 {
            let index = self.rng.usize(self.variables.len().saturating_sub(6)..self.variables.len());
            let (mut path, mut ty) = self.target(&self.variables[index].clone());
            while !matches!(ty, Type::Vector(_, 1)) {
                (path, ty) = self.step_into(&path, &ty, 0);
            }
            self.line(format!("digest = digest * 31u + uint(int({path}));"));
        }
    }

    fn block(&mut self, head: String, context: &Context, tail: &str) {
        let outer = self.variables.len();
        self.line(format!("{head} {{"));
        self.statements(&Context { depth: context.depth + 1, ..context.clone() });
        self.variables.truncate(outer);
        self.line(format!("}} {tail}"));
    }

    fn statement(&mut self, context: &Context) {
        let divergent = Context { is_converged: false, ..context.clone() };
        match self.rng.u32(..if context.depth < MAX_DEPTH { 17 } else { 12 }) {
            0..=2 => {
                let ty = self.any_type();
                let value = self.expression(&ty, 3);
                self.declare(ty, value);
            }
            3..=6 => self.update(),
            7 if !self.functions.is_empty() => self.call(),
            8 if context.is_converged => {
                let [value, distance] = [2, 1].map(|depth| self.expression(&Type::scalar(Kind::Uint), depth));
                self.declare(Type::scalar(Kind::Uint), format!("exchange({value}, {distance})"));
            }
            7..=10 => self.jump(context),
            11 => {
                let (atomic, value) = (self.pick(&["Add(totals.x", "Xor(totals.y", "Max(totals.z"]), self.uint());
                self.line(format!("atomic{atomic}, {value});"));
            }
            12 if context.is_converged => self.block("if (gl_WorkGroupID.x != 1u)".to_owned(), context, ""),
            12 | 13 => {
                let head = format!("if ({})", self.condition());
                self.block(head, &divergent, "");
                if self.rng.bool() {
                    self.block("else".to_owned(), &divergent, "");
                }
            }
            14 => self.switch(&divergent),
            _ => self.repeat(context),
        }
    }

    fn condition(&mut self) -> String {
        self.expression(&Type::scalar(Kind::Bool), 2)
    }

    fn uint(&mut self) -> String {
        self.expression(&Type::scalar(Kind::Uint), 2)
    }

    fn declare(&mut self, ty: Type, value: String) {
        let name = self.name("v");
        self.line(format!("{ty} {name} = {value};"));
        self.add_variable(&name, ty, true);
    }

    fn assign(&mut self, target: &str, ty: &Type) {
        let value = self.expression(ty, 3);
        self.line(format!("{target} = {value};"));
    }

    fn update(&mut self) {
        let writable: Vec<_> = self.variables.iter().filter(|variable| variable.is_writable).cloned().collect();
        if writable.is_empty() {
            return;
        }
        let variable = self.pick(&writable);
        let (target, ty) = self.target(&variable);
        match (&ty, self.rng.u32(..4)) {
            (Type::Vector(Kind::Int | Kind::Uint, _), 0) => self.line(format!("{target}++;")),
            (Type::Vector(Kind::Int | Kind::Uint, _), 1) => {
                let (operator, value) = (self.pick(&["+", "-", "*", "^"]), self.expression(&ty, 2));
                self.line(format!("{target} {operator}= {value};"));
            }
            _ => self.assign(&target, &ty),
        }
    }

    /// Each `out` argument is in a variable of its own, since the order of copying back is not defined.
    fn call(&mut self) {
        let function = self.pick(&self.functions.clone());
        let mut free: Vec<_> = self.variables.iter().filter(|variable| variable.is_writable).cloned().collect();
        let mut arguments = Vec::new();
        for (way, ty) in &function.parameters {
            if *way == "in" {
                arguments.push(self.expression(ty, 2));
                continue;
            }
            self.rng.shuffle(&mut free);
            let mut targets = free.iter().enumerate().map(|(at, variable)| (at, self.target(variable)));
            arguments.push(if let Some((at, (path, _))) = targets.find(|(_, target)| target.1 == *ty) {
                free.swap_remove(at);
                path
            } else {
                let value = self.expression(ty, 1);
                self.declare(ty.clone(), value);
                self.variables[self.variables.len() - 1].name.clone()
            });
        }
        let call = format!("{}({})", function.name, arguments.join(", "));
        let value = match self.rng.bool() {
            true => call,
            false => format!("{} ? {call} : {}", self.condition(), self.expression(&function.result, 1)),
        };
        self.declare(function.result, value);
    }

    fn jump(&mut self, context: &Context) {
        let jump = match (self.rng.u32(..3), &context.result) {
            (0, Some(result)) => format!("return {}", self.expression(result, 2)),
            (1, _) if context.can_continue => "continue".to_owned(),
            _ if context.can_break => "break".to_owned(),
            _ => return self.update(),
        };
        let condition = self.condition();
        self.line(format!("if ({condition}) {jump};"));
    }

    fn switch(&mut self, context: &Context) {
        let selector = self.uint();
        self.line(format!("switch ({selector} % 5u) {{"));
        let mut labels = ["case 0u:", "case 1u: case 4u:", "case 2u:", "default:"];
        self.rng.shuffle(&mut labels);
        for label in &labels[..self.rng.usize(1..=4)] {
            let tail = self.pick(&["break;", "break;", ""]);
            self.block(
                label.to_string(),
                &Context { can_break: true, depth: context.depth + 1, ..context.clone() },
                tail,
            );
        }
        self.line("}".to_owned());
    }

    fn repeat(&mut self, context: &Context) {
        let (counter, outer) = (self.name("i"), self.variables.len());
        let is_converged = context.is_converged && self.rng.bool();
        let inner = Context { can_break: !is_converged, can_continue: !is_converged, is_converged, ..context.clone() };
        let limit = match (is_converged, self.rng.bool()) {
            (_, true) => format!("{}u", self.rng.u32(1..5)),
            (true, false) => "gl_WorkGroupID.x + 1u".to_owned(),
            (false, false) => format!("{} % 4u", self.uint()),
        };
        self.line(format!("uint {counter} = 0u;"));
        self.add_variable(&counter, Type::scalar(Kind::Uint), false);
        match self.rng.u32(..3) {
            0 => self.block(format!("for (; {counter} < {limit}; {counter}++)"), &inner, ""),
            1 => self.block(format!("while (++{counter} <= {limit})"), &inner, ""),
            _ => self.block("do".to_owned(), &inner, &format!("while (++{counter} < {limit});")),
        }
        // The counter stays in sight: its value after the loop tells when each invocation left.
        self.variables.truncate(outer + 1);
    }
}
