//! What a few instructions have a say in, through values, variables, calls and branches.
//!
//! It errs towards too much: a variable is affected everywhere if one store to it is, and so is a function's result
//! if one call's arguments are.

use cranelift_entity::{EntityRef, EntitySet};
use texelc_ir::{Block, Control, ControlKind, Function, Module, Op, Value, Values};

use crate::edges::Edges;
use crate::join::{Join, catches, passes_to_join};

/// The values that depend on a `source`, and the instructions of which one decides whether, or how often, they run.
pub fn affected_by(module: &Module, is_source: impl Fn(Value) -> bool) -> EntitySet<Value> {
    follow(module, Rejoining::AtTarget, is_source)
}

/// Like [`affected_by`], but by the coarser rules with which WGSL judges whether control flow is uniform.
pub fn affected_in_wgsl(module: &Module, is_source: impl Fn(Value) -> bool) -> EntitySet<Value> {
    follow(module, Rejoining::AfterConstruct, is_source)
}

/// Where those who take an exit are together with the others again.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rejoining {
    /// Where the exit leads.
    AtTarget,
    /// Only after a construct from which no exit leads further out. So a `Continue` parts them for the whole loop.
    AfterConstruct,
}

fn follow(module: &Module, rejoining: Rejoining, is_source: impl Fn(Value) -> bool) -> EntitySet<Value> {
    let nodes = module.values.len() + 2 * module.functions.len();
    let mut graph = Graph { module, rejoining, edges: Edges::default(), nodes, function: module.entry };
    let mut sources = Vec::new();
    for function in module.reachable_functions() {
        graph.function = function;
        let start = graph.node();
        graph.block(module[function].body, start);
        module.walk(module[function].body, &mut |value| sources.extend(is_source(value).then_some(value)));
    }
    graph.edges.reach(sources, |_| &[])
}

struct Graph<'m> {
    module: &'m Module,
    rejoining: Rejoining,
    edges: Edges,
    /// The module's values, and after them the nodes that stand for no instruction.
    nodes: usize,
    function: Function,
}

impl Graph<'_> {
    /// The node for whether a function is called.
    fn called(&self, function: Function) -> Value {
        Value::new(self.module.values.len() + 2 * function.index())
    }

    /// The node for what a function returns.
    fn result(&self, function: Function) -> Value {
        Value::new(self.called(function).index() + 1)
    }

    fn node(&mut self) -> Value {
        self.nodes += 1;
        Value::new(self.nodes - 1)
    }

    /// Gives the exits that leave `block`. `reached` stands for whether it runs.
    fn block(&mut self, block: Block, mut reached: Value) -> Values {
        let (module, mut leaving) = (self.module, Values::new());
        for &instruction in &module[block].body {
            let op = module[instruction].op;
            self.edges.add(reached, instruction);
            if !matches!(op, Op::Return | Op::ArrayLength) && !passes_to_join(module, instruction) {
                module.operands(instruction).iter().for_each(|&operand| self.edges.add(operand, instruction));
            }
            match op {
                Op::Control(control) => {
                    let exits = self.construct(instruction, control);
                    if !exits.is_empty() {
                        reached = self.node();
                        exits.iter().for_each(|&exit| self.edges.add(exit, reached));
                    }
                    leaving.extend(exits);
                }
                Op::Return => {
                    let causes = module.operands(instruction).iter().chain([&instruction]);
                    causes.for_each(|&cause| self.edges.add(cause, self.result(self.function)));
                }
                Op::Store(_) => {
                    let variable = module.root(module.operands(instruction)[0]).0;
                    self.edges.add(instruction, variable);
                    if module[variable].op != Op::Local {
                        self.edges.add(self.called(self.function), instruction);
                    }
                }
                Op::Barrier { .. } => self.edges.add(self.called(self.function), instruction),
                Op::Call(callee) => self.call(instruction, callee, reached),
                _ => {}
            }
            leaving.extend(op.is_exit().then_some(instruction));
        }
        leaving
    }

    /// Gives the exits that lead further out than the construct.
    fn construct(&mut self, instruction: Value, control: Control) -> Values {
        let (module, data) = (self.module, &self.module[control]);
        let mut exits: Values = data.arms.iter().flat_map(|&arm| self.block(arm, instruction)).collect();
        let rejoins_late = self.rejoining == Rejoining::AfterConstruct;
        if data.kind == ControlKind::Loop {
            let parts_loop = |&&exit: &&Value| rejoins_late || matches!(module[exit].op, Op::Break | Op::Return);
            exits.iter().filter(parts_loop).for_each(|&exit| self.edges.add(exit, instruction));
        }
        for join in Join::all(module, instruction) {
            for source in join.sources(module) {
                for (&param, &operand) in join.params(module).iter().zip(module.operands(source)) {
                    self.edges.add(source, param);
                    self.edges.add(operand, param);
                }
            }
        }
        let leads_on = |exit: &Value| module[*exit].op != Op::Unreachable && !catches(&data.kind, module[*exit].op);
        if let Some(outward) = exits.iter().copied().find(leads_on).filter(|_| rejoins_late) {
            exits.iter().filter(|exit| !leads_on(exit)).for_each(|&exit| self.edges.add(exit, outward));
        }
        exits.retain(|exit| leads_on(exit));
        exits
    }

    fn call(&mut self, call: Value, callee: Function, reached: Value) {
        let (module, called) = (self.module, self.called(callee));
        self.edges.add(reached, called);
        self.edges.add(self.called(self.function), called);
        self.edges.add(self.result(callee), call);
        for (&param, &argument) in module[module[callee].body].params.iter().zip(module.operands(call)) {
            self.edges.add(argument, param);
            if module.types.as_pointer(module[param].ty).is_some() {
                self.edges.add(param, module.root(argument).0);
            }
        }
    }
}
