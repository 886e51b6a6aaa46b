//! What texelc settles although GLSL leaves it open, and what OpenCL C would get wrong if left to itself.

use texelc_runtime::{Format, ImageInfo};
use texelc_tests::run::{Run, targets};

/// A shader with one invocation. `zero` and `one` come from a buffer, so nothing folds, and `put` appends a result.
fn program(declarations: &str, body: &str) -> String {
    format!(
        "#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Out {{ int zero, one, count, results[]; }};
        void put(int value) {{ results[count++] = value; }}
        {declarations}
        void main() {{ {body} }}"
    )
}

/// Asserts what the shader puts, with and without `-O`, on the targets where texelc decides.
#[track_caller]
fn expect_from(run: Run, expected: &[i32]) {
    let run = run.buffer("Out", &[&[0, 1, 0][..], &vec![-77; expected.len()]].concat());
    for target in targets().iter().filter(|target| target.has_settled_semantics()) {
        for run in [run.clone(), run.clone().optimised()] {
            let out = run.on(target).get::<i32>("Out");
            assert_eq!((&out[3..], out[2] as usize), (expected, expected.len()), "on {target}");
        }
    }
}

#[track_caller]
fn expect(declarations: &str, body: &str, expected: &[i32]) {
    expect_from(Run::new(program(declarations, body)), expected);
}

#[test]
fn integers_wrap_and_shifts_use_the_low_bits() {
    let body = "
        int most = 0x7fffffff * one;
        put(most + one); put(int(most + 1 > most)); put(-(most + 1)); put(int(abs(most + 1) < 0)); put(most * 2 / 2);
        put((ivec2(most) + ivec2(1, 2)).y);
        put(one << 33 * one); put(-8 >> 65 * one); put(int((int64_t(one) << 65 * one)));
        put(int(uint8_t(one) << uint8_t(9 * one))); put(int((i16vec2(one) << i16vec2(15, 17 * one)).y));
        put(int(int8_t(127 * one) + int8_t(one))); put(int(uint16_t(65535 * one) * uint16_t(65535 * one)));
        put(int(~uint8_t(one))); put(int(abs(int8_t(-128 * one))));";
    let min = i32::MIN;
    expect("", body, &[min, 0, min, 1, -1, min + 1, 2, -4, 2, 2, 2, -128, 1, 254, -128]);
}

#[test]
fn division_never_traps() {
    let body = "
        int least = one << 31;
        put(7 / zero); put(7 % zero); put(int(7u / uint(zero))); put(int(7u % uint(zero)));
        put(least / -one); put(least % -one); put((ivec3(least, 9, 9) / ivec3(-one, zero, 2)).z);
        put(int((int64_t(one) << 63) / int64_t(-one) >> 32));
        put(-7 * one / 2); put(-7 * one % 3); put(7 * one % -3); put(-6 * one % 3);";
    expect("", body, &[0, 0, 0, 0, i32::MIN, 0, 4, i32::MIN, -3, 2, -2, 0]);
}

#[test]
fn a_float_that_does_not_fit_converts_to_a_nearby_integer() {
    let body = "
        float big = 1e20 * one;
        put(int(int(big) > 2147483000)); put(int(-big)); put(int(uint(-5.0 * one))); put(int(uint8_t(big)));
        put(int(-2.75 * one)); put(int(double(big)));";
    expect("", body, &[1, i32::MIN, 0, 255, -2, i32::MAX]);
}

#[test]
fn precise_is_not_contracted() {
    let body = "
        float x = 1.0 + one / 4096.0;
        precise float apart = x * x - (1.0 + one / 2048.0);
        precise float fused = fma(x, x, -(1.0 + one / 2048.0));
        precise float in_dot = dot(vec2(-one, x), vec2(1.0 + one / 2048.0, x));
        put(int(apart * 16777216.0)); put(int(fused * 16777216.0)); put(int(in_dot * 16777216.0));";
    expect("", body, &[0, 1, 0]);
}

#[test]
fn halves_round_after_each_operation() {
    let body = "
        float16_t big = float16_t(2048 * one), unit = float16_t(one);
        put(int(big + unit + unit)); put(int(length(f16vec2(300, 400 * one)))); put(int(isinf(big * big)));
        put(int(float16BitsToUint16(float16_t(1.00048828125lf + one * 1e-12lf))));";
    expect("", body, &[2048, 500, 1, 0x3c01]);
}

#[test]
fn variables_start_as_zero() {
    let declarations = "
        struct S { vec3 v; mat2 m; bool b; int a[3]; };
        S own; shared S common_to_all; shared uint8_t bytes[5];
        int sum(S s) { return int(s.v.z + s.m[1].y) + int(s.b) + s.a[2]; }";
    let body = "
        S s; int result;
        put(sum(s)); put(sum(own)); put(sum(common_to_all)); put(int(bytes[4])); put(result);
        for (int i = 0; i < 2; i++) { int again[2]; put(again[one]); again[one] = 9; }";
    expect(declarations, body, &[0; 7]);
}

#[test]
fn no_index_reaches_other_memory() {
    let declarations = "
        layout(binding = 1) buffer Data { int first[2]; int between; ivec2 rest[]; };
        shared int before[2], after[2];
        const int table[3] = { 4, 5, 6 };";
    let body = "
        for (int i = 0; i < 4; i++) {
            int far = int[](2, -1, 0x40000000, 0x7fffffff)[i * one];
            first[far] = 99; rest[far] = ivec2(99); rest[0][far] = 99; before[far] = 99; after[far] = 99;
            put(first[far] + rest[far].x + before[far] + atomicAdd(rest[far].y, 1) + atomicAdd(after[far], 1));
        }
        put(first[0] + first[1] + between + rest[0].x + rest[1].y); put(before[0] + before[1] + after[0] + after[1]);
        put(rest.length());
        int low = 1, own[2] = { 2, 3 }, high = 4; ivec2 pair = ivec2(7, 8);
        own[-one] = 30; own[1000000 * one] = 30; pair[9 * one] = 80;
        put(low + own[0] + own[1] + high); put(pair.x + pair[-one]); put(table[3 * one]);";
    let run = Run::new(program(declarations, body)).buffer("Data", &[1, 2, 4, 0, 8, 0, 0, 16]);
    expect_from(run, &[0, 0, 0, 0, 31, 0, 2, 37, 87, 6]);
}

#[test]
fn a_specialization_constant_may_guard_an_index_that_it_puts_out_of_range() {
    let body = "
        int taps[N]; ivec2 pair = ivec2(5, 6) * one;
        taps[0] = one; taps[1] = 2;
        if (N > 2) { taps[2] = pair[N]; put(taps[2] + (pair + 1)[N] + int[](1, 2)[N]); }
        put(taps[0] + taps[1]);";
    expect("layout(constant_id = 0) const int N = 2;", body, &[3]);
}

#[test]
fn operands_are_read_in_order() {
    let declarations = "
        int own;
        int bump() { return ++own; }
        int twice(inout int x) { return x *= 2; }
        int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }";
    let body = "
        int n = one, a[3] = { 1, 2, 3 };
        put(digits(n, ++n, n)); put(digits(n, twice(n), n)); put(digits(own, bump(), own));
        n = zero; a[n++] = a[n] + n; put(a[0]); put(n + (n > 0 ? n++ : 7) + n);
        int x = one, y = 2;
        for (int i = 0; i < 3 * one; i++) { int was = x; x = y; y = was + y; if (i == 1) continue; y++; }
        put(x); put(y);";
    expect(declarations, body, &[122, 244, 11, 3, 4, 6, 11]);
}

#[test]
fn vectors_of_bool_keep_their_meaning() {
    let body = "
        bvec3 b = lessThan(dvec3(0, 1, 2), dvec3(one));
        b[2 * one] = true; b.y = !b.x;
        put(int(b[one])); put(int(b.z)); put(ivec3(b).z); put(int(vec3(b).x)); put(int(b == bvec3(true, false, true)));
        put(int(mix(u8vec3(1), u8vec3(2), b).z)); put(int(mix(dvec3(1), dvec3(2), not(b)).y));
        put(int(any(bvec2(i64vec2(zero, int64_t(one) << 40))))); put(int(all(b)));";
    expect("", body, &[0, 1, 1, 1, 1, 2, 2, 1, 0]);
}

#[test]
fn constants_keep_the_padding_of_three_components() {
    let declarations = "
        struct S { ivec3 a; int b; bvec3 c; };
        const S all[2] = { { ivec3(1, 2, 3), 4, bvec3(false) }, { ivec3(5, 6, 7), 8, bvec3(false, false, true) } };
        const mat3 turn = mat3(1, 2, 3, 4, 5, 6, 7, 8, 9);
        ivec3 own[2] = { ivec3(1, 2, 3), ivec3(4, 5, 6) };
        int last(ivec3 list[2]) { return list[one].z; }";
    let body = "
        S copy[2] = all; copy[zero].b++; own[zero].x++;
        put(all[one].a.z); put(copy[one].b); put(int(copy[one].c.z)); put(int(turn[2 * one].x)); put(own[one].y);
        put(last(ivec3[](ivec3(0), ivec3(7, 8, 9))));";
    expect(declarations, body, &[7, 8, 1, 7, 5, 9]);
}

#[test]
fn names_of_opencl_c_are_free() {
    let declarations = "
        struct float4 { int global, M_PI; };
        int kernel = 1, get_local_id = 2, t1 = 3;
        int select(int local) { return local + kernel; }
        int select(float4 constant) { return constant.global * constant.M_PI; }
        int read_imagef(int uchar) { int fmin = uchar, main_kernel = 1; return fmin + main_kernel; }
        int abs_int(int private) { int kernel = private; return kernel + t1; }";
    let body = "
        int as_int2 = select(one), FLT_MAX = select(float4(get_local_id, 3 * one)), float_ = read_imagef(4);
        put(as_int2); put(FLT_MAX); put(float_); put(abs_int(abs(-one))); put((ivec2(one) + 1).x);";
    expect(declarations, body, &[2, 6, 5, 4, 2]);
}

#[test]
fn resources_that_are_not_restrict_may_alias() {
    let declarations = "
        layout(binding = 1) buffer Floats { float f[]; };
        layout(binding = 2) buffer Ints { int i[]; };
        layout(binding = 3, r32i) uniform writeonly iimage2D written;
        layout(binding = 4, r32i) uniform readonly iimage2D read;";
    let body = "
        i[0] = 1; f[0] = 2.0; put(i[0]);
        int old = imageLoad(read, ivec2(0)).x;
        imageStore(written, ivec2(0), ivec4(old + 1));
        put(imageLoad(read, ivec2(0)).x);";
    let run = Run::new(program(declarations, body)).buffer("Floats", &[0]).alias("Ints", "Floats");
    expect_from(run.image("read", ImageInfo::d2(Format::R32i, 1, 1), &[6]).alias("written", "read"), &[0x4000_0000, 7]);
}

#[test]
fn an_index_past_an_array_of_resources_reaches_none() {
    let declarations = "
        layout(binding = 1, r32i) uniform iimage2D images[2];
        layout(binding = 3) buffer Block { int value; } blocks[2];
        int swap(int i) { return imageAtomicExchange(images[i], ivec2(0), blocks[i].value + 10); }";
    let body = "
        for (int i = -one; i < 3; i++) put(swap(i));
        put(imageLoad(images[0], ivec2(0)).x); put(imageLoad(images[one], ivec2(0)).x); put(imageSize(images[one]).x);";
    let run = Run::new(program(declarations, body))
        .image("images[0]", ImageInfo::d2(Format::R32i, 1, 1), &[1])
        .image("images[1]", ImageInfo::d2(Format::R32i, 2, 1), &[2, 0])
        .buffer("blocks[0]", &[3])
        .buffer("blocks[1]", &[4]);
    expect_from(run, &[0, 1, 2, 0, 13, 14, 2]);
}
