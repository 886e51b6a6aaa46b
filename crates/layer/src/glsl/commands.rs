//! The commands of one launch, which stand for one in the application's eyes.

use std::ptr;

use crate::driver::Owned;
use crate::error::{Result, check};
use crate::handles::{Event, Queue};

/// Each waits for the one before, and the first for the application's events. So they keep their order in any queue.
pub struct Commands<'a> {
    pub queue: Queue,
    wait_list: &'a [Event],
    events: Vec<Owned<Event>>,
}

/// The events of a launch.
pub struct Enqueued {
    /// It completes when all have.
    pub last: Owned<Event>,
    pub earlier: Vec<Owned<Event>>,
}

/// The last three arguments of a `clEnqueue…` function.
pub struct Order {
    pub count: u32,
    pub events: *const Event,
    pub event: *mut Event,
}

impl<'a> Commands<'a> {
    pub fn new(queue: Queue, wait_list: &'a [Event]) -> Commands<'a> {
        Commands { queue, wait_list, events: Vec::new() }
    }

    /// `enqueue` calls the driver's `function`, and gives its error code.
    pub fn push(&mut self, function: &str, enqueue: impl FnOnce(Queue, Order) -> i32) -> Result<()> {
        let before = self.events.last().map_or(self.wait_list, |last| std::slice::from_ref(&**last));
        let (mut event, events) = (Event::default(), if before.is_empty() { ptr::null() } else { before.as_ptr() });
        check(function, enqueue(self.queue, Order { count: before.len() as u32, events, event: &mut event }))?;
        // SAFETY: the driver has just given us the event.
        self.events.push(unsafe { Owned::adopt(event) });
        Ok(())
    }

    pub fn finish(mut self) -> Enqueued {
        let last = self.events.pop().expect("a launch has a command");
        Enqueued { last, earlier: self.events }
    }
}

/// Pushes a call of the driver's function with these arguments between the queue and the events. They must be right.
macro_rules! push {
    ($commands:expr, $function:ident($($argument:expr),*)) => {
        $commands.push(stringify!($function), |queue, order| {
            $crate::chain::next().$function(queue, $($argument,)* order.count, order.events, order.event)
        })
    };
}

pub(super) use push;
