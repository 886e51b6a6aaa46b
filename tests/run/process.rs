//! What needs a process of its own: the validation layer, and measuring memory.

use std::process::Command;

use texelc_runtime::{Api, Format, ImageInfo, Result};
use texelc_tests::run::{device, shader};

use crate::api::DOUBLE;

/// Runs some of this binary's tests, which must pass, and gives all that the process printed.
fn run_tests(arguments: &[&str], variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args(arguments).arg("--nocapture").envs(variables.iter().copied()).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && !text.contains("running 0 tests"), "{text}");
    text
}

#[test]
fn the_validation_layer_finds_nothing() {
    let variables = [
        ("TEXELC_TEST_TARGETS", "vulkan"),
        ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
        ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
        ("VK_LOADER_DEBUG", "layer"),
    ];
    let text = run_tests(
        &["api::", "bench::", "formats::far_out_of_range::", "sampling::separate", "sampling::a_separate"],
        &variables,
    );
    assert!(text.contains("Insert instance layer \"VK_LAYER_KHRONOS_validation\""), "the layer is not installed");
    let findings: Vec<&str> = text.lines().filter(|line| line.contains("Validation Error")).collect();
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

#[test]
fn memory_stays_flat_over_ten_thousand_cycles() -> Result<()> {
    const ALONE: &str = "TEXELC_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        run_tests(&["memory_stays_flat"], &[(ALONE, "1")]);
        return Ok(());
    }
    for &api in Api::ALL {
        let (device, info) = (device(api), ImageInfo::d2(Format::R32ui, 8, 2));
        let program = device.program(&shader(DOUBLE))?;
        let cycle = |add: u32| -> Result<()> {
            let (src, dst, _spare) = (device.image(info)?, device.image(info)?, device.buffer(64)?);
            let (call, queue) =
                (program.call().bind("src", &src)?.bind("dst", &dst)?.set("add", [add])?, device.queue());
            queue.dispatch(&call).run()?;
            assert_eq!(queue.read_image(&dst)?[..4], add.to_le_bytes());
            Ok(())
        };
        let resident = || memory_stats::memory_stats().expect("a supported system").physical_mem;
        (0..500).try_for_each(cycle)?;
        let before = resident();
        (0..10_000).try_for_each(cycle)?;
        // The smallest of the drivers' objects, lost once in each cycle, would come to more.
        let growth = resident().saturating_sub(before);
        assert!(growth < 512 << 10, "{growth} more bytes on {}", device.info());
        assert_eq!(device.allocated_bytes(), 0);
    }
    Ok(())
}
