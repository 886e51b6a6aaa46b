//! The shaders in `tests/cases/`. Each states its own outcome in comments:
//!
//! - `expect: accept`, or `expect: reject LINE`;
//! - `flags: --target-env=ENV`;
//! - `spirv: PATTERN` and `no-spirv: PATTERN`, for what the disassembly must and must not match.

use std::fs;
use std::path::Path;

use regex::Regex;
use texelc::{Environment, Options};
use texelc_tests::spirv::Spirv;

fn comments<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
}

fn check(name: &str, text: &str, optimise: bool) -> Result<(), String> {
    let environment = match comments(text, "flags").next() {
        Some("--target-env=vulkan1.0") => Environment::Vulkan1_0,
        Some("--target-env=vulkan1.2") => Environment::Vulkan1_2,
        Some("--target-env=opengl") => Environment::OpenGl4_5,
        other => return Err(format!("unknown flags: {other:?}")),
    };
    let expected = comments(text, "expect").next().ok_or("no `expect:` line")?;
    match Spirv::try_compile(name, text, &Options { environment, optimise, ..Options::default() }) {
        Ok(spirv) if expected == "accept" => check_patterns(text, &spirv),
        Ok(_) => Err("accepted".into()),
        Err(found) => {
            let mut lines = found.iter().filter(|it| it.is_error()).map(|it| found.location(it.span).line);
            if lines.any(|line| expected == format!("reject {line}")) { Ok(()) } else { Err(found.to_string()) }
        }
    }
}

fn check_patterns(text: &str, spirv: &Spirv) -> Result<(), String> {
    for (key, wanted) in [("spirv", true), ("no-spirv", false)] {
        for pattern in comments(text, key) {
            // The patterns speak of numbered ids, and our disassembly names some.
            if Regex::new(&pattern.replace(r"%\d+", r"%\w+")).unwrap().is_match(&spirv.text) != wanted {
                return Err(format!("`{key}: {pattern}` does not hold for\n{}", spirv.text));
            }
        }
    }
    Ok(())
}

fn check_all(optimise: bool) {
    let (mut count, mut failures) = (0, Vec::new());
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap() {
        let path = entry.unwrap().path();
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        failures.extend(check(name, &text, optimise).err().map(|fault| format!("{name}: {fault}")));
        count += 1;
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_case_has_its_outcome() {
    check_all(false);
}

#[test]
fn every_case_has_its_outcome_when_optimised() {
    check_all(true);
}
