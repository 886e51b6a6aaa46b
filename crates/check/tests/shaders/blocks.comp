#version 460
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Good { layout(offset = 16) int late; layout(offset = 0) int early; layout(offset = 20) float rest[]; } good;
layout(binding = 1) buffer Open { float first[]; int last; } open; // error: ArraySize
layout(binding = 2, std430) buffer Odd { layout(offset = 4) vec2 v; } odd; // error: Layout
layout(binding = 3) buffer Moved { layout(offset = 4) vec2 v; } moved; // warning: Layout
layout(binding = 4) buffer Tight { vec4 a; layout(offset = 8) int b; } tight; // error: Overlap
layout(binding = 5) buffer Aligned { layout(align = 12) int a; } aligned; // error: Layout
layout(binding = 6, std430) uniform Packed { int a; } dense; // error: Unavailable
layout(binding = 7, scalar) buffer Scalar { int a; } scalar; // error: Unavailable
layout(binding = 8, shared) uniform Driver { int a; } driver; // error: Layout
layout(binding = 9) uniform Opaque { sampler2D s; } opaque; // error: MisplacedType
layout(binding = 10) uniform Twice { int a; float a; } twice; // error: Redeclared
layout(binding = 11) buffer Good { int a; } again; // error: Redeclared
layout(binding = 12) uniform Clash { int good; }; // error: Redeclared
layout(binding = 13) uniform Inner { layout(binding = 1) int a; } inner; // error: Qualifier
layout(binding) uniform Bare { int a; } bare; // error: Layout
uniform Unbound { int a; } unbound; // error: MissingLayout
layout(push_constant) uniform First { int a; } first;
layout(push_constant) uniform Second { int a; } second; // error: Redeclared
uniform float loose; // error: Unavailable
buffer float alone; // error: Qualifier
in float input0; // error: Qualifier
shared int started = 1; // error: Qualifier
int implicit[];
layout(binding = 14) uniform sampler2D textures[];

void main() {
    implicit[3] = 1;
    implicit[first.a] = 1; // error: ArraySize
    textureSize(textures[first.a], 0); // error: Unavailable
    [[flatten]] for (;;) {} // warning: Attribute
}
