//! Which words are keywords. That depends on the version, and on the extensions that are on.

use crate::Extension::{self, *};
use crate::Version;
use crate::ast::Keyword;
use crate::terminal::Terminal;

/// A word with a meaning of its own, and the first desktop and ES versions in which it has it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) terminal: Terminal,
    pub(super) desktop: u16,
    pub(super) es: u16,
    /// What gives it that meaning in other versions.
    pub(super) extension: Option<Extension>,
}

impl Entry {
    fn since(self, desktop: u16, es: u16) -> Entry {
        Entry { desktop, es, ..self }
    }

    fn or_with(self, extension: Extension) -> Entry {
        Entry { extension: Some(extension), ..self }
    }

    fn only_with(self, extension: Extension) -> Entry {
        self.since(Version::NEVER, Version::NEVER).or_with(extension)
    }
}

pub(super) fn find(word: &str) -> Option<Entry> {
    let keyword = |terminal| Entry { terminal, desktop: 0, es: 0, extension: None };
    let qualifier = |qualifier| keyword(Terminal::Qualifier(qualifier));
    let memory = |access| qualifier(access).since(420, 300).or_with(ArbShaderImageLoadStore);
    let scoped = |scope| qualifier(scope).only_with(KhrMemoryScopeSemantics);
    let precision = |precision| keyword(Terminal::PrecisionQualifier(precision)).since(130, 100);
    let reserved = keyword(Terminal::Reserved);
    Some(match word {
        "break" => keyword(Terminal::Break),
        "case" => keyword(Terminal::Case),
        "continue" => keyword(Terminal::Continue),
        "default" => keyword(Terminal::Default),
        "demote" => keyword(Terminal::Demote).only_with(ExtDemoteToHelperInvocation),
        "discard" => keyword(Terminal::Discard),
        "do" => keyword(Terminal::Do),
        "else" => keyword(Terminal::Else),
        "false" => keyword(Terminal::False),
        "for" => keyword(Terminal::For),
        "if" => keyword(Terminal::If),
        "layout" => keyword(Terminal::Layout),
        "nonuniformEXT" => keyword(Terminal::NonUniform).only_with(ExtNonuniformQualifier),
        "precision" => keyword(Terminal::Precision).since(130, 100),
        "return" => keyword(Terminal::Return),
        "struct" => keyword(Terminal::Struct),
        "switch" => keyword(Terminal::Switch),
        "true" => keyword(Terminal::True),
        "while" => keyword(Terminal::While),

        "const" => qualifier(Keyword::Const),
        "in" => qualifier(Keyword::In),
        "out" => qualifier(Keyword::Out),
        "inout" => qualifier(Keyword::InOut),
        "uniform" => qualifier(Keyword::Uniform),
        "attribute" => qualifier(Keyword::Attribute),
        "varying" => qualifier(Keyword::Varying),
        "buffer" => qualifier(Keyword::Buffer).since(430, 310).or_with(ArbShaderStorageBufferObject),
        "shared" => keyword(Terminal::Shared).since(140, 300),
        "centroid" => qualifier(Keyword::Centroid).since(120, 300),
        "sample" => qualifier(Keyword::Sample).since(400, 300).or_with(ArbGpuShader5),
        "patch" => qualifier(Keyword::Patch).since(400, 300),
        "smooth" => qualifier(Keyword::Smooth).since(130, 300),
        "flat" => qualifier(Keyword::Flat).since(130, 100),
        "noperspective" => qualifier(Keyword::NoPerspective).since(130, 300),
        "invariant" => qualifier(Keyword::Invariant).since(120, 100),
        "precise" => qualifier(Keyword::Precise).since(400, 310).or_with(ArbGpuShader5),
        "highp" => precision(Keyword::HighP),
        "mediump" => precision(Keyword::MediumP),
        "lowp" => precision(Keyword::LowP),
        "coherent" => memory(Keyword::Coherent),
        "volatile" => memory(Keyword::Volatile),
        "restrict" => memory(Keyword::Restrict),
        "readonly" => memory(Keyword::ReadOnly),
        "writeonly" => memory(Keyword::WriteOnly),
        "devicecoherent" => scoped(Keyword::DeviceCoherent),
        "queuefamilycoherent" => scoped(Keyword::QueueFamilyCoherent),
        "workgroupcoherent" => scoped(Keyword::WorkgroupCoherent),
        "subgroupcoherent" => scoped(Keyword::SubgroupCoherent),
        "nonprivate" => scoped(Keyword::NonPrivate),

        // SPIR-V has no subroutines, so the word can never be used.
        "subroutine" => reserved.since(400, 300),
        "resource" => reserved.since(420, 300),
        "inline" | "noinline" | "superp" => reserved.since(130, 100),
        "active" | "asm" | "cast" | "class" | "common" | "enum" | "extern" | "external" | "filter" | "fixed"
        | "fvec2" | "fvec3" | "fvec4" | "goto" | "half" | "hvec2" | "hvec3" | "hvec4" | "input" | "interface"
        | "long" | "namespace" | "output" | "partition" | "public" | "sampler3DRect" | "short" | "sizeof"
        | "static" | "template" | "this" | "typedef" | "union" | "unsigned" | "using" => reserved,
        _ => return None,
    })
}
