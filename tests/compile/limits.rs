//! Shaders far larger than people write, and shaders past each limit: for every output, on a thread's usual stack.

use texelc::{Code, Diagnostics, Options, Shader, Source, Tune, limits};
use texelc_tests::spirv::validate;

const STACK_BYTES: usize = 2 << 20;

fn shader(globals: &str, body: &str) -> String {
    let head = "#version 460\nlayout(local_size_x = 8) in;\nlayout(binding = 0) buffer B { int n; int d[]; };";
    format!("{head}\n{globals}\nvoid main() {{ int k = d[gl_LocalInvocationIndex]; {body} }}")
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn on_small_stack<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| builder.spawn_scoped(scope, run).unwrap().join().unwrap())
}

/// Makes every output, and gives the size of the largest.
fn make_everything(text: &str, tunes: &[Tune]) -> Result<usize, Diagnostics> {
    let (source, plain) = (Source::new("a.comp", text), Options::default());
    let shader = Shader::new(source.clone(), &plain)?;
    let mut sizes = vec![
        texelc::preprocess(source.clone(), &plain)?.output.len(),
        shader.module.to_string().len(),
        shader.reflect().to_json().len(),
    ];
    for options in [Options { debug: true, ..plain.clone() }, Options { optimise: true, ..plain.clone() }] {
        sizes.push(texelc::disassemble(&Shader { options, ..shader.clone() }.spirv()?).unwrap().len());
    }
    for &tune in tunes {
        sizes.push(texelc::compile_opencl(source.clone(), &Options { tune, ..plain.clone() })?.output.source.len());
    }
    Ok(sizes.into_iter().fold(0, usize::max))
}

#[track_caller]
fn assert_compiles(globals: &str, body: &str) {
    let text = shader(globals, body);
    let size = on_small_stack(|| make_everything(&text, &[Tune::Portable, Tune::Cpu])).unwrap();
    assert!(size < 500 * text.len(), "{} bytes became {size}", text.len());
}

/// `--tune cpu` inlines every call, and so has lower limits.
#[track_caller]
fn assert_compiles_unless_widened(globals: &str, body: &str) {
    let text = shader(globals, body);
    on_small_stack(|| make_everything(&text, &[Tune::Portable])).unwrap();
    let options = Options { tune: Tune::Cpu, ..Options::default() };
    let errors = on_small_stack(|| texelc::compile_opencl(Source::new("a.comp", &*text), &options).err());
    assert!(errors.iter().flatten().all(|error| error.code == Code::Limit));
}

#[track_caller]
fn assert_refused(globals: &str, body: &str, limit: impl ToString) {
    let compile = || texelc::compile_spirv(Source::new("a.comp", shader(globals, body)), &Options::default()).map(drop);
    let errors = on_small_stack(compile).expect_err("it is past a limit");
    let names_limit = errors.iter().any(|it| it.code == Code::Limit && it.message.contains(&limit.to_string()));
    assert!(names_limit && errors.iter().all(|it| it.code == Code::Limit), "{errors}");
}

#[test]
fn long_chains_compile() {
    assert_compiles("", &format!("n = k{};", " + k".repeat(5000)));
    assert_compiles("", &format!("if (k > 0{}) n = 1;", each(500, |i| format!(" && d[{i}] > k"))));
    assert_compiles("", &(each(1000, |i| format!("if (k == {i}) n = {i}; else ")) + "n = 0;"));
    assert_compiles("", &format!("switch (k) {{ {} }}", each(500, |i| format!("case {i}: n += {i};"))));
    let calls = each(2000, |i| format!("void f{}() {{ if (n > 0) f{i}(); }}", i + 1));
    assert_compiles_unless_widened(&format!("void f0() {{ n++; }} {calls}"), "f2000();");
    let sum = format!("layout(constant_id = 0) const int S = 1; int a[S{}];", " + S".repeat(5000));
    assert_compiles(&sum, "n = a[k];");
}

#[test]
fn nesting_compiles_up_to_its_limit() {
    let depth = limits::NESTING as usize;
    for (open, close) in [("abs(", ")"), ("k + (", ")"), ("k > d[1] ? d[k] : ", ""), ("d[", "]"), ("f(", ")")] {
        let nest = |depth| format!("n = {}k{};", open.repeat(depth), close.repeat(depth));
        assert_compiles_unless_widened("int f(int a) { return a; }", &nest(depth - 5));
        assert_refused("int f(int a) { return a; }", &nest(10 * depth), depth);
    }
    for open in ["{", "if (k-- > n) {", "while (k-- > n) {", "do { if (k > 9) return;", "switch (k++) { case 1:"] {
        let close = if open.starts_with("do") { "} while (k-- > n);" } else { "}" };
        let nest = |depth| format!("{} n++; {}", open.repeat(depth), close.repeat(depth));
        assert_compiles_unless_widened("", &nest(depth - 5));
        assert_refused("", &nest(10 * depth), depth);
    }
    let depth = limits::TYPE_DEPTH as usize;
    let structs =
        |depth| "struct S0 { int a; };".to_owned() + &each(depth, |i| format!("struct S{} {{ S{i} a; }};", i + 1));
    let copy = format!("layout(binding = 1) buffer C {{ S{0} a, b; }}; S{0} c;", depth - 2);
    assert_compiles(&(structs(depth - 2) + &copy), "c = a; if (c != b) b = c;");
    assert_refused(&structs(depth), "", depth);
}

#[test]
fn what_doubles_at_each_step_is_kept_small_or_refused() {
    let calls = each(60, |i| format!("void f{}() {{ f{i}(); f{i}(); }}", i + 1));
    assert_compiles_unless_widened(&format!("void f0() {{ n++; }} {calls}"), "f60();");
    assert_compiles("layout(binding = 1) buffer C { int a[9000][9000], b[9000][9000]; };", "a[k][n] = b[n][k];");

    let structs = each(60, |i| format!("struct S{} {{ S{i} a, b; }};", i + 1));
    assert_refused(&format!("struct S0 {{ int a; }}; {structs}"), "", limits::TYPE_MEMBERS);
    let constants = each(30, |i| format!("const int a{}{} = {{ a{i}, a{i} }};", i + 1, "[2]".repeat(i + 1)));
    assert_refused(&format!("const int a0 = 1; {constants}"), "", limits::CONSTANT_SCALARS);
    assert_refused("int a[100000][100000];", "", limits::TYPE_SCALARS);
}

#[test]
fn output_does_not_grow_with_the_square_of_the_source() {
    let (variables, sum) = (each(500, |i| format!("int v{i} = n;")), each(500, |i| format!("n += v{i};")));
    let exits = each(500, |i| format!("v{i}++; if (n == {i}) break;"));
    assert_compiles("", &format!("{variables} while (n > 0) {{ {exits} }} {sum}"));

    let table = format!("const int TABLE[] = {{ {} }}; int copy[2000];", each(2000, |i| format!("{i},")));
    let text = shader(&table, &"copy = TABLE; n = copy[n];".repeat(100));
    assert!(make_everything(&text, &[Tune::Portable]).unwrap() < 50 * text.len());
    let program = texelc::compile_opencl(Source::new("a.comp", text), &Options::default()).unwrap().output;
    texelc_tests::opencl::assert_compiles(&program);

    let chain = each(2100, |i| format!("int g{i}; void f{}() {{ g{i}++; f{i}(); }}", i + 1));
    let text = shader(&format!("void f0() {{}} {chain}"), "f2100();");
    let errors = texelc::compile_opencl(Source::new("a.comp", text), &Options::default()).unwrap_err();
    assert!(errors.to_string().contains(&limits::KERNEL_PASSED_GLOBALS.to_string()));
}

#[test]
fn a_qualifier_that_is_repeated_costs_its_members_nothing() {
    let members = each(10_000, |i| format!("m{i}, "));
    let block = format!(
        "layout(binding = 1) buffer C {{ layout({}align = 8) int {members}last; }};",
        "align = 4, ".repeat(50_000)
    );
    let reflection = Shader::new(Source::new("a.comp", shader(&block, "")), &Options::default()).unwrap().reflect();
    assert_eq!(reflection.resource("C").unwrap().block().unwrap().members[1].offset, 8);
}

#[test]
fn huge_arrays_are_compared_by_a_loop() {
    let text = shader("layout(binding = 1) buffer C { int a[9000][9000], b[9000][9000]; };", "n = int(a == b);");
    let words = texelc::compile_spirv(Source::new("a.comp", text), &Options::default()).unwrap().output;
    assert!(words.len() < 2000 && validate(&words, Default::default()).is_ok());
}

/// A struct `S` with this many members.
fn wide_struct(members: usize) -> String {
    format!("struct S {{ {} }};", each(members, |i| format!("int m{i};")))
}

#[test]
fn counts_have_limits() {
    let list = |count, stem| (0..count).map(|i| format!("{stem}{i}")).collect::<Vec<_>>().join(", ");
    assert_refused(&format!("void f({}) {{}}", list(limits::PARAMETERS + 1, "int p")), "", limits::PARAMETERS);
    assert_refused("", &format!("abs(k{});", ", k".repeat(limits::PARAMETERS)), limits::PARAMETERS);
    assert_refused(&each(limits::OVERLOADS + 1, |i| format!("void f(int[{}]);", i + 1)), "", limits::OVERLOADS);
    assert_refused(&format!("int {};", list(limits::GLOBALS, "g")), "", limits::GLOBALS);
    let labels = each(limits::SWITCH_LABELS + 1, |i| format!("case {i}:"));
    assert_refused("", &format!("switch (k) {{ {labels} break; }}"), limits::SWITCH_LABELS);
    assert_refused(
        &(wide_struct(10_000) + &each(200, |i| format!("struct T{i} {{ S s; }};"))),
        "",
        limits::ALL_MEMBERS,
    );
    assert_refused(&(wide_struct(10_000) + "S a, b;"), &"a == b;".repeat(200), limits::INSTRUCTIONS);
    assert_refused(&format!("int {};", "x".repeat(limits::TOKEN_BYTES + 1)), "", limits::TOKEN_BYTES);
    assert_refused(&" ".repeat(limits::SOURCE_BYTES), "", limits::SOURCE_BYTES >> 20);
}

#[test]
fn many_errors_stop_a_compile_and_many_warnings_do_not() {
    let compile = |globals: &str| Shader::new(Source::new("a.comp", shader(globals, "")), &Options::default());
    let errors = compile(&each(1000, |i| format!("int a{i} = missing;\n"))).unwrap_err();
    let warnings = compile(&"#extension GL_other : enable\n".repeat(1000)).unwrap().warnings;
    for found in [errors, warnings] {
        assert_eq!(found.iter().position(|it| it.code == Code::Limit), Some(limits::DIAGNOSTICS));
        assert_eq!(found.iter().len(), limits::DIAGNOSTICS + 1);
    }
}
