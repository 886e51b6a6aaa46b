//! The form of the SPIR-V: versions, layouts, control flow, debug information and limits.

use std::io::Write;
use std::process::{Command, Stdio};

use texelc::Environment::{self, OpenGl4_5, Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4};
use texelc::{Code, Options, SpirvVersion};
use texelc_tests::assert_snapshot;
use texelc_tests::spirv::{Spirv, options};

use crate::{TOURS, with_extensions};

fn compile(environment: Environment, text: &str) -> Spirv {
    Spirv::compile("a.comp", &with_extensions(text), &options(environment))
}

fn optimised(environment: Environment) -> Options {
    Options { optimise: true, ..options(environment) }
}

#[test]
fn listings() {
    for (name, text) in TOURS {
        let spirv = Spirv::compile(name, text, &Options::default());
        assert_snapshot(&format!("spirv_{}", name.replace('.', "_")), &texelc::disassemble(&spirv.words).unwrap());
    }
}

#[test]
fn every_environment_and_version_is_valid() {
    let environments = [Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4, OpenGl4_5].map(|it| (it, None));
    let versions = SpirvVersion::ALL.map(|version| (Vulkan1_3, Some(version)));
    for (environment, spirv_version) in environments.into_iter().chain(versions) {
        // Separate samplers and push constants are Vulkan's own.
        for (name, text) in TOURS.into_iter().filter(|&(name, _)| !environment.is_opengl() || name != "tour.frag") {
            for (optimise, debug) in [(false, false), (true, true)] {
                let options = Options { spirv_version, optimise, debug, ..options(environment) };
                let minor = spirv_version.unwrap_or(environment.spirv_version()).minor();
                assert_eq!(Spirv::compile(name, text, &options).words[1], 0x1_0000 | minor << 8);
            }
        }
    }
}

#[test]
fn storage_blocks_take_the_form_of_their_version() {
    let text = "buffer B { int v; }; void main() { v = 1; }";
    compile(Vulkan1_0, text).assert_has("OpDecorate %B BufferBlock");
    compile(Vulkan1_1, text).assert_has("OpTypePointer StorageBuffer %B");
    let by_pragma = compile(Vulkan1_0, &format!("#pragma use_storage_buffer\n{text}"));
    assert_eq!(by_pragma.requirements(), "SPV_KHR_storage_buffer_storage_class");
}

#[test]
fn aggregates_move_between_layouts() {
    let text = |member: &str| {
        format!(
            "struct S {{ {member} a[2]; mat2 m; }}; uniform U {{ S u; }}; buffer B {{ S b; }}; void main() {{ b = u; }}"
        )
    };
    assert_eq!(compile(Vulkan1_2, &text("float")).count("OpCopyLogical"), 2);
    assert_eq!(compile(Vulkan1_1, &text("float")).count("OpCompositeConstruct"), 4);
    let booleans = compile(Vulkan1_2, &text("bvec2"));
    assert_eq!((booleans.count("OpINotEqual"), booleans.count("OpSelect")), (2, 2));
}

#[test]
fn a_large_aggregate_is_copied_by_loops() {
    let text = "
        struct Row { bool cells[300]; vec3 tint; };
        layout(buffer_reference) buffer R { Row rows[200]; };
        buffer B { R far; Row near[200]; };
        void main() { near = far.rows; }";
    for environment in [Vulkan1_0, Vulkan1_2] {
        let spirv = compile(environment, text);
        assert_eq!(spirv.count("OpLoopMerge"), 4);
        assert!(spirv.words.len() < 1000, "{} words", spirv.words.len());
    }
}

#[test]
fn an_instruction_too_long_to_encode_is_refused() {
    let elements = "1, ".repeat(70_000);
    let text =
        format!("const int table[] = int[]({elements}2); buffer B {{ int i; }}; void main() {{ i = table[i]; }}");
    let errors = Spirv::try_compile("a.comp", &with_extensions(&text), &options(Vulkan1_0)).err().unwrap();
    assert!(errors.iter().all(|error| error.code == Code::Limit), "{errors}");
}

#[test]
fn an_access_through_a_reference_states_its_alignment() {
    let spirv = compile(
        Vulkan1_2,
        "layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 32) buffer Node { Node next; float a; vec4 b[]; };
        buffer B { Node head; int i; };
        void main() { head.next.a = 0; head.b[i].y = 0; head.b[0] = vec4(0); }",
    );
    let alignments = spirv.text.lines().filter_map(|line| Some(line.split_once("Aligned ")?.1));
    assert_eq!(alignments.collect::<Vec<_>>(), ["32", "8", "4", "16"]);
}

#[test]
fn a_references_qualifiers_reach_its_block_without_the_vulkan_model() {
    let spirv = compile(
        Vulkan1_2,
        "layout(buffer_reference) buffer R { int plain, flag; };
        buffer B { R r; };
        void main() { r.plain = 1; coherent R seen = r; seen.flag = 1; volatile R polled = r; polled.flag = 2; }",
    );
    let marks = spirv.operands("OpMemberDecorate").filter(|it| !it.contains("Offset"));
    assert_eq!(marks.collect::<Vec<_>>(), ["%R 1 Coherent", "%R 1 Volatile"]);
}

#[test]
fn opengl_numbers_uniforms_and_attributes_as_glslc_does() {
    let text = "#version 460
        struct Tint { vec2 scale; float bias; };
        uniform Tint tint; uniform sampler2D first; uniform float gain; layout(location = 9) uniform sampler2D last;
        in dvec3 wide; in vec2 at;
        void main() { gl_Position = texture(first, at * tint.scale) * gain + texture(last, vec2(wide)); }";
    let spirv = Spirv::compile("a.vert", text, &options(OpenGl4_5));
    for decoration in
        ["%first Location 2", "%first Binding 1", "%gain Location 3", "%last Location 9", "%at Location 1"]
    {
        spirv.assert_has(decoration);
    }
}

#[test]
fn an_unset_reference_needs_no_null_constant() {
    let text = "
        layout(buffer_reference) buffer R { int v; };
        struct Pair { R sides[2]; };
        buffer B { R r; Pair stored; bool go; };
        void main() { R own; Pair pair; if (go) { own = r; pair = stored; } r = own; stored = pair; }";
    Spirv::compile("a.comp", &with_extensions(text), &optimised(Vulkan1_2)).assert_lacks("OpConstantNull");

    let text = "layout(buffer_reference) buffer R { int v; }; shared R null = {}; void main() { null.v = 1; }";
    let errors = Spirv::try_compile("a.comp", &with_extensions(text), &optimised(Vulkan1_2)).err().unwrap();
    assert!(errors.iter().all(|error| error.code == Code::Target), "{errors}");
}

#[test]
fn the_vulkan_model_puts_coherence_on_each_access() {
    let spirv = compile(
        Vulkan1_2,
        "#pragma use_vulkan_memory_model
        shared int s; workgroupcoherent buffer A { int a; }; nonprivate buffer B { int b; }; volatile buffer C { int c; };
        buffer D { int d; };
        void main() { s = 1; a = 1; b = 1; c = 1; d = 1; }",
    );
    let accesses = spirv.operands("OpStore").map(|it| it.split_once("%int_1").unwrap().1.trim());
    let expected = [
        "MakePointerAvailable|NonPrivatePointer %uint_2",
        "MakePointerAvailable|NonPrivatePointer %uint_2",
        "NonPrivatePointer",
        "Volatile|MakePointerAvailable|NonPrivatePointer %uint_5",
        "",
    ];
    assert_eq!(accesses.collect::<Vec<_>>(), expected);
}

#[test]
fn barriers_order_the_memory_that_the_environment_has() {
    let text = "void main() { barrier(); memoryBarrier(); }";
    compile(Vulkan1_0, text)
        .assert_has("OpControlBarrier %uint_2 %uint_2 %uint_264\nOpMemoryBarrier %uint_1 %uint_2376");
    compile(OpenGl4_5, text).assert_has("OpMemoryBarrier %uint_1 %uint_3400");
}

#[test]
fn specialization_constants_convert_with_what_each_version_has() {
    let text = "
        layout(constant_id = 0) const uint U = 1; layout(constant_id = 1) const bool B = true;
        const int64_t WIDE = int64_t(U); const int I = int(U) + int(B); const uvec3 V = uvec3(uvec2(U, 2), 3).zyx;
        buffer Out { int64_t wide; int i; uvec3 v; };
        void main() { wide = WIDE; i = I; v = V; }";
    compile(Vulkan1_0, text).assert_lacks("UConvert");
    compile(Vulkan1_2, text).assert_has("OpSpecConstantOp %ulong UConvert %U");
}

#[test]
fn a_long_chain_of_specialization_constants_fits_the_stack() {
    let chain: String = (0..5000).map(|index| format!("const int c{} = c{index} + 1;\n", index + 1)).collect();
    let text = format!(
        "layout(constant_id = 0) const int c0 = 0; {chain} buffer B {{ int i; }}; void main() {{ i = c5000; }}"
    );
    assert_eq!(compile(Vulkan1_0, &text).count("OpSpecConstantOp"), 5000);
}

#[test]
fn code_that_nothing_reaches_stays_structured() {
    let bodies = [
        "for (int k = 0; k < i; k++) { i += k; break; }",
        "for (int k = 0; ; k++) { if (k > i) return; i--; }",
        "for (int k = 0; k < i; k++) { if (i > 2) break; else continue; }",
        "for (int k = 0; k < 9; k += i > 0 ? i++ : 2) { switch (k) { case 1: continue; case 2: if (i > 0) break; i++; } }",
        "do { if (i > 0) return; else return; } while (i < 4); i = 3;",
        "switch (i) { case -1: return; default: return; }",
        "switch (i) {} if (i > 0) {} else {}",
    ];
    for body in bodies {
        let text = with_extensions(&format!("buffer B {{ int i; }}; void main() {{ {body} }}"));
        for options in [options(Vulkan1_3), optimised(Vulkan1_3)] {
            let spirv = Spirv::compile("a.comp", &text, &options);
            assert!(spirv.operands("OpPhi").all(|phi| phi.split(' ').count() >= 5), "{}", spirv.text);
        }
    }
}

#[test]
fn optimising_drops_names_and_unused_resources_unless_asked() {
    let text = with_extensions("uniform sampler2D idle; buffer B { int v; }; void main() { v = 1; }");
    let counts = |options: Options| {
        let spirv = Spirv::compile("a.comp", &text, &options);
        (spirv.count("OpName") > 0, spirv.count("OpVariable"))
    };
    assert_eq!(counts(options(Vulkan1_2)), (true, 2));
    assert_eq!(counts(optimised(Vulkan1_2)), (false, 1));
    assert_eq!(counts(Options { preserve_bindings: true, ..optimised(Vulkan1_2) }), (false, 2));
    assert_eq!(counts(Options { debug: true, ..optimised(Vulkan1_2) }), (true, 1));
}

#[test]
fn debug_information_has_the_source_and_its_lines() {
    let text = "#version 310 es\nbuffer B { int v; };\nvoid main() {\nv = 1;\n#line 40\nv = 2;\n}\n";
    let spirv = Spirv::compile("dir/a.comp", text, &Options { debug: true, ..options(Vulkan1_0) });
    spirv.assert_has(&format!("%1 = OpString \"dir/a.comp\"\nOpSource ESSL 310 %1 \"{text}\""));
    let lines = spirv.text.split("OpStore").map(|before| before.rsplit("OpLine %1 ").next().unwrap());
    assert_eq!(lines.take(2).map(|it| it.split(' ').next().unwrap()).collect::<Vec<_>>(), ["4", "40"]);

    let long = format!("#version 460\n/* {} */ void main() {{}}", "é".repeat(300_000));
    let spirv = Spirv::compile("a.comp", &long, &Options { debug: true, ..options(Vulkan1_0) });
    assert_eq!((spirv.count("OpSourceContinued"), spirv.text.matches('é').count()), (2, 300_000));
}

#[test]
fn the_assembler_reads_the_disassembly_back() {
    let text = with_extensions(
        r#"buffer B { float f[4]; float16_t h; double d; int64_t l; int8_t c; };
        void main() {
            f = float[](1e-30, -0.0, 1.0 / 0.0, 3e38); h += 0.1hf; d = 0.1lf; c += int8_t(-2);
            switch (int(l)) { case -7: l = -5000000000l; }
            debugPrintfEXT("a \"quoted\" \\ line\n");
        }"#,
    );
    let spirv = Spirv::compile("a.comp", &text, &Options { debug: true, ..options(Vulkan1_2) });
    let mut assembler = Command::new("spirv-as");
    assembler.args(["--target-env", "vulkan1.2", "--preserve-numeric-ids", "-o", "-", "-"]);
    let mut child = assembler.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(texelc::disassemble(&spirv.words).unwrap().as_bytes()).unwrap();
    let bytes = child.wait_with_output().unwrap().stdout;
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    assert_eq!(Spirv::new(words, Vulkan1_2).text, spirv.text);
}

#[test]
fn an_index_that_a_fixed_constant_puts_out_of_range_only_warns() {
    let text = "#version 450
        layout(constant_id = 0) const int N = 0;
        layout(binding = 0) buffer B { vec2 pair; mat2 turn; float list[]; };
        void main() { if (N > 0) list[N - 1] = pair[N - 1] + (pair * 2.0)[N + 2] + turn[N - 1].x + vec2(1, 2)[N - 1]; }";
    for optimise in [false, true] {
        let options = Options { specialization: Some(Vec::new()), optimise, ..Options::default() };
        let compiled = texelc::compile_spirv(texelc::Source::new("a.comp", text), &options).unwrap();
        assert_eq!(compiled.warnings.iter().map(|it| it.code).collect::<Vec<_>>(), [Code::OutOfRange; 5]);
        texelc_tests::spirv::validate(&compiled.output, Vulkan1_0).unwrap();
    }
}

#[test]
fn an_index_that_folds_to_a_negative_number_is_valid() {
    let text = "#version 450
        layout(binding = 0) buffer B { int count; int list[]; };
        void clear(int index) { if (count > 0) list[index] = 0; }
        void main() { clear(-1); }";
    Spirv::compile("a.comp", text, &optimised(Vulkan1_0)).assert_has(&i32::MAX.to_string());
}

#[test]
fn embedded_source_is_the_same_with_any_line_ends() {
    let words = |text: &str| Spirv::compile("a.comp", text, &Options { debug: true, ..options(Vulkan1_0) }).words;
    let text = "#version 460\n// A comment.\nvoid main() {}\n";
    assert_eq!(words(&text.replace('\n', "\r\n")), words(text));
}
