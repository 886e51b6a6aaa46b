#version 320 es
precision highp float;
struct Pair { vec4 first; };
layout(location = 0) in Pair pair;
layout(location = 1) in vec4 colours[2];
void main() {
    interpolateAtCentroid(colours[1]);
    interpolateAtCentroid(pair.first); // error: Operands
    interpolateAtCentroid(colours[1].x); // error: Operands
    interpolateAtCentroid(colours[1].xy); // error: Operands
}
