#version 450
#include <colour.glsl>

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform image2D picture;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(picture, p, vec4(vec3(luminance(imageLoad(picture, p).rgb)), 1.0));
}
