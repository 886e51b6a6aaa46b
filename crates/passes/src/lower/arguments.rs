//! Turns the resources that a shader uses into a kernel's arguments, and chooses the form of each image.

use rustc_hash::FxHashMap;
use texelc_ir::kernel::{Argument, ArgumentKind, ImageForm, Kernel, Resource, Sampler};
use texelc_ir::{
    Coherence, Dimension, Encoding, Format, Global, ImageClass, ImageType, Module, Scalar, Space, Span, Type, expand,
};
use texelc_source::{Code, Diagnostic};

use super::build::add_memory;
use super::descriptors::{Elements, name_of};
use super::memory::{self, Buffer, Buffers};
use super::texels::Image;
use super::usage::{Use, Uses, may_load_after_aliased_store};
use super::{Bound, Images, Options};

/// What stands for each of the shader's globals in the kernel.
#[derive(Default)]
pub struct Resources {
    pub buffers: Buffers,
    pub images: FxHashMap<Global, Image>,
    /// The state of each `sampler` and combined image that the options describe.
    pub samplers: FxHashMap<Global, Sampler>,
}

pub fn plan(
    module: &mut Module,
    options: &Options,
    uses: &Uses,
    elements: &Elements,
    kernel: &mut Kernel,
) -> Result<Resources, Vec<Diagnostic>> {
    let mut resources = Resources::default();
    for global in module.globals.keys() {
        resources
            .samplers
            .extend(options.bound(&elements.resource(module, global)).sampler.map(|state| (global, state)));
    }
    let from_host = |global: &&Global| !matches!(module[**global].space, Space::Private | Space::Workgroup);
    let mut used: Vec<_> =
        uses.keys().filter(from_host).map(|&global| (global, elements.resource(module, global))).collect();
    used.sort_by_key(|(global, Resource { binding, declaration, element, .. })| {
        (module[*global].space == Space::PushConstant, binding.is_none(), *binding, *declaration, *element)
    });

    let aliasing_matters = may_load_after_aliased_store(module);
    let mut planner = Planner { module, options, kernel, aliasing_matters, hidden: Vec::new() };
    let mut errors = Vec::new();
    for (global, resource) in used {
        if let Some(ty) = planner.module.types.as_image(planner.module[global].ty) {
            match planner.image(global, ty, resource, uses[&global]) {
                Ok(image) => _ = resources.images.insert(global, image),
                Err(error) => errors.push(error),
            }
        } else {
            resources.buffers.insert(global, planner.buffer(global, resource, uses[&global]));
        }
    }
    planner.kernel.arguments.append(&mut planner.hidden);
    if errors.is_empty() { Ok(resources) } else { Err(errors) }
}

struct Planner<'a> {
    module: &'a mut Module,
    options: &'a Options,
    kernel: &'a mut Kernel,
    aliasing_matters: bool,
    hidden: Vec<Argument>,
}

impl Planner<'_> {
    fn buffer(&mut self, global: Global, resource: Resource, Use { usage, .. }: Use) -> Buffer {
        let (min_bytes, open_ended) = memory::least_size(self.module, global);
        let scalar = memory::common_scalar(&self.module.types, self.module[global].ty);
        let (space, bytes, kind) = match self.module[global].space {
            Space::PushConstant => {
                let bytes = min_bytes.next_multiple_of(8);
                (Space::PushConstant, Some(bytes), ArgumentKind::PushConstants { bytes })
            }
            Space::Uniform | Space::Handle => (Space::Uniform, None, ArgumentKind::Buffer { min_bytes, usage }),
            _ => (Space::Storage, None, ArgumentKind::Buffer { min_bytes, usage }),
        };
        let memory = self.memory_for(global, scalar, space, bytes);
        let size = open_ended.then(|| self.hide(global, &resource, "bytes", Type::U32, ArgumentKind::BufferSize));
        self.kernel.arguments.push(Argument { global: memory, resource: Some(resource), kind });
        Buffer { memory, size }
    }

    fn image(&mut self, global: Global, ty: ImageType, resource: Resource, used: Use) -> Result<Image, Diagnostic> {
        let bound = self.options.bound(&resource);
        let format = ty.format.or(bound.format);
        let mipmapped = bound.mipmapped && ty.class != ImageClass::Storage && ty.shape.has_levels();
        let form = if !mipmapped && self.may_be_native(global, ty, format, used, &resource, &bound) {
            ImageForm::Native(format)
        } else {
            ImageForm::Buffer(format.unwrap_or_else(|| default_format(ty.texel, used.atomics)))
        };
        if let Some(format) =
            format.filter(|format| format.texel() != ty.texel || used.atomics && !format.supports_atomics())
        {
            let purpose = if format.texel() == ty.texel { "atomics on " } else { "" };
            let message =
                format!("the format {} does not serve for {purpose}the {ty} `{}`", format.name(), resource.name);
            return Err(Diagnostic::error(Code::Target, self.module[global].span, message));
        }
        let data = match form {
            ImageForm::Buffer(format) => {
                self.memory_for(global, expand::packed_type(format).shape().scalar, Space::Storage, None)
            }
            ImageForm::Native(_) => {
                self.kernel.needs.read_write_images |= used.usage.reads && used.usage.writes;
                self.kernel.needs.image_writes_3d |= used.usage.writes && ty.shape.dimension == Dimension::D3;
                global
            }
        };
        // PoCL 3.1 aborts when it is asked for the width of a read-only `image1d_buffer_t`.
        let extent = (data != global || ty.shape.dimension == Dimension::Buffer)
            .then(|| self.hide(global, &resource, "extent", Type::vector(Scalar::U32, 4), ArgumentKind::ImageExtent));
        let kind = ArgumentKind::Image { form, shape: ty.shape, texel: ty.texel, usage: used.usage };
        self.kernel.arguments.push(Argument { global: data, resource: Some(resource), kind });
        Ok(Image { ty, form, data, extent, mipmapped })
    }

    fn may_be_native(
        &self,
        global: Global,
        ty: ImageType,
        format: Option<Format>,
        used: Use,
        resource: &Resource,
        bound: &Bound,
    ) -> bool {
        let (device, qualifiers) = (self.options.device.as_ref(), self.module[global].qualifiers);
        let both_ways = used.usage.reads && used.usage.writes;
        let writes_3d = used.usage.writes && ty.shape.dimension == Dimension::D3;
        let opencl_has_it = !used.atomics
            && !ty.shape.multisampled
            && ty.texel.bits() == 32
            && format.is_none_or(|format| format.info().opencl.is_some());
        let device_has_it = device.is_none_or(|device| {
            format.is_none_or(|format| device.native_formats.contains(&format))
                && (device.read_write_images || !both_ways)
                && (device.image_writes_3d || !writes_3d)
        });
        let sees_other_stores = qualifiers.memory.volatile
            || qualifiers.memory.coherence != Coherence::Private
            || (self.aliasing_matters && ty.class == ImageClass::Storage && !qualifiers.restrict);
        let right_everywhere = !both_ways
            && !sees_other_stores
            && resource.element.is_none()
            && (device.is_some() || (!writes_3d && format.is_none_or(is_native_everywhere)));
        let wanted = match self.options.images {
            Images::Auto => right_everywhere,
            Images::Native => true,
            Images::Buffer => false,
        };
        wanted && opencl_has_it && device_has_it && !bound.force_buffer
    }

    fn memory_for(&mut self, global: Global, scalar: Scalar, space: Space, bytes: Option<u32>) -> Global {
        let memory = add_memory(self.module, name_of(self.module, global), scalar, space, bytes);
        self.module[memory].qualifiers = self.module[global].qualifiers;
        self.module[memory].span = self.module[global].span;
        memory
    }

    /// Adds a hidden argument that describes a resource.
    fn hide(&mut self, described: Global, resource: &Resource, suffix: &str, ty: Type, kind: ArgumentKind) -> Global {
        let name = format!("{}_{suffix}", name_of(self.module, described));
        let global = self.module.add_global(name.into(), ty, Space::Handle, Span::NONE);
        self.hidden.push(Argument { global, resource: Some(resource.clone()), kind });
        global
    }
}

/// PoCL 3.1 lacks the two-channel formats and misreads `r16f`. NVIDIA lacks the signed normalised bytes.
fn is_native_everywhere(format: Format) -> bool {
    let info = format.info();
    format.channels() != 2 && format != Format::R16f && (info.encoding, info.bits[0]) != (Encoding::Snorm, 8)
}

/// The format that loses nothing, or the one that atomics need.
fn default_format(texel: Scalar, atomics: bool) -> Format {
    let fits = |format: &Format| format.texel() == texel && (format.supports_atomics() || !atomics);
    Format::ALL.iter().copied().filter(fits).max_by_key(|format| format.texel_bytes()).expect("a format for each texel")
}
