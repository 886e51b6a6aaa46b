//! The inputs and outputs of vertex and fragment shaders, and their locations.

use texelc_grammar::Extension;
use texelc_grammar::ast::InterfaceBlock;
use texelc_ir::{Global, Interface, Interpolation, Scalar, Space, Span, Stage, TransformFeedback, Type, TypeKind};
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::{Dialect, Requirement};

use super::Declaring;
use crate::checker::{Checked, Checker};
use crate::qualifier::{Kinds, Written};
use crate::types::{Contents, WrittenMember};

const IO_BLOCKS: Requirement = Requirement::since(150, 320, &[Extension::ExtShaderIoBlocks]);

#[derive(Default)]
pub struct Locations {
    claims: Vec<Claim>,
    /// The variables that are to get a location once all explicit ones are known.
    pub missing: Vec<Global>,
    /// The arrays that have a location, and will have a size once all their uses are known.
    without_size: Vec<Global>,
}

/// Some components of some locations, and who has them.
struct Claim {
    space: Space,
    start: u32,
    end: u32,
    components: u8,
    scalar: Option<Scalar>,
    interface: Interface,
    span: Span,
}

impl Locations {
    /// The first location from `start` on at which `count` are free.
    pub fn first_free(&self, space: Space, mut start: u32, count: u32) -> u32 {
        while let Some(claim) =
            self.claims.iter().find(|it| it.space == space && it.start < start.saturating_add(count) && start < it.end)
        {
            start = claim.end;
        }
        start
    }
}

impl Checker<'_> {
    pub(super) fn stage_variable(&mut self, declaring: &Declaring) -> Checked<()> {
        let Declaring { declarator, ty, written, .. } = *declaring;
        let (space, span) = (space_of(written), declarator.name.span);
        self.check_stage_qualifiers(space, written, span)?;
        let message = "an input or output cannot be initialised";
        self.ensure(declarator.initialiser.is_none(), Code::Qualifier, span, message)?;
        let interface = written.interface(self.default_interface(space));
        self.check_stage_type(ty, space, interface, span)?;
        let global = self.add_global(declaring, ty, space);
        let feedback = self.capture_variable(written, ty, span)?;
        self.module[global].interface = Interface { feedback, ..interface };
        self.declare_variable(declarator.name, self.module[global].pointer, written)?;
        self.locate(global, written, span)
    }

    pub(super) fn default_interface(&self, space: Space) -> Interface {
        Interface { invariant: self.ast.pragmas.invariant_all && space == Space::Output, ..Interface::default() }
    }

    /// Whether variables of `space` pass between two stages, and not from or to the API.
    fn is_between_stages(&self, space: Space) -> bool {
        (self.options.stage == Stage::Vertex) == (space == Space::Output)
    }

    fn check_stage_qualifiers(&mut self, space: Space, written: &Written, span: Span) -> Checked<()> {
        let interpolated = Kinds::INTERPOLATION | Kinds::SAMPLING | Kinds::INVARIANT;
        let (what, allowed) = match (self.options.stage, space) {
            (Stage::Compute, _) => {
                return Err(self.error(Code::Qualifier, span, "a compute shader has no inputs or outputs of its own"));
            }
            (Stage::Vertex, Space::Input) => ("a vertex input", Kinds::IN | Kinds::NON_UNIFORM),
            (Stage::Vertex, _) => ("a vertex output", Kinds::OUT | interpolated | Kinds::FEEDBACK),
            (Stage::Fragment, Space::Input) => ("a fragment input", Kinds::IN | Kinds::NON_UNIFORM | interpolated),
            (Stage::Fragment, _) => ("a fragment output", Kinds::OUT | Kinds::INDEX | Kinds::INVARIANT),
        };
        self.allow(written, allowed | Kinds::LOCATION | Kinds::COMPONENT | Kinds::PRECISION | Kinds::PRECISE, what)
    }

    fn check_stage_type(&mut self, ty: Type, space: Space, interface: Interface, span: Span) -> Checked<()> {
        self.check_transparent(ty, span)?;
        let (contents, element) = (self.facts(ty).contents, self.module.types.innermost(ty));
        let is_fragment = self.options.stage == Stage::Fragment;
        let needs_flat =
            is_fragment && space == Space::Input && contents.scalars().any(|it| it.is_integer() || it.bits() == 64);
        let is_attachment = is_fragment && space == Space::Output;
        let rules = [
            (!contents.contains(Contents::BOOL), "an input or output cannot be or hold a `bool`"),
            (
                !contents.contains(Contents::REFERENCE),
                "an input or output cannot be or hold a reference: pass a `uvec2`",
            ),
            (
                self.is_between_stages(space) || element.numeric().is_some(),
                "only numbers can come from or go to the API",
            ),
            (!is_attachment || !element.is_matrix(), "a fragment output cannot be a matrix"),
            (
                !is_attachment || contents.scalars().all(|it| it.bits() < 64),
                "a fragment output cannot have 64-bit components",
            ),
            (
                !needs_flat || interface.interpolation == Interpolation::Flat,
                "integers and doubles cannot be interpolated: add `flat`",
            ),
        ];
        rules.into_iter().try_for_each(|(holds, message)| self.ensure(holds, Code::MisplacedType, span, message))
    }

    pub(super) fn stage_block(&mut self, block: InterfaceBlock, written: &Written) -> Checked<()> {
        let (space, span) = (space_of(written), block.name.span);
        self.check_stage_qualifiers(space, written, span)?;
        self.require(IO_BLOCKS, span, "an input or output block")?;
        let message = "only a vertex shader's outputs and a fragment shader's inputs can be blocks";
        self.ensure(self.is_between_stages(space), Code::MisplacedType, span, message)?;
        self.ensure(!written.has(Kinds::COMPONENT), Code::Layout, span, "a block cannot have a `component`")?;
        let mut members = self.members(block.members, span)?;
        self.qualify_members(&mut members, space, written)?;
        if self.text(block.name.symbol).starts_with("gl_") {
            return self.redeclare_builtin_block(block, &members);
        }
        let has_own_locations = members.iter().any(|member| member.written.has(Kinds::LOCATION));
        if has_own_locations {
            self.locate_members(&mut members, space, written.number(Kinds::LOCATION))?;
        }
        let feedback = members
            .iter()
            .find_map(|it| it.member.interface.feedback)
            .map(|it| TransformFeedback { offset: None, ..it });
        let names: Vec<_> = members.iter().map(|member| member.name).collect();
        let handle = self.block_struct(block.name, space)?;
        let ty = self.complete_struct(handle, members)?;
        let global = self.block_variable(block, ty, &names, space, written)?;
        self.module[global].interface.feedback = feedback;
        if !has_own_locations {
            return self.locate(global, written, span);
        }
        let message = "the members of an array of blocks cannot have locations";
        self.ensure(self.module[global].ty == ty, Code::Layout, span, message)
    }

    fn qualify_members(&mut self, members: &mut [WrittenMember], space: Space, block: &Written) -> Checked<()> {
        let inherited = block.interface(self.default_interface(space));
        for WrittenMember { member, written, .. } in members.iter_mut() {
            self.check_stage_qualifiers(space, written, member.span)?;
            member.interface = written.interface(inherited);
            if !member.name.starts_with("gl_") {
                self.check_stage_type(member.ty, space, member.interface, member.span)?;
                self.check_sized(member.ty, member.span)?;
            }
        }
        self.capture_members(members, block)
    }

    /// Members without a location follow the one before them.
    fn locate_members(&mut self, members: &mut [WrittenMember], space: Space, mut next: Option<u32>) -> Checked<()> {
        let has_start = next.is_some();
        for WrittenMember { member, .. } in members {
            let Some(location) = member.interface.location.or(next.filter(|_| has_start)) else {
                let message = "give a location to the block, or to every member";
                return Err(self.error(Code::MissingLayout, member.span, message));
            };
            member.interface.location = Some(location);
            next = Some(self.claim(space, member.ty, member.interface, member.span)?);
        }
        Ok(())
    }

    /// Gives a variable its location, or leaves that to the end if the options allow.
    pub(super) fn locate(&mut self, global: Global, written: &Written, span: Span) -> Checked<()> {
        let data = &mut self.module[global];
        data.interface.location = written.number(Kinds::LOCATION);
        let (space, ty, interface) = (data.space, data.ty, data.interface);
        if interface.location.is_some() && self.holds(ty, Contents::UNSIZED) {
            self.locations.without_size.push(global);
            return Ok(());
        }
        if interface.location.is_some() {
            return self.claim(space, ty, interface, span).map(drop);
        }
        let message = "this needs a `location` too";
        self.ensure(!written.has(Kinds::COMPONENT | Kinds::INDEX), Code::MissingLayout, span, message)?;
        if self.options.auto_map_locations || self.options.dialect == Dialect::Either {
            self.locations.missing.push(global);
            return Ok(());
        }
        let diagnostic = Diagnostic::error(Code::MissingLayout, span, "this variable has no location");
        Err(self.report(diagnostic.with_help("add `layout(location = ...)`, or compile with `-fauto-map-locations`")))
    }

    pub fn claim_for_late_sizes(&mut self) {
        for global in std::mem::take(&mut self.locations.without_size) {
            let data = &self.module[global];
            let _ = self.claim(data.space, data.ty, data.interface, data.span);
        }
    }

    /// Takes the locations of a variable that has one, and gives the next.
    fn claim(&mut self, space: Space, ty: Type, interface: Interface, span: Span) -> Checked<u32> {
        let vector = self.module.types.innermost(ty).numeric().filter(|numeric| !numeric.is_matrix());
        let step = vector.map_or(1, |vector| vector.scalar.bits().div_ceil(32));
        let (first, width) =
            (u32::from(interface.component.unwrap_or(0)), vector.map_or(4, |vector| vector.rows * step));
        if interface.component.is_some() {
            let fits = vector.is_some() && first + width <= 4 && first.is_multiple_of(step);
            self.ensure(fits, Code::Layout, span, "this does not fit into the components of one location")?;
        }
        let start = interface.location.unwrap_or(0);
        let end = start.saturating_add(self.location_count(ty, space));
        let components = ((1 << width.min(4)) - 1) << first;
        let new = Claim { space, start, end, components, scalar: vector.map(|vector| vector.scalar), interface, span };
        let may_alias =
            self.options.stage == Stage::Vertex && space == Space::Input && self.options.dialect != Dialect::Vulkan;
        let rivals = if may_alias { &[][..] } else { &self.locations.claims };
        if let Some(old) = rivals.iter().find(|old| old.collides_with(&new)) {
            let message = match old.components & components {
                0 => "this location is shared, and taken with another scalar type or interpolation".to_owned(),
                _ => format!("location {} is taken", start.max(old.start)),
            };
            return Err(
                self.report(Diagnostic::error(Code::Overlap, span, message).with_label(old.span, "by this variable"))
            );
        }
        self.locations.claims.push(new);
        Ok(end)
    }

    pub fn location_count(&self, ty: Type, space: Space) -> u32 {
        // In OpenGL a vertex input takes one location for each vector, even one of doubles.
        let is_attribute =
            (self.options.dialect, self.module.stage, space) == (Dialect::OpenGl, Stage::Vertex, Space::Input);
        match self.module.types.kind(ty) {
            TypeKind::Numeric(it) if is_attribute => it.columns,
            TypeKind::Numeric(it) if space != Space::Handle => it.columns * (it.rows * it.scalar.bytes()).div_ceil(16),
            TypeKind::Array { element, length } => {
                self.location_count(element, space).saturating_mul(length.count().unwrap_or(1))
            }
            TypeKind::Struct(handle) => {
                let members = self.module.types[handle].members.iter();
                members.fold(0, |sum, member| sum.saturating_add(self.location_count(member.ty, space)))
            }
            _ => 1,
        }
    }
}

impl Claim {
    fn collides_with(&self, other: &Claim) -> bool {
        let manner = |it: &Claim| {
            (it.scalar.map(|it| (it.is_float(), it.bits())), it.interface.interpolation, it.interface.sampling)
        };
        let index = |it: &Claim| it.interface.index.unwrap_or(0);
        let shares_location = self.space == other.space && self.start < other.end && other.start < self.end;
        shares_location
            && index(self) == index(other)
            && (self.components & other.components != 0 || manner(self) != manner(other))
    }
}

fn space_of(written: &Written) -> Space {
    if written.has(Kinds::IN) { Space::Input } else { Space::Output }
}
