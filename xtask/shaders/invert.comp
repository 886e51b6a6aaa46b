#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(target);
    if (pixel.x >= size.x || pixel.y >= size.y) {
        return;
    }
    vec4 colour = imageLoad(source, pixel);
    imageStore(target, pixel, vec4(vec3(1.0) - colour.rgb, colour.a));
}
