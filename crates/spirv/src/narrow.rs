//! The capabilities of 8- and 16-bit types.
//!
//! Many devices can store such values but not compute on them, so a module that only loads, stores and converts them
//! declares the storage capabilities alone.

use spirv::Capability;
use texelc_ir::{Op, Scalar, Space, Type, TypeKind, Value};

use crate::emitter::Emitter;

/// The scalars, matrices and references that a type holds, at any depth.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents(u16);

impl Contents {
    const MATRIX: u16 = 1 << Scalar::ALL.len();
    const REFERENCE: u16 = Contents::MATRIX << 1;

    pub fn add(&mut self, scalar: Scalar) {
        self.0 |= 1 << scalar as u16;
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, scalar: Scalar) -> bool {
        self.0 & 1 << scalar as u16 != 0
    }

    pub fn has_matrix(self) -> bool {
        self.0 & Contents::MATRIX != 0
    }

    pub fn has_reference(self) -> bool {
        self.0 & Contents::REFERENCE != 0
    }

    fn scalars(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.into_iter().filter(move |&scalar| self.has(scalar))
    }

    pub fn widest_bytes(self) -> u32 {
        if self.has_reference() { 8 } else { self.scalars().map(Scalar::bytes).max().unwrap_or(1) }
    }
}

/// What computing on a scalar needs, if it is narrow.
pub(crate) fn arithmetic_capability(scalar: Scalar) -> Option<Capability> {
    match scalar {
        Scalar::F16 => Some(Capability::Float16),
        Scalar::I16 | Scalar::U16 => Some(Capability::Int16),
        Scalar::I8 | Scalar::U8 => Some(Capability::Int8),
        _ => None,
    }
}

impl Emitter<'_> {
    pub fn contents(&mut self, ty: Type) -> Contents {
        let types = &self.module.types;
        match types.kind(types.innermost(ty)) {
            TypeKind::Numeric(shape) => {
                Contents(1 << shape.scalar as u16 | if shape.is_matrix() { Contents::MATRIX } else { 0 })
            }
            TypeKind::Reference(_) => Contents(Contents::REFERENCE),
            TypeKind::Struct(handle) => self.types.contents.get(&ty).copied().unwrap_or_else(|| {
                let all =
                    Contents(types[handle].members.iter().fold(0, |all, member| all | self.contents(member.ty).0));
                self.types.contents.insert(ty, all);
                all
            }),
            _ => Contents::default(),
        }
    }

    /// Declares what values of `ty` need. It must have been declared.
    #[inline]
    pub fn require_arithmetic(&mut self, ty: Type) {
        if !self.types.narrow.is_empty() {
            self.contents(ty).scalars().filter_map(arithmetic_capability).for_each(|needed| self.require(needed));
        }
    }

    /// Declares what a variable of `ty` in `space` needs.
    pub fn require_storage(&mut self, ty: Type, space: Space) {
        if space != Space::Physical && self.types.narrow.is_empty() {
            return;
        }
        for scalar in self.contents(ty).scalars() {
            let Some(arithmetic) = arithmetic_capability(scalar) else { continue };
            self.types.stored.add(scalar);
            self.require(match (space, scalar.bits()) {
                (Space::Storage | Space::Physical, 16) => Capability::StorageBuffer16BitAccess,
                (Space::Uniform, 16) => Capability::UniformAndStorageBuffer16BitAccess,
                (Space::PushConstant, 16) => Capability::StoragePushConstant16,
                (Space::Input | Space::Output, 16) => Capability::StorageInputOutput16,
                (Space::Storage | Space::Physical, _) if self.types.buffer_blocks.is_none() => {
                    Capability::StorageBuffer8BitAccess
                }
                (Space::Storage | Space::Uniform, _) => Capability::UniformAndStorageBuffer8BitAccess,
                (Space::PushConstant, _) => Capability::StoragePushConstant8,
                _ => arithmetic,
            });
        }
    }

    /// A narrow type that is only converted to and from, and never stored, has no capability yet that allows it.
    pub fn require_for_unstored(&mut self) {
        for scalar in self.types.narrow.scalars() {
            if !self.types.stored.scalars().any(|stored| stored.bits() == scalar.bits()) {
                self.require_arithmetic(Type::scalar(scalar));
            }
        }
    }

    /// Declares what an instruction needs for the narrow types of its operands and result.
    pub fn require_for_instruction(&mut self, value: Value) {
        let module = self.module;
        let (ty, operands) = (module[value].ty, module.operands(value));
        let is_storage_only = match module[value].op {
            // A variable in any other space has asked for arithmetic already.
            Op::Load(_) => ty.numeric().is_some(),
            Op::Store(_) => module[operands[1]].ty.numeric().is_some(),
            Op::Convert => {
                let (from, to) = (module[operands[0]].ty.shape().scalar, ty.shape().scalar);
                (from.is_float() && to.is_float() || from.is_integer() && to.is_integer())
                    && from.bits().max(to.bits()) >= 32
            }
            _ => false,
        };
        if !is_storage_only {
            self.require_arithmetic(ty);
            operands.iter().for_each(|&operand| self.require_arithmetic(module[operand].ty));
        }
    }
}
