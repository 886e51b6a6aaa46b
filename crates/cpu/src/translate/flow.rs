//! Constructs and their exits, as branches and jumps.

use texelc_ir::{Block, Control, ControlKind, Math, Op, Scalar, Value};

use super::{Translator, Words, words_in};
use crate::code::{Instruction, Move, Register};

/// A place where paths meet.
pub struct Join {
    /// The kind of exit that leads here.
    exit: Op,
    params: Vec<Value>,
    /// The registers of the parameters, once they are needed.
    words: Option<Words>,
    /// The instructions whose target it is.
    sources: Vec<usize>,
}

impl Translator<'_> {
    pub(super) fn block(&mut self, block: Block) {
        if let Some(exit) = self.up_to_exit(block) {
            self.exit(exit);
        }
    }

    /// Translates all but the exit, and gives that if it leads somewhere. `Return` only ends `main`.
    fn up_to_exit(&mut self, block: Block) -> Option<Value> {
        let module = self.module;
        for &instruction in &module[block].body {
            match module[instruction].op {
                Op::Control(control) => self.construct(control, module.operands(instruction)),
                Op::Yield | Op::Break | Op::Continue => return Some(instruction),
                Op::Return | Op::Unreachable => {}
                _ => self.words[instruction] = self.instruction(instruction),
            }
        }
        None
    }

    fn exit(&mut self, exit: Value) {
        let op = self.module[exit].op;
        let position = self.joins.iter().rposition(|join| join.exit == op).expect("an exit has a target");
        let (from, to) = (self.joined(self.module.operands(exit)), self.words_of_join(position));
        let here = self.here();
        self.joins[position].sources.push(here);
        self.jump(usize::MAX, &from, &to);
    }

    fn jump(&mut self, target: usize, from: &Words, to: &Words) {
        let moves = from.iter().zip(to).filter(|(from, to)| from != to).map(|(&from, &to)| Move { from, to }).collect();
        self.push(Instruction::Jump { target, moves });
    }

    fn open(&mut self, exit: Op, params: &[Value]) {
        self.joins.push(Join { exit, params: params.into(), words: None, sources: Vec::new() });
    }

    fn words_of_join(&mut self, position: usize) -> Words {
        if self.joins[position].words.is_none() {
            self.joins[position].words = Some(self.registers_for(&self.joins[position].params.clone()));
        }
        self.joins[position].words.clone().unwrap_or_default()
    }

    fn registers_for(&mut self, params: &[Value]) -> Words {
        params.iter().flat_map(|&param| self.temporaries(self.scalar_of(param))).collect()
    }

    fn define(&mut self, params: &[Value], mut words: &[Register]) {
        for &param in params {
            let own;
            (own, words) = words.split_at(words_in(self.scalar_of(param)));
            self.words[param] = own.into();
        }
    }

    /// Translates the block before the innermost join, and places that join. One that has no other source needs no jump.
    fn close_after(&mut self, last: Block) {
        let exit = self.up_to_exit(last);
        let join = self.joins.last_mut().expect("a join is open");
        match exit {
            Some(exit) if self.module[exit].op == join.exit && join.sources.is_empty() => {
                let words = self.joined(self.module.operands(exit));
                self.joins.last_mut().expect("a join is open").words = Some(words);
            }
            Some(exit) => self.exit(exit),
            None => {}
        }
        self.close();
    }

    fn close(&mut self) {
        let words = self.words_of_join(self.joins.len() - 1);
        let join = self.joins.pop().expect("a join is open");
        self.define(&join.params, &words);
        join.sources.into_iter().for_each(|source| self.aim_here(source));
    }

    fn aim_here(&mut self, source: usize) {
        let here = self.here();
        if let Instruction::Branch { target, .. } | Instruction::Jump { target, .. } =
            &mut self.code.instructions[source]
        {
            *target = here;
        }
    }

    fn construct(&mut self, control: Control, operands: &[Value]) {
        let data = &self.module[control];
        self.open(if data.kind == ControlKind::If { Op::Yield } else { Op::Break }, &data.results);
        match data.kind {
            ControlKind::If => self.if_else(operands[0], [data.arms[0], data.arms[1]]),
            ControlKind::Loop => self.repeat(operands, [data.arms[0], data.arms[1]]),
            ControlKind::Switch(_) => self.close_after(data.arms[0]),
        }
    }

    fn if_else(&mut self, condition: Value, mut arms: [Block; 2]) {
        let mut condition = self.words(condition)[0];
        // Invocations that return instead of reaching a barrier must have done their work when the others pass it.
        if !self.is_empty(arms[1]) && self.waits(arms[0]) && !self.waits(arms[1]) {
            condition = self.with_constant(Math::Xor, Scalar::U32, condition, 1);
            arms.swap(0, 1);
        }
        let branch = self.here();
        self.push(Instruction::Branch { condition, target: usize::MAX });
        self.block(arms[0]);
        if self.is_empty(arms[1]) {
            self.joins.last_mut().expect("a join is open").sources.push(branch);
            self.close();
        } else {
            self.aim_here(branch);
            self.close_after(arms[1]);
        }
    }

    fn is_empty(&self, arm: Block) -> bool {
        let first = self.module[arm].body[0];
        self.module[first].op == Op::Yield && self.module.operands(first).is_empty()
    }

    fn waits(&self, arm: Block) -> bool {
        let mut waits = false;
        self.module.walk(arm, &mut |it| waits |= matches!(self.module[it].op, Op::Barrier { execution: Some(_), .. }));
        waits
    }

    fn repeat(&mut self, first: &[Value], [body, continuing]: [Block; 2]) {
        // Lanes leave in different iterations, so the results must last through all of them.
        self.words_of_join(self.joins.len() - 1);
        let (first, params) = (self.joined(first), self.registers_for(&self.module[body].params));
        let head = self.here() + 1;
        self.jump(head, &first, &params);
        self.define(&self.module[body].params, &params);
        self.open(Op::Continue, &self.module[continuing].params);
        self.close_after(body);
        if let Some(exit) = self.up_to_exit(continuing) {
            let mut next = self.joined(self.module.operands(exit));
            // The moves happen one by one, so one parameter passes to another through a copy.
            for (word, own) in next.iter_mut().zip(&params) {
                if word != own && params.binary_search(word).is_ok() {
                    *word = self.with_constant(Math::Or, Scalar::U32, *word, 0);
                }
            }
            self.jump(head, &next, &params);
        }
        self.loops.push(head..self.here());
        self.close();
    }
}
