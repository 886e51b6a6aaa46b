//! Marks the atomics that naga has but cannot read from SPIR-V.

use texelc_ir::{Atomic, AtomicOp, Builder, Math, Memory, Module, Op, Type, Value, Values, rewrite_all};

use crate::lower::build::{Helpers, operands, repeat};
use crate::structure::exit_if;

/// A mark: in a function of one of these names, which no shader can use, a store to an image stands for this atomic
/// with the function's last parameter.
pub const IMAGE_ATOMICS: [(&str, AtomicOp); 6] = [
    ("gl_imageAtomicAdd", AtomicOp::Add),
    ("gl_imageAtomicMin", AtomicOp::Min),
    ("gl_imageAtomicMax", AtomicOp::Max),
    ("gl_imageAtomicAnd", AtomicOp::And),
    ("gl_imageAtomicOr", AtomicOp::Or),
    ("gl_imageAtomicXor", AtomicOp::Xor),
];

pub fn rewrite(module: &mut Module) {
    let mut helpers = Helpers::new();
    rewrite_all(module, |builder, instruction| {
        let operands = operands(builder, instruction);
        match (builder.module[instruction].op, &operands[..]) {
            (Op::Atomic(atomic), _) if atomic.op == AtomicOp::CompareSwap => {
                Some(strong_compare_swap(builder, atomic, &operands))
            }
            (Op::ImageAtomic(atomic), &[image, coordinate, data]) => {
                let (op, data) = match atomic.op {
                    AtomicOp::Subtract => (AtomicOp::Add, builder.math(Math::Neg, &[data])),
                    op => (op, data),
                };
                let store = |builder: &mut Builder, arguments: &[Value]| {
                    let texel = builder.splat(arguments[1], 4);
                    builder.effect(Op::ImageStore(Memory::PLAIN), &[image, arguments[0], texel])
                };
                Some(match IMAGE_ATOMICS.iter().find(|&&(_, marked)| marked == op) {
                    Some(&(name, _)) => {
                        helpers.call(builder, (image, op), (name, Type::VOID), &[coordinate, data], store)
                    }
                    // Without its result, an exchange is a store.
                    None => store(builder, &[coordinate, data]),
                })
            }
            _ => None,
        }
    });
}

/// naga's exchange may fail although the values are equal, so it is tried until it happens or finds another.
///
/// A mark: `Equal` of the result becomes naga's flag for whether the exchange happened.
fn strong_compare_swap(builder: &mut Builder, atomic: Atomic, operands: &[Value]) -> Value {
    let (expected, ty) = (operands[1], builder.ty(operands[1]));
    repeat(builder, &[expected], |builder, unchanged| {
        let found = builder.push(Op::Atomic(atomic), ty, operands);
        let outcomes = [Math::Equal, Math::NotEqual].map(|test| builder.math(test, &[found, expected]));
        let is_decided = builder.math(Math::Or, &outcomes);
        exit_if(builder, is_decided, Op::Break, &[found]);
        Values::from_slice(unchanged)
    })[0]
}
