//! Gives every resource a binding of its own.
//!
//! The stages of a pipeline are compiled apart, so an added binding must keep clear of those of a stage that is not
//! seen here. That is why each is far from the numbers that shaders use, and not simply the lowest that is free.

use std::collections::{BTreeMap, BTreeSet};

use texelc_ir::{Binding, Global, ImageClass, Module, Op, Space, Stage, TypeKind};
use texelc_source::limits::{KERNEL_INDEXED_RESOURCES, MSL_BUFFERS, MSL_SAMPLERS, MSL_TEXTURES};
use texelc_source::{Code, Diagnostic};

use super::globals::first_uses;
use super::{Added, Report, Resources, Target, is_resource};
use crate::lower::descriptors::{self, array_of, name_of};
use crate::remove_dead_code;

/// How far after its texture a sampler is bound.
const SAMPLER_DISTANCE: u32 = 100;
const FIRST_BLOCK: u32 = 200;
/// Where elements, copies and what was moved go.
const FIRST_SPARE: u32 = 300;

/// Makes each element of an array of descriptors a resource, since WebGPU has no such arrays.
pub fn split_arrays(module: &mut Module, resources: &mut Resources, report: &mut Report) {
    module.walk_all(|instruction| {
        if let (Op::Access { .. }, &[root, index, ..]) = (module[instruction].op, module.operands(instruction))
            && let Some(array) = array_of(module, root)
            && !module.is_constant(index)
            && module.types.part_count(module[array].ty).is_none_or(|count| count > KERNEL_INDEXED_RESOURCES)
        {
            let help = format!("give `{}` a length of at most {KERNEL_INDEXED_RESOURCES}", module[array].name);
            report.refuse(module[instruction].span, "choosing at run time among so many descriptors", &help);
        }
    });
    let declared = module.globals.len();
    let Ok(elements) = descriptors::split_arrays(module, &Default::default()) else { return };
    for global in module.globals.keys().skip(declared) {
        let origin = elements.resource(module, global);
        resources.added.extend(origin.element.map(|index| (global, Added::Element(origin.declaration, index))));
        resources.replaced.insert(origin.declaration);
    }
    remove_dead_code(module);
}

/// Notes which resources are in use, and finds a free binding for each that has none or must move.
pub fn assign(module: &mut Module, resources: &mut Resources, report: &mut Report) {
    resources.used = first_uses(module).into_keys().filter(|&global| is_resource(module[global].space)).collect();
    let mut taken: BTreeSet<Binding> = module.globals.values().filter_map(|data| data.binding).collect();
    move_clashing(module, resources, report);

    let mut take = |mut binding: Binding| {
        while !taken.insert(binding) {
            binding.binding += 1;
        }
        binding
    };
    // What a resource was added for comes before it.
    for (&global, &added) in &resources.added {
        let spare = |origin: Global| Binding { binding: FIRST_SPARE, ..binding_of(module, origin) };
        let block = |index| Binding { set: 0, binding: FIRST_BLOCK + index };
        let wanted = match added {
            _ if module[global].binding.is_some() => continue,
            Added::Element(origin, _) | Added::Uncompared(origin) => spare(origin),
            Added::Moved(declared) => Binding { binding: FIRST_SPARE, ..declared },
            Added::Sampler(texture) => {
                let Binding { set, binding } = binding_of(module, texture);
                Binding { set, binding: binding + SAMPLER_DISTANCE }
            }
            Added::PushConstants => block(0),
            Added::Uniforms => block(if module.stage == Stage::Fragment { 2 } else { 1 }),
            Added::GroupCount => block(3),
        };
        module[global].binding = Some(take(wanted));
    }
    if report.target == Target::Msl {
        assign_slots(module, resources, report);
    }
}

fn binding_of(module: &Module, global: Global) -> Binding {
    module[global].binding.unwrap_or(Binding { set: 0, binding: 0 })
}

/// Finds the resources that keep their bindings, and moves those that come second at one.
///
/// OpenGL numbers each kind of resource apart, and Vulkan lets a texture share its binding with a sampler. Two of one
/// kind are views of the same memory, which deserves a warning.
fn move_clashing(module: &mut Module, resources: &mut Resources, report: &mut Report) {
    let mut holders: BTreeMap<Binding, Global> = BTreeMap::new();
    for &global in &resources.used {
        let declaration = match resources.added.get(&global) {
            Some(&Added::Element(array, 0)) => array,
            _ => global,
        };
        let Some(binding) = module[declaration].binding else { continue };
        let holder = *holders.entry(binding).or_insert(global);
        module[global].binding = (holder == global).then_some(binding);
        if holder == global {
            continue;
        }
        resources.added.entry(global).or_insert(Added::Moved(binding));
        if kind(module, holder) == kind(module, global) {
            let (name, other) = (name_of(module, global), name_of(module, holder));
            let message = format!("`{name}` moves to a binding of its own, since `{other}` has the same");
            let warning = Diagnostic::warning(Code::Target, module[global].span, message);
            report.add(warning.with_help("reflection says where to. WebGPU binds memory twice only for reading"));
        }
    }
}

fn kind(module: &Module, global: Global) -> (Space, Option<ImageClass>) {
    (module[global].space, module.types.as_image(module[global].ty).map(|image| image.class))
}

/// Metal has no sets: buffers, textures and samplers each count from zero.
fn assign_slots(module: &Module, resources: &mut Resources, report: &mut Report) {
    let mut tables = [("buffers", 0..MSL_BUFFERS), ("textures", 0..MSL_TEXTURES), ("samplers", 0..MSL_SAMPLERS)];
    let mut ordered: Vec<Global> = resources.used.iter().copied().collect();
    ordered.sort_by_key(|&global| module[global].binding);
    for global in ordered {
        let (name, free) = match (module[global].space, module.types.kind(module[global].ty)) {
            (Space::Handle, TypeKind::Sampler { .. }) => &mut tables[2],
            (Space::Handle, _) => &mut tables[1],
            _ => &mut tables[0],
        };
        match free.next() {
            Some(slot) => _ = resources.slots.insert(global, slot),
            None => {
                let message = format!("a shader in MSL can have at most {} {name}", free.end);
                report.add(Diagnostic::error(Code::Limit, module[global].span, message));
            }
        }
    }
}
