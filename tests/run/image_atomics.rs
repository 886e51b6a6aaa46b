//! Every atomic on every shape and type of image, with thousands of invocations on each texel.

use std::fmt::Write;

use texelc_runtime::{Format, ImageInfo, ImageShape, Scalar};
use texelc_tests::run::{Outputs, Run, targets};

use crate::reference::{Noise, all_ones, join, signed, split};
use crate::shapes::{EXTENSIONS, declaration, for_each_shape, small, texel_arguments, texel_index};

const GROUP: usize = 64;
const INVOCATIONS: usize = 64 * GROUP;
/// Even and odd invocations share a texel each, for each operation.
const WIDTH: usize = 2 * Operation::ALL.len();

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operation {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    /// Expects what the texel starts with, so that only the first succeeds.
    CompSwap,
    /// A store, then a load.
    Store,
    /// An addition whose result is unused.
    Accumulate,
    /// An addition to a texel that is out of range.
    Outside,
}

impl Operation {
    const ALL: [Operation; 11] = {
        use Operation::*;
        [Add, Min, Max, And, Or, Xor, Exchange, CompSwap, Store, Accumulate, Outside]
    };

    fn of(scalar: Scalar) -> impl Iterator<Item = Operation> {
        let is_bitwise = |operation: &Operation| {
            matches!(operation, Operation::And | Operation::Or | Operation::Xor | Operation::CompSwap)
        };
        Operation::ALL.into_iter().filter(move |operation| !scalar.is_float() || !is_bitwise(operation))
    }

    fn glsl(self, texel: &str, first: &str) -> String {
        let scope = "gl_ScopeQueueFamily, gl_StorageSemanticsNone, gl_SemanticsRelaxed";
        match self {
            Operation::CompSwap => format!("old = imageAtomicCompSwap({texel}, {first}, data);"),
            Operation::Store => {
                format!("imageAtomicStore({texel}, data, {scope}); old = imageAtomicLoad({texel}, {scope});")
            }
            Operation::Accumulate => format!("imageAtomicAdd({texel}, data);"),
            Operation::Outside => format!("p.x += {WIDTH}; old = imageAtomicAdd({texel}, data);"),
            _ => format!("old = imageAtomic{self:?}({texel}, data);"),
        }
    }

    /// The bits that a texel has after this operation.
    fn apply(self, scalar: Scalar, old: u64, data: u64) -> u64 {
        let float = |bits: u64| f32::from_bits(bits as u32);
        let is_less = match scalar {
            Scalar::F32 => float(data) < float(old),
            _ if scalar.is_signed() => signed(data, scalar.bits()) < signed(old, scalar.bits()),
            _ => data < old,
        };
        match self {
            Operation::Add | Operation::Accumulate if scalar.is_float() => (float(old) + float(data)).to_bits().into(),
            Operation::Add | Operation::Accumulate => old.wrapping_add(data) & all_ones(scalar.bits()),
            Operation::Min if is_less => data,
            Operation::Max if !is_less => data,
            Operation::And => old & data,
            Operation::Or => old | data,
            Operation::Xor => old ^ data,
            Operation::Exchange | Operation::Store => data,
            Operation::CompSwap if old == first_bits(scalar) => data,
            Operation::Min | Operation::Max | Operation::CompSwap | Operation::Outside => old,
        }
    }
}

/// What every texel starts with.
fn first_bits(scalar: Scalar) -> u64 {
    if scalar.is_float() { 7f32.to_bits().into() } else { 0x1234_5678_3c5a_0ff0 & all_ones(scalar.bits()) }
}

fn operand(scalar: Scalar, operation: Operation, noise: &mut Noise) -> u64 {
    // One bit in some of the operands, so that many invocations matter to the result.
    let rare_bit = 1u64.unbounded_shl((noise.next() % 4096) as u32);
    let bits = match operation {
        // Whole numbers add up alike in any order.
        _ if scalar.is_float() => ((noise.next() % 1000) as f32 * 2.0 - 999.0).to_bits().into(),
        Operation::And => !rare_bit,
        Operation::Or => rare_bit,
        _ => noise.next(),
    };
    bits & all_ones(scalar.bits())
}

for_each_shape!(contention);

fn contention(shape: ImageShape) {
    for target in targets() {
        let formats = Format::ALL.iter().filter(|format| format.supports_atomics());
        let all: Vec<ImageInfo> = formats.map(|&format| small(shape, format, WIDTH as u32)).collect();
        assert_eq!(all.len(), 5);
        let operations = |info: ImageInfo| {
            let builds = |&operation: &Operation| {
                target.has(|| target.program(&texelc_tests::run::shader(&shader(&[(info, vec![operation])]))))
            };
            (info, Operation::of(info.format.texel()).filter(builds).collect())
        };
        let images: Vec<Tested> =
            all.into_iter().filter(|&info| target.has(|| target.device.image(info))).map(operations).collect();
        let outputs = run(&images).on(target);
        for image in &images {
            check(image, &outputs, target.has_settled_semantics(), &format!("{} on {target}", image.0));
        }
    }
}

/// An image, and the operations on it.
type Tested = (ImageInfo, Vec<Operation>);

fn run(images: &[Tested]) -> Run {
    let mut run = Run::new(shader(images)).groups([(INVOCATIONS / GROUP) as u32, 1, 1]);
    for &(info, _) in images {
        let (format, name, mut noise) = (info.format, info.format.name(), Noise(1));
        let operands = (0..Operation::ALL.len() * INVOCATIONS)
            .map(|index| operand(format.texel(), Operation::ALL[index / INVOCATIONS], &mut noise));
        let operands: Vec<u8> = operands.flat_map(|bits| join(format, &[bits])).collect();
        let texels =
            join(format, &[first_bits(format.texel())]).repeat(info.bytes() as usize / format.texel_bytes() as usize);
        run = run
            .image(&format!("{name}_image"), info, &texels)
            .buffer(&format!("{name}_data"), &operands)
            .buffer(&format!("{name}_old"), &operands);
    }
    run
}

/// The last row, layer and sample.
fn point(info: ImageInfo, x: usize) -> [i32; 4] {
    [x as u32, info.size[1] - 1, info.size[2] - 1, info.samples - 1].map(u32::cast_signed)
}

fn shader(images: &[Tested]) -> String {
    let (mut declarations, mut body) = (String::new(), String::new());
    for &(info, ref operations) in images {
        let (name, scalar, [_, y, z, sample]) = (info.format.name(), info.format.texel(), point(info, 0));
        let ty = scalar.name();
        declarations += &declaration(info, "", &format!("{name}_image"));
        writeln!(declarations, "layout(std430) readonly buffer Data_{name} {{ {ty} {name}_data[]; }};").unwrap();
        writeln!(declarations, "layout(std430) writeonly buffer Old_{name} {{ {ty} {name}_old[]; }};").unwrap();
        let (texel, first) =
            (format!("{name}_image, {}", texel_arguments(info.shape)), format!("{ty}({}ul)", first_bits(scalar)));
        for &operation in operations {
            let (place, x) = (format!("{} + id", operation as usize * INVOCATIONS), 2 * operation as usize);
            writeln!(
                body,
                "{{ ivec4 p = ivec4({x} + id % 2, {y}, {z}, {sample}); {ty} data = {name}_data[{place}], old = data;"
            )
            .unwrap();
            writeln!(body, "{} {name}_old[{place}] = old; }}", operation.glsl(&texel, &first)).unwrap();
        }
    }
    format!(
        "#version 460 {EXTENSIONS}
        #extension GL_KHR_memory_scope_semantics : require
        #extension GL_EXT_shader_atomic_float : require
        #extension GL_EXT_shader_atomic_float2 : require
        layout(local_size_x = {GROUP}) in;
        {declarations}
        void main() {{
            uint id = gl_GlobalInvocationID.x;
            {body}
        }}"
    )
}

fn check(&(info, ref operations): &Tested, outputs: &Outputs, settled: bool, what: &str) {
    let (format, scalar, first) = (info.format, info.format.texel(), first_bits(info.format.texel()));
    let read = |suffix: &str| -> Vec<u64> {
        let bytes = outputs.bytes(&format!("{}_{suffix}", format.name()));
        bytes.chunks(format.texel_bytes() as usize).map(|texel| split(format, texel)[0]).collect()
    };
    let (mut texels, all_data, all_old) = (read("image"), read("data"), read("old"));
    for (operation, parity) in operations.iter().flat_map(|&operation| [(operation, 0), (operation, 1)]) {
        let ours = |all: &[u64]| -> Vec<u64> {
            all[operation as usize * INVOCATIONS..][parity..INVOCATIONS].iter().copied().step_by(2).collect()
        };
        let (data, old) = (ours(&all_data), ours(&all_old));
        let index = texel_index(info, point(info, 2 * operation as usize + parity)).unwrap();
        let last = std::mem::replace(&mut texels[index], first);
        let what = format!("{operation:?} on a {what}");

        match operation {
            Operation::Store => {
                let stored: std::collections::HashSet<_> = data.iter().collect();
                assert!(
                    old.iter().chain([&last]).all(|value| stored.contains(value)),
                    "{what}: a value that nobody stored"
                );
            }
            // Vulkan leaves open what such an atomic returns.
            Operation::Outside => {
                assert!(!settled || old.iter().all(|&value| value == 0), "{what}: it does not give 0")
            }
            Operation::Accumulate => {}
            _ => {
                // In any serial order, what the operations leave is what the next ones find, or the last value.
                let mut found: Vec<u64> = old.iter().copied().chain([last]).collect();
                let mut left: Vec<u64> = old
                    .iter()
                    .zip(&data)
                    .map(|(&old, &data)| operation.apply(scalar, old, data))
                    .chain([first])
                    .collect();
                found.sort_unstable();
                left.sort_unstable();
                assert!(found == left, "{what}: no order of the invocations gives their results");
            }
        }
        if !matches!(operation, Operation::Exchange | Operation::CompSwap | Operation::Store) {
            assert_eq!(last, data.iter().fold(first, |old, &data| operation.apply(scalar, old, data)), "{what}");
        }
    }
    assert!(texels.iter().all(|&texel| texel == first), "another texel changed in a {what}");
}
