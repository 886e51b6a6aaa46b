//! What several steps do to globals: finding, moving and hiding them, and saying how they are accessed.

use std::collections::BTreeMap;

use texelc_ir::{
    BuiltIn, Coherence, Global, ImageClass, Interface, Memory, Module, Op, Qualifiers, Scope, Space, Span, Stage, Type,
    TypeKind, Value, Values, rewrite_all,
};

use super::{Report, Target, is_resource};
use crate::lower::build::operands;
use crate::lower::usage::{self, Use};

/// The globals that the code mentions, and where it first does.
pub fn first_uses(module: &Module) -> BTreeMap<Global, Span> {
    let mut uses = BTreeMap::new();
    module.walk_all(|instruction| {
        for &operand in module.operands(instruction) {
            if let Op::Global(global) = module[operand].op {
                uses.entry(global).or_insert(module[instruction].span);
            }
        }
    });
    uses
}

pub fn find_builtin(module: &Module, builtin: BuiltIn) -> Option<Global> {
    module.globals.iter().find(|(_, data)| data.interface.builtin == Some(builtin)).map(|(global, _)| global)
}

/// The pointer to a built-in variable, which is declared if the shader has not used it.
pub fn builtin(module: &mut Module, builtin: BuiltIn, name: &str, ty: Type, space: Space) -> Value {
    let global = find_builtin(module, builtin).unwrap_or_else(|| module.add_global(name.into(), ty, space, Span::NONE));
    module[global].interface.builtin = Some(builtin);
    module[global].pointer
}

/// Changes a declaration. The pointers to its parts are stale until it is [`redirect`]ed to itself.
pub fn retype(module: &mut Module, global: Global, ty: Type, space: Space) {
    let pointer = module[global].pointer;
    (module[global].ty, module[global].space) = (ty, space);
    module[pointer].ty = module.types.pointer(ty, space);
}

/// [`retype`]s an input or an output as a variable like any other.
pub fn make_private(module: &mut Module, global: Global) {
    retype(module, global, module[global].ty, Space::Private);
    module[global].interface = Interface::default();
    if let TypeKind::Struct(handle) = module.types.kind(module.types.innermost(module[global].ty)) {
        module.types[handle].block = None;
    }
}

/// Makes the code use, in place of each of these globals, another one or a member of it.
pub fn redirect(module: &mut Module, homes: &BTreeMap<Global, (Global, Option<u32>)>) {
    if homes.is_empty() {
        return;
    }
    rewrite_all(module, |builder, instruction| {
        let operands = operands(builder, instruction);
        let Op::Global(global) = builder.module[*operands.first()?].op else { return None };
        let &(home, member) = homes.get(&global)?;
        let mut indices: Values = member.map(|member| builder.constant(Type::U32, member)).into_iter().collect();
        let root = builder.module[home].pointer;
        if let Op::Access { .. } = builder.module[instruction].op {
            indices.extend_from_slice(&operands[1..]);
            return Some(builder.access(root, &indices, false));
        }
        builder.module.operands_mut(instruction)[0] = builder.access(root, &indices, false);
        None
    });
}

/// Gives each storage block and image the qualifiers that the target has, and no more access than it allows.
pub fn narrow_access(module: &mut Module, report: &mut Report) {
    for (global, Use { usage, atomics }) in usage::collect(module) {
        let data = &module[global];
        let is_image = module.types.as_image(data.ty).is_some_and(|image| image.class == ImageClass::Storage);
        if !is_image && data.space != Space::Storage {
            continue;
        }
        let members = module.types.as_struct(data.ty).map_or(&[][..], |block| &block.members);
        let is_readonly = data.qualifiers.readonly || !is_image && members.iter().all(|it| it.qualifiers.readonly);
        let memory = members.iter().fold(data.qualifiers.memory, |all, member| all.union(member.qualifiers.memory));

        let changes = usage.writes || atomics;
        let is_vertex = module.stage == Stage::Vertex && report.target.is_webgpu();
        if changes && is_vertex {
            report.refuse(data.span, "a vertex shader that writes to memory", "do the writing in a compute shader");
        }
        let is_shared_widely = memory.volatile || memory.coherence > Coherence::Coherent(Scope::Workgroup);
        let stays_coherent = is_shared_widely && !is_image && !report.target.is_webgpu();
        if is_shared_widely && !stays_coherent && usage.reads && usage.writes && !atomics {
            let help = "only the invocations of one group see each other's writes, after `barrier()`";
            report.omit(data.span, "`coherent` or `volatile`", help);
        }
        // Few formats can be both read and written, so an image gets the access that the code makes.
        let only_reads = !changes && (is_readonly || is_vertex || is_image && usage.reads);
        // In HLSL only what can be written can be coherent.
        let readonly = only_reads && !stays_coherent;
        let qualifiers = Qualifiers {
            memory: if stays_coherent { COHERENT } else { Memory::PLAIN },
            readonly,
            writeonly: is_image && !readonly && !usage.reads,
            restrict: false,
        };
        if let TypeKind::Struct(handle) = module.types.kind(data.ty) {
            module.types[handle].members.iter_mut().for_each(|member| member.qualifiers = Qualifiers::default());
        }
        module[global].qualifiers = qualifiers;
    }
}

const COHERENT: Memory = Memory { coherence: Coherence::Coherent(Scope::QueueFamily), volatile: false };

/// Keeps what the code does not use out of the SPIR-V, which declares no unused private variable.
pub fn hide_unused(module: &mut Module, target: Target) {
    let used = first_uses(module);
    // Direct3D matches a fragment shader's inputs to the outputs before it by their order.
    let keeps_inputs = target == Target::Hlsl && module.stage == Stage::Fragment;
    for (global, data) in module.globals.iter_mut() {
        data.relaxed_precision = false;
        if !used.contains_key(&global) && (is_resource(data.space) || data.space == Space::Input && !keeps_inputs) {
            data.space = Space::Private;
        }
    }
}
