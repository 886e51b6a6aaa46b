//! The `texelc` command.

mod compile;
mod flags;
mod output;
mod plan;
mod run;
mod spelling;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use texelc::Code;

use flags::Flags;
use plan::Plan;

/// The status when the input is at fault, and when the command line is.
const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

/// Compiles GLSL to SPIR-V and OpenCL C. With no command, it takes the flags of glslc.
#[derive(Parser)]
#[command(name = "texelc", version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(args_override_self = true, disable_version_flag = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the version
    #[arg(long, action = clap::ArgAction::Version)]
    version: (),
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Report the errors and warnings of shaders, and write nothing
    #[command(args_override_self = true)]
    Check(Box<Flags>),
    /// Run a compute shader or a pipeline on files
    #[command(args_override_self = true)]
    Run(Box<run::Arguments>),
    /// List the devices that can run shaders
    Devices,
    /// Say what a diagnostic's code means, with examples, or list all codes
    Explain {
        /// Such as T0402
        code: Option<String>,
    },
    /// Print a script that completes this command's flags
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let arguments = match spelling::normalise(std::env::args_os().collect()) {
        Ok(arguments) => arguments,
        Err(message) => return fail(BAD_USAGE, message),
    };
    let parsed = Cli::command()
        .try_get_matches_from(arguments)
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (cli, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return show_usage(&error),
    };
    let plan = match cli.command {
        None => Plan::new(cli.flags, &matches, false),
        Some(Command::Check(flags)) => {
            Plan::new(*flags, matches.subcommand().map_or(&matches, |(_, inner)| inner), true)
        }
        Some(Command::Run(arguments)) => return run::run(&arguments),
        Some(Command::Devices) => return run::devices(),
        Some(Command::Explain { code }) => return explain(code.as_deref()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "texelc", &mut script);
            return print(&script);
        }
    };
    match plan {
        Ok(plan) => compile::run(&plan),
        Err(message) => fail(BAD_USAGE, message),
    }
}

fn explain(name: Option<&str>) -> ExitCode {
    let heading = |code: &Code| format!("{code}: {}.\n", code.summary());
    let Some(name) = name else { return print(Code::ALL.iter().map(heading).collect::<String>().as_bytes()) };
    match Code::from_name(name) {
        Some(code) => print(format!("{}\n{}\n", heading(&code), code.explanation()).as_bytes()),
        None => fail(BAD_USAGE, format!("`{name}` is not a code: `texelc explain` lists them")),
    }
}

/// Shows clap's help or complaint, with flags spelled as users write them.
fn show_usage(error: &clap::Error) -> ExitCode {
    let text = spelling::restore(error.render().to_string());
    if !error.use_stderr() {
        return print(text.as_bytes());
    }
    complain(&text);
    ExitCode::from(BAD_USAGE)
}

fn print(bytes: &[u8]) -> ExitCode {
    output::write_stdout(bytes).map_or_else(|message| fail(BAD_INPUT, message), |()| ExitCode::SUCCESS)
}

fn fail(status: u8, message: impl Display) -> ExitCode {
    complain(&format!("texelc: error: {message}\n"));
    ExitCode::from(status)
}

/// Unlike `eprint!`, this does not panic when nothing reads standard error.
fn complain(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}
