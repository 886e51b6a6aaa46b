//! The shaders whose compilation is timed. All keep to what naga accepts.
//!
//! The large ones are copies of four libraries under different names, all called from `main`. A library's names start
//! with `lib_`, and its entry is `vec3 lib_apply(vec3 colour, vec2 uv)`.

use texelc::Stage;

pub struct Shader {
    pub name: &'static str,
    pub stage: Stage,
    pub text: String,
}

const LIBRARIES: [&str; 4] = [
    include_str!("../../shaders/march.glsl"),
    include_str!("../../shaders/grade.glsl"),
    include_str!("../../shaders/denoise.glsl"),
    include_str!("../../shaders/sky.glsl"),
];
const HEADER: &str = include_str!("../../shaders/header.glsl");

pub fn all() -> Vec<Shader> {
    let file = |name, stage, text: &str| Shader { name, stage, text: text.into() };
    vec![
        file("invert.comp", Stage::Compute, include_str!("../../shaders/invert.comp")),
        file("skin.vert", Stage::Vertex, include_str!("../../shaders/skin.vert")),
        file("particles.comp", Stage::Compute, include_str!("../../shaders/particles.comp")),
        file("lighting.frag", Stage::Fragment, include_str!("../../shaders/lighting.frag")),
        joined("march.comp", 1),
        joined("post.comp", 4),
        joined("large.comp", 40),
        joined("huge.comp", 400),
    ]
}

/// A shader made of so many libraries.
pub fn joined(name: &'static str, copies: usize) -> Shader {
    let libraries: String = (0..copies).map(library).collect();
    Shader { name, stage: Stage::Compute, text: format!("#version 450\n{HEADER}{libraries}{}", main(0..copies)) }
}

/// Names and texts: a shader, and the many guarded headers that it reads in order to call a few of their functions.
pub fn include_heavy() -> Vec<(String, String)> {
    const HEADERS: usize = 32;
    let include = |index| format!("#include \"lib{index}.glsl\"\n");
    let shader = format!("#version 450\n{}{}", (0..HEADERS).map(include).collect::<String>(), main(0..4));
    let guarded = |name: String, text: String| {
        (format!("{name}.glsl"), format!("#ifndef {name}_H\n#define {name}_H\n{text}#endif\n"))
    };
    let mut files = vec![("includes.comp".into(), shader), guarded("header".into(), HEADER.into())];
    files.extend((0..HEADERS).map(|index| {
        let earlier: String = (index.saturating_sub(3)..index).map(include).collect();
        guarded(format!("lib{index}"), format!("#include \"header.glsl\"\n{earlier}{}", library(index)))
    }));
    files
}

fn library(index: usize) -> String {
    LIBRARIES[index % LIBRARIES.len()].replace("lib_", &format!("lib{index}_"))
}

fn main(copies: std::ops::Range<usize>) -> String {
    let calls: String = copies.map(|index| format!("    colour = lib{index}_apply(colour, uv);\n")).collect();
    format!(
        "void main() {{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = (vec2(pixel) + 0.5) / frame.resolution;
    vec3 colour = imageLoad(source, pixel).rgb;
{calls}    imageStore(target, pixel, vec4(colour, 1.0));
}}
"
    )
}
