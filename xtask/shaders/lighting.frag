#version 450
// Metal-roughness shading with point lights and a shadowed sun.

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 result;

struct Light {
    vec4 position; // w is the range
    vec4 colour;
};

layout(set = 0, binding = 0) uniform Scene {
    mat4 toShadow;
    vec4 eye;
    vec4 sunDirection;
    vec4 sunColour;
    Light lights[16];
    int lightCount;
} scene;
layout(set = 1, binding = 0) uniform sampler smoothSampler;
layout(set = 1, binding = 1) uniform texture2D albedoMap;
layout(set = 1, binding = 2) uniform texture2D normalMap;
layout(set = 1, binding = 3) uniform texture2D materialMap;
layout(set = 1, binding = 4) uniform texture2D shadowMap;
layout(set = 1, binding = 5) uniform textureCube irradianceMap;

const float PI = 3.14159265359;

struct Surface {
    vec3 albedo;
    vec3 normal;
    float metallic;
    float roughness;
};

// The tangent frame comes from derivatives, so meshes need no tangents.
vec3 mappedNormal() {
    vec3 local = texture(sampler2D(normalMap, smoothSampler), uv).xyz * 2.0 - 1.0;
    vec3 dx = dFdx(worldPosition);
    vec3 dy = dFdy(worldPosition);
    vec2 du = dFdx(uv);
    vec2 dv = dFdy(uv);
    vec3 n = normalize(worldNormal);
    vec3 t = normalize(dx * dv.y - dy * du.y);
    return normalize(mat3(t, -normalize(cross(n, t)), n) * local);
}

float distribution(float nDotH, float roughness) {
    float a2 = roughness * roughness * roughness * roughness;
    float d = nDotH * nDotH * (a2 - 1.0) + 1.0;
    return a2 / (PI * d * d);
}

float occlusion(float nDotV, float nDotL, float roughness) {
    float k = (roughness + 1.0) * (roughness + 1.0) / 8.0;
    return nDotV / (nDotV * (1.0 - k) + k) * nDotL / (nDotL * (1.0 - k) + k);
}

vec3 fresnel(float cosine, vec3 f0) {
    return f0 + (1.0 - f0) * pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

vec3 reflectance(Surface surface, vec3 toEye, vec3 toLight) {
    vec3 halfway = normalize(toEye + toLight);
    float nDotL = max(dot(surface.normal, toLight), 0.0);
    float nDotV = max(dot(surface.normal, toEye), 1e-4);
    float nDotH = max(dot(surface.normal, halfway), 0.0);
    vec3 f = fresnel(max(dot(halfway, toEye), 0.0), mix(vec3(0.04), surface.albedo, surface.metallic));
    vec3 specular = f * distribution(nDotH, surface.roughness) * occlusion(nDotV, nDotL, surface.roughness);
    vec3 diffuse = (1.0 - f) * (1.0 - surface.metallic) * surface.albedo / PI;
    return (diffuse + specular / (4.0 * nDotV * nDotL + 1e-4)) * nDotL;
}

// The share of a 3x3 block of shadow texels that sees the sun.
float sunlight() {
    vec4 clip = scene.toShadow * vec4(worldPosition, 1.0);
    vec3 place = clip.xyz / clip.w;
    vec2 texel = 1.0 / vec2(textureSize(sampler2D(shadowMap, smoothSampler), 0));
    float lit = 0.0;
    for (int y = -1; y <= 1; ++y) {
        for (int x = -1; x <= 1; ++x) {
            vec2 at = place.xy * 0.5 + 0.5 + vec2(x, y) * texel;
            lit += place.z - 0.002 > textureLod(sampler2D(shadowMap, smoothSampler), at, 0.0).r ? 0.0 : 1.0;
        }
    }
    return lit / 9.0;
}

void main() {
    vec4 albedo = texture(sampler2D(albedoMap, smoothSampler), uv);
    vec3 material = texture(sampler2D(materialMap, smoothSampler), uv).rgb;
    Surface surface = Surface(pow(albedo.rgb, vec3(2.2)), mappedNormal(), material.b, material.g);
    vec3 toEye = normalize(scene.eye.xyz - worldPosition);

    vec3 colour = texture(samplerCube(irradianceMap, smoothSampler), surface.normal).rgb * surface.albedo * material.r;
    if (albedo.a < 0.5) {
        discard;
    }
    colour += sunlight() * scene.sunColour.rgb * reflectance(surface, toEye, -scene.sunDirection.xyz);
    for (int i = 0; i < scene.lightCount; ++i) {
        vec3 offset = scene.lights[i].position.xyz - worldPosition;
        float reach = length(offset);
        if (reach > scene.lights[i].position.w) {
            continue;
        }
        colour += scene.lights[i].colour.rgb / (reach * reach) * reflectance(surface, toEye, offset / reach);
    }
    result = vec4(pow(colour / (colour + 1.0), vec3(1.0 / 2.2)), albedo.a);
}
