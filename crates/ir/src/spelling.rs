//! Values as people write them in options.

use std::str::FromStr;

use crate::Number;
use crate::kernel::{Address, Filter, Sampler};

/// A filter, an address mode or both: `nearest,repeat`.
impl FromStr for Sampler {
    type Err = String;

    fn from_str(text: &str) -> Result<Sampler, String> {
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
}

/// An integer (decimal or `0x`), a float, `true` or `false`.
impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Number, String> {
        let hexadecimal = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        let integer = hexadecimal.or(text.parse().ok()).map(Number::Unsigned).or(text.parse().map(Number::Signed).ok());
        let number = integer.or(text.parse().map(Number::Float).ok()).or(text.parse().map(Number::Bool).ok());
        number.ok_or_else(|| format!("`{text}` is not a number, true or false"))
    }
}
