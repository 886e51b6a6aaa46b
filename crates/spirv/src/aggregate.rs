//! Moves values between their plain types and the laid-out ones that blocks hold.
//!
//! `OpCopyLogical` does it from SPIR-V 1.4, unless a `bool` must become a `uint`. Otherwise a small value is taken
//! apart and rebuilt, and a large one is copied through a variable, with a loop for each array.

use spirv::Op as Spv;
use texelc_ir::{Layout, Length, Memory, Scalar, Space, Type, TypeKind};
use texelc_source::Code;
use texelc_source::limits::SPIRV_COPY_PIECES;

use crate::Version;
use crate::emitter::Emitter;
use crate::memory::Place;
use crate::section::{Id, Words};

/// The most parts, at all depths, of a value that is taken apart.
const MAX_REBUILT_PARTS: u32 = 96;

impl Emitter<'_> {
    pub fn load_converted(&mut self, source: Place) -> Id {
        if self.converts_whole(source.ty) {
            let stored = self.load_raw(source);
            return self.relayout(stored, source.ty, source.layout, None);
        }
        let temporary = self.temporary(source.ty);
        self.copy_in_pieces(temporary, source);
        self.load_raw(temporary)
    }

    pub fn store_converted(&mut self, target: Place, value: Id) {
        if self.converts_whole(target.ty) {
            let stored = self.relayout(value, target.ty, None, target.layout);
            return self.store_raw(target, stored);
        }
        let temporary = self.temporary(target.ty);
        self.store_raw(temporary, value);
        self.copy_in_pieces(target, temporary);
    }

    fn temporary(&mut self, ty: Type) -> Place {
        let pointer = self.variable(ty, None);
        Place { pointer, ty, space: Space::Function, layout: None, memory: Memory::PLAIN, alignment: 1 }
    }

    fn copies_logically(&mut self, ty: Type) -> bool {
        self.has(Version::V1_4) && !self.contents(ty).has(Scalar::Bool)
    }

    fn converts_whole(&mut self, ty: Type) -> bool {
        self.copies_logically(ty) || self.parts_left(ty, MAX_REBUILT_PARTS).is_some()
    }

    /// What is left of `budget` after counting the parts of `ty`.
    fn parts_left(&self, ty: Type, budget: u32) -> Option<u32> {
        let types = &self.module.types;
        let count = match types.kind(ty) {
            TypeKind::Array { length: Length::Fixed(count), .. } => count,
            TypeKind::Array { .. } => return None,
            TypeKind::Struct(handle) => types[handle].members.len() as u32,
            _ => 0,
        };
        (0..count).try_fold(budget.checked_sub(count)?, |left, index| self.parts_left(types.part(ty, index), left))
    }

    /// Converts a value from one form of `ty` to another, of which one is plain.
    fn relayout(&mut self, value: Id, ty: Type, from: Option<Layout>, to: Option<Layout>) -> Id {
        if !self.differs_in_memory(ty) {
            return value;
        }
        if ty.numeric().is_some() {
            let form = |layout: Option<Layout>| if layout.is_some() { ty.with_scalar(Scalar::U32) } else { ty };
            return self.convert(value, form(from), form(to));
        }
        let (types, result) = (&self.module.types, self.stored_type(ty, to));
        if self.copies_logically(ty) {
            return self.op(Spv::CopyLogical, result, &[value]);
        }
        let mut parts = Words::new();
        for index in 0..types.part_count(ty).unwrap_or(0) {
            let part = types.part(ty, index);
            let stored = self.stored_type(part, from);
            let extracted = self.op(Spv::CompositeExtract, stored, &[value, index]);
            parts.push(self.relayout(extracted, part, from, to));
        }
        self.op(Spv::CompositeConstruct, result, &parts)
    }

    fn copy_in_pieces(&mut self, target: Place, source: Place) {
        let mut pieces_left = SPIRV_COPY_PIECES;
        self.copy(target, source, &mut pieces_left);
    }

    fn copy(&mut self, target: Place, source: Place, pieces_left: &mut u32) {
        let (types, ty) = (&self.module.types, source.ty);
        let Some(left) = pieces_left.checked_sub(1) else {
            let message =
                format!("copying this to or from a block takes more than {SPIRV_COPY_PIECES} loads and stores");
            return self.error(Code::Limit, message);
        };
        *pieces_left = left;
        if self.converts_whole(ty) {
            let loaded = self.load_raw(source);
            let converted = self.relayout(loaded, ty, source.layout, target.layout);
            self.store_raw(target, converted);
        } else if let Some((element, length)) = types.as_array(ty) {
            self.count_to(length, |this, index| this.copy_part(target, source, (index, element), pieces_left));
        } else {
            for index in 0..types.part_count(ty).unwrap_or(0) {
                let member = (self.uint(index), types.part(ty, index));
                self.copy_part(target, source, member, pieces_left);
            }
        }
    }

    fn copy_part(&mut self, target: Place, source: Place, (index, ty): (Id, Type), pieces_left: &mut u32) {
        let [target, source] = [target, source].map(|whole| {
            let pointer_type = self.pointer_type(whole.space, ty, whole.layout);
            let pointer = self.op(Spv::AccessChain, pointer_type, &[whole.pointer, index]);
            self.inherit_non_uniform(pointer, &[whole.pointer]);
            Place { pointer, ty, alignment: 1, ..whole }
        });
        self.copy(target, source, pieces_left);
    }

    /// Writes a loop that runs `body` for each index of an array.
    fn count_to(&mut self, length: Length, body: impl FnOnce(&mut Self, Id)) {
        let Some(count) = self.length_id(length) else {
            return self.error(Code::Target, "a runtime-sized array cannot be copied whole");
        };
        let (uint, bool, zero, one) = (self.ty(Type::U32), self.ty(Type::BOOL), self.uint(0), self.uint(1));
        let [header, inside, next, merge, index, following] = [(); 6].map(|()| self.fresh_id());
        let before = self.body.label;
        self.effect(Spv::Branch, &[header]);
        self.start_block(header);
        self.effect(Spv::Phi, &[uint, index, zero, before, following, next]);
        self.loop_header(merge, next, None);
        let in_range = self.op(Spv::ULessThan, bool, &[index, count]);
        self.effect(Spv::BranchConditional, &[in_range, inside, merge]);
        self.start_block(inside);
        body(self, index);
        self.effect(Spv::Branch, &[next]);
        self.start_block(next);
        self.effect(Spv::IAdd, &[uint, following, index, one]);
        self.effect(Spv::Branch, &[header]);
        self.start_block(merge);
    }
}
