//! Loads and stores for a chunk: whole vectors where its lanes are neighbours and all in range, else lane by lane.

use texelc_ir::kernel::KernelOp;
use texelc_ir::{Builder, Math, Memory, Op, Scalar, Space, Type, Value, Values};

use super::lanes::Stride;
use super::variables::{is_per_invocation, length};
use super::widener::Widener;
use crate::structure::add_array;

/// Lanes that lie within this many vectors of memory are loaded as vectors, and shuffled.
const MAX_VECTORS: u32 = 8;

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

    /// The components of a `ty` in each lane.
    pub fn load(&mut self, place: Place, ty: Type) -> Values {
        if !self.lanes.varies(place.index) {
            let guard = self.lanes.any(place.guard);
            let whole = Place { guard, ..place }.load(&mut self.lanes.builder, ty);
            let (parts, zero) =
                (self.lanes.builder.parts(whole), self.lanes.builder.constant(Type::scalar(ty.shape().scalar), 0));
            let keep = |part| {
                if guard == place.guard { part } else { self.lanes.math(Math::Select, &[place.guard, part, zero]) }
            };
            return parts.into_iter().map(keep).collect();
        }
        let (size, wide) = (ty.shape().rows, self.lanes.vector(ty.shape().scalar));
        let scattered = self.active(place);
        let gather = |builder: &mut Builder| {
            (0..size).map(|component| scattered.offset(builder, component.into()).load(builder, wide)).collect()
        };
        let stride = self.stride(place, size);
        let [least, greatest] = stride.extremes();
        if greatest - least + i64::from(size) > (MAX_VECTORS * self.lanes.count).into() {
            return gather(&mut self.lanes.builder);
        }
        let run = self.unguarded(place, stride);
        self.lanes.builder.if_else(stride.holds, |builder| load_run(builder, run, stride, size, wide), gather)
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
        let stride = self.stride(place, size);
        let lanes = &stride.offsets[..self.lanes.count as usize];
        if !lanes.iter().zip(0..).all(|(&offset, lane)| offset - lanes[0] == lane * i64::from(size)) {
            scatter(&mut self.lanes.builder);
            return;
        }
        // No other thread sees these spaces, so what idle lanes cover can be written back as it was.
        let space = self.lanes.builder.module.pointer_type(place.memory).space;
        let (blends, mask) = (size == 1 && matches!(space, Space::Function | Space::Workgroup), self.mask);
        let run = self.unguarded(place, stride).offset(&mut self.lanes.builder, stride.offsets[0]);
        let whole = if blends { run.guard } else { self.lanes.surely_all(mask) };
        let whole = self.lanes.builder.math(Math::And, &[stride.holds, whole]);
        let store_vectors = |builder: &mut Builder| {
            if blends {
                let old = run.load(builder, builder.ty(components[0]));
                let new = builder.math(Math::Select, &[mask, components[0], old]);
                run.store(builder, new);
            } else {
                store_run(builder, run, &components);
            }
            Values::new()
        };
        self.lanes.builder.if_else(whole, store_vectors, scatter);
    }

    /// `place` with an index and a guard for each lane, and only for the active ones.
    pub fn active(&mut self, place: Place) -> Place {
        Place {
            index: self.lanes.wide(place.index),
            guard: self.lanes.math(Math::And, &[place.guard, self.mask]),
            ..place
        }
    }

    fn unguarded(&mut self, place: Place, stride: Stride) -> Place {
        Place { index: stride.base, guard: self.lanes.builder.constant(Type::BOOL, true), ..place }
    }

    /// How the index steps, holding only if every lane is in range. Where that is not known, it is the guess that
    /// the lanes are neighbours `size` apart, tested at run time.
    fn stride(&mut self, place: Place, size: u32) -> Stride {
        if let Some(stride) = self.lanes.stride(place.index) {
            let in_range = self.lanes.surely_all(place.guard);
            return Stride { holds: self.lanes.builder.math(Math::And, &[stride.holds, in_range]), ..stride };
        }
        let (steps, base) = (self.lanes.pattern(|lane| lane * size), self.lanes.first(place.index));
        let guess = self.lanes.math(Math::Add, &[steps, base]);
        let (right, guard) = (self.lanes.math(Math::Equal, &[place.index, guess]), self.active(place).guard);
        let both = self.lanes.builder.math(Math::And, &[right, guard]);
        let stride = self.lanes.stride(guess).expect("a pattern plus a scalar");
        Stride { holds: self.lanes.builder.math(Math::All, &[both]), ..stride }
    }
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
        let pick = |&offset: &i64| {
            let position = (offset - least) as u32 + component;
            builder.extract(vectors[(position / length) as usize], position - start(position / length))
        };
        let parts: Values = stride.offsets[..lanes as usize].iter().map(pick).collect();
        builder.construct(wide, &parts)
    };
    (0..size).map(component).collect()
}

/// Stores the components of each lane after those of the lane before.
fn store_run(builder: &mut Builder, run: Place, components: &[Value]) {
    let (wide, size) = (builder.ty(components[0]), components.len() as u32);
    let lanes = wide.shape().rows;
    for start in (0..size * lanes).step_by(lanes as usize) {
        let pick = |position: u32| builder.extract(components[(position % size) as usize], position / size);
        let parts: Values = (start..start + lanes).map(pick).collect();
        let vector = builder.construct(wide, &parts);
        run.offset(builder, start.into()).store(builder, vector);
    }
}
