//! Adds up in shared memory what atomic additions with unused results would add to the start of a buffer or image, to
//! add the totals once, at the end. This is what histograms and counters do.

use cranelift_entity::EntitySet;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{
    Atomic, AtomicOp, Block, Builder, ControlKind, Math, Module, Op, Replacements, Space, Storage, Type, Value, rewrite,
};

use crate::structure::{LOAD, add_array};

/// How many words of a memory may have a sum of their own.
pub const MAX_LENGTH: u32 = 1024;
/// How many memories have sums, which a device's local memory must hold.
const MAX_MEMORIES: usize = 4;

const ADD: Op = Op::Kernel(KernelOp::Atomic(Atomic::relaxed(AtomicOp::Add)));

/// The additions in `main` that nothing after them could notice.
pub fn find_additions(module: &Module) -> EntitySet<Value> {
    let body = module[module.entry].body;
    let mut finder = Finder { module, used: EntitySet::new(), observed: false, found: EntitySet::new() };
    module.walk(body, &mut |instruction| finder.used.extend(module.operands(instruction).iter().copied()));
    finder.block(body);
    finder.found
}

/// The shared memories that stand in for the starts of others. They must start as zeros.
pub struct Sums {
    /// How many each memory has.
    pub length: u32,
    deferred: Vec<Deferred>,
}

#[derive(Clone, Copy)]
struct Deferred {
    memory: Value,
    sums: Value,
    ty: Type,
}

impl Sums {
    /// Redirects `additions` to `length` sums for each memory.
    pub fn defer(module: &mut Module, additions: &EntitySet<Value>, length: u32) -> Sums {
        let mut sums = Sums { length, deferred: Vec::new() };
        rewrite(module, module[module.entry].body, &mut Replacements::default(), &mut |builder, instruction| {
            additions.contains(instruction).then(|| sums.defer_one(builder, instruction));
            None
        });
        sums
    }

    /// Adds to the sums what they have room for, and leaves the rest to `addition`.
    fn defer_one(&mut self, builder: &mut Builder, addition: Value) {
        let &[memory, index, guard, data] = builder.module.operands(addition) else { return };
        let (ty, is_new) = (builder.ty(data), self.deferred.iter().all(|deferred| deferred.memory != memory));
        if is_new && self.deferred.len() < MAX_MEMORIES {
            let sums = add_array(builder.module, "sums", ty, self.length, Space::Workgroup);
            self.deferred.push(Deferred { memory, sums, ty });
        }
        let Some(deferred) = self.deferred.iter().find(|deferred| deferred.memory == memory) else { return };
        let [near, far] = [Math::Less, Math::GreaterEqual].map(|comparison| {
            let holds = builder.math_with(comparison, index, self.length);
            builder.math(Math::And, &[guard, holds])
        });
        let data = builder.convert(data, deferred.ty.shape().scalar);
        builder.push(ADD, deferred.ty, &[deferred.sums, index, near, data]);
        builder.module.operands_mut(addition)[2] = far;
    }

    /// The pointers to the shared memories.
    pub fn memories(&self) -> impl Iterator<Item = Value> {
        self.deferred.iter().map(|deferred| deferred.sums)
    }

    pub fn bytes(&self) -> u32 {
        4 * self.length * self.deferred.len() as u32
    }

    /// Adds the totals at one index. One that is not zero was added to under a true guard, so its index is in range.
    pub fn flush(&self, builder: &mut Builder, index: Value, guard: Value) {
        for &Deferred { memory, sums, ty } in &self.deferred {
            let sum = builder.push(LOAD, ty, &[sums, index, guard]);
            let changed = builder.math_with(Math::NotEqual, sum, 0);
            builder.push(ADD, ty, &[memory, index, changed, sum]);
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
            Op::Call(_) => true,
            _ => false,
        }
    }
}
