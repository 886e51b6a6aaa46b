//! When a builtin, or any other part of the language, is there.

use std::fmt;

use texelc_grammar::{Extension, ExtensionSet, Version};
use texelc_ir::Stage;

use crate::tables;

/// Which API's flavour of GLSL a shader is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    #[default]
    Vulkan,
    OpenGl,
    /// What either allows, for targets that are neither.
    Either,
}

/// What decides which builtins a shader has.
#[derive(Clone, Copy, Debug)]
pub struct Environment {
    pub version: Version,
    pub extensions: ExtensionSet,
    pub stage: Stage,
    pub dialect: Dialect,
}

/// One condition on an [`Environment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// At least the version of the shader's profile, or one of the extensions.
    Language { desktop: u16, es: u16, extensions: ExtensionSet },
    /// One of these stages.
    Stage(&'static [Stage]),
    /// This dialect, or [`Dialect::Either`].
    Dialect(Dialect),
}

/// Requirements that must all hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirements(pub(crate) u16);

impl Requirement {
    /// From these versions on, or with one of the extensions. [`Version::NEVER`] stands for no version.
    pub const fn since(desktop: u16, es: u16, extensions: &[Extension]) -> Requirement {
        Requirement::Language { desktop, es, extensions: ExtensionSet::of(extensions) }
    }

    /// Only with this extension.
    pub const fn extension(extension: Extension) -> Requirement {
        Requirement::since(Version::NEVER, Version::NEVER, &[extension])
    }
}

impl Requirements {
    /// Each of them.
    pub fn list(self) -> &'static [Requirement] {
        tables::REQUIREMENTS[usize::from(self.0)]
    }
}

impl Environment {
    /// Whether the requirement holds here.
    #[inline]
    pub fn meets(&self, requirement: Requirement) -> bool {
        match requirement {
            Requirement::Language { desktop, es, extensions } => {
                self.version.at_least(desktop, es) || self.extensions.intersects(extensions)
            }
            Requirement::Stage(stages) => stages.contains(&self.stage),
            Requirement::Dialect(dialect) => self.dialect == dialect || self.dialect == Dialect::Either,
        }
    }

    /// The requirement to tell the user about, if any does not hold.
    #[inline]
    pub fn first_unmet(&self, requirements: Requirements) -> Option<Requirement> {
        requirements.list().iter().copied().find(|&requirement| !self.meets(requirement))
    }

    /// Whether all of them hold.
    pub fn has(&self, requirements: Requirements) -> bool {
        self.first_unmet(requirements).is_none()
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Dialect::Vulkan => "Vulkan",
            Dialect::OpenGl => "OpenGL",
            Dialect::Either => "Vulkan or OpenGL",
        })
    }
}
