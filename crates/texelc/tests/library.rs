//! The library's own behaviour. The examples in `docs/library.md` run as documentation tests.

use std::fs;

use texelc::{Code, Diagnostics, Includes, Options, Shader, Source};

fn errors(text: &str, options: &Options) -> Diagnostics {
    Shader::new(Source::new("a.comp", text), options).expect_err("the shader is wrong")
}

fn headings(diagnostics: &Diagnostics) -> Vec<(u32, Code)> {
    diagnostics.iter().map(|diagnostic| (diagnostics.location(diagnostic.span).line, diagnostic.code)).collect()
}

#[test]
fn what_precedes_a_syntax_error_is_still_checked() {
    let text = "#version 450\nvoid later();\nvoid f() { later(); missing; }\nint 1;\nvoid later() {}\nvoid main() {}";
    assert_eq!(headings(&errors(text, &Options::default())), [(3, Code::UnknownName), (4, Code::Syntax)]);
}

#[test]
fn no_file_is_read_unless_the_options_allow_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = format!("#version 450\n#include <{}>\nvoid main() {{}}", file.path().display());
    assert_eq!(headings(&errors(&text, &Options::default())), [(2, Code::Include)]);
    let options = Options { includes: Includes::Folders(Vec::new()), ..Options::default() };
    let shader = Shader::new(Source::new("a.comp", text), &options).unwrap();
    assert_eq!(shader.warnings.files().collect::<Vec<_>>(), ["a.comp", file.path().to_str().unwrap()]);
}

#[test]
fn excerpts_follow_includes_and_line_directives() {
    let includes =
        Includes::callback(|request| Ok(Source::new(request.path, "#line 20 \"b.in\"\n\t/* é */ #define A 2")));
    let found = errors("#version 450\n#define A 1\n#include \"b.h\"", &Options { includes, ..Options::default() });
    let expected = "\
b.in:20:18: error: the macro `A` is defined again, differently [T0112]
   ┌─ b.in:20:18
   │
20 │     /* é */ #define A 2
   │                     ^
   │
   ┌─ a.comp:2:9
   │
 2 │ #define A 1
   │         - first defined here
   │
   = help: `#undef` it first

";
    assert_eq!(found.to_string(), expected);
    assert!(found.render(true).starts_with("\x1b["));
}

#[test]
fn no_name_or_source_can_steer_a_terminal_or_forge_a_line() {
    let source = Source::new("a\nb.comp:1:1: error\x1b[2J.comp", "#version 450\n#error \"\x1b[2J\u{9b}\" /* \x07 */");
    let found = Shader::new(source, &Options::default()).unwrap_err();
    let text = found.to_string();
    assert!(!text.contains(|c: char| c.is_control() && c != '\n') && !text.contains("\nb.comp"), "{text:?}");
    assert!(!found.render(true).contains("\x1b[2J"));
    assert!(found.to_json_lines().contains(r#""file":"a\nb.comp:1:1: error\u001b[2J.comp""#));
}

#[test]
fn odd_file_names_survive_preprocessing() {
    let name = r#"C:\new "dir"\*/é??/.glsl"#;
    let includes = Includes::callback(move |_| Ok(Source::new(name, "void main() { missing; }")));
    let source = Source::new("a.comp", "#version 450\n#include <b>");
    let text = texelc::preprocess(source, &Options { includes, ..Options::default() }).unwrap().output;
    let found = errors(&text, &Options::default());
    assert_eq!(found.location(found.iter().next().unwrap().span).file, name);
}

#[test]
fn any_line_number_can_be_shown() {
    for number in [0, i32::MAX] {
        let found = errors(&format!("#version 450\n#line {number}\nint a; int a;"), &Options::default());
        assert!(found.to_string().starts_with(&format!("a.comp:{number}:12: error")), "{found}");
    }
}

#[test]
fn a_very_long_line_is_not_quoted() {
    let found = errors(&format!("#version 450\n{}$", " ".repeat(100_000)), &Options::default());
    assert_eq!(found.to_string().trim_end(), "a.comp:2:100001: error: `$` is not a character of GLSL [T0101]");
}

#[test]
fn a_folder_reports_every_shader_that_fails() {
    let (folder, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for (name, text) in [("a.comp", "#error one"), ("b.glsl", "#error unused"), ("c.geom", "")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    match texelc::build::compile_folder(&folder, &out, &Options::default()) {
        Err(texelc::build::Error::Compile(failures)) => {
            assert_eq!(
                failures.iter().flat_map(headings).collect::<Vec<_>>(),
                [(1, Code::ErrorDirective), (1, Code::Unsupported)]
            );
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn threads_share_options_and_agree() {
    let options = Options { optimise: true, ..Options::default() }.define("SIZE", "8");
    let text = "#version 450\nlayout(binding = 0) buffer B { float a[SIZE]; };\nvoid main() { a[0] = sin(a[1]); }";
    let compile = || texelc::compile_spirv(Source::new("a.comp", text), &options).unwrap().output;
    assert_eq!(std::thread::scope(|scope| scope.spawn(compile).join().unwrap()), compile());
}

#[test]
fn one_shader_serves_both_back_ends_once_its_constants_are_fixed() {
    let text = "#version 450\nlayout(constant_id = 0) const int N = 2;\nlayout(binding = 0) buffer B { int a; };\nvoid main() { a = N; }";
    let (source, options) = (Source::new("a.comp", text), Options::default());
    assert_eq!(headings(&Shader::new(source.clone(), &options).unwrap().opencl().unwrap_err()), [(4, Code::Target)]);

    let mut shader = Shader::for_opencl(source, &options).unwrap();
    let (program, words) = (shader.opencl().unwrap().source, shader.spirv().unwrap());
    assert_eq!((shader.opencl().unwrap().source, shader.spirv().unwrap()), (program, words));
}
