//! The formatters, linters and type checkers of each language in the repository.

use anyhow::Result;

use crate::tools::{self, Tools};
use crate::{repository, run, target_folder};

const PYTHON_FOLDER: &str = "crates/layer/tests/clients";

pub fn check() -> Result<()> {
    let tools = Tools::install(&tools::FOR_SCRIPTS)?;
    run(tools.cargo().args(["fmt", "--all", "--check"]))?;
    run(tools.cargo().args([
        "clippy",
        "--locked",
        "--workspace",
        "--all-targets",
        "--all-features",
        "--",
        "-Dwarnings",
    ]))?;
    run(tools.cargo().args(["doc", "--locked", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-Dwarnings"))?;

    run(tools.command("shellcheck").arg(repository().join(".ci/run")))?;
    for checker in [&["ruff", "check"][..], &["mypy", "--ignore-missing-imports"]] {
        let mut python = tools.command("python3");
        python.arg("-m").args(checker).arg("--cache-dir").arg(target_folder()?.join(checker[0]));
        run(python.arg(repository().join(PYTHON_FOLDER)))?;
    }
    Ok(())
}
