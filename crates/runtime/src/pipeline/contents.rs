//! The size, format and first contents of each resource: from what is said, then its file, then the first input.

use std::path::Path;

use texelc::reflect::{ArrayLength, Resource, Type};
use texelc_ir::{Encoding, ImageClass, ImageType};

use super::description::{Levels, Size};
use super::plan::{Plan, is_memory};
use crate::files::{self, FileType, Picture, Wanted, nearest_format};
use crate::{Error, Format, ImageInfo, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Image(ImageInfo),
    Buffer { bytes: u64 },
}

pub(super) struct Contents {
    pub extent: Extent,
    /// What it starts with. The rest is zeros.
    pub bytes: Vec<u8>,
}

/// The contents of each of the plan's resources.
pub(super) fn load(plan: &Plan) -> Result<Vec<Contents>> {
    let count = plan.resources.len();
    (0..count).try_for_each(|resource| check_uses(plan, resource))?;
    let mut loader = Loader { plan, loaded: (0..count).map(|_| None).collect(), pending: Vec::new() };
    // Inputs first, so that a fault in a file is reported as such.
    for resource in plan.inputs.iter().copied().chain(0..count) {
        loader.extent(resource)?;
    }
    Ok(loader.loaded.into_iter().flatten().collect())
}

fn check_uses(plan: &Plan, resource: usize) -> Result<()> {
    let (name, mut uses) = (plan.name(resource), plan.uses(resource));
    if !uses.clone().all(is_memory) {
        return Err(plan.fault(format!("`{name}` is a sampler, which has no contents")));
    }
    if uses.clone().next().is_none() {
        return Err(plan.fault(format!("no pass binds `{name}`")));
    }
    let is_input = |declared: &Resource| {
        let is_texture = declared.image().is_some_and(|image| image.class != ImageClass::Storage);
        declared.usage.used && (declared.qualifiers.readonly || is_texture)
    };
    let is_filled =
        plan.resources[resource].file.is_some() || plan.is_swapped(name) || uses.clone().any(|it| it.usage.written);
    if !is_filled && uses.any(is_input) {
        return Err(Error::Invalid(format!("`{name}` is only read, so it needs a file: `--in {name}=FILE`")));
    }
    Ok(())
}

struct Loader<'a> {
    plan: &'a Plan,
    loaded: Vec<Option<Contents>>,
    /// Those that wait for another's extent.
    pending: Vec<usize>,
}

impl Loader<'_> {
    /// A chain of sizes that follow each other is followed by recursion.
    const LONGEST_CHAIN: usize = 64;

    fn extent(&mut self, resource: usize) -> Result<Extent> {
        if let Some(contents) = &self.loaded[resource] {
            return Ok(contents.extent);
        }
        if self.pending.contains(&resource) || self.pending.len() > Self::LONGEST_CHAIN {
            return Err(self
                .plan
                .fault(format!("the size of `{}` follows itself, or too many others", self.plan.name(resource))));
        }
        self.pending.push(resource);
        let contents = match self.image_type(resource) {
            Some(ty) => self.image(resource, ty)?,
            None => self.buffer(resource)?,
        };
        self.pending.pop();
        Ok(self.loaded[resource].insert(contents).extent)
    }

    /// With a format, if any use has one.
    fn image_type(&self, resource: usize) -> Option<ImageType> {
        self.plan.uses(resource).filter_map(Resource::image).min_by_key(|image| image.format.is_none())
    }

    /// The first input image that needs no other's size, format or samples.
    fn model(&mut self) -> Result<Option<ImageInfo>> {
        let stands_alone = |&resource: &usize| {
            let (declared, Some(ty)) = (&self.plan.resources[resource], self.image_type(resource)) else {
                return false;
            };
            let has_size = matches!(declared.size, Some(Size::Fixed(_)))
                || declared.size.is_none() && ty.shape.texel_coordinates() == 1;
            let has_samples = !ty.shape.multisampled || declared.samples.is_some();
            has_samples && (!is_raw(declared.file.as_deref()) || has_size && declared.format.or(ty.format).is_some())
        };
        let model =
            self.plan.inputs.iter().copied().find(stands_alone).map(|resource| self.extent(resource)).transpose()?;
        Ok(if let Some(Extent::Image(info)) = model { Some(info) } else { None })
    }

    /// The size that is said. `axes` of its numbers scale.
    fn declared_size(&mut self, resource: usize, axes: usize) -> Result<Option<[u32; 3]>> {
        let (of, scale) = match &self.plan.resources[resource].size {
            None => return Ok(None),
            Some(Size::Fixed(size)) => return Ok(Some(size.0)),
            Some(Size::Relative { of, scale }) => (self.plan.index(of)?, scale.unwrap_or(1.0)),
        };
        let mut size = match self.extent(of)? {
            Extent::Image(info) if self.image_type(resource).is_some() => info.size,
            Extent::Image(info) => [info.size.into_iter().fold(1, u32::saturating_mul), 1, 1],
            Extent::Buffer { bytes } => [bytes.try_into().unwrap_or(u32::MAX), 1, 1],
        };
        size[..axes].iter_mut().for_each(|length| *length = (f64::from(*length) * scale).ceil() as u32);
        Ok(Some(size))
    }

    fn image(&mut self, resource: usize, ty: ImageType) -> Result<Contents> {
        let (declared, name) = (&self.plan.resources[resource], self.plan.name(resource));
        let missing = |what: &str, example: &str| {
            Error::Invalid(format!("nothing tells the {what} of `{name}`: give `--{what} {name}={example}`"))
        };
        let samples = declared.samples.or((!ty.shape.multisampled).then_some(1));
        let mut wanted = Wanted {
            shape: ty.shape,
            texel: ty.texel,
            format: declared.format.or(ty.format),
            size: self.declared_size(resource, if ty.shape.is_cube() { 2 } else { ty.shape.axes() as usize })?,
            samples: match samples {
                Some(samples) => samples,
                None => self
                    .model()?
                    .map(|model| model.samples)
                    .filter(|&samples| samples > 1)
                    .ok_or_else(|| missing("samples", "4"))?,
            },
        };
        let file = declared.file.as_deref();
        if file.is_none() || is_raw(file) {
            let coordinates = ty.shape.texel_coordinates() as usize;
            if wanted.size.is_none() && !(file.is_some() && coordinates == 1) {
                let model = self.model()?.ok_or_else(|| missing("size", &["W", "H", "D"][..coordinates].join("x")))?;
                wanted.size = Some(std::array::from_fn(|axis| if axis < coordinates { model.size[axis] } else { 1 }));
            }
            if wanted.format.is_none() {
                wanted.format = Some(self.default_format(resource, ty)?.ok_or_else(|| missing("format", "rgba32f"))?);
            }
        }

        let Picture { mut info, bytes } = match (file, wanted.format.zip(wanted.size)) {
            (None, Some((format, size))) => Picture {
                info: ImageInfo { samples: wanted.samples, ..ImageInfo::new(ty.shape, format, size) },
                bytes: Vec::new(),
            },
            _ => Picture::read(file.expect("what has no file has defaults"), wanted)?,
        };
        info.levels = match declared.levels {
            None => info.levels,
            Some(Levels::All) => info.most_levels(),
            Some(Levels::Count(levels)) => levels,
        };
        info.validate().map_err(|error| Error::Invalid(format!("`{name}`: {error}")))?;
        Ok(Contents { extent: Extent::Image(info), bytes })
    }

    /// That of the first input image, unless the output's file holds more, or there is no input.
    fn default_format(&mut self, resource: usize, ty: ImageType) -> Result<Option<Format>> {
        let output = self.plan.outputs.iter().find(|(written, _)| *written == resource);
        let file_type = output.map(|(_, path)| FileType::of(path)).transpose()?;
        let like = match (self.model()?.map(|model| model.format), file_type) {
            (Some(format), _) if format.info().encoding == Encoding::Float => format,
            (_, Some(FileType::Exr | FileType::Hdr)) => Format::Rgba32f,
            (Some(format), _) => format,
            (None, _) if self.plan.resources[resource].file.is_some() => return Ok(None),
            (None, Some(FileType::Png | FileType::Jpeg)) => Format::Rgba8,
            (None, Some(FileType::Raw)) => return Ok(None),
            (None, _) => Format::Rgba32f,
        };
        let needs_atomics = self.plan.uses(resource).any(|declared| declared.usage.atomic);
        let atomic = Format::ALL.iter().copied().find(|format| format.supports_atomics() && format.texel() == ty.texel);
        Ok(Some(atomic.filter(|_| needs_atomics).unwrap_or(nearest_format(like.into(), ty.texel))))
    }

    fn buffer(&mut self, resource: usize) -> Result<Contents> {
        let (plan, declared, name) = (self.plan, &self.plan.resources[resource], self.plan.name(resource));
        if declared.format.is_some() || declared.samples.is_some() || declared.levels.is_some() {
            return Err(plan.fault(format!("`{name}` is a buffer, which has no format, samples or levels")));
        }
        let contents = declared.file.as_deref().map(files::read_buffer).transpose()?;
        let least = plan.uses(resource).filter_map(texelc::reflect::Resource::least_bytes).max().unwrap_or(0);
        let bytes = match (self.declared_size(resource, 1)?, &contents, plan.uses(resource).find_map(runtime_array)) {
            (Some([bytes, 1, 1]), ..) => bytes.into(),
            (Some(_), ..) => return Err(plan.fault(format!("`{name}` is a buffer, whose size is one number of bytes"))),
            (None, Some(contents), _) => contents.len() as u64,
            (None, None, None) => least,
            (None, None, Some(array)) => {
                let fault =
                    || Error::Invalid(format!("nothing tells the size of `{name}`: give `--size {name}=BYTES`"));
                self.input_elements()?.ok_or_else(fault)?.saturating_mul(array.stride).saturating_add(array.offset)
            }
        };
        let contents = contents.unwrap_or_default();
        if contents.len() as u64 > bytes {
            return Err(plan.fault(format!("`{name}` has {bytes} bytes, and its file has {}", contents.len())));
        }
        Ok(Contents { extent: Extent::Buffer { bytes }, bytes: contents })
    }

    /// The texels of the first input image, or else the elements of the first input buffer that has a list of them.
    fn input_elements(&mut self) -> Result<Option<u64>> {
        if let Some(model) = self.model()? {
            return Ok(Some(model.size.into_iter().map(u64::from).product()));
        }
        let plan = self.plan;
        let first = plan.inputs.iter().find_map(|&input| Some((input, plan.uses(input).find_map(runtime_array)?)));
        first.map(|(input, array)| Ok(array.elements(self.extent(input)?))).transpose()
    }
}

fn is_raw(file: Option<&Path>) -> bool {
    file.is_some_and(|path| matches!(FileType::of(path), Ok(FileType::Raw)))
}

/// The runtime-sized array that ends a block, in bytes.
#[derive(Clone, Copy)]
pub(super) struct RuntimeArray {
    offset: u64,
    stride: u64,
}

pub(super) fn runtime_array(resource: &Resource) -> Option<RuntimeArray> {
    let last = resource.block()?.members.last()?;
    let Type::Array { length: ArrayLength::Runtime, stride, .. } = last.ty else { return None };
    Some(RuntimeArray { offset: last.offset.into(), stride: stride.max(1).into() })
}

impl RuntimeArray {
    pub fn elements(self, extent: Extent) -> u64 {
        extent.bytes().saturating_sub(self.offset) / self.stride
    }
}

impl Extent {
    pub fn bytes(self) -> u64 {
        match self {
            Extent::Image(info) => info.bytes(),
            Extent::Buffer { bytes } => bytes,
        }
    }
}
