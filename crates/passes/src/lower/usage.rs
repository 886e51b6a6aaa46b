//! Finds out what a shader does to each of its globals, and what that asks of a device.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use texelc_ir::kernel::{KernelOp, Needs, Usage};
use texelc_ir::{AtomicOp, Block, ControlKind, Function, Global, Module, Op, Scalar, TypeKind, Value};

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
    module.walk_all(|instruction| {
        if let (Some(new), Some((global, _))) = (use_of(module[instruction].op), targets(module, instruction)) {
            let known = uses.entry(global).or_default();
            known.usage.reads |= new.usage.reads;
            known.usage.writes |= new.usage.writes;
            known.atomics |= new.atomics;
        }
    });
    uses
}

/// Whether a piece of code loads or stores an image that may alias another, and whether a load can follow a store.
#[derive(Clone, Copy, Default)]
struct Aliasing {
    stores: bool,
    loads: bool,
    loads_after_store: bool,
}

impl Aliasing {
    fn then(self, later: Aliasing) -> Aliasing {
        let both = self.or(later);
        Aliasing { loads_after_store: both.loads_after_store || (self.stores && later.loads), ..both }
    }

    fn or(self, other: Aliasing) -> Aliasing {
        Aliasing {
            stores: self.stores || other.stores,
            loads: self.loads || other.loads,
            loads_after_store: self.loads_after_store || other.loads_after_store,
        }
    }
}

/// Whether a load could see a store to an image under another name. Native images would not show it.
pub fn may_load_after_aliased_store(module: &Module) -> bool {
    let mut functions = SecondaryMap::new();
    for function in module.reachable_functions() {
        functions[function] = aliasing_in(module, module[function].body, &functions);
    }
    functions[module.entry].loads_after_store
}

fn aliasing_in(module: &Module, block: Block, functions: &SecondaryMap<Function, Aliasing>) -> Aliasing {
    let none = Aliasing::default();
    let of_instruction = |&instruction: &Value| {
        let may_alias = || targets(module, instruction).is_some_and(|(image, _)| !module[image].qualifiers.restrict);
        match module[instruction].op {
            Op::ImageStore(_) => Aliasing { stores: may_alias(), ..none },
            Op::ImageLoad(_) => Aliasing { loads: may_alias(), ..none },
            Op::Call(callee) => functions[callee],
            Op::Control(control) => {
                let arms = module[control].arms.iter().map(|&arm| aliasing_in(module, arm, functions));
                let once = arms.fold(none, Aliasing::or);
                if module[control].kind == ControlKind::Loop { once.then(once) } else { once }
            }
            _ => none,
        }
    };
    module[block].body.iter().map(of_instruction).fold(none, Aliasing::then)
}

/// Notes what the instructions of a lowered module need.
pub fn note_needs(module: &Module, needs: &mut Needs) {
    let mut types = FxHashSet::default();
    module.walk_all(|instruction| {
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
