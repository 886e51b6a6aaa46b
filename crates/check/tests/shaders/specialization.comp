#version 460
layout(local_size_x_id = 0, local_size_y = 4) in;
layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const float GAIN = 0.5;
layout(constant_id = 3) const bool WIDE = true;
layout(binding = 0) buffer B { float result; };

const uint TOTAL = gl_WorkGroupSize.x * gl_WorkGroupSize.y + COUNT;
const ivec3 STEPS = ivec3(ivec2(COUNT), WIDE ? COUNT / 2 : 1);
const float SQUARED = GAIN * GAIN;
const float WEIGHT = float[](1, 2, 3, 4)[COUNT] * SQUARED;
shared float tile[TOTAL][STEPS.z];

void main() {
    float first[COUNT + 1], second[COUNT + 1];
    first[0] = WEIGHT;
    second = first;
    result = first == second ? tile[0][0] : second.length();
}
