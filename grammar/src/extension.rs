//! The table of extensions.

use std::fmt;

macro_rules! extensions {
    ($($variant:ident $name:literal $(implies [$($implied:ident),*])?,)*) => {
        /// An extension that `#extension` can turn on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Extension {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Extension {
            pub const ALL: &[Extension] = &[$(Extension::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Extension::$variant => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Extension> {
                match name {
                    $($name => Some(Extension::$variant),)*
                    _ => None,
                }
            }

            /// This extension and all those that come with it.
            pub const fn with_implied(self) -> ExtensionSet {
                match self {
                    $(Extension::$variant => ExtensionSet::of(&[Extension::$variant $($(, Extension::$implied)*)?]),)*
                }
            }
        }
    };
}

extensions! {
    ArbComputeShader "GL_ARB_compute_shader",
    ArbEnhancedLayouts "GL_ARB_enhanced_layouts",
    ArbExplicitAttribLocation "GL_ARB_explicit_attrib_location",
    ArbFragmentShaderInterlock "GL_ARB_fragment_shader_interlock",
    ArbGpuShader5 "GL_ARB_gpu_shader5",
    ArbGpuShaderFp64 "GL_ARB_gpu_shader_fp64",
    ArbGpuShaderInt64 "GL_ARB_gpu_shader_int64",
    ArbSeparateShaderObjects "GL_ARB_separate_shader_objects",
    ArbShaderDrawParameters "GL_ARB_shader_draw_parameters",
    ArbShaderImageLoadStore "GL_ARB_shader_image_load_store",
    ArbShaderImageSize "GL_ARB_shader_image_size",
    ArbShaderStorageBufferObject "GL_ARB_shader_storage_buffer_object",
    ArbShaderTextureImageSamples "GL_ARB_shader_texture_image_samples",
    ArbShadingLanguage420pack "GL_ARB_shading_language_420pack",
    ArbShadingLanguageInclude "GL_ARB_shading_language_include" implies [GoogleCppStyleLineDirective],
    ArbTextureRectangle "GL_ARB_texture_rectangle",
    ExtBufferReference "GL_EXT_buffer_reference",
    ExtBufferReference2 "GL_EXT_buffer_reference2" implies [ExtBufferReference],
    ExtBufferReferenceUvec2 "GL_EXT_buffer_reference_uvec2" implies [ExtBufferReference],
    ExtControlFlowAttributes "GL_EXT_control_flow_attributes",
    ExtDebugPrintf "GL_EXT_debug_printf",
    ExtDemoteToHelperInvocation "GL_EXT_demote_to_helper_invocation",
    ExtMultiview "GL_EXT_multiview",
    ExtNonuniformQualifier "GL_EXT_nonuniform_qualifier",
    ExtNullInitializer "GL_EXT_null_initializer",
    ExtSamplerlessTextureFunctions "GL_EXT_samplerless_texture_functions",
    ExtScalarBlockLayout "GL_EXT_scalar_block_layout",
    ExtShader16bitStorage "GL_EXT_shader_16bit_storage",
    ExtShader8bitStorage "GL_EXT_shader_8bit_storage",
    ExtShaderAtomicFloat "GL_EXT_shader_atomic_float",
    ExtShaderAtomicFloat2 "GL_EXT_shader_atomic_float2",
    ExtShaderAtomicInt64 "GL_EXT_shader_atomic_int64",
    ExtShaderExplicitArithmeticTypes "GL_EXT_shader_explicit_arithmetic_types" implies [
        ExtShaderExplicitArithmeticTypesFloat16,
        ExtShaderExplicitArithmeticTypesFloat32,
        ExtShaderExplicitArithmeticTypesFloat64,
        ExtShaderExplicitArithmeticTypesInt16,
        ExtShaderExplicitArithmeticTypesInt32,
        ExtShaderExplicitArithmeticTypesInt64,
        ExtShaderExplicitArithmeticTypesInt8
    ],
    ExtShaderExplicitArithmeticTypesFloat16 "GL_EXT_shader_explicit_arithmetic_types_float16",
    ExtShaderExplicitArithmeticTypesFloat32 "GL_EXT_shader_explicit_arithmetic_types_float32",
    ExtShaderExplicitArithmeticTypesFloat64 "GL_EXT_shader_explicit_arithmetic_types_float64",
    ExtShaderExplicitArithmeticTypesInt16 "GL_EXT_shader_explicit_arithmetic_types_int16",
    ExtShaderExplicitArithmeticTypesInt32 "GL_EXT_shader_explicit_arithmetic_types_int32",
    ExtShaderExplicitArithmeticTypesInt64 "GL_EXT_shader_explicit_arithmetic_types_int64",
    ExtShaderExplicitArithmeticTypesInt8 "GL_EXT_shader_explicit_arithmetic_types_int8",
    ExtShaderImageInt64 "GL_EXT_shader_image_int64",
    ExtShaderImageLoadFormatted "GL_EXT_shader_image_load_formatted",
    ExtShaderIoBlocks "GL_EXT_shader_io_blocks",
    ExtShaderSubgroupExtendedTypesFloat16 "GL_EXT_shader_subgroup_extended_types_float16" implies [
        ExtShaderExplicitArithmeticTypesFloat16
    ],
    ExtShaderSubgroupExtendedTypesInt16 "GL_EXT_shader_subgroup_extended_types_int16" implies [
        ExtShaderExplicitArithmeticTypesInt16
    ],
    ExtShaderSubgroupExtendedTypesInt64 "GL_EXT_shader_subgroup_extended_types_int64" implies [
        ExtShaderExplicitArithmeticTypesInt64
    ],
    ExtShaderSubgroupExtendedTypesInt8 "GL_EXT_shader_subgroup_extended_types_int8" implies [
        ExtShaderExplicitArithmeticTypesInt8
    ],
    ExtTextureBuffer "GL_EXT_texture_buffer",
    ExtTextureCubeMapArray "GL_EXT_texture_cube_map_array",
    GoogleCppStyleLineDirective "GL_GOOGLE_cpp_style_line_directive",
    GoogleIncludeDirective "GL_GOOGLE_include_directive" implies [GoogleCppStyleLineDirective],
    KhrMemoryScopeSemantics "GL_KHR_memory_scope_semantics",
    KhrShaderSubgroupArithmetic "GL_KHR_shader_subgroup_arithmetic" implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupBallot "GL_KHR_shader_subgroup_ballot" implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupBasic "GL_KHR_shader_subgroup_basic",
    KhrShaderSubgroupClustered "GL_KHR_shader_subgroup_clustered" implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupQuad "GL_KHR_shader_subgroup_quad" implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupShuffle "GL_KHR_shader_subgroup_shuffle" implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupShuffleRelative "GL_KHR_shader_subgroup_shuffle_relative" implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupVote "GL_KHR_shader_subgroup_vote" implies [KhrShaderSubgroupBasic],
    NvShaderAtomicInt64 "GL_NV_shader_atomic_int64",
    OesShaderImageAtomic "GL_OES_shader_image_atomic",
    OesTextureBuffer "GL_OES_texture_buffer",
    OesTextureCubeMapArray "GL_OES_texture_cube_map_array",
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of extensions, one bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ExtensionSet(u128);

const _: () = assert!(Extension::ALL.len() <= u128::BITS as usize);

impl ExtensionSet {
    pub const EMPTY: ExtensionSet = ExtensionSet(0);
    pub const ALL: ExtensionSet = ExtensionSet::of(Extension::ALL);

    pub const fn of(mut extensions: &[Extension]) -> ExtensionSet {
        let mut set = ExtensionSet::EMPTY;
        while let [first, rest @ ..] = extensions {
            set = set.with(*first);
            extensions = rest;
        }
        set
    }

    pub const fn with(self, extension: Extension) -> ExtensionSet {
        ExtensionSet(self.0 | 1 << extension as u32)
    }

    pub const fn union(self, other: ExtensionSet) -> ExtensionSet {
        ExtensionSet(self.0 | other.0)
    }

    pub const fn difference(self, other: ExtensionSet) -> ExtensionSet {
        ExtensionSet(self.0 & !other.0)
    }

    pub const fn contains(self, extension: Extension) -> bool {
        self.intersects(ExtensionSet::EMPTY.with(extension))
    }

    pub const fn intersects(self, other: ExtensionSet) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Extension> {
        Extension::ALL.iter().copied().filter(move |&extension| self.contains(extension))
    }
}

impl fmt::Debug for ExtensionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
