#version 460
layout(binding = 0) uniform Camera { mat4 view; };
layout(location = 0) in vec4 position;
layout(location = 1, component = 2) noperspective out vec2 at;
invariant gl_Position;

void main() {
    precise vec4 moved = position * 2.0 + 1.0;
    gl_Position = view * moved;
    gl_ClipDistance[1] = moved.w;
    at = moved.xy;
}
