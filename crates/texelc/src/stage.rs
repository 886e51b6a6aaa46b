//! What a file's name says about its stage.

use crate::{Code, Diagnostic, Span, Stage};

/// The extensions by which glslc knows the stages that texelc does not compile.
const OTHER_STAGES: &[&str] =
    &["geom", "tesc", "tese", "mesh", "task", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"];

/// `comp`, for `a.comp` and for `a.comp.glsl`.
fn extension(name: &str) -> &str {
    let mut extensions = name.rsplit('.').take(name.matches('.').count());
    extensions.find(|extension| !extension.eq_ignore_ascii_case("glsl")).unwrap_or_default()
}

pub(crate) fn from_name(name: &str) -> Option<Stage> {
    Stage::from_name(extension(name))
}

/// Whether the name is that of a shader of any stage, and not of a file to include.
pub(crate) fn is_shader(name: &str) -> bool {
    from_name(name).is_some() || OTHER_STAGES.iter().any(|other| other.eq_ignore_ascii_case(extension(name)))
}

/// The error for a shader whose stage nothing gives.
pub(crate) fn unknown(name: &str) -> Diagnostic {
    if is_shader(name) {
        let message =
            format!("`.{}` shaders are not supported: only compute, vertex and fragment shaders are", extension(name));
        return Diagnostic::error(Code::Unsupported, Span::NONE, message);
    }
    Diagnostic::error(Code::UnknownStage, Span::NONE, "the stage of this shader is not known").with_help(
        "name the file `.comp`, `.vert` or `.frag`, add `#pragma shader_stage(compute)`, or pass `-fshader-stage=`",
    )
}
