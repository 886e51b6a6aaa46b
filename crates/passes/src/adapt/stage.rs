//! Inputs and outputs as WGSL has them: one scalar or vector at each location.
//!
//! Any other becomes a private variable, which a new `main` copies from or to the locations that it covers.

use std::collections::{BTreeMap, BTreeSet};

use texelc_ir::{
    Builder, BuiltIn, Global, Interface, Interpolation, Module, Op, Sampling, Scalar, Space, Span, Stage, Type, Value,
    Values,
};
use texelc_source::limits::TRANSLATED_LOCATIONS;

use super::flow::prepend;
use super::globals::{builtin, find_builtin, first_uses, make_private, redirect};
use super::{Report, Target};
use crate::lower::usage;
use crate::structure::add_function;

/// A scalar or vector in an input or output, and where it goes.
struct Part {
    global: Global,
    /// The indices that lead from the variable to it.
    path: Vec<u32>,
    name: String,
    ty: Type,
    interface: Interface,
}

/// The parts at one location, or in one built-in variable.
type Parts = Vec<Part>;

pub fn flatten(module: &mut Module, report: &mut Report) {
    if module.stage == Stage::Compute {
        return;
    }
    check_early_tests(module, report);
    let mut moved: BTreeSet<Global> = adapt_builtins(module, report).into_iter().collect();
    let mut places = locations(module, report);
    let is_whole = |parts: &Parts| matches!(&parts[..], [only] if only.path.is_empty() && first_component(only) == 0);
    for whole in places.extract_if(.., |parts| is_whole(parts)) {
        module[whole[0].global].interface = whole[0].interface;
    }
    places.extend(sample_masks(module));

    let places: Vec<(Global, Parts)> = places.into_iter().map(|parts| (declare(module, &parts), parts)).collect();
    moved.extend(places.iter().flat_map(|(_, parts)| parts).map(|part| part.global));
    moved.iter().for_each(|&global| make_private(module, global));
    redirect(module, &moved.into_iter().map(|global| (global, (global, None))).collect());
    if !places.is_empty() {
        wrap_main(module, &places);
    }
}

/// A sample mask is an array of `int`s in GLSL, and one `uint` in naga.
fn sample_masks(module: &Module) -> Vec<Parts> {
    let is_mask = |&global: &Global| module[global].interface.builtin == Some(BuiltIn::SampleMask);
    let first_word = |global: Global| {
        let (name, interface) = (module[global].name.to_string(), module[global].interface);
        vec![Part { global, path: vec![0], name, ty: Type::U32, interface }]
    };
    first_uses(module).into_keys().filter(is_mask).map(first_word).collect()
}

/// WGSL cannot ask for the tests to come first, which only shows in a shader that has effects on them or on memory.
fn check_early_tests(module: &mut Module, report: &mut Report) {
    let mut shows = usage::collect(module).iter().any(|(&global, it)| {
        let data = &module[global];
        it.usage.writes && (super::is_resource(data.space) || data.interface.builtin.is_some())
    });
    module.walk_all(|instruction| shows |= matches!(module[instruction].op, Op::Discard | Op::Demote));
    module.modes.early_fragment_tests &= shows;
    if module.modes.early_fragment_tests && report.target == Target::Wgsl {
        let what = "`early_fragment_tests` in a shader that discards, or writes to memory, depth or coverage";
        report.refuse(module[module.entry].span, what, "draw the depths in an earlier pass, and test against them");
    }
}

/// Gives a vertex shader the built-in variables that naga expects of one.
///
/// Gives back `gl_PointSize` if it must become a variable like any other.
fn adapt_builtins(module: &mut Module, report: &mut Report) -> Option<Global> {
    if module.stage != Stage::Vertex {
        return None;
    }
    for data in module.globals.values_mut() {
        let members = module.types.as_struct(module.types.innermost(data.ty)).map_or(&[][..], |block| &block.members);
        let mut feedback =
            members.iter().map(|member| member.interface.feedback).chain([data.interface.feedback.take()]);
        if feedback.any(|feedback| feedback.is_some_and(|it| it.offset.is_some())) {
            report.refuse(data.span, "transform feedback", "write to a storage block in a compute shader");
        }
        data.interface.builtin = match data.interface.builtin {
            Some(BuiltIn::VertexId) => Some(BuiltIn::VertexIndex),
            Some(BuiltIn::InstanceId) => Some(BuiltIn::InstanceIndex),
            other => other,
        };
    }
    let position = builtin(module, BuiltIn::Position, "gl_Position", Type::vector(Scalar::F32, 4), Space::Output);
    if module.root_global(position).is_some_and(|global| !first_uses(module).contains_key(&global)) {
        prepend(module, module.entry, |builder| {
            let nowhere = builder.constant(Type::vector(Scalar::F32, 4), 0);
            builder.store(position, nowhere);
        });
    }
    let size = find_builtin(module, BuiltIn::PointSize).filter(|_| report.target != Target::Msl)?;
    module.walk_all(|instruction| {
        if let (Op::Store(_), &[pointer, value]) = (module[instruction].op, module.operands(instruction))
            && pointer == module[size].pointer
            && module.number(value) != Some(1.0.into())
        {
            report.omit(module[instruction].span, "`gl_PointSize`", "a point covers one pixel: draw a quad for more");
        }
    });
    Some(size)
}

/// The parts of the shader's own inputs and outputs, by location.
fn locations(module: &Module, report: &mut Report) -> Vec<Parts> {
    let (used, mut parts) = (first_uses(module), Vec::new());
    for (global, data) in module.globals.iter().filter(|(_, data)| data.interface.builtin.is_none()) {
        let is_declared =
            used.contains_key(&global) || report.target == Target::Hlsl && module.stage == Stage::Fragment;
        if data.space == Space::Output || data.space == Space::Input && is_declared {
            let whole =
                Part { global, path: Vec::new(), name: data.name.to_string(), ty: data.ty, interface: data.interface };
            take_apart(module, whole, &mut 0, &mut parts);
        }
    }
    let is_blended = parts.iter().any(|part| part.interface.index == Some(1));
    let mut places: BTreeMap<_, Parts> = BTreeMap::new();
    for mut part in parts {
        let (data, scalar, interface) = (&module[part.global], part.ty.shape().scalar, &mut part.interface);
        check_part(data.span, scalar, interface, report);
        let is_output = data.space == Space::Output;
        interface.index = (is_blended && is_output).then(|| interface.index.unwrap_or(0));
        if !scalar.is_float() || interface.interpolation == Interpolation::Flat {
            (interface.interpolation, interface.sampling) = (Interpolation::Flat, Sampling::Center);
        }
        places.entry((is_output, interface.location, interface.index)).or_default().push(part);
    }
    places.into_values().collect()
}

fn check_part(span: Span, scalar: Scalar, interface: &Interface, report: &mut Report) {
    if !matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::I32 | Scalar::U32) {
        report.refuse(span, &format!("an input or output of `{}`", scalar.name()), "pass its bits as `uint`s");
    } else if interface.location >= Some(TRANSLATED_LOCATIONS) {
        report.refuse(span, &format!("a location beyond {}", TRANSLATED_LOCATIONS - 1), "use a lower one");
    }
}

/// `next` is the location of a part that names none.
fn take_apart(module: &Module, whole: Part, next: &mut u32, parts: &mut Vec<Part>) {
    let types = &module.types;
    *next = whole.interface.location.unwrap_or(*next);
    if whole.ty.is_scalar() || whole.ty.is_vector() {
        parts.push(Part { interface: Interface { location: Some(*next), ..whole.interface }, ..whole });
        *next += 1;
        return;
    }
    for index in (0..types.part_count(whole.ty).unwrap_or(0)).take_while(|&index| index <= TRANSLATED_LOCATIONS) {
        let (mut interface, mut suffix) = (Interface { location: None, ..whole.interface }, index.to_string());
        if let Some(data) = types.as_struct(whole.ty) {
            let member = &data.members[index as usize];
            suffix = member.name.to_string();
            interface = if data.block.is_some() { inherit(member.interface, interface) } else { interface };
        }
        let name = if whole.name.is_empty() { suffix } else { format!("{}_{suffix}", whole.name) };
        let (path, ty) = ([&whole.path[..], &[index]].concat(), types.part(whole.ty, index));
        take_apart(module, Part { global: whole.global, path, name, ty, interface }, next, parts);
        if *next > TRANSLATED_LOCATIONS {
            return;
        }
    }
}

fn inherit(member: Interface, block: Interface) -> Interface {
    Interface {
        interpolation: if member.interpolation == Interpolation::Smooth {
            block.interpolation
        } else {
            member.interpolation
        },
        sampling: if member.sampling == Sampling::Center { block.sampling } else { member.sampling },
        feedback: None,
        ..member
    }
}

fn first_component(part: &Part) -> u32 {
    part.interface.component.map_or(0, u32::from)
}

/// The input or output that holds all of `parts`.
fn declare(module: &mut Module, parts: &Parts) -> Global {
    let (first, size) = (&parts[0], parts.iter().map(|part| first_component(part) + part.ty.shape().rows).max());
    let (ty, origin) = (Type::vector(first.ty.shape().scalar, size.unwrap_or(1)), &module[first.global]);
    let global = module.add_global(first.name.as_str().into(), ty, origin.space, origin.span);
    module[global].interface = Interface { component: None, ..first.interface };
    global
}

/// Makes a `main` that unpacks the inputs among `places`, calls the shader's own, and packs the outputs.
fn wrap_main(module: &mut Module, places: &[(Global, Parts)]) {
    let (inner, span) = (module.entry, module[module.entry].span);
    module.entry = add_function(module, "main", &[], Type::VOID).0;
    let (entry, block) = (module.entry, module[module.entry].body);
    module[entry].span = span;
    let (inputs, outputs): (Vec<_>, Vec<_>) =
        places.iter().partition(|(place, _)| module[*place].space == Space::Input);
    let builder = &mut Builder { module, block, span };
    inputs.into_iter().for_each(|(input, parts)| unpack(builder, *input, parts));
    builder.effect(Op::Call(inner), &[]);
    outputs.into_iter().for_each(|(output, parts)| pack(builder, *output, parts));
    builder.effect(Op::Return, &[]);
}

fn unpack(builder: &mut Builder, input: Global, parts: &Parts) {
    let value = builder.load(builder.module[input].pointer);
    for part in parts {
        let picks: Vec<u8> = (0..part.ty.shape().rows).map(|at| (first_component(part) + at) as u8).collect();
        let (pointer, components) = (pointer_to(builder, part), builder.swizzle(value, &picks));
        let own = builder.bitcast(components, builder.module.pointer_type(pointer).pointee);
        builder.store(pointer, own);
    }
}

/// A component that no part covers is zero.
fn pack(builder: &mut Builder, output: Global, parts: &Parts) {
    let (ty, pointer) = (builder.module[output].ty, builder.module[output].pointer);
    let unset = builder.module.zero(ty);
    let mut components = builder.parts(unset);
    for part in parts {
        let source = pointer_to(builder, part);
        let own = builder.load(source);
        let value = builder.bitcast(own, part.ty.with_scalar(ty.shape().scalar));
        let (first, own_components) = (first_component(part) as usize, builder.parts(value));
        components[first..][..own_components.len()].copy_from_slice(&own_components);
    }
    let value = builder.construct(ty, &components);
    builder.store(pointer, value);
}

fn pointer_to(builder: &mut Builder, part: &Part) -> Value {
    let indices: Values = part.path.iter().map(|&index| builder.constant(Type::U32, index)).collect();
    builder.access(builder.module[part.global].pointer, &indices, false)
}
