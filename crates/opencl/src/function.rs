//! Functions, and what stands for each value in them.
//!
//! A value that is used once, in its own block, is *deferred*: its expression stands where it is used. If it reads a
//! variable, it gets a name after all before anything could write to one.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;
use texelc_ir::{Block, Control, Function, Module, Op, Space, Value};

use crate::Printer;
use crate::control::Exits;
use crate::expression::distinct_operands;
use crate::names::Names;
use crate::syntax::{Expression, list};

/// Deeper code is not indented further, so that the text stays linear in the shader's size.
const MAX_INDENTATION: usize = 24;

#[derive(Clone, Copy, Default)]
pub struct Uses {
    count: u32,
    /// The block of the last one.
    block: Option<Block>,
    /// Whether the last one is a statement that needs nothing else, so that no expression is too long for it.
    stands_alone: bool,
}

pub struct Body<'p, 'm> {
    pub printer: &'p mut Printer<'m>,
    pub module: &'m Module,
    pub is_entry: bool,
    names: Names,
    text: String,
    depth: usize,
    temporaries: u32,
    /// What stands for each value. For a pointer that is the variable it points to.
    expressions: FxHashMap<Value, Expression>,
    /// The deferred values that read a variable.
    reading: Vec<Value>,
    /// Whether the instruction at hand took one of those.
    took_reading: bool,
    /// The label before each continuing block that something jumps to.
    pub labels: FxHashMap<Control, String>,
}

impl<'p, 'm> Body<'p, 'm> {
    pub fn new(printer: &'p mut Printer<'m>) -> Self {
        let (names, text, expressions, reading, labels) = Default::default();
        let module = printer.module;
        Body {
            printer,
            module,
            is_entry: false,
            names,
            text,
            depth: 1,
            temporaries: 0,
            expressions,
            reading,
            took_reading: false,
            labels,
        }
    }

    pub fn define(mut self, function: Function) -> String {
        let (module, body) = (self.module, self.module[function].body);
        self.is_entry = function == module.entry;
        self.count_uses(body);
        let head = if self.is_entry {
            let Printer { interface, kernel, prelude, .. } = &mut *self.printer;
            let (head, declarations) = interface.entry(module, kernel, prelude);
            declarations.iter().for_each(|declaration| self.line(declaration));
            head
        } else {
            self.head(function)
        };
        self.block(body, Exits::of_function());
        format!("{head} {{\n{}}}\n", self.text)
    }

    fn head(&mut self, function: Function) -> String {
        let data = &self.module[function];
        let mut params = Vec::new();
        for &param in &self.module[data.body].params {
            let (ty, name) = (self.type_of(param), self.name(param));
            params.push(format!("{ty} {name}"));
            if self.module.types.as_pointer(self.module[param].ty).is_some() {
                self.expressions.insert(param, name.prefix("*"));
            }
        }
        let (result, interface) = (self.printer.prelude.ty(data.result), &self.printer.interface);
        let globals = interface.needed[function].iter().map(|global| &interface.variables[global]);
        params.extend(globals.map(|variable| format!("{} {}", variable.ty, variable.name)));
        let params = if params.is_empty() { "void".to_owned() } else { list(params) };
        format!("static {result} {}({params})", interface.functions[function])
    }

    fn count_uses(&mut self, block: Block) {
        let module = self.module;
        for &instruction in &module[block].body {
            let stands_alone = matches!(module[instruction].op, Op::Store(_) | Op::Return);
            for &operand in distinct_operands(module, instruction) {
                let uses = &mut self.printer.uses[operand];
                *uses = Uses { count: uses.count + 1, block: Some(block), stands_alone };
            }
            if let Op::Control(control) = module[instruction].op {
                module[control].arms.iter().for_each(|&arm| self.count_uses(arm));
            }
        }
    }

    pub fn line(&mut self, line: impl fmt::Display) {
        _ = writeln!(self.text, "{:1$}{line}", "", 4 * self.depth.min(MAX_INDENTATION));
    }

    /// Replaces the last line if it says `old`, and tells whether it did.
    pub fn reword_last_line(&mut self, old: &str, new: impl fmt::Display) -> bool {
        let Some(before) = self.text.strip_suffix('\n').and_then(|text| text.strip_suffix(old)) else { return false };
        self.text.truncate(before.len());
        _ = writeln!(self.text, "{new}");
        true
    }

    pub fn type_of(&mut self, value: Value) -> String {
        self.printer.prelude.ty(self.module[value].ty)
    }

    pub fn identifier(&mut self, wish: Option<&str>) -> String {
        let prelude = &mut self.printer.prelude;
        let name = match wish {
            Some(wish) => self.names.claim(wish, Some(&prelude.names)),
            None => loop {
                self.temporaries += 1;
                let name = format!("t{}", self.temporaries);
                if !prelude.names.has(&name) && self.names.reserve(&name) {
                    break name;
                }
            },
        };
        prelude.inner_names.reserve(&name);
        name
    }

    /// Gives `value` a new identifier, which the caller declares.
    pub fn name(&mut self, value: Value) -> Expression {
        let name = Expression::atom(self.identifier(self.module.names.get(&value).map(|name| name.as_str())));
        self.expressions.insert(value, name.clone());
        name
    }

    pub fn declare(&mut self, value: Value, first: impl fmt::Display) -> Expression {
        let (ty, name) = (self.type_of(value), self.name(value));
        self.line(format_args!("{ty} {name} = {first};"));
        name
    }

    /// Makes `expression` stand for `value` wherever that is used.
    pub fn alias(&mut self, value: Value, expression: Expression) {
        self.expressions.insert(value, expression);
    }

    /// The expression for one use of `value`.
    pub fn take(&mut self, value: Value) -> Expression {
        match self.module[value].op {
            op if op.is_constant() => self.printer.prelude.constant(value),
            Op::Global(global) => {
                let name = Expression::atom(&self.printer.interface.variables[&global].name);
                if self.module[global].space == Space::Private && !self.is_entry { name.prefix("*") } else { name }
            }
            _ => {
                if let Some(position) = self.reading.iter().rposition(|&reading| reading == value) {
                    self.reading.remove(position);
                    self.took_reading = true;
                }
                self.expressions[&value].clone()
            }
        }
    }

    /// An expression for `value` that may be repeated, now or later.
    pub fn take_stable(&mut self, value: Value) -> Expression {
        let (reads, took_reading) = (self.reading.contains(&value), self.took_reading);
        let expression = self.take(value);
        self.took_reading = took_reading;
        let is_stable = self.module.is_constant(value) || (expression.is_simple() && !reads);
        if is_stable { expression } else { self.declare(value, expression) }
    }

    pub fn take_all(&mut self, values: &[Value]) -> Vec<Expression> {
        values.iter().map(|&value| self.take(value)).collect()
    }

    /// Evaluates what is deferred and reads a variable, because one may be about to change.
    pub fn settle(&mut self) {
        for value in std::mem::take(&mut self.reading) {
            let expression = self.take(value);
            self.declare(value, expression);
        }
    }

    /// Defines a value without effects, by a variable or by deferring it.
    fn define_pure(&mut self, block: Block, value: Value, expression: Expression, reads: bool) {
        /// Keeps the search in `reading` short.
        const MAX_READING: usize = 32;
        let (uses, is_named) = (self.printer.uses[value], self.module.names.contains_key(&value));
        let used_once_here = uses.count == 1 && uses.block == Some(block);
        if uses.count == 0 {
            return;
        }
        let fits = uses.stands_alone || expression.is_short();
        if used_once_here && !is_named && fits && self.reading.len() < MAX_READING {
            self.reading.extend(reads.then_some(value));
            self.alias(value, expression);
        } else if expression.is_simple() && !reads && !is_named {
            self.alias(value, expression);
        } else {
            self.declare(value, expression);
        }
    }

    /// Defines a value by a statement that stays in its place.
    pub fn define_now(&mut self, value: Value, expression: Expression) {
        if self.is_used(value) {
            self.declare(value, expression);
        } else {
            self.line(format_args!("{expression};"));
        }
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.printer.uses[value].count > 0
    }

    /// Prints `block` one level deeper.
    pub fn nested(&mut self, block: Block, exits: Exits<'m>) {
        self.depth += 1;
        self.block(block, exits);
        self.depth -= 1;
    }

    fn block(&mut self, block: Block, exits: Exits<'m>) {
        let body = &self.module[block].body;
        let mut instructions = body.iter().enumerate();
        while let Some((position, &instruction)) = instructions.next() {
            self.took_reading = false;
            match self.module[instruction].op {
                Op::Control(control) => self.control(instruction, control, exits),
                op if op.is_exit() => self.exit(instruction, exits),
                Op::Local => {
                    if self.local(instruction, body[position + 1]) {
                        instructions.next();
                    }
                }
                op => match self.pure(instruction) {
                    Some(expression) => {
                        let reads = self.took_reading || matches!(op, Op::Load(_));
                        self.define_pure(block, instruction, expression, reads);
                    }
                    None => self.statement(instruction),
                },
            }
        }
    }
}
