//! The stages that texelc compiles, and their names.

/// The pipeline stage that a shader is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Runs for each vertex.
    Vertex,
    /// Runs for each fragment.
    Fragment,
    /// Runs in workgroups, outside any render pass. Only these shaders become OpenCL C.
    Compute,
}

impl Stage {
    /// Every stage.
    pub const ALL: [Stage; 3] = [Stage::Vertex, Stage::Fragment, Stage::Compute];

    /// The stage with this name, or with this file extension: `compute` or `comp`, in either case.
    pub fn from_name(name: &str) -> Option<Stage> {
        let is_named =
            |stage: &Stage| [stage.name(), stage.extension()].iter().any(|own| own.eq_ignore_ascii_case(name));
        Stage::ALL.into_iter().find(is_named)
    }

    /// The usual extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Stage::Vertex => "vert",
            Stage::Fragment => "frag",
            Stage::Compute => "comp",
        }
    }

    /// As `#pragma shader_stage` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Stage::Vertex => "vertex",
            Stage::Fragment => "fragment",
            Stage::Compute => "compute",
        }
    }
}
