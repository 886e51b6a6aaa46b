//! The text in each language, and its reflection.

use texelc::reflect::Added;
use texelc::{Environment, Language, Options, Source};
use texelc_tests::assert_snapshot;
use texelc_tests::glslc::compile_hlsl;

use crate::render::{FRAGMENT, VERTEX};
use crate::translate;

const SHADERS: [(&str, &str); 3] =
    [("tour.comp", include_str!("../shaders/tour.comp")), ("corner.vert", VERTEX), ("corner.frag", FRAGMENT)];

/// Translates a shader, and has glslang's HLSL front end compile that.
#[track_caller]
pub fn assert_compiles_as_hlsl(name: &str, text: &str) {
    let hlsl = translate(name, text, Language::Hlsl, &Options::default()).source;
    assert!(!compile_hlsl(&hlsl, name.rsplit('.').next().unwrap()).is_empty());
}

#[test]
fn snapshots() {
    for (snapshot, language) in [("wgsl", Language::Wgsl), ("msl", Language::Msl), ("hlsl", Language::Hlsl)] {
        let texts = SHADERS
            .map(|(name, text)| format!("// {name}\n{}", translate(name, text, language, &Options::default()).source));
        assert_snapshot(snapshot, &texts.join("\n"));
    }
    assert_snapshot(
        "msl_reflection",
        &translate(SHADERS[0].0, SHADERS[0].1, Language::Msl, &Options::default()).reflection.to_json(),
    );
}

#[test]
fn hlsl_compiles() {
    SHADERS.into_iter().for_each(|(name, text)| assert_compiles_as_hlsl(name, text));
    assert_compiles_as_hlsl("sharpen.comp", include_str!("../shaders/sharpen.comp"));
}

/// The name, binding and reason of each resource in use.
fn bindings(text: &str, language: Language, environment: Environment) -> Vec<(String, u32, Option<Added>)> {
    let resources =
        translate("a.comp", text, language, &Options { environment, ..Options::default() }).reflection.resources;
    let used = resources.into_iter().filter(|resource| resource.usage.used);
    used.map(|it| (it.display_name().to_owned(), it.binding.unwrap().binding, it.added)).collect()
}

#[test]
fn reflection_says_why_each_binding_was_added() {
    let text = "#version 450
        layout(binding = 1) uniform sampler2D maps[3];
        layout(binding = 101) buffer Out { vec4 result; };
        void main() { result = texture(maps[0], vec2(gl_NumWorkGroups)) + texelFetch(maps[2], ivec2(0), 0); }";
    let element = |index| Some(Added::Element { of: "maps".into(), index });
    let expected = [
        ("maps_0".into(), 1, element(0)),
        ("Out".into(), 101, None),
        ("maps_0_sampler".into(), 102, Some(Added::Sampler { of: "maps_0".into() })),
        ("Groups".into(), 203, Some(Added::GroupCount)),
        ("maps_2".into(), 300, element(2)),
    ];
    assert_eq!(bindings(text, Language::Hlsl, Environment::Vulkan1_0), expected);
}

#[test]
fn opengl_resources_of_different_kinds_are_moved_apart() {
    let text = "#version 450
        layout(binding = 0) uniform Colour { vec4 colour; };
        layout(binding = 0, rgba8) uniform image2D target;
        void main() { imageStore(target, ivec2(0), colour); }";
    let expected = [("Colour".into(), 0, None), ("target".into(), 300, Some(Added::Moved { from: 0 }))];
    assert_eq!(bindings(text, Language::Wgsl, Environment::OpenGl4_5), expected);
}

#[test]
fn the_entry_point_takes_the_name_that_is_asked_for() {
    let options = Options { entry_point: Some("blur".into()), ..Options::default() };
    for language in [Language::Wgsl, Language::Msl, Language::Hlsl] {
        let translated =
            translate("a.comp", "#version 450\nvoid blur() {} void main() { blur(); }", language, &options);
        assert_eq!(translated.reflection.entry_point.as_deref(), Some("blur"));
    }
    let module =
        texelc::compile_naga(Source::new("a.comp", "#version 450\nvoid main() {}"), &options).unwrap().output.module;
    assert_eq!(module.entry_points[0].name, "blur");
}

#[test]
fn a_long_table_is_written_once() {
    let numbers: Vec<String> = (1000..1100).map(|number| number.to_string()).collect();
    let text = format!(
        "#version 450
        const int TABLE[] = int[]({});
        layout(binding = 0) buffer B {{ int n; }};
        int next(int i) {{ return TABLE[i]; }}
        void main() {{ n = TABLE[next(n)]; }}",
        numbers.join(", ")
    );
    assert_eq!(translate("a.comp", &text, Language::Wgsl, &Options::default()).source.matches("1042").count(), 1);
    assert_compiles_as_hlsl("a.comp", &text);
}

#[test]
fn shared_memory_is_cleared_only_on_request() {
    let msl = |initialiser: &str| {
        let text = format!(
            "#version 450\n#extension GL_EXT_null_initializer : require
            shared uint count{initialiser}; void main() {{ atomicAdd(count, 1u); }}"
        );
        translate("a.comp", &text, Language::Msl, &Options::default()).source
    };
    assert!(msl(" = {}").contains("atomic_store_explicit(&count, 0"));
    assert!(!msl("").contains("atomic_store_explicit"));
}

#[test]
fn a_coherent_block_is_writable_in_hlsl() {
    let text = "#version 450
        layout(binding = 0) coherent readonly buffer B { vec4 value; };
        layout(location = 0) out vec4 colour;
        void main() { colour = value; }";
    let hlsl = translate("a.frag", text, Language::Hlsl, &Options::default()).source;
    assert!(hlsl.contains("globallycoherent RWByteAddressBuffer b : register(u0);"), "{hlsl}");
}

#[test]
fn the_deepest_shader_needs_no_large_stack() {
    let branches = "if (x > 0.0) ".repeat(texelc::limits::TRANSLATED_NESTING as usize);
    let sum = ["mod(x, 3.0)"; 100].join(" + ");
    let text =
        format!("#version 450\nlayout(binding = 0) buffer B {{ float x; }}; void main() {{ {branches} x = {sum}; }}");
    let translate_all = move || {
        for language in [Language::Wgsl, Language::Msl, Language::Hlsl] {
            assert_eq!(translate("a.comp", &text, language, &Options::default()).source.matches("if ").count(), 126);
        }
        texelc::compile_naga(Source::new("a.comp", text), &Options::default()).unwrap();
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(translate_all).unwrap().join().unwrap();
}

#[test]
fn centroid_and_sample_are_kept() {
    let declare = |direction| {
        format!(
            "#version 450
            layout(location = 0) centroid {direction} vec4 near;
            layout(location = 1) {direction} Block {{ sample vec4 each; vec4 plain; }};"
        )
    };
    let vertex = declare("out") + "void main() { gl_Position = near = each = plain = vec4(1); }";
    let fragment =
        declare("in") + "layout(location = 0) out vec4 colour; void main() { colour = near + each + plain; }";
    for (name, text) in [("a.vert", vertex), ("a.frag", fragment)] {
        let wgsl = translate(name, &text, Language::Wgsl, &Options::default()).source;
        assert!(wgsl.contains("@location(0) @interpolate(perspective, centroid)"), "{wgsl}");
        assert!(wgsl.contains("@location(1) @interpolate(perspective, sample)"), "{wgsl}");
        assert_eq!(wgsl.matches("@interpolate").count(), 2, "{wgsl}");
    }
}

#[test]
fn images_keep_their_signs_in_hlsl() {
    let text = "#version 450
        layout(binding = 0, rg32ui) uniform uimage2D counts;
        layout(binding = 1, rg32i) uniform iimage2D steps;
        void main() { imageStore(counts, ivec2(0), uvec4(imageLoad(steps, ivec2(0)))); }";
    let hlsl = translate("a.comp", text, Language::Hlsl, &Options::default()).source;
    assert!(hlsl.contains("<uint4> counts") && hlsl.contains("<int4> steps"), "{hlsl}");
}

#[test]
fn in_msl_a_fence_follows_a_store_that_may_be_loaded_again() {
    let fences = |statements: &str| {
        let text = format!(
            "#version 450
            layout(binding = 0, r32f) uniform image2D sums;
            layout(binding = 1, r32f) uniform image2D result;
            void main() {{ imageStore(sums, ivec2(0), imageLoad(sums, ivec2(1))); {statements} }}"
        );
        let msl = translate("a.comp", &text, Language::Msl, &Options::default()).source;
        msl.lines().filter(|line| line.contains("fence")).map(|line| line.trim().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(fences(""), [""; 0]);
    assert_eq!(fences("imageStore(result, ivec2(0), imageLoad(sums, ivec2(0)));"), ["sums.fence();"]);
}
