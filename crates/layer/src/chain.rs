//! The tables that a call passes through. Each is a copy of the one below with some entries replaced, so a function
//! that nobody intercepts goes straight to the next layer.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::table::Table;
use crate::{calls, trace};

pub struct Chain {
    /// What the application calls. With tracing on it records each call, and passes it to `observed`.
    pub top: Table,
    /// With tracing on it times kernels and adds to the records, and passes calls to `glsl`.
    pub observed: Table,
    /// It serves GLSL, and passes all else to `next`.
    pub glsl: Table,
    pub next: Table,
}

/// A process can hold two loaders, which both initialise the layer. Either leads to the driver that owns a handle.
static LATEST: AtomicPtr<Chain> = AtomicPtr::new(ptr::null_mut());

/// The chain is never freed: a loader may keep its table for as long as it likes.
pub fn install(next: Table) -> &'static Chain {
    let glsl = calls::intercept(next.clone());
    let observed = if trace::start() { trace::observe(glsl.clone()) } else { glsl.clone() };
    let top = if trace::is_on() { trace::record(observed.clone()) } else { observed.clone() };
    let chain = Box::leak(Box::new(Chain { top, observed, glsl, next }));
    LATEST.store(chain, Ordering::Release);
    chain
}

pub fn chain() -> &'static Chain {
    // SAFETY: the pointer is null or a leaked chain.
    unsafe { LATEST.load(Ordering::Acquire).as_ref() }.expect("a call comes only through an installed table")
}

pub fn next() -> &'static Table {
    &chain().next
}
