//! The examples that `texelc explain` prints, and how their diagnostics read.

use texelc::Code;

use crate::{Outcome, Project};

/// Runs the command on an example's first line, or else compiles it as a compute shader.
fn run_example(text: &str) -> Outcome {
    let arguments = text.lines().next().and_then(|line| line.strip_prefix("// texelc ")).unwrap_or("a.comp");
    let name = arguments.split(' ').find(|argument| argument.starts_with("a.")).expect("the command names a file");
    Project::new(&[(name, text)]).run(arguments)
}

#[test]
fn every_code_has_an_example_that_gives_it_and_one_that_does_not() {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path("../../../../snapshots/diagnostics");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for code in Code::ALL {
        let explanation = Project::new(&[]).printed(&format!("explain {code}"));
        let examples = explanation.split("```glsl\n").skip(1).filter_map(|rest| rest.split("```").next());
        let outcomes: Vec<Outcome> = examples.map(run_example).collect();
        let [wrong, right] = &outcomes[..] else { panic!("{code} needs two examples") };
        assert!(wrong.stderr.contains(&format!("[{code}]")), "{code}: {}", wrong.stderr);
        assert!(right.status == 0 && !right.stderr.contains("[T0"), "{code}: {}", right.stderr);
        // `run` goes on to name its device and its time.
        let diagnostics: String = wrong.stderr.split_inclusive("\n\n").filter(|it| it.contains("[T0")).collect();
        settings.bind(|| insta::assert_snapshot!(code.to_string(), diagnostics));
    }
}
