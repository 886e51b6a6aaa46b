//! What reflection says of a shader's interface.

use texelc::Environment::{OpenGl4_5, Vulkan1_2};
use texelc::reflect::{ArrayLength, Feature, Reflection, ResourceKind, Type, Usage};
use texelc::{Environment, Shader, Source};
use texelc_tests::assert_snapshot;
use texelc_tests::spirv::options;

use crate::{TOURS, with_extensions};

fn reflect(name: &str, text: &str, environment: Environment) -> Reflection {
    Shader::new(Source::new(name, text), &options(environment)).unwrap_or_else(|errors| panic!("{errors}")).reflect()
}

/// A line for each field of the document, and for each element of one that is a list.
fn compact(json: &str) -> String {
    let document: serde_json::Map<_, _> = serde_json::from_str(json).unwrap();
    let lines = document.iter().flat_map(|(key, value)| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().map(move |item| format!("{key}: {item}\n"))
    });
    lines.collect()
}

#[test]
fn json() {
    let documents =
        TOURS.map(|(name, text)| format!("# {name}\n{}", compact(&reflect(name, text, Vulkan1_2).to_json())));
    assert_snapshot("reflection", &documents.join("\n"));
}

#[test]
fn usage_follows_what_main_reaches() {
    let text = "
        layout(r32ui) uniform uimage2D loaded, stored, counted, measured, ignored, idle;
        uniform texture2D fetched, filtered; uniform sampler linear;
        uvec4 read(uimage2D image, uimage2D other) { return imageLoad(image, ivec2(0)); }
        void never() { imageStore(idle, ivec2(0), uvec4(0)); }
        void main() {
            imageStore(stored, imageSize(measured), read(loaded, ignored));
            vec4 sum = texelFetch(fetched, ivec2(0), 0) + textureLod(sampler2D(filtered, linear), vec2(0), 0);
            imageAtomicAdd(counted, ivec2(sum), 1u);
        }";
    let reflection = reflect("a.comp", &with_extensions(text), Vulkan1_2);
    let used = Usage { used: true, ..Usage::default() };
    let expected = [
        ("loaded", Usage { read: true, ..used }),
        ("stored", Usage { written: true, ..used }),
        ("counted", Usage { read: true, written: true, atomic: true, ..used }),
        ("measured", used),
        ("ignored", Usage::default()),
        ("idle", Usage::default()),
        ("fetched", Usage { read: true, ..used }),
        ("filtered", Usage { read: true, sampled: true, ..used }),
        ("linear", Usage { read: true, sampled: true, ..used }),
    ];
    for (name, usage) in expected {
        assert_eq!(reflection.resource(name).unwrap().usage, usage, "{name}");
    }
    assert_eq!(reflection.features, [Feature::ImageAtomics].into());
}

#[test]
fn each_packing_has_its_offsets_and_strides() {
    for (packing, offsets, stride, size) in
        [("std140", [0, 16, 32, 64], 16, 96), ("std430", [0, 16, 28, 40], 4, 56), ("scalar", [0, 4, 16, 24], 4, 40)]
    {
        let text = format!("layout({packing}) buffer B {{ float a; vec3 b; float c[2]; mat2 d; }}; void main() {{}}");
        let reflection = reflect("a.comp", &with_extensions(&text), Vulkan1_2);
        let block = reflection.resource("B").unwrap().block().unwrap();
        assert_eq!(block.members.iter().map(|member| member.offset).collect::<Vec<_>>(), offsets, "{packing}");
        assert!(matches!(block.members[2].ty, Type::Array { stride: found, .. } if found == stride), "{packing}");
        assert_eq!(block.size, size, "{packing}");
    }
}

#[test]
fn arrays_of_descriptors_have_one_length() {
    let text = "uniform sampler2D grid[2][3], open[]; int i; void main() { textureSize(open[nonuniformEXT(i)], 0); }";
    let reflection = reflect("a.comp", &with_extensions(text), Vulkan1_2);
    assert_eq!(reflection.resource("grid").unwrap().array, Some(ArrayLength::Fixed(6)));
    assert_eq!(reflection.resource("open").unwrap().array, Some(ArrayLength::Runtime));
    let features = [Feature::DynamicIndexing, Feature::NonUniformIndexing, Feature::RuntimeDescriptorArrays];
    assert_eq!(reflection.features, features.into());
}

#[test]
fn opengl_has_counters_and_plain_uniforms() {
    let text = "#version 460
        layout(binding = 1, offset = 8) uniform atomic_uint hits;
        layout(location = 3) uniform vec2 scale[2];
        void main() {}";
    let reflection = reflect("a.comp", text, OpenGl4_5);
    assert_eq!(reflection.resource("hits").unwrap().kind, ResourceKind::AtomicCounter { offset: 8 });
    let scale = &reflection.resource("scale").unwrap().kind;
    assert!(
        matches!(scale, ResourceKind::Uniform { location: Some(3), ty: Type::Array { stride: 8, .. } }),
        "{scale:?}"
    );
}
