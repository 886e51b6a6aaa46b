// Counts the texels of each brightness.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) buffer Histogram { uint counts[256]; };

void main() {
    if (any(greaterThanEqual(position(), textureSize(src, 0)))) return;
    float brightness = clamp(luma(texelFetch(src, position(), 0).rgb), 0.0, 1.0);
    atomicAdd(counts[int(brightness * 255.0 + 0.5)], 1u);
}
