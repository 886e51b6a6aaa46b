//! Groups that wait for the ones before them. No API promises that they get on, but real shaders rely on it.

use texelc_tests::run::{Run, targets};

const GROUPS: u32 = 20;

/// Each group must call `step()` once, and only after the groups before it have.
#[track_caller]
fn expect_steps_in_order(group_size: u32, body: &str) {
    let text = format!(
        "#version 460
        layout(local_size_x = {group_size}) in;
        layout(binding = 0) coherent buffer Chain {{ uint total; uint done[]; }};
        #define group gl_WorkGroupID.x
        void step() {{ total = total * 3 + group; memoryBarrierBuffer(); atomicAdd(done[group], 1); }}
        shared uint seen;
        void main() {{ {body} }}"
    );
    let total = (0..GROUPS).fold(0u32, |total, group| total.wrapping_mul(3) + group);
    let expected = [&[total][..], &[1; GROUPS as usize]].concat();
    let run = Run::new(text).optimised().buffer("Chain", &vec![0; expected.len()]).groups([GROUPS, 1, 1]);
    for target in targets().iter().filter(|target| target.has_settled_semantics()) {
        assert_eq!(run.on(target).get::<u32>("Chain"), expected, "on {target}");
    }
}

#[test]
fn groups_that_share_nothing_else() {
    expect_steps_in_order(1, "if (group > 0) while (done[group - 1] == 0) {} step();");
}

#[test]
fn one_invocation_waits_for_its_group_before_a_barrier() {
    let body = "
        if (gl_LocalInvocationIndex == 0) {
            if (group > 0) while (atomicAdd(done[group - 1], 0) == 0) {}
            step();
            seen = 1;
        }
        barrier();
        if (seen != 1) total = 0;";
    expect_steps_in_order(8, body);
}
