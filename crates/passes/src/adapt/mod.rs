//! Adapts a shader to what naga can read from SPIR-V, and write as WGSL, MSL or HLSL with the same meaning.
//!
//! [`resources`] settles what the host binds, and [`code`] all the rest. Reflection reads the module between the two.
//!
//! naga has a few things that its reader cannot take from SPIR-V. For each, the code holds a *mark*: something that
//! the reader takes, that no shader can hold, and that `texelc-naga` replaces in naga's module.

mod arithmetic;
mod atomics;
mod barriers;
mod bindings;
mod blocks;
mod constants;
mod flow;
mod globals;
mod images;
mod layout;
mod names;
mod report;
mod samplers;
mod stage;
mod subgroups;
mod support;
mod uniformity;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub use atomics::IMAGE_ATOMICS;
use report::Report;
use texelc_ir::{Binding, Global, Module, Space};
use texelc_source::Diagnostic;
pub use uniformity::VOTE;

use crate::lower::usage::may_load_after_aliased_store;
use crate::remove_dead_code;

/// What naga is to make of the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// naga's own IR, which wgpu takes as it is.
    Wgpu,
    /// WebGPU's shading language, for browsers and for wgpu.
    Wgsl,
    /// Metal's.
    Msl,
    /// Direct3D's.
    Hlsl,
}

impl Target {
    /// Whether WebGPU's rules apply.
    fn is_webgpu(self) -> bool {
        matches!(self, Target::Wgpu | Target::Wgsl)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Target::Wgpu => "a module for wgpu",
            Target::Wgsl => "WGSL",
            Target::Msl => "MSL",
            Target::Hlsl => "HLSL",
        })
    }
}

/// Why the host must bind something that the shader does not declare there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Added {
    /// The sampler of this combined image.
    Sampler(Global),
    /// This element of this array of descriptors.
    Element(Global, u32),
    /// This texture or sampler once more, for the uses that do not compare depths.
    Uncompared(Global),
    /// It is declared, but at this binding, which another resource has too.
    Moved(Binding),
    /// The push constants, as a uniform block.
    PushConstants,
    /// OpenGL's uniforms outside blocks, as one block.
    Uniforms,
    /// A block that holds `gl_NumWorkGroups`.
    GroupCount,
}

/// How the resources of an adapted module differ from those that were declared.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// The resources that are new, or at a new binding.
    pub added: BTreeMap<Global, Added>,
    /// The declarations that added resources stand for.
    pub replaced: BTreeSet<Global>,
    /// The textures that are compared, and so must hold depths.
    pub depth: BTreeSet<Global>,
    /// The resources that the output declares.
    pub used: BTreeSet<Global>,
    /// For MSL: the index of each of those among the buffers, the textures or the samplers.
    pub slots: BTreeMap<Global, u8>,
    /// Whether a `shared` variable asked to start at zero, which naga does for all of them or none.
    pub clears_shared: bool,
    /// Whether an invocation may load a texel after it has stored one. In MSL that takes a fence.
    pub rereads_images: bool,
}

/// Makes every resource of a specialised module one that `target` has, at a binding of its own.
///
/// Afterwards `diagnostics` has an error for each thing that `main` reaches and that cannot be translated.
pub fn resources(module: &mut Module, target: Target, diagnostics: &mut Vec<Diagnostic>) -> Resources {
    let (mut report, mut resources) = (Report::new(target, diagnostics), Resources::default());
    constants::freeze(module, &mut report);
    remove_dead_code(module);
    support::check(module, &mut report);
    if report.has_errors() {
        return resources;
    }
    support::drop_omitted(module);
    bindings::split_arrays(module, &mut resources, &mut report);
    blocks::gather(module, &mut resources, &mut report);
    samplers::split(module, &mut resources);
    images::unfold_cubes(module);
    remove_dead_code(module);
    globals::narrow_access(module, &mut report);
    for shared in module.globals.values_mut().filter(|data| data.space == Space::Workgroup) {
        resources.clears_shared |= shared.initializer.take().is_some();
    }
    resources.rereads_images = may_load_after_aliased_store(module);
    bindings::assign(module, &mut resources, &mut report);
    resources
}

/// Rewrites the code of a module whose [`resources`] have been adapted without an error.
///
/// The result is only good for naga, since it holds marks.
pub fn code(module: &mut Module, target: Target, diagnostics: &mut Vec<Diagnostic>) {
    let mut report = Report::new(target, diagnostics);
    constants::compute_derived(module);
    subgroups::expand(module);
    stage::flatten(module, &mut report);
    barriers::merge(module, &mut report);
    uniformity::reach_barriers(module, target);
    images::restate_formats(module, target);
    images::rewrite(module);
    flow::replace_demotion(module);
    layout::restate(module, &mut report);
    atomics::rewrite(module);
    arithmetic::rewrite(module);
    if target == Target::Hlsl {
        arithmetic::clamp_unpacked(module);
        arithmetic::split_choices(module);
    }
    constants::compute_non_finite(module);
    flow::remove_phis(module, &mut report);
    remove_dead_code(module);
    images::declare_coordinate_type(module);
    globals::hide_unused(module, target);
    if target == Target::Wgsl {
        uniformity::pass_group_inputs(module);
    }
    names::avoid_clashes(module);
    module.modes.vulkan_memory_model = false;
    module.modes.depth = None;
    // naga's reader refuses a size that can be set, so that is restored in its module.
    module.modes.workgroup_size = module.modes.workgroup_size.map(|size| size.map(|it| module.default_of(it)));
}

fn is_resource(space: Space) -> bool {
    matches!(space, Space::Uniform | Space::Storage | Space::PushConstant | Space::Handle | Space::AtomicCounter)
}
