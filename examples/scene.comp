// Ray-traces photo.png: spheres and lamps on a tiled floor at dusk. An .exr output keeps the lamps' brightness.
//   texelc run examples/scene.comp --size dst=384x256 --out dst=photo.png
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform writeonly image2D dst;

struct Sphere { vec3 centre; float radius; vec3 colour; bool glows; };

const Sphere spheres[] = {
    {vec3(-1.7, 0.8, 0.4), 0.8, vec3(0.8, 0.15, 0.1), false},
    {vec3(0.2, 1.1, 1.6), 1.1, vec3(0.7, 0.7, 0.75), false},
    {vec3(1.9, 0.6, -0.1), 0.6, vec3(0.1, 0.35, 0.8), false},
    {vec3(-0.4, 0.22, -1.0), 0.22, vec3(4.0, 2.4, 0.9), true},
    {vec3(3.0, 0.25, 1.8), 0.25, vec3(1.0, 3.0, 3.6), true},
    {vec3(-3.6, 1.9, 3.5), 0.3, vec3(3.5, 1.2, 2.6), true},
};
const int FLOOR = -1, SKY = -2;

// What the ray meets first, and how far away.
int trace(vec3 origin, vec3 direction, out float nearest) {
    int hit = direction.y < 0.0 ? FLOOR : SKY;
    nearest = hit == FLOOR ? -origin.y / direction.y : 1e9;
    for (int i = 0; i < spheres.length(); i++) {
        vec3 offset = spheres[i].centre - origin;
        float along = dot(offset, direction);
        float gap = spheres[i].radius * spheres[i].radius - dot(offset, offset) + along * along;
        float entry = along - sqrt(max(gap, 0.0));
        if (gap > 0.0 && entry > 1e-3 && entry < nearest) {
            nearest = entry;
            hit = i;
        }
    }
    return hit;
}

vec3 sky(float height) {
    return mix(vec3(0.32, 0.13, 0.07), vec3(0.01, 0.02, 0.08), pow(clamp(height * 3.0, 0.0, 1.0), 0.6));
}

vec3 light(vec3 position, vec3 normal) {
    vec3 sum = vec3(0.05, 0.05, 0.08) * (1.2 + normal.y);
    for (int i = 0; i < spheres.length(); i++) {
        vec3 offset = spheres[i].centre - position;
        float range;
        if (spheres[i].glows && trace(position, normalize(offset), range) == i)
            sum += spheres[i].colour * 0.45 * max(dot(normal, normalize(offset)), 0.0) / (0.5 + dot(offset, offset));
    }
    return sum;
}

vec3 shade(vec3 origin, vec3 direction) {
    vec3 colour = vec3(0);
    float weight = 1.0, range;
    for (int bounce = 0; bounce < 3; bounce++) {
        int hit = trace(origin, direction, range);
        if (hit == SKY) return colour + weight * sky(direction.y);
        if (hit != FLOOR && spheres[hit].glows) return colour + weight * spheres[hit].colour;

        origin += range * direction;
        vec3 normal = hit == FLOOR ? vec3(0, 1, 0) : normalize(origin - spheres[hit].centre);
        vec3 surface = hit == FLOOR ? vec3(0.25 + 0.5 * mod(floor(origin.x) + floor(origin.z), 2.0)) : spheres[hit].colour;
        float haze = 1.0 - exp(-range * range / 900.0);
        colour += weight * mix(surface * light(origin, normal), sky(0.0), haze);
        weight *= (hit == FLOOR ? 0.1 : 0.3) * (1.0 - haze);
        direction = reflect(direction, normal);
    }
    return colour;
}

void main() {
    vec2 size = vec2(imageSize(dst));
    vec3 sum = vec3(0);
    for (int i = 0; i < 9; i++) {
        vec2 view = (vec2(gl_GlobalInvocationID.xy) + (vec2(i % 3, i / 3) + 0.5) / 3.0 - 0.5 * size) / size.y;
        sum += pow(shade(vec3(0, 1.5, -5.5), normalize(vec3(view.x, -view.y - 0.12, 1.25))), vec3(1.0 / 2.2));
    }
    imageStore(dst, ivec2(gl_GlobalInvocationID.xy), vec4(sum / 9.0, 1));
}
