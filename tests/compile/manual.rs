//! The manual's tables, made from their sources. `UPDATE_EXPECT=1` writes them afresh.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use texelc::grammar::Extension;
use texelc::ir::{Format, Space};
use texelc::{Version, limits};
use texelc_stdlib::{Builtin, Requirement, Requirements};

const MARKER: &str = "<!-- tests/compile/manual.rs writes the rest of this page. -->\n";

fn assert_fresh(page: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let (introduction, _) = text.split_once(MARKER).expect("the page has the marker");
    expect_test::expect_file![path].assert_eq(&format!("{introduction}{MARKER}{generated}"));
}

fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("\n| {} |\n{}|\n{rows}", headings.join(" | "), "|---".repeat(N))
}

fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn code(text: impl Display) -> String {
    format!("`{text}`")
}

#[test]
fn formats() {
    let yes = |holds| if holds { "yes" } else { "" }.to_owned();
    let row = |format: &Format| {
        let info = format.info();
        [
            code(info.name),
            code(format_args!("{}image*", format.texel().prefix())),
            join(info.bits, " "),
            format!("{:?}", info.encoding),
            yes(format.supports_atomics()),
            yes(info.es),
            format!("{:?}", info.capability),
            info.opencl.map(|it| format!("`{}` `{}`", it.order, it.data_type)).unwrap_or_default(),
        ]
    };
    let headings = ["Format", "Types", "Bits", "Encoding", "Atomics", "In ES", "SPIR-V capability", "OpenCL image"];
    assert_fresh("formats.md", &table(headings, Format::ALL.iter().map(row)));
}

#[test]
fn extensions() {
    let row = |&extension: &Extension| {
        [code(extension), join(extension.with_implied().iter().filter(|&it| it != extension).map(code), " ")]
    };
    assert_fresh("extensions.md", &table(["Extension", "Also turns on"], Extension::ALL.iter().map(row)));
}

fn describe(requirement: &Requirement) -> String {
    match *requirement {
        Requirement::Language { desktop, es, extensions } => {
            let versions = [Version::desktop(desktop), Version::es(es)].into_iter();
            let versions = versions.filter(|it| it.number != Version::NEVER).map(|it| it.to_string());
            join(versions.chain(extensions.iter().map(code)), " or ")
        }
        Requirement::Stage(stages) => format!("a {} shader", join(stages.iter().map(|stage| stage.name()), " or ")),
        Requirement::Dialect(dialect) => dialect.to_string(),
    }
}

/// Orders overloads by how much they ask of a shader. An extension weighs more than a version.
fn burden(requirements: Requirements) -> (usize, usize) {
    let is_extension = |it: &&Requirement| matches!(it, Requirement::Language { desktop: Version::NEVER, .. });
    (requirements.list().iter().filter(is_extension).count(), requirements.list().len())
}

#[test]
fn builtins() {
    let mut sections = BTreeMap::<&str, BTreeMap<String, Vec<&str>>>::new();
    for (name, builtin) in texelc_stdlib::all() {
        let mut add = |section, requirements: Requirements| {
            let needs = join(requirements.list().iter().map(describe), "; ");
            sections.entry(section).or_default().entry(needs).or_default().push(name);
        };
        match *builtin {
            Builtin::Function(overloads) => {
                add("Functions", overloads.iter().map(|it| it.requirements).min_by_key(|&it| burden(it)).unwrap());
            }
            Builtin::Variable(variants) => variants
                .iter()
                .for_each(|it| add(if it.space == Space::Input { "Inputs" } else { "Outputs" }, it.requirements)),
            Builtin::Constant(_, requirements) => add("Constants", requirements),
            Builtin::Type(_, requirements) => add("Types", requirements),
        }
    }
    let row = |(needs, mut names): (String, Vec<&str>)| {
        names.sort_unstable();
        [needs, join(names.iter().map(code), " ")]
    };
    let section = |(title, rows): (_, BTreeMap<_, _>)| {
        format!("\n## {title}\n{}", table(["Needs", "Names"], rows.into_iter().map(row)))
    };
    assert_fresh("builtins.md", &sections.into_iter().map(section).collect::<String>());
}

#[test]
fn limits() {
    let with_commas =
        |number: u64| join(number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy), ",");
    let section = |area: &[limits::Limit]| {
        let rows = area.iter().map(|limit| [limit.what.trim().to_owned(), with_commas(limit.most)]);
        format!("\n## {}\n{}", area[0].area, table(["What", "At most"], rows))
    };
    assert_fresh("limits.md", &limits::ALL.chunk_by(|a, b| a.area == b.area).map(section).collect::<String>());
}
