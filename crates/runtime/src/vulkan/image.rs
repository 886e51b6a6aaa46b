//! Images. They stay in the general layout, and a Rect image is a 2D one.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, FormatFeatureFlags as Features, ImageUsageFlags as Usage};
use texelc_ir::{Dimension, Format};

use super::driver::{Driver, Owned};
use super::memory::{self, Allocation, Buffer, Way};
use super::multisample::{Copier, plain_bits};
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

pub(super) struct Tiled {
    raw: Owned<vk::Image>,
    _memory: Allocation,
}

fn vulkan_format(format: Format) -> vk::Format {
    vk::Format::from_raw(format.info().vulkan as i32)
}

impl Image {
    pub fn new(driver: &Arc<Driver>, info: ImageInfo) -> Result<Image> {
        let format = vulkan_format(info.format);
        // SAFETY: the physical device is the instance's.
        let properties =
            unsafe { driver.instance.raw.get_physical_device_format_properties(driver.abilities.physical, format) };
        let (features, storage) = match info.shape.dimension {
            Dimension::Buffer => (properties.buffer_features, texels(driver, info, properties.buffer_features)?),
            _ => (
                properties.optimal_tiling_features,
                Storage::Tiled(Tiled::new(driver, info, properties.optimal_tiling_features)?),
            ),
        };
        let copier = info.shape.multisampled.then(|| Copier::new(driver, info.format)).transpose()?;
        Ok(Image { info, features, storage, copier, driver: driver.clone() })
    }

    fn exchange(&self, staging: vk::Buffer, way: Way, region: Region) -> Result<()> {
        let tiled = match &self.storage {
            Storage::Tiled(tiled) => tiled,
            Storage::Texels { buffer, .. } => {
                let runs = self
                    .info
                    .runs(region)
                    .map(|(offset, range)| [offset, range.start, range.len()].map(|it| it as u64));
                return buffer.exchange(staging, way, runs);
            }
        };
        let axes = self.info.spatial_axes();
        let (layers_from, layers) = region.origin.get(axes).map_or((0, 1), |&first| (first, region.size[axes]));
        let [x, y, z] = std::array::from_fn(|axis| if axis < axes { region.origin[axis] as i32 } else { 0 });
        let subresource = vk::ImageSubresourceLayers {
            aspect_mask: vk::ImageAspectFlags::COLOR,
            mip_level: region.level,
            base_array_layer: layers_from,
            layer_count: layers,
        };
        let copy = vk::BufferImageCopy::default()
            .image_subresource(subresource)
            .image_offset(vk::Offset3D { x, y, z })
            .image_extent(extent(region.size, axes));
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

impl Tiled {
    fn new(driver: &Arc<Driver>, info: ImageInfo, features: Features) -> Result<Tiled> {
        let mut create = describe(info, features);
        // Some drivers multisample only what they can render to. Views give the image its own format all the same.
        if info.shape.multisampled && check_support(driver, info, &create).is_err() {
            create.format = vulkan_format(plain_bits(info.format));
        }
        check_support(driver, info, &create)?;
        let (device, all) = (&driver.raw, subresources(info, 0..info.levels));
        // SAFETY: the device supports the description, and the memory is made to the image's requirements.
        unsafe {
            let raw = driver.own("make an image", device.create_image(&create, None))?;
            let needs = device.get_image_memory_requirements(*raw);
            let memory = memory::allocate(
                driver,
                needs,
                vk::MemoryPropertyFlags::empty(),
                vk::MemoryPropertyFlags::DEVICE_LOCAL,
            )?;
            device.bind_image_memory(*raw, *memory.raw, 0).map_err(Error::driver("make an image"))?;
            driver.submit(|commands| {
                let to_general = vk::ImageMemoryBarrier::default()
                    .image(*raw)
                    .subresource_range(all)
                    .new_layout(vk::ImageLayout::GENERAL)
                    .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
                let (before, after) = (vk::PipelineStageFlags::TOP_OF_PIPE, vk::PipelineStageFlags::TRANSFER);
                device.cmd_pipeline_barrier(
                    commands,
                    before,
                    after,
                    vk::DependencyFlags::empty(),
                    &[],
                    &[],
                    &[to_general],
                );
                device.cmd_clear_color_image(
                    commands,
                    *raw,
                    vk::ImageLayout::GENERAL,
                    &vk::ClearColorValue::default(),
                    &[all],
                );
            })?;
            Ok(Tiled { raw, _memory: memory })
        }
    }

    /// These levels as an image of the shape and format of `info`, which are the image's own or compatible with them.
    pub fn view(&self, info: ImageInfo, levels: Range<u32>) -> Result<Owned<vk::ImageView>> {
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
            .format(vulkan_format(info.format))
            .subresource_range(subresources(info, levels));
        let driver = &self.raw.driver;
        // SAFETY: the levels and layers are the image's.
        driver.own("make an image view", unsafe { driver.raw.create_image_view(&create, None) })
    }
}

fn describe(info: ImageInfo, features: Features) -> vk::ImageCreateInfo<'static> {
    let (mut usage, mut flags) = (Usage::TRANSFER_SRC | Usage::TRANSFER_DST, vk::ImageCreateFlags::empty());
    if features.contains(Features::STORAGE_IMAGE) || info.shape.multisampled {
        usage |= Usage::STORAGE;
    }
    if features.contains(Features::SAMPLED_IMAGE) {
        usage |= Usage::SAMPLED;
    }
    if info.shape.is_cube() {
        flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
    }
    if info.shape.multisampled {
        flags |= vk::ImageCreateFlags::MUTABLE_FORMAT;
    }
    vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type([vk::ImageType::TYPE_1D, vk::ImageType::TYPE_2D, vk::ImageType::TYPE_3D][info.spatial_axes() - 1])
        .format(vulkan_format(info.format))
        .extent(extent(info.size, info.spatial_axes()))
        .mip_levels(info.levels)
        .array_layers(info.layers())
        .samples(vk::SampleCountFlags::from_raw(info.samples))
        .usage(usage)
}

fn check_support(driver: &Driver, info: ImageInfo, create: &vk::ImageCreateInfo) -> Result<()> {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, .. } = *create;
    // SAFETY: the physical device is the instance's.
    let most = unsafe {
        driver.instance.raw.get_physical_device_image_format_properties(
            driver.abilities.physical,
            format,
            image_type,
            tiling,
            usage,
            flags,
        )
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

fn subresources(info: ImageInfo, levels: Range<u32>) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        base_mip_level: levels.start,
        level_count: levels.end - levels.start,
        base_array_layer: 0,
        layer_count: info.layers(),
    }
}
