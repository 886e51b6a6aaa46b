//! Reads a list of qualifiers. Each kind of declaration then says which of them it allows.

use bitflags::bitflags;
use smallvec::SmallVec;
use texelc_grammar::ast::{ExprId, Keyword, List, Qualifier, QualifierKind};
use texelc_grammar::{Extension, Version};
use texelc_ir::{
    Coherence, Format, Interface, Interpolation, Layout, Memory, Packing, Qualifiers, Sampling, Scope, Span, Stage,
};
use texelc_source::{Code, Diagnostic, limits};
use texelc_stdlib::Requirement;

use crate::availability::{COMPUTE, FRAGMENT, VULKAN};
use crate::checker::{Checked, Checker};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Kinds: u64 {
        const CONST = 1 << 0;
        const IN = 1 << 1;
        const OUT = 1 << 2;
        const UNIFORM = 1 << 3;
        const BUFFER = 1 << 4;
        const SHARED = 1 << 5;
        const SMOOTH = 1 << 6;
        const FLAT = 1 << 7;
        const NO_PERSPECTIVE = 1 << 8;
        const CENTROID = 1 << 9;
        const SAMPLE = 1 << 10;
        const PATCH = 1 << 11;
        const INVARIANT = 1 << 12;
        const PRECISE = 1 << 13;
        const HIGH_PRECISION = 1 << 14;
        const RELAXED = 1 << 15;
        const COHERENT = 1 << 16;
        const NON_PRIVATE = 1 << 17;
        const VOLATILE = 1 << 18;
        const RESTRICT = 1 << 19;
        const READONLY = 1 << 20;
        const WRITEONLY = 1 << 21;
        const NON_UNIFORM = 1 << 22;

        const FORMAT = 1 << 23;
        const PACKING = 1 << 24;
        const MATRIX_ORDER = 1 << 25;
        const PUSH_CONSTANT = 1 << 26;
        const REFERENCE = 1 << 27;
        const EARLY_TESTS = 1 << 28;
        const ORIGIN_UPPER_LEFT = 1 << 29;
        const PIXEL_CENTER_INTEGER = 1 << 30;
        const DEPTH_ANY = 1 << 31;
        const DEPTH_GREATER = 1 << 32;
        const DEPTH_LESS = 1 << 33;
        const DEPTH_UNCHANGED = 1 << 34;
        const PIXEL_ORDERED = 1 << 35;
        const PIXEL_UNORDERED = 1 << 36;
        const SAMPLE_ORDERED = 1 << 37;
        const SAMPLE_UNORDERED = 1 << 38;

        // These take a number.
        const SET = 1 << 39;
        const BINDING = 1 << 40;
        const OFFSET = 1 << 41;
        const ALIGN = 1 << 42;
        const REFERENCE_ALIGN = 1 << 43;
        const LOCATION = 1 << 44;
        const COMPONENT = 1 << 45;
        const INDEX = 1 << 46;
        const CONSTANT_ID = 1 << 47;
        const ATTACHMENT = 1 << 48;
        const XFB_BUFFER = 1 << 49;
        const XFB_OFFSET = 1 << 50;
        const XFB_STRIDE = 1 << 51;
        const SIZE_X = 1 << 52;
        const SIZE_Y = 1 << 53;
        const SIZE_Z = 1 << 54;
        const SIZE_X_ID = 1 << 55;
        const SIZE_Y_ID = 1 << 56;
        const SIZE_Z_ID = 1 << 57;
    }
}

impl Kinds {
    /// The kinds from `self` to `last`, in the order of their declaration.
    const fn through(self, last: Kinds) -> Kinds {
        Kinds::from_bits_retain(2 * last.bits() - self.bits())
    }

    pub const STORAGE: Kinds = Kinds::IN.through(Kinds::SHARED);
    pub const INTERPOLATION: Kinds = Kinds::SMOOTH.through(Kinds::NO_PERSPECTIVE);
    pub const SAMPLING: Kinds = Kinds::CENTROID.through(Kinds::SAMPLE);
    pub const PRECISION: Kinds = Kinds::HIGH_PRECISION.through(Kinds::RELAXED);
    pub const MEMORY: Kinds = Kinds::COHERENT.through(Kinds::WRITEONLY);
    pub const DEPTH: Kinds = Kinds::DEPTH_ANY.through(Kinds::DEPTH_UNCHANGED);
    pub const INTERLOCK: Kinds = Kinds::PIXEL_ORDERED.through(Kinds::SAMPLE_UNORDERED);
    pub const DESCRIPTOR: Kinds = Kinds::SET.through(Kinds::BINDING);
    pub const FEEDBACK: Kinds = Kinds::XFB_BUFFER.through(Kinds::XFB_STRIDE);
    pub const LOCAL_SIZE: Kinds = Kinds::SIZE_X.through(Kinds::SIZE_Z_ID);
    const NUMBERED: Kinds = Kinds::SET.through(Kinds::SIZE_Z_ID);
}

/// The qualifiers of one declaration, as written.
#[derive(Clone, Debug)]
pub struct Written {
    list: List<Qualifier>,
    pub kinds: Kinds,
    coherent: Option<Scope>,
    pub format: Option<Format>,
    pub packing: Option<Packing>,
    row_major: Option<bool>,
    numbers: SmallVec<[(Kinds, u32); 2]>,
}

impl Written {
    /// Whether any of `kinds` was written.
    pub fn has(&self, kinds: Kinds) -> bool {
        self.kinds.intersects(kinds)
    }

    pub fn number(&self, kind: Kinds) -> Option<u32> {
        self.numbers.iter().rev().find(|(it, _)| *it == kind).map(|&(_, number)| number)
    }

    pub fn memory(&self) -> Qualifiers {
        let volatile = self.has(Kinds::VOLATILE);
        let coherence = match self.coherent {
            Some(scope) => Coherence::Coherent(scope),
            None if volatile => Coherence::Coherent(Scope::QueueFamily),
            None if self.has(Kinds::NON_PRIVATE) => Coherence::NonPrivate,
            None => Coherence::Private,
        };
        Qualifiers {
            memory: Memory { coherence, volatile },
            readonly: self.has(Kinds::READONLY),
            writeonly: self.has(Kinds::WRITEONLY),
            restrict: self.has(Kinds::RESTRICT),
        }
    }

    /// `inherited`, with what was written in its place.
    pub fn layout(&self, inherited: Layout) -> Layout {
        Layout {
            packing: self.packing.unwrap_or(inherited.packing),
            row_major: self.row_major.unwrap_or(inherited.row_major),
        }
    }

    /// The interpolation of `inherited`, with what was written in its place, and the written location.
    pub fn interface(&self, inherited: Interface) -> Interface {
        Interface {
            location: self.number(Kinds::LOCATION),
            component: self.number(Kinds::COMPONENT).map(|component| component as u8),
            index: self.number(Kinds::INDEX).map(|index| index as u8),
            interpolation: match self.kinds & Kinds::INTERPOLATION {
                Kinds::SMOOTH => Interpolation::Smooth,
                Kinds::FLAT => Interpolation::Flat,
                Kinds::NO_PERSPECTIVE => Interpolation::NoPerspective,
                _ => inherited.interpolation,
            },
            sampling: match self.kinds & Kinds::SAMPLING {
                Kinds::CENTROID => Sampling::Centroid,
                Kinds::SAMPLE => Sampling::Sample,
                _ => inherited.sampling,
            },
            invariant: inherited.invariant || self.has(Kinds::INVARIANT),
            ..inherited
        }
    }
}

impl Checker<'_> {
    #[inline]
    pub fn qualifiers(&mut self, list: List<Qualifier>) -> Checked<Written> {
        let mut written = Written {
            list,
            kinds: Kinds::empty(),
            coherent: None,
            format: None,
            packing: None,
            row_major: None,
            numbers: SmallVec::new(),
        };
        for qualifier in &self.ast[list] {
            match qualifier.kind {
                QualifierKind::Keyword(keyword) => self.keyword(&mut written, keyword, qualifier.span)?,
                QualifierKind::Layout { name, value } => {
                    self.layout_entry(&mut written, self.text(name), value, qualifier.span)?;
                }
            }
        }
        Ok(written)
    }

    /// Reports the first qualifier that is not among `allowed`.
    #[inline]
    pub fn allow(&mut self, written: &Written, allowed: Kinds, what: &str) -> Checked<()> {
        if allowed.contains(written.kinds) { Ok(()) } else { self.refuse(written, allowed, what) }
    }

    #[cold]
    fn refuse(&mut self, written: &Written, allowed: Kinds, what: &str) -> Checked<()> {
        for qualifier in &self.ast[written.list] {
            let (kinds, text) = match qualifier.kind {
                QualifierKind::Keyword(keyword) => {
                    (keyword_kinds(keyword, self.options.stage), keyword.text().to_owned())
                }
                QualifierKind::Layout { name, .. } => {
                    let name = self.text(name);
                    (
                        layout_kind(&name.to_ascii_lowercase()).map_or(Kinds::empty(), |it| it.0),
                        format!("layout({name})"),
                    )
                }
            };
            if !allowed.contains(kinds) {
                return Err(self.error(Code::Qualifier, qualifier.span, format!("`{text}` does not apply to {what}")));
            }
        }
        unreachable!("every kind comes from a qualifier")
    }

    fn keyword(&mut self, written: &mut Written, keyword: Keyword, span: Span) -> Checked<()> {
        if matches!(keyword, Keyword::Attribute | Keyword::Varying) {
            self.check_old_storage(keyword, span)?;
        }
        let kinds = keyword_kinds(keyword, self.options.stage);
        let scope = match keyword {
            Keyword::Coherent | Keyword::QueueFamilyCoherent => Some(Scope::QueueFamily),
            Keyword::DeviceCoherent => Some(Scope::Device),
            Keyword::WorkgroupCoherent => Some(Scope::Workgroup),
            Keyword::SubgroupCoherent => Some(Scope::Subgroup),
            _ => None,
        };
        let is_in_out = (kinds | written.kinds & Kinds::STORAGE) == Kinds::IN | Kinds::OUT && !written.has(kinds);
        let exclusive = [Kinds::STORAGE, Kinds::INTERPOLATION, Kinds::SAMPLING, Kinds::PRECISION, Kinds::CONST];
        let clashes = exclusive.into_iter().any(|group| group.intersects(kinds) && written.has(group)) && !is_in_out;
        if clashes || scope.zip(written.coherent).is_some_and(|(new, old)| new != old) {
            let message = format!("`{}` repeats or contradicts an earlier qualifier", keyword.text());
            return Err(self.error(Code::Qualifier, span, message));
        }
        written.kinds |= kinds;
        written.coherent = scope.or(written.coherent);
        Ok(())
    }

    fn layout_entry(&mut self, written: &mut Written, name: &str, value: Option<ExprId>, span: Span) -> Checked<()> {
        let Some((kind, requirements)) = layout_kind(name) else {
            if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
                return self.layout_entry(written, &name.to_ascii_lowercase(), value, span);
            }
            let message = match name {
                "shared" | "packed" => format!("the `{name}` layout is up to a driver: use `std140` or `std430`"),
                _ => format!("there is no layout qualifier called `{name}`"),
            };
            let formats = Format::ALL.iter().map(|format| format.name());
            return Err(self.report(Diagnostic::error(Code::Layout, span, message).with_suggestion(name, formats)));
        };
        requirements.iter().try_for_each(|&it| self.require(it, span, format_args!("`layout({name})`")))?;
        written.kinds |= kind;
        match (Kinds::NUMBERED.contains(kind), value) {
            (true, Some(value)) => written.numbers.push((kind, self.layout_number(kind, name, value)?)),
            (true, None) => {
                return Err(self.error(Code::Layout, span, format!("`{name}` needs a value: `{name} = 0`")));
            }
            (false, Some(_)) => return Err(self.error(Code::Layout, span, format!("`{name}` takes no value"))),
            (false, None) => match name {
                "std140" => written.packing = Some(Packing::Std140),
                "std430" => written.packing = Some(Packing::Std430),
                "scalar" => written.packing = Some(Packing::Scalar),
                "row_major" | "column_major" => written.row_major = Some(name == "row_major"),
                _ if kind == Kinds::FORMAT => written.format = Format::from_name(name),
                _ => {}
            },
        }
        Ok(())
    }

    fn layout_number(&mut self, kind: Kinds, name: &str, value: ExprId) -> Checked<u32> {
        let (number, span) = (self.constant_integer(value)?, self.ast[value].span);
        let range = match kind {
            Kinds::SET => 0..=limits::SET,
            Kinds::BINDING => 0..=limits::BINDING,
            Kinds::LOCATION => 0..=limits::LOCATION,
            Kinds::COMPONENT | Kinds::XFB_BUFFER => 0..=3,
            Kinds::INDEX => 0..=1,
            Kinds::SIZE_X | Kinds::SIZE_Y => 1..=limits::GROUP_WIDTH,
            Kinds::SIZE_Z => 1..=limits::GROUP_DEPTH,
            _ => 0..=i32::MAX as u32,
        };
        let Some(number) = u32::try_from(number).ok().filter(|number| range.contains(number)) else {
            let message = format!("`{name}` must be from {} to {}, not {number}", range.start(), range.end());
            return Err(self.error(Code::Layout, span, message));
        };
        let is_alignment = matches!(kind, Kinds::ALIGN | Kinds::REFERENCE_ALIGN);
        self.ensure(
            !is_alignment || number.is_power_of_two(),
            Code::Layout,
            span,
            "an alignment must be a power of two",
        )?;
        Ok(number)
    }
}

fn keyword_kinds(keyword: Keyword, stage: Stage) -> Kinds {
    match keyword {
        Keyword::Const => Kinds::CONST,
        Keyword::Varying if stage == Stage::Vertex => Kinds::OUT,
        Keyword::In | Keyword::Attribute | Keyword::Varying => Kinds::IN,
        Keyword::Out => Kinds::OUT,
        Keyword::InOut => Kinds::IN | Kinds::OUT,
        Keyword::Uniform => Kinds::UNIFORM,
        Keyword::Buffer => Kinds::BUFFER,
        Keyword::Shared => Kinds::SHARED,
        Keyword::Centroid => Kinds::CENTROID,
        Keyword::Sample => Kinds::SAMPLE,
        Keyword::Patch => Kinds::PATCH,
        Keyword::Smooth => Kinds::SMOOTH,
        Keyword::Flat => Kinds::FLAT,
        Keyword::NoPerspective => Kinds::NO_PERSPECTIVE,
        Keyword::Invariant => Kinds::INVARIANT,
        Keyword::Precise => Kinds::PRECISE,
        Keyword::HighP => Kinds::HIGH_PRECISION,
        Keyword::MediumP | Keyword::LowP => Kinds::RELAXED,
        Keyword::Coherent
        | Keyword::DeviceCoherent
        | Keyword::QueueFamilyCoherent
        | Keyword::WorkgroupCoherent
        | Keyword::SubgroupCoherent => Kinds::COHERENT,
        Keyword::NonPrivate => Kinds::NON_PRIVATE,
        Keyword::Volatile => Kinds::VOLATILE,
        Keyword::Restrict => Kinds::RESTRICT,
        Keyword::ReadOnly => Kinds::READONLY,
        Keyword::WriteOnly => Kinds::WRITEONLY,
        Keyword::NonUniform => Kinds::NON_UNIFORM,
    }
}

fn layout_kind(name: &str) -> Option<(Kinds, &'static [Requirement])> {
    const ENHANCED: Requirement = Requirement::since(440, Version::NEVER, &[Extension::ArbEnhancedLayouts]);
    const FEEDBACK: &[Requirement] = &[ENHANCED, Requirement::Stage(&[Stage::Vertex])];
    const GROUP: &[Requirement] = &[Requirement::Stage(&[Stage::Compute]), COMPUTE];
    const REFERENCES: &[Requirement] = &[Requirement::extension(Extension::ExtBufferReference)];
    const SCALAR: &[Requirement] = &[Requirement::extension(Extension::ExtScalarBlockLayout)];
    const INTERLOCK: &[Requirement] = &[FRAGMENT, Requirement::extension(Extension::ArbFragmentShaderInterlock)];
    Some(match name {
        "set" => (Kinds::SET, &[]),
        "binding" => (Kinds::BINDING, &[]),
        "location" => (Kinds::LOCATION, &[]),
        "component" => (Kinds::COMPONENT, &[ENHANCED]),
        "index" => (Kinds::INDEX, &[FRAGMENT]),
        "std140" | "std430" => (Kinds::PACKING, &[]),
        "scalar" => (Kinds::PACKING, SCALAR),
        "row_major" | "column_major" => (Kinds::MATRIX_ORDER, &[]),
        "offset" => (Kinds::OFFSET, &[]),
        "align" => (Kinds::ALIGN, &[]),
        "push_constant" => (Kinds::PUSH_CONSTANT, &[VULKAN]),
        "constant_id" => (Kinds::CONSTANT_ID, &[]),
        "input_attachment_index" => (Kinds::ATTACHMENT, &[VULKAN]),
        "buffer_reference" => (Kinds::REFERENCE, REFERENCES),
        "buffer_reference_align" => (Kinds::REFERENCE_ALIGN, REFERENCES),
        "local_size_x" => (Kinds::SIZE_X, GROUP),
        "local_size_y" => (Kinds::SIZE_Y, GROUP),
        "local_size_z" => (Kinds::SIZE_Z, GROUP),
        "local_size_x_id" => (Kinds::SIZE_X_ID, GROUP),
        "local_size_y_id" => (Kinds::SIZE_Y_ID, GROUP),
        "local_size_z_id" => (Kinds::SIZE_Z_ID, GROUP),
        "xfb_buffer" => (Kinds::XFB_BUFFER, FEEDBACK),
        "xfb_offset" => (Kinds::XFB_OFFSET, FEEDBACK),
        "xfb_stride" => (Kinds::XFB_STRIDE, FEEDBACK),
        "early_fragment_tests" => (Kinds::EARLY_TESTS, &[FRAGMENT]),
        "origin_upper_left" => (Kinds::ORIGIN_UPPER_LEFT, &[FRAGMENT]),
        "pixel_center_integer" => (Kinds::PIXEL_CENTER_INTEGER, &[FRAGMENT]),
        "depth_any" => (Kinds::DEPTH_ANY, &[FRAGMENT]),
        "depth_greater" => (Kinds::DEPTH_GREATER, &[FRAGMENT]),
        "depth_less" => (Kinds::DEPTH_LESS, &[FRAGMENT]),
        "depth_unchanged" => (Kinds::DEPTH_UNCHANGED, &[FRAGMENT]),
        "pixel_interlock_ordered" => (Kinds::PIXEL_ORDERED, INTERLOCK),
        "pixel_interlock_unordered" => (Kinds::PIXEL_UNORDERED, INTERLOCK),
        "sample_interlock_ordered" => (Kinds::SAMPLE_ORDERED, INTERLOCK),
        "sample_interlock_unordered" => (Kinds::SAMPLE_UNORDERED, INTERLOCK),
        _ => return Format::from_name(name).map(|_| (Kinds::FORMAT, [].as_slice())),
    })
}
