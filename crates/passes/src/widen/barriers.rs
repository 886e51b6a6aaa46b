//! Runs the chunks of a group in turns, each up to its next barrier.
//!
//! The chunk's function is cut into *stages* at each barrier and at the joins of the constructs around one. It becomes
//! a loop over a `switch` on the stage, and returns at a barrier, so that the next call can go on from there. Values
//! that outlive a stage are kept in arrays with an element for each chunk. A chunk that has ended is not waited for.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use texelc_ir::{
    Block, Builder, Case, Control, ControlKind, Function, Math, Module, Op, Replacements, Scope, Space, Type, Value,
    Values, rewrite,
};

use super::variables::{recast, stored_as};
use crate::join::catches;
use crate::structure::{LOAD, STORE, add_array, count_up, exit_if};

const ENDED: u32 = u32::MAX;

/// Whether an instruction waits for the other invocations of the group.
pub fn waits(op: Op) -> bool {
    matches!(op, Op::Barrier { execution: Some(scope), .. } if scope >= Scope::Workgroup)
}

/// Appends calls of `function`, which has no locals, for each of `chunks`, over and over until all have ended.
pub fn run_in_turns(builder: &mut Builder, function: Function, chunks: u32) {
    make_resumable(builder.module, function, chunks);
    let stages = add_array(builder.module, "stages", Type::U32, chunks, Space::Function);
    let [no, yes] = [false, true].map(|truth| builder.constant(Type::BOOL, truth));
    let [turns, chunks] = [ENDED, chunks].map(|count| builder.constant(Type::U32, count));
    count_up(builder, turns, &[], |builder, turn, _| {
        let has_started = builder.math_with(Math::NotEqual, turn, 0);
        let waiting = count_up(builder, chunks, &[no], |builder, chunk, waiting| {
            let stage = builder.push(LOAD, Type::U32, &[stages, chunk, has_started]);
            let next = builder.push(Op::Call(function), Type::U32, &[chunk, stage]);
            builder.effect(STORE, &[stages, chunk, yes, next]);
            let waits = builder.math_with(Math::NotEqual, next, ENDED);
            smallvec![builder.math(Math::Or, &[waiting[0], waits])]
        });
        let done = builder.math(Math::Not, &waiting);
        exit_if(builder, done, Op::Break, &[]);
        Values::new()
    });
}

/// Makes `function` take the stage to start from as well, and give the one to go on from.
fn make_resumable(module: &mut Module, function: Function, chunks: u32) {
    let body = module[function].body;
    let (chunk, start) = (module[body].params[0], module.add_param(body, Type::U32));
    module[function].result = Type::U32;
    let mut around_barriers = EntitySet::new();
    find_barriers(module, body, &mut around_barriers);
    let first = module.add_block();
    module[first].body = std::mem::take(&mut module[body].body);
    let slots = Slots { chunk, chunks, arrays: FxHashMap::default() };
    let mut cutter = Cutter { module, around_barriers, stages: vec![first], slots };
    cutter.cut(first, &Jumps::default());
    let Cutter { mut stages, mut slots, .. } = cutter;
    slots.carry_between(module, &stages);

    let case = |stage: usize| Case { labels: vec![stage as u64], default: false };
    let cases = (0..stages.len()).map(case).chain([Case { labels: Vec::new(), default: true }]).collect();
    let [ended, dispatch, continuing] = [(); 3].map(|()| module.add_block());
    stages.push(ended);
    suspend(&mut Builder::new(module, ended), ENDED);
    let [stage, next] = [dispatch, continuing].map(|block| module.add_param(block, Type::U32));
    let mut builder = Builder::new(module, dispatch);
    builder.control(ControlKind::Switch(cases), &[stage], &stages);
    builder.effect(Op::Unreachable, &[]);
    Builder::new(module, continuing).effect(Op::Yield, &[next]);
    let mut builder = Builder::new(module, body);
    builder.control(ControlKind::Loop, &[start], &[dispatch, continuing]);
    builder.effect(Op::Unreachable, &[]);
}

/// Collects the constructs that hold a barrier, and says whether `block` does.
fn find_barriers(module: &Module, block: Block, found: &mut EntitySet<Control>) -> bool {
    let mut any = false;
    for &instruction in &module[block].body {
        any |= waits(module[instruction].op);
        if let Op::Control(control) = module[instruction].op {
            for &arm in &module[control].arms {
                if find_barriers(module, arm, found) {
                    found.insert(control);
                    any = true;
                }
            }
        }
    }
    any
}

fn suspend(builder: &mut Builder, next: u32) {
    let next = builder.constant(Type::U32, next);
    builder.effect(Op::Return, &[next]);
}

/// A stage that starts at a join, and that join's parameters.
struct Jump {
    stage: u32,
    params: Vec<Value>,
}

/// Where each kind of exit leads, if its construct has been cut.
#[derive(Clone, Copy, Default)]
struct Jumps<'a> {
    yields: Option<&'a Jump>,
    breaks: Option<&'a Jump>,
    continues: Option<&'a Jump>,
}

impl<'a> Jumps<'a> {
    /// The jumps inside a construct, whose own exits lead to `own`.
    fn inside(self, kind: &ControlKind, own: Option<&'a Jump>) -> Jumps<'a> {
        let pick = |exit, outer| if catches(kind, exit) { own } else { outer };
        Jumps { yields: own, breaks: pick(Op::Break, self.breaks), continues: pick(Op::Continue, self.continues) }
    }
}

struct Cutter<'m> {
    module: &'m mut Module,
    around_barriers: EntitySet<Control>,
    stages: Vec<Block>,
    slots: Slots,
}

impl Cutter<'_> {
    /// A new stage that starts with `block` and takes `params`.
    fn stage(&mut self, block: Block, params: Vec<Value>) -> Jump {
        params.iter().for_each(|&param| self.slots.add(self.module, param));
        self.stages.push(block);
        Jump { stage: self.stages.len() as u32 - 1, params }
    }

    /// Leaves in `block` what comes before its first barrier, and moves the rest to new stages.
    fn cut(&mut self, mut block: Block, jumps: &Jumps) {
        for instruction in std::mem::take(&mut self.module[block].body) {
            let op = self.module[instruction].op;
            let jump = match op {
                Op::Yield => jumps.yields,
                Op::Break => jumps.breaks,
                Op::Continue => jumps.continues,
                _ => None,
            };
            match (op, jump) {
                (_, Some(jump)) => self.jump(block, instruction, jump),
                (Op::Return, _) => suspend(&mut Builder::new(self.module, block), ENDED),
                _ if waits(op) => {
                    let rest = self.module.add_block();
                    let next = self.stage(rest, Vec::new()).stage;
                    suspend(&mut Builder::new(self.module, std::mem::replace(&mut block, rest)), next);
                }
                (Op::Control(control), _) if self.around_barriers.contains(control) => {
                    block = self.cut_construct(block, instruction, control, jumps);
                }
                (Op::Control(control), _) => {
                    let inside = jumps.inside(&self.module[control].kind, None);
                    self.module[control].arms.clone().into_iter().for_each(|arm| self.cut(arm, &inside));
                    self.module[block].body.push(instruction);
                }
                _ => self.module[block].body.push(instruction),
            }
        }
    }

    /// Ends `block` with a construct that holds a barrier, and gives the stage that follows it.
    fn cut_construct(&mut self, block: Block, instruction: Value, control: Control, jumps: &Jumps) -> Block {
        let (rest, results) = (self.module.add_block(), std::mem::take(&mut self.module[control].results));
        let (after, arms) = (self.stage(rest, results), self.module[control].arms.clone());
        if self.module[control].kind == ControlKind::Loop {
            let [body, continuing] = [arms[0], arms[1]].map(|arm| {
                let params = std::mem::take(&mut self.module[arm].params);
                self.stage(arm, params)
            });
            self.jump(block, instruction, &body);
            let inside = Jumps { yields: Some(&body), breaks: Some(&after), continues: Some(&continuing) };
            arms.into_iter().for_each(|arm| self.cut(arm, &inside));
        } else {
            let inside = jumps.inside(&self.module[control].kind, Some(&after));
            arms.into_iter().for_each(|arm| self.cut(arm, &inside));
            self.module[block].body.push(instruction);
            Builder::new(self.module, block).effect(Op::Unreachable, &[]);
        }
        rest
    }

    /// Ends `block` by passing the operands of `source` to a stage. All are read before any is written.
    fn jump(&mut self, block: Block, source: Value, jump: &Jump) {
        let operands = Values::from_slice(self.module.operands(source));
        let mut builder = Builder::new(self.module, block);
        let values: Values =
            operands.into_iter().map(|value| self.slots.load(&mut builder, value).unwrap_or(value)).collect();
        jump.params.iter().zip(values).for_each(|(&param, value)| self.slots.store(&mut builder, param, value));
        let stage = builder.constant(Type::U32, jump.stage);
        builder.effect(Op::Continue, &[stage]);
    }
}

/// The arrays that keep values from one stage to another.
struct Slots {
    chunk: Value,
    chunks: u32,
    arrays: FxHashMap<Value, Value>,
}

impl Slots {
    fn add(&mut self, module: &mut Module, value: Value) {
        let shape = module[value].ty.shape();
        let (element, length) = (Type::scalar(stored_as(shape.scalar)), shape.rows * self.chunks);
        self.arrays.entry(value).or_insert_with(|| add_array(module, "kept", element, length, Space::Function));
    }

    fn place(&self, builder: &mut Builder, key: Value) -> Option<[Value; 3]> {
        let array = *self.arrays.get(&key)?;
        let index = builder.math_with(Math::Mul, self.chunk, builder.ty(key).shape().rows);
        Some([array, index, builder.constant(Type::BOOL, true)])
    }

    fn load(&self, builder: &mut Builder, value: Value) -> Option<Value> {
        let (place, ty) = (self.place(builder, value)?, builder.ty(value));
        let stored = builder.push(LOAD, ty.with_scalar(stored_as(ty.shape().scalar)), &place);
        Some(recast(builder, stored, ty.shape().scalar))
    }

    fn store(&self, builder: &mut Builder, key: Value, value: Value) {
        if let Some([array, index, guard]) = self.place(builder, key) {
            let stored = recast(builder, value, stored_as(builder.ty(value).shape().scalar));
            builder.effect(STORE, &[array, index, guard, stored]);
        }
    }

    /// Stores each value that another stage uses where it is defined, and loads it where it is used.
    fn carry_between(&mut self, module: &mut Module, stages: &[Block]) {
        let mut homes = SecondaryMap::<Value, Option<Block>>::new();
        for &stage in stages {
            module.walk(stage, &mut |instruction| {
                defined_by(module, instruction).for_each(|value| homes[value] = Some(stage))
            });
        }
        let mut carried = Vec::new();
        for &stage in stages {
            let is_foreign = |&&operand: &&Value| homes[operand].is_some_and(|home| home != stage);
            module
                .walk(stage, &mut |instruction| carried.extend(module.operands(instruction).iter().filter(is_foreign)));
        }
        carried.into_iter().for_each(|value| self.add(module, value));
        let mut unchanged = Replacements::default();
        for &stage in stages {
            rewrite(module, stage, &mut unchanged, &mut |builder, instruction| {
                for index in 0..builder.module.operands(instruction).len() {
                    let operand = builder.module.operands(instruction)[index];
                    if let Some(loaded) = (homes[operand] != Some(stage)).then(|| self.load(builder, operand)).flatten()
                    {
                        builder.module.operands_mut(instruction)[index] = loaded;
                    }
                }
                builder.module.blocks[builder.block].body.push(instruction);
                let defined: Values = defined_by(builder.module, instruction).collect();
                defined.into_iter().for_each(|value| self.store(builder, value, value));
                Some(instruction)
            });
        }
    }
}

fn defined_by(module: &Module, instruction: Value) -> impl Iterator<Item = Value> {
    let results = if let Op::Control(control) = module[instruction].op { &module[control].results[..] } else { &[] };
    results.iter().copied().chain([instruction])
}
