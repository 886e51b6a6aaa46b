//! Lets temporaries that never live at once share a register, so that those in use stay in the cache.
//!
//! Both arms of an `if` may run, one after the other, so a temporary lives through all of the code between its birth
//! and its last use, and through every loop that it is born before and used in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::code::{Code, Register, Role};

pub fn allocate(code: &mut Code, births: &SecondaryMap<Register, usize>, loops: &[Range<usize>]) {
    let deaths = deaths(code, births, loops);
    let (mut registers, mut renamed) = (PrimaryMap::new(), PrimaryMap::<Register, Register>::new());
    let (mut living, mut free) = (BinaryHeap::new(), Vec::new());
    // Temporaries are numbered in order of birth.
    for (old, &role) in &code.registers {
        if role != Role::Temporary {
            renamed.push(registers.push(role));
            continue;
        }
        while let Some(&Reverse((_, register))) = living.peek().filter(|Reverse((death, _))| *death < births[old]) {
            living.pop();
            free.push(register);
        }
        let new = free.pop().unwrap_or_else(|| registers.push(role));
        living.push(Reverse((deaths[old].max(births[old]), new)));
        renamed.push(new);
    }
    code.registers = registers;
    code.instructions.iter_mut().for_each(|instruction| instruction.each_register(|old| *old = renamed[*old]));
}

/// The last instruction through which each register must keep its value.
fn deaths(
    code: &mut Code,
    births: &SecondaryMap<Register, usize>,
    loops: &[Range<usize>],
) -> SecondaryMap<Register, usize> {
    let (mut ahead, mut around) = (loops.to_vec(), Vec::new());
    ahead.sort_by_key(|instructions| Reverse(instructions.start));
    let mut deaths = SecondaryMap::<Register, usize>::new();
    for (here, instruction) in code.instructions.iter_mut().enumerate() {
        while around.pop_if(|inner: &mut Range<usize>| inner.end <= here).is_some() {}
        around.extend(ahead.pop_if(|next| next.start <= here));
        instruction.each_register(|&mut register| {
            let outermost_entered = around.get(around.partition_point(|outer| outer.start <= births[register]));
            deaths[register] = deaths[register].max(outermost_entered.map_or(here, |entered| entered.end - 1));
        });
    }
    deaths
}
