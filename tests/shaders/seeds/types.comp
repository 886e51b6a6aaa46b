#version 460
// Narrow and wide types, in every kind of memory.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_null_initializer : require
layout(local_size_x = 4, local_size_y = 2) in;
struct Inner { bool flag; f16vec3 tint; mat2x3 frame; };
struct Outer { Inner pair[2]; int64_t wide; u8vec2 bytes; };
layout(binding = 0, scalar) buffer Data { Outer outer; bvec3 mask; dmat2 turn; i16vec4 shorts; uint rest[]; } data;
layout(binding = 1, row_major) uniform Settings { Outer initial; mat3 matrices[2]; int index; };
layout(push_constant) uniform Push { float16_t gain; double exact; };
const Inner PLAIN = Inner(true, f16vec3(0.5hf), mat2x3(2.0));
const vec3 CORNERS[2][2] = {{vec3(0), vec3(1)}, {vec3(2), vec3(3)}};
shared Outer common_ = {};
Inner last = PLAIN;

Inner swap(inout Inner a, out float16_t b, const Inner c) { Inner old = a; a = c; b = a.tint[index]; return old; }

void main() {
    Outer own = initial;
    own.pair[index] = swap(last, own.pair[1].tint.y, own == data.outer ? PLAIN : own.pair[0]);
    own.bytes.yx += u8vec2(index) << 1;
    own.wide %= int64_t(exact) - findMSB(own.bytes.x);
    common_ = own;
    barrier();
    data.outer = common_;
    data.mask.zx = lessThan(matrices[index][1].xy, CORNERS[index][1].zz);
    data.turn *= inverse(dmat2(matrices[1])) + exact;
    data.shorts = mix(abs(data.shorts), i16vec4(gain * 3.0hf), bvec4(data.mask, false));
    uint carry;
    data.rest[data.rest.length() - 1] = uaddCarry(packHalf2x16(vec2(last.tint)), bitfieldReverse(data.rest[0]), carry) / carry;
    float16_t whole;
    last.tint.x = modf(smoothstep(0.0hf, gain, length(last.tint)), whole) + ldexp(whole, index);
    data.outer.pair[0] = last;
}
