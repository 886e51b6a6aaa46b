//! Refuses what no kernel can do, where the shader uses it.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use texelc_ir::{Function, Global, Module, Op, Space, Span, Stage, Type, TypeKind, Value, layout};
use texelc_source::limits::{
    KERNEL_BLOCK_BYTES, KERNEL_INVOCATIONS, KERNEL_PASSED_GLOBALS, KERNEL_PRIVATE_SCALARS, KERNEL_PUSH_BYTES,
    KERNEL_SHARED_BYTES,
};
use texelc_source::{Code, Diagnostic};

use super::memory::layout_of;
use crate::structure::scalar_count;

/// Gives the size of a workgroup, if the shader can be lowered.
pub fn check(module: &Module) -> Result<[u32; 3], Vec<Diagnostic>> {
    let size = group_size(module).map_err(|error| vec![error])?;
    let mut checker = Checker { module, seen: FxHashSet::default(), errors: Vec::new() };
    module.walk_all(|instruction| checker.instruction(instruction));
    checker.errors.extend(check_passed_globals(module).err());
    if checker.errors.is_empty() { Ok(size) } else { Err(checker.errors) }
}

fn group_size(module: &Module) -> Result<[u32; 3], Diagnostic> {
    let span = module[module.entry].span;
    if module.stage != Stage::Compute {
        return Err(Diagnostic::error(Code::Target, span, "only a compute shader can become a kernel"));
    }
    let size = module.modes.workgroup_size.map_or([Some(1); 3], |size| size.map(|axis| module.integer(axis)));
    let [Some(x), Some(y), Some(z)] = size else { return Err(unfrozen(span)) };
    let size = [x, y, z].map(|axis| axis as u32);
    let invocations = size.iter().fold(1u64, |product, &axis| product.saturating_mul(axis.into()));
    if !(1..=KERNEL_INVOCATIONS).contains(&invocations) {
        let message = format!("a kernel's workgroup has 1 to {KERNEL_INVOCATIONS} invocations, not {x} x {y} x {z}");
        return Err(Diagnostic::error(Code::Limit, span, message));
    }
    Ok(size)
}

/// A call passes each global that its callee reaches, which in a long chain of calls is the square of its length.
fn check_passed_globals(module: &Module) -> Result<(), Diagnostic> {
    let (mut reached, mut passed) = (SecondaryMap::<Function, FxHashSet<Global>>::new(), 0);
    for function in module.reachable_functions() {
        let mut own = FxHashSet::default();
        module.walk(module[function].body, &mut |instruction| match module[instruction].op {
            Op::Call(callee) if passed <= KERNEL_PASSED_GLOBALS => {
                passed += reached[callee].len();
                own.extend(&reached[callee]);
            }
            _ => own.extend(module.operands(instruction).iter().filter_map(|&operand| module.root_global(operand))),
        });
        if passed > KERNEL_PASSED_GLOBALS {
            let message = format!("a kernel's calls can pass at most {KERNEL_PASSED_GLOBALS} globals in all");
            return Err(Diagnostic::error(Code::Limit, module[function].span, message));
        }
        reached[function] = own;
    }
    Ok(())
}

fn unfrozen(span: Span) -> Diagnostic {
    Diagnostic::error(Code::Target, span, "a kernel has no specialization constants")
        .with_help("check the shader for the OpenCL target, which freezes them")
}

struct Checker<'m> {
    module: &'m Module,
    /// The globals that are checked already.
    seen: FxHashSet<Value>,
    errors: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn instruction(&mut self, instruction: Value) {
        let module = self.module;
        let data = module[instruction];
        match data.op {
            Op::Dereference => self.report(
                Diagnostic::error(Code::Target, data.span, "a kernel cannot follow a buffer reference")
                    .with_help("OpenCL gives the host no addresses of buffers: bind the buffer as a block"),
            ),
            // One with an operand is a constant table, which all invocations share.
            Op::Local if module.operands(instruction).is_empty() => {
                self.private(module.pointer_type(instruction).pointee, data.span)
            }
            _ => {}
        }
        for &operand in module.operands(instruction) {
            match module[operand].op {
                Op::Global(_) if self.seen.insert(operand) => self.global(operand, data.span),
                Op::SpecConstant => self.report(unfrozen(data.span)),
                _ if module[module.specialized].body.contains(&operand) => self.report(unfrozen(data.span)),
                _ => {}
            }
        }
    }

    fn global(&mut self, pointer: Value, span: Span) {
        let types = &self.module.types;
        let pointer = self.module.pointer_type(pointer);
        let (element, space) = (types.innermost(pointer.pointee), pointer.space);
        let (ty, limit) = match space {
            Space::Private => return self.private(pointer.pointee, span),
            Space::Handle | Space::AtomicCounter if types.is_opaque(element) => {
                if let TypeKind::Struct(_) = types.kind(element) {
                    let message = "a kernel cannot take a struct that holds images or samplers";
                    self.report(Diagnostic::error(Code::Target, span, message).with_help("declare them one by one"));
                }
                return;
            }
            Space::Workgroup => (pointer.pointee, KERNEL_SHARED_BYTES),
            Space::Handle => (pointer.pointee, KERNEL_BLOCK_BYTES),
            Space::PushConstant => (element, KERNEL_PUSH_BYTES),
            Space::Uniform | Space::Storage => (element, KERNEL_BLOCK_BYTES),
            _ => return,
        };
        if layout::footprint(types, ty, layout_of(pointer)).size > limit {
            let message = format!("this variable is larger than the {limit} bytes that a kernel can take");
            self.report(Diagnostic::error(Code::Limit, span, message));
        }
    }

    fn private(&mut self, ty: Type, span: Span) {
        if scalar_count(self.module, ty).is_some_and(|count| count > KERNEL_PRIVATE_SCALARS) {
            let message = format!("an invocation's own variable can hold at most {KERNEL_PRIVATE_SCALARS} scalars");
            self.report(Diagnostic::error(Code::Limit, span, message).with_help("keep the data in a buffer"));
        }
    }

    /// Keeps the first of each kind of fault: the others follow from the same declaration.
    fn report(&mut self, error: Diagnostic) {
        if self.errors.iter().all(|earlier| earlier.message != error.message) {
            self.errors.push(error);
        }
    }
}
