//! Runs a shader's text on every device and in every form.
//!
//! `TEXELC_TEST_TARGETS=opencl-cpu,vulkan` narrows the targets, for work on one of them. On a GPU,
//! `TEXELC_TEST_GAPS=1` lets the format and atomic matrix list the cells that the hardware lacks and run the others.

use std::collections::HashMap;
use std::fmt;
use std::sync::{LazyLock, OnceLock};

use bytemuck::Pod;
use texelc_runtime::{
    Api, Bindable, Choice, Device, Error, ImageInfo, Images, Number, Options, Program, ProgramOptions, Result, Sampler,
    Shader, Source, Tune,
};

use crate::glslc;

/// A device, and a form of kernel on it.
pub struct Target {
    pub name: &'static str,
    pub device: Device,
    pub options: ProgramOptions,
}

/// The device of this API that all tests share. A missing driver is a failure.
pub fn device(api: Api) -> &'static Device {
    static DEVICES: [OnceLock<Device>; Api::ALL.len()] = [const { OnceLock::new() }; _];
    DEVICES[api as usize].get_or_init(|| Device::open(&Choice::Api(api)).unwrap_or_else(|error| panic!("{error}")))
}

pub fn targets() -> &'static [Target] {
    static TARGETS: LazyLock<Vec<Target>> = LazyLock::new(|| {
        let all = [
            ("cpu", Api::Cpu, Images::Auto, Tune::Portable),
            ("opencl-native", Api::OpenCl, Images::Native, Tune::Portable),
            ("opencl-buffer", Api::OpenCl, Images::Buffer, Tune::Portable),
            ("opencl-cpu", Api::OpenCl, Images::Buffer, Tune::Cpu),
            ("vulkan", Api::Vulkan, Images::Auto, Tune::Portable),
        ];
        let target = |(name, api, images, tune)| Target {
            name,
            device: device(api).clone(),
            options: ProgramOptions { images, tune: Some(tune), check: false },
        };
        match std::env::var("TEXELC_TEST_TARGETS") {
            Ok(names) => names
                .split(',')
                .map(|name| *all.iter().find(|it| it.0 == name).expect("a target's name"))
                .map(target)
                .collect(),
            Err(_) => all.map(target).into(),
        }
    });
    &TARGETS
}

fn allows_gaps() -> bool {
    std::env::var_os("TEXELC_TEST_GAPS").is_some()
}

impl Target {
    /// Whether texelc decides what GLSL leaves open, such as rounding on a store. On Vulkan the driver does.
    pub fn has_settled_semantics(&self) -> bool {
        self.device.info().api != Api::Vulkan
    }

    /// Whether the device has a cell of the matrix, as an attempt to use it shows. Unless gaps are allowed, it must.
    #[track_caller]
    pub fn has<T>(&self, attempt: impl FnOnce() -> Result<T>) -> bool {
        match allows_gaps().then(attempt) {
            None | Some(Ok(_)) => return true,
            Some(Err(gap @ Error::Unsupported(_))) => self.lacks(gap),
            Some(Err(error)) => panic!("on {self}: {error}"),
        }
        false
    }

    /// Lists a gap, or fails if there may be none.
    #[track_caller]
    pub fn lacks(&self, gap: impl fmt::Display) {
        assert!(allows_gaps(), "on {self}: {gap}");
        println!("gap on {self}: {gap}");
    }

    pub fn program(&self, shader: &Shader) -> Result<Program> {
        self.device.program_with(shader, self.options)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Compiles a shader that must have no errors.
#[track_caller]
pub fn shader(text: &str) -> Shader {
    Shader::new(Source::new("test.comp", text), &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// One dispatch. It has one group unless [`Run::groups`] says otherwise.
#[derive(Clone, Default)]
pub struct Run {
    text: String,
    options: Options,
    by_glslc: bool,
    hlsl: Option<String>,
    /// A buffer has no [`ImageInfo`].
    memory: Vec<(String, Option<ImageInfo>, Vec<u8>)>,
    aliases: Vec<(String, String)>,
    samplers: Vec<(String, Sampler)>,
    values: Vec<(String, Vec<Number>)>,
    groups: [u32; 3],
}

/// The bytes of every buffer and image after a run.
#[derive(Debug, PartialEq, Eq)]
pub struct Outputs(HashMap<String, Vec<u8>>);

impl Run {
    pub fn new(text: impl Into<String>) -> Run {
        Run { text: text.into(), groups: [1; 3], ..Run::default() }
    }

    /// Compiles with `-O`.
    pub fn optimised(mut self) -> Run {
        self.options.optimise = true;
        self
    }

    /// Has the `vulkan` device run glslc's SPIR-V.
    pub fn by_glslc(self) -> Run {
        Run { by_glslc: true, ..self }
    }

    /// Has the `vulkan` device run what glslc makes of this translation of the shader.
    pub fn through_hlsl(self, hlsl: String) -> Run {
        Run { hlsl: Some(hlsl), ..self }
    }

    pub fn buffer<T: Pod>(mut self, name: &str, contents: &[T]) -> Run {
        self.memory.push((name.into(), None, bytemuck::cast_slice(contents).into()));
        self
    }

    /// Empty `texels` stand for zeros.
    pub fn image<T: Pod>(mut self, name: &str, info: ImageInfo, texels: &[T]) -> Run {
        self.memory.push((name.into(), Some(info), bytemuck::cast_slice(texels).into()));
        self
    }

    /// Binds to `name` what `other` has.
    pub fn alias(mut self, name: &str, other: &str) -> Run {
        self.aliases.push((name.into(), other.into()));
        self
    }

    pub fn sampler(mut self, name: &str, sampler: Sampler) -> Run {
        self.samplers.push((name.into(), sampler));
        self
    }

    pub fn set<N: Into<Number>>(mut self, path: &str, values: impl IntoIterator<Item = N>) -> Run {
        self.values.push((path.into(), values.into_iter().map(Into::into).collect()));
        self
    }

    pub fn groups(self, groups: [u32; 3]) -> Run {
        Run { groups, ..self }
    }

    pub fn try_on(&self, target: &Target) -> Result<Outputs> {
        let shader = Shader::new(Source::new("test.comp", self.text.as_str()), &self.options)?;
        let shader = if self.by_glslc { glslc::try_recompile(&shader, self.options.optimise)? } else { shader };
        let shader = self.hlsl.as_ref().map(|hlsl| glslc::recompile_hlsl(&shader, hlsl)).unwrap_or(shader);
        // lavapipe builds code for every pair of an image and an image operation that one device has ever seen.
        let device = match target.device.info().api {
            Api::Vulkan => Device::open(&Choice::Api(Api::Vulkan))?,
            _ => target.device.clone(),
        };
        let (queue, mut call) = (device.queue(), device.program_with(&shader, target.options)?.call());
        let mut memory = HashMap::new();
        for (name, info, bytes) in &self.memory {
            let made = match *info {
                Some(info) if bytes.is_empty() => Bindable::Image(device.image(info)?),
                Some(info) => Bindable::Image(device.image_from(info, bytes)?),
                None => Bindable::Buffer(device.buffer_from(bytes)?),
            };
            call = call.bind(name, made.clone())?;
            memory.insert(name.clone(), made);
        }
        call = self.aliases.iter().try_fold(call, |call, (name, other)| call.bind(name, memory[other].clone()))?;
        call = self.samplers.iter().try_fold(call, |call, (name, sampler)| call.sampler(name, *sampler))?;
        call = self.values.iter().try_fold(call, |call, (path, values)| call.set(path, values.clone()))?;
        queue.dispatch(&call.groups(self.groups)).run()?;

        let read = |(name, made)| match made {
            Bindable::Buffer(buffer) => Ok((name, queue.read_buffer(&buffer)?)),
            Bindable::Image(image) => Ok((name, queue.read_image(&image)?)),
        };
        memory.into_iter().map(read).collect::<Result<_>>().map(Outputs)
    }

    #[track_caller]
    pub fn on(&self, target: &Target) -> Outputs {
        self.try_on(target).unwrap_or_else(|error| panic!("on {target}: {error}"))
    }

    /// Runs on each target as the iterator reaches it.
    pub fn everywhere(&self) -> impl Iterator<Item = (&'static Target, Outputs)> {
        targets().iter().map(|target| (target, self.on(target)))
    }

    /// Asserts that `name` ends up as `expected` on every target.
    #[track_caller]
    pub fn expect<T: Pod + PartialEq + fmt::Debug>(&self, name: &str, expected: &[T]) {
        for (target, outputs) in self.everywhere() {
            assert_eq!(outputs.get::<T>(name), expected, "`{name}` on {target}");
        }
    }
}

impl Outputs {
    pub fn bytes(&self, name: &str) -> &[u8] {
        &self.0[name]
    }

    pub fn get<T: Pod>(&self, name: &str) -> Vec<T> {
        bytemuck::pod_collect_to_vec(self.bytes(name))
    }
}
