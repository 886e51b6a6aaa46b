//! `precise`: marks the arithmetic that leads, within a function, to a precise variable or result (GLSL 4.60 §4.9).

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use texelc_ir::{Module, Op, Struct, Value};

#[derive(Default)]
pub struct Precise {
    /// Pointers to the variables that are declared so.
    pub variables: Vec<Value>,
    pub members: FxHashSet<(Struct, usize)>,
    /// Values that are stored to a precise member, or returned as a precise result.
    pub values: Vec<Value>,
}

impl Precise {
    pub(super) fn spread(&mut self, module: &mut Module) {
        let mut pending = [std::mem::take(&mut self.variables), std::mem::take(&mut self.values)].concat();
        if pending.is_empty() {
            return;
        }
        let (sources, mut seen) = (sources(module), EntitySet::new());
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            pending.extend(sources.get(&value).into_iter().flatten());
            match &mut module[value].op {
                Op::Math { precise, .. } => *precise = true,
                Op::Access { .. } => {
                    pending.push(module.root(value).0);
                    continue;
                }
                _ => {}
            }
            pending.extend(module.operands(value));
        }
    }
}

/// The values that flow into each variable, and into each result of a `?:`.
fn sources(module: &Module) -> FxHashMap<Value, Vec<Value>> {
    let mut sources: FxHashMap<_, Vec<_>> = FxHashMap::default();
    module.walk_all(|instruction| match module[instruction].op {
        Op::Store(_) if let &[pointer, value] = module.operands(instruction) => {
            sources.entry(module.root(pointer).0).or_default().push(value);
        }
        Op::Control(control) => {
            for exit in module[control].arms.iter().filter_map(|&arm| module.exit(arm)) {
                for (&result, &value) in module[control].results.iter().zip(module.operands(exit)) {
                    sources.entry(result).or_default().push(value);
                }
            }
        }
        _ => {}
    });
    sources
}
