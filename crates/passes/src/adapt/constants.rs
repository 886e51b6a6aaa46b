//! The constants that naga has no form for: what is derived from specialization constants, infinities and NaNs.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use texelc_ir::{
    Builder, Length, Module, Op, Replacements, Scalar, Space, TextureAction, TextureOperands, Type, TypeKind, Value,
    Values, fold, rewrite,
};
use texelc_source::{Code, Diagnostic};

use super::Report;
use super::flow::prepend;
use crate::edges::Edges;
use crate::lower::build::{Helpers, operands, rewrite_all, walk_all};

/// Fixes at their defaults the specialization constants that cannot be WGSL's `override`s, and all in other languages.
pub fn freeze(module: &mut Module, report: &mut Report) {
    let shaping = Edges::default().reach(must_be_known(module), |value| module.operands(value));
    for constant in std::mem::take(&mut module.spec_constants) {
        let (value, default) = (constant.value, module.default_of(constant.value));
        let obstacle = match module[value].ty.shape().scalar {
            _ if value == default => continue,
            _ if shaping.contains(value) => "it sizes an array or gives a texel offset",
            _ if constant.id > u16::MAX.into() => "its id is beyond 65535",
            _ if !is_finite(module, default) => "its default is not finite",
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F16 | Scalar::F32 => "",
            _ => "an `override` cannot have its type",
        };
        if report.target.is_webgpu() && obstacle.is_empty() {
            module.spec_constants.push(constant);
            continue;
        }
        if report.target.is_webgpu() {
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
    walk_all(module, |instruction| {
        if let Op::Texture(texture) = module[instruction].op {
            let is_sampling = matches!(texture.action, TextureAction::Sample | TextureAction::Project);
            let fixed = if is_sampling { TextureOperands::OFFSET } else { TextureOperands::COMPONENT };
            values.extend(texture.position(fixed).map(|position| module.operands(instruction)[position]));
        }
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
pub fn compute_derived(module: &mut Module) {
    let specialized = module.specialized;
    let derived: FxHashMap<Value, usize> = module[specialized].body.iter().copied().zip(0..).collect();
    if derived.is_empty() {
        return;
    }
    initialise_by_stores(module, |_, value| derived.contains_key(&value));
    for function in module.reachable_functions() {
        let (mut needed, mut seen) = (Vec::new(), EntitySet::new());
        let mut note = |needed: &mut Vec<Value>, user: Value| {
            needed.extend(module.operands(user).iter().filter(|&&it| derived.contains_key(&it) && seen.insert(it)));
        };
        module.walk(module[function].body, &mut |instruction| note(&mut needed, instruction));
        let mut followed = 0;
        while let Some(&value) = needed.get(followed) {
            note(&mut needed, value);
            followed += 1;
        }
        needed.sort_by_key(|value| derived[value]);

        let mut copies = Replacements::default();
        prepend(module, function, |builder| {
            for original in needed {
                let (data, operands) = (builder.module[original], operands(builder, original));
                builder.span = data.span;
                copies.set(original, builder.push(data.op, data.ty, &operands));
            }
        });
        rewrite(module, module[function].body, &mut copies, &mut |_, _| None);
    }
    module[specialized].body.clear();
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
