//! Text to preprocessing tokens. Keywords are plain words here, since macros may take their names.

use std::ops::Range;
use std::sync::Arc;

use logos::{Lexer, Logos};
use texelc_source::{Code, Diagnostic, Span};

use crate::ast::BinaryOp;
use crate::terminal::Terminal;

/// Declares [`Kind`] from a table of punctuation: the text, the kind, and the grammar's terminal for it.
macro_rules! kinds {
    ($($text:literal $kind:ident => $terminal:ident $(($op:expr))?,)*) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(utf8 = false, skip r"[ \t\x0b\x0c]+")]
        pub(crate) enum Kind {
            #[regex("[A-Za-z_][A-Za-z0-9_]*")]
            Word,
            /// Any letters may trail, so that a wrong suffix is one fault and `##` can finish a number.
            #[regex("[0-9][A-Za-z0-9_]*")]
            #[regex(r"([0-9]+\.|\.[0-9])[A-Za-z0-9_]*")]
            #[regex(r"([0-9]+(\.[0-9]*)?|\.[0-9]+)[eE][+-][0-9][A-Za-z0-9_]*")]
            Number,
            #[token("\"", string)]
            String,
            /// What no other rule takes. It is a fault only if it reaches the parser.
            #[regex(b"[\x80-\xff]+")]
            Invalid,

            /// One or more line breaks, and the indentation after them.
            #[regex(r"[\r\n][ \t\r\n]*")]
            Newline,
            /// A comment or a line continuation.
            #[token("//", line_comment)]
            #[token("/*", block_comment)]
            #[regex(r"\\(\r\n|\r|\n)")]
            Blank,
            /// A `//` comment that a backslash carries on to the next line, in the versions that allow it.
            ContinuedComment,
            UnclosedComment,

            $(#[token($text)] $kind,)*

            /// The end of a file, or of whatever run of tokens the preprocessor is reading.
            End,
            /// Follows the tokens of a macro: from here on, that macro may expand again.
            EndOfMacro,
        }

        impl Kind {
            /// The one spelling of punctuation. It is empty for other kinds.
            pub(crate) fn spelling(self) -> &'static str {
                match self {
                    $(Kind::$kind => $text,)*
                    _ => "",
                }
            }

            #[inline]
            pub(crate) fn terminal(self) -> Terminal {
                match self {
                    $(Kind::$kind => Terminal::$terminal $(($op))?,)*
                    _ => Terminal::Unexpected,
                }
            }
        }
    };
}

kinds! {
    "*" Star => Infix(BinaryOp::Multiply),
    "/" Slash => Infix(BinaryOp::Divide),
    "%" Percent => Infix(BinaryOp::Remainder),
    "+" Plus => Plus,
    "-" Minus => Minus,
    "<<" ShiftLeft => Infix(BinaryOp::ShiftLeft),
    ">>" ShiftRight => Infix(BinaryOp::ShiftRight),
    "&" And => Infix(BinaryOp::BitAnd),
    "^" Xor => Infix(BinaryOp::BitXor),
    "|" Or => Infix(BinaryOp::BitOr),
    "<" Less => Infix(BinaryOp::Less),
    ">" Greater => Infix(BinaryOp::Greater),
    "<=" LessEqual => Infix(BinaryOp::LessEqual),
    ">=" GreaterEqual => Infix(BinaryOp::GreaterEqual),
    "==" Equal => Infix(BinaryOp::Equal),
    "!=" NotEqual => Infix(BinaryOp::NotEqual),
    "&&" AndAnd => Infix(BinaryOp::LogicalAnd),
    "^^" XorXor => Infix(BinaryOp::LogicalXor),
    "||" OrOr => Infix(BinaryOp::LogicalOr),
    "*=" StarAssign => CompoundAssign(BinaryOp::Multiply),
    "/=" SlashAssign => CompoundAssign(BinaryOp::Divide),
    "%=" PercentAssign => CompoundAssign(BinaryOp::Remainder),
    "+=" PlusAssign => CompoundAssign(BinaryOp::Add),
    "-=" MinusAssign => CompoundAssign(BinaryOp::Subtract),
    "<<=" ShiftLeftAssign => CompoundAssign(BinaryOp::ShiftLeft),
    ">>=" ShiftRightAssign => CompoundAssign(BinaryOp::ShiftRight),
    "&=" AndAssign => CompoundAssign(BinaryOp::BitAnd),
    "^=" XorAssign => CompoundAssign(BinaryOp::BitXor),
    "|=" OrAssign => CompoundAssign(BinaryOp::BitOr),
    "=" Assign => Assign,
    "++" Increment => Increment,
    "--" Decrement => Decrement,
    "!" Not => Not,
    "~" Complement => Complement,
    "?" Question => Question,
    ":" Colon => Colon,
    ";" Semicolon => Semicolon,
    "," Comma => Comma,
    "." Dot => Dot,
    "(" LeftParen => LeftParen,
    ")" RightParen => RightParen,
    "[" LeftBracket => LeftBracket,
    "]" RightBracket => RightBracket,
    "{" LeftBrace => LeftBrace,
    "}" RightBrace => RightBrace,
    "#" Hash => Unexpected,
    "##" Paste => Unexpected,
}

impl Kind {
    /// Whether tokens of this kind differ in their text.
    pub(crate) fn has_text(self) -> bool {
        matches!(self, Kind::Word | Kind::Number | Kind::String | Kind::Invalid)
    }
}

/// The first token at or after `position`, and its bytes.
#[inline]
pub(crate) fn scan(text: &str, position: usize) -> (Kind, Range<usize>) {
    let mut lexer = Kind::lexer(text.as_bytes());
    // One space is the most common gap by far, and stepping over it here saves the lexer a round.
    lexer.bump(position + usize::from(text.as_bytes().get(position) == Some(&b' ')));
    match lexer.next() {
        Some(kind) => (kind.unwrap_or(Kind::Invalid), lexer.span()),
        None => (Kind::End, text.len()..text.len()),
    }
}

fn line_comment(lexer: &mut Lexer<Kind>) -> Kind {
    let mut kind = Kind::Blank;
    loop {
        let rest = lexer.remainder();
        let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let last = end.saturating_sub(1);
        let Some(length) = continuation_length(&rest[last..]).filter(|_| !ends_mid_character(&rest[..last])) else {
            lexer.bump(end);
            return kind;
        };
        lexer.bump(last + length);
        kind = Kind::ContinuedComment;
    }
}

/// In Shift JIS, GBK and Big5, a character may end in the byte of a backslash. Text in them decodes to U+FFFD, mixed
/// with whatever pairs of bytes happen to be UTF-8.
fn ends_mid_character(bytes: &[u8]) -> bool {
    let foreign = bytes.rsplit(u8::is_ascii).next().unwrap_or_default();
    memchr::memmem::find(foreign, "\u{fffd}".as_bytes()).is_some()
}

fn block_comment(lexer: &mut Lexer<Kind>) -> Kind {
    let rest = lexer.remainder();
    let last = memchr::memchr_iter(b'/', rest).find(|&slash| rest[..slash].ends_with(b"*"));
    lexer.bump(last.map_or(rest.len(), |slash| slash + 1));
    if last.is_some() { Kind::Blank } else { Kind::UnclosedComment }
}

fn string(lexer: &mut Lexer<Kind>) -> Kind {
    loop {
        match lexer.remainder() {
            [] | [b'\n' | b'\r', ..] => return Kind::Invalid,
            [b'"', ..] => break,
            rest @ [b'\\', _, ..] => lexer.bump(continuation_length(rest).unwrap_or(2)),
            _ => lexer.bump(1),
        }
    }
    lexer.bump(1);
    Kind::String
}

/// The length of the line continuation that `bytes` start with.
pub(crate) fn continuation_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\\', b'\r', b'\n', ..] => Some(3),
        [b'\\', b'\r' | b'\n', ..] => Some(2),
        _ => None,
    }
}

/// Moves each line continuation that may split a token to the next blank, where the lexer can take it for one.
/// The length stays the same, and so does the offset of everything past that blank.
pub(crate) fn join_split_tokens(text: &Arc<str>) -> Arc<str> {
    let bytes = text.as_bytes();
    let mut joined = String::new();
    for start in memchr::memchr_iter(b'\\', bytes) {
        if start < joined.len() || start == 0 || bytes[start - 1].is_ascii_whitespace() {
            continue;
        }
        let Some(length) = continuation_length(&bytes[start..]) else { continue };
        if bytes.get(start + length).is_none_or(u8::is_ascii_whitespace) || ends_mid_character(&bytes[..start]) {
            continue;
        }
        joined.push_str(&text[joined.len()..start]);
        push_joined_run(&mut joined, &text[start..]);
    }
    if joined.is_empty() {
        return text.clone();
    }
    joined.push_str(&text[joined.len()..]);
    joined.into()
}

/// Appends the characters of `text` up to its first blank, and then the line continuations that were among them.
fn push_joined_run(joined: &mut String, mut text: &str) {
    let mut continuations = String::new();
    while let Some(next) = text.chars().next().filter(|next| !next.is_ascii_whitespace()) {
        let (length, destination) = match continuation_length(text.as_bytes()) {
            Some(length) => (length, &mut continuations),
            None => (next.len_utf8(), &mut *joined),
        };
        destination.push_str(&text[..length]);
        text = &text[length..];
    }
    joined.push_str(&continuations);
}

/// Says why `text` is a [`Kind::Invalid`].
pub(crate) fn invalid_token(text: &str, span: Span) -> Diagnostic {
    let message = match text.chars().next().unwrap_or_default() {
        '"' => "this string has no closing quote".into(),
        '\\' => "a backslash must be the last character of its line".into(),
        '\0' => "this is a NUL character: save the file as UTF-8, or as UTF-16 with a byte order mark".into(),
        '\u{fffd}' => "these bytes are not UTF-8, and outside comments GLSL uses only ASCII".into(),
        character if character.is_ascii_graphic() => format!("`{character}` is not a character of GLSL"),
        character => format!("outside comments GLSL uses only ASCII, and this is U+{:04X}", u32::from(character)),
    };
    Diagnostic::error(Code::Character, span, message)
}
