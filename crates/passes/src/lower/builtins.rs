//! Computes the built-in variables from a work-item's ids.

use texelc_ir::kernel::{Kernel, KernelOp};
use texelc_ir::{Builder, BuiltIn, Math, Module, Op, Scalar, Space, Type, Value, Values, rewrite_all};

use super::build::{Helpers, named, operands, step, uint};
use super::subgroups::ballot_of;

pub fn lower(module: &mut Module, group_size: [u32; 3]) {
    let mut helpers = Helpers::new();
    rewrite_all(module, |builder, instruction| {
        let module = &*builder.module;
        let &pointer = module.operands(instruction).first()?;
        let global = module.root_global(pointer).filter(|&global| module[global].space == Space::Input)?;
        if !matches!(module[instruction].op, Op::Load(_)) {
            return Some(instruction);
        }
        let (name, ty, builtin) = (module[global].name.clone(), module[global].ty, module[global].interface.builtin?);
        let define = |builder: &mut Builder, _: &[Value]| value_of(builder, builtin, group_size);
        let whole = helpers.call(builder, builtin, (&name, ty), &[], define);
        Some(match operands(builder, pointer)[..] {
            [_, index] => match builder.module.integer(index) {
                Some(index) => builder.extract(whole, index as u32),
                None => builder.push(Op::ExtractDynamic, builder.ty(instruction), &[whole, index]),
            },
            _ => whole,
        })
    });
}

fn id(builder: &mut Builder, op: KernelOp) -> Value {
    builder.push(Op::Kernel(op), Type::U32, &[])
}

fn along_each_axis(builder: &mut Builder, mut component: impl FnMut(&mut Builder, u8) -> Value) -> Value {
    let components: Values = (0..3).map(|axis| component(builder, axis)).collect();
    builder.construct(Type::vector(Scalar::U32, 3), &components)
}

/// `gl_LocalInvocationIndex`
pub fn local_index(builder: &mut Builder, group_size: [u32; 3]) -> Value {
    let (mut index, mut stride) = (uint(builder, 0), 1);
    for (axis, size) in (0..3).zip(group_size).filter(|&(_, size)| size > 1) {
        let position = id(builder, KernelOp::LocalId(axis));
        index = step(builder, index, position, stride);
        stride *= size;
    }
    index
}

/// `gl_LocalInvocationIndex` and `gl_SubgroupInvocationID`
pub fn index_and_lane(builder: &mut Builder, group_size: [u32; 3]) -> (Value, Value) {
    let index = local_index(builder, group_size);
    let lane = builder.math_with(Math::And, index, Kernel::SUBGROUP_SIZE - 1);
    (named(builder, "index", index), named(builder, "lane", lane))
}

fn value_of(builder: &mut Builder, builtin: BuiltIn, group_size: [u32; 3]) -> Value {
    let lane = |builder: &mut Builder| index_and_lane(builder, group_size).1;
    // A mask is a constant moved to the invocation's own bit, or the rest of the bits.
    let mask = |builder: &mut Builder, bits: u32, invert: bool| {
        let operands = [uint(builder, bits), lane(builder)];
        let moved = builder.math(Math::ShiftLeft, &operands);
        let word = if invert { builder.math(Math::Not, &[moved]) } else { moved };
        ballot_of(builder, word)
    };
    match builtin {
        BuiltIn::LocalInvocationId => along_each_axis(builder, |builder, axis| id(builder, KernelOp::LocalId(axis))),
        BuiltIn::WorkgroupId => along_each_axis(builder, |builder, axis| id(builder, KernelOp::GroupId(axis))),
        BuiltIn::NumWorkgroups => along_each_axis(builder, |builder, axis| id(builder, KernelOp::GroupCount(axis))),
        BuiltIn::WorkgroupSize => along_each_axis(builder, |builder, axis| uint(builder, group_size[axis as usize])),
        BuiltIn::GlobalInvocationId => along_each_axis(builder, |builder, axis| {
            let (group, local) = (id(builder, KernelOp::GroupId(axis)), id(builder, KernelOp::LocalId(axis)));
            step(builder, local, group, group_size[axis as usize])
        }),
        BuiltIn::LocalInvocationIndex => local_index(builder, group_size),
        BuiltIn::SubgroupSize => uint(builder, Kernel::SUBGROUP_SIZE),
        BuiltIn::NumSubgroups => uint(builder, group_size.iter().product::<u32>().div_ceil(Kernel::SUBGROUP_SIZE)),
        BuiltIn::SubgroupId => {
            let index = local_index(builder, group_size);
            builder.math_with(Math::Div, index, Kernel::SUBGROUP_SIZE)
        }
        BuiltIn::SubgroupLocalInvocationId => lane(builder),
        BuiltIn::SubgroupEqMask => mask(builder, 1, false),
        BuiltIn::SubgroupGeMask => mask(builder, !0, false),
        BuiltIn::SubgroupGtMask => mask(builder, !1, false),
        BuiltIn::SubgroupLeMask => mask(builder, !1, true),
        BuiltIn::SubgroupLtMask => mask(builder, !0, true),
        // A kernel runs on one device.
        BuiltIn::DeviceIndex => builder.constant(Type::I32, 0),
        _ => unreachable!("a compute shader has no {builtin:?}"),
    }
}
