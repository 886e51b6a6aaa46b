//! From the IR through SPIR-V to a valid module of naga's, or to the line that stands in the way.

use std::cell::Cell;

use naga::compact::{KeepUnused, compact};
use naga::front::spv;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Scalar, Type, TypeInner};
use spirv::Op;
use texelc_ir::{Module, Span};
use texelc_source::limits::TRANSLATED_COPIES;
use texelc_source::{Code, Diagnostic, SourceMap};

use crate::{Options, Validated, mend, unforeseen, without_panic};

const HEADER_WORDS: usize = 5;

pub fn read(module: &Module, options: &Options) -> Result<Validated, Vec<Diagnostic>> {
    let words = emit(module, options, None)?;
    check_size(&words, module)?;
    validate(&words, module, options).or_else(|_| {
        // Lines cost time and naga's reader chokes on some, so they are written only to explain a failure.
        let (words, lines) = strip_lines(&emit(module, options, Some(options.sources))?);
        validate(&words, module, options).map_err(|position| {
            let line = lines.iter().rfind(|line| line.position <= position);
            let span = line.and_then(|line| first_span_on(line, module, options.sources));
            let what = if span.is_some() { "this line" } else { "this shader" };
            unforeseen(span.unwrap_or(module[module.entry].span), what, options.target)
        })
    })
}

fn emit(module: &Module, options: &Options, source: Option<&SourceMap>) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let options = texelc_spirv::Options {
        // The first with subgroups, and the last without `OpCopyLogical`, which naga lacks.
        version: texelc_spirv::Version::V1_3,
        entry_point: options.entry_point,
        source,
        merge_every_branch: true,
        ..Default::default()
    };
    texelc_spirv::emit(module, &options)
}

/// naga's reader copies every constant and global into every function.
fn check_size(words: &[u32], module: &Module) -> Result<(), Vec<Diagnostic>> {
    let declarations = instructions(words).take_while(|&(op, _)| op != Some(Op::Function));
    let is_copied =
        |&(op, _): &(Option<Op>, _)| matches!(op, Some(Op::Constant | Op::ConstantComposite | Op::Variable));
    let (copied, functions) = (declarations.filter(is_copied).count(), module.reachable_functions().len());
    if copied.saturating_mul(functions) <= TRANSLATED_COPIES {
        return Ok(());
    }
    let message = format!("{functions} functions and {copied} constants and globals are too many to translate");
    let help = format!("their product must be at most {TRANSLATED_COPIES}. `-O` leaves fewer functions");
    Err(vec![Diagnostic::error(Code::Limit, module[module.entry].span, message).with_help(help)])
}

/// Reads, mends and validates the `words` of `shader`. An error is the position of the word at fault, or zero.
fn validate(words: &[u32], shader: &Module, options: &Options) -> Result<Validated, usize> {
    let reading = spv::Options {
        adjust_coordinate_space: options.flip_y,
        strict_capabilities: false,
        block_ctx_dump_prefix: None,
    };
    let position = Cell::new(0);
    let stream = words.iter().enumerate().map(|(index, &word)| {
        position.set(index);
        word
    });
    let validated = without_panic(|| {
        let mut module = spv::Frontend::new(stream, &reading).parse().ok()?;
        position.set(0);
        mend::mend(&mut module, shader, options.group_size_ids);
        let validate = |module: &naga::Module| run_validator(module).map_err(|fault| position.set(fault)).ok();
        // Compacting takes a valid module for granted.
        validate(&module)?;
        remove_unused(&mut module);
        Some(Validated { info: validate(&module)?, module })
    });
    validated.ok_or(position.get())
}

/// An error is as for [`validate`].
fn run_validator(module: &naga::Module) -> Result<ModuleInfo, usize> {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).map_err(|error| {
        let narrowest = error.spans().filter_map(|(span, _)| span.to_range()).last();
        narrowest.map_or(0, |bytes| bytes.start / size_of::<u32>())
    })
}

fn remove_unused(module: &mut naga::Module) {
    // WGSL's `enable` lines are written by the module's types, among which that of a mere cast would not stay.
    let optional = [Scalar::F16, Scalar::F64].map(|scalar| Type { name: None, inner: TypeInner::Scalar(scalar) });
    let enabled: Vec<Type> = optional.into_iter().filter(|ty| module.types.get(ty).is_some()).collect();
    // The host may set a specialization constant that the code ignores.
    compact(module, if module.overrides.is_empty() { KeepUnused::No } else { KeepUnused::Yes });
    enabled.into_iter().for_each(|ty| _ = module.types.insert(ty, naga::Span::UNDEFINED));
}

/// The line of the words from `position` on.
struct Line {
    position: usize,
    file: Vec<u8>,
    number: u32,
}

/// Each instruction's opcode, and all its words.
fn instructions(words: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((Op::from_u32(first & 0xffff), rest.split_off(..(first >> 16) as usize)?))
    })
}

/// The module without its debug information, and the lines that this gave.
fn strip_lines(words: &[u32]) -> (Vec<u32>, Vec<Line>) {
    let (mut kept, mut lines, mut files) = (words[..HEADER_WORDS].to_vec(), Vec::new(), Vec::new());
    for (op, instruction) in instructions(words) {
        match (op, &instruction[1..]) {
            (Some(Op::String), [id, text @ ..]) => {
                let bytes = text.iter().flat_map(|word| word.to_le_bytes());
                files.push((*id, bytes.take_while(|&byte| byte != 0).collect::<Vec<u8>>()));
            }
            (Some(Op::Line), &[file, number, _]) => {
                let file = files.iter().find(|(id, _)| *id == file).map(|(_, name)| name.clone()).unwrap_or_default();
                lines.push(Line { position: kept.len(), file, number });
            }
            (Some(Op::Source | Op::SourceContinued), _) => {}
            _ => kept.extend(instruction),
        }
    }
    (kept, lines)
}

fn first_span_on(line: &Line, module: &Module, sources: &SourceMap) -> Option<Span> {
    let is_on_line = |span: &Span| {
        sources.line(span.start).is_some_and(|it| it.number == line.number && it.file.as_bytes() == line.file)
    };
    module.values.values().map(|data| data.span).find(is_on_line)
}
