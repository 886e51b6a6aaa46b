
// Sphere tracing through a few distance functions.
#define lib_STEPS 96
#define lib_FAR 40.0

struct lib_Hit {
    float travelled;
    int material;
};

float lib_box(vec3 p, vec3 extent) {
    vec3 q = abs(p) - extent;
    return length(max(q, vec3(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0);
}

float lib_torus(vec3 p, vec2 radii) {
    return length(vec2(length(p.xz) - radii.x, p.y)) - radii.y;
}

float lib_blend(float a, float b, float k) {
    float h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
    return mix(b, a, h) - k * h * (1.0 - h);
}

lib_Hit lib_scene(vec3 p) {
    float s = sin(frame.time), c = cos(frame.time);
    vec3 turned = mat3(c, 0.0, -s, 0.0, 1.0, 0.0, s, 0.0, c) * p;
    float shape = lib_blend(lib_box(turned, vec3(0.6)), lib_torus(turned.xzy, vec2(1.0, 0.2)), 0.3);
    float ground = p.y + 1.2;
    if (ground < shape) {
        return lib_Hit(ground, 0);
    }
    return lib_Hit(shape, 1);
}

vec3 lib_normal(vec3 p) {
    const vec2 e = vec2(0.001, -0.001);
    return normalize(e.xyy * lib_scene(p + e.xyy).travelled + e.yyx * lib_scene(p + e.yyx).travelled +
                     e.yxy * lib_scene(p + e.yxy).travelled + e.xxx * lib_scene(p + e.xxx).travelled);
}

// Rays that pass close to a surface make the penumbra.
float lib_shadow(vec3 origin, vec3 direction) {
    float light = 1.0;
    float t = 0.02;
    while (t < 8.0 && light > 0.001) {
        float gap = lib_scene(origin + t * direction).travelled;
        light = min(light, 12.0 * gap / t);
        t += clamp(gap, 0.02, 0.4);
    }
    return clamp(light, 0.0, 1.0);
}

vec3 lib_apply(vec3 colour, vec2 uv) {
    vec3 origin = frame.camera[3].xyz;
    vec3 direction = normalize((frame.camera * vec4(uv * 2.0 - 1.0, -1.5, 0.0)).xyz);
    lib_Hit hit = lib_Hit(0.0, -1);
    for (int i = 0; i < lib_STEPS && hit.travelled < lib_FAR; i++) {
        lib_Hit nearest = lib_scene(origin + hit.travelled * direction);
        if (nearest.travelled < 1e-3 * hit.travelled) {
            hit.material = nearest.material;
            break;
        }
        hit.travelled += nearest.travelled;
    }
    if (hit.material < 0) {
        return colour;
    }
    vec3 p = origin + hit.travelled * direction;
    vec3 albedo = hit.material == 0 ? vec3(0.3 + 0.2 * mod(floor(p.x) + floor(p.z), 2.0)) : vec3(0.8, 0.3, 0.2);
    float diffuse = max(dot(lib_normal(p), frame.sun.xyz), 0.0) * lib_shadow(p, frame.sun.xyz);
    return mix(colour, albedo * (0.1 + diffuse), exp(-0.002 * hit.travelled * hit.travelled));
}
