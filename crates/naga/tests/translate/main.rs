//! WGSL, MSL, HLSL and modules for wgpu, end to end.

mod barriers;
mod compute;
mod gpu;
mod job;
mod refusals;
mod render;
mod sweep;
mod text;

use texelc::{Language, Options, Source, Translated};

/// Translates a shader that must have no errors. The name's extension is the stage.
#[track_caller]
fn translate(name: &str, text: &str, language: Language, options: &Options) -> Translated {
    texelc::translate(Source::new(name, text), language, options).unwrap_or_else(|errors| panic!("{errors}")).output
}
