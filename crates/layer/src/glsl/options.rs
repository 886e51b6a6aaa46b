//! The options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use std::path::PathBuf;

use texelc::ir::Number;
use texelc::ir::kernel::Sampler;
use texelc::{Images, Tune, Warnings};

/// What these permit, a shader does not need, and `-cl-fast-relaxed-math` would break the kernel's own arithmetic.
const MATH_PERMISSIONS: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-no-subgroup-ifp",
];
/// The rest of OpenCL's options that change nothing for a shader.
const IGNORED: &[&str] = &[
    "-cl-single-precision-constant",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-mad-enable",
    "-cl-kernel-arg-info",
    "-g",
];
pub const EXACT_DIVISION: &str = "-cl-fp32-correctly-rounded-divide-sqrt";

/// `docs/layer.md` has their spellings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildOptions {
    pub defines: Vec<(String, String)>,
    pub folders: Vec<PathBuf>,
    pub warnings: Warnings,
    pub divides_exactly: bool,
    pub images: Images,
    pub tune: Option<Tune>,
    /// These three are by name.
    pub constants: Vec<(String, Number)>,
    pub samplers: Vec<(String, Sampler)>,
    pub samples: Vec<(String, u32)>,
}

impl BuildOptions {
    pub fn parse(text: &str) -> Result<BuildOptions, String> {
        let mut words = split(text)?.into_iter();
        let mut options = BuildOptions::default();
        while let Some(word) = words.next() {
            let (flag, joined) = match word.split_at_checked(2) {
                Some((flag @ ("-D" | "-I"), value)) if !value.is_empty() => (flag, Some(value)),
                Some(("--", _)) => word.split_once('=').map_or((&*word, None), |(flag, value)| (flag, Some(value))),
                _ => (&*word, None),
            };
            let value = || joined.map(str::to_owned).or_else(|| words.next()).ok_or("it needs a value".to_owned());
            options.apply(flag, value).map_err(|fault| format!("option `{flag}`: {fault}"))?;
        }
        Ok(options)
    }

    fn apply(&mut self, flag: &str, value: impl FnOnce() -> Result<String, String>) -> Result<(), String> {
        match flag {
            "-D" => {
                let definition = value()?;
                let (name, replacement) = definition.split_once('=').unwrap_or((&definition, "1"));
                self.defines.push((name.into(), replacement.lines().next().unwrap_or_default().into()));
            }
            "-I" => self.folders.push(value()?.into()),
            "-w" => self.warnings = Warnings::Ignore,
            "-Werror" => self.warnings = Warnings::Deny,
            EXACT_DIVISION => self.divides_exactly = true,
            "--images" => {
                let forms = [("auto", Images::Auto), ("native", Images::Native), ("buffer", Images::Buffer)];
                self.images = one_of(&value()?, forms)?;
            }
            "--tune" => self.tune = Some(one_of(&value()?, [("portable", Tune::Portable), ("cpu", Tune::Cpu)])?),
            "--set" => self.constants.push(named(&value()?, str::parse)?),
            "--sampler" => self.samplers.push(named(&value()?, str::parse)?),
            "--samples" => self.samples.push(named(&value()?, sample_count)?),
            _ if flag.starts_with("-cl-std=") || MATH_PERMISSIONS.contains(&flag) || IGNORED.contains(&flag) => {}
            _ => return Err("there is no such option for GLSL".into()),
        }
        Ok(())
    }
}

pub struct LinkOptions {
    pub creates_library: bool,
}

impl LinkOptions {
    pub fn parse(text: &str) -> Result<LinkOptions, String> {
        let words = split(text)?;
        let creates_library = words.iter().any(|word| word == "-create-library");
        let is_known = |word: &str| match word {
            "-create-library" | "-enable-link-options" => creates_library,
            _ => MATH_PERMISSIONS.contains(&word),
        };
        match words.iter().find(|word| !is_known(word)) {
            Some(word) => Err(format!("`{word}` is no option for this link")),
            None => Ok(LinkOptions { creates_library }),
        }
    }
}

fn split(text: &str) -> Result<Vec<String>, String> {
    shlex::split(text).ok_or_else(|| "a quote in the options is not closed".into())
}

fn one_of<T: Copy, const N: usize>(word: &str, choices: [(&str, T); N]) -> Result<T, String> {
    let chosen = choices.iter().find(|(name, _)| *name == word).map(|&(_, value)| value);
    chosen.ok_or_else(|| format!("expected {}", choices.map(|(name, _)| name).join(" or ")))
}

fn named<T>(text: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<(String, T), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), parse(value)?))
}

fn sample_count(text: &str) -> Result<u32, String> {
    text.parse().ok().filter(|count: &u32| count.is_power_of_two()).ok_or_else(|| "expected a power of two".into())
}

#[test]
fn takes_values_joined_apart_and_quoted() {
    let options = BuildOptions::parse(r#"-D A -DB=2 -D "C=x + y" -I "a b" -Ic --tune=cpu --set N=3 -cl-std=CL3.0"#);
    let expected = BuildOptions {
        defines: [("A", "1"), ("B", "2"), ("C", "x + y")].map(|(name, value)| (name.into(), value.into())).into(),
        folders: vec!["a b".into(), "c".into()],
        tune: Some(Tune::Cpu),
        constants: vec![("N".into(), Number::Unsigned(3))],
        ..BuildOptions::default()
    };
    assert_eq!(options, Ok(expected));
    for faulty in ["-D", "-cl-quick", "--tune fast", "--set N", "--samples a=3", "-I \"a", "é"] {
        assert!(BuildOptions::parse(faulty).is_err(), "{faulty}");
    }
}
