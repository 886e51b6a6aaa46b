//! Shares a dispatch's groups among threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::atomic::Tally;
use crate::check::Checker;
use crate::code::Role;
use crate::machine::{Machine, own_bytes};
use crate::mask::WIDTH;
use crate::{Argument, Dispatch, Findings, Memory, Printed, View};

/// Enough that a thread whose groups happen to be slow does not keep the others waiting for long.
const TASKS_FOR_EACH_THREAD: u128 = 16;

/// The point with this number in a box of `size`, counting along x first.
pub fn coordinates(number: u128, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u128::from);
    [number % width, number / width % height, number / width / height].map(|position| position as u32)
}

impl<'a> Dispatch<'a> {
    /// Runs every group, on rayon's threads unless the outcome depends on their order.
    pub fn run(self, printed: &mut Printed, findings: &mut Findings) {
        let (threads, batches) = (self.threads(), self.batches());
        if threads <= 1 {
            let own = self.own_memories();
            let mut machine = Machine::new(self, &own);
            machine.printed = Some(printed);
            machine.checker = self.program.checks.then(|| Checker::new(self, findings));
            return self.run_batches(&mut machine, 0..batches);
        }
        let (length, taken) = (batches.div_ceil(threads as u128 * TASKS_FOR_EACH_THREAD), AtomicU64::new(0));
        let invocations = self.group_count() * self.program.code.group_invocations as u128;
        (0..threads).into_par_iter().for_each(|_| {
            let (own, tallies) = (self.own_memories(), Tally::all(self, invocations / threads as u128));
            let mut machine = Machine::new(self, &own);
            tallies.iter().for_each(|tally| machine.divert(tally));
            let starts = std::iter::repeat_with(|| u128::from(taken.fetch_add(1, Ordering::Relaxed)) * length);
            for start in starts.take_while(|&start| start < batches) {
                self.run_batches(&mut machine, start..batches.min(start + length));
            }
            drop(machine);
            tallies.into_iter().for_each(Tally::merge);
        });
    }

    /// The most memory that running takes beside the arguments, in bytes.
    pub fn working_bytes(self) -> u64 {
        let code = &self.program.code;
        let rows = code.registers.values().filter(|&&role| role == Role::Temporary).count();
        let own: usize = code.memories.iter().map(|memory| own_bytes(code, &memory.kind)).sum();
        let machine = own + rows * 4 * code.lanes().next_multiple_of(WIDTH);
        machine as u64 * self.threads() as u64 + if self.program.checks { Checker::bytes(self) } else { 0 }
    }

    pub(crate) fn view(self, argument: usize) -> View<'a> {
        let Argument::Memory(view) = self.arguments[argument] else { panic!("a resource is given as memory") };
        view
    }

    fn group_count(self) -> u128 {
        self.groups.into_iter().map(u128::from).product()
    }

    fn batches(self) -> u128 {
        self.group_count().div_ceil(self.program.code.groups_in_batch as u128)
    }

    fn threads(self) -> usize {
        if self.program.code.is_ordered || self.batches() <= 1 {
            return 1;
        }
        self.batches().min(rayon::current_num_threads() as u128) as usize
    }

    fn own_memories(self) -> Vec<Memory> {
        let code = &self.program.code;
        code.memories.iter().map(|memory| Memory::small(own_bytes(code, &memory.kind))).collect()
    }

    fn run_batches(self, machine: &mut Machine, batches: Range<u128>) {
        let (size, mut ids) = (self.program.code.groups_in_batch as u128, Vec::new());
        for batch in batches {
            let numbers = batch * size..self.group_count().min((batch + 1) * size);
            ids.clear();
            ids.extend(numbers.map(|number| coordinates(number, self.groups)));
            if let Some(checker) = &mut machine.checker {
                checker.start_group(batch as u64);
            }
            machine.run(&ids);
        }
    }
}
