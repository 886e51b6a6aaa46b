//! Words for a syntax error.

use texelc_source::{Code, Diagnostic, Span};

use super::keyword;
use super::stream::Stream;
use crate::Version;
use crate::lexer::{Kind, invalid_token};
use crate::terminal::Terminal;

/// The error for the token that was read last. `expected` holds the grammar's names of what could stand there.
pub(super) fn unexpected_token(stream: &Stream<'_>, found: Terminal, expected: &[String]) -> Option<Diagnostic> {
    let mut recent = stream.recent();
    let (token, previous) = (recent.next()?, recent.next());
    let preprocessor = &stream.preprocessor;
    let described = preprocessor.describe(token);
    let wanted = summarise(expected);
    let message = match found {
        _ if token.kind == Kind::Invalid => return Some(invalid_token(preprocessor.text(token), token.span)),
        Terminal::Reserved => {
            let message = format!("{described} is a reserved word of GLSL");
            return Some(Diagnostic::error(Code::Reserved, token.span, message).with_help("choose another name"));
        }
        Terminal::Identifier(_) => format!("expected {wanted}, found {described}"),
        _ if token.kind == Kind::Word => format!("expected {wanted}, found the keyword {described}"),
        _ => format!("expected {wanted}, found {described}"),
    };
    let mut error = Diagnostic::error(Code::Syntax, token.span, message);

    let line = |span: Span| preprocessor.sources.line(span.start);
    if let Some(previous) = previous.filter(|previous| line(previous.span) != line(token.span) && wanted.contains(';'))
    {
        error = error.with_label(previous.span, "a `;` may be missing after this");
    }
    error.help = match token.kind {
        Kind::Hash => Some("a directive must start its line".into()),
        _ => stream.recent().find_map(|token| how_to_enable(stream, preprocessor.text(token))),
    };
    Some(error)
}

pub(super) fn unexpected_end(stream: &Stream<'_>, expected: &[String]) -> Option<Diagnostic> {
    let wanted = if allows(expected, "}") { "`}`".into() } else { summarise(expected) };
    let message = format!("expected {wanted}, but the shader ends here");
    Some(Diagnostic::error(Code::Syntax, stream.recent().next()?.span, message))
}

/// What would make `word` a keyword, if it is one elsewhere but not here.
fn how_to_enable(stream: &Stream<'_>, word: &str) -> Option<String> {
    let entry = keyword::find(word)?;
    let preprocessor = &stream.preprocessor;
    let version = preprocessor.version;
    let first = Version { number: if version.es { entry.es } else { entry.desktop }, ..version };
    if version.number >= first.number || matches!(entry.terminal, Terminal::Reserved) {
        return None;
    }
    match entry.extension {
        Some(extension) if preprocessor.extensions.contains(extension) => None,
        Some(extension) if first.number == Version::NEVER => {
            Some(format!("`{word}` needs `#extension {extension} : require`"))
        }
        _ => Some(format!("`{word}` needs `#version {first}` or later")),
    }
}

/// LALRPOP gives the name of a terminal in quotes.
fn allows(expected: &[String], terminal: &str) -> bool {
    expected.iter().any(|name| name.trim_matches('"') == terminal)
}

/// Names the construct that could start here, or else the few terminals that would close the current one.
fn summarise(expected: &[String]) -> String {
    let constructs = [("if", "a statement"), ("literal", "an expression"), ("struct", "a declaration")];
    if let Some((_, construct)) = constructs.iter().find(|(first, _)| allows(expected, first)) {
        return (*construct).into();
    }
    let closes_operand = allows(expected, "infix");
    let punctuation: &[&str] = if closes_operand {
        &[";", ")", "]", "}", ":"]
    } else {
        &[";", ",", "=", "(", ")", "[", "]", "{", "}", ":", "while"]
    };
    let mut choices: Vec<String> =
        punctuation.iter().filter(|text| allows(expected, text)).map(|text| format!("`{text}`")).collect();
    if closes_operand {
        choices.push("an operator".into());
    } else if allows(expected, "identifier") {
        choices.insert(0, "a name".into());
    }
    match choices.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => "something else".into(),
    }
}
