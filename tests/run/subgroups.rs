//! Subgroup operations, against what the subgroups that the shader itself reports imply.

use texelc_tests::run::Run;

/// Not a multiple of any subgroup's size but 4 and 8.
const INVOCATIONS: usize = 40;

/// One invocation, and those of its subgroup that are active with it.
struct Lane<'a> {
    index: u32,
    active: &'a [u32],
    /// The invocation in lane 0.
    first: u32,
}

impl Lane<'_> {
    fn values(&self) -> impl Iterator<Item = u32> {
        self.active.iter().map(|&other| value(other))
    }

    fn ballot(&self, test: impl Fn(u32) -> bool) -> u32 {
        self.active.iter().filter(|&&other| test(other)).map(|other| 1 << (other - self.first)).sum()
    }
}

fn value(invocation: u32) -> u32 {
    invocation * 7 % 11 + 1
}

type Case = (&'static str, fn(&Lane) -> u32);

/// Evaluates each case's expression in `context`, at `RESULTS`, which the invocations reach if `reaches` holds.
fn check(context: &str, reaches: fn(u32) -> bool, cases: &[Case]) {
    let stores: String =
        cases.iter().enumerate().map(|(n, case)| format!("results[{n}][id] = uint({});\n", case.0)).collect();
    let extensions = ["vote", "ballot", "shuffle", "shuffle_relative", "arithmetic", "clustered", "quad"];
    let extensions = extensions.map(|name| format!("#extension GL_KHR_shader_subgroup_{name} : require\n")).concat();
    let text = format!(
        "#version 460\n{extensions}
        layout(local_size_x = {INVOCATIONS}) in;
        layout(binding = 0) buffer Out {{ uint size, results[][{INVOCATIONS}]; }};
        void main() {{
            uint id = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID, x = id * 7 % 11 + 1;
            if (id == 0) size = gl_SubgroupSize;
            {}
        }}",
        context.replace("RESULTS", &stores)
    );
    for (target, outputs) in Run::new(text).buffer("Out", &vec![0u32; 1 + INVOCATIONS * cases.len()]).everywhere() {
        let out = outputs.get::<u32>("Out");
        for (&(expression, expected), results) in cases.iter().zip(out[1..].chunks(INVOCATIONS)) {
            let of_invocation = |index: u32| {
                let first = index - index % out[0];
                let active: Vec<u32> =
                    (first..first + out[0]).filter(|&it| it < INVOCATIONS as u32 && reaches(it)).collect();
                if reaches(index) { expected(&Lane { index, active: &active, first }) } else { 0 }
            };
            assert_eq!(
                results,
                (0..INVOCATIONS as u32).map(of_invocation).collect::<Vec<_>>(),
                "{expression} on {target}"
            );
        }
    }
}

#[test]
fn shuffles_and_masks() {
    let cases: &[Case] = &[
        ("subgroupShuffle(dvec2(0, x), 3).y", |lane| value(lane.first + 3)),
        ("subgroupBroadcast(x, 2)", |lane| value(lane.first + 2)),
        ("subgroupShuffleXor(x > 5, 1)", |lane| u32::from(value(lane.index ^ 1) > 5)),
        ("subgroupShuffleUp(x, 1) * (id % 2)", |lane| value(lane.index & !1) * (lane.index % 2)),
        ("subgroupShuffleDown(x, 1) * (1 - id % 2)", |lane| value(lane.index | 1) * (1 - lane.index % 2)),
        ("subgroupQuadBroadcast(x, 1)", |lane| value(lane.index & !3 | 1)),
        ("subgroupQuadSwapVertical(x) * 16 + subgroupQuadSwapDiagonal(x)", |lane| {
            value(lane.index ^ 2) * 16 + value(lane.index ^ 3)
        }),
        ("subgroupClusteredAdd(x, 4)", |lane| (0..4).map(|low| value(lane.index & !3 | low)).sum()),
        ("gl_SubgroupLtMask.x", |lane| (1 << (lane.index - lane.first)) - 1),
        ("subgroupInverseBallot(uvec4(5))", |lane| u32::from(matches!(lane.index - lane.first, 0 | 2))),
    ];
    check("RESULTS", |_| true, cases);
}

const AMONG_THE_ACTIVE: &[Case] = &[
    ("subgroupElect()", |lane| u32::from(lane.index == lane.active[0])),
    ("subgroupBroadcastFirst(x)", |lane| value(lane.active[0])),
    ("subgroupBallot(x > 4).x", |lane| lane.ballot(|other| value(other) > 4)),
    ("subgroupBallotExclusiveBitCount(subgroupBallot(true))", |lane| {
        lane.ballot(|other| other < lane.index).count_ones()
    }),
    ("subgroupBallotFindMSB(subgroupBallot(true))", |lane| lane.ballot(|_| true).ilog2()),
    ("subgroupAll(x > 1)", |lane| lane.values().all(|x| x > 1).into()),
    ("subgroupAny(x == 11)", |lane| lane.values().any(|x| x == 11).into()),
    ("subgroupAllEqual(vec2(1, id % 3 == 1))", |lane| {
        lane.active.iter().all(|it| (it % 3 == 1) == (lane.index % 3 == 1)).into()
    }),
    ("subgroupAdd(vec2(1, x)).y", |lane| lane.values().sum()),
    ("-subgroupMax(-int(x))", |lane| lane.values().min().unwrap()),
    ("subgroupInclusiveXor(x)", |lane| {
        lane.active.iter().filter(|&&it| it <= lane.index).fold(0, |all, &it| all ^ value(it))
    }),
    ("subgroupExclusiveMin(x)", |lane| {
        lane.active.iter().filter(|&&it| it < lane.index).map(|&it| value(it)).min().unwrap_or(!0)
    }),
];

#[test]
fn in_a_branch() {
    check("if (id % 3 != 1) { RESULTS } else subgroupBarrier();", |id| id % 3 != 1, AMONG_THE_ACTIVE);
}

#[test]
fn in_a_loop_that_others_have_left() {
    let context = "if (id == 2) return; for (uint i = 0; i < x; i++) { if (i != 5) continue; RESULTS }";
    check(context, |id| id != 2 && value(id) > 5, &AMONG_THE_ACTIVE[..3]);
}
