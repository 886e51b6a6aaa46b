//! The table of extensions.

use std::fmt;

/// The profiles that predefine an extension's macro. They follow glslc, so that a shader takes the same branches.
enum Profiles {
    Neither,
    Desktop,
    Es,
    Both,
}

macro_rules! extensions {
    ($($variant:ident $name:literal $macro_in:ident $(implies [$($implied:ident),*])?,)*) => {
        /// An extension that `#extension` can turn on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Extension {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Extension {
            /// In order of their names.
            pub const ALL: &[Extension] = &[$(Extension::$variant,)*];

            /// How `#extension` spells it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Extension::$variant => $name,)*
                }
            }

            /// The extension that is spelled so, if texelc supports it.
            pub fn from_name(name: &str) -> Option<Extension> {
                match name {
                    $($name => Some(Extension::$variant),)*
                    _ => None,
                }
            }

            /// Whether its name is a predefined macro, in GLSL ES or else in desktop GLSL.
            pub(crate) fn has_macro(self, es: bool) -> bool {
                let profiles = match self {
                    $(Extension::$variant => Profiles::$macro_in,)*
                };
                matches!((profiles, es), (Profiles::Both, _) | (Profiles::Desktop, false) | (Profiles::Es, true))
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

// The variant, the name, the profiles in which the name is a macro, and what else it turns on.
extensions! {
    ArbComputeShader "GL_ARB_compute_shader" Desktop,
    ArbConservativeDepth "GL_ARB_conservative_depth" Desktop,
    ArbDerivativeControl "GL_ARB_derivative_control" Desktop,
    ArbEnhancedLayouts "GL_ARB_enhanced_layouts" Desktop,
    ArbExplicitAttribLocation "GL_ARB_explicit_attrib_location" Desktop,
    ArbExplicitUniformLocation "GL_ARB_explicit_uniform_location" Desktop,
    ArbFragmentCoordConventions "GL_ARB_fragment_coord_conventions" Desktop,
    ArbFragmentShaderInterlock "GL_ARB_fragment_shader_interlock" Desktop,
    ArbGpuShader5 "GL_ARB_gpu_shader5" Desktop,
    ArbGpuShaderFp64 "GL_ARB_gpu_shader_fp64" Desktop,
    ArbGpuShaderInt64 "GL_ARB_gpu_shader_int64" Desktop,
    ArbSampleShading "GL_ARB_sample_shading" Desktop,
    ArbSeparateShaderObjects "GL_ARB_separate_shader_objects" Desktop,
    ArbShaderAtomicCounters "GL_ARB_shader_atomic_counters" Desktop,
    ArbShaderBitEncoding "GL_ARB_shader_bit_encoding" Desktop,
    ArbShaderDrawParameters "GL_ARB_shader_draw_parameters" Desktop,
    ArbShaderGroupVote "GL_ARB_shader_group_vote" Desktop,
    ArbShaderImageLoadStore "GL_ARB_shader_image_load_store" Desktop,
    ArbShaderImageSize "GL_ARB_shader_image_size" Desktop,
    ArbShaderStorageBufferObject "GL_ARB_shader_storage_buffer_object" Desktop,
    ArbShaderTextureImageSamples "GL_ARB_shader_texture_image_samples" Desktop,
    ArbShadingLanguage420pack "GL_ARB_shading_language_420pack" Desktop,
    ArbShadingLanguageInclude "GL_ARB_shading_language_include" Neither implies [GoogleCppStyleLineDirective],
    ArbShadingLanguagePacking "GL_ARB_shading_language_packing" Desktop,
    ArbTextureCubeMapArray "GL_ARB_texture_cube_map_array" Desktop,
    ArbTextureGather "GL_ARB_texture_gather" Desktop,
    ArbTextureMultisample "GL_ARB_texture_multisample" Desktop,
    ArbTextureQueryLod "GL_ARB_texture_query_lod" Desktop,
    ArbTextureRectangle "GL_ARB_texture_rectangle" Desktop,
    ArbUniformBufferObject "GL_ARB_uniform_buffer_object" Desktop,
    ArbVertexAttrib64bit "GL_ARB_vertex_attrib_64bit" Desktop implies [ArbGpuShaderFp64],
    ExtBufferReference "GL_EXT_buffer_reference" Desktop,
    ExtBufferReference2 "GL_EXT_buffer_reference2" Desktop implies [ExtBufferReference],
    ExtBufferReferenceUvec2 "GL_EXT_buffer_reference_uvec2" Desktop implies [ExtBufferReference],
    ExtControlFlowAttributes "GL_EXT_control_flow_attributes" Desktop,
    ExtDebugPrintf "GL_EXT_debug_printf" Desktop,
    ExtDemoteToHelperInvocation "GL_EXT_demote_to_helper_invocation" Desktop,
    ExtGpuShader5 "GL_EXT_gpu_shader5" Es,
    ExtMultiview "GL_EXT_multiview" Both,
    ExtNonuniformQualifier "GL_EXT_nonuniform_qualifier" Desktop,
    ExtNullInitializer "GL_EXT_null_initializer" Both,
    ExtSamplerlessTextureFunctions "GL_EXT_samplerless_texture_functions" Desktop,
    ExtScalarBlockLayout "GL_EXT_scalar_block_layout" Desktop,
    ExtShader16bitStorage "GL_EXT_shader_16bit_storage" Desktop,
    ExtShader8bitStorage "GL_EXT_shader_8bit_storage" Desktop,
    ExtShaderAtomicFloat "GL_EXT_shader_atomic_float" Desktop,
    ExtShaderAtomicFloat2 "GL_EXT_shader_atomic_float2" Desktop,
    ExtShaderAtomicInt64 "GL_EXT_shader_atomic_int64" Desktop,
    ExtShaderExplicitArithmeticTypes "GL_EXT_shader_explicit_arithmetic_types" Desktop implies [
        ExtShaderExplicitArithmeticTypesFloat16,
        ExtShaderExplicitArithmeticTypesFloat32,
        ExtShaderExplicitArithmeticTypesFloat64,
        ExtShaderExplicitArithmeticTypesInt16,
        ExtShaderExplicitArithmeticTypesInt32,
        ExtShaderExplicitArithmeticTypesInt64,
        ExtShaderExplicitArithmeticTypesInt8
    ],
    ExtShaderExplicitArithmeticTypesFloat16 "GL_EXT_shader_explicit_arithmetic_types_float16" Desktop,
    ExtShaderExplicitArithmeticTypesFloat32 "GL_EXT_shader_explicit_arithmetic_types_float32" Desktop,
    ExtShaderExplicitArithmeticTypesFloat64 "GL_EXT_shader_explicit_arithmetic_types_float64" Desktop,
    ExtShaderExplicitArithmeticTypesInt16 "GL_EXT_shader_explicit_arithmetic_types_int16" Desktop,
    ExtShaderExplicitArithmeticTypesInt32 "GL_EXT_shader_explicit_arithmetic_types_int32" Desktop,
    ExtShaderExplicitArithmeticTypesInt64 "GL_EXT_shader_explicit_arithmetic_types_int64" Desktop,
    ExtShaderExplicitArithmeticTypesInt8 "GL_EXT_shader_explicit_arithmetic_types_int8" Desktop,
    ExtShaderImageInt64 "GL_EXT_shader_image_int64" Desktop,
    ExtShaderImageLoadFormatted "GL_EXT_shader_image_load_formatted" Desktop,
    ExtShaderImplicitConversions "GL_EXT_shader_implicit_conversions" Es,
    ExtShaderIntegerMix "GL_EXT_shader_integer_mix" Both,
    ExtShaderIoBlocks "GL_EXT_shader_io_blocks" Es,
    ExtShaderSubgroupExtendedTypesFloat16 "GL_EXT_shader_subgroup_extended_types_float16" Desktop implies [
        ExtShaderExplicitArithmeticTypesFloat16
    ],
    ExtShaderSubgroupExtendedTypesInt16 "GL_EXT_shader_subgroup_extended_types_int16" Desktop implies [
        ExtShaderExplicitArithmeticTypesInt16
    ],
    ExtShaderSubgroupExtendedTypesInt64 "GL_EXT_shader_subgroup_extended_types_int64" Desktop implies [
        ExtShaderExplicitArithmeticTypesInt64
    ],
    ExtShaderSubgroupExtendedTypesInt8 "GL_EXT_shader_subgroup_extended_types_int8" Desktop implies [
        ExtShaderExplicitArithmeticTypesInt8
    ],
    ExtTextureBuffer "GL_EXT_texture_buffer" Es,
    ExtTextureCubeMapArray "GL_EXT_texture_cube_map_array" Es,
    GoogleCppStyleLineDirective "GL_GOOGLE_cpp_style_line_directive" Both,
    GoogleIncludeDirective "GL_GOOGLE_include_directive" Both implies [GoogleCppStyleLineDirective],
    KhrMemoryScopeSemantics "GL_KHR_memory_scope_semantics" Neither,
    KhrShaderSubgroupArithmetic "GL_KHR_shader_subgroup_arithmetic" Desktop implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupBallot "GL_KHR_shader_subgroup_ballot" Desktop implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupBasic "GL_KHR_shader_subgroup_basic" Desktop,
    KhrShaderSubgroupClustered "GL_KHR_shader_subgroup_clustered" Desktop implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupQuad "GL_KHR_shader_subgroup_quad" Desktop implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupShuffle "GL_KHR_shader_subgroup_shuffle" Desktop implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupShuffleRelative "GL_KHR_shader_subgroup_shuffle_relative" Desktop implies [KhrShaderSubgroupBasic],
    KhrShaderSubgroupVote "GL_KHR_shader_subgroup_vote" Desktop implies [KhrShaderSubgroupBasic],
    NvShaderAtomicInt64 "GL_NV_shader_atomic_int64" Desktop,
    OesGpuShader5 "GL_OES_gpu_shader5" Es implies [ExtGpuShader5],
    OesSampleVariables "GL_OES_sample_variables" Es,
    OesShaderImageAtomic "GL_OES_shader_image_atomic" Es,
    OesShaderIoBlocks "GL_OES_shader_io_blocks" Es implies [ExtShaderIoBlocks],
    OesShaderMultisampleInterpolation "GL_OES_shader_multisample_interpolation" Es,
    OesTextureBuffer "GL_OES_texture_buffer" Es,
    OesTextureCubeMapArray "GL_OES_texture_cube_map_array" Es,
    OesTextureStorageMultisample2dArray "GL_OES_texture_storage_multisample_2d_array" Es,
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
    /// No extension.
    pub const EMPTY: ExtensionSet = ExtensionSet(0);
    /// Every extension that texelc supports.
    pub const ALL: ExtensionSet = ExtensionSet::of(Extension::ALL);

    /// Just these, without those that they imply.
    pub const fn of(mut extensions: &[Extension]) -> ExtensionSet {
        let mut set = ExtensionSet::EMPTY;
        while let [first, rest @ ..] = extensions {
            set = set.with(*first);
            extensions = rest;
        }
        set
    }

    /// These and one more.
    pub const fn with(self, extension: Extension) -> ExtensionSet {
        ExtensionSet(self.0 | 1 << extension as u32)
    }

    /// Those in either set.
    pub const fn union(self, other: ExtensionSet) -> ExtensionSet {
        ExtensionSet(self.0 | other.0)
    }

    /// Those that are not in `other`.
    pub const fn difference(self, other: ExtensionSet) -> ExtensionSet {
        ExtensionSet(self.0 & !other.0)
    }

    /// Whether it is among them.
    pub const fn contains(self, extension: Extension) -> bool {
        self.intersects(ExtensionSet::EMPTY.with(extension))
    }

    /// Whether any is in both sets.
    pub const fn intersects(self, other: ExtensionSet) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether there are none.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// In order of their names.
    pub fn iter(self) -> impl Iterator<Item = Extension> {
        Extension::ALL.iter().copied().filter(move |&extension| self.contains(extension))
    }
}

impl fmt::Debug for ExtensionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
