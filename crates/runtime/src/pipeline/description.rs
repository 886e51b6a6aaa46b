//! The pipeline file, as it is written.

use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, de};

use super::spelling;
use crate::{Error, Format, Number, Result, Sampler};

/// The `version` that this code reads. It rises when a field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    /// The file's own, unless this stands for a single shader.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    #[serde(default, rename = "version")]
    _version: Option<Whole>,
    #[serde(default, rename = "description")]
    _description: String,
    #[serde(default)]
    pub include: Vec<PathBuf>,
    #[serde(default, deserialize_with = "unique_keys")]
    pub resources: IndexMap<String, Declared>,
    pub passes: Vec<Step>,
}

/// What is said about a resource. Its uses decide the rest.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Declared {
    pub file: Option<PathBuf>,
    #[serde(default, deserialize_with = "format")]
    pub format: Option<Format>,
    pub size: Option<Size>,
    pub samples: Option<Whole>,
    pub levels: Option<Levels>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = r#"expected a size: [width, height], a number of bytes, or {"of": name, "scale": factor}"#)]
pub(super) enum Size {
    Fixed(Triple),
    /// Another resource's, scaled and rounded up. Layers are not scaled.
    Relative {
        of: String,
        scale: Option<f64>,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase", expecting = r#"expected a number of levels, or "all""#)]
pub(super) enum Levels {
    All,
    #[serde(untagged)]
    Count(Whole),
}

/// A pass, or a list of steps.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Step {
    pub shader: Option<PathBuf>,
    #[serde(deserialize_with = "unique_keys")]
    pub define: IndexMap<String, Definition>,
    #[serde(deserialize_with = "unique_keys")]
    pub bind: IndexMap<String, String>,
    #[serde(deserialize_with = "unique_keys")]
    pub set: IndexMap<String, OneOrMore<Value>>,
    #[serde(deserialize_with = "unique_keys")]
    pub samplers: IndexMap<String, Sampling>,
    pub groups: Option<Triple>,
    /// The name in the shader of the resource that the groups cover.
    pub cover: Option<String>,

    pub passes: Vec<Step>,

    pub repeat: Option<Repeat>,
    /// Two resources that trade places after each repetition.
    pub swap: Option<[String; 2]>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = r#"expected a number of repetitions, or {"levels": name}"#)]
pub(super) enum Repeat {
    Count(Whole),
    /// Once for each level of an image after its first.
    Levels {
        levels: String,
    },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, true, false or a list of those")]
pub(super) enum OneOrMore<T> {
    One(T),
    More(Vec<T>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub(super) enum Value {
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

impl<T> OneOrMore<T> {
    fn as_slice(&self) -> &[T] {
        match self {
            OneOrMore::One(only) => std::slice::from_ref(only),
            OneOrMore::More(all) => all,
        }
    }
}

impl OneOrMore<Value> {
    pub fn numbers(&self) -> Vec<Number> {
        let number = |value: &Value| match *value {
            Value::Bool(value) => value.into(),
            Value::Unsigned(value) => value.into(),
            Value::Signed(value) => value.into(),
            Value::Float(value) => value.into(),
        };
        self.as_slice().iter().map(number).collect()
    }
}

/// What a macro stands for.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a macro's text, a number, true or false")]
pub(super) enum Definition {
    Text(String),
    Number(serde_json::Number),
    Switch(bool),
}

impl Definition {
    pub fn text(&self) -> String {
        match self {
            Definition::Text(text) => text.clone(),
            Definition::Number(number) => number.to_string(),
            // To `#if`, the word `true` is a name that is not defined.
            Definition::Switch(is_on) => u8::from(*is_on).to_string(),
        }
    }
}

/// A count. Scripts that compute one often write it as `8.0`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub u32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Whole, String> {
        let whole = number as u32;
        if f64::from(whole) == number { Ok(Whole(whole)) } else { Err(format!("expected a count, and not {number}")) }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "OneOrMore<f64>")]
pub(super) struct Triple(pub [u32; 3]);

impl TryFrom<OneOrMore<f64>> for Triple {
    type Error = String;

    fn try_from(numbers: OneOrMore<f64>) -> Result<Triple, String> {
        let counts = numbers.as_slice().iter().map(|&number| Whole::try_from(number).map(|whole| whole.0));
        let counts: Vec<u32> = counts.collect::<Result<_, _>>()?;
        spelling::padded(&counts).map(Triple).ok_or_else(|| "expected one to three numbers".into())
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Sampling(pub Sampler);

impl TryFrom<String> for Sampling {
    type Error = String;

    fn try_from(text: String) -> Result<Sampling, String> {
        text.parse().map(Sampling)
    }
}

fn format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Format>, D::Error> {
    spelling::format(&String::deserialize(deserializer)?).map(Some).map_err(de::Error::custom)
}

/// An object in which no key stands twice. Left to itself, serde would keep the last in silence.
fn unique_keys<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<IndexMap<String, T>, D::Error> {
    struct Entries<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Entries<T> {
        type Value = IndexMap<String, T>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut map = IndexMap::new();
            while let Some(key) = entries.next_key::<String>()? {
                if map.contains_key(&key) {
                    return Err(de::Error::custom(format!("duplicate key `{key}`")));
                }
                map.insert(key, entries.next_value()?);
            }
            Ok(map)
        }
    }
    deserializer.deserialize_map(Entries(PhantomData))
}

/// Whether a path names a pipeline file, and not a shader.
pub(super) fn is_pipeline(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

impl Description {
    /// Reads a pipeline file. Any other file is a shader, and makes a pipeline of one pass.
    pub fn of(path: &Path) -> Result<Description> {
        if !is_pipeline(path) {
            let pass = Step { shader: Some(path.to_owned()), ..Step::default() };
            return Ok(Description { passes: vec![pass], ..Description::default() });
        }
        let source = texelc::read_source(path).map_err(|error| Error::file(path, error))?;
        let description = Description::parse(&source.text).map_err(|reason| Error::file(path, reason))?;
        Ok(Description { path: Some(path.to_owned()), ..description })
    }

    fn parse(text: &str) -> Result<Description, String> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a list of `passes`")]
        struct Versioned {
            version: Option<Whole>,
        }
        // First, since another version may have other fields.
        let Versioned { version } = serde_json::from_str(text).map_err(|error| explain(&error, text))?;
        match version {
            None | Some(Whole(FORMAT_VERSION)) => serde_json::from_str(text).map_err(|error| explain(&error, text)),
            Some(Whole(other)) => {
                Err(format!("it has version {other}, and this texelc reads version {FORMAT_VERSION}"))
            }
        }
    }
}

/// The parser says only what it expected, so this adds what it found.
fn explain(error: &serde_json::Error, text: &str) -> String {
    const SHOWN_CHARACTERS: usize = 20;
    if text.trim().is_empty() {
        return "it is empty".into();
    } else if error.is_eof() {
        return format!("it is cut short: {error}");
    } else if !error.is_syntax() {
        return error.to_string();
    }
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
    let found: String = rest.chars().take_while(|it| !it.is_control()).take(SHOWN_CHARACTERS).collect();
    let hint = if found.starts_with(['/', '#']) { "; JSON has no comments" } else { "" };
    format!("it is not valid JSON: {error}, where it has `{found}`{hint}")
}
