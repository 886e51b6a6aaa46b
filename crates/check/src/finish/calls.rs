//! The call graph: `main` exists, nothing recurses, and all that `main` reaches has a body.

use cranelift_entity::SecondaryMap;
use texelc_ir::{Function, Span};
use texelc_source::{Code, Diagnostic};

use crate::checker::Checker;

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    NotYet,
    Underway,
    Done,
}

impl Checker<'_> {
    pub(super) fn check_calls(&mut self) {
        if !self.signatures[self.module.entry].is_defined && !self.log.has_errors() {
            let span = self.ast.items.last().map_or(self.ast.version_span, |item| self.ast[item.declaration].span);
            self.report(
                Diagnostic::error(Code::NoEntryPoint, span, "the shader has no `main`")
                    .with_help("define `void main()`"),
            );
        }
        let mut visits = SecondaryMap::new();
        // `main` is the first, so whatever a later walk meets is not reached from it.
        for root in self.module.functions.keys() {
            if visits[root] == Visit::NotYet {
                self.walk_calls(root, &mut visits);
            }
        }
    }

    fn walk_calls(&mut self, root: Function, visits: &mut SecondaryMap<Function, Visit>) {
        visits[root] = Visit::Underway;
        let mut path = vec![(root, 0)];
        while let Some((caller, next_call)) = path.last_mut() {
            let Some(&(callee, span)) = self.signatures[*caller].calls.get(*next_call) else {
                visits[*caller] = Visit::Done;
                path.pop();
                continue;
            };
            *next_call += 1;
            match visits[callee] {
                Visit::Done => {}
                Visit::Underway => {
                    let complaint = "calls itself by this call, and GLSL has no recursion";
                    self.call_error(Code::Recursion, callee, span, complaint);
                }
                Visit::NotYet => {
                    if root == self.module.entry && !self.signatures[callee].is_defined {
                        self.call_error(Code::UndefinedFunction, callee, span, "is called but has no body");
                    }
                    visits[callee] = Visit::Underway;
                    path.push((callee, 0));
                }
            }
        }
    }

    fn call_error(&mut self, code: Code, callee: Function, span: Span, complaint: &str) {
        let data = &self.module[callee];
        self.report(
            Diagnostic::error(code, span, format!("`{}` {complaint}", data.name))
                .with_label(data.span, "declared here"),
        );
    }
}
