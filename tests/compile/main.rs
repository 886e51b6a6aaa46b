//! The tests that need no driver.

mod builtins;
mod capabilities;
mod cases;
mod images;
mod ir;
mod limits;
mod manual;
mod mutation;
mod names;
mod opencl;
mod opengl;
mod reflection;
mod specialise;
mod spirv;

/// A shader of GLSL 4.60 that may use every extension.
fn with_extensions(text: &str) -> String {
    let directives = texelc::grammar::Extension::ALL.iter().map(|it| format!("#extension {} : enable\n", it.name()));
    format!("#version 460\n{}#line 1\n{text}", directives.collect::<String>())
}

/// One small shader for each stage.
const TOURS: [(&str, &str); 3] = [
    ("tour.comp", include_str!("../shaders/tour.comp")),
    ("tour.frag", include_str!("../shaders/tour.frag")),
    ("tour.vert", include_str!("../shaders/tour.vert")),
];
