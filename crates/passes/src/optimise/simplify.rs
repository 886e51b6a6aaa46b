//! One walk in program order that folds, shares repeated work and takes the branches that are already decided.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{
    Block, Builder, Control, ControlKind, Hint, Math, Memory, Module, Op, Pointer, Replacements, Scalar, Space, Span,
    Type, Value, Values, fold,
};

use super::algebra::{Simpler, operands_of, simplify_cast, simplify_math};
use super::composites::simplify_composite;
use crate::join::{Join, ends_in};
use crate::structure::once_kind;

/// An `if` whose arms hold no more than this many cheap instructions computes both and selects.
const MAX_SPECULATED: usize = 6;
/// How many rules may apply to one instruction in a row.
const MAX_RULES: usize = 4;

/// Folds constants, applies identities, shares repeated work, and takes decided branches. It leaves dead code behind.
pub fn simplify(module: &mut Module) {
    let mut simplifier = Simplifier {
        module,
        replacements: Replacements::default(),
        known: FxHashMap::default(),
        learnt: Vec::new(),
        writes: 1,
        depths: SecondaryMap::new(),
        depth: 0,
        continuing: false,
    };
    for function in simplifier.module.reachable_functions() {
        simplifier.block(simplifier.module[function].body);
    }
}

/// What an instruction computes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    ty: Type,
    operands: Values,
    /// For a read of memory that can change: how many effects came before it.
    writes: u32,
}

struct Simplifier<'m> {
    module: &'m mut Module,
    replacements: Replacements,
    /// The expressions that are visible here, and the order in which they came.
    known: FxHashMap<Expression, Value>,
    learnt: Vec<Expression>,
    writes: u32,
    /// How deep the block that defines each value is nested.
    depths: SecondaryMap<Value, u32>,
    depth: u32,
    continuing: bool,
}

impl Simplifier<'_> {
    fn block(&mut self, block: Block) {
        let visible = self.learnt.len();
        self.depth += 1;
        self.module[block].params.iter().for_each(|&param| self.depths[param] = self.depth);
        let body = std::mem::take(&mut self.module[block].body);
        self.append(block, body);
        self.depth -= 1;
        for expression in self.learnt.drain(visible..) {
            self.known.remove(&expression);
        }
    }

    /// Appends what is left of `instructions` to `block`, up to the first exit.
    fn append(&mut self, block: Block, instructions: Vec<Value>) {
        for instruction in instructions {
            if self.module.exit(block).is_some() {
                return;
            }
            self.replacements.apply(self.module, instruction);
            match self.module[instruction].op {
                Op::Control(control) => self.construct(block, instruction, control),
                _ => {
                    let value = self.instruction(block, instruction);
                    self.replacements.set(instruction, value);
                }
            }
        }
    }

    /// Appends an instruction unless something can stand in for it, and gives its value.
    fn instruction(&mut self, block: Block, instruction: Value) -> Value {
        if let Some(value) = apply_rules(&mut Builder::new(self.module, block), instruction) {
            return value;
        }
        let (op, ty) = (self.module[instruction].op, self.module[instruction].ty);
        let operands = Values::from_slice(self.module.operands(instruction));
        if let Some(writes) = self.version(op, &operands) {
            let expression = Expression { op, ty, operands, writes };
            if let Some(&value) = self.known.get(&expression) {
                return value;
            }
            self.learn(expression, instruction);
        } else if op.has_effects() && !op.is_exit() {
            self.writes += 1;
            if let (Op::Store(Memory::PLAIN), &[pointer, stored]) = (op, &operands[..]) {
                let (op, ty) = (Op::Load(Memory::PLAIN), self.module[stored].ty);
                self.learn(Expression { op, ty, operands: smallvec![pointer], writes: self.writes }, stored);
            }
        }
        self.depths[instruction] = self.depth;
        self.module[block].body.push(instruction);
        instruction
    }

    fn emit(&mut self, block: Block, op: Op, ty: Type, operands: &[Value], span: Span) -> Value {
        let instruction = self.module.add_value(op, ty, operands, span);
        self.instruction(block, instruction)
    }

    fn learn(&mut self, expression: Expression, value: Value) {
        self.learnt.push(expression.clone());
        self.known.insert(expression, value);
    }

    /// For an instruction that may be shared, the state of memory that it depends on.
    fn version(&self, op: Op, operands: &[Value]) -> Option<u32> {
        let is_fixed = |pointer| {
            let Pointer { space, pointee, .. } = self.module.pointer_type(pointer);
            // Only the `bool` among the inputs, `gl_HelperInvocation`, can change.
            space.is_constant() || space == Space::Input && pointee != Type::BOOL
        };
        match op {
            // SPIR-V wants it in the block that uses it.
            Op::CombineSampler => None,
            Op::Load(Memory::PLAIN) | Op::Kernel(KernelOp::Load { memory: Memory::PLAIN, .. }) => {
                Some(if is_fixed(operands[0]) { 0 } else { self.writes })
            }
            Op::ImageLoad(Memory::PLAIN) | Op::Texture(_) | Op::Kernel(KernelOp::ReadImage) => Some(self.writes),
            _ => op.is_pure().then_some(0),
        }
    }

    fn construct(&mut self, block: Block, instruction: Value, control: Control) {
        match self.module[control].kind {
            ControlKind::If => self.if_else(block, instruction, control),
            ControlKind::Switch(_) => self.switch(block, instruction, control),
            ControlKind::Loop => {
                let (body, continuing) = (self.module[control].arms[0], self.module[control].arms[1]);
                self.drop_invariants(instruction, control);
                // Memory may have changed in an earlier iteration.
                self.writes += 1;
                self.block(body);
                // The body's parameters are the only values from the loop that the continuing block sees.
                self.module[body].params.iter().for_each(|&param| self.depths[param] = self.depth);
                self.drop_agreed(Join::Continuing(control));
                self.module[body].params.iter().for_each(|&param| self.depths[param] += 1);
                let outer = std::mem::replace(&mut self.continuing, true);
                self.block(continuing);
                self.continuing = outer;
                self.finish(block, instruction, control);
            }
        }
    }

    fn if_else(&mut self, block: Block, instruction: Value, control: Control) {
        if let Some(&[opposite]) = operands_of(self.module, self.module.operands(instruction)[0], Math::Not) {
            self.module.operands_mut(instruction)[0] = opposite;
            self.module[control].arms.swap(0, 1);
        }
        let condition = self.module.operands(instruction)[0];
        let arms = [self.module[control].arms[0], self.module[control].arms[1]];
        if let Some(truth) = self.module.number(condition) {
            return self.splice(block, control, arms[usize::from(truth.as_i64() == 0)], Op::Yield);
        }
        let yields = arms.map(|arm| ends_in(self.module, arm, Op::Yield));
        if yields[0] != yields[1] {
            // The arm that goes on can follow the `if`, which then needs no results.
            let going_on = usize::from(yields[1]);
            let empty = self.module.add_block();
            Builder::new(self.module, empty).effect(Op::Yield, &[]);
            let mut leaving = self.module[control].clone();
            (leaving.arms[going_on], leaving.results) = (empty, Vec::new());
            self.module[instruction].op = Op::Control(self.module.controls.push(leaving));
            self.block(arms[1 - going_on]);
            self.module[block].body.push(instruction);
            return self.splice(block, control, arms[going_on], Op::Yield);
        }
        arms.into_iter().for_each(|arm| self.block(arm));
        self.drop_agreed(Join::After(control));
        if self.may_speculate(control) {
            self.speculate(block, instruction, control);
        } else {
            self.finish(block, instruction, control);
        }
    }

    fn switch(&mut self, block: Block, instruction: Value, control: Control) {
        let selector = self.module[self.module.operands(instruction)[0]].op;
        let data = &mut self.module[control];
        if let (Op::Literal(bits), ControlKind::Switch(cases)) = (selector, &data.kind) {
            let labelled = cases.iter().position(|case| case.labels.contains(&bits.get()));
            let taken = labelled.or_else(|| cases.iter().position(|case| case.default));
            data.arms = smallvec![data.arms[taken.expect("a switch has a default")]];
            data.kind = once_kind();
        }
        let arms = data.arms.clone();
        if let &[arm] = &arms[..]
            && Join::After(control).sources(self.module).iter().all(|&exit| self.module.exit(arm) == Some(exit))
        {
            return self.splice(block, control, arm, Op::Break);
        }
        arms.into_iter().for_each(|arm| self.block(arm));
        self.finish(block, instruction, control);
    }

    /// Appends an arm in the place of its construct, which the arm leaves by `exit` at its end or not at all.
    fn splice(&mut self, block: Block, control: Control, arm: Block, exit: Op) {
        let mut body = std::mem::take(&mut self.module[arm].body);
        let leaving = body.pop_if(|last| self.module[*last].op == exit);
        self.append(block, body);
        if let Some(leaving) = leaving {
            for (&result, &passed) in self.module[control].results.iter().zip(self.module.operands(leaving)) {
                self.replacements.set(result, self.replacements.get(passed));
            }
        } else if self.continuing {
            // It never ends, but the continuing block must keep its own exit.
            if ends_in(self.module, block, Op::Unreachable) {
                self.module[block].body.pop();
            }
            for result in self.module[control].results.clone() {
                self.replacements.set(result, self.module.zero(self.module[result].ty));
            }
        }
    }

    /// Appends a construct whose arms are done.
    fn finish(&mut self, block: Block, instruction: Value, control: Control) {
        let is_left = self.drop_agreed(Join::After(control));
        self.module[control].results.iter().for_each(|&result| self.depths[result] = self.depth);
        self.module[block].body.push(instruction);
        if !is_left && !self.continuing {
            Builder::new(self.module, block).effect(Op::Unreachable, &[]);
        }
    }

    /// Replaces each parameter for which every source passes the same visible value. Says whether there is a source.
    fn drop_agreed(&mut self, join: Join) -> bool {
        let sources = join.sources(self.module);
        for (index, param) in Values::from_slice(join.params(self.module)).into_iter().enumerate() {
            let mut passed = sources.iter().map(|&source| self.module.operands(source)[index]);
            match passed.next() {
                None => self.replacements.set(param, self.module.zero(self.module[param].ty)),
                Some(first) if self.depths[first] <= self.depth && passed.all(|other| other == first) => {
                    self.replacements.set(param, first);
                }
                Some(_) => {}
            }
        }
        join.retain(self.module, |param| self.replacements.get(param) == param);
        !sources.is_empty()
    }

    /// Replaces the parameters that go round the loop unchanged by their first values.
    fn drop_invariants(&mut self, instruction: Value, control: Control) {
        let join = Join::Body(control, instruction);
        let &[_, back] = &join.sources(self.module)[..] else { return };
        let passed = self.module.operands(instruction).iter().zip(self.module.operands(back));
        for (&param, (&first, &next)) in join.params(self.module).iter().zip(passed) {
            if next == param || self.replacements.get(next) == first {
                self.replacements.set(param, first);
            }
        }
        join.retain(self.module, |param| self.replacements.get(param) == param);
    }

    fn may_speculate(&self, control: Control) -> bool {
        let (module, data) = (&*self.module, &self.module[control]);
        let mut instructions = data.arms.iter().flat_map(|&arm| &module[arm].body);
        data.hint != Some(Hint::DontFlatten)
            && instructions.clone().count() <= MAX_SPECULATED + data.arms.len()
            && instructions.all(|&instruction| is_cheap(module, instruction) || module[instruction].op == Op::Yield)
            && data.results.iter().all(|&result| module[result].ty.is_scalar() || module[result].ty.is_vector())
    }

    fn speculate(&mut self, block: Block, instruction: Value, control: Control) {
        let (condition, span) = (self.module.operands(instruction)[0], self.module[instruction].span);
        let [then, otherwise] = [0, 1].map(|index| {
            let arm = self.module[control].arms[index];
            let mut body = std::mem::take(&mut self.module[arm].body);
            let exit = body.pop().expect("an arm has an exit");
            self.append(block, body);
            self.replacements.apply(self.module, exit);
            Values::from_slice(self.module.operands(exit))
        });
        for (index, result) in self.module[control].results.clone().into_iter().enumerate() {
            let ty = self.module[result].ty;
            let copies = Values::from_elem(condition, ty.shape().rows as usize);
            let conditions = match copies.len() {
                1 => condition,
                _ => self.emit(block, Op::Construct, ty.with_scalar(Scalar::Bool), &copies, span),
            };
            let selected =
                self.emit(block, Op::math(Math::Select), ty, &[conditions, then[index], otherwise[index]], span);
            if let Some(name) = self.module.names.remove(&result).filter(|_| !self.module.is_constant(selected)) {
                self.module.names.entry(selected).or_insert(name);
            }
            self.replacements.set(result, selected);
        }
    }
}

/// Whether an instruction costs little, and does no harm with any operands.
pub fn is_cheap(module: &Module, instruction: Value) -> bool {
    use Math::*;
    match module[instruction].op {
        Op::Math { op, .. } => {
            matches!(op, Neg | Add | Sub | Mul | Scale | Abs | Min | Max | Floor | Fma | Select | Any | All)
                || matches!(op, Not | And | Or | Xor | ShiftLeft | ShiftRight)
                || matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | IsNan | IsInf)
        }
        Op::Convert | Op::Bitcast | Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) => true,
        _ => false,
    }
}

/// Simplifies an instruction in place, or gives the value that stands in for it.
fn apply_rules(builder: &mut Builder, instruction: Value) -> Option<Value> {
    for _ in 0..MAX_RULES {
        let (op, ty) = (builder.module[instruction].op, builder.module[instruction].ty);
        let operands = Values::from_slice(builder.module.operands(instruction));
        if op.is_pure()
            && operands.iter().all(|&operand| builder.module.is_constant(operand))
            && let Some(constant) = fold::evaluate(builder, op, ty, &operands)
        {
            return Some(constant);
        }
        let simpler = match op {
            Op::Math { op, .. } => simplify_math(builder, op, ty, &operands),
            Op::Convert | Op::Bitcast => simplify_cast(builder.module, op, ty, operands[0]),
            Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::ExtractDynamic | Op::Shuffle(_) => {
                simplify_composite(builder, instruction)
            }
            _ => None,
        };
        match simpler? {
            Simpler::Value(value) => return Some(value),
            Simpler::Instruction(new, new_operands) if new == op && new_operands == operands => break,
            Simpler::Instruction(new, new_operands) => {
                builder.module[instruction].op = match (op, new) {
                    (Op::Math { precise, .. }, Op::Math { op, .. }) => Op::Math { op, precise },
                    _ => new,
                };
                builder.module.set_operands(instruction, &new_operands);
            }
        }
    }
    None
}
