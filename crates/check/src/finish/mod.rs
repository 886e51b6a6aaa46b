//! What can be done only once the whole shader has been seen.

mod assign;
mod calls;
mod precise;

use texelc_ir::{Span, Stage};
use texelc_source::Code;

pub use precise::Precise;

use crate::availability::COMPUTE;
use crate::checker::{Body, Checker};

impl Checker<'_> {
    pub fn finish(&mut self) {
        self.environment.extensions = self.ast.extensions;
        self.check_calls();
        self.check_atomic_parameters();
        if self.log.has_errors() {
            return;
        }
        self.check_references_are_defined();
        if self.options.stage == Stage::Compute
            && self.require(COMPUTE, self.ast.version_span, "a compute shader").is_ok()
        {
            self.check_workgroup_size();
        }
        self.initialise_globals();
        self.settle_implicit_sizes();
        self.claim_for_late_sizes();
        self.settle_feedback_strides();
        self.assign_bindings();
        self.assign_locations();
        self.precise.spread(&mut self.module);
    }

    fn check_references_are_defined(&mut self) {
        let undefined = self.module.types.structs.values().filter(|data| data.members.is_empty());
        for span in undefined.map(|data| data.span).collect::<Vec<_>>() {
            self.error(Code::UnknownName, span, "this buffer reference is never given its members");
        }
    }

    /// A frozen specialization constant has escaped the checks on `local_size_x`.
    fn check_workgroup_size(&mut self) {
        if self.workgroup_size().into_iter().any(|size| self.module.integer(size) == Some(0)) {
            self.error(Code::Layout, Span::NONE, "a specialization constant makes the workgroup empty");
        }
    }

    /// Puts the initialisers that are not constant at the start of `main`.
    fn initialise_globals(&mut self) {
        let main = self.module[self.module.entry].body;
        let initialisers = std::mem::take(&mut self.module[self.block].body);
        self.module[main].body.splice(..0, initialisers);
        let body = std::mem::replace(&mut self.body, Body::new(self.module.entry));
        self.prepend_tables(main, body);
    }
}
