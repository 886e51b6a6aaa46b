//! Loads and stores for a chunk: whole vectors where its lanes lie close together, else gathers and scatters.

use smallvec::smallvec;
use texelc_ir::kernel::KernelOp;
use texelc_ir::{Builder, Math, Memory, Op, Scalar, Space, Type, Value, Values};

use super::guess::{Guesser, Window};
use super::lanes::Stride;
use super::permute::{Pick, choose, look_up, pick};
use super::variables::{is_per_invocation, length};
use super::widener::Widener;
use crate::structure::add_array;

/// Lanes that lie within this many vectors of memory are moved as vectors, and shuffled.
const MAX_VECTORS: u32 = 8;
/// A table of up to this many vectors is shuffled, which is faster than a gather.
const MAX_TABLE_VECTORS: usize = 4;
/// How many 64-bit values one gather instruction gives.
const PAIRS_IN_GATHER: u32 = 8;
/// How far ahead of a gather an image is fetched.
const ROWS_AHEAD: u32 = 2;

#[derive(Clone, Copy)]
pub struct Place {
    pub memory: Value,
    pub index: Value,
    pub guard: Value,
    pub promises: Memory,
}

impl Place {
    fn load(self, builder: &mut Builder, ty: Type) -> Value {
        let op = KernelOp::Load { memory: self.promises, aligned: false };
        builder.push(Op::Kernel(op), ty, &[self.memory, self.index, self.guard])
    }

    fn store(self, builder: &mut Builder, value: Value) {
        let op = KernelOp::Store { memory: self.promises, aligned: false };
        builder.effect(Op::Kernel(op), &[self.memory, self.index, self.guard, value]);
    }

    /// The condition for loading whole vectors along `stride`, and the place for loads that run only if it holds.
    fn run(self, builder: &mut Builder, stride: Stride, in_range: Value) -> (Value, Place) {
        let condition = builder.math(Math::And, &[stride.holds, in_range]);
        // A load that may be hoisted out of the branch must take its guard along.
        let may_be_hoisted = builder.module.pointer_type(self.memory).space.is_constant();
        let guard = if may_be_hoisted { condition } else { builder.constant(Type::BOOL, true) };
        (condition, Place { index: stride.base, guard, ..self })
    }

    fn offset(self, builder: &mut Builder, offset: i64) -> Place {
        Place { index: builder.math_with(Math::Add, self.index, offset), ..self }
    }
}

impl Widener<'_> {
    /// The place that an instruction's first three operands name. The copies of a private memory are interleaved.
    pub fn place(&mut self, operands: &[Value], promises: Memory) -> Place {
        let place = Place { memory: operands[0], index: operands[1], guard: operands[2], promises };
        let (module, lanes) = (&mut *self.lanes.builder.module, self.lanes.count);
        let Some(length) = length(module, place.memory).filter(|_| is_per_invocation(module, place.memory)) else {
            return place;
        };
        let memory = *self.copies.entry(place.memory).or_insert_with(|| {
            let global = module[module.root_global(place.memory).expect("a memory is a global")].clone();
            let total = length.saturating_mul(lanes * self.grid.live_chunks());
            add_array(module, &global.name, module.types.innermost(global.ty), total, Space::Function)
        });
        let before = self.lanes.math_with(Math::Mul, self.chunk, if self.grid.live_chunks() > 1 { length } else { 0 });
        let element = self.lanes.math(Math::Add, &[place.index, before]);
        let start = self.lanes.math_with(Math::Mul, element, lanes);
        Place { memory, index: self.lanes.count_from(start), ..place }
    }

    /// The components of a `ty` in each lane. `aligned` says that it lies at a multiple of its size.
    pub fn load(&mut self, place: Place, ty: Type, aligned: bool) -> Values {
        if !self.lanes.varies(place.index) {
            return self.load_shared_by_all(place, ty);
        }
        if let Some(entries) = self.small_table(place.memory) {
            return smallvec![look_up(&mut self.lanes, &entries, place.index)];
        }
        let (size, wide) = (ty.shape().rows, self.lanes.vector(ty.shape().scalar));
        let scattered = self.active(place);
        let pitch = self.lanes.pitch(place.index);
        let gather = |builder: &mut Builder| {
            pitch.into_iter().for_each(|pitch| prefetch_below(builder, scattered, pitch));
            if aligned && size % 2 == 0 && ty.shape().scalar.bits() == 32 {
                return gather_pairs(builder, scattered, size, wide);
            }
            (0..size).map(|component| scattered.offset(builder, component.into()).load(builder, wide)).collect()
        };
        let stride = self.stride(place.index, size, None);
        if !self.is_near(stride, size) {
            return gather(&mut self.lanes.builder);
        }
        // Lanes in different rows are never close, and picking wide texels takes as long as gathering them.
        let is_storage = self.lanes.builder.module.pointer_type(place.memory).space == Space::Storage;
        let may_be_close = is_storage && self.lanes.stride(place.index).is_none() && pitch.is_none() && size <= 2;
        let window = may_be_close.then(|| Guesser::new(&self.lanes, place.index, size).window(&mut self.lanes));
        let in_range = self.lanes.surely_all(place.guard);
        let otherwise = |builder: &mut Builder| match window.flatten() {
            Some(window) => {
                let (is_close, run) = place.run(builder, window.first, in_range);
                builder.if_else(is_close, |builder| load_window(builder, run, &window, size, wide), gather)
            }
            None => gather(builder),
        };
        let (is_interior, run) = place.run(&mut self.lanes.builder, stride, in_range);
        self.lanes.builder.if_else(is_interior, |builder| load_run(builder, run, stride, size, wide), otherwise)
    }

    /// The entries of a table that fits a few registers. Its loads are of scalars, and always in range.
    fn small_table(&self, memory: Value) -> Option<Values> {
        let module = &*self.lanes.builder.module;
        let table = &module[module.root_global(memory)?];
        let entries = module.operands(table.initializer.filter(|_| table.space == Space::Uniform)?);
        (1..=MAX_TABLE_VECTORS * self.lanes.count as usize).contains(&entries.len()).then(|| entries.into())
    }

    fn load_shared_by_all(&mut self, place: Place, ty: Type) -> Values {
        let guard = self.lanes.any(place.guard);
        let whole = Place { guard, ..place }.load(&mut self.lanes.builder, ty);
        let parts = self.lanes.builder.parts(whole);
        if guard == place.guard {
            return parts;
        }
        let zero = self.lanes.builder.constant(Type::scalar(ty.shape().scalar), 0);
        parts.into_iter().map(|part| self.lanes.math(Math::Select, &[place.guard, part, zero])).collect()
    }

    pub fn store(&mut self, place: Place, components: &[Value]) {
        let (size, scalar) = (components.len() as u32, self.lanes.builder.ty(components[0]).shape().scalar);
        let scattered = self.active(place);
        if !components.iter().chain([&place.index]).any(|&value| self.lanes.varies(value)) {
            let guard = if self.lanes.varies(place.guard) { self.lanes.any(scattered.guard) } else { place.guard };
            let whole = self.lanes.builder.construct(Type::vector(scalar, size), components);
            return Place { guard, ..place }.store(&mut self.lanes.builder, whole);
        }
        let components: Values = components.iter().map(|&component| self.lanes.wide(component)).collect();
        let scatter = |builder: &mut Builder| {
            for (&component, offset) in components.iter().zip(0..) {
                scattered.offset(builder, offset).store(builder, component);
            }
            Values::new()
        };
        let stride = self.stride(place.index, size, Some(scattered.guard));
        let owners = self.is_near(stride, size).then(|| owners(stride, size, self.lanes.count)).flatten();
        let Some(owners) = owners else {
            scatter(&mut self.lanes.builder);
            return;
        };
        let store_vectors = |builder: &mut Builder| {
            let run = Place { index: stride.base, ..scattered }.offset(builder, stride.extremes()[0]);
            store_run(builder, run, &owners, &components);
            Values::new()
        };
        self.lanes.builder.if_else(stride.holds, store_vectors, scatter);
    }

    /// `place` with an index and a guard for each lane, and only for the active ones.
    pub fn active(&mut self, place: Place) -> Place {
        Place {
            index: self.lanes.wide(place.index),
            guard: self.lanes.math(Math::And, &[place.guard, self.mask]),
            ..place
        }
    }

    fn is_near(&self, stride: Stride, size: u32) -> bool {
        let [least, greatest] = stride.extremes();
        greatest - least + i64::from(size) <= (MAX_VECTORS * self.lanes.count).into()
    }

    /// How an index steps. Where that is not known, it is the guess that the lanes are neighbours `size` apart.
    fn stride(&mut self, index: Value, size: u32, matter: Option<Value>) -> Stride {
        self.lanes
            .stride(index)
            .unwrap_or_else(|| Guesser::new(&self.lanes, index, size).neighbours(&mut self.lanes, matter))
    }
}

/// A CPU cannot foresee a path across an image's rows, and stalls on a gather that misses its caches. The next rows of
/// invocations mostly follow the same path, a little lower.
fn prefetch_below(builder: &mut Builder, place: Place, pitch: Value) {
    if builder.module.pointer_type(place.memory).space != Space::Storage {
        return;
    }
    let distance = builder.math_with(Math::Mul, pitch, ROWS_AHEAD);
    for lane in (0..builder.ty(place.index).shape().rows).step_by(8) {
        let here = builder.extract(place.index, lane);
        let below = builder.math(Math::Add, &[here, distance]);
        builder.effect(Op::Kernel(KernelOp::Prefetch), &[place.memory, below]);
    }
}

/// Gathers 32-bit components two at a time, which costs little more than one.
fn gather_pairs(builder: &mut Builder, place: Place, size: u32, wide: Type) -> Values {
    let (lanes, words) = (wide.shape().rows, Type::vector(wide.shape().scalar, 2 * PAIRS_IN_GATHER));
    let index = builder.math_with(Math::ShiftRight, place.index, 1);
    let mut components = Values::new();
    for pair in 0..size / 2 {
        let gather = |first: u32| {
            let part: Vec<Pick> = (first..first + PAIRS_IN_GATHER).map(|lane| Pick { vector: 0, lane }).collect();
            let [index, guard] = [index, place.guard].map(|whole| pick(builder, &[whole], &part));
            let place = Place { index, guard, ..place }.offset(builder, pair.into());
            let pairs = place.load(builder, Type::vector(Scalar::U64, PAIRS_IN_GATHER));
            builder.bitcast(pairs, words)
        };
        let vectors: Values = (0..lanes).step_by(PAIRS_IN_GATHER as usize).map(gather).collect();
        for half in 0..2 {
            let of_lane = |lane| Pick { vector: lane / PAIRS_IN_GATHER, lane: lane % PAIRS_IN_GATHER * 2 + half };
            components.push(pick(builder, &vectors, &(0..lanes).map(of_lane).collect::<Vec<_>>()));
        }
    }
    components
}

/// Loads all from the lowest lane to the highest, and picks each lane's `size` components out of that.
fn load_run(builder: &mut Builder, run: Place, stride: Stride, size: u32, wide: Type) -> Values {
    let [least, greatest] = stride.extremes();
    let (scalar, lanes): (Scalar, u32) = (wide.shape().scalar, wide.shape().rows);
    let span = (greatest - least) as u32 + size;
    let length = lanes.min(1 << span.ilog2());
    // The last vector ends with the last lane, and so may overlap the one before it.
    let start = |vector: u32| (vector * length).min(span - length);
    let load =
        |vector| run.offset(builder, least + i64::from(start(vector))).load(builder, Type::vector(scalar, length));
    let vectors: Values = (0..span.div_ceil(length)).map(load).collect();
    let component = |component: u32| {
        let of_lane = |&offset: &i64| {
            let position = (offset - least) as u32 + component;
            Pick { vector: position / length, lane: position - start(position / length) }
        };
        pick(builder, &vectors, &stride.offsets[..lanes as usize].iter().map(of_lane).collect::<Vec<_>>())
    };
    (0..size).map(component).collect()
}

/// Loads both halves of a window, and lets each lane choose its components from them.
fn load_window(builder: &mut Builder, run: Place, window: &Window, size: u32, wide: Type) -> Values {
    let lanes = wide.shape().rows;
    let [low, high] = [0, lanes * size].map(|start| {
        let half = run.offset(builder, start.into());
        load_run(builder, half, window.first, size, wide)
    });
    low.into_iter().zip(high).map(|(low, high)| choose(builder, &[low, high], window.choice)).collect()
}

/// The component and lane that each scalar of a run of whole vectors comes from, unless two lanes overlap.
fn owners(stride: Stride, size: u32, lanes: u32) -> Option<Vec<Option<Pick>>> {
    let [least, greatest] = stride.extremes();
    let mut owners = vec![None; ((greatest - least) as u32 + size).next_multiple_of(lanes) as usize];
    for (lane, offset) in (0..lanes).zip(stride.offsets) {
        for vector in 0..size {
            if owners[(offset - least) as usize + vector as usize].replace(Pick { vector, lane }).is_some() {
                return None;
            }
        }
    }
    Some(owners)
}

/// Stores each vector of a run, under the guards of the lanes that own its scalars.
fn store_run(builder: &mut Builder, run: Place, owners: &[Option<Pick>], components: &[Value]) {
    let lanes = builder.ty(components[0]).shape().rows as usize;
    let guards = [run.guard, builder.constant_like(run.guard, false)];
    for (owners, start) in owners.chunks(lanes).zip((0..).step_by(lanes)) {
        let Some(&any_owner) = owners.iter().flatten().next() else { continue };
        let of_value: Vec<Pick> = owners.iter().map(|owner| owner.unwrap_or(any_owner)).collect();
        let of_guard =
            |owner: &Option<Pick>| owner.map_or(Pick { vector: 1, lane: 0 }, |owner| Pick { vector: 0, ..owner });
        let guard = pick(builder, &guards, &owners.iter().map(of_guard).collect::<Vec<_>>());
        let vector = pick(builder, components, &of_value);
        Place { guard, ..run }.offset(builder, start).store(builder, vector);
    }
}
