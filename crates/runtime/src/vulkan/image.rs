//! Images of every shape, and moving their texels.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, FormatFeatureFlags as Features};
use texelc_ir::{Dimension, Format};

use super::driver::{Driver, Owned};
use super::memory::{Buffer, Run, Way};
use super::multisample::Copier;
use super::tiled::Tiled;
use crate::backend::ImageObject;
use crate::{Error, ImageInfo, Region, Result};

pub(super) struct Image {
    pub info: ImageInfo,
    /// What the device can do with this format, in this kind of storage.
    pub features: Features,
    pub storage: Storage,
    /// For a multisample image, which no copy command takes.
    copier: Option<Copier>,
    driver: Arc<Driver>,
}

pub(super) enum Storage {
    Tiled(Tiled),
    Texels { view: Owned<vk::BufferView>, buffer: Buffer },
}

pub(super) fn vulkan_format(format: Format) -> vk::Format {
    vk::Format::from_raw(format.info().vulkan as i32)
}

pub(super) fn format_properties(driver: &Driver, format: vk::Format) -> vk::FormatProperties {
    // SAFETY: the physical device is the instance's.
    unsafe { driver.instance.raw.get_physical_device_format_properties(driver.abilities.physical, format) }
}

impl Image {
    pub fn new(driver: &Arc<Driver>, info: ImageInfo) -> Result<Image> {
        let properties = format_properties(driver, vulkan_format(info.format));
        let is_buffer = info.shape.dimension == Dimension::Buffer;
        let features = if is_buffer { properties.buffer_features } else { properties.optimal_tiling_features };
        let storage = if is_buffer {
            texels(driver, info, features)?
        } else {
            Storage::Tiled(Tiled::new(driver, info, features)?)
        };
        let copier = info.shape.multisampled.then(|| Copier::new(driver, info.format)).transpose()?;
        Ok(Image { info, features, storage, copier, driver: driver.clone() })
    }

    fn exchange(&self, staging: vk::Buffer, way: Way, region: Region) -> Result<()> {
        let tiled = match &self.storage {
            Storage::Tiled(tiled) => tiled,
            Storage::Texels { buffer, .. } => {
                let run = |(offset, range): (usize, Range<usize>)| Run {
                    offset: offset as u64,
                    staging_offset: range.start as u64,
                    length: range.len() as u64,
                };
                return buffer.exchange(staging, way, self.info.runs(region).map(run));
            }
        };
        let copy = tiled.copy(self.info, region);
        let (device, general) = (&self.driver.raw, vk::ImageLayout::GENERAL);
        // SAFETY: the public types have checked the region, and the buffer is as long as it.
        self.driver.submit(|commands| unsafe {
            match way {
                Way::In => device.cmd_copy_buffer_to_image(commands, staging, *tiled.raw, general, &[copy]),
                Way::Out => device.cmd_copy_image_to_buffer(commands, *tiled.raw, general, staging, &[copy]),
            }
        })
    }
}

impl ImageObject for Image {
    fn read(&self, region: Region, bytes: &mut [u8]) -> Result<()> {
        match (&self.copier, &self.storage) {
            (Some(copier), Storage::Tiled(tiled)) => copier.read(tiled, self.info, region, bytes),
            _ => Buffer::download(&self.driver, bytes, |staging| self.exchange(staging, Way::Out, region)),
        }
    }

    fn write(&self, region: Region, bytes: &[u8]) -> Result<()> {
        match (&self.copier, &self.storage) {
            (Some(copier), Storage::Tiled(tiled)) => copier.write(tiled, self.info, region, bytes),
            _ => Buffer::upload(&self.driver, bytes, |staging| self.exchange(staging, Way::In, region)),
        }
    }
}

fn texels(driver: &Arc<Driver>, info: ImageInfo, features: Features) -> Result<Storage> {
    if !features.contains(Features::STORAGE_TEXEL_BUFFER | Features::UNIFORM_TEXEL_BUFFER) {
        return Err(Error::Unsupported(format!("buffer images of {}", info.format.name())));
    }
    Error::check_limit(
        "a buffer image",
        info.size[0],
        "texels",
        driver.abilities.properties.limits.max_texel_buffer_elements,
    )?;
    let buffer = Buffer::zeros(driver, info.bytes())?;
    let create =
        vk::BufferViewCreateInfo::default().buffer(*buffer.raw).format(vulkan_format(info.format)).range(info.bytes());
    // SAFETY: the format and the length were checked above.
    let view = driver.own("make a buffer image", unsafe { driver.raw.create_buffer_view(&create, None) })?;
    Ok(Storage::Texels { view, buffer })
}
