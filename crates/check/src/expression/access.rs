//! `readonly` and `writeonly`, at the point of use.

use texelc_ir::{Qualifiers, Space, Span, TypeKind};
use texelc_source::{Code, Diagnostic, Severity};

use super::Place;
use crate::checker::{Checked, Checker};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// A read by `+=`, `++` or a builtin, which glslc does not hold against a `writeonly` buffer.
    LenientRead,
    Write,
}

impl Checker<'_> {
    #[inline]
    pub fn check_access(&mut self, place: &Place, access: Access, span: Span) -> Checked<()> {
        let is_forbidden = if access == Access::Write { place.qualifiers.readonly } else { place.qualifiers.writeonly };
        if is_forbidden && place.is_shared_with_others() { self.forbidden_access(place, access, span) } else { Ok(()) }
    }

    #[cold]
    fn forbidden_access(&mut self, place: &Place, access: Access, span: Span) -> Checked<()> {
        let (code, qualifier, done) = match access {
            Access::Write => (Code::WriteToReadonly, "readonly", "written"),
            _ => (Code::ReadFromWriteonly, "writeonly", "read"),
        };
        let name = self.place_name(place);
        let holder = if place.is_opaque_parameter(&self.module) { "the parameter" } else { "the declaration of" };
        let diagnostic = Diagnostic::error(code, span, format!("{name} is `{qualifier}`, so it cannot be {done}"))
            .with_help(format!("remove `{qualifier}` from {holder} {name}"));
        let diagnostic = self.with_origin(diagnostic, place, format!("declared `{qualifier}` here"));
        // glslc lets these through, so real shaders do them. Dropping the qualifier keeps the output truthful.
        if place.space != Space::Physical && (place.space, access) != (Space::Storage, Access::LenientRead) {
            return Err(self.report(diagnostic));
        }
        let message = format!("{name} is {done} here, so its `{qualifier}` is ignored");
        self.report(Diagnostic { severity: Severity::Warning, message, ..diagnostic });
        self.permit(place, access);
        Ok(())
    }

    /// Removes the qualifier that forbids `access` from the block that `place` is in.
    fn permit(&mut self, place: &Place, access: Access) {
        let clear = |qualifiers: &mut Qualifiers| match access {
            Access::Write => qualifiers.readonly = false,
            Access::Read | Access::LenientRead => qualifiers.writeonly = false,
        };
        if let Some(global) = self.module.root_global(place.root) {
            clear(&mut self.module[global].qualifiers);
        }
        let block = self.module.types.innermost(self.module.pointer_type(place.root).pointee);
        if let TypeKind::Struct(handle) = self.module.types.kind(block) {
            self.module.types[handle].members.iter_mut().for_each(|member| clear(&mut member.qualifiers));
        }
    }
}
