#version 460
struct Light { vec3 colour; float power; };
layout(binding = 0) uniform U { float gain; };
layout(binding = 1) buffer B { int count; float values[]; };
void nothing() {}

void main() {
    int i = 1; uint u = i; float f = u; double d = f; vec3 v = ivec3(1); bool b = true; mat2x3 m; Light light;
    i = u; // error: TypeMismatch
    f = d; // error: TypeMismatch
    b = 1; // error: TypeMismatch
    v = f; // error: TypeMismatch
    i += f; // error: TypeMismatch
    v *= m; // error: TypeMismatch
    f % 2.0; // error: Operands
    v + vec2(1); // error: Operands
    v < v; // error: Operands
    m * v; // error: Operands
    b + b; // error: Operands
    i && b; // error: Operands
    !i; // error: Operands
    ~f; // error: Operands
    i << ivec2(1); // error: Operands
    light + light; // error: Operands
    nothing() == nothing(); // error: Operands
    b ? v : f; // error: Operands
    f[0]; // error: Operands
    v[f]; // error: TypeMismatch
    v.w; // error: UnknownField
    v.xg; // error: UnknownField
    v.xxxxx; // error: UnknownField
    light.range; // error: UnknownField
    unknown + 1; // error: UnknownName
    Light + 1; // error: UnknownName
    f(1); // error: UnknownName
    1 = i; // error: NotAssignable
    v.xx = vec2(1); // error: NotAssignable
    (i + 1)++; // error: NotAssignable
    gain = 1; // error: NotAssignable
    gl_WorkGroupID.x = 1; // error: NotAssignable
    float copy[2] = values; // error: ArraySize
    vec3(1, 2); // error: Constructor
    vec2(1, 2, 3); // error: Constructor
    vec2(light); // error: Constructor
    mat2(m, 1); // error: Constructor
    Light(v); // error: Constructor
    float[2](1, 2, 3); // error: Constructor
    1ul; // error: Unavailable
    dFdx(f); // error: Unavailable
    gl_FragCoord; // error: Unavailable
    subgroupElect(); // error: Unavailable
}
