// The names of types.

set Basic = float, int, uint, bool;
type void;
type vec<Basic, N>;
type mat<float, C, R>;
DOUBLES { type vec<double, N>; type mat<double, C, R>; }

set Int8 = int8_t, uint8_t;
set Int16 = int16_t, uint16_t;
set Int64 = int64_t, uint64_t;
@extension(INT8, ExtShader8bitStorage) type vec<Int8, N>;
@extension(INT16, ExtShader16bitStorage) type vec<Int16, N>;
@extension(INT64) type vec<Int64, N>;
@extension(FLOAT16, ExtShader16bitStorage) type vec<float16_t, N>;
@extension(FLOAT16) type mat<float16_t, C, R>;
@extension(INT32) sized type vec<Int32, N>;
@extension(FLOAT32) { sized type vec<float, N>; sized type mat<float, C, R>; }
@extension(FLOAT64) { sized type vec<double, N>; sized type mat<double, C, R>; }

define DESKTOP = @since(140, never);
define RECT = 2DRect DESKTOP @dialect(OpenGl);
define CUBE_ARRAY = CubeArray @since(140, 320, ExtTextureCubeMapArray, OesTextureCubeMapArray);
define BUFFER = Buffer @since(140, 320, ExtTextureBuffer, OesTextureBuffer);
define ES_SHAPES = 2D, 3D, Cube, 2DArray, CUBE_ARRAY, BUFFER;

set ImageName = ES_SHAPES, RECT, 1D DESKTOP, 1DArray DESKTOP, 2DMS DESKTOP, 2DMSArray DESKTOP;
@since(420, 310, ArbShaderImageLoadStore) type image<Texel, ImageName>;
@extension(ExtShaderImageInt64) type image<Int64, ImageName>;

define LAYERED_SAMPLES = 2DMSArray @since(150, 320, ArbTextureMultisample, OesTextureStorageMultisample2dArray);
set SamplerName = ES_SHAPES, RECT, 1D DESKTOP, 1DArray DESKTOP, 2DMS, LAYERED_SAMPLES;
set ShadowName = 2D, Cube, 2DArray, CUBE_ARRAY, RECT, 1D DESKTOP, 1DArray DESKTOP;
type sampler<Texel, SamplerName>;
type shadow<float, ShadowName>;

@dialect(Vulkan) {
    type texture<Texel, SamplerName>;
    type sampler;
    type samplerShadow;
    @stage(Fragment) { type subpass<Texel, 2D>; type subpass<Texel, 2DMS>; }
}

@dialect(OpenGl) @since(420, 310, ArbShaderAtomicCounters) type atomic_uint;
