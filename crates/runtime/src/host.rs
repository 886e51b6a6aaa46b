//! The host's memory. Systems grant more than they have and kill whoever touches it, so large requests are checked first.

use sysinfo::System;

use crate::{Error, Result};

/// Asking the system costs more than a request below this size risks.
const UNCHECKED_BYTES: u64 = 16 << 20;

pub(crate) fn check_room(what: &str, bytes: u64) -> Result<()> {
    if bytes <= UNCHECKED_BYTES || !sysinfo::IS_SUPPORTED_SYSTEM {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    // A control group's own count of free memory leaves out file caches, which it would give back.
    let in_group = system.cgroup_limits().map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    Error::check_limit(format_args!("{what}, in bytes of free memory,"), bytes, system.available_memory().min(in_group))
}
