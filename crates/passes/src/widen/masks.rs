//! Control flow for lanes that may disagree.
//!
//! A construct that is not masked ([`super::divergence`]) keeps its branches. In a masked one, lanes that take an exit
//! leave their values in variables at its target and wait. The code that they ran lies in a *region*, a block that
//! runs once, which `Break` skips the rest of as soon as no lane is left in it. A masked loop is its own region.

use smallvec::smallvec;
use texelc_ir::{Block, Control, ControlKind, Math, Op, Scalar, Type, Value, Values};

use super::barriers::waits;
use super::divergence::iteration;
use super::widener::Widener;
use crate::optimise::is_cheap;
use crate::structure::{add_params, add_results, contains, exit_if, once};

/// An arm of up to this many cheap instructions runs without a test for whether any lane takes it.
const MAX_UNTESTED: usize = 10;

/// A join that exits are aimed at.
pub enum Target {
    /// It keeps its branches. These are the types that it takes, and then the mask if lanes may have left before it.
    Plain {
        types: Vec<Type>,
        takes_mask: bool,
    },
    Masked(Meeting),
}

/// The variables in which lanes wait at a join.
pub struct Meeting {
    arrived: Value,
    values: Values,
    /// Whether lanes may be waiting already.
    occupied: bool,
}

/// For each kind of exit, its place among the widener's targets.
#[derive(Clone, Copy, Default)]
pub struct Targets {
    yields: usize,
    breaks: usize,
    continues: usize,
}

impl Widener<'_> {
    pub fn exit(&mut self, exit: Value, targets: Targets) {
        let (op, mut operands) = (self.lanes.builder.module[exit].op, self.operands(exit));
        let index = match op {
            Op::Yield => targets.yields,
            Op::Break => targets.breaks,
            Op::Continue => targets.continues,
            _ => {
                self.lanes.builder.effect(op, &[]);
                return;
            }
        };
        let lanes = &mut self.lanes;
        match &mut self.targets[index] {
            Target::Plain { types, takes_mask } => {
                for (operand, _) in operands.iter_mut().zip(types).filter(|(_, ty)| ty.is_vector()) {
                    *operand = lanes.wide(*operand);
                }
                operands.extend(takes_mask.then_some(self.mask));
                lanes.builder.effect(op, &operands);
            }
            Target::Masked(meeting) => {
                for (&variable, mut value) in meeting.values.iter().zip(operands) {
                    if lanes.builder.module.pointer_type(variable).pointee.is_vector() {
                        value = lanes.wide(value);
                    }
                    if meeting.occupied {
                        let waiting = lanes.builder.load(variable);
                        value = lanes.builder.math(Math::Select, &[self.mask, value, waiting]);
                    }
                    lanes.builder.store(variable, value);
                }
                meeting.occupied = true;
                let earlier = lanes.builder.load(meeting.arrived);
                let arrived = lanes.builder.math(Math::Or, &[self.mask, earlier]);
                lanes.builder.store(meeting.arrived, arrived);
                lanes.builder.effect(Op::Break, &[]);
            }
        }
    }

    pub fn construct(&mut self, instruction: Value, control: Control, targets: Targets) {
        let data = self.lanes.builder.module[control].clone();
        let (operands, entry) = (self.operands(instruction), self.mask);
        let (masked, crossed) = (self.divergence.is_masked(instruction), self.divergence.is_crossed(instruction));
        // Lanes leave a loop over many iterations.
        let own =
            self.open(&data.results, masked, data.kind == ControlKind::Loop, crossed && data.kind == ControlKind::If);
        let plain = match data.kind {
            ControlKind::If if masked => {
                self.masked_if(operands[0], [data.arms[0], data.arms[1]], Targets { yields: own, ..targets });
                None
            }
            ControlKind::If => {
                let arms = [0, 1].map(|arm| self.copy(data.arms[arm], entry, Targets { yields: own, ..targets }));
                Some(self.lanes.builder.control(ControlKind::If, &operands, &arms))
            }
            ControlKind::Switch(_) => Some(self.region(data.arms[0], entry, Targets { breaks: own, ..targets })),
            ControlKind::Loop => Some(self.repeat(control, masked, &operands, own)),
        };
        self.mask = entry;
        let results = match self.targets.pop().expect("its own target") {
            Target::Masked(meeting) => self.meet(&meeting, crossed),
            Target::Plain { types, takes_mask } => {
                let control = plain.expect("a construct that keeps its branches");
                let results = add_results(self.lanes.builder.module, control, &types);
                if takes_mask {
                    self.mask = self.lanes.builder.module.add_result(control, self.lanes.vector(Scalar::Bool));
                }
                results
            }
        };
        self.bind(&data.results, &results);
    }

    fn types(&self, params: &[Value]) -> Vec<Type> {
        let ty = |&param: &Value| {
            let ty = self.lanes.builder.ty(param);
            if self.divergence.varies(param) { self.lanes.vector(ty.shape().scalar) } else { ty }
        };
        params.iter().map(ty).collect()
    }

    fn bind(&mut self, params: &[Value], values: &[Value]) {
        params.iter().zip(values).for_each(|(&param, &value)| self.values.set(param, value));
    }

    /// Adds the target for a join with these parameters, and gives its place.
    fn open(&mut self, params: &[Value], masked: bool, occupied: bool, takes_mask: bool) -> usize {
        let (types, mask) = (self.types(params), self.lanes.vector(Scalar::Bool));
        let mut variable = |&ty: &Type| {
            let builder = &mut self.lanes.builder;
            let (variable, zero) = (builder.local(ty), builder.module.zero(ty));
            builder.store(variable, zero);
            variable
        };
        self.targets.push(match masked {
            true => Target::Masked(Meeting {
                arrived: variable(&mask),
                values: types.iter().map(variable).collect(),
                occupied,
            }),
            false => Target::Plain { types, takes_mask },
        });
        self.targets.len() - 1
    }

    /// The values of the lanes that wait. If others have `left`, goes on with only these, or leaves the region.
    fn meet(&mut self, meeting: &Meeting, left: bool) -> Values {
        let builder = &mut self.lanes.builder;
        if left {
            self.mask = builder.load(meeting.arrived);
            let any = builder.math(Math::Any, &[self.mask]);
            let none = builder.math(Math::Not, &[any]);
            exit_if(builder, none, Op::Break, &[]);
        }
        meeting.values.iter().map(|&variable| builder.load(variable)).collect()
    }

    fn within(&mut self, block: Block, build: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.lanes.builder.block, block);
        build(self);
        self.lanes.builder.block = outer;
    }

    /// A new block that runs `source` under `mask`.
    fn copy(&mut self, source: Block, mask: Value, targets: Targets) -> Block {
        let block = self.lanes.builder.module.add_block();
        self.mask = mask;
        self.within(block, |this| this.append(source, targets));
        block
    }

    fn region(&mut self, source: Block, mask: Value, targets: Targets) -> Control {
        let block = self.copy(source, mask, targets);
        once(&mut self.lanes.builder, block)
    }

    fn masked_if(&mut self, condition: Value, arms: [Block; 2], targets: Targets) {
        let (entry, opposite) = (self.mask, self.lanes.math(Math::Not, &[condition]));
        // Lanes that return in the place of a barrier must have done their work when the others go on from it.
        let mut arms = [(arms[0], condition), (arms[1], opposite)];
        arms.sort_by_key(|&(arm, _)| contains(self.lanes.builder.module, arm, waits));
        for (arm, taken) in arms {
            let mask = self.lanes.math(Math::And, &[taken, entry]);
            if self.is_harmless(arm) {
                self.region(arm, mask, targets);
                continue;
            }
            let (any, block) = (self.lanes.any(mask), self.lanes.builder.module.add_block());
            self.within(block, |this| {
                this.region(arm, mask, targets);
            });
            let mut body = std::mem::take(&mut self.lanes.builder.module[block].body);
            self.lanes.builder.if_then(any, |builder| builder.module.blocks[builder.block].body.append(&mut body));
        }
    }

    /// Whether an arm costs less than a test, and does nothing when it has no lanes.
    fn is_harmless(&self, arm: Block) -> bool {
        let module = &*self.lanes.builder.module;
        let is_harmless = |&instruction: &Value| {
            is_cheap(module, instruction) || matches!(module[instruction].op, Op::Yield | Op::Break | Op::Continue)
        };
        module[arm].body.len() <= MAX_UNTESTED && module[arm].body.iter().all(is_harmless)
    }

    /// Makes `block` take what `source` takes, and then the mask if the loop is `masked`. Gives the former's types.
    fn receive(&mut self, block: Block, source: Block, masked: bool) -> Vec<Type> {
        let originals = self.lanes.builder.module[source].params.clone();
        let types = self.types(&originals);
        let params = add_params(self.lanes.builder.module, block, &types);
        self.bind(&originals, &params);
        if masked {
            self.mask = self.lanes.builder.module.add_param(block, self.lanes.vector(Scalar::Bool));
        }
        types
    }

    fn repeat(&mut self, source: Control, masked: bool, first: &[Value], breaks: usize) -> Control {
        let module = &mut *self.lanes.builder.module;
        let (sources, arms) = (module[source].arms.clone(), [module.add_block(), module.add_block()]);
        let (passed, parted) =
            (module[sources[1]].params.clone(), self.divergence.is_masked(iteration(module, source)));
        let entry = self.mask;

        let types = self.receive(arms[0], sources[0], masked);
        self.within(arms[0], |this| {
            let targets = Targets { breaks, continues: this.open(&passed, parted, false, masked), yields: 0 };
            if parted {
                this.region(sources[0], this.mask, targets);
            } else {
                this.append(sources[0], targets);
            }
            if let Some(Target::Masked(meeting)) = this.targets.pop() {
                let mut operands = this.meet(&meeting, true);
                operands.push(this.mask);
                this.lanes.builder.effect(Op::Continue, &operands);
            }
        });

        let mut operands: Values = smallvec![];
        for (&value, ty) in first.iter().zip(&types) {
            operands.push(if ty.is_vector() { self.lanes.wide(value) } else { value });
        }
        operands.extend(masked.then_some(entry));

        self.mask = entry;
        self.receive(arms[1], sources[1], masked);
        self.targets.push(Target::Plain { types, takes_mask: masked });
        self.within(arms[1], |this| this.append(sources[1], Targets { yields: breaks + 1, ..Targets::default() }));
        self.targets.pop();
        self.lanes.builder.control(ControlKind::Loop, &operands, &arms)
    }
}
