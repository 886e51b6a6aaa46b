//! Says what a shader lacks when it uses something that its version, extensions, stage or dialect do not give it.

use std::fmt::Display;

use texelc_grammar::ast::Keyword;
use texelc_grammar::{Extension, Version};
use texelc_ir::{Scalar, Span, Stage};
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::{Dialect, Requirement, Requirements};

use crate::checker::{Checked, Checker, Reported};

pub const COMPUTE: Requirement = Requirement::since(430, 310, &[Extension::ArbComputeShader]);
pub const VULKAN: Requirement = Requirement::Dialect(Dialect::Vulkan);
pub const FRAGMENT: Requirement = Requirement::Stage(&[Stage::Fragment]);
/// What GL_ARB_shading_language_420pack brought, and ES never got.
pub const PACK_420: Requirement = Requirement::since(420, Version::NEVER, &[Extension::ArbShadingLanguage420pack]);

impl Checker<'_> {
    pub fn check_version(&mut self) -> Checked<()> {
        let version = self.environment.version;
        if version.at_least(140, 310) {
            return Ok(());
        }
        let (span, message) = match self.ast.version_span {
            Span::NONE => {
                let first = self.ast.items.first().map_or(Span::NONE, |item| self.ast[item.declaration].span);
                (first, "the shader has no `#version`".to_owned())
            }
            span => (span, format!("version {version} is too old")),
        };
        let help = "start the shader with `#version 450`; 140 and 310 es are the oldest that work";
        Err(self.report(Diagnostic::error(Code::Unavailable, span, message).with_help(help)))
    }

    /// Reports what `what` needs, unless the shader has it.
    #[inline]
    pub fn require(&mut self, requirement: Requirement, span: Span, what: impl Display) -> Checked<()> {
        if self.environment.meets(requirement) { Ok(()) } else { Err(self.unavailable(requirement, span, &what)) }
    }

    pub fn require_extension(&mut self, extension: Extension, span: Span, what: impl Display) -> Checked<()> {
        self.require(Requirement::extension(extension), span, what)
    }

    /// Checks the requirements of the builtin called `name`.
    #[inline]
    pub fn require_all(&mut self, requirements: Requirements, span: Span, name: &str) -> Checked<()> {
        match self.environment.first_unmet(requirements) {
            None => Ok(()),
            Some(unmet) => Err(self.unavailable(unmet, span, &format_args!("`{name}`"))),
        }
    }

    /// `attribute` and `varying`, which came before `in` and `out`.
    pub fn check_old_storage(&mut self, keyword: Keyword, span: Span) -> Checked<()> {
        let (word, version) = (keyword.text(), self.environment.version);
        if keyword == Keyword::Attribute {
            self.require(Requirement::Stage(&[Stage::Vertex]), span, "`attribute`")?;
        }
        if self.ast.compatibility_profile || !version.at_least(420, 300) {
            return Ok(());
        }
        let diagnostic =
            Diagnostic::error(Code::Unavailable, span, format!("version {version} no longer has `{word}`"));
        Err(self.report(diagnostic.with_help("write `in` for an input, and `out` for an output")))
    }

    pub fn has_arithmetic(&self, scalar: Scalar) -> bool {
        scalar.bits() == 32 || self.environment.has(texelc_stdlib::arithmetic(scalar))
    }

    /// The storage extensions give a shader 8- and 16-bit types that it may only load, store and convert.
    #[inline]
    pub fn require_arithmetic(&mut self, scalar: Scalar, span: Span) -> Checked<()> {
        if scalar.bits() == 32 {
            return Ok(());
        }
        let mut requirements = texelc_stdlib::arithmetic(scalar).list().iter();
        requirements.try_for_each(|&it| self.require(it, span, format_args!("computing with `{}`", scalar.name())))
    }

    #[cold]
    fn unavailable(&mut self, requirement: Requirement, span: Span, what: &dyn Display) -> Reported {
        let error = |message: String| Diagnostic::error(Code::Unavailable, span, message);
        let diagnostic = match requirement {
            Requirement::Stage(_) => error(format!("{what} does not exist in {} shaders", self.options.stage.name())),
            Requirement::Dialect(dialect) => {
                let flag = if dialect == Dialect::OpenGl { "opengl" } else { "vulkan1.0" };
                error(format!("{what} exists in GLSL for {dialect}, but not for {}", self.options.dialect))
                    .with_help(format!("for {dialect}, compile with `--target-env={flag}`"))
            }
            Requirement::Language { desktop, es, extensions } => {
                let current = self.environment.version;
                let version = Version { number: if current.es { es } else { desktop }, ..current };
                let version = (version.number != Version::NEVER).then(|| format!("`#version {version}`"));
                let ways: Vec<_> = version.into_iter().chain(extensions.iter().map(|it| it.to_string())).collect();
                let diagnostic = match ways.as_slice() {
                    [] => error(format!("{what} does not exist in version {current}")),
                    _ => error(format!("{what} needs {}", ways.join(" or "))),
                };
                match extensions.iter().last() {
                    Some(extension) => diagnostic.with_help(format!("add `#extension {extension} : require`")),
                    None => diagnostic,
                }
            }
        };
        self.report(diagnostic)
    }
}
