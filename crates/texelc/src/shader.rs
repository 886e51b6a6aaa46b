//! The pipeline: which stages run, and in what order.

use texelc_check as check;
use texelc_ir::Module;
use texelc_ir::kernel::Kernel;
use texelc_opencl as opencl;
use texelc_spirv as spirv;

use crate::reflect::Reflection;
use crate::{Code, Diagnostic, Diagnostics, Images, Options, Source, Stage, Tune, Version, grammar, passes, stage};

/// What a compilation made, and its warnings. [`Diagnostics::files`] lists the files that it read.
#[derive(Clone, Debug)]
pub struct Compiled<T> {
    /// The words, the text or the program.
    pub output: T,
    /// It holds no errors.
    pub warnings: Diagnostics,
}

/// An OpenCL C program, and how to call its kernel.
#[derive(Clone, Debug)]
pub struct OpenCl {
    /// The text for `clCreateProgramWithSource`.
    pub source: String,
    /// Its arguments, its work sizes and what it needs from the device.
    pub kernel: Kernel,
}

/// Compiles a shader to the words of a SPIR-V module.
///
/// ```
/// let source = texelc::Source::new("a.comp", "#version 450\nvoid main() {}");
/// let compiled = texelc::compile_spirv(source, &Default::default())?;
/// assert!(compiled.warnings.is_empty());
/// assert_eq!(texelc::spirv_bytes(&compiled.output)[..4], [3, 2, 0x23, 7]);
/// # Ok::<(), texelc::Diagnostics>(())
/// ```
pub fn compile_spirv(source: Source, options: &Options) -> Result<Compiled<Vec<u32>>, Diagnostics> {
    let mut shader = Shader::new(source, options)?;
    Ok(Compiled { output: shader.spirv()?, warnings: shader.warnings })
}

/// The bytes of a `.spv` file.
pub fn spirv_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Compiles a compute shader to OpenCL C.
///
/// ```
/// let source = texelc::Source::new("a.comp", "#version 450
///     layout(local_size_x = 64) in;
///     buffer Data { uint values[]; };
///     void main() { values[gl_GlobalInvocationID.x]++; }");
/// let program = texelc::compile_opencl(source, &Default::default())?.output;
/// assert!(program.source.contains("kernel"));
/// assert_eq!(program.kernel.local_size, [64, 1, 1]);
/// # Ok::<(), texelc::Diagnostics>(())
/// ```
pub fn compile_opencl(source: Source, options: &Options) -> Result<Compiled<OpenCl>, Diagnostics> {
    let shader = Shader::for_opencl(source, options)?;
    Ok(Compiled { output: shader.opencl()?, warnings: shader.warnings })
}

/// Runs the preprocessor alone.
///
/// ```
/// let options = texelc::Options::default().define("TAPS", "5");
/// let text = texelc::preprocess(texelc::Source::new("a.glsl", "float w[TAPS];"), &options)?.output;
/// assert_eq!(text, "float w[5];\n");
/// # Ok::<(), texelc::Diagnostics>(())
/// ```
pub fn preprocess(source: Source, options: &Options) -> Result<Compiled<String>, Diagnostics> {
    let (name, front_options) = (source.name.clone(), front_options(&source, options));
    let text = grammar::preprocess(source, front_options, &mut options.includes.resolver());
    let mut warnings = Diagnostics::new(name, text.sources);
    warnings.add(text.diagnostics, options.warnings);
    if warnings.has_errors() { Err(warnings) } else { Ok(Compiled { output: text.value, warnings }) }
}

/// A shader that has passed all checks, as IR that you may read and change before a back end takes it.
///
/// ```
/// let source = texelc::Source::new("a.frag", "#version 450
///     layout(set = 1, binding = 2) uniform sampler2D scene;
///     void main() {}");
/// let mut shader = texelc::Shader::new(source, &Default::default())?;
/// assert_eq!(shader.reflect().resource("scene").unwrap().binding.unwrap().set, 1);
/// let words = shader.spirv()?;
/// # Ok::<(), texelc::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
pub struct Shader {
    /// Every function that takes an image has been specialised for its arguments already.
    pub module: Module,
    /// The version of GLSL that it is written in.
    pub version: Version,
    /// The warnings so far, with the text that the module's spans point into.
    pub warnings: Diagnostics,
    /// The back ends read these when they run.
    pub options: Options,
}

impl Shader {
    /// Parses and checks a shader.
    pub fn new(source: Source, options: &Options) -> Result<Shader, Diagnostics> {
        Shader::check(source, options.clone())
    }

    /// Like [`Shader::new`], but accepts either dialect and fixes the values of specialization constants.
    pub fn for_opencl(source: Source, options: &Options) -> Result<Shader, Diagnostics> {
        let mut options = Options { either_dialect: true, ..options.clone() };
        options.specialization.get_or_insert_default();
        Shader::check(source, options)
    }

    fn check(source: Source, options: Options) -> Result<Shader, Diagnostics> {
        let (name, front_options) = (source.name.clone(), front_options(&source, &options));
        let parsed = grammar::parse(source, front_options, &mut options.includes.resolver());
        let is_whole = !parsed.has_errors();
        let grammar::Output { value: ast, sources, diagnostics: mut found } = parsed;

        let (module, mut more) = match options.stage.or(ast.pragmas.shader_stage).or(front_options.stage) {
            Some(stage) if is_whole || !ast.items.is_empty() => check::check(&ast, &check_options(stage, &options)),
            None if is_whole => (None, vec![stage::unknown(&name)]),
            // Syntax errors in a shader of another stage are most likely that stage's own syntax.
            None if stage::is_shader(&name) => {
                found.clear();
                (None, vec![stage::unknown(&name)])
            }
            _ => (None, Vec::new()),
        };
        let version = ast.version;
        drop(ast);
        // After a syntax error only the items before it were checked, so what seems to be missing may not be.
        more.retain(|diagnostic| is_whole || !matches!(diagnostic.code, Code::NoEntryPoint | Code::UndefinedFunction));
        let first_error = found.iter().position(Diagnostic::is_error).unwrap_or(found.len());
        found.splice(first_error..first_error, more);

        let mut warnings = Diagnostics::new(name, sources);
        warnings.add(found, options.warnings);
        let Some(module) = module.filter(|_| !warnings.has_errors()) else { return Err(warnings) };
        let mut shader = Shader { module, version, warnings, options };
        shader.verify();
        shader.run_pass(|module| passes::specialise(module).map_err(|error| vec![error]))?;
        Ok(shader)
    }

    /// The shader's interface. Ask before optimising, which may find a resource unused.
    pub fn reflect(&self) -> Reflection {
        Reflection::new(&self.module)
    }

    /// Runs a pass on the module, and places its errors in the source.
    pub fn run_pass<T>(
        &mut self,
        pass: impl FnOnce(&mut Module) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<T, Diagnostics> {
        let result = pass(&mut self.module).map_err(|errors| self.warnings.with(errors))?;
        self.verify();
        Ok(result)
    }

    /// In a debug build, stops at the pass that breaks a rule of the IR.
    fn verify(&self) {
        if cfg!(debug_assertions)
            && let Err(error) = texelc_ir::verify(&self.module)
        {
            panic!("{error}");
        }
    }

    /// Runs the optimising passes, if the options ask for them.
    pub fn optimise(&mut self) {
        if self.options.optimise {
            passes::optimise(&mut self.module);
            self.verify();
        }
    }

    /// Optimises the module if the options say so, and writes it as SPIR-V.
    pub fn spirv(&mut self) -> Result<Vec<u32>, Diagnostics> {
        self.optimise();
        let Options { environment, optimise, debug, .. } = self.options;
        let options = spirv::Options {
            environment: if environment.is_opengl() { spirv::Environment::OpenGl } else { spirv::Environment::Vulkan },
            version: self.options.spirv_version.unwrap_or(environment.spirv_version()),
            entry_point: self.options.entry_point.as_deref().unwrap_or("main"),
            names: debug || !optimise,
            glsl_version: self.version.number.into(),
            source: debug.then(|| self.warnings.sources()),
            keep_unused: self.options.preserve_bindings || !optimise,
            merge_every_branch: false,
        };
        spirv::emit(&self.module, &options).map_err(|errors| self.warnings.with(errors))
    }

    /// Turns images, buffers and builtins into what OpenCL C has. The shader itself stays as it is.
    ///
    /// Specialization constants must have been fixed, as [`Shader::for_opencl`] does.
    pub fn lower(&self) -> Result<Lowered, Diagnostics> {
        let mut shader = self.clone();
        let mut lowering = self.options.lowering.clone();
        if self.options.tune == Tune::Cpu {
            lowering.purpose = passes::lower::Purpose::Widening;
            // Widening can only run OpenCL's image calls lane by lane.
            lowering.images = if lowering.images == Images::Auto { Images::Buffer } else { lowering.images };
        }
        let kernel = shader.run_pass(|module| passes::lower(module, &lowering))?;
        Ok(Lowered { shader, kernel })
    }

    /// Lowers the module and writes it as OpenCL C.
    pub fn opencl(&self) -> Result<OpenCl, Diagnostics> {
        self.lower()?.opencl()
    }
}

/// A shader whose resources have become the arguments of a kernel. Only the OpenCL back end takes it.
#[derive(Clone, Debug)]
pub struct Lowered {
    shader: Shader,
    /// The arguments that the resources have become.
    pub kernel: Kernel,
}

impl Lowered {
    /// The lowered IR, for passes of your own.
    pub fn module(&mut self) -> &mut Module {
        &mut self.shader.module
    }

    /// Shapes the kernel as [`Options::tune`] says, and writes it as OpenCL C.
    pub fn opencl(self) -> Result<OpenCl, Diagnostics> {
        let Lowered { mut shader, mut kernel } = self;
        if shader.options.tune == Tune::Cpu {
            shader.run_pass(|module| passes::widen(module, &mut kernel).map_err(|error| vec![error]))?;
        } else {
            shader.run_pass(|module| {
                passes::keep_returned(module, &mut kernel);
                passes::sum_in_groups(module, &mut kernel);
                passes::remove_dead_code(module);
                Ok(())
            })?;
            shader.optimise();
        }
        Ok(OpenCl { source: opencl::print(&shader.module, &kernel), kernel })
    }
}

fn front_options<'a>(source: &Source, options: &'a Options) -> grammar::Options<'a> {
    grammar::Options {
        defines: &options.defines,
        version: options.version,
        opengl: options.environment.is_opengl(),
        stage: options.stage.or_else(|| stage::from_name(&source.name)),
    }
}

fn check_options(stage: Stage, options: &Options) -> check::Options<'_> {
    let dialect = match (options.either_dialect, options.environment.is_opengl()) {
        (true, _) => check::Dialect::Either,
        (false, true) => check::Dialect::OpenGl,
        (false, false) => check::Dialect::Vulkan,
    };
    check::Options {
        stage,
        dialect,
        auto_bind_uniforms: options.auto_bind_uniforms,
        auto_map_locations: options.auto_map_locations,
        specialization: options.specialization.as_deref(),
    }
}
