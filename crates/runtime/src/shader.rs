//! A compiled shader, before any device has it.

use std::path::Path;
use std::sync::Arc;

use texelc::reflect::{Reflection, ResourceKind, Workgroup};
use texelc::{ConstantKey, Diagnostics, Includes, Options, Override, Source, Stage};
use texelc_ir::{Module, Number, Op, Value};

use crate::slot::Slot;
use crate::values::{Field, encode};
use crate::{Error, Result, host_memory};

/// A checked compute shader, for any device. It may be in the Vulkan or the OpenGL dialect.
#[derive(Clone)]
pub struct Shader {
    checked: Arc<Checked>,
    /// What the `vulkan` device runs in place of our own SPIR-V.
    pub(crate) foreign: Option<Arc<[u32]>>,
}

struct Checked {
    source: Source,
    compiled: texelc::Shader,
    reflection: Reflection,
    workgroup: Workgroup,
}

impl Shader {
    /// Reads a shader, and the files beside it that it includes.
    pub fn open(path: impl AsRef<Path>) -> Result<Shader> {
        Shader::open_with(path, &Options { includes: Includes::Folders(Vec::new()), ..Options::default() })
    }

    /// Reads a shader. It includes only what `options` allows.
    pub fn open_with(path: impl AsRef<Path>, options: &Options) -> Result<Shader> {
        let path = path.as_ref();
        Shader::new(texelc::read_source(path).map_err(|error| Error::file(path, error))?, options)
    }

    /// Compiles a shader. Of the options, those about the source and `optimise` count. The device decides the target.
    pub fn new(source: Source, options: &Options) -> Result<Shader> {
        let file_name = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let names_stage = file_name.split('.').skip(1).any(|extension| Stage::from_name(extension).is_some());
        let options = Options {
            stage: options.stage.or((!names_stage).then_some(Stage::Compute)),
            // Subgroups, 64-bit atomics and the memory model need a recent SPIR-V.
            environment: if options.environment.is_opengl() {
                options.environment
            } else {
                texelc::Environment::Vulkan1_2
            },
            auto_bind_uniforms: true,
            auto_map_locations: true,
            ..options.clone()
        };
        let compiled = texelc::Shader::for_opencl(source.clone(), &options)?;
        let reflection = compiled.reflect();
        let Some(workgroup) = reflection.workgroup else {
            return Err(Error::Invalid(format!("{} is not a compute shader", source.name)));
        };
        Ok(Shader { checked: Arc::new(Checked { source, compiled, reflection, workgroup }), foreign: None })
    }

    /// The same shader with other values of specialization constants, each named or given by its id.
    pub fn specialize<'a>(&self, constants: impl IntoIterator<Item = (&'a str, Number)>) -> Result<Shader> {
        let mut options = self.checked.compiled.options.clone();
        for (name, number) in constants {
            let Some(constant) = self.reflection().spec_constant(name) else {
                let known = self.reflection().spec_constants.iter().map(|constant| constant.name.clone()).collect();
                return Err(Error::UnknownName {
                    place: self.name().into(),
                    what: "specialization constant",
                    name: name.into(),
                    known,
                });
            };
            let value = Number::from_bits(constant.scalar, encode(name, number, constant.scalar)?);
            let (key, overrides) = (ConstantKey::Id(constant.id), options.specialization.get_or_insert_default());
            overrides.retain(|earlier| {
                earlier.constant != key && earlier.constant != ConstantKey::Name(constant.name.clone())
            });
            overrides.push(Override { constant: key, value });
        }
        Ok(Shader { foreign: self.foreign.clone(), ..Shader::new(self.checked.source.clone(), &options)? })
    }

    /// The same shader, but the `vulkan` device runs these words: for comparing compilers.
    ///
    /// # Safety
    /// `words` is valid SPIR-V for Vulkan 1.2 with an entry point called `main`. It uses no resource that this shader
    /// does not, and each with the same binding and type.
    #[allow(unsafe_code)]
    pub unsafe fn with_spirv(&self, words: Vec<u32>) -> Shader {
        Shader { foreign: Some(words.into()), ..self.clone() }
    }

    /// The text that it was compiled from, without what that includes.
    pub fn source(&self) -> &Source {
        &self.checked.source
    }

    /// The options that it was compiled with.
    pub fn options(&self) -> &Options {
        &self.checked.compiled.options
    }

    /// Its source's name, which messages use.
    pub fn name(&self) -> &str {
        &self.checked.source.name
    }

    /// Its resources and needs, with specialization constants at the values that they have here.
    pub fn reflection(&self) -> &Reflection {
        &self.checked.reflection
    }

    /// The size of a group, and the shared memory that one needs.
    pub fn workgroup(&self) -> Workgroup {
        self.checked.workgroup
    }

    /// What the compiler warned of. They also list the files that were read.
    pub fn warnings(&self) -> &Diagnostics {
        &self.checked.compiled.warnings
    }

    /// The same for clones of one shader, and for no other that is alive.
    #[cfg(feature = "files")]
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.checked).addr()
    }

    pub(crate) fn module(&self) -> &Module {
        &self.checked.compiled.module
    }

    /// A copy for a back end to change.
    pub(crate) fn to_compiled(&self) -> texelc::Shader {
        self.checked.compiled.clone()
    }

    /// What a block or a plain uniform holds before anything is set: its initializer, or zeros.
    pub(crate) fn initial_bytes(&self, slot: Slot) -> Result<Vec<u8>> {
        let (resource, module) = (self.resource(slot), self.module());
        let length = resource.least_bytes().unwrap_or(0);
        host_memory::check_room("a block", length)?;
        let mut bytes = vec![0; length as usize];
        if let (ResourceKind::Uniform { ty, .. }, Some(initializer)) =
            (&resource.kind, module[resource.global].initializer)
        {
            let mut numbers = Vec::new();
            flatten(module, initializer, &mut numbers);
            if module[initializer].op != Op::Zero {
                Field { slot, offset: 0, ty }.write(&resource.name, &numbers, &mut bytes)?;
            }
        }
        Ok(bytes)
    }
}

fn flatten(module: &Module, constant: Value, numbers: &mut Vec<Number>) {
    numbers.extend(module.number(constant));
    module.operands(constant).iter().for_each(|&part| flatten(module, part, numbers));
}
