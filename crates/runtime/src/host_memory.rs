//! The host's memory. Systems grant more than they have and kill whoever touches it, so large requests are checked first.

use std::fmt::Display;

use sysinfo::System;

use crate::{Error, Result};

/// Asking the system costs more than a request below this size risks.
const UNCHECKED_BYTES: u64 = 16 << 20;

/// Refuses `what` unless the process can have so many more bytes, and can fill them.
pub(crate) fn check_room(what: impl Display, bytes: u64) -> Result<()> {
    if bytes <= UNCHECKED_BYTES {
        return Ok(());
    }
    if bytes > free_bytes() {
        return Err(Error::OutOfMemory { what: what.to_string(), bytes });
    }
    check_address_space(what, bytes)
}

/// Refuses to give a driver's compiler so many bytes of code if it has no room for them: it would hang or crash.
pub(crate) fn check_room_to_build(code_bytes: usize) -> Result<()> {
    /// The least that PoCL was seen to take, for a kernel of nothing but tables.
    const BYTES_FOR_EACH: u64 = 64;
    check_room("building the kernel", BYTES_FOR_EACH * code_bytes as u64)
}

/// A limit on the address space shows only in asking, and an ordinary allocation would end the process.
pub(crate) fn check_address_space(what: impl Display, bytes: u64) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX));
    std::hint::black_box(trial);
    granted.map_err(|_| Error::OutOfMemory { what: what.to_string(), bytes })
}

pub(crate) fn free_bytes() -> u64 {
    if !sysinfo::IS_SUPPORTED_SYSTEM {
        return u64::MAX;
    }
    let mut system = System::new();
    system.refresh_memory();
    // A control group's own count of free memory leaves out file caches, which it would give back.
    let in_group = system.cgroup_limits().map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    system.available_memory().min(in_group)
}
