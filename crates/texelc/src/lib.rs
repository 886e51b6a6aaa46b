//! A GLSL compiler.

pub mod reflect;
