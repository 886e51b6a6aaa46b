//! What lavapipe would get wrong or die of, without a word.

use std::collections::HashMap;

use texelc::limits::{CPU_DRIVER_PRIVATE_BYTES, LAVAPIPE_NESTING};
use texelc_ir::{Block, ControlKind, Function, Module, Op};

use crate::{Error, Result};

/// It gives each lane of a vector its variables, however small the group is.
const MOST_LANES: u32 = 16;

/// Refuses a shader that lavapipe cannot be trusted with.
pub(super) fn check(module: &Module, invocations: u32) -> Result<()> {
    let bytes = texelc_host::private_bytes(module, invocations.max(MOST_LANES));
    Error::check_limit("a group", bytes, "bytes for its own variables", CPU_DRIVER_PRIVATE_BYTES)?;

    let mut depths = HashMap::new();
    for function in module.reachable_functions() {
        depths.insert(function, nesting(module, &depths, module[function].body, false).depth);
    }
    let unit = "levels of branches, counting one for each early exit";
    Error::check_limit("the shader", depths[&module.entry], unit, LAVAPIPE_NESTING)
}

/// A block as Mesa reshapes it: calls are inlined, and what follows a branch that may exit moves into the other arm.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u32,
    returns: bool,
    continues: bool,
    breaks: bool,
}

fn nesting(module: &Module, depths: &HashMap<Function, u32>, block: Block, in_switch: bool) -> Nesting {
    let (mut whole, mut level) = (Nesting::default(), 0_u32);
    for &instruction in &module[block].body {
        match module[instruction].op {
            Op::Return => whole.returns = true,
            Op::Continue => whole.continues = true,
            // A loop's own `break` stays one.
            Op::Break => whole.breaks = in_switch,
            Op::Call(callee) => whole.depth = whole.depth.max(level.saturating_add(depths[&callee])),
            Op::Control(control) => {
                let kind = &module[control].kind;
                let (is_if, is_loop) = (*kind == ControlKind::If, *kind == ControlKind::Loop);
                let mut exits = 0;
                for &arm in &module[control].arms {
                    let mut arm = nesting(module, depths, arm, if is_if { in_switch } else { !is_loop });
                    arm.continues &= !is_loop;
                    arm.breaks &= is_if;
                    // The cases of a `switch` are branches one after another.
                    let inside = level + if is_if { 1 } else { 1 + exits };
                    whole.depth = whole.depth.max(inside.saturating_add(arm.depth));
                    whole.returns |= arm.returns;
                    whole.continues |= arm.continues;
                    whole.breaks |= arm.breaks;
                    exits += u32::from(arm.returns || arm.continues || arm.breaks);
                }
                level += exits.min(1);
            }
            _ => {}
        }
    }
    whole
}
