//! The layer under real clients on PoCL: programs in C and Python, and `clinfo`.
#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

static LAYER: LazyLock<PathBuf> = LazyLock::new(|| env::current_exe().unwrap().with_file_name("libtexelc_layer.so"));
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| compile("programs", &["-lOpenCL"]));
static LAUNCHES: LazyLock<PathBuf> = LazyLock::new(|| compile("launches", &["-lOpenCL", "-pthread"]));
static COUNTING_LAYER: LazyLock<PathBuf> = LazyLock::new(|| compile("counting_layer", &["-shared", "-fPIC"]));

fn client(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients").join(file)
}

fn compile(name: &str, flags: &[&str]) -> PathBuf {
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let source = client(name).with_extension("c");
    Run::of("cc").with(|cc| cc.args(["-Wall", "-Wno-unused", "-o"]).arg(&binary).arg(source).args(flags)).output();
    binary
}

/// A command in a folder of its own.
struct Run {
    command: Command,
    folder: TempDir,
}

impl Run {
    fn of(program: impl AsRef<Path>) -> Run {
        let (mut command, folder) = (Command::new(program.as_ref()), TempDir::new().unwrap());
        command.current_dir(&folder).env_remove("OPENCL_LAYERS").env_remove("TEXELC_TRACE");
        Run { command, folder }
    }

    fn scenario(program: &Path, name: &str) -> Run {
        Run::of(program).with(|command| command.arg(name))
    }

    fn python(functions: &[&str]) -> Run {
        Run::of("python3").with(|command| command.arg(client("images.py")).args(functions))
    }

    fn with(mut self, change: impl FnOnce(&mut Command) -> &mut Command) -> Run {
        change(&mut self.command);
        self
    }

    /// The last is nearest to the application.
    fn layers(self, layers: &[&Path]) -> Run {
        self.with(|command| command.env("OPENCL_LAYERS", env::join_paths(layers).unwrap()))
    }

    fn layered(self) -> Run {
        self.layers(&[&LAYER])
    }

    fn preloaded(self) -> Run {
        self.with(|command| command.env("LD_PRELOAD", &*LAYER))
    }

    fn traced(self) -> Run {
        self.with(|command| command.env("TEXELC_TRACE", "trace.json"))
    }

    #[track_caller]
    fn output(&mut self) -> String {
        let output = self.command.output().unwrap_or_else(|error| panic!("{:?}: {error}", self.command));
        assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Runs it, and gives the trace's slices.
    #[track_caller]
    fn trace(self) -> Vec<Value> {
        let mut run = self.traced();
        run.output();
        let trace: Value = serde_json::from_slice(&fs::read(run.folder.path().join("trace.json")).unwrap()).unwrap();
        trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").cloned().collect()
    }
}

macro_rules! scenarios {
    ($($test:ident: $program:ident $name:literal;)*) => {$(
        #[test]
        fn $test() {
            let mut run = Run::scenario(&$program, $name).layered();
            fs::create_dir(run.folder.path().join("a folder")).unwrap();
            run.output();
        }
    )*};
}

scenarios! {
    tells_glsl_from_opencl_c: PROGRAMS "sources";
    honours_build_options: PROGRAMS "options";
    reports_failed_builds: PROGRAMS "failures";
    compiles_links_and_loads_binaries: PROGRAMS "linking";
    describes_programs_and_kernels: PROGRAMS "queries";
    runs_on_a_sub_device: PROGRAMS "sub_device";
    refuses_wrong_arguments: LAUNCHES "wrong_arguments";
    runs_the_range_that_is_asked_for: LAUNCHES "ranges";
    keeps_order_in_an_unordered_queue: LAUNCHES "events";
    keeps_order_in_a_long_queue: LAUNCHES "long_queue";
    survives_a_failed_event: LAUNCHES "cancelled";
    serves_several_threads: LAUNCHES "threads";
    keeps_launches_whole_in_a_shared_queue: LAUNCHES "shared_queue";
    shares_an_image_between_threads: LAUNCHES "shared_image";
}

#[test]
fn builds_for_each_device_apart() {
    let run = Run::scenario(&PROGRAMS, "several_devices").layered();
    run.with(|command| command.env("POCL_DEVICES", "pthread pthread")).output();
}

#[test]
fn takes_a_table_of_any_length() {
    Run::of(compile("loader", &["-ldl"])).with(|command| command.arg(&*LAYER)).output();
}

#[test]
fn stacks_with_another_layer() {
    let sources = |layers: &[&Path]| {
        let output = Run::scenario(&PROGRAMS, "sources").layers(layers).output();
        output.lines().filter(|line| line.starts_with("source: // Gen")).count()
    };
    assert_eq!(sources(&[&COUNTING_LAYER, &LAYER]), 2, "a layer below sees the OpenCL C");
    assert_eq!(sources(&[&LAYER, &COUNTING_LAYER]), 0, "a layer above does not");
}

#[test]
fn has_no_times_for_an_unfinished_launch_whatever_the_driver_says() {
    Run::scenario(&LAUNCHES, "events").layers(&[&COUNTING_LAYER, &LAYER]).output();
}

#[test]
fn releases_all_that_it_makes() {
    let run = Run::scenario(&LAUNCHES, "lifetimes").layers(&[&COUNTING_LAYER, &LAYER]);
    // Freed memory that a thread keeps for itself would count as in use.
    let output = run.with(|command| command.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")).output();
    assert_eq!(output.lines().last(), Some("left: 0 references, 0 mappings"));
}

#[test]
fn works_when_preloaded() {
    Run::scenario(&LAUNCHES, "events").preloaded().output();
    Run::python(&["invert"]).preloaded().output();
    let trace = Run::scenario(&LAUNCHES, "traced").preloaded().layered().trace();
    assert_eq!(named(&trace, "clEnqueueTask").count(), 1, "as both at once, it sees each call once");
}

#[test]
fn leaves_clinfo_as_it_was() {
    // PoCL offers a share of the memory that is free at the moment.
    let clinfo = || Run::of("clinfo").with(|command| command.env("POCL_MEMORY_LIMIT", "1"));
    let plain = clinfo().output();
    assert!(plain.contains("Portable Computing Language"));
    for mut run in [clinfo().layered(), clinfo().preloaded(), clinfo().layered().traced()] {
        assert_eq!(run.output(), plain);
    }
}

#[test]
fn takes_images_of_every_form_and_shape_from_pyopencl() {
    Run::python(&["forms", "shapes", "formats"]).layered().output();
}

#[test]
fn takes_samplers_blocks_and_cached_binaries_from_pyopencl() {
    let trace = Run::python(&["samplers", "blocks", "cache"]).layered().trace();
    assert_eq!(named(&trace, "main").count(), 5);
}

#[test]
fn runs_the_example_in_the_manual() {
    let manual = include_str!("../../../docs/layer.md");
    let (example, _) = manual.split_once("```python\n").and_then(|(_, rest)| rest.split_once("```")).unwrap();
    let output = Run::of("python3").with(|command| command.args(["-c", example])).layered().output();
    assert!(example.contains(&format!("# {output}")), "it printed {output}");
}

fn named<'a>(trace: &'a [Value], name: &'a str) -> impl Iterator<Item = &'a Value> {
    trace.iter().filter(move |event| event["name"] == name)
}

#[test]
fn traces_calls_errors_builds_and_kernels() {
    let trace = Run::scenario(&LAUNCHES, "traced").layered().trace();
    let has = |name: &str, key: &str, value: Value| {
        assert!(named(&trace, name).any(|event| event["args"][key] == value), "no {name} has {key} = {value}");
    };
    has("clBuildProgram", "options", json!(r#"-D UNUSED="a \"quote\"""#));
    has("clBuildProgram", "error", json!("CL_BUILD_PROGRAM_FAILURE"));
    has("clSetKernelArg", "reason", json!("`Push` takes 4 bytes, not 8"));
    has("clSetKernelArg", "arg_value", json!("04 03 02 01"));
    has("clCreateBuffer", "error", json!("CL_INVALID_BUFFER_SIZE"));
    has("clEnqueueNDRangeKernel", "global_work_size", json!([8]));
    has("clEnqueueNDRangeKernel", "kernel_name", json!("fill"));

    let timed = |category: &str| -> Vec<&Value> {
        let slices = trace.iter().filter(|event| event["cat"] == category && event["dur"].as_f64() > Some(0.0));
        slices.map(|event| &event["name"]).collect()
    };
    assert_eq!(timed("kernel"), ["main", "fill", "fill"]);
    assert_eq!(timed("build"), ["check GLSL", "write OpenCL C", "build OpenCL C", "check GLSL"]);
}

#[test]
fn a_trace_that_cannot_grow_stays_whole() {
    let limited = Run::of("sh").with(|command| command.args(["-c", "trap '' XFSZ; ulimit -f 1; exec clinfo --list"]));
    let free = Run::of("clinfo").with(|command| command.arg("--list"));
    let (some, all) = (limited.layered().trace().len(), free.layered().trace().len());
    assert!(0 < some && some < all, "{some} of {all}");
}

#[test]
fn tracing_changes_nothing_for_the_application() {
    let trace = Run::scenario(&LAUNCHES, "events").layered().trace();
    assert_eq!(named(&trace, "main").count(), 10);
    let mut run = Run::scenario(&LAUNCHES, "threads").layers(&[&COUNTING_LAYER, &LAYER]).traced();
    assert_eq!(run.output().lines().last(), Some("left: 0 references, 0 mappings"));
    let nowhere = Run::scenario(&PROGRAMS, "sources").layered();
    nowhere.with(|command| command.env("TEXELC_TRACE", "no/such/folder.json")).output();
}
