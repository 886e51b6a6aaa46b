//! `switch`.
//!
//! Nothing falls through in the IR. Sections that do so here become one case, in which each but the last is guarded
//! by a test of whether the selector chose it or one before it.

use rustc_hash::FxHashMap;
use texelc_grammar::ast::{Attribute, ExprId, List, StmtId, StmtKind};
use texelc_ir::{Block, Case, ControlKind, Math, Number, Op, Scalar, Span, Type, Value};
use texelc_source::limits::SWITCH_LABELS;
use texelc_source::{Code, Diagnostic};

use crate::checker::{Checked, Checker};

/// Some labels, and the statements up to the next label.
struct Section {
    case: Case,
    block: Block,
}

impl Checker<'_> {
    pub(super) fn switch(
        &mut self,
        attributes: List<Attribute>,
        selector: ExprId,
        body: List<StmtId>,
        span: Span,
    ) -> Checked<()> {
        let value = self.value(selector)?;
        self.check_integer(value, self.ast[selector].span)?;
        let scalar = self.ty(value).shape().scalar;
        let selector = if scalar.bits() < 32 { self.at(span).convert(value, Scalar::I32) } else { value };
        let was_in_switch = std::mem::replace(&mut self.body.in_switch, true);
        let outer = self.block;
        let sections = self.scoped(|this| this.within(outer, |this| this.sections(body, this.ty(selector), outer)));
        self.body.in_switch = was_in_switch;

        let (mut cases, mut arms) = (Vec::new(), Vec::new());
        let runs: Vec<_> = sections.split_inclusive(|section| self.module.exit(section.block).is_some()).collect();
        for run in runs {
            let labels = run.iter().flat_map(|section| &section.case.labels).copied().collect();
            cases.push(Case { labels, default: run.iter().any(|section| section.case.default) });
            arms.push(self.join(run, selector, span));
        }
        if !cases.iter().any(|case| case.default) {
            cases.push(Case { labels: Vec::new(), default: true });
            arms.push(self.module.add_block());
        }
        arms.iter().for_each(|&arm| self.close(arm, Op::Break, &[], span));
        self.control(ControlKind::Switch(cases), &[selector], &arms, attributes, span);
        Ok(())
    }

    /// Variables that are declared directly in the body live in `outer`, since later sections see them.
    fn sections(&mut self, body: List<StmtId>, selector: Type, outer: Block) -> Vec<Section> {
        let mut sections: Vec<Section> = Vec::new();
        let mut seen = FxHashMap::default();
        let mut follows_label = false;
        for &id in &self.ast[body] {
            let (kind, span) = (self.ast[id].kind, self.ast[id].span);
            let is_label = matches!(kind, StmtKind::Case(_) | StmtKind::Default);
            if is_label && !follows_label {
                self.block = self.module.add_block();
                sections.push(Section { case: Case::default(), block: self.block });
            }
            follows_label = is_label;
            match (kind, sections.last_mut()) {
                (_, None) => _ = self.error(Code::MisplacedStatement, span, "a `switch` must start with a label"),
                (StmtKind::Case(label), Some(section)) => {
                    if let Ok(bits) = self.label(label, selector) {
                        self.check_label_is_new(seen.insert(Some(bits), span), span);
                        section.case.labels.push(bits);
                    }
                    if seen.len() > SWITCH_LABELS {
                        self.stop(span, format!("this `switch` has more than {SWITCH_LABELS} labels"));
                    }
                }
                (StmtKind::Default, Some(section)) => {
                    self.check_label_is_new(seen.insert(None, span), span);
                    section.case.default = true;
                }
                (StmtKind::Declaration(declaration), _) => self.declaration(declaration, Some(outer)),
                _ => self.statement(id),
            }
        }
        sections
    }

    fn label(&mut self, label: ExprId, selector: Type) -> Checked<u64> {
        Ok(Number::Signed(self.constant_integer(label)?).to_bits(selector.shape().scalar))
    }

    fn check_label_is_new(&mut self, earlier: Option<Span>, span: Span) {
        if let Some(earlier) = earlier {
            let diagnostic = Diagnostic::error(Code::DuplicateLabel, span, "the `switch` already has this label");
            self.report(diagnostic.with_label(earlier, "first used here"));
        }
    }

    /// One block for sections of which each falls into the next.
    fn join(&mut self, run: &[Section], selector: Value, span: Span) -> Block {
        let [guarded @ .., last] = run else { unreachable!("a run has a section") };
        if guarded.is_empty() {
            return last.block;
        }
        self.in_new_block(|this| {
            let mut entered = this.module.constant(Type::BOOL, false);
            for (index, section) in guarded.iter().enumerate() {
                entered = if section.case.default {
                    let never = this.module.constant(Type::BOOL, false);
                    let starts_later = this.or_selected(never, selector, &run[index + 1..], span);
                    this.at(span).math(Math::Not, &[starts_later])
                } else {
                    this.or_selected(entered, selector, &run[index..=index], span)
                };
                this.guard(entered, section.block, span);
            }
            let instructions = std::mem::take(&mut this.module[last.block].body);
            this.module[this.block].body.extend(instructions);
        })
    }

    /// `already`, or that the selector has a label of `sections`.
    fn or_selected(&mut self, already: Value, selector: Value, sections: &[Section], span: Span) -> Value {
        let scalar = self.ty(selector).shape().scalar;
        let mut builder = self.at(span);
        sections.iter().flat_map(|section| &section.case.labels).fold(already, |already, &bits| {
            let label = builder.module.literal(scalar, bits);
            let is_selected = builder.math(Math::Equal, &[selector, label]);
            if builder.module.number(already) == Some(false.into()) {
                is_selected
            } else {
                builder.math(Math::Or, &[already, is_selected])
            }
        })
    }
}
