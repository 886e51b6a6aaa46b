//! The lexer, the preprocessor and the parser, through the crate's two entry points.

mod outline;
mod parser;
mod preprocessor;

use texelc_grammar::{Ast, IncludeRequest, Options, Output, Resolver, Source};

fn resolver(files: &[(&str, &str)]) -> impl Resolver {
    |request: IncludeRequest<'_>| {
        let file = files.iter().find(|(name, _)| *name == request.path);
        file.map(|&(name, text)| Source::new(name, text)).ok_or_else(|| "no such file".to_owned())
    }
}

fn parse(text: &str) -> Output<Ast> {
    texelc_grammar::parse(Source::new("main", text), Options::default(), &mut resolver(&[]))
}

/// Each diagnostic as `FILE:LINE Code: message`.
fn findings<T>(output: &Output<T>) -> Vec<String> {
    let describe = |diagnostic: &texelc_source::Diagnostic| {
        let line = output.sources.line(diagnostic.span.start).expect("every diagnostic has a place");
        format!("{}:{} {:?}: {}", line.file, line.number, diagnostic.code, diagnostic.message)
    };
    output.diagnostics.iter().map(describe).collect()
}

#[track_caller]
fn assert_findings<T>(output: &Output<T>, starts: &[&str]) {
    let found = findings(output);
    let is_match =
        found.len() == starts.len() && found.iter().zip(starts).all(|(found, start)| found.starts_with(start));
    assert!(is_match, "expected {starts:#?}, found {found:#?}");
}
