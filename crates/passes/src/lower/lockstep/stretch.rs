//! The ordinary code between collective operations, which only active invocations run.

use rustc_hash::FxHashMap;
use texelc_ir::{Block, Builder, Control, ControlKind, Math, Module, Op, Value, Values};

use super::{Lockstep, Target, Targets};
use crate::structure::{block_of, exit_if, once};

/// The constructs of a stretch that stand around an instruction.
#[derive(Clone, Copy)]
struct Nesting {
    /// Whether any does.
    in_construct: bool,
    in_loop: bool,
    /// The innermost loop or `switch`, which `Break` leaves.
    breakable: Option<Control>,
}

impl Lockstep<'_> {
    /// Appends `if (active) instructions`, inside a `switch` if `Break` must be able to skip what is left of them.
    ///
    /// The values that later code needs pass through locals.
    pub(super) fn stretch(&mut self, builder: &mut Builder, instructions: &[Value], targets: &Targets) {
        if instructions.is_empty() {
            return;
        }
        let (locals, body): (Vec<Value>, Vec<Value>) =
            instructions.iter().partition(|&&value| builder.module[value].op == Op::Local);
        builder.module[builder.block].body.extend(locals);
        let arm = block_of(builder.module, body);
        let (pointers, values) = self.needed_later(builder.module, arm);
        let end = self.target_for(builder, &values);
        builder.within(arm, |builder| {
            end.slots.iter().zip(&values).for_each(|(&slot, &value)| builder.store(slot, value))
        });
        let breaks =
            self.redirect(builder, arm, targets, Nesting { in_construct: false, in_loop: false, breakable: None });
        let active = self.waiting.is_active(builder);
        builder.if_then(active, |builder| {
            if breaks {
                builder.within(arm, |builder| builder.effect(Op::Break, &[]));
                once(builder, arm);
            } else {
                builder.module[builder.block].body = std::mem::take(&mut builder.module[arm].body);
            }
        });

        for (&value, &slot) in values.iter().zip(&end.slots) {
            self.replacements.set(value, builder.load(slot));
        }
        for pointer in pointers {
            let data = builder.module[pointer];
            let copy = builder.push(data.op, data.ty, &Values::from(builder.module.operands(pointer)));
            self.replacements.apply(builder.module, copy);
            self.replacements.set(pointer, copy);
        }
    }

    /// What `block` defines and later code uses: pointers, which must be computed again, and other values.
    fn needed_later(&self, module: &Module, block: Block) -> (Vec<Value>, Vec<Value>) {
        let mut uses_within = FxHashMap::<Value, u32>::default();
        module.walk(block, &mut |user| {
            module.operands(user).iter().for_each(|&used| *uses_within.entry(used).or_default() += 1)
        });
        let (mut pointers, mut values) = (Vec::new(), Vec::new());
        for instruction in module[block].body.iter().rev() {
            let defined = match module[*instruction].op {
                Op::Control(control) => &module[control].results[..],
                _ => std::slice::from_ref(instruction),
            };
            for &value in defined {
                if uses_within.get(&value).copied().unwrap_or(0) == self.uses[value] {
                    continue;
                }
                if let Op::Access { .. } = module[value].op {
                    module.operands(value).iter().for_each(|&index| *uses_within.entry(index).or_default() -= 1);
                    pointers.push(value);
                } else {
                    values.push(value);
                }
            }
        }
        (pointers, values)
    }

    /// Turns the exits that leave the stretch into waiting, and says whether one of them became a `Break`.
    fn redirect(&mut self, builder: &mut Builder, block: Block, targets: &Targets, nesting: Nesting) -> bool {
        let mut leaves = false;
        let instructions = std::mem::take(&mut builder.module[block].body);
        builder.within(block, |builder| {
            for instruction in instructions {
                self.replacements.apply(builder.module, instruction);
                let op = builder.module[instruction].op;
                if let Some(target) = target_of(op, targets, nesting) {
                    let operands = Values::from(builder.module.operands(instruction));
                    target.slots.iter().zip(operands).for_each(|(&slot, value)| builder.store(slot, value));
                    self.waiting.set(builder, target.label);
                    if nesting.in_construct {
                        let zeros = break_operands(builder.module, nesting);
                        builder.effect(Op::Break, &zeros);
                        leaves = true;
                    }
                    continue;
                }
                if op == Op::Unreachable && !nesting.in_construct {
                    continue;
                }
                builder.module[block].body.push(instruction);
                if let Op::Control(control) = op {
                    leaves |= self.redirect_arms(builder, control, targets, nesting);
                }
            }
        });
        leaves
    }

    fn redirect_arms(&mut self, builder: &mut Builder, control: Control, targets: &Targets, outer: Nesting) -> bool {
        let (is_if, is_loop) =
            (builder.module[control].kind == ControlKind::If, builder.module[control].kind == ControlKind::Loop);
        let breakable = if is_if { outer.breakable } else { Some(control) };
        let inner = Nesting { in_construct: true, in_loop: outer.in_loop || is_loop, breakable };
        let mut leaves = false;
        for arm in builder.module[control].arms.clone() {
            leaves |= self.redirect(builder, arm, targets, inner);
        }
        if leaves && !is_if {
            let active = self.waiting.is_active(builder);
            let (waits, zeros) = (builder.math(Math::Not, &[active]), break_operands(builder.module, outer));
            exit_if(builder, waits, Op::Break, &zeros);
        }
        leaves
    }
}

/// Where `op` leads, if it is an exit out of the stretch.
fn target_of(op: Op, targets: &Targets, nesting: Nesting) -> Option<&Target> {
    match op {
        Op::Yield if !nesting.in_construct => targets.of_yield.as_ref(),
        Op::Break if nesting.breakable.is_none() => targets.of_break.as_ref(),
        Op::Continue if !nesting.in_loop => targets.of_continue.as_ref(),
        Op::Return => targets.of_return.as_ref(),
        _ => None,
    }
}

/// Operands for a `Break` whose results nothing will look at.
fn break_operands(module: &mut Module, nesting: Nesting) -> Values {
    let results = nesting.breakable.map(|control| module[control].results.clone()).unwrap_or_default();
    results.into_iter().map(|result| module.zero(module[result].ty)).collect()
}
