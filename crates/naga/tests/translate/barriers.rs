//! The whole group reaches every barrier in the output, whatever it does in the shader.

use texelc::{Language, Options};
use texelc_runtime::Api;

use crate::job::Job;

fn shader(declarations: &str, statements: &str) -> String {
    format!(
        "#version 460
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Out {{ int results[]; }};
        layout(binding = 1) readonly buffer In {{ int count; }};
        shared int tile[32];
        {declarations}
        void main() {{ int i = int(gl_LocalInvocationIndex); {statements} }}"
    )
}

#[test]
fn those_who_have_returned_take_no_part() {
    let declarations = "
        int pass_on(int i, int value, inout int turns) {
            tile[i] = value; barrier();
            if (i == 0) value = tile[count - 1]; else value = tile[i - 1];
            turns++; barrier();
            return value;
        }";
    let statements = "
        if (i >= count) return;
        int value = i * i, turns = 0, recent[3] = int[](1, 2, 3);
        for (int round = 0; round < count / 4; round++) {
            recent[round % 3] += value = pass_on(i, value, turns) + round;
            if (i % 3 == round) continue;
            results[i] += recent[i % 3];
        }
        results[i] += 1000 * turns;";
    let job = Job::new(&shader(declarations, statements)).buffer("Out", &[0; 32]).buffer("In", &[21]);
    job.compare(Api::Cpu, &["Out"], |got, right| got == right);
    job.expect_same_from_hlsl("Out");
}

/// Each verdict for WGSL is that of Dawn on the shader as it stands.
#[test]
fn lockstep_is_only_for_barriers_that_need_it() {
    let cases = [
        ("if (i > 3) return; barrier(); results[i]++;", true, true),
        ("if (gl_WorkGroupID.x > count) return; barrier(); results[i]++;", false, false),
        ("barrier(); if (i > 3) return; results[i]++;", false, false),
        ("for (int k = 0; k < results.length(); k++) { if (i == k) results[k]++; barrier(); }", false, false),
        ("for (int k = 0; k < results[0]; k++) barrier();", true, false),
        ("if (tile[0] > 0) { barrier(); results[i]++; }", true, false),
        ("for (int k = 0; k < count; k++) { barrier(); if (i == k) continue; results[i]++; }", true, false),
        ("switch (count) { case 0: return; case 1: if (i > 3) break; results[i]++; } barrier();", true, false),
    ];
    for (statements, in_wgsl, elsewhere) in cases {
        for (language, expected) in [(Language::Wgsl, in_wgsl), (Language::Msl, elsewhere)] {
            let source = crate::translate("a.comp", &shader("", statements), language, &Options::default()).source;
            assert_eq!(source.contains("waiting_for"), expected, "{language:?}: {statements}");
        }
    }
}

#[test]
fn a_loop_in_lockstep_ends_by_a_uniform_load() {
    let text = shader("", "for (int k = 0; k < results[0]; k++) barrier();");
    let wgsl = crate::translate("a.comp", &text, Language::Wgsl, &Options::default()).source;
    assert_eq!(wgsl.matches("workgroupUniformLoad").count(), 1, "{wgsl}");
}
