//! `TEXELC_TRACE`: calls, builds and kernels in the JSON of a Chrome trace.

mod calls;
mod file;
mod kernels;
mod observers;
mod queues;

use std::cell::RefCell;
use std::sync::OnceLock;
use std::time::Instant;

pub use calls::record;
use file::{Slice, TraceFile, Track};
pub use observers::observe;
use serde_json::{Map, Value};

type Arguments = Map<String, Value>;

static FILE: OnceLock<Option<TraceFile>> = OnceLock::new();

thread_local! {
    /// What has been noted about the call that this thread is in.
    static NOTES: RefCell<Arguments> = RefCell::default();
}

/// Opens the file that the environment names, once, and says whether there is one.
pub fn start() -> bool {
    let open = || {
        let path = std::env::var_os("TEXELC_TRACE").filter(|path| !path.is_empty())?;
        TraceFile::create(path.as_ref()).inspect_err(|error| file::complain(path.as_ref(), error)).ok()
    };
    FILE.get_or_init(open).is_some()
}

fn file() -> Option<&'static TraceFile> {
    FILE.get()?.as_ref()
}

pub fn is_on() -> bool {
    file().is_some()
}

pub fn finish() {
    kernels::record_remaining();
}

/// Adds an argument to the record of the call that this thread is in.
pub fn note<T: Into<Value>>(name: &str, value: impl FnOnce() -> T) {
    if is_on() {
        let value = value().into();
        // A call can come from a destructor, after the thread's variables have gone.
        _ = NOTES.try_with(|notes| notes.borrow_mut().insert(name.into(), value));
    }
}

fn replace_notes(notes: Arguments) -> Arguments {
    NOTES.try_with(|current| current.replace(notes)).unwrap_or_default()
}

/// A stage of a build, which lasts until this is dropped.
pub struct Span<'a>(&'a str, Instant);

pub fn span(name: &str) -> Span<'_> {
    Span(name, Instant::now())
}

impl Drop for Span<'_> {
    fn drop(&mut self) {
        let Span(name, start) = *self;
        let slice = Slice { name, category: "build", start, duration: start.elapsed(), arguments: Arguments::new() };
        file().inspect(|file| file.write(Track::of_thread(), slice));
    }
}
