//! The macros that every shader starts with. They are looked up when met, so there is no table to fill.

use texelc_source::{Line, Span, Stage};

use super::Preprocessor;
use crate::{Extension, Symbol};

pub(super) fn may_be(name: &str) -> bool {
    name.starts_with("GL_") || name.starts_with("__") || name == "VULKAN"
}

impl Preprocessor<'_> {
    /// The number that a predefined macro stands for at `span`.
    pub(super) fn predefined(&self, name: Symbol, span: Span) -> Option<u32> {
        let line = || self.sources.line(span.start).unwrap_or(Line { file: "0", number: 0 });
        Some(match self.symbols.text(name) {
            // GLSL numbers its files, and only `#line` gives one a number other than zero.
            "__FILE__" => line().file.parse().unwrap_or(0),
            "__LINE__" => line().number,
            "__VERSION__" => self.version.number.into(),
            "VULKAN" if !self.options.opengl => 100,
            "GL_SPIRV" if self.options.opengl => 100,
            flag if self.flag_is_set(flag) => 1,
            _ => return None,
        })
    }

    fn flag_is_set(&self, name: &str) -> bool {
        let (es, stage) = (self.version.es, self.options.stage.or(self.pragmas.shader_stage));
        match name {
            "GL_ES" => es,
            "GL_core_profile" => !es && self.version.number >= 150,
            "GL_compatibility_profile" => self.compatibility_profile,
            "GL_FRAGMENT_PRECISION_HIGH" => self.version.at_least(130, 100),
            "GL_VERTEX_SHADER" => !es && stage == Some(Stage::Vertex),
            "GL_FRAGMENT_SHADER" => !es && stage == Some(Stage::Fragment),
            "GL_COMPUTE_SHADER" => !es && stage == Some(Stage::Compute),
            _ => Extension::from_name(name).is_some_and(|extension| extension.has_macro(es)),
        }
    }
}
