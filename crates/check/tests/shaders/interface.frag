#version 460
layout(location = 0) in vec2 uv;
layout(location = 0, component = 2) in float depth;
layout(location = 0, component = 1) in float clash; // error: Overlap
layout(location = 1) in int interpolated; // error: MisplacedType
layout(location = 2) flat in dvec4 twoLocations;
layout(location = 3) in float underIt; // error: Overlap
layout(location = 4, component = 2) in vec3 spills; // error: Layout
layout(location = 5) in bool flag; // error: MisplacedType
in float nowhere; // error: MissingLayout
in Partial { layout(location = 6) float a; float b; } partial; // error: MissingLayout
layout(location = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 second;
layout(location = 1) out mat2 matrix; // error: MisplacedType
layout(location = 3) flat out int flatOutput; // error: Qualifier
layout(depth_less) out float gl_FragDepth;
layout(depth_any) out float gl_FragDepth; // error: Layout
in vec3 gl_FragCoord; // error: TypeMismatch
layout(binding = 0) uniform subpassInput unnumbered; // error: MissingLayout
layout(binding = 1) uniform texture2D image;
layout(binding = 2) uniform sampler nearest;
vec4 read(sampler2D combined) { return texture(combined, uv, 1.0); }

void main() {
    colour = texture(sampler2D(image, nearest), interpolateAtCentroid(uv.yx));
    uv = vec2(0); // error: NotAssignable
    interpolateAtCentroid(colour); // error: Operands
    read(sampler2D(image, nearest)); // error: MisplacedType
    texture(sampler3D(image, nearest), vec3(0)); // error: Constructor
    texelFetch(image, ivec2(0), 0); // error: Unavailable
    textureOffset(sampler2D(image, nearest), uv, ivec2(uv)); // error: NotConstant
    textureOffset(sampler2D(image, nearest), uv, ivec2(8)); // error: OutOfRange
    textureGather(sampler2D(image, nearest), uv, 4); // error: OutOfRange
}
