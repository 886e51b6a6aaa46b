//! Every overload and variable in the standard library's tables compiles to valid SPIR-V.
//!
//! The snapshots have a line for each different outcome: the first overload that gives it, its IR and its SPIR-V.

use std::collections::{BTreeMap, BTreeSet};

use texelc::grammar::ExtensionSet;
use texelc::ir::{Format, ImageClass, Space, Type};
use texelc::{Environment, Shader, Source, Stage, Version};
use texelc_stdlib::{Builtin, BuiltinType, Dialect, Operation, Overload, Parameter, Passing, Requirements};
use texelc_tests::assert_snapshot;
use texelc_tests::spirv::{Spirv, options};

use crate::with_extensions;

/// Between them these have every builtin. Each is tested in the first that has it.
const TARGETS: [(Stage, Environment); 5] = [
    (Stage::Compute, Environment::Vulkan1_3),
    (Stage::Fragment, Environment::Vulkan1_3),
    (Stage::Vertex, Environment::Vulkan1_3),
    (Stage::Fragment, Environment::OpenGl4_5),
    (Stage::Vertex, Environment::OpenGl4_5),
];

pub fn first_target(requirements: Requirements, needs_opengl: bool) -> Option<usize> {
    TARGETS.iter().position(|&(stage, environment)| {
        let dialect = if environment.is_opengl() { Dialect::OpenGl } else { Dialect::Vulkan };
        let language = texelc_stdlib::Environment {
            version: Version::desktop(460),
            extensions: ExtensionSet::ALL,
            stage,
            dialect,
        };
        language.has(requirements) && (environment.is_opengl() || !needs_opengl)
    })
}

/// The IR's text and the SPIR-V.
fn compile(target: usize, text: &str) -> (String, Spirv) {
    let (stage, environment) = TARGETS[target];
    let options = texelc::Options { stage: Some(stage), ..options(environment) };
    let mut shader = Shader::new(Source::new("builtins", with_extensions(text)), &options)
        .unwrap_or_else(|errors| panic!("{errors}"));
    let words = shader.spirv().unwrap_or_else(|errors| panic!("{errors}"));
    (shader.module.to_string(), Spirv::new(words, environment))
}

pub fn sorted_builtins() -> BTreeMap<&'static str, &'static Builtin> {
    texelc_stdlib::all().collect()
}

/// A shader with a function for each call.
#[derive(Default)]
pub struct Calls {
    declarations: BTreeSet<String>,
    statements: Vec<String>,
}

impl Calls {
    /// Declares a variable of this type once, and gives its name.
    fn variable(&mut self, prefix: &str, ty: BuiltinType, declaration: impl Fn(&str) -> String) -> String {
        let name = format!("{prefix}_{ty}");
        self.declarations.insert(declaration(&name));
        name
    }

    fn argument(&mut self, parameter: &Parameter, operation: Operation) -> String {
        let ty = parameter.ty;
        match (ty, parameter.passing) {
            (BuiltinType::Image(image), _) => {
                let format = Format::ALL.iter().find(|it| it.supports_atomics() && it.texel() == image.texel).unwrap();
                let layout = match image.class {
                    ImageClass::Storage => format!("layout({})", format.name()),
                    ImageClass::Subpass => format!("layout(input_attachment_index = {})", self.declarations.len()),
                    _ => String::new(),
                };
                let name = format!("the_{ty}");
                if !self.declarations.iter().any(|it| it.ends_with(&format!(" {name};"))) {
                    self.declarations.insert(format!("{layout} uniform {ty} {name};"));
                }
                name
            }
            (BuiltinType::AtomicCounter, _) => {
                self.variable("the", ty, |it| format!("layout(binding = 0) uniform {ty} {it};"))
            }
            (BuiltinType::Array(..), _) => format!("{ty}(ivec2(0), ivec2(1), ivec2(2), ivec2(3))"),
            // A workgroup's scope, an acquire, a component, an offset and a cluster's size can all be 2.
            (_, Passing::Constant) => format!("{ty}(2)"),
            (_, Passing::Reference) if matches!(operation, Operation::Interpolate(_)) => {
                self.variable("in", ty, |it| format!("in {ty} {it};"))
            }
            (_, Passing::Reference) => self.variable("shared", ty, |it| format!("buffer B{it} {{ {ty} {it}; }};")),
            _ => self.variable("own", ty, |it| format!("{ty} {it};")),
        }
    }

    pub fn add(&mut self, name: &str, overload: &Overload) {
        let operation = overload.operation();
        let mut arguments: Vec<_> = overload.parameters().map(|it| self.argument(it, operation)).collect();
        if matches!(operation, Operation::Atomic(_) | Operation::ImageAtomic(_) | Operation::ScopedBarrier) {
            let order = match name {
                "atomicStore" | "imageAtomicStore" => "gl_SemanticsRelease",
                _ => "gl_SemanticsAcquire",
            };
            let mut constants = overload.parameters().filter(|it| it.passing == Passing::Constant).count();
            let mut end = arguments.len();
            while constants >= 3 {
                arguments[end - 2..end].clone_from_slice(&["gl_StorageSemanticsBuffer".into(), order.into()]);
                (constants, end) = (constants - 2, end - 2);
            }
        } else if operation == Operation::Print {
            arguments.push("\"text\"".into());
        }
        let call = format!("{name}({})", arguments.join(", "));
        let statement = match overload.result() {
            BuiltinType::Plain(Type::VOID) => call,
            ty => format!("{} = {call}", self.variable("own", ty, |it| format!("{ty} {it};"))),
        };
        self.statements.push(statement);
    }

    /// One `main`, since some builtins may stand nowhere else. A store to `mark` precedes each call.
    pub fn text(&self) -> String {
        let declarations: String = self.declarations.iter().flat_map(|it| [it, "\n"]).collect();
        let statements: String = self.statements.iter().map(|it| format!("mark = true; {it};\n")).collect();
        format!("{declarations}bool mark;\nvoid main() {{\n{statements}}}\n")
    }
}

/// For each call, the words that `keep` takes from the lines that do more than move data.
fn outcomes(text: &str, mark: &str, keep: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let calls = text.split(mark).skip(1).map(|call| {
        let instructions = call.lines().map(|line| line.split_once(" = ").map_or(line, |(_, it)| it).trim());
        let mut kept: Vec<String> = instructions.filter_map(&keep).collect();
        kept.dedup();
        kept.join(", ")
    });
    calls.collect()
}

fn ir_outcome(instruction: &str) -> Option<String> {
    let op = instruction.split(['%', '@']).next()?.trim_end();
    let plumbing = ["load", "store", "access", "extract", "shuffle", "construct", "return", "}"];
    (!op.is_empty() && !plumbing.iter().any(|it| op.starts_with(it))).then(|| op.into())
}

fn spirv_outcome(instruction: &str) -> Option<String> {
    let instruction = instruction.strip_prefix("Op")?;
    let plumbing = ["Load", "Store", "AccessChain", "Composite", "VectorShuffle", "Return", "FunctionEnd"];
    let words = instruction.split(' ').filter(|word| !word.starts_with('%') && *word != "ExtInst");
    (!plumbing.iter().any(|it| instruction.starts_with(it))).then(|| words.collect::<Vec<_>>().join(" "))
}

#[test]
fn every_overload_compiles() {
    let mut shaders: [(Calls, Vec<(&str, String)>); TARGETS.len()] = Default::default();
    for (name, builtin) in sorted_builtins() {
        let Builtin::Function(overloads) = builtin else { continue };
        for overload in *overloads {
            let types: Vec<_> = overload.parameters().map(|it| it.ty).collect();
            let has_rect = types.iter().any(|ty| matches!(ty, BuiltinType::Image(image) if image.is_rect()));
            let signature = format!("{name}({})", types.iter().map(|ty| ty.to_string()).collect::<Vec<_>>().join(", "));
            // Only Vulkan has separate textures and only OpenGL has Rect, so no SPIR-V has both.
            if signature.contains("texture2DRect") {
                continue;
            }
            let target =
                first_target(overload.requirements, has_rect).unwrap_or_else(|| panic!("no target has {signature}"));
            shaders[target].0.add(name, overload);
            shaders[target].1.push((name, signature));
        }
    }

    let (mut seen, mut lines) = (BTreeSet::new(), Vec::new());
    for (target, (calls, signatures)) in shaders.iter().enumerate() {
        let (ir, spirv) = compile(target, &calls.text());
        let ir = outcomes(&ir, "store @mark, true", ir_outcome);
        let spirv = outcomes(&spirv.text, "OpStore %mark %true", spirv_outcome);
        assert_eq!((ir.len(), spirv.len()), (signatures.len(), signatures.len()));
        for ((&(name, ref signature), ir), spirv) in signatures.iter().zip(ir).zip(spirv) {
            let outcome = format!("{ir} | {spirv}");
            if seen.insert((name, outcome.clone())) {
                lines.push((name, format!("{signature} | {outcome}\n")));
            }
        }
    }
    lines.sort_by_key(|&(name, _)| name);
    assert_snapshot("builtin_functions", &lines.into_iter().map(|(_, line)| line).collect::<String>());
}

#[test]
fn every_variable_compiles() {
    let mut table = String::new();
    for (name, builtin) in sorted_builtins() {
        let Builtin::Variable(variables) = builtin else { continue };
        for variable in *variables {
            let target = first_target(variable.requirements, false).unwrap_or_else(|| panic!("no target has {name}"));
            let (ty, place) = match variable.ty {
                BuiltinType::Array(element, _) => (BuiltinType::Plain(element), format!("{name}[0]")),
                ty => (ty, name.into()),
            };
            let statement =
                if variable.space == Space::Output { format!("{place} = own") } else { format!("own = {place}") };
            let layout = if name == "gl_WorkGroupSize" { "layout(local_size_x_id = 0) in;" } else { "" };
            let (_, spirv) = compile(target, &format!("{layout} {ty} own; void main() {{ {statement}; }}"));
            let facts = spirv.operands("OpDecorate").chain(spirv.operands("OpExecutionMode"));
            let facts = facts.map(|it| it.split_once(' ').unwrap().1);
            let facts: Vec<_> =
                facts.filter(|it| !["Origin", "LocalSize", "SpecId"].iter().any(|word| it.starts_with(word))).collect();
            let line = format!(
                "{} {} {name} | {} | {}",
                TARGETS[target].0.name(),
                variable.ty,
                facts.join(", "),
                spirv.requirements()
            );
            table += line.trim_end();
            table.push('\n');
        }
    }
    assert_snapshot("builtin_variables", &table);
}
