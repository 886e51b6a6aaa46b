//! Uniforms outside blocks: images, samplers, atomic counters and, in the OpenGL dialect, plain values.

use texelc_grammar::Extension;
use texelc_ir::{Binding, Format, Global, ImageClass, ImageType, Space, Span, Type, TypeKind};
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::Dialect;

use super::Declaring;
use crate::checker::{Checked, Checker};
use crate::qualifier::{Kinds, Written};
use crate::types::Contents;

impl Checker<'_> {
    pub(super) fn uniform_variable(&mut self, declaring: &Declaring) -> Checked<()> {
        let Declaring { declarator, ty, written, .. } = *declaring;
        let (span, types) = (declarator.name.span, &self.module.types);
        let (kind, opaque) = (types.kind(types.innermost(ty)), Kinds::DESCRIPTOR | Kinds::NON_PRIVATE);
        let (what, allowed) = match kind {
            TypeKind::Image(image) if image.class == ImageClass::Storage => {
                ("an image", opaque | Kinds::MEMORY | Kinds::FORMAT)
            }
            TypeKind::Image(image) if image.class == ImageClass::Subpass => {
                ("a subpass input", opaque | Kinds::ATTACHMENT)
            }
            TypeKind::Image(_) | TypeKind::Sampler { .. } => ("a sampler or texture", opaque),
            TypeKind::AtomicCounter => ("an atomic counter", opaque | Kinds::OFFSET),
            _ => return self.plain_uniform(declaring),
        };
        self.allow(written, allowed | Kinds::UNIFORM | Kinds::PRECISION | Kinds::LOCATION, what)?;
        let message = "an opaque uniform cannot be initialised";
        self.ensure(declarator.initialiser.is_none(), Code::MisplacedType, span, message)?;
        if let TypeKind::Image(image) = kind {
            self.check_image_qualifiers(image, written, span)?;
        }
        let ty = self.with_format(ty, written.format);
        let space = if kind == TypeKind::AtomicCounter { Space::AtomicCounter } else { Space::Handle };
        let global = self.add_global(declaring, ty, space);
        self.module[global].qualifiers = written.memory();
        self.module[global].input_attachment = written.number(Kinds::ATTACHMENT);
        self.bind(global, written, span)?;
        if space == Space::AtomicCounter {
            self.place_counter(global, written, span)?;
        } else if self.options.dialect == Dialect::OpenGl
            && (written.has(Kinds::LOCATION) || self.options.auto_map_locations)
        {
            self.locate(global, written, span)?;
        }
        self.declare_variable(declarator.name, self.module[global].pointer, written)
    }

    fn check_image_qualifiers(&mut self, image: ImageType, written: &Written, span: Span) -> Checked<()> {
        match (image.class, written.format) {
            (ImageClass::Subpass, _) => {
                let message = "a subpass input needs `layout(input_attachment_index = ...)`";
                self.ensure(written.has(Kinds::ATTACHMENT), Code::MissingLayout, span, message)
            }
            (ImageClass::Storage, Some(format)) => self.check_format(image, format, written, span),
            (ImageClass::Storage, None) if self.environment.version.es => {
                Err(self.error(Code::MissingFormat, span, "in GLSL ES every image needs a format"))
            }
            (ImageClass::Storage, None)
                if !written.has(Kinds::WRITEONLY)
                    && !self.environment.extensions.contains(Extension::ExtShaderImageLoadFormatted) =>
            {
                let help = format!(
                    "give it one, such as `layout({})`; or declare it `writeonly`; \
                     or add `#extension GL_EXT_shader_image_load_formatted : require`",
                    formats_of(image)[0]
                );
                let diagnostic =
                    Diagnostic::error(Code::MissingFormat, span, "an image that can be read needs a format");
                Err(self.report(diagnostic.with_help(help)))
            }
            _ => Ok(()),
        }
    }

    fn check_format(&mut self, image: ImageType, format: Format, written: &Written, span: Span) -> Checked<()> {
        let name = format.name();
        if format.texel() != image.texel {
            let fitting = ImageType { texel: format.texel(), ..image };
            let help = format!("declare it as `{fitting}`, or use one of: {}", formats_of(image).join(", "));
            let message = format!("`{name}` is not a format of `{image}`");
            return Err(self.report(Diagnostic::error(Code::FormatMismatch, span, message).with_help(help)));
        }
        let complaint = match self.environment.version.es && format.texel().bits() == 32 {
            true if !format.info().es => "does not exist",
            true if !format.supports_atomics() && !written.has(Kinds::READONLY | Kinds::WRITEONLY) => {
                "needs a `readonly` or `writeonly` image"
            }
            _ => return Ok(()),
        };
        Err(self.error(Code::FormatMismatch, span, format!("in GLSL ES, `{name}` {complaint}")))
    }

    fn plain_uniform(&mut self, declaring: &Declaring) -> Checked<()> {
        let Declaring { declarator, ty, written, .. } = *declaring;
        let span = declarator.name.span;
        if self.options.dialect == Dialect::Vulkan {
            let diagnostic = Diagnostic::error(Code::Unavailable, span, "Vulkan has no plain uniforms outside blocks");
            return Err(
                self.report(diagnostic.with_help("put it in a uniform block, or in a `layout(push_constant)` one"))
            );
        }
        self.count_members(self.facts(ty), span)?;
        let binding = if self.holds(ty, Contents::OPAQUE) { Kinds::DESCRIPTOR } else { Kinds::empty() };
        self.allow(written, Kinds::UNIFORM | Kinds::PRECISION | Kinds::LOCATION | binding, "a plain uniform")?;
        let initial = declarator.initialiser.map(|initialiser| self.initialiser(initialiser, ty)).transpose()?;
        let is_constant = initial.is_none_or(|value| self.module.is_constant(value));
        self.ensure(is_constant, Code::NotConstant, span, "a uniform's initialiser must be a constant expression")?;
        let ty = initial.map_or(ty, |value| self.ty(value));
        let global = self.add_global(declaring, ty, Space::Handle);
        self.module[global].initializer = initial;
        self.module[global].binding = binding_of(written);
        // glslc gives a binding to every struct, which moves those of the resources after it.
        let is_struct = self.module.types.as_struct(self.module.types.innermost(ty)).is_some();
        if is_struct && self.options.auto_bind_uniforms && self.options.dialect == Dialect::OpenGl {
            self.bind(global, written, span)?;
        }
        self.locate(global, written, span)?;
        self.declare_variable(declarator.name, self.module[global].pointer, written)
    }

    /// Gives a resource its binding, or leaves that to the end if the options allow.
    pub(super) fn bind(&mut self, global: Global, written: &Written, span: Span) -> Checked<()> {
        self.module[global].binding = binding_of(written);
        if written.has(Kinds::BINDING) {
            return Ok(());
        }
        if self.options.auto_bind_uniforms || self.options.dialect == Dialect::Either {
            self.defaults.unbound.push((global, written.number(Kinds::SET).unwrap_or(0)));
            return Ok(());
        }
        let diagnostic = Diagnostic::error(Code::MissingLayout, span, "this resource has no binding");
        Err(self.report(diagnostic.with_help("add `layout(binding = ...)`, or compile with `-fauto-bind-uniforms`")))
    }

    fn place_counter(&mut self, global: Global, written: &Written, span: Span) -> Checked<()> {
        self.check_sized(self.module[global].ty, span)?;
        let bytes = (4 * self.facts(self.module[global].ty).scalars).min(u32::MAX.into()) as u32;
        let next = self.defaults.counter_offsets.entry(written.number(Kinds::BINDING)).or_default();
        let offset = written.number(Kinds::OFFSET).unwrap_or(*next);
        *next = offset.saturating_add(bytes);
        self.module[global].counter_offset = Some(offset);
        self.ensure(offset.is_multiple_of(4), Code::Layout, span, "a counter's offset must be a multiple of 4")
    }

    /// `layout(binding = 1, offset = 8) uniform atomic_uint;`
    pub(super) fn default_counter_offset(&mut self, written: &Written, ty: Type) {
        if let (TypeKind::AtomicCounter, Some(offset)) = (self.module.types.kind(ty), written.number(Kinds::OFFSET)) {
            self.defaults.counter_offsets.insert(written.number(Kinds::BINDING), offset);
        }
    }
}

fn binding_of(written: &Written) -> Option<Binding> {
    written.number(Kinds::BINDING).map(|binding| Binding { set: written.number(Kinds::SET).unwrap_or(0), binding })
}

fn formats_of(image: ImageType) -> Vec<&'static str> {
    Format::ALL.iter().filter(|format| format.texel() == image.texel).map(|format| format.name()).collect()
}
