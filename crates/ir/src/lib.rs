//! The intermediate representation: typed SSA values in structured control flow.
//!
//! A [`Module`] holds one shader. Constants, pointers to globals, parameters and instructions are all [`Value`]s in
//! one arena, so a pass keeps its facts in dense side tables. [`Op`] specifies what each value means,
//! [`Control`] how blocks nest, and [`Builder`] and [`rewrite`] are the ways to make and change code.
//!
//! ```
//! use texelc_ir::{Builder, Math, Module, Op, Space, Span, Stage, Type};
//!
//! let mut module = Module::new(Stage::Compute);
//! let total = module.add_global("total".into(), Type::U32, Space::Private, Span::NONE);
//! let (pointer, body) = (module[total].pointer, module[module.entry].body);
//!
//! let mut builder = Builder::new(&mut module, body);
//! let old = builder.load(pointer);
//! let doubled = builder.math_with(Math::Mul, old, 2);
//! builder.store(pointer, doubled);
//! builder.effect(Op::Return, &[]);
//!
//! texelc_ir::verify(&module)?;
//! assert!(module.to_string().contains("%1: uint = mul %0, 2u"));
//! # Ok::<(), texelc_ir::VerifyError>(())
//! ```

mod builder;
mod constant;
mod control;
pub mod expand;
pub mod fold;
mod format;
mod global;
mod image;
pub mod kernel;
pub mod layout;
mod math;
mod memory;
mod module;
mod op;
mod rewrite;
mod scalar;
mod spelling;
mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use constant::{Bits, Number};
pub use control::{Block, BlockData, Case, Control, ControlData, ControlKind, Hint};
pub use format::{Encoding, Format, FormatInfo, OpenClFormat};
pub use global::{Binding, Global, GlobalData, Interface, Interpolation, Sampling, TransformFeedback};
pub use image::{Dimension, ImageClass, ImageShape, ImageType, TextureAction, TextureOp, TextureOperands};
pub use layout::{Layout, Packing};
pub use math::Math;
pub use memory::{Atomic, AtomicOp, Coherence, Memory, Order, Qualifiers, Scope, Semantics, Space, Storage};
pub use module::{
    DepthLayout, Function, FunctionData, Interlock, Modes, Module, Name, SpecConstant, Text, Value, ValueData, Values,
};
pub use op::{Derivative, GroupOp, Interpolate, Op, Reduction, Subgroup};
pub use rewrite::{Replacements, copy_block, rewrite, rewrite_all};
pub use scalar::{Scalar, ScalarKind};
/// The built-in variables, by SPIR-V's names for them.
pub use spirv::BuiltIn;
pub use texelc_source::{Span, Stage};
pub use types::{BlockInfo, Length, Member, Numeric, Pointer, Struct, StructData, Type, TypeKind, Types};
pub use verify::{VerifyError, verify};
