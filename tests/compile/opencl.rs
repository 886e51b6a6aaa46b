//! The OpenCL C that shaders become, and the arguments that it takes.

use std::collections::BTreeSet;

use texelc::ir::kernel::{ArgumentKind, ImageForm};
use texelc::ir::{Format, ImageShape};
use texelc::passes::lower::{Bound, Device};
use texelc::{Code, Diagnostics, Images, OpenCl, Options, Shader, Source, compile_opencl};
use texelc_stdlib::Builtin;
use texelc_tests::assert_snapshot;

use crate::builtins::{Calls, first_target, sorted_builtins};
use crate::{TOURS, with_extensions};

fn with_images(images: Images) -> Options {
    let mut options = Options::default();
    options.lowering.images = images;
    options
}

fn try_compile(text: &str, options: &Options) -> Result<OpenCl, Diagnostics> {
    Ok(compile_opencl(Source::new("test.comp", with_extensions(text)), options)?.output)
}

#[track_caller]
fn compile(text: &str, options: &Options) -> OpenCl {
    try_compile(text, options).unwrap_or_else(|errors| panic!("{errors}"))
}

/// The definitions of the functions whose names start with one of `prefixes`.
fn functions(source: &str, prefixes: &[&str]) -> String {
    let name = |definition: &str| definition.split([' ', '(']).nth(2).unwrap_or_default().to_owned();
    let wanted = |definition: &&str| prefixes.iter().any(|prefix| name(definition).starts_with(prefix));
    source.split("\n\n").filter(wanted).flat_map(|definition| [definition, "\n"]).collect()
}

#[test]
fn tour() {
    let (name, text) = TOURS[0];
    assert_snapshot(
        "opencl_tour",
        &compile_opencl(Source::new(name, text), &Options::default()).unwrap().output.source,
    );
}

#[test]
fn every_format() {
    let copy = |format: &Format| {
        let (name, prefix) = (format.name(), format.texel().prefix());
        let text = format!(
            "layout({name}) uniform {prefix}image1D {name};
            void main() {{ imageStore({name}, 0, imageLoad({name}, 1)); }}"
        );
        let source = compile(&text, &with_images(Images::Buffer)).source;
        // Finding the texel is the same for all.
        let lines = functions(&source, &["load_", "store_"]);
        lines.lines().filter(|line| !line.contains("bool inside")).flat_map(|line| [line, "\n"]).collect::<String>()
            + "\n"
    };
    assert_snapshot("opencl_formats", &Format::ALL.iter().map(copy).collect::<String>());
}

#[test]
fn every_shape_in_both_forms() {
    let mut golden = String::new();
    for shape in ImageShape::ALL {
        let coordinate = ["int", "ivec2", "ivec3"][shape.texel_coordinates() as usize - 1];
        let sample = if shape.multisampled { ", 2" } else { "" };
        let text = format!(
            "layout(r32ui) uniform readonly uimage{shape} image;
            buffer Out {{ uvec4 texel; }};
            void main() {{ texel = imageLoad(image, {coordinate}(1){sample}); }}"
        );
        let forms = [Images::Native, Images::Buffer]
            .map(|images| functions(&compile(&text, &with_images(images)).source, &["load_"]));
        golden += &format!("// {shape}\n{}{}\n", forms[0], if forms[0] == forms[1] { "" } else { &forms[1] });
    }
    assert_snapshot("opencl_shapes", &golden);
}

fn with_dead_code(text: &str) -> String {
    let shader = Shader::for_opencl(Source::new("test.comp", with_extensions(text)), &Options::default());
    let mut lowered = shader.and_then(|shader| shader.lower()).unwrap_or_else(|errors| panic!("{errors}"));
    let kernel = lowered.kernel.clone();
    texelc::opencl::print(lowered.module(), &kernel)
}

/// The verifier checks every overload's IR. The golden shows each function's first overload.
#[test]
fn every_builtin() {
    let mut golden = String::new();
    for (name, builtin) in sorted_builtins() {
        let Builtin::Function(overloads) = builtin else { continue };
        let is_compute = |requirements| [false, true].iter().any(|&gl| first_target(requirements, gl) == Some(0));
        let is_counter = name.starts_with("atomicCounter");
        let mut usable = overloads.iter().filter(|overload| is_compute(overload.requirements) || is_counter).peekable();
        let Some(&first) = usable.peek() else { continue };
        let (mut one, mut all) = (Calls::default(), Calls::default());
        one.add(name, first);
        usable.for_each(|overload| all.add(name, overload));
        let source = with_dead_code(&all.text());
        if let Ok(dir) = std::env::var("DUMP") {
            std::fs::write(format!("{dir}/{name}.cl"), source).unwrap();
        }

        let source = with_dead_code(&one.text());
        let (_, statements) = source.split_once("mark = true;\n").unwrap();
        let is_scaffold = |line: &&str| *line == "}" || line.contains("waiting_for =");
        let statements: Vec<&str> = statements.lines().map(str::trim).filter(|line| !is_scaffold(line)).collect();
        golden += &format!("{name}: {}\n", statements.join(" "));
    }
    assert_snapshot("opencl_builtins", &golden);
}

/// The names of the images that take the native form.
fn native(text: &str, options: &Options) -> BTreeSet<String> {
    let arguments = compile(text, options).kernel.arguments.into_iter();
    let images =
        arguments.filter(|argument| matches!(argument.kind, ArgumentKind::Image { form: ImageForm::Native(_), .. }));
    images.map(|argument| argument.resource.unwrap().name.into()).collect()
}

#[test]
fn the_form_of_each_image() {
    let text = "
        layout(rgba8) uniform image2D plain, both_ways, in_array[2];
        layout(rgba8) uniform coherent image2D seen;
        layout(rg8) uniform image2D pairs;
        layout(rgb10_a2) uniform image2D packed_;
        layout(r32f) uniform image2DMS samples;
        layout(r32f) uniform image2D counted;
        layout(r32f) uniform image3D volume;
        uniform writeonly image2D formatless;
        uniform sampler2D sampled;
        void main() {
            ivec2 p = ivec2(0);
            vec4 sum = imageLoad(plain, p) + imageLoad(both_ways, p) + imageLoad(in_array[1], p) + imageLoad(seen, p)
                + imageLoad(pairs, p) + imageLoad(packed_, p) + imageLoad(samples, p, 0) + texture(sampled, vec2(0))
                + imageAtomicExchange(counted, p, 1.0);
            imageStore(both_ways, p, sum); imageStore(formatless, p, sum); imageStore(volume, ivec3(0), sum);
        }";
    let expect = |options: &Options, names: &str| assert_eq!(Vec::from_iter(native(text, options)).join(" "), names);
    expect(&with_images(Images::Auto), "formatless plain sampled");
    expect(&with_images(Images::Buffer), "");
    let mut options = with_images(Images::Native);
    expect(&options, "both_ways formatless in_array pairs plain sampled seen volume");

    options.lowering.device = Some(Device { native_formats: vec![Format::Rgba8, Format::R32f], ..Device::default() });
    options.lowering.resources = vec![
        Bound { name: "plain".into(), force_buffer: true, ..Bound::default() },
        Bound { name: "formatless".into(), format: Some(Format::Rg8), ..Bound::default() },
        Bound { name: "sampled".into(), mipmapped: true, ..Bound::default() },
    ];
    expect(&options, "in_array seen");
}

#[test]
fn images_that_may_alias_are_buffers_if_a_load_can_follow_a_store() {
    let shader = |qualifier: &str, count: u32| {
        format!(
            "layout(r32f) uniform {qualifier} image2D src, dst;
            void copy(int x) {{ imageStore(dst, ivec2(x), imageLoad(src, ivec2(x))); }}
            void main() {{ {} }}",
            "copy(1);".repeat(count as usize)
        )
    };
    let counts =
        [shader("", 1), shader("", 2), shader("restrict", 2)].map(|text| native(&text, &Options::default()).len());
    assert_eq!(counts, [2, 0, 2]);
}

#[test]
fn arguments_in_order_with_their_qualifiers() {
    let text = "
        layout(push_constant) uniform Push { float scale; };
        layout(set = 1, binding = 0) restrict readonly buffer Table { float table[]; };
        layout(binding = 5, r32f) uniform volatile restrict image2D images[2];
        layout(binding = 3) coherent buffer Result { float result; };
        layout(binding = 4) buffer Unused { double unused; };
        layout(binding = 1, offset = 8) uniform atomic_uint counter;
        layout(binding = 0) uniform Scene { vec4 tint; };
        uniform ivec2 corner;
        void main() {
            result = scale * table[atomicCounterIncrement(counter)] * tint.y * imageLoad(images[1], corner).x;
            debugPrintfEXT(\"%d%% of %5.2v4f, %lu; %s\", corner.x, tint, 1ul);
        }";
    assert_snapshot("opencl_arguments", &compile(text, &Options::default()).source);
}

#[test]
fn a_reference_that_is_never_followed_is_only_an_address() {
    let text = "
        layout(buffer_reference) buffer Node { int value; };
        struct Link { Node node; int weight; };
        buffer Out { Node head, tail; Link links[2]; int index; };
        void main() {
            Link own[2];
            own[index] = Link(gl_GlobalInvocationID.x > 0 ? head + 1 : Node(uvec2(index)), int(head == tail));
            links = own;
        }";
    for tune in [texelc::Tune::Portable, texelc::Tune::Cpu] {
        texelc_tests::opencl::assert_compiles(&compile(text, &Options { tune, ..Options::default() }));
    }
}

#[test]
fn only_what_is_used_is_refused_and_at_its_line() {
    let declarations = "
        layout(buffer_reference) buffer Node { int value; };
        struct Material { sampler2D albedo; }; uniform Material material;
        buffer Out { Node head, tail; int index; }; uniform sampler2D many[1000];";
    let cases = [
        ("index = head.value;", Code::Target),
        ("index = textureSize(material.albedo, 0).x;", Code::Target),
        ("index = textureSize(many[index], 0).x;", Code::Limit),
        ("float huge[1 << 20]; index = int(huge[index]);", Code::Limit),
        ("debugPrintfEXT(\"%.51x\", index);", Code::Limit),
        ("debugPrintfEXT(\"%-99999999999d\", index);", Code::Limit),
    ];
    for (statement, code) in cases {
        let text = |body| format!("{declarations}\nvoid refused() {{ {statement} }}\nvoid main() {{ {body} }}");
        compile(&text("tail = head; index = textureSize(many[999], 0).x;"), &Options::default());
        let errors = try_compile(&text("refused();"), &Options::default()).unwrap_err();
        let found: Vec<_> = errors.iter().map(|error| (error.code, errors.location(error.span).line)).collect();
        assert_eq!(found, [(code, 5)], "{statement}");
    }
}

#[test]
fn a_bound_format_must_suit_the_image() {
    let mut options = Options::default();
    options.lowering.resources = vec![Bound { name: "t".into(), format: Some(Format::R32ui), ..Bound::default() }];
    let text = "uniform sampler2D t; buffer Out { vec4 colour; }; void main() { colour = texture(t, vec2(0)); }";
    let errors = try_compile(text, &options).unwrap_err().to_string();
    assert!(errors.contains("the format r32ui does not serve for the sampler2D `t`"), "{errors}");
}
