//! The host's memory. Systems grant more than they have and kill whoever touches it, so large requests are checked first.

use sysinfo::System;

use crate::{Error, Result};

/// Asking the system costs more than a request below this size risks.
const UNCHECKED_BYTES: u64 = 16 << 20;

pub(crate) fn check_room(what: &str, bytes: u64) -> Result<()> {
    if bytes <= UNCHECKED_BYTES {
        return Ok(());
    }
    Error::check_limit(format_args!("{what}, in bytes of free memory,"), bytes, total_and_free().1)
}

pub(crate) fn total_bytes() -> u64 {
    total_and_free().0
}

fn total_and_free() -> (u64, u64) {
    if !sysinfo::IS_SUPPORTED_SYSTEM {
        return (u64::MAX, u64::MAX);
    }
    let mut system = System::new();
    system.refresh_memory();
    let (total, free) = (system.total_memory(), system.available_memory());
    // A control group's own count of free memory leaves out file caches, which it would give back.
    system.cgroup_limits().map_or((total, free), |group| {
        (total.min(group.total_memory), free.min(group.total_memory.saturating_sub(group.rss)))
    })
}
