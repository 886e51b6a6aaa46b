#version 460
layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 1) const int AGAIN = 3; // error: Overlap
layout(constant_id = 2) const vec2 PAIR = vec2(0); // error: Layout
layout(constant_id = 3) const int DERIVED = COUNT; // error: NotConstant
layout(binding = COUNT) buffer B { int n; }; // error: NotConstant
const uint EARLY = gl_WorkGroupSize.x; // error: NotConstant
layout(local_size_x = 4) in;
layout(local_size_x = 8) in; // error: Layout
layout(local_size_y = 0) in; // error: Layout
int listed[COUNT] = { 1, 2, 3 }; // error: Constructor

void main() {
    switch (1) { case COUNT: break; } // error: NotConstant
}
