//! How the text form spells operations.

use std::fmt::Debug;

use crate::kernel::KernelOp;
use crate::{Atomic, Coherence, Memory, Module, Op, Order, Qualifiers, Scope, Semantics, Value, ValueData};

/// The name of an enum's variant in snake case, with its fields: `quad_swap_vertical`, `local_id(0)`.
pub(super) fn word(variant: impl Debug) -> String {
    let mut text = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && text.ends_with(|last: char| last.is_ascii_alphanumeric()) {
            text.push('_');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}

/// The words whose conditions hold.
pub(super) fn flags<const N: usize>(words: [(bool, &str); N]) -> impl Iterator<Item = String> {
    words.into_iter().filter(|&(holds, _)| holds).map(|(_, word)| word.to_string())
}

/// `name`, then the attributes in brackets if there are any.
pub(super) fn with(name: &str, attributes: impl IntoIterator<Item = String>) -> String {
    let attributes: Vec<String> = attributes.into_iter().collect();
    if attributes.is_empty() { name.to_string() } else { format!("{name}[{}]", attributes.join(", ")) }
}

fn memory(memory: Memory) -> impl Iterator<Item = String> {
    let coherence = match memory.coherence {
        Coherence::Private => None,
        Coherence::Coherent(Scope::QueueFamily) => Some("coherent".to_string()),
        other => Some(word(other)),
    };
    coherence.into_iter().chain(flags([(memory.volatile, "volatile")]))
}

pub(super) fn qualifiers(all: Qualifiers) -> impl Iterator<Item = String> {
    memory(all.memory).chain(flags([
        (all.restrict, "restrict"),
        (all.readonly, "readonly"),
        (all.writeonly, "writeonly"),
    ]))
}

fn ordering(scope: Scope, semantics: Semantics) -> impl Iterator<Item = String> {
    let scope = (scope != Scope::QueueFamily).then(|| word(scope));
    let order = (semantics.order != Order::Relaxed).then(|| word(semantics.order));
    let storage = semantics.storage.iter_names().map(|(name, _)| name.to_lowercase());
    let publishing = flags([(semantics.make_available, "make_available"), (semantics.make_visible, "make_visible")]);
    scope.into_iter().chain(order).chain(storage).chain(publishing)
}

fn atomic(prefix: &str, atomic: Atomic) -> String {
    let attributes = ordering(atomic.scope, atomic.semantics).chain(flags([(atomic.volatile, "volatile")]));
    with(&format!("{prefix}_{}", word(atomic.op)), attributes)
}

pub(super) fn mnemonic(module: &Module, value: Value) -> String {
    let ValueData { op, ty, .. } = module[value];
    match op {
        Op::Math { op, precise } => with(&word(op), flags([(precise, "precise")])),
        Op::Shuffle(components) => {
            let size = ty.numeric().map_or(4, |shape| shape.rows as usize);
            with("shuffle", components.iter().take(size).map(u8::to_string))
        }
        Op::Access { non_uniform } => with("access", flags([(non_uniform, "non_uniform")])),
        Op::Load(access) => with("load", memory(access)),
        Op::Store(access) => with("store", memory(access)),
        Op::ImageLoad(access) => with("image_load", memory(access)),
        Op::ImageStore(access) => with("image_store", memory(access)),
        Op::Atomic(data) => atomic("atomic", data),
        Op::ImageAtomic(data) => atomic("image_atomic", data),
        Op::Barrier { execution, memory, semantics } => {
            let name = execution.map_or("memory_barrier".into(), |scope| format!("{}_barrier", word(scope)));
            with(&name, ordering(memory, semantics))
        }
        Op::Texture(texture) => {
            let operands = texture.operands.iter_names().map(|(name, _)| name.to_lowercase());
            with(&format!("texture_{}", word(texture.action)), operands)
        }
        Op::Subgroup(subgroup) => format!("subgroup_{}", word(subgroup)),
        Op::Print(text) => format!("print({:?})", module.texts[text]),
        Op::Kernel(KernelOp::Load { memory: access, aligned }) => {
            with("read", memory(access).chain(flags([(aligned, "aligned")])))
        }
        Op::Kernel(KernelOp::Store { memory: access, aligned }) => {
            with("write", memory(access).chain(flags([(aligned, "aligned")])))
        }
        Op::Kernel(KernelOp::Atomic(data)) => atomic("guarded_atomic", data),
        Op::Kernel(op) => word(op),
        _ => word(op),
    }
}
