#version 450
// A triangle over the half of the picture in which y is positive.
layout(location = 0) out Block { flat mat2 turn; flat int ids[2]; } block;
layout(location = 4) flat out float low;
layout(location = 4, component = 2) flat out vec2 high;

void main() {
    gl_Position = vec4(vec2[](vec2(-9, 0), vec2(9, 0), vec2(0, 9))[gl_VertexIndex], 0, 1);
    gl_PointSize = 1.0;
    block.turn = mat2(0, 0, 10, 0);
    block.ids = int[](3, 20);
    low = 30.0;
    high = vec2(40, 5);
}
