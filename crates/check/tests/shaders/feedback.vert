#version 450
layout(location = 0, xfb_offset = 16) out vec4 second;
layout(location = 1, xfb_offset = 0) out vec4 first;
layout(location = 2, xfb_offset = 28) out vec2 astride; // error: Overlap
layout(location = 3, xfb_buffer = 1, xfb_offset = 16, xfb_stride = 32) out vec4 elsewhere;
layout(location = 4, xfb_buffer = 1, xfb_offset = 32) out float beyond; // error: Layout
void main() {}
