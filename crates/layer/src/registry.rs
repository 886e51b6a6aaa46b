//! What the layer knows of a handle, for as long as the application holds it.

use std::hash::Hash;
use std::sync::{Arc, LazyLock};

use dashmap::{DashMap, Entry};
use opencl_sys::CL_SUCCESS;
use rustc_hash::FxBuildHasher;

use crate::driver::{Counted, Owned};
use crate::glsl;
use crate::handles::*;

pub static PROGRAMS: Registry<Program, Arc<glsl::Program>> = Registry::new();
pub static KERNELS: Registry<Kernel, Arc<glsl::Kernel>> = Registry::new();
/// The last event of each launch that is more than its kernel.
pub static LAUNCHES: Registry<Event, EarlierEvents> = Registry::new();
/// All of them, since a driver would crash if it were asked about an argument that is something else.
pub static MEMORY: Registry<Mem, ()> = Registry::new();
pub static SAMPLERS: Registry<Sampler, ()> = Registry::new();

/// The first has the launch's start. The others stay since PoCL 3 aborts if a command fails whose event nobody holds.
pub type EarlierEvents = Arc<[Owned<Event>]>;

/// It counts references itself, since a driver's count includes the driver's own. No lock is held across a call.
pub struct Registry<H, T>(LazyLock<DashMap<H, Known<T>, FxBuildHasher>>);

struct Known<T> {
    references: usize,
    value: T,
}

impl<H: Counted + Eq + Hash, T: Clone> Registry<H, T> {
    const fn new() -> Self {
        Registry(LazyLock::new(DashMap::default))
    }

    /// Notes one more reference that the application has. `value` counts if it is the first.
    pub fn add(&self, handle: H, value: T) -> H {
        self.0.entry(handle).or_insert(Known { references: 0, value }).references += 1;
        handle
    }

    pub fn get(&self, handle: H) -> Option<T> {
        self.0.get(&handle).map(|known| known.value.clone())
    }

    pub fn retain(&self, handle: H) -> i32 {
        let code = handle.retain();
        if code == CL_SUCCESS {
            self.0.entry(handle).and_modify(|known| known.references += 1);
        }
        code
    }

    /// Gives up a reference that the caller has.
    pub unsafe fn release(&self, handle: H) -> i32 {
        // First, since another thread may get the same handle as soon as the driver has freed this object.
        let _forgotten = match self.0.entry(handle) {
            Entry::Occupied(known) if known.get().references == 1 => Some(known.remove()),
            entry => {
                entry.and_modify(|known| known.references -= 1);
                None
            }
        };
        // SAFETY: the caller's promise.
        unsafe { handle.release() }
    }
}

/// A reference of the layer's own, which keeps the handle in its registry as the application's would.
pub struct Held<H: Counted + Eq + Hash + 'static, T: Clone + 'static> {
    registry: &'static Registry<H, T>,
    pub handle: H,
}

impl<H: Counted + Eq + Hash, T: Clone> Held<H, T> {
    pub fn new(registry: &'static Registry<H, T>, handle: H) -> Self {
        registry.retain(handle);
        Held { registry, handle }
    }
}

impl<H: Counted + Eq + Hash, T: Clone> Drop for Held<H, T> {
    fn drop(&mut self) {
        // SAFETY: `new` took the reference.
        unsafe { self.registry.release(self.handle) };
    }
}
