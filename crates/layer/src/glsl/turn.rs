//! Keeps threads from mixing the commands of their launches.

use std::sync::LazyLock;
use std::thread::{self, ThreadId};

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use crate::handles::{Context, Queue};

/// Where only one thread at a time may add a launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Two launches could both copy an image in before either has copied it back, and one's writes would be lost.
    Queue(Queue),
    /// PoCL tells mappings apart only by their address. It would let one launch undo another's, and then crash.
    Context(Context),
}

/// The thread whose turn it is in each scope, if it is anyone's.
static HOLDERS: LazyLock<Mutex<FxHashMap<Scope, ThreadId>>> = LazyLock::new(Mutex::default);
static TURN_ENDED: Condvar = Condvar::new();

/// Other threads wait to launch in the scope until this is dropped.
pub struct Turn(Scope);

impl Turn {
    /// `None` if it is this thread's turn already, as in a callback that the driver runs inside a launch.
    pub fn wait_for(scope: Scope) -> Option<Turn> {
        let (own, mut holders) = (thread::current().id(), HOLDERS.lock());
        TURN_ENDED.wait_while(&mut holders, |holders| holders.get(&scope).is_some_and(|&holder| holder != own));
        holders.insert(scope, own).is_none().then(|| Turn(scope))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        HOLDERS.lock().remove(&self.0);
        TURN_ENDED.notify_all();
    }
}
