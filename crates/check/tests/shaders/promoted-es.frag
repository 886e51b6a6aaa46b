#version 310 es
#extension GL_EXT_shader_implicit_conversions : require
#extension GL_OES_gpu_shader5 : require
#extension GL_OES_sample_variables : require
#extension GL_OES_shader_io_blocks : require
#extension GL_OES_shader_multisample_interpolation : require
#extension GL_OES_texture_storage_multisample_2d_array : require
precision highp float;
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform highp sampler2DMSArray layers;
layout(location = 0) in Vertex { sample vec2 point; };
void main() {
    uint chosen = gl_SampleID;
    const ivec2 CROSS[] = ivec2[](ivec2(0, 1), ivec2(1, 0), ivec2(0, -1), ivec2(-1, 0));
    textureGatherOffsets(scene, 2 * interpolateAtCentroid(point), CROSS);
}
