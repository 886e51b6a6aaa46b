//! The constants that naga has no form for: what is derived from specialization constants, infinities and NaNs.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use texelc_ir::{
    Builder, Function, Length, Module, Name, Op, Replacements, Scalar, Space, Subgroup, TextureAction, TextureOperands,
    Type, TypeKind, Value, Values, fold, rewrite, rewrite_all,
};
use texelc_source::{Code, Diagnostic};

use super::Report;
use super::flow::prepend;
use crate::edges::Edges;
use crate::lower::build::{Helpers, operands};

/// Fixes at their defaults the specialization constants that cannot be WGSL's `override`s, and all in other languages.
pub fn freeze(module: &mut Module, report: &mut Report) {
    let shaping = Edges::default().reach(must_be_known(module), |value| module.operands(value));
    for constant in std::mem::take(&mut module.spec_constants) {
        let (value, default) = (constant.value, module.default_of(constant.value));
        let obstacle = match module[value].ty.shape().scalar {
            _ if value == default => continue,
            _ if shaping.contains(value) => Some("it sizes an array or stands where only a constant can"),
            _ if constant.id > u16::MAX.into() => Some("its id is beyond 65535"),
            _ if !is_finite(module, default) => Some("its default is not finite"),
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F16 | Scalar::F32 => None,
            _ => Some("an `override` cannot have its type"),
        };
        if report.target.is_webgpu() {
            let Some(obstacle) = obstacle else {
                module.spec_constants.push(constant);
                continue;
            };
            let message = format!("specialization constant {} is fixed at its default: {obstacle}", constant.id);
            report.add(Diagnostic::warning(Code::Target, module[value].span, message));
        }
        overwrite(module, value, default);
    }
    let specialized = module.specialized;
    for derived in std::mem::take(&mut module[specialized].body) {
        let (data, operands) = (module[derived], Values::from_slice(module.operands(derived)));
        let is_known = operands.iter().all(|&operand| module.is_constant(operand));
        match is_known.then(|| fold::evaluate(&mut Builder::new(module, specialized), data.op, data.ty, &operands)) {
            Some(Some(constant)) => overwrite(module, derived, constant),
            _ => module[specialized].body.push(derived),
        }
    }
}

/// The lengths of arrays, and the operands that only a constant can be.
fn must_be_known(module: &Module) -> Vec<Value> {
    let length = |kind| match kind {
        TypeKind::Array { length: Length::Specialized { value, .. }, .. } => Some(value),
        _ => None,
    };
    let mut values: Vec<Value> = module.types.all().filter_map(length).collect();
    module.walk_all(|instruction| match module[instruction].op {
        Op::Texture(texture) => {
            let is_sampling = matches!(texture.action, TextureAction::Sample | TextureAction::Project);
            let fixed = if is_sampling { TextureOperands::OFFSET } else { TextureOperands::COMPONENT };
            values.extend(texture.position(fixed).map(|position| module.operands(instruction)[position]));
        }
        Op::Subgroup(Subgroup::QuadBroadcast) => values.push(module.operands(instruction)[1]),
        _ => {}
    });
    values
}

/// Changes a value in place, since types refer to it too.
fn overwrite(module: &mut Module, value: Value, constant: Value) {
    let parts = Values::from_slice(module.operands(constant));
    module[value].op = module[constant].op;
    module.set_operands(value, &parts);
}

/// Computes what is derived from specialization constants at the start of each function that uses it.
///
/// The constants themselves pass through a variable. WGSL would otherwise evaluate what uses them when the pipeline is
/// made, and refuse `x / N` for an `N` of zero even where that never runs.
pub fn compute_derived(module: &mut Module) {
    let specialized = module.specialized;
    let names: FxHashMap<Value, Name> = module.spec_constants.iter().map(|it| (it.value, it.name.clone())).collect();
    let settable = module.spec_constants.iter().map(|constant| constant.value);
    let order: FxHashMap<Value, usize> = settable.chain(module[specialized].body.iter().copied()).zip(0..).collect();
    if order.is_empty() {
        return;
    }
    initialise_by_stores(module, |_, value| order.contains_key(&value));
    for function in module.reachable_functions() {
        let (needed, body) = (needed_in_order(module, function, &order), module[function].body);
        let (start, mut copies) = (module.add_block(), Replacements::default());
        for (_, original) in needed {
            let data = module[original];
            let builder = &mut Builder { module, block: start, span: data.span };
            let copy = match names.get(&original) {
                Some(name) => through_variable(builder, original, name),
                None => {
                    let operands: Values = operands(builder, original).into_iter().map(|it| copies.get(it)).collect();
                    builder.push(data.op, data.ty, &operands)
                }
            };
            copies.set(original, copy);
        }
        rewrite(module, body, &mut copies, &mut |_, _| None);
        let start = std::mem::take(&mut module[start].body);
        module[body].body.splice(..0, start);
    }
    module[specialized].body.clear();
}

/// The values in `order` that `function` uses, directly or through others of them.
fn needed_in_order(module: &Module, function: Function, order: &FxHashMap<Value, usize>) -> BTreeSet<(usize, Value)> {
    let (mut needed, mut users) = (BTreeSet::new(), Vec::new());
    module.walk(module[function].body, &mut |instruction| users.push(instruction));
    while let Some(user) = users.pop() {
        for &operand in module.operands(user) {
            if order.get(&operand).is_some_and(|&position| needed.insert((position, operand))) {
                users.push(operand);
            }
        }
    }
    needed
}

fn through_variable(builder: &mut Builder, value: Value, name: &Name) -> Value {
    let variable = builder.local(builder.ty(value));
    if !name.is_empty() {
        builder.module.names.insert(variable, format!("{name}_value").into());
    }
    builder.store(variable, value);
    builder.load(variable)
}

/// Makes infinities and NaNs from their bits, in a function: WGSL refuses them in a constant expression too.
pub fn compute_non_finite(module: &mut Module) {
    if module.values.keys().all(|value| is_finite(module, value)) {
        return;
    }
    let mut finder = NonFinite { known: SecondaryMap::new(), helpers: Helpers::new() };
    initialise_by_stores(module, |module, value| finder.is_in(module, value));
    rewrite_all(module, |builder, instruction| {
        for (position, operand) in operands(builder, instruction).into_iter().enumerate() {
            builder.module.operands_mut(instruction)[position] = finder.compute(builder, operand);
        }
        None
    });
}

fn is_finite(module: &Module, value: Value) -> bool {
    module.number(value).is_none_or(|number| number.as_f64().is_finite())
}

struct NonFinite {
    known: SecondaryMap<Value, Option<bool>>,
    helpers: Helpers<()>,
}

impl NonFinite {
    fn is_in(&mut self, module: &Module, value: Value) -> bool {
        if module[value].op != Op::Composite {
            return !is_finite(module, value);
        }
        let found =
            self.known[value].unwrap_or_else(|| module.operands(value).iter().any(|&it| self.is_in(module, it)));
        *self.known[value].insert(found)
    }

    fn compute(&mut self, builder: &mut Builder, value: Value) -> Value {
        if !self.is_in(builder.module, value) {
            return value;
        }
        let ty = builder.ty(value);
        let Some(number) = builder.module.number(value) else {
            let parts: Values = operands(builder, value).into_iter().map(|part| self.compute(builder, part)).collect();
            return builder.construct(ty, &parts);
        };
        let bits = builder.constant(Type::U32, number.to_bits(Scalar::F32));
        let define = |builder: &mut Builder, bits: &[Value]| builder.bitcast(bits[0], Type::F32);
        let single = self.helpers.call(builder, (), ("non_finite", Type::F32), &[bits], define);
        builder.convert(single, ty.shape().scalar)
    }
}

/// Turns the first values of variables for which `test` holds into stores.
fn initialise_by_stores(module: &mut Module, mut test: impl FnMut(&Module, Value) -> bool) {
    prepend(module, module.entry, |builder| {
        for global in builder.module.globals.keys() {
            let data = &builder.module[global];
            if let Some(first) = data.initializer.filter(|&it| data.space == Space::Private && test(builder.module, it))
            {
                builder.store(data.pointer, first);
                builder.module[global].initializer = None;
            }
        }
    });
    rewrite_all(module, |builder, instruction| {
        let (Op::Local, &[first]) = (builder.module[instruction].op, builder.module.operands(instruction)) else {
            return None;
        };
        test(builder.module, first).then(|| {
            let local = builder.local(builder.ty(first));
            builder.store(local, first);
            local
        })
    });
}
