//! Makes all the invocations of a workgroup reach every barrier and subgroup operation, whatever path each takes.
//!
//! Code that holds such a *collective* operation no longer branches. An invocation that would have left it *waits*
//! instead: it notes the label at which it is to resume, and skips every stretch of ordinary code until the group
//! gets there. Both arms of an `if` run in turn, and a loop runs for as long as any invocation is still in it.

mod stretch;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use texelc_ir::kernel::{Kernel, KernelOp};
use texelc_ir::{
    AtomicOp, Block, Builder, Control, ControlKind, Function, Global, Math, Module, Op, Replacements, Scalar, Scope,
    Space, Span, Subgroup, Type, Value, Values,
};

use super::build::{Place, WORKGROUP_BARRIER, repeat, uint};
use super::shared;
use crate::dependence::affected_by;
use crate::join::find_exits;
use crate::structure::{contains, exit_if};

/// The label that an invocation which is not waiting has.
const ACTIVE: u32 = 0;

pub fn is_collective(op: Op) -> bool {
    use Subgroup::*;
    match op {
        Op::Barrier { execution, .. } => execution.is_some_and(|scope| scope > Scope::Invocation),
        Op::Subgroup(op) => {
            !matches!(op, InverseBallot | BallotBitExtract | BallotBitCount(_) | BallotFindLsb | BallotFindMsb)
        }
        _ => false,
    }
}

/// Whether some invocations may reach a barrier that others do not.
///
/// Any `Return` in `main` counts, even one that a whole group takes: PoCL is safest with barriers that nothing skips.
pub fn may_miss_barrier(module: &Module) -> bool {
    let (mut barriers, mut returns) = (Vec::new(), Values::new());
    module.walk_all(|instruction| barriers.extend(is_collective(module[instruction].op).then_some(instruction)));
    if barriers.is_empty() {
        return false;
    }
    find_exits(module, module[module.entry].body, Op::Return, &mut returns);
    let returns: FxHashSet<Value> = returns.into_iter().collect();
    let varying = affected_by(module, |instruction| match module[instruction].op {
        Op::Kernel(KernelOp::LocalId(_) | KernelOp::Atomic(_)) => true,
        _ => returns.contains(&instruction),
    });
    barriers.into_iter().any(|barrier| varying.contains(barrier))
}

/// The private variable that says where an invocation is to resume.
#[derive(Clone, Copy)]
pub struct Waiting(Value);

impl Waiting {
    pub fn is_active(self, builder: &mut Builder) -> Value {
        self.is_for(builder, ACTIVE)
    }

    fn is_for(self, builder: &mut Builder, label: u32) -> Value {
        let current = builder.load(self.0);
        builder.math_with(Math::Equal, current, label)
    }

    fn set(self, builder: &mut Builder, label: u32) {
        let label = uint(builder, label);
        builder.store(self.0, label);
    }

    fn resume(self, builder: &mut Builder, label: u32) {
        let arrived = self.is_for(builder, label);
        builder.if_then(arrived, |builder| self.set(builder, ACTIVE));
    }
}

/// Where an exit leads: a label, and the locals that keep its operands until the group gets there.
#[derive(Clone)]
struct Target {
    label: u32,
    slots: Values,
}

/// What each kind of exit leads to.
#[derive(Clone, Default)]
struct Targets {
    of_yield: Option<Target>,
    of_break: Option<Target>,
    of_continue: Option<Target>,
    of_return: Option<Target>,
}

/// Puts a lowered module in lockstep.
pub fn synchronise(module: &mut Module, kernel: &mut Kernel) -> Waiting {
    let mut vote = KernelVote { kernel, variables: None };
    let waiting = keep_together(module, is_collective, &mut |builder, waiting| vote.none_is_active(builder, waiting));
    if let Some((memory, _)) = vote.variables {
        shared::prepare(module, |builder| {
            let zero = uint(builder, 0);
            Place::unchecked(builder, memory, zero).atomic(builder, AtomicOp::Store, Type::U32, &[zero]);
        });
    }
    waiting
}

/// Appends the code by which a whole group finds out whether all of it waits, and gives that `bool`.
pub type Vote<'v> = &'v mut dyn FnMut(&mut Builder, Waiting) -> Value;

/// Puts any module in lockstep, with the caller's own choice of collective operations.
pub fn keep_together(module: &mut Module, is_collective: fn(Op) -> bool, none_is_active: Vote) -> Waiting {
    let mut uses = SecondaryMap::<Value, u32>::new();
    module.walk_all(|instruction| module.operands(instruction).iter().for_each(|&operand| uses[operand] += 1));
    let mut lockstep = Lockstep {
        waiting: Waiting(add_private(module, "waiting_for")),
        is_collective,
        none_is_active,
        labels: ACTIVE,
        functions: SecondaryMap::new(),
        controls: SecondaryMap::new(),
        uses,
        replacements: Replacements::default(),
    };
    for function in module.reachable_functions() {
        if lockstep.mark(module, module[function].body) {
            lockstep.functions[function] = true;
            lockstep.function(module, function);
        }
    }
    lockstep.waiting
}

/// The pointer to a new private `uint` that starts at zero.
fn add_private(module: &mut Module, name: &str) -> Value {
    let global = module.add_global(name.into(), Type::U32, Space::Private, Span::NONE);
    module[global].initializer = Some(module.zero(Type::U32));
    module[global].pointer
}

struct Lockstep<'v> {
    waiting: Waiting,
    is_collective: fn(Op) -> bool,
    none_is_active: Vote<'v>,
    labels: u32,
    /// Whether each function and construct holds a collective operation.
    functions: SecondaryMap<Function, bool>,
    controls: SecondaryMap<Control, bool>,
    /// How often each of the original values is an operand.
    uses: SecondaryMap<Value, u32>,
    replacements: Replacements,
}

impl Lockstep<'_> {
    /// Notes the constructs that hold a collective operation, and says whether `block` does.
    fn mark(&mut self, module: &Module, block: Block) -> bool {
        let mut found = false;
        for &instruction in &module[block].body {
            if let Op::Control(control) = module[instruction].op {
                for &arm in &module[control].arms {
                    self.controls[control] |= self.mark(module, arm);
                }
            }
            found |= self.holds_collective(module[instruction].op);
        }
        found
    }

    fn holds_collective(&self, op: Op) -> bool {
        match op {
            Op::Control(control) => self.controls[control],
            Op::Call(callee) => self.functions[callee],
            _ => (self.is_collective)(op),
        }
    }

    fn new_label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    fn new_target(&mut self, builder: &mut Builder, types: &[Type]) -> Target {
        let slot = |&ty: &Type| {
            let (slot, zero) = (builder.local(ty), builder.module.zero(ty));
            builder.store(slot, zero);
            slot
        };
        Target { slots: types.iter().map(slot).collect(), label: self.new_label() }
    }

    /// A target whose operands become `params`.
    fn target_for(&mut self, builder: &mut Builder, params: &[Value]) -> Target {
        let types: Vec<Type> = params.iter().map(|&param| builder.ty(param)).collect();
        self.new_target(builder, &types)
    }

    /// Lets those who wait for `target` go on, with its operands standing in for `params`.
    fn arrive(&mut self, builder: &mut Builder, target: &Target, params: &[Value]) {
        self.waiting.resume(builder, target.label);
        for (&param, &slot) in params.iter().zip(&target.slots) {
            self.replacements.set(param, builder.load(slot));
        }
    }

    fn function(&mut self, module: &mut Module, function: Function) {
        let (body, result) = (module[function].body, module[function].result);
        let instructions = std::mem::take(&mut module[body].body);
        let builder = &mut Builder::new(module, body);
        let end = self.new_target(builder, (result != Type::VOID).then_some(result).as_slice());
        self.sequence(builder, &instructions, &Targets { of_return: Some(end.clone()), ..Targets::default() });
        self.waiting.resume(builder, end.label);
        let results: Values = end.slots.iter().map(|&slot| builder.load(slot)).collect();
        builder.effect(Op::Return, &results);
    }

    fn block(&mut self, builder: &mut Builder, block: Block, targets: &Targets) {
        let instructions = std::mem::take(&mut builder.module[block].body);
        self.sequence(builder, &instructions, targets);
    }

    /// Appends `instructions`. After them every invocation waits.
    fn sequence(&mut self, builder: &mut Builder, mut instructions: &[Value], targets: &Targets) {
        loop {
            let end = instructions.iter().position(|&value| self.holds_collective(builder.module[value].op));
            let (ordinary, rest) = instructions.split_at(end.unwrap_or(instructions.len()));
            self.stretch(builder, ordinary, targets);
            let [collective, rest @ ..] = rest else { return };
            self.replacements.apply(builder.module, *collective);
            builder.span = builder.module[*collective].span;
            match builder.module[*collective].op {
                Op::Control(control) => {
                    self.control(builder, control, builder.module.operands(*collective).into(), targets)
                }
                _ => builder.module[builder.block].body.push(*collective),
            }
            instructions = rest;
        }
    }

    fn control(&mut self, builder: &mut Builder, control: Control, operands: Values, outer: &Targets) {
        let data = builder.module[control].clone();
        let end = self.target_for(builder, &data.results);
        let mut inner = outer.clone();
        *(if data.kind == ControlKind::If { &mut inner.of_yield } else { &mut inner.of_break }) = Some(end.clone());
        if data.kind == ControlKind::Loop {
            self.repeat(builder, [data.arms[0], data.arms[1]], &operands, inner);
        } else {
            let labels: Vec<u32> = data.arms.iter().map(|_| self.new_label()).collect();
            self.branch(builder, data.kind, operands[0], &labels);
            // Those who pass a barrier by must have done their work when the others go on from it.
            let mut arms: Vec<(Block, u32)> = data.arms.into_iter().zip(labels).collect();
            arms.sort_by_cached_key(|&(arm, _)| contains(builder.module, arm, |op| self.holds_collective(op)));
            for (arm, label) in arms {
                self.waiting.resume(builder, label);
                self.block(builder, arm, &inner);
            }
        }
        self.arrive(builder, &end, &data.results);
    }

    /// Makes each active invocation wait for the label of the arm that it takes.
    fn branch(&mut self, builder: &mut Builder, kind: ControlKind, selector: Value, labels: &[u32]) {
        let active = self.waiting.is_active(builder);
        builder.if_then(active, |builder| {
            let arm = |&label: &u32| {
                let arm = builder.module.add_block();
                builder.within(arm, |builder| {
                    self.waiting.set(builder, label);
                    builder.effect(if kind == ControlKind::If { Op::Yield } else { Op::Break }, &[]);
                });
                arm
            };
            let arms: Vec<Block> = labels.iter().map(arm).collect();
            builder.control(kind, &[selector], &arms);
        });
    }

    fn repeat(&mut self, builder: &mut Builder, arms: [Block; 2], first: &[Value], mut targets: Targets) {
        let params = arms.map(|arm| builder.module[arm].params.clone());
        let (head, latch) = (self.target_for(builder, &params[0]), self.target_for(builder, &params[1]));
        head.slots.iter().zip(first).for_each(|(&slot, &value)| builder.store(slot, value));
        (targets.of_yield, targets.of_continue) = (Some(head.clone()), Some(latch.clone()));
        repeat(builder, &[], |builder, _| {
            self.arrive(builder, &head, &params[0]);
            let finished = (self.none_is_active)(builder, self.waiting);
            exit_if(builder, finished, Op::Break, &[]);
            self.block(builder, arms[0], &targets);
            self.arrive(builder, &latch, &params[1]);
            self.block(builder, arms[1], &targets);
            Values::new()
        });
    }
}

struct KernelVote<'k> {
    kernel: &'k mut Kernel,
    /// The shared word that invocations vote in, and the pointer to the private number of the latest vote.
    variables: Option<(Global, Value)>,
}

impl KernelVote<'_> {
    /// Each active invocation writes the number of this vote, so the shared word never needs resetting.
    fn none_is_active(&mut self, builder: &mut Builder, waiting: Waiting) -> Value {
        let (memory, counter) = *self.variables.get_or_insert_with(|| {
            let memory = shared::add(builder.module, self.kernel, "last_vote".into(), Scalar::U32, 4);
            (memory, add_private(builder.module, "votes"))
        });
        let (previous, zero) = (builder.load(counter), uint(builder, 0));
        let (number, word) = (builder.math_with(Math::Add, previous, 1), Place::unchecked(builder, memory, zero));
        builder.store(counter, number);
        Place { guard: waiting.is_active(builder), ..word }.atomic(builder, AtomicOp::Store, Type::U32, &[number]);
        builder.effect(WORKGROUP_BARRIER, &[]);
        let last = word.load(builder, Type::U32);
        builder.effect(WORKGROUP_BARRIER, &[]);
        builder.math(Math::NotEqual, &[last, number])
    }
}
