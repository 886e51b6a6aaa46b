
// Removes hot pixels with a median, and then noise with a filter that stops at edges.
const int lib_RADIUS = 3;

vec3 lib_fetch(ivec2 pixel) {
    return imageLoad(source, clamp(pixel, ivec2(0), imageSize(source) - 1)).rgb;
}

void lib_order(inout vec3 low, inout vec3 high) {
    vec3 least = min(low, high);
    high = max(low, high);
    low = least;
}

vec3 lib_median(ivec2 pixel) {
    vec3 v[5];
    v[0] = lib_fetch(pixel);
    v[1] = lib_fetch(pixel + ivec2(-1, 0));
    v[2] = lib_fetch(pixel + ivec2(1, 0));
    v[3] = lib_fetch(pixel + ivec2(0, -1));
    v[4] = lib_fetch(pixel + ivec2(0, 1));
    for (int sorted = 0; sorted < 3; sorted++) {
        for (int i = 0; i < 4 - sorted; i++) {
            vec3 low = v[i], high = v[i + 1];
            lib_order(low, high);
            v[i] = low;
            v[i + 1] = high;
        }
    }
    return v[2];
}

// The spread of brightness round a pixel, which says how much of a difference is noise.
float lib_deviation(ivec2 pixel) {
    vec2 moments = vec2(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float luma = dot(lib_fetch(pixel + ivec2(x, y)), vec3(0.25, 0.5, 0.25));
            moments += vec2(luma, luma * luma) / 9.0;
        }
    }
    return sqrt(max(moments.y - moments.x * moments.x, 1e-6));
}

float lib_falloff(int ring) {
    switch (ring) {
    case 0:
        return 0.375;
    case 1:
        return 0.25;
    case 2:
        return 0.0625;
    default:
        break;
    }
    return 0.01;
}

vec3 lib_apply(vec3 colour, vec2 uv) {
    ivec2 pixel = ivec2(uv * frame.resolution);
    float deviation = lib_deviation(pixel);
    vec3 middle = lib_median(pixel);
    if (any(greaterThan(abs(colour - middle), vec3(4.0 * deviation)))) {
        colour = middle;
    }
    vec4 sum = vec4(0.0);
    for (int y = -lib_RADIUS; y <= lib_RADIUS; ++y) {
        for (int x = -lib_RADIUS; x <= lib_RADIUS; ++x) {
            vec3 neighbour = lib_fetch(pixel + ivec2(x, y));
            vec3 difference = neighbour - colour;
            float weight = lib_falloff(abs(x)) * lib_falloff(abs(y));
            weight *= exp(-dot(difference, difference) / (2.0 * deviation * deviation));
            sum += vec4(neighbour, 1.0) * weight;
        }
    }
    return sum.w > 0.0 ? sum.rgb / sum.w : colour;
}
