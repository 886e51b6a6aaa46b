//! Every format in every shape: its size, loads and stores, inside the image and all around it.

use std::fmt::Write;

use texelc_runtime::{Encoding, Format, ImageInfo, ImageShape, Scalar};
use texelc_tests::run::{Outputs, Run, targets};

use crate::reference::{Noise, all_ones, join, mantissa_bits, real, signed, split};
use crate::shapes::{EXTENSIONS, declaration, for_each_shape, small, texel_arguments, texel_index};

/// Rows of probes start one vector before the image and end past it, so that one vector lies wholly inside.
const WIDTH: u32 = 19;
const GROUP: u32 = 16;
const PROBES_IN_ROW: u32 = 3 * GROUP;
/// Two images each stay within the 1024 bytes of arguments that OpenCL guarantees.
const FORMATS_IN_KERNEL: usize = 14;

/// A texel as the shader has it: the bits of four components. Of a 64-bit one: both halves of red, green or blue, alpha.
type Words = [u32; 4];

for_each_shape!(matrix);

fn matrix(shape: ImageShape) {
    let probes = Probes::around(small(shape, Format::R8, WIDTH));
    for target in targets() {
        let images = Format::ALL.iter().map(|&format| small(shape, format, WIDTH));
        let images: Vec<ImageInfo> = images.filter(|&info| target.has(|| target.device.image(info))).collect();
        for images in images.chunks(FORMATS_IN_KERNEL) {
            let cases: Vec<Case> =
                images.iter().map(|&info| Case::new(info, &probes, target.has_settled_semantics())).collect();
            let faults = faults(&cases, &probes, &run(&cases, &probes).on(target));
            assert!(faults.is_empty(), "{shape} images on {target}:\n{}", faults.join("\n"));
        }
    }
}

for_each_shape!(far_out_of_range);

/// Coordinates whose products and sums wrap around to the inside of the image.
fn far_out_of_range(shape: ImageShape) {
    let info = small(shape, Format::R8, WIDTH);
    let mut points = vec![[0; 4], [3, 0, 0, 0]];
    for axis in (0..shape.texel_coordinates() as usize).chain(shape.multisampled.then_some(3)) {
        for far in [i32::MIN, i32::MIN + 1, -WIDTH.cast_signed(), 1 << 16, 1 << 28, 1 << 30, i32::MAX] {
            points.push(std::array::from_fn(|index| if index == axis { far } else { i32::from(index == 0) }));
        }
    }
    points.resize(2 * GROUP as usize, [info.size[0] as i32, 0, 0, 0]);
    let probes = Probes { points, groups: [2, 1, 1], glsl: "points[index]".into() };
    let cases = [Format::Rgba8, Format::Rgba32i].map(|format| Case::new(small(shape, format, WIDTH), &probes, false));
    for (target, outputs) in run(&cases, &probes).everywhere() {
        match faults(&cases, &probes, &outputs).first() {
            // On Vulkan this rests on the driver's robust access.
            Some(fault) if !target.has_settled_semantics() => {
                target.lacks(format!("far outside a {shape} image, {fault}"))
            }
            fault => assert_eq!(fault, None, "{shape} images on {target}"),
        }
    }
}

/// The texel that each invocation loads and stores.
struct Probes {
    points: Vec<[i32; 4]>,
    groups: [u32; 3],
    /// The shader's expression for it.
    glsl: String,
}

impl Probes {
    /// Every texel and sample, and one more on each side.
    fn around(info: ImageInfo) -> Probes {
        let shape = info.shape;
        let [by_y, by_z, by_sample] =
            [shape.texel_coordinates() > 1, shape.texel_coordinates() > 2, shape.multisampled].map(u32::from);
        let (rows, slices, samples) = (info.size[1] + 2 * by_y, info.size[2] + 2 * by_z, info.samples + 2 * by_sample);
        let mut points = Vec::new();
        for z in 0..slices * samples {
            for y in 0..rows {
                let [y, z, sample] =
                    [y.wrapping_sub(by_y), (z / samples).wrapping_sub(by_z), (z % samples).wrapping_sub(by_sample)];
                points.extend((0..PROBES_IN_ROW).map(|x| [x.wrapping_sub(GROUP), y, z, sample].map(u32::cast_signed)));
            }
        }
        let glsl = format!(
            "ivec4(id.x, id.y, id.z / {samples}, id.z % {samples}) - ivec4({GROUP}, {by_y}, {by_z}, {by_sample})"
        );
        Probes { points, groups: [PROBES_IN_ROW / GROUP, rows, slices * samples], glsl }
    }
}

/// One format's part in a kernel.
struct Case {
    info: ImageInfo,
    /// The bytes of both images before the run.
    texels: Vec<u8>,
    /// What each probe stores.
    values: Vec<Words>,
    /// The bytes that those values must leave.
    stored: Vec<u8>,
}

impl Case {
    /// With `settled`, the values also need rounding and saturating.
    fn new(info: ImageInfo, probes: &Probes, settled: bool) -> Case {
        let (format, mut noise) = (info.format, Noise(info.format as u64));
        let texels = noise.bytes(info.bytes());
        let (mut stored, width) = (texels.clone(), format.texel_bytes() as usize);
        let store = |&point: &[i32; 4]| {
            // Channels that the format lacks get a value too, which must go nowhere.
            let mut words = [0x3f00_0001; 4];
            let Some(index) = texel_index(info, point) else { return words };
            let (codes, components): (Vec<u64>, Vec<u64>) = format
                .info()
                .bits
                .iter()
                .map(|&bits| stored_channel(format.info().encoding, bits, settled, &mut noise))
                .unzip();
            stored[index * width..][..width].copy_from_slice(&join(format, &codes));
            words.iter_mut().zip(&components).for_each(|(word, &component)| *word = component as u32);
            if format.texel().bits() == 64 {
                words[1] = (components[0] >> 32) as u32;
            }
            words
        };
        let values = probes.points.iter().map(store).collect();
        Case { info, texels, values, stored }
    }

    fn loaded(&self, point: [i32; 4]) -> Words {
        let (format, width) = (self.info.format, self.info.format.texel_bytes() as usize);
        let texel =
            texel_index(self.info, point).map_or(&[0; 16][..width], |index| &self.texels[index * width..][..width]);
        let (codes, encoding) = (split(format, texel), format.info().encoding);
        if format.texel().bits() == 64 {
            return [codes[0] as u32, (codes[0] >> 32) as u32, 0, 1];
        }
        let mut words = [0, 0, 0, if format.texel() == Scalar::F32 { 1f32.to_bits() } else { 1 }];
        for ((word, code), &bits) in words.iter_mut().zip(codes).zip(format.info().bits) {
            *word = match encoding {
                Encoding::Uint => code as u32,
                Encoding::Int => signed(code, bits) as u32,
                _ => (real(encoding, bits, code) as f32).to_bits(),
            };
        }
        words
    }

    /// Normalised channels other than 0 and ±1 may be off by rounding, and one NaN is as good as another.
    fn accepts(&self, actual: u32, expected: u32) -> bool {
        let (actual_float, expected_float) = (f32::from_bits(actual), f32::from_bits(expected));
        match self.info.format.info().encoding {
            Encoding::Unorm | Encoding::Snorm if expected_float.fract() != 0.0 => actual.abs_diff(expected) <= 2,
            Encoding::Float if expected_float.is_nan() => actual_float.is_nan(),
            _ => actual == expected,
        }
    }
}

/// A code, and the bits of a component that must be stored as that code.
fn stored_channel(encoding: Encoding, bits: u32, settled: bool, noise: &mut Noise) -> (u64, u64) {
    let (largest, largest_signed, choice) = (all_ones(bits), all_ones(bits - 1), noise.next());
    let float = |code: u64, value: f64| (code, u64::from((value as f32).to_bits()));
    let one = |bits: u32| 15 << mantissa_bits(bits);
    let (infinity, step) = (|bits: u32| 31 << mantissa_bits(bits), |bits: u32| 0.5f64.powi(mantissa_bits(bits) as i32));
    let edges = match encoding {
        Encoding::Unorm => vec![float(0, -0.5), float(largest, 1.5), float(0, f64::NAN), float(largest, f64::INFINITY)],
        Encoding::Snorm => vec![float(largest_signed + 2, -1.5), float(largest_signed, 1e30), float(0, f64::NAN)],
        Encoding::Uint if bits < 32 => vec![(largest, largest + 1), (largest, u32::MAX.into())],
        Encoding::Int if bits < 32 => vec![(largest_signed, largest), (largest_signed + 1, i32::MIN as u64)],
        // Halfway cases go to the even code.
        Encoding::Float if bits == 16 => {
            vec![float(0x3c00, 1.0 + step(16) / 2.0), float(0x3c02, 1.0 + 1.5 * step(16)), float(0, 1e-10)]
        }
        Encoding::Float if bits < 16 => {
            vec![float(0, -1.0), float(infinity(bits) - 1, 1e30), float(one(bits) + 1, 1.0 + 0.75 * step(bits))]
        }
        _ => Vec::new(),
    };
    if settled && choice.is_multiple_of(4) && !edges.is_empty() {
        return edges[(choice / 4) as usize % edges.len()];
    }

    let code = noise.next() & largest;
    // Less than half of a step, either way.
    let nudge = if settled { f64::from(noise.fraction() - 0.5) * 0.8 } else { 0.0 };
    match encoding {
        Encoding::Uint => (code, code),
        Encoding::Int => (code, signed(code, bits) as u64),
        Encoding::Unorm => float(code, real(encoding, bits, code) + nudge / largest as f64),
        Encoding::Snorm if code == largest_signed + 1 => float(0, 0.0),
        Encoding::Snorm => float(code, real(encoding, bits, code) + nudge / largest_signed as f64),
        Encoding::Float if real(encoding, bits, code).is_nan() => float(0, 0.0),
        Encoding::Float if bits == 32 => (code, code),
        Encoding::Float => float(code, real(encoding, bits, code) * (1.0 + nudge * step(bits) / 2.0)),
    }
}

fn run(cases: &[Case], probes: &Probes) -> Run {
    let (shape, count) = (cases[0].info.shape, probes.points.len());
    let (mut declarations, mut body, at) = (String::new(), String::new(), texel_arguments(shape));
    let padding = ", 0".repeat(3 - shape.size_components() as usize);
    for (number, case) in cases.iter().enumerate() {
        declarations += &declaration(case.info, "readonly", &format!("src{number}"));
        declarations += &declaration(case.info, "writeonly", &format!("dst{number}"));
        let (to_words, from_words) = match case.info.format.texel() {
            Scalar::F32 => ("floatBitsToUint", "uintBitsToFloat"),
            Scalar::I32 | Scalar::U32 => ("uvec4", ""),
            _ => ("halves", "whole"),
        };
        let (prefix, place) = (case.info.format.texel().prefix(), format!("{} + index", number * count));
        let samples = if shape.multisampled { format!("imageSamples(dst{number})") } else { "1".into() };
        writeln!(
            body,
            "loaded[{place}] = {to_words}({}(imageLoad(src{number}, {at})));",
            if to_words == "halves" { "u64vec4" } else { "" }
        )
        .unwrap();
        writeln!(body, "imageStore(dst{number}, {at}, {prefix}vec4({from_words}(values[{place}])));").unwrap();
        writeln!(body, "if (index == 0) sizes[{number}] = ivec4(imageSize(src{number}){padding}, {samples});").unwrap();
    }
    let text = format!(
        "#version 460 {EXTENSIONS}
        layout(local_size_x = {GROUP}) in;
        layout(std430) readonly buffer Points {{ ivec4 points[]; }};
        layout(std430) readonly buffer Values {{ uvec4 values[]; }};
        layout(std430) writeonly buffer Loaded {{ uvec4 loaded[]; }};
        layout(std430) writeonly buffer Sizes {{ ivec4 sizes[]; }};
        {declarations}
        uvec4 halves(u64vec4 texel) {{ return uvec4(texel.r, texel.r >> 32, texel.g | texel.b, texel.a); }}
        u64vec4 whole(uvec4 words) {{ return u64vec4(uint64_t(words.y) << 32 | words.x, words.z, words.z, words.w); }}
        void main() {{
            uvec3 id = gl_GlobalInvocationID;
            uint index = (id.z * gl_NumWorkGroups.y + id.y) * {PROBES_IN_ROW} + id.x;
            ivec4 p = {};
            {body}
        }}",
        probes.glsl
    );
    let values: Vec<Words> = cases.iter().flat_map(|case| case.values.clone()).collect();
    let run = Run::new(text).groups(probes.groups).buffer("Points", &probes.points).buffer("Values", &values);
    let run = run.buffer("Loaded", &vec![[u32::MAX; 4]; values.len()]).buffer("Sizes", &vec![[-1; 4]; cases.len()]);
    cases.iter().enumerate().fold(run, |run, (number, case)| {
        run.image(&format!("src{number}"), case.info, &case.texels).image(
            &format!("dst{number}"),
            case.info,
            &case.texels,
        )
    })
}

fn faults(cases: &[Case], probes: &Probes, outputs: &Outputs) -> Vec<String> {
    let (loaded, sizes) = (outputs.get::<Words>("Loaded"), outputs.get::<[u32; 4]>("Sizes"));
    let mut faults = Vec::new();
    for (number, (case, loaded)) in cases.iter().zip(loaded.chunks(probes.points.len())).enumerate() {
        let ImageInfo { shape, format, size: [width, height, depth], samples, .. } = case.info;
        let mut size = [width, height, if shape.is_cube() { depth / 6 } else { depth }, samples];
        size[shape.size_components() as usize..3].fill(0);
        let mut fault = |text: String| faults.push(format!("{}: {text}", format.name()));
        if sizes[number] != size {
            fault(format!("the size is {:?}, not {size:?}", sizes[number]));
        }

        let loads = probes.points.iter().zip(loaded).map(|(&point, &actual)| (point, actual, case.loaded(point)));
        let mut wrong = loads
            .filter(|(_, actual, expected)| !(0..4).all(|channel| case.accepts(actual[channel], expected[channel])));
        if let Some((point, actual, expected)) = wrong.next() {
            fault(format!("{point:?} loads as {actual:x?}, not {expected:x?}"));
        }

        let texel_bytes = format.texel_bytes() as usize;
        let stored = outputs.bytes(&format!("dst{number}")).chunks(texel_bytes).zip(case.stored.chunks(texel_bytes));
        if let Some((index, (actual, expected))) = stored.enumerate().find(|(_, (actual, expected))| actual != expected)
        {
            let value = probes
                .points
                .iter()
                .position(|&point| texel_index(case.info, point) == Some(index))
                .map(|probe| case.values[probe]);
            fault(format!(
                "texel {index} is {:x?}, not {:x?}, after a store of {value:x?}",
                split(format, actual),
                split(format, expected)
            ));
        }
    }
    faults
}
