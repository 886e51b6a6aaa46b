//! Every builtin that a compute shader has, on every device, against values that are written out.
//!
//! Each file here is a shader of four invocations, in which `id` is the invocation and `one` is a 1 that nothing can
//! fold. A line may end in a case: an expression, `=>` (or `~>`, for nearly), and its components. Where invocations
//! differ, `|` parts their values. Both lists repeat their last entry. A paragraph after `// T: float vec3` runs once
//! for each of those types as `T`, and there `$2` is a `T` of twos.

use regex::Regex;
use texelc::grammar::ExtensionSet;
use texelc::{Stage, Version};
use texelc_runtime::{Format, ImageInfo};
use texelc_stdlib::{Builtin, Dialect, Environment};
use texelc_tests::run::Run;

use crate::shapes::{named, small};

const MATH: &str = include_str!("math.txt");
const BITS: &str = include_str!("bits.txt");
const MEMORY: &str = include_str!("memory.txt");
const COUNTERS: &str = include_str!("counters.txt");
const TEXTURES: &str = include_str!("textures.txt");
const SUBGROUPS: &str = include_str!("subgroups.txt");

const EXTENSIONS: &str = "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
const PRELUDE: &str = "
    layout(local_size_x = 2, local_size_y = 2) in;
    layout(binding = 0) buffer Out { dvec4 results[][4]; };
    layout(binding = 9) readonly buffer Ones { int ones[4]; };
    int id = int(gl_LocalInvocationIndex), one = ones[id];
    #define PAD(S, V2, V3, V4) dvec4 pad(S x) { return dvec4(x); } dvec4 pad(V2 v) { return dvec4(v.xyyy); } \
        dvec4 pad(V3 v) { return dvec4(v.xyzz); } dvec4 pad(V4 v) { return dvec4(v); }
    PAD(double, dvec2, dvec3, dvec4) PAD(bool, bvec2, bvec3, bvec4)\n";

struct Case {
    line: String,
    /// For each invocation.
    expected: [[f64; 4]; 4],
    /// Relative, or absolute for numbers below 1.
    tolerance: f64,
}

fn check(file: &str, bind: impl FnOnce(Run) -> Run) {
    let (extensions, rest): (Vec<&str>, Vec<&str>) = file.lines().partition(|line| line.starts_with("#extension"));
    let (mut text, mut cases) = (format!("{EXTENSIONS}{}{PRELUDE}", extensions.join("\n")), Vec::new());
    for line in instantiate(&rest) {
        let Some((code, values)) = line.split_once("=>").or(line.split_once("~>")) else {
            text += &format!("{line}\n");
            continue;
        };
        let (statements, expression) = code.split_at(code.rfind(';').map_or(0, |end| end + 1));
        text += &format!("{{ {statements} results[{}][id] = pad({expression}); }}\n", cases.len());
        let expected = four(values, '|').map(|components| four(components, ',').map(number));
        let precision = if line.contains("f16") || line.contains("float16") { 1e-2 } else { 1e-3 };
        cases.push(Case { expected, tolerance: if line.contains("~>") { precision } else { 0.0 }, line });
    }

    let run = bind(Run::new(text)).buffer("Ones", &[1; 4]).buffer("Out", &vec![[[0f64; 4]; 4]; cases.len()]);
    let mut faults = Vec::new();
    for (target, outputs) in run.everywhere() {
        for (case, actual) in cases.iter().zip(outputs.get::<[[f64; 4]; 4]>("Out")) {
            let is_near = |(actual, expected): (&f64, &f64)| {
                (actual - expected).abs() <= case.tolerance * expected.abs().max(1.0)
            };
            if !actual.as_flattened().iter().zip(case.expected.as_flattened()).all(is_near) {
                faults.push(format!("{}, but on {target} it is {actual:?}", case.line));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// The lines, with each generic paragraph once for each of its types.
fn instantiate(lines: &[&str]) -> Vec<String> {
    let (name, splat) = (Regex::new(r"\bT(\b|_)").unwrap(), Regex::new(r"\$(-?[\w.]+)").unwrap());
    let mut result = Vec::new();
    for paragraph in lines.chunk_by(|_, next| !(next.is_empty() || *next == "}" || next.contains("// T:"))) {
        let Some((_, types)) = paragraph[0].split_once("// T:") else {
            result.extend(paragraph.iter().map(|line| line.to_string()));
            continue;
        };
        for ty in types.split_whitespace() {
            let typed = |line: &&str| {
                let line = name.replace_all(&splat.replace_all(line, "T($1 * one)"), format!("{ty}$1")).into_owned();
                format!("/* {ty} */ {line}")
            };
            result.extend(["{".into()].into_iter().chain(paragraph[1..].iter().map(typed)).chain(["}".into()]));
        }
    }
    result
}

fn four(list: &str, separator: char) -> [&str; 4] {
    let entries: Vec<&str> = list.split(separator).map(str::trim).collect();
    std::array::from_fn(|index| entries[index.min(entries.len() - 1)])
}

fn number(text: &str) -> f64 {
    match text.contains("0x") {
        true => i64::from_str_radix(&text.replace("0x", ""), 16).unwrap() as f64,
        false => text.parse().unwrap(),
    }
}

fn with_cells_and_image(run: Run) -> Run {
    run.buffer("Cells", &[0u8; 48]).image::<u8>("image", ImageInfo::d2(Format::R32i, 4, 2), &[])
}

fn with_samples(run: Run) -> Run {
    run.image::<u8>("several", small(named("2DMS"), Format::Rgba8, 2), &[])
}

#[test]
fn math() {
    check(MATH, |run| run);
}

#[test]
fn bits() {
    check(BITS, |run| run);
}

#[test]
fn memory() {
    check(MEMORY, |run| with_samples(with_cells_and_image(run)));
}

#[test]
fn counters() {
    check(COUNTERS, |run| run.buffer("counter", &[5u32]));
}

#[test]
fn textures() {
    let texels: Vec<f32> = (0..16u8).chain(100..104).chain([200]).map(f32::from).collect();
    let info = ImageInfo { levels: 3, ..ImageInfo::d2(Format::R32f, 4, 4) };
    check(TEXTURES, |run| with_samples(run).image("t", info, &texels));
}

#[test]
fn subgroups() {
    check(SUBGROUPS, with_cells_and_image);
}

#[test]
fn none_is_left_out() {
    let (version, extensions) = (Version::desktop(460), ExtensionSet::ALL);
    let compute = Environment { version, extensions, stage: Stage::Compute, dialect: Dialect::Either };
    let is_runnable = |builtin: &Builtin| match builtin {
        Builtin::Function(overloads) => overloads.iter().any(|overload| compute.has(overload.requirements)),
        Builtin::Variable(variables) => variables.iter().any(|variable| compute.has(variable.requirements)),
        Builtin::Type(..) | Builtin::Constant(..) => false,
    };
    let all = [MATH, BITS, MEMORY, COUNTERS, TEXTURES, SUBGROUPS].concat();
    let words: Vec<&str> = all.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let missing = texelc_stdlib::all().filter(|(name, builtin)| is_runnable(builtin) && !words.contains(name));
    // What it prints is tested through the command line.
    assert_eq!(missing.map(|(name, _)| name).collect::<Vec<_>>(), ["debugPrintfEXT"]);
}
