//! The macros that every shader starts with. They are looked up when met, so there is no table to fill.

use texelc_source::{Line, Span, Stage};

use super::Preprocessor;
use crate::lexer::Kind;
use crate::{Extension, Symbol, literal};

pub(super) fn may_be(name: &str) -> bool {
    name.starts_with("GL_") || name.starts_with("__") || name == "VULKAN"
}

impl Preprocessor<'_> {
    /// The one token that a predefined macro gives at `span`.
    pub(super) fn predefined(&self, name: Symbol, span: Span) -> Option<(Kind, String)> {
        let line = || self.sources.line(span.start).unwrap_or(Line { file: "0", number: 0 });
        let value = match self.symbols.text(name) {
            "__FILE__" => match line().file.parse() {
                Ok(number) => number,
                Err(_) => return Some((Kind::String, literal::quote(line().file))),
            },
            "__LINE__" => line().number,
            "__VERSION__" => self.version.number.into(),
            "VULKAN" if !self.options.opengl => 100,
            "GL_SPIRV" if self.options.opengl => 100,
            flag if self.flag_is_set(flag) => 1,
            _ => return None,
        };
        Some((Kind::Number, value.to_string()))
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
            _ => Extension::from_name(name).is_some_and(|extension| has_macro(extension, es)),
        }
    }
}

/// Follows glslc, so that a shader takes the same branches under both compilers.
fn has_macro(extension: Extension, es: bool) -> bool {
    use Extension::*;
    match extension {
        ArbShadingLanguageInclude | KhrMemoryScopeSemantics => false,
        ExtMultiview | ExtNullInitializer | GoogleCppStyleLineDirective | GoogleIncludeDirective => true,
        ExtShaderIoBlocks | ExtTextureBuffer | ExtTextureCubeMapArray => es,
        OesShaderImageAtomic | OesTextureBuffer | OesTextureCubeMapArray => es,
        _ => !es,
    }
}
