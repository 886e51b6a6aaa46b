//! `texelc run` and `texelc devices`.

mod arguments;
mod watch;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

pub use arguments::Arguments;
use indicatif::{ProgressBar, ProgressStyle};
use texelc_runtime::pipeline::{self, Event, Report};
use texelc_runtime::{Api, Choice, Error};

use crate::compile::use_colour;
use crate::{BAD_INPUT, complain, fail, print};

pub fn run(arguments: &Arguments) -> ExitCode {
    if arguments.watch { watch::watch(arguments) } else { run_once(arguments, &mut BTreeSet::new()) }
}

/// Adds the files that the result depends on to `read`, even if the run fails.
fn run_once(arguments: &Arguments, read: &mut BTreeSet<PathBuf>) -> ExitCode {
    let request = arguments.request();
    let had_choice = request.device == Choice::Auto && !request.program.check;
    // It draws only on a terminal.
    let style = ProgressStyle::with_template("{spinner} {elapsed} {msg}").expect("a valid template");
    let progress = ProgressBar::new_spinner().with_style(style).with_message("building");
    progress.enable_steady_tick(Duration::from_millis(200));

    let outcome = pipeline::run(&arguments.file, &request, &mut |event| match event {
        Event::Reads(path) => _ = read.insert(path.to_owned()),
        Event::Warns(warnings) => progress.suspend(|| complain(&warnings.render(use_colour()))),
        Event::Chose { device, passed_over } if had_choice || !passed_over.is_empty() => {
            let skipped: String =
                passed_over.iter().map(|reason| format!("texelc: not on {}\n", reason.trim_end())).collect();
            progress.suspend(|| complain(&format!("{skipped}texelc: running on {device}, the fastest that can\n")));
        }
        Event::Progress { done, total } if done == total => progress.set_message("saving"),
        Event::Progress { done, total } => progress.set_message(format!("dispatch {} of {total}", done + 1)),
        _ => {}
    });
    progress.finish_and_clear();
    match outcome {
        Ok(report) => show(&report, arguments),
        Err(Error::Compile(diagnostics) | Error::Faults(diagnostics)) => {
            complain(&diagnostics.render(use_colour()));
            ExitCode::from(BAD_INPUT)
        }
        Err(error) => fail(BAD_INPUT, error),
    }
}

fn show(report: &Report, arguments: &Arguments) -> ExitCode {
    if arguments.json {
        return print(format!("{}\n", report.to_json()).as_bytes());
    }
    if arguments.repeat.is_some() {
        let mut times: Vec<f64> = report.times.iter().map(|time| time.as_secs_f64() * 1e3).collect();
        times.sort_by(f64::total_cmp);
        complain(&format!("texelc: {:.3} ms at best, {:.3} ms in the median\n", times[0], times[times.len() / 2]));
    }
    ExitCode::SUCCESS
}

pub fn devices() -> ExitCode {
    let mut text = String::new();
    for api in Api::ALL {
        let devices = api.devices().unwrap_or_else(|reason| {
            _ = writeln!(text, "{}: none, since {reason}", api.name());
            Vec::new()
        });
        for device in devices {
            let limits = device.limits;
            _ = writeln!(text, "{device}\n  {}, {}", device.hardware, device.driver);
            let (memory, shared) = (limits.memory_bytes >> 20, limits.shared_bytes >> 10);
            _ = writeln!(text, "  {memory} MiB; groups of {} invocations with {shared} KiB", limits.group_invocations);
            let lacks: Vec<String> = device.lacks.iter().map(|feature| format!("{feature:?}")).collect();
            if !lacks.is_empty() {
                _ = writeln!(text, "  lacks {}", lacks.join(", "));
            }
        }
    }
    print(text.as_bytes())
}
