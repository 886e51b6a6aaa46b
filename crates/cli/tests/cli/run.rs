//! `texelc run` and `texelc devices`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use texelc_runtime::files::Picture;
use texelc_runtime::{Format, ImageInfo};

use crate::Project;

const SCALE: &str = "#version 460
    layout(local_size_x = 4, local_size_y = 4) in;
    layout(set = 1, binding = 0) uniform sampler2D src;
    layout(set = 1, binding = 1) uniform writeonly image2D dst;
    layout(set = 2, binding = 0) uniform sampler2D never_used;
    layout(set = 0, binding = 0) uniform Settings { vec2 shift; } settings;
    layout(push_constant) uniform Push { float gain; };
    layout(constant_id = 0) const float BIAS = 0.0;
    void main() {
        vec2 centre = (vec2(gl_GlobalInvocationID.xy) + 0.5 + settings.shift) / vec2(imageSize(dst));
        imageStore(dst, ivec2(gl_GlobalInvocationID.xy), gain * texture(src, centre) + BIAS);
    }";

const STEP: &str = "#version 460
    #extension GL_GOOGLE_include_directive : require
    #include \"factor.glsl\"
    layout(local_size_x = 2) in;
    layout(binding = 0) readonly buffer In { uint before[]; };
    layout(binding = 1) buffer Out { uint after[]; };
    layout(push_constant) uniform Push { uint add; };
    void main() { after[gl_GlobalInvocationID.x] += FACTOR * before[gl_GlobalInvocationID.x] + add; }";

const RAW_FLOATS: &str = "scale.comp --in src=floats.bin --size src=4x1 --format src=r32f --out dst=out.bin";

pub fn project() -> Project {
    let project =
        Project::new(&[("scale.comp", SCALE), ("step.comp", STEP), ("lib/factor.glsl", "#define FACTOR 10u\n")]);
    project.write("floats.bin", cast_slice(&[1_f32, 2.0, 4.0, 8.0]));
    project.write("words.bin", cast_slice(&[1_u32, 2, 3]));
    let bytes = (0..5 * 7).flat_map(|index| [2 * index, 0, 100, 254]).collect();
    Picture { info: ImageInfo::d2(Format::Rgba8, 5, 7), bytes }.save(project.path("in.png")).unwrap();
    project
}

impl Project {
    /// The contents of `out.bin` after a run that succeeds.
    #[track_caller]
    pub fn results<T: Pod>(&self, arguments: &str) -> Vec<T> {
        let outcome = self.run(&format!("run {arguments}"));
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        pod_collect_to_vec(&self.read("out.bin"))
    }
}

#[test]
fn a_picture_gives_its_size_and_format_to_the_output() {
    let project = project();
    let outcome = project.run("run scale.comp --in src=in.png --out dst=in.png --out 1.1=out.bin --set gain=0.5");
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert!(outcome.stderr.starts_with("texelc: running on ") && outcome.stdout.is_empty(), "{}", outcome.stderr);
    let expected: Vec<u8> = (0..5 * 7).flat_map(|index| [index, 0, 50, 127]).collect();
    assert_eq!(project.read("out.bin"), expected);
    assert_eq!(Picture::open(project.path("in.png")).unwrap().bytes, expected);
}

#[test]
fn samplers_and_values_are_set_on_every_device() {
    let project = project();
    project.write("push.bin", 2_f32.to_le_bytes());
    let cases: [(&str, [f32; 4]); 5] = [
        ("--set gain=1 --set shift=0.5,0", [1.5, 3.0, 6.0, 8.0]),
        ("--set gain=1 --set shift=1.25,0 --sampler src=nearest,repeat", [2.0, 4.0, 8.0, 1.0]),
        ("--set gain=1 --set settings.shift=2,0 --sampler 1.0=mirror", [4.0, 8.0, 8.0, 4.0]),
        ("--set gain=1 --set shift=-1,0 --sampler src=linear,border", [0.0, 1.0, 2.0, 4.0]),
        ("--in push=push.bin --set BIAS=-1 -O", [1.0, 3.0, 7.0, 15.0]),
    ];
    for api in texelc_runtime::Api::ALL {
        for (flags, expected) in cases {
            assert_eq!(
                project.results::<f32>(&format!("{RAW_FLOATS} {flags} --device {}", api.name())),
                expected,
                "{flags} on {api:?}"
            );
        }
    }
}

#[test]
fn buffers_follow_their_files_and_repetitions_add_up() {
    let (project, run) = (project(), "step.comp -I lib --in In=words.bin --out Out=out.bin");
    assert_eq!(project.results::<u32>(run), [10, 20, 30]);
    assert_eq!(project.results::<u32>(&format!("{run} --size Out=16 --groups 1 --set add=0x10")), [26, 36, 0, 0]);

    let outcome =
        project.run(&format!("run {run} --repeat 3 --json --device opencl:0 --images buffer --tune portable"));
    let report: serde_json::Value = serde_json::from_slice(&outcome.stdout).unwrap();
    assert!(report["device"].as_str().unwrap().starts_with("opencl:0") && outcome.stderr.is_empty());
    assert!(
        matches!(&report["kernel_ms"].as_array().unwrap()[..], times @ [_, _, _] if times.iter().all(|time| time.as_f64() > Some(0.0)))
    );
    assert_eq!(project.read("out.bin"), cast_slice::<_, u8>(&[30_u32, 60, 90]));
}

/// A NumPy file with these little-endian elements.
fn npy<T: Pod>(descr: &str, shape: &str, elements: &[T]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), cast_slice(elements)].concat()
}

#[test]
fn numpy_arrays_become_the_numbers_of_their_block() {
    let project = project();
    let step = "step.comp -I lib --in In=a.npy --out Out=out.bin --device cpu";
    project.write("a.npy", npy("<i8", "(3,)", &[1_i64, 2, 3]));
    assert_eq!(project.results::<u32>(step), [10, 20, 30]);

    project.write("points.comp", "#version 460\nbuffer B { vec3 points[]; }; void main() { points[1] *= 2; }");
    project.write("a.npy", npy("<f8", "(2, 3)", &[0.5, 2.0, 3.0, 4.0, 5.0, 6.0]));
    let points = project.results::<f32>("points.comp --in B=a.npy --out B=out.bin --groups 1 --device cpu");
    assert_eq!(points, [0.5, 2.0, 3.0, 0.0, 8.0, 10.0, 12.0, 0.0]);

    let refused = [
        (npy("<i8", "(2,)", &[1_i64, -1]), "a.npy: its element 1 is -1, which is no uint32"),
        (npy("<f8", "(2,)", &[1.0, 0.5]), "a.npy: its element 1 is 0.5, which is no uint32"),
        (npy("|u1", "(4,)", &[0_u8; 4]), "a.npy: it holds uint8, and the block holds uint32"),
    ];
    for (file, message) in refused {
        project.write("a.npy", file);
        project.assert_fails(&format!("run {step}"), 1, message);
    }
}

#[test]
fn a_failed_run_says_why_and_changes_no_file() {
    let project = project();
    project.write("bad.comp", "#version 460\nvoid main() { x = 1; }");
    project.write("out.bin", "older");
    let before = project.files();
    let good = "scale.comp --in src=in.png --out dst=out.bin";
    let cases = [
        ("bad.comp".to_owned(), 1, "bad.comp:2:15: error"),
        (
            "scale.comp --out dst=out.bin --size dst=4x4".into(),
            1,
            "`src` is only read, so it needs a file: `--in src=FILE`",
        ),
        ("scale.comp --in src=absent.png --out dst=out.bin".into(), 1, "absent.png: "),
        ("scale.comp --in src=floats.bin --out dst=out.bin".into(), 1, "give `--size src=WxH`"),
        (format!("{RAW_FLOATS} --size src=5x1"), 1, "it has 16 bytes, but a r32f 2D image of 5 texels has 20"),
        (format!("{good} --out src=absent/a.png"), 1, "absent/a.png: "),
        (format!("{good} --out src=a.gif"), 1, "a.gif: the name must end in"),
        (format!("{good} --out src=lib"), 1, "lib: "),
        (format!("{good} --out src=lib/../out.bin"), 1, "two outputs"),
        (format!("{good} --in settings=out.bin"), 1, "out.bin: it has 5 bytes, but `settings` takes at least 8"),
        (format!("{good} --in source=in.png"), 1, "no resource called `source`"),
        (format!("{good} --set gian=1"), 1, "no value called `gian`; there are `shift`, `gain`, `BIAS`"),
        (format!("{good} --set shift=1"), 1, "`shift` wants 2 values"),
        (format!("{good} --sampler dst=nearest"), 1, "no sampler called `dst`"),
        (format!("{good} --format dst=r8ui"), 1, "`dst` wants a 2D image of float texels"),
        (format!("{good} --size dst=1000000x1000000"), 1, "needs 4000000000000"),
        (format!("{good} --device vulkan:99"), 1, "no device can run this"),
        (format!("{good} --device metal"), 2, "a device is auto"),
        (format!("{good} --size dst=4,4"), 2, "expected W, WxH or WxHxD"),
        (format!("{good} --set gain=high"), 2, "`high` is not a number"),
        (format!("{good} --repeat 0"), 2, "--repeat"),
    ];
    for (arguments, status, message) in cases {
        let outcome = project.run(&format!("run {arguments}"));
        assert!(outcome.status == status && outcome.stderr.contains(message), "{arguments}: {}", outcome.stderr);
    }
    assert_eq!((project.files(), project.text("out.bin")), (before, "older".into()));
}

#[test]
fn a_machine_without_drivers_lists_and_runs_on_its_cpu() {
    let project = project();
    let listed = String::from_utf8(project.run("devices").stdout).unwrap();
    assert!(["opencl:0 (", "vulkan:0 (", "cpu:0 ("].iter().all(|name| listed.contains(name)), "{listed}");

    let without_drivers = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_texelc"));
        command.args(arguments.split(' ')).current_dir(project.path(""));
        command.env("OCL_ICD_VENDORS", project.path("lib"));
        command.envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, project.path("absent.json"))));
        let output = command.output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let listed = without_drivers("devices");
    assert!(["opencl: none, since", "vulkan: none, since", "cpu:0 ("].iter().all(|it| listed.contains(it)), "{listed}");
    let said = without_drivers("run scale.comp --in src=in.png --out dst=out.png --set gain=1");
    assert!(said.starts_with("texelc: running on cpu:0"), "{said}");
    assert_eq!(Picture::open(project.path("out.png")).unwrap(), Picture::open(project.path("in.png")).unwrap());
}

#[test]
fn checking_fails_on_a_race_and_warns_of_an_index() {
    let (project, run) = (project(), "step.comp -I lib --in In=words.bin --out Out=out.bin --check");
    let outcome = project.run(&format!("run {run}"));
    assert!(outcome.stderr.starts_with("step.comp:8:") && outcome.stderr.contains("warning: out-of-range"));
    assert_eq!(project.results::<u32>(run), [10, 20, 30]);

    project.write("step.comp", STEP.replace("after[gl_GlobalInvocationID.x]", "after[0]"));
    let outcome = project.run(&format!("run {run} --groups 1"));
    assert!(
        outcome.status == 1 && outcome.stderr.contains("error: data race on byte 0 of `Out`"),
        "{}",
        outcome.stderr
    );
    assert_eq!(project.read("out.bin"), cast_slice::<_, u8>(&[10_u32, 20, 30]));
}

#[test]
#[cfg(target_os = "linux")]
fn work_past_a_cap_on_memory_is_refused() {
    let project = project();
    let cases = [
        ("100000x100000", "needs 40000000000 bytes, and the limit is 4294967296"),
        ("20000x20000", "needs 1600000000 bytes, which is more memory than is free"),
        ("10000x10000 --device cpu", "encoding the picture needs"),
    ];
    for (size, complaint) in cases {
        let run = format!("scale.comp --in src=in.png --out dst=a.png --size dst={size} --groups 1");
        let mut command = Command::new("sh");
        command.args(["-c", &format!("ulimit -v 1500000; exec \"$0\" run {run}"), env!("CARGO_BIN_EXE_texelc")]);
        let output = command.current_dir(project.path("")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(complaint), "{said}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_driver_gets_no_kernel_that_it_has_no_room_to_build() {
    let rows = vec!["row"; 1200].join(",");
    let text = format!(
        "#version 460
        const float row[] = {{ {} }}, table[][1000] = {{ {rows} }};
        buffer Data {{ uint at; float found; }};
        void main() {{ found = table[at][at]; }}",
        "0.1234567,".repeat(1000)
    );
    let project = Project::new(&[("table.comp", &text)]);
    // On a large machine, PoCL's threads alone would fill the address space.
    let run = "POCL_MAX_PTHREAD_COUNT=1 texelc run table.comp --groups 1 --device opencl";
    let outcome = project.shell(&format!("ulimit -v 1048576; {run}"));
    assert!(outcome.status == 1 && outcome.stderr.contains("building the kernel needs"), "{}", outcome.stderr);
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_all_older_outputs_whole() {
    let project = project();
    project.write("small.bin", "older");
    project.write("large.bin", "older");
    let before = project.files();
    let run = "run scale.comp --in src=in.png --size dst=64x64 --out src=small.bin --out dst=large.bin --device cpu";
    // A limit on the size of files fails a write as a full disk does.
    let outcome = project.shell(&format!("trap '' XFSZ; ulimit -f 4; texelc {run}"));
    assert!(outcome.status == 1 && outcome.stderr.contains("large.bin: "), "{}", outcome.stderr);
    assert_eq!([project.text("small.bin"), project.text("large.bin")], ["older"; 2]);
    assert_eq!(project.files(), before);
}

#[test]
fn shaders_print() {
    let text = r#"#version 460
        #extension GL_EXT_debug_printf : require
        layout(local_size_x = 2) in;
        void main() {
            uint id = gl_GlobalInvocationID.x;
            if (id != 1) debugPrintfEXT("%u: %d %.2f %x 100%% (%v2f)", id, -int(id), id / 4.0, id + 10, vec2(id, 0.5));
        }"#;
    let project = Project::new(&[("print.comp", text)]);
    let expected = [
        "0: 0 0.00 a 100% (0.000000, 0.500000)",
        "2: -2 0.50 c 100% (2.000000, 0.500000)",
        "3: -3 0.75 d 100% (3.000000, 0.500000)",
    ];
    for device in ["cpu", "opencl"] {
        let printed = project.printed(&format!("run print.comp --groups 2 --device {device}"));
        let mut lines: Vec<&str> = printed.lines().collect();
        lines.sort_unstable();
        assert_eq!(lines, expected, "on {device}");
    }
}

#[test]
fn watching_runs_again_when_an_included_file_changes() {
    struct Watcher(std::process::Child);
    impl Drop for Watcher {
        fn drop(&mut self) {
            self.0.kill().and_then(|()| self.0.wait()).unwrap();
        }
    }
    let project = project();
    let mut command = Command::new(env!("CARGO_BIN_EXE_texelc"));
    command
        .args("run step.comp -I lib --in In=words.bin --out Out=out.bin --watch".split(' '))
        .current_dir(project.path(""));
    let mut watcher = Watcher(command.stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(watcher.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut next_run = || lines.by_ref().take_while(|line| !line.contains("watching 3 files")).collect::<String>();

    next_run();
    project.write("lib/factor.glsl", "#define FACTOR nonsense\n");
    assert!(next_run().contains("error"));
    assert_eq!(project.read("out.bin"), cast_slice::<_, u8>(&[10_u32, 20, 30]));
    project.write("lib/factor.glsl", "#define FACTOR 7u\n");
    next_run();
    assert_eq!(project.read("out.bin"), cast_slice::<_, u8>(&[7_u32, 14, 21]));
}
