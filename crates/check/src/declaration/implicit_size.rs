//! Arrays declared without a size, which get one from a redeclaration or from the largest constant index.

use rustc_hash::FxHashMap;
use texelc_grammar::Extension;
use texelc_grammar::ast::Name;
use texelc_ir::{Length, Module, Op, Space, Span, Struct, Type, TypeKind, Value};
use texelc_source::Code;

use crate::checker::{Checked, Checker};
use crate::expression::Place;
use crate::scope::Entity;

#[derive(Default)]
pub struct ImplicitSizes {
    /// The size that each array needs so far. `None` keeps an array of descriptors open until run time.
    variables: FxHashMap<Value, Option<u32>>,
    /// The same for the last member of a uniform block.
    last_members: FxHashMap<Struct, u32>,
}

impl ImplicitSizes {
    /// Starts to watch a variable if it is an array without a size, and tells whether it is.
    pub(super) fn track(&mut self, module: &Module, pointer: Value) -> bool {
        let is_unsized =
            matches!(module.types.as_array(module.pointer_type(pointer).pointee), Some((_, Length::Runtime)));
        if is_unsized {
            self.variables.insert(pointer, Some(1));
        }
        is_unsized
    }
}

impl Checker<'_> {
    #[inline]
    pub(super) fn track_if_unsized(&mut self, pointer: Value, span: Span) -> Checked<()> {
        let ty = self.module.pointer_type(pointer).pointee;
        self.check_elements_sized(ty, span)?;
        if self.implicit_sizes.track(&self.module, pointer) && self.environment.version.es {
            let is_descriptors = self.is_descriptor_array(&self.whole(pointer));
            self.ensure(is_descriptors, Code::ArraySize, span, "in GLSL ES this array needs a size")?;
        }
        Ok(())
    }

    /// Notes an index into an array without a size. `known` is its value, if it is constant.
    pub fn index_unsized(&mut self, array: &Place, known: Option<u32>, span: Span) -> Checked<()> {
        let is_member = !array.indices.is_empty();
        match known {
            _ if is_member && matches!(array.space, Space::Storage | Space::Physical) => {}
            Some(index) if is_member => {
                let block = self.module.types.innermost(self.module.pointer_type(array.root).pointee);
                if let TypeKind::Struct(handle) = self.module.types.kind(block) {
                    let size = self.implicit_sizes.last_members.entry(handle).or_default();
                    *size = (*size).max(index + 1);
                }
            }
            Some(index) => {
                if let Some(Some(size)) = self.implicit_sizes.variables.get_mut(&array.root) {
                    *size = (*size).max(index + 1);
                }
            }
            None if self.is_descriptor_array(array) => {
                let what = "a run-time index into an array without a size";
                self.require_extension(Extension::ExtNonuniformQualifier, span, what)?;
                self.implicit_sizes.variables.insert(array.root, None);
            }
            None => {
                let message = "an array needs a size before it is indexed at run time";
                return Err(self.error(Code::ArraySize, span, message));
            }
        }
        Ok(())
    }

    /// Whether this declaration only repeats an earlier one of an array without a size, perhaps to give it one.
    pub(super) fn redeclare_with_size(&mut self, name: Name, ty: Type) -> Checked<bool> {
        match self.scopes.lookup_here(name.symbol).map(|declared| declared.entity) {
            Some(Entity::Variable(variable)) if variable.member.is_none() => {
                self.give_size(variable.pointer, ty, name.span)
            }
            _ => Ok(false),
        }
    }

    /// Makes `ty` the type of a variable, if that is an array of the same elements without a size.
    pub(super) fn give_size(&mut self, pointer: Value, ty: Type, span: Span) -> Checked<bool> {
        let (types, needed) = (&self.module.types, self.implicit_sizes.variables.get(&pointer).copied());
        let (Some(needed), Some((element, length))) = (needed, types.as_array(ty)) else { return Ok(false) };
        if element != types.part(self.module.pointer_type(pointer).pointee, 0) {
            return Ok(false);
        }
        if let Some(count) = length.count() {
            let message = "an earlier index is past this size";
            self.ensure(needed.is_none_or(|needed| needed <= count), Code::OutOfRange, span, message)?;
            self.implicit_sizes.variables.remove(&pointer);
            self.resize(pointer, length);
        }
        Ok(true)
    }

    fn resize(&mut self, pointer: Value, length: Length) {
        let old = self.module.pointer_type(pointer);
        let ty = self.module.types.array(self.module.types.part(old.pointee, 0), length);
        self.module[pointer].ty = self.module.types.pointer(ty, old.space);
        if let Op::Global(global) = self.module[pointer].op {
            self.module[global].ty = ty;
        }
    }

    pub fn settle_implicit_sizes(&mut self) {
        let mut variables: Vec<_> = self.implicit_sizes.variables.drain().collect();
        variables.sort_unstable();
        for (pointer, size) in variables {
            if let Some(size) = size {
                self.resize(pointer, Length::Fixed(size));
            }
        }
        for global in self.module.globals.keys() {
            let (data, types) = (&self.module[global], &self.module.types);
            if let (Space::Uniform | Space::PushConstant, TypeKind::Struct(handle)) =
                (data.space, types.kind(types.innermost(data.ty)))
                && let Some(last) = types[handle].members.len().checked_sub(1)
                && let Some((element, Length::Runtime)) = types.as_array(types[handle].members[last].ty)
            {
                let size = self.implicit_sizes.last_members.get(&handle).copied().unwrap_or(1);
                self.module.types[handle].members[last].ty = self.module.types.array(element, Length::Fixed(size));
            }
        }
    }
}
