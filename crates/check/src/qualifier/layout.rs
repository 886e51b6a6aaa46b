//! The entries of `layout(...)`: their names, what each needs, and the values that they take.

use texelc_grammar::ast::ExprId;
use texelc_grammar::{Extension, Version};
use texelc_ir::{Format, Packing, Span, Stage};
use texelc_source::{Code, Diagnostic, limits};
use texelc_stdlib::Requirement;

use super::{Kinds, Written};
use crate::availability::{COMPUTE, FRAGMENT, VULKAN};
use crate::checker::{Checked, Checker};

impl Checker<'_> {
    pub(super) fn layout_entry(
        &mut self,
        written: &mut Written,
        name: &str,
        value: Option<ExprId>,
        span: Span,
    ) -> Checked<()> {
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
            (true, Some(value)) => written.set_number(kind, self.layout_number(kind, name, value)?),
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
        let message = "an alignment must be a power of two";
        self.ensure(!is_alignment || number.is_power_of_two(), Code::Layout, span, message)?;
        Ok(number)
    }
}

pub(super) fn layout_kind(name: &str) -> Option<(Kinds, &'static [Requirement])> {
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
