//! The manual's commands, as a new user types them beside the `examples` folder.

use std::fs;
use std::path::Path;

use crate::Project;

#[test]
fn every_texelc_command_in_the_manual_succeeds() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let project = Project::new(&[]);
    std::os::unix::fs::symlink(repository.join("examples"), project.path("examples")).unwrap();

    let pages = fs::read_dir(repository.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let commands: Vec<String> = pages
        .chain([repository.join("README.md")])
        .flat_map(|page| commands(&fs::read_to_string(page).unwrap()))
        .collect();
    assert!(commands.len() >= 20, "only these were found: {commands:?}");
    for command in commands {
        let outcome = project.shell(&command);
        assert_eq!(outcome.status, 0, "`{command}` said: {}", outcome.stderr);
    }
}

/// The lines of a page's shell blocks that start `texelc`, without their comments.
fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let lines = blocks.flat_map(str::lines).map(|line| line.split(" # ").next().unwrap());
    let lines = lines.map(|line| line.replace("cargo run --release -p texelc-cli --", "texelc"));
    lines.filter(|line| line.starts_with("texelc ")).collect()
}
