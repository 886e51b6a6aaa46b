
/*
 * Colour grading: exposure, white balance, a filmic curve, saturation, a vignette and grain.
 * All of it works on linear light, and only the last step encodes for the display.
 */
#define lib_SATURATE(x) clamp(x, 0.0, 1.0)
#define lib_LUMA(c) dot(c, vec3(0.2126, 0.7152, 0.0722))
#define lib_CURVE 1

const mat3 lib_TO_CONES = mat3(0.390405, 0.070842, 0.023108,
                               0.549941, 0.963172, 0.128021,
                               0.008926, 0.001358, 0.936245);
const mat3 lib_FROM_CONES = mat3(2.858470, -0.210182, -0.041812,
                                 -1.628790, 1.158200, -0.118169,
                                 -0.024891, 0.000324, 1.068670);

uint lib_hash(uvec2 p) {
    uint h = p.x * 1664525u + p.y * 22695477u + 1013904223u;
    h ^= h >> 16;
    h *= 0x7feb352du;
    h ^= h >> 15;
    return h * 0x846ca68bu;
}

vec3 lib_balance(vec3 colour, float warmth) {
    vec3 gains = vec3(1.0 + 0.1 * warmth, 1.0, 1.0 - 0.1 * warmth);
    return lib_FROM_CONES * (gains * (lib_TO_CONES * colour));
}

vec3 lib_curve(vec3 x) {
#if lib_CURVE == 0
    return x / (1.0 + x);
#else
    const float a = 2.51, b = 0.03, c = 2.43, d = 0.59, e = 0.14;
    return min((x * (a * x + b)) / (x * (c * x + d) + e), vec3(1.0));
#endif
}

// Hue in turns, saturation and value.
void lib_split(vec3 c, out float hue, out float saturation, out float value) {
    value = max(c.r, max(c.g, c.b));
    float range = value - min(c.r, min(c.g, c.b));
    saturation = value > 0.0 ? range / value : 0.0;
    if (range == 0.0) {
        hue = 0.0;
    } else if (value == c.r) {
        hue = fract((c.g - c.b) / (6.0 * range));
    } else if (value == c.g) {
        hue = (c.b - c.r) / (6.0 * range) + 1.0 / 3.0;
    } else {
        hue = (c.r - c.g) / (6.0 * range) + 2.0 / 3.0;
    }
}

float lib_encode(float x) {
    return x <= 0.0031308 ? 12.92 * x : 1.055 * pow(x, 1.0 / 2.4) - 0.055;
}

vec3 lib_apply(vec3 colour, vec2 uv) {
    colour = lib_curve(lib_balance(colour * exp2(frame.exposure), 0.4));
    float hue, saturation, value;
    lib_split(colour, hue, saturation, value);
    // Boost dull colours most, and leave skin tones alone.
    float boost = 1.0 + 0.3 * (1.0 - saturation) * smoothstep(0.02, 0.1, abs(hue - 0.07));
    colour = mix(vec3(lib_LUMA(colour)), colour, boost);
    colour *= lib_SATURATE(1.2 - 1.5 * dot(uv - 0.5, uv - 0.5));
    colour += (float(lib_hash(uvec2(uv * frame.resolution)) >> 8) / 16777216.0 - 0.5) * 0.01;
    return vec3(lib_encode(colour.r), lib_encode(colour.g), lib_encode(colour.b));
}
