//! Files as people save and name them, and outputs when writing goes wrong.

use std::os::unix::fs::symlink;

use crate::Project;
use crate::compile::{EMPTY, FILL, WRONG};

#[test]
fn files_as_people_save_them_give_the_same_module() {
    let project = Project::new(&[("a.comp", FILL), ("includer.comp", "#include \"a.comp\"")]);
    let expected = project.output("a.comp -o -");
    let marked = format!("\u{feff}{FILL}");
    for bytes in [
        marked.replace('\n', "\r\n").into_bytes(),
        FILL.replace('\n', "\r").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [b"/* caf\xe9*/ // \xe9\n", FILL.as_bytes()].concat(),
        format!("/*\n * © 2024\n */\n\n// ぼかし\n{}", FILL.trim_end()).into_bytes(),
        // In Shift JIS the second byte of this character is that of a backslash.
        [b"// \x94\x5c\n", FILL.as_bytes()].concat(),
        // The same character after one whose last byte joins its first in valid UTF-8.
        [b"// \x89\xc2\x94\x5c\n", FILL.as_bytes()].concat(),
        FILL.replace("main", "ma\\\r\nin").replace("#version ", "#version \\\n").into_bytes(),
    ] {
        project.write("a.comp", bytes);
        assert_eq!(project.output("a.comp -o -"), expected);
        assert_eq!(project.output("includer.comp -o -"), expected);
    }
}

#[test]
fn names_may_have_spaces_accents_and_capitals() {
    let includer = "#include \"été 1.glsl\"";
    let project =
        Project::new(&[("a.comp", FILL), ("mes flous/été 1.glsl", FILL), ("mes flous/É.COMP.GLSL", includer)]);
    assert_eq!(project.shell("texelc mes*/É* -o -").stdout, project.output("a.comp -o -"));
    project.write("B.COMP", FILL);
    project.output("-c B.COMP");
    assert_eq!(project.read("B.COMP.spv"), project.output("a.comp -o -"));
    project.output("B.COMP -o B.CL");
    assert!(project.text("B.CL").contains("kernel"));
}

#[test]
fn a_name_cannot_add_to_a_dependency_rule() {
    let project = Project::new(&[r"a:b\ c.comp", "d;e.comp", "f\ng.comp", "h!=i.comp"].map(|name| (name, EMPTY)));
    assert_eq!(project.shell("texelc -M -MT x a*").stdout, b"x: a\\:b\\\\\\ c.comp\n");
    for name in ["d*", "f*", "h*"] {
        assert!(project.shell(&format!("texelc -MD {name} -o x")).stderr.contains("a Make rule cannot name"));
        assert_eq!(project.shell(&format!("texelc {name} -o x")).status, 0);
    }
}

#[test]
fn a_failure_leaves_older_outputs_whole_and_other_inputs_compiled() {
    let project = Project::new(&[("a.comp", WRONG), ("a.comp.spv", "old"), ("b.comp", EMPTY), ("c.comp", "#error c")]);
    let outcome = project.run("-c -MD c.comp b.comp gone.comp a.comp");
    let headings: Vec<&str> = outcome.stderr.lines().filter_map(|line| Some(line.split_once(": error")?.0)).collect();
    assert_eq!((outcome.status, headings), (1, vec!["c.comp:1:1", "texelc", "a.comp:3:5"]));
    project.assert_fails("b.comp --reflect a.comp.spv -o gone/b.spv", 1, "cannot write `gone/b.spv`");
    assert_eq!(project.text("a.comp.spv"), "old");
    assert_eq!(project.files(), ["a.comp", "a.comp.spv", "b.comp", "b.comp.spv", "b.comp.spv.d", "c.comp"]);
}

/// A shader whose module fills more than a pipe.
fn long_shader() -> String {
    format!("#version 450\nint n;\nvoid main() {{ {} }}", "n++;".repeat(5000))
}

#[test]
fn a_full_disk_or_a_kill_leaves_an_older_output_whole() {
    let project = Project::new(&[("a.comp", &long_shader()), ("real", "old")]);
    symlink("real", project.path("link")).unwrap();
    for output in ["real", "link"] {
        // A write past this limit fails if the signal is ignored, and else kills the writer.
        let full = project.shell(&format!("trap '' XFSZ; ulimit -f 8; texelc a.comp -o {output}"));
        assert!(full.status == 1 && full.stderr.contains(&format!("cannot write `{output}`")), "{}", full.stderr);
        assert!(project.shell(&format!("ulimit -c 0; ulimit -f 8; texelc a.comp -o {output}")).status > 128);
        assert_eq!(project.text("real"), "old");
    }
}

#[test]
fn a_closed_pipe_is_no_crash() {
    let project = Project::new(&[("a.comp", &long_shader())]);
    assert_eq!(project.shell("(texelc a.comp -o -; echo $? >&2) | true").stderr, "0\n");
}

#[test]
fn an_included_file_is_not_written_over() {
    let project = Project::new(&[("a.comp", "#include \"b.glsl\""), ("b.glsl", EMPTY)]);
    project.assert_fails("-E a.comp -o ./b.glsl", 1, "which the shader includes");
    assert_eq!(project.text("b.glsl"), EMPTY);
}

#[test]
fn links_and_devices_are_written_through() {
    let project = Project::new(&[("a.comp", EMPTY), ("real", "old")]);
    symlink("real", project.path("link")).unwrap();
    let permissions = project.path("real").metadata().unwrap().permissions();
    project.output("a.comp -o link");
    assert!(project.path("link").is_symlink());
    assert_eq!(project.read("real"), project.output("a.comp -o /dev/stdout"));
    project.output("a.comp -o new");
    assert_eq!(project.path("new").metadata().unwrap().permissions(), permissions);
}

#[test]
fn a_log_behind_a_standard_stream_keeps_what_others_write() {
    let project = Project::new(&[("a.comp", "middle")]);
    project.shell("(echo head; texelc -E a.comp -o /dev/stdout; echo tail) > log");
    project.shell("texelc -E a.comp -o /dev/stderr 2>> log");
    assert_eq!(project.text("log"), "head\nmiddle\ntail\nmiddle\n");
}

#[test]
fn a_protected_output_is_replaced_only_by_those_who_may_write_it() {
    let project = Project::new(&[("a.comp", EMPTY), ("a.spv", "old")]);
    // The superuser may write any file.
    let may_write = project.shell("chmod a-w a.spv; test -w a.spv").status == 0;
    assert_eq!(project.run("a.comp -o a.spv").status == 0, may_write);
    assert_eq!(project.read("a.spv") != b"old", may_write);
}

#[test]
fn a_flood_is_refused_within_a_gibibyte() {
    let project = Project::new(&[]);
    let outcome = project.shell("ulimit -v 1048576; yes | texelc -fshader-stage=comp -");
    assert!(outcome.status == 1 && outcome.stderr.contains("larger than the limit"), "{}", outcome.stderr);
}
