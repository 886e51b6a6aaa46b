use texelc_grammar::Extension;
use texelc_grammar::ast::{DeclKind, StmtKind};

use crate::outline::Outline;
use crate::{assert_findings, parse};

#[track_caller]
fn outline(text: &str) -> String {
    let output = parse(&format!("#version 460\n{text}"));
    assert_findings(&output, &[]);
    Outline(&output.value).unit()
}

#[track_caller]
fn assert_bodies(prologue: &str, cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        assert_eq!(outline(&format!("{prologue}\nvoid f() {{ {body} }}")), format!("void f(){{{expected}}}"));
    }
}

#[test]
fn operators_group_by_precedence() {
    assert_bodies(
        "",
        &[
            (
                "a || b ^^ c && d | e ^ f & g == h < i << j + k * l;",
                "(a || (b ^^ (c && (d | (e ^ (f & (g == (h < (i << (j + (k * l)))))))))));",
            ),
            (
                "a * b + c << d < e == f & g ^ h | i && j ^^ k || l;",
                "(((((((((((a * b) + c) << d) < e) == f) & g) ^ h) | i) && j) ^^ k) || l);",
            ),
            ("a - b - c / d % e;", "((a - b) - ((c / d) % e));"),
            ("a = b += c ? d, e : f ? g : h = i;", "(a = (b += (c ? (d, e) : (f ? g : (h = i)))));"),
            ("a || b ? c + d : e * (f + g), h, i;", "((((a || b) ? (c + d) : (e * (f + g))), h), i);"),
            ("-a++ * !~b.c - --d;", "((Negate<PostIncrement<a>> * Not<Complement<b.c>>) - PreDecrement<d>);"),
            ("a + f(b * c, d[e - g]) * h;", "(a + (f((b * c), Index<d, (e - g)>) * h));"),
        ],
    );
}

#[test]
fn brackets_after_a_name_make_a_type_or_an_element() {
    assert_bodies(
        "",
        &[
            ("a[2][b[3]] c[4];", "Var<a[2][Index<b, 3>] c[4]>"),
            ("a[2][b[3]] = c;", "(Index<Index<a, 2>, Index<b, 3>> = c);"),
            ("a[][2](b[1](c), d)[0].e[1].length();", "Length<Index<Index<a[][2](b[1](c), d), 0>.e, 1>>;"),
            ("f(void); a.length;", "f(); a.length;"),
        ],
    );
}

#[test]
fn statements() {
    assert_bodies(
        "#extension GL_EXT_demote_to_helper_invocation : enable",
        &[
            ("if (a) if (b) c; else d;", "If<a|If<b|c;|d;>|>"),
            ("if (a) while (b) if (c); else break; else {}", "If<a|While<b|If<c|Empty|Break>>|{}>"),
            (
                "for (;;) continue; for (int i = 0, j; bool k = i; i++) {}",
                "For<Empty|||Continue> For<Var<int i = 0, j>|Var<bool k = i>|PostIncrement<i>|{}>",
            ),
            ("[[unroll, length(4)]] [[x]] do discard; while (true);", "@unroll() @length(4) @x() Do<Discard|true>"),
            (
                "switch (a) { case b ? 1 : 2: default: demote; return; }",
                "Switch<a|{Case<(b ? 1 : 2)> Default Demote Return<>}>",
            ),
        ],
    );
}

#[test]
fn declarations() {
    for (text, expected) in [
        (
            "layout(shared, set = 1 + 1) readonly buffer B { int a, b[]; } c[2];",
            "Block<@shared() @set((1 + 1)) readonly buffer B{Var<int a, b[]>}c[2]>",
        ),
        ("layout(x = 1) in; invariant a, b;;", "Qualify<@x(1) in > Qualify<invariant a, b>"),
        (
            "const struct S { struct { int a; } b; int c; }[1] d = { { {}, 1, }, 2 };",
            "Var<const struct S{Var<struct {Var<int a>} b> Var<int c>}[1] d = {{{}, 1}, 2}>",
        ),
        ("precision highp float; struct S { int a; };", "Precision<highp float> Var<struct S{Var<int a>} >"),
        (
            "lowp int[2] f(const in int, out S[1] b[2]); void g(void) {}",
            "lowp int[2] f(const in int , out S[1] b[2]) void g(){}",
        ),
    ] {
        assert_eq!(outline(text), expected);
    }
}

#[test]
fn literals() {
    assert_bodies(
        "",
        &[
            (
                "f(0, 017, 0xE+1, 4294967295, 7U, 0xffffffffffUL, 3l, 4s, 5us);",
                "f(0, 15, (14 + 1), 4294967295, 7:Uint, 1099511627775:Uint64, 3:Int64, 4:Int16, 5:Uint16);",
            ),
            (
                "f(1., .5, 09.5, 1e2, 2.5E-1f, 1.e+1LF, 0.5hf, 1.0.xx);",
                "f(1:Float, 0.5:Float, 9.5:Float, 100:Float, 0.25:Float, 10:Double, 0.5:Float16, 1:Float.xx);",
            ),
            (r#"f("a\"\\\n\x41\101é // b");"#, r#"f("a\"\\\nAAé // b");"#),
        ],
    );
    for bad in ["4294967296", "65536us", "18446744073709551616ul", "08", "0x", "1f", "1.0q", "1e", "1lu", "1.0_f"] {
        assert_findings(&parse(&format!("int a = {bad};")), &["main:1 Literal"]);
    }
}

#[test]
fn keywords_depend_on_version_and_extensions() {
    assert_findings(&parse("#version 330\nint sample, buffer, precise, readonly, demote, devicecoherent;"), &[]);
    assert_findings(
        &parse("#version 400\nint sample;"),
        &["main:2 Syntax: expected a name, `;` or `[`, found the keyword"],
    );
    assert_findings(&parse("#version 450\nint filter;"), &["main:2 Reserved"]);
    let switched =
        "int nonuniformEXT;\n#extension GL_EXT_nonuniform_qualifier : enable\nnonuniformEXT int a = nonuniformEXT(b);
        #extension all : disable\nint c = nonuniformEXT;";
    assert_eq!(
        outline(switched),
        "Var<int nonuniformEXT> Var<nonuniformEXT int a = NonUniform<b>> Var<int c = nonuniformEXT>"
    );

    let output = parse("#version 460\nuniform devicecoherent image2D a;");
    assert_eq!(
        output.diagnostics[0].help.as_deref(),
        Some("`devicecoherent` needs `#extension GL_KHR_memory_scope_semantics : require`")
    );
}

#[test]
fn an_item_has_the_extensions_at_its_last_token() {
    let ast =
        parse("int a;\n#extension GL_KHR_shader_subgroup_vote : warn\nvoid f() {}\n#extension all : disable\nint b;")
            .value;
    let has_basic = ast.items.iter().map(|item| item.extensions.contains(Extension::KhrShaderSubgroupBasic));
    assert_eq!(has_basic.collect::<Vec<_>>(), [false, true, false]);
    assert!(ast.extensions.contains(Extension::KhrShaderSubgroupVote));
}

#[test]
fn spans_cover_their_nodes() {
    let output = parse("#define ONE 1\n  void f() {  if (a) b = (c + d) * ONE  ;  int e  ;  }  ");
    let (ast, text) = (&output.value, |span| output.sources.text(span));
    let function = ast[ast.items[0].declaration];
    assert_eq!(text(function.span), "void f() {  if (a) b = (c + d) * ONE  ;  int e  ;  }");
    let DeclKind::Function(function) = function.kind else { panic!("not a function") };
    let [branch, variable] = ast[function.body.unwrap()] else { panic!("not two statements") };
    assert_eq!([text(ast[branch].span), text(ast[variable].span)], ["if (a) b = (c + d) * ONE  ;", "int e  ;"]);
    let StmtKind::If { accept, .. } = ast[branch].kind else { panic!("not an if") };
    let StmtKind::Expression(assignment) = ast[accept].kind else { panic!("not an expression") };
    assert_eq!(text(ast[assignment].span), "b = (c + d) * ONE");
}

#[test]
fn each_syntax_error_is_reported_once() {
    let output = parse(
        "int before;
        void f() {
            int a = 1
            int b = 2;
            for (int i = 0 i < 3; i++) { g(a, ); }
            if (a b) c; else d;
            if (a) { b = * 2; } else { c = a[]; }
            a = $;
        }
        struct S { int a int b; } s;
        int after;
        void g() {",
    );
    assert_findings(
        &output,
        &[
            "main:4 Syntax: expected `;` or an operator, found `int`",
            "main:5 Syntax: expected `;` or an operator, found `i`",
            "main:6 Syntax",
            "main:7 Syntax: expected an expression, found `*`",
            "main:7 Syntax: expected an index",
            "main:8 Character",
            "main:10 Syntax",
            "main:12 Syntax: expected `}`, but the shader ends here",
        ],
    );
    assert_eq!(output.diagnostics[0].labels[0].message, "a `;` may be missing after this");
    assert_eq!(Outline(&output.value).unit(), "Var<int before>");
}

#[test]
fn an_error_in_a_macro_is_at_its_use() {
    assert_findings(&parse("#define BAD(x) x + * 1\n\nint a = BAD(2);"), &["main:3 Syntax"]);
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let output = parse(&"int 1;".repeat(5000));
    assert_eq!(output.diagnostics.len(), 101);
    assert_eq!(output.diagnostics[100].code, texelc_source::Code::Limit);
}

#[test]
fn a_flood_of_errors_that_echo_one_is_cut_short_too() {
    let output = parse(&format!("int 1; {}\nint 2;", "else;".repeat(5000)));
    assert_findings(&output, &["main:1 Syntax"]);
}

#[test]
fn depth_costs_no_stack() {
    let depth = 50_000;
    let nest = |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(depth), close.repeat(depth));
    let text = format!("void f() {} int a = {};", nest("{/**/", "", "}"), nest("-(", "1", ")"));
    assert_eq!(parse(&text).value.items.len(), 2);
}

#[test]
fn a_shader_cut_anywhere_gives_diagnostics_with_places() {
    let text = "#version 460\n#define F(a, b) a ## b #a /* é */\n#if defined(F) && (1 << 2)\nlayout(x = 1) buffer B { int a[]; };
        void f(int é) { for (;;) { a[F(1, \\\n2)] = g(\"s\\\"\", 1.5e+3); } }\n#else\n#line 3 \"x\"\n#endif\n#include <a>\n";
    for (cut, _) in text.char_indices() {
        for part in [&text[..cut], &text[cut..]] {
            let output = parse(part);
            assert_eq!(crate::findings(&output).len(), output.diagnostics.len());
        }
    }
}
