//! Names, source text and line numbers, in the form that glslc writes and graphics debuggers read.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use spirv::{Op, SourceLanguage};
use texelc_ir::Value;
use texelc_source::SourceMap;

use crate::emitter::Emitter;
use crate::section::Id;

#[derive(Default)]
pub(crate) struct Lines<'a> {
    strings: FxHashMap<&'a str, Id>,
    /// The file and line that apply to the next instruction.
    current: Option<(Id, u32)>,
}

impl<'a> Emitter<'a> {
    pub fn string(&mut self, text: &'a str) -> Id {
        if let Some(&id) = self.lines.strings.get(text) {
            return id;
        }
        let id = self.fresh_id();
        self.check_length(text.len() / 4);
        self.strings.push_text(Op::String, &[id], text, &[]);
        self.lines.strings.insert(text, id);
        id
    }

    /// Records the language and, if they are wanted, the files.
    pub fn embed_source(&mut self) {
        let version = self.options.glsl_version;
        // No version of desktop GLSL has these numbers.
        let language = if matches!(version, 300..=320) { SourceLanguage::ESSL } else { SourceLanguage::GLSL } as u32;
        let files = self.options.source.map_or(&[][..], SourceMap::files);
        if files.is_empty() && self.options.names {
            self.strings.push(Op::Source, &[language, version], &[]);
        }
        for file in files {
            if !self.lines.strings.contains_key(&**file.name()) {
                let name = self.string(file.name());
                let text = file.text().replace("\r\n", "\n");
                let mut rest = self.strings.push_text(Op::Source, &[language, version, name], &text, &[]);
                while !rest.is_empty() {
                    rest = self.strings.push_text(Op::SourceContinued, &[], rest, &[]);
                }
            }
        }
    }

    /// Says which line the next instructions come from, if that has changed.
    #[inline]
    pub fn mark_line(&mut self) {
        if let Some(line) = self.options.source.and_then(|source| source.line(self.span.start)) {
            let file = self.string(line.file);
            if self.lines.current.replace((file, line.number)) != Some((file, line.number)) {
                self.effect(Op::Line, &[file, line.number, 0]);
            }
        }
    }

    /// A line applies only to the end of its basic block.
    pub fn forget_line(&mut self) {
        self.lines.current = None;
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if self.options.names {
            self.names.push_text(Op::Name, &[id], name, &[]);
        }
    }

    pub fn name_member(&mut self, id: Id, index: u32, name: &str) {
        if self.options.names {
            self.names.push_text(Op::MemberName, &[id, index], name, &[]);
        }
    }

    /// Names the locals, parameters and other values that have been written.
    pub fn name_values(&mut self) {
        if !self.options.names {
            return;
        }
        let module = self.module;
        let is_own = |value: Value| module[value].op != texelc_ir::Op::SpecConstant && !module.is_constant(value);
        let named = module.names.iter().filter(|&(&value, _)| self.ids[value.index()] != 0 && is_own(value));
        let mut named: Vec<_> = named.map(|(&value, name)| (self.ids[value.index()], value, name)).collect();
        named.sort_unstable_by_key(|&(id, value, _)| (id, value));
        named.dedup_by_key(|&mut (id, ..)| id);
        named.into_iter().for_each(|(id, _, name)| self.name(id, name));
    }
}
