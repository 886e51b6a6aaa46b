//! The values that the command line and pipeline files spell alike. Each error says what is expected.

use crate::{Address, Filter, Format, Number, Sampler};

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

/// As in `layout()`.
pub fn format(text: &str) -> Result<Format, String> {
    let names = || Format::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ");
    Format::from_name(text).ok_or_else(|| format!("expected one of {}", names()))
}

/// A filter, an address mode or both: `nearest,repeat`.
pub fn sampler(text: &str) -> Result<Sampler, String> {
    let (mut filter, mut address) = (None, None);
    for word in text.split(',') {
        let is_repeated = match word.trim() {
            "linear" => filter.replace(Filter::Linear).is_some(),
            "nearest" => filter.replace(Filter::Nearest).is_some(),
            "clamp" => address.replace(Address::Clamp).is_some(),
            "repeat" => address.replace(Address::Repeat).is_some(),
            "mirror" => address.replace(Address::Mirror).is_some(),
            "border" => address.replace(Address::Border).is_some(),
            _ => true,
        };
        if is_repeated {
            return Err("expected linear or nearest, a comma, and clamp, repeat, mirror or border".into());
        }
    }
    Ok(Sampler { filter: filter.unwrap_or_default(), address: address.unwrap_or_default() })
}

/// Integers (decimal or `0x`), floats, `true` and `false`, with commas between them.
pub fn numbers(text: &str) -> Result<Vec<Number>, String> {
    text.split(',')
        .map(|part| number(part.trim()).ok_or_else(|| format!("`{part}` is not a number, true or false")))
        .collect()
}

fn number(text: &str) -> Option<Number> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().map(Number::Unsigned);
    }
    let integer = text.parse().map(Number::Unsigned).or_else(|_| text.parse().map(Number::Signed));
    integer.ok().or(text.parse().map(Number::Float).ok()).or(text.parse().map(Number::Bool).ok())
}
