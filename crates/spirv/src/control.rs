//! Structured control flow as basic blocks, and what exits pass as phis.

use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};
use spirv::{LoopControl, Op as Spv, SelectionControl};
use texelc_ir::{Block, Case, Control, ControlData, ControlKind, Hint, Op, Value};

use crate::Version;
use crate::constant::literal_words;
use crate::emitter::Emitter;
use crate::section::{Id, Words};

/// A basic block that exits lead to.
pub(crate) struct Join {
    label: Id,
    /// `Yield`, `Break` or `Continue`.
    exit: Op,
    is_switch: bool,
    /// Each exit taken so far, and the basic block that it ends.
    edges: SmallVec<[(Value, Id); 2]>,
}

impl Emitter<'_> {
    pub fn start_block(&mut self, label: Id) {
        self.effect(Spv::Label, &[label]);
        self.body.label = label;
        self.body.handles.clear();
        self.forget_line();
    }

    /// Writes a construct, and tells whether anything leaves it at its end.
    pub fn control(&mut self, value: Value, control: Control) -> bool {
        let (data, operands) = (&self.module[control], self.module.operands(value));
        match &data.kind {
            ControlKind::If => self.branch(data, operands[0]),
            ControlKind::Loop => self.repeat(data, operands),
            ControlKind::Switch(cases) => self.switch(data, cases, operands[0]),
        }
        let reached = self.close_join(&data.results);
        if !reached {
            self.effect(Spv::Unreachable, &[]);
        }
        reached
    }

    pub fn exit(&mut self, exit: Value) {
        match (self.module[exit].op, self.module.operands(exit)) {
            (Op::Return, &[value]) => {
                let value = self.id(value);
                self.effect(Spv::ReturnValue, &[value]);
            }
            (Op::Return, _) => self.effect(Spv::Return, &[]),
            (Op::Discard, _) if self.has(Version::V1_6) => self.effect(Spv::TerminateInvocation, &[]),
            (Op::Discard, _) => self.effect(Spv::Kill, &[]),
            (Op::Unreachable, _) => self.effect(Spv::Unreachable, &[]),
            _ => {
                let label = self.take_edge(exit);
                self.effect(Spv::Branch, &[label]);
            }
        }
    }

    fn open_join(&mut self, exit: Op, is_switch: bool) -> Id {
        let label = self.fresh_id();
        self.push_join(label, exit, is_switch);
        label
    }

    fn push_join(&mut self, label: Id, exit: Op, is_switch: bool) {
        self.body.joins.push(Join { label, exit, is_switch, edges: SmallVec::new() });
    }

    fn join_of(&mut self, exit: Op) -> &mut Join {
        self.body.joins.iter_mut().rfind(|join| join.exit == exit).expect("an exit has a construct to leave")
    }

    /// Records that the current basic block ends in `exit`, and gives where that leads.
    fn take_edge(&mut self, exit: Value) -> Id {
        let from = self.body.label;
        let join = self.join_of(self.module[exit].op);
        join.edges.push((exit, from));
        join.label
    }

    /// Starts the basic block of the innermost join and defines `values` by its edges. Tells whether it has any.
    fn close_join(&mut self, values: &[Value]) -> bool {
        let join = self.body.joins.pop().expect("an open join");
        self.start_block(join.label);
        if join.edges.is_empty() {
            return false;
        }
        for (index, &value) in values.iter().enumerate() {
            let mut sources = Words::new();
            for &(exit, from) in &join.edges {
                sources.extend([self.id(self.module.operands(exit)[index]), from]);
            }
            self.ids[value.index()] = if sources.iter().step_by(2).all(|&source| source == sources[0]) {
                sources[0]
            } else {
                let ty = self.ty(self.module[value].ty);
                self.require_arithmetic(self.module[value].ty);
                self.op(Spv::Phi, ty, &sources)
            };
        }
        true
    }

    /// The exit that is all of `arm`, if a conditional branch may go straight to where it leads.
    fn bare_exit(&mut self, arm: Block) -> Option<Value> {
        let &[exit] = &self.module[arm].body[..] else { return None };
        match self.module[exit].op {
            Op::Yield | Op::Continue => Some(exit),
            Op::Break if !self.join_of(Op::Break).is_switch => Some(exit),
            _ => None,
        }
    }

    fn branch(&mut self, data: &ControlData, condition: Value) {
        let condition = self.id(condition);
        let merge = self.open_join(Op::Yield, false);
        let mut bare = [self.bare_exit(data.arms[0]), self.bare_exit(data.arms[1])];
        let yields = bare.map(|exit| exit.map(|exit| self.module[exit].op == Op::Yield));
        // Leaving a loop early is no selection, and is how drivers expect a loop's condition.
        let is_loop_exit = matches!(yields, [Some(true), Some(false)] | [Some(false), Some(true)]);
        if !is_loop_exit || self.options.merge_every_branch {
            // A selection leaves only through its arms or to its merge block, and its two targets differ.
            bare = match yields {
                [_, Some(true)] => [None, bare[1]],
                [Some(true), _] => [bare[0], None],
                _ => [None, None],
            };
            self.effect(Spv::SelectionMerge, &[merge, selection_control(data.hint).bits()]);
        }
        let labels = bare.map(|exit| match exit {
            Some(exit) => self.take_edge(exit),
            None => self.fresh_id(),
        });
        self.effect(Spv::BranchConditional, &[condition, labels[0], labels[1]]);
        for index in (0..2).filter(|&index| bare[index].is_none()) {
            self.start_block(labels[index]);
            self.block(data.arms[index]);
        }
    }

    fn switch(&mut self, data: &ControlData, cases: &[Case], selector: Value) {
        let (module, merge) = (self.module, self.open_join(Op::Break, true));
        let scalar = module[selector].ty.shape().scalar;
        let mut operands: Words = smallvec![self.id(selector), merge];
        let mut arms = Vec::with_capacity(cases.len());
        for (case, &arm) in cases.iter().zip(&data.arms) {
            match module[arm].body[..] {
                [exit] if case.default && module[exit].op == Op::Break => _ = self.take_edge(exit),
                _ if case.default => {
                    operands[1] = self.fresh_id();
                    arms.push((operands[1], arm));
                }
                _ if case.labels.is_empty() => {}
                _ => {
                    let label = self.fresh_id();
                    for &bits in &case.labels {
                        operands.extend(literal_words(scalar, bits).into_iter().chain([label]));
                    }
                    arms.push((label, arm));
                }
            }
        }
        self.check_length(operands.len());
        self.effect(Spv::SelectionMerge, &[merge, selection_control(data.hint).bits()]);
        self.effect(Spv::Switch, &operands);
        for (label, arm) in arms {
            self.start_block(label);
            self.block(arm);
        }
    }

    fn repeat(&mut self, data: &ControlData, initial: &[Value]) {
        let (module, body, continuing) = (self.module, data.arms[0], data.arms[1]);
        let (initial, before, header) = (self.ids_of(initial), self.body.label, self.fresh_id());
        self.effect(Spv::Branch, &[header]);
        self.start_block(header);
        // Each phi starts out taking itself from the continuing block, which stays right if nothing gets there.
        let (merge, next) = (self.open_join(Op::Break, false), self.open_join(Op::Continue, false));
        let mut back_edges: SmallVec<[usize; 4]> = SmallVec::new();
        for (&param, first) in module[body].params.iter().zip(initial) {
            let (ty, id) = (self.ty(module[param].ty), self.fresh_id());
            self.effect(Spv::Phi, &[ty, id, first, before, id, next]);
            self.ids[param.index()] = id;
            back_edges.push(self.functions.words.len() - 2);
        }
        self.loop_header(merge, next, data.hint);
        self.block(body);

        if !self.close_join(&module[continuing].params) {
            return self.effect(Spv::Branch, &[header]);
        }
        self.push_join(header, Op::Yield, false);
        self.block(continuing);
        for (exit, from) in self.body.joins.pop().expect("the header's join").edges {
            for (&at, &value) in back_edges.iter().zip(module.operands(exit)) {
                let source = [self.id(value), from];
                self.functions.words[at..at + 2].copy_from_slice(&source);
            }
        }
    }

    /// Ends the header of a loop, and starts its body.
    pub fn loop_header(&mut self, merge: Id, next: Id, hint: Option<Hint>) {
        let (control, length) = match hint {
            Some(Hint::Unroll) => (LoopControl::UNROLL, None),
            Some(Hint::DontUnroll) => (LoopControl::DONT_UNROLL, None),
            Some(Hint::DependencyInfinite) if self.has(Version::V1_1) => (LoopControl::DEPENDENCY_INFINITE, None),
            Some(Hint::DependencyLength(length)) if self.has(Version::V1_1) => {
                (LoopControl::DEPENDENCY_LENGTH, Some(length))
            }
            _ => (LoopControl::NONE, None),
        };
        self.functions.push(Spv::LoopMerge, &[merge, next, control.bits()], length.as_slice());
        let body = self.fresh_id();
        self.effect(Spv::Branch, &[body]);
        self.start_block(body);
    }
}

fn selection_control(hint: Option<Hint>) -> SelectionControl {
    match hint {
        Some(Hint::Flatten) => SelectionControl::FLATTEN,
        Some(Hint::DontFlatten) => SelectionControl::DONT_FLATTEN,
        _ => SelectionControl::NONE,
    }
}
