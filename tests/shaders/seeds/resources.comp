#version 460
// Images, samplers, atomics and subgroups, through functions and arrays.
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 16) in;
layout(binding = 0, rgba16f) uniform image2D layers[2][2];
layout(binding = 1, r32f) uniform coherent image3D sums;
layout(binding = 2, r32ui) uniform uimage2DMS counts;
layout(binding = 3) uniform sampler2D scenes[3];
layout(binding = 4) uniform samplerCubeShadow shade;
layout(binding = 5) uniform texture2DArray atlas;
layout(binding = 6) uniform sampler nearest;
layout(binding = 7) buffer Totals { uint count; vec4 colours[]; } totals[2];
shared uint flag;

vec4 pick(image2D row[2], ivec2 at) { return imageLoad(row[at.x & 1], at) / vec4(imageSize(row[0]), 1, 1); }
vec4 look(sampler2D scene, vec2 at) { return textureLodOffset(scene, at, 1.0, ivec2(1)) + textureGather(scene, at, 2); }

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    vec4 colour = pick(layers[at.y], at) + look(scenes[nonuniformEXT(at.x)], vec2(at));
    colour += textureGrad(sampler2DArray(atlas, nearest), colour.xyz, vec2(0.5), colour.zw) * texture(shade, colour);
    if (subgroupElect() || colour.a > 0.5) colour = subgroupClusteredMax(subgroupInclusiveAdd(colour), 4);
    uint votes = subgroupBallotBitCount(subgroupBallot(at.x > 2)) + subgroupShuffle(gl_SubgroupInvocationID, 1u);
    imageAtomicAdd(sums, ivec3(at, votes), colour.r);
    votes += imageAtomicCompSwap(counts, at, imageSamples(counts) - 1, votes, 1u);
    atomicStore(flag, votes, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsImage, gl_SemanticsAcquireRelease);
    totals[at.y].colours[atomicMax(totals[0].count, flag)].wy = texelFetch(scenes[1], at, 0).xx;
    imageStore(layers[1][at.x], at, subgroupBroadcast(colour, 3u));
}
