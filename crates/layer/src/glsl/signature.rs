//! A shader as its host sees it: the arguments of `main`, and the size of its groups.

use opencl_sys::*;
use texelc::ir::kernel::{self, Sampler};
use texelc::ir::{Global, ImageClass, ImageType, Layout, Module, Packing, layout};
use texelc::reflect::{ArrayLength, Qualifiers, Reflection, Resource, ResourceKind, Type, Usage, Workgroup};

use super::{BuildOptions, range};
use crate::error::{Error, Result, ensure};

const MOST_PARAMETERS: usize = 1024;

/// It must be the same on all the devices of a program.
#[derive(Clone, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub group: Workgroup,
    /// See [`range::sees_groups`].
    pub sees_groups: bool,
}

/// A resource, or one element of an array of them. Those that the shader never uses count too, so that a macro
/// cannot move the others.
#[derive(Clone, PartialEq)]
pub struct Parameter {
    /// Of the variable or, if it has none, the block.
    pub name: String,
    pub element: Option<u32>,
    /// The answer to `CL_KERNEL_ARG_TYPE_NAME`.
    pub type_name: String,
    pub kind: Kind,
    pub qualifiers: Qualifiers,
    pub usage: Usage,
    /// Blocks and counters that share a binding are one argument.
    declarations: Vec<Global>,
}

/// What the host passes for a parameter.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// `is_open` says that it ends in a runtime-sized array.
    Buffer {
        least_bytes: usize,
        is_open: bool,
    },
    /// `samples` is 1 unless it is multisampled.
    Image {
        ty: ImageType,
        samples: u32,
        sampler: Option<Sampler>,
    },
    Sampler,
    /// Push constants or a plain uniform. C pads a struct to its alignment, and NumPy does not.
    Value {
        bytes: usize,
        padded_bytes: usize,
    },
}

impl Signature {
    pub fn new(module: &Module, reflection: &Reflection, options: &BuildOptions) -> Result<Signature> {
        let mut resources: Vec<&Resource> = reflection.resources.iter().collect();
        resources.sort_by_key(|resource| matches!(resource.kind, ResourceKind::PushConstants { .. }));
        let mut parameters = Vec::<Parameter>::new();
        for same_binding in resources.chunk_by(|a, b| a.binding.is_some() && a.binding == b.binding) {
            for (position, &resource) in same_binding.iter().enumerate() {
                let twin = same_binding[..position].iter().find(|earlier| earlier.shares_memory_with(resource));
                let first = twin.and_then(|twin| parameters.iter().position(|it| it.is_declared_by(twin.global)));
                add(&mut parameters, first, module, resource, options)?;
            }
        }
        check_names(&parameters, options)?;
        let group = reflection.workgroup.expect("a compute shader");
        Ok(Signature { parameters, group, sees_groups: range::sees_groups(module, reflection) })
    }

    /// The parameter that an argument of the lowered kernel is, or describes.
    pub fn index_of(&self, resource: &kernel::Resource) -> Option<usize> {
        let is_it = |parameter: &Parameter| {
            parameter.is_declared_by(resource.declaration)
                && parameter.element.unwrap_or(0) == resource.element.unwrap_or(0)
        };
        self.parameters.iter().position(is_it)
    }

    pub fn group_size(&self) -> [usize; 3] {
        self.group.size.map(|size| size as usize)
    }

    pub fn invocations(&self) -> usize {
        self.group_size().iter().product()
    }
}

/// Adds a parameter for each element, or joins it to that of its twin, whose parameters start at `twin`.
fn add(
    parameters: &mut Vec<Parameter>,
    twin: Option<usize>,
    module: &Module,
    resource: &Resource,
    options: &BuildOptions,
) -> Result<()> {
    let name = resource.display_name();
    let count = match resource.descriptors() {
        Some(ArrayLength::Fixed(count)) => Some(count),
        Some(ArrayLength::Runtime) => {
            let reason = format!("`{name}` needs a size, since each of its elements is an argument");
            return Err(Error::new(CL_BUILD_PROGRAM_FAILURE, reason));
        }
        None => None,
    };
    let whole = Parameter {
        name: name.to_owned(),
        element: None,
        type_name: type_name(module, resource),
        kind: kind(module, resource, options)?,
        qualifiers: Qualifiers { readonly: is_read_only(resource), ..resource.qualifiers },
        usage: resource.usage,
        declarations: vec![resource.global],
    };
    for element in 0..count.unwrap_or(1) {
        let parameter = Parameter { element: count.map(|_| element), ..whole.clone() };
        match twin.and_then(|first| parameters.get_mut(first + element as usize)) {
            Some(twin) => twin.join(parameter),
            None => parameters.push(parameter),
        }
        let fits = parameters.len() <= MOST_PARAMETERS;
        ensure!(fits, CL_BUILD_PROGRAM_FAILURE, "with `{name}` the kernel has more than {MOST_PARAMETERS} arguments");
    }
    Ok(())
}

fn kind(module: &Module, resource: &Resource, options: &BuildOptions) -> Result<Kind> {
    let (name, bytes) = (resource.display_name(), resource.least_bytes().unwrap_or(0) as usize);
    Ok(match &resource.kind {
        &ResourceKind::Image { image: ty, .. } => {
            let samples = last_named(&options.samples, name).or((!ty.shape.multisampled).then_some(1));
            let reason =
                || format!("OpenCL's images have no samples, so `{name}` needs the option `--samples {name}=N`");
            let samples = samples.ok_or_else(|| Error::new(CL_BUILD_PROGRAM_FAILURE, reason()))?;
            Kind::Image { ty, samples, sampler: last_named(&options.samplers, name) }
        }
        ResourceKind::Sampler { .. } => Kind::Sampler,
        ResourceKind::Uniform { ty: Type::Opaque { .. }, .. } => {
            let reason = format!("`{name}` holds images or samplers: declare them one by one");
            return Err(Error::new(CL_BUILD_PROGRAM_FAILURE, reason));
        }
        ResourceKind::PushConstants { .. } | ResourceKind::Uniform { .. } => {
            let natural = Layout { packing: Packing::Std430, row_major: false };
            let alignment = layout::footprint(&module.types, module[resource.global].ty, natural).alignment;
            Kind::Value { bytes, padded_bytes: bytes.next_multiple_of(alignment as usize) }
        }
        _ => {
            let last = resource.block().and_then(|block| block.members.last());
            let is_open = last.is_some_and(|last| matches!(last.ty, Type::Array { length: ArrayLength::Runtime, .. }));
            Kind::Buffer { least_bytes: bytes, is_open }
        }
    })
}

fn is_read_only(resource: &Resource) -> bool {
    let is_texture = resource.image().is_some_and(|image| image.class != ImageClass::Storage);
    resource.qualifiers.readonly || is_texture || matches!(resource.kind, ResourceKind::UniformBuffer { .. })
}

fn last_named<T: Copy>(settings: &[(String, T)], name: &str) -> Option<T> {
    settings.iter().rfind(|(named, _)| named == name).map(|&(_, value)| value)
}

/// OpenCL's name for what the host passes, since hosts tell the kinds of argument by it.
fn type_name(module: &Module, resource: &Resource) -> String {
    match &resource.kind {
        ResourceKind::Image { image, .. } => texelc::opencl::image_type(image.shape).into(),
        ResourceKind::Sampler { .. } => "sampler_t".into(),
        ResourceKind::UniformBuffer { block } | ResourceKind::StorageBuffer { block } => format!("{}*", block.name),
        ResourceKind::PushConstants { block } => block.name.clone(),
        ResourceKind::AtomicCounter { .. } => "uint*".into(),
        ResourceKind::Uniform { .. } => module.types.display(module[resource.global].ty).to_string(),
    }
}

/// Refuses an option for an image that the shader does not have.
fn check_names(parameters: &[Parameter], options: &BuildOptions) -> Result<()> {
    let has = |name: &str, test: fn(ImageType) -> bool| {
        parameters.iter().any(|it| it.name == name && matches!(it.kind, Kind::Image { ty, .. } if test(ty)))
    };
    for (name, _) in &options.samplers {
        let is_sampled = has(name, |ty| matches!(ty.class, ImageClass::Combined | ImageClass::Shadow));
        ensure!(is_sampled, CL_INVALID_BUILD_OPTIONS, "`{name}` is no texture with a sampler of its own");
    }
    for (name, _) in &options.samples {
        ensure!(has(name, |ty| ty.shape.multisampled), CL_INVALID_BUILD_OPTIONS, "`{name}` is no multisample image");
    }
    Ok(())
}

impl Parameter {
    fn is_declared_by(&self, global: Global) -> bool {
        self.declarations.contains(&global)
    }

    /// Makes this stand for another declaration of the same memory too.
    fn join(&mut self, twin: Parameter) {
        if let (Kind::Buffer { least_bytes, is_open }, Kind::Buffer { least_bytes: bytes, is_open: open }) =
            (&mut self.kind, twin.kind)
        {
            (*least_bytes, *is_open) = (bytes.max(*least_bytes), *is_open || open);
        }
        self.qualifiers.readonly &= twin.qualifiers.readonly;
        self.usage.used |= twin.usage.used;
        self.usage.written |= twin.usage.written;
        self.declarations.extend(twin.declarations);
    }

    /// With its index, if it is an element.
    pub fn full_name(&self) -> String {
        self.element.map_or_else(|| self.name.clone(), |element| format!("{}[{element}]", self.name))
    }

    pub fn address_qualifier(&self) -> cl_kernel_arg_address_qualifier {
        match self.kind {
            Kind::Buffer { .. } | Kind::Image { .. } => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            Kind::Sampler | Kind::Value { .. } => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }
    }

    pub fn access_qualifier(&self) -> cl_kernel_arg_access_qualifier {
        match self.kind {
            Kind::Image { .. } if self.qualifiers.readonly => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            Kind::Image { .. } if self.qualifiers.writeonly => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            Kind::Image { .. } => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }
    }

    pub fn type_qualifier(&self) -> cl_kernel_arg_type_qualifier {
        let Qualifiers { readonly, restrict, volatile, .. } = self.qualifiers;
        let bits = [
            (readonly, CL_KERNEL_ARG_TYPE_CONST),
            (restrict, CL_KERNEL_ARG_TYPE_RESTRICT),
            (volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
        ];
        let is_pointer = matches!(self.kind, Kind::Buffer { .. });
        bits.into_iter().filter(|&(is_set, _)| is_set && is_pointer).map(|(_, bit)| bit).sum()
    }
}
