//! Reads a list of qualifiers. Each kind of declaration then says which of them it allows.

mod kinds;
mod layout;

use smallvec::SmallVec;
use texelc_grammar::ast::{Keyword, List, Qualifier, QualifierKind};
use texelc_ir::{
    Coherence, Format, Interface, Interpolation, Layout, Memory, Packing, Qualifiers, Sampling, Scope, Span, Stage,
};
use texelc_source::Code;

pub use kinds::Kinds;
use layout::layout_kind;

use crate::checker::{Checked, Checker};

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

    /// The value of a layout qualifier that takes one.
    pub fn number(&self, kind: Kinds) -> Option<u32> {
        self.numbers.iter().find(|(it, _)| *it == kind).map(|&(_, number)| number)
    }

    /// Of several values for one qualifier, the last counts.
    fn set_number(&mut self, kind: Kinds, number: u32) {
        self.numbers.retain(|(it, _)| *it != kind);
        self.numbers.push((kind, number));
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
                    let kind = layout_kind(&name.to_ascii_lowercase()).map_or(Kinds::empty(), |(kind, _)| kind);
                    (kind, format!("layout({name})"))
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
