// A nine-texel binomial blur along one direction, in five filtered reads.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform writeonly image2D dst;
layout(push_constant) uniform Settings { vec2 direction; };

vec4 pair(vec2 centre, float texels) {
    vec2 offset = texels * direction / vec2(textureSize(src, 0));
    return textureLod(src, centre - offset, 0.0) + textureLod(src, centre + offset, 0.0);
}

void main() {
    vec2 centre = coordinate(imageSize(dst));
    vec4 sum = 70.0 * textureLod(src, centre, 0.0) + 84.0 * pair(centre, 4.0 / 3.0) + 9.0 * pair(centre, 28.0 / 9.0);
    imageStore(dst, position(), sum / 256.0);
}
