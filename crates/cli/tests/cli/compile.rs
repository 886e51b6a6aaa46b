use crate::Project;

pub const EMPTY: &str = "#version 450\nvoid main() {}\n";
pub const WRONG: &str = "#version 450\nvoid main() {\n    missing = 1;\n}\n";
pub const FILL: &str = "#version 450
// Fills the picture.
layout(binding = 3, rgba8) uniform writeonly image2D picture;
layout(binding = 4) uniform sampler2D spare;
void main() { imageStore(picture, ivec2(gl_GlobalInvocationID), vec4(1)); }
";

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[test]
fn outputs_are_named_as_glslc_names_them() {
    for (arguments, expected) in [
        ("src/a.comp", &["a.spv"][..]),
        ("-c src/a.comp -fshader-stage=vert src/b.glsl", &["a.comp.spv", "b.spv"]),
        ("-S src/a.comp", &["a.comp.spvasm"]),
        ("-ojoined src/a.comp", &["joined"]),
        ("-MD -c src/a.comp", &["a.comp.spv", "a.comp.spv.d"]),
        ("-MD src/a.comp -o out.spv", &["out.spv", "out.spv.d"]),
        ("--target opencl src/a.comp", &["a.comp.cl"]),
        ("-V src/b.glsl -S frag", &["frag.spv"]),
        ("check src/a.comp src/a.comp", &[]),
    ] {
        let project = Project::new(&[("src/a.comp", EMPTY), ("src/b.glsl", EMPTY)]);
        assert_eq!(project.printed(arguments), "");
        assert_eq!(project.files(), expected, "texelc {arguments}");
    }
}

#[test]
fn the_flag_beats_the_pragma_and_the_pragma_beats_the_name() {
    let vertex = format!("{EMPTY}#pragma shader_stage(vertex)\n");
    let project = Project::new(&[
        ("a.frag", EMPTY),
        ("b.frag", &vertex),
        ("c.comp.glsl", EMPTY),
        ("d.glsl", EMPTY),
        ("e.geom", "in x[];"),
    ]);
    for (arguments, model) in [
        ("a.frag", "Fragment"),
        ("b.frag", "Vertex"),
        ("c.comp.glsl", "GLCompute"),
        ("-fshader-stage=comp b.frag", "GLCompute"),
        ("a.frag -fshader-stage=comp", "Fragment"),
        ("-fshader-stage=vert -fshader-stage=fragment -fentry-point=other -x glsl d.glsl", "Fragment"),
    ] {
        assert!(
            project.printed(&format!("-S -o - {arguments}")).contains(&format!("OpEntryPoint {model}")),
            "{arguments}"
        );
    }
    project.assert_fails("d.glsl", 1, "d.glsl:1:1: error: the stage of this shader is not known");
    project.assert_fails("e.geom", 1, "`.geom` shaders are not supported");
}

#[test]
fn standard_input_and_output() {
    let project = Project::new(&[("a.comp", EMPTY)]);
    assert_eq!(project.run_with_input("-fshader-stage=compute - -o -", EMPTY).stdout, project.output("a.comp -o -"));
    assert!(project.run_with_input("check -fshader-stage=compute -", WRONG).stderr.starts_with("<stdin>:3:5: error: "));
}

#[test]
fn the_environment_picks_the_version_and_the_dialect() {
    let project = Project::new(&[("a.comp", EMPTY), ("b.glsl", "VULKAN GL_SPIRV __VERSION__")]);
    for (flags, minor) in [
        ("", 0),
        ("--target-env=vulkan1.1", 3),
        ("--target-env=vulkan1.2", 5),
        ("--target-env=vulkan1.4", 6),
        ("--target-spv=spv1.4 --target-env=vulkan1.1", 4),
        ("-V --target-env vulkan1.2 --target-env spirv1.3", 3),
    ] {
        assert_eq!(words(&project.output(&format!("{flags} a.comp -o -")))[..2], [0x0723_0203, 0x1_0000 | minor << 8]);
    }
    assert_eq!(project.printed("-E -std=310es b.glsl"), "100 GL_SPIRV 310\n");
    assert_eq!(project.printed("-E -std=460core --target-env=opengl b.glsl"), "VULKAN 100 460\n");
    assert_eq!(project.printed("-E -G b.glsl"), "VULKAN 100 110\n");
}

#[test]
fn words_as_text() {
    let project = Project::new(&[("a.comp", EMPTY)]);
    let numbers = project.printed("-mfmt=num a.comp -o -");
    assert!(numbers.starts_with("0x07230203,0x00010000,"));
    let parse = |number: &str| u32::from_str_radix(&number.trim()[2..], 16).unwrap();
    assert_eq!(numbers.split(',').map(parse).collect::<Vec<_>>(), words(&project.output("-mfmt=bin a.comp -o -")));
    assert_eq!(project.printed("-mfmt=c a.comp -o -"), format!("{{{}}}\n", numbers.trim_end()));
    assert!(project.printed("-V --vn code a.comp -o -").contains("const uint32_t code[] = {\n\t0x07230203,"));
}

#[test]
fn optimising_drops_what_the_other_flags_do_not_keep() {
    let project = Project::new(&[("a.comp", FILL)]);
    let has = |flags: &str| {
        let listing = project.printed(&format!("-S {flags} a.comp -o -"));
        ["\"picture\"", "Binding 4", "Fills the picture"].map(|text| listing.contains(text))
    };
    assert_eq!(has(""), [true, true, false]);
    assert_eq!(has("-O -O0"), [true, true, false]);
    assert_eq!(has("-O0 -Os"), [false, false, false]);
    assert_eq!(has("-O -fpreserve-bindings"), [false, true, false]);
    assert_eq!(has("-g"), [true, true, true]);
}

#[test]
fn bindings_and_locations_are_assigned_only_on_request() {
    let project = Project::new(&[("a.frag", "#version 450\nuniform sampler2D a;\nout vec4 b;\nvoid main() {}")]);
    project.assert_fails("check -fauto-map-locations a.frag", 1, "a.frag:2:");
    project.assert_fails("check -fauto-bind-uniforms a.frag", 1, "a.frag:3:");
    project.output("check -fauto-bind-uniforms -fauto-map-locations a.frag");
}

#[test]
fn wgsl_msl_and_hlsl() {
    let vertex =
        "#version 450\nlayout(binding = 2) uniform sampler2D t; void main() { gl_Position = texture(t, vec2(0)); }";
    let project = Project::new(&[("a.vert", vertex)]);
    for (target, name, mark) in [
        ("wgsl", "a.vert.wgsl", "@vertex"),
        ("msl", "a.vert.metal", "[[position]]"),
        ("hlsl", "a.vert.hlsl", "SV_Position"),
    ] {
        project.output(&format!("a.vert --target {target}"));
        let text = project.text(name);
        assert!(text.contains(mark), "{text}");
        project.output(&format!("a.vert -o flipped.{name} --flip-y --reflect a.json"));
        assert!(project.text(&format!("flipped.{name}")).contains(".y = -(") && !text.contains(".y = -("));
        let reflection: serde_json::Value = serde_json::from_slice(&project.read("a.json")).unwrap();
        let sampler = &reflection["resources"][1];
        assert_eq!((&sampler["added"]["of"], &sampler["binding"]), (&"t".into(), &102.into()));
    }
}

#[test]
fn other_targets_and_reflection() {
    let project = Project::new(&[("a.comp", FILL)]);
    project.output("a.comp --images native -o a.cl --reflect a.json");
    assert!(project.text("a.cl").contains("write_imagef"));
    assert!(!project.printed("a.comp --target opencl --images buffer -o -").contains("write_imagef"));
    assert!(project.printed("a.comp --target ir -o -").contains("picture"));
    let reflection: serde_json::Value = serde_json::from_slice(&project.read("a.json")).unwrap();
    assert_eq!(
        (&reflection["resources"][0]["name"], &reflection["resources"][0]["binding"]),
        (&"picture".into(), &3.into())
    );
}

#[test]
fn includes_and_defines() {
    let project = Project::new(&[
        ("src/a.comp", "#include \"h\"\n#include <h>\n#include \"../second/g\"\n#include <g>\nA [B] F(2)"),
        ("src/h", "beside"),
        ("first/h", "first"),
        ("second/h", "second"),
        ("second/g", "#pragma once\nonce"),
    ]);
    let text = project.printed("-E -Ifirst -I second -DA=0 -D A=a=b -DB -DF(x)=-x src/a.comp");
    assert_eq!(
        text.lines().filter(|line| !line.starts_with('#') && !line.is_empty()).collect::<Vec<_>>(),
        ["beside", "first", "once", "a=b [] -2"]
    );
    project.assert_fails("-E -Isrc src/a.comp", 1, "src/a.comp:4:1: error: cannot include `g`: it is not in `src`");
}

#[test]
fn dependency_rules_escape_their_paths() {
    let shader = format!("{EMPTY}#include \"a $b#.h\"\n#include \"a $b#.h\"\n");
    let project = Project::new(&[("src/a.comp", &shader), ("src/a $b#.h", "")]);
    let files = "src/a.comp src/a\\ $$b\\#.h\n";
    assert_eq!(project.printed("-M -DX src/a.comp"), format!("a.comp.spv: {files}"));
    project.output("-MD -MF rule -MT $(OUT) src/a.comp -o a.spv");
    assert_eq!(project.text("rule"), format!("$(OUT): {files}"));
    project.output("-MD src/a.comp -o $.spv");
    assert_eq!(project.text("$.spv.d"), format!("$$.spv: {files}"));
    project.output("-MD src/a.comp -o -");
    assert_eq!(project.text("a.comp.spv.d"), format!("a.comp.spv: {files}"));
}

#[test]
fn warnings_can_be_hidden_or_made_errors() {
    let project = Project::new(&[("a.comp", &format!("{EMPTY}#extension GL_other : enable\n"))]);
    project.assert_fails("check a.comp", 0, "a.comp:3:12: warning: ");
    project.assert_fails("-Werror a.comp", 1, "a.comp:3:12: error: ");
    assert_eq!(project.files(), ["a.comp"]);
    project.output("check -w -Werror a.comp");
}

#[test]
fn diagnostics_as_json() {
    let outcome = Project::new(&[("a.comp", WRONG)]).run("check --message-format json a.comp gone.comp");
    let lines: Vec<serde_json::Value> =
        outcome.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let fields = ["severity", "code", "file", "line", "column", "end_column"].map(|field| lines[0][field].to_string());
    assert_eq!(fields.join(" "), r#""error" "T0200" "a.comp" 3 5 12"#);
    assert_eq!(lines[1]["file"], "gone.comp");
}

#[test]
fn bad_usage_is_named_and_writes_nothing() {
    let project = Project::new(&[("a.comp", EMPTY), ("b/a.comp", EMPTY)]);
    for (arguments, complaint) in [
        ("", "Usage"),
        ("-c", "<FILE>"),
        ("-fother a.comp", "`-fother`"),
        ("-O3 a.comp", "`-O3`"),
        ("--other a.comp", "'--other'"),
        ("-std=451 a.comp", "'451' for '-std"),
        ("-x hlsl a.comp", "'hlsl'"),
        ("-fshader-stage=geom a.comp", "only compute, vertex and fragment"),
        ("--target-env=vulkan9 a.comp", "'vulkan9'"),
        ("--vn a;b a.comp", "identifier"),
        ("-S -mfmt=c a.comp", "`-mfmt`"),
        ("-S a.comp -o a.cl", "`-S` applies only to SPIR-V"),
        ("compile a.comp", "`compile` is neither a file nor a command"),
        ("-MF rule a.comp", "need `-M` or `-MD`"),
        ("a.comp b/a.comp", "pass `-c`"),
        ("-c a.comp b/a.comp -o c", "a single input"),
        ("-c a.comp b/a.comp", "both be `a.comp.spv`"),
        ("a.comp -o b/../a.comp", "also an input"),
        ("explain T9999", "`T9999` is not a code"),
    ] {
        project.assert_fails(arguments, 2, complaint);
    }
    assert_eq!((project.files(), project.text("a.comp")), (vec!["a.comp".into()], EMPTY.into()));
}

#[test]
fn help_codes_and_completions() {
    let project = Project::new(&[]);
    assert!(project.printed("--help").contains(" -fshader-stage"));
    assert_eq!(project.printed("--version"), concat!("texelc ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(project.printed("explain").contains("\nT0200: A name is not declared.\n"));
    assert_eq!(project.printed("explain 200"), project.printed("explain T0200"));
    assert!(project.printed("completions bash").contains("--target-env"));
}
