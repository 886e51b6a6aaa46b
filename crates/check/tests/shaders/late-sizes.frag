#version 450
layout(location = 0) in vec4 grows[]; // error: Overlap
layout(location = 2) in vec4 fixed_place;
layout(location = 3) in vec4 fits[];
void main() { grows[2] + fits[5]; }
