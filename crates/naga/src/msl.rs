//! Writes MSL.

use std::collections::HashSet;

use naga::back::msl::{self, BindSamplerTarget, BindTarget, EntryPointResources};
use naga::{
    AddressSpace, ArraySize, GlobalVariable, ImageClass, MemoryDecorations, Module, ResourceBinding, Scalar,
    StorageAccess, TypeInner,
};
use texelc_ir::{self as ir, Binding, BuiltIn, Space, TypeKind};
use texelc_passes::adapt::Resources;

use crate::{BufferSizes, Text, Validated};

pub fn write(Validated { module, info }: &Validated, shader: &ir::Module, resources: &Resources) -> Option<Text> {
    let bound = |(&global, &slot): (&ir::Global, &u8)| {
        let (data, Binding { set, binding }) = (&shader[global], shader[global].binding?);
        let mut target = BindTarget { mutable: !data.qualifiers.readonly, ..BindTarget::default() };
        match (data.space, shader.types.kind(data.ty)) {
            (Space::Handle, TypeKind::Sampler { .. }) => target.sampler = Some(BindSamplerTarget::Resource(slot)),
            (Space::Handle, _) => target.texture = Some(slot),
            _ => target.buffer = Some(slot),
        }
        Some((ResourceBinding { group: set, binding }, target))
    };
    let targets: msl::BindingMap = resources.slots.iter().filter_map(bound).collect();
    let slot = targets.values().filter(|target| target.buffer.is_some()).count() as u8;
    let entry = EntryPointResources { resources: targets, immediates_buffer: None, sizes_buffer: Some(slot) };
    let options = msl::Options {
        lang_version: least_version(module),
        per_entry_point_map: [(module.entry_points[0].name.clone(), entry)].into(),
        fake_missing_bindings: false,
        zero_initialize_workgroup_memory: resources.clears_shared,
        force_loop_bounding: false,
        ..msl::Options::default()
    };
    let has_point_size = shader.globals.values().any(|data| data.interface.builtin == Some(BuiltIn::PointSize));
    let pipeline = msl::PipelineOptions { allow_and_force_point_size: has_point_size, ..Default::default() };
    let (source, mut written) = msl::write_string(module, info, &options, &pipeline).ok()?;

    let open = module.global_variables.iter().filter(|(_, global)| is_runtime_sized(module, global));
    let buffers: Vec<Binding> = open
        .filter_map(|(_, global)| global.binding)
        .map(|it| Binding { set: it.group, binding: it.binding })
        .collect();
    let buffer_sizes = (!buffers.is_empty()).then_some(BufferSizes { slot, buffers });
    let source = if resources.rereads_images { fence_texture_writes(&source) } else { source };
    Some(Text {
        source: declare_shared_inside(&source)?,
        entry_point: written.entry_point_names.pop()?.ok()?,
        buffer_sizes,
    })
}

/// naga makes each `shared` variable a parameter of the kernel, whose length the host would have to set. This declares
/// them in its body. The entry point is the last function, and has a line for each parameter.
fn declare_shared_inside(source: &str) -> Option<String> {
    let Some(kernel) = source.rfind("kernel void ") else { return Some(source.to_owned()) };
    let (before, rest) = source.split_at(kernel + source[kernel..].find('\n')? + 1);
    let (params, body) = rest.split_once(") {\n")?;
    let params = params.lines().map(|line| line.trim_start_matches([',', ' ']));
    let (shared, kept): (Vec<&str>, Vec<&str>) = params.partition(|param| param.starts_with("threadgroup "));
    let kept: String =
        kept.iter().zip(0..).map(|(param, at)| format!("{} {param}\n", if at == 0 { ' ' } else { ',' })).collect();
    let shared: String = shared.iter().map(|param| format!("    {};\n", param.replace('&', ""))).collect();
    Some(format!("{before}{kept}) {{\n{shared}{body}"))
}

/// Metal lets a thread read back its own write to a texture only after a fence, which naga leaves out.
fn fence_texture_writes(source: &str) -> String {
    let name_of_param = |rest| str::split(rest, [',', ' ', '\n']).next();
    let readable: HashSet<&str> = source.split("access::read_write> ").skip(1).filter_map(name_of_param).collect();
    let with_fence = |line: &str| match line.split_once(".write(") {
        Some((texture, _)) if readable.contains(texture.trim_start()) => format!("{line}{texture}.fence();\n"),
        _ => line.to_owned(),
    };
    source.split_inclusive('\n').map(with_fence).collect()
}

fn is_runtime_sized(module: &Module, global: &GlobalVariable) -> bool {
    let TypeInner::Struct { members, .. } = &module.types[global.ty].inner else { return false };
    let last = members.last().map(|member| &module.types[member.ty].inner);
    matches!(global.space, AddressSpace::Storage { .. })
        && matches!(last, Some(TypeInner::Array { size: ArraySize::Dynamic, .. }))
}

/// The version of MSL that naga must be told of, so that it writes all that the module has.
fn least_version(module: &Module) -> (u8, u8) {
    let of_type = module.types.iter().map(|(_, ty)| match ty.inner {
        TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }
            if access.contains(StorageAccess::ATOMIC) =>
        {
            (3, 1)
        }
        TypeInner::Atomic(Scalar::F32) => (3, 0),
        _ => (2, 4),
    });
    let is_coherent =
        |(_, global): (_, &GlobalVariable)| global.memory_decorations.contains(MemoryDecorations::COHERENT);
    of_type.fold(if module.global_variables.iter().any(is_coherent) { (3, 2) } else { (2, 4) }, Ord::max)
}
