//! The JSON form, and how it spells the IR's own types.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{ArrayLength, Binding, FORMAT_VERSION, Format, ImageClass, ImageType, Number, Reflection, Scalar, Stage};

impl Reflection {
    /// The JSON that `--reflect` writes.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'a> {
            version: u32,
            #[serde(flatten)]
            reflection: &'a Reflection,
        }
        let document = Document { version: FORMAT_VERSION, reflection: self };
        serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Length {
    Count(u32),
    Word(&'static str),
}

impl From<ArrayLength> for Length {
    fn from(length: ArrayLength) -> Length {
        match length {
            ArrayLength::Fixed(count) => Length::Count(count),
            ArrayLength::Runtime => Length::Word("runtime"),
        }
    }
}

pub(super) fn stage<S: Serializer>(stage: &Stage, serializer: S) -> Result<S::Ok, S::Error> {
    stage.name().serialize(serializer)
}

pub(super) fn scalar<S: Serializer>(scalar: &Scalar, serializer: S) -> Result<S::Ok, S::Error> {
    scalar.name().serialize(serializer)
}

pub(super) fn number<S: Serializer>(number: &Number, serializer: S) -> Result<S::Ok, S::Error> {
    match *number {
        Number::Bool(value) => value.serialize(serializer),
        Number::Signed(value) => value.serialize(serializer),
        Number::Unsigned(value) => value.serialize(serializer),
        Number::Float(value) if value.is_finite() => value.serialize(serializer),
        // JSON has no number for an infinity or a NaN.
        Number::Float(value) => serializer.collect_str(&value),
    }
}

pub(super) fn binding<S: Serializer>(binding: &Option<Binding>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("set", &binding.map(|binding| binding.set))?;
    map.serialize_entry("binding", &binding.map(|binding| binding.binding))?;
    map.end()
}

pub(super) fn bindings<S: Serializer>(bindings: &[Binding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(bindings.iter().map(|it| serde_json::json!({ "set": it.set, "binding": it.binding })))
}

pub(super) fn image<S: Serializer>(image: &ImageType, serializer: S) -> Result<S::Ok, S::Error> {
    let class = match image.class {
        ImageClass::Storage => "storage",
        ImageClass::Texture => "texture",
        ImageClass::Combined => "combined",
        ImageClass::Shadow => "shadow",
        ImageClass::Subpass => "subpass",
    };
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("type", &image.to_string())?;
    map.serialize_entry("class", class)?;
    map.serialize_entry("shape", &image.shape.to_string())?;
    map.serialize_entry("texel", image.texel.name())?;
    map.serialize_entry("format", &image.format.map(Format::name))?;
    map.serialize_entry("vk_format", &image.format.map(|format| format.info().vulkan))?;
    map.end()
}
