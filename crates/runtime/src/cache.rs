//! A cache that keeps nothing alive.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::Result;

/// Shares what a driver has built among all who ask for the same code, for as long as one of them holds it.
pub(crate) struct SharedBuilds<K, V>(Mutex<FxHashMap<K, Weak<V>>>);

impl<K, V> Default for SharedBuilds<K, V> {
    fn default() -> Self {
        SharedBuilds(Mutex::default())
    }
}

impl<K: Eq + Hash, V> SharedBuilds<K, V> {
    pub fn get_or_build(&self, key: K, build: impl FnOnce(&K) -> Result<V>) -> Result<Arc<V>> {
        if let Some(built) = self.0.lock().get(&key).and_then(Weak::upgrade) {
            return Ok(built);
        }
        // Unlocked, so that threads build different kernels side by side.
        let built = Arc::new(build(&key)?);
        let mut builds = self.0.lock();
        builds.retain(|_, other| other.strong_count() > 0);
        builds.insert(key, Arc::downgrade(&built));
        Ok(built)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builds_once_while_held_and_then_forgets() {
        let builds = SharedBuilds::default();
        let first = builds.get_or_build("a", |_| Ok(1)).unwrap();
        assert_eq!(*builds.get_or_build("a", |_| Ok(2)).unwrap(), 1);
        drop(first);
        let _other = builds.get_or_build("b", |_| Ok(3)).unwrap();
        assert_eq!(builds.0.lock().len(), 1);
    }
}
