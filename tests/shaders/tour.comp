#version 460
// A little of each thing that the IR and SPIR-V spell differently from GLSL.
layout(local_size_x = 8, local_size_y_id = 1) in;
layout(constant_id = 0) const int TAPS = 3;

struct Light { vec3 colour; bool on; };
layout(binding = 0) uniform Scene { Light light; layout(row_major) mat2x3 warp; };
layout(binding = 1) coherent buffer Totals { uint count; float sums[]; } totals;
layout(binding = 2, rgba8) uniform writeonly image2D target;
shared float window[TAPS + 1];

void add(inout float sum, int tap) {
    switch (tap) {
    case 0: case 2: sum += window[tap]; break;
    default: return;
    }
}

void main() {
    Light own = light;
    float sum = 0.0;
    barrier();
    for (int tap = 0; tap < TAPS; ++tap) add(sum, tap);
    if (own.on && atomicAdd(totals.count, 1u) < totals.sums.length())
        imageStore(target, ivec2(gl_GlobalInvocationID), vec4(warp * vec2(sum) * own.colour, 1));
}
