//! One shader: its arenas, and the facts about it as a whole.

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityList, ListPool, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    Block, BlockData, Control, ControlData, Global, GlobalData, ImageType, Op, Pointer, Scalar, Space, Span, Stage,
    Type, Types,
};

/// An identifier, which is cheap to clone.
pub type Name = smol_str::SmolStr;

/// A short list of values, on the stack.
pub type Values = SmallVec<[Value; 4]>;

/// A constant, a pointer to a global, a parameter, or an instruction and its result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// What a [`Value`] is. [`Module::operands`] gives its operands.
#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    pub op: Op,
    /// `void` for an instruction without a result.
    pub ty: Type,
    pub span: Span,
    operands: EntityList<Value>,
}

/// A handle to a [`FunctionData`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Function(u32);
entity_impl!(Function, "function");

/// A function. Calls never form a cycle.
#[derive(Clone, Debug)]
pub struct FunctionData {
    pub name: Name,
    pub result: Type,
    /// Its parameters are the function's.
    pub body: Block,
    pub span: Span,
}

/// A string, for [`Op::Print`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Text(u32);
entity_impl!(Text, "text");

/// A constant with a `constant_id`.
#[derive(Clone, Debug)]
pub struct SpecConstant {
    pub id: u32,
    /// Empty for a `local_size_*_id` that has no named constant.
    pub name: Name,
    /// An [`Op::SpecConstant`], or a constant if it was frozen while checking.
    pub value: Value,
}

/// What the shader asks of the pipeline.
#[derive(Clone, Debug, Default)]
pub struct Modes {
    /// For a compute shader: three `uint`s, each a constant or an [`Op::SpecConstant`].
    pub workgroup_size: Option<[Value; 3]>,
    /// Set by the pragma, or by a scope or semantics that needs it.
    pub vulkan_memory_model: bool,
    /// Set by `#pragma use_storage_buffer`: use SPIR-V's `StorageBuffer` class before 1.3 too.
    pub storage_buffer_class: bool,
    pub early_fragment_tests: bool,
    pub origin_upper_left: bool,
    pub pixel_center_integer: bool,
    pub depth: Option<DepthLayout>,
    pub interlock: Option<Interlock>,
}

/// What a fragment shader promises of the depth that it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthLayout {
    Any,
    Greater,
    Less,
    Unchanged,
}

/// Which fragments take turns between `beginInvocationInterlockARB` and its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interlock {
    pub per_sample: bool,
    pub ordered: bool,
}

/// One shader. The arenas may hold what is no longer used: the code is what [`Module::entry`] reaches.
#[derive(Clone, Debug)]
pub struct Module {
    pub stage: Stage,
    pub modes: Modes,
    pub types: Types,
    pub values: PrimaryMap<Value, ValueData>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub controls: PrimaryMap<Control, ControlData>,
    pub functions: PrimaryMap<Function, FunctionData>,
    /// `main`. It takes and returns nothing.
    pub entry: Function,
    /// In order of declaration, used or not.
    pub globals: PrimaryMap<Global, GlobalData>,
    pub spec_constants: Vec<SpecConstant>,
    /// Pure instructions on constants and specialization constants alone, which every function sees and which may
    /// size arrays. It has no exit, and holds only what SPIR-V's `OpSpecConstantOp` and `OpSpecConstantComposite` can.
    pub specialized: Block,
    /// The shader's own names for locals, parameters and other values.
    pub names: FxHashMap<Value, Name>,
    pub texts: PrimaryMap<Text, String>,
    operand_pool: ListPool<Value>,
    pub(crate) literals: FxHashMap<(Scalar, u64), Value>,
    pub(crate) composites: FxHashMap<(Type, Values), Value>,
}

impl Module {
    /// A module whose `main` has an empty body.
    pub fn new(stage: Stage) -> Module {
        let mut blocks = PrimaryMap::new();
        let mut functions = PrimaryMap::new();
        let body = blocks.push(BlockData::default());
        let main = FunctionData { name: Name::new_static("main"), result: Type::VOID, body, span: Span::NONE };
        Module {
            stage,
            modes: Modes::default(),
            types: Types::default(),
            values: PrimaryMap::new(),
            specialized: blocks.push(BlockData::default()),
            blocks,
            controls: PrimaryMap::new(),
            entry: functions.push(main),
            functions,
            globals: PrimaryMap::new(),
            spec_constants: Vec::new(),
            names: FxHashMap::default(),
            texts: PrimaryMap::new(),
            operand_pool: ListPool::new(),
            literals: FxHashMap::default(),
            composites: FxHashMap::default(),
        }
    }

    /// A value that stands in no block yet.
    pub fn add_value(&mut self, op: Op, ty: Type, operands: &[Value], span: Span) -> Value {
        let operands = EntityList::from_slice(operands, &mut self.operand_pool);
        self.values.push(ValueData { op, ty, span, operands })
    }

    /// An empty block, which belongs to nothing yet.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Appends a parameter to `block`.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.add_value(Op::Param, ty, &[], Span::NONE);
        self[block].params.push(param);
        param
    }

    /// Appends a result to `control`.
    pub fn add_result(&mut self, control: Control, ty: Type) -> Value {
        let result = self.add_value(Op::Param, ty, &[], Span::NONE);
        self[control].results.push(result);
        result
    }

    /// A global with no binding, qualifier or initializer yet.
    pub fn add_global(&mut self, name: Name, ty: Type, space: Space, span: Span) -> Global {
        let pointer_type = self.types.pointer(ty, space);
        let pointer = self.add_value(Op::Global(self.globals.next_key()), pointer_type, &[], span);
        self.globals.push(GlobalData {
            name,
            ty,
            space,
            pointer,
            span,
            binding: None,
            qualifiers: Default::default(),
            interface: Default::default(),
            initializer: None,
            relaxed_precision: false,
            input_attachment: None,
            counter_offset: None,
        })
    }

    /// What they mean depends on the [`Op`].
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        self.values[value].operands.as_slice(&self.operand_pool)
    }

    /// The operands, to replace some.
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        self.values[value].operands.as_mut_slice(&mut self.operand_pool)
    }

    /// Replaces all operands, whose number may change.
    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        let list = &mut self.values[value].operands;
        list.clear(&mut self.operand_pool);
        *list = EntityList::from_slice(operands, &mut self.operand_pool);
    }

    /// Appends an operand.
    pub fn push_operand(&mut self, value: Value, operand: Value) {
        self.values[value].operands.push(operand, &mut self.operand_pool);
    }

    /// The type of a value that the IR's rules make a pointer.
    #[track_caller]
    pub fn pointer_type(&self, pointer: Value) -> Pointer {
        self.types.as_pointer(self[pointer].ty).expect("a pointer")
    }

    /// The type of an image operand.
    #[track_caller]
    pub fn image_type(&self, image: Value) -> ImageType {
        self.types.as_image(self.pointer_type(image).pointee).expect("a pointer to an image")
    }

    /// The global, local, parameter or dereferenced block that `pointer` points into, and the indices from there.
    pub fn root(&self, pointer: Value) -> (Value, &[Value]) {
        match (self[pointer].op, self.operands(pointer)) {
            (Op::Access { .. }, [root, indices @ ..]) => (*root, indices),
            _ => (pointer, &[]),
        }
    }

    /// The global that `pointer` points into. Any other value gives `None`.
    pub fn root_global(&self, pointer: Value) -> Option<Global> {
        if let Op::Global(global) = self[self.root(pointer).0].op { Some(global) } else { None }
    }

    /// The exit that ends `block`, once it has one.
    pub fn exit(&self, block: Block) -> Option<Value> {
        self[block].body.last().copied().filter(|&last| self[last].op.is_exit())
    }

    /// Whether `block` holds nothing but this kind of exit, without operands.
    pub fn only_exits(&self, block: Block, exit: Op) -> bool {
        matches!(self[block].body[..], [only] if self[only].op == exit && self.operands(only).is_empty())
    }

    /// Calls `visit` for each instruction in `block` and the blocks nested in it, in order, a construct before its arms.
    pub fn walk(&self, block: Block, visit: &mut impl FnMut(Value)) {
        for &value in &self[block].body {
            visit(value);
            if let Op::Control(control) = self[value].op {
                self[control].arms.iter().for_each(|&arm| self.walk(arm, visit));
            }
        }
    }

    /// [`Module::walk`] for every function that `main` reaches.
    pub fn walk_all(&self, mut visit: impl FnMut(Value)) {
        self.reachable_functions().into_iter().for_each(|function| self.walk(self[function].body, &mut visit));
    }

    /// The functions that `main` reaches, each after all that it calls, so `main` is last.
    pub fn reachable_functions(&self) -> Vec<Function> {
        let mut order = Vec::new();
        let mut entered = vec![false; self.functions.len()];
        // An explicit stack, since a chain of calls may be as long as the shader.
        let mut stack = vec![(self.entry, false)];
        while let Some((function, callees_done)) = stack.pop() {
            if callees_done {
                order.push(function);
            } else if !std::mem::replace(&mut entered[function.0 as usize], true) {
                stack.push((function, true));
                self.walk(self[function].body, &mut |value| {
                    if let Op::Call(callee) = self[value].op {
                        stack.push((callee, false));
                    }
                });
            }
        }
        order
    }
}

macro_rules! index_arenas {
    ($($arena:ident: $handle:ty => $data:ty,)*) => {$(
        impl Index<$handle> for Module {
            type Output = $data;

            #[inline]
            fn index(&self, handle: $handle) -> &$data {
                &self.$arena[handle]
            }
        }

        impl IndexMut<$handle> for Module {
            #[inline]
            fn index_mut(&mut self, handle: $handle) -> &mut $data {
                &mut self.$arena[handle]
            }
        }
    )*};
}

index_arenas! {
    values: Value => ValueData,
    blocks: Block => BlockData,
    controls: Control => ControlData,
    functions: Function => FunctionData,
    globals: Global => GlobalData,
}
