#version 310 es
float early; // error: Precision
precision mediump float;
precision highp vec2; // error: Precision
highp bool flag; // error: Precision
layout(binding = 0) uniform sampler2D flat2D;
layout(binding = 1) uniform sampler3D volume; // error: Precision
layout(binding = 2, r32ui) uniform highp uimage2D counts;
layout(binding = 3, rgba8) uniform highp image2D both; // error: FormatMismatch
layout(binding = 4, rg16f) uniform highp readonly image2D pair; // error: FormatMismatch
layout(binding = 5) uniform highp writeonly image2D formatless; // error: MissingFormat
layout(binding = 6) uniform highp sampler1D line; // error: Unavailable
int open[]; // error: ArraySize

void main() {
    float converted = 1; // error: TypeMismatch
    vec2 listed = { 1.0, 2.0 }; // error: Unavailable
    imageAtomicAdd(counts, ivec2(0), 1u); // error: Unavailable
}
