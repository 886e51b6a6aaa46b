//! What the `cpu` device's checker finds, and what it must not.

use texelc_runtime::{Api, Format, ImageInfo, ProgramOptions};
use texelc_tests::assert_snapshot;
use texelc_tests::random::{self, GROUPS};
use texelc_tests::run::{device, shader};

/// The findings of two groups of 64 invocations.
fn findings(body: &str) -> texelc::Diagnostics {
    let text = format!(
        "#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Data {{ uint total, flag, data[]; }};
layout(binding = 1, r32ui) uniform uimage2D image;
layout(binding = 2, rgba8) uniform image2D colours;
shared uint tile[64], sum;
uint id = gl_LocalInvocationIndex, global = gl_GlobalInvocationID.x;
void main() {{
{body}
}}"
    );
    let device = device(Api::Cpu);
    let program = device.program_with(&shader(&text), ProgramOptions { check: true, ..Default::default() }).unwrap();
    let image = |format| device.image(ImageInfo::d2(format, 128, 2)).unwrap();
    let call = program.call().groups([2, 1, 1]).bind("Data", &device.buffer(8 + 4 * 128).unwrap()).unwrap();
    let call = call.bind("image", &image(Format::R32ui)).unwrap().bind("colours", &image(Format::Rgba8)).unwrap();
    device.queue().dispatch(&call).then(&call).run().unwrap();
    program.findings()
}

#[test]
fn each_fault_is_reported_once_with_its_lines_and_invocations() {
    let faulty = [
        "tile[id] = id;\ndata[global] = tile[63 - id];",
        "tile[id] = id;\nbarrier();\nuint next = tile[(id + 1) % 64];\ntile[id] = next;",
        "total += 1;",
        "data[id] = global;",
        "data[global] = id;\nbarrier();\nif (global == 0) total = data[127];",
        "atomicAdd(total, 1);\ndata[global] = total;",
        "total = 7;",
        "imageStore(image, ivec2(global / 2, 1), uvec4(global));",
        "imageStore(colours, ivec2(global, 0), imageLoad(colours, ivec2(global ^ 1, 0)) + 0.5);",
        "if (id < 60) tile[id] = id;\nbarrier();\ndata[global] = tile[63 - id];",
        "atomicAdd(sum, 1);\nbarrier();\nif (global == 0) total = sum;",
        "if (id < 32) barrier();",
        "for (uint i = 0; i < id % 3; i++) barrier();",
        "data[global + 1] = 1;",
        "tile[id + 1] = 1;",
        "uint own[2] = { 1, 2 };\ndata[global] = own[id % 3];",
        "data[global] = imageLoad(image, ivec2(global, -1)).x;",
    ];
    let report = |body: &str| {
        let found = findings(body);
        assert!(!found.is_empty(), "nothing in {body}");
        let line = |it: &texelc::Diagnostic| {
            let others: String = it.labels.iter().map(|label| format!(" ({})", found.location(label.span))).collect();
            format!("  {}{others}: {:?}: {}\n", found.location(it.span), it.severity, it.message)
        };
        format!("{body}\n{}\n", found.iter().map(line).collect::<String>())
    };
    assert_snapshot("checking", &faulty.map(report).concat());
}

#[test]
fn right_shaders_have_no_findings() {
    let right = [
        "tile[id] = id; barrier(); data[global] = tile[63 - id];",
        "tile[id] = id; for (uint step = 32; step > 0; step /= 2) { barrier(); if (id < step) tile[id] += tile[id + step]; }
         if (id == 0) atomicAdd(total, tile[0]);",
        "if (id == 0) sum = 0; barrier(); atomicAdd(sum, id); barrier(); data[global] = sum;",
        "imageAtomicAdd(image, ivec2(id % 2), 1);",
        "imageStore(colours, ivec2(global, 1), imageLoad(colours, ivec2(global ^ 1, 0)));",
        "if (gl_WorkGroupID.x == 1) { tile[id] = 1; barrier(); data[global] = tile[id ^ 1]; }",
        "if (id >= 40) return; tile[id] = id; barrier(); data[global] = tile[39 - id];",
        "tile[id] = id; subgroupBarrier(); data[global] = tile[id ^ 1] + subgroupAdd(id);",
        // The last group to finish reads what all have written.
        "data[global] = id; memoryBarrierBuffer(); barrier();
         if (id == 0 && atomicAdd(flag, 1) % 2 == 1) total = data[0] + data[127];",
    ];
    for body in right {
        let found = findings(body);
        assert!(found.is_empty(), "{found}");
    }
}

#[test]
fn random_programs_have_no_findings() -> texelc_runtime::Result<()> {
    let device = device(Api::Cpu);
    for random in (0..8).map(random::program) {
        let options = ProgramOptions { check: true, ..Default::default() };
        let program = device.program_with(&shader(&random.source), options)?;
        let (input, output) = (device.buffer_from(&random.input)?, device.buffer(random.output_bytes as u64)?);
        device.queue().dispatch(&program.call().groups(GROUPS).bind("In", &input)?.bind("Out", &output)?).run()?;
        assert!(program.findings().is_empty(), "{}", program.findings());
    }
    Ok(())
}
