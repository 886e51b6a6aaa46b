//! Turns arrays of arrays of descriptors into plain arrays, which is how a host binds them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use texelc_ir::{
    Builder, Global, Length, Math, Module, Op, Replacements, Scalar, Space, Type, TypeKind, Value, Values, rewrite,
};

/// The lengths of an array's dimensions, outermost first.
type Lengths = SmallVec<[Length; 4]>;

pub(super) fn flatten_descriptor_arrays(module: &mut Module) {
    let nested: Vec<Global> = module.globals.keys().filter(|&global| is_nested(module, global)).collect();
    if nested.is_empty() {
        return;
    }
    let shapes: FxHashMap<Value, Lengths> =
        nested.into_iter().map(|global| (module[global].pointer, flatten_type(module, global))).collect();
    let mut replacements = Replacements::default();
    for function in module.reachable_functions() {
        rewrite(module, module[function].body, &mut replacements, &mut |builder, value| {
            let Op::Access { .. } = builder.module[value].op else { return None };
            flatten_access(builder, value, shapes.get(&builder.module.operands(value)[0])?)
        });
    }
}

fn is_nested(module: &Module, global: Global) -> bool {
    let (types, data) = (&module.types, &module[global]);
    types.as_array(data.ty).is_some_and(|(element, _)| types.as_array(element).is_some())
        && (matches!(data.space, Space::Uniform | Space::Storage | Space::AtomicCounter)
            || matches!(types.kind(types.innermost(data.ty)), TypeKind::Image(_) | TypeKind::Sampler { .. }))
}

/// Gives `global` one dimension, and returns those that it had.
fn flatten_type(module: &mut Module, global: Global) -> Lengths {
    let (mut element, mut lengths) = (module[global].ty, Lengths::new());
    while let Some((inner, length)) = module.types.as_array(element) {
        lengths.push(length);
        element = inner;
    }
    let total = lengths.iter().fold(Length::Fixed(1), |total, &length| multiply(module, total, length));
    let (ty, pointer) = (module.types.array(element, total), module[global].pointer);
    module[global].ty = ty;
    module[pointer].ty = module.types.pointer(ty, module[global].space);
    lengths
}

fn multiply(module: &mut Module, left: Length, right: Length) -> Length {
    let (Some(left_count), Some(right_count)) = (left.count(), right.count()) else { return Length::Runtime };
    let default = left_count.saturating_mul(right_count);
    if let (Length::Fixed(_), Length::Fixed(_)) = (left, right) {
        return Length::Fixed(default);
    }
    let mut builder = Builder::new(module, module.specialized);
    let factors = [left, right].map(|length| length_value(&mut builder, length));
    Length::Specialized { value: builder.math(Math::Mul, &factors), default }
}

fn length_value(builder: &mut Builder, length: Length) -> Value {
    match length {
        Length::Fixed(count) => builder.constant(Type::U32, count),
        Length::Specialized { value, .. } => builder.convert(value, Scalar::U32),
        Length::Runtime => unreachable!("only the outermost dimension can be sized at run time"),
    }
}

fn flatten_access(builder: &mut Builder, access: Value, lengths: &Lengths) -> Option<Value> {
    let mut operands = Values::from_slice(builder.module.operands(access));
    if operands.len() <= lengths.len() {
        // A pointer to an inner array could only be an argument, and no call takes one any more.
        return Some(access);
    }
    let mut flat = builder.convert(operands[1], Scalar::U32);
    for (index, &length) in operands.drain(2..=lengths.len()).zip(&lengths[1..]) {
        let (index, length) = (builder.convert(index, Scalar::U32), length_value(builder, length));
        let row = builder.math(Math::Mul, &[flat, length]);
        flat = builder.math(Math::Add, &[row, index]);
    }
    operands[1] = flat;
    builder.module.set_operands(access, &operands);
    None
}
