//! Peak heap use of one compilation. It is a program of its own because counting would slow the timed runs.

use anyhow::Result;
use peak_alloc::PeakAlloc;
use xtask::bench::shaders::{self, Shader};
use xtask::bench::{compile, print_heading};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn peak_kib(compiler: fn(&Shader) -> Result<Vec<u32>>, shader: &Shader) -> Result<f64> {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    compiler(shader)?;
    Ok((HEAP.peak_usage() - before) as f64 / 1024.0)
}

fn main() -> Result<()> {
    print_heading("Peak heap memory, GLSL to SPIR-V", &["Shader", "Bytes", "texelc KiB", "naga KiB", "naga / texelc"]);
    for shader in shaders::all() {
        let (ours, theirs) = (peak_kib(compile::texelc, &shader)?, peak_kib(compile::naga, &shader)?);
        println!("| {} | {} | {ours:.0} | {theirs:.0} | {:.2} |", shader.name, shader.text.len(), theirs / ours);
    }
    Ok(())
}
