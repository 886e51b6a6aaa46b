//! `texelc run` on pipeline files.

use crate::run::project;

#[test]
fn a_pipeline_swaps_resources_between_repetitions() {
    let project = project();
    let pipeline = r#"{
        "version": 1,
        "include": ["../lib"],
        "resources": { "state": { "file": "../words.bin" }, "next": { "size": { "of": "state" } } },
        "passes": [{
            "shader": "../step.comp", "bind": { "In": "state", "Out": "next" }, "set": { "add": 1 },
            "repeat": 3, "swap": ["state", "next"]
        }]
    }"#;
    // As an editor on Windows saves it.
    project.write("pipes/a.json", format!("\u{feff}{}", pipeline.replace('\n', "\r\n")));
    assert_eq!(project.results::<u32>("pipes/a.json --out state=out.bin"), [1132, 2152, 3172]);
    assert_eq!(project.results::<u32>("pipes/a.json --out state=out.bin --set add=0"), [1020, 2040, 3060]);
}

#[test]
fn faults_in_a_pipeline_are_named() {
    let project = project();
    let pass = r#"{ "shader": "scale.comp" }"#;
    let cases = [
        (r#""version": 2, "stages": []"#.to_owned(), "it has version 2, and this texelc reads version 1"),
        (r#""version": 1, "passes": [{ "shadre": "a" }]"#.into(), "unknown field `shadre`"),
        (r#""version": 1, "passes": [{ "shader": "absent.comp" }]"#.into(), "absent.comp: "),
        (r#""version": 1, "passes": [{ "repeat": 2 }]"#.into(), "a pass has no `shader`"),
        (
            r#""version": 1, "passes": [{ "shader": "scale.comp", "bind": { "dst": "a@1" } }]"#.into(),
            "a.json: `a` has no level 1",
        ),
        (r#""passes": [{ "shader": "scale.comp", "set": { "gain": 1, "gain": 2 } }]"#.into(), "duplicate key `gain`"),
        (
            r#""passes": [{ "shader": "scale.comp", "set": { "shift": 1 } }]"#.into(),
            "a.json: in scale.comp, `shift` wants 2",
        ),
        (
            r#""passes": [{ "shader": "scale.comp", "bind": { "dts": "a" } }]"#.into(),
            "a.json: scale.comp has no resource",
        ),
        (
            format!(r#""version": 1, "passes": [{{ "repeat": 4000000000, "passes": [{pass}] }}]"#),
            "more than 4194304 steps",
        ),
        (format!(r#""version": 1, "passes": [{pass}], "resources": {{ "dts": {{}} }}"#), "no pass binds `dts`"),
        (
            format!(r#""version": 1, "passes": [{pass}], "resources": {{ "dst": {{ "size": {{ "of": "dst" }} }} }}"#),
            "follows itself",
        ),
        (
            format!(r#""version": 1, "passes": [{pass}], "resources": {{ "dst": {{ "size": "big" }} }}"#),
            "expected a size",
        ),
    ];
    for (fields, message) in cases {
        project.write("a.json", format!("{{ {fields} }}"));
        let outcome = project.run("run a.json --in src=in.png --device cpu");
        assert!(outcome.status == 1 && outcome.stderr.contains(message), "{message}: {}", outcome.stderr);
    }
}

#[test]
fn json_as_scripts_write_it_means_the_same() {
    let project = project();
    let shader = "#version 460
        buffer Out { uint words[]; };
        void main() {
        #if ON && !OFF
            words[gl_WorkGroupID.x] += STEP;
        #endif
        }";
    project.write("add.comp", shader);
    let pipeline = r#"{
        "version": 1.0,
        "resources": { "Out": { "size": 8.0 } },
        "passes": [{ "shader": "add.comp", "define": { "ON": true, "OFF": false, "STEP": 3 }, "repeat": 2.0 }]
    }"#;
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(pipeline.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    project.write("A.JSON", utf16);
    assert_eq!(project.results::<u32>("A.JSON --out Out=out.bin --device cpu"), [6, 6]);
}

#[test]
fn text_that_is_not_json_is_quoted() {
    let project = project();
    let cases = [
        ("", "a.json: it is empty"),
        (r#"{ "passes": [{ "shader": "sca"#, "a.json: it is cut short"),
        ("{\n  // One pass.\n}", "line 2 column 3, where it has `// One pass.`; JSON has no comments"),
        ("{ \u{201c}passes\u{201d}: [] }", "where it has `\u{201c}passes"),
    ];
    for (text, message) in cases {
        project.write("a.json", text);
        project.assert_fails("run a.json", 1, message);
    }
}

#[test]
fn passes_share_a_shader_and_its_findings() {
    let project = project();
    let pass = r#"{ "shader": "step.comp" }"#;
    project.write("a.json", format!(r#"{{ "include": ["lib"], "passes": [{pass}, {pass}] }}"#));
    let outcome = project.run("run a.json --in In=words.bin --out Out=out.bin --check");
    let findings = outcome.stderr.matches("warning: out-of-range").count();
    let of_one_pass = project.run("run step.comp -I lib --in In=words.bin --check").stderr;
    assert!(findings > 0 && outcome.stderr == of_one_pass, "{}", outcome.stderr);
    assert_eq!(project.read("out.bin"), bytemuck::cast_slice::<u32, u8>(&[20, 40, 60]));
}
