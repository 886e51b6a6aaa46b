//! Turns the format strings of `debugPrintfEXT` into ones that C's `printf` takes, whatever the arguments are.

use texelc_ir::{Builder, Module, Op, Scalar, Type, Value, Values, rewrite_all};
use texelc_source::limits::{PRINTED_PRECISION, PRINTED_WIDTH};
use texelc_source::{Code, Diagnostic};

use super::build::operands;

const FLAGS: [char; 4] = ['-', '+', ' ', '#'];

/// Afterwards a message is one line, and each conversion takes one scalar of just its type.
pub fn normalise_formats(module: &mut Module) -> Result<(), Diagnostic> {
    let mut too_long = None;
    rewrite_all(module, |builder, instruction| {
        let Op::Print(text) = builder.module[instruction].op else { return None };
        let (original, mut values) = (builder.module.texts[text].clone(), operands(builder, instruction).into_iter());
        let (mut format, mut scalars) = (String::new(), Values::new());
        let mut rest = original.as_str();
        while let Some((plain, after)) = rest.split_once('%') {
            format += plain;
            rest = after.strip_prefix('%').unwrap_or(after);
            let conversion = Conversion::parse(after).and_then(|parsed| Some((parsed, values.next()?)));
            let Some(((conversion, after), value)) = conversion else {
                format += "%%";
                continue;
            };
            if !conversion.is_within_limits() {
                too_long.get_or_insert(builder.span);
            }
            let parts =
                components(builder, value).into_iter().map(|part| conversion.apply(builder, part, &mut scalars));
            format += &parts.collect::<Vec<_>>().join(", ");
            rest = after;
        }
        format += rest;
        if !format.ends_with('\n') {
            format.push('\n');
        }
        let text = builder.module.texts.push(format);
        Some(builder.effect(Op::Print(text), &scalars))
    });
    too_long.map_or(Ok(()), |span| {
        let message = format!(
            "a kernel prints with a width of at most {PRINTED_WIDTH} and a precision of at most {PRINTED_PRECISION}"
        );
        Err(Diagnostic::error(Code::Limit, span, message))
    })
}

fn components(builder: &mut Builder, value: Value) -> Values {
    if builder.ty(value).is_scalar() {
        return Values::from_elem(value, 1);
    }
    if builder.module.types.part_count(builder.ty(value)).is_none() {
        return Values::from_elem(builder.bitcast(value, Type::U64), 1);
    }
    builder.parts(value).into_iter().flat_map(|part| components(builder, part)).collect()
}

struct Conversion<'a> {
    /// Flags, width and precision.
    style: &'a str,
    letter: char,
}

impl Conversion<'_> {
    /// Reads what follows a `%`. The size of a vector and the width of a number are skipped: the argument has them.
    fn parse(text: &str) -> Option<(Conversion<'_>, &str)> {
        let after_flags = text.trim_start_matches(FLAGS);
        let after_width = after_flags.trim_start_matches(|c: char| c.is_ascii_digit());
        let after_style = after_width
            .strip_prefix('.')
            .map_or(after_width, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let style = &text[..text.len() - after_style.len()];
        let after_size =
            after_style.strip_prefix('v').map_or(after_style, |rest| rest.trim_start_matches(['2', '3', '4']));
        let mut letters = after_size.trim_start_matches(['l', 'h']).chars();
        let letter = letters.next().filter(|&letter| "diouxXaAeEfFgGp".contains(letter))?;
        // Vulkan's layer spells a 64-bit number in hexadecimal as `%ul`.
        match (letter, letters.as_str().strip_prefix('l')) {
            ('u', Some(rest)) => Some((Conversion { style, letter: 'x' }, rest)),
            ('p', _) => Some((Conversion { style, letter: 'x' }, letters.as_str())),
            _ => Some((Conversion { style, letter }, letters.as_str())),
        }
    }

    fn is_within_limits(&self) -> bool {
        let numbers = self.style.trim_start_matches(FLAGS);
        let (width, precision) = numbers.split_once('.').unwrap_or((numbers, ""));
        let fits = |digits: &str, limit| digits.is_empty() || digits.parse().is_ok_and(|number: u32| number <= limit);
        fits(width, PRINTED_WIDTH) && fits(precision, PRINTED_PRECISION)
    }

    /// Adds `scalar` to `arguments` in the type that C expects, and gives C's spelling of the conversion.
    fn apply(&self, builder: &mut Builder, scalar: Value, arguments: &mut Values) -> String {
        let wide = builder.ty(scalar).shape().scalar.bits() == 64;
        let (narrow_type, wide_type) = match self.letter {
            'd' | 'i' => (Scalar::I32, Scalar::I64),
            'o' | 'u' | 'x' | 'X' => (Scalar::U32, Scalar::U64),
            _ => (Scalar::F32, Scalar::F64),
        };
        arguments.push(builder.convert(scalar, if wide { wide_type } else { narrow_type }));
        format!("%{}{}{}", self.style, if wide && wide_type.is_integer() { "l" } else { "" }, self.letter)
    }
}
