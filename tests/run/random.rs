//! Random programs give the same bytes on every device, in every form, with and without `-O`, and from glslc's SPIR-V.

use std::path::Path;

use texelc_runtime::Api;
use texelc_tests::random::{self, GROUPS};
use texelc_tests::run::{Run, targets};

#[test]
fn random_programs_agree_everywhere() {
    let (mut faults, mut unjudged) = (Vec::new(), Vec::new());
    for seed in random::seeds() {
        let program = random::program(seed);
        // For whoever must find out why.
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{seed}.comp"));
        std::fs::write(&path, &program.source).unwrap();
        let known = faults.len();
        let plain = Run::new(&program.source).groups(GROUPS);
        let plain = plain.buffer("In", &program.input).buffer("Out", &vec![0u8; program.output_bytes]);
        let mut expected = None;
        // Without `--images` to tell them apart, the two portable forms are one.
        for target in targets().iter().filter(|target| target.name != "opencl-native") {
            let mut runs = vec![("-O0", plain.clone()), ("-O", plain.clone().optimised())];
            if target.device.info().api == Api::Vulkan {
                runs.push(("by glslc", plain.clone().by_glslc()));
            }
            for (flag, run) in runs {
                match run.try_on(target).map(|outputs| outputs.bytes("Out").to_vec()) {
                    Ok(bytes) if bytes.iter().all(|&byte| byte == 0) => {
                        faults.push(format!("seed {seed}: {target} {flag} wrote nothing"))
                    }
                    Ok(bytes) if bytes == *expected.get_or_insert_with(|| bytes.clone()) => {}
                    Ok(_) => faults.push(format!("seed {seed}: {target} {flag} differs from the first target")),
                    Err(error) if flag == "by glslc" => unjudged.push(format!("seed {seed}, by glslc: {error}")),
                    Err(error) => faults.push(format!("seed {seed}: {target} {flag}: {error}")),
                }
            }
        }
        if faults.len() == known { std::fs::remove_file(path).unwrap() } else { println!("see {}", path.display()) }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    // For about one program in fifty, glslc's SPIR-V is invalid or the driver refuses it.
    println!("{}", unjudged.join("\n"));
    assert!(unjudged.len() <= 1 + random::seeds().count() / 8, "glslc is no judge of too many");
}
