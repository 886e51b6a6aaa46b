//! The targets that go through naga: a module for wgpu, WGSL, MSL and HLSL.

use texelc_naga::{self as bridge, naga};
use texelc_passes::adapt::{self, Resources, Target};

use crate::reflect::{BufferSizes, Reflection};
use crate::{Compiled, Diagnostics, Options, Shader, Source};

/// A shading language that texelc writes through naga.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// WebGPU's.
    Wgsl,
    /// Metal's.
    Msl,
    /// Direct3D's.
    Hlsl,
}

/// A shader in another language.
#[derive(Clone, Debug)]
pub struct Translated {
    /// Its text.
    pub source: String,
    /// What to bind, with the resources that the translation added.
    pub reflection: Reflection,
}

/// A module that naga's validator has accepted, for `wgpu::ShaderSource::Naga`.
#[derive(Debug)]
pub struct NagaModule {
    /// The shader in naga's IR.
    pub module: naga::Module,
    /// What the validator found, which naga's back ends ask for.
    pub info: naga::valid::ModuleInfo,
    /// What to bind, with the resources that the translation added.
    pub reflection: Reflection,
}

/// Compiles a shader to WGSL, MSL or HLSL.
pub fn translate(source: Source, language: Language, options: &Options) -> Result<Compiled<Translated>, Diagnostics> {
    let mut shader = Shader::new(source, options)?;
    Ok(Compiled { output: shader.translate(language)?, warnings: shader.warnings })
}

/// Compiles a shader to a module for wgpu.
pub fn compile_naga(source: Source, options: &Options) -> Result<Compiled<NagaModule>, Diagnostics> {
    let mut shader = Shader::new(source, options)?;
    Ok(Compiled { output: shader.naga()?, warnings: shader.warnings })
}

impl Shader {
    /// Optimises the module if the options say so, and writes it in `language`. It may add to the warnings.
    pub fn translate(&mut self, language: Language) -> Result<Translated, Diagnostics> {
        let target = match language {
            Language::Wgsl => Target::Wgsl,
            Language::Msl => Target::Msl,
            Language::Hlsl => Target::Hlsl,
        };
        let (module, resources, mut reflection) = self.adapt(target)?;
        let text = bridge::write(&module, &resources, &self.bridge_options(target, &reflection));
        let text = text.map_err(|errors| self.warnings.with(errors))?;
        reflection.entry_point = Some(text.entry_point);
        reflection.buffer_sizes = text.buffer_sizes.map(|it| BufferSizes { slot: it.slot, buffers: it.buffers });
        Ok(Translated { source: text.source, reflection })
    }

    /// Optimises the module if the options say so, and makes naga's of it. It may add to the warnings.
    pub fn naga(&mut self) -> Result<NagaModule, Diagnostics> {
        let (module, _, mut reflection) = self.adapt(Target::Wgpu)?;
        let validated = bridge::read(&module, &self.bridge_options(Target::Wgpu, &reflection));
        let bridge::Validated { module, info } = validated.map_err(|errors| self.warnings.with(errors))?;
        reflection.entry_point = Some(module.entry_points[0].name.clone());
        Ok(NagaModule { module, info, reflection })
    }

    /// A copy of the module for naga, and its reflection.
    fn adapt(&mut self, target: Target) -> Result<(crate::ir::Module, Resources, Reflection), Diagnostics> {
        self.optimise();
        let (mut module, mut found) = (self.module.clone(), Vec::new());
        let resources = adapt::resources(&mut module, target, &mut found);
        let reflection = (!found.iter().any(crate::Diagnostic::is_error)).then(|| {
            let reflection = Reflection::adapted(&module, &resources);
            adapt::code(&mut module, target, &mut found);
            reflection
        });
        let mut all = self.warnings.clone();
        all.add(found, self.options.warnings);
        let Some(reflection) = reflection.filter(|_| !all.has_errors()) else { return Err(all) };
        self.warnings = all;
        Ok((module, resources, reflection))
    }

    fn bridge_options(&self, target: Target, reflection: &Reflection) -> bridge::Options<'_> {
        bridge::Options {
            target,
            entry_point: self.options.entry_point.as_deref().unwrap_or("main"),
            group_size_ids: reflection.workgroup.map(|group| group.size_ids).unwrap_or_default(),
            flip_y: self.options.flip_y,
            sources: self.warnings.sources(),
        }
    }
}
