//! Which values can differ between the lanes of a chunk, and which constructs can part its lanes.
//!
//! A value that is the same in all *active* lanes stays a scalar. A construct is *masked* if lanes can reach its end at
//! different times: an `if` on a varying condition, or the target of an exit from inside a masked construct. Three
//! kinds of instruction name constructs here: an `if`, a loop or a block stands for the join after it, and the `Yield`
//! of a continuing block for the join before that block.

use cranelift_entity::EntitySet;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{Block, Control, ControlKind, GroupOp, Module, Op, Value};

use super::grid::Grid;
use super::variables::is_per_invocation;
use crate::edges::Edges;
use crate::join::{Join, passes_to_join};

pub struct Divergence {
    /// The varying values and the masked constructs.
    divergent: EntitySet<Value>,
    /// The constructs that an exit to something further out passes through.
    crossed: EntitySet<Value>,
}

impl Divergence {
    pub fn new(module: &Module, grid: &Grid) -> Divergence {
        let (edges, roots, frames, crossed) = Default::default();
        let mut analysis = Analysis { module, grid, edges, roots, frames, crossed };
        analysis.block(module[module.entry].body);
        Divergence { divergent: analysis.edges.reach(analysis.roots, |_| &[]), crossed: analysis.crossed }
    }

    pub fn varies(&self, value: Value) -> bool {
        self.divergent.contains(value)
    }

    pub fn is_masked(&self, construct: Value) -> bool {
        self.divergent.contains(construct)
    }

    pub fn is_crossed(&self, construct: Value) -> bool {
        self.crossed.contains(construct)
    }
}

/// The instruction that stands for the join before a loop's continuing block.
pub fn iteration(module: &Module, control: Control) -> Value {
    module.exit(module[control].arms[1]).expect("a continuing block has an exit")
}

/// An enclosing construct, and the exit that is aimed at it.
#[derive(Clone, Copy)]
struct Frame {
    construct: Value,
    exit: Op,
}

struct Analysis<'a> {
    module: &'a Module,
    grid: &'a Grid,
    edges: Edges,
    roots: Vec<Value>,
    frames: Vec<Frame>,
    crossed: EntitySet<Value>,
}

impl Analysis<'_> {
    fn block(&mut self, block: Block) {
        let module = self.module;
        for &instruction in &module[block].body {
            let causes = match module[instruction].op {
                Op::Kernel(KernelOp::Combine(..) | KernelOp::AnyLane) => &[],
                Op::Kernel(KernelOp::Shuffle) => &module.operands(instruction)[1..],
                _ if passes_to_join(module, instruction) => &[],
                _ => module.operands(instruction),
            };
            causes.iter().for_each(|&operand| self.edges.add(operand, instruction));
            match module[instruction].op {
                Op::Control(control) => self.construct(instruction, control),
                exit @ (Op::Break | Op::Continue) => self.exit(exit),
                Op::Kernel(KernelOp::Combine(GroupOp::Reduce, _)) => {}
                Op::Kernel(KernelOp::Atomic(_) | KernelOp::Combine(..)) => self.roots.push(instruction),
                Op::Kernel(KernelOp::Load { .. }) if is_per_invocation(module, module.operands(instruction)[0]) => {
                    self.roots.push(instruction);
                }
                Op::Kernel(id) if self.grid.varies(id) => self.roots.push(instruction),
                _ => {}
            }
        }
    }

    fn within(&mut self, construct: Value, exit: Op, block: Block) {
        self.frames.push(Frame { construct, exit });
        self.block(block);
        self.frames.pop();
    }

    fn construct(&mut self, instruction: Value, control: Control) {
        let (module, arms) = (self.module, &self.module[control].arms);
        match module[control].kind {
            ControlKind::If => arms.iter().for_each(|&arm| self.within(instruction, Op::Yield, arm)),
            ControlKind::Switch(_) => self.within(instruction, Op::Break, arms[0]),
            ControlKind::Loop => {
                self.edges.add(iteration(module, control), instruction);
                self.frames.push(Frame { construct: instruction, exit: Op::Break });
                self.within(iteration(module, control), Op::Continue, arms[0]);
                self.block(arms[1]);
                self.frames.pop();
            }
        }
        for join in Join::all(module, instruction) {
            let sources = join.sources(module);
            // Lanes that come by one exit come together, unless that is in different iterations.
            let parted_by = match join {
                Join::After(_) if module[control].kind == ControlKind::Loop || sources.len() > 1 => Some(instruction),
                Join::Continuing(_) if sources.len() > 1 => Some(iteration(module, control)),
                _ => None,
            };
            for (index, &param) in join.params(module).iter().enumerate() {
                let passed = sources.iter().map(|&source| module.operands(source)[index]);
                passed.chain(parted_by).for_each(|cause| self.edges.add(cause, param));
            }
        }
    }

    fn exit(&mut self, exit: Op) {
        let position = self.frames.iter().rposition(|frame| frame.exit == exit).expect("an exit has a target");
        let target = self.frames[position].construct;
        for frame in &self.frames[position + 1..] {
            self.crossed.insert(frame.construct);
            self.edges.add(frame.construct, target);
            if frame.exit == Op::Break {
                // A masked exit ends with a `Break`, which this block would catch.
                self.edges.add(target, frame.construct);
            }
        }
    }
}
