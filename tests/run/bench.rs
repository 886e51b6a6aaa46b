//! The kernels in `bench/` against references on the host, on sizes that are no multiple of their groups.

use texelc_runtime::{Format, ImageInfo};
use texelc_tests::run::{Run, shader};

use crate::reference::{Noise, assert_close, reals};
use crate::shapes::named;

const WIDTH: i32 = 83;
const HEIGHT: i32 = 37;

macro_rules! kernel {
    ($name:literal) => {
        include_str!(concat!("../../bench/", $name, ".comp"))
    };
}

fn flat(format: Format) -> ImageInfo {
    ImageInfo::d2(format, WIDTH as u32, HEIGHT as u32)
}

fn positions(width: i32, height: i32) -> impl Iterator<Item = (i32, i32)> + Clone {
    (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}

/// A run that writes `dst`, with an invocation for each texel of `size`.
fn run(text: &str, size: [u32; 3], dst: ImageInfo) -> Run {
    let group = shader(text).workgroup().size;
    Run::new(text).groups(std::array::from_fn(|axis| size[axis].div_ceil(group[axis]))).image::<u8>("dst", dst, &[])
}

/// Halves from 1/16 to below 1.
fn halves() -> Vec<u8> {
    let mut noise = Noise(2);
    (0..4 * WIDTH * HEIGHT).flat_map(|_| (0x2c00 + (noise.next() % 0x1000) as u16).to_le_bytes()).collect()
}

fn box_blur(text: &str, radius: i32) {
    let info = flat(Format::Rgba8);
    let src = Noise(1).bytes(info.bytes());
    let mean = |(x, y): (i32, i32), channel: i32| {
        let around = positions(2 * radius + 1, 2 * radius + 1).map(|(dx, dy)| (x + dx - radius, y + dy - radius));
        let inside = around.filter(|(x, y)| (0..WIDTH).contains(x) && (0..HEIGHT).contains(y));
        let sum: i32 = inside.map(|(x, y)| i32::from(src[(4 * (y * WIDTH + x) + channel) as usize])).sum();
        // An odd divisor leaves no halfway case.
        (f64::from(sum) / f64::from((2 * radius + 1).pow(2))).round() as u8
    };
    let expected: Vec<u8> =
        positions(WIDTH, HEIGHT).flat_map(|at| [0, 1, 2, 3].map(|channel| mean(at, channel))).collect();
    for (target, outputs) in run(text, info.size, info).image("src", info, &src).everywhere() {
        // Vulkan lets a store take either of the two nearest codes.
        let tolerance = if target.has_settled_semantics() { 0.0 } else { 1.5 / 255.0 };
        assert_close(&reals(info.format, outputs.bytes("dst")), &reals(info.format, &expected), tolerance, target);
    }
}

#[test]
fn blur() {
    box_blur(kernel!("blur"), 1);
}

#[test]
fn tile() {
    box_blur(kernel!("tile"), 2);
}

#[test]
fn tonemap() {
    let (info, src) = (flat(Format::Rgba16f), halves());
    let map = |(index, value): (usize, f64)| {
        if index % 4 == 3 { value } else { (1.0 - (-1.2 * value).exp()).powf(1.0 / 2.2) }
    };
    let expected: Vec<f64> = reals(info.format, &src).into_iter().enumerate().map(map).collect();
    for (target, outputs) in run(kernel!("tonemap"), info.size, info).image("src", info, &src).everywhere() {
        assert_close(&reals(info.format, outputs.bytes("dst")), &expected, 0.0005, target);
    }
}

#[test]
fn diffuse() {
    let (size, mut noise) = ([43, 11, 6], Noise(3));
    let info = ImageInfo::new(named("3D"), Format::R32f, size.map(|length: i32| length as u32));
    let src: Vec<f32> = (0..size.iter().product()).map(|_| noise.fraction()).collect();
    let at = |x: i32, y: i32, z: i32| {
        f64::from(
            src[((z.clamp(0, size[2] - 1) * size[1] + y.clamp(0, size[1] - 1)) * size[0] + x.clamp(0, size[0] - 1))
                as usize],
        )
    };
    let step = |x, y, z| {
        0.4 * at(x, y, z)
            + 0.1 * [-1, 1].iter().map(|d| at(x + d, y, z) + at(x, y + d, z) + at(x, y, z + d)).sum::<f64>()
    };
    let expected: Vec<f64> =
        (0..size[2]).flat_map(|z| positions(size[0], size[1]).map(move |(x, y)| step(x, y, z))).collect();
    for (target, outputs) in run(kernel!("diffuse"), info.size, info).image("src", info, &src).everywhere() {
        assert_close(&reals(info.format, outputs.bytes("dst")), &expected, 1e-6, target);
    }
}

#[test]
fn fractal() {
    let escape = |c: (f64, f64)| {
        let orbit = std::iter::successors(Some(c), |&(x, y)| Some((x * x - y * y + c.0, 2.0 * x * y + c.1)));
        orbit.take(200).take_while(|(x, y)| x * x + y * y < 4.0).count() as u16
    };
    // On the set's edge the count hangs on rounding. There, slightly different starts disagree on the host too.
    let settled = |(x, y): (i32, i32)| {
        let c = (f64::from(x) / f64::from(WIDTH) * 2.5 - 2.0, f64::from(y) / f64::from(HEIGHT) * 2.5 - 1.25);
        let near = [(1e-5, 0.0), (-1e-5, 0.0), (0.0, 1e-5), (0.0, -1e-5)];
        Some(escape(c)).filter(|&steps| near.iter().all(|(dx, dy)| escape((c.0 + dx, c.1 + dy)) == steps))
    };
    let expected: Vec<Option<u16>> = positions(WIDTH, HEIGHT).map(settled).collect();
    assert!(expected.iter().flatten().count() > expected.len() * 95 / 100);
    let info = flat(Format::R16ui);
    for (target, outputs) in run(kernel!("fractal"), info.size, info).everywhere() {
        let actual: Vec<_> =
            outputs.get::<u16>("dst").into_iter().zip(&expected).map(|(steps, known)| known.and(Some(steps))).collect();
        assert_eq!(actual, expected, "{target}");
    }
}

#[test]
fn histogram() {
    let info = flat(Format::Rgba8);
    let src = Noise(4).bytes(info.bytes());
    let mut expected = [0_u32; 256];
    src.chunks(4).for_each(|texel| expected[usize::from(texel[1])] += 1);
    // The invocations past the edges load zeros.
    expected[0] += info.size[0].next_multiple_of(16) * info.size[1].next_multiple_of(16) - info.size[0] * info.size[1];
    run(kernel!("histogram"), info.size, ImageInfo::d2(Format::R32ui, 256, 1))
        .image("src", info, &src)
        .expect("dst", &expected);
}

#[test]
fn splat() {
    let (info, src, side) = (flat(Format::Rgba16f), halves(), 32);
    let mut expected = vec![0_u64; side * side];
    // The last invocation past the edges loads zeros, and so lands on the first texel, which no point does.
    expected[0] = u64::from((info.size[1].next_multiple_of(16) - 1) * 2048 + info.size[0].next_multiple_of(16) - 1);
    for (point, (x, y)) in reals(info.format, &src).chunks(4).zip(positions(WIDTH, HEIGHT)) {
        let texel = &mut expected[(point[1] * side as f64) as usize * side + (point[0] * side as f64) as usize];
        *texel = (u64::from((point[2] as f32).to_bits()) << 32 | (y * 2048 + x) as u64).max(*texel);
    }
    let dst = ImageInfo::d2(Format::R64ui, side as u32, side as u32);
    run(kernel!("splat"), info.size, dst).image("src", info, &src).expect("dst", &expected);
}

#[test]
fn warp() {
    let (info, src) = (flat(Format::Rgba16f), halves());
    let texels = reals(info.format, &src);
    let at = |x: f64, y: f64, channel| {
        texels[4 * ((y as i32).clamp(0, HEIGHT - 1) * WIDTH + (x as i32).clamp(0, WIDTH - 1)) as usize + channel]
    };
    let sample = |(x, y): (i32, i32)| {
        let (width, height) = (f64::from(WIDTH), f64::from(HEIGHT));
        let (u, v) = ((f64::from(x) + 0.5) / width - 0.5, (f64::from(y) + 0.5) / height - 0.5);
        let scale = 1.0 - 0.3 * (u * u + v * v);
        let (x, y) = ((0.5 + u * scale) * width - 0.5, (0.5 + v * scale) * height - 0.5);
        let mix = |a: f64, b: f64, position: f64| a + (b - a) * (position - position.floor());
        let row = |y: f64, channel| mix(at(x.floor(), y, channel), at(x.floor() + 1.0, y, channel), x);
        [0, 1, 2].map(|channel| mix(row(y.floor(), channel), row(y.floor() + 1.0, channel), y))
    };
    let expected: Vec<f64> = positions(WIDTH, HEIGHT).flat_map(sample).collect();
    let dst = flat(Format::R11fG11fB10f);
    for (target, outputs) in run(kernel!("warp"), info.size, dst).image("src", info, &src).everywhere() {
        // Blue has five bits of mantissa. Vulkan may truncate to them, and filters with eight bits of weight.
        let tolerance = if target.has_settled_semantics() { 0.008 } else { 0.024 };
        assert_close(&reals(dst.format, outputs.bytes("dst")), &expected, tolerance, target);
    }
}
