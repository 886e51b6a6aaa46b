//! Runs the code for one batch of groups after another.

use texelc_ir::{AtomicOp, Scalar};

use crate::atomic::{self, ByLanes, Tally};
use crate::check::Checker;
use crate::code::{Code, Instruction, MemoryKind, Move, Pair, Place, Register, Role};
use crate::dispatch::coordinates;
use crate::mask::{Mask, WIDTH};
use crate::registers::Registers;
use crate::{Argument, Dispatch, Memory, Printed, View, compute};

/// What one thread works with.
pub struct Machine<'a> {
    dispatch: Dispatch<'a>,
    code: &'a Code,
    /// One for each of the code's memories.
    views: Vec<View<'a>>,
    registers: Registers,
    /// The registers for a group's id, with their axes.
    group_ids: Vec<(Register, usize)>,
    /// The lanes that are not active, by the instruction that they wait at, with the earliest last.
    waiting: Vec<(usize, Mask)>,
    /// Code that prints or is checked is ordered, so it has one machine, which gets these.
    pub printed: Option<&'a mut Printed>,
    pub checker: Option<Checker<'a>>,
}

/// The size of a thread's own copy of a memory, which is zero unless it is shared or private.
pub fn own_bytes(code: &Code, kind: &MemoryKind) -> usize {
    match *kind {
        MemoryKind::Shared { bytes } => bytes * code.groups_in_batch,
        MemoryKind::Private { bytes } => bytes * code.lanes(),
        MemoryKind::Argument(_) | MemoryKind::Table(_) => 0,
    }
}

impl<'a> Machine<'a> {
    /// `own` has a memory of [`own_bytes`] for each of the code's.
    pub fn new(dispatch: Dispatch<'a>, own: &'a [Memory]) -> Machine<'a> {
        let code = &dispatch.program.code;
        let view = |(kind, own): (&'a MemoryKind, &'a Memory)| match kind {
            MemoryKind::Argument(argument) => dispatch.view(*argument),
            MemoryKind::Table(table) => table.whole(),
            MemoryKind::Shared { .. } | MemoryKind::Private { .. } => own.whole(),
        };
        let views = code.memories.iter().map(|memory| &memory.kind).zip(own).map(view).collect();
        let (registers, group_ids, waiting, printed, checker) = Default::default();
        let mut machine = Machine { dispatch, code, views, registers, group_ids, waiting, printed, checker };
        code.registers.values().for_each(|&role| machine.add_register(role));
        machine
    }

    /// Sends the updates to a memory to the tally that stands in for it.
    pub fn divert(&mut self, tally: &'a Tally) {
        self.views[tally.memory] = tally.own.whole();
    }

    fn add_register(&mut self, role: Role) {
        let (lanes, size) = (self.code.lanes(), self.dispatch.program.kernel.group_size);
        let is_uniform = matches!(role, Role::Constant(_) | Role::Argument { .. } | Role::GroupCount(_));
        let register = self.registers.push(if is_uniform { 1 } else { lanes.div_ceil(WIDTH) });
        let (registers, invocations) = (&mut self.registers, self.code.group_invocations);
        match role {
            Role::Constant(word) => registers.set_uniform(register, word),
            Role::Argument { argument, word } => match self.dispatch.arguments[argument] {
                Argument::Words(words) => registers.set_uniform(register, words[word]),
                Argument::Memory(_) => panic!("a hidden argument is given as words"),
            },
            Role::GroupCount(axis) => registers.set_uniform(register, self.dispatch.groups[axis]),
            Role::GroupId(axis) => self.group_ids.push((register, axis)),
            Role::LocalId(axis) if size[axis] > 1 => {
                let along = |lane| coordinates((lane % invocations) as u128, size)[axis];
                registers.set_runs(register, 1, (0..lanes).map(along));
            }
            Role::Lane => registers.set_runs(register, 1, 0..lanes as u32),
            Role::GroupInBatch => registers.set_runs(register, invocations, 0..self.code.groups_in_batch as u32),
            Role::LocalId(_) | Role::Temporary => {}
        }
    }

    /// Runs the groups with these ids, which are a batch or fewer.
    pub fn run(&mut self, groups: &[[u32; 3]]) {
        for &(register, axis) in &self.group_ids {
            let ids = groups.iter().map(|id| id[axis]);
            if ids.clone().all(|id| id == groups[0][axis]) {
                self.registers.set_uniform(register, groups[0][axis]);
            } else {
                self.registers.set_runs(register, self.code.group_invocations, ids);
            }
        }
        self.registers.activate(&Mask::first(groups.len() * self.code.group_invocations));
        let mut next = 0;
        while let Some(instruction) = self.code.instructions.get(next) {
            if let Some(checker) = &mut self.checker {
                checker.observe(instruction, &self.registers, &self.views);
            }
            next = self.execute(instruction).unwrap_or(next + 1);
        }
    }

    /// Gives the instruction to go on at, unless that is the next.
    #[inline]
    fn execute(&mut self, instruction: &Instruction) -> Option<usize> {
        match *instruction {
            Instruction::Compute(ref step) => compute::run(&mut self.registers, step),
            Instruction::Load { place, result } => self.load(place, result),
            Instruction::Store { place, value } => self.store(place, value),
            Instruction::Atomic { op, scalar, place, data, result } => self.atomic(op, scalar, place, data, result),
            Instruction::Print { ref format, ref values } => {
                for lane in self.registers.active().lanes() {
                    let bits = values.iter().map(|&(scalar, pair)| (scalar, self.registers.wide_lane(pair, lane)));
                    self.printed.iter_mut().for_each(|printed| printed.line(format, bits.clone()));
                }
            }
            Instruction::Watch(..) => {}
            Instruction::Branch { condition, target } => return self.branch(condition, target),
            Instruction::Jump { target, ref moves } => return Some(self.jump(target, moves)),
        }
        None
    }

    fn branch(&mut self, condition: Register, target: usize) -> Option<usize> {
        if !self.registers.varies(condition) {
            return (self.registers.lane(condition, 0) == 0).then(|| self.jump(target, &[]));
        }
        let staying = self.registers.holding(condition);
        if staying.is_empty() {
            return Some(self.jump(target, &[]));
        }
        let leaving = self.registers.active().without(&staying);
        if !leaving.is_empty() {
            self.wait(target, &leaving);
            self.registers.activate(&staying);
        }
        None
    }

    fn jump(&mut self, target: usize, moves: &[Move]) -> usize {
        // The first lanes to arrive have nobody's values to keep, so what is uniform stays so.
        if self.position(target).is_ok() {
            moves.iter().for_each(|&one| self.registers.blend(one));
        } else {
            moves.iter().for_each(|&one| self.registers.copy(one));
        }
        if self.waiting.last().is_none_or(|&(earliest, _)| target < earliest) {
            return target;
        }
        self.wait(target, &self.registers.active().clone());
        let (earliest, lanes) = self.waiting.pop().expect("lanes have just begun to wait");
        self.registers.activate(&lanes);
        earliest
    }

    fn position(&self, target: usize) -> Result<usize, usize> {
        self.waiting.binary_search_by(|(at, _)| target.cmp(at))
    }

    fn wait(&mut self, target: usize, lanes: &Mask) {
        match self.position(target) {
            Ok(position) => self.waiting[position].1.add(lanes),
            Err(position) => self.waiting.insert(position, (target, *lanes)),
        }
    }

    /// The view that a place is in, and the size of its units.
    fn locate(&self, place: Place) -> (View<'a>, usize) {
        let site = &self.code.sites[place.site as usize];
        (self.views[site.memory], site.bytes)
    }

    fn load(&mut self, place: Place, result: Register) {
        let (view, bytes) = self.locate(place);
        if self.registers.varies(place.index) || self.registers.varies(place.guard) {
            self.registers.write(result, true, |registers, row| view.gather(registers, place, bytes, row));
        } else {
            self.registers.set_uniform(result, view.load_uniform(&self.registers, place, bytes));
        }
    }

    fn store(&mut self, place: Place, value: Register) {
        let (view, bytes) = self.locate(place);
        view.scatter(&self.registers, place, bytes, value);
    }

    fn atomic(&mut self, op: AtomicOp, scalar: Scalar, place: Place, data: [Pair; 2], result: Pair) {
        let (view, is_wide) = (self.locate(place).0, scalar.bits() == 64);
        atomic::perform(op, scalar, ByLanes { registers: &mut self.registers, view, place, data, result, is_wide });
    }
}
