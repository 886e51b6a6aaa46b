//! The outline of the stages that have no crate yet. Each reports that it is missing.

use texelc_source::{Code, Diagnostic, Span};

fn missing(stage: &str) -> Vec<Diagnostic> {
    vec![Diagnostic::error(Code::Unsupported, Span::NONE, format!("{stage} is not built yet"))]
}

pub mod lower {
    use super::*;

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Images {
        #[default]
        Auto,
        Native,
        Buffer,
    }

    #[derive(Clone, Debug, Default)]
    pub struct Options {
        pub images: Images,
    }

    pub fn lower(_: &mut texelc_ir::Module, _: &Options) -> Result<texelc_ir::kernel::Kernel, Vec<Diagnostic>> {
        Err(missing("the OpenCL back end"))
    }
}
