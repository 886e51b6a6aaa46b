//! Makes each element of an array of images, samplers or blocks a global of its own.
//!
//! A kernel takes them as separate arguments, so an index that is not constant becomes a `switch`.

use rustc_hash::FxHashMap;
use texelc_ir::kernel::Resource;
use texelc_ir::{Builder, Case, ControlKind, Global, Module, Name, Op, Space, Type, Value, Values, rewrite_all};
use texelc_source::limits::KERNEL_INDEXED_RESOURCES;
use texelc_source::{Code, Diagnostic};

use super::Options;
use super::build::{operands, unsigned_index};

/// The length of a runtime-sized array that is indexed by a variable, unless the options give one.
const DEFAULT_COUNT: u32 = 8;

/// The array and index that each new global stands for.
#[derive(Default)]
pub struct Elements(FxHashMap<Global, (Global, u32)>);

impl Elements {
    pub fn resource(&self, module: &Module, global: Global) -> Resource {
        let (declaration, element) = self.0.get(&global).map_or((global, None), |&(array, at)| (array, Some(at)));
        Resource { declaration, name: name_of(module, declaration), binding: module[declaration].binding, element }
    }
}

/// A variable's name, or the block's if it has no instance name.
pub fn name_of(module: &Module, global: Global) -> Name {
    let data = &module[global];
    match module.types.as_struct(data.ty) {
        Some(block) if data.name.is_empty() => block.name.clone(),
        _ => data.name.clone(),
    }
}

/// The length of an array of descriptors, as it is declared or bound.
pub fn bound_count(module: &Module, array: Global, options: &Options) -> Option<u32> {
    let mut bound = options.resources.iter().filter(|bound| bound.name == module[array].name);
    module.types.part_count(module[array].ty).or_else(|| bound.find_map(|bound| bound.count))
}

pub fn split_arrays(module: &mut Module, options: &Options) -> Result<Elements, Diagnostic> {
    let mut splitter = Splitter { options, globals: FxHashMap::default(), error: None };
    rewrite_all(module, |builder, instruction| splitter.visit(builder, instruction));
    let elements = splitter.globals.into_iter().map(|(origin, global)| (global, origin)).collect();
    splitter.error.map_or(Ok(Elements(elements)), Err)
}

struct Splitter<'o> {
    options: &'o Options,
    globals: FxHashMap<(Global, u32), Global>,
    error: Option<Diagnostic>,
}

/// The array of descriptors that `pointer` points into, if any.
pub fn array_of(module: &Module, pointer: Value) -> Option<Global> {
    let array = module.root_global(pointer)?;
    let (element, _) = module.types.as_array(module[array].ty)?;
    match module[array].space {
        Space::Uniform | Space::Storage => Some(array),
        Space::Handle if module.types.is_opaque(element) => Some(array),
        _ => None,
    }
}

impl Splitter<'_> {
    fn visit(&mut self, builder: &mut Builder, instruction: Value) -> Option<Value> {
        let module = &*builder.module;
        let &first = module.operands(instruction).first()?;
        if matches!(module[instruction].op, Op::Access { .. } | Op::CombineSampler) {
            return None;
        }
        let pointers: Values =
            if module[first].op == Op::CombineSampler { module.operands(first).into() } else { [first][..].into() };
        let indexed = pointers.iter().any(|&pointer| array_of(module, pointer).is_some());
        indexed.then(|| self.resolve(builder, instruction, pointers))
    }

    /// Appends `instruction` for the elements that `pointers` name: one pointer, or a texture and a sampler.
    fn resolve(&mut self, builder: &mut Builder, instruction: Value, pointers: Values) -> Value {
        let indexed = |at: usize| Some((at, array_of(builder.module, pointers[at])?));
        let Some((position, array)) = (0..pointers.len()).find_map(indexed) else {
            return with_pointers(builder, instruction, &pointers);
        };
        let indices: Values = builder.module.root(pointers[position]).1.into();
        let selector = unsigned_index(builder, indices[0]);
        let choose = |this: &mut Self, builder: &mut Builder, index: u32| {
            let element = this.element(builder.module, array, index);
            let mut pointers = pointers.clone();
            pointers[position] = builder.access(element, &indices[1..], false);
            this.resolve(builder, instruction, pointers)
        };
        let (ty, count) = (builder.ty(instruction), bound_count(builder.module, array, self.options));
        match builder.module.integer(selector).map(|index| index as u32) {
            Some(index) if count.is_none_or(|count| index < count) => choose(self, builder, index),
            Some(_) if ty == Type::VOID => instruction,
            Some(_) => builder.module.zero(ty),
            None => {
                let count = self.within_limit(builder, array, count.unwrap_or(DEFAULT_COUNT));
                switch(builder, selector, count, ty, |builder, index| choose(self, builder, index))
                    .unwrap_or(instruction)
            }
        }
    }

    fn within_limit(&mut self, builder: &Builder, array: Global, count: u32) -> u32 {
        if count <= KERNEL_INDEXED_RESOURCES {
            return count;
        }
        let array = &builder.module[array];
        let message = format!(
            "a kernel can choose among at most {KERNEL_INDEXED_RESOURCES} resources, but `{}` has {count}",
            array.name
        );
        self.error.get_or_insert(
            Diagnostic::error(Code::Limit, builder.span, message).with_label(array.span, "declared here"),
        );
        0
    }

    /// The pointer to the global for one element.
    fn element(&mut self, module: &mut Module, array: Global, index: u32) -> Value {
        let global = *self.globals.entry((array, index)).or_insert_with(|| {
            let data = module[array].clone();
            let name = format!("{}_{index}", data.name);
            let global = module.add_global(name.into(), module.types.part(data.ty, 0), data.space, data.span);
            module[global].qualifiers = data.qualifiers;
            global
        });
        module[global].pointer
    }
}

fn with_pointers(builder: &mut Builder, instruction: Value, pointers: &[Value]) -> Value {
    let mut operands = operands(builder, instruction);
    operands[0] = match *pointers {
        [pointer] => pointer,
        _ => builder.push(Op::CombineSampler, builder.ty(operands[0]), pointers),
    };
    builder.push(builder.module[instruction].op, builder.ty(instruction), &operands)
}

/// Runs `case` for the `selector` if it is below `count`. Otherwise the result, if there is one, is zero.
fn switch(
    builder: &mut Builder,
    selector: Value,
    count: u32,
    ty: Type,
    mut case: impl FnMut(&mut Builder, u32) -> Value,
) -> Option<Value> {
    let has_result = ty != Type::VOID;
    let (mut cases, mut arms) = (Vec::new(), Vec::new());
    for index in (0..count).map(Some).chain([None]) {
        let arm = builder.module.add_block();
        builder.within(arm, |builder| {
            let value = index.map(|index| case(builder, index));
            let result = has_result.then(|| value.unwrap_or_else(|| builder.module.zero(ty)));
            builder.effect(Op::Break, result.as_slice());
        });
        cases.push(Case { labels: index.map(u64::from).into_iter().collect(), default: index.is_none() });
        arms.push(arm);
    }
    let control = builder.control(ControlKind::Switch(cases), &[selector], &arms);
    has_result.then(|| builder.module.add_result(control, ty))
}
