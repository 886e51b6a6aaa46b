//! Compiles to SPIR-V that `spirv-val` has accepted, and reads it.

use std::process::Command;
use std::sync::Once;

use spirv_tools::TargetEnv;
use spirv_tools::val::{self, Validator, ValidatorOptions};
use texelc::{Diagnostics, Environment, Options, Source};

/// The options for `environment`, with bindings and locations given out where the shader has none.
pub fn options(environment: Environment) -> Options {
    Options { environment, auto_bind_uniforms: true, auto_map_locations: true, ..Options::default() }
}

/// What `spirv-val` says against a module, if anything.
pub fn validate(words: &[u32], environment: Environment) -> Result<(), String> {
    // The crate reports a missing program as it does an invalid module.
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        Command::new("spirv-val").arg("--version").output().expect("spirv-val is missing: run `cargo xtask test`");
    });
    let target = match environment {
        Environment::Vulkan1_0 => TargetEnv::Vulkan_1_0,
        Environment::Vulkan1_1 => TargetEnv::Vulkan_1_1,
        Environment::Vulkan1_2 => TargetEnv::Vulkan_1_2,
        // Both take SPIR-V 1.6 by the same rules, and older validators know only the first.
        Environment::Vulkan1_3 | Environment::Vulkan1_4 => TargetEnv::Vulkan_1_3,
        Environment::OpenGl4_5 => TargetEnv::OpenGL_4_5,
    };
    let options = ValidatorOptions { scalar_block_layout: !environment.is_opengl(), ..ValidatorOptions::default() };
    val::create(Some(target)).validate(words, Some(options)).map_err(|error| error.to_string())
}

/// A valid module.
pub struct Spirv {
    pub words: Vec<u32>,
    /// The disassembly, without indentation.
    pub text: String,
}

impl Spirv {
    /// Panics unless the words are valid.
    #[track_caller]
    pub fn new(words: Vec<u32>, environment: Environment) -> Spirv {
        let listing = texelc::disassemble(&words).unwrap();
        if let Err(error) = validate(&words, environment) {
            panic!("invalid SPIR-V: {error}\n{}", &listing[..listing.floor_char_boundary(20_000)]);
        }
        Spirv { words, text: listing.lines().flat_map(|line| [line.trim_start(), "\n"]).collect() }
    }

    /// Gives the compiler's errors, and panics if its output is invalid. The name's extension is the stage.
    #[track_caller]
    pub fn try_compile(name: &str, text: &str, options: &Options) -> Result<Spirv, Diagnostics> {
        let words = texelc::compile_spirv(Source::new(name, text), options)?.output;
        Ok(Spirv::new(words, options.environment))
    }

    #[track_caller]
    pub fn compile(name: &str, text: &str, options: &Options) -> Spirv {
        match Spirv::try_compile(name, text, options) {
            Ok(spirv) => spirv,
            Err(errors) => panic!("{errors}"),
        }
    }

    /// What follows the opcode, in each instruction that has it.
    pub fn operands<'a>(&'a self, opcode: &'a str) -> impl Iterator<Item = &'a str> {
        self.text.lines().filter_map(move |line| {
            let instruction = line.split_once(" = ").map_or(line, |(_, instruction)| instruction);
            let (first, rest) = instruction.split_once(' ').unwrap_or((instruction, ""));
            (first == opcode).then_some(rest)
        })
    }

    pub fn count(&self, opcode: &str) -> usize {
        self.operands(opcode).count()
    }

    /// The capabilities beyond `Shader`, then the extensions.
    pub fn requirements(&self) -> String {
        let capabilities = self.operands("OpCapability").filter(|&capability| capability != "Shader");
        let extensions = self.operands("OpExtension").map(|extension| extension.trim_matches('"'));
        capabilities.chain(extensions).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn assert_has(&self, fragment: &str) {
        assert!(self.text.contains(fragment), "no `{fragment}` in\n{}", self.text);
    }

    #[track_caller]
    pub fn assert_lacks(&self, fragment: &str) {
        assert!(!self.text.contains(fragment), "`{fragment}` in\n{}", self.text);
    }
}
