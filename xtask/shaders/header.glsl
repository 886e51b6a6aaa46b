layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform readonly image2D source;
layout(binding = 1, rgba16f) uniform writeonly image2D target;
layout(binding = 2) uniform Frame {
    mat4 camera;
    vec4 sun;
    vec2 resolution;
    float time;
    float exposure;
} frame;
