//! Changes a shader token by token. Most changes put like for like, so that many results still reach the back ends.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use texelc::grammar::Extension;
use texelc::ir::Format;
use texelc_stdlib::{Builtin, BuiltinType};

const NUMBERS: &str = "0 1 2 3 4 7 16 31 32 33 64 255 65536 2147483647 2147483648 0xFFFFFFFF 0u 1u 4294967295u \
    1l 1ul 1s 1us 0.0 0.5 1.0 1e38 1e39 1e-45 1.0lf 1.0hf true false";
const QUALIFIERS: &str = "const in out inout uniform buffer shared flat centroid sample invariant precise highp \
    mediump coherent volatile restrict readonly writeonly workgroupcoherent nonprivate nonuniformEXT";

/// Words that can stand for one another.
const KINDS: &[&str] = &[
    NUMBERS,
    QUALIFIERS,
    "+ - * / % << >> & | ^",
    "< > <= >= == != && || ^^",
    "= += -= *= /= %= <<= >>= &= |= ^=",
    "++ -- ! ~",
    "x y z w xy yx zw xx xyz zyx rgb rgba wzyx",
    "break continue return discard demote",
    "if while switch",
    "bool int uint float double float16_t int8_t uint8_t int16_t uint16_t int64_t uint64_t",
    "bvec2 ivec2 uvec2 vec2 dvec2 f16vec2 i8vec2 u16vec2 i64vec2",
    "bvec3 ivec3 uvec3 vec3 dvec3 f16vec3 u8vec3 i16vec3 u64vec3",
    "bvec4 ivec4 uvec4 vec4 dvec4 f16vec4 u8vec4 u16vec4 i64vec4 mat2",
    "std140 std430 scalar row_major push_constant buffer_reference",
    "binding set location offset align component index constant_id xfb_offset local_size_x local_size_y_id",
    "define undef ifdef ifndef elif else endif include line pragma extension error",
];

/// What to put round a statement, at the `@`.
const STATEMENT_FRAMES: &[&str] = &[
    "{ @ }",
    "if (false) { @ }",
    "if (gl_LocalInvocationIndex < 3u) { @ return; }",
    "do { @ continue; } while (false);",
    "for (int n = 0; n < 3; n++) { @ if (n == 1) break; }",
    "while (true) { @ return; }",
    "switch (gl_LocalInvocationIndex) { case 1: @ default: break; }",
    "barrier(); @",
    "return; @",
];

/// What to put round a word.
const WORD_FRAMES: &[&str] = &[
    "(-@)",
    "(@, @)",
    "(@ == @ ? @ : @)",
    "(@ = @)",
    "@++",
    "@[0]",
    "@[2]",
    "@[]",
    "@.x",
    "@.length()",
    "@ ## @",
    "#@",
];

/// Every list of words that are alike: those above, the formats, and the builtins of each sort.
static FAMILIES: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let mut builtins: Vec<_> = texelc_stdlib::all().map(|(name, builtin)| (sort_of(builtin), name)).collect();
    builtins.sort();
    let sorts = builtins.chunk_by(|a, b| a.0 == b.0).map(|sort| sort.iter().map(|&(_, name)| name).collect());
    let formats = Format::ALL.iter().map(|format| format.name()).collect();
    KINDS.iter().map(|words| words.split_whitespace().collect()).chain([formats]).chain(sorts).collect()
});

fn sort_of(builtin: &Builtin) -> (&'static str, usize) {
    match builtin {
        Builtin::Type(BuiltinType::Plain(_), _) => ("type", 0),
        Builtin::Type(..) => ("opaque type", 0),
        Builtin::Function(overloads) => match overloads[0].parameters().next().map(|first| first.ty) {
            Some(BuiltinType::Image(_)) => ("image function", overloads[0].parameters().len()),
            _ => ("function", overloads[0].parameters().len()),
        },
        Builtin::Variable(_) | Builtin::Constant(..) => ("value", 0),
    }
}

/// `text` with one change. Some changes take their words from `donor`.
pub fn mutate(text: &str, donor: &str, rng: &mut Rng) -> String {
    let (Some(token), Some(other)) = (rng.choice(tokens(text)), rng.choice(tokens(donor))) else { return donor.into() };
    let (word, statement) = (&text[token.clone()], statement_at(text, token.start));
    let (place, replacement) = match rng.u8(..20) {
        0..10 => (token, relative(word, text, rng).into()),
        10 => (token, String::new()),
        11 => (token, donor[other].into()),
        12 => (token, frame(WORD_FRAMES, word, rng)),
        13 => (token, format!("{} {word}", pick(QUALIFIERS, rng))),
        14 => (statement, String::new()),
        15 => (statement.end..statement.end, donor[statement_at(donor, other.start)].into()),
        16 | 17 => (statement.clone(), frame(STATEMENT_FRAMES, &text[statement], rng)),
        18 => (token.start..token.start, text[statement].into()),
        _ => return with_every_extension(text),
    };
    [&text[..place.start], &replacement, &text[place.end..]].concat()
}

/// Runs of letters and of operator characters, and other characters one by one. Line comments and `#extension`s have none.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_number = |c: char| is_word(c) || c == '.';
    let is_operator = |c: char| "+-*/%<>=!&|^".contains(c);
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
        let is_skipped = rest.starts_with("//") || rest.starts_with("#extension");
        let length = match first {
            _ if is_skipped => run(|c| c != '\n'),
            '0'..='9' => rest.find(|c| !is_number(c)).unwrap_or(rest.len()),
            _ => run(is_word).max(run(is_operator)).max(first.len_utf8()),
        };
        tokens.extend((!first.is_whitespace() && !is_skipped).then_some(start..start + length));
        start += length;
    }
    tokens
}

/// From the last `;` or brace before `position` to the next `;`.
fn statement_at(text: &str, position: usize) -> Range<usize> {
    let start = text[..position].rfind([';', '{', '}']).map_or(position, |end| end + 1);
    start..text[position..].find(';').map_or(text.len(), |end| position + end + 1)
}

/// A word like `word`: one of its family, or for a name of the shader's own, another of those.
fn relative<'t>(word: &'t str, text: &'t str, rng: &mut Rng) -> &'t str {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return pick(NUMBERS, rng);
    }
    let families: Vec<_> = FAMILIES.iter().filter(|family| family.contains(&word)).collect();
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && !FAMILIES.iter().any(|it| it.contains(word));
    match rng.choice(families) {
        Some(family) => family[rng.usize(..family.len())],
        None => {
            let tokens = tokens(text);
            (0..20).map(|_| &text[tokens[rng.usize(..tokens.len())].clone()]).find(is_name).unwrap_or(word)
        }
    }
}

fn pick(words: &'static str, rng: &mut Rng) -> &'static str {
    rng.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap_or_default()
}

fn frame(frames: &[&str], inside: &str, rng: &mut Rng) -> String {
    frames[rng.usize(..frames.len())].replace('@', inside)
}

fn with_every_extension(text: &str) -> String {
    let missing = Extension::ALL.iter().filter(|extension| !text.contains(extension.name()));
    let directives: String = missing.map(|extension| format!("#extension {extension} : enable\n")).collect();
    let version_end = text.find("#version").and_then(|start| Some(start + text[start..].find('\n')? + 1)).unwrap_or(0);
    [&text[..version_end], &directives, &text[version_end..]].concat()
}
