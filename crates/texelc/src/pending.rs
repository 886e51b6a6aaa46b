//! The outline of the stages that have no crate yet. Each reports that it is missing.

use texelc_source::{Code, Diagnostic, Span};

fn missing(stage: &str) -> Vec<Diagnostic> {
    vec![Diagnostic::error(Code::Unsupported, Span::NONE, format!("{stage} is not built yet"))]
}

#[allow(dead_code)]
pub mod spirv {
    use super::*;

    pub enum Environment {
        Vulkan,
        OpenGl,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Version {
        V1_0,
        V1_1,
        V1_2,
        V1_3,
        V1_4,
        V1_5,
        V1_6,
    }

    pub struct Options<'a> {
        pub environment: Environment,
        pub version: Version,
        pub entry_point: &'a str,
        pub names: bool,
        pub source: Option<&'a texelc_source::SourceMap>,
        pub keep_unused: bool,
    }

    pub fn emit(_: &texelc_ir::Module, _: &Options) -> Result<Vec<u32>, Vec<Diagnostic>> {
        Err(missing("the SPIR-V back end"))
    }

    pub fn disassemble(_: &[u32]) -> Result<String, std::fmt::Error> {
        Err(std::fmt::Error)
    }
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
