//! What an image is, apart from its texels, and where each texel lies among its bytes.

use std::fmt;
use std::ops::Range;

use texelc_ir::{Dimension, Format, ImageShape};

use crate::{Error, Result};

/// The shape, format and size of an image.
///
/// Its bytes are texels packed as the matching Vulkan format packs them, with no padding: sample fastest, then x, y and
/// z, then level.
///
/// ```
/// use texelc_runtime::{Format, ImageInfo};
///
/// let chain = ImageInfo { levels: 3, ..ImageInfo::d2(Format::Rgba8, 4, 2) };
/// assert_eq!(chain.level(1).size, [2, 1, 1]);
/// assert_eq!((chain.level_offset(1), chain.bytes()), (32, 44));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageInfo {
    /// Its dimension, and whether it is arrayed or multisampled.
    pub shape: ImageShape,
    /// How each sample is packed.
    pub format: Format,
    /// The range of each texel coordinate, and 1 for those that the shape lacks. Layers come last, and a cube counts
    /// its faces.
    pub size: [u32; 3],
    /// 1 unless the shape is multisampled.
    pub samples: u32,
    /// The mip levels, from 1 to [`ImageInfo::most_levels`].
    pub levels: u32,
}

/// A box of texels, with all their samples, in one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The level, where 0 is the largest.
    pub level: u32,
    /// The coordinate of its first texel, with zeros for the axes that the shape lacks.
    pub origin: [u32; 3],
    /// Its texels along each axis, with ones for those that the shape lacks.
    pub size: [u32; 3],
}

impl ImageInfo {
    /// An image with one sample and one level.
    pub fn new(shape: ImageShape, format: Format, size: [u32; 3]) -> ImageInfo {
        ImageInfo { shape, format, size, samples: 1, levels: 1 }
    }

    /// A plain 2D image with one level.
    pub fn d2(format: Format, width: u32, height: u32) -> ImageInfo {
        let shape = ImageShape { dimension: Dimension::D2, arrayed: false, multisampled: false };
        ImageInfo::new(shape, format, [width, height, 1])
    }

    pub(crate) fn spatial_axes(&self) -> usize {
        spatial_axes(self.shape)
    }

    /// The number of layers or faces.
    pub fn layers(&self) -> u32 {
        self.size.get(self.spatial_axes()).copied().unwrap_or(1)
    }

    /// The number of levels in a chain that ends at one texel.
    pub fn most_levels(&self) -> u32 {
        let longest = self.size[..self.spatial_axes()].iter().fold(1, |longest, &length| length.max(longest));
        if self.shape.has_levels() { longest.ilog2() + 1 } else { 1 }
    }

    /// One level, as an image of its own.
    pub fn level(&self, level: u32) -> ImageInfo {
        let mut size = self.size;
        size[..self.spatial_axes()].iter_mut().for_each(|length| *length = length.unbounded_shr(level).max(1));
        ImageInfo { size, levels: 1, ..*self }
    }

    /// All of one level.
    pub fn whole(&self, level: u32) -> Region {
        Region { level, origin: [0; 3], size: self.level(level).size }
    }

    /// The bytes of one texel with all its samples.
    pub(crate) fn texel_stride(&self) -> u64 {
        u64::from(self.format.texel_bytes()) * u64::from(self.samples)
    }

    /// The bytes of the texels in a region.
    pub fn region_bytes(&self, region: Region) -> u64 {
        region.size.iter().fold(self.texel_stride(), |bytes, &length| bytes.saturating_mul(length.into()))
    }

    /// Where a level starts among the image's bytes.
    pub fn level_offset(&self, level: u32) -> u64 {
        (0..level).fold(0, |offset, before| self.region_bytes(self.whole(before)).saturating_add(offset))
    }

    /// The bytes of all levels. Like the other sizes, it stops at [`u64::MAX`].
    pub fn bytes(&self) -> u64 {
        self.level_offset(self.levels)
    }

    /// The unbroken runs of a region's bytes: where each starts in the image, and where it lies in the region.
    pub(crate) fn runs(&self, region: Region) -> impl Iterator<Item = (usize, Range<usize>)> {
        let widen = |numbers: [u32; 3]| numbers.map(|number| number as usize);
        let ([width, height, _], [x, y, z], size) =
            (widen(self.level(region.level).size), widen(region.origin), widen(region.size));
        let rows_in_run = match (size[0] == width, size[1] == height) {
            (true, true) => size[1] * size[2],
            (true, false) => size[1],
            (false, _) => 1,
        };
        let (start, stride) = (self.level_offset(region.level) as usize, self.texel_stride() as usize);
        (0..size[1] * size[2]).step_by(rows_in_run).map(move |row| {
            let texel = ((z + row / size[1]) * height + y + row % size[1]) * width + x;
            (start + texel * stride, row * size[0] * stride..(row + rows_in_run) * size[0] * stride)
        })
    }

    /// Refuses what no device could make.
    pub fn validate(&self) -> Result<()> {
        match self.fault() {
            Some(fault) => Err(Error::Invalid(format!("there can be no {self}: {fault}"))),
            None => Ok(()),
        }
    }

    fn fault(&self) -> Option<String> {
        let (shape, [width, height, depth]) = (self.shape, self.size);
        let coordinates = shape.texel_coordinates() as usize;
        Some(if !ImageShape::ALL.contains(&shape) {
            "GLSL has no such shape".into()
        } else if self.size.contains(&0) {
            "it has no texels".into()
        } else if self.size[coordinates..].iter().any(|&length| length != 1) {
            format!("its size has only {}", if coordinates == 1 { "a width" } else { "two numbers" })
        } else if shape.is_cube() && width != height {
            "a cube's faces are square".into()
        } else if shape.is_cube() && (depth % 6 != 0 || !shape.arrayed && depth != 6) {
            "the last number counts faces, six for each cube".into()
        } else if !shape.multisampled && self.samples != 1 {
            format!("only a multisample image has {} samples", self.samples)
        } else if !self.samples.is_power_of_two() || self.samples > 64 {
            "the samples must be a power of two, up to 64".into()
        } else if !(1..=self.most_levels()).contains(&self.levels) {
            format!("it has from 1 to {} levels, not {}", self.most_levels(), self.levels)
        } else {
            return None;
        })
    }

    pub(crate) fn check_region(&self, region: Region) -> Result<()> {
        let bounds = self.level(region.level).size;
        let fits = |axis: usize| (1..=bounds[axis].saturating_sub(region.origin[axis])).contains(&region.size[axis]);
        if region.level < self.levels && (0..3).all(fits) {
            return Ok(());
        }
        let Region { level, origin, size } = region;
        Err(Error::Invalid(format!("{size:?} texels at {origin:?} in level {level} are no part of this {self}")))
    }
}

/// How many of a texel's coordinates are positions. The one after them, if any, counts layers or faces.
pub(crate) fn spatial_axes(shape: ImageShape) -> usize {
    if shape.is_cube() { 2 } else { shape.axes() as usize }
}

/// A size as the command line spells it, without its trailing ones.
pub(crate) fn display_size(size: [u32; 3]) -> impl fmt::Display {
    fmt::from_fn(move |f| match size {
        [width, 1, 1] => write!(f, "{width}"),
        [width, height, 1] => write!(f, "{width}x{height}"),
        [width, height, depth] => write!(f, "{width}x{height}x{depth}"),
    })
}

impl fmt::Display for ImageInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} image of {} texels", self.format.name(), self.shape, display_size(self.size))?;
        if self.shape.multisampled {
            write!(f, " with {} samples", self.samples)?;
        }
        Ok(())
    }
}
