#version 450
// Sharpens through a tile in shared memory.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) uniform image2D target;
layout(binding = 2) uniform Weights { float weights[3]; layout(row_major) mat3 tint; };
shared vec3 tile[10][10];

void put(writeonly image2D image, ivec2 at, vec3 colour) {
    if (all(lessThan(at, imageSize(image)))) imageStore(image, at, vec4(colour, 1));
}

void main() {
    ivec2 corner = ivec2(gl_WorkGroupID.xy * 8) - 1, own = ivec2(gl_LocalInvocationID.xy);
    for (int i = int(gl_LocalInvocationIndex); i < 100; i += 64) {
        vec2 centre = vec2(corner + ivec2(i % 10, i / 10)) + 0.5;
        tile[i / 10][i % 10] = texture(source, centre / vec2(textureSize(source, 0))).rgb;
    }
    barrier();
    vec3 around = vec3(0);
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++) around += weights[x] * weights[y] * tile[own.y + y][own.x + x] / 225.0;
    put(target, corner + 1 + own, tint * (2.0 * tile[own.y + 1][own.x + 1] - around) / 56.0);
}
