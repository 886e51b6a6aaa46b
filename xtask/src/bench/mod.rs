//! Speed, measured side by side with other compilers and between the forms of a kernel.

pub mod compile;
pub mod features;
pub mod folder;
mod job;
pub mod kernels;
pub mod process;
pub mod shaders;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

/// A program that Cargo built into the same folder as this one.
pub fn sibling(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name).with_extension(std::env::consts::EXE_EXTENSION))
}

pub fn print_heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// The median seconds that each of two jobs takes. They take turns, so that load on the machine falls on both.
fn race(mut jobs: [&mut dyn FnMut() -> Result<()>; 2]) -> Result<[f64; 2]> {
    const MIN_TURNS: usize = 7;
    const MIN_TIME: Duration = Duration::from_secs(1);
    /// A short job repeats within its turn, so that it is not timed on caches that the other has filled.
    const TURN: Duration = Duration::from_millis(50);

    let (mut samples, start) = ([Vec::new(), Vec::new()], Instant::now());
    for turn in 0.. {
        if turn >= MIN_TURNS && start.elapsed() >= MIN_TIME {
            break;
        }
        for (job, samples) in jobs.iter_mut().zip(&mut samples) {
            let turn_start = Instant::now();
            while turn_start.elapsed() < TURN {
                let job_start = Instant::now();
                job()?;
                samples.push(job_start.elapsed().as_secs_f64());
            }
        }
    }
    Ok(samples.map(median))
}
