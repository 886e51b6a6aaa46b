//! The values of number and string tokens.

use std::num::IntErrorKind;

use crate::ast::{FloatType, IntegerType};
use crate::lexer::continuation_length;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(u64, IntegerType),
    Float(f64, FloatType),
}

/// The value of a number token, or what is wrong with it.
pub(crate) fn number(text: &str) -> Result<Number, String> {
    let value = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => float(text),
        [b'0', ..] => integer(text, 8),
        _ => integer(text, 10),
    };
    value.map_err(|fault| format!("`{text}` {fault}"))
}

fn integer(text: &str, radix: u32) -> Result<Number, &'static str> {
    let digit_count = text.bytes().take_while(|&byte| char::from(byte).is_digit(radix.max(10))).count();
    let (digits, suffix) = text.split_at(digit_count);
    let (ty, max) = match suffix.as_bytes() {
        [] => (IntegerType::Int, u32::MAX.into()),
        [b'u' | b'U'] => (IntegerType::Uint, u32::MAX.into()),
        [b'l' | b'L'] => (IntegerType::Int64, u64::MAX),
        [b'u' | b'U', b'l' | b'L'] => (IntegerType::Uint64, u64::MAX),
        [b's' | b'S'] => (IntegerType::Int16, u16::MAX.into()),
        [b'u' | b'U', b's' | b'S'] => (IntegerType::Uint16, u16::MAX.into()),
        [.., b'f' | b'F'] => return Err("needs a decimal point or an exponent before its suffix"),
        _ => return Err("has an unknown suffix"),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(value) if value <= max => Ok(Number::Integer(value, ty)),
        Err(error) if *error.kind() == IntErrorKind::Empty => Err("has no digits"),
        Err(error) if *error.kind() == IntErrorKind::InvalidDigit => Err("starts with 0, but is not an octal number"),
        _ => Err("is too large for its type"),
    }
}

fn float(text: &str) -> Result<Number, &'static str> {
    let (ty, suffix_length) = match text.as_bytes() {
        [.., b'l' | b'L', b'f' | b'F'] => (FloatType::Double, 2),
        [.., b'h' | b'H', b'f' | b'F'] => (FloatType::Float16, 2),
        [.., b'f' | b'F'] => (FloatType::Float, 1),
        _ => (FloatType::Float, 0),
    };
    let value = text[..text.len() - suffix_length].parse().map_err(|_| "has a malformed exponent or suffix")?;
    Ok(Number::Float(value, ty))
}

/// The text between the quotes of a string token, as it is written.
pub(crate) fn unquote(text: &str) -> &str {
    &text[1..text.len() - 1]
}

/// A string token whose value is `text`.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r"))
}

/// The value of a string token. Its escapes are those of C.
pub(crate) fn string(text: &str) -> Result<String, String> {
    let (mut rest, mut value) = (unquote(text), String::new());
    while let Some(backslash) = rest.find('\\') {
        value.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        if let Some(length) = continuation_length(rest.as_bytes()) {
            rest = &rest[length..];
            continue;
        }
        let (character, after) = escape(&rest[1..]).ok_or_else(|| {
            let sequence: String = rest.chars().take(2).collect();
            format!(r"`{sequence}` starts no valid escape sequence: for a backslash, write `\\`")
        })?;
        value.push(character);
        rest = after;
    }
    Ok(value + rest)
}

/// The character that the text after a backslash stands for, and the text that is left.
fn escape(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    let character = match characters.next()? {
        'x' => return character_code(characters.as_str(), 16, usize::MAX),
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        same @ ('\'' | '"' | '?' | '\\') => same,
        _ => return character_code(text, 8, 3),
    };
    Some((character, characters.as_str()))
}

fn character_code(text: &str, radix: u32, max_digits: usize) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at(text.chars().take(max_digits).take_while(|digit| digit.is_digit(radix)).count());
    Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, rest))
}
