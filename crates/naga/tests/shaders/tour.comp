#version 450
layout(local_size_x = 64) in;
layout(constant_id = 3) const float GAIN = 1.5;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, r32ui) uniform uimage2D hits;
layout(set = 1, binding = 0) buffer Bins { uint bins[]; };
layout(push_constant) uniform Push { vec2 scale; bool inverts; } push;
shared uint bright;

void main() {
    if (gl_LocalInvocationIndex == 0u) bright = 0u;
    barrier();
    vec2 red = GAIN * texture(source, push.scale * vec2(gl_GlobalInvocationID.xy)).rg;
    red = mix(red, vec2(0), isnan(red));
    if (red.x > 0.5 != push.inverts) atomicAdd(bright, 1u);
    imageAtomicAdd(hits, ivec2(red), 1u);
    barrier();
    bins[gl_WorkGroupID.x % bins.length()] = bright;
}
