//! The globals: how the kernel declares them, and how they reach the functions that need them.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use texelc_ir::kernel::{Argument, ArgumentKind, ImageForm, Kernel, Usage};
use texelc_ir::{Dimension, Function, Global, ImageShape, Module, Op, Scalar, Space, Type};

use crate::prelude::{Prelude, numeric};
use crate::syntax::list;

pub struct Interface {
    pub functions: SecondaryMap<Function, String>,
    pub variables: FxHashMap<Global, Variable>,
    /// The globals that each function needs, itself or through its calls.
    pub needed: SecondaryMap<Function, BTreeSet<Global>>,
}

/// A global, in the functions that have it as a parameter.
pub struct Variable {
    pub name: String,
    pub ty: String,
    /// For a memory: the address space and `const`, as they stand before a pointer's type.
    pub space: &'static str,
}

impl Interface {
    pub fn new(module: &Module, kernel: &Kernel, functions: &[Function], prelude: &mut Prelude) -> Interface {
        let mut needed = SecondaryMap::<Function, BTreeSet<Global>>::new();
        for &function in functions {
            let mut globals = BTreeSet::new();
            module.walk(module[function].body, &mut |instruction| {
                globals.extend(module.operands(instruction).iter().filter_map(|&operand| module.root_global(operand)));
                if let Op::Call(callee) = module[instruction].op {
                    globals.extend(&needed[callee]);
                }
            });
            needed[function] = globals;
        }

        let names: Vec<String> =
            kernel.arguments.iter().map(|argument| prelude.claim(&module[argument.global].name)).collect();
        let mut variables = FxHashMap::default();
        for (argument, name) in kernel.arguments.iter().zip(names) {
            let (ty, space) = argument_type(module, kernel, argument, prelude);
            variables.insert(argument.global, Variable { name, ty, space });
        }
        for &global in &needed[module.entry] {
            variables.entry(global).or_insert_with(|| own_variable(module, global, prelude));
        }
        let mut names = SecondaryMap::new();
        for &function in functions.iter().filter(|&&function| function != module.entry) {
            names[function] = prelude.claim(&module[function].name);
        }
        Interface { functions: names, variables, needed }
    }

    /// The kernel's head, up to the `)`, and the declarations that its body starts with.
    pub fn entry(&self, module: &Module, kernel: &Kernel, prelude: &mut Prelude) -> (String, Vec<String>) {
        let (mut params, mut declarations) = (Vec::new(), Vec::new());
        for (position, argument) in kernel.arguments.iter().enumerate() {
            let Variable { name, ty, .. } = &self.variables[&argument.global];
            let mut param = format!("{ty} {name}");
            if let ArgumentKind::PushConstants { bytes } = argument.kind {
                let block = prelude.typedef("PushConstantBytes", &format!("struct {{ ulong at[{}]; }}", bytes / 8), "");
                let by_value = prelude.claim("push_constants");
                declarations.push(format!("{param} = ({ty})&{by_value};"));
                param = format!("{block} {by_value}");
            }
            let end = if position + 1 == kernel.arguments.len() { "" } else { "," };
            params.push(format!("\n    {param}{end}{}", comment(argument)));
        }
        for &global in &self.needed[module.entry] {
            let (data, name) = (&module[global], &self.variables[&global].name);
            if matches!(data.space, Space::Workgroup | Space::Function) {
                let (element, length) =
                    (numeric(Type::scalar(element(module, global))), module.types.part_count(data.ty));
                let (length, alignment) = (length.unwrap_or(1), Kernel::ALIGNMENT);
                let space = self.variables[&global].space;
                declarations.push(format!("{space}{element} {name}[{length}] __attribute__((aligned({alignment})));"));
            } else if data.space == Space::Private {
                let first = data.initializer.map_or("{}".to_owned(), |constant| prelude.initializer(constant));
                declarations.push(format!("{} {name} = {first};", prelude.ty(data.ty)));
            }
        }
        let params = if params.is_empty() { "void".to_owned() } else { params.concat() + "\n" };
        let size = list(kernel.local_size);
        (format!("__attribute__((reqd_work_group_size({size})))\nkernel void {}({params})", Kernel::NAME), declarations)
    }
}

/// The scalar type that a memory is an array of.
pub fn element(module: &Module, memory: Global) -> Scalar {
    module.types.part(module[memory].ty, 0).shape().scalar
}

/// The name of a scalar or vector type that may alias any other, and that is aligned to `alignment` bytes if given.
pub fn aliasing_type(prelude: &mut Prelude, ty: Type, alignment: Option<u32>) -> String {
    let plain = numeric(ty);
    match alignment {
        Some(bytes) => prelude.typedef(
            &format!("packed_{plain}"),
            &plain,
            &format!(" __attribute__((may_alias, aligned({bytes})))"),
        ),
        None => prelude.typedef(&format!("any_{plain}"), &plain, " __attribute__((may_alias))"),
    }
}

fn own_variable(module: &Module, global: Global, prelude: &mut Prelude) -> Variable {
    let data = &module[global];
    let (name, space) = match (data.space, data.initializer) {
        (Space::Workgroup, _) => (prelude.claim(&data.name), "local "),
        (Space::Function, _) => (prelude.claim(&data.name), "private "),
        (Space::Uniform, Some(table)) => (prelude.table(table, &data.name) + ".at", "constant "),
        _ => return Variable { name: prelude.claim(&data.name), ty: prelude.ty(data.ty) + "*", space: "" },
    };
    Variable { name, ty: format!("{space}{}*", numeric(Type::scalar(element(module, global)))), space }
}

fn memory_usage(argument: &Argument) -> Option<Usage> {
    match argument.kind {
        ArgumentKind::Buffer { usage, .. } | ArgumentKind::Image { form: ImageForm::Buffer(_), usage, .. } => {
            Some(usage)
        }
        _ => None,
    }
}

fn is_restrict(module: &Module, memory: Global) -> bool {
    module[memory].qualifiers.restrict || module[memory].space == Space::Uniform
}

fn argument_type(
    module: &Module,
    kernel: &Kernel,
    argument: &Argument,
    prelude: &mut Prelude,
) -> (String, &'static str) {
    let global = argument.global;
    if let Some(usage) = memory_usage(argument) {
        // C assumes that pointers to different types do not alias, but one buffer may be bound to both.
        let conflicts = |other: &Argument| {
            memory_usage(other).is_some_and(|other| other.writes || usage.writes)
                && !is_restrict(module, other.global)
                && element(module, other.global) != element(module, global)
        };
        let (scalar, restrict) = (Type::scalar(element(module, global)), is_restrict(module, global));
        let aliases = !restrict && kernel.arguments.iter().any(conflicts);
        let scalar = if aliases { aliasing_type(prelude, scalar, None) } else { numeric(scalar) };
        let space = if usage.writes { "global " } else { "global const " };
        return (format!("{space}{scalar}*{}", if restrict { " restrict" } else { "" }), space);
    }
    match argument.kind {
        ArgumentKind::PushConstants { .. } => {
            (format!("const {}*", aliasing_type(prelude, Type::scalar(element(module, global)), None)), "const ")
        }
        ArgumentKind::Image { shape, usage, .. } => {
            let access = match (usage.reads, usage.writes) {
                (true, true) => "read_write",
                (false, true) => "write_only",
                (_, false) => "read_only",
            };
            (format!("{access} {}", image_type(shape)), "")
        }
        _ => (numeric(module[global].ty), ""),
    }
}

/// OpenCL C's name for a native image.
pub fn image_type(shape: ImageShape) -> &'static str {
    match (shape.dimension, shape.arrayed) {
        (Dimension::Buffer, _) => "image1d_buffer_t",
        (Dimension::D1, false) => "image1d_t",
        (Dimension::D1, true) => "image1d_array_t",
        (Dimension::D2 | Dimension::Rect, false) => "image2d_t",
        (Dimension::D3, _) => "image3d_t",
        _ => "image2d_array_t",
    }
}

/// What a host must know to pass the argument.
fn comment(argument: &Argument) -> String {
    let binding = argument.resource.as_ref().and_then(|resource| resource.binding);
    let binding = binding.map(|binding| format!("set {}, binding {}", binding.set, binding.binding));
    let facts = match argument.kind {
        ArgumentKind::Buffer { min_bytes, .. } => {
            [binding, (min_bytes > 0).then(|| format!("at least {min_bytes} bytes"))]
        }
        ArgumentKind::Image { form: ImageForm::Buffer(format) | ImageForm::Native(Some(format)), shape, .. } => {
            [binding, Some(format!("{shape} {}", format.name()))]
        }
        ArgumentKind::Image { shape, .. } => [binding, Some(format!("{shape} of any format"))],
        _ => return String::new(),
    };
    let facts = list(facts.into_iter().flatten());
    if facts.is_empty() { facts } else { format!(" // {facts}") }
}
