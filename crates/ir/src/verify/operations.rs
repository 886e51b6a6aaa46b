//! The operands and the type of each instruction.

use smallvec::SmallVec;

use super::{Check, ensure, images};
use crate::kernel::KernelOp;
use crate::{
    Atomic, AtomicOp, Function, GroupOp, Interpolate, Length, Math, Module, Numeric, Op, Pointer, Scalar, Space,
    Subgroup, Type, TypeKind, Value,
};

pub(super) const OPERANDS: &str = "the operands are those that the operation takes";
const RESULT: &str = "the type is the one that the operation gives";
const BALLOT: Type = Type::vector(Scalar::U32, 4);

/// The type that an instruction must have, or the rule that its operands break.
pub(super) type Expected = Result<Type, &'static str>;

pub(super) fn giving(ty: Type, operands_fit: bool) -> Expected {
    ensure(operands_fit, OPERANDS).map(|()| ty)
}

/// The shape of a scalar or a vector.
fn lanes(ty: Type) -> Result<Numeric, &'static str> {
    ty.numeric().filter(|shape| !shape.is_matrix()).ok_or(OPERANDS)
}

pub(super) fn is_integer(ty: Type, size: u32) -> bool {
    lanes(ty).is_ok_and(|shape| shape.scalar.is_integer() && shape.rows == size)
}

pub(super) fn check(module: &Module, value: Value) -> Check {
    ensure(expected(module, value)? == module[value].ty, RESULT)
}

fn expected(module: &Module, value: Value) -> Expected {
    let (ty, values, types) = (module[value].ty, module.operands(value), &module.types);
    let operands: SmallVec<[Type; 8]> = values.iter().map(|&operand| module[operand].ty).collect();
    let pointer = |ty: Type| types.as_pointer(ty).ok_or(OPERANDS);
    let has_part = |whole: Type, index: u32| types.part_count(whole).is_some_and(|count| index < count);
    match (module[value].op, &operands[..]) {
        (Op::Math { op, .. }, _) => math(op, &operands),
        (Op::Convert, &[from]) => giving(ty, lanes(from)?.rows == lanes(ty)?.rows),
        (Op::Bitcast, &[from]) => giving(ty, bit_width(module, from)? == bit_width(module, ty)?),
        (Op::Construct, parts) => construct(module, ty, parts),
        (Op::Extract(index), &[whole]) if has_part(whole, index) => Ok(types.part(whole, index)),
        (Op::Insert(index), &[whole, part]) if has_part(whole, index) => {
            giving(whole, part == types.part(whole, index))
        }
        (Op::ExtractDynamic, &[vector, index]) if vector.is_vector() => {
            giving(types.part(vector, 0), is_integer(index, 1))
        }
        (Op::Shuffle(picks), &[first, second]) if first.is_vector() && second.is_vector() && ty.is_vector() => {
            let (first, second, size) = (first.shape(), second.shape(), ty.shape().rows);
            let picks = picks.get(..size as usize).ok_or(RESULT)?;
            let in_range = picks.iter().all(|&pick| u32::from(pick) < first.rows + second.rows);
            giving(Type::vector(first.scalar, size), first.scalar == second.scalar && in_range)
        }
        (Op::Local, _) => {
            let local = pointer(ty)?;
            let is_table = |&first: &Value| module[first].ty == local.pointee && module[first].op != Op::Param;
            giving(ty, local.space == Space::Function && values.len() <= 1 && values.iter().all(is_table))
        }
        (Op::Access { .. }, &[root, ..]) => {
            ensure(!matches!(module[values[0]].op, Op::Access { .. }), "an access never starts from another")?;
            let part = values[1..].iter().try_fold(pointer(root)?, |outer, &index| step(module, outer, index))?;
            ensure(pointer(ty)? == part, RESULT).map(|()| ty)
        }
        (Op::Dereference, &[reference]) => {
            let (TypeKind::Reference(block), target) = (types.kind(reference), pointer(ty)?) else {
                return Err(OPERANDS);
            };
            giving(ty, target.space == Space::Physical && types.kind(target.pointee) == TypeKind::Struct(block))
        }
        (Op::Load(_), &[from]) => giving(pointer(from)?.pointee, !types.is_opaque(ty)),
        (Op::Store(_), &[to, stored]) => giving(Type::VOID, pointer(to)?.pointee == stored),
        (Op::ArrayLength, &[block]) => {
            let last =
                types.as_struct(pointer(block)?.pointee).and_then(|data| types.as_array(data.members.last()?.ty));
            giving(Type::U32, matches!(last, Some((_, Length::Runtime))))
        }
        (Op::Atomic(op), &[target, ref data @ ..]) => match pointer(target)?.pointee {
            pointee if types.kind(pointee) == TypeKind::AtomicCounter => atomic(op, Type::U32, data),
            pointee => atomic(op, pointee, data),
        },
        (Op::Barrier { .. } | Op::BeginInterlock | Op::EndInterlock | Op::Demote, []) | (Op::Print(_), _) => {
            Ok(Type::VOID)
        }
        (Op::IsHelper, []) => Ok(Type::BOOL),
        (Op::Subgroup(op), _) => subgroup(op, &operands),
        (Op::Derivative(_), &[floats]) => giving(floats, lanes(floats)?.scalar.is_float()),
        (Op::Interpolate(place), &[input, ref rest @ ..]) => {
            let fits =
                pointer(input)?.space == Space::Input && rest.len() == usize::from(place != Interpolate::Centroid);
            giving(pointer(input)?.pointee, fits)
        }
        (Op::Call(callee), _) => call(module, callee, values),
        (Op::Kernel(op), _) => kernel(op, ty, &operands),
        (op, _) => images::expected(module, op, ty, &operands),
    }
}

fn bit_width(module: &Module, ty: Type) -> Result<u32, &'static str> {
    if let TypeKind::Reference(_) = module.types.kind(ty) {
        return Ok(64);
    }
    let shape = lanes(ty)?;
    ensure(shape.scalar != Scalar::Bool, OPERANDS).map(|()| shape.scalar.bits() * shape.rows)
}

fn construct(module: &Module, ty: Type, parts: &[Type]) -> Expected {
    let count = module.types.part_count(ty).ok_or(RESULT)?;
    if !ty.is_vector() {
        return giving(ty, parts.iter().copied().eq((0..count).map(|index| module.types.part(ty, index))));
    }
    let size =
        |&part: &Type| lanes(part).ok().filter(|shape| shape.scalar == ty.shape().scalar).map(|shape| shape.rows);
    giving(ty, parts.iter().map(size).sum::<Option<u32>>() == Some(count))
}

fn step(module: &Module, outer: Pointer, index: Value) -> Result<Pointer, &'static str> {
    let types = &module.types;
    ensure(is_integer(module[index].ty, 1), "an index is an integer")?;
    let Some(data) = types.as_struct(outer.pointee) else {
        let has_parts = types.as_array(outer.pointee).is_some() || types.part_count(outer.pointee).is_some();
        return ensure(has_parts, OPERANDS).map(|()| Pointer { pointee: types.part(outer.pointee, 0), ..outer });
    };
    let member = module.integer(index).and_then(|index| data.members.get(index as usize));
    let member = member.ok_or("a member's index is a constant in range")?;
    Ok(Pointer { pointee: member.ty, layout: member.placement.map(|(_, own)| own).or(outer.layout), ..outer })
}

pub(super) fn atomic(atomic: Atomic, ty: Type, data: &[Type]) -> Expected {
    let fits = ty.is_scalar() && data.len() == atomic.op.data_operands() && data.iter().all(|&operand| operand == ty);
    giving(if atomic.op == AtomicOp::Store { Type::VOID } else { ty }, fits)
}

fn call(module: &Module, callee: Function, arguments: &[Value]) -> Expected {
    let (types, params) = (&module.types, &module[module[callee].body].params);
    let fits = |(&argument, &param): (&Value, &Value)| match types.as_pointer(module[param].ty) {
        // Until specialisation, the argument has a format that the parameter lacks.
        Some(pointer) if types.is_opaque(pointer.pointee) => types.as_pointer(module[argument].ty).is_some(),
        Some(_) => module[argument].ty == module[param].ty && matches!(module[argument].op, Op::Local | Op::Param),
        None => module[argument].ty == module[param].ty,
    };
    giving(module[callee].result, arguments.len() == params.len() && arguments.iter().zip(params).all(fits))
}

fn subgroup(op: Subgroup, operands: &[Type]) -> Expected {
    use Subgroup::*;
    match (op, operands) {
        (Elect, []) | (All | Any, [Type::BOOL]) | (AllEqual, [_]) | (InverseBallot, [BALLOT]) => Ok(Type::BOOL),
        (BallotBitExtract, [BALLOT, Type::U32]) => Ok(Type::BOOL),
        (Ballot, [Type::BOOL]) => Ok(BALLOT),
        (BallotBitCount(_) | BallotFindLsb | BallotFindMsb, [BALLOT]) => Ok(Type::U32),
        (Arithmetic(GroupOp::Clustered, _), &[ty, Type::U32]) => Ok(ty),
        (Arithmetic(group, _), &[ty]) => giving(ty, group != GroupOp::Clustered),
        (BroadcastFirst | QuadSwapHorizontal | QuadSwapVertical | QuadSwapDiagonal, &[ty]) => Ok(ty),
        (Broadcast | Shuffle | ShuffleXor | ShuffleUp | ShuffleDown | QuadBroadcast, &[ty, Type::U32]) => Ok(ty),
        _ => Err(OPERANDS),
    }
}

fn kernel(op: KernelOp, ty: Type, operands: &[Type]) -> Expected {
    // In widened code an index or a guard may have a component for each of the value's.
    let is_place = |value: Type, index: Type, guard: Type| {
        let has =
            |ty: Type, scalar| ty == Type::scalar(scalar) || lanes(value).is_ok() && ty == value.with_scalar(scalar);
        has(index, Scalar::U32) && has(guard, Scalar::Bool)
    };
    match (op, operands) {
        (KernelOp::Load { .. }, &[_, index, guard]) => giving(ty, is_place(ty, index, guard)),
        (KernelOp::Store { .. }, &[_, index, guard, value]) => giving(Type::VOID, is_place(value, index, guard)),
        (KernelOp::Load { .. } | KernelOp::Store { .. }, _) => Err(OPERANDS),
        (KernelOp::Atomic(op), &[_, Type::U32, Type::BOOL, ref data @ ..]) => {
            atomic(op, data.first().copied().unwrap_or(ty), data)
        }
        (KernelOp::Atomic(_), _) => Err(OPERANDS),
        (KernelOp::AnyLane, _) => giving(Type::BOOL, operands == [Type::BOOL]),
        (KernelOp::LocalId(_) | KernelOp::GroupId(_) | KernelOp::GroupCount(_), _) => {
            giving(Type::U32, operands.is_empty())
        }
        _ => Ok(ty),
    }
}

fn math(op: Math, operands: &[Type]) -> Expected {
    use Math::*;
    let shapes: Option<SmallVec<[Numeric; 4]>> = operands.iter().map(|ty| ty.numeric()).collect();
    let shapes = shapes.filter(|shapes| shapes.len() == arity(op)).ok_or(OPERANDS)?;
    let (first, last) = (shapes[0], shapes[shapes.len() - 1]);
    let alike = |shapes: &[Numeric]| shapes.iter().all(|&shape| shape == shapes[0] && !shape.is_matrix());
    let fits = match op {
        Scale => last.ty() == Type::scalar(first.scalar),
        ShiftLeft | ShiftRight | Ldexp => is_integer(last.ty(), first.rows) && !first.is_matrix(),
        Select => alike(&shapes[1..]) && first.ty() == last.ty().with_scalar(Scalar::Bool),
        Refract => alike(&shapes[..2]) && last.is_scalar(),
        MatrixProduct => {
            let inner = if first.is_matrix() { first.columns } else { first.rows };
            (first.is_matrix() || last.is_matrix()) && inner == last.rows && first.scalar == last.scalar
        }
        OuterProduct => first.is_vector() && last.is_vector() && first.scalar == last.scalar,
        Transpose => first.is_matrix(),
        Determinant | Inverse => first.is_matrix() && first.rows == first.columns,
        BitfieldExtract | BitfieldInsert => {
            let (values, range) = shapes.split_at(shapes.len() - 2);
            alike(values) && range.iter().all(|shape| is_integer(shape.ty(), 1))
        }
        _ => alike(&shapes),
    };
    ensure(fits && takes(op, first.scalar), OPERANDS).map(|()| op.result_type(first.ty(), last.ty()))
}

fn arity(op: Math) -> usize {
    use Math::*;
    match op {
        BitfieldInsert => 4,
        Select | Clamp | Mix | SmoothStep | Fma | FaceForward | Refract | BitfieldExtract => 3,
        Add | Sub | Mul | Div | Mod | Scale | And | Or | Xor | ShiftLeft | ShiftRight => 2,
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | Min | Max | Step | Ldexp | Atan2 | Pow => 2,
        Dot | Distance | Cross | Reflect | MatrixProduct | OuterProduct | Carry | Borrow | MulHigh => 2,
        _ => 1,
    }
}

/// Whether the first operand of `op` may be of this scalar.
fn takes(op: Math, scalar: Scalar) -> bool {
    use Math::*;
    match op {
        Equal | NotEqual => true,
        Any | All | Select => scalar == Scalar::Bool,
        Not | And | Or | Xor => !scalar.is_float(),
        Neg | Add | Sub | Mul | Div | Mod | Abs | Sign | Min | Max | Clamp => scalar != Scalar::Bool,
        Less | LessEqual | Greater | GreaterEqual => scalar != Scalar::Bool,
        ShiftLeft | ShiftRight | Carry | Borrow | MulHigh => scalar.is_integer(),
        BitfieldExtract | BitfieldInsert | BitReverse | BitCount | FindLsb | FindMsb => scalar.is_integer(),
        UnpackUnorm4x8 | UnpackSnorm4x8 | UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackHalf2x16 => scalar == Scalar::U32,
        _ => scalar.is_float(),
    }
}
