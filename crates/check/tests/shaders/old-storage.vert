#version 420
layout(location = 0) attribute vec4 position; // error: Unavailable
layout(location = 0) varying vec4 colour; // error: Unavailable
void main() {}
