//! Small pieces of control flow that several passes build.

use texelc_ir::kernel::KernelOp;
use texelc_ir::{
    Block, Builder, Case, Control, ControlKind, Function, FunctionData, Length, Math, Memory, Module, Name, Op, Space,
    Span, Type, TypeKind, Value, Values,
};

/// A load from a lowered module's memory that promises nothing, like the next.
pub const LOAD: Op = Op::Kernel(KernelOp::Load { memory: Memory::PLAIN, aligned: false });
pub const STORE: Op = Op::Kernel(KernelOp::Store { memory: Memory::PLAIN, aligned: false });

/// Appends a `switch` with one arm: a block that runs once, and that `Break` can leave early.
pub fn once(builder: &mut Builder, arm: Block) -> Control {
    let selector = builder.constant(Type::U32, 0);
    builder.control(once_kind(), &[selector], &[arm])
}

pub fn once_kind() -> ControlKind {
    ControlKind::Switch(vec![Case { labels: Vec::new(), default: true }])
}

/// Appends `if (condition) exit operands`.
pub fn exit_if(builder: &mut Builder, condition: Value, exit: Op, operands: &[Value]) {
    builder.if_then(condition, |builder| {
        builder.effect(exit, operands);
    });
}

/// A block that holds `body`.
pub fn block_of(module: &mut Module, body: Vec<Value>) -> Block {
    let block = module.add_block();
    module[block].body = body;
    block
}

/// Gives `control` one more result for each of `types`.
pub fn add_results(module: &mut Module, control: Control, types: &[Type]) -> Values {
    types.iter().map(|&ty| module.add_result(control, ty)).collect()
}

/// How many scalars a value of this type holds, if that is fixed. It saturates.
pub fn scalar_count(module: &Module, ty: Type) -> Option<u32> {
    match module.types.kind(ty) {
        TypeKind::Numeric(numeric) => Some(numeric.components()),
        TypeKind::Reference(_) => Some(1),
        TypeKind::Array { element, length: Length::Fixed(count) } => {
            Some(scalar_count(module, element)?.saturating_mul(count))
        }
        TypeKind::Struct(handle) => {
            let mut members = module.types[handle].members.iter();
            members.try_fold(0u32, |sum, member| Some(sum.saturating_add(scalar_count(module, member.ty)?)))
        }
        _ => None,
    }
}

/// The instructions in `block` and the blocks nested in it.
pub fn size(module: &Module, block: Block) -> usize {
    let mut count = 0;
    module.walk(block, &mut |_| count += 1);
    count
}

/// Whether `test` holds for the operation of any instruction in `block` or the blocks nested in it.
pub fn contains(module: &Module, block: Block, test: impl Fn(Op) -> bool) -> bool {
    let mut found = false;
    module.walk(block, &mut |instruction| found |= test(module[instruction].op));
    found
}

/// Appends a loop that runs `body` for each `uint` below `count`, and gives the last of the values that it passes on.
pub fn count_up(
    builder: &mut Builder,
    count: Value,
    first: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
) -> Values {
    let types: Vec<Type> = first.iter().map(|&value| builder.ty(value)).collect();
    let arms = [builder.module.add_block(), builder.module.add_block()];
    let [carried, passed] = arms.map(|arm| add_params(builder.module, arm, &types));
    let counter = builder.module.add_param(arms[0], Type::U32);
    builder.module.names.insert(counter, Name::new_static("i"));
    builder.within(arms[0], |builder| {
        let done = builder.math(Math::GreaterEqual, &[counter, count]);
        exit_if(builder, done, Op::Break, &carried);
        let next = body(builder, counter, &carried);
        builder.effect(Op::Continue, &next);
    });
    builder.within(arms[1], |builder| {
        let next = builder.math_with(Math::Add, counter, 1);
        builder.effect(Op::Yield, &[&passed[..], &[next]].concat());
    });
    let zero = builder.constant(Type::U32, 0);
    let control = builder.control(ControlKind::Loop, &[first, &[zero]].concat(), &arms);
    add_results(builder.module, control, &types)
}

/// Like [`count_up`], with nothing passed on.
pub fn for_each(builder: &mut Builder, count: u32, body: impl FnOnce(&mut Builder, Value)) {
    let count = builder.constant(Type::U32, count);
    for_each_below(builder, count, body);
}

pub fn for_each_below(builder: &mut Builder, count: Value, body: impl FnOnce(&mut Builder, Value)) {
    count_up(builder, count, &[], |builder, counter, _| {
        body(builder, counter);
        Values::new()
    });
}

pub fn add_params(module: &mut Module, block: Block, types: &[Type]) -> Values {
    types.iter().map(|&ty| module.add_param(block, ty)).collect()
}

/// A function with an empty body, and its parameters.
pub fn add_function(module: &mut Module, name: &str, params: &[Type], result: Type) -> (Function, Values) {
    let body = module.add_block();
    let function = module.functions.push(FunctionData { name: name.into(), result, body, span: Span::NONE });
    (function, add_params(module, body, params))
}

/// The pointer to a new global array.
pub fn add_array(module: &mut Module, name: &str, element: Type, length: u32, space: Space) -> Value {
    let ty = module.types.array(element, Length::Fixed(length));
    let global = module.add_global(name.into(), ty, space, Span::NONE);
    module[global].pointer
}
