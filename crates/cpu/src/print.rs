//! The text of `debugPrintfEXT`.

use std::fmt::{self, Write};

use fish_printf::{Arg, printf_c_locale};
use texelc_ir::{Number, Scalar};

/// A call in each invocation of a large dispatch would otherwise fill the memory.
const MAX_BYTES: usize = 16 << 20;

/// What shaders have printed: a line for each call, group by group.
#[derive(Clone, Debug, Default)]
pub struct Printed {
    /// The lines, each with its line break.
    pub text: String,
    /// Whether lines are missing, because the text had reached 16 MiB.
    pub is_cut_short: bool,
}

impl Printed {
    pub(crate) fn line(&mut self, format: &str, values: impl Iterator<Item = (Scalar, u64)>) {
        if self.is_cut_short {
            return;
        }
        let argument = |(scalar, bits)| match Number::from_bits(scalar, bits) {
            Number::Float(number) => Arg::Float(number),
            Number::Signed(number) => Arg::SInt(number, scalar.bits() as u8),
            _ => Arg::UInt(bits),
        };
        let (start, mut arguments) = (self.text.len(), values.map(argument).collect::<Vec<_>>());
        // Lowering has made the format fit its values, so only its length can be at fault.
        if printf_c_locale(&mut Bounded(&mut self.text), format, &mut arguments).is_err() {
            self.text.truncate(start);
            self.is_cut_short = true;
        }
    }
}

struct Bounded<'a>(&'a mut String);

impl Write for Bounded<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_BYTES { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}
