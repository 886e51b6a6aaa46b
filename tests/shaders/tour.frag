#version 460
layout(early_fragment_tests) in;
layout(set = 1, binding = 0) uniform texture2D layers[4];
layout(set = 1, binding = 1) uniform samplerShadow compare;
layout(push_constant) uniform Draw { int layer; float cutoff; } draw;
layout(location = 0) in Surface { centroid vec3 at; flat int id; } surface;
layout(location = 0, index = 0) out mediump vec4 colour;

void main() {
    float lit = texture(sampler2DShadow(layers[draw.layer], compare), surface.at);
    if (lit < draw.cutoff) discard;
    colour = surface.id > 0 ? vec4(lit) : dFdx(gl_FragCoord);
}
