//! What cannot be translated is said at its line, and in GLSL's terms.

use texelc::ir::{Builder, Op};
use texelc::{Diagnostics, Environment, Language, Options, Shader, Source};

/// The diagnostics of a shader whose third line is `declarations` and whose fifth is `statements`.
fn diagnose(stage: &str, declarations: &str, statements: &str, language: Language) -> Diagnostics {
    let text = format!(
        "#version 460\nlayout(binding = 9) buffer Out {{ vec4 result; }};\n{declarations}\nvoid main() {{\n{statements}\n}}"
    );
    let extensions =
        ["EXT_shader_explicit_arithmetic_types", "EXT_nonuniform_qualifier", "KHR_shader_subgroup_arithmetic"];
    let enable: String = extensions.iter().map(|name| format!("\n#extension GL_{name} : enable")).collect();
    let text = text.replacen('\n', &format!("{enable}\n#line 2\n"), 1);
    let options = Options { either_dialect: true, ..texelc_tests::spirv::options(Environment::OpenGl4_5) };
    texelc::translate(Source::new(format!("a.{stage}"), text), language, &options)
        .map_or_else(|it| it, |it| it.warnings)
}

/// `LINE: error: MESSAGE`, without the words about the target.
fn summary(diagnostics: &Diagnostics) -> Vec<String> {
    let line = |it: &texelc::Diagnostic| {
        let what = it.message.split(" cannot be translated to ").next().unwrap();
        format!("{}: {}: {what}", diagnostics.location(it.span).line, if it.is_error() { "error" } else { "warning" })
    };
    diagnostics.iter().map(line).collect()
}

#[test]
fn every_language_refuses_these() {
    let deep = format!("{}result.x++;", "if (result.y > 0.0) ".repeat(127));
    let cases = [
        ("", &*deep, "5: error: statements are nested too deeply to translate"),
        ("uniform sampler2DRect t;", "result = texture(t, vec2(1));", "3: error: `sampler2DRect`"),
        ("layout(rgba8) uniform image2DRect t;", "result = imageLoad(t, ivec2(1));", "3: error: `image2DRect`"),
        ("layout(rgba8) uniform image2DMS t;", "result = imageLoad(t, ivec2(1), 0);", "3: error: `image2DMS`"),
        ("uniform samplerBuffer t;", "result = texelFetch(t, 1);", "3: error: `samplerBuffer`"),
        (
            "layout(r32i) uniform iimage2D t;",
            "result.x = imageAtomicAdd(t, ivec2(1), 1);",
            "5: error: the result of an image atomic",
        ),
        (
            "layout(r32i) uniform iimage2D t;",
            "imageAtomicCompSwap(t, ivec2(1), 1, 2);",
            "5: error: `imageAtomicCompSwap`",
        ),
        ("uniform isampler2D t;", "result = texture(t, vec2(1));", "5: error: sampling a texture of integers"),
        ("uniform sampler2D t;", "result.xy = textureQueryLod(t, vec2(1));", "5: error: `textureQueryLod`"),
        (
            "uniform sampler2DShadow t;",
            "result.x = textureLod(t, vec3(1), 2.0);",
            "5: error: comparing depths with a bias, gradients or a level",
        ),
        (
            "uniform sampler2D t[];",
            "result = texture(t[int(result.x)], vec2(1));",
            "5: error: choosing at run time among so many descriptors",
        ),
        ("layout(binding = 0) uniform atomic_uint c;", "atomicCounterIncrement(c);", "3: error: `atomic_uint`"),
        ("", "result.x = float(uint8_t(result.y));", "5: error: `uint8_t`"),
        ("", "result.x = float(gl_HelperInvocation);", "5: error: `gl_HelperInvocation`"),
        ("", "result = subgroupInclusiveMax(result);", "5: error: a scan other than a sum or a product"),
        ("in vec4 v;", "result = interpolateAtCentroid(v);", "5: error: `interpolateAt*`"),
    ];
    for (declarations, statements, expected) in cases {
        for language in [Language::Wgsl, Language::Msl, Language::Hlsl] {
            assert_eq!(summary(&diagnose("frag", declarations, statements, language)), [expected]);
        }
    }
}

#[test]
fn some_things_depend_on_the_language() {
    let cases = [
        (
            "frag",
            "uniform writeonly image2D t;",
            "imageStore(t, ivec2(1), result);",
            "3: error: an image without a format",
        ),
        ("vert", "", "result = vec4(1);", "2: error: a vertex shader that writes to memory"),
        ("frag", "", "result.xy = gl_PointCoord;", "5: error: `gl_PointCoord`"),
        (
            "frag",
            "layout(early_fragment_tests) in;",
            "result.x++;",
            "4: error: `early_fragment_tests` in a shader that discards, or writes to memory, depth or coverage",
        ),
        ("vert", "", "gl_PointSize = 4.0;", "5: warning: `gl_PointSize` is lost in the translation to WGSL"),
        (
            "comp",
            "layout(constant_id = 7) const int N = 2; shared float s[N];",
            "result.x = s[1];",
            "3: warning: specialization constant 7 is fixed at its default: it sizes an array or stands where only a constant can",
        ),
        (
            "comp",
            "",
            "result.x = float(int64_t(result.y));",
            "5: warning: `int64_t` makes WGSL that wgpu takes, but a browser does not",
        ),
    ];
    for (stage, declarations, statements, expected) in cases {
        assert_eq!(summary(&diagnose(stage, declarations, statements, Language::Wgsl)), [expected]);
        assert_eq!(summary(&diagnose(stage, declarations, statements, Language::Msl)), [""; 0]);
    }
}

#[test]
fn hlsl_takes_doubles_only_where_they_keep_their_precision() {
    let with = |statement| summary(&diagnose("comp", "double d = double(result.x);", statement, Language::Hlsl));
    assert_eq!(with("result.x = float(abs(d) / 3.0 + max(d, 1.0));"), [""; 0]);
    assert_eq!(with("result.x = float(sqrt(d));"), ["5: error: this function of a `double`"]);
}

#[test]
fn a_memory_barrier_never_becomes_a_wait() {
    let lone = "if (result.x > 0.0) { result.y++; memoryBarrierBuffer(); }";
    let expected = "5: warning: a memory barrier that is not next to `barrier()` is lost in the translation to MSL";
    assert_eq!(summary(&diagnose("comp", "", lone, Language::Msl)), [expected]);
    assert!(diagnose("comp", "", lone, Language::Hlsl).is_empty());

    let text = "#version 460\nlayout(binding = 0) buffer B { int n; };
        void main() { if (n > 0) { n++; memoryBarrierBuffer(); } barrier(); }";
    let wgsl = crate::translate("a.comp", text, Language::Wgsl, &Options::default()).source;
    assert_eq!(wgsl.matches("Barrier").count(), 2);
    assert!(wgsl.contains("    }\n    storageBarrier();\n    workgroupBarrier();"), "{wgsl}");
}

#[test]
fn what_is_not_used_is_not_refused() {
    assert!(
        diagnose("comp", "uniform sampler2DRect t; void f() { result = texture(t, vec2(1)); }", "", Language::Wgsl)
            .is_empty()
    );
}

#[test]
fn an_unforeseen_refusal_of_naga_is_placed_too() {
    let text = "#version 460\nlayout(binding = 0) buffer B { float x; };\nvoid main() {\nx = 1.0;\nx = sin(x);\n}";
    let mut shader = Shader::new(Source::new("a.comp", text), &Options::default()).unwrap();
    // A pass of the user's own that reverses the bits of a float.
    let module = &mut shader.module;
    let body = module[module.entry].body;
    texelc::ir::rewrite(module, body, &mut Default::default(), &mut |builder: &mut Builder, instruction| {
        matches!(builder.module[instruction].op, Op::Math { .. }).then(|| {
            let operand = builder.module.operands(instruction)[0];
            builder.push(Op::math(texelc::ir::Math::BitReverse), builder.ty(operand), &[operand])
        })
    });
    assert_eq!(summary(&shader.translate(Language::Wgsl).unwrap_err()), ["5: error: this line"]);
}

#[test]
fn what_would_take_quadratic_time_is_refused() {
    let functions: String = (0..2100).map(|n| format!("void f{n}() {{ result.x += {n}.0; }}")).collect();
    let calls: String = (0..2100).map(|n| format!("f{n}();")).collect();
    let errors = diagnose("comp", &functions, &calls, Language::Wgsl);
    assert_eq!(errors.iter().map(|it| it.code).collect::<Vec<_>>(), [texelc::Code::Limit]);
}
