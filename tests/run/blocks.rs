//! The layouts of blocks, and atomics on them.

use texelc_tests::run::{Run, targets};

const HEADER: &str = "#version 460
    #extension GL_EXT_scalar_block_layout : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require\n";

/// Each word of the input holds its own index, so the output says where each part was read.
fn expect_words(qualifiers: &str, expected: &[u32]) {
    let text = format!(
        "{HEADER}
        struct Inner {{ float x; vec2 y; }};
        layout(binding = 0, {qualifiers}) buffer In {{
            float a; vec3 b; float c; float d[2]; mat3x2 e; layout(row_major) mat3x2 f; Inner g[2]; vec3 h[];
        }};
        layout(binding = 1) buffer Out {{ uint one, words[]; }};
        void main() {{
            Inner whole[2] = g;
            mat3x2 by_rows = f;
            float parts[] = {{ b.x, c, d[one], e[2 * one].y, f[2 * one].x, f[0][one], by_rows[1].y, g[one].y.x, whole[1].x, h[one].z }};
            for (int i = 0; i < parts.length(); i++) words[i] = uint(parts[i]);
            words[parts.length()] = h.length();
        }}"
    );
    let input: Vec<f32> = (0..64u8).map(f32::from).collect();
    Run::new(text).buffer("In", &input).buffer("Out", &[1u32; 12]).expect("Out", &[&[1], expected].concat());
}

#[test]
fn std140() {
    expect_words("std140", &[4, 7, 12, 25, 30, 32, 33, 42, 40, 50, 5]);
}

#[test]
fn std430() {
    expect_words("std430", &[4, 7, 9, 15, 18, 20, 21, 30, 28, 38, 8]);
}

#[test]
fn scalar() {
    expect_words("scalar", &[1, 4, 6, 12, 15, 16, 17, 23, 22, 30, 13]);
}

#[test]
fn stores_leave_the_padding_alone() {
    let text = format!(
        "{HEADER}
        struct Item {{ bool flag; uvec3 v; }};
        layout(binding = 0, row_major) buffer Data {{ Item item; mat3x2 m; u8vec3 bytes; int16_t half_word; uint64_t wide; }};
        void main() {{
            item = Item(item.flag, uvec3(1, 2, 3));
            m[1] = vec2(0);
            bytes = u8vec3(4, 5, 6); half_word = -2s; wide += 1ul << 32;
        }}"
    );
    const X: u32 = 0x7777_7777;
    let expected = [1, X, X, X, 1, 2, 3, X, X, 0, X, X, X, 0, X, X, 0x7706_0504, 0x7777_fffe, X, X + 1];
    Run::new(text).buffer("Data", &[X; 20]).expect("Data", &expected);
}

#[test]
fn long_arrays_are_copied_whole() {
    let text = format!(
        "{HEADER}
        layout(binding = 0, std140) uniform In {{ uint from[100]; }};
        layout(binding = 1) buffer Out {{ uint to[100]; }};
        shared uint between[100];
        void main() {{ between = from; to = between; }}"
    );
    let (input, expected): (Vec<u32>, Vec<u32>) = ((0..400).collect(), (0..400).step_by(4).collect());
    Run::new(text).buffer("In", &input).buffer("Out", &[0u32; 100]).expect("Out", &expected);
}

#[test]
fn push_constants_take_any_index() {
    let text = "#version 460
        layout(push_constant) uniform Push { int at; vec3 v; double d; mat2 m; };
        layout(binding = 0) buffer Out { float results[3]; };
        void main() { results = float[](v[at], float(d), m[at][at]); }";
    let run = Run::new(text).set("at", [1]).set("v", [1.0, 2.0, 3.0]).set("d", [4.0]).set("m", [5.0, 6.0, 7.0, 8.0]);
    run.buffer("Out", &[0f32; 3]).expect("Out", &[2f32, 4.0, 8.0]);
}

#[test]
fn atomics_on_every_type_under_contention() {
    let text = format!(
        "{HEADER}
        #extension GL_EXT_shader_atomic_int64 : require
        #extension GL_EXT_shader_atomic_float : require
        #extension GL_EXT_shader_atomic_float2 : require
        #extension GL_KHR_memory_scope_semantics : require
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Data {{
            uint64_t wide; double precise_sum; float sum, least; float16_t low, high; int most; uint total, swapped;
        }};
        shared float group_sum;
        void main() {{
            int id = int(gl_GlobalInvocationID.x);
            atomicAdd(wide, 1ul << 32); atomicAdd(precise_sum, 0.5lf); atomicAdd(sum, 2.0); atomicMin(least, float(-id));
            atomicAdd(low, 1.0hf); atomicMax(high, float16_t(id));
            atomicMax(most, -1 - id, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
            atomicAdd(swapped, atomicCompSwap(total, 0u, 0u) * 0u + 1u);
            atomicAdd(group_sum, 3.0);
            barrier();
            if (gl_LocalInvocationIndex == 0) atomicAdd(total, uint(group_sum));
        }}"
    );
    let run = Run::new(text).buffer("Data", &[0, 0, 0, 0, 0, 0, 0, i32::MIN, 0, 0]).groups([32, 1, 1]);
    let expected = [0, 1024, 0, 0x4080_0000, 2048f32.to_bits(), (-1023f32).to_bits(), 0x63fe_6400, !0, 3072, 1024];
    // Few Vulkan drivers have atomics on halves and doubles.
    for target in targets().iter().filter(|target| target.has_settled_semantics()) {
        assert_eq!(run.on(target).get::<u32>("Data"), expected, "on {target}");
    }
}
