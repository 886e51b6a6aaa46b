//! What must be known before translating: the memories, how many groups run together, and whether order matters.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use texelc_ir::kernel::{Kernel, KernelOp};
use texelc_ir::{AtomicOp, Global, Module, Op, Space, Value};

use crate::Memory;
use crate::code::{Code, MemoryInfo, MemoryKind};

/// With this many lanes an instruction's work outweighs its decoding, and thirty registers fit the first cache.
const LANES: usize = 256;
/// Groups that have much shared or private memory run with fewer others.
const MAX_JOINED_BYTES: usize = 256 << 10;

/// For each value, a bit for each component that something uses.
pub struct Uses(SecondaryMap<Value, u32>);

impl Uses {
    pub fn new(module: &Module) -> Uses {
        let mut used = SecondaryMap::new();
        module.walk(module[module.entry].body, &mut |user| {
            let components = if let Op::Extract(index) = module[user].op { 1 << index } else { u32::MAX };
            module.operands(user).iter().for_each(|&operand| used[operand] |= components);
        });
        Uses(used)
    }

    pub fn is_used(&self, value: Value, component: u32) -> bool {
        self.0[value] >> component & 1 != 0
    }
}

/// The code without instructions, and the place of each global among its memories.
pub fn plan(module: &Module, kernel: &Kernel, uses: &Uses, checks: bool) -> (Code, FxHashMap<Global, usize>) {
    let (mut memories, mut places) = (Vec::new(), FxHashMap::default());
    module.walk(module[module.entry].body, &mut |instruction| {
        if let Op::Kernel(KernelOp::Load { .. } | KernelOp::Store { .. } | KernelOp::Atomic(_)) = module[instruction].op
        {
            let global = memory_of(module, instruction);
            places.entry(global).or_insert_with(|| {
                memories.push(describe(module, kernel, global));
                memories.len() - 1
            });
        }
    });
    let group_invocations = kernel.group_size.iter().product::<u32>() as usize;
    let bytes_in_group = |memory: &MemoryInfo| match memory.kind {
        MemoryKind::Shared { bytes } => bytes,
        MemoryKind::Private { bytes } => bytes * group_invocations,
        _ => 0,
    };
    let fitting = MAX_JOINED_BYTES / memories.iter().map(bytes_in_group).sum::<usize>().max(1);
    let is_ordered = checks || depends_on_order(module, uses) || texelc_passes::may_wait_for_groups(module);
    // A group may wait for an earlier one, which could not go on if they moved in step.
    let groups_in_batch = if is_ordered { 1 } else { fitting.min(LANES / group_invocations).max(1) };
    let (instructions, registers, sites) = (Vec::new(), PrimaryMap::new(), Vec::new());
    (Code { instructions, registers, memories, sites, group_invocations, groups_in_batch, is_ordered }, places)
}

pub fn memory_of(module: &Module, access: Value) -> Global {
    module.root_global(module.operands(access)[0]).expect("a memory is a global")
}

pub fn argument_of(kernel: &Kernel, global: Global) -> Option<usize> {
    kernel.arguments.iter().position(|argument| argument.global == global)
}

fn describe(module: &Module, kernel: &Kernel, global: Global) -> MemoryInfo {
    let data = &module[global];
    let unit = module.types.innermost(data.ty).shape().scalar.bytes() as usize;
    let bytes = unit * module.types.part_count(data.ty).unwrap_or(0) as usize;
    let argument = argument_of(kernel, global);
    let kind = match (argument, data.space) {
        (Some(argument), _) => MemoryKind::Argument(argument),
        (None, Space::Workgroup) => MemoryKind::Shared { bytes: bytes.next_multiple_of(Kernel::ALIGNMENT as usize) },
        (None, Space::Private) => MemoryKind::Private { bytes },
        (None, _) => {
            let scalars = data.initializer.iter().flat_map(|&contents| module.operands(contents));
            let bits = scalars.map(|&scalar| if let Op::Literal(bits) = module[scalar].op { bits.get() } else { 0 });
            let mut contents: Vec<u8> = bits.flat_map(|bits| bits.to_le_bytes().into_iter().take(unit)).collect();
            contents.resize(bytes, 0);
            MemoryKind::Table(Memory::from_bytes(&contents))
        }
    };
    let name = match argument.and_then(|argument| kernel.arguments[argument].resource.as_ref()) {
        Some(resource) => {
            resource.element.map_or(resource.name.clone(), |at| format!("{}[{at}]", resource.name).into())
        }
        None => data.name.clone(),
    };
    MemoryInfo { name, span: data.span, kind }
}

/// Whether a shader without data races can show the order of its groups: by printing, or by atomics that do not commute.
fn depends_on_order(module: &Module, uses: &Uses) -> bool {
    let (mut depends, mut updates) = (false, FxHashMap::default());
    module.walk(module[module.entry].body, &mut |instruction| match module[instruction].op {
        Op::Print(_) => depends = true,
        Op::Kernel(KernelOp::Atomic(atomic)) if module[memory_of(module, instruction)].space != Space::Workgroup => {
            let update = (atomic.op, module[instruction].ty);
            depends |= uses.is_used(instruction, 0)
                || matches!(atomic.op, AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareSwap)
                || *updates.entry(memory_of(module, instruction)).or_insert(update) != update;
        }
        _ => {}
    });
    depends
}
