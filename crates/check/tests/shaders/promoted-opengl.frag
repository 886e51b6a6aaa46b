#version 330
#extension GL_ARB_derivative_control : require
#extension GL_ARB_explicit_uniform_location : require
#extension GL_ARB_sample_shading : require
#extension GL_ARB_shader_atomic_counters : require
#extension GL_ARB_shading_language_420pack : require
#extension GL_ARB_shading_language_packing : require
#extension GL_ARB_texture_gather : require
#extension GL_ARB_texture_query_lod : require
layout(binding = 0) uniform sampler2D scene;
layout(binding = 0) uniform atomic_uint count;
layout(location = 0) uniform vec2 point;
void main() {
    dFdxFine(point) + textureQueryLOD(scene, point) + gl_SamplePosition;
    packHalf2x16(point) + packUnorm4x8(textureGather(scene, point)) + atomicCounterIncrement(count);
}
