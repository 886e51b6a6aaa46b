//! Each example does what it says, on every device.

use std::path::{Path, PathBuf};

use texelc_runtime::files::Picture;
use texelc_runtime::pipeline::{self, Request};
use texelc_runtime::{Api, Choice, Format, Includes, Options};

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(name)
}

fn photo() -> Picture {
    Picture::open(example("photo.png")).unwrap()
}

/// The picture that the example makes, on which the devices must nearly agree.
fn run(name: &str, input: Option<&str>, output: (&str, &str), sizes: &[(String, [u32; 3])]) -> Picture {
    let folder = tempfile::tempdir().unwrap();
    let on = |&api: &Api| {
        let request = Request {
            options: Options { includes: Includes::Folders(Vec::new()), ..Options::default() },
            device: Choice::Api(api),
            inputs: input.map(|name| (name.to_owned(), example("photo.png"))).into_iter().collect(),
            outputs: vec![(output.0.into(), folder.path().join(output.1))],
            sizes: sizes.to_vec(),
            ..Request::default()
        };
        pipeline::run(&example(name), &request, &mut |_| {}).unwrap_or_else(|error| panic!("on {api:?}: {error}"));
        Picture::open(folder.path().join(output.1)).unwrap().convert(Format::Rgba8)
    };
    let agree = |first: Picture, next: Picture| {
        assert!(
            mean_difference(&first, &next) < 0.5,
            "{name}: the devices differ by {}",
            mean_difference(&first, &next)
        );
        first
    };
    Api::ALL.iter().map(on).reduce(agree).unwrap()
}

fn mean_difference(first: &Picture, second: &Picture) -> f64 {
    assert_eq!(first.info, second.info);
    first.bytes.iter().zip(&second.bytes).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
        / first.bytes.len() as f64
}

fn green(picture: &Picture) -> impl Iterator<Item = u8> {
    picture.bytes.iter().copied().skip(1).step_by(4)
}

#[test]
fn the_scene_is_the_photo() {
    let scene = run("scene.comp", None, ("dst", "scene.png"), &[("dst".into(), photo().info.size)]);
    assert!(mean_difference(&scene, &photo()) < 0.1);
}

#[test]
fn blur_softens_edges() {
    let steepest = |picture: &Picture| {
        green(picture)
            .collect::<Vec<_>>()
            .chunks(384)
            .flat_map(|row| row.windows(2))
            .map(|pair| pair[0].abs_diff(pair[1]))
            .max()
    };
    let blurred = run("blur.comp", Some("src"), ("dst", "blurred.png"), &[]);
    assert!(steepest(&photo()) > Some(150) && steepest(&blurred) < Some(40));
    assert!(mean_difference(&blurred, &photo()) < 4.0);
}

#[test]
fn bloom_brightens_only_around_the_lamps() {
    let gains: Vec<i32> = green(&run("bloom/bloom.json", Some("scene"), ("result", "bloom.png"), &[]))
        .zip(green(&photo()))
        .map(|(after, before)| i32::from(after) - i32::from(before))
        .collect();
    assert!(gains.iter().all(|&gain| gain >= 0) && gains.iter().any(|&gain| gain > 80));
    assert!(gains.iter().filter(|&&gain| gain == 0).count() > gains.len() * 3 / 4);
}

#[test]
fn equalising_spreads_the_brightness_evenly() {
    let picture = run("equalise/equalise.json", Some("src"), ("dst", "equalised.png"), &[]);
    let mut brightness: Vec<f64> = picture
        .bytes
        .chunks(4)
        .map(|rgb| {
            [0.2126, 0.7152, 0.0722].iter().zip(rgb).map(|(weight, &code)| weight * f64::from(code) / 255.0).sum()
        })
        .collect();
    brightness.sort_by(f64::total_cmp);
    for share in [0.1, 0.3, 0.5] {
        assert!((brightness[(share * brightness.len() as f64) as usize] - share).abs() < 0.03, "{share}");
    }
}

#[test]
fn the_mip_chain_averages_down_to_one_texel() {
    let chain = run("mips/mips.json", Some("chain"), ("chain", "chain.ktx2"), &[]);
    assert_eq!(chain.info.levels, 9);
    let mean = |level| {
        let bytes = &chain.bytes[chain.info.level_offset(level) as usize..chain.info.level_offset(level + 1) as usize];
        bytes.iter().map(|&byte| f64::from(byte)).sum::<f64>() / bytes.len() as f64
    };
    // Down to 3x2, every level halves exactly.
    (1..8).for_each(|level| assert!((mean(level) - mean(0)).abs() < 1.5, "level {level}"));
    assert!(mean(8) > 100.0);
}

#[test]
fn splatting_draws_a_knot_with_a_hole() {
    let picture = run("splat/splat.json", None, ("result", "knot.png"), &[]);
    let is_background: Vec<bool> = picture.bytes.chunks(4).map(|texel| texel == &picture.bytes[..4]).collect();
    let share = is_background.iter().filter(|&&is| !is).count() as f64 / is_background.len() as f64;
    assert!((0.25..0.35).contains(&share) && is_background[145 * 384 + 192], "{share}");
}
