//! From flags to jobs: what to make of each input, and where it goes. Names and defaults follow glslc.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use texelc::{Language, Options, Stage};

use crate::flags::{Flags, MessageFormat, Target, WordFormat};
use crate::output::{STANDARD_STREAM, Words};

/// All that one command compiles.
pub struct Plan {
    pub options: Options,
    pub product: Product,
    pub message_format: MessageFormat,
    pub jobs: Vec<Job>,
}

/// What each input becomes.
pub enum Product {
    Preprocessed,
    /// The Make rule alone.
    Rule,
    Spirv(Words),
    Assembly,
    OpenCl,
    Translated(Language),
    Ir,
}

/// One input, and the files that it gives.
pub struct Job {
    pub input: PathBuf,
    pub stage: Option<Stage>,
    pub output: Destination,
    pub reflection: Option<PathBuf>,
    pub rule_target: RuleTarget,
    pub rule_file: Option<PathBuf>,
}

/// What the Make rule says is made.
pub enum RuleTarget {
    /// In Make's own syntax.
    Given(String),
    File(PathBuf),
}

/// Where a job's main output goes.
#[derive(Clone)]
pub enum Destination {
    Nowhere,
    Path(PathBuf),
    /// `comp.spv` and its kin, as glslangValidator has them.
    NamedForStage,
}

impl Plan {
    pub fn new(flags: Flags, matches: &ArgMatches, only_check: bool) -> Result<Plan, String> {
        let product = product(&flags)?;
        check_not_a_command(&flags.inputs)?;
        check_counts(&flags, &product, only_check)?;
        let jobs: Vec<Job> = flags
            .inputs
            .iter()
            .zip(stages(&flags, matches))
            .map(|(input, stage)| job(&flags, &product, input, stage, only_check))
            .collect();
        check_overwrites(&jobs)?;
        Ok(Plan { options: flags.options(), product, message_format: flags.message_format, jobs })
    }
}

fn product(flags: &Flags) -> Result<Product, String> {
    let extension = flags.output.as_deref().and_then(Path::extension).map(OsStr::to_ascii_lowercase);
    let target = flags.target.unwrap_or(match extension.as_deref().and_then(OsStr::to_str) {
        Some("cl") => Target::Opencl,
        Some("wgsl") => Target::Wgsl,
        Some("metal") => Target::Msl,
        Some("hlsl") => Target::Hlsl,
        _ => Target::Spirv,
    });
    let product = match target {
        _ if flags.only_rule => Product::Rule,
        _ if flags.preprocess => Product::Preprocessed,
        Target::Spirv if flags.assembly => Product::Assembly,
        Target::Spirv => Product::Spirv(match (&flags.variable, flags.mfmt) {
            (Some(name), _) => Words::Header(name.clone()),
            (None, Some(WordFormat::Num)) => Words::Numbers,
            (None, Some(WordFormat::C)) => Words::Initialiser,
            (None, Some(WordFormat::Bin) | None) => Words::Binary,
        }),
        Target::Opencl => Product::OpenCl,
        Target::Ir => Product::Ir,
        Target::Wgsl => Product::Translated(Language::Wgsl),
        Target::Msl => Product::Translated(Language::Msl),
        Target::Hlsl => Product::Translated(Language::Hlsl),
    };
    if (flags.mfmt.is_some() || flags.variable.is_some()) && !matches!(product, Product::Spirv(_) | Product::Rule) {
        return Err("`-mfmt` and `--vn` apply only to SPIR-V words".into());
    }
    if flags.assembly && target != Target::Spirv {
        return Err("`-S` applies only to SPIR-V".into());
    }
    if flags.flip_y && !matches!(target, Target::Wgsl | Target::Msl | Target::Hlsl) {
        return Err("`--flip-y` applies only to WGSL, MSL and HLSL".into());
    }
    if flags.reflect.is_some() && matches!(product, Product::Preprocessed | Product::Rule) {
        return Err("`--reflect` cannot go with `-E` or `-M`, which do not compile".into());
    }
    Ok(product)
}

/// `texelc compile a.comp` would otherwise be told that two inputs cannot be linked.
fn check_not_a_command(inputs: &[PathBuf]) -> Result<(), String> {
    match inputs {
        [first, _, ..] if first != STANDARD_STREAM && first.extension().is_none() && !first.exists() => {
            Err(format!("`{}` is neither a file nor a command: `texelc --help` lists the commands", first.display()))
        }
        _ => Ok(()),
    }
}

fn check_counts(flags: &Flags, product: &Product, only_check: bool) -> Result<(), String> {
    let names_rule = flags.rule_file.is_some() || flags.rule_target.is_some();
    let fault = if names_rule && !flags.only_rule && !flags.with_rule {
        "`-MF` and `-MT` need `-M` or `-MD`"
    } else if only_check && (flags.output.is_some() || flags.reflect.is_some() || flags.only_rule || flags.with_rule) {
        "`check` writes no files, so it takes no `-o`, `--reflect`, `-M` or `-MD`"
    } else if flags.inputs.len() == 1 || only_check {
        return Ok(());
    } else if flags.output.is_some() || flags.reflect.is_some() || names_rule {
        "`-o`, `--reflect`, `-MF` and `-MT` take a single input"
    } else if matches!(product, Product::Spirv(_)) && !flags.separately && !flags.is_validator_style() {
        "several inputs cannot be linked: pass `-c` to compile each to a file of its own"
    } else {
        return Ok(());
    };
    Err(fault.into())
}

/// For each input, the last `-fshader-stage` before it. Inputs before them all take the first, if they need one.
fn stages(flags: &Flags, matches: &ArgMatches) -> Vec<Option<Stage>> {
    let positions = |id| matches.indices_of(id).into_iter().flatten();
    let stage_positions: Vec<usize> = positions("stages").collect();
    let stages_before = |position| stage_positions.partition_point(|&other| other < position);
    let stage = |(position, input): (usize, &PathBuf)| match stages_before(position) {
        0 => flags.stages.first().copied().filter(|_| !has_stage_extension(input)),
        count => Some(flags.stages[count - 1]),
    };
    positions("inputs").zip(&flags.inputs).map(stage).collect()
}

fn job(flags: &Flags, product: &Product, input: &Path, stage: Option<Stage>, only_check: bool) -> Job {
    let own_name = own_name(input, product);
    let output = match (&flags.output, product) {
        _ if only_check => Destination::Nowhere,
        (_, Product::Rule) if flags.rule_file.is_some() => Destination::Nowhere,
        (Some(path), _) => Destination::Path(path.clone()),
        (None, Product::Preprocessed | Product::Rule) => Destination::Path(STANDARD_STREAM.into()),
        (None, Product::Spirv(_)) if flags.is_validator_style() && flags.inputs.len() == 1 => {
            Destination::NamedForStage
        }
        (None, Product::Spirv(_)) if !flags.separately && flags.inputs.len() == 1 => Destination::Path("a.spv".into()),
        (None, _) => Destination::Path(own_name.clone()),
    };
    let target = flags.output.clone().filter(|path| !flags.only_rule && path != STANDARD_STREAM).unwrap_or(own_name);
    Job {
        input: input.to_owned(),
        stage,
        output,
        reflection: flags.reflect.clone(),
        rule_target: flags.rule_target.clone().map_or_else(|| RuleTarget::File(target.clone()), RuleTarget::Given),
        rule_file: flags.rule_file.clone().or_else(|| flags.with_rule.then(|| target.with_added_extension("d"))),
    }
}

fn has_stage_extension(input: &Path) -> bool {
    input.extension().and_then(OsStr::to_str).and_then(Stage::from_name).is_some()
}

/// In the current folder: `a.comp` gives `a.comp.spv`, and `a.glsl` gives `a.spv`.
fn own_name(input: &Path, product: &Product) -> PathBuf {
    let extension = match product {
        Product::Assembly => "spvasm",
        Product::OpenCl => "cl",
        Product::Translated(Language::Wgsl) => "wgsl",
        Product::Translated(Language::Msl) => "metal",
        Product::Translated(Language::Hlsl) => "hlsl",
        Product::Ir => "ir",
        Product::Spirv(_) | Product::Preprocessed | Product::Rule => "spv",
    };
    let name = Path::new(input.file_name().unwrap_or_default());
    if has_stage_extension(name) { name.with_added_extension(extension) } else { name.with_extension(extension) }
}

/// Refuses to write over an input, or to write one file twice.
fn check_overwrites(jobs: &[Job]) -> Result<(), String> {
    let identity = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let inputs: HashSet<PathBuf> = jobs.iter().map(|job| identity(&job.input)).collect();
    let mut outputs = HashSet::new();
    for job in jobs {
        let main = if let Destination::Path(path) = &job.output { Some(path) } else { None };
        for path in main.into_iter().chain(&job.reflection).chain(&job.rule_file) {
            if path == STANDARD_STREAM || crate::output::is_special(path) {
                continue;
            }
            let identity = identity(path);
            if inputs.contains(&identity) {
                return Err(format!("the output `{}` is also an input", path.display()));
            }
            if !outputs.insert(identity) {
                return Err(format!("two outputs would both be `{}`", path.display()));
            }
        }
    }
    Ok(())
}
