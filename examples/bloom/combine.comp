// Adds the glow to the scene.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D glow;
layout(binding = 2) uniform writeonly image2D result;
layout(push_constant) uniform Settings { float strength; };

void main() {
    vec2 centre = coordinate(imageSize(result));
    vec4 colour = textureLod(scene, centre, 0.0);
    colour.rgb += strength * textureLod(glow, centre, 0.0).rgb;
    imageStore(result, position(), colour);
}
