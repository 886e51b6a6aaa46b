//! The versions of GLSL.

use std::fmt;

/// The language version that `#version` selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    /// As written: 450 for GLSL 4.50.
    pub number: u16,
    /// Whether it is GLSL ES.
    pub es: bool,
}

impl Version {
    /// Stands for a version that a profile never reaches, in [`Version::at_least`].
    pub const NEVER: u16 = u16::MAX;

    /// The version that a number and a profile (`core`, `compatibility`, `es` or none) name, if there is one.
    pub fn new(number: u16, profile: Option<&str>) -> Option<Version> {
        match (number, profile) {
            (100, None | Some("es")) | (300 | 310 | 320, Some("es")) => Some(Version::es(number)),
            (110 | 120 | 130 | 140, None)
            | (150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460, None | Some("core" | "compatibility")) => {
                Some(Version::desktop(number))
            }
            _ => None,
        }
    }

    /// Desktop GLSL with this number, which is not checked.
    pub const fn desktop(number: u16) -> Version {
        Version { number, es: false }
    }

    /// GLSL ES with this number, which is not checked.
    pub const fn es(number: u16) -> Version {
        Version { number, es: true }
    }

    /// Whether this version has what came with desktop GLSL `desktop` and with GLSL ES `es`.
    pub const fn at_least(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.es { es } else { desktop }
    }
}

/// The version of a shader without `#version`.
impl Default for Version {
    fn default() -> Version {
        Version::desktop(110)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, if self.es { " es" } else { "" })
    }
}
