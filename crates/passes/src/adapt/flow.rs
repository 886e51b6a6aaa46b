//! Passes values between blocks through variables, which is how all three languages do it.
//!
//! naga's reader would do the same for phis, but it misses operands, and its writers move a continuing block ahead of
//! the loads that it shares with the body.

use cranelift_entity::SecondaryMap;
use texelc_ir::{
    Block, Builder, Control, ControlKind, Function, Math, Module, Op, Replacements, Type, Value, Values, rewrite_all,
};
use texelc_source::limits::TRANSLATED_NESTING;
use texelc_source::{Code, Diagnostic};

use super::Report;
use crate::join::ends_in;
use crate::lower::build::operands;
use crate::structure::add_function;

/// naga writes a value with one use inside its user, so a long chain would overflow its stack, and then a parser's.
const MAX_CHAIN: u8 = 16;

/// Adds instructions to the start of a function.
pub fn prepend(module: &mut Module, function: Function, build: impl FnOnce(&mut Builder)) {
    let (block, span) = (module[function].body, module[function].span);
    let rest = std::mem::take(&mut module[block].body);
    build(&mut Builder { module, block, span });
    module[block].body.extend(rest);
}

/// Makes `demote` a call of a function that discards, since after a `discard` these languages go on as a helper.
pub fn replace_demotion(module: &mut Module) {
    let mut helper = None;
    rewrite_all(module, |builder, instruction| {
        (builder.module[instruction].op == Op::Demote).then(|| {
            let function = *helper.get_or_insert_with(|| {
                let (function, _) = add_function(builder.module, "demote", &[], Type::VOID);
                builder.within(builder.module[function].body, |builder| builder.effect(Op::Discard, &[]));
                function
            });
            builder.effect(Op::Call(function), &[])
        })
    });
}

/// Also refuses statements that nest too deeply, and cuts long chains of expressions.
pub fn remove_phis(module: &mut Module, report: &mut Report) {
    let mut flow = Flow { report, loads: Replacements::default(), chains: SecondaryMap::new() };
    for function in module.reachable_functions() {
        let body = module[function].body;
        flow.block(&mut Builder::new(module, body), &[], Exits::default());
    }
}

/// A parameter or a result, and the variable that stands for it.
type Slot = (Value, Value);

/// The variables that each kind of exit assigns.
#[derive(Clone, Copy, Default)]
struct Exits<'s> {
    on_yield: &'s [Slot],
    on_break: &'s [Slot],
    on_continue: &'s [Slot],
    /// How many are open around the block, in WGSL.
    braces: u32,
}

struct Flow<'r, 'd> {
    report: &'r mut Report<'d>,
    loads: Replacements,
    /// How many pure instructions in a row each value ends.
    chains: SecondaryMap<Value, u8>,
}

impl Flow<'_, '_> {
    fn block(&mut self, builder: &mut Builder, params: &[Slot], exits: Exits) {
        let body = std::mem::take(&mut builder.module[builder.block].body);
        self.load(builder, params);
        for instruction in body {
            self.loads.apply(builder.module, instruction);
            let data = builder.module[instruction];
            builder.span = data.span;
            match data.op {
                Op::Control(control) => {
                    self.control(builder, instruction, control, exits);
                    continue;
                }
                Op::Yield => assign(builder, instruction, exits.on_yield),
                Op::Break => assign(builder, instruction, exits.on_break),
                Op::Continue => assign(builder, instruction, exits.on_continue),
                _ => {}
            }
            builder.module[builder.block].body.push(instruction);
            if data.op.is_pure() {
                self.cut_chain(builder, instruction);
            }
        }
    }

    fn control(&mut self, builder: &mut Builder, instruction: Value, control: Control, outer: Exits) {
        let (kind, arms) = (builder.module[control].kind.clone(), builder.module[control].arms.clone());
        // WGSL limits braces, of which a case or a continuing block opens a second.
        let braces = outer.braces + if kind == ControlKind::If { 1 } else { 2 };
        if braces > TRANSLATED_NESTING {
            let error = Diagnostic::error(Code::Limit, builder.span, "statements are nested too deeply to translate");
            self.report.add(error.with_help("move some into a function, or write a chain of `else if` as a `switch`"));
        }
        let results = std::mem::take(&mut builder.module[control].results);
        let results = declare(builder, results);
        let outer = Exits { braces, ..outer };
        let mut arm = |builder: &mut Builder, arm: Block, params: &[Slot], exits: Exits| {
            builder.within(arm, |builder| self.block(builder, params, exits));
        };
        match kind {
            ControlKind::If => {
                put_exit_first(builder, instruction, control);
                arms.iter().for_each(|&it| arm(builder, it, &[], Exits { on_yield: &results, ..outer }));
            }
            ControlKind::Switch(_) => {
                arms.iter().for_each(|&it| arm(builder, it, &[], Exits { on_break: &results, ..outer }));
            }
            ControlKind::Loop => {
                let [carried, passed] = [arms[0], arms[1]].map(|it| {
                    let params = std::mem::take(&mut builder.module[it].params);
                    declare(builder, params)
                });
                assign(builder, instruction, &carried);
                let exits = Exits { on_yield: &carried, on_break: &results, on_continue: &passed, braces };
                arm(builder, arms[0], &carried, exits);
                arm(builder, arms[1], &[&carried[..], &passed].concat(), exits);
            }
        }
        builder.module[builder.block].body.push(instruction);
        self.load(builder, &results);
    }

    fn load(&mut self, builder: &mut Builder, slots: &[Slot]) {
        slots.iter().for_each(|&(value, variable)| self.loads.set(value, builder.load(variable)));
    }

    fn cut_chain(&mut self, builder: &mut Builder, value: Value) {
        let longest = builder.module.operands(value).iter().map(|&operand| self.chains[operand]).max();
        self.chains[value] = longest.unwrap_or(0).saturating_add(1);
        if self.chains[value] > MAX_CHAIN && builder.ty(value).numeric().is_some() {
            let slots = declare(builder, vec![value]);
            builder.store(slots[0].1, value);
            self.load(builder, &slots);
        }
    }
}

fn declare(builder: &mut Builder, values: Vec<Value>) -> Vec<Slot> {
    let slot = |value| {
        let variable = builder.local(builder.ty(value));
        if let Some(name) = builder.module.names.remove(&value) {
            builder.module.names.insert(variable, name);
        }
        (value, variable)
    };
    values.into_iter().map(slot).collect()
}

/// Stores the operands of an exit, or of a loop, and leaves it without any.
fn assign(builder: &mut Builder, instruction: Value, slots: &[Slot]) {
    let values: Values = operands(builder, instruction);
    slots.iter().zip(values).for_each(|(&(_, variable), value)| builder.store(variable, value));
    builder.module.set_operands(instruction, &[]);
}

/// Turns `if (c) {} else break;`, which is a loop's condition, into `if (!c) break;`.
fn put_exit_first(builder: &mut Builder, instruction: Value, control: Control) {
    let first = builder.module[control].arms[0];
    if builder.module[first].body.len() == 1 && ends_in(builder.module, first, Op::Yield) {
        let negated = builder.math(Math::Not, &operands(builder, instruction));
        builder.module.set_operands(instruction, &[negated]);
        builder.module[control].arms.swap(0, 1);
    }
}
