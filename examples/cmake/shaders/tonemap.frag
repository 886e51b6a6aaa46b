#version 450
#include <tone.glsl>

layout(binding = 0) uniform sampler2D scene;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(reinhard(texture(scene, uv).rgb), 1.0);
}
