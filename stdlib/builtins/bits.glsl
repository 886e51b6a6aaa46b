// Integer functions, packing and reinterpretation (GLSL 4.60 §8.3, §8.4 and §8.8, and the explicit arithmetic types).

SHADER5 {
    genU uaddCarry(genU x, genU y, out genU carry) = Pair(Math::Add, Math::Carry);
    genU usubBorrow(genU x, genU y, out genU borrow) = Pair(Math::Sub, Math::Borrow);
    void umulExtended(genU x, genU y, out genU high, out genU low) = Pair(Math::MulHigh, Math::Mul);
    void imulExtended(genI x, genI y, out genI high, out genI low) = Pair(Math::MulHigh, Math::Mul);

    define gen32 = vec<Int32, N>;
    gen32 bitfieldExtract(gen32 value, int offset, int bits) = Math::BitfieldExtract;
    gen32 bitfieldInsert(gen32 base, gen32 insert, int offset, int bits) = Math::BitfieldInsert;
    gen32 bitfieldReverse(gen32 value) = Math::BitReverse;
    genI bitCount(gen32 value) = Math::BitCount;
    genI findLSB(gen32 value) = Math::FindLsb;
    genI findMSB(gen32 value) = Math::FindMsb;
    vec<int64_t, N> bitCount(vec<Int64, N> value) = Math::BitCount;
    vec<int64_t, N> findLSB(vec<Int64, N> value) = Math::FindLsb;
    vec<int64_t, N> findMSB(vec<Int64, N> value) = Math::FindMsb;

    set Narrow = int16_t, uint16_t, int8_t, uint8_t;
    vec<Narrow, N> bitfieldReverse(vec<Narrow, N> value) = At32Bits(Math::BitReverse);
    vec<int16_t, N> bitCount(vec<Int16, N> value) = At32Bits(Math::BitCount);
    vec<int16_t, N> findLSB(vec<Int16, N> value) = At32Bits(Math::FindLsb);
    vec<int16_t, N> findMSB(vec<Int16, N> value) = At32Bits(Math::FindMsb);
    vec<int8_t, N> bitCount(vec<Int8, N> value) = At32Bits(Math::BitCount);
    vec<int8_t, N> findLSB(vec<Int8, N> value) = At32Bits(Math::FindLsb);
    vec<int8_t, N> findMSB(vec<Int8, N> value) = At32Bits(Math::FindMsb);
    vec<Narrow, N> bitfieldExtract(vec<Narrow, N> value, int offset, int bits) = At32Bits(Math::BitfieldExtract);
    vec<Narrow, N> bitfieldInsert(vec<Narrow, N> base, vec<Narrow, N> insert, int offset, int bits)
        = At32Bits(Math::BitfieldInsert);
}

@since(400, 310, ArbGpuShader5, ArbShadingLanguagePacking) {
    uint packUnorm2x16(vec2 v) = Math::PackUnorm2x16;
    uint packUnorm4x8(vec4 v) = Math::PackUnorm4x8;
    uint packSnorm4x8(vec4 v) = Math::PackSnorm4x8;
    vec2 unpackUnorm2x16(uint bits) = Math::UnpackUnorm2x16;
    vec4 unpackUnorm4x8(uint bits) = Math::UnpackUnorm4x8;
    vec4 unpackSnorm4x8(uint bits) = Math::UnpackSnorm4x8;
}

@since(420, 310, ArbShadingLanguagePacking) {
    uint packSnorm2x16(vec2 v) = Math::PackSnorm2x16;
    uint packHalf2x16(vec2 v) = Math::PackHalf2x16;
    vec2 unpackSnorm2x16(uint bits) = Math::UnpackSnorm2x16;
    vec2 unpackHalf2x16(uint bits) = Math::UnpackHalf2x16;
}

genI floatBitsToInt(vec<float, N> value) = Bitcast;
genU floatBitsToUint(vec<float, N> value) = Bitcast;
vec<float, N> intBitsToFloat(genI value) = Bitcast;
vec<float, N> uintBitsToFloat(genU value) = Bitcast;

DOUBLES {
    double packDouble2x32(uvec2 v) = Bitcast;
    uvec2 unpackDouble2x32(double v) = Bitcast;
}

@extension(INT64) {
    vec<int64_t, N> doubleBitsToInt64(vec<double, N> value) = Bitcast;
    vec<uint64_t, N> doubleBitsToUint64(vec<double, N> value) = Bitcast;
    vec<double, N> int64BitsToDouble(vec<int64_t, N> value) = Bitcast;
    vec<double, N> uint64BitsToDouble(vec<uint64_t, N> value) = Bitcast;
    int64_t packInt2x32(ivec2 v) = Bitcast;
    uint64_t packUint2x32(uvec2 v) = Bitcast;
    ivec2 unpackInt2x32(int64_t v) = Bitcast;
    uvec2 unpackUint2x32(uint64_t v) = Bitcast;
}

@extension(FLOAT16, INT16) {
    vec<int16_t, N> float16BitsToInt16(vec<float16_t, N> value) = Bitcast;
    vec<uint16_t, N> float16BitsToUint16(vec<float16_t, N> value) = Bitcast;
    vec<int16_t, N> halfBitsToInt16(vec<float16_t, N> value) = Bitcast;
    vec<uint16_t, N> halfBitsToUint16(vec<float16_t, N> value) = Bitcast;
    vec<float16_t, N> int16BitsToFloat16(vec<int16_t, N> value) = Bitcast;
    vec<float16_t, N> uint16BitsToFloat16(vec<uint16_t, N> value) = Bitcast;
    vec<float16_t, N> int16BitsToHalf(vec<int16_t, N> value) = Bitcast;
    vec<float16_t, N> uint16BitsToHalf(vec<uint16_t, N> value) = Bitcast;
    uint packFloat2x16(f16vec2 v) = Bitcast;
    f16vec2 unpackFloat2x16(uint v) = Bitcast;
    int packInt2x16(i16vec2 v) = Bitcast;
    uint packUint2x16(u16vec2 v) = Bitcast;
    int64_t packInt4x16(i16vec4 v) = Bitcast;
    uint64_t packUint4x16(u16vec4 v) = Bitcast;
    i16vec2 unpackInt2x16(int v) = Bitcast;
    u16vec2 unpackUint2x16(uint v) = Bitcast;
    i16vec4 unpackInt4x16(int64_t v) = Bitcast;
    u16vec4 unpackUint4x16(uint64_t v) = Bitcast;
    vec<float16_t, N> frexp(vec<float16_t, N> x, out vec<int16_t, N> exponent) = Pair(Math::Significand, Math::Exponent);
}

@extension(INT8, INT16, INT32, INT64, ExtShader8bitStorage, ExtShader16bitStorage) {
    int16_t pack16(i8vec2 v) = Bitcast;
    uint16_t pack16(u8vec2 v) = Bitcast;
    int pack32(i8vec4 v) = Bitcast;
    uint pack32(u8vec4 v) = Bitcast;
    int pack32(i16vec2 v) = Bitcast;
    uint pack32(u16vec2 v) = Bitcast;
    int64_t pack64(i16vec4 v) = Bitcast;
    uint64_t pack64(u16vec4 v) = Bitcast;
    int64_t pack64(ivec2 v) = Bitcast;
    uint64_t pack64(uvec2 v) = Bitcast;
    i8vec2 unpack8(int16_t v) = Bitcast;
    u8vec2 unpack8(uint16_t v) = Bitcast;
    i8vec4 unpack8(int v) = Bitcast;
    u8vec4 unpack8(uint v) = Bitcast;
    i16vec2 unpack16(int v) = Bitcast;
    u16vec2 unpack16(uint v) = Bitcast;
    i16vec4 unpack16(int64_t v) = Bitcast;
    u16vec4 unpack16(uint64_t v) = Bitcast;
    ivec2 unpack32(int64_t v) = Bitcast;
    uvec2 unpack32(uint64_t v) = Bitcast;
}
