//! Telling GLSL from OpenCL C.

use std::iter::Peekable;

/// Whether the text starts with `#version`, after a byte order mark, white space and comments. It reads no further.
pub fn is_glsl(text: impl Iterator<Item = u8>) -> bool {
    let mut text = text.peekable();
    let is_marked = text.next_if_eq(&0xEF).is_some();
    (!is_marked || text.by_ref().take(2).eq([0xBB, 0xBF]))
        && next_visible(&mut text) == Some(b'#')
        && next_visible(&mut text).into_iter().chain(text).take_while(is_in_name).eq(*b"version")
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn next_visible(text: &mut Peekable<impl Iterator<Item = u8>>) -> Option<u8> {
    loop {
        let mut previous = 0;
        let mut follows = |byte| std::mem::replace(&mut previous, byte);
        match text.next()? {
            b'/' if text.next_if_eq(&b'*').is_some() => text.find(|&byte| (follows(byte), byte) == (b'*', b'/'))?,
            b'/' if text.next_if_eq(&b'/').is_some() => text.find(|&byte| match (follows(byte), byte) {
                (b'\\', _) | (b'\r', b'\n') => false,
                _ => matches!(byte, b'\r' | b'\n'),
            })?,
            byte if byte.is_ascii_whitespace() => continue,
            byte => return Some(byte),
        };
    }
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
