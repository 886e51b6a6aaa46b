//! Restates each block so that WGSL's own layout puts every byte where GLSL's does.
//!
//! naga writes no offsets or strides, and knows neither `std140` nor `row_major`. So a block gets a new type, with
//! padding and with arrays in place of odd matrices, and is accessed one scalar, vector or matrix at a time. That also
//! suits memory with atomics, which WGSL cannot copy whole.

mod form;
mod place;

use std::collections::BTreeMap;

use form::{Planner, Vectors};
use place::{Accessor, Place};
use texelc_ir::{Global, Module, Name, Op, Packing, Space, StructData, Type, TypeKind, rewrite_all};
use texelc_source::limits::TRANSLATED_PIECES;
use texelc_source::{Code, Diagnostic};

use super::blocks::block_type;
use super::globals::retype;
use super::{Report, Target};
use crate::lower::build::operands;
use crate::lower::descriptors::name_of;
use crate::lower::memory::{layout_of, least_size};
use crate::lower::usage;

pub fn restate(module: &mut Module, report: &mut Report) {
    let roots = plan(module, report);
    if roots.is_empty() {
        return;
    }
    rewrite_all(module, |builder, instruction| {
        let (data, mut operands) = (builder.module[instruction], operands(builder, instruction));
        let root = roots.get(&builder.module.root_global(*operands.first()?)?)?;
        if let Op::Access { .. } = data.op {
            return Some(instruction);
        }
        let indices = builder.module.root(operands[0]).1.to_vec();
        let place = indices.into_iter().fold(root.clone(), |outer, index| outer.part(builder, index));
        let mut accessor = Accessor::default();
        let result = match data.op {
            Op::Load(_) => accessor.load(builder, &place),
            Op::Store(_) => {
                accessor.store(builder, &place, operands[1]);
                instruction
            }
            _ => {
                operands[0] = place.pointer(builder);
                builder.push(data.op, data.ty, &operands)
            }
        };
        if accessor.is_exhausted() {
            let message = format!("copying this takes more than {TRANSLATED_PIECES} loads or stores");
            report.add(Diagnostic::error(Code::Limit, data.span, message));
        }
        Some(result)
    });
}

/// Gives new types to the blocks in use, and to the `shared` variables that cannot be accessed as they are.
fn plan(module: &mut Module, report: &mut Report) -> BTreeMap<Global, Place> {
    let (split, mut roots) = (atomics_in_vectors(module), BTreeMap::new());
    for (global, uses) in usage::collect(module) {
        let (ty, space) = (module[global].ty, module[global].space);
        let needs_form = match space {
            Space::Uniform | Space::Storage => true,
            // naga's HLSL sets part of a two-row matrix by writing all around it, which others may be writing too.
            Space::Workgroup => uses.atomics || report.target == Target::Hlsl && has_two_row_matrix(module, ty),
            _ => false,
        };
        if !needs_form {
            continue;
        }
        let layout = layout_of(module.pointer_type(module[global].pointer));
        let layout = if space == Space::Workgroup { form::NATURAL } else { layout };
        let attempts: &[Vectors] = match space {
            Space::Uniform => &[Vectors::Whole],
            _ if split.contains(&global) => &[Vectors::Split],
            _ => &[Vectors::Whole, Vectors::Split],
        };
        let form =
            attempts.iter().find_map(|&vectors| Planner::new(module, space, vectors, report.target).form(ty, layout));
        let pointer = module[global].pointer;
        let (stored, place) = match form {
            Some(form) => (form.ty, Place::stored(ty, pointer, form)),
            None if space == Space::Uniform && is_all_words(module, ty) => {
                (words_type(module, global), Place::words(ty, pointer, layout))
            }
            None => {
                let what = format!("the layout of `{}`", name_of(module, global));
                report.refuse(module[global].span, &what, "put its widest members first, or use `std140` or `std430`");
                continue;
            }
        };
        let stored = match module.types.as_struct(stored).filter(|_| space != Space::Workgroup) {
            Some(data) => block_type(module, data.clone(), Packing::Std430),
            None => stored,
        };
        module[global].name = instance_name(module, global);
        retype(module, global, stored, space);
        roots.insert(global, place);
    }
    roots
}

/// The globals in which a component of a vector has an atomic.
fn atomics_in_vectors(module: &Module) -> Vec<Global> {
    let mut globals = Vec::new();
    module.walk_all(|instruction| {
        if let (Op::Atomic(_), &[pointer, ..]) = (module[instruction].op, module.operands(instruction))
            && let (Some(global), [outer @ .., _]) = (module.root_global(pointer), module.root(pointer).1)
        {
            let part = |ty, &index| module.types.part(ty, module.integer(index).unwrap_or(0) as u32);
            if outer.iter().fold(module[global].ty, part).is_vector() && !globals.contains(&global) {
                globals.push(global);
            }
        }
    });
    globals
}

fn has_two_row_matrix(module: &Module, ty: Type) -> bool {
    module.types.contains(ty, &|kind| matches!(kind, TypeKind::Numeric(shape) if shape.is_matrix() && shape.rows == 2))
}

fn is_all_words(module: &Module, ty: Type) -> bool {
    !module.types.contains(ty, &|kind| matches!(kind, TypeKind::Numeric(shape) if shape.scalar.bits() != 32))
}

/// A struct of one array of `uvec4`s, which holds the bytes of a uniform block that no other type can.
fn words_type(module: &mut Module, global: Global) -> Type {
    let (name, span) = (module.types.display(module[global].ty).to_string().into(), module[global].span);
    let count = least_size(module, global).0.div_ceil(16);
    let members = vec![form::quads(&mut module.types, "words", count)];
    let handle = module.types.structs.push(StructData { name, members, block: None, span });
    module.types.intern(TypeKind::Struct(handle))
}

/// A block without an instance name is called as its type is, with a small first letter.
fn instance_name(module: &Module, global: Global) -> Name {
    let mut name = name_of(module, global).to_string();
    if let Some(first) = name.get_mut(..1).filter(|_| module[global].name.is_empty()) {
        first.make_ascii_lowercase();
    }
    name.into()
}
