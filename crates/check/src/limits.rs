//! What the checker refuses, so that no later stage runs out of stack, time or memory.

/// Statements and expressions inside one another. Chains such as `a + b + c` and `else if` count as one level.
pub const NESTING: u32 = 200;
/// Arrays and structs inside one another.
pub const TYPE_DEPTH: u32 = 64;
/// The members of a type, counting those of nested structs.
pub const TYPE_MEMBERS: u32 = 1 << 16;
/// The scalars in a type.
pub const TYPE_SCALARS: u64 = 1 << 31;
/// Checking stops after this many errors.
pub const ERRORS: usize = 1000;
/// The largest descriptor set, binding and location: glslc's.
pub const SET: u32 = 62;
pub const BINDING: u32 = 0xFFFE;
pub const LOCATION: u32 = 0xFFE;
