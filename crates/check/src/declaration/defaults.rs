//! Declarations that are only qualifiers, and the other settings that hold for the rest of the shader.

use rustc_hash::FxHashMap;
use texelc_grammar::Symbol;
use texelc_grammar::ast::{List, Name, Qualifier};
use texelc_ir::{Global, Interlock, Layout, Op, Packing, Scalar, Space, Span, Type, TypeKind, Value};
use texelc_source::{Code, Diagnostic};

use crate::checker::{Checked, Checker};
use crate::expression::Operand;
use crate::qualifier::{Kinds, Written};
use crate::scope::Entity;

pub struct Defaults {
    pub(super) uniform: Layout,
    pub(super) buffer: Layout,
    local_size: [Axis; 3],
    /// The next free offset in the counter buffer at each binding.
    pub(super) counter_offsets: FxHashMap<Option<u32>, u32>,
    pub(super) constant_ids: FxHashMap<u32, Span>,
    pub(super) block_names: FxHashMap<(Symbol, Space), Span>,
    pub(super) push_constants: Option<Span>,
    /// The resources that are to get a binding, and in which set.
    pub unbound: Vec<(Global, u32)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Axis {
    size: Option<u32>,
    id: Option<u32>,
}

impl Default for Defaults {
    fn default() -> Defaults {
        Defaults {
            uniform: Layout { packing: Packing::Std140, row_major: false },
            buffer: Layout { packing: Packing::Std430, row_major: false },
            local_size: Default::default(),
            counter_offsets: FxHashMap::default(),
            constant_ids: FxHashMap::default(),
            block_names: FxHashMap::default(),
            push_constants: None,
            unbound: Vec::new(),
        }
    }
}

impl Checker<'_> {
    pub(super) fn bare_qualifiers(
        &mut self,
        qualifiers: List<Qualifier>,
        names: List<Name>,
        span: Span,
    ) -> Checked<()> {
        let written = self.qualifiers(qualifiers)?;
        match self.ast[names] {
            [name] if written.has(Kinds::REFERENCE) && written.has(Kinds::BUFFER) => {
                return self.reference_struct(name).map(drop);
            }
            [name] if let Some(id) = written.number(Kinds::CONSTANT_ID) => return self.specialize_limit(name, id),
            // `const float;` declares nothing.
            [name] if let Some(ty) = self.constructed_type(name)? => {
                self.default_counter_offset(&written, ty);
                return Ok(());
            }
            [_, ..] => return self.ast[names].iter().try_for_each(|&name| self.requalify(name, &written)),
            [] => {}
        }
        self.ensure(self.scopes.is_global(), Code::MisplacedStatement, span, "defaults must be set outside functions")?;
        let block_layout = Kinds::PACKING | Kinds::MATRIX_ORDER;
        let (what, allowed) = match written.kinds & Kinds::STORAGE {
            Kinds::IN => ("all inputs", Kinds::LOCAL_SIZE | Kinds::EARLY_TESTS | Kinds::INTERLOCK),
            Kinds::OUT => ("all outputs", Kinds::XFB_BUFFER | Kinds::XFB_STRIDE),
            Kinds::UNIFORM | Kinds::BUFFER => ("all blocks", block_layout),
            _ => return Err(self.error(Code::Qualifier, span, "a default is for `in`, `out`, `uniform` or `buffer`")),
        };
        self.allow(&written, allowed | Kinds::STORAGE, what)?;
        match written.kinds & Kinds::STORAGE {
            Kinds::UNIFORM => self.defaults.uniform = written.layout(self.defaults.uniform),
            Kinds::BUFFER => self.defaults.buffer = written.layout(self.defaults.buffer),
            Kinds::OUT => self.default_feedback(&written, span)?,
            _ => {
                self.module.modes.early_fragment_tests |= written.has(Kinds::EARLY_TESTS);
                self.interlock(&written, span)?;
                self.local_size(&written, span)?;
            }
        }
        Ok(())
    }

    /// `layout(constant_id = 1) gl_MaxImageUnits;`
    fn specialize_limit(&mut self, name: Name, id: u32) -> Checked<()> {
        let is_builtin = self.scopes.is_global() && self.scopes.lookup(name.symbol).is_none();
        match self.named(name)? {
            Operand::Value(default) if is_builtin && self.ty(default).is_scalar() => {
                let value = self.spec_constant(id, self.name(name.symbol), default, name.span);
                self.scopes.bind(name, Entity::Value(value));
                Ok(())
            }
            _ => {
                let message = "only a built-in scalar constant takes a `constant_id` afterwards";
                Err(self.error(Code::Layout, name.span, message))
            }
        }
    }

    /// `invariant x;` and `precise x;`
    fn requalify(&mut self, name: Name, written: &Written) -> Checked<()> {
        self.allow(written, Kinds::INVARIANT | Kinds::PRECISE, "a variable that is already declared")?;
        let Operand::Place(place) = self.named(name)? else { return Ok(()) };
        self.precise.variables.extend(written.has(Kinds::PRECISE).then_some(place.root));
        if !written.has(Kinds::INVARIANT) {
            return Ok(());
        }
        let global =
            self.module.root_global(place.root).filter(|_| matches!(place.space, Space::Input | Space::Output));
        let Some(global) = global.filter(|_| self.scopes.is_global()) else {
            let message = "`invariant` is for outputs, and stands outside functions";
            return Err(self.error(Code::Qualifier, name.span, message));
        };
        let member = place.indices.first().and_then(|&index| self.module.integer(index));
        match (self.module.types.kind(self.module[global].ty), member) {
            (TypeKind::Struct(handle), Some(index)) => {
                self.module.types[handle].members[index as usize].interface.invariant = true
            }
            _ => self.module[global].interface.invariant = true,
        }
        Ok(())
    }

    fn interlock(&mut self, written: &Written, span: Span) -> Checked<()> {
        let kinds = written.kinds & Kinds::INTERLOCK;
        if kinds.is_empty() {
            return Ok(());
        }
        let interlock = Interlock {
            per_sample: kinds.intersects(Kinds::SAMPLE_ORDERED | Kinds::SAMPLE_UNORDERED),
            ordered: kinds.intersects(Kinds::PIXEL_ORDERED | Kinds::SAMPLE_ORDERED),
        };
        let agrees =
            *self.module.modes.interlock.get_or_insert(interlock) == interlock && kinds.bits().count_ones() == 1;
        self.ensure(agrees, Code::Layout, span, "a shader has one kind of interlock")
    }

    fn local_size(&mut self, written: &Written, span: Span) -> Checked<()> {
        let kinds =
            [(Kinds::SIZE_X, Kinds::SIZE_X_ID), (Kinds::SIZE_Y, Kinds::SIZE_Y_ID), (Kinds::SIZE_Z, Kinds::SIZE_Z_ID)];
        for (axis, (size, id)) in kinds.into_iter().enumerate() {
            let old = self.defaults.local_size[axis];
            let new = Axis { size: written.number(size).or(old.size), id: written.number(id).or(old.id) };
            let keeps = |old: Option<u32>, new| old.is_none() || old == new;
            let agrees = keeps(old.size, new.size) && keeps(old.id, new.id);
            self.ensure(agrees, Code::Layout, span, "the size of the workgroup is already set otherwise")?;
            let is_in_time = new == old || self.module.modes.workgroup_size.is_none();
            let message = "the size of the workgroup cannot change after `gl_WorkGroupSize` is used";
            self.ensure(is_in_time, Code::Layout, span, message)?;
            self.defaults.local_size[axis] = new;
        }
        Ok(())
    }

    /// The size of the workgroup, which is final from the first call on.
    pub fn workgroup_size(&mut self) -> [Value; 3] {
        if let Some(known) = self.module.modes.workgroup_size {
            return known;
        }
        let size = self.defaults.local_size.map(|axis| {
            let default = self.module.constant(Type::U32, axis.size.unwrap_or(1));
            axis.id.map_or(default, |id| self.spec_constant(id, Default::default(), default, Span::NONE))
        });
        *self.module.modes.workgroup_size.insert(size)
    }

    pub(super) fn workgroup_size_value(&mut self, span: Span) -> Checked<Value> {
        if self.defaults.local_size == [Axis::default(); 3] {
            let diagnostic = Diagnostic::error(Code::NotConstant, span, "`gl_WorkGroupSize` is not known yet");
            return Err(self.report(diagnostic.with_help("put `layout(local_size_x = ...) in;` before this")));
        }
        let size = self.workgroup_size();
        Ok(self.specialized(Op::Construct, Type::vector(Scalar::U32, 3), size.as_slice().into(), span))
    }
}
