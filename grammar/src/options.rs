//! What the caller tells the front end.

use std::sync::Arc;

use texelc_source::Stage;

use crate::Version;

/// What holds before the first line of a shader.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Names and their replacements, as `#define NAME REPLACEMENT` would have them. The last of a name counts.
    pub defines: &'a [(String, String)],
    /// Overrides `#version`.
    pub version: Option<Version>,
    /// Predefines `GL_SPIRV` in place of `VULKAN`.
    pub opengl: bool,
    /// Predefines `GL_COMPUTE_SHADER` or one of its kin.
    pub stage: Option<Stage>,
}

impl Options<'_> {
    /// The name under which each of the defines appears in the source map.
    pub const DEFINES_FILE: &'static str = "<command line>";
}

/// A file's name, for diagnostics, and its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Two includes of one name are the same file to `#pragma once`.
    pub name: Arc<str>,
    /// GLSL, with any line endings.
    pub text: Arc<str>,
}

impl Source {
    /// Takes a `&str`, a `String` or an `Arc<str>` for each.
    pub fn new(name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Source {
        Source { name: name.into(), text: text.into() }
    }
}

/// One `#include`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IncludeRequest<'a> {
    /// The text between the quotes or angle brackets.
    pub path: &'a str,
    /// Whether it is in quotes, which ask to look beside the including file first.
    pub relative: bool,
    /// The name of the file that holds the directive.
    pub includer: &'a str,
}

/// Finds included files. The front end itself never touches the file system.
pub trait Resolver {
    /// The file that `request` means, or why there is none.
    fn resolve(&mut self, request: IncludeRequest<'_>) -> Result<Source, String>;
}

impl<F: FnMut(IncludeRequest<'_>) -> Result<Source, String>> Resolver for F {
    fn resolve(&mut self, request: IncludeRequest<'_>) -> Result<Source, String> {
        self(request)
    }
}
