//! Every shader of the project, and some mutants of each, is either translated or refused for a known reason.
//!
//! `TEXELC_SWEEP=FOLDER` takes the shaders of another folder, and `TEXELC_TEST_SEEDS` sets how many mutants.

use std::path::{Path, PathBuf};

use texelc::naga::valid::{Capabilities, ValidationFlags, Validator};
use texelc::{Environment, Includes, Language, Options, Shader, Source};
use texelc_tests::{fuzz, random};
use walkdir::WalkDir;

fn shaders() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let own = ["tests/cases", "tests/shaders", "bench", "examples", "xtask/shaders"].map(|folder| root.join(folder));
    let folders = std::env::var_os("TEXELC_SWEEP").map_or(own.into(), |folder| vec![PathBuf::from(folder)]);
    let paths =
        folders.into_iter().flat_map(|it| WalkDir::new(it).sort_by_file_name()).map(|it| it.unwrap().into_path());
    let is_shader = |path: &PathBuf| path.extension().is_some_and(|it| it == "comp" || it == "frag" || it == "vert");
    paths.filter(is_shader).map(|path| texelc::read_source(&path).unwrap()).collect()
}

/// Whether there is WGSL for `source`, or what is wrong with a translation.
fn check(source: &Source, optimise: bool) -> Result<bool, String> {
    let options = texelc_tests::spirv::options(Environment::Vulkan1_3);
    let options = Options { optimise, either_dialect: true, includes: Includes::Folders(Vec::new()), ..options };
    let Ok(shader) = Shader::new(source.clone(), &options) else { return Ok(false) };
    let mut has_wgsl = false;
    for language in [Language::Wgsl, Language::Msl, Language::Hlsl] {
        match shader.clone().translate(language) {
            Err(errors) if errors.to_string().contains("please report") => return Err(errors.to_string()),
            Ok(wgsl) if language == Language::Wgsl => {
                let module = texelc::naga::front::wgsl::parse_str(&wgsl.source);
                let module = module.map_err(|error| error.emit_to_string(&wgsl.source))?;
                let validated = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
                validated.map_err(|error| error.emit_to_string(&wgsl.source))?;
                has_wgsl = true;
            }
            _ => {}
        }
    }
    Ok(has_wgsl)
}

#[test]
fn shaders_and_their_mutants_become_valid_wgsl_or_are_refused() {
    let (shaders, mut faults, mut translated) = (shaders(), Vec::new(), 0);
    for source in &shaders {
        let mutant = |seed| {
            let mut rng = fastrand::Rng::with_seed(seed ^ (source.text.len() as u64) << 32);
            Source::new(
                source.name.clone(),
                fuzz::mutate(&source.text, &shaders[rng.usize(..shaders.len())].text, &mut rng),
            )
        };
        for (index, source) in
            [source.clone(), source.clone()].into_iter().chain(random::seeds().map(mutant)).enumerate()
        {
            match check(&source, index % 2 == 1) {
                Ok(has_wgsl) => translated += usize::from(has_wgsl && index == 0),
                Err(fault) => faults.push(format!("{}, variant {index}: {fault}", source.name)),
            }
        }
    }
    println!("{translated} of {} shaders became WGSL", shaders.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(translated > shaders.len() / 3);
}
