//! Gives a function one `Return`, at its end, so that its body can stand in for a call.

use texelc_ir::{Block, Builder, Control, ControlKind, Function, Module, Op, Type, Value, Values};

use crate::join::{Join, ends_in, find_exits};
use crate::structure::{add_results, block_of, exit_if, once};

/// How many early returns become nested `if`s. Those after them become breaks, which nest no deeper.
const MAX_NESTED_RETURNS: u32 = 6;

pub fn merge_returns(module: &mut Module, function: Function) {
    let body = module[function].body;
    let types: &[Type] = if module[function].result == Type::VOID { &[] } else { &[module[function].result] };
    nest(module, body, types, MAX_NESTED_RETURNS);
    let mut returns = Values::new();
    find_exits(module, body, Op::Return, &mut returns);
    if returns.len() == 1 && ends_in(module, body, Op::Return) {
        return;
    }
    let instructions = std::mem::take(&mut module[body].body);
    let arm = block_of(module, instructions);
    break_out(module, arm, types, false);
    let mut builder = Builder::new(module, body);
    let control = once(&mut builder, arm);
    let results = add_results(builder.module, control, types);
    builder.effect(Op::Return, &results);
}

/// Turns `if (c) { a; return x; } b; return y;` into `return c ? (a, x) : (b, y);`.
fn nest(module: &mut Module, block: Block, types: &[Type], budget: u32) {
    let returns_in_an_arm = |(position, &instruction): (usize, &Value)| {
        let Op::Control(control) = module[instruction].op else { return None };
        let data = &module[control];
        let returns = data.arms.iter().any(|&arm| ends_in(module, arm, Op::Return));
        (data.kind == ControlKind::If && data.results.is_empty() && returns).then_some((position, control))
    };
    let found = module[block].body.iter().enumerate().find_map(returns_in_an_arm);
    let Some((position, control)) = found.filter(|_| budget > 0) else { return };
    let mut rest = module[block].body.split_off(position + 1);
    for arm in module[control].arms.clone() {
        if ends_in(module, arm, Op::Yield) {
            module[arm].body.pop();
            module[arm].body.append(&mut rest);
        }
        nest(module, arm, types, budget - 1);
        if let Some(exit) = module.exit(arm).filter(|&exit| module[exit].op == Op::Return) {
            module[exit].op = Op::Yield;
        }
    }
    let results = add_results(module, control, types);
    Builder::new(module, block).effect(Op::Return, &results);
}

/// Turns each `Return` into a `Break`, and says whether there was one. From a `nested` loop or `switch` it passes
/// `true` and its value after the construct's own results.
fn break_out(module: &mut Module, block: Block, types: &[Type], nested: bool) -> bool {
    let mut returns = false;
    for instruction in std::mem::take(&mut module[block].body) {
        module[block].body.push(instruction);
        match module[instruction].op {
            Op::Return => {
                let values = Values::from_slice(module.operands(instruction));
                let operands = break_operands(module, &values, nested);
                module[instruction].op = Op::Break;
                module.set_operands(instruction, &operands);
                returns = true;
            }
            Op::Control(control) if module[control].kind == ControlKind::If => {
                for arm in module[control].arms.clone() {
                    returns |= break_out(module, arm, types, nested);
                }
            }
            Op::Control(control) => {
                let Some(results) = break_through(module, control, types) else { continue };
                let operands = break_operands(module, &results[1..], nested);
                exit_if(&mut Builder::new(module, block), results[0], Op::Break, &operands);
                returns = true;
            }
            _ => {}
        }
    }
    returns
}

fn break_operands(module: &mut Module, values: &[Value], nested: bool) -> Values {
    nested.then(|| module.constant(Type::BOOL, true)).into_iter().chain(values.iter().copied()).collect()
}

/// If a loop or `switch` holds a `Return`, gives it results that say whether that was taken, and with what value.
fn break_through(module: &mut Module, control: Control, types: &[Type]) -> Option<Values> {
    let own_breaks = Join::After(control).sources(module);
    let mut returns = false;
    for arm in module[control].arms.clone() {
        returns |= break_out(module, arm, types, true);
    }
    if !returns {
        return None;
    }
    let own_results = module[control].results.clone();
    let unused: Values = own_results.iter().map(|&result| module.zero(module[result].ty)).collect();
    let added: Vec<Type> = [Type::BOOL].iter().chain(types).copied().collect();
    let not_returning: Values = added.iter().map(|&ty| module.zero(ty)).collect();
    // Both lists are in program order.
    let mut own_breaks = own_breaks.into_iter().peekable();
    for exit in Join::After(control).sources(module) {
        let passed = module.operands(exit);
        let parts = if own_breaks.next_if_eq(&exit).is_some() { [passed, &not_returning] } else { [&unused, passed] };
        module.set_operands(exit, &parts.concat());
    }
    Some(add_results(module, control, &added))
}
