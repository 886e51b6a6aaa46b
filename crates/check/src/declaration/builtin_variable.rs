//! Built-in variables. Each becomes a global when it is first used or redeclared.

use texelc_grammar::ast::{InterfaceBlock, Name};
use texelc_ir::{BuiltIn, DepthLayout, Global, Interface, Length, Space, Span, Type};
use texelc_source::Code;
use texelc_stdlib::{Builtin, Dialect, Requirement};

use crate::checker::{Checked, Checker, Reported};
use crate::expression::Operand;
use crate::qualifier::{Kinds, Written};
use crate::scope::Variable;
use crate::types::WrittenMember;

#[derive(Default)]
pub struct BuiltinVariables {
    /// Those that have been met so far.
    globals: Vec<(Option<BuiltIn>, Space, Global)>,
    /// The members that a redeclared `gl_PerVertex` keeps.
    per_vertex: Option<Vec<BuiltIn>>,
}

const PER_VERTEX: [BuiltIn; 4] = [BuiltIn::Position, BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance];

impl Checker<'_> {
    pub fn builtin_variable(&mut self, name: Name, variants: &[texelc_stdlib::Variable]) -> Checked<Operand> {
        let variant = self.available_variant(name, variants)?;
        if variant.builtin == Some(BuiltIn::WorkgroupSize) {
            return self.workgroup_size_value(name.span).map(Operand::Value);
        }
        let global = self.builtin_global(name, variant)?;
        let variable = Variable::plain(self.module[global].pointer);
        Ok(Operand::Place(self.place_of(variable, Name { span: Span::NONE, ..name })))
    }

    fn available_variant(
        &mut self,
        name: Name,
        variants: &[texelc_stdlib::Variable],
    ) -> Checked<texelc_stdlib::Variable> {
        let variant = *variants.iter().find(|it| self.environment.has(it.requirements)).unwrap_or(&variants[0]);
        self.require_all(variant.requirements, name.span, self.text(name.symbol)).map(|()| variant)
    }

    fn builtin_global(&mut self, name: Name, variant: texelc_stdlib::Variable) -> Checked<Global> {
        let (builtin, space) = (variant.builtin, variant.space);
        if let Some(&(.., global)) = self.builtin_variables.globals.iter().find(|it| (it.0, it.1) == (builtin, space)) {
            return Ok(global);
        }
        let kept = &self.builtin_variables.per_vertex;
        let is_kept =
            builtin.zip(kept.as_ref()).is_none_or(|(it, kept)| !PER_VERTEX.contains(&it) || kept.contains(&it));
        self.ensure(is_kept, Code::UnknownName, name.span, "the redeclared `gl_PerVertex` lacks this member")?;
        let ty = variant.ty.intern(&mut self.module.types);
        let global = self.module.add_global(self.name(name.symbol), ty, space, name.span);
        self.module[global].interface =
            Interface { builtin, location: builtin.is_none().then_some(0), ..self.default_interface(space) };
        self.implicit_sizes.track(&self.module, self.module[global].pointer);
        self.builtin_variables.globals.push((builtin, space, global));
        Ok(global)
    }

    /// The global of a built-in variable that is being redeclared as `ty`, which may give it a size.
    fn redeclared_global(&mut self, name: Name, ty: Type) -> Checked<Global> {
        let Some(&Builtin::Variable(variants)) = self.builtin(name.symbol) else {
            return self.check_not_reserved(name).and(Err(Reported));
        };
        let variant = self.available_variant(name, variants)?;
        let message = "this constant cannot be redeclared";
        self.ensure(variant.builtin != Some(BuiltIn::WorkgroupSize), Code::Redeclared, name.span, message)?;
        let global = self.builtin_global(name, variant)?;
        let (own, types) = (self.module[global].ty, &self.module.types);
        let is_same = match types.as_array(ty).zip(types.as_array(own)) {
            Some((new, old)) if new.0 == old.0 => {
                new.1 == Length::Runtime || self.give_size(self.module[global].pointer, ty, name.span)?
            }
            _ => false,
        };
        let message = "a redeclaration cannot change a built-in variable's type";
        self.ensure(is_same || ty == own, Code::TypeMismatch, name.span, message)?;
        Ok(global)
    }

    pub(super) fn redeclare_builtin(&mut self, name: Name, ty: Type, written: &Written) -> Checked<()> {
        let global = self.redeclared_global(name, ty)?;
        let data = &self.module[global];
        let (pointer, interface) = (data.pointer, data.interface);
        let direction =
            if data.space == Space::Input { Kinds::IN } else { Kinds::OUT | Kinds::INVARIANT | Kinds::FEEDBACK };
        let special = match interface.builtin {
            Some(BuiltIn::FragCoord) => Kinds::ORIGIN_UPPER_LEFT | Kinds::PIXEL_CENTER_INTEGER,
            Some(BuiltIn::FragDepth) => Kinds::DEPTH,
            _ => Kinds::empty(),
        };
        let allowed = direction | special | Kinds::FLAT | Kinds::PRECISION | Kinds::PRECISE;
        self.allow(written, allowed, "this built-in variable")?;
        let feedback = self.capture_variable(written, ty, name.span)?;
        self.module[global].interface =
            Interface { feedback, location: interface.location, ..written.interface(interface) };
        self.precise.variables.extend(written.has(Kinds::PRECISE).then_some(pointer));
        self.fragment_modes(written, name.span)
    }

    fn fragment_modes(&mut self, written: &Written, span: Span) -> Checked<()> {
        if written.has(Kinds::PIXEL_CENTER_INTEGER) {
            self.require(Requirement::Dialect(Dialect::OpenGl), span, "`pixel_center_integer`")?;
        }
        let modes = &mut self.module.modes;
        modes.origin_upper_left |= written.has(Kinds::ORIGIN_UPPER_LEFT);
        modes.pixel_center_integer |= written.has(Kinds::PIXEL_CENTER_INTEGER);
        let depth = match written.kinds & Kinds::DEPTH {
            Kinds::DEPTH_ANY => DepthLayout::Any,
            Kinds::DEPTH_GREATER => DepthLayout::Greater,
            Kinds::DEPTH_LESS => DepthLayout::Less,
            Kinds::DEPTH_UNCHANGED => DepthLayout::Unchanged,
            kinds => return self.ensure(kinds.is_empty(), Code::Layout, span, "`gl_FragDepth` takes one depth layout"),
        };
        let agrees = *modes.depth.get_or_insert(depth) == depth;
        self.ensure(agrees, Code::Layout, span, "`gl_FragDepth` already has another depth layout")
    }

    /// `out gl_PerVertex { ... };`. Its members stay separate variables, which is the same to a pipeline.
    pub(super) fn redeclare_builtin_block(&mut self, block: InterfaceBlock, members: &[WrittenMember]) -> Checked<()> {
        const NO_SUCH_MEMBER: &str = "`gl_PerVertex` has no such member";
        let is_per_vertex = self.text(block.name.symbol) == "gl_PerVertex" && block.instance.is_none();
        let is_first = self.builtin_variables.per_vertex.is_none();
        let message = "of the built-in blocks, only `gl_PerVertex` can be redeclared, once and with no instance name";
        self.ensure(is_per_vertex && is_first, Code::ReservedName, block.name.span, message)?;
        let mut kept = Vec::new();
        for WrittenMember { member, name, written } in members {
            self.ensure(member.name.starts_with("gl_"), Code::UnknownField, name.span, NO_SUCH_MEMBER)?;
            self.allow(written, !(Kinds::LOCATION | Kinds::COMPONENT), "a built-in variable")?;
            let global = self.redeclared_global(*name, member.ty)?;
            let data = &mut self.module[global];
            let builtin =
                data.interface.builtin.filter(|builtin| PER_VERTEX.contains(builtin) && data.space == Space::Output);
            data.interface = Interface { builtin, location: None, ..member.interface };
            self.precise.variables.extend(written.has(Kinds::PRECISE).then_some(data.pointer));
            kept.push(builtin.ok_or_else(|| self.error(Code::UnknownField, name.span, NO_SUCH_MEMBER))?);
        }
        self.builtin_variables.per_vertex = Some(kept);
        Ok(())
    }
}
