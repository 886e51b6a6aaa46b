#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texcoord;
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;

layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;
layout(location = 2) out vec2 uv;

layout(set = 0, binding = 0) uniform Camera {
    mat4 view;
    mat4 projection;
} camera;
layout(std430, set = 1, binding = 0) readonly buffer Skeleton {
    mat4 bones[];
};
layout(push_constant) uniform Object {
    mat4 model;
} object;

void main() {
    // Blend the four bones that move this vertex.
    mat4 skin = weights.x * bones[joints.x] + weights.y * bones[joints.y]
              + weights.z * bones[joints.z] + weights.w * bones[joints.w];
    mat4 toWorld = object.model * skin;
    vec4 world = toWorld * vec4(position, 1.0);

    worldPosition = world.xyz / world.w;
    worldNormal = normalize(transpose(inverse(mat3(toWorld))) * normal);
    uv = texcoord;
    gl_Position = camera.projection * camera.view * world;
}
