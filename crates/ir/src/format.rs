//! The table of image formats. Parsing, checking, packing, file I/O, the tests and the manual all read it.

use spirv::{Capability, ImageFormat};

use crate::Scalar;

/// How the bits of a channel stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// IEEE 754 at 32 and 16 bits. At 11 and 10 bits: five of exponent and no sign.
    Float,
    Unorm,
    Snorm,
    Int,
    Uint,
}

/// The names of a `cl_image_format`'s channel order and data type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenClFormat {
    pub order: &'static str,
    pub data_type: &'static str,
}

/// One row of the table of formats.
#[derive(Clone, Copy, Debug)]
pub struct FormatInfo {
    /// As written in `layout()`.
    pub name: &'static str,
    /// The width of each channel, red first. Red has the lowest bits of the little-endian texel.
    pub bits: &'static [u32],
    pub encoding: Encoding,
    pub spirv: ImageFormat,
    pub capability: Capability,
    /// The value of the matching `VkFormat`.
    pub vulkan: u32,
    /// Whether OpenGL ES has it.
    pub es: bool,
    pub opencl: Option<OpenClFormat>,
}

macro_rules! formats {
    (@opencl) => { None };
    (@opencl $order:ident $data_type:ident) => {
        Some(OpenClFormat { order: stringify!($order), data_type: stringify!($data_type) })
    };
    ($($format:ident $name:literal $bits:tt $encoding:ident $capability:ident $vulkan:literal $es:literal
       $($order:ident $data_type:ident)?;)*) => {
        /// A `layout()` format. The variants have SPIR-V's names.
        ///
        /// ```
        /// let format = texelc_ir::Format::from_name("rgb10_a2").unwrap();
        /// assert_eq!((format.channels(), format.texel_bytes()), (4, 4));
        /// assert!(format.info().opencl.is_none());
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Format { $($format,)* }

        impl Format {
            /// Every format, in the table's order.
            pub const ALL: &[Format] = &[$(Format::$format,)*];
        }

        const TABLE: &[FormatInfo] = &[$(FormatInfo {
            name: $name,
            bits: &$bits,
            encoding: Encoding::$encoding,
            spirv: ImageFormat::$format,
            capability: Capability::$capability,
            vulkan: $vulkan,
            es: $es,
            opencl: formats!(@opencl $($order $data_type)?),
        },)*];
    };
}

formats! {
    //           GLSL             bits                   SPIR-V capability        Vulkan ES    OpenCL
    Rgba32f      "rgba32f"        [32, 32, 32, 32] Float Shader                      109 true  CL_RGBA CL_FLOAT;
    Rg32f        "rg32f"          [32, 32]         Float StorageImageExtendedFormats 103 false CL_RG CL_FLOAT;
    R32f         "r32f"           [32]             Float Shader                      100 true  CL_R CL_FLOAT;
    Rgba16f      "rgba16f"        [16, 16, 16, 16] Float Shader                       97 true  CL_RGBA CL_HALF_FLOAT;
    Rg16f        "rg16f"          [16, 16]         Float StorageImageExtendedFormats  83 false CL_RG CL_HALF_FLOAT;
    R16f         "r16f"           [16]             Float StorageImageExtendedFormats  76 false CL_R CL_HALF_FLOAT;
    R11fG11fB10f "r11f_g11f_b10f" [11, 11, 10]     Float StorageImageExtendedFormats 122 false;
    Rgba16       "rgba16"         [16, 16, 16, 16] Unorm StorageImageExtendedFormats  91 false CL_RGBA CL_UNORM_INT16;
    Rg16         "rg16"           [16, 16]         Unorm StorageImageExtendedFormats  77 false CL_RG CL_UNORM_INT16;
    R16          "r16"            [16]             Unorm StorageImageExtendedFormats  70 false CL_R CL_UNORM_INT16;
    Rgba8        "rgba8"          [8, 8, 8, 8]     Unorm Shader                       37 true  CL_RGBA CL_UNORM_INT8;
    Rg8          "rg8"            [8, 8]           Unorm StorageImageExtendedFormats  16 false CL_RG CL_UNORM_INT8;
    R8           "r8"             [8]              Unorm StorageImageExtendedFormats   9 false CL_R CL_UNORM_INT8;
    Rgb10A2      "rgb10_a2"       [10, 10, 10, 2]  Unorm StorageImageExtendedFormats  64 false;
    Rgba16Snorm  "rgba16_snorm"   [16, 16, 16, 16] Snorm StorageImageExtendedFormats  92 false CL_RGBA CL_SNORM_INT16;
    Rg16Snorm    "rg16_snorm"     [16, 16]         Snorm StorageImageExtendedFormats  78 false CL_RG CL_SNORM_INT16;
    R16Snorm     "r16_snorm"      [16]             Snorm StorageImageExtendedFormats  71 false CL_R CL_SNORM_INT16;
    Rgba8Snorm   "rgba8_snorm"    [8, 8, 8, 8]     Snorm Shader                       38 true  CL_RGBA CL_SNORM_INT8;
    Rg8Snorm     "rg8_snorm"      [8, 8]           Snorm StorageImageExtendedFormats  17 false CL_RG CL_SNORM_INT8;
    R8Snorm      "r8_snorm"       [8]              Snorm StorageImageExtendedFormats  10 false CL_R CL_SNORM_INT8;
    Rgba32i      "rgba32i"        [32, 32, 32, 32] Int   Shader                      108 true  CL_RGBA CL_SIGNED_INT32;
    Rg32i        "rg32i"          [32, 32]         Int   StorageImageExtendedFormats 102 false CL_RG CL_SIGNED_INT32;
    R32i         "r32i"           [32]             Int   Shader                       99 true  CL_R CL_SIGNED_INT32;
    Rgba16i      "rgba16i"        [16, 16, 16, 16] Int   Shader                       96 true  CL_RGBA CL_SIGNED_INT16;
    Rg16i        "rg16i"          [16, 16]         Int   StorageImageExtendedFormats  82 false CL_RG CL_SIGNED_INT16;
    R16i         "r16i"           [16]             Int   StorageImageExtendedFormats  75 false CL_R CL_SIGNED_INT16;
    Rgba8i       "rgba8i"         [8, 8, 8, 8]     Int   Shader                       42 true  CL_RGBA CL_SIGNED_INT8;
    Rg8i         "rg8i"           [8, 8]           Int   StorageImageExtendedFormats  21 false CL_RG CL_SIGNED_INT8;
    R8i          "r8i"            [8]              Int   StorageImageExtendedFormats  14 false CL_R CL_SIGNED_INT8;
    R64i         "r64i"           [64]             Int   Int64ImageEXT               111 false;
    Rgba32ui     "rgba32ui"       [32, 32, 32, 32] Uint  Shader                      107 true  CL_RGBA CL_UNSIGNED_INT32;
    Rg32ui       "rg32ui"         [32, 32]         Uint  StorageImageExtendedFormats 101 false CL_RG CL_UNSIGNED_INT32;
    R32ui        "r32ui"          [32]             Uint  Shader                       98 true  CL_R CL_UNSIGNED_INT32;
    Rgba16ui     "rgba16ui"       [16, 16, 16, 16] Uint  Shader                       95 true  CL_RGBA CL_UNSIGNED_INT16;
    Rg16ui       "rg16ui"         [16, 16]         Uint  StorageImageExtendedFormats  81 false CL_RG CL_UNSIGNED_INT16;
    R16ui        "r16ui"          [16]             Uint  StorageImageExtendedFormats  74 false CL_R CL_UNSIGNED_INT16;
    Rgba8ui      "rgba8ui"        [8, 8, 8, 8]     Uint  Shader                       41 true  CL_RGBA CL_UNSIGNED_INT8;
    Rg8ui        "rg8ui"          [8, 8]           Uint  StorageImageExtendedFormats  20 false CL_RG CL_UNSIGNED_INT8;
    R8ui         "r8ui"           [8]              Uint  StorageImageExtendedFormats  13 false CL_R CL_UNSIGNED_INT8;
    Rgb10a2ui    "rgb10_a2ui"     [10, 10, 10, 2]  Uint  StorageImageExtendedFormats  68 false;
    R64ui        "r64ui"          [64]             Uint  Int64ImageEXT               110 false;
}

impl Format {
    /// The format that `layout()` spells so.
    pub fn from_name(name: &str) -> Option<Format> {
        Format::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// Its row of the table.
    pub fn info(self) -> &'static FormatInfo {
        &TABLE[self as usize]
    }

    /// As written in `layout()`.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// How many it stores: 1 to 4.
    pub fn channels(self) -> u32 {
        self.info().bits.len() as u32
    }

    /// The size of one packed texel.
    pub fn texel_bytes(self) -> u32 {
        self.info().bits.iter().sum::<u32>() / 8
    }

    /// The component type that a shader sees.
    pub fn texel(self) -> Scalar {
        match (self.info().encoding, self.info().bits[0]) {
            (Encoding::Int, 64) => Scalar::I64,
            (Encoding::Uint, 64) => Scalar::U64,
            (Encoding::Int, _) => Scalar::I32,
            (Encoding::Uint, _) => Scalar::U32,
            (Encoding::Float | Encoding::Unorm | Encoding::Snorm, _) => Scalar::F32,
        }
    }

    /// Whether Vulkan stores it only with the `shaderStorageImageExtendedFormats` feature.
    pub fn is_extended(self) -> bool {
        self.info().capability == Capability::StorageImageExtendedFormats
    }

    /// Whether a texel is exactly one scalar of the shader's type, as atomics need.
    pub fn supports_atomics(self) -> bool {
        self.info().bits == [self.texel().bits()]
    }
}
