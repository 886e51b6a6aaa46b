//! Image types, and the operations that sample them.

use std::fmt;

use bitflags::bitflags;

use crate::{Format, Scalar};

/// What the coordinates of an image span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D1,
    D2,
    /// Two-dimensional, but never equal to [`Dimension::D2`]: it is sampled by texel coordinates and has no mip levels.
    Rect,
    D3,
    Cube,
    Buffer,
}

/// The part of an image type's name that follows `image` or `sampler`, such as `2DMSArray`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageShape {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
}

/// How a shader reaches an image's texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageClass {
    /// `image2D`: loaded, stored and updated texel by texel.
    Storage,
    /// `texture2D`: sampled through a separate sampler.
    Texture,
    /// `sampler2D`: a texture with its sampler.
    Combined,
    /// `sampler2DShadow`: a texture with a sampler that compares depths.
    Shadow,
    /// `subpassInput`: read at the fragment's own position.
    Subpass,
}

/// The type of an image or a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub class: ImageClass,
    /// `F32`, `I32`, `U32`, `I64` or `U64`.
    pub texel: Scalar,
    pub shape: ImageShape,
    /// Only a storage image can have one, and a parameter has none until its function is specialised.
    pub format: Option<Format>,
}

impl ImageShape {
    /// The shapes that GLSL has.
    pub const ALL: [ImageShape; 11] = {
        const fn shape(dimension: Dimension, arrayed: bool, multisampled: bool) -> ImageShape {
            ImageShape { dimension, arrayed, multisampled }
        }
        [
            shape(Dimension::D1, false, false),
            shape(Dimension::D1, true, false),
            shape(Dimension::D2, false, false),
            shape(Dimension::D2, true, false),
            shape(Dimension::Rect, false, false),
            shape(Dimension::D2, false, true),
            shape(Dimension::D2, true, true),
            shape(Dimension::D3, false, false),
            shape(Dimension::Cube, false, false),
            shape(Dimension::Cube, true, false),
            shape(Dimension::Buffer, false, false),
        ]
    };

    /// Whether it is [`Dimension::Rect`].
    pub fn is_rect(self) -> bool {
        self.dimension == Dimension::Rect
    }

    /// Whether it is a cube or an array of cubes.
    pub fn is_cube(self) -> bool {
        self.dimension == Dimension::Cube
    }

    /// Whether a texture of this shape can be mipmapped.
    pub fn has_levels(self) -> bool {
        !self.multisampled && !matches!(self.dimension, Dimension::Rect | Dimension::Buffer)
    }

    /// The components of a position within one layer, of an offset and of a gradient. A cube's is a direction.
    pub fn axes(self) -> u32 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Rect => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// The components of an integer texel coordinate. A cube array's third is `6 * layer + face`.
    pub fn texel_coordinates(self) -> u32 {
        self.axes() + u32::from(self.arrayed && !self.is_cube())
    }

    /// The components of a coordinate to sample at.
    pub fn sample_coordinates(self) -> u32 {
        self.axes() + u32::from(self.arrayed)
    }

    /// The components of the size. A cube array's third counts whole cubes.
    pub fn size_components(self) -> u32 {
        self.sample_coordinates() - u32::from(self.is_cube())
    }
}

impl ImageType {
    /// Whether it is [`Dimension::Rect`].
    pub fn is_rect(self) -> bool {
        self.shape.is_rect()
    }
}

impl fmt::Display for ImageShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimension = match self.dimension {
            Dimension::D1 => "1D",
            Dimension::D2 => "2D",
            Dimension::Rect => "2DRect",
            Dimension::D3 => "3D",
            Dimension::Cube => "Cube",
            Dimension::Buffer => "Buffer",
        };
        write!(f, "{dimension}{}{}", if self.multisampled { "MS" } else { "" }, if self.arrayed { "Array" } else { "" })
    }
}

impl fmt::Display for ImageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, shape) = (self.texel.prefix(), self.shape);
        match self.class {
            ImageClass::Storage => write!(f, "{prefix}image{shape}"),
            ImageClass::Texture => write!(f, "{prefix}texture{shape}"),
            ImageClass::Combined => write!(f, "{prefix}sampler{shape}"),
            ImageClass::Shadow => write!(f, "sampler{shape}Shadow"),
            ImageClass::Subpass => write!(f, "{prefix}subpassInput{}", if shape.multisampled { "MS" } else { "" }),
        }
    }
}

/// A read from a sampled image. Its operands are the image, the coordinate, then one for each flag in the flags' order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureOp {
    pub action: TextureAction,
    pub operands: TextureOperands,
}

/// What a [`TextureOp`] does with the texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureAction {
    /// Filters. Outside fragment shaders it always has a level or gradients. With `COMPARE` the result is a scalar.
    Sample,
    /// Like `Sample`, with one more component in the coordinate that divides the others and the compared depth.
    Project,
    /// Reads one texel, at an integer coordinate.
    Fetch,
    /// Reads one component, or one comparison, of each of the four texels that linear filtering would use.
    Gather,
    /// Gives the level that sampling would use, clamped and not.
    QueryLod,
}

bitflags! {
    /// The optional operands that a [`TextureOp`] has.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct TextureOperands: u16 {
        /// The depth to compare with.
        const COMPARE = 1 << 0;
        /// The constant index of the component to gather.
        const COMPONENT = 1 << 1;
        const BIAS = 1 << 2;
        const LOD = 1 << 3;
        const GRADIENT_X = 1 << 4;
        const GRADIENT_Y = 1 << 5;
        /// In texels. Constant, except for a gather.
        const OFFSET = 1 << 6;
        /// A constant `ivec2[4]`.
        const OFFSETS = 1 << 7;
        const SAMPLE = 1 << 8;
    }
}

impl TextureOp {
    /// Where an optional operand stands among the instruction's operands.
    pub fn position(self, operand: TextureOperands) -> Option<usize> {
        let earlier = self.operands.bits() & (operand.bits() - 1);
        self.operands.contains(operand).then_some(2 + earlier.count_ones() as usize)
    }
}
