// A Gaussian blur.
//   texelc run examples/blur.comp --in src=examples/photo.png --out dst=blurred.png --set RADIUS=8
#version 460
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, rgba8) uniform readonly image2D src;
layout(binding = 1, rgba8) uniform writeonly image2D dst;
layout(constant_id = 0) const int RADIUS = 5;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy), last = imageSize(src) - 1;
    float sigma = 0.5 * float(max(RADIUS, 1)), total = 0.0;
    vec4 sum = vec4(0);
    for (int y = -RADIUS; y <= RADIUS; y++) {
        for (int x = -RADIUS; x <= RADIUS; x++) {
            float weight = exp(-float(x * x + y * y) / (2.0 * sigma * sigma));
            sum += weight * imageLoad(src, clamp(p + ivec2(x, y), ivec2(0), last));
            total += weight;
        }
    }
    imageStore(dst, p, sum / total);
}
