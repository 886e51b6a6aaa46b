//! The pipeline file, as it is written.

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
    _version: u32,
    #[serde(default, rename = "description")]
    _description: String,
    #[serde(default)]
    pub include: Vec<PathBuf>,
    #[serde(default)]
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
    pub samples: Option<u32>,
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
    Count(u32),
}

/// A pass, or a list of steps.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Step {
    pub shader: Option<PathBuf>,
    pub define: IndexMap<String, serde_json::Value>,
    pub bind: IndexMap<String, String>,
    pub set: IndexMap<String, OneOrMore<Value>>,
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
    Count(u32),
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

impl OneOrMore<Value> {
    pub fn numbers(&self) -> Vec<Number> {
        let number = |value: &Value| match *value {
            Value::Bool(value) => value.into(),
            Value::Unsigned(value) => value.into(),
            Value::Signed(value) => value.into(),
            Value::Float(value) => value.into(),
        };
        match self {
            OneOrMore::One(value) => vec![number(value)],
            OneOrMore::More(values) => values.iter().map(number).collect(),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "OneOrMore<u32>")]
pub(super) struct Triple(pub [u32; 3]);

impl TryFrom<OneOrMore<u32>> for Triple {
    type Error = &'static str;

    fn try_from(numbers: OneOrMore<u32>) -> Result<Triple, &'static str> {
        match numbers {
            OneOrMore::One(number) => Ok(Triple([number, 1, 1])),
            OneOrMore::More(numbers) => spelling::padded(&numbers).map(Triple).ok_or("expected one to three numbers"),
        }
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

impl Description {
    /// Reads a pipeline file. Any other file is a shader, and makes a pipeline of one pass.
    pub fn of(path: &Path) -> Result<Description> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            let pass = Step { shader: Some(path.to_owned()), ..Step::default() };
            return Ok(Description { passes: vec![pass], ..Description::default() });
        }
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        let text = texelc::decode(&std::fs::read(path).map_err(|error| Error::file(path, error))?);
        // First, since another version may have other fields.
        let Versioned { version } = serde_json::from_str(&text).map_err(|error| Error::file(path, error))?;
        if let Some(version) = version.filter(|&version| version != FORMAT_VERSION) {
            return Err(Error::file(
                path,
                format!("it has version {version}, and this texelc reads version {FORMAT_VERSION}"),
            ));
        }
        let description = serde_json::from_str(&text).map_err(|error| Error::file(path, error))?;
        Ok(Description { path: Some(path.to_owned()), ..description })
    }
}
