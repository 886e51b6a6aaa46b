//! Composites, variables and calls.

use texelc_ir::{Function, Module, Op, Scalar, Space, Type, Value};

use crate::function::Body;
use crate::prelude::numeric;
use crate::syntax::{Expression, list, quoted, swizzle};

fn is_mask(ty: Type) -> bool {
    ty.is_vector() && ty.shape().scalar == Scalar::Bool
}

/// A `bool` as a component of a vector.
fn to_mask(truth: &Expression) -> Expression {
    truth.cast("int").prefix("-")
}

/// A component of a vector of type `vector`, as the scalar that it stands for.
fn from_component(component: Expression, vector: Type) -> Expression {
    if is_mask(vector) { component.cast("bool") } else { component }
}

impl Body<'_, '_> {
    /// The expression for an instruction that has no effect and needs no statement.
    pub fn pure(&mut self, instruction: Value) -> Option<Expression> {
        let (ty, operands) = (self.module[instruction].ty, self.module.operands(instruction));
        let first_type = operands.first().map_or(Type::VOID, |&first| self.module[first].ty);
        Some(match self.module[instruction].op {
            Op::Math { op, precise } => self.math(op, precise, ty, operands),
            Op::Convert => {
                let value = self.take(operands[0]);
                self.convert(&value, first_type, ty)
            }
            Op::Bitcast => {
                let (from, to, value) = (self.type_of(operands[0]), self.type_of(instruction), self.take(operands[0]));
                if from == to { value } else { Expression::call(&format!("as_{to}"), [&value]) }
            }
            Op::Construct => self.construct(ty, distinct_operands(self.module, instruction)),
            Op::Extract(index) => {
                let composite = self.take(operands[0]);
                from_component(self.part(&composite, first_type, index), first_type)
            }
            Op::ExtractDynamic => {
                let name = numeric(first_type);
                let function = self.printer.prelude.function(&format!("component_of_{name}"), |_, function| {
                    let scalar = component_type(first_type);
                    format!("static {scalar} {function}({name} v, uint i) {{ return (({scalar}*)&v)[i]; }}\n")
                });
                from_component(Expression::call(&function, &self.take_all(operands)), first_type)
            }
            Op::Shuffle(picks) => self.shuffle(ty, &picks[..ty.shape().rows as usize], operands),
            Op::Load(_) => from_component(self.take(operands[0]), self.container(operands[0])),
            Op::Kernel(op) if op.is_pure() => self.query(op, operands),
            _ => return None,
        })
    }

    pub fn statement(&mut self, instruction: Value) {
        let operands = self.module.operands(instruction);
        match self.module[instruction].op {
            Op::Insert(index) => {
                let (ty, values) = (self.module[instruction].ty, self.take_all(operands));
                let copy = self.declare(instruction, &values[0]);
                let part = self.part(&copy, ty, index);
                self.store(&part, ty, &values[1]);
            }
            Op::Access { .. } => self.access(instruction, operands[0], &operands[1..]),
            Op::Store(_) => {
                let values = self.take_all(operands);
                self.settle();
                self.store(&values[0], self.container(operands[0]), &values[1]);
            }
            Op::Call(callee) => self.call(instruction, callee, operands),
            Op::Print(text) => {
                let format = Expression::atom(quoted(&self.module.texts[text]));
                let call = Expression::call("printf", [&format].into_iter().chain(&self.take_all(operands)));
                self.line(format_args!("{call};"));
            }
            Op::Barrier { execution, semantics, .. } => self.barrier(execution, semantics),
            Op::Kernel(op) => self.kernel_statement(instruction, op),
            op => unreachable!("a lowered module has no {op:?}"),
        }
    }

    /// Declares a local, and says whether that took care of the `next` instruction, which stores its first value.
    pub fn local(&mut self, local: Value, next: Value) -> bool {
        let module = self.module;
        if let &[constant] = module.operands(local) {
            let table = self.printer.prelude.table(constant, module.names.get(&local).map_or("table", |name| name));
            self.alias(local, Expression::atom(table));
            return false;
        }
        let first = match (module[next].op, module.operands(next)) {
            (Op::Store(_), &[pointer, value]) if pointer == local && module.is_constant(value) => {
                Some(self.printer.prelude.initializer(value))
            }
            (Op::Store(_), &[pointer, value]) if pointer == local => Some(self.take(value).to_string()),
            _ => None,
        };
        let (ty, name) = (self.printer.prelude.ty(module.pointer_type(local).pointee), self.name(local));
        self.line(format_args!("{ty} {name}{};", first.as_ref().map_or(String::new(), |first| format!(" = {first}"))));
        first.is_some()
    }

    fn store(&mut self, variable: &Expression, container: Type, value: &Expression) {
        let value = if is_mask(container) { &to_mask(value) } else { value };
        self.line(format_args!("{variable} = {value};"));
    }

    /// The type of what `pointer` points to a part of, or `void` if it points to a whole variable.
    fn container(&self, pointer: Value) -> Type {
        let (root, indices) = self.module.root(pointer);
        let Some((_, outer)) = indices.split_last() else { return Type::VOID };
        outer.iter().fold(self.module.pointer_type(root).pointee, |ty, &index| self.part_type(ty, index))
    }

    fn part_type(&self, ty: Type, index: Value) -> Type {
        self.module.types.part(ty, self.module.integer(index).unwrap_or(0) as u32)
    }

    fn part(&mut self, composite: &Expression, ty: Type, index: u32) -> Expression {
        if ty.is_vector() {
            return composite.postfix(swizzle(&[index as u8], ty.shape().rows));
        }
        match self.printer.prelude.member(ty, index) {
            Some(member) => composite.postfix(format_args!(".{member}")),
            None => composite.postfix(".at").index(index),
        }
    }

    fn access(&mut self, access: Value, root: Value, indices: &[Value]) {
        let (mut variable, mut ty) = (self.take(root), self.module.pointer_type(root).pointee);
        let is_table = self.module[root].op == Op::Local && !self.module.operands(root).is_empty();
        for &index in indices {
            variable = match self.module.integer(index) {
                Some(index) => self.part(&variable, ty, index as u32),
                None if ty.is_vector() => {
                    let pointer = format!("{}{}*", if is_table { "constant " } else { "" }, component_type(ty));
                    variable.address().cast(&pointer).index(self.take_stable(index))
                }
                None => variable.postfix(".at").index(self.take_stable(index)),
            };
            ty = self.part_type(ty, index);
        }
        self.alias(access, variable);
    }

    fn construct(&mut self, ty: Type, parts: &[Value]) -> Expression {
        if !ty.is_vector() {
            let (name, parts) = (self.printer.prelude.ty(ty), list(self.take_all(parts)));
            return Expression::prefixed(format!("({name}){}", self.printer.prelude.braced(ty, &parts)));
        }
        let part = |&part: &Value| {
            if self.module[part].ty == Type::BOOL { to_mask(&self.take(part)) } else { self.take(part) }
        };
        Expression::vector(&numeric(ty), &parts.iter().map(part).collect::<Vec<_>>())
    }

    fn shuffle(&mut self, ty: Type, picks: &[u8], operands: &[Value]) -> Expression {
        let sizes = [0, 1].map(|side| self.module[operands[side]].ty.shape().rows);
        if operands[0] == operands[1] {
            let picks: Vec<u8> = picks.iter().map(|&pick| pick % sizes[0] as u8).collect();
            return self.take(operands[0]).postfix(swizzle(&picks, sizes[0]));
        }
        let vectors = [0, 1].map(|side| self.take_stable(operands[side]));
        let component = |&pick: &u8| match pick.checked_sub(sizes[0] as u8) {
            None => vectors[0].postfix(swizzle(&[pick], sizes[0])),
            Some(pick) => vectors[1].postfix(swizzle(&[pick], sizes[1])),
        };
        Expression::vector(&numeric(ty), &picks.iter().map(component).collect::<Vec<_>>())
    }

    fn call(&mut self, instruction: Value, callee: Function, operands: &[Value]) {
        let module = self.module;
        let is_pointer = |value: Value| module.types.as_pointer(module[value].ty).is_some();
        let globals = self.printer.interface.needed[callee].iter().map(|&global| module[global].pointer);
        let values: Vec<Value> = operands.iter().copied().chain(globals).collect();
        let is_variable =
            |value| is_pointer(value) && matches!(module.pointer_type(value).space, Space::Function | Space::Private);
        let argument = |&value: &Value| if is_variable(value) { self.take(value).address() } else { self.take(value) };
        let arguments: Vec<Expression> = values.iter().map(argument).collect();
        if values.into_iter().any(is_variable) {
            self.settle();
        }
        let call = Expression::call(&self.printer.interface.functions[callee], &arguments);
        self.define_now(instruction, call);
    }
}

/// The operands that an instruction's text mentions: only one of a splat, or of a swizzle of one vector.
pub fn distinct_operands(module: &Module, instruction: Value) -> &[Value] {
    let operands = module.operands(instruction);
    let may_repeat = match module[instruction].op {
        Op::Construct => module[instruction].ty.is_vector() && module[operands[0]].ty.is_scalar(),
        op => matches!(op, Op::Shuffle(_)),
    };
    if may_repeat && operands.iter().all(|&operand| operand == operands[0]) { &operands[..1] } else { operands }
}

/// The C type of a vector's components.
fn component_type(vector: Type) -> String {
    numeric(if is_mask(vector) { Type::I32 } else { Type::scalar(vector.shape().scalar) })
}
