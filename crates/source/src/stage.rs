/// The pipeline stage that a shader is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Vertex,
    Fragment,
    Compute,
}

impl Stage {
    /// The stage with this name, or with this file extension: `compute` or `comp`, in either case.
    pub fn from_name(name: &str) -> Option<Stage> {
        match name.to_ascii_lowercase().as_str() {
            "vertex" | "vert" => Some(Stage::Vertex),
            "fragment" | "frag" => Some(Stage::Fragment),
            "compute" | "comp" => Some(Stage::Compute),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Stage::Vertex => "vertex",
            Stage::Fragment => "fragment",
            Stage::Compute => "compute",
        }
    }
}
