//! The samplers that texelc writes as arithmetic, against those of a Vulkan driver.

use texelc_runtime::{Address, Api, Filter, Format, ImageInfo, ProgramOptions, Sampler};
use texelc_tests::run::{Run, Target, device, targets};

use crate::reference::{Noise, assert_close};
use crate::shapes::named;

const POINTS: usize = 64;

/// A shader in which each invocation evaluates `expressions` at its own point `p`.
fn program(declarations: &str, expressions: &[&str]) -> String {
    let store = |(n, expression)| format!("results[{n}][gl_LocalInvocationIndex] = vec4({expression});\n");
    format!(
        "#version 460
        layout(local_size_x = {POINTS}) in;
        layout(binding = 0) buffer Points {{ vec4 points[]; }};
        layout(binding = 1) buffer Out {{ vec4 results[][{POINTS}]; }};
        {declarations}
        void main() {{ vec4 p = points[gl_LocalInvocationIndex];\n{} }}",
        expressions.iter().enumerate().map(store).collect::<String>()
    )
}

fn emulating_targets() -> impl Iterator<Item = &'static Target> {
    targets().iter().filter(|target| target.has_settled_semantics())
}

/// Samples a texture `t` of noise at points from -1.5 to 2.5.
fn compare(ty: &str, info: ImageInfo, sampler: Sampler, expressions: &[&str]) {
    let mut noise = Noise(info.bytes());
    let points: Vec<f32> = (0..4 * POINTS).map(|_| noise.fraction() * 4.0 - 1.5).collect();
    let texels = match info.format {
        Format::Rgba32f | Format::R32f => (0..info.bytes() / 4).flat_map(|_| noise.fraction().to_le_bytes()).collect(),
        _ => noise.bytes(info.bytes()),
    };
    let run = Run::new(program(&format!("layout(binding = 2) uniform {ty} t;"), expressions))
        .buffer("Points", &points)
        .buffer("Out", &vec![0f32; 4 * POINTS * expressions.len()])
        .image("t", info, &texels)
        .sampler("t", sampler);
    let results = |target: &Target| run.on(target).get::<f32>("Out").into_iter().map(f64::from).collect::<Vec<_>>();
    let expected =
        results(&Target { name: "vulkan", device: device(Api::Vulkan).clone(), options: ProgramOptions::default() });
    for target in emulating_targets() {
        let actual = results(target);
        for ((actual, expected), expression) in
            actual.chunks(4 * POINTS).zip(expected.chunks(4 * POINTS)).zip(expressions)
        {
            // A driver may keep only eight bits of a weight.
            assert_close(actual, expected, 0.01, format_args!("{expression} with {sampler:?} on {target}"));
        }
    }
}

fn info(shape: &str, format: Format, size: [u32; 3], levels: u32) -> ImageInfo {
    ImageInfo { levels, ..ImageInfo::new(named(shape), format, size) }
}

const LINEAR: Sampler = Sampler { filter: Filter::Linear, address: Address::Clamp };
const NEAREST: Sampler = Sampler { filter: Filter::Nearest, address: Address::Repeat };

#[test]
fn every_filter_and_address_mode() {
    for filter in [Filter::Nearest, Filter::Linear] {
        for address in [Address::Clamp, Address::Repeat, Address::Mirror, Address::Border] {
            let expressions = ["texture(t, p.xy)", "textureLodOffset(t, p.zw, 0, ivec2(-7, 2))"];
            compare("sampler2D", info("2D", Format::Rgba32f, [5, 3, 1], 1), Sampler { filter, address }, &expressions);
        }
    }
}

#[test]
fn gathers_fetches_and_projections() {
    let expressions = [
        "textureGather(t, p.xy, 2)",
        "textureGatherOffset(t, p.xy, ivec2(p.zw * 2))",
        "textureGatherOffsets(t, p.xy, ivec2[](ivec2(0), ivec2(1, -2), ivec2(3, 0), ivec2(-1)), 1)",
        "texelFetchOffset(t, ivec2(abs(p.xy)), 0, ivec2(2, 1))",
        "textureProj(t, vec3(p.xy, 2 + p.z))",
        "textureProjLod(t, vec4(p.xy, 9, 2 + p.w), 0)",
    ];
    compare("sampler2D", info("2D", Format::Rgba8, [6, 4, 1], 1), LINEAR, &expressions);
}

#[test]
fn every_flat_shape() {
    let border = Sampler { address: Address::Border, ..LINEAR };
    compare("sampler1D", info("1D", Format::R32f, [7, 1, 1], 1), border, &["texture(t, p.x)"]);
    compare("sampler1DArray", info("1DArray", Format::R32f, [7, 2, 1], 1), LINEAR, &["texture(t, p.xy)"]);
    compare("isampler2DArray", info("2DArray", Format::Rgba8i, [3, 4, 2], 1), NEAREST, &["texture(t, p.xyz)"]);
    compare("sampler3D", info("3D", Format::Rgba32f, [3, 4, 2], 1), border, &["texture(t, p.xyz * 0.5)"]);
    compare(
        "usamplerBuffer",
        info("Buffer", Format::R16ui, [9, 1, 1], 1),
        NEAREST,
        &["texelFetch(t, int(p.x * 2 + 3))"],
    );
    let expressions = ["texture(t, p.xy * 2)", "texelFetch(t, ivec2(abs(p.xy)))", "textureSize(t), 0, 0"];
    compare("sampler2DRect", info("2DRect", Format::Rgba32f, [4, 3, 1], 1), LINEAR, &expressions);
}

#[test]
fn levels() {
    let expressions = [
        "textureLod(t, p.xyz, p.w * 1.5)",
        "textureGrad(t, p.xyz, vec2(0, 1.0 / 3), vec2(0.01, 0))",
        "texelFetch(t, ivec3(p.x > 0, 0, p.y > 0), int(abs(p.z)))",
        "textureSize(t, int(abs(p.z))), textureQueryLevels(t)",
    ];
    for sampler in [LINEAR, NEAREST] {
        compare("sampler2DArray", info("2DArray", Format::Rgba32f, [9, 6, 2], 4), sampler, &expressions);
    }
}

#[test]
fn cubes_filter_across_their_edges() {
    let expressions =
        ["texture(t, p.xyz - 0.5)", "texture(t, sign(p.wzy) + p.xyz / 8)", "textureGather(t, p.yzw - 0.5, 1)"];
    compare("samplerCube", info("Cube", Format::Rgba32f, [3, 3, 6], 1), LINEAR, &expressions);
    let expressions = ["textureLod(t, p - 0.5, p.x)", "textureSize(t, 1), 0"];
    compare("samplerCubeArray", info("CubeArray", Format::R32f, [4, 4, 12], 2), NEAREST, &expressions);
}

#[test]
fn shadow_samplers_compare_with_the_red_channel() {
    let flat = [
        "textureLod(t, vec3(p.xy, fract(p.z)), 0)",
        "textureLod(t, vec3(p.xy, fract(p.w)), 1)",
        "textureGather(t, p.xy, 0.5)",
    ];
    compare("sampler2DShadow", info("2D", Format::R32f, [5, 3, 1], 2), LINEAR, &flat);
    compare("sampler2DShadow", info("2D", Format::R16, [5, 3, 1], 2), NEAREST, &flat);
    compare("samplerCubeShadow", info("Cube", Format::R32f, [3, 3, 6], 1), NEAREST, &["texture(t, p - 0.5)"]);
}

/// Asserts the first point's results.
fn expect<'a>(
    targets: impl IntoIterator<Item = &'a Target>,
    declarations: &str,
    bind: impl Fn(Run) -> Run,
    cases: &[(&str, [f32; 4])],
) {
    let (expressions, expected): (Vec<&str>, Vec<[f32; 4]>) = cases.iter().copied().unzip();
    let run = bind(Run::new(program(declarations, &expressions)))
        .buffer("Points", &[0f32; 4 * POINTS])
        .buffer("Out", &vec![0f32; 4 * POINTS * cases.len()]);
    for target in targets {
        let results: Vec<[f32; 4]> = run.on(target).get("Out").into_iter().step_by(POINTS).collect();
        assert_eq!(results, expected, "on {target}");
    }
}

#[test]
fn separate_samplers_and_comparisons() {
    let declarations = "
        layout(binding = 2) uniform texture2D t;
        layout(binding = 3) uniform sampler states[2];
        layout(binding = 5) uniform samplerShadow compares;";
    let bind = |run: Run| {
        let run = run.image("t", ImageInfo::d2(Format::R32f, 2, 1), &[0.25f32, 0.75]);
        run.sampler("states[0]", LINEAR).sampler("states[1]", NEAREST).sampler("compares", LINEAR)
    };
    let cases = [
        ("texture(sampler2D(t, states[int(p.x)]), vec2(0.375))", [0.375, 0.0, 0.0, 1.0]),
        ("texture(sampler2D(t, states[int(p.x) + 1]), vec2(1.375))", [0.25, 0.0, 0.0, 1.0]),
        ("texture(sampler2DShadow(t, compares), vec3(0.375, 0, 0.5))", [0.25; 4]),
        ("textureGather(sampler2DShadow(t, compares), vec2(0.5), 0.5)", [0.0, 1.0, 1.0, 0.0]),
    ];
    expect(targets(), declarations, bind, &cases);
}

#[test]
fn a_separate_sampler_does_not_filter_integers() {
    let declarations = "layout(binding = 2) uniform utexture2D t; layout(binding = 3) uniform sampler state;";
    let bind = |run: Run| run.image("t", ImageInfo::d2(Format::R8ui, 2, 1), &[10_u8, 20]).sampler("state", LINEAR);
    expect(targets(), declarations, bind, &[("texture(usampler2D(t, state), vec2(0.375))", [10.0, 0.0, 0.0, 1.0])]);
}

#[test]
fn wild_coordinates_stay_in_the_texture() {
    let bind = |run: Run| run.image("t", info("2D", Format::R32f, [2, 2, 1], 2), &[3f32; 5]).sampler("t", NEAREST);
    let cases = [
        ("textureLod(t, vec2(1e30, -1e30) + p.xy, 1e30)", [3.0, 0.0, 0.0, 1.0]),
        ("textureLod(t, p.xy / p.xy, p.x / p.x)", [3.0, 0.0, 0.0, 1.0]),
        ("texelFetch(t, ivec2(1, 0), 1)", [0.0, 0.0, 0.0, 1.0]),
        ("texelFetch(t, ivec2(0), int(p.x) - 1)", [0.0, 0.0, 0.0, 1.0]),
    ];
    expect(emulating_targets(), "layout(binding = 2) uniform sampler2D t;", bind, &cases);
}

/// Rows of invocations at many scales and shifts, since neighbours, close texels and far ones each load their own way.
#[test]
fn rows_at_any_scale_filter_exactly() {
    const WIDTH: i32 = 128;
    const TEXTURES: [(Format, Address); 6] = [
        (Format::Rgba8, Address::Clamp),
        (Format::Rgba8, Address::Border),
        (Format::Rgba16, Address::Clamp),
        (Format::Rgba16, Address::Mirror),
        (Format::R8, Address::Repeat),
        (Format::R16, Address::Clamp),
    ];
    let scales = [0.0, 0.25, 0.875, 1.0, 1.125, 2.0, 2.125, 5.0, -1.0];
    let shifts = [-20.0, -1.25, 0.0, 0.5, 14.0, 17.25, 64.0, 96.75];
    let rows: Vec<[f32; 2]> = scales.iter().flat_map(|&scale| shifts.map(|shift| [scale, shift])).collect();
    let text = format!(
        "#version 460
        layout(local_size_x = {POINTS}) in;
        layout(binding = 0) buffer Rows {{ vec2 rows[]; }};
        layout(binding = 1) buffer Out {{ float results[][6]; }};
        uniform sampler2D t0, t1, t2, t3, t4, t5;
        void main() {{
            vec2 row = rows[gl_WorkGroupID.x];
            vec2 p = vec2((gl_LocalInvocationIndex * row.x + row.y + 0.5) / {WIDTH}, 0.5);
            results[gl_GlobalInvocationID.x] = float[](
                texture(t0, p).g, texture(t1, p).a, texture(t2, p).b,
                texture(t3, p).r, texture(t4, p).r, texture(t5, p).r);
        }}"
    );

    // Every byte of a texel is alike, so that each channel of each format is that byte over 255.
    let byte = |x: i32| (x * 37 + 11) as u8;
    let mut run = Run::new(text).groups([rows.len() as u32, 1, 1]).buffer("Rows", &rows);
    run = run.buffer("Out", &vec![0f32; rows.len() * POINTS * TEXTURES.len()]);
    for (index, (format, address)) in TEXTURES.into_iter().enumerate() {
        let bytes: Vec<u8> = (0..WIDTH).flat_map(|x| vec![byte(x); format.texel_bytes() as usize]).collect();
        let name = format!("t{index}");
        run = run
            .image(&name, ImageInfo::d2(format, WIDTH as u32, 1), &bytes)
            .sampler(&name, Sampler { address, ..LINEAR });
    }

    let texel = |address, x: i32| {
        let x = match address {
            Address::Border if !(0..WIDTH).contains(&x) => return 0.0,
            Address::Clamp | Address::Border => x.clamp(0, WIDTH - 1),
            Address::Repeat => x.rem_euclid(WIDTH),
            Address::Mirror => x.rem_euclid(2 * WIDTH).min((-1 - x).rem_euclid(2 * WIDTH)),
        };
        f64::from(byte(x)) / 255.0
    };
    let filter = |address, position: f64| {
        let (x, weight) = (position.floor() as i32, position - position.floor());
        texel(address, x) * (1.0 - weight) + texel(address, x + 1) * weight
    };
    let positions = rows.iter().flat_map(|&[scale, shift]| (0..POINTS).map(move |i| i as f32 * scale + shift));
    let expected: Vec<f64> =
        positions.flat_map(|position| TEXTURES.map(|(_, address)| filter(address, position.into()))).collect();
    for target in emulating_targets() {
        let actual: Vec<f64> = run.on(target).get::<f32>("Out").into_iter().map(f64::from).collect();
        assert_close(&actual, &expected, 1e-6, format_args!("on {target}"));
    }
}
