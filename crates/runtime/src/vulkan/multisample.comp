// Copies the samples of a region to or from a buffer. FORMAT is an integer format as wide as the image's own.
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, FORMAT) uniform uimage2DMSArray image;
layout(binding = 1) buffer Samples { uvec4 samples[]; };
layout(push_constant) uniform Region { ivec3 origin; int count; ivec3 size; bool to_image; };

void main() {
    ivec3 p = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(p, size))) return;
    int first = ((p.z * size.y + p.y) * size.x + p.x) * count;
    for (int i = 0; i < count; i++) {
        if (to_image) imageStore(image, origin + p, i, samples[first + i]);
        else samples[first + i] = imageLoad(image, origin + p, i);
    }
}
