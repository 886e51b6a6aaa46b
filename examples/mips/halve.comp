// Makes one level from the one before. A filtered read between four texels averages them.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform writeonly image2D dst;

void main() {
    imageStore(dst, position(), textureLod(src, coordinate(imageSize(dst)), 0.0));
}
