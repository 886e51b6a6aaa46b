//! The text form of what stands outside functions.

use std::fmt;

use super::Printer;
use super::operation::{flags, qualifiers, word};
use crate::{GlobalData, Interface, Interpolation, Layout, Member, Sampling, StructData};

fn suffix(attributes: impl Iterator<Item = String>) -> String {
    let attributes: Vec<String> = attributes.collect();
    if attributes.is_empty() { String::new() } else { format!(" [{}]", attributes.join(", ")) }
}

fn numbered(name: &str, number: Option<impl fmt::Display>) -> Option<String> {
    number.map(|number| format!("{name} {number}"))
}

fn layout(layout: Layout) -> impl Iterator<Item = String> {
    [word(layout.packing)].into_iter().chain(flags([(layout.row_major, "row_major")]))
}

fn interface(interface: Interface) -> impl Iterator<Item = String> {
    let feedback = interface.feedback;
    let attributes = [
        interface.builtin.map(|builtin| format!("builtin {builtin:?}")),
        numbered("location", interface.location),
        numbered("component", interface.component),
        numbered("index", interface.index),
        (interface.interpolation != Interpolation::Smooth).then(|| word(interface.interpolation)),
        (interface.sampling != Sampling::Center).then(|| word(interface.sampling)),
        interface.invariant.then(|| "invariant".into()),
        numbered("xfb_buffer", feedback.map(|feedback| feedback.buffer)),
        numbered("xfb_stride", feedback.map(|feedback| feedback.stride)),
        numbered("xfb_offset", feedback.and_then(|feedback| feedback.offset)),
    ];
    attributes.into_iter().flatten()
}

impl Printer<'_, '_> {
    pub(super) fn declarations(&mut self) -> fmt::Result {
        let module = self.module;
        self.line(0, &format!("{} shader{}", module.stage.name(), self.modes()))?;
        for constant in &module.spec_constants {
            let (ty, default) = (self.ty(module[constant.value].ty), self.operand(module.default_of(constant.value)));
            let name = if constant.name.is_empty() { constant.id.to_string() } else { constant.name.to_string() };
            self.line(0, &format!("constant ${name}: {ty} = {default} [id {}]", constant.id))?;
        }
        for (index, value) in module.values.keys().filter(|&value| module.is_long_constant(value)).enumerate() {
            self.line(0, &format!("constant #{index} = {}", self.composite(value)))?;
            self.labels.insert(value, format!("#{index}"));
        }
        self.block(module.specialized, 0)?;
        module.types.structs.values().try_for_each(|data| self.structure(data))?;
        module.globals.values().try_for_each(|data| self.global(data))
    }

    fn modes(&self) -> String {
        let modes = &self.module.modes;
        let size = modes.workgroup_size.map(|size| format!("local_size({})", self.operands(&size)));
        let switches = flags([
            (modes.vulkan_memory_model, "vulkan_memory_model"),
            (modes.storage_buffer_class, "storage_buffer_class"),
            (modes.early_fragment_tests, "early_fragment_tests"),
            (modes.origin_upper_left, "origin_upper_left"),
            (modes.pixel_center_integer, "pixel_center_integer"),
        ]);
        let depth = modes.depth.map(|depth| format!("depth_{}", word(depth)));
        let interlock = modes.interlock.map(|interlock| {
            let unit = if interlock.per_sample { "sample" } else { "pixel" };
            format!("{unit}_interlock_{}ordered", if interlock.ordered { "" } else { "un" })
        });
        suffix(size.into_iter().chain(switches).chain(depth).chain(interlock))
    }

    fn structure(&mut self, data: &StructData) -> fmt::Result {
        let block_layout = data.block.and_then(|block| block.layout);
        let keyword = if data.block.is_some() { "block" } else { "struct" };
        self.line(0, &format!("{keyword} {}{} {{", data.name, suffix(block_layout.into_iter().flat_map(layout))))?;
        data.members.iter().try_for_each(|member| self.member(member, block_layout))?;
        self.line(0, "}")
    }

    fn member(&mut self, member: &Member, block_layout: Option<Layout>) -> fmt::Result {
        let own_layout = member.placement.map(|(_, own)| own).filter(|&own| Some(own) != block_layout);
        let attributes = numbered("offset", member.placement.map(|(offset, _)| offset))
            .into_iter()
            .chain(own_layout.into_iter().flat_map(layout))
            .chain(qualifiers(member.qualifiers))
            .chain(interface(member.interface))
            .chain(flags([(member.relaxed_precision, "mediump")]));
        self.line(1, &format!("{}: {}{}", member.name, self.ty(member.ty), suffix(attributes)))
    }

    fn global(&mut self, data: &GlobalData) -> fmt::Result {
        let numbers = [
            data.binding.map(|binding| format!("binding {}.{}", binding.set, binding.binding)),
            numbered("input_attachment", data.input_attachment),
            numbered("offset", data.counter_offset),
        ];
        let attributes = (numbers.into_iter().flatten())
            .chain(qualifiers(data.qualifiers))
            .chain(interface(data.interface))
            .chain(flags([(data.relaxed_precision, "mediump")]));
        let initializer = data.initializer.map_or(String::new(), |value| format!(" = {}", self.operand(value)));
        let (name, ty) = (self.operand(data.pointer), self.ty(data.ty));
        self.line(0, &format!("{} {name}: {ty}{initializer}{}", word(data.space), suffix(attributes)))
    }
}
