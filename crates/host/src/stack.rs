//! A CPU's driver keeps the private variables of a whole work-group on one thread's stack, and dies if that overflows.

use std::collections::{HashMap, HashSet};

use texelc::ir::layout::{self, Layout, Packing};
use texelc::ir::{Module, Op, Space, Type};
use texelc::limits::CPU_DRIVER_PRIVATE_BYTES;
use texelc::{Code, Diagnostic};

/// A smaller variable lives in registers.
const LEAST_COUNTED: u32 = 256;

/// Refuses a shader whose portable form, with so many work-items, would not fit.
pub fn check(module: &Module, work_items: u32) -> Result<(), Diagnostic> {
    let bytes = private_bytes(module, work_items);
    if bytes <= CPU_DRIVER_PRIVATE_BYTES {
        return Ok(());
    }
    let message = format!(
        "a group's own variables need {bytes} bytes, and OpenCL on a CPU has room for {CPU_DRIVER_PRIVATE_BYTES}"
    );
    Err(Diagnostic::error(Code::Limit, module[module.entry].span, message).with_help("use the `cpu` device"))
}

/// The size of the arrays and large structs of so many invocations, with every call inlined, as drivers do.
pub fn private_bytes(module: &Module, invocations: u32) -> u64 {
    let counted = |ty: Type| {
        let size = layout::footprint(&module.types, ty, Layout { packing: Packing::Std430, row_major: false }).size;
        u64::from(if size < LEAST_COUNTED { 0 } else { size })
    };
    let (mut of_function, mut used) = (HashMap::new(), HashSet::new());
    for function in module.reachable_functions() {
        let mut bytes = 0_u64;
        module.walk(module[function].body, &mut |instruction| {
            used.extend(module.operands(instruction).iter().filter_map(|&operand| module.root_global(operand)));
            bytes = bytes.saturating_add(match module[instruction].op {
                Op::Local if module.operands(instruction).is_empty() => {
                    counted(module.pointer_type(instruction).pointee)
                }
                Op::Call(callee) => of_function[&callee],
                _ => 0,
            });
        });
        of_function.insert(function, bytes);
    }
    let globals = used.into_iter().map(|global| &module[global]).filter(|data| data.space == Space::Private);
    let of_one = globals.map(|data| counted(data.ty)).fold(of_function[&module.entry], u64::saturating_add);
    of_one.saturating_mul(invocations.into())
}
