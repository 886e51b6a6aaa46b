//! `cargo xtask`: the project's own commands.

use anyhow::{Result, bail};
use xtask::run;
use xtask::tools::{self, Tools};

const USAGE: &str = "usage: cargo xtask COMMAND

  test [ARGUMENT...]          install what the tests need, and run `cargo test` with these arguments
  bench [PART...]             measure speed: compile, memory, process, kernels, features, or a folder of shaders
  lint                        check formatting, lints, types and rustdoc, in Rust and in the scripts
  package                     install and package the crates, and use them outside the checkout
  exec PROGRAM [ARGUMENT...]  run a program with the tests' tools and drivers";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test", ref rest @ ..] => {
            let names_package = rest.iter().any(|argument| matches!(*argument, "-p" | "--package"));
            let scope = (!names_package).then_some("--workspace");
            run(Tools::install(&tools::FOR_TESTS)?.cargo().args(["test", "--no-fail-fast"]).args(scope).args(rest))
        }
        ["bench", ref parts @ ..] => {
            let tools = Tools::install(&tools::FOR_BENCHMARKS)?;
            // Apart, so that naga's features do not reach the binary that is measured.
            run(tools.cargo().args(["build", "--release", "--package=texelc-cli"]))?;
            run(tools.cargo().args(["build", "--release", "--package=texelc-tests", "--bin=run-with-glslc"]))?;
            let build = ["--release", "--package=xtask", "--features=bench"];
            run(tools.cargo().arg("build").args(build))?;
            run(tools.cargo().args(["run", "--quiet", "--bin=bench"]).args(build).arg("--").args(parts))
        }
        ["lint"] => xtask::lint::check(),
        ["package"] => xtask::package::check(),
        ["exec", program, ref rest @ ..] => run(Tools::install(&tools::FOR_TESTS)?.command(program).args(rest)),
        _ => bail!(USAGE),
    }
}
