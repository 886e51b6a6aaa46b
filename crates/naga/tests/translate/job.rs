//! Runs one kernel by every route, and compares what comes back.

use texelc::{Language, Options};
use texelc_runtime::{Api, ImageInfo, ProgramOptions};
use texelc_tests::run::{Run, Target, device};

use crate::gpu::{Bound, GPU, Route};

/// A dispatch, and the first contents of what it binds.
#[derive(Default)]
pub struct Job {
    pub text: String,
    pub memory: Vec<(&'static str, Option<ImageInfo>, Vec<u8>)>,
    pub groups: [u32; 3],
}

impl Job {
    pub fn new(text: &str) -> Job {
        Job { text: text.into(), groups: [1; 3], ..Job::default() }
    }

    pub fn buffer<T: bytemuck::Pod>(mut self, name: &'static str, contents: &[T]) -> Job {
        self.memory.push((name, None, bytemuck::cast_slice(contents).into()));
        self
    }

    /// An image of noise.
    pub fn image(mut self, name: &'static str, info: ImageInfo) -> Job {
        let noise = (0..info.bytes() as u32).map(|at| ((at + 7 * self.memory.len() as u32).pow(2) % 251) as u8);
        self.memory.push((name, Some(info), noise.collect()));
        self
    }

    pub fn through_wgpu(&self, route: Route, options: &Options, constants: &[(&str, f64)]) -> Bound<'static> {
        let memory = |(name, info, bytes): &(_, Option<ImageInfo>, Vec<u8>)| {
            (*name, info.map_or_else(|| GPU.buffer(bytes), |info| GPU.image(info, bytes)))
        };
        let bound = self.memory.iter().map(memory).collect();
        GPU.dispatch(&GPU.shader("test.comp", &self.text, route, options), &bound, constants, self.groups);
        bound
    }

    fn run(&self) -> Run {
        self.memory.iter().fold(Run::new(&self.text).groups(self.groups), |run, (name, info, bytes)| match info {
            Some(info) => run.image(name, *info, bytes),
            None => run.buffer(name, bytes),
        })
    }

    /// Runs the HLSL as glslc compiles it. The shader must need no added binding.
    #[track_caller]
    pub fn expect_same_from_hlsl(&self, output: &str) {
        let expected = self.run().on(&target(Api::Cpu)).get::<u32>(output);
        for optimise in [false, true] {
            let hlsl =
                crate::translate("test.comp", &self.text, Language::Hlsl, &Options { optimise, ..Options::default() })
                    .source;
            let words = self.run().through_hlsl(casts_as_calls() + &hlsl).on(&target(Api::Vulkan)).get::<u32>(output);
            let wrong = words.iter().zip(&expected).enumerate().find(|(_, (got, right))| got != right);
            assert_eq!(wrong, None, "{hlsl}");
        }
    }

    /// Compares the words of `outputs`, as WGSL and as a module, with and without `-O`.
    #[track_caller]
    pub fn compare(&self, reference: Api, outputs: &[&str], agree: impl Fn(u32, u32) -> bool) {
        let expected = self.run().on(&target(reference));
        for (route, optimise) in [(Route::Wgsl, false), (Route::Wgsl, true), (Route::Module, true)] {
            let bound = self.through_wgpu(route, &Options { optimise, ..Options::default() }, &[]);
            for &name in outputs {
                let first = self.memory.iter().find(|(it, ..)| *it == name).map(|(.., bytes)| &bytes[..]);
                assert_ne!(Some(expected.bytes(name)), first, "nothing has changed `{name}`");
                let words: Vec<u32> = bytemuck::pod_collect_to_vec(&GPU.read(&bound[name]));
                let mut pairs = words.into_iter().zip(expected.get::<u32>(name)).enumerate();
                if let Some((at, (got, right))) = pairs.find(|&(_, (got, right))| !agree(got, right)) {
                    panic!(
                        "{route:?}, optimise = {optimise}: word {at} of `{name}` is {got:#x}, not {right:#x}\n{}",
                        self.text
                    );
                }
            }
        }
    }

    #[track_caller]
    pub fn expect_same(&self, outputs: &[&str]) {
        self.compare(Api::Vulkan, outputs, |got, right| got == right);
    }
}

fn target(api: Api) -> Target {
    Target { name: "the reference", device: device(api).clone(), options: ProgramOptions::default() }
}

/// glslang folds `asuint` of an integer constant to nonsense, so this puts functions in the place of the casts.
fn casts_as_calls() -> String {
    let mut text = String::new();
    for to in ["uint", "int"] {
        for (from, size) in
            ["uint", "int", "float"].into_iter().flat_map(|from| ["", "2", "3", "4"].map(|size| (from, size)))
        {
            text += &format!("{to}{size} cast_{to}({from}{size} x) {{ return as{to}(x); }}\n");
        }
    }
    text + "#define asuint cast_uint\n#define asint cast_int\n"
}
