//! The scopes and semantics of atomics and barriers (GL_KHR_memory_scope_semantics).

use texelc_ir::{Atomic, AtomicOp, Op, Order, Scope, Semantics, Space, Span, Stage, Storage, Value, Values};
use texelc_source::{Code, Diagnostic};

use super::Argument;
use super::builtin::memory_of;
use crate::checker::{Checked, Checker};

// The values of `gl_Scope*`, `gl_StorageSemantics*` and `gl_Semantics*`.
const SCOPES: [Scope; 5] = [Scope::Device, Scope::Workgroup, Scope::Subgroup, Scope::Invocation, Scope::QueueFamily];
const STORAGE: [(i64, Storage); 4] =
    [(0x40, Storage::BUFFER), (0x100, Storage::SHARED), (0x800, Storage::IMAGE), (0x1000, Storage::OUTPUT)];
const ORDERS: [(i64, Order); 4] =
    [(0, Order::Relaxed), (0x2, Order::Acquire), (0x4, Order::Release), (0x8, Order::AcquireRelease)];
const MAKE_AVAILABLE: i64 = 0x2000;
const MAKE_VISIBLE: i64 = 0x4000;
const VOLATILE: i64 = 0x8000;

impl Checker<'_> {
    pub(super) fn memory_atomic(
        &mut self,
        op: AtomicOp,
        arguments: &[Argument],
        inputs: &mut Values,
    ) -> Checked<Atomic> {
        let storage = match self.module.pointer_type(inputs[0]).space {
            Space::Storage | Space::Physical => Storage::BUFFER,
            Space::Workgroup => Storage::SHARED,
            Space::AtomicCounter => Storage::COUNTER,
            _ => {
                let message = "an atomic needs a member of a `buffer` block, or a `shared` variable";
                let mut diagnostic = Diagnostic::error(Code::AtomicTarget, arguments[0].span, message);
                if self.module[self.module.root(inputs[0]).0].op == Op::Param {
                    diagnostic =
                        diagnostic.with_help("a parameter is a copy: name the variable itself, or use a macro");
                }
                return Err(self.report(diagnostic));
            }
        };
        self.atomic(op, 1, storage, arguments, inputs)
    }

    /// Takes the scope and semantics, if any, off the end of `inputs`. The first `address_operands` name the target.
    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        address_operands: usize,
        own_storage: Storage,
        arguments: &[Argument],
        inputs: &mut Values,
    ) -> Checked<Atomic> {
        let plain = Atomic { volatile: memory_of(&arguments[0]).volatile, ..Atomic::relaxed(op) };
        let first = address_operands + op.data_operands();
        let Some(span) = arguments.get(first).map(|scope| scope.span.to(arguments[arguments.len() - 1].span)) else {
            return Ok(plain);
        };
        let given: Values = inputs.drain(first..).collect();
        let scope = self.scope(given[0], span)?;
        let (mut semantics, volatile) = self.semantics(given[1], given[2], span)?;
        let order = semantics.order;
        self.ensure(op != AtomicOp::Load || !order.releases(), Code::Semantics, span, "a load cannot release")?;
        self.ensure(op != AtomicOp::Store || !order.acquires(), Code::Semantics, span, "a store cannot acquire")?;
        if let [_, _, _, storage, bits] = given[..] {
            let (failure, failure_is_volatile) = self.semantics(storage, bits, span)?;
            self.ensure(!failure.order.releases(), Code::Semantics, span, "a failed comparison cannot release")?;
            let message = "both outcomes must be volatile, or neither";
            self.ensure(failure_is_volatile == volatile, Code::Semantics, span, message)?;
            if failure.order.acquires() {
                semantics.order = if order.releases() { Order::AcquireRelease } else { Order::Acquire };
                semantics.storage |= failure.storage;
                semantics.make_visible |= failure.make_visible;
            }
        }
        if semantics.storage.is_empty() {
            semantics.storage = own_storage;
        }
        Ok(Atomic { op, scope, semantics: effective(semantics, scope), volatile: volatile || plain.volatile })
    }

    /// `controlBarrier(execution, memory, storage, semantics)`, or `memoryBarrier` without the first.
    pub(super) fn scoped_barrier(&mut self, inputs: &[Value], span: Span) -> Checked<Op> {
        let [execution @ .., memory, storage, bits] = inputs else { unreachable!("the stdlib declares these") };
        let execution = execution.first().map(|&scope| self.scope(scope, span)).transpose()?;
        let memory = self.scope(*memory, span)?;
        let (semantics, volatile) = self.semantics(*storage, *bits, span)?;
        let is_relaxed = semantics.order == Order::Relaxed;
        let can_wait =
            |scope| scope == Scope::Subgroup || scope == Scope::Workgroup && self.options.stage == Stage::Compute;
        let rules = [
            (execution.is_none_or(can_wait), "a barrier can only wait for a subgroup, or a compute shader's workgroup"),
            (!volatile, "a barrier cannot be volatile"),
            (execution.is_some() || !is_relaxed, "a memory barrier must acquire or release"),
            (
                is_relaxed || !semantics.storage.is_empty(),
                "a barrier that acquires or releases needs storage semantics",
            ),
            (
                execution.is_some() || memory != Scope::Invocation,
                "a memory barrier's scope must be wider than an invocation",
            ),
        ];
        rules.into_iter().try_for_each(|(holds, message)| self.ensure(holds, Code::Semantics, span, message))?;
        Ok(Op::Barrier { execution, memory, semantics: effective(semantics, memory) })
    }

    fn scope(&mut self, value: Value, span: Span) -> Checked<Scope> {
        let number = self.known_integer(value, span)?;
        let Some(&scope) = usize::try_from(number - 1).ok().and_then(|index| SCOPES.get(index)) else {
            return Err(self.error(Code::Semantics, span, format!("{number} is none of the `gl_Scope` constants")));
        };
        self.module.modes.vulkan_memory_model |= scope == Scope::QueueFamily;
        Ok(scope)
    }

    /// The semantics as written, and whether they are volatile.
    fn semantics(&mut self, storage: Value, bits: Value, span: Span) -> Checked<(Semantics, bool)> {
        let (storage_bits, bits) = (self.known_integer(storage, span)?, self.known_integer(bits, span)?);
        let named = STORAGE.into_iter().filter(|(bit, _)| storage_bits & bit != 0);
        let is_storage = named.clone().map(|(bit, _)| bit).sum::<i64>() == storage_bits;
        let message = "storage semantics are made of `gl_StorageSemantics` constants";
        self.ensure(is_storage, Code::Semantics, span, message)?;
        let modifiers = bits & (MAKE_AVAILABLE | MAKE_VISIBLE | VOLATILE);
        let Some((_, order)) = ORDERS.into_iter().find(|&(order, _)| order == bits ^ modifiers) else {
            let message = "semantics are made of `gl_Semantics` constants, with at most one that acquires or releases";
            return Err(self.error(Code::Semantics, span, message));
        };
        let (make_available, make_visible) = (bits & MAKE_AVAILABLE != 0, bits & MAKE_VISIBLE != 0);
        self.ensure(!make_available || order.releases(), Code::Semantics, span, "only a release can make available")?;
        self.ensure(!make_visible || order.acquires(), Code::Semantics, span, "only an acquire can make visible")?;
        let storage: Storage = named.map(|(_, storage)| storage).collect();
        self.module.modes.vulkan_memory_model |= modifiers != 0 || storage.contains(Storage::OUTPUT);
        Ok((Semantics { order, storage, make_available, make_visible }, bits & VOLATILE != 0))
    }
}

/// Drops what orders nothing, which Vulkan forbids although GLSL does not.
fn effective(semantics: Semantics, scope: Scope) -> Semantics {
    if semantics.order == Order::Relaxed || scope == Scope::Invocation { Semantics::RELAXED } else { semantics }
}
