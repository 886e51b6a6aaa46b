//! Checks that a module keeps the IR's rules. A failure is a fault of the pass that ran last, never of the shader.
//!
//! In the functions that `main` reaches:
//!
//! 1. `main` takes and returns nothing, and no call leads back to its caller.
//! 2. Each block ends in an exit and holds no other. Each value is defined once.
//! 3. An operand is a constant, a global, a value of [`Module::specialized`], or a value whose scope it is in.
//! 4. A construct has the arms, parameters and operands of its kind. A `switch` has one default and no label twice.
//! 5. An exit has a construct to leave and passes the types that it expects. `Yield` ends an arm of an `if` or a
//!    continuing block, and nothing else leaves a continuing block.
//! 6. No pointer is stored, returned or passed through an exit. An `Access` never starts from another, and a pointer
//!    argument is opaque or a whole local.
//! 7. Each instruction has the operands and the type that its [`Op`] describes.
//!
//! Outside them:
//!
//! 8. A global's pointer has the global's type and space, and its initializer is a constant of that type.
//! 9. [`Module::specialized`] holds only pure instructions on what every function sees.

mod images;
mod operations;

use std::fmt;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::{Block, Case, ControlData, ControlKind, Function, Module, Op, Type, Value, text};

/// The first broken rule, with the text of its function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError(String);

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}

/// `Err` names the rule that is broken.
type Check = Result<(), &'static str>;

fn ensure(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

/// Checks the rules of the IR on all that `main` reaches, and reports the first that is broken.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let mut verifier = Verifier { module, scopes: SecondaryMap::new(), finished: EntitySet::new(), current: None };
    verifier.declarations().map_err(|rule| VerifyError(format!("invalid IR: {rule}")))?;
    for function in module.reachable_functions() {
        verifier.function(function).map_err(|rule| {
            let text = verifier.current.map(|value| text::function_text(module, function, value));
            VerifyError(format!("invalid IR in `{}`: {rule}\n{}", module[function].name, text.unwrap_or_default()))
        })?;
    }
    Ok(())
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Visibility {
    #[default]
    Undefined,
    Visible,
    Ended,
}

/// What each exit must pass in a block, or `None` if it may not stand there.
#[derive(Clone, Copy, Default)]
struct Exits<'m> {
    yields: Option<&'m [Value]>,
    breaks: Option<&'m [Value]>,
    continues: Option<&'m [Value]>,
    returns: Option<Type>,
}

struct Verifier<'m> {
    module: &'m Module,
    scopes: SecondaryMap<Value, Visibility>,
    finished: EntitySet<Function>,
    current: Option<Value>,
}

impl<'m> Verifier<'m> {
    fn declarations(&mut self) -> Check {
        let module = self.module;
        let main = &module[module.entry];
        ensure(main.result == Type::VOID && module[main.body].params.is_empty(), "`main` takes and returns nothing")?;
        for &value in &module[module.specialized].body {
            ensure(module[value].op.is_pure(), "a specialized value is pure")?;
            self.operands(value)?;
            operations::check(module, value)?;
            self.define(&[value])?;
        }
        for (global, data) in &module.globals {
            let pointer =
                module.types.as_pointer(module[data.pointer].ty).map(|pointer| (pointer.pointee, pointer.space));
            let matches = module[data.pointer].op == Op::Global(global) && pointer == Some((data.ty, data.space));
            ensure(matches, "a global's pointer has its type and space")?;
            let fits = |value: Value| self.is_visible(value) && module[value].ty == data.ty;
            ensure(data.initializer.is_none_or(fits), "an initializer is a constant of its global's type")?;
        }
        Ok(())
    }

    fn function(&mut self, function: Function) -> Check {
        let data = &self.module[function];
        self.current = None;
        ensure(self.module.types.as_pointer(data.result).is_none(), "no pointer is returned")?;
        self.block(data.body, Exits { returns: Some(data.result), ..Exits::default() })?;
        self.finished.insert(function);
        Ok(())
    }

    fn is_visible(&self, value: Value) -> bool {
        let op = self.module[value].op;
        op.is_constant() || matches!(op, Op::SpecConstant | Op::Global(_)) || self.scopes[value] == Visibility::Visible
    }

    fn operands(&self, value: Value) -> Check {
        let usable = |&operand: &Value| self.is_visible(operand) && self.module[operand].ty != Type::VOID;
        ensure(self.module.operands(value).iter().all(usable), "an operand is in scope and has a result")
    }

    fn define(&mut self, values: &[Value]) -> Check {
        values.iter().try_for_each(|&value| {
            let before = std::mem::replace(&mut self.scopes[value], Visibility::Visible);
            ensure(before == Visibility::Undefined, "a value is defined once")
        })
    }

    fn define_params(&mut self, params: &[Value]) -> Check {
        ensure(params.iter().all(|&param| self.module[param].op == Op::Param), "parameters and results are `Param`s")?;
        self.define(params)
    }

    fn end(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.scopes[value] = Visibility::Ended);
    }

    fn block(&mut self, block: Block, exits: Exits<'m>) -> Check {
        self.define_params(&self.module[block].params)?;
        self.body(block, exits)?;
        self.end(&self.module[block].params);
        Ok(())
    }

    fn body(&mut self, block: Block, exits: Exits<'m>) -> Check {
        let (module, body) = (self.module, &self.module[block].body);
        ensure(!body.is_empty(), "a block ends in an exit")?;
        for (index, &value) in body.iter().enumerate() {
            self.current = Some(value);
            let op = module[value].op;
            ensure(op.is_exit() == (index == body.len() - 1), "a block ends in an exit, and holds no other")?;
            self.operands(value)?;
            match op {
                Op::Control(control) => self.control(value, &module[control], exits)?,
                Op::Call(callee) if !self.finished.contains(callee) => return Err("calls form no cycle"),
                _ if op.is_exit() => self.exit(value, exits)?,
                _ => operations::check(module, value)?,
            }
            self.define(&[value])?;
        }
        self.end(body);
        for &value in body {
            if let Op::Control(control) = module[value].op {
                self.end(&module[control].results);
            }
        }
        Ok(())
    }

    fn control(&mut self, value: Value, data: &'m ControlData, outer: Exits<'m>) -> Check {
        let (module, operands) = (self.module, self.module.operands(value));
        let is_plain = data.kind == ControlKind::Loop || data.arms.iter().all(|&arm| module[arm].params.is_empty());
        ensure(is_plain, "only a loop's arms have parameters")?;
        let results = Some(&data.results[..]);
        match (&data.kind, &data.arms[..]) {
            (ControlKind::If, &[then, otherwise]) => {
                ensure(matches!(operands, &[test] if module[test].ty == Type::BOOL), "an `if` takes one `bool`")?;
                self.block(then, Exits { yields: results, ..outer })?;
                self.block(otherwise, Exits { yields: results, ..outer })?;
            }
            (ControlKind::Loop, &[body, continuing]) => {
                let (carried, next) = (&module[body].params[..], &module[continuing].params[..]);
                self.passes(operands, carried)?;
                self.define_params(carried)?;
                self.body(body, Exits { yields: None, breaks: results, continues: Some(next), ..outer })?;
                self.block(continuing, Exits { yields: Some(carried), ..Exits::default() })?;
                self.end(carried);
            }
            (ControlKind::Switch(cases), arms) if cases.len() == arms.len() => {
                self.cases(operands, cases)?;
                arms.iter().try_for_each(|&arm| self.block(arm, Exits { yields: None, breaks: results, ..outer }))?;
            }
            _ => return Err("a construct has the arms of its kind"),
        }
        self.current = Some(value);
        self.define_params(&data.results)
    }

    fn cases(&self, operands: &[Value], cases: &[Case]) -> Check {
        let selector = operands.first().and_then(|&selector| self.module[selector].ty.numeric());
        let is_integer = selector.is_some_and(|shape| shape.is_scalar() && shape.scalar.is_integer());
        ensure(is_integer && operands.len() == 1, "a `switch` takes one integer")?;
        ensure(cases.iter().filter(|case| case.default).count() == 1, "a `switch` has one default")?;
        let mut seen = FxHashSet::default();
        ensure(cases.iter().flat_map(|case| &case.labels).all(|label| seen.insert(label)), "no label stands twice")
    }

    fn exit(&self, exit: Value, exits: Exits) -> Check {
        let (module, operands) = (self.module, self.module.operands(exit));
        let params = match module[exit].op {
            Op::Yield => exits.yields,
            Op::Break => exits.breaks,
            Op::Continue => exits.continues,
            Op::Return => {
                let given = operands.first().map_or(Type::VOID, |&value| module[value].ty);
                return ensure(
                    exits.returns == Some(given) && operands.len() <= 1,
                    "a return fits its place and function",
                );
            }
            _ => exits.returns.map(|_| &[][..]),
        };
        self.passes(operands, params.ok_or("this exit may not stand here")?)
    }

    fn passes(&self, values: &[Value], params: &[Value]) -> Check {
        let ty = |&value: &Value| self.module[value].ty;
        ensure(values.iter().map(ty).eq(params.iter().map(ty)), "values have the types of what they are passed to")?;
        ensure(values.iter().all(|value| self.module.types.as_pointer(ty(value)).is_none()), "no pointer is passed on")
    }
}
