//! Memories, native images, barriers and ids.

use texelc_ir::kernel::KernelOp;
use texelc_ir::{AtomicOp, Dimension, Memory, Number, Order, Scalar, Scope, Semantics, Type, Value};

use crate::function::Body;
use crate::interface::{aliasing_type, element};
use crate::prelude::numeric;
use crate::syntax::{Expression, swizzle};

/// `mem_fence` orders nothing between work-groups on NVIDIA, and nothing at all on PoCL.
const FENCE: &str = r#"(void) {
#if defined(__NV_CL_C_VERSION)
    asm volatile("membar.gl;" ::: "memory");
#elif defined(POCL_DEVICE_ADDRESS_BITS)
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
#else
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}
"#;

/// A `read_write` image needs it before a work-item can read what it wrote. PoCL has no such fence and no need of one.
const IMAGE_FENCE: &str = "(void) {
#ifndef POCL_DEVICE_ADDRESS_BITS
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
#endif
}
";

/// A compiler that knows what a failed guard gives may find that a waiting loop then never ends, and make a copy of it
/// without an exit. PoCL takes every barrier after such a loop to be conditional, and runs the wrong branches.
const HIDDEN_ZERO: &str = "(void) {
#ifdef POCL_DEVICE_ADDRESS_BITS
    volatile int zero = 0;
    return zero;
#else
    return 0;
#endif
}
";

/// One load or store, of a scalar or of a vector whose components follow each other.
struct Transfer {
    ty: Type,
    index: Expression,
    guard: Option<Expression>,
    /// The suffix that picks its part of the whole value.
    part: String,
}

impl Body<'_, '_> {
    pub fn query(&mut self, op: KernelOp, operands: &[Value]) -> Expression {
        let id = |function: &str, axis: u8| Expression::atom(format!("{function}({axis})"));
        let size_t = match op {
            KernelOp::LocalId(axis) => id("get_local_id", axis),
            KernelOp::GroupId(axis) => id("get_group_id", axis),
            KernelOp::GroupCount(axis) => id("get_num_groups", axis),
            KernelOp::Permute => return self.permute(operands),
            KernelOp::Watch(_) => unreachable!("a module that is lowered for checking is not printed"),
            KernelOp::ImageExtent(axis) => {
                let function = match (axis, self.module.image_type(operands[0]).shape.dimension) {
                    (0, _) => "get_image_width",
                    (1, Dimension::D2 | Dimension::Rect | Dimension::D3 | Dimension::Cube) => "get_image_height",
                    (_, Dimension::D3) => "get_image_depth",
                    _ => "get_image_array_size",
                };
                Expression::call(function, [&self.take(operands[0])])
            }
            KernelOp::ImageHasAlpha => {
                let order = Expression::call("get_image_channel_order", [&self.take(operands[0])]);
                let [red, red_green] = ["CLK_R", "CLK_RG"].map(|other| order.binary("!=", &Expression::atom(other)));
                return red.binary("&&", &red_green);
            }
            _ => return self.take(operands[0]),
        };
        size_t.cast("uint")
    }

    pub fn kernel_statement(&mut self, instruction: Value, op: KernelOp) {
        let operands = self.module.operands(instruction);
        match op {
            KernelOp::Load { memory, .. } if self.module[operands[1]].ty.is_vector() => {
                let call = self.gather(self.module[instruction].ty, operands, memory);
                self.declare(instruction, call);
            }
            KernelOp::Store { memory, .. } if self.module[operands[2]].ty.is_vector() => {
                let call = self.store_lanes(operands, memory);
                self.line(format_args!("{call};"));
            }
            KernelOp::Load { memory, aligned } => self.load(instruction, operands, memory, aligned),
            KernelOp::Store { memory, aligned } => self.store_to(operands, memory, aligned),
            KernelOp::Prefetch => {
                let body = "#if defined(__x86_64__) || defined(__aarch64__)\n__builtin_prefetch((const void*)address);\n#endif";
                let (function, place) =
                    (self.helper("fetch_early", "void", "size_t address", body), self.take_all(operands));
                self.line(format_args!("{function}({});", place[0].binary("+", &place[1]).cast("size_t")));
            }
            KernelOp::Shuffle => {
                let call = self.shuffle_lanes(operands);
                self.declare(instruction, call);
            }
            KernelOp::Atomic(atomic) => self.atomic(instruction, atomic.op, operands),
            _ => {
                let suffix = match self.module.image_type(operands[0]).texel {
                    Scalar::I32 => "i",
                    Scalar::U32 => "ui",
                    _ => "f",
                };
                let verb = if op == KernelOp::ReadImage { "read" } else { "write" };
                let call = Expression::call(&format!("{verb}_image{suffix}"), &self.take_all(operands));
                self.define_now(instruction, call);
                if op == KernelOp::WriteImage && self.printer.kernel.needs.read_write_images {
                    self.call_fixed("fence_images", IMAGE_FENCE);
                }
            }
        }
    }

    pub fn barrier(&mut self, execution: Option<Scope>, semantics: Semantics) {
        if execution.is_some_and(|scope| scope > Scope::Invocation) {
            // Shaders order buffers by a fence before the barrier, and OpenCL by the barrier's own flags.
            let images = if self.printer.kernel.needs.read_write_images { " | CLK_IMAGE_MEM_FENCE" } else { "" };
            self.line(format_args!("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE{images});"));
        } else if semantics.order != Order::Relaxed {
            self.call_fixed("fence", FENCE);
        }
    }

    /// The name of a function without parameters. `definition` is what follows that.
    fn fixed_function(&mut self, result: &str, wish: &str, definition: &str) -> String {
        self.printer.prelude.function(wish, |_, name| format!("static {result} {name}{definition}"))
    }

    fn call_fixed(&mut self, wish: &str, definition: &str) {
        let function = self.fixed_function("void", wish, definition);
        self.line(format_args!("{function}();"));
    }

    fn is_true(&self, guard: Value) -> bool {
        self.module.number(guard) == Some(Number::Bool(true))
    }

    /// Splits an access into those that C has. A vector of three would reach a fourth component.
    fn transfers(&mut self, ty: Type, index: Value, guard: Value) -> Vec<Transfer> {
        let size = ty.shape().rows;
        let guard = (!self.is_true(guard)).then_some(guard);
        if size != 3 {
            let (index, guard) = (self.take(index), guard.map(|guard| self.take(guard)));
            return vec![Transfer { ty, index, guard, part: String::new() }];
        }
        let (index, guard) = (self.take_stable(index), guard.map(|guard| self.take_stable(guard)));
        let component = |component: u32| {
            let part = swizzle(&[component as u8], size);
            let index = match component {
                0 => index.clone(),
                _ => index.binary("+", &Expression::atom(component.to_string())),
            };
            Transfer { ty: Type::scalar(ty.shape().scalar), index, guard: guard.clone(), part }
        };
        (0..size).map(component).collect()
    }

    /// The variable of type `ty` at `index` in the memory that `pointer` points to.
    fn located(&mut self, pointer: Value, ty: Type, index: &Expression, access: Memory, aligned: bool) -> Expression {
        let (global, scalar) = (self.module.root_global(pointer).expect("a memory is a global"), ty.shape().scalar);
        let (mut base, space) = (self.take(pointer), self.printer.interface.variables[&global].space);
        let volatile = volatility(access);
        let mut pointer_to = |ty: Type, alignment: Option<u32>| {
            format!("{space}{volatile}{}*", aliasing_type(&mut self.printer.prelude, ty, alignment))
        };
        if scalar != element(self.module, global) || (!volatile.is_empty() && ty.is_scalar()) {
            base = base.cast(&pointer_to(Type::scalar(scalar), None));
        }
        if ty.is_scalar() {
            return base.index(index);
        }
        base.binary("+", index).cast(&pointer_to(ty, (!aligned).then_some(scalar.bytes()))).prefix("*")
    }

    fn load(&mut self, instruction: Value, operands: &[Value], access: Memory, aligned: bool) {
        let ty = self.module[instruction].ty;
        let transfers = self.transfers(ty, operands[1], operands[2]);
        let load = |transfer: &Transfer| {
            let variable = self.located(operands[0], transfer.ty, &transfer.index, access, aligned);
            self.guarded(transfer.guard.as_ref(), variable, transfer.ty, access.is_live())
        };
        let mut parts: Vec<Expression> = transfers.iter().map(load).collect();
        let value = if parts.len() == 1 { parts.remove(0) } else { Expression::vector(&numeric(ty), &parts) };
        self.declare(instruction, value);
    }

    fn store_to(&mut self, operands: &[Value], access: Memory, aligned: bool) {
        let transfers = self.transfers(self.module[operands[3]].ty, operands[1], operands[2]);
        let whole = if transfers.len() == 1 { self.take(operands[3]) } else { self.take_stable(operands[3]) };
        for Transfer { ty, index, guard, part } in transfers {
            let variable = self.located(operands[0], ty, &index, access, aligned);
            let value = if part.is_empty() { whole.clone() } else { whole.postfix(part) };
            self.line_if(guard, format_args!("{variable} = {value};"));
        }
    }

    fn line_if(&mut self, guard: Option<Expression>, statement: std::fmt::Arguments) {
        match guard {
            Some(guard) => self.line(format_args!("if ({guard}) {statement}")),
            None => self.line(statement),
        }
    }

    fn atomic(&mut self, instruction: Value, op: AtomicOp, operands: &[Value]) {
        let ty = self.module[*operands.get(3).unwrap_or(&instruction)].ty;
        let Transfer { index, guard, .. } = self.transfers(ty, operands[1], operands[2]).remove(0);
        let access = Memory { volatile: op == AtomicOp::Load, ..Memory::PLAIN };
        let variable = self.located(operands[0], ty, &index, access, true);
        let name = match op {
            AtomicOp::Load => {
                let value = self.guarded(guard.as_ref(), variable, ty, true);
                return self.define_now(instruction, value);
            }
            AtomicOp::Store | AtomicOp::Exchange => "xchg",
            AtomicOp::CompareSwap => "cmpxchg",
            AtomicOp::Add => "add",
            AtomicOp::Subtract => "sub",
            AtomicOp::Min => "min",
            AtomicOp::Max => "max",
            AtomicOp::And => "and",
            AtomicOp::Or => "or",
            AtomicOp::Xor => "xor",
        };
        let family = if ty.shape().scalar.bits() == 64 { "atom" } else { "atomic" };
        let (pointer, data) = (variable.address(), self.take_all(&operands[3..]));
        let call = Expression::call(&format!("{family}_{name}"), [&pointer].into_iter().chain(&data));
        if self.is_used(instruction) {
            let value = self.guarded(guard.as_ref(), call, ty, true);
            self.declare(instruction, value);
        } else {
            self.line_if(guard, format_args!("{call};"));
        }
    }

    /// `value` if there is no guard or it holds, and zero otherwise. A loop may wait for one that `is_live` to change.
    fn guarded(&mut self, guard: Option<&Expression>, value: Expression, ty: Type, is_live: bool) -> Expression {
        let Some(guard) = guard else { return value };
        let zero = match is_live {
            true => Expression::call(&self.fixed_function("int", "hidden_zero", HIDDEN_ZERO), []),
            false => Expression::atom("0"),
        };
        if ty.is_scalar() && ty.shape().scalar.bits() >= 32 {
            guard.choose(&value, &zero)
        } else {
            guard.choose(&value, &Expression::vector(&numeric(ty), [&zero]))
        }
    }
}

/// The qualifier that an access needs. Only `volatile` gets past the caches that a GPU's cores have for themselves.
pub fn volatility(access: Memory) -> &'static str {
    if access.is_live() { "volatile " } else { "" }
}
