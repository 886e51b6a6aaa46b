//! Which devices there are, what each can do, and which to take.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use texelc::reflect::Feature;

use crate::backend::Adapter;
use crate::{Error, Result, Shader, cpu, opencl, vulkan};

/// A way to reach devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    /// OpenCL 1.2 or later, which runs OpenCL C.
    OpenCl,
    /// Vulkan 1.2 or later, which runs SPIR-V.
    Vulkan,
    /// The built-in interpreter, which every machine has.
    Cpu,
}

impl Api {
    /// Each of them.
    pub const ALL: &[Api] = &[Api::OpenCl, Api::Vulkan, Api::Cpu];

    /// As `--device` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Api::OpenCl => "opencl",
            Api::Vulkan => "vulkan",
            Api::Cpu => "cpu",
        }
    }

    /// The devices, or why there are none.
    fn adapters(self) -> Result<Vec<Adapter>, String> {
        let adapters = match self {
            Api::OpenCl => opencl::adapters()?,
            Api::Vulkan => vulkan::adapters()?,
            Api::Cpu => vec![cpu::adapter()],
        };
        if adapters.is_empty() { Err("no driver offers a device".into()) } else { Ok(adapters) }
    }

    /// The devices that this API offers. The error says why there are none.
    pub fn devices(self) -> Result<Vec<DeviceInfo>, String> {
        Ok(self.adapters()?.into_iter().map(|adapter| adapter.info).collect())
    }
}

/// What kind of hardware a device is, from the fastest to the slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hardware {
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// The host's own processor.
    Cpu,
}

/// What a device is and what it can do. It displays as `vulkan:0 (NAME)`.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The way to reach it.
    pub api: Api,
    /// Its place among the API's devices.
    pub index: usize,
    /// As its driver calls it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// What it is, which tells how fast it is likely to be.
    pub hardware: Hardware,
    /// The largest work that it takes.
    pub limits: Limits,
    /// What shaders cannot use on it.
    pub lacks: BTreeSet<Feature>,
}

/// The largest work that a device takes.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The invocations of a group along each axis.
    pub group_size: [u32; 3],
    /// The invocations of a group in all.
    pub group_invocations: u32,
    /// The bytes of a group's `shared` variables.
    pub shared_bytes: u64,
    /// The groups of a dispatch along each axis.
    pub groups: [u32; 3],
    /// The bytes of one buffer or image.
    pub resource_bytes: u64,
    /// The bytes of all buffers and images together.
    pub memory_bytes: u64,
}

impl DeviceInfo {
    /// Compares what the shader needs with what the device has.
    pub fn check(&self, shader: &Shader) -> Result<()> {
        let lacking: Vec<_> =
            shader.reflection().features.intersection(&self.lacks).map(|f| format!("{f:?}")).collect();
        if !lacking.is_empty() {
            return Err(Error::Unsupported(lacking.join(", ")));
        }
        let (group, limits) = (shader.workgroup(), &self.limits);
        let units = ["invocations along x", "invocations along y", "invocations along z"];
        for (axis, unit) in units.into_iter().enumerate() {
            Error::check_limit("the group", group.size[axis], unit, limits.group_size[axis])?;
        }
        let invocations = group.size.into_iter().fold(1, |product: u64, size| product.saturating_mul(size.into()));
        Error::check_limit("the group", invocations, "invocations", limits.group_invocations)?;
        Error::check_limit("the group", group.shared_bytes, "bytes of shared memory", limits.shared_bytes)
    }

    /// Lower is faster. On a GPU, Vulkan has the texture units, and on a CPU the widened OpenCL kernels win.
    fn rank(&self) -> (Hardware, bool, bool) {
        let best = if self.hardware == Hardware::Cpu { Api::OpenCl } else { Api::Vulkan };
        (self.hardware, self.api != best, self.api == Api::Cpu)
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} ({})", self.api.name(), self.index, self.name)
    }
}

impl fmt::Display for Hardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Hardware::DiscreteGpu => "discrete GPU",
            Hardware::IntegratedGpu => "integrated GPU",
            Hardware::Cpu => "CPU",
        })
    }
}

/// Which devices may be taken. It parses from `auto`, `cpu`, `vulkan:1` or `vulkan:nvidia`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// Any device, from the fastest on.
    #[default]
    Auto,
    /// Any device of this API.
    Api(Api),
    /// The device with this [`DeviceInfo::index`].
    Index(Api, usize),
    /// Part of the device's or its driver's name, in either case.
    Named(Api, String),
}

impl Choice {
    /// The devices that match, fastest first, and why the other APIs that were asked gave none.
    pub(crate) fn adapters(&self) -> (Vec<Adapter>, Vec<String>) {
        let apis = match self {
            Choice::Auto => Api::ALL,
            Choice::Api(api) | Choice::Index(api, _) | Choice::Named(api, _) => std::slice::from_ref(api),
        };
        let (mut adapters, mut reasons) = (Vec::new(), Vec::new());
        for api in apis {
            match api.adapters() {
                Ok(found) => adapters.extend(found),
                Err(reason) => reasons.push(format!("{}: {reason}", api.name())),
            }
        }
        let (mut matching, others): (Vec<_>, Vec<_>) =
            adapters.into_iter().partition(|found| self.matches(&found.info));
        if matching.is_empty() {
            reasons.extend(others.iter().map(|other| format!("{}: not the one asked for", other.info)));
        }
        matching.sort_by_key(|adapter| adapter.info.rank());
        (matching, reasons)
    }

    fn matches(&self, info: &DeviceInfo) -> bool {
        match self {
            Choice::Auto | Choice::Api(_) => true,
            Choice::Index(_, index) => info.index == *index,
            Choice::Named(_, part) => {
                [&info.name, &info.driver].iter().any(|name| name.to_lowercase().contains(&part.to_lowercase()))
            }
        }
    }
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Choice> {
        let (name, which) = text.split_once(':').map_or((text, None), |(name, which)| (name, Some(which)));
        match (Api::ALL.iter().find(|api| api.name() == name), which) {
            (None, None) if name == "auto" => Ok(Choice::Auto),
            (Some(&api), None) => Ok(Choice::Api(api)),
            (Some(&api), Some(which)) => {
                Ok(which.parse().map_or_else(|_| Choice::Named(api, which.into()), |index| Choice::Index(api, index)))
            }
            (None, _) => {
                let names: Vec<_> = Api::ALL.iter().map(|api| api.name()).collect();
                Err(Error::Invalid(format!(
                    "a device is auto, or one of {} with an optional :INDEX or :NAME",
                    names.join(", ")
                )))
            }
        }
    }
}
