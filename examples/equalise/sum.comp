// Turns the histogram into the share of the texels that are no brighter: a prefix sum in one group.
#version 460
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Histogram { uint counts[256]; };
layout(binding = 1) writeonly buffer Curve { float shares[256]; };
shared uint sums[256];

void main() {
    uint bin = gl_LocalInvocationIndex;
    sums[bin] = counts[bin];
    for (uint reach = 1; reach < 256; reach *= 2) {
        barrier();
        uint earlier = bin >= reach ? sums[bin - reach] : 0;
        barrier();
        sums[bin] += earlier;
    }
    barrier();
    shares[bin] = float(sums[bin]) / float(sums[255]);
}
