//! Kernels give the same results through wgpu and as HLSL as they do on texelc's own devices.

use texelc::ir::{Dimension, ImageShape};
use texelc::{Environment, Language, Options};
use texelc_runtime::{Api, Format, ImageInfo};
use texelc_tests::random;

use crate::gpu::{Bound, GPU, Route};
use crate::job::Job;
use crate::text::assert_compiles_as_hlsl;

fn are_close(got: u32, right: u32) -> bool {
    got == right || (f32::from_bits(got) - f32::from_bits(right)).abs() < 1e-2
}

fn layers(dimension: Dimension, arrayed: bool, format: Format, size: [u32; 3]) -> ImageInfo {
    ImageInfo::new(ImageShape { dimension, arrayed, multisampled: false }, format, size)
}

fn counting(words: u16) -> Vec<f32> {
    (1..=words).map(f32::from).collect()
}

/// A shader that stores each of `expressions`, as `ty`, for 32 values of `i`.
fn evaluating(declarations: &str, ty: &str, expressions: &[&str]) -> Job {
    let store = |(at, expression)| format!("results[{at}][i] = {ty}({expression});\n");
    let stores: String = expressions.iter().enumerate().map(store).collect();
    let text = format!(
        "#version 460\n{declarations}
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Out {{ {ty} results[][32]; }};
        void main() {{
            int i = int(gl_LocalInvocationIndex);
            uint u = uint(i) * 0x9e3779b9u, v = u * u + 12345u;
            int s = int(u), t = int(v);
            float x = float(i - 9) * 0.37;
            {stores}
        }}"
    );
    Job::new(&text).buffer("Out", &vec![0u32; 4 * 32 * expressions.len()])
}

#[test]
fn an_image_kernel_makes_the_picture_that_the_interpreter_does() {
    let text = include_str!("../shaders/sharpen.comp");
    let info = ImageInfo::d2(Format::Rgba8, 45, 30);
    let job = Job::new(text).image("source", info).image("target", info).buffer("Weights", &counting(24));
    let channels = |word: u32| word.to_le_bytes().into_iter();
    Job { groups: [6, 4, 1], ..job }.compare(Api::Cpu, &["target"], |got, right| {
        channels(got).zip(channels(right)).all(|(a, b)| a.abs_diff(b) <= 1)
    });
}

fn random_jobs() -> impl Iterator<Item = Job> {
    random::seeds().map(|seed| {
        eprintln!("seed {seed}");
        // The variable would add a binding to the HLSL.
        let (program, [x, y, z]) = (random::program(seed), random::GROUPS);
        let job = Job::new(&program.source.replace("gl_NumWorkGroups", &format!("uvec3({x}, {y}, {z})")))
            .buffer("In", &program.input)
            .buffer("Out", &vec![0u8; program.output_bytes]);
        Job { groups: random::GROUPS, ..job }
    })
}

#[test]
fn random_programs_agree_through_wgpu() {
    random_jobs().for_each(|job| job.compare(Api::Cpu, &["Out"], |got, right| got == right));
}

#[test]
fn random_programs_agree_through_hlsl() {
    random_jobs().for_each(|job| job.expect_same_from_hlsl("Out"));
}

#[test]
fn two_row_matrices_in_structs_can_be_set_in_hlsl() {
    let declarations = "struct S { mat2 whole, column, element; mat3x2 several[2]; };
        shared S tile;
        vec4 share(int i) {
            if (i < 4) tile.element[i / 2][i % 2] = float(i + 1);
            barrier();
            return vec4(tile.element);
        }
        vec4 set(int i) {
            S s;
            s.column = mat2(2); s.element = mat2(3); s.several[0] = mat3x2(4); s.several[1] = mat3x2(i);
            s.several[i % 2][i % 3] = vec2(7, 8); s.several[1][2].y = 9.0;
            s.whole = mat2(i); s.column[i % 2] = vec2(4, 5); s.element[i % 2][i / 16] = 6.0;
            return vec4(s.whole + 32.0 * s.column + 1024.0 * s.element) + ((2.0 * s.several[1]) * vec3(1, 2, 3)).xyxy;
        }";
    evaluating(declarations, "vec4", &["set(i)", "share(i)"]).expect_same_from_hlsl("Out");
}

#[test]
fn blocks_keep_their_layouts() {
    const MEMBERS: &str = "float a; vec3 b; float c[3]; mat2 d; layout(row_major) mat3x2 e; bvec2 f; Inner g[2];
        vec2 h[6]; layout(row_major) mat2x4 i[2]; mat3 j; layout(offset = 1040) float k;";
    let copy = "a b c d e f g h i j k".split(' ').map(|it| format!("target.{it} = source.{it};")).collect::<String>();
    for (from, to) in [
        ("std140) uniform", "std430"),
        ("std430) uniform", "scalar"),
        ("scalar) uniform", "std140"),
        ("scalar) buffer", "std140"),
    ] {
        let text = format!(
            "#version 460
            #extension GL_EXT_scalar_block_layout : require
            struct Inner {{ float x; mat2x3 y; bool z; }};
            layout(binding = 0, {from} Source {{ {MEMBERS} }} source;
            layout(binding = 1, {to}) buffer Target {{ {MEMBERS} vec3 rest[]; }} target;
            void main() {{
                {copy}
                int one = int(gl_LocalInvocationIndex) + 1;
                target.e[one] = source.i[one][one].yz + source.d[one][one];
                target.i[one][0][one + 1] = source.g[one].y[one][one + 1] + source.e[2][one];
                target.rest[one] = vec3(7, source.h[one + 3]);
            }}"
        );
        let job = Job::new(&text).buffer("source", &counting(272)).buffer("target", &[0u32; 288]);
        job.expect_same(&["target"]);
        job.expect_same_from_hlsl("target");
    }
}

#[test]
fn integer_math_is_exact() {
    let declarations = "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        uvec4 wide(uint a, uint b) { uvec2 m; ivec2 n; umulExtended(a, b, m.x, m.y); imulExtended(int(a), int(b), n.x, n.y); return uvec4(m, n); }
        uvec4 carries(uint a, uint b) { uvec4 r; r.x = uaddCarry(a, b, r.y); r.z = usubBorrow(a, b, r.w); return r; }
        uvec4 split(float x) { int e; float w, m = frexp(x, e), f = modf(x, w); return uvec4(floatBitsToUint(vec3(m, f + 2.0, w)), e); }
        const float ODD[3] = float[](1.0 / 0.0, uintBitsToFloat(0x7fc00000u), -1.0 / 0.0);
        float huge = 1.0 / 0.0;";
    let expressions = [
        "ivec4(s, t, s, i) % ivec4(7, 1000003, -(i + 1), -5)",
        "-u, u >> 35, u << (i & 31), s >> uint(i)",
        "bitCount(u), findLSB(u), findMSB(u), findMSB(s)",
        "wide(u, v)",
        "carries(u, v)",
        "split(x)",
        "isnan(ODD[i % 3]), isinf(ODD[i % 3]), isinf(huge * x), x < huge",
        "bitfieldExtract(s, 3, i % 20), bitfieldInsert(u, v, i % 9, 7), bitfieldReverse(u), abs(s)",
        "unpackSnorm4x8(0x80808080u | uint(i / 32) * u).xy * -1e5, unpackSnorm2x16(0x80008000u | uint(i / 32)) * -1e5",
        "unpack32(pack64(uvec2(u, v)) * 3ul), unpack32(uint64_t(s) ^ uint64_t(int64_t(t) >> 3))",
    ];
    evaluating(declarations, "uvec4", &expressions).compare(Api::Cpu, &["Out"], |got, right| got == right);
    // glslang's HLSL has no 64-bit integers.
    evaluating(declarations, "uvec4", &expressions[..expressions.len() - 1]).expect_same_from_hlsl("Out");
}

#[test]
fn float_math_that_naga_lacks_is_expanded() {
    let expressions = [
        "inverse(mat2(x + 9.0, 1, 2, 3))",
        "inverse(mat4(2) + outerProduct(vec4(x, 1, 2, 3), vec4(0, 0.1, 0.2, 0.3)))[i % 4]",
        "normalize(x + 0.1), reflect(x, 1.0), refract(0.5, -1.0, abs(x)), faceforward(x, x, 1.0)",
        "mod(x, 0.7), smoothstep(-1.0, 2.0, x), clamp(x, 1.0, 1.0), distance(x, 2.0)",
    ];
    let job = evaluating("", "vec4", &expressions);
    job.compare(Api::Vulkan, &["Out"], are_close);
    assert_compiles_as_hlsl("test.comp", &job.text);

    let halves = "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require";
    evaluating(halves, "vec4", &["f16vec4(vec4(x * 100.0))"]).compare(Api::Cpu, &["Out"], are_close);
}

#[test]
fn textures_are_read_where_glsl_says() {
    let declarations = "layout(binding = 1) uniform sampler2D flat_; layout(binding = 2) uniform sampler2DArray stack;
        layout(binding = 3) uniform samplerCubeArray cubes; layout(binding = 4) uniform sampler2D many[2];";
    let expressions = [
        "texture(stack, vec3(0.3, x / 9.0, x))",
        "texture(cubes, vec4(x, 1, 0.4, x / 3.0))",
        "textureProjLod(flat_, vec4(x, 1, 7, 4), 0.0)",
        "texelFetchOffset(stack, ivec3(i % 5, 1, i % 3), 0, ivec2(1, 2))",
        "textureGatherOffset(flat_, vec2(0.4, 0.3), ivec2(i % 5 - 2, i / 8), 2)",
        "textureGatherOffset(stack, vec3(0.4, 0.3, x), ivec2(1, -1))",
        "textureGatherOffsets(flat_, vec2(x / 9.1, 0.3), ivec2[](ivec2(0), ivec2(1, 2), ivec2(-1, 0), ivec2(12, 1)))",
        "textureSize(stack, 0), textureSize(cubes, 0).z",
        "texture(many[gl_NumWorkGroups.x], vec2(x)) - texelFetch(many[0], ivec2(i % 8), 0)",
    ];
    let square = ImageInfo::d2(Format::Rgba8, 8, 8);
    let job = evaluating(declarations, "vec4", &expressions)
        .image("flat_", square)
        .image("stack", layers(Dimension::D2, true, Format::Rgba8, [8, 4, 3]))
        .image("cubes", layers(Dimension::Cube, true, Format::Rgba8, [4, 4, 12]))
        .image("many[0]", square)
        .image("many[1]", square);
    job.compare(Api::Cpu, &["Out"], are_close);
    assert_compiles_as_hlsl("test.comp", &job.text);
}

#[test]
fn atomics_and_cubes_work() {
    let text = "#version 460
        layout(local_size_x = 16) in;
        struct Cell { uvec2 counts; int least; };
        layout(binding = 0) buffer Cells { Cell copy; uint total; Cell cells[2]; };
        layout(binding = 1, r32ui) uniform uimage2DArray counts;
        layout(binding = 2, rgba8) uniform writeonly imageCubeArray cubes;
        shared Cell own;
        void main() {
            int i = int(gl_LocalInvocationIndex);
            if (i == 0) own = Cell(uvec2(1, 2), 3);
            barrier();
            atomicAdd(own.counts[i % 2], uint(i));
            atomicMin(own.least, 5 - i);
            atomicOr(cells[i % 2].counts.y, 1u << i);
            for (uint seen = 0u, expected = 1u; seen != expected; seen = atomicCompSwap(total, expected, expected + 3u))
                expected = seen;
            imageAtomicAdd(counts, ivec3(i % 2, 1, i % 3), 7u);
            imageAtomicMin(counts, ivec3(0, 0, 2), uint(i + 5));
            imageStore(cubes, ivec3(1, i / 12, i % 12), vec4(imageSize(cubes), i) / 255.0);
            memoryBarrierShared();
            barrier();
            if (i == 0) copy = own;
        }";
    Job::new(text)
        .buffer("Cells", &[0u32; 16])
        .image("counts", layers(Dimension::D2, true, Format::R32ui, [2, 2, 3]))
        .image("cubes", layers(Dimension::Cube, true, Format::Rgba8, [2, 2, 12]))
        .expect_same(&["Cells", "counts", "cubes"]);
    assert_compiles_as_hlsl("test.comp", text);
}

#[test]
fn subgroup_operations_are_built_from_those_of_wgsl() {
    let enable = |name| format!("#extension GL_KHR_shader_subgroup_{name} : require\n");
    let declarations = ["vote", "ballot", "arithmetic", "shuffle"].map(enable).concat();
    let expressions = [
        "subgroupElect(), subgroupAllEqual(i / 16), subgroupAllEqual(ivec2(1, i)), subgroupShuffleXor(s < 0, 1u)",
        "gl_SubgroupEqMask.x, gl_SubgroupGeMask.x, gl_SubgroupGtMask.x, gl_SubgroupLeMask.x ^ gl_SubgroupLtMask.y",
        "subgroupBallotBitCount(uvec4(~0u)), subgroupBallotInclusiveBitCount(subgroupBallot(s < 0)),
            subgroupBallotExclusiveBitCount(subgroupBallot(true)), subgroupBallotFindMSB(subgroupBallot(i != 7))",
        "subgroupInverseBallot(uvec4(5)), subgroupBallotBitExtract(uvec4(6), uint(i % 4)), subgroupXor(s < 0), subgroupInclusiveAdd(i)",
        "subgroupOr(ivec2(s, i)), subgroupAnd(-i), subgroupXor(s)",
    ];
    evaluating(&declarations, "uvec4", &expressions).expect_same(&["Out"]);
}

#[test]
fn a_group_that_needs_subgroup_ids_keeps_its_own_ids() {
    let text = "#version 460
        #extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
        layout(binding = 0) buffer Out { uvec4 results[][2]; };
        void main() {
            uint at = 24u * (gl_WorkGroupID.x + 2u * gl_WorkGroupID.y) + gl_LocalInvocationIndex;
            results[at] = uvec4[](uvec4(gl_LocalInvocationID, gl_SubgroupID), uvec4(gl_GlobalInvocationID, gl_SubgroupInvocationID));
        }";
    Job { groups: [2, 2, 1], ..Job::new(text).buffer("Out", &[0u32; 4 * 24 * 8]) }.expect_same(&["Out"]);
}

#[test]
fn loops_and_switches_keep_their_meaning() {
    let declarations = "
        ivec4 turn(int n) { int a = 1, b = 2, c = 3; for (int i = 0, t; i < n; i++, t = a, a = b, b = c, c = t) if (i == 20) break; return ivec4(a, b, c, n); }
        int pick(int n) { switch (n) { case 1: if (n > 0) return 4; else return 5; case 2: case 3: n++; default: n *= 2; case 9: break; } return n; }
        int skip(int n) { int k = 0; do { switch (k++ % 3) { case 0: continue; case 1: n += k; break; } n ^= 1; } while (k < 7); return n; }";
    let chain = "x = fract(vec2(x, 1).x * 2.0) + 0.25, ".repeat(300) + "x";
    evaluating(declarations, "ivec4", &["turn(i)", &format!("pick(i), skip(i), results.length(), ({chain}) * 8.0")])
        .expect_same(&["Out"]);
}

#[test]
fn specialization_constants_can_be_set() {
    let text = "#version 460
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int SCALE = 2;
        layout(constant_id = 2) const bool UNUSED = false;
        const ivec2 DERIVED = ivec2(SCALE * 10 % 7, SCALE);
        int start = DERIVED.x + 100;
        layout(binding = 0) buffer Out { int results[]; };
        void main() { results[gl_LocalInvocationIndex] = start + DERIVED.y * int(gl_WorkGroupSize.x); }";
    for route in [Route::Wgsl, Route::Module] {
        let job = Job::new(text).buffer("Out", &[0; 4]);
        let bound = job.through_wgpu(route, &Options::default(), &[("0", 3.0), ("1", 4.0), ("2", 1.0)]);
        assert_eq!(GPU.read(&bound["Out"]), bytemuck::cast_slice::<i32, u8>(&[117, 117, 117, 0]));
    }
}

#[test]
fn a_specialization_constant_may_have_a_value_that_suits_only_the_code_that_runs() {
    let text = "#version 460
        layout(constant_id = 0) const int N = 0;
        layout(constant_id = 1) const float GAIN = 0.0;
        layout(binding = 0) buffer Out { int results[2]; };
        void main() {
            if (N > 0) results[0] /= N;
            results[1] = GAIN > 0.0 ? int(1.0 / GAIN) : 7;
        }";
    Job::new(text).buffer("Out", &[1, 2]).expect_same(&["Out"]);
}

#[test]
fn names_that_the_targets_use_stay_the_shaders_own() {
    let declarations = "struct Ray { int loop, cbuffer, kernel; }; struct ret { int _value; };
        shared int std;
        int ConstructRay(int fn, int lerp, int device) { return fn + 2 * lerp + 3 * device; }
        int naga_div(int let) { return let / 3; }
        int select(int ulong) { return ulong + ret(ulong)._value; }";
    let expressions = ["ConstructRay(i, s, t), Ray(i, s, t).cbuffer, naga_div(s), select(i)"];
    let job = evaluating(declarations, "ivec4", &expressions);
    job.expect_same(&["Out"]);
    job.expect_same_from_hlsl("Out");
    let msl = crate::translate("a.comp", &job.text, Language::Msl, &Options::default()).source;
    assert!(!msl.contains(" ulong"), "{msl}");
}

#[test]
fn push_constants_and_loose_uniforms_become_blocks() {
    let main = "layout(binding = 0, std430) buffer Out { vec2 result; };
        void main() { result = vec2(first, rest[gl_NumWorkGroups.x]); }";
    let pushed = format!("#version 460\nlayout(push_constant) uniform Push {{ float first, rest[3]; }};\n{main}");
    let loose = format!("#version 460\nuniform float first, rest[3];\n{main}");
    for (text, block, environment, expected) in
        [(pushed, "Push", Environment::Vulkan1_0, [1f32, 3.0]), (loose, "Uniforms", Environment::OpenGl4_5, [1.0, 9.0])]
    {
        let job = Job::new(&text).buffer("Out", &[0; 2]).buffer(block, &counting(16));
        let bound = job.through_wgpu(Route::Wgsl, &texelc_tests::spirv::options(environment), &[]);
        assert_eq!(GPU.read(&bound["Out"]), bytemuck::cast_slice::<f32, u8>(&expected));
    }
}

#[test]
fn a_texture_can_be_both_compared_and_fetched() {
    let text = "#version 460
        #extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) buffer Out { vec4 result; };
        layout(binding = 1) uniform sampler2DShadow combined;
        layout(binding = 2) uniform texture2D apart;
        layout(binding = 3) uniform samplerShadow less;
        void main() {
            result = vec4(texture(combined, vec3(0, 0, 0.1)), textureProj(combined, vec4(0, 0, 0.1, 0.2)),
                texture(sampler2DShadow(apart, less), vec3(0, 0, 0.7)), texelFetch(apart, ivec2(0), 0).r);
        }";
    let bound =
        Bound::from([("Out", GPU.buffer(&[0; 16])), ("combined", GPU.depth(0x4000)), ("apart", GPU.depth(0xffff))]);
    GPU.dispatch(&GPU.shader("test.comp", text, Route::Wgsl, &Options::default()), &bound, &[], [1; 3]);
    assert_eq!(GPU.read(&bound["Out"]), bytemuck::cast_slice::<f32, u8>(&[1.0, 0.0, 1.0, 1.0]));
}
