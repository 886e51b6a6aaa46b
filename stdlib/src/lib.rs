//! GLSL's built-in types, functions, variables and constants.
//!
//! They are declared in `builtins/`, one line for each family of overloads; `builtins/prelude.glsl` explains the
//! notation. The build script expands those files into static tables, so nothing is parsed or allocated at run time.
//!
//! ```
//! let Some(texelc_stdlib::Builtin::Function(overloads)) = texelc_stdlib::lookup("cross") else { panic!() };
//! assert_eq!(overloads[0].result().to_string(), "vec3");
//! ```

mod function;
mod requirement;

mod tables {
    use texelc_grammar::{Extension, ExtensionSet, Version};
    use texelc_ir::Dimension::*;
    use texelc_ir::ImageClass::{Combined, Shadow, Subpass, Texture};
    use texelc_ir::Scalar::*;
    use texelc_ir::*;

    use crate::function::ALL_MEMORY;
    use crate::*;

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

use std::fmt;

use texelc_ir::{BuiltIn, ImageType, Length, Scalar, Space, Type, TypeKind, Types};

pub use function::{Operation, Overload, Parameter, Passing};
pub use requirement::{Dialect, Environment, Requirement, Requirements};

/// What a built-in name stands for.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Type(BuiltinType, Requirements),
    Function(&'static [Overload]),
    /// One entry for each stage in which it differs.
    Variable(&'static [Variable]),
    /// An `int`, or a vector of them.
    Constant(&'static [i32], Requirements),
}

/// A type that needs no module to describe it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinType {
    /// `void`, a scalar, a vector or a matrix.
    Plain(Type),
    /// Of a plain type. Without a length, the shader decides it.
    Array(Type, Option<u32>),
    Image(ImageType),
    Sampler {
        shadow: bool,
    },
    AtomicCounter,
}

/// A built-in input or output.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub ty: BuiltinType,
    pub space: Space,
    /// `None` for the old colour outputs, which are ordinary ones at location 0.
    pub builtin: Option<BuiltIn>,
    pub requirements: Requirements,
}

/// The builtin of this name, whether or not a given shader has it.
pub fn lookup(name: &str) -> Option<&'static Builtin> {
    tables::BUILTINS.get(name)
}

/// Every builtin, in no particular order.
pub fn all() -> impl Iterator<Item = (&'static str, &'static Builtin)> {
    tables::BUILTINS.entries().map(|(name, builtin)| (*name, builtin))
}

/// What a shader needs in order to compute with a scalar type, beyond storing and converting it.
pub fn arithmetic(scalar: Scalar) -> Requirements {
    tables::ARITHMETIC[scalar as usize]
}

impl BuiltinType {
    /// The same type in a module.
    pub fn intern(self, types: &mut Types) -> Type {
        match self {
            BuiltinType::Plain(ty) => ty,
            BuiltinType::Array(element, length) => types.array(element, length.map_or(Length::Runtime, Length::Fixed)),
            BuiltinType::Image(image) => types.intern(TypeKind::Image(image)),
            BuiltinType::Sampler { shadow } => types.intern(TypeKind::Sampler { shadow }),
            BuiltinType::AtomicCounter => types.intern(TypeKind::AtomicCounter),
        }
    }

    /// Whether `ty` is this type, leaving an image's format aside.
    #[inline]
    pub fn matches(self, ty: Type, types: &Types) -> bool {
        match self {
            BuiltinType::Plain(plain) => ty == plain,
            BuiltinType::Array(element, length) => {
                types.as_array(ty) == Some((element, length.map_or(Length::Runtime, Length::Fixed)))
            }
            BuiltinType::Image(image) => types.as_image(ty).is_some_and(|it| ImageType { format: None, ..it } == image),
            BuiltinType::Sampler { shadow } => types.kind(ty) == TypeKind::Sampler { shadow },
            BuiltinType::AtomicCounter => types.kind(ty) == TypeKind::AtomicCounter,
        }
    }
}

impl fmt::Display for BuiltinType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut types = Types::default();
        let ty = self.intern(&mut types);
        write!(f, "{}", types.display(ty))
    }
}
