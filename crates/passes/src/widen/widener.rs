//! Rewrites scalar code for one invocation into code for a chunk. This file has the instructions that need no more
//! than a wider type; [`super::masks`], [`super::access`] and [`super::atomics`] have the rest.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{Block, Builder, Function, Math, Module, Op, Replacements, Scalar, Type, Value, Values};

use super::divergence::Divergence;
use super::grid::{Grid, Ids};
use super::lanes::Lanes;
use super::masks::{Target, Targets};
use super::math::Library;
use crate::structure::{add_function, count_up};

/// A function that does the work of `main` for the chunk whose place it is given.
pub fn widen_main(module: &mut Module, grid: &Grid) -> Function {
    let (source, divergence) = (module[module.entry].body, Divergence::new(module, grid));
    let (function, params) = add_function(module, "chunk", grid.place_types(), Type::VOID);
    let mut lanes = Lanes::new(Builder::new(module, module[function].body), grid.lanes);
    let ids = grid.ids(&mut lanes, &params);
    let (values, components, targets, copies, library) = Default::default();
    let (chunk, mask) = (params[0], ids.mask);
    let mut widener =
        Widener { lanes, grid, divergence, chunk, ids, mask, values, components, targets, copies, library };
    widener.append(source, Targets::default());
    function
}

pub struct Widener<'m> {
    pub lanes: Lanes<'m>,
    pub grid: &'m Grid,
    pub divergence: Divergence,
    pub chunk: Value,
    ids: Ids,
    /// The active lanes. Nothing with an effect runs without one.
    pub mask: Value,
    pub values: Replacements,
    /// The components of the shader's own vectors, which only memory takes and gives.
    components: FxHashMap<Value, Values>,
    /// The joins of the enclosing constructs.
    pub targets: Vec<Target>,
    /// For each memory that invocations have their own of, the one that holds all the copies.
    pub copies: FxHashMap<Value, Value>,
    library: Library,
}

impl Widener<'_> {
    pub fn append(&mut self, source: Block, targets: Targets) {
        for index in 0..self.lanes.builder.module[source].body.len() {
            let instruction = self.lanes.builder.module[source].body[index];
            let data = self.lanes.builder.module[instruction];
            self.lanes.builder.span = data.span;
            match data.op {
                Op::Control(control) => self.construct(instruction, control, targets),
                op if op.is_exit() => self.exit(instruction, targets),
                op => match &self.instruction(instruction, op, data.ty)[..] {
                    &[value] => self.values.set(instruction, value),
                    [] => {}
                    several => {
                        self.components.insert(instruction, several.into());
                    }
                },
            }
        }
    }

    /// What stands in for each operand, with the components of vectors in line.
    pub fn operands(&mut self, instruction: Value) -> Values {
        let mut all = Values::new();
        for operand in Values::from_slice(self.lanes.builder.module.operands(instruction)) {
            match self.components.get(&operand) {
                Some(components) => all.extend_from_slice(components),
                None if self.lanes.builder.ty(operand).is_vector() => all.extend(self.lanes.builder.parts(operand)),
                None => all.push(self.values.get(operand)),
            }
        }
        all
    }

    /// Appends an instruction, and gives each component of its result.
    fn instruction(&mut self, instruction: Value, op: Op, ty: Type) -> Values {
        let operands = self.operands(instruction);
        let varies = operands.iter().any(|&operand| self.lanes.varies(operand));
        match op {
            Op::Construct => operands,
            Op::Extract(index) => smallvec![operands[index as usize]],
            Op::Shuffle(picks) => {
                picks[..ty.shape().rows as usize].iter().map(|&pick| operands[usize::from(pick)]).collect()
            }
            Op::Kernel(KernelOp::LocalId(axis)) => smallvec![self.ids.local[usize::from(axis)]],
            Op::Kernel(KernelOp::GroupId(axis)) => smallvec![self.ids.group[usize::from(axis)]],
            Op::Kernel(KernelOp::GroupCount(axis)) => smallvec![self.ids.group_count[usize::from(axis)]],
            Op::Kernel(KernelOp::Load { memory, aligned }) => {
                let place = self.place(&operands, memory);
                self.load(place, ty, aligned)
            }
            Op::Kernel(KernelOp::Store { memory, .. }) => {
                let place = self.place(&operands, memory);
                self.store(place, &operands[3..]);
                Values::new()
            }
            Op::Kernel(KernelOp::Atomic(atomic)) => self.atomic(atomic, ty, &operands),
            Op::Kernel(KernelOp::AnyLane) => smallvec![self.lanes.any(operands[0])],
            Op::Kernel(KernelOp::Shuffle) => smallvec![self.shuffle(operands[0], operands[1])],
            Op::Kernel(KernelOp::Combine(group, reduction)) => {
                let cluster = self.lanes.builder.module.integer(operands[1]).expect("a cluster's size is constant");
                smallvec![self.combine_lanes(group, reduction, operands[0], cluster as u32)]
            }
            Op::Print(_) => self.each_lane(instruction, &operands),
            Op::Kernel(_) if varies => self.each_lane(instruction, &operands),
            Op::Kernel(_) | Op::Barrier { .. } => copy_with(&mut self.lanes.builder, instruction, &operands),
            Op::Math { op: math, .. } if ty == Type::F32 => {
                let called = self.library.call(&mut self.lanes, math, &operands);
                smallvec![called.unwrap_or_else(|| self.lanes.emit(op, Scalar::F32, &operands))]
            }
            _ => smallvec![self.lanes.emit(op, ty.shape().scalar, &operands)],
        }
    }

    /// Runs an instruction that has no wide form once for each active lane.
    fn each_lane(&mut self, instruction: Value, operands: &[Value]) -> Values {
        let ty = self.lanes.builder.ty(instruction);
        self.for_lanes(self.mask, ty, operands, |builder, scalars| copy_with(builder, instruction, scalars))
    }

    /// Runs `body` on each `active` lane of `operands`, in order, and collects the components of the `ty` that it gives.
    pub fn for_lanes(
        &mut self,
        active: Value,
        ty: Type,
        operands: &[Value],
        body: impl FnOnce(&mut Builder, &[Value]) -> Values,
    ) -> Values {
        let (count, numbers) = (self.lanes.count, self.lanes.pattern(|lane| lane));
        let zeros = ty.numeric().map_or(Values::new(), |shape| {
            Values::from_elem(self.lanes.builder.constant(Type::vector(shape.scalar, count), 0), shape.rows as usize)
        });
        let step = |builder: &mut Builder, lane: Value, so_far: &[Value]| {
            let pick = |builder: &mut Builder, value: Value| match builder.ty(value).numeric() {
                Some(shape) if shape.is_vector() => {
                    builder.emit(Op::ExtractDynamic, Type::scalar(shape.scalar), &[value, lane])
                }
                _ => value,
            };
            let run = |builder: &mut Builder| {
                let scalars: Values = operands.iter().map(|&operand| pick(builder, operand)).collect();
                let (results, wide_lane) = (body(builder, &scalars), builder.splat(lane, count));
                let here = builder.math(Math::Equal, &[numbers, wide_lane]);
                let place = |(&result, &earlier)| {
                    let result = builder.splat(result, count);
                    builder.math(Math::Select, &[here, result, earlier])
                };
                results.iter().zip(so_far).map(place).collect()
            };
            let is_active = pick(builder, active);
            builder.if_else(is_active, run, |_| so_far.into())
        };
        let (any, end) = (self.lanes.any(active), self.lanes.builder.constant(Type::U32, count));
        self.lanes.builder.if_else(any, |builder| count_up(builder, end, &zeros, step), |_| zeros.clone())
    }
}

/// Appends `instruction` with other operands, given as in [`Widener::operands`], and gives its result's components.
fn copy_with(builder: &mut Builder, instruction: Value, mut scalars: &[Value]) -> Values {
    let mut operands = Values::from_slice(builder.module.operands(instruction));
    for operand in &mut operands {
        let (own, rest) = scalars.split_at(builder.ty(*operand).numeric().map_or(1, |shape| shape.rows as usize));
        (*operand, scalars) = (builder.construct(builder.ty(*operand), own), rest);
    }
    let data = builder.module[instruction];
    let result = builder.push(data.op, data.ty, &operands);
    if data.ty == Type::VOID { Values::new() } else { builder.parts(result) }
}
