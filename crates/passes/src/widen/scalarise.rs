//! Takes every vector, matrix, array and struct in `main` apart into scalars.
//!
//! Only what reaches memory or the host still takes or gives a vector, through `Construct` and `Extract`. A `switch`
//! becomes a row of `if`s in a block that runs once, so that widening has one kind of branch to deal with.

use cranelift_entity::SecondaryMap;
use smallvec::smallvec;
use texelc_ir::{Block, Builder, Case, Control, ControlKind, Math, Module, Op, Scalar, Type, Value, Values};
use texelc_source::Diagnostic;
use texelc_source::limits::WIDENED_VALUE_SCALARS;

use super::variables::{Variables, constant_scalars, scalar_types};
use super::{check_size, too_large};
use crate::structure::{once, scalar_count};

pub fn scalarise(module: &mut Module) -> Result<(), Diagnostic> {
    let (source, body) = (module[module.entry].body, module.add_block());
    let (variables, first_value) = (Variables::new(module), module.values.len());
    let builder = Builder::new(module, body);
    let mut scalariser = Scalariser { builder, variables, scalars: SecondaryMap::new(), first_value };
    for (global, initializer) in scalariser.variables.initializers(scalariser.builder.module) {
        scalariser.store(global, initializer)?;
    }
    scalariser.append(source)?;
    module.functions[module.entry].body = body;
    Ok(())
}

struct Scalariser<'m> {
    builder: Builder<'m>,
    variables: Variables,
    scalars: SecondaryMap<Value, Values>,
    first_value: usize,
}

impl Scalariser<'_> {
    fn append(&mut self, source: Block) -> Result<(), Diagnostic> {
        for instruction in std::mem::take(&mut self.builder.module[source].body) {
            check_size(self.builder.module, self.builder.module.values.len() - self.first_value)?;
            self.builder.span = self.builder.module[instruction].span;
            self.scalars[instruction] = self.instruction(instruction)?;
        }
        Ok(())
    }

    /// A copy of `source`.
    fn block(&mut self, source: Block) -> Result<Block, Diagnostic> {
        let block = self.builder.module.add_block();
        self.builder.module[block].params = self.params(self.builder.module[source].params.clone())?;
        let outer = std::mem::replace(&mut self.builder.block, block);
        self.append(source)?;
        self.builder.block = outer;
        Ok(block)
    }

    fn params(&mut self, params: Vec<Value>) -> Result<Vec<Value>, Diagnostic> {
        let mut all = Vec::new();
        for param in params {
            let (data, module) = (self.builder.module[param], &mut *self.builder.module);
            count(module, data.ty)?;
            let types = scalar_types(&module.types, data.ty).into_iter().map(Type::scalar);
            self.scalars[param] = types.map(|ty| module.add_value(Op::Param, ty, &[], data.span)).collect();
            all.extend(&self.scalars[param]);
        }
        Ok(all)
    }

    fn scalars(&mut self, value: Value) -> Result<Values, Diagnostic> {
        if !self.builder.module.is_constant(value) {
            return Ok(self.scalars[value].clone());
        }
        count(self.builder.module, self.builder.ty(value))?;
        Ok(constant_scalars(&mut self.builder, value))
    }

    /// The scalars of all `values`, in one list.
    fn joined(&mut self, values: &[Value]) -> Result<Values, Diagnostic> {
        let mut all = Values::new();
        for &value in values {
            all.extend(self.scalars(value)?);
        }
        Ok(all)
    }

    fn instruction(&mut self, instruction: Value) -> Result<Values, Diagnostic> {
        let (op, ty) = (self.builder.module[instruction].op, self.builder.module[instruction].ty);
        let operands = Values::from_slice(self.builder.module.operands(instruction));
        match op {
            Op::Local | Op::Access { .. } => {}
            Op::Load(_) => {
                count(self.builder.module, ty)?;
                let (root, indices) = self.place(operands[0])?;
                return Ok(self.variables.load(&mut self.builder, root, &indices));
            }
            Op::Store(_) => self.store(operands[0], operands[1])?,
            Op::Control(control) => self.construct(control, &operands)?,
            Op::Kernel(_) | Op::Print(_) | Op::Barrier { .. } => return self.keep(op, ty, &operands),
            _ if op.is_exit() => {
                let passed = self.joined(&operands)?;
                self.builder.effect(op, &passed);
            }
            _ => return self.compute(op, ty, &operands),
        }
        Ok(Values::new())
    }

    fn compute(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Values, Diagnostic> {
        let mut all = self.joined(operands)?;
        let size = count(self.builder.module, ty)?;
        let builder = &mut self.builder;
        Ok(match op {
            Op::Construct => all,
            Op::Extract(index) => all[start(builder.module, builder.ty(operands[0]), index)..][..size].into(),
            Op::Insert(index) => {
                let part: Values = all.drain(size..).collect();
                all[start(builder.module, ty, index)..][..part.len()].copy_from_slice(&part);
                all
            }
            Op::Shuffle(picks) => picks[..size].iter().map(|&pick| all[usize::from(pick)]).collect(),
            Op::ExtractDynamic => smallvec![choose(builder, &all[..all.len() - 1], all[all.len() - 1])],
            Op::Bitcast if all.len() != size => regroup_bits(builder, &all, scalar_types(&builder.module.types, ty)[0]),
            Op::Bitcast if ty.numeric().is_none() => smallvec![builder.bitcast(all[0], Type::U64)],
            Op::Math { op: reduction @ (Math::Any | Math::All), .. } => {
                let op = if reduction == Math::Any { Math::Or } else { Math::And };
                smallvec![all[1..].iter().fold(all[0], |so_far, &next| builder.math(op, &[so_far, next]))]
            }
            _ => {
                let scalar = Type::scalar(ty.shape().scalar);
                let arguments = |component| all.iter().copied().skip(component).step_by(size).collect::<Values>();
                (0..size).map(|component| builder.emit(op, scalar, &arguments(component))).collect()
            }
        })
    }

    /// Copies an instruction that takes or gives whole vectors.
    fn keep(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Values, Diagnostic> {
        let mut whole = Values::from_slice(operands);
        for operand in &mut whole {
            if self.builder.ty(*operand).numeric().is_some() {
                let scalars = self.scalars(*operand)?;
                *operand = self.builder.construct(self.builder.ty(*operand), &scalars);
            }
        }
        let result = self.builder.push(op, ty, &whole);
        Ok(if ty == Type::VOID { Values::new() } else { self.builder.parts(result) })
    }

    fn place(&mut self, pointer: Value) -> Result<(Value, Values), Diagnostic> {
        let (root, indices) = self.builder.module.root(pointer);
        Ok((root, self.joined(&Values::from_slice(indices))?))
    }

    fn store(&mut self, pointer: Value, value: Value) -> Result<(), Diagnostic> {
        let (root, indices) = self.place(pointer)?;
        if indices.is_empty() && self.builder.module[value].op == Op::Zero {
            self.variables.clear(&mut self.builder, root);
        } else {
            let scalars = self.scalars(value)?;
            self.variables.store(&mut self.builder, root, &indices, &scalars);
        }
        Ok(())
    }

    fn construct(&mut self, source: Control, operands: &[Value]) -> Result<(), Diagnostic> {
        let data = self.builder.module[source].clone();
        let operands = self.joined(operands)?;
        let arms = data.arms.iter().map(|&arm| self.block(arm)).collect::<Result<Vec<Block>, Diagnostic>>()?;
        let control = match &data.kind {
            ControlKind::Switch(cases) => chain_cases(&mut self.builder, operands[0], cases, &arms),
            _ => self.builder.control(data.kind, &operands, &arms),
        };
        self.builder.module[control].results = self.params(data.results)?;
        Ok(())
    }
}

fn count(module: &Module, ty: Type) -> Result<usize, Diagnostic> {
    let count = scalar_count(module, ty).filter(|&count| count <= WIDENED_VALUE_SCALARS).map(|count| count as usize);
    count.ok_or_else(|| too_large(module, &format!("copies more than {WIDENED_VALUE_SCALARS} scalars at once")))
}

/// How many scalars come before a composite's part.
fn start(module: &Module, ty: Type, index: u32) -> usize {
    let size = |index| scalar_count(module, module.types.part(ty, index)).unwrap_or(0);
    (if module.types.as_struct(ty).is_some() { (0..index).map(size).sum() } else { size(0) * index }) as usize
}

fn choose(builder: &mut Builder, choices: &[Value], index: Value) -> Value {
    choices[1..].iter().zip(1u32..).fold(choices[0], |earlier, (&choice, position)| {
        let chosen = builder.math_with(Math::Equal, index, position);
        builder.math(Math::Select, &[chosen, choice, earlier])
    })
}

/// The same bits as scalars of another width.
fn regroup_bits(builder: &mut Builder, scalars: &[Value], to: Scalar) -> Values {
    let from = builder.ty(scalars[0]).shape().scalar;
    let words: Values = scalars.iter().map(|&scalar| builder.bitcast(scalar, Type::scalar(from.unsigned()))).collect();
    let mut regrouped = Values::new();
    for group in words.chunks((to.bits() / from.bits()).max(1) as usize) {
        for skipped in (0..from.bits()).step_by(to.bits() as usize) {
            let mut word = builder.constant(Type::scalar(to.unsigned()), 0);
            for (&part, position) in group.iter().zip(0..) {
                let low = builder.math_with(Math::ShiftRight, part, skipped);
                let resized = builder.convert(low, to.unsigned());
                let placed = builder.math_with(Math::ShiftLeft, resized, position * from.bits());
                word = builder.math(Math::Or, &[placed, word]);
            }
            regrouped.push(builder.bitcast(word, Type::scalar(to)));
        }
    }
    regrouped
}

/// Appends a block that tests each case in turn, and runs the default if it gets to its end.
fn chain_cases(builder: &mut Builder, selector: Value, cases: &[Case], arms: &[Block]) -> Control {
    let (chain, scalar) = (builder.module.add_block(), builder.ty(selector).shape().scalar);
    let mut default = Vec::new();
    builder.within(chain, |builder| {
        for (case, &arm) in cases.iter().zip(arms) {
            let mut body = std::mem::take(&mut builder.module[arm].body);
            if case.default {
                default = body;
                continue;
            }
            let matches = case.labels.iter().fold(builder.constant(Type::BOOL, false), |earlier, &label| {
                let label = builder.module.literal(scalar, label);
                let equal = builder.math(Math::Equal, &[selector, label]);
                builder.math(Math::Or, &[equal, earlier])
            });
            builder.if_then(matches, |builder| builder.module.blocks[builder.block].body.append(&mut body));
        }
    });
    builder.module[chain].body.append(&mut default);
    once(builder, chain)
}
