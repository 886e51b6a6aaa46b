#version 460
// What only OpenGL and vertex shaders have.
struct Material { sampler2DRect frame; vec4 tint[2]; };
layout(location = 0) uniform Material materials[2];
layout(location = 9) uniform mat4 model = mat4(1.0);
layout(binding = 0, offset = 4) uniform atomic_uint counters[2];
layout(location = 0) in dvec3 position;
layout(location = 2) in mat2 turn;
layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out Captured { vec3 normal; flat uint id[2]; } captured;
out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[2]; };

vec4 shade(Material material, atomic_uint counter) {
    return texture(material.frame, turn[0]) * material.tint[atomicCounterIncrement(counter)];
}

void main() {
    gl_Position = model * vec4(position, gl_InstanceID) + shade(materials[gl_DrawID], counters[1]);
    gl_ClipDistance[gl_VertexID] = determinant(turn);
    captured.id = uint[](atomicCounterMax(counters[0], 2u), gl_BaseVertex);
}
