// Keeps the nearest point in each texel. With its nearness above its number, one atomic is the whole depth test.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "knot.glsl"
layout(local_size_x = 64) in;
layout(binding = 0, r64ui) uniform u64image2D visibility;

void main() {
    uint id = gl_GlobalInvocationID.y * POINTS.x + gl_GlobalInvocationID.x;
    vec3 normal, place = point(id, normal);
    float nearness = 1.0 / (10.0 - place.z);
    vec2 size = vec2(imageSize(visibility));
    ivec2 texel = ivec2(floor(0.5 * size + (place.xy + vec2(0, 0.45)) * nearness * 1.35 * size.y));
    imageAtomicMax(visibility, texel, uint64_t(floatBitsToUint(nearness)) << 32 | id);
}
