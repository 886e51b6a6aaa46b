// An array cannot have a negative size, so each HOLDS checks a constant expression's value.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define HOLDS(condition) { int proof[(condition) ? 1 : -1]; }
layout(local_size_x = 8, local_size_y = 2) in;
struct Pair { int a; vec2 b; };
const Pair pairs[] = { { 1, { 2, 3 } }, Pair(4, vec2(5)) };
const int grid[][] = { { 1, 2, 3 }, { 4, 5, 6 } };

void main() {
    HOLDS(1 > 2) // error: ArraySize
    HOLDS(7 / 2 == 3 && -7 / 2 == -3 && 7 % 4 == 3 && (1 << 4 | 3) == 19 && -8 >> 1 == -4)
    HOLDS(2147483647 + 1 == -2147483648 && 0u - 1u == 0xFFFFFFFFu && -1 > 0u)
    HOLDS(1 / 2 == 0 && 1 / 2.0 == 0.5 && int(-2.7) == -2 && bool(0.1) && float(true) == 1.0)
    HOLDS(uint64_t(-1) == 0xFFFFFFFFFFFFFFFFul && int64_t(0xFFFFFFFFu) == 4294967295l && int8_t(200) == -56)
    HOLDS(pairs.length() == 2 && pairs[1].b.y == 5.0 && pairs[0] != pairs[1] && pairs == pairs)
    HOLDS(grid.length() == 2 && grid[0].length() == 3 && grid[1][2] == 6)
    HOLDS(gl_WorkGroupSize == uvec3(8, 2, 1) && gl_MaxComputeWorkGroupSize.z == 64)
    HOLDS(vec4(1, vec2(2, 3), 4).wzx == vec3(4, 3, 1) && (2.0).xx == vec2(2) && vec3(1, 2, 3).zy[1] == 2.0)
    HOLDS(vec3(mat2(1, 2, 3, 4)) == vec3(1, 2, 3) && mat2(vec3(1, 2, 3), 4)[1] == vec2(3, 4))
    HOLDS(mat3(mat2(1, 2, 3, 4)) == mat3(1, 2, 0, 3, 4, 0, 0, 0, 1) && mat2x3(2) == mat2x3(2, 0, 0, 0, 2, 0))
    HOLDS(mat2(1, 2, 3, 4) * vec2(1, 10) == vec2(31, 42) && vec2(1, 10) * mat2(1, 2, 3, 4) == vec2(21, 43))
    HOLDS(mat2(1, 2, 3, 4) + 1 == mat2(2, 3, 4, 5) && 12 / mat2(1, 2, 3, 4) == mat2(12, 6, 4, 3))
    HOLDS(mat3x2(1, 2, 3, 4, 5, 6) * mat2x3(1, 0, 0, 0, 1, 1) == mat2(1, 2, 8, 10))
    HOLDS(clamp(ivec2(-5, 9), 0, 4) == ivec2(0, 4) && step(1.0, vec2(0, 2)) == vec2(0, 1) && max(1, 2.5) == 2.5)
    HOLDS(mix(ivec2(1, 2), ivec2(3, 4), bvec2(false, true)) == ivec2(1, 4) && mod(-1.0, 4.0) == 3.0)
    HOLDS(floatBitsToUint(1.0) == 0x3F800000u && packUint2x32(uvec2(1, 2)) == 0x200000001ul)
    HOLDS(bitCount(int8_t(-1)) == 8 && findMSB(int16_t(-1)) == -1 && bitfieldReverse(uint8_t(1)) == 128)
    HOLDS(bitfieldExtract(int8_t(-16), 4, 4) == -1 && bitfieldExtract(uint8_t(240), 4, 4) == 15)
    HOLDS((true ^^ false) && (false ? 1 : 2.5) == 2.5)

    int variable = 2;
    const int copy = variable;
    int sized[copy]; // error: NotConstant
    int fractional[1.5]; // error: TypeMismatch
    const int unset; // error: NotConstant
    int past = grid[2][0]; // error: OutOfRange
    float before = vec2(0)[-1]; // error: OutOfRange
}
