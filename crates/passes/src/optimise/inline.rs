//! Replaces calls by the bodies of their functions.
//!
//! Sizes are summed from the callees up and bodies are copied from `main` down, so each copy is final.

use cranelift_entity::SecondaryMap;
use texelc_ir::{Block, Builder, ControlKind, Function, Module, Op, Replacements, Value, copy_block};
use texelc_source::limits::INLINED_NESTING;

use super::returns::merge_returns;

/// Which calls to inline.
#[derive(Clone, Copy, Debug)]
pub struct Inlining {
    /// A function with several calls is inlined up to this many instructions, counting what it inlines itself.
    pub max_size: usize,
}

impl Inlining {
    /// What makes a module smaller: functions with one call, and those that are hardly longer than a call.
    pub const FOR_SIZE: Inlining = Inlining { max_size: 32 };
}

#[derive(Clone, Copy, Default)]
struct Facts {
    calls: usize,
    size: usize,
    depth: u32,
    discards: bool,
    inlined: bool,
    still_called: bool,
}

/// Inlines the functions that have one call or are small enough, unless that would nest too deeply.
pub fn inline(module: &mut Module, inlining: Inlining) {
    let order = module.reachable_functions();
    let mut facts = SecondaryMap::<Function, Facts>::new();
    for &function in &order {
        module.walk(module[function].body, &mut |instruction| {
            if let Op::Call(callee) = module[instruction].op {
                facts[callee].calls += 1;
            }
        });
    }
    for &function in &order[..order.len() - 1] {
        let mut own = facts[function];
        measure(module, module[function].body, &facts, &mut own);
        own.inlined = own.calls == 1 || own.size <= inlining.max_size;
        if own.inlined {
            merge_returns(module, function);
            own.depth = depth(module, module[function].body);
        }
        facts[function] = own;
    }
    facts[module.entry].still_called = true;
    let mut inliner = Inliner { module, facts, results: Replacements::default(), copies: Replacements::default() };
    for &function in order.iter().rev() {
        if inliner.facts[function].still_called {
            inliner.block(inliner.module[function].body, 0, false);
        }
    }
}

fn measure(module: &Module, body: Block, facts: &SecondaryMap<Function, Facts>, own: &mut Facts) {
    module.walk(body, &mut |instruction| {
        let op = module[instruction].op;
        let inlined =
            if let Op::Call(callee) = op { facts[callee].size * usize::from(facts[callee].inlined) } else { 0 };
        own.size = own.size.saturating_add(inlined).saturating_add(1);
        own.discards |= op == Op::Discard;
    });
}

fn depth(module: &Module, block: Block) -> u32 {
    let of_construct = |&instruction: &Value| {
        let Op::Control(control) = module[instruction].op else { return None };
        module[control].arms.iter().map(|&arm| 1 + depth(module, arm)).max()
    };
    module[block].body.iter().filter_map(of_construct).max().unwrap_or(0)
}

struct Inliner<'m> {
    module: &'m mut Module,
    facts: SecondaryMap<Function, Facts>,
    /// What stands in for each inlined call.
    results: Replacements,
    copies: Replacements,
}

impl Inliner<'_> {
    fn block(&mut self, block: Block, depth: u32, continuing: bool) {
        // A copied body joins this stack, so a long chain of calls needs no recursion.
        let mut pending: Vec<_> = self.module[block].body.drain(..).rev().map(Step::Visit).collect();
        while let Some(step) = pending.pop() {
            let instruction = match step {
                Step::Visit(instruction) => instruction,
                Step::Finish { call, result } => {
                    self.results.set(call, self.results.get(result));
                    continue;
                }
            };
            self.results.apply(self.module, instruction);
            match self.module[instruction].op {
                Op::Call(callee) if self.may_inline(callee, depth, continuing) => {
                    self.copy(instruction, callee, &mut pending);
                    continue;
                }
                Op::Call(callee) => self.facts[callee].still_called = true,
                Op::Control(control) => {
                    let is_loop = self.module[control].kind == ControlKind::Loop;
                    for (index, arm) in self.module[control].arms.clone().into_iter().enumerate() {
                        self.block(arm, depth + 1, continuing || is_loop && index == 1);
                    }
                }
                _ => {}
            }
            self.module[block].body.push(instruction);
        }
    }

    /// A continuing block must reach its end.
    fn may_inline(&self, callee: Function, depth: u32, continuing: bool) -> bool {
        let facts = self.facts[callee];
        facts.inlined && depth + facts.depth <= INLINED_NESTING && !(continuing && facts.discards)
    }

    fn copy(&mut self, call: Value, callee: Function, pending: &mut Vec<Step>) {
        let module = &mut *self.module;
        let (source, copy) = (module[callee].body, module.add_block());
        for (&param, &argument) in module[source].params.iter().zip(module.operands(call)) {
            self.copies.set(param, argument);
        }
        copy_block(&mut Builder::new(module, copy), source, &mut self.copies);
        let mut body = std::mem::take(&mut module[copy].body);
        if let Some(&[result]) = body.pop().map(|exit| module.operands(exit)) {
            pending.push(Step::Finish { call, result });
        }
        pending.extend(body.into_iter().rev().map(Step::Visit));
    }
}

enum Step {
    Visit(Value),
    /// The end of a copied body, whose `result` may itself be a call that has been inlined since.
    Finish {
        call: Value,
        result: Value,
    },
}
