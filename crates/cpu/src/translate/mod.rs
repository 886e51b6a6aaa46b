//! From the IR in scalar form to the machine's instructions.
//!
//! A value becomes a list of registers, one for each 32 bits or smaller scalar, so that building vectors, taking them
//! apart and most casts need no instruction. Each register is written in one place at first, and `allocate` then lets
//! them share.

mod access;
mod allocate;
mod arithmetic;
mod flow;
mod plan;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use texelc_ir::kernel::{Kernel, KernelOp, Watch};
use texelc_ir::{Global, Module, Op, Scalar, Scope, Storage, Value};

use crate::code::{Code, Event, Instruction, Pair, Register, Role, Site};

type Words = SmallVec<[Register; 4]>;

pub fn translate(module: &Module, kernel: &Kernel, checks: bool) -> Code {
    let uses = plan::Uses::new(module);
    let (code, memories) = plan::plan(module, kernel, &uses, checks);
    let (words, fixed, births, sites, joins, loops) = Default::default();
    let mut translator =
        Translator { module, kernel, checks, uses, code, memories, words, fixed, births, sites, joins, loops };
    assert!(translator.constant(0) == Register::ZERO);
    translator.block(module[module.entry].body);
    allocate::allocate(&mut translator.code, &translator.births, &translator.loops);
    translator.code
}

struct Translator<'a> {
    module: &'a Module,
    kernel: &'a Kernel,
    checks: bool,
    uses: plan::Uses,
    code: Code,
    /// The place of each memory among the code's.
    memories: FxHashMap<Global, usize>,
    words: SecondaryMap<Value, Words>,
    /// The registers that no instruction writes.
    fixed: FxHashMap<Role, Register>,
    /// The instruction from which each temporary must keep its value.
    births: SecondaryMap<Register, usize>,
    sites: FxHashMap<Site, u32>,
    /// Where the exits of the enclosing constructs lead, with the innermost last.
    joins: Vec<flow::Join>,
    /// The instructions of each loop.
    loops: Vec<std::ops::Range<usize>>,
}

fn words_in(scalar: Scalar) -> usize {
    scalar.bits().div_ceil(32) as usize
}

fn pair(words: &[Register]) -> Pair {
    [words[0], words.get(1).copied().unwrap_or(Register::ZERO)]
}

impl Translator<'_> {
    fn here(&self) -> usize {
        self.code.instructions.len()
    }

    fn push(&mut self, instruction: Instruction) {
        self.code.instructions.push(instruction);
    }

    fn fixed(&mut self, role: Role) -> Register {
        *self.fixed.entry(role).or_insert_with(|| self.code.registers.push(role))
    }

    fn constant(&mut self, word: u32) -> Register {
        self.fixed(Role::Constant(word))
    }

    fn temporary(&mut self) -> Register {
        let register = self.code.registers.push(Role::Temporary);
        self.births[register] = self.here();
        register
    }

    fn temporaries(&mut self, scalar: Scalar) -> Words {
        (0..words_in(scalar)).map(|_| self.temporary()).collect()
    }

    fn scalar_of(&self, value: Value) -> Scalar {
        self.module[value].ty.shape().scalar
    }

    fn words(&mut self, value: Value) -> Words {
        match self.module[value].op {
            Op::Literal(bits) => (0..words_in(self.scalar_of(value)))
                .map(|half| self.constant((bits.get() >> (32 * half)) as u32))
                .collect(),
            Op::Composite => self.joined(self.module.operands(value)),
            _ => self.words[value].clone(),
        }
    }

    fn joined(&mut self, values: &[Value]) -> Words {
        values.iter().flat_map(|&value| self.words(value)).collect()
    }

    /// Translates an instruction that is neither a construct nor an exit, and gives its value.
    fn instruction(&mut self, instruction: Value) -> Words {
        let module = self.module;
        let (data, operands) = (module[instruction], module.operands(instruction));
        match data.op {
            Op::Math { op, .. } => return self.math(op, data.ty.shape().scalar, operands),
            Op::Convert => return self.convert(operands[0], data.ty.shape().scalar),
            Op::Bitcast | Op::Construct => return self.joined(operands),
            Op::Extract(index) => {
                let size = words_in(data.ty.shape().scalar);
                return self.words(operands[0])[index as usize * size..][..size].into();
            }
            Op::Shuffle(picks) => {
                let (all, shape) = (self.joined(operands), data.ty.shape());
                let component =
                    |&pick: &u8| &all[usize::from(pick) * words_in(shape.scalar)..][..words_in(shape.scalar)];
                return picks[..shape.rows as usize].iter().flat_map(component).copied().collect();
            }
            Op::Kernel(op) => return self.kernel_op(instruction, op),
            Op::Print(text) => {
                let values = operands.iter().map(|&value| (self.scalar_of(value), pair(&self.words(value)))).collect();
                self.push(Instruction::Print { format: module.texts[text].as_str().into(), values });
            }
            Op::Barrier { execution: None, memory, semantics } if self.checks && semantics.order.releases() => {
                let to_all = memory > Scope::Workgroup && semantics.storage != Storage::SHARED;
                self.push(Instruction::Watch(Box::new(Event::Release { to_all }), data.span));
            }
            Op::Barrier { .. } => {}
            op => unreachable!("the scalar form has no {op:?}"),
        }
        Words::new()
    }

    fn kernel_op(&mut self, instruction: Value, op: KernelOp) -> Words {
        match op {
            KernelOp::Load { .. } => self.load(instruction),
            KernelOp::Store { .. } => self.store(instruction),
            KernelOp::Atomic(atomic) => self.atomic(instruction, atomic.op),
            KernelOp::Argument => {
                let global = self.module.root_global(self.module.operands(instruction)[0]);
                let argument = global.and_then(|global| plan::argument_of(self.kernel, global)).expect("an argument");
                let words = 0..self.module[instruction].ty.shape().rows as usize;
                words.map(|word| self.fixed(Role::Argument { argument, word })).collect()
            }
            KernelOp::LocalId(axis) => smallvec![self.fixed(Role::LocalId(axis.into()))],
            KernelOp::GroupId(axis) => smallvec![self.fixed(Role::GroupId(axis.into()))],
            KernelOp::GroupCount(axis) => smallvec![self.fixed(Role::GroupCount(axis.into()))],
            KernelOp::Watch(watch) => {
                let event = self.event(watch, self.module.operands(instruction));
                self.push(Instruction::Watch(Box::new(event), self.module[instruction].span));
                Words::new()
            }
            KernelOp::ImageExtent(_) | KernelOp::ImageHasAlpha | KernelOp::ReadImage | KernelOp::WriteImage => {
                unreachable!("all images are in buffer form")
            }
            KernelOp::Shuffle | KernelOp::Combine(..) | KernelOp::AnyLane | KernelOp::Permute | KernelOp::Prefetch => {
                unreachable!("only widening has {op:?}")
            }
        }
    }

    fn event(&mut self, watch: Watch, operands: &[Value]) -> Event {
        match watch {
            Watch::GroupBarrier => Event::GroupBarrier,
            Watch::SubgroupBarrier => Event::SubgroupBarrier,
            Watch::Return => Event::Return,
            Watch::Range(subject) => Event::Range {
                subject: self.module.texts[subject].as_str().into(),
                signed: self.scalar_of(operands[0]).is_signed(),
                axes: self.words(operands[0]).into_iter().zip(self.words(operands[1])).map(Into::into).collect(),
            },
        }
    }
}
