//! Vulkan compares only against depth formats, and GLSL's images have none. So a shadow sampler reads a copy.

use std::ops::Range;
use std::sync::Arc;

use ash::{ext, khr, vk};
use texelc_ir::Format;

use super::driver::Driver;
use super::image::format_properties;
use super::memory::Buffer;
use super::tiled::Tiled;
use crate::{Error, ImageInfo, Region, Result};

/// A depth image that is filled from a colour image before each dispatch, since an earlier one may have written that.
pub(super) struct DepthCopy {
    pub image: Tiled,
    pub format: vk::Format,
    source: vk::Image,
    /// No command copies straight from colours to depths.
    between: Buffer,
    /// For each level: from the source to the buffer, and from there to the image.
    copies: [Vec<vk::BufferImageCopy>; 2],
}

impl DepthCopy {
    /// A copy of these `levels` of `source`. `info` describes them, as an image of their own.
    pub fn new(driver: &Arc<Driver>, source: &Tiled, info: ImageInfo, levels: Range<u32>) -> Result<DepthCopy> {
        let format = depth_format(driver, info.format)?;
        let (image, mut copies) = (Tiled::for_depths(driver, info, format)?, [Vec::new(), Vec::new()]);
        let mut offset = 0;
        for (own_level, source_level) in (0..).zip(levels) {
            let region = info.whole(own_level);
            copies[0].push(source.copy(info, Region { level: source_level, ..region }).buffer_offset(offset));
            copies[1].push(image.copy(info, region).buffer_offset(offset));
            // Depths must start at a whole word.
            offset = (offset + info.region_bytes(region)).next_multiple_of(4);
        }
        Ok(DepthCopy { image, format, source: *source.raw, between: Buffer::zeros(driver, offset)?, copies })
    }

    /// Brings the copy up to date.
    ///
    /// # Safety
    /// `commands` is being recorded, and the source lives until it has run.
    pub unsafe fn record(&self, commands: vk::CommandBuffer) {
        let (driver, between, general) = (&self.between.raw.driver, *self.between.raw, vk::ImageLayout::GENERAL);
        // SAFETY: the caller's promise, and each copy is of a whole level that both images and the buffer hold.
        unsafe {
            driver.raw.cmd_copy_image_to_buffer(commands, self.source, general, between, &self.copies[0]);
            driver.barrier(commands);
            driver.raw.cmd_copy_buffer_to_image(commands, between, *self.image.raw, general, &self.copies[1]);
            driver.barrier(commands);
        }
    }
}

/// The depth format that has the same bits.
fn depth_format(driver: &Driver, format: Format) -> Result<vk::Format> {
    let abilities = &driver.abilities;
    let has = |extension| abilities.extensions.contains(&extension);
    let depth = match format {
        Format::R16 => Some(vk::Format::D16_UNORM),
        // Without the extension, no depth may lie outside 0 to 1.
        Format::R32f if has(ext::depth_range_unrestricted::NAME) => Some(vk::Format::D32_SFLOAT),
        _ => None,
    };
    let needed = vk::FormatFeatureFlags::SAMPLED_IMAGE | vk::FormatFeatureFlags::TRANSFER_DST;
    // On a portability device, samplers that compare are one more optional feature.
    let can_compare = abilities.has_graphics && !has(khr::portability_subset::NAME);
    depth
        .filter(|&depth| can_compare && format_properties(driver, depth).optimal_tiling_features.contains(needed))
        .ok_or_else(|| Error::Unsupported(format!("shadow samplers of {} images", format.name())))
}
