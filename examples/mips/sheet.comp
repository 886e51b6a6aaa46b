// Shows the chain in upright strips, each one level coarser than the last.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D chain;
layout(binding = 1) uniform writeonly image2D sheet;

void main() {
    vec2 centre = coordinate(imageSize(sheet));
    int level = min(int(centre.x * 5.0), textureQueryLevels(chain) - 1);
    imageStore(sheet, position(), texelFetch(chain, ivec2(centre * vec2(textureSize(chain, level))), level));
}
