//! The places where paths meet, and the instructions that pass values there.

use smallvec::{SmallVec, smallvec};
use texelc_ir::{Block, Control, ControlKind, Module, Op, Value, Values};

/// A list of parameters, each of which takes one operand from every source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    /// The results of a construct.
    After(Control),
    /// The parameters of a loop's continuing block.
    Continuing(Control),
    /// The parameters of a loop's body. The loop's own instruction is their first source.
    Body(Control, Value),
}

impl Join {
    /// The joins of a construct, or none for any other instruction.
    pub fn all(module: &Module, instruction: Value) -> SmallVec<[Join; 3]> {
        match module[instruction].op {
            Op::Control(control) if module[control].kind == ControlKind::Loop => {
                smallvec![Join::After(control), Join::Continuing(control), Join::Body(control, instruction)]
            }
            Op::Control(control) => smallvec![Join::After(control)],
            _ => smallvec![],
        }
    }

    pub fn params(self, module: &Module) -> &[Value] {
        match self {
            Join::After(control) => &module[control].results,
            Join::Continuing(control) => &module[module[control].arms[1]].params,
            Join::Body(control, _) => &module[module[control].arms[0]].params,
        }
    }

    pub fn params_mut(self, module: &mut Module) -> &mut Vec<Value> {
        let block = match self {
            Join::After(control) => return &mut module[control].results,
            Join::Continuing(control) => module[control].arms[1],
            Join::Body(control, _) => module[control].arms[0],
        };
        &mut module[block].params
    }

    pub fn sources(self, module: &Module) -> Values {
        let mut found = Values::new();
        match self {
            Join::After(control) => {
                let exit = if module[control].kind == ControlKind::If { Op::Yield } else { Op::Break };
                module[control].arms.iter().for_each(|&arm| find_exits(module, arm, exit, &mut found));
            }
            Join::Continuing(control) => find_exits(module, module[control].arms[0], Op::Continue, &mut found),
            Join::Body(control, instruction) => {
                found.push(instruction);
                find_exits(module, module[control].arms[1], Op::Yield, &mut found);
            }
        }
        found
    }

    /// Removes the parameters that fail `keep`, and their operands from every source.
    pub fn retain(self, module: &mut Module, keep: impl Fn(Value) -> bool) {
        if self.params(module).iter().all(|&param| keep(param)) {
            return;
        }
        for source in self.sources(module) {
            let pairs = self.params(module).iter().zip(module.operands(source));
            let kept: Values = pairs.filter(|&(&param, _)| keep(param)).map(|(_, &operand)| operand).collect();
            module.set_operands(source, &kept);
        }
        self.params_mut(module).retain(|&param| keep(param));
    }
}

/// Whether an exit in one of this construct's arms is aimed at the construct itself.
pub fn catches(kind: &ControlKind, exit: Op) -> bool {
    match exit {
        Op::Yield => true,
        Op::Break => *kind != ControlKind::If,
        Op::Continue => *kind == ControlKind::Loop,
        _ => false,
    }
}

/// Collects the exits of one kind that leave `block`.
pub fn find_exits(module: &Module, block: Block, exit: Op, found: &mut Values) {
    for &instruction in &module[block].body {
        match module[instruction].op {
            Op::Control(control) if !catches(&module[control].kind, exit) => {
                module[control].arms.iter().for_each(|&arm| find_exits(module, arm, exit, found));
            }
            op if op == exit => found.push(instruction),
            _ => {}
        }
    }
}

/// Whether `block` ends in this kind of exit.
pub fn ends_in(module: &Module, block: Block, exit: Op) -> bool {
    module.exit(block).is_some_and(|last| module[last].op == exit)
}

/// Whether an instruction's operands only go to the parameters of a join.
pub fn passes_to_join(module: &Module, instruction: Value) -> bool {
    match module[instruction].op {
        Op::Yield | Op::Break | Op::Continue => true,
        Op::Control(control) => module[control].kind == ControlKind::Loop,
        _ => false,
    }
}
