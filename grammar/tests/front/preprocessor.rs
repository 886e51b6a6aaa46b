use texelc_grammar::{Options, Output, Source, Version};
use texelc_source::Stage;

use crate::{assert_findings, parse, resolver};

fn run(text: &str, options: Options<'_>, files: &[(&str, &str)]) -> Output<String> {
    texelc_grammar::preprocess(Source::new("main", text), options, &mut resolver(files))
}

/// The output's tokens on one line, without directives.
#[track_caller]
fn tokens(output: Output<String>) -> String {
    assert_findings(&output, &[]);
    output
        .value
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

#[track_caller]
fn assert_gives(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        for line_break in ["\n", "\r\n", "\r"] {
            assert_eq!(
                tokens(run(&text.replace('\n', line_break), Options::default(), &[])),
                *expected,
                "for {text:?}"
            );
        }
    }
}

#[test]
fn macros_expand_as_in_c() {
    assert_gives(&[
        ("#define A B\n#define B 1\nA", "1"),
        ("#define F(a, b) b a\nF((1, 2), F(3, 4))", "4 3 (1, 2)"),
        ("#define F (a)\n#define G() 1\nF G G\n() G", "(a) G 1 G"),
        ("#define F(a) [a]\nF() F(\n#if 0\n1\n#else\n2\n#endif\n)", "[] [2]"),
        ("#define F(a) a\n#define G F\nG(1) F(G)(2)", "1 F(2)"),
        ("#define A 1\n#define A  1\n#undef A\n#define A 2\nA", "2"),
        ("#define highp\n#define in out\nhighp in", "out"),
        ("#define N -1\n#define E\n-N +E+", "- -1 + +"),
    ]);
}

#[test]
fn a_macro_does_not_expand_within_itself() {
    assert_gives(&[
        ("#define A A B\n#define B A\nA B", "A A A B"),
        ("#define A A + 1\n#define F(x) x\nF(F(A))", "A + 1"),
        ("#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"),
    ]);
}

#[test]
fn pasting_and_quoting_take_arguments_unexpanded() {
    assert_gives(&[
        (
            "#define A 1\n#define AB 2\n#define P(a, b) a ## b\n#define Q(a, b) P(a, b)\nP(A, B) Q(A, u) P(x y, z w)",
            "2 1u x yz w",
        ),
        (
            "#define P(a, b, c) [a ## b ## c]\nP(>, >, =) P(, x, ) P(a, , c) P(, , ) P(image, 2D, Array)",
            "[>>=] [ x] [ac] [] [image2DArray]",
        ),
        ("#define A 1\n#define S(a) #a\nS(A  + \"b\")", r#""A + \"b\"""#),
    ]);
}

#[test]
fn line_continuations_work_anywhere() {
    assert_gives(&[
        ("#def\\\nine F\\\n(a) a \\\n +\\\n= 1\\\n\\\n2\nF(x)\n__LINE__", "x += 12 9"),
        ("a // b \\\n c\nd /\\\n* e *\\\n/ f", "a d f"),
        ("#define A /* a\n b */ 1\nA /*/ */ 2", "1 2"),
    ]);
}

#[test]
fn conditionals_pick_one_branch() {
    assert_gives(&[
        ("#if 0\na\n#elif 1\nb\n#elif 1 / 0\nc\n#else\nd\n#endif", "b"),
        ("#if 0\n#if 1\n#error don't\n#else\n@ \"\n#endif\n/*\n#endif\n*/\n  #  else\nb\n#endif", "b"),
        ("#define A\n#if defined A && !defined(B) && B == 0\na\n#endif\n#ifndef A\nb\n#endif", "a"),
        ("#if 1 + 2 * 3 == 7 && -8 / 2 >> 1 == ~1 && (010 | 0x1) % 5 == 4 && 3 - 2 - 1 == 0\na\n#endif", "a"),
        ("#if 0 && 1 / 0 || 1 || 1 % 0\na\n#endif", "a"),
        ("#define F(a) (a > 1)\n#if F(2)\na\n#endif\n#if F\nb\n#endif\n(1)", "a (1)"),
    ]);
}

#[test]
fn predefined_macros_follow_version_and_options() {
    let names = "__VERSION__ VULKAN GL_SPIRV GL_ES GL_core_profile GL_EXT_buffer_reference GL_COMPUTE_SHADER";
    let desktop =
        run(&format!("#version 450\n{names}"), Options { stage: Some(Stage::Compute), ..Options::default() }, &[]);
    assert_eq!(tokens(desktop), "450 100 GL_SPIRV GL_ES 1 1 1");
    let es = run(names, Options { opengl: true, version: Some(Version::es(310)), ..Options::default() }, &[]);
    assert_eq!(tokens(es), "310 VULKAN 100 1 GL_core_profile GL_EXT_buffer_reference GL_COMPUTE_SHADER");
}

#[test]
fn defines_of_the_options_stay_apart() {
    let defines = [("A", "1"), ("A", "2 // c \\"), ("F(x)", "x\n#error"), ("E", "")]
        .map(|(name, text)| (name.into(), text.into()));
    assert_eq!(tokens(run("A F(3) E", Options { defines: &defines, ..Options::default() }, &[])), "2 3 #error");
}

#[test]
fn line_directives_move_later_lines() {
    assert_gives(&[("#version 450\n#define N 10\n#line N + 1\n__LINE__\n#line 5 2\n\n__LINE__ __FILE__", "11 6 2")]);
    assert_findings(&parse("#version 450\n#line 70 \"other.glsl\"\n\nint 1;"), &["other.glsl:71 Syntax"]);
}

#[test]
fn a_file_is_a_number() {
    assert_gives(&[("__FILE__\n#line 1 \"named\"\n__FILE__\n#line 1 3\n__FILE__", "0 0 3")]);
}

#[test]
fn a_backslash_continues_a_comment_only_where_the_version_has_continuations() {
    let art = "// /\\\n a\n//__\\\nb c\nd";
    assert_gives(&[
        (&format!("#version 410\n{art}"), "a b c d"),
        (&format!("#version 420\n{art}"), "d"),
        (&format!("#version 310 es\n{art}"), "d"),
        (&format!("#version 330\n#extension GL_ARB_shading_language_420pack : enable\n{art}"), "d"),
        ("// A licence \\\n goes on.\n#version 450\na", "a"),
    ]);
}

#[test]
fn faults_that_editors_do_not_show_are_named_first() {
    let found = |text| run(text, Options::default(), &[]);
    assert_findings(&found("#define N \\ \n 3"), &["main:1 Macro: a space or a comment follows this backslash"]);
    assert_findings(&found("#\0v\0e\0r\0"), &["main:1 Character: this is a NUL character"]);
}

#[test]
fn guarded_files_are_read_once() {
    let files = [
        ("once", "#pragma once\na"),
        ("guard", "// c\n#ifndef G\n#define G\n#if 1\nb\n#endif\n#endif\n"),
        ("after", "#ifndef H\n#define H\n#endif\nc"),
        ("else", "#ifndef I\n#define I\n#else\nd\n#endif"),
        ("two", "#ifndef J\n#define J\n#endif\n#ifndef K\ne\n#endif"),
    ];
    let twice: String = files.iter().map(|(name, _)| format!("#include \"{name}\"\n#include <{name}>\n")).collect();
    let output = run(&format!("{twice}#undef G\n#include \"guard\""), Options::default(), &files);
    assert_eq!(output.sources.files().len(), 10);
    assert_eq!(tokens(output), "a b c c d e e b");
}

#[test]
fn text_output_keeps_directives_and_the_places_of_lines() {
    let files = [("a\\b", "\nint 1;")];
    for version in [450, 150] {
        let text = format!("// c\n#version {version}\n#pragma shader_stage(vertex)\n#include <a\\b>\n\n  int 2;");
        let output = run(&text, Options::default(), &files).value;
        assert!(output.starts_with(&format!("#version {version}\n\n#pragma shader_stage(vertex)\n")), "{output}");
        assert_findings(&parse(&output), &["a\\b:2 Syntax", "main:6 Syntax"]);
    }
}

#[test]
fn pragmas_and_the_version_reach_the_tree() {
    let ast = parse("#version 320 es\n#pragma use_vulkan_memory_model\n#pragma STDGL invariant(all)\n#pragma other @\n#pragma shader_stage(fragment)").value;
    assert_eq!((ast.version, ast.pragmas.shader_stage), (Version::es(320), Some(Stage::Fragment)));
    assert!(ast.pragmas.use_vulkan_memory_model && ast.pragmas.invariant_all && !ast.pragmas.use_storage_buffer);
}

#[test]
fn faults_are_reported_at_their_line() {
    for (text, expected) in [
        ("\n#endif", "main:2 Conditional"),
        ("\n#if 1\nint a;", "main:2 Conditional"),
        ("#if 1\n#else\n#elif 1\n#endif", "main:3 Conditional"),
        ("#if 1 / 0\n#endif", "main:1 Conditional"),
        ("#version 310 es\n#if A\n#endif", "main:2 Conditional"),
        ("#if\n#endif", "main:1 Directive"),
        ("#if (1\n#endif", "main:1 Directive"),
        ("#if 1.0\n#endif", "main:1 Directive"),
        ("#other", "main:1 Directive"),
        ("#extension all : enable", "main:1 Directive"),
        ("#define A 1\n#define A 2", "main:2 Macro"),
        ("#define GL_A", "main:1 Macro"),
        ("#define F(a, a)", "main:1 Macro"),
        ("#define F(a) a\nF(1, 2)", "main:2 Macro: the macro `F` takes 1 argument, but is given 2"),
        ("#define F(a) a\nF(1\n", "main:2 Macro"),
        ("#define A + ## -\nA", "main:2 Macro"),
        ("#define A a ##\nA", "main:2 Macro"),
        ("#error no  way", "main:1 ErrorDirective: #error no way"),
        ("\n#include \"gone\"\nint 1;", "main:2 Include: cannot include `gone`: no such file"),
        ("int a;\n#version 450", "main:2 VersionDirective"),
        ("#version 451", "main:1 VersionDirective"),
        ("#version 310", "main:1 VersionDirective"),
        ("#pragma shader_stage(geometry)", "main:1 Unsupported"),
        ("int a;\n/* b\n", "main:2 Character"),
        (r#"int a = "\q";"#, "main:1 Character: `\\q` starts no valid escape"),
        (r#"int a = "\xg";"#, "main:1 Character"),
        ("int\u{a0}a;", "main:1 Character: outside comments"),
    ] {
        assert_findings(&parse(text), &[expected]);
    }
}

#[test]
fn an_unknown_extension_is_an_error_only_if_required() {
    for (behaviour, is_error) in [("require", true), ("enable", false), ("warn", false), ("disable", false)] {
        let output = parse(&format!("#extension GL_other : {behaviour}"));
        assert_findings(&output, &["main:1 UnknownExtension"]);
        assert_eq!(output.has_errors(), is_error);
    }
}

#[test]
fn a_shader_that_includes_itself_is_told_so_once() {
    let text = "#version 450\n#include <main>";
    let output = run(text, Options::default(), &[("main", text)]);
    assert_eq!(
        output.diagnostics.iter().map(|found| &found.message).collect::<Vec<_>>(),
        ["this file includes itself"]
    );
}

#[test]
fn runaway_input_meets_a_limit() {
    let doubling: String = (0..40).map(|level| format!("#define A{level} A{0} A{0}\n", level + 1)).collect();
    let nest = |open: &str| format!("{}1{}", open.repeat(1000), ")".repeat(1000));
    for text in [
        format!("{doubling}#define A40\nA0"),
        format!("#define F(a) a\n{}", nest("F(")),
        format!("#if {}\n#endif", nest("-(1 + ")),
        format!("#define P(a) a ## a\n#define Q(a) P(a)\n{}x{}", "Q(".repeat(40), ")".repeat(40)),
        "#include <self>".into(),
    ] {
        let output = run(&text, Options::default(), &[("self", "#include <self>")]);
        assert_eq!(output.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), [texelc_source::Code::Limit]);
    }
}
