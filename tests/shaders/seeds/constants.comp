#version 460
// Specialization constants, and control flow of every shape.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_debug_printf : require
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const bool FAST = true;
layout(constant_id = 3) const float GAIN = 0.5;
const ivec3 STEPS = ivec3(COUNT, COUNT % 2, FAST ? 1 : -COUNT).zyx * 2;
const uint SIZE = uint(STEPS.z) + gl_WorkGroupSize.x;
const vec2 GAINS[] = vec2[](vec2(GAIN, 1), vec2(GAIN * 2.0));
layout(binding = 0) buffer Data { int values[SIZE]; int open[]; };
shared int tile[SIZE][2];
int total = COUNT, unsized[];

int search(int haystack[SIZE], int needle) {
    [[unroll]] for (int i = 0; bool more = i < haystack.length(); i += more ? 1 : 2) {
        switch (haystack[i]) {
        case 0: int seen = i; continue;
        default: if (needle > i) return i;
        case 1: case 2: seen = 2; needle -= seen; break;
        case 3: do { if (FAST && --needle < 0) continue; return -1; } while (total++ < 9);
        }
    }
    return needle;
}

void main() {
    uint here = gl_LocalInvocationID.x;
    int copy[SIZE] = values;
    tile[here][1] = search(copy, open[here]), unsized[2]++;
    if (here > 2u || copy == values) return;
    while (atomicAdd(tile[0][0], 1) < STEPS[here]) barrier();
    (FAST ? memoryBarrierShared() : groupMemoryBarrier());
    values = copy;
    open[here] = int(GAINS[here].x) ^ total >> unsized[1];
    debugPrintfEXT("%d %v2f %u\n", total, GAINS[1], here);
}
