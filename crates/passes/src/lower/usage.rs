//! Finds out what a shader does to each of its globals, and what that asks of a device.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use texelc_ir::kernel::{KernelOp, Needs, Usage};
use texelc_ir::{AtomicOp, Block, ControlKind, Function, Global, Module, Op, Scalar, TypeKind, Value};

use super::build::walk_all;

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub usage: Usage,
    pub atomics: bool,
}

pub type Uses = BTreeMap<Global, Use>;

/// The global that an instruction's first operand points into, and that of its sampler if that is a separate one.
pub fn targets(module: &Module, instruction: Value) -> Option<(Global, Option<Global>)> {
    let &first = module.operands(instruction).first()?;
    match (module[first].op, module.operands(first)) {
        (Op::CombineSampler, &[texture, sampler]) => Some((module.root_global(texture)?, module.root_global(sampler))),
        _ => Some((module.root_global(first)?, None)),
    }
}

fn use_of(op: Op) -> Option<Use> {
    let (reads, writes) = match op {
        Op::Load(_) | Op::ImageLoad(_) | Op::Texture(_) => (true, false),
        Op::Store(_) | Op::ImageStore(_) => (false, true),
        Op::Atomic(atomic) | Op::ImageAtomic(atomic) => (atomic.op != AtomicOp::Store, atomic.op != AtomicOp::Load),
        Op::ArrayLength | Op::ImageSize | Op::ImageSamples | Op::ImageLevels => (false, false),
        _ => return None,
    };
    Some(Use { usage: Usage { reads, writes }, atomics: matches!(op, Op::Atomic(_) | Op::ImageAtomic(_)) })
}

pub fn collect(module: &Module) -> Uses {
    let mut uses = Uses::new();
    walk_all(module, |instruction| {
        if let (Some(new), Some((global, _))) = (use_of(module[instruction].op), targets(module, instruction)) {
            let known = uses.entry(global).or_default();
            known.usage.reads |= new.usage.reads;
            known.usage.writes |= new.usage.writes;
            known.atomics |= new.atomics;
        }
    });
    uses
}

/// Which of two kinds of instruction a piece of code holds, and whether a second can run after a first.
#[derive(Clone, Copy, Default)]
pub struct Order {
    pub first: bool,
    pub second: bool,
    pub follows: bool,
}

impl Order {
    fn then(self, later: Order) -> Order {
        Order { follows: self.follows || later.follows || (self.first && later.second), ..self.or(later) }
    }

    fn or(self, other: Order) -> Order {
        Order {
            first: self.first || other.first,
            second: self.second || other.second,
            follows: self.follows || other.follows,
        }
    }
}

/// The [`Order`] of the whole shader. `classify` gets each instruction with that of the function it calls, if any.
pub fn order(module: &Module, classify: &impl Fn(Value, Order) -> Order) -> Order {
    let mut functions = SecondaryMap::new();
    for function in module.reachable_functions() {
        functions[function] = order_in(module, module[function].body, &functions, classify);
    }
    functions[module.entry]
}

fn order_in(
    module: &Module,
    block: Block,
    functions: &SecondaryMap<Function, Order>,
    classify: &impl Fn(Value, Order) -> Order,
) -> Order {
    let of_instruction = |&instruction: &Value| match module[instruction].op {
        Op::Call(callee) => classify(instruction, functions[callee]),
        Op::Control(control) => {
            let arms = module[control].arms.iter().map(|&arm| order_in(module, arm, functions, classify));
            let once = arms.fold(Order::default(), Order::or);
            if module[control].kind == ControlKind::Loop { once.then(once) } else { once }
        }
        _ => classify(instruction, Order::default()),
    };
    module[block].body.iter().map(of_instruction).fold(Order::default(), Order::then)
}

/// Whether a load could see a store to an image under another name. Native images would not show it.
pub fn may_load_after_aliased_store(module: &Module) -> bool {
    let classify = |instruction: Value, callee: Order| {
        let may_alias = || targets(module, instruction).is_some_and(|(image, _)| !module[image].qualifiers.restrict);
        match module[instruction].op {
            Op::ImageStore(_) => Order { first: may_alias(), ..callee },
            Op::ImageLoad(_) => Order { second: may_alias(), ..callee },
            _ => callee,
        }
    };
    order(module, &classify).follows
}

/// Notes what the instructions of a lowered module need.
pub fn note_needs(module: &Module, needs: &mut Needs) {
    let mut types = FxHashSet::default();
    walk_all(module, |instruction| {
        let (op, operands) = (module[instruction].op, module.operands(instruction));
        let mut own_types = operands.iter().chain([&instruction]).map(|&value| module[value].ty);
        if let Op::Kernel(KernelOp::Atomic(_)) = op {
            needs.atomics_64 |= own_types.any(|ty| ty.numeric().is_some_and(|shape| shape.scalar.bits() == 64));
        } else {
            types.extend(own_types.map(|ty| module.types.as_pointer(ty).map_or(ty, |pointer| pointer.pointee)));
        }
    });
    let is_double = |kind| matches!(kind, TypeKind::Numeric(shape) if shape.scalar == Scalar::F64);
    needs.doubles = types.into_iter().any(|ty| module.types.contains(ty, &is_double));
}
