//! File tests. Each line of a shader in `shaders/` gets exactly the diagnostics that its comment names, as in
//! `x = y; // error: TypeMismatch`. A file is for Vulkan unless `opengl` is in its name.

use std::fs;
use std::path::Path;

use texelc_check::{Dialect, Options};
use texelc_grammar::{IncludeRequest, Source};
use texelc_source::Stage;

/// Each diagnostic as a line number and the words that a comment has for it.
fn diagnose(name: &str, text: &str) -> Vec<(u32, String)> {
    let stage = name.rsplit('.').next().and_then(Stage::from_name).expect("the name gives the stage");
    let mut no_includes = |_: IncludeRequest| Err("no includes".into());
    let parsed = texelc_grammar::parse(Source::new(name, text), Default::default(), &mut no_includes);
    assert_eq!(parsed.diagnostics, [], "{name} does not parse");
    let dialect = if name.contains("opengl") { Dialect::OpenGl } else { Dialect::Vulkan };
    let (module, diagnostics) = texelc_check::check(&parsed.value, &Options::new(stage, dialect));
    assert_eq!(module.is_none(), diagnostics.iter().any(|diagnostic| diagnostic.is_error()));
    if let Some(Err(fault)) = module.as_ref().map(texelc_ir::verify) {
        panic!("{name}: {fault}");
    }
    let describe = |it: &texelc_source::Diagnostic| {
        let severity = if it.is_error() { "error" } else { "warning" };
        (parsed.sources.line(it.span.start).unwrap().number, format!("{severity}: {:?}", it.code))
    };
    let mut found: Vec<_> = diagnostics.iter().map(describe).collect();
    found.sort();
    found
}

#[test]
fn every_line_gets_the_diagnostics_that_it_names() {
    let mut faults = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shaders")).unwrap() {
        let path = entry.unwrap().path();
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let comments = (1..).zip(text.lines()).flat_map(|(number, line)| line.split("// ").map(move |it| (number, it)));
        let is_expectation = |comment: &str| comment.starts_with("error: ") || comment.starts_with("warning: ");
        let expected: Vec<_> =
            comments.filter(|it| is_expectation(it.1)).map(|(at, it)| (at, it.trim().to_owned())).collect();
        let found = diagnose(name, &text);
        faults
            .extend(expected.iter().filter(|it| !found.contains(it)).map(|(at, it)| format!("{name}:{at} lacks {it}")));
        faults.extend(found.iter().filter(|it| !expected.contains(it)).map(|(at, it)| format!("{name}:{at} has {it}")));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
