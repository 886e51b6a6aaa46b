//! No index or coordinate takes a shader outside what is bound to it.

use texelc_runtime::{Address, Error, Filter, Format, ImageInfo, Sampler};
use texelc_tests::run::{Run, targets};

use crate::shapes::named;

const SHADER: &str = "#version 460
    layout(local_size_x = 16) in;
    layout(binding = 0) readonly buffer Wild { int wild[16]; };
    layout(binding = 1) buffer Data { vec3 head[2]; mat3 list[]; };
    layout(binding = 2) buffer Out { float seen[16]; };
    layout(binding = 3, rgba8) uniform image2DArray layers;
    layout(binding = 4, r32ui) uniform uimage2D counts;
    layout(binding = 5) uniform sampler2D levels;
    layout(binding = 6) uniform samplerCube cube;
    layout(push_constant) uniform Push { float pushed[3]; };
    shared vec2 tile[3][5];
    void main() {
        uint id = gl_LocalInvocationIndex;
        float own[3] = { 0, 0, 0 }, sum = 0;
        // The same in every lane, then each lane's own, then a run of neighbours.
        for (int turn = 0; turn < 48; turn++) {
            int i = turn < 16 ? wild[turn] : turn < 32 ? wild[(turn + id) % 16] : wild[turn - 32] + int(id);
            ivec2 p = ivec2(i, turn % 2 == 0 ? 0 : i);
            vec2 uv = vec2(i, intBitsToFloat(i));
            head[i] = vec3(0); list[i][i][i] = 0; own[i] = 0; tile[i][turn % 5] = vec2(0); tile[0][i].y = 0;
            imageStore(layers, ivec3(p, 0), vec4(0)); imageStore(layers, ivec3(0, p.yx), vec4(0));
            sum += head[i][i] + list[i][2].z + own[i] + tile[i][i].x + pushed[i] + imageLoad(layers, p.xyy).r;
            sum += imageAtomicAdd(counts, p, 0) + texelFetch(levels, p, turn % 3).r + texelFetch(levels, ivec2(0), i).r;
            sum += textureLod(levels, uv, uv.y).r + textureGatherOffset(levels, uv.yx, p).x + texture(cube, uv.xyy).r;
        }
        seen[id] = isnan(sum) ? 0 : sum;
    }";

#[test]
fn wild_indices_find_only_the_zeros_that_are_bound() {
    let (nan, infinity) = (0x7fc0_0000, 0x7f80_0000);
    let wild =
        [-16, -1, 1, 2, 3, 5, 7, 1 << 16, 1 << 26, 1 << 28, 1 << 30, nan, infinity, i32::MAX - 7, i32::MAX, i32::MIN];
    let run = Run::new(SHADER).buffer("Wild", &wild).buffer("Data", &[0_u8; 32 + 3 * 48]).buffer("Out", &[1_f32; 16]);
    let run = run
        .image::<u8>("layers", ImageInfo::new(named("2DArray"), Format::Rgba8, [7, 3, 2]), &[])
        .image::<u8>("counts", ImageInfo::d2(Format::R32ui, 7, 3), &[])
        .image::<u8>("levels", ImageInfo { levels: 3, ..ImageInfo::d2(Format::Rgba16f, 7, 3) }, &[])
        .image::<u8>("cube", ImageInfo::new(named("Cube"), Format::R8, [3, 3, 6]), &[])
        .sampler("levels", Sampler { filter: Filter::Linear, address: Address::Mirror })
        .set("pushed", [0.0; 3]);
    for target in targets().iter().filter(|target| target.has_settled_semantics()) {
        assert_eq!(run.on(target).get::<f32>("Out"), [0.0; 16], "on {target}");
    }
}

#[test]
fn an_index_past_the_bound_resources_is_harmless_on_every_device() {
    let text = "#version 460
        #extension GL_EXT_nonuniform_qualifier : require
        layout(local_size_x = 1) in;
        layout(binding = 0) uniform sampler2D open[];
        layout(binding = 1) buffer Block { float value; } closed[2];
        layout(binding = 2) buffer Data { int far; float sum; };
        void main() { sum = texelFetch(open[far], ivec2(0), 0).r + closed[-far].value + texelFetch(open[1], ivec2(0), 0).r; }";
    let info = ImageInfo::d2(Format::R32f, 1, 1);
    let run = Run::new(text).image("open[0]", info, &[0_f32]).image("open[1]", info, &[2_f32]);
    let run = run.image("open[2]", info, &[0_f32]).buffer("closed[0]", &[0_f32]).buffer("closed[1]", &[0_f32]);
    run.buffer("Data", &[1_u32 << 20, 0]).expect("Data", &[1 << 20, 2_f32.to_bits()]);
}

#[test]
fn buffer_references_are_refused() {
    let text = "#version 460
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Word { uint value; };
        layout(push_constant) uniform Push { Word word; };
        void main() { word.value = 1; }";
    for target in targets() {
        let error = Run::new(text).set("word", [0x1000]).try_on(target).unwrap_err();
        assert!(matches!(error, Error::Unsupported(_)), "on {target}: {error}");
    }
}
