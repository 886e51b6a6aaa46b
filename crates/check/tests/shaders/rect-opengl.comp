#version 460
layout(binding = 0, rgba8) uniform image2DRect rectangle;
layout(binding = 1, rgba8) uniform image2D square;
layout(binding = 2) uniform sampler2DRect sampled;
layout(location = 0) uniform float gain = 2.0;
layout(binding = 3) uniform texture2D separate; // error: Unavailable
layout(push_constant) uniform P { int n; }; // error: Unavailable
ivec2 size(image2D image) { return imageSize(image); }

void main() {
    imageStore(rectangle, size(square), texture(sampled, vec2(textureSize(sampled))) * gain);
    size(rectangle); // error: NoOverload
    textureLod(sampled, vec2(0), 0.0); // error: NoOverload
    textureSize(sampled, 0); // error: NoOverload
}
