//! Computes once, at the start of a work-item, the scalars that all its chunks agree on.
//!
//! Shaders derive much from their uniforms. A driver leaves that inside the loop over chunks, since it may not move a
//! load or a call out of a branch. Here every operation is defined for every input, so any may move.

use cranelift_entity::EntitySet;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{Block, Control, ControlKind, Memory, Module, Op, Value};

pub fn hoist_invariants(module: &mut Module) {
    let body = module[module.entry].body;
    let mut hoister = Hoister { module, invariant: EntitySet::new(), hoisted: Vec::new() };
    hoister.classify(body);
    hoister.take_from(body);
    let hoisted = hoister.hoisted;
    module[body].body.splice(..0, hoisted);
}

struct Hoister<'m> {
    module: &'m mut Module,
    invariant: EntitySet<Value>,
    hoisted: Vec<Value>,
}

impl Hoister<'_> {
    /// Marks what is invariant, and says whether all of `block` is.
    fn classify(&mut self, block: Block) -> bool {
        let mut all = true;
        for instruction in self.module[block].body.clone() {
            let is_known = |&operand: &Value| {
                let op = self.module[operand].op;
                op.is_constant() || matches!(op, Op::Global(_)) || self.invariant.contains(operand)
            };
            let has_known_operands = self.module.operands(instruction).iter().all(is_known);
            let is_invariant = match self.module[instruction].op {
                Op::Control(control) => self.classify_construct(control, has_known_operands),
                Op::Yield => {
                    all &= has_known_operands;
                    continue;
                }
                _ => has_known_operands && self.may_move(instruction),
            };
            if is_invariant {
                self.invariant.insert(instruction);
            }
            all &= is_invariant;
        }
        all
    }

    /// An `if` moves as a whole. A loop does not: it might never end.
    fn classify_construct(&mut self, control: Control, has_known_operands: bool) -> bool {
        let mut is_invariant = has_known_operands && self.module[control].kind == ControlKind::If;
        self.module[control].arms.clone().into_iter().for_each(|arm| is_invariant &= self.classify(arm));
        if is_invariant {
            self.invariant.extend(self.module[control].results.iter().copied());
        }
        is_invariant
    }

    fn may_move(&self, instruction: Value) -> bool {
        let data = self.module[instruction];
        // A whole vector takes longer to fetch back than most take to make.
        let is_narrow = data.ty.numeric().is_some_and(|shape| shape.rows <= 4);
        is_narrow
            && match data.op {
                Op::Kernel(KernelOp::Load { memory: Memory::PLAIN, .. }) => {
                    self.module.pointer_type(self.module.operands(instruction)[0]).space.is_constant()
                }
                // Only functions of math are left.
                Op::Call(_) => true,
                op => op.is_pure(),
            }
    }

    fn take_from(&mut self, block: Block) {
        for instruction in std::mem::take(&mut self.module[block].body) {
            if self.invariant.contains(instruction) {
                self.hoisted.push(instruction);
                continue;
            }
            if let Op::Control(control) = self.module[instruction].op {
                self.module[control].arms.clone().into_iter().for_each(|arm| self.take_from(arm));
            }
            self.module[block].body.push(instruction);
        }
    }
}
