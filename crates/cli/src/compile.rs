//! Carries out a plan. Jobs run in parallel, and their messages come in the order of the inputs.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use texelc::reflect::Reflection;
use texelc::{Diagnostics, Options, Shader, Source, Stage};

use crate::flags::MessageFormat;
use crate::output::{self, STANDARD_STREAM};
use crate::plan::{Destination, Job, Plan, Product, RuleTarget};

const STDIN_NAME: &str = "<stdin>";

/// What a job has for the standard streams.
#[derive(Default)]
struct Report {
    stdout: Vec<u8>,
    stderr: String,
    failed: bool,
}

enum Failure {
    Shader(Diagnostics),
    Other(String),
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Failure {
        Failure::Shader(diagnostics)
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Other(message)
    }
}

/// What compiling one input gave.
struct Made {
    bytes: Vec<u8>,
    warnings: Diagnostics,
    stage: Option<Stage>,
    reflection: Option<Reflection>,
}

pub fn run(plan: &Plan) -> ExitCode {
    let reports: Vec<OnceLock<Report>> = plan.jobs.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (job, report) in indices.map_while(|index| plan.jobs.get(index).zip(reports.get(index))) {
            report.get_or_init(|| run_job(plan, job));
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread_count(plan.jobs.len()) {
            // If the system has no thread to spare, the others do the work.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });

    let mut status = ExitCode::SUCCESS;
    for report in reports.iter().filter_map(OnceLock::get) {
        crate::complain(&report.stderr);
        if crate::print(&report.stdout) != ExitCode::SUCCESS || report.failed {
            status = ExitCode::from(crate::BAD_INPUT);
        }
    }
    status
}

fn thread_count(jobs: usize) -> usize {
    // Asking for the number of cores reads several files, which a single job need not wait for.
    if jobs == 1 { 1 } else { thread::available_parallelism().map_or(1, usize::from).min(jobs) }
}

fn run_job(plan: &Plan, job: &Job) -> Report {
    let mut report = Report::default();
    let outcome = make(plan, job).and_then(|made| {
        report.stderr = render(&made.warnings, plan.message_format);
        write(job, &made, &mut report.stdout).map_err(Failure::Other)
    });
    report.failed = outcome.is_err();
    report.stderr += &match (outcome, plan.message_format) {
        (Ok(()), _) => String::new(),
        (Err(Failure::Shader(diagnostics)), format) => render(&diagnostics, format),
        (Err(Failure::Other(message)), MessageFormat::Human) => format!("texelc: error: {message}\n"),
        (Err(Failure::Other(message)), MessageFormat::Json) => {
            format!(
                "{}\n",
                serde_json::json!({ "severity": "error", "file": job.input.to_string_lossy(), "message": message })
            )
        }
    };
    report
}

fn render(diagnostics: &Diagnostics, format: MessageFormat) -> String {
    match format {
        _ if diagnostics.is_empty() => String::new(),
        MessageFormat::Human => diagnostics.render(use_colour()),
        MessageFormat::Json => diagnostics.to_json_lines(),
    }
}

/// Whether what goes to standard error should be in colour.
pub fn use_colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn read(input: &Path) -> Result<Source, String> {
    let source = if input == STANDARD_STREAM {
        texelc::read_source_from(STDIN_NAME, io::stdin())
    } else {
        texelc::read_source(input)
    };
    source.map_err(|error| format!("cannot read `{}`: {error}", input.display()))
}

fn make(plan: &Plan, job: &Job) -> Result<Made, Failure> {
    let source = read(&job.input)?;
    let options = Options { stage: job.stage, ..plan.options.clone() };
    let mut shader = match plan.product {
        Product::Preprocessed | Product::Rule => {
            let texelc::Compiled { output, warnings } = texelc::preprocess(source, &options)?;
            let text = if let Product::Rule = plan.product { rule(job, &warnings)? } else { output };
            return Ok(Made { bytes: text.into(), warnings, stage: None, reflection: None });
        }
        Product::OpenCl => Shader::for_opencl(source, &options)?,
        Product::Spirv(_) | Product::Assembly | Product::Translated(_) | Product::Ir => Shader::new(source, &options)?,
    };
    let mut reflection = job.reflection.is_some().then(|| shader.reflect());
    let bytes = match &plan.product {
        Product::Spirv(form) => form.format(&shader.spirv()?),
        Product::Assembly => texelc::disassemble(&shader.spirv()?).map_err(|error| error.to_string())?.into(),
        Product::OpenCl => {
            let texelc::OpenCl { source, kernel } = shader.opencl()?;
            reflection = reflection.map(|reflection| Reflection { kernel: Some(kernel), ..reflection });
            source.into()
        }
        &Product::Translated(language) => {
            let translated = shader.translate(language)?;
            reflection = reflection.and(Some(translated.reflection));
            translated.source.into()
        }
        _ => {
            shader.optimise();
            shader.module.to_string().into()
        }
    };
    Ok(Made { bytes, stage: Some(shader.module.stage), warnings: shader.warnings, reflection })
}

fn rule(job: &Job, read: &Diagnostics) -> Result<String, String> {
    let target = match &job.rule_target {
        RuleTarget::Given(target) => target.clone(),
        RuleTarget::File(path) => output::escape_for_make(&path.to_string_lossy())?,
    };
    output::make_rule(&target, read.files().filter(|&file| file != STDIN_NAME))
}

/// The main output goes last, so that a build tool takes the job for unfinished if it is cut short.
fn write(job: &Job, made: &Made, stdout: &mut Vec<u8>) -> Result<(), String> {
    let reflection = made.reflection.as_ref().map(Reflection::to_json);
    let rule = job.rule_file.as_ref().map(|_| rule(job, &made.warnings)).transpose()?;
    let main = match (&job.output, made.stage) {
        (Destination::Path(path), _) => Some(path.clone()),
        (Destination::NamedForStage, Some(stage)) => Some(Path::new(stage.extension()).with_extension("spv")),
        _ => None,
    };
    let outputs = [
        job.reflection.as_deref().zip(reflection.as_deref().map(str::as_bytes)),
        job.rule_file.as_deref().zip(rule.as_deref().map(str::as_bytes)),
        main.as_deref().zip(Some(made.bytes.as_slice())),
    ];
    let (streams, files): (Vec<_>, Vec<_>) =
        outputs.into_iter().flatten().partition(|(path, _)| *path == STANDARD_STREAM || *path == "/dev/stdout");
    files.iter().try_for_each(|(path, _)| check_not_included(path, &made.warnings))?;
    streams.iter().for_each(|(_, bytes)| stdout.extend_from_slice(bytes));
    output::write_files(&files)
}

fn check_not_included(output: &Path, read: &Diagnostics) -> Result<(), String> {
    let Ok(output) = output.canonicalize() else { return Ok(()) };
    match read.files().skip(1).find(|file| Path::new(file).canonicalize().is_ok_and(|real| real == output)) {
        Some(file) => Err(format!("the output would replace `{file}`, which the shader includes")),
        None => Ok(()),
    }
}
