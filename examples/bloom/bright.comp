// Keeps what is brighter than the threshold, at a smaller size.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform writeonly image2D glow;
layout(push_constant) uniform Settings { float threshold; };

void main() {
    vec3 colour = textureLod(scene, coordinate(imageSize(glow)), 0.0).rgb;
    imageStore(glow, position(), vec4(colour * smoothstep(threshold, threshold + 0.2, luma(colour)), 1));
}
