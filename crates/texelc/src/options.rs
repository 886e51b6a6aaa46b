//! What the caller can choose.

use texelc_check as check;
use texelc_passes::lower;

use crate::{Includes, SpirvVersion, Stage, Version};

/// How to compile. The default is that of glslc: Vulkan 1.0, with no optimisation.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Without one, `#pragma shader_stage` decides, and then the source's name: `a.comp` or `a.comp.glsl`.
    pub stage: Option<Stage>,
    /// Overrides `#version`.
    pub version: Option<Version>,
    /// Macros, as pairs of name and replacement.
    pub defines: Vec<(String, String)>,
    /// Where `#include` looks. By default it finds nothing.
    pub includes: Includes,
    /// Whether warnings are kept, dropped or made errors.
    pub warnings: Warnings,

    /// What consumes the SPIR-V. It also decides between the Vulkan and the OpenGL dialect of GLSL.
    pub environment: Environment,
    /// Accepts what either dialect allows. OpenCL output always does.
    pub either_dialect: bool,
    /// Gives a binding to each resource that has none.
    pub auto_bind_uniforms: bool,
    /// Gives a location to each input, output and plain uniform that has none.
    pub auto_map_locations: bool,
    /// Turns all specialization constants into plain ones, with these values or else their defaults.
    /// OpenCL output always does. As in Vulkan, a value for a constant that the shader lacks has no effect.
    pub specialization: Option<Vec<check::Override>>,

    /// Runs the optimising passes, and leaves names out of the SPIR-V.
    pub optimise: bool,
    /// Puts names, lines and the source text in the SPIR-V.
    pub debug: bool,
    /// Keeps resources that the shader does not use, when optimising.
    pub preserve_bindings: bool,
    /// Without one, the latest that the environment must support.
    pub spirv_version: Option<SpirvVersion>,
    /// The name of the entry point in the SPIR-V, if not `main`.
    pub entry_point: Option<String>,

    /// For the targets that go through naga: negates `gl_Position.y`, which points down in Vulkan and up in theirs.
    pub flip_y: bool,

    /// For OpenCL: the form of each image, and what is known of the device and of the bound resources.
    pub lowering: lower::Options,
    /// For OpenCL: the kind of device that the kernel is shaped for.
    pub tune: Tune,
}

impl Options {
    /// Adds a macro, as `#define name replacement` would.
    pub fn define(mut self, name: impl Into<String>, replacement: impl Into<String>) -> Options {
        self.defines.push((name.into(), replacement.into()));
        self
    }
}

/// The API that consumes the SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Environment {
    /// Vulkan 1.0, with SPIR-V 1.0.
    #[default]
    Vulkan1_0,
    /// Vulkan 1.1, with SPIR-V 1.3: the first that has subgroup operations.
    Vulkan1_1,
    /// Vulkan 1.2, with SPIR-V 1.5.
    Vulkan1_2,
    /// Vulkan 1.3, with SPIR-V 1.6.
    Vulkan1_3,
    /// Vulkan 1.4, with SPIR-V 1.6.
    Vulkan1_4,
    /// OpenGL 4.5 with `GL_ARB_gl_spirv`, and SPIR-V 1.0.
    OpenGl4_5,
}

impl Environment {
    /// The latest version of SPIR-V that every driver of this environment takes.
    pub fn spirv_version(self) -> SpirvVersion {
        match self {
            Environment::Vulkan1_0 | Environment::OpenGl4_5 => SpirvVersion::V1_0,
            Environment::Vulkan1_1 => SpirvVersion::V1_3,
            Environment::Vulkan1_2 => SpirvVersion::V1_5,
            Environment::Vulkan1_3 | Environment::Vulkan1_4 => SpirvVersion::V1_6,
        }
    }

    /// Whether shaders for it are in the OpenGL dialect of GLSL.
    pub fn is_opengl(self) -> bool {
        self == Environment::OpenGl4_5
    }
}

/// What becomes of warnings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Warnings {
    /// They come with the output, or among the errors.
    #[default]
    Report,
    /// They are dropped.
    Ignore,
    /// Each warning is an error.
    Deny,
}

/// The kind of device that OpenCL C is shaped for. Both forms are right on all devices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tune {
    /// One work-item for each invocation.
    #[default]
    Portable,
    /// One work-item for whole groups, whose invocations run side by side in vectors.
    Cpu,
}
