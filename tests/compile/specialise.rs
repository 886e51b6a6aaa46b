//! Helpers are copied for the images that they get, and arrays of descriptors have one level.

use texelc::Environment::{OpenGl4_5, Vulkan1_2};
use texelc::{Code, Shader, Source};
use texelc_tests::assert_snapshot;
use texelc_tests::spirv::{Spirv, options};

use crate::with_extensions;

fn compile(text: &str) -> Spirv {
    Spirv::compile("a.frag", &with_extensions(text), &options(Vulkan1_2))
}

#[test]
fn a_helper_is_copied_once_for_each_path_through_any_depth() {
    let text = "
        layout(rgba8) uniform writeonly image2D colour;
        layout(r32f) uniform writeonly image2D grid[2][3];
        flat in int row;
        void plot(writeonly image2D target, float value) { imageStore(target, ivec2(0), vec4(value)); }
        void plot_last(writeonly image2D targets[3]) { plot(targets[2], 1.0); }
        void main() {
            plot(colour, 0.0);
            plot(colour, 0.5);
            plot_last(grid[1]);
            plot_last(grid[nonuniformEXT(row)]);
        }";
    let shader = Shader::new(Source::new("a.frag", with_extensions(text)), &options(Vulkan1_2)).unwrap();
    assert_snapshot("ir_specialised", &shader.module.to_string());
    compile(text).assert_has("OpCapability StorageImageArrayNonUniformIndexing");
}

#[test]
fn a_non_uniform_index_marks_the_image_that_is_used() {
    let helper = "vec4 read(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(0)); }";
    let calls = [
        "read(t[nonuniformEXT(i)], s[0])",
        "read(t[0], s[nonuniformEXT(i)])",
        "read(nonuniformEXT(t[i]), s[0])",
        "texture(nonuniformEXT(sampler2D(t[i], s[0])), vec2(0))",
        "mark(t[i])",
    ];
    for call in calls {
        let spirv = compile(&format!(
            "uniform texture2D t[4]; uniform sampler s[2]; flat in int i; out vec4 o; {helper}
            vec4 mark(texture2D t) {{ return read(nonuniformEXT(t), s[0]); }}
            void main() {{ o = {call}; }}"
        ));
        let image = spirv.operands("OpImageSampleImplicitLod").next().unwrap().split(' ').nth(1).unwrap();
        spirv.assert_has(&format!("OpDecorate {image} NonUniform"));
    }
}

#[test]
fn a_parameters_qualifiers_reach_the_variable_without_the_vulkan_model() {
    let spirv = compile(
        "layout(r32f) uniform image2D a; layout(r32f) uniform image2D b; layout(r32f) uniform image2D c;
        void post(coherent image2D m) { imageStore(m, ivec2(0), vec4(1)); }
        void poll(volatile image2D m) { imageLoad(m, ivec2(0)); }
        void main() { post(a); poll(b); imageStore(c, ivec2(0), vec4(1)); }",
    );
    let marked = spirv.operands("OpDecorate").filter(|it| it.ends_with("Coherent") || it.ends_with("Volatile"));
    assert_eq!(marked.collect::<std::collections::BTreeSet<_>>(), ["%a Coherent", "%b Coherent", "%b Volatile"].into());
}

#[test]
fn structs_of_samplers_and_counters_pass_through_helpers() {
    let text = "
        struct Material { sampler2D map; float gain; };
        uniform Material materials[2];
        layout(binding = 0) uniform atomic_uint hits[2];
        out vec4 o;
        vec4 shade(Material m, atomic_uint c) { atomicCounterIncrement(c); return texture(m.map, vec2(m.gain)); }
        void main() { o = shade(materials[1], hits[0]); }";
    assert_eq!(Spirv::compile("a.frag", &with_extensions(text), &options(OpenGl4_5)).count("OpFunctionParameter"), 0);
}

#[test]
fn arrays_of_arrays_of_descriptors_are_numbered_row_by_row() {
    let spirv = compile("buffer B { int v; } b[2][3][4]; void main() { b[1][2][3].v = 1; }");
    spirv.assert_has("OpTypeArray %B %uint_24");
    spirv.assert_has("%b %uint_23 ");
    let sized = compile(
        "layout(constant_id = 0) const int N = 2; uniform sampler2D s[N][3]; out vec4 o;
        void main() { o = texture(s[1][1], vec2(0)); }",
    );
    sized.assert_has("OpSpecConstantOp %uint IMul");
}

#[test]
fn exponentially_many_copies_are_refused() {
    let mut text = String::from("uniform sampler2D s[2]; out vec4 o;\n");
    let list = |count: usize, each: &str| (0..count).map(|index| format!("{each}p{index}, ")).collect::<String>();
    let body = "o += texture(s[0], o.xy);".repeat(100);
    text += &format!("void level20({}int last) {{ {body} }}\n", list(20, "sampler2D "));
    for level in (0..20).rev() {
        let call = |index| format!("level{}({}s[{index}], 0);", level + 1, list(level, ""));
        text += &format!("void level{level}({}int last) {{ {} {} }}\n", list(level, "sampler2D "), call(0), call(1));
    }
    text += "void main() { level0(0); }";
    let errors = Shader::new(Source::new("a.frag", with_extensions(&text)), &options(Vulkan1_2)).unwrap_err();
    assert_eq!(errors.iter().map(|error| error.code).collect::<Vec<_>>(), [Code::Limit]);
}
