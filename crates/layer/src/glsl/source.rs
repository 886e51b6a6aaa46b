//! Telling GLSL from OpenCL C.

use std::iter::Peekable;

/// The strings that the application gave, end to end and in UTF-8, if they are GLSL.
pub fn join_if_glsl(strings: &[&[u8]]) -> Option<Vec<u8>> {
    let is_utf16 = matches!(strings.first()?, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    if is_utf16 {
        return join_if_glsl(&[texelc::decode(&strings.concat()).as_bytes()]);
    }
    // A length that comes from `sizeof` counts the zero.
    let text = strings.iter().flat_map(|string| string.iter().copied().take_while(|&byte| byte != 0));
    is_glsl(text.clone()).then(|| text.collect())
}

/// Whether the text starts with `#version`, after a byte order mark, white space and comments. It reads no further.
fn is_glsl(text: impl Iterator<Item = u8>) -> bool {
    let mut text = text.peekable();
    let is_marked = text.next_if_eq(&0xEF).is_some();
    (!is_marked || text.by_ref().take(2).eq([0xBB, 0xBF]))
        && next_visible(&mut text) == Some(b'#')
        && next_visible(&mut text).into_iter().chain(text).take_while(is_in_name).eq(*b"version")
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// The next byte that is neither white space nor in a comment.
fn next_visible(text: &mut Peekable<impl Iterator<Item = u8>>) -> Option<u8> {
    loop {
        match text.next()? {
            b'/' if text.next_if_eq(&b'*').is_some() => skip_through(text, |pair| pair == *b"*/"),
            b'/' if text.next_if_eq(&b'/').is_some() => skip_through(text, ends_line),
            byte if byte.is_ascii_whitespace() => {}
            byte => return Some(byte),
        }
    }
}

/// Skips up to and with the first byte that is the end, in view of the byte before it.
fn skip_through(text: &mut impl Iterator<Item = u8>, is_end: impl Fn([u8; 2]) -> bool) {
    let mut previous = 0;
    text.find(|&byte| is_end([std::mem::replace(&mut previous, byte), byte]));
}

/// A backslash continues the line, through both bytes of a CRLF.
fn ends_line(pair: [u8; 2]) -> bool {
    matches!(pair, [_, b'\r' | b'\n']) && !matches!(pair, [b'\\', _] | [b'\r', b'\n'])
}

/// The text to compile. To defeat drivers' caches, pyopencl's appends a line of OpenCL C to every source.
pub fn shader_text(source: &[u8]) -> texelc::Source {
    let text = texelc::decode(source);
    let own = text.rsplit_once("\n\n__constant int pyopencl_defeat_cache_").map_or(&*text, |(own, _)| own);
    texelc::Source::new(NAME, own)
}

/// What diagnostics call the source.
pub const NAME: &str = "<source>";

#[test]
fn looks_past_marks_and_comments() {
    let glsl = [
        "#version 450",
        "\u{FEFF}\r\n\t#  version 450",
        "/*/ a * b **/ // c \r\n# /* d */ version 310 es",
        "// one \\\r\n line\r#version",
    ];
    let other =
        ["", "#", "#versions", "// #version 450", "/* #version 450", "#pragma once\n#version 450", "/ #version"];
    glsl.iter().for_each(|text| assert!(is_glsl(text.bytes()), "{text:?}"));
    other.iter().for_each(|text| assert!(!is_glsl(text.bytes()), "{text:?}"));
}
