//! Loads and stores, as one instruction for each word, and atomics.

use texelc_ir::{AtomicOp, Math, Scalar, Value};

use super::{Translator, Words, pair, plan, words_in};
use crate::code::{Action, Instruction, MemoryKind, Place, Register, Role, Site};

impl Translator<'_> {
    /// The place of the first word that an access to `scalar`s reaches.
    fn place(&mut self, access: Value, scalar: Scalar, action: Action) -> Place {
        let (operands, memory) = (self.module.operands(access), self.memories[&plan::memory_of(self.module, access)]);
        let (mut index, guard) = (self.words(operands[1])[0], self.words(operands[2])[0]);
        match self.code.memories[memory].kind {
            MemoryKind::Shared { bytes } if self.code.groups_in_batch > 1 => {
                let group = self.fixed(Role::GroupInBatch);
                index = self.scaled_and_added(group, bytes as u32 / scalar.bytes(), index);
            }
            MemoryKind::Private { .. } => {
                let lane = self.fixed(Role::Lane);
                index = self.scaled_and_added(index, self.code.lanes() as u32, lane);
            }
            _ => {}
        }
        let site = Site { span: self.module[access].span, memory, action, bytes: scalar.bytes().min(4) as usize };
        let site = *self.sites.entry(site).or_insert_with(|| {
            self.code.sites.push(site);
            self.code.sites.len() as u32 - 1
        });
        Place { site, index, guard, scale: words_in(scalar) as u32, offset: 0 }
    }

    fn scaled_and_added(&mut self, x: Register, scale: u32, y: Register) -> Register {
        let scaled = self.with_constant(Math::Mul, Scalar::U32, x, scale);
        self.on_words(Math::Add, Scalar::U32, &[scaled, y])
    }

    /// Components that nothing uses are not read, so neither can the checker object to them.
    pub(super) fn load(&mut self, load: Value) -> Words {
        let shape = self.module[load].ty.shape();
        let first = self.place(load, shape.scalar, Action::Read);
        let word = |offset| {
            if !self.uses.is_used(load, offset / first.scale) {
                return Register::ZERO;
            }
            let result = self.temporary();
            self.push(Instruction::Load { place: Place { offset, ..first }, result });
            result
        };
        (0..shape.rows * first.scale).map(word).collect()
    }

    pub(super) fn store(&mut self, store: Value) -> Words {
        let stored = self.module.operands(store)[3];
        let first = self.place(store, self.scalar_of(stored), Action::Write);
        for (value, offset) in self.words(stored).into_iter().zip(0..) {
            self.push(Instruction::Store { place: Place { offset, ..first }, value });
        }
        Words::new()
    }

    pub(super) fn atomic(&mut self, atomic: Value, op: AtomicOp) -> Words {
        let given = &self.module.operands(atomic)[3..];
        let scalar = self.scalar_of(given.first().copied().unwrap_or(atomic));
        let place = self.place(atomic, scalar, Action::Atomic(op, self.uses.is_used(atomic, 0)));
        let data = [0, 1].map(|at| given.get(at).map_or([Register::ZERO; 2], |&value| pair(&self.words(value))));
        let result = self.temporaries(scalar);
        self.push(Instruction::Atomic { op, scalar, place, data, result: pair(&result) });
        result
    }
}
