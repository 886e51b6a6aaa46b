//! Puts faults into words, each once.

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use texelc_ir::kernel::{ArgumentKind, ImageForm};
use texelc_ir::{AtomicOp, Span};
use texelc_source::{Code, Diagnostic};

use super::history::Access;
use crate::code::{Action, MemoryKind, Site};
use crate::dispatch::coordinates;
use crate::{Argument, Dispatch};

/// The faults that the runs of one shader have shown, each with the first invocations that showed it.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    list: Vec<Diagnostic>,
    /// The place in the list of each kind of fault between two places in the source.
    known: FxHashMap<(Code, [u32; 2], String), usize>,
}

impl Findings {
    /// In the order in which they were found.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }

    /// An error replaces a warning about the same.
    fn add(&mut self, other: Span, subject: &str, diagnostic: Diagnostic) {
        let mut places = [diagnostic.span.start, other.start];
        places.sort_unstable();
        let position = *self.known.entry((diagnostic.code, places, subject.into())).or_insert(self.list.len());
        match self.list.get_mut(position) {
            None => self.list.push(diagnostic),
            Some(known) if diagnostic.is_error() && !known.is_error() => *known = diagnostic,
            Some(_) => {}
        }
    }
}

pub struct Reporter<'a> {
    pub dispatch: Dispatch<'a>,
    pub findings: &'a mut Findings,
    /// What this dispatch has reported, by sites or by spans. It spares wording a fault for each invocation.
    pub seen: FxHashSet<(Code, [u32; 2], bool)>,
}

impl Reporter<'_> {
    pub fn race(&mut self, [earlier, later]: [Access; 2], byte: usize, is_benign: bool) {
        if !self.seen.insert((Code::DataRace, [earlier.site, later.site], is_benign)) {
            return;
        }
        let (first, second) = (self.site(earlier), self.site(later));
        let (place, one, other) = (self.place(second, byte), self.who(later.invocation), self.who(earlier.invocation));
        let diagnostic = if is_benign {
            let message = format!("data race on {place}: {one} and {other} write the same value");
            Diagnostic::warning(Code::DataRace, second.span, message).with_help("let one invocation write it")
        } else {
            let message = format!("data race on {place}: {one} {} it, and {other} {} it", verb(second), verb(first));
            let help = match self.group_of(earlier.invocation) == self.group_of(later.invocation) {
                true if first.span == second.span => "give each invocation a place of its own, or use an atomic",
                true => "put a `barrier()` between the two, or make both atomic",
                false => "no barrier orders two groups: use atomics, another resource or another dispatch",
            };
            Diagnostic::error(Code::DataRace, second.span, message).with_help(help)
        };
        let label = format!("{other} {} `{}` here", verb(first), self.name(first));
        let diagnostic = if first.span == second.span { diagnostic } else { diagnostic.with_label(first.span, label) };
        self.findings.add(first.span, "", diagnostic);
    }

    pub fn unset_read(&mut self, access: Access, byte: usize) {
        if !self.seen.insert((Code::UnsetShared, [access.site; 2], false)) {
            return;
        }
        let site = self.site(access);
        let (who, place) = (self.who(access.invocation), self.place(site, byte));
        let message = format!("{who} {} {place}, which is shared memory that is still unset", verb(site));
        let diagnostic = Diagnostic::error(Code::UnsetShared, site.span, message)
            .with_label(self.dispatch.program.code.memories[site.memory].span, "this starts with no value")
            .with_help("write it first, and put a `barrier()` between that and another invocation's read");
        self.findings.add(site.span, "", diagnostic);
    }

    pub fn divergent_barrier(&mut self, span: Span, [here, absent]: [u64; 2]) {
        if !self.seen.insert((Code::DivergentBarrier, [span.start, span.end], false)) {
            return;
        }
        let message = format!("divergent barrier: {} reaches it, and {} does not", self.who(here), self.who(absent));
        let help = "a whole group must reach the same barrier: move it out of the branch or loop that parts them";
        self.findings.add(span, "", Diagnostic::error(Code::DivergentBarrier, span, message).with_help(help));
    }

    /// `axes` has an index and a length for each axis.
    pub fn out_of_range(
        &mut self,
        span: Span,
        subject: &str,
        invocation: u64,
        signed: bool,
        axes: impl Iterator<Item = [u32; 2]> + Clone,
    ) {
        let index = tuple(axes.clone().map(|[index, _]| if signed { i64::from(index as i32) } else { index.into() }));
        let (length, who) = (tuple(axes.map(|[_, length]| length)), self.who(invocation));
        let message = format!("out-of-range {subject}: {who} uses {index}, and the size is {length}");
        self.findings.add(span, subject, Diagnostic::warning(Code::AccessOutOfRange, span, message));
    }

    fn site(&self, access: Access) -> Site {
        self.dispatch.program.code.sites[access.site as usize]
    }

    fn name(&self, site: Site) -> &str {
        &self.dispatch.program.code.memories[site.memory].name
    }

    fn group_of(&self, invocation: u64) -> u64 {
        invocation / self.dispatch.program.code.group_invocations as u64
    }

    /// The local id and the group's, without the axes that have only zeros.
    fn who(&self, invocation: u64) -> String {
        let lane = invocation % self.dispatch.program.code.group_invocations as u64;
        let local = point(lane, self.dispatch.program.kernel.group_size);
        format!("invocation {local} of group {}", point(self.group_of(invocation), self.dispatch.groups))
    }

    /// `byte` counts from the start of the whole memory.
    fn place(&self, site: Site, mut byte: usize) -> String {
        if let MemoryKind::Argument(argument) = self.dispatch.program.code.memories[site.memory].kind {
            byte -= self.dispatch.view(argument).start();
            if let Some(texel) = self.texel(argument, byte) {
                return format!("texel {texel} of `{}`", self.name(site));
            }
        }
        format!("byte {byte} of `{}`", self.name(site))
    }

    /// The coordinate of a byte, if it lies in the first level of an image.
    fn texel(&self, argument: usize, byte: usize) -> Option<String> {
        let all = &self.dispatch.program.kernel.arguments;
        let ArgumentKind::Image { form: ImageForm::Buffer(format), shape, .. } = all[argument].kind else {
            return None;
        };
        let extent =
            all.iter().position(|it| it.kind == ArgumentKind::ImageExtent && it.resource == all[argument].resource)?;
        let Argument::Words([width, height, depth, samples]) = self.dispatch.arguments[extent] else { return None };
        let number = byte / (format.texel_bytes() * if shape.multisampled { samples } else { 1 }) as usize;
        let at = coordinates(number as u128, [width, height, depth]);
        (at[2] < depth).then(|| tuple(at[..shape.texel_coordinates() as usize].iter()))
    }
}

fn verb(site: Site) -> &'static str {
    match site.action {
        Action::Read => "reads",
        Action::Write => "writes",
        Action::Atomic(AtomicOp::Load, _) => "atomically reads",
        Action::Atomic(..) => "atomically updates",
    }
}

fn point(number: u64, size: [u32; 3]) -> String {
    let axes = size.iter().rposition(|&length| length > 1).map_or(1, |last| last + 1);
    tuple(coordinates(number.into(), size)[..axes].iter())
}

/// One number by itself, and several in brackets.
fn tuple(numbers: impl Iterator<Item = impl Display>) -> String {
    match &numbers.map(|number| number.to_string()).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        several => format!("({})", several.join(", ")),
    }
}
