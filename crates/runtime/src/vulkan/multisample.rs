//! Reading and writing multisample images, which only a shader can do.

use std::sync::Arc;

use ash::vk;
use texelc::{Options, Source};
use texelc_ir::{Format, ImageShape};

use super::driver::Driver;
use super::image::vulkan_format;
use super::memory::{Buffer, Way};
use super::pipeline::{Call, Descriptor, Pipeline, Recipe};
use super::tiled::Tiled;
use crate::{Error, ImageInfo, Region, Result, host_memory};

/// The shader's `uvec4`, of which a sample takes the first bytes.
const SAMPLE_BYTES: usize = 16;
const GROUP_SIDE: u32 = 8;

/// The integer format through which the bits of `format` pass unchanged.
pub(super) fn plain_bits(format: Format) -> Format {
    match format.texel_bytes() {
        1 => Format::R8ui,
        2 => Format::R16ui,
        4 => Format::R32ui,
        8 => Format::Rg32ui,
        _ => Format::Rgba32ui,
    }
}

pub(super) struct Copier {
    pipeline: Arc<Pipeline>,
    bits: Format,
    driver: Arc<Driver>,
}

impl Copier {
    pub fn new(driver: &Arc<Driver>, format: Format) -> Result<Copier> {
        let bits = plain_bits(format);
        let source = Source::new("multisample.comp", include_str!("multisample.comp"));
        let words = texelc::compile_spirv(source, &Options::default().define("FORMAT", bits.name()))?.output;
        let bindings = vec![(vk::DescriptorType::STORAGE_IMAGE, 1), (vk::DescriptorType::STORAGE_BUFFER, 1)];
        let pipeline = Pipeline::get(driver, Recipe { words: words.into(), bindings, push_bytes: 32 })?;
        Ok(Copier { pipeline, bits, driver: driver.clone() })
    }

    pub fn read(&self, image: &Tiled, info: ImageInfo, region: Region, bytes: &mut [u8]) -> Result<()> {
        let (width, mut wide) = (self.bits.texel_bytes() as usize, self.widened(bytes.len())?);
        Buffer::download(&self.driver, &mut wide, |staging| self.copy(image, info, region, staging, Way::Out))?;
        let samples = bytes.chunks_exact_mut(width).zip(wide.chunks_exact(SAMPLE_BYTES));
        samples.for_each(|(sample, wide)| sample.copy_from_slice(&wide[..width]));
        Ok(())
    }

    pub fn write(&self, image: &Tiled, info: ImageInfo, region: Region, bytes: &[u8]) -> Result<()> {
        let (width, mut wide) = (self.bits.texel_bytes() as usize, self.widened(bytes.len())?);
        let samples = bytes.chunks_exact(width).zip(wide.chunks_exact_mut(SAMPLE_BYTES));
        samples.for_each(|(sample, wide)| wide[..width].copy_from_slice(sample));
        Buffer::upload(&self.driver, &wide, |staging| self.copy(image, info, region, staging, Way::In))
    }

    fn widened(&self, bytes: usize) -> Result<Vec<u8>> {
        let (what, wide) = ("a transfer of samples", bytes / self.bits.texel_bytes() as usize * SAMPLE_BYTES);
        Error::check_limit(
            what,
            wide as u64,
            "bytes",
            self.driver.abilities.properties.limits.max_storage_buffer_range,
        )?;
        host_memory::check_room(what, wide as u64)?;
        Ok(vec![0; wide])
    }

    fn copy(&self, image: &Tiled, info: ImageInfo, region: Region, staging: vk::Buffer, way: Way) -> Result<()> {
        let layered = ImageInfo { shape: ImageShape { arrayed: true, ..info.shape }, ..info };
        let view = image.view(layered, vulkan_format(self.bits), 0..1)?;
        let descriptors = [Descriptor::Image(*view, vk::Sampler::null()), Descriptor::Buffer(staging, vk::WHOLE_SIZE)];
        let call = Call::new(self.pipeline.clone(), &descriptors)?;
        let Region { origin: [x, y, z], size: [width, height, depth], .. } = region;
        let push = [x, y, z, info.samples, width, height, depth, (way == Way::In).into()].map(u32::to_ne_bytes);
        // SAFETY: the view and the buffer outlive the submission.
        self.driver.submit(|commands| unsafe {
            call.bind(commands, push.as_flattened());
            self.driver.raw.cmd_dispatch(commands, width.div_ceil(GROUP_SIDE), height.div_ceil(GROUP_SIDE), depth);
        })
    }
}
