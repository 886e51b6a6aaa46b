//! The trace's file. It is whole JSON after every record, however the process ends.

use std::cell::Cell;
use std::fs::{File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Arguments;

const END: &str = "\n]}\n";

pub struct TraceFile {
    /// `None` once a write has failed.
    file: Mutex<Option<File>>,
    path: PathBuf,
    start: Instant,
    process: u32,
}

/// A row in the viewer.
#[derive(Clone, Copy)]
pub struct Track(u32);

/// Something that took time.
pub struct Slice<'a> {
    pub name: &'a str,
    pub category: &'a str,
    pub start: Instant,
    pub duration: Duration,
    pub arguments: Arguments,
}

impl Track {
    fn new() -> Track {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        Track(COUNT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn of_thread() -> Track {
        thread_local!(static TRACK: Cell<Track> = Cell::new(Track::new()));
        TRACK.get()
    }
}

impl TraceFile {
    /// If another process is writing to `path`, such as the one that started this, the name gains the process's id.
    pub fn create(path: &Path) -> io::Result<TraceFile> {
        let (process, mut path) = (process::id(), path.to_owned());
        let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            path.set_extension(format!("{process}.json"));
            file = File::create(&path)?;
        }
        file.set_len(0)?;
        let name = json!({ "ph": "M", "name": "process_name", "pid": process, "args": { "name": "OpenCL" } });
        write!(file, "{{\"traceEvents\":[\n{name}{END}")?;
        Ok(TraceFile { file: Mutex::new(Some(file)), path, start: Instant::now(), process })
    }

    pub fn add_track(&self, name: &str) -> Track {
        let track = Track::new();
        self.append(
            json!({ "ph": "M", "name": "thread_name", "pid": self.process, "tid": track.0, "args": { "name": name } }),
        );
        track
    }

    pub fn write(&self, track: Track, slice: Slice) {
        let microseconds = |duration: Duration| duration.as_nanos() as f64 / 1e3;
        self.append(json!({
            "ph": "X",
            "name": slice.name,
            "cat": slice.category,
            "pid": self.process,
            "tid": track.0,
            "ts": microseconds(slice.start.saturating_duration_since(self.start)),
            "dur": microseconds(slice.duration),
            "args": slice.arguments,
        }));
    }

    fn append(&self, record: Value) {
        let text = format!(",\n{record}{END}");
        let mut slot = self.file.lock();
        let Some(file) = slot.as_mut() else { return };
        if let Err(error) = replace_end(file, &text) {
            complain(&self.path, &error);
            *slot = None;
        }
    }
}

/// Writes `text` over the closing brackets. If that fails, as on a full disk, it puts them back.
fn replace_end(file: &mut File, text: &str) -> io::Result<()> {
    let end = file.seek(SeekFrom::End(-(END.len() as i64)))?;
    file.write_all(text.as_bytes()).or_else(|error| {
        file.seek(SeekFrom::Start(end))?;
        file.write_all(END.as_bytes())?;
        file.set_len(end + END.len() as u64)?;
        Err(error)
    })
}

/// The application goes on without its trace.
pub fn complain(path: &Path, error: &io::Error) {
    _ = writeln!(io::stderr(), "texelc: cannot write the trace {}: {error}", path.display());
}
