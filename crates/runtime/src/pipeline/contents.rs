//! The size, format and first contents of each resource: from what is said, then its file, then the first input.

use std::path::Path;

use texelc::limits::PIPELINE_RESOURCE_BYTES;
use texelc::reflect::{ArrayLength, Resource, Type};
use texelc_ir::{Encoding, ImageClass, ImageType};

use super::description::{Levels, Size};
use super::plan::{Plan, is_memory};
use crate::extent::spatial_axes;
use crate::files::{self, BufferLayout, FileType, Picture, Wanted, nearest_format};
use crate::{Error, Format, ImageInfo, Result, host_memory};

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
        return Err(Error::Invalid(format!("`{name}` is a sampler, which has no contents")));
    }
    if uses.clone().next().is_none() {
        return Err(Error::Invalid(format!("no pass binds `{name}`")));
    }
    let is_input = |declared: &Resource| {
        let is_texture = declared.image().is_some_and(|image| image.class != ImageClass::Storage);
        declared.usage.used && (declared.qualifiers.readonly || is_texture)
    };
    let is_filled =
        plan.resources[resource].file.is_some() || plan.is_swapped(resource) || uses.clone().any(|it| it.usage.written);
    if !is_filled && uses.any(is_input) {
        return Err(Error::Invalid(format!("`{name}` is only read, so it needs a file: `--in {name}=FILE`")));
    }
    Ok(())
}

/// Drivers take long to load, and crash if memory runs out meanwhile, so what none would take is refused before that.
fn check_size(name: &str, extent: Extent) -> Result<()> {
    let what = match extent {
        Extent::Image(info) => format!("`{name}`, a {info},"),
        Extent::Buffer { .. } => format!("`{name}`"),
    };
    Error::check_limit(&what, extent.bytes(), "bytes", PIPELINE_RESOURCE_BYTES)?;
    host_memory::check_room(what, extent.bytes())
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
            let name = self.plan.name(resource);
            return Err(Error::Invalid(format!("the size of `{name}` follows itself, or too many others")));
        }
        self.pending.push(resource);
        let contents = match self.image_type(resource) {
            Some(ty) => self.image(resource, ty)?,
            None => self.buffer(resource)?,
        };
        self.pending.pop();
        check_size(self.plan.name(resource), contents.extent)?;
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
            has_samples
                && (is_described(declared.file.as_deref()) || has_size && declared.format.or(ty.format).is_some())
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
        let (size, samples) = (self.image_size(resource, ty)?, self.samples(resource, ty)?);
        let mut format = declared.format.or(ty.format);
        if format.is_none() && !is_described(declared.file.as_deref()) {
            format = Some(self.default_format(resource, ty)?.ok_or_else(|| untold("format", name, "rgba32f"))?);
        }

        let Picture { mut info, bytes } = match (&declared.file, format.zip(size)) {
            (Some(file), _) => Picture::read(file, Wanted { shape: ty.shape, texel: ty.texel, format, size, samples })?,
            (None, said) => {
                let (format, size) = said.expect("what has no file has defaults");
                Picture { info: ImageInfo { samples, ..ImageInfo::new(ty.shape, format, size) }, bytes: Vec::new() }
            }
        };
        info.levels = match declared.levels {
            None => info.levels,
            Some(Levels::All) => info.most_levels(),
            Some(Levels::Count(levels)) => levels.0,
        };
        info.validate().map_err(|error| Error::Invalid(format!("`{name}`: {error}")))?;
        Ok(Contents { extent: Extent::Image(info), bytes })
    }

    /// The size that is said, or that of the first input image. `None` leaves it to the image's own file.
    fn image_size(&mut self, resource: usize, ty: ImageType) -> Result<Option<[u32; 3]>> {
        let (file, coordinates) =
            (self.plan.resources[resource].file.as_deref(), ty.shape.texel_coordinates() as usize);
        let declared = self.declared_size(resource, spatial_axes(ty.shape))?;
        // The length of a raw file tells the size of a single row.
        if declared.is_some() || is_described(file) || file.is_some() && coordinates == 1 {
            return Ok(declared);
        }
        let example = ["W", "H", "D"][..coordinates].join("x");
        let model = self.model()?.ok_or_else(|| untold("size", self.plan.name(resource), &example))?;
        Ok(Some(std::array::from_fn(|axis| if axis < coordinates { model.size[axis] } else { 1 })))
    }

    fn samples(&mut self, resource: usize, ty: ImageType) -> Result<u32> {
        match self.plan.resources[resource].samples {
            Some(samples) => Ok(samples.0),
            None if !ty.shape.multisampled => Ok(1),
            None => {
                let of_model = self.model()?.map(|model| model.samples).filter(|&samples| samples > 1);
                of_model.ok_or_else(|| untold("samples", self.plan.name(resource), "4"))
            }
        }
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
            return Err(Error::Invalid(format!("`{name}` is a buffer, which has no format, samples or levels")));
        }
        let layout = BufferLayout::of(plan.uses(resource));
        let contents = declared.file.as_deref().map(|file| files::read_buffer(file, &layout)).transpose()?;
        let least = plan.uses(resource).filter_map(Resource::least_bytes).max().unwrap_or(0);
        let bytes = match (self.declared_size(resource, 1)?, &contents, plan.uses(resource).find_map(runtime_array)) {
            (Some([bytes, 1, 1]), ..) => bytes.into(),
            (Some(_), ..) => {
                return Err(Error::Invalid(format!("`{name}` is a buffer, whose size is one number of bytes")));
            }
            (None, Some(contents), _) => contents.len() as u64,
            (None, None, None) => least,
            (None, None, Some(array)) => {
                let elements = self.input_elements()?.ok_or_else(|| untold("size", name, "BYTES"))?;
                elements.saturating_mul(array.stride).saturating_add(array.offset)
            }
        };
        let contents = contents.unwrap_or_default();
        let length = contents.len() as u64;
        match &declared.file {
            Some(file) if length > bytes => {
                Err(Error::file(file, format!("it has {length} bytes, but `{name}` has {bytes}")))
            }
            Some(file) if declared.size.is_none() && length < least => {
                Err(Error::file(file, format!("it has {length} bytes, but `{name}` takes at least {least}")))
            }
            _ => Ok(Contents { extent: Extent::Buffer { bytes }, bytes: contents }),
        }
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

/// Whether there is a file that tells its own size and format.
fn is_described(file: Option<&Path>) -> bool {
    file.is_some_and(|path| !matches!(FileType::of(path), Ok(FileType::Raw)))
}

/// The error for a property that has no default. Its flag has the same name.
fn untold(property: &str, name: &str, example: &str) -> Error {
    Error::Invalid(format!("nothing tells the {property} of `{name}`: give `--{property} {name}={example}`"))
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
