//! The `texelc` binary, as a build system drives it.

mod cmake;
mod compile;
mod explain;
#[cfg(unix)]
mod files;
#[cfg(unix)]
mod manual;
mod pipeline;
mod run;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A temporary folder to run commands in.
struct Project(TempDir);

struct Outcome {
    status: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names of the files at the top of the folder, sorted.
    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
        let mut names: Vec<String> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn run_with_input(&self, arguments: &str, input: &str) -> Outcome {
        self.spawn(Command::new(env!("CARGO_BIN_EXE_texelc")).args(arguments.split_whitespace()), input)
    }

    /// Runs a line of the shell, in which `texelc` is the binary under test.
    #[cfg(unix)]
    fn shell(&self, line: &str) -> Outcome {
        let script = format!(r#"texelc() {{ "$0" "$@"; }}; {line}; exit $?"#);
        self.spawn(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_texelc")]), "")
    }

    fn spawn(&self, command: &mut Command, input: &str) -> Outcome {
        command.current_dir(self.0.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let status = output.status.code().expect("no signal ends it");
        Outcome { status, stdout: output.stdout, stderr: String::from_utf8(output.stderr).unwrap() }
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.run_with_input(arguments, "")
    }

    /// What a command prints, when it succeeds without a word on standard error.
    #[track_caller]
    fn output(&self, arguments: &str) -> Vec<u8> {
        let outcome = self.run(arguments);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "texelc {arguments}");
        outcome.stdout
    }

    #[track_caller]
    fn printed(&self, arguments: &str) -> String {
        String::from_utf8(self.output(arguments)).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, arguments: &str, status: i32, complaint: &str) {
        let outcome = self.run(arguments);
        assert!(outcome.stderr.contains(complaint), "texelc {arguments} said: {}", outcome.stderr);
        assert_eq!(outcome.status, status, "texelc {arguments}");
    }
}
