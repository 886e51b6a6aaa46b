//! Kernels' times, on a track for each queue.
//!
//! Events are polled after each call. A callback could come after the application has seen the event complete and left.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use opencl_sys::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Arguments, Slice, Track, file};
use crate::driver::{AsSeen, Query};
use crate::error::{self, Result};
use crate::handles::{Event, Queue};
use crate::registry::{EarlierEvents, Held};

static QUEUES: LazyLock<Mutex<Queues>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Queues {
    /// In the order of their launches. A queue with none has no entry.
    pending: FxHashMap<Queue, VecDeque<Arc<Launch>>>,
    timelines: FxHashMap<Queue, Timeline>,
}

#[derive(Default)]
struct Timeline {
    /// A reading of the device's clock, and the host's time then. It is carried on, so kernels keep their distances.
    origin: Option<(Duration, Instant)>,
    /// Slices on one track cannot overlap, so a queue has as many as it has run kernels at once. Each has its end.
    tracks: Vec<(Track, Instant)>,
}

pub struct Launch {
    pub name: String,
    pub event: Held<Event, EarlierEvents>,
    /// When the call returned.
    pub enqueued: Instant,
}

pub fn expect(queue: Queue, launch: Launch) {
    QUEUES.lock().pending.entry(queue).or_default().push_back(Arc::new(launch));
}

/// Looks no further than the first kernel of each queue that has not finished.
pub fn record_finished() {
    let queues: Vec<Queue> = QUEUES.lock().pending.keys().copied().collect();
    for queue in queues {
        while let Some(launch) = pop_finished(queue) {
            record(queue, &launch);
        }
    }
}

pub fn record_remaining() {
    let pending = std::mem::take(&mut QUEUES.lock().pending);
    for (queue, launches) in pending {
        launches.iter().filter(|launch| launch.state() <= CL_COMPLETE).for_each(|launch| record(queue, launch));
    }
}

fn pop_finished(queue: Queue) -> Option<Arc<Launch>> {
    let first = QUEUES.lock().pending.get(&queue)?.front()?.clone();
    // The driver is asked without the lock, since it may hold one of its own while a callback calls us.
    if first.state() > CL_COMPLETE {
        return None;
    }
    let pending = &mut QUEUES.lock().pending;
    let launches = pending.get_mut(&queue)?;
    let popped = launches.pop_front_if(|launch| Arc::ptr_eq(launch, &first));
    if launches.is_empty() {
        pending.remove(&queue);
    }
    popped
}

impl Launch {
    /// `CL_COMPLETE`, or more before it, or an error.
    fn state(&self) -> i32 {
        self.event.handle.get(CL_EVENT_COMMAND_EXECUTION_STATUS).unwrap_or_else(|error| error.code)
    }

    /// When it was queued, started and ended, by the device's clock.
    fn times(&self) -> Result<[Duration; 3]> {
        let time = |name| AsSeen(self.event.handle).get(name).map(Duration::from_nanos);
        Ok([time(CL_PROFILING_COMMAND_QUEUED)?, time(CL_PROFILING_COMMAND_START)?, time(CL_PROFILING_COMMAND_END)?])
    }
}

/// The handle has come to mean a new queue, whose device may have another clock.
pub fn forget(queue: Queue) {
    QUEUES.lock().timelines.entry(queue).and_modify(|timeline| timeline.origin = None);
}

fn record(queue: Queue, launch: &Launch) {
    let Some(file) = file() else { return };
    let (state, times) = (launch.state(), launch.times());
    let mut arguments = Arguments::from_iter([("event".to_owned(), format!("{:p}", launch.event.handle).into())]);
    let mut queues = QUEUES.lock();
    let Timeline { origin, tracks } = queues.timelines.entry(queue).or_default();
    let (start, duration) = match times {
        Ok([queued, start, end]) => {
            let duration = end.saturating_sub(start);
            // It was queued before its call returned, and has ended by now. A pair that says otherwise is too late.
            let latest = (launch.enqueued + start.saturating_sub(queued)).min(Instant::now() - duration);
            let placed = origin.and_then(|(reading, time)| Some(time + start.checked_sub(reading)?));
            let placed = placed.map_or(latest, |placed| placed.min(latest));
            *origin = Some((start, placed));
            (placed, duration)
        }
        Err(error) => {
            arguments.insert("error".into(), error::name(if state < CL_COMPLETE { state } else { error.code }).into());
            (launch.enqueued, Duration::ZERO)
        }
    };
    let free = tracks.iter().position(|&(_, end)| end <= start).unwrap_or_else(|| {
        tracks.push((file.add_track(&format!("queue {queue:p}")), start));
        tracks.len() - 1
    });
    tracks[free].1 = start + duration;
    file.write(tracks[free].0, Slice { name: &launch.name, category: "kernel", start, duration, arguments });
}
