//! Interface blocks, and the layout of those that lie in memory.

use texelc_grammar::Extension;
use texelc_grammar::ast::{InterfaceBlock, Name};
use texelc_ir::{BlockInfo, Global, Layout, Packing, Space, Span, Struct, StructData, Type, TypeKind, layout};
use texelc_source::{Code, Diagnostic, limits};
use texelc_stdlib::Requirement;

use crate::checker::{Checked, Checker};
use crate::qualifier::{Kinds, Written};
use crate::scope::{Entity, Variable, redeclared};
use crate::types::{Contents, WrittenMember};

const STORAGE_BLOCKS: Requirement = Requirement::since(430, 310, &[Extension::ArbShaderStorageBufferObject]);
const DEFAULT_REFERENCE_ALIGNMENT: u32 = 16;

impl Checker<'_> {
    pub(super) fn interface_block(&mut self, block: InterfaceBlock, span: Span) -> Checked<()> {
        self.ensure(self.scopes.is_global(), Code::MisplacedStatement, span, "a block must stand outside functions")?;
        let written = self.qualifiers(block.qualifiers)?;
        let (space, what, allowed) = match written.kinds & Kinds::STORAGE {
            Kinds::IN | Kinds::OUT => return self.stage_block(block, &written),
            Kinds::BUFFER if written.has(Kinds::REFERENCE) => (
                Space::Physical,
                "a buffer reference",
                Kinds::MEMORY | Kinds::REFERENCE | Kinds::REFERENCE_ALIGN | Kinds::DESCRIPTOR,
            ),
            Kinds::BUFFER => (Space::Storage, "a storage block", Kinds::MEMORY | Kinds::DESCRIPTOR),
            Kinds::UNIFORM if written.has(Kinds::PUSH_CONSTANT) => {
                (Space::PushConstant, "push constants", Kinds::PUSH_CONSTANT | Kinds::MEMORY)
            }
            Kinds::UNIFORM => (Space::Uniform, "a uniform block", Kinds::MEMORY | Kinds::DESCRIPTOR),
            _ => return Err(self.error(Code::Qualifier, span, "a block must be `uniform`, `buffer`, `in` or `out`")),
        };
        self.allow(&written, allowed | Kinds::STORAGE | Kinds::PACKING | Kinds::MATRIX_ORDER | Kinds::ALIGN, what)?;
        let layout = self.block_layout(space, &written, block.name.span)?;
        let handle = self.block_struct(block.name, space)?;
        let reference_alignment = written.number(Kinds::REFERENCE_ALIGN).unwrap_or(DEFAULT_REFERENCE_ALIGNMENT);
        self.module.types[handle].block = Some(BlockInfo { layout: Some(layout), reference_alignment });
        let mut members = self.members(block.members, block.name.span)?;
        self.lay_out(&mut members, space, layout, &written)?;
        let names: Vec<_> = members.iter().map(|member| member.name).collect();
        let ty = self.complete_struct(handle, members)?;
        if space == Space::Physical && block.instance.is_none() {
            return Ok(());
        }
        let space = if space == Space::Physical { Space::Storage } else { space };
        let global = self.block_variable(block, ty, &names, space, &written)?;
        if space == Space::PushConstant {
            return self.check_push_constants(global, ty, block.name.span);
        }
        self.bind(global, &written, block.name.span)
    }

    pub(super) fn declare_block_broken(&mut self, block: InterfaceBlock) {
        let members = self.ast[block.members].iter().flat_map(|line| &self.ast[line.declarators]);
        match block.instance {
            Some(instance) => self.declare_broken(instance.name),
            None => members.for_each(|member| self.declare_broken(member.name)),
        }
    }

    fn block_layout(&mut self, space: Space, written: &Written, span: Span) -> Checked<Layout> {
        let layout = written.layout(match space {
            Space::Uniform => self.defaults.uniform,
            Space::PushConstant => Layout { packing: Packing::Std430, ..self.defaults.uniform },
            _ => self.defaults.buffer,
        });
        match space {
            Space::Storage => self.require(STORAGE_BLOCKS, span, "a storage block")?,
            Space::Uniform if layout.packing == Packing::Std430 => {
                self.require_extension(Extension::ExtScalarBlockLayout, span, "`std430` on a uniform block")?;
            }
            _ => {}
        }
        Ok(layout)
    }

    /// The struct of a new block, as yet without members. A reference's name is a type from here on.
    pub(super) fn block_struct(&mut self, name: Name, space: Space) -> Checked<Struct> {
        if space == Space::Physical {
            return self.reference_struct(name);
        }
        self.check_not_reserved(name)?;
        if let Some(earlier) = self.defaults.block_names.insert((name.symbol, space), name.span) {
            return Err(self.report(redeclared(self.text(name.symbol), name.span, earlier)));
        }
        Ok(self.empty_block(name))
    }

    /// Declares a buffer reference's type, unless a forward declaration has.
    pub(super) fn reference_struct(&mut self, name: Name) -> Checked<Struct> {
        if let Some(Entity::Type(ty)) = self.scopes.lookup(name.symbol).map(|declared| declared.entity)
            && let TypeKind::Reference(handle) = self.module.types.kind(ty)
            && self.module.types[handle].members.is_empty()
        {
            return Ok(handle);
        }
        let handle = self.empty_block(name);
        let ty = self.module.types.intern(TypeKind::Reference(handle));
        self.declare(name, Entity::Type(ty)).map(|()| handle)
    }

    fn empty_block(&mut self, name: Name) -> Struct {
        let block = Some(BlockInfo::default());
        self.module.types.structs.push(StructData {
            name: self.name(name.symbol),
            members: Vec::new(),
            block,
            span: name.span,
        })
    }

    /// Gives each member its qualifiers, layout and offset.
    fn lay_out(
        &mut self,
        members: &mut [WrittenMember],
        space: Space,
        inherited: Layout,
        block: &Written,
    ) -> Checked<()> {
        let common =
            Kinds::PRECISION | Kinds::PRECISE | Kinds::MATRIX_ORDER | Kinds::OFFSET | Kinds::ALIGN | Kinds::MEMORY;
        let mut extents = Vec::with_capacity(members.len());
        let (mut end, last) = (0, members.len() - 1);
        for (index, WrittenMember { member, written, .. }) in members.iter_mut().enumerate() {
            let span = member.span;
            self.allow(written, common | block.kinds & Kinds::STORAGE, "a member of this block")?;
            self.check_transparent(member.ty, span)?;
            self.check_elements_sized(member.ty, span)?;
            if self.holds(member.ty, Contents::UNSIZED) {
                let may_be_open = index == last && (!self.environment.version.es || space != Space::Uniform);
                let message = "only a storage block's last member may lack a size";
                let _ = self.ensure(may_be_open, Code::ArraySize, span, message);
            }
            let layout = written.layout(inherited);
            let footprint = layout::footprint(&self.module.types, member.ty, layout);
            let start = written.number(Kinds::OFFSET).unwrap_or(end);
            if written.has(Kinds::OFFSET) && !start.is_multiple_of(footprint.alignment) {
                self.misaligned_offset(start, footprint.alignment, block, span);
            }
            let alignment = written.number(Kinds::ALIGN).or(block.number(Kinds::ALIGN)).unwrap_or(1);
            let offset = layout::align_up(start, alignment.max(footprint.alignment));
            end = offset.saturating_add(footprint.size);
            self.ensure(end <= limits::BLOCK_BYTES, Code::Limit, span, "a block must be smaller than 4 GiB")?;
            // An array without a size takes all that lies after it.
            let is_open = index == last && self.holds(member.ty, Contents::UNSIZED);
            extents.push((offset, if is_open { u32::MAX } else { end }, span));
            member.placement = Some((offset, layout));
            member.qualifiers = written.memory().union(block.memory());
        }
        self.check_no_overlap(extents)
    }

    /// glslc refuses this only in a block that names its packing. Elsewhere it rounds up, and hosts rely on that.
    fn misaligned_offset(&mut self, offset: u32, alignment: u32, block: &Written, span: Span) {
        let message = format!("offset {offset} is no multiple of this member's alignment, {alignment}");
        self.report(match block.has(Kinds::PACKING | Kinds::PUSH_CONSTANT) {
            true => Diagnostic::error(Code::Layout, span, message),
            false => {
                let rounded = layout::align_up(offset, alignment);
                Diagnostic::warning(Code::Layout, span, format!("{message}, so it moves to {rounded}"))
            }
        });
    }

    fn check_no_overlap(&mut self, mut extents: Vec<(u32, u32, Span)>) -> Checked<()> {
        extents.sort_by_key(|&(start, end, _)| (start, end));
        match extents.windows(2).find(|pair| pair[0].1 > pair[1].0) {
            None => Ok(()),
            Some(pair) => {
                let diagnostic = Diagnostic::error(Code::Overlap, pair[1].2, format!("offset {} is taken", pair[1].0));
                Err(self.report(diagnostic.with_label(pair[0].2, "by this member")))
            }
        }
    }

    /// Declares the instance of a block or, if it has no name, each of its members.
    pub(super) fn block_variable(
        &mut self,
        block: InterfaceBlock,
        ty: Type,
        members: &[Name],
        space: Space,
        written: &Written,
    ) -> Checked<Global> {
        let Some(instance) = block.instance else {
            let global = self.new_global(Default::default(), ty, space, block.name.span);
            self.module[global].qualifiers = written.memory();
            let whole = Variable::plain(self.module[global].pointer);
            for (index, &name) in (0..).zip(members) {
                if self.check_not_reserved(name).is_ok()
                    && let Some(earlier) = self.scopes.lookup(name.symbol)
                {
                    let message = format!("this block's `{}` is already declared", self.text(name.symbol));
                    let diagnostic = Diagnostic::error(Code::Redeclared, block.name.span, message)
                        .with_label(earlier.name.span, "declared here")
                        .with_help("rename one of them, or give the block an instance name");
                    self.report(diagnostic);
                }
                self.scopes.bind(name, Entity::Variable(Variable { member: Some(index), ..whole }));
            }
            return Ok(global);
        };
        let ty = self.with_dimensions(ty, instance.dimensions)?;
        let global = self.new_global(self.name(instance.name.symbol), ty, space, instance.name.span);
        self.module[global].qualifiers = written.memory();
        self.declare_variable(instance.name, self.module[global].pointer, written).map(|()| global)
    }

    fn check_push_constants(&mut self, global: Global, block: Type, span: Span) -> Checked<()> {
        self.ensure(self.module[global].ty == block, Code::MisplacedType, span, "push constants cannot be an array")?;
        match self.defaults.push_constants.replace(span) {
            None => Ok(()),
            Some(earlier) => {
                let diagnostic = Diagnostic::error(Code::Redeclared, span, "a shader has one block of push constants");
                Err(self.report(diagnostic.with_label(earlier, "it is this one")))
            }
        }
    }
}
