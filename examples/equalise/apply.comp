// Gives each texel its rank as its brightness, and keeps its hue.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) readonly buffer Curve { float shares[256]; };
layout(binding = 2) uniform writeonly image2D dst;

void main() {
    vec4 colour = texelFetch(src, position(), 0);
    float brightness = clamp(luma(colour.rgb), 1e-3, 1.0);
    colour.rgb *= shares[int(brightness * 255.0 + 0.5)] / brightness;
    imageStore(dst, position(), colour);
}
