#version 450
// Draws only the left column.
layout(location = 0) in Block { flat mat2 turn; flat int ids[2]; } block;
layout(location = 4) flat in float low;
layout(location = 4, component = 2) flat in vec2 high;
layout(location = 0) out vec4 colours[1];

float unless_right(float value) {
    if (gl_FragCoord.x < 1.0) return value;
    discard;
}

void main() {
    colours[0] = vec4(block.turn[1].x, block.ids[0] + block.ids[1], unless_right(low), high.x + high.y) / 255.0;
}
