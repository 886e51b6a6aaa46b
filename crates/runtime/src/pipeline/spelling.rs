//! The values that the command line and pipeline files spell alike. Each error says what is expected.

use crate::{Format, Number};

/// `W`, `WxH` or `WxHxD`.
pub fn size(text: &str) -> Result<[u32; 3], String> {
    triple(text.split(['x', 'X'])).ok_or_else(|| "expected W, WxH or WxHxD, in whole numbers".into())
}

/// `X`, `X,Y` or `X,Y,Z`.
pub fn groups(text: &str) -> Result<[u32; 3], String> {
    triple(text.split(',')).ok_or_else(|| "expected X, X,Y or X,Y,Z, in whole numbers".into())
}

fn triple<'a>(parts: impl Iterator<Item = &'a str>) -> Option<[u32; 3]> {
    padded(&parts.map(|part| part.trim().parse().ok()).collect::<Option<Vec<u32>>>()?)
}

/// One to three numbers, with ones after them.
pub(super) fn padded(numbers: &[u32]) -> Option<[u32; 3]> {
    (1..=3).contains(&numbers.len()).then(|| std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(1)))
}

/// A format as `layout()` spells it.
pub fn format(text: &str) -> Result<Format, String> {
    let names = || Format::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ");
    Format::from_name(text).ok_or_else(|| format!("expected one of {}", names()))
}

/// Numbers, `true` or `false`, with commas between them.
pub fn numbers(text: &str) -> Result<Vec<Number>, String> {
    text.split(',').map(|part| part.trim().parse()).collect()
}
