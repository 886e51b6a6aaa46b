//! Finds a shader's faults while it runs, one group after another.
//!
//! Each cell of memory remembers some of its latest accesses. A new access races with one that conflicts with it and
//! that [`Order`] does not put before it, so a race shows whichever of the two happens to run first.

mod findings;
mod history;
mod order;

use rustc_hash::FxHashSet;
use texelc_ir::{AtomicOp, Span};

use crate::code::{Action, Code, Event, Instruction, MemoryKind, Place, Register};
use crate::mask::Mask;
use crate::registers::Registers;
use crate::{Dispatch, View};
pub use findings::Findings;
use findings::Reporter;
use history::{Access, History};
use order::Order;

pub struct Checker<'a> {
    code: &'a Code,
    histories: Vec<History>,
    /// For each of the code's memories, its history if it can have faults. Aliases share one.
    history_of: Vec<Option<usize>>,
    order: Order,
    /// The invocations that have not returned early.
    present: Mask,
    /// The cells, by history, that an atomic has written after a release.
    signals: FxHashSet<(usize, usize)>,
    reporter: Reporter<'a>,
}

impl<'a> Checker<'a> {
    pub fn new(dispatch: Dispatch<'a>, findings: &'a mut Findings) -> Checker<'a> {
        let (code, (plans, history_of)) = (&dispatch.program.code, history::plan(dispatch));
        Checker {
            code,
            histories: plans.into_iter().map(History::new).collect(),
            history_of,
            order: Order::new(code.group_invocations),
            present: Mask::default(),
            signals: FxHashSet::default(),
            reporter: Reporter { dispatch, findings, seen: FxHashSet::default() },
        }
    }

    /// The most memory that the histories take.
    pub fn bytes(dispatch: Dispatch) -> u64 {
        history::plan(dispatch).0.iter().map(history::Plan::bytes).sum()
    }

    pub fn start_group(&mut self, number: u64) {
        self.order.start_group(number);
        self.present = Mask::first(self.code.group_invocations);
    }

    /// Looks at an instruction before it runs.
    pub fn observe(&mut self, instruction: &Instruction, registers: &Registers, views: &[View]) {
        match *instruction {
            Instruction::Load { place, .. } => self.accesses(place, None, registers, views),
            Instruction::Store { place, value } => self.accesses(place, Some(value), registers, views),
            Instruction::Atomic { place, .. } => {
                (0..place.scale).for_each(|offset| self.accesses(Place { offset, ..place }, None, registers, views));
            }
            Instruction::Watch(ref event, span) => self.event(event, span, registers),
            _ => {}
        }
    }

    fn event(&mut self, event: &Event, span: Span, registers: &Registers) {
        let active = registers.active();
        match event {
            Event::GroupBarrier => {
                if let Some((here, absent)) = active.lanes().next().zip(self.present.without(active).lanes().next()) {
                    self.reporter.divergent_barrier(span, [here, absent].map(|lane| self.order.invocation(lane)));
                }
                self.order.group_barrier();
            }
            Event::SubgroupBarrier => self.order.subgroup_barrier(active),
            Event::Return => self.present = self.present.without(active),
            Event::Release { to_all } => self.order.release(*to_all),
            Event::Range { subject, signed, axes } => {
                let along = |lane| axes.iter().map(move |axis| axis.map(|register| registers.lane(register, lane)));
                if let Some(lane) = active.lanes().find(|&lane| along(lane).any(|[index, length]| index >= length)) {
                    self.reporter.out_of_range(span, subject, self.order.invocation(lane), *signed, along(lane));
                }
            }
        }
    }

    fn accesses(&mut self, place: Place, stored: Option<Register>, registers: &Registers, views: &[View]) {
        let site = self.code.sites[place.site as usize];
        // What lowering adds has no span, and is right.
        let Some(history) = self.history_of[site.memory].filter(|_| site.span != Span::NONE) else { return };
        let (view, cell_bytes) = (views[site.memory], self.histories[history].cell_bytes);
        view.each_unit(registers, place, site.bytes, |lane, unit| {
            let value = stored.map(|stored| registers.lane(stored, lane));
            let repeats_value = value == Some(view.memory.load(site.bytes, unit));
            // Storing now lets the next lane compare with this one. The machine will store the same again.
            value.inspect(|&value| view.memory.store(site.bytes, unit, value));
            for cell in unit * site.bytes / cell_bytes..(unit + 1) * site.bytes / cell_bytes {
                self.access(history, cell, self.order.access(lane, place.site), repeats_value);
            }
        });
    }

    fn access(&mut self, history: usize, cell: usize, access: Access, repeats_value: bool) {
        let site = self.code.sites[access.site as usize];
        let is_shared = matches!(self.code.memories[site.memory].kind, MemoryKind::Shared { .. });
        if let Action::Atomic(op, is_read) = site.action {
            if is_read && self.signals.contains(&(history, cell)) {
                self.order.acquire(access);
            }
            if op != AtomicOp::Load && self.order.signal() {
                self.signals.insert((history, cell));
            }
        }
        let (past, order) = (&mut self.histories[history], &self.order);
        let byte = cell * past.cell_bytes;
        // What an earlier group did to shared memory was done to other memory.
        let counts = |earlier: Access| earlier.exists() && (!is_shared || order.is_of_this_group(earlier));
        let is_concurrent = |earlier: Access| counts(earlier) && !order.precedes(earlier, access);
        if past.starts_unset && needs_value(site.action) && !past.changes(cell).any(counts) {
            self.reporter.unset_read(access, byte);
        }
        for earlier in past.conflicts(cell, site.action).filter(|&earlier| is_concurrent(earlier)) {
            let is_benign = repeats_value && self.code.sites[earlier.site as usize].action == Action::Write;
            self.reporter.race([earlier, access], byte, is_benign);
        }
        past.record(cell, site.action, access, is_concurrent);
    }
}

fn needs_value(action: Action) -> bool {
    !matches!(action, Action::Write | Action::Atomic(AtomicOp::Store | AtomicOp::Exchange, false))
}
