//! Bindings and locations for what the shader gave none, numbered as glslc numbers them.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use texelc_ir::{Binding, Global, Op, Space};
use texelc_source::limits::BINDING;
use texelc_stdlib::Dialect;

use crate::checker::Checker;

impl Checker<'_> {
    /// Each resource in use takes the lowest free binding of its set. One that is never used takes none, and says 0.
    pub(super) fn assign_bindings(&mut self) {
        let unbound = std::mem::take(&mut self.defaults.unbound);
        if unbound.is_empty() {
            return;
        }
        let used = self.used_globals();
        let mut taken = FxHashSet::default();
        for (global, data) in &self.module.globals {
            taken.extend(data.binding.into_iter().flat_map(|first| self.slots(global, first)));
        }
        let mut lowest_free = FxHashMap::default();
        for (global, set) in unbound {
            let mut first = Binding { set, binding: 0 };
            if used.contains(global) || self.options.dialect == Dialect::Either {
                let lowest: &mut u32 = lowest_free.entry(set).or_default();
                while taken.contains(&Binding { set, binding: *lowest }) {
                    *lowest += 1;
                }
                first.binding = *lowest;
                while let Some(clash) = self.slots(global, first).find(|slot| taken.contains(slot)) {
                    first.binding = clash.binding + 1;
                }
                if first.binding > BINDING {
                    self.stop(self.module[global].span, format!("no binding up to {BINDING} is left for this"));
                    return;
                }
                taken.extend(self.slots(global, first));
            }
            self.module[global].binding = Some(first);
        }
    }

    /// The bindings that a resource takes. In OpenGL each element of an array has its own.
    fn slots(&self, global: Global, first: Binding) -> impl Iterator<Item = Binding> + use<> {
        let types = &self.module.types;
        let dimensions =
            std::iter::successors(types.as_array(self.module[global].ty), |&(element, _)| types.as_array(element));
        let count = match self.options.dialect {
            Dialect::OpenGl => {
                dimensions.fold(1u32, |count, (_, length)| count.saturating_mul(length.count().unwrap_or(1)))
            }
            _ => 1,
        };
        (0..count.min(BINDING)).map(move |offset| Binding { binding: first.binding + offset, ..first })
    }

    fn used_globals(&self) -> EntitySet<Global> {
        let (module, mut used) = (&self.module, EntitySet::new());
        module.walk_all(|instruction| {
            for &operand in module.operands(instruction) {
                if let Op::Global(global) = module[operand].op {
                    used.insert(global);
                }
            }
        });
        used
    }

    /// Inputs, outputs and plain uniforms each count up from zero, around the locations that are taken.
    pub(super) fn assign_locations(&mut self) {
        let mut next: FxHashMap<Space, u32> = FxHashMap::default();
        for global in std::mem::take(&mut self.locations.missing) {
            let (space, ty) = (self.module[global].space, self.module[global].ty);
            let (next, count) = (next.entry(space).or_default(), self.location_count(ty, space));
            let location = self.locations.first_free(space, *next, count);
            self.module[global].interface.location = Some(location);
            *next = location.saturating_add(count);
        }
    }
}
