//! The state of one run, and the ways to write an instruction.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use spirv::{Decoration, GlslStd450Op, Op};
use texelc_ir::{Function, Module, Span, Value};
use texelc_source::limits::{SPIRV_IDS, SPIRV_OPERANDS};
use texelc_source::{Code, Diagnostic};

use crate::capability::Requirements;
use crate::constant::Constants;
use crate::debug::Lines;
use crate::function::Body;
use crate::global::Globals;
use crate::section::{Id, Section, Words};
use crate::types::TypeTable;
use crate::{Environment, Options, Version};

pub(crate) struct Emitter<'a> {
    pub module: &'a Module,
    pub options: Options<'a>,
    /// The source of what is being written.
    pub span: Span,
    pub errors: Vec<Diagnostic>,

    pub imports: Section,
    pub strings: Section,
    pub names: Section,
    pub annotations: Section,
    pub declarations: Section,
    pub functions: Section,

    /// The id of each value that has been written.
    pub ids: Vec<Id>,
    next_id: Id,
    function_ids: Vec<Id>,
    /// The functions that something calls, in order of their first call.
    called: Vec<Function>,
    pub glsl_set: Option<Id>,
    pub printf_set: Option<Id>,
    /// The decorations that may be asked for more than once.
    pub decorated: FxHashSet<(Target, Decoration)>,

    pub requirements: Requirements,
    pub types: TypeTable,
    pub constants: Constants,
    pub globals: Globals,
    pub body: Body,
    pub lines: Lines<'a>,
}

impl<'a> Emitter<'a> {
    pub fn new(module: &'a Module, options: Options<'a>) -> Emitter<'a> {
        let section = |words| Section { words: Vec::with_capacity(words) };
        Emitter {
            module,
            options,
            span: module[module.entry].span,
            errors: Vec::new(),
            imports: Section::default(),
            strings: Section::default(),
            names: section(if options.names { 128 } else { 0 }),
            annotations: section(128),
            declarations: section(256),
            functions: section(module.values.len() * 4),
            ids: vec![0; module.values.len()],
            next_id: 1,
            function_ids: vec![0; module.functions.len()],
            called: Vec::new(),
            glsl_set: None,
            printf_set: None,
            decorated: FxHashSet::default(),
            requirements: Requirements::default(),
            types: TypeTable::new(module, options.version),
            constants: Constants::new(module),
            globals: Globals::default(),
            body: Body::default(),
            lines: Lines::default(),
        }
    }

    pub fn run(mut self) -> Result<Vec<u32>, Vec<Diagnostic>> {
        self.embed_source();
        let main = self.function_id(self.module.entry);
        let mut written = 0;
        while let Some(&function) = self.called.get(written) {
            self.function(function);
            written += 1;
        }
        self.declare_unused();
        self.require_for_unstored();
        self.span = self.module[self.module.entry].span;
        let entry = self.entry_point(main);
        self.name_values();
        if self.next_id > SPIRV_IDS {
            self.error(Code::Limit, format!("the module needs more than SPIR-V's {SPIRV_IDS} ids"));
        }
        if self.errors.is_empty() { Ok(self.assemble(&entry)) } else { Err(self.errors) }
    }

    fn assemble(self, entry: &Section) -> Vec<u32> {
        let version = 1 << 16 | self.options.version.minor() << 8;
        let sections = [&self.imports, entry, &self.strings, &self.names, &self.annotations, &self.declarations];
        let mut head =
            Section { words: Vec::with_capacity(sections.iter().map(|s| s.words.len()).sum::<usize>() + 64) };
        head.words.extend([spirv::MAGIC_NUMBER, version, 0, self.next_id, 0]);
        self.requirements.write(&mut head);
        sections.iter().for_each(|section| head.words.extend_from_slice(&section.words));
        // The functions are most of a large module, so they stay in their allocation.
        let mut words = self.functions.words;
        words.splice(..0, head.words);
        words
    }

    pub fn is_vulkan(&self) -> bool {
        self.options.environment == Environment::Vulkan
    }

    pub fn has(&self, version: Version) -> bool {
        self.options.version >= version
    }

    /// Reports a fault at the current source, unless the same has been reported. Writing goes on, to find the others.
    pub fn report(&mut self, error: Diagnostic) {
        if self.errors.iter().all(|earlier| earlier.message != error.message) {
            self.errors.push(error);
        }
    }

    pub fn error(&mut self, code: Code, message: impl Into<String>) {
        self.report(Diagnostic::error(code, self.span, message));
    }

    /// Reports an instruction with more operands than its length can count.
    #[inline]
    pub fn check_length(&mut self, operands: usize) {
        if operands > SPIRV_OPERANDS {
            self.error(Code::Limit, format!("a SPIR-V instruction holds at most {SPIRV_OPERANDS} operands"));
        }
    }

    #[inline]
    pub fn fresh_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// The id of a value. One that stands in no function is declared at its first use.
    #[inline]
    pub fn id(&mut self, value: Value) -> Id {
        match self.ids[value.index()] {
            0 => self.declare_value(value),
            id => id,
        }
    }

    #[inline]
    pub fn ids_of(&mut self, values: &[Value]) -> Words {
        let mut ids = Words::new();
        values.iter().for_each(|&value| ids.push(self.id(value)));
        ids
    }

    pub fn function_id(&mut self, function: Function) -> Id {
        if self.function_ids[function.index()] == 0 {
            self.function_ids[function.index()] = self.fresh_id();
            self.called.push(function);
        }
        self.function_ids[function.index()]
    }

    /// Writes an instruction that has a result: in the current function, or as a specialization constant.
    #[inline]
    pub fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        if self.constants.specializing {
            return self.specialized_op(op, ty, operands);
        }
        self.check_length(operands.len());
        let id = self.fresh_id();
        self.functions.push(op, &[ty, id], operands);
        id
    }

    /// Writes an instruction without a result in the current function.
    #[inline]
    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        self.functions.push(op, &[], operands);
    }

    pub fn glsl(&mut self, op: GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        let set = self.glsl_set.unwrap_or_else(|| self.import("GLSL.std.450"));
        self.glsl_set = Some(set);
        self.extended(set, op as u32, ty, operands)
    }

    pub fn extended(&mut self, set: Id, op: u32, ty: Id, operands: &[Id]) -> Id {
        let mut words = Words::from_slice(&[set, op]);
        words.extend_from_slice(operands);
        self.op(Op::ExtInst, ty, &words)
    }

    pub fn import(&mut self, name: &str) -> Id {
        let id = self.fresh_id();
        self.imports.push_text(Op::ExtInstImport, &[id], name, &[]);
        id
    }

    /// Declares a constant or a global.
    pub fn declare(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.check_length(operands.len());
        let id = self.fresh_id();
        self.declarations.push(op, &[ty, id], operands);
        id
    }

    pub fn decorate(&mut self, target: impl Into<Target>, decoration: Decoration, operands: &[u32]) {
        match target.into() {
            Target::Whole(id) => self.annotations.push(Op::Decorate, &[id, decoration as u32], operands),
            Target::Member(id, index) => {
                self.annotations.push(Op::MemberDecorate, &[id, index, decoration as u32], operands);
            }
        }
    }

    pub fn decorate_once(&mut self, target: impl Into<Target> + Copy, decoration: Decoration) {
        let is_new = self.decorated.insert((target.into(), decoration));
        self.decorate_if(is_new, target, decoration);
    }

    pub fn decorate_if(&mut self, condition: bool, target: impl Into<Target>, decoration: Decoration) {
        if condition {
            self.decorate(target, decoration, &[]);
        }
    }
}

/// What a decoration applies to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Whole(Id),
    Member(Id, u32),
}

impl From<Id> for Target {
    fn from(id: Id) -> Target {
        Target::Whole(id)
    }
}
