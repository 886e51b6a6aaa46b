//! An invocation that has returned takes no part in later barriers.

use texelc_tests::run::{Run, targets};

/// Runs two groups of eight, each invocation with its `id` in the group and its own `result`.
#[track_caller]
fn expect(functions: &str, body: &str, expected: [i32; 8]) {
    let text = format!(
        "#version 460
        layout(local_size_x = 4, local_size_y = 2) in;
        layout(binding = 0) buffer Out {{ int results[]; }};
        shared int cells[8];
        #define id int(gl_LocalInvocationIndex)
        #define result results[gl_WorkGroupID.x * 8 + id]
        {functions}
        void main() {{ {body} }}"
    );
    let run = Run::new(text).buffer("Out", &[-1; 16]).groups([2, 1, 1]);
    for target in targets().iter().filter(|target| target.has_settled_semantics()) {
        for run in [run.clone(), run.clone().optimised()] {
            assert_eq!(run.on(target).get::<i32>("Out"), expected.repeat(2), "on {target}");
        }
    }
}

#[test]
fn return_before_a_barrier() {
    let body = "
        if (id == 0 || id >= 5) return;
        int own[2] = { id, 10 };
        cells[id] = own[0];
        barrier();
        result = cells[5 - id] * own[id / id];";
    expect("", body, [-1, 40, 30, 20, 10, -1, -1, -1]);
}

#[test]
fn what_the_returned_wrote_is_seen_after_the_barrier() {
    let body = "
        if (id < 5) { cells[id] = id; barrier(); result = cells[7 - id]; }
        else { cells[id] = 100; return; }";
    expect("", body, [100, 100, 100, 4, 3, -1, -1, -1]);
}

#[test]
fn leaving_a_loop_early_and_ending_is_returning() {
    let functions = "
        void first(out int index) { index = id; }
        int neighbour(int value) { cells[id] = value; barrier(); value = cells[id ^ 1]; barrier(); return value; }";
    let body = "int i; for (first(i); i < 12; i += 8) result = neighbour(i);";
    expect(functions, body, [9, 8, 11, 10, 5, 4, 7, 6]);
}

#[test]
fn the_returned_do_not_steer_a_loop() {
    let body = "
        if (id % 2 == 0) return;
        int rounds = id % 2 * 3, sum = 0;
        for (int i = 0; i < rounds; i++) {
            cells[id] = id * i;
            barrier();
            sum += cells[(id + 2) % 8];
            barrier();
            if (id == 1) continue;
            sum += 100;
        }
        result = sum;";
    expect("", body, [-1, 9, -1, 315, -1, 321, -1, 303]);
}

#[test]
fn a_loop_that_all_leave_by_returning() {
    let body = "
        for (int round = 0;; round++) {
            atomicAdd(cells[0], 1);
            barrier();
            int seen = cells[0];
            barrier();
            for (int i = 0; i < 2; i++)
                switch (id - round) { case 0: if (i == 1) { result = seen; return; } default: continue; }
        }";
    expect("", body, [8, 15, 21, 26, 30, 33, 35, 36]);
}

#[test]
fn barriers_in_functions_and_branches() {
    let functions = "
        int pass_on(int value, out int calls) { cells[id] = value; barrier(); calls = 1; value = cells[id ^ 1]; barrier(); return value; }
        int total(int mode) {
            int calls = 7, value = id;
            switch (mode) {
                case 0: return -5;
                case 1: value = pass_on(value, calls) * 10;
                default: value += mode > 0 ? pass_on(value, calls) : 1000;
            }
            return value + calls;
        }";
    expect(functions, "if (id > 3) return; result = total(results.length() / 16);", [11, 11, 51, 51, -1, -1, -1, -1]);
}
