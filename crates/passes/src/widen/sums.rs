//! Adds up in the work-item's own memory what atomic additions with unused results would add to the start of a buffer
//! or image, and adds the totals once, at the end. This is what histograms and counters do.

use cranelift_entity::EntitySet;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{
    Atomic, AtomicOp, Block, Builder, ControlKind, Math, Module, Op, Replacements, Scalar, Space, Storage, Type, Value,
    rewrite,
};

use super::LOAD;
use super::grid::Grid;
use crate::structure::{add_array, for_each};

/// How many words of a memory have a sum of their own.
const LENGTH: u32 = 1024;
/// How many memories have sums, which a device's local memory must hold.
const MAX_MEMORIES: usize = 4;

const ADD: Op = Op::Kernel(KernelOp::Atomic(Atomic::relaxed(AtomicOp::Add)));

/// The sums are shared memory, and so start as zeros.
#[derive(Default)]
pub struct Sums(Vec<Deferred>);

#[derive(Clone, Copy)]
struct Deferred {
    memory: Value,
    sums: Value,
    scalar: Scalar,
}

/// Sends the additions in `main` that nothing after them could notice to sums, and makes `grid` large enough to gain.
pub fn defer_sums(module: &mut Module, grid: &mut Grid) -> Sums {
    let body = module[module.entry].body;
    let mut finder = Finder { module, used: EntitySet::new(), observed: false, found: EntitySet::new() };
    module.walk(body, &mut |instruction| finder.used.extend(module.operands(instruction).iter().copied()));
    finder.block(body);
    let (found, mut sums) = (finder.found, Sums::default());
    if !found.is_empty() && grid.join_to_hold(LENGTH) {
        rewrite(module, body, &mut Replacements::default(), &mut |builder, instruction| {
            found.contains(instruction).then(|| sums.defer(builder, instruction));
            None
        });
    }
    sums
}

impl Sums {
    /// Adds to the sums what they have room for, and leaves the rest to `addition`.
    fn defer(&mut self, builder: &mut Builder, addition: Value) {
        let &[memory, index, guard, data] = builder.module.operands(addition) else { return };
        let (ty, known) = (builder.ty(data), self.0.iter().position(|deferred| deferred.memory == memory));
        if known.is_none() && self.0.len() < MAX_MEMORIES {
            let sums = add_array(builder.module, "sums", ty, LENGTH, Space::Workgroup);
            self.0.push(Deferred { memory, sums, scalar: ty.shape().scalar });
        }
        let Some(deferred) = self.0.iter().find(|deferred| deferred.memory == memory) else { return };
        let [near, far] = [Math::Less, Math::GreaterEqual].map(|comparison| {
            let holds = builder.math_with(comparison, index, LENGTH);
            builder.math(Math::And, &[guard, holds])
        });
        let data = builder.convert(data, deferred.scalar);
        builder.push(ADD, builder.ty(data), &[deferred.sums, index, near, data]);
        builder.module.operands_mut(addition)[2] = far;
    }

    /// A sum that is not zero was added to under a true guard, so its index is in range.
    pub fn flush(&self, builder: &mut Builder) {
        for &Deferred { memory, sums, scalar } in &self.0 {
            for_each(builder, LENGTH, |builder, index| {
                let always = builder.constant(Type::BOOL, true);
                let sum = builder.push(LOAD, Type::scalar(scalar), &[sums, index, always]);
                let changed = builder.math_with(Math::NotEqual, sum, 0);
                builder.push(ADD, Type::scalar(scalar), &[memory, index, changed, sum]);
            });
        }
    }
}

/// Walks backwards, as long as nothing touches memory that an addition could have changed.
struct Finder<'m> {
    module: &'m Module,
    used: EntitySet<Value>,
    observed: bool,
    found: EntitySet<Value>,
}

impl Finder<'_> {
    fn block(&mut self, block: Block) {
        let module = self.module;
        for &instruction in module[block].body.iter().rev() {
            if let Op::Control(control) = module[instruction].op {
                let arms = &module[control].arms;
                if module[control].kind == ControlKind::Loop {
                    // All of a loop comes after each part of it.
                    arms.iter().for_each(|&arm| module.walk(arm, &mut |inner| self.observed |= self.observes(inner)));
                }
                arms.iter().rev().for_each(|&arm| self.block(arm));
            }
            self.observed |= self.observes(instruction);
            if self.observed {
                return;
            }
            if self.is_plain_addition(instruction) {
                self.found.insert(instruction);
            }
        }
    }

    fn is_plain_addition(&self, instruction: Value) -> bool {
        let data = self.module[instruction];
        matches!(data.op, Op::Kernel(KernelOp::Atomic(Atomic { op: AtomicOp::Add, volatile: false, .. })))
            && matches!(data.ty, Type::I32 | Type::U32)
            && !self.used.contains(instruction)
            && self.reaches_device_memory(instruction)
    }

    fn reaches_device_memory(&self, access: Value) -> bool {
        let space = self.module.pointer_type(self.module.operands(access)[0]).space;
        !matches!(space, Space::Private | Space::Workgroup | Space::Uniform | Space::PushConstant)
    }

    fn observes(&self, instruction: Value) -> bool {
        match self.module[instruction].op {
            Op::Kernel(op) if !op.is_pure() && !op.is_collective() => {
                self.reaches_device_memory(instruction) && !self.is_plain_addition(instruction)
            }
            Op::Barrier { semantics, .. } => !(semantics.storage - Storage::SHARED).is_empty(),
            _ => false,
        }
    }
}
