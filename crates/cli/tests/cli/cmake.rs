//! The CMake example, under Make and Ninja.

use std::process::Command;

use crate::Project;

const SHADERS: [&str; 3] = ["grey.comp", "screen.vert", "tonemap.frag"];
const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/cmake");

/// What CMake printed, if it succeeded.
fn cmake(project: &Project, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new("cmake").current_dir(project.path("")).args(arguments).output().expect("cmake");
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(text) } else { Err(text) }
}

/// A copy of the example in `folder`, configured in `build`.
fn configure(folder: &str, generator: &str) -> Project {
    let project = Project::new(&[]);
    cmake(&project, &["-E", "copy_directory", EXAMPLE, folder]).unwrap();
    let compiler = concat!("-DVulkan_GLSLC_EXECUTABLE=", env!("CARGO_BIN_EXE_texelc"));
    cmake(&project, &["-S", folder, "-B", "build", "-G", generator, compiler]).unwrap();
    project
}

/// Builds, and gives the shaders that were compiled.
fn build(project: &Project) -> Result<Vec<&'static str>, String> {
    let log = cmake(project, &["--build", "build"])?;
    Ok(SHADERS.into_iter().filter(|shader| log.contains(&format!("Compiling shaders/{shader}"))).collect())
}

fn rebuilds_what_depends_on_a_change(generator: &str) {
    let project = configure("a folder", generator);
    let append = |name: &str, text: &str| {
        let name = format!("a folder/{name}");
        project.write(&name, project.text(&name) + text);
        build(&project)
    };
    assert_eq!(build(&project).unwrap(), SHADERS);
    assert_eq!(build(&project).unwrap(), [""; 0]);
    assert_eq!(append("include/tone.glsl", "\n").unwrap(), ["tonemap.frag"]);
    assert_eq!(append("include/colour.glsl", "\n").unwrap(), ["grey.comp", "tonemap.frag"]);

    assert_eq!(append("shaders/screen.vert", "#include <tone.glsl>\n").unwrap(), ["screen.vert"]);
    assert_eq!(append("include/tone.glsl", "\n").unwrap(), ["screen.vert", "tonemap.frag"]);
    assert!(append("shaders/grey.comp", "#if 1\n").unwrap_err().contains("grey.comp:11:"));
    assert_eq!(append("shaders/grey.comp", "#endif\n").unwrap(), ["grey.comp"]);
    assert_eq!(build(&project).unwrap(), [""; 0]);
}

#[test]
fn make_rebuilds_what_depends_on_a_change() {
    rebuilds_what_depends_on_a_change("Unix Makefiles");
}

#[test]
fn ninja_rebuilds_what_depends_on_a_change() {
    rebuilds_what_depends_on_a_change("Ninja");
}

#[test]
fn output_does_not_depend_on_folders() {
    let (here, there) = (configure("here", "Ninja"), configure("some/where/else", "Unix Makefiles"));
    build(&here).and(build(&there)).unwrap();
    for shader in SHADERS {
        let output = format!("build/shaders/{shader}.spv");
        assert_eq!(here.read(&output), there.read(&output), "{shader}");
    }
    for flags in ["-O0", "-S", "--target opencl", "--target opencl --tune cpu", "--target ir"] {
        let compile = |project: &Project, at: &str| {
            project.output(&format!("{flags} -I {at}/include {at}/shaders/grey.comp -o -"))
        };
        assert_eq!(compile(&here, "here"), compile(&there, "some/where/else"), "{flags}");
    }
    // Debug information names the files as the command does.
    cmake(&there, &["-E", "rename", "some/where/else", "here"]).unwrap();
    let command = "-g -I here/include here/shaders/grey.comp -o -";
    assert_eq!(here.output(command), there.output(command));
}
