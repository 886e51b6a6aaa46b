//! The flags for compiling, and their values.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use texelc::{Environment, Images, Includes, Options, SpirvVersion, Stage, Tune, Version, Warnings};

#[derive(Args)]
pub struct Flags {
    /// The shaders; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub inputs: Vec<PathBuf>,

    /// Write to FILE; `-` is standard output
    #[arg(short, value_name = "FILE", help_heading = "Output", allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Compile each input to a file of its own, in parallel
    #[arg(short = 'c', help_heading = "Output")]
    pub separately: bool,
    /// Write SPIR-V assembly
    #[arg(short = 'S', help_heading = "Output")]
    pub assembly: bool,
    /// Only preprocess
    #[arg(short = 'E', help_heading = "Output")]
    pub preprocess: bool,
    /// What to make [default: from the extension of -o, else spirv]
    #[arg(long, help_heading = "Output")]
    pub target: Option<Target>,
    /// In WGSL, MSL and HLSL: negate gl_Position.y, for a vertex shader written for Vulkan's downward y
    #[arg(long, help_heading = "Output")]
    pub flip_y: bool,
    /// How to write the words of SPIR-V
    #[arg(long, value_name = "FORMAT", help_heading = "Output")]
    pub mfmt: Option<WordFormat>,
    /// Write a C header that defines an array NAME
    #[arg(long = "vn", alias = "variable-name", value_name = "NAME", value_parser = c_identifier, help_heading = "Output")]
    pub variable: Option<String>,
    /// Also write the shader's resources, layouts and needs as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub reflect: Option<PathBuf>,

    #[command(flatten)]
    pub shared: SharedFlags,

    /// The stage of the files after it: compute, vertex or fragment
    #[arg(long = "fshader-stage", value_name = "STAGE", value_parser = stage, help_heading = "Source")]
    pub stages: Vec<Stage>,
    /// Override #version: 450, 460core, 310es
    #[arg(long = "std", value_name = "VERSION", value_parser = version, help_heading = "Source")]
    glsl_version: Option<Version>,
    /// The language of the inputs
    #[arg(short = 'x', value_parser = ["glsl"], help_heading = "Source")]
    language: Option<String>,
    /// Has no effect on GLSL, as in glslc
    #[arg(long, value_name = "NAME", help_heading = "Source")]
    fentry_point: Option<String>,
    /// Give a binding to each resource that has none
    #[arg(long, visible_alias = "amb", alias = "auto-map-bindings", help_heading = "Source")]
    fauto_bind_uniforms: bool,
    /// Give a location to each input and output that has none
    #[arg(long, visible_alias = "aml", alias = "auto-map-locations", help_heading = "Source")]
    fauto_map_locations: bool,

    /// vulkan1.0 to vulkan1.4, opengl or opengl4.5; or spirv1.0 to spirv1.6 [default: vulkan1.0]
    #[arg(long, value_name = "ENV", value_parser = target_env, help_heading = "SPIR-V")]
    target_env: Vec<TargetEnv>,
    /// spv1.0 to spv1.6 [default: the latest that the environment guarantees]
    #[arg(long, value_name = "VERSION", value_parser = target_spv, help_heading = "SPIR-V")]
    target_spv: Option<SpirvVersion>,
    /// Compile for Vulkan, as glslangValidator does
    #[arg(short = 'V', overrides_with = "opengl", help_heading = "SPIR-V")]
    vulkan: bool,
    /// Compile for OpenGL, as glslangValidator does
    #[arg(short = 'G', help_heading = "SPIR-V")]
    opengl: bool,
    /// Undo an earlier -O
    #[arg(long = "O0", overrides_with = "optimise", help_heading = "SPIR-V")]
    unoptimised: bool,
    /// Keep names, lines and the source text
    #[arg(short = 'g', help_heading = "SPIR-V")]
    debug: bool,
    /// Keep unused resources under -O
    #[arg(long, help_heading = "SPIR-V")]
    fpreserve_bindings: bool,

    /// Only write a Make rule that lists the included files
    #[arg(short = 'M', conflicts_with = "with_rule", help_heading = "Dependencies")]
    pub only_rule: bool,
    /// Compile, and write that rule to OUTPUT.d
    #[arg(long = "MD", help_heading = "Dependencies")]
    pub with_rule: bool,
    /// Write the rule to FILE
    #[arg(long = "MF", value_name = "FILE", help_heading = "Dependencies")]
    pub rule_file: Option<PathBuf>,
    /// The target of the rule
    #[arg(long = "MT", value_name = "TARGET", help_heading = "Dependencies")]
    pub rule_target: Option<String>,

    /// Show no warnings
    #[arg(short = 'w', help_heading = "Diagnostics")]
    no_warnings: bool,
    /// Make warnings errors
    #[arg(long = "Werror", help_heading = "Diagnostics")]
    deny_warnings: bool,
    /// How to write diagnostics to standard error
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Diagnostics")]
    pub message_format: MessageFormat,
    /// Accepted for glslangValidator's sake: texelc is always quiet
    #[arg(long, hide = true)]
    quiet: bool,
}

/// The flags that compiling and running have in common.
#[derive(Args)]
pub struct SharedFlags {
    /// Look for included files in DIR
    #[arg(short = 'I', value_name = "DIR", help_heading = "Source")]
    folders: Vec<PathBuf>,
    /// Define a macro; without a value it is empty
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Source")]
    defines: Vec<String>,
    /// Optimise; -Os is the same
    #[arg(short = 'O', help_heading = "Output")]
    optimise: bool,
    /// Whether images are OpenCL images or plain buffers [default: auto]
    #[arg(long, value_name = "FORM", help_heading = "OpenCL C")]
    #[arg(value_parser = choice(&[("auto", Images::Auto), ("native", Images::Native), ("buffer", Images::Buffer)]))]
    pub images: Option<Images>,
    /// The kind of device to shape the kernel for
    #[arg(long, value_name = "DEVICE", help_heading = "OpenCL C")]
    #[arg(value_parser = choice(&[("portable", Tune::Portable), ("cpu", Tune::Cpu)]))]
    pub tune: Option<Tune>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Target {
    Spirv,
    Opencl,
    Ir,
    Wgsl,
    Msl,
    Hlsl,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum WordFormat {
    Bin,
    Num,
    C,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Json,
}

#[derive(Clone, Copy)]
enum TargetEnv {
    Client(Environment),
    Spirv(SpirvVersion),
}

impl SharedFlags {
    pub fn options(&self) -> Options {
        let define = |text: &String| {
            let (name, value) = text.split_once('=').unwrap_or((text, ""));
            (name.to_owned(), value.to_owned())
        };
        let mut options = Options {
            defines: self.defines.iter().map(define).collect(),
            includes: Includes::Folders(self.folders.clone()),
            optimise: self.optimise,
            tune: self.tune.unwrap_or_default(),
            ..Options::default()
        };
        options.lowering.images = self.images.unwrap_or_default();
        options
    }
}

impl Flags {
    pub fn is_validator_style(&self) -> bool {
        self.vulkan || self.opengl
    }

    pub fn options(&self) -> Options {
        let mut options = Options {
            version: self.glsl_version,
            warnings: match (self.no_warnings || self.only_rule, self.deny_warnings) {
                (true, _) => Warnings::Ignore,
                (false, true) => Warnings::Deny,
                (false, false) => Warnings::Report,
            },
            environment: if self.opengl { Environment::OpenGl4_5 } else { Environment::default() },
            auto_bind_uniforms: self.fauto_bind_uniforms,
            auto_map_locations: self.fauto_map_locations,
            debug: self.debug,
            preserve_bindings: self.fpreserve_bindings,
            spirv_version: self.target_spv,
            flip_y: self.flip_y,
            ..self.shared.options()
        };
        for target in &self.target_env {
            match *target {
                TargetEnv::Client(environment) => options.environment = environment,
                TargetEnv::Spirv(version) => options.spirv_version = Some(version),
            }
        }
        options
    }
}

/// A parser for one of these names.
fn choice<T: Copy + Send + Sync + 'static>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(|given| {
        choices.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("unknown value")
    })
}

fn stage(name: &str) -> Result<Stage, &'static str> {
    Stage::from_name(name).ok_or("only compute, vertex and fragment shaders are supported")
}

fn version(text: &str) -> Result<Version, &'static str> {
    let (number, profile) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let number = number.parse().unwrap_or(0);
    let version = Version::new(number, Some(profile).filter(|profile| !profile.is_empty()));
    version
        .or(Version::new(number, Some("es")).filter(|_| profile.is_empty()))
        .ok_or("there is no such version of GLSL")
}

fn target_env(name: &str) -> Result<TargetEnv, &'static str> {
    Ok(TargetEnv::Client(match name {
        "vulkan" | "vulkan1.0" => Environment::Vulkan1_0,
        "vulkan1.1" => Environment::Vulkan1_1,
        "vulkan1.2" => Environment::Vulkan1_2,
        "vulkan1.3" => Environment::Vulkan1_3,
        "vulkan1.4" => Environment::Vulkan1_4,
        "opengl" | "opengl4.5" => Environment::OpenGl4_5,
        _ => {
            let version = name.strip_prefix("spirv").and_then(spirv_version);
            return version.map(TargetEnv::Spirv).ok_or("expected vulkan1.0 to vulkan1.4, opengl or opengl4.5");
        }
    }))
}

fn target_spv(name: &str) -> Result<SpirvVersion, &'static str> {
    name.strip_prefix("spv").and_then(spirv_version).ok_or("expected spv1.0 to spv1.6")
}

fn spirv_version(number: &str) -> Option<SpirvVersion> {
    SpirvVersion::ALL.into_iter().find(|version| version.to_string() == number)
}

fn c_identifier(name: &str) -> Result<String, &'static str> {
    let is_valid = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_valid { Ok(name.into()) } else { Err("it is not an identifier of C") }
}
