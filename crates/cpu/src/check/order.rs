//! Which accesses are sure to come before which.
//!
//! A group has one clock, which ticks at each barrier and release. Barriers are followed exactly. An atomic orders
//! accesses if it follows a release and another atomic reads what it wrote: that is followed group by group, not
//! invocation by invocation, which may miss a race but invents none.

use rustc_hash::FxHashMap;

use super::history::Access;
use crate::mask::{Mask, WIDTH};

/// The time before which a group's accesses are covered: for the group itself, and for other groups.
#[derive(Clone, Copy, Default)]
struct Covered {
    for_group: u32,
    for_all: u32,
}

/// What an invocation has learnt through atomics.
#[derive(Clone, Copy, Default)]
struct Acquired {
    /// Its group's accesses before this time.
    of_group: u32,
    /// All that earlier groups have signalled.
    of_others: bool,
}

#[derive(Default)]
pub struct Order {
    group: u64,
    time: u32,
    group_barrier: u32,
    subgroup_barriers: Vec<u32>,
    released: Covered,
    /// What has been released and then followed by an atomic write.
    signalled: Covered,
    /// The same for the earlier groups that have any.
    signalled_by: FxHashMap<u64, u32>,
    /// For each lane.
    acquired: Vec<Acquired>,
}

impl Order {
    pub fn new(invocations: usize) -> Order {
        let (subgroup_barriers, acquired) =
            (vec![0; invocations.div_ceil(WIDTH)], vec![Acquired::default(); invocations]);
        Order { subgroup_barriers, acquired, ..Order::default() }
    }

    pub fn start_group(&mut self, group: u64) {
        if self.signalled.for_all != 0 {
            self.signalled_by.insert(self.group, self.signalled.for_all);
        }
        (self.group, self.time, self.group_barrier) = (group, 1, 0);
        (self.released, self.signalled) = Default::default();
        self.subgroup_barriers.fill(0);
        self.acquired.fill(Acquired::default());
    }

    /// The number in the dispatch of a lane of the running group.
    pub fn invocation(&self, lane: usize) -> u64 {
        self.group * self.acquired.len() as u64 + lane as u64
    }

    pub fn access(&self, lane: usize, site: u32) -> Access {
        Access { invocation: self.invocation(lane), time: self.time, site }
    }

    pub fn is_of_this_group(&self, access: Access) -> bool {
        access.invocation >= self.invocation(0)
    }

    fn lane(&self, access: Access) -> usize {
        (access.invocation - self.invocation(0)) as usize
    }

    fn tick(&mut self) -> u32 {
        self.time = self.time.saturating_add(1);
        self.time
    }

    pub fn group_barrier(&mut self) {
        self.group_barrier = self.tick();
        pool(&mut self.acquired);
    }

    pub fn subgroup_barrier(&mut self, active: &Mask) {
        let time = self.tick();
        let subgroups = self.subgroup_barriers.iter_mut().zip(self.acquired.chunks_mut(WIDTH));
        for ((barrier, acquired), _) in subgroups.zip(active.0).filter(|&(_, lanes)| lanes != 0) {
            *barrier = time;
            pool(acquired);
        }
    }

    pub fn release(&mut self, to_all: bool) {
        self.released.for_group = self.tick();
        if to_all {
            self.released.for_all = self.time;
        }
    }

    /// Notes an atomic write, and says whether it passes anything on.
    pub fn signal(&mut self) -> bool {
        self.signalled = self.released;
        self.signalled.for_group != 0
    }

    /// Notes an atomic read of what [`Order::signal`] passed on.
    pub fn acquire(&mut self, access: Access) {
        let lane = self.lane(access);
        self.acquired[lane] = Acquired { of_group: self.signalled.for_group, of_others: true };
    }

    /// Whether `earlier` is sure to come before `later`, which is the access that is happening now.
    pub fn precedes(&self, earlier: Access, later: Access) -> bool {
        let (lane, time) = (self.lane(later), earlier.time);
        if !self.is_of_this_group(earlier) {
            let group = earlier.invocation / self.acquired.len() as u64;
            return self.acquired[lane].of_others && self.signalled_by.get(&group).is_some_and(|&end| time < end);
        }
        let other = self.lane(earlier);
        other == lane
            || time < self.group_barrier.max(self.acquired[lane].of_group)
            || other / WIDTH == lane / WIDTH && time < self.subgroup_barriers[lane / WIDTH]
    }
}

/// After a barrier, each invocation knows what any did.
fn pool(acquired: &mut [Acquired]) {
    let of_group = acquired.iter().map(|it| it.of_group).max().unwrap_or(0);
    acquired.fill(Acquired { of_group, of_others: acquired.iter().any(|it| it.of_others) });
}
