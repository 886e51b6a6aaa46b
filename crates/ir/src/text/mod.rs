//! The text form, for people: `--target ir`, snapshots and the verifier's reports.
//!
//! It shows what `main` reaches. Values are numbered in order within each function, so a change to one function
//! leaves the text of the others alone. Constants stand where they are used, unless they are long.

mod declarations;
mod operation;

use std::fmt::{self, Display, Formatter, Write};

use rustc_hash::FxHashMap;

use crate::{
    Block, Control, ControlKind, Function, Global, ImageType, Length, Module, Name, Number, Op, Scalar, Type, TypeKind,
    Value,
};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer::new(self, f, None).module()
    }
}

/// The text of one function, with an arrow at `marked`.
pub(crate) fn function_text(module: &Module, function: Function, marked: Value) -> String {
    fmt::from_fn(|f| Printer::new(module, f, Some(marked)).function(function)).to_string()
}

struct Printer<'a, 'f> {
    module: &'a Module,
    out: &'a mut Formatter<'f>,
    marked: Option<Value>,
    labels: FxHashMap<Value, String>,
    /// How many values of the current function have a label.
    count: usize,
    functions: Vec<Function>,
    function_names: FxHashMap<Function, String>,
    global_names: FxHashMap<Global, String>,
}

/// Numbers the names that come again: `blur`, `blur.1`.
fn distinct<K: std::hash::Hash + Eq>(names: impl Iterator<Item = (K, Name)>) -> FxHashMap<K, String> {
    let mut uses = FxHashMap::<Name, u32>::default();
    let number = |(key, name): (K, Name)| match *uses.entry(name.clone()).and_modify(|count| *count += 1).or_default() {
        0 => (key, name.to_string()),
        count => (key, format!("{name}.{count}")),
    };
    names.map(number).collect()
}

impl<'a, 'f> Printer<'a, 'f> {
    fn new(module: &'a Module, out: &'a mut Formatter<'f>, marked: Option<Value>) -> Printer<'a, 'f> {
        let functions = module.reachable_functions();
        let function_names = distinct(functions.iter().map(|&function| (function, module[function].name.clone())));
        let global_names = distinct(module.globals.iter().map(|(global, data)| {
            let block = module.types.as_struct(data.ty).filter(|_| data.name.is_empty());
            (global, block.map_or(&data.name, |block| &block.name).clone())
        }));
        let spec_constants = module.spec_constants.iter().filter(|constant| !module.is_constant(constant.value));
        let labels = spec_constants.map(|constant| match constant.name.is_empty() {
            true => (constant.value, format!("${}", constant.id)),
            false => (constant.value, format!("${}", constant.name)),
        });
        let derived = module[module.specialized].body.iter().enumerate();
        let labels = labels.chain(derived.map(|(index, &value)| (value, format!("$.{index}")))).collect();
        Printer { module, out, marked, labels, count: 0, functions, function_names, global_names }
    }

    fn module(&mut self) -> fmt::Result {
        self.declarations()?;
        for function in std::mem::take(&mut self.functions) {
            self.out.write_char('\n')?;
            self.function(function)?;
        }
        Ok(())
    }

    fn function(&mut self, function: Function) -> fmt::Result {
        let data = &self.module[function];
        self.count = 0;
        let params = self.define_all(&self.module[data.body].params);
        write!(self.out, "fn {}({params})", self.function_names[&function])?;
        if data.result != Type::VOID {
            write!(self.out, " -> {}", self.ty(data.result))?;
        }
        self.out.write_str(" {\n")?;
        self.block(data.body, 1)?;
        self.out.write_str("}\n")
    }

    /// Labels `value`, and gives its definition: `%3.name: type`.
    fn define(&mut self, value: Value) -> String {
        let ty = self.ty(self.module[value].ty);
        if let Some(label) = self.labels.get(&value).filter(|label| label.starts_with('$')) {
            return format!("{label}: {ty}");
        }
        let label = match self.module.names.get(&value) {
            Some(name) => format!("%{}.{name}", self.count),
            None => format!("%{}", self.count),
        };
        self.count += 1;
        let definition = format!("{label}: {ty}");
        self.labels.insert(value, label);
        definition
    }

    fn define_all(&mut self, values: &[Value]) -> String {
        values.iter().map(|&value| self.define(value)).collect::<Vec<_>>().join(", ")
    }

    fn ty(&self, ty: Type) -> String {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Pointer(pointer) => format!("*{}", self.ty(pointer.pointee)),
            TypeKind::Reference(handle) => format!("&{}", types[handle].name),
            TypeKind::Image(image @ ImageType { format: Some(format), .. }) => format!("{} {image}", format.name()),
            TypeKind::Array { .. } => {
                let dimensions = std::iter::successors(types.as_array(ty), |&(element, _)| types.as_array(element));
                dimensions.fold(self.ty(types.innermost(ty)), |text, (_, length)| match length {
                    Length::Fixed(count) => format!("{text}[{count}]"),
                    Length::Specialized { value, .. } => format!("{text}[{}]", self.operand(value)),
                    Length::Runtime => format!("{text}[]"),
                })
            }
            _ => types.display(ty).to_string(),
        }
    }

    fn operand(&self, value: Value) -> String {
        let data = self.module[value];
        match data.op {
            Op::Literal(bits) => literal(data.ty.shape().scalar, bits.get()),
            Op::Composite => self.labels.get(&value).cloned().unwrap_or_else(|| self.composite(value)),
            Op::Zero => format!("{}()", self.ty(data.ty)),
            Op::Global(global) => format!("@{}", self.global_names[&global]),
            _ => self.labels.get(&value).cloned().unwrap_or_else(|| "%undefined".into()),
        }
    }

    fn composite(&self, value: Value) -> String {
        let ty = self.module[value].ty;
        match self.module.operands(value) {
            [first, rest @ ..] if ty.is_vector() && rest.iter().all(|part| part == first) => {
                format!("{}({})", self.ty(ty), self.operand(*first))
            }
            parts => format!("{}({})", self.ty(ty), self.operands(parts)),
        }
    }

    fn operands(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.operand(value)).collect::<Vec<_>>().join(", ")
    }

    fn line(&mut self, depth: usize, text: &str) -> fmt::Result {
        writeln!(self.out, "{:1$}{text}", "", depth * 4)
    }

    fn block(&mut self, block: Block, depth: usize) -> fmt::Result {
        let module = self.module;
        for &value in &module[block].body {
            if self.marked == Some(value) {
                self.line(depth, "vvv")?;
            }
            let (op, operands) = (module[value].op, self.operands(module.operands(value)));
            let mut text = match op {
                Op::Control(control) => {
                    self.control(control, &operands, depth)?;
                    continue;
                }
                Op::Yield if operands.is_empty() => continue,
                Op::Call(callee) => format!("call {}({operands})", self.function_names[&callee]),
                _ if operands.is_empty() => operation::mnemonic(module, value),
                _ => format!("{} {operands}", operation::mnemonic(module, value)),
            };
            if module[value].ty != Type::VOID {
                text = format!("{} = {text}", self.define(value));
            }
            self.line(depth, &text)?;
        }
        Ok(())
    }

    fn control(&mut self, control: Control, operands: &str, depth: usize) -> fmt::Result {
        let (module, data) = (self.module, &self.module[control]);
        let results = if data.results.is_empty() { String::new() } else { self.define_all(&data.results) + " = " };
        let hint = data.hint.map_or(String::new(), |hint| format!("[[{}]] ", operation::word(hint)));
        let is_empty = |arm: Block| module.only_exits(arm, Op::Yield);
        match &data.kind {
            ControlKind::If => {
                self.line(depth, &format!("{results}{hint}if {operands} {{"))?;
                self.block(data.arms[0], depth + 1)?;
                if !is_empty(data.arms[1]) {
                    self.line(depth, "} else {")?;
                    self.block(data.arms[1], depth + 1)?;
                }
            }
            ControlKind::Loop => {
                let params = self.define_all(&module[data.arms[0]].params);
                let header = if params.is_empty() { params } else { format!("({params}) = ({operands}) ") };
                self.line(depth, &format!("{results}{hint}loop {header}{{"))?;
                self.block(data.arms[0], depth + 1)?;
                if !is_empty(data.arms[1]) {
                    let params = self.define_all(&module[data.arms[1]].params);
                    let header = if params.is_empty() { params } else { format!("({params}) ") };
                    self.line(depth, &format!("}} continuing {header}{{"))?;
                    self.block(data.arms[1], depth + 1)?;
                }
            }
            ControlKind::Switch(cases) => {
                self.line(depth, &format!("{results}{hint}switch {operands} {{"))?;
                for (case, &arm) in cases.iter().zip(&data.arms) {
                    let labels = case.labels.iter().map(|label| format!("case {label}"));
                    let labels: Vec<_> = labels.chain(case.default.then(|| "default".into())).collect();
                    self.line(depth, &format!("{}:", labels.join(", ")))?;
                    self.block(arm, depth + 1)?;
                }
            }
        }
        self.line(depth, "}")
    }
}

/// A scalar as GLSL spells it.
fn literal(scalar: Scalar, bits: u64) -> String {
    let digits = match Number::from_bits(scalar, bits) {
        Number::Bool(value) => value.to_string(),
        Number::Signed(value) => value.to_string(),
        Number::Unsigned(value) => value.to_string(),
        Number::Float(value) if scalar == Scalar::F64 => format!("{value:?}"),
        Number::Float(value) => format!("{:?}", value as f32),
    };
    match scalar {
        Scalar::Bool | Scalar::I32 | Scalar::F32 => digits,
        Scalar::U32 => digits + "u",
        _ => format!("{}({digits})", scalar.name()),
    }
}
