// Shades the one point that each texel sees.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "common.glsl"
#include "knot.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r64ui) uniform readonly u64image2D visibility;
layout(binding = 1, rgba8) uniform writeonly image2D result;

void main() {
    uint64_t seen = imageLoad(visibility, position()).x;
    vec3 colour = vec3(0.07, 0.08, 0.11), normal;
    if (seen != 0) {
        uint id = uint(seen);
        point(id, normal);
        vec3 hue = 0.55 + 0.45 * cos(TURN * (float(id % POINTS.x) / float(POINTS.x) + vec3(0, 0.33, 0.67)));
        float lit = max(dot(normal, normalize(vec3(-0.4, -0.6, 1))), 0.0);
        colour = hue * (0.2 + 0.8 * lit) + 0.5 * pow(lit, 40.0);
    }
    imageStore(result, position(), vec4(colour, 1));
}
