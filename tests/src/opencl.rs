//! Checks OpenCL C with Clang, which takes a tenth of the time that a driver's build does.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use texelc::OpenCl;

/// Debian's PoCL brings Clang along, under a name with its version.
static CLANG: LazyLock<String> = LazyLock::new(|| {
    let mut names = std::iter::once("clang".to_owned()).chain((14..40).map(|version| format!("clang-{version}")));
    let is_installed = |name: &String| Command::new(name).arg("--version").output().is_ok();
    names.find(is_installed).expect("clang is missing: run `cargo xtask test`")
});

#[track_caller]
pub fn assert_compiles(program: &OpenCl) {
    let mut clang = Command::new(&*CLANG);
    clang.args(["-x", "cl", "--target=spir64", "-fsyntax-only", "-w", "-"]);
    clang.args(program.kernel.needs.build_options().split_whitespace());
    let mut child = clang.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(program.source.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "invalid OpenCL C:\n{}", String::from_utf8_lossy(&output.stderr));
}
