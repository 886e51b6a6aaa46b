// What the example pipelines share. Their shaders reach it through the pipeline's include root.

float luma(vec3 colour) { return dot(colour, vec3(0.2126, 0.7152, 0.0722)); }

ivec2 position() { return ivec2(gl_GlobalInvocationID.xy); }

// The centre of this invocation's texel, from 0 to 1.
vec2 coordinate(ivec2 size) { return (vec2(position()) + 0.5) / vec2(size); }
