// Sampled images (GLSL 4.60 §8.9, and GL_EXT_samplerless_texture_functions).

set Filtered = 2D, 3D, Cube, 2DArray, CubeArray, 1D, 1DArray, 2DRect;
set Mipped = 2D, 3D, Cube, 2DArray, CubeArray, 1D, 1DArray;
set Flat = 2D, 3D, 2DArray, 1D, 1DArray, 2DRect;
set FlatMipped = 2D, 3D, 2DArray, 1D, 1DArray;
set Fetched = 2D, 3D, 2DArray, 1D, 1DArray, 2DRect, Buffer, 2DMS, 2DMSArray;
set Single = 2D, 3D, 1D, 2DRect;
set SingleMipped = 2D, 3D, 1D;
set Gathered = 2D, 2DArray, Cube, CubeArray, 2DRect;
set FlatGathered = 2D, 2DArray, 2DRect;

set Depth = 2D, 2DArray, Cube, CubeArray, 1D, 1DArray, 2DRect;
set DepthMipped = 2D, 2DArray, Cube, CubeArray, 1D, 1DArray;
set DepthBiased = 2D, Cube, 1D, 1DArray, 2DRect;
set DepthGradient = 2D, 2DArray, Cube, 1D, 1DArray, 2DRect;
set DepthFlat = 2D, 2DArray, 1D, 1DArray, 2DRect;
set DepthFlatBiased = 2D, 1D, 1DArray, 2DRect;
set DepthLod = 2D, 1D, 1DArray;
set DepthSingle = 2D, 1D, 2DRect;
set DepthSingleMipped = 2D, 1D;

// `It` is the shape of the sampler in the same declaration.
define POINT = vec<float, It.coordinates> P;
define POINT_AND_DEPTH = vec<float, It.compared> P;
define PROJECTED = vec<float, Projection> P;
define BIAS = [@stage(Fragment) float bias if It.levels];
define OFFSET = const vec<int, It.axes> offset;
define GRADIENTS = vec<float, It.axes> dPdx, vec<float, It.axes> dPdy;
set Projection = It.projected, 4;

define SAMPLERLESS = @extension(ExtSamplerlessTextureFunctions);
vec<int, It.size> textureSize(sampler<Texel, Shape> s, int lod if It.levels) = ImageSize;
vec<int, It.size> textureSize(shadow<float, Depth> s, int lod if It.levels) = ImageSize;
@dialect(Vulkan) int textureSize(texture<Texel, Buffer> t) = ImageSize;
SAMPLERLESS vec<int, It.size> textureSize(texture<Texel, Shape> t, int lod if It.levels) = ImageSize;

@since(430, never) {
    int textureQueryLevels(sampler<Texel, Mipped> s) = ImageLevels;
    int textureQueryLevels(shadow<float, DepthMipped> s) = ImageLevels;
    SAMPLERLESS int textureQueryLevels(texture<Texel, Mipped> t) = ImageLevels;
}

@since(450, never, ArbShaderTextureImageSamples) {
    int textureSamples(sampler<Texel, Multisampled> s) = ImageSamples;
    SAMPLERLESS int textureSamples(texture<Texel, Multisampled> t) = ImageSamples;
}

define QUERY_LOD = Texture(TextureAction::QueryLod);
@since(400, never, ArbTextureQueryLod) @stage(Fragment) {
    vec2 textureQueryLod(sampler<Texel, Mipped> s, vec<float, It.axes> P) = QUERY_LOD;
    vec2 textureQueryLod(shadow<float, DepthMipped> s, vec<float, It.axes> P) = QUERY_LOD;
    // The extension's spelling.
    vec2 textureQueryLOD(sampler<Texel, Mipped> s, vec<float, It.axes> P) = QUERY_LOD;
    vec2 textureQueryLOD(shadow<float, DepthMipped> s, vec<float, It.axes> P) = QUERY_LOD;
}

define FETCH = Texture(TextureAction::Fetch);
define TEXEL = vec<int, It.coordinates> P, int lod if It.levels, int sample if It.multisampled;
gvec4 texelFetch(sampler<Texel, Fetched> s, TEXEL) = FETCH;
gvec4 texelFetchOffset(sampler<Texel, Flat> s, TEXEL, OFFSET) = FETCH;
@dialect(Vulkan) gvec4 texelFetch(texture<Texel, Buffer> t, TEXEL) = FETCH;
SAMPLERLESS gvec4 texelFetch(texture<Texel, Fetched> t, TEXEL) = FETCH;
SAMPLERLESS gvec4 texelFetchOffset(texture<Texel, Flat> t, TEXEL, OFFSET) = FETCH;

define SAMPLE = Texture(TextureAction::Sample);
gvec4 texture(sampler<Texel, Filtered> s, POINT, BIAS) = SAMPLE;
float texture(shadow<float, DepthBiased> s, POINT_AND_DEPTH, BIAS) = SAMPLE;
float texture(shadow<float, 2DArray> s, POINT_AND_DEPTH) = SAMPLE;
float texture(shadow<float, CubeArray> s, POINT, float compare) = SAMPLE;
gvec4 textureOffset(sampler<Texel, Flat> s, POINT, OFFSET, BIAS) = SAMPLE;
float textureOffset(shadow<float, DepthFlatBiased> s, POINT_AND_DEPTH, OFFSET, BIAS) = SAMPLE;
float textureOffset(shadow<float, 2DArray> s, POINT_AND_DEPTH, OFFSET) = SAMPLE;
gvec4 textureLod(sampler<Texel, Mipped> s, POINT, float lod) = SAMPLE;
float textureLod(shadow<float, DepthLod> s, POINT_AND_DEPTH, float lod) = SAMPLE;
gvec4 textureLodOffset(sampler<Texel, FlatMipped> s, POINT, float lod, OFFSET) = SAMPLE;
float textureLodOffset(shadow<float, DepthLod> s, POINT_AND_DEPTH, float lod, OFFSET) = SAMPLE;
gvec4 textureGrad(sampler<Texel, Filtered> s, POINT, GRADIENTS) = SAMPLE;
float textureGrad(shadow<float, DepthGradient> s, POINT_AND_DEPTH, GRADIENTS) = SAMPLE;
gvec4 textureGradOffset(sampler<Texel, Flat> s, POINT, GRADIENTS, OFFSET) = SAMPLE;
float textureGradOffset(shadow<float, DepthFlat> s, POINT_AND_DEPTH, GRADIENTS, OFFSET) = SAMPLE;

define PROJECT = Texture(TextureAction::Project);
gvec4 textureProj(sampler<Texel, Single> s, PROJECTED, BIAS) = PROJECT;
float textureProj(shadow<float, DepthSingle> s, vec4 P, BIAS) = PROJECT;
gvec4 textureProjOffset(sampler<Texel, Single> s, PROJECTED, OFFSET, BIAS) = PROJECT;
float textureProjOffset(shadow<float, DepthSingle> s, vec4 P, OFFSET, BIAS) = PROJECT;
gvec4 textureProjLod(sampler<Texel, SingleMipped> s, PROJECTED, float lod) = PROJECT;
float textureProjLod(shadow<float, DepthSingleMipped> s, vec4 P, float lod) = PROJECT;
gvec4 textureProjLodOffset(sampler<Texel, SingleMipped> s, PROJECTED, float lod, OFFSET) = PROJECT;
float textureProjLodOffset(shadow<float, DepthSingleMipped> s, vec4 P, float lod, OFFSET) = PROJECT;
gvec4 textureProjGrad(sampler<Texel, Single> s, PROJECTED, GRADIENTS) = PROJECT;
float textureProjGrad(shadow<float, DepthSingle> s, vec4 P, GRADIENTS) = PROJECT;
gvec4 textureProjGradOffset(sampler<Texel, Single> s, PROJECTED, GRADIENTS, OFFSET) = PROJECT;
float textureProjGradOffset(shadow<float, DepthSingle> s, vec4 P, GRADIENTS, OFFSET) = PROJECT;

define GATHER = Texture(TextureAction::Gather);
@since(400, 310, ArbGpuShader5, ArbTextureGather) {
    gvec4 textureGather(sampler<Texel, Gathered> s, POINT, [const int component]) = GATHER;
    vec4 textureGather(shadow<float, Gathered> s, POINT, float compare) = GATHER;
    gvec4 textureGatherOffset(sampler<Texel, FlatGathered> s, POINT, ivec2 offset, [const int component]) = GATHER;
    vec4 textureGatherOffset(shadow<float, FlatGathered> s, POINT, float compare, ivec2 offset) = GATHER;
}
@since(400, 320, ArbGpuShader5, ExtGpuShader5) {
    gvec4 textureGatherOffsets(sampler<Texel, FlatGathered> s, POINT, const ivec2[4] offsets, [const int component]) = GATHER;
    vec4 textureGatherOffsets(shadow<float, FlatGathered> s, POINT, float compare, const ivec2[4] offsets) = GATHER;
}
