//! What an image may be used for: its qualifiers at each call, and its format at each atomic.
//!
//! Qualifiers are checked where an image is passed, since a parameter declares its own. A parameter has no format, so
//! an atomic on one is traced back through the calls, once all are known, to the uniforms that can arrive there.

use rustc_hash::FxHashMap;
use texelc_grammar::Extension;
use texelc_ir::{
    Atomic, AtomicOp, Coherence, Format, Function, Global, Memory, Op, Qualifiers, Scope, Span, Storage, Value, Values,
};
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::Parameter;

use super::Argument;
use super::builtin::memory_of;
use crate::checker::{Checked, Checker};
use crate::expression::{Access, Place};

#[derive(Default)]
pub struct FormatUses {
    /// For each opaque parameter, the variables that calls pass to it, and where.
    arguments: FxHashMap<Value, Vec<(Value, Span)>>,
    /// The atomics on parameters.
    atomics: Vec<(Value, Span)>,
}

impl Checker<'_> {
    /// Passes an image, a sampler or a counter to one of the shader's functions.
    pub(super) fn pass_opaque(&mut self, argument: &Argument, function: Function, index: usize) -> Checked<Value> {
        let Some(place) = argument.place().filter(|place| self.module[place.root].op != Op::CombineSampler) else {
            let message = "a sampler must be constructed where it is used: pass the texture and the sampler instead";
            return Err(self.error(Code::MisplacedType, argument.span, message));
        };
        let parameter = self.signatures[function].parameters[index];
        if let Some(dropped) = dropped_qualifier(place.qualifiers, parameter.qualifiers) {
            let (name, callee) = (self.place_name(place), &self.module[function].name);
            let message = format!("{name} is `{dropped}`, but this parameter of `{callee}` is not");
            let diagnostic = Diagnostic::error(Code::DroppedQualifier, argument.span, message)
                .with_label(parameter.span, format!("the parameter lacks `{dropped}`"))
                .with_help(format!("add `{dropped}` to the parameter, or remove it from {name}"));
            return Err(self.report(self.with_origin(diagnostic, place, format!("declared `{dropped}` here"))));
        }
        let pointer = self.module[self.module[function].body].params[index];
        self.format_uses.arguments.entry(pointer).or_default().push((place.root, argument.span));
        Ok(self.pointer(place, argument.span))
    }

    /// A builtin takes any coherence, but reads and writes unless its parameter says that it does not.
    pub(super) fn check_builtin_access(&mut self, place: &Place, parameter: &Parameter, span: Span) -> Checked<()> {
        if !parameter.readonly {
            self.check_access(place, Access::Write, span)?;
        }
        if parameter.writeonly { Ok(()) } else { self.check_access(place, Access::LenientRead, span) }
    }

    pub(super) fn image_load(&mut self, image: &Argument, span: Span) -> Memory {
        if !self.environment.extensions.contains(Extension::ExtShaderImageLoadFormatted) {
            let remedy = "add `#extension GL_EXT_shader_image_load_formatted : require`";
            self.warn_if_parameter(image, span, "load from", remedy);
        }
        memory_of(image)
    }

    pub(super) fn image_atomic(
        &mut self,
        op: AtomicOp,
        arguments: &[Argument],
        inputs: &mut Values,
        span: Span,
    ) -> Checked<Atomic> {
        let root = self.module.root(inputs[0]).0;
        match self.module.root_global(root) {
            Some(global) => self.check_atomic_format(global, span, None)?,
            None => self.format_uses.atomics.push((root, span)),
        }
        self.warn_if_parameter(&arguments[0], span, "use an atomic on", "use the uniform itself here");
        let texel_operands = 2 + usize::from(self.module.image_type(inputs[0]).shape.multisampled);
        self.atomic(op, texel_operands, Storage::IMAGE, arguments, inputs)
    }

    fn warn_if_parameter(&mut self, image: &Argument, span: Span, action: &str, remedy: &str) {
        if let Some(place) = image.place().filter(|place| place.is_opaque_parameter(&self.module)) {
            let message = format!("strict GLSL cannot {action} an image parameter, since that has no format");
            let diagnostic = Diagnostic::warning(Code::Portability, span, message)
                .with_help(format!("texelc uses the format of each call's image; for other compilers, {remedy}"));
            self.report(self.with_origin(diagnostic, place, "the parameter"));
        }
    }

    /// Checks the atomics on parameters against every image that reaches them.
    pub fn check_atomic_parameters(&mut self) {
        let mut pending = std::mem::take(&mut self.format_uses.atomics);
        pending.reverse();
        while let Some((parameter, atomic)) = pending.pop() {
            for (root, call) in self.format_uses.arguments.remove(&parameter).unwrap_or_default() {
                match self.module.root_global(root) {
                    Some(global) => _ = self.check_atomic_format(global, atomic, Some(call)),
                    None => pending.push((root, atomic)),
                }
            }
        }
    }

    fn check_atomic_format(&mut self, global: Global, atomic: Span, call: Option<Span>) -> Checked<()> {
        let (types, data) = (&self.module.types, &self.module[global]);
        let image = types.as_image(types.innermost(data.ty));
        let format = image.and_then(|image| image.format);
        if format.is_some_and(Format::supports_atomics) {
            return Ok(());
        }
        let has = format.map_or("has no format".to_owned(), |format| format!("is `{}`", format.name()));
        let message = format!("`{}` {has}, so it does not take atomics", data.name);
        let mut diagnostic = Diagnostic::error(Code::AtomicFormat, call.unwrap_or(atomic), message);
        if call.is_some() {
            diagnostic = diagnostic.with_label(atomic, "it reaches this atomic");
        }
        let fits =
            |format: &&Format| format.supports_atomics() && image.is_some_and(|image| image.texel == format.texel());
        diagnostic.help =
            Format::ALL.iter().find(fits).map(|format| format!("declare it with `layout({})`", format.name()));
        Err(self.report(diagnostic.with_label(data.span, "declared here")))
    }
}

/// A qualifier that the argument has and the parameter lacks. Only `restrict` may be dropped (GLSL 4.60 §4.10).
fn dropped_qualifier(argument: Qualifiers, parameter: Qualifiers) -> Option<&'static str> {
    let coherence = match argument.memory.coherence {
        Coherence::Private | Coherence::NonPrivate => "nonprivate",
        Coherence::Coherent(Scope::Device) => "devicecoherent",
        Coherence::Coherent(Scope::QueueFamily) => "coherent",
        Coherence::Coherent(Scope::Workgroup) => "workgroupcoherent",
        Coherence::Coherent(Scope::Subgroup | Scope::Invocation) => "subgroupcoherent",
    };
    let checks = [
        (argument.readonly && !parameter.readonly, "readonly"),
        (argument.writeonly && !parameter.writeonly, "writeonly"),
        (argument.memory.volatile && !parameter.memory.volatile, "volatile"),
        (argument.memory.coherence > parameter.memory.coherence, coherence),
    ];
    checks.into_iter().find(|(is_dropped, _)| *is_dropped).map(|(_, name)| name)
}
