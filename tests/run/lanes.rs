//! The ways in which neighbouring invocations reach memory and compute, each of which has its own widened form.

use texelc_runtime::{Format, ImageInfo};
use texelc_tests::run::{Run, Target, targets};

/// No multiple of a group, or of a vector.
const INVOCATIONS: usize = 77;
const GROUP: usize = 8;
/// The elements in each array that is loaded or stored.
const LENGTH: usize = 150;

/// An expression in `i`, as GLSL and as Rust.
type Formula = (&'static str, fn(i32) -> i32);

/// Some start before their array or end past it.
const INDICES: &[Formula] = &[
    ("i - 5", |i| i - 5),
    ("2 * i + 1", |i| 2 * i + 1),
    ("60 - i", |i| 60 - i),
    ("i ^ one", |i| i ^ 1),
    ("i * one + 80", |i| i + 80),
    ("i * 3 / (one + 1) + 9", |i| i * 3 / 2 + 9),
    ("i * 37 % 151", |i| i * 37 % 151),
];

/// A type in a block, and its bytes in an array.
const ELEMENTS: &[(&str, usize)] =
    &[("uint8_t", 1), ("uint16_t", 2), ("uint", 4), ("uint64_t", 8), ("uvec2", 8), ("uvec3", 12), ("uvec4", 16)];

fn settled_targets() -> impl Iterator<Item = &'static Target> {
    targets().iter().filter(|target| target.has_settled_semantics())
}

/// Runs `body` for each invocation `i` but every seventh. `one` is a uniform.
fn run(declarations: &str, body: &str) -> Run {
    let text = format!(
        "#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_scalar_block_layout : require
        layout(local_size_x = {GROUP}) in;
        layout(push_constant) uniform Push {{ int one; }};
        {declarations}
        void main() {{
            int i = int(gl_GlobalInvocationID.x);
            if (i >= {INVOCATIONS} || i % 7 == 3) return;
            {body}
        }}"
    );
    Run::new(text).set("one", [1]).groups([INVOCATIONS.div_ceil(GROUP) as u32, 1, 1])
}

fn active() -> impl Iterator<Item = i32> {
    (0..INVOCATIONS as i32).filter(|i| i % 7 != 3)
}

#[test]
fn elements_move_between_any_two_patterns_of_indices() {
    // Each pattern loads once and stores once.
    let pairs = || INDICES.iter().zip(INDICES.iter().cycle().skip(1)).enumerate();
    for &(ty, size) in ELEMENTS {
        let declarations = format!(
            "layout(binding = 0, scalar) readonly buffer In {{ {ty} source[{LENGTH}]; }};
            layout(binding = 1, scalar) buffer Out {{ {ty} copies[{}][{LENGTH}]; }};",
            INDICES.len()
        );
        let body: String =
            pairs().map(|(n, (from, to))| format!("copies[{n}][{}] = source[{}];\n", to.0, from.0)).collect();
        let source: Vec<u8> = (0..LENGTH * size).map(|index| (index % 251) as u8 + 1).collect();
        let before = vec![0xff; INDICES.len() * LENGTH * size];
        let mut expected = before.clone();
        let in_range = |index: i32| usize::try_from(index).ok().filter(|&index| index < LENGTH);
        for ((n, (from, to)), i) in pairs().flat_map(|pair| active().map(move |i| (pair, i))) {
            let loaded = in_range(from.1(i)).map_or(&[0; 16][..size], |index| &source[index * size..][..size]);
            if let Some(index) = in_range(to.1(i)) {
                expected[(n * LENGTH + index) * size..][..size].copy_from_slice(loaded);
            }
        }
        let run = run(&declarations, &body).buffer("In", &source).buffer("Out", &before);
        for target in settled_targets() {
            assert!(run.on(target).get::<u8>("Out") == expected, "{ty} on {target}");
        }
    }
}

#[test]
fn tables_division_and_whole_powers() {
    let cases: &[Formula] = &[
        ("small[i % 5]", |i| i % 5 * 3),
        ("medium[i % 40]", |i| i % 40 * 3),
        ("large[i]", |i| i * 3),
        ("(0x7fffffff - i) / (i - 40)", |i| (i32::MAX - i).checked_div(i - 40).unwrap_or(0)),
        ("(0xffffffffu - i) / uint(i + one)", |i| ((u32::MAX - i as u32) / (i as u32 + 1)) as i32),
        ("(0xffffffffu - i) % uint(i * 50000000 + one)", |i| {
            ((u32::MAX - i as u32) % (i as u32 * 50_000_000 + 1)) as i32
        }),
        ("round(pow(float(i % 9 - 4), 7.0))", |i| (i % 9 - 4).pow(7)),
        ("upper(i - 40, 0x7654321 * 16)", |i| ((i64::from(i - 40) * 0x7654_3210) >> 32) as i32),
        ("upper(uint(-i), 0x7654321u)", |i| ((u64::from(-i as u32) * 0x765_4321) >> 32) as i32),
        ("round(1000 * tanh((i - 40) / 16.0))", |i| (1000.0 * (f64::from(i - 40) / 16.0).tanh()).round() as i32),
        ("one > 0 ? 100 / one + i : small[one + 9]", |i| 100 + i),
    ];
    let table = |(name, length): (&str, i32)| {
        format!("const int {name}[] = {{ {} }};\n", (0..length).map(|n| format!("{},", 3 * n)).collect::<String>())
    };
    let tables = [("small", 5), ("medium", 40), ("large", 80)].map(table).concat();
    let declarations = format!(
        "{tables}layout(binding = 0) buffer Out {{ int results[][{INVOCATIONS}]; }};
        int upper(int x, int y) {{ imulExtended(x, y, x, y); return x; }}
        uint upper(uint x, uint y) {{ umulExtended(x, y, x, y); return x; }}"
    );
    let body: String =
        cases.iter().enumerate().map(|(n, case)| format!("results[{n}][i] = int({});\n", case.0)).collect();
    let run = run(&declarations, &body).buffer("Out", &vec![0; cases.len() * INVOCATIONS]);
    for target in settled_targets() {
        for (results, (text, expected)) in run.on(target).get::<i32>("Out").chunks(INVOCATIONS).zip(cases) {
            active().for_each(|i| assert_eq!(results[i as usize], expected(i), "`{text}` for {i} on {target}"));
        }
    }
}

#[test]
fn a_sample_at_a_texels_centre_is_that_texel_whatever_its_neighbours() {
    let texel = |i: usize| if i.is_multiple_of(2) { i as f32 + 0.1 } else { f32::INFINITY };
    let texels: Vec<f32> = (0..3 * INVOCATIONS).map(texel).collect();
    let declarations = "layout(binding = 0) uniform sampler2D t; layout(binding = 1) buffer Out { float results[]; };";
    // Every fourth invocation mixes two texels, of which one is infinite, beside others that must not.
    let body = "results[i] = texture(t, (vec2(i + 0.25 * int(i % 4 == 1), one) + 0.5) / vec2(textureSize(t, 0))).r;";
    let expected = |i: usize| if i % 4 == 1 { f32::INFINITY } else { texel(INVOCATIONS + i) };
    let run = run(declarations, body)
        .image("t", ImageInfo::d2(Format::R32f, INVOCATIONS as u32, 3), &texels)
        .buffer("Out", &[0f32; INVOCATIONS]);
    for target in settled_targets() {
        let results = run.on(target).get::<f32>("Out");
        active().for_each(|i| assert_eq!(results[i as usize], expected(i as usize), "{i} on {target}"));
    }
}

#[test]
fn buffer_references_are_copied_and_converted() {
    let declarations = "
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Node { uint next; };
        layout(binding = 0) buffer Out { uint64_t results[]; };";
    let body = "
        Node nodes[2];
        nodes[i % 2] = i > 4 ? Node(uint64_t(i) << 33) : Node(16ul);
        results[i] = uint64_t(nodes[one]);";
    let run = run(declarations, body).buffer("Out", &[0u64; INVOCATIONS]);
    let address = |i: i32| if i > 4 { (i as u64) << 33 } else { 16 };
    for target in settled_targets() {
        let results = run.on(target).get::<u64>("Out");
        active().for_each(|i| assert_eq!(results[i as usize], address(i) * (i as u64 % 2), "{i} on {target}"));
    }
}
