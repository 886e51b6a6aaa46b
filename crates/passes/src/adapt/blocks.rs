//! Puts into uniform blocks what the target has no other way to pass.

use std::collections::BTreeMap;

use texelc_ir::layout::{self, Layout, Packing};
use texelc_ir::{BlockInfo, BuiltIn, Global, Interface, Member, Module, Space, Span, StructData, Type, TypeKind};

use super::globals::{find_builtin, first_uses, redirect, retype};
use super::{Added, Report, Resources, Target};

/// Does so for push constants, for uniforms outside blocks and, in HLSL, for `gl_NumWorkGroups`.
pub fn gather(module: &mut Module, resources: &mut Resources, report: &mut Report) {
    let (used, mut homes) = (first_uses(module), BTreeMap::new());
    for &global in used.keys() {
        if module[global].space == Space::PushConstant {
            retype(module, global, module[global].ty, Space::Uniform);
            resources.added.insert(global, Added::PushConstants);
            homes.insert(global, (global, None));
        }
    }

    let is_loose = |&it: &Global| module[it].space == Space::Handle && !module.types.is_opaque(module[it].ty);
    let loose: Vec<Global> = used.keys().copied().filter(is_loose).collect();
    for data in loose.iter().map(|&global| &module[global]).filter(|data| data.initializer.is_some()) {
        report.omit(data.span, &format!("the first value of `{}`", data.name), "the host must set it");
    }
    // HLSL has no built-in variable for it.
    let count = find_builtin(module, BuiltIn::NumWorkgroups)
        .filter(|count| report.target == Target::Hlsl && used.contains_key(count));

    let new_blocks = [("Uniforms", Added::Uniforms, &*loose), ("Groups", Added::GroupCount, count.as_slice())];
    for (name, added, parts) in new_blocks.into_iter().filter(|(.., parts)| !parts.is_empty()) {
        let block = add_block(module, name, parts);
        resources.added.insert(block, added);
        resources.replaced.extend(parts);
        homes.extend((0..).zip(parts).map(|(member, &part)| (part, (block, Some(member)))));
    }
    redirect(module, &homes);
    if let Some(count) = count {
        (module[count].space, module[count].interface) = (Space::Private, Interface::default());
    }
}

/// A uniform block with a member like each of `parts`.
fn add_block(module: &mut Module, name: &str, parts: &[Global]) -> Global {
    let members = parts.iter().map(|&part| Member::new(module[part].name.clone(), module[part].ty, Span::NONE));
    let (members, span) = (members.collect(), module[parts[0]].span);
    let ty = block_type(module, StructData { name: name.into(), members, block: None, span }, Packing::Std140);
    module.add_global("".into(), ty, Space::Uniform, span)
}

/// The type of a block whose members follow each other as `packing` has it.
pub fn block_type(module: &mut Module, data: StructData, packing: Packing) -> Type {
    let layout = Layout { packing, row_major: false };
    let block = Some(BlockInfo { layout: Some(layout), reference_alignment: 0 });
    let handle = module.types.structs.push(StructData { block, ..data });
    let offsets: Vec<u32> = layout::members(&module.types, handle, layout).map(|member| member.offset).collect();
    for (member, offset) in module.types[handle].members.iter_mut().zip(offsets) {
        member.placement = Some((offset, layout));
    }
    module.types.intern(TypeKind::Struct(handle))
}
