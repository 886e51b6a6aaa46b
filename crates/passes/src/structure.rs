//! Small pieces of control flow that several passes build.

use texelc_ir::{Block, Builder, Case, Control, ControlKind, Length, Module, Op, Type, TypeKind, Value, Values};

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
