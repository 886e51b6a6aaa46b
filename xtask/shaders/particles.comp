#version 450
// Gravity between all pairs of particles, a tile at a time.
#define TILE 256
layout(local_size_x = TILE) in;

struct Particle {
    vec4 position; // w is the mass
    vec4 velocity;
};

layout(std430, binding = 0) buffer Particles {
    Particle particles[];
};
layout(binding = 1) uniform Settings {
    float timeStep;
    float gravity;
    float softening;
    uint count;
} settings;

shared vec4 tile[TILE];

vec3 attraction(vec3 here, vec4 other) {
    vec3 offset = other.xyz - here;
    float squared = dot(offset, offset) + settings.softening;
    return offset * (other.w * inversesqrt(squared * squared * squared));
}

void main() {
    uint index = min(gl_GlobalInvocationID.x, settings.count - 1u);
    Particle self = particles[index];
    vec3 acceleration = vec3(0.0);

    for (uint first = 0u; first < settings.count; first += uint(TILE)) {
        uint other = first + gl_LocalInvocationID.x;
        tile[gl_LocalInvocationID.x] = other < settings.count ? particles[other].position : vec4(0.0);
        barrier();
        for (int i = 0; i < TILE; i++) {
            acceleration += attraction(self.position.xyz, tile[i]);
        }
        barrier();
    }

    if (gl_GlobalInvocationID.x < settings.count) {
        self.velocity.xyz += settings.gravity * settings.timeStep * acceleration;
        particles[index].velocity = self.velocity;
    }
}
