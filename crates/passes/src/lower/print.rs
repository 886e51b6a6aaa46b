//! Turns the format strings of `debugPrintfEXT` into ones that C's `printf` takes, whatever the arguments are.

use texelc_ir::{Builder, Module, Op, Scalar, Type, Value, Values};

use super::build::{operands, rewrite_all};

/// Afterwards a message is one line, and each conversion takes one scalar of just its type.
pub fn normalise_formats(module: &mut Module) {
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
        let after_flags = text.trim_start_matches(['-', '+', ' ', '#']);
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
