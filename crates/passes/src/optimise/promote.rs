//! Turns variables into SSA values.
//!
//! Structure makes this direct: a construct gets a result, and a loop a parameter, for each outer variable that it
//! assigns. Those that nothing uses are left for [`super::remove_dead_code`].

use cranelift_entity::SecondaryMap;
use texelc_ir::{Block, Builder, Control, ControlKind, Function, Module, Op, Replacements, Space, Type, Value, Values};

use crate::join::Join;
use crate::structure::scalar_count;

/// A larger variable stays in memory, where changing one part does not copy the rest.
const MAX_SCALARS: u32 = 256;
/// Each exit of a construct passes every variable that the construct assigns. With more than this many of both, the
/// variables stay in memory, or the code would grow with the square of the source.
const MAX_PASSED: usize = 128;

/// Promotes the locals whose parts are named by constants, and such private globals if only `main` uses them.
pub fn promote(module: &mut Module) {
    let functions = module.reachable_functions();
    let mut variables = SecondaryMap::new();
    for &function in &functions {
        module.walk(module[function].body, &mut |instruction| note_uses(module, function, instruction, &mut variables));
    }
    let mut promoter = Promoter {
        module,
        variables,
        assigned: SecondaryMap::new(),
        exits: 0,
        current: Replacements::default(),
        replacements: Replacements::default(),
    };
    promoter.initialise_globals();
    for function in functions {
        let body = promoter.module[function].body;
        promoter.find_assigned(body);
        promoter.block(body, Targets::default());
    }
}

#[derive(Clone, Copy, Default)]
struct Variable {
    /// It is a local or a private global, and small enough.
    fits: bool,
    /// Something other than a load or a store sees it, or a second function.
    escapes: bool,
    indexed: bool,
    stores: u32,
    /// A constant that a store puts in the whole of it.
    constant: Option<Value>,
}

impl Variable {
    fn is_promoted(&self) -> bool {
        self.fits && !self.escapes && !self.indexed
    }

    /// The only contents that a local which stays in memory ever has.
    fn table(&self) -> Option<Value> {
        self.constant.filter(|_| !self.is_promoted() && !self.escapes && self.stores == 1)
    }
}

fn fits(module: &Module, pointer: Value) -> bool {
    scalar_count(module, module.pointer_type(pointer).pointee).is_some_and(|count| count <= MAX_SCALARS)
}

fn note_uses(module: &Module, function: Function, instruction: Value, variables: &mut SecondaryMap<Value, Variable>) {
    let (op, operands) = (module[instruction].op, module.operands(instruction));
    match op {
        Op::Local => variables[instruction].fits = fits(module, instruction),
        Op::Load(_) | Op::Store(_) => {
            let (root, indices) = module.root(operands[0]);
            let variable = &mut variables[root];
            variable.escapes |= module[root].op != Op::Local && function != module.entry;
            variable.indexed |= !has_fixed_place(module, root, indices, operands.len() == 1);
            if let &[_, stored] = operands {
                variable.stores += 1;
                variable.constant = Some(stored)
                    .filter(|_| indices.is_empty() && module.is_constant(stored) && module[root].op == Op::Local);
            }
        }
        Op::Math { .. } | Op::Access { .. } => {}
        _ => {
            for &pointer in operands.iter().filter(|&&operand| module.types.as_pointer(module[operand].ty).is_some()) {
                variables[module.root(pointer).0].escapes = true;
            }
        }
    }
}

/// Whether the indices are constants in range. A load may also pick a vector's component at run time.
fn has_fixed_place(module: &Module, root: Value, indices: &[Value], loads: bool) -> bool {
    let step = |ty: Type, &index: &Value| match module.integer(index) {
        Some(index) => {
            let index = u32::try_from(index).ok()?;
            (index < module.types.part_count(ty)?).then(|| module.types.part(ty, index))
        }
        None => (loads && ty.is_vector()).then(|| module.types.part(ty, 0)),
    };
    indices.iter().try_fold(module.pointer_type(root).pointee, step).is_some()
}

/// The outer variables that a construct assigns.
#[derive(Clone, Default)]
struct Assigned {
    anywhere: Vec<Value>,
    /// Those that a loop's body assigns: the continuing block sees the others as the body's parameters.
    in_first_arm: Vec<Value>,
}

/// The variables that each kind of exit passes.
#[derive(Clone, Copy, Default)]
struct Targets<'a> {
    yields: &'a [Value],
    breaks: &'a [Value],
    continues: &'a [Value],
}

struct Promoter<'m> {
    module: &'m mut Module,
    variables: SecondaryMap<Value, Variable>,
    assigned: SecondaryMap<Control, Assigned>,
    /// How many breaks and continues have been seen.
    exits: usize,
    /// What each promoted variable holds at this point.
    current: Replacements,
    replacements: Replacements,
}

impl Promoter<'_> {
    fn initialise_globals(&mut self) {
        for global in self.module.globals.keys() {
            let data = &self.module[global];
            let (pointer, ty, initializer) = (data.pointer, data.ty, data.initializer);
            if data.space == Space::Private && fits(self.module, pointer) {
                self.variables[pointer].fits = true;
                self.current.set(pointer, initializer.unwrap_or_else(|| self.module.zero(ty)));
            }
        }
    }

    /// The promoted variables from outside `block` that it assigns, in order. Records them for each construct in it.
    fn find_assigned(&mut self, block: Block) -> Vec<Value> {
        let (mut assigned, mut declared) = (Vec::new(), Values::new());
        for index in 0..self.module[block].body.len() {
            let instruction = self.module[block].body[index];
            match self.module[instruction].op {
                Op::Local => declared.push(instruction),
                Op::Store(_) => assigned.extend(self.promoted_root(self.module.operands(instruction)[0])),
                Op::Break | Op::Continue => self.exits += 1,
                Op::Control(control) => {
                    let (arms, earlier_exits) = (self.module[control].arms.clone(), self.exits);
                    let in_first_arm = self.find_assigned(arms[0]);
                    let mut anywhere: Vec<Value> = arms[1..].iter().flat_map(|&arm| self.find_assigned(arm)).collect();
                    anywhere.extend(&in_first_arm);
                    anywhere.sort_unstable();
                    anywhere.dedup();
                    if anywhere.len().min(self.exits - earlier_exits) > MAX_PASSED {
                        anywhere.iter().for_each(|&variable| self.variables[variable].escapes = true);
                    }
                    assigned.extend(&anywhere);
                    self.assigned[control] = Assigned { anywhere, in_first_arm };
                }
                _ => {}
            }
        }
        declared.sort_unstable();
        assigned.sort_unstable();
        assigned.dedup();
        assigned.retain(|variable| declared.binary_search(variable).is_err());
        assigned
    }

    fn promoted_root(&self, pointer: Value) -> Option<Value> {
        Some(self.module.root(pointer).0).filter(|&root| self.variables[root].is_promoted())
    }

    fn block(&mut self, block: Block, targets: Targets) {
        for instruction in std::mem::take(&mut self.module[block].body) {
            self.replacements.apply(self.module, instruction);
            let op = self.module[instruction].op;
            match op {
                Op::Yield => self.pass(instruction, targets.yields),
                Op::Break => self.pass(instruction, targets.breaks),
                Op::Continue => self.pass(instruction, targets.continues),
                Op::Control(control) => self.construct(instruction, control, targets),
                Op::Local | Op::Access { .. } | Op::Load(_) | Op::Store(_) if self.absorb(block, instruction) => {
                    continue;
                }
                _ => {}
            }
            self.module[block].body.push(instruction);
        }
    }

    /// Does the work of an instruction on a promoted variable, and says whether it is one.
    fn absorb(&mut self, block: Block, instruction: Value) -> bool {
        let data = self.module[instruction];
        let operands = Values::from_slice(self.module.operands(instruction));
        let (root, indices) = self.module.root(if data.op == Op::Local { instruction } else { operands[0] });
        if let Some(table) = self.variables[root].table() {
            self.module.set_operands(root, &[table]);
            return matches!(data.op, Op::Store(_));
        }
        if !self.variables[root].is_promoted() {
            return false;
        }
        let indices = Values::from_slice(indices);
        let mut builder = Builder { module: self.module, block, span: data.span };
        match data.op {
            Op::Local => {
                let ty = builder.module.pointer_type(root).pointee;
                self.current.set(root, operands.first().copied().unwrap_or_else(|| builder.module.zero(ty)));
            }
            Op::Load(_) => self.replacements.set(instruction, read(&mut builder, self.current.get(root), &indices)),
            Op::Store(_) => {
                let whole = write(&mut builder, self.current.get(root), &indices, operands[1]);
                self.assign(root, whole);
            }
            _ => {}
        }
        true
    }

    /// The value takes the variable's name, unless it has one.
    fn assign(&mut self, variable: Value, value: Value) {
        self.current.set(variable, value);
        let module = &mut *self.module;
        let name = match module[variable].op {
            Op::Global(global) => Some(&module[global].name),
            _ => module.names.get(&variable),
        };
        if let Some(name) = name.filter(|_| !module.is_constant(value) && module[value].op != Op::SpecConstant).cloned()
        {
            module.names.entry(value).or_insert(name);
        }
    }

    fn pass(&mut self, source: Value, variables: &[Value]) {
        variables.iter().for_each(|&variable| self.module.push_operand(source, self.current.get(variable)));
    }

    /// Gives `join` a parameter for each variable, which then holds it.
    fn receive(&mut self, join: Join, variables: &[Value]) -> Values {
        let mut params = Values::new();
        for &variable in variables {
            let ty = self.module.pointer_type(variable).pointee;
            params.push(self.module.add_value(Op::Param, ty, &[], self.module[variable].span));
            self.assign(variable, params[params.len() - 1]);
        }
        join.params_mut(self.module).extend(&params);
        params
    }

    fn restore(&mut self, variables: &[Value], values: &[Value]) {
        variables.iter().zip(values).for_each(|(&variable, &value)| self.current.set(variable, value));
    }

    fn construct(&mut self, instruction: Value, control: Control, outer: Targets) {
        let Assigned { mut anywhere, mut in_first_arm } = std::mem::take(&mut self.assigned[control]);
        for list in [&mut anywhere, &mut in_first_arm] {
            list.retain(|&variable| self.variables[variable].is_promoted());
        }
        let arms = self.module[control].arms.clone();
        let kind = &self.module[control].kind;
        let breaks = if *kind == ControlKind::If { outer.breaks } else { &anywhere };
        let targets = Targets { yields: &anywhere, breaks, continues: outer.continues };
        if *kind == ControlKind::Loop {
            self.pass(instruction, &anywhere);
            let params = self.receive(Join::Body(control, instruction), &anywhere);
            self.block(arms[0], Targets { continues: &in_first_arm, ..targets });
            self.restore(&anywhere, &params);
            self.receive(Join::Continuing(control), &in_first_arm);
            self.block(arms[1], targets);
        } else {
            let before: Values = anywhere.iter().map(|&variable| self.current.get(variable)).collect();
            for arm in arms {
                self.restore(&anywhere, &before);
                self.block(arm, targets);
            }
        }
        self.receive(Join::After(control), &anywhere);
    }
}

fn read(builder: &mut Builder, whole: Value, indices: &[Value]) -> Value {
    indices.iter().fold(whole, |outer, &index| match builder.module.integer(index) {
        Some(index)
            if !builder.ty(outer).is_vector() || (0..builder.ty(outer).shape().rows.into()).contains(&index) =>
        {
            builder.extract(outer, index as u32)
        }
        _ => builder.emit(Op::ExtractDynamic, builder.module.types.part(builder.ty(outer), 0), &[outer, index]),
    })
}

/// `whole` with `part` at the place that the constant `indices` name.
fn write(builder: &mut Builder, whole: Value, indices: &[Value], part: Value) -> Value {
    let [first, rest @ ..] = indices else { return part };
    let index = builder.module.integer(*first).expect("a promoted store's indices are constants") as u32;
    let outer = if rest.is_empty() { whole } else { builder.extract(whole, index) };
    let part = write(builder, outer, rest, part);
    builder.emit(Op::Insert(index), builder.ty(whole), &[whole, part])
}
