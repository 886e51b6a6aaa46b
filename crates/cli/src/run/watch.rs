//! Running again when a file changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::{Arguments, run_once};
use crate::complain;

/// Asking for the times of a few files works on every file system and with every way in which editors save.
const INTERVAL: Duration = Duration::from_millis(100);

/// Ends only with the process.
pub fn watch(arguments: &Arguments) -> ExitCode {
    let outputs: Vec<&Path> = arguments.outputs.iter().map(|(_, path)| path.as_path()).collect();
    loop {
        let (mut files, started) = (BTreeSet::new(), SystemTime::now());
        run_once(arguments, &mut files);
        // A file that is both read and written would start the next run itself.
        files.retain(|file| !outputs.iter().any(|output| is_same_file(file, output)));
        let seen = stamps(&files);
        complain(&format!("texelc: watching {} files\n", files.len()));

        let changed_meanwhile = seen.iter().flatten().any(|(time, _)| (started..SystemTime::now()).contains(time));
        while !changed_meanwhile && stamps(&files) == seen {
            sleep(INTERVAL);
        }
        wait_until_still(&files);
    }
}

/// Waits until whoever writes the files is done.
fn wait_until_still(files: &BTreeSet<PathBuf>) {
    loop {
        let before = stamps(files);
        sleep(INTERVAL);
        if stamps(files) == before {
            return;
        }
    }
}

/// The time and length of each file that exists.
fn stamps(files: &BTreeSet<PathBuf>) -> Vec<Option<(SystemTime, u64)>> {
    let stamp = |file: &PathBuf| file.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok();
    files.iter().map(stamp).collect()
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}
