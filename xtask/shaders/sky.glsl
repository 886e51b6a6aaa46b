
// Single scattering in the atmosphere, with a layer of clouds.
const float lib_PLANET = 6371e3;
const float lib_ATMOSPHERE = 6471e3;
const vec3 lib_RAYLEIGH = vec3(5.5e-6, 13.0e-6, 22.4e-6);
const float lib_MIE = 21e-6;

float lib_random(vec2 cell) {
    return fract(sin(dot(cell, vec2(127.1, 311.7))) * 43758.5453);
}

float lib_noise(vec2 p) {
    vec2 cell = floor(p);
    vec2 f = fract(p);
    f = f * f * (3.0 - 2.0 * f);
    return mix(mix(lib_random(cell), lib_random(cell + vec2(1.0, 0.0)), f.x),
               mix(lib_random(cell + vec2(0.0, 1.0)), lib_random(cell + vec2(1.0, 1.0)), f.x), f.y);
}

float lib_clouds(vec2 p) {
    float total = 0.0;
    float amplitude = 0.5;
    int octave = 0;
    do {
        total += amplitude * lib_noise(p);
        p = mat2(1.6, 1.2, -1.2, 1.6) * p + frame.time * 0.01;
        amplitude *= 0.5;
    } while (++octave < 5);
    return smoothstep(0.5, 0.8, total);
}

// How far a ray goes before it leaves the atmosphere.
float lib_exit(vec3 origin, vec3 direction) {
    float b = dot(origin, direction);
    return -b + sqrt(max(b * b - dot(origin, origin) + lib_ATMOSPHERE * lib_ATMOSPHERE, 0.0));
}

// The density of air and of haze.
vec2 lib_density(vec3 p) {
    return exp(-(length(p) - lib_PLANET) / vec2(8e3, 1.2e3));
}

vec3 lib_apply(vec3 colour, vec2 uv) {
    vec3 direction = normalize(vec3(uv.x * 2.0 - 1.0, uv.y, -1.0));
    vec3 origin = vec3(0.0, lib_PLANET + 1e3, 0.0);
    float stride = lib_exit(origin, direction) / 16.0;
    vec2 depth = vec2(0.0);
    vec3 air = vec3(0.0), haze = vec3(0.0);
    for (int i = 0; i < 16; i++) {
        vec3 p = origin + direction * stride * (float(i) + 0.5);
        vec2 here = lib_density(p) * stride;
        depth += here;
        float sunStride = lib_exit(p, frame.sun.xyz) / 8.0;
        vec2 total = depth;
        for (int j = 0; j < 8; j++) {
            total += lib_density(p + frame.sun.xyz * sunStride * (float(j) + 0.5)) * sunStride;
        }
        vec3 passed = exp(-(lib_RAYLEIGH * total.x + lib_MIE * total.y));
        air += here.x * passed;
        haze += here.y * passed;
    }
    float mu = dot(direction, frame.sun.xyz), g = 0.758;
    float forward = (1.0 - g * g) / (12.566 * pow(1.0 + g * g - 2.0 * g * mu, 1.5));
    vec3 sky = frame.sun.w * (0.0597 * (1.0 + mu * mu) * lib_RAYLEIGH * air + forward * lib_MIE * haze);
    return colour + mix(sky, vec3(1.0), lib_clouds(direction.xz / max(direction.y, 0.05)));
}
