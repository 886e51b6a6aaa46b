//! Writes HLSL, in which a set is a register space and a binding a register.
//!
//! naga's writer has no options for what is mended here, so its text is, line by line.

use naga::back::hlsl::{self, BindTarget, ShaderModel};
use texelc_passes::adapt::Resources;

use crate::{Text, Validated};

pub fn write(Validated { module, info }: &Validated, resources: &Resources) -> Option<Text> {
    let bindings = || module.global_variables.iter().filter_map(|(_, global)| global.binding);
    let target = |binding: naga::ResourceBinding| {
        (binding, BindTarget { space: binding.group as u8, register: binding.binding, ..BindTarget::default() })
    };
    let options = hlsl::Options {
        // The writer only refuses by it. The text needs 5.1, or what its subgroups, halves and views do.
        shader_model: ShaderModel::V6_6,
        binding_map: bindings().map(target).collect(),
        zero_initialize_workgroup_memory: resources.clears_shared,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..hlsl::Options::default()
    };
    let (mut source, pipeline) = (String::new(), hlsl::PipelineOptions::default());
    let mut written = hlsl::Writer::new(&mut source, &options, &pipeline).write(module, info, None).ok()?;
    let source = source
        .split_inclusive('\n')
        .filter_map(without_sampler_heap)
        .map(without_array_cast)
        .map(with_array_lists)
        .map(with_setter_mended)
        .map(with_plain_matrices)
        .collect();
    Some(Text { source, entry_point: written.entry_point_names.pop()?.ok()?, buffer_sizes: None })
}

/// The functions by which naga sets a two-row matrix in a struct take the struct by value, and so change nothing.
fn with_setter_mended(line: String) -> String {
    let is_setter =
        ["void SetMat", "void __set_"].iter().any(|start| line.starts_with(start)) && line.ends_with(" {\n");
    if is_setter && !line.contains("(inout ") { line.replacen('(', "(inout ", 1) } else { line }
}

/// naga keeps an array of two-row matrices in a struct as structs of columns, and forgets some of the casts back. No
/// block has such an array by now, so `__mat3x2_f32` can simply be `float3x2`, and its column `._1` be `[1]`.
fn with_plain_matrices(line: String) -> String {
    let definition = || {
        let (columns, name) = line.strip_prefix("typedef struct { ")?.split_once("} __mat")?;
        Some(format!("typedef {}{} __mat{name}", columns.split_once("2 ")?.0, name.split_once('_')?.0))
    };
    if let Some(definition) = definition() {
        definition
    } else if line.contains("._") {
        (0..4).fold(line, |line, column| line.replace(&format!("._{column}"), &format!("[{column}]")))
    } else {
        line
    }
}

/// Makes `float a[4] = (float[4])0;` a declaration alone. glslang refuses the cast, and GLSL promises no first value.
fn without_array_cast(line: String) -> String {
    match line.strip_suffix("])0;\n").and_then(|rest| rest.split_once("] = (")) {
        Some((declaration, _)) if declaration.trim_start().split('[').next().is_some_and(|it| it.contains(' ')) => {
            format!("{declaration}];\n")
        }
        _ => line,
    }
}

/// naga reaches samplers through tables that only wgpu fills. This drops the lines that declare the tables, and makes
/// `static const SamplerState s = nagaSamplerHeap[nagaGroup0SamplerIndexArray[1]];` a plain declaration.
fn without_sampler_heap(line: &str) -> Option<String> {
    const TABLES: [&str; 3] = [
        "SamplerState nagaSamplerHeap[",
        "SamplerComparisonState nagaComparisonSamplerHeap[",
        "StructuredBuffer<uint> nagaGroup",
    ];
    let declaration = || {
        let (sampler, lookup) = line.strip_prefix("static const Sampler")?.split_once(" = ")?;
        let (space, index) = lookup.split_once("[nagaGroup")?.1.split_once("SamplerIndexArray")?;
        let register = index.split(['[', ']']).nth(1)?;
        Some(format!("Sampler{sampler} : register(s{register}, space{space});\n"))
    };
    (!TABLES.iter().any(|table| line.starts_with(table))).then(|| declaration().unwrap_or_else(|| line.to_owned()))
}

/// Gives a global array its first value as a list. glslang takes naga's call of a constructor there for a recursion.
fn with_array_lists(line: String) -> String {
    if !line.starts_with("static ") {
        return line;
    }
    let (mut text, mut closers) = (String::new(), Vec::new());
    for piece in line.split_inclusive(['(', ')']) {
        // A list cannot be the argument of a call.
        let may_be_list = piece.ends_with('(') && !closers.contains(&')');
        if let Some(before) = piece.strip_suffix(')') {
            text += before;
            text.extend(closers.pop());
        } else if let Some((before, _)) = piece.split_once("Constructarray").filter(|_| may_be_list) {
            text.extend([before, "{"]);
            closers.push('}');
        } else {
            text += piece;
            closers.push(')');
        }
    }
    text
}

#[test]
fn only_an_array_outside_all_calls_becomes_a_list() {
    let line = "static P p[1] = Constructarray1_P_(ConstructP(Constructarray2_float_(1.0, 2.0)));";
    assert_eq!(with_array_lists(line.into()), "static P p[1] = {ConstructP(Constructarray2_float_(1.0, 2.0))};");
}
