//! Removes what cannot affect the result: instructions, parameters, stores that nothing reads, and whole constructs.
//!
//! Everything is dead until an effect needs it, so values that only feed each other round a loop go too.

use cranelift_entity::EntitySet;
use texelc_ir::{Block, Function, Module, Op, Space, Value};

use crate::edges::Edges;
use crate::join::{Join, passes_to_join};

/// Removes the instructions, joins' parameters and constructs that no effect needs.
pub fn remove_dead_code(module: &mut Module) {
    let functions = module.reachable_functions();
    let mut graph = Graph::default();
    for &function in &functions {
        graph.block(module, function, module[function].body, None);
    }
    let live = graph.mark(module);
    for function in functions {
        sweep(module, module[function].body, &live);
    }
}

/// What each value needs beyond its operands.
#[derive(Default)]
struct Graph {
    needs: Edges,
    roots: Vec<Value>,
    /// The functions whose calls stay although their results are unused.
    effectful: EntitySet<Function>,
}

impl Graph {
    fn effect(&mut self, function: Function, instruction: Value) {
        self.roots.push(instruction);
        self.effectful.insert(function);
    }

    fn block(&mut self, module: &Module, function: Function, block: Block, parent: Option<Value>) {
        for &instruction in &module[block].body {
            if let Some(parent) = parent {
                self.needs.add(instruction, parent);
            }
            match module[instruction].op {
                Op::Control(control) => {
                    module[control].arms.iter().for_each(|&arm| self.block(module, function, arm, Some(instruction)));
                    for join in Join::all(module, instruction) {
                        self.join(module, function, instruction, join);
                    }
                }
                Op::Yield | Op::Break | Op::Continue | Op::Unreachable => {}
                Op::Return => self.roots.push(instruction),
                Op::Call(callee) if !self.effectful.contains(callee) => {}
                Op::Store(_) => self.store(module, function, instruction),
                op if op.has_effects() => self.effect(function, instruction),
                _ => {}
            }
        }
    }

    fn store(&mut self, module: &Module, function: Function, store: Value) {
        let root = module.root(module.operands(store)[0]).0;
        match module[root].op {
            Op::Local => self.needs.add(root, store),
            Op::Global(global) if module[global].space == Space::Private => {
                self.needs.add(root, store);
                self.effectful.insert(function);
            }
            _ => self.effect(function, store),
        }
    }

    fn join(&mut self, module: &Module, function: Function, construct: Value, join: Join) {
        let sources = join.sources(module);
        if sources.is_empty() && matches!(join, Join::After(_)) {
            // Without the construct, control would reach the `Unreachable` after it.
            self.effect(function, construct);
        }
        join.params(module).iter().for_each(|&param| self.needs.add(param, construct));
        for source in sources {
            self.needs.add(construct, source);
            for (&param, &operand) in join.params(module).iter().zip(module.operands(source)) {
                self.needs.add(param, operand);
            }
        }
    }

    fn mark(self, module: &Module) -> EntitySet<Value> {
        self.needs.reach(self.roots, |value| if passes_to_join(module, value) { &[] } else { module.operands(value) })
    }
}

fn sweep(module: &mut Module, block: Block, live: &EntitySet<Value>) {
    let mut body = std::mem::take(&mut module[block].body);
    body.retain(|&instruction| live.contains(instruction) || module[instruction].op.is_exit());
    for &instruction in &body {
        if let Op::Control(control) = module[instruction].op {
            module[control].arms.clone().into_iter().for_each(|arm| sweep(module, arm, live));
            for join in Join::all(module, instruction) {
                join.retain(module, |param| live.contains(param));
            }
        }
    }
    module[block].body = body;
}
