//! Vulkan's own images, which hold every shape but that of a buffer. They stay in the general layout.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, FormatFeatureFlags as Features, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
use texelc_ir::Dimension;

use super::driver::{Driver, Owned};
use super::image::vulkan_format;
use super::memory::{self, Allocation};
use super::multisample::plain_bits;
use crate::{Error, ImageInfo, Region, Result};

/// An image with its memory. A Rect image is a 2D one.
pub(super) struct Tiled {
    pub raw: Owned<vk::Image>,
    aspect: Aspect,
    _memory: Allocation,
}

impl Tiled {
    /// An image of zeros, for every use that `features` allows.
    pub fn new(driver: &Arc<Driver>, info: ImageInfo, features: Features) -> Result<Tiled> {
        let mut create =
            describe(info).format(vulkan_format(info.format)).usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        if features.contains(Features::STORAGE_IMAGE) || info.shape.multisampled {
            create.usage |= Usage::STORAGE;
        }
        if features.contains(Features::SAMPLED_IMAGE) {
            create.usage |= Usage::SAMPLED;
        }
        // Some drivers multisample only what they can render to. Views give the image its own format all the same.
        if info.shape.multisampled && check_support(driver, info, &create).is_err() {
            create.format = vulkan_format(plain_bits(info.format));
        }
        let image = Tiled::allocate(driver, info, &create, Aspect::COLOR)?;
        let (all, zeros) = (image.subresources(info, 0..info.levels), vk::ClearColorValue::default());
        // SAFETY: the image is new, and the range is all of it.
        driver.submit(|commands| unsafe {
            image.record_first_layout(commands, all);
            driver.raw.cmd_clear_color_image(commands, *image.raw, vk::ImageLayout::GENERAL, &zeros, &[all]);
        })?;
        Ok(image)
    }

    /// An image of a depth format, to be copied to and then sampled.
    pub fn for_depths(driver: &Arc<Driver>, info: ImageInfo, format: vk::Format) -> Result<Tiled> {
        let create = describe(info).format(format).usage(Usage::TRANSFER_DST | Usage::SAMPLED);
        let image = Tiled::allocate(driver, info, &create, Aspect::DEPTH)?;
        // SAFETY: the image is new, and the range is all of it.
        driver.submit(|commands| unsafe {
            image.record_first_layout(commands, image.subresources(info, 0..info.levels))
        })?;
        Ok(image)
    }

    fn allocate(driver: &Arc<Driver>, info: ImageInfo, create: &vk::ImageCreateInfo, aspect: Aspect) -> Result<Tiled> {
        use vk::MemoryPropertyFlags as Property;
        check_support(driver, info, create)?;
        // SAFETY: the device supports the description, and the memory is made to the image's requirements.
        unsafe {
            let raw = driver.own("make an image", driver.raw.create_image(create, None))?;
            let needs = driver.raw.get_image_memory_requirements(*raw);
            let memory = memory::allocate(driver, needs, Property::empty(), Property::DEVICE_LOCAL)?;
            driver.raw.bind_image_memory(*raw, *memory.raw, 0).map_err(Error::driver("make an image"))?;
            Ok(Tiled { raw, aspect, _memory: memory })
        }
    }

    /// Takes a new image to the general layout, ready for a transfer.
    ///
    /// # Safety
    /// `commands` is being recorded, and `range` lies in the image.
    unsafe fn record_first_layout(&self, commands: vk::CommandBuffer, range: vk::ImageSubresourceRange) {
        let barrier = vk::ImageMemoryBarrier::default()
            .image(*self.raw)
            .subresource_range(range)
            .new_layout(vk::ImageLayout::GENERAL)
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
        let (before, after) = (vk::PipelineStageFlags::TOP_OF_PIPE, vk::PipelineStageFlags::TRANSFER);
        let (device, flags) = (&self.raw.driver.raw, vk::DependencyFlags::empty());
        // SAFETY: the caller's promise.
        unsafe { device.cmd_pipeline_barrier(commands, before, after, flags, &[], &[], &[barrier]) }
    }

    /// Describes a copy between a region and the start of a buffer.
    pub fn copy(&self, info: ImageInfo, region: Region) -> vk::BufferImageCopy {
        let axes = info.spatial_axes();
        let (base_array_layer, layer_count) =
            region.origin.get(axes).map_or((0, 1), |&first| (first, region.size[axes]));
        let [x, y, z] = std::array::from_fn(|axis| if axis < axes { region.origin[axis] as i32 } else { 0 });
        let subresource = vk::ImageSubresourceLayers {
            aspect_mask: self.aspect,
            mip_level: region.level,
            base_array_layer,
            layer_count,
        };
        vk::BufferImageCopy::default()
            .image_subresource(subresource)
            .image_offset(vk::Offset3D { x, y, z })
            .image_extent(extent(region.size, axes))
    }

    /// These levels in the shape of `info` and in `format`, which are the image's own or compatible with them.
    pub fn view(&self, info: ImageInfo, format: vk::Format, levels: Range<u32>) -> Result<Owned<vk::ImageView>> {
        let view_type = match (info.shape.dimension, info.shape.arrayed) {
            (Dimension::D1 | Dimension::Buffer, false) => vk::ImageViewType::TYPE_1D,
            (Dimension::D1 | Dimension::Buffer, true) => vk::ImageViewType::TYPE_1D_ARRAY,
            (Dimension::D2 | Dimension::Rect, false) => vk::ImageViewType::TYPE_2D,
            (Dimension::D2 | Dimension::Rect, true) => vk::ImageViewType::TYPE_2D_ARRAY,
            (Dimension::D3, _) => vk::ImageViewType::TYPE_3D,
            (Dimension::Cube, false) => vk::ImageViewType::CUBE,
            (Dimension::Cube, true) => vk::ImageViewType::CUBE_ARRAY,
        };
        let create = vk::ImageViewCreateInfo::default()
            .image(*self.raw)
            .view_type(view_type)
            .format(format)
            .subresource_range(self.subresources(info, levels));
        let driver = &self.raw.driver;
        // SAFETY: the levels and layers are the image's.
        driver.own("make an image view", unsafe { driver.raw.create_image_view(&create, None) })
    }

    fn subresources(&self, info: ImageInfo, levels: Range<u32>) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: self.aspect,
            base_mip_level: levels.start,
            level_count: levels.end - levels.start,
            base_array_layer: 0,
            layer_count: info.layers(),
        }
    }
}

/// All but the format and the usage.
fn describe(info: ImageInfo) -> vk::ImageCreateInfo<'static> {
    let mut flags = vk::ImageCreateFlags::empty();
    if info.shape.is_cube() {
        flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
    }
    if info.shape.multisampled {
        flags |= vk::ImageCreateFlags::MUTABLE_FORMAT;
    }
    vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type([vk::ImageType::TYPE_1D, vk::ImageType::TYPE_2D, vk::ImageType::TYPE_3D][info.spatial_axes() - 1])
        .extent(extent(info.size, info.spatial_axes()))
        .mip_levels(info.levels)
        .array_layers(info.layers())
        .samples(vk::SampleCountFlags::from_raw(info.samples))
}

fn check_support(driver: &Driver, info: ImageInfo, create: &vk::ImageCreateInfo) -> Result<()> {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, .. } = *create;
    let (instance, physical) = (&driver.instance.raw, driver.abilities.physical);
    // SAFETY: the physical device is the instance's.
    let most = unsafe {
        instance.get_physical_device_image_format_properties(physical, format, image_type, tiling, usage, flags)
    };
    // A shader's multisample image must have several samples.
    let has_samples = |most: &vk::ImageFormatProperties| {
        most.sample_counts.contains(create.samples) && info.shape.multisampled == (info.samples > 1)
    };
    let most = most.ok().filter(has_samples).ok_or_else(|| Error::Unsupported(format!("a {info}")))?;
    let lengths = [
        ("columns", create.extent.width, most.max_extent.width),
        ("rows", create.extent.height, most.max_extent.height),
        ("slices", create.extent.depth, most.max_extent.depth),
        ("layers", create.array_layers, most.max_array_layers),
        ("levels", create.mip_levels, most.max_mip_levels),
    ];
    for (unit, wanted, limit) in lengths {
        Error::check_limit(format_args!("a {info}"), wanted, unit, limit)?;
    }
    Error::check_limit(format_args!("a {info}"), info.bytes(), "bytes", most.max_resource_size)
}

/// The first `axes` lengths, without the layers that follow them.
fn extent(size: [u32; 3], axes: usize) -> vk::Extent3D {
    let [width, height, depth] = std::array::from_fn(|axis| if axis < axes { size[axis] } else { 1 });
    vk::Extent3D { width, height, depth }
}
