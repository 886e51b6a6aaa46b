//! The properties of `texelc_tests::fuzz`, on our own shaders with a few tokens changed.
//!
//! `TEXELC_MUTANTS=START..END` picks other seeds, for a long run or to repeat one fault.

use std::ops::Range;
use std::panic::catch_unwind;
use std::path::Path;

use fastrand::Rng;
use texelc::{Options, Shader, Source};
use texelc_tests::fuzz;
use walkdir::WalkDir;

const FOLDERS: [&str; 6] = ["cases", "shaders", "../bench", "../examples", "../xtask/shaders", "../crates/check/tests"];

fn own_shaders() -> Vec<String> {
    let walk = |folder| WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).sort_by_file_name();
    let paths = FOLDERS.into_iter().flat_map(walk).map(|entry| entry.unwrap().into_path());
    let is_shader = |path: &Path| path.extension().is_some_and(|it| it == "comp" || it == "frag" || it == "vert");
    paths.filter(|path| is_shader(path)).map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("TEXELC_MUTANTS") else { return 0..100 };
    let (start, end) = range.split_once("..").expect("TEXELC_MUTANTS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

/// Of a run of changes, keeps those that leave the shader valid, and perhaps the last. So mutants stray far.
fn mutant(shaders: &[String], seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let [mut text, donor] = [(); 2].map(|()| shaders[rng.usize(..shaders.len())].clone());
    for remaining in (0..rng.u8(1..40)).rev() {
        let changed = fuzz::mutate(&text, &donor, &mut rng);
        match catch_unwind(|| is_valid(&changed)) {
            Err(_) => return changed,
            Ok(is_valid) if is_valid || remaining == 0 && rng.u8(..4) == 0 => text = changed,
            Ok(_) => {}
        }
    }
    text
}

fn is_valid(text: &str) -> bool {
    let options = Options { either_dialect: true, ..Options::default() };
    ["a.comp", "a.frag", "a.vert"].into_iter().any(|name| Shader::new(Source::new(name, text), &options).is_ok())
}

#[test]
fn mutants_are_refused_or_compile_to_what_validators_accept() {
    let shaders = own_shaders();
    let (mut accepted, mut failed) = (0, Vec::new());
    for seed in seeds() {
        let text = mutant(&shaders, seed);
        let outcome = catch_unwind(|| {
            fuzz::preprocess(&text);
            fuzz::compile(&text)
        });
        match outcome {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => {
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutant-{seed}.glsl"));
                std::fs::write(&path, text).unwrap();
                eprintln!("that was {}", path.display());
                failed.push(seed);
            }
        }
    }
    println!("{accepted} of the mutants {:?} compiled", seeds());
    assert_eq!(failed, [0; 0], "these seeds break a property");
    assert!(accepted >= (seeds().end - seeds().start) / 4, "only {accepted} mutants reached the back ends");
}
