//! Transform feedback: which outputs are captured, and where (GLSL 4.60 §4.4.2.1).

use std::collections::BTreeMap;

use texelc_ir::{Layout, Packing, Span, TransformFeedback, Type, TypeKind, layout};
use texelc_source::Code;

use crate::checker::{Checked, Checker};
use crate::qualifier::{Kinds, Written};
use crate::types::WrittenMember;

#[derive(Default)]
pub struct Feedback {
    default_buffer: u32,
    buffers: [Buffer; 4],
}

#[derive(Default)]
struct Buffer {
    stride: Option<u32>,
    /// Where each output captured so far starts, and where it ends.
    extents: BTreeMap<u32, u32>,
    /// The largest among them.
    alignment: u32,
}

impl Buffer {
    fn final_stride(&self) -> u32 {
        let end = self.extents.last_key_value().map_or(0, |(_, &end)| end);
        self.stride.unwrap_or(layout::align_up(end, self.alignment.max(1)))
    }
}

impl Checker<'_> {
    /// `layout(xfb_buffer = 1) out;`
    pub(super) fn default_feedback(&mut self, written: &Written, span: Span) -> Checked<()> {
        self.feedback.default_buffer = self.feedback_buffer(written, self.feedback.default_buffer, span)?;
        Ok(())
    }

    pub(super) fn capture_variable(
        &mut self,
        written: &Written,
        ty: Type,
        span: Span,
    ) -> Checked<Option<TransformFeedback>> {
        let buffer = self.feedback_buffer(written, self.feedback.default_buffer, span)?;
        written.number(Kinds::XFB_OFFSET).map(|offset| self.capture(buffer, offset, ty, span)).transpose()
    }

    /// An offset on the block captures all its members, one after another.
    pub(super) fn capture_members(&mut self, members: &mut [WrittenMember], block: &Written) -> Checked<()> {
        let inherited = self.feedback_buffer(block, self.feedback.default_buffer, members[0].member.span)?;
        let mut next = block.number(Kinds::XFB_OFFSET);
        for WrittenMember { member, written, .. } in members {
            let buffer = self.feedback_buffer(written, inherited, member.span)?;
            self.ensure(buffer == inherited, Code::Layout, member.span, "a member must have its block's `xfb_buffer`")?;
            let following = next.map(|next| layout::align_up(next, self.captured_size(member.ty).1));
            if let Some(offset) = written.number(Kinds::XFB_OFFSET).or(following) {
                member.interface.feedback = Some(self.capture(buffer, offset, member.ty, member.span)?);
                next = next.map(|_| offset.saturating_add(self.captured_size(member.ty).0));
            }
        }
        Ok(())
    }

    /// The buffer that `written` speaks of, whose stride it may set.
    fn feedback_buffer(&mut self, written: &Written, inherited: u32, span: Span) -> Checked<u32> {
        let buffer = written.number(Kinds::XFB_BUFFER).unwrap_or(inherited);
        if let Some(stride) = written.number(Kinds::XFB_STRIDE) {
            let agrees = *self.feedback.buffers[buffer as usize].stride.get_or_insert(stride) == stride;
            self.ensure(agrees, Code::Layout, span, "this buffer already has another `xfb_stride`")?;
        }
        Ok(buffer)
    }

    /// The stride is filled in at the end.
    fn capture(&mut self, buffer: u32, offset: u32, ty: Type, span: Span) -> Checked<TransformFeedback> {
        self.check_sized(ty, span)?;
        let (size, alignment) = self.captured_size(ty);
        let message = "`xfb_offset` must be a multiple of the components' size";
        self.ensure(offset.is_multiple_of(alignment), Code::Layout, span, message)?;
        let captured = &mut self.feedback.buffers[buffer as usize];
        let end = offset.saturating_add(size);
        let is_free = captured.extents.range(..end).next_back().is_none_or(|(_, &other_end)| other_end <= offset);
        captured.extents.insert(offset, end);
        captured.alignment = captured.alignment.max(alignment);
        let fits = captured.stride.is_none_or(|stride| end <= stride);
        self.ensure(is_free, Code::Overlap, span, "this output overlaps another in its feedback buffer")?;
        self.ensure(fits, Code::Layout, span, "this output ends past its buffer's `xfb_stride`")?;
        Ok(TransformFeedback { buffer, stride: 0, offset: Some(offset) })
    }

    /// The size and alignment of an output in a buffer.
    fn captured_size(&self, ty: Type) -> (u32, u32) {
        let footprint =
            layout::footprint(&self.module.types, ty, Layout { packing: Packing::Scalar, row_major: false });
        (layout::align_up(footprint.size, footprint.alignment), footprint.alignment)
    }

    pub fn settle_feedback_strides(&mut self) {
        let strides = self.feedback.buffers.each_ref().map(Buffer::final_stride);
        let types = &mut self.module.types;
        for global in self.module.globals.values_mut().filter(|global| global.interface.feedback.is_some()) {
            let members = match types.kind(types.innermost(global.ty)) {
                TypeKind::Struct(handle) => types[handle].members.as_mut_slice(),
                _ => &mut [],
            };
            let interfaces = members.iter_mut().map(|member| &mut member.interface).chain([&mut global.interface]);
            for feedback in interfaces.filter_map(|interface| interface.feedback.as_mut()) {
                feedback.stride = strides[feedback.buffer as usize];
            }
        }
    }
}
