//! Unrolls loops whose trip count is constant, so that their indices and weights fold.

use texelc_ir::kernel::KernelOp;
use texelc_ir::{
    Block, Builder, Control, ControlKind, Hint, Module, Op, Replacements, Type, Value, Values, copy_block, fold,
    rewrite,
};

use crate::join::{Join, ends_in};
use crate::structure::{contains, once_kind, size};

/// The most instructions that a loop may become. Looping costs little beside a vector's work, and building costs much.
const MAX_SIZE: usize = 320;
/// The same for a loop that indexes a variable, which may then live in registers.
const MAX_SIZE_IF_INDEXING: usize = 3000;
/// The same for a loop of about ten linear samples. Their rows are then found once for all chunks, so that no load waits
/// for that long chain of arithmetic.
const MAX_SIZE_IF_FILTERING: usize = 2000;

/// Unrolls loops in `main` by up to `room` instructions in all, and says whether there were any.
pub fn unroll(module: &mut Module, room: usize) -> bool {
    let (mut left, mut values) = (room, Replacements::default());
    rewrite(module, module[module.entry].body, &mut Replacements::default(), &mut |builder, instruction| {
        let Op::Control(control) = builder.module[instruction].op else { return None };
        let (size, limit) = measure(builder.module, control)?;
        let trips = count_trips(builder, instruction, control, limit.min(left) / size, &mut values)?;
        copy_trips(builder.module, instruction, control, trips, &mut values);
        left = left.saturating_sub(size * trips);
        None
    });
    left < room
}

/// The size of a loop that can be unrolled, and the most that it may become.
fn measure(module: &Module, control: Control) -> Option<(usize, usize)> {
    let data = &module[control];
    if data.kind != ControlKind::Loop
        || data.hint == Some(Hint::DontUnroll)
        || Join::Continuing(control).sources(module)[..] != [module.exit(data.arms[0])?]
    {
        return None;
    }
    let has = |test: fn(Op) -> bool| contains(module, data.arms[0], test);
    let limit = if data.hint == Some(Hint::Unroll) || has(|op| matches!(op, Op::Access { .. })) {
        MAX_SIZE_IF_INDEXING
    } else if has(|op| op == Op::Kernel(KernelOp::AnyLane)) {
        MAX_SIZE_IF_FILTERING
    } else {
        MAX_SIZE
    };
    Some((data.arms.iter().map(|&arm| size(module, arm)).sum(), limit))
}

fn pass(module: &Module, block: Block, arguments: &[Value], values: &mut Replacements) {
    module[block].params.iter().zip(arguments).for_each(|(&param, &argument)| values.set(param, argument));
}

/// Runs the loop on its constants alone. Gives how often its body starts, if it is sure to end after `most` trips.
fn count_trips(
    builder: &mut Builder,
    instruction: Value,
    control: Control,
    most: usize,
    values: &mut Replacements,
) -> Option<usize> {
    let mut arguments = Values::from_slice(builder.module.operands(instruction));
    for trip in 1..=most + 1 {
        for arm in builder.module[control].arms.clone() {
            pass(builder.module, arm, &arguments, values);
            for index in 0..builder.module[arm].body.len() {
                let step = builder.module[arm].body[index];
                let (op, ty) = (builder.module[step].op, builder.module[step].ty);
                arguments = builder.module.operands(step).iter().map(|&operand| values.get(operand)).collect();
                let known = arguments.iter().all(|&argument| builder.module.is_constant(argument));
                if known && breaks(builder.module, op, &arguments) {
                    return Some(trip);
                }
                let folded = if known && op.is_pure() { fold::evaluate(builder, op, ty, &arguments) } else { None };
                values.set(step, folded.unwrap_or(step));
            }
        }
    }
    None
}

/// Whether this is an `if` whose constant condition leaves the loop.
fn breaks(module: &Module, op: Op, operands: &[Value]) -> bool {
    let Op::Control(control) = op else { return false };
    let is_false = |condition| module.number(condition) == Some(false.into());
    module[control].kind == ControlKind::If
        && ends_in(module, module[control].arms[usize::from(is_false(operands[0]))], Op::Break)
}

/// Turns the loop into a block that runs once, so that its breaks keep their target.
fn copy_trips(module: &mut Module, instruction: Value, control: Control, trips: usize, values: &mut Replacements) {
    let block = module.add_block();
    let mut arguments = Values::from_slice(module.operands(instruction));
    for &arm in module[control].arms.clone().iter().cycle().take(2 * trips - 1) {
        pass(module, arm, &arguments, values);
        copy_block(&mut Builder::new(module, block), arm, values);
        let exit = module[block].body.pop().expect("an arm has an exit");
        arguments = module.operands(exit).into();
    }
    Builder::new(module, block).effect(Op::Unreachable, &[]);
    let selector = module.constant(Type::U32, 0);
    module.set_operands(instruction, &[selector]);
    let data = &mut module[control];
    (data.kind, data.arms, data.hint) = (once_kind(), [block][..].into(), None);
}
