//! Replaces opaque parameters by the globals that callers pass.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use texelc_ir::{
    Block, Builder, Function, FunctionData, Memory, Module, Op, Replacements, Type, Value, Values, copy_block,
};
use texelc_source::limits::SPECIALISED_INSTRUCTIONS;
use texelc_source::{Code, Diagnostic};

/// What a copy of a function knows about one argument.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Argument {
    /// A value of this type, which the copy still takes as a parameter.
    Passed(Type),
    /// A global's pointer, or an index that every function sees.
    Known(Value),
    /// An `Access` or a `CombineSampler`, which the copy repeats.
    Derived { op: Op, ty: Type, operands: Vec<Argument> },
}

struct Specialiser<'m> {
    module: &'m mut Module,
    copies: FxHashMap<(Function, Vec<Argument>), Function>,
    replacements: Replacements,
    max_values: usize,
}

pub(super) fn specialise_helpers(module: &mut Module) -> Result<(), Diagnostic> {
    if !module.functions.keys().any(|function| takes_opaque(module, function)) {
        return Ok(());
    }
    let mut pending = vec![module.entry];
    let mut seen = EntitySet::new();
    let max_values = module.values.len() + SPECIALISED_INSTRUCTIONS;
    let mut specialiser =
        Specialiser { module, copies: FxHashMap::default(), replacements: Replacements::default(), max_values };
    while let Some(function) = pending.pop() {
        for (call, callee) in calls(specialiser.module, function) {
            let callee = specialiser.redirect(call, callee)?;
            if seen.insert(callee) {
                pending.push(callee);
            }
        }
    }
    Ok(())
}

fn is_opaque_pointer(module: &Module, value: Value) -> bool {
    module.types.as_pointer(module[value].ty).is_some_and(|pointer| module.types.is_opaque(pointer.pointee))
}

fn takes_opaque(module: &Module, function: Function) -> bool {
    module[module[function].body].params.iter().any(|&param| is_opaque_pointer(module, param))
}

fn calls(module: &Module, function: Function) -> Vec<(Value, Function)> {
    let mut calls = Vec::new();
    module.walk(module[function].body, &mut |value| {
        if let Op::Call(callee) = module[value].op {
            calls.push((value, callee));
        }
    });
    calls
}

impl Specialiser<'_> {
    /// Points `call` at the copy of `callee` for its arguments, if it needs one, and gives what it now calls.
    fn redirect(&mut self, call: Value, callee: Function) -> Result<Function, Diagnostic> {
        if !takes_opaque(self.module, callee) {
            return Ok(callee);
        }
        let mut passed = Values::new();
        let arguments = self.module.operands(call).iter().map(|&value| self.describe(value, false, &mut passed));
        let key = (callee, arguments.collect::<Vec<_>>());
        let copy = match self.copies.get(&key) {
            Some(&copy) => copy,
            None if self.module.values.len() > self.max_values => return Err(self.too_many_copies(call, callee)),
            None => {
                let copy = self.copy(callee, &key.1);
                self.copies.insert(key, copy);
                copy
            }
        };
        self.module[call].op = Op::Call(copy);
        self.module.set_operands(call, &passed);
        Ok(copy)
    }

    /// Splits an argument into what a copy can know, and the values in `passed` that it cannot.
    fn describe(&self, value: Value, is_index: bool, passed: &mut Values) -> Argument {
        let module = &*self.module;
        let (op, ty) = (module[value].op, module[value].ty);
        match op {
            Op::Literal(_) | Op::SpecConstant if is_index => Argument::Known(value),
            Op::Global(_) if is_opaque_pointer(module, value) => Argument::Known(value),
            Op::Access { .. } | Op::CombineSampler if is_opaque_pointer(module, value) => {
                let operands = module.operands(value).iter().map(|&operand| self.describe(operand, true, passed));
                Argument::Derived { op, ty, operands: operands.collect() }
            }
            _ => {
                passed.push(value);
                Argument::Passed(ty)
            }
        }
    }

    fn copy(&mut self, original: Function, arguments: &[Argument]) -> Function {
        let data = self.module[original].clone();
        let body = self.module.add_block();
        let mut builder = Builder { module: self.module, block: body, span: data.span };
        for (param, argument) in builder.module[data.body].params.clone().into_iter().zip(arguments) {
            let value = rebuild(&mut builder, argument);
            if let (Argument::Passed(_), Some(name)) = (argument, builder.module.names.get(&param)) {
                builder.module.names.insert(value, name.clone());
            }
            self.replacements.set(param, value);
        }
        copy_block(&mut builder, data.body, &mut self.replacements);
        if !self.module.modes.vulkan_memory_model {
            strengthen_images(self.module, body);
        }
        self.module.functions.push(FunctionData { body, ..data })
    }

    fn too_many_copies(&self, call: Value, callee: Function) -> Diagnostic {
        let name = &self.module[callee].name;
        let message =
            format!("copying `{name}` for these arguments passes the limit of {SPECIALISED_INSTRUCTIONS} instructions");
        Diagnostic::error(Code::Limit, self.module[call].span, message).with_help(
            "a function is copied for each combination of images and samplers that it gets: \
             put them in an array and pass an index",
        )
    }
}

/// The value of `argument` at the start of a copy, whose parameters this adds.
fn rebuild(builder: &mut Builder, argument: &Argument) -> Value {
    match argument {
        Argument::Passed(ty) => builder.module.add_param(builder.block, *ty),
        Argument::Known(value) => *value,
        Argument::Derived { op, ty, operands } => {
            let operands: Values = operands.iter().map(|operand| rebuild(builder, operand)).collect();
            builder.push(*op, *ty, &operands)
        }
    }
}

/// Without the Vulkan memory model only a variable can be coherent or volatile, so it takes on what a parameter added.
fn strengthen_images(module: &mut Module, body: Block) {
    let mut needs = Vec::new();
    module.walk(body, &mut |value| {
        let memory = match module[value].op {
            Op::ImageLoad(memory) | Op::ImageStore(memory) => memory,
            Op::ImageAtomic(atomic) => Memory { volatile: atomic.volatile, ..Memory::PLAIN },
            _ => return,
        };
        needs.extend(module.root_global(module.operands(value)[0]).map(|global| (global, memory)));
    });
    for (global, memory) in needs {
        let own = &mut module[global].qualifiers.memory;
        *own = own.union(memory);
    }
}
