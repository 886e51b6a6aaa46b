//! The first half of widening, for a device that runs the invocations side by side itself.

use texelc_ir::{Module, Op, Replacements, Type, rewrite};
use texelc_source::Diagnostic;

use super::{flatten, math, scalarise};
use crate::optimise::clean_up;

/// Leaves of a lowered module only `main`, computing on scalars, with one `Return` at its end.
///
/// - Only `KernelOp`s take or give vectors, through `Construct` and `Extract`, and every `switch` has one arm.
/// - No `Local`, `Access`, `Load` or `Store` is left. A variable that is indexed at run time has become a memory in
///   `Private` space, of which each invocation has its own, or a table in `Uniform` space with an initializer.
/// - Exponentials, logarithms and trigonometry on `float` have become arithmetic.
///
/// It fails if the shader is too large for this form.
pub fn into_scalar_form(module: &mut Module) -> Result<(), Diagnostic> {
    flatten(module)?;
    scalarise::scalarise(module)?;
    clean_up(module);
    rewrite(module, module[module.entry].body, &mut Replacements::default(), &mut |builder, instruction| {
        let (data, operands) = (builder.module[instruction], builder.module.operands(instruction).to_vec());
        match data.op {
            Op::Math { op, .. } if data.ty == Type::F32 => math::expand(builder, op, &operands),
            _ => None,
        }
    });
    clean_up(module);
    Ok(())
}
