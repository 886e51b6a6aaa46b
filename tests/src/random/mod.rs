//! Seeded random compute shaders whose results are fully defined, so every device must give the same bytes.
//!
//! Floats only ever hold small whole numbers, which no order of operations rounds. Indices, divisors and shift counts
//! are forced into range, loops are bounded, and side effects stand alone in statements.

mod expression;
mod statement;
mod types;

use std::ops::Range;

use fastrand::Rng;
use types::{Kind, Type};

pub const GROUPS: [u32; 3] = [3, 2, 1];

/// It reads `inputs` at binding 0 and writes `outputs` at binding 1, which must start as zeros.
pub struct Program {
    pub source: String,
    pub input: Vec<u8>,
    pub output_bytes: usize,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_writable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Type,
    /// Each with its direction: `in`, `out` or `inout`.
    parameters: Vec<(&'static str, Type)>,
}

struct Generator {
    rng: Rng,
    text: String,
    structs: Vec<Vec<Type>>,
    functions: Vec<Function>,
    variables: Vec<Variable>,
    names: usize,
}

const INPUT_RECORDS: u32 = 5;
const PRELUDE: &str = "
#define WRAP(T, I) T wrap(T x) { return T(I(x) & 255) - 128.0; }
WRAP(float, int) WRAP(vec2, ivec2) WRAP(vec3, ivec3) WRAP(vec4, ivec4)
const uint SIZE = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
shared uint mailbox[SIZE];
uint exchange(uint value, uint distance) {
    mailbox[gl_LocalInvocationIndex] = value;
    barrier();
    value = mailbox[(gl_LocalInvocationIndex + distance % SIZE) % SIZE];
    barrier();
    return value;
}";

/// The usual few, unless `TEXELC_TEST_SEEDS=0..2000` asks for others.
pub fn seeds() -> Range<u64> {
    let range = std::env::var("TEXELC_TEST_SEEDS").unwrap_or("0..6".into());
    let (start, end) = range.split_once("..").expect("a range such as 0..2000");
    start.parse().unwrap()..end.parse().unwrap()
}

pub fn program(seed: u64) -> Program {
    let (text, structs, functions, variables) = Default::default();
    Generator { rng: Rng::with_seed(seed), text, structs, functions, variables, names: 0 }.program()
}

impl Generator {
    fn program(mut self) -> Program {
        let [x, y, z] = self.pick(&[[1, 1, 1], [5, 3, 1], [8, 2, 2], [16, 2, 1], [32, 1, 1], [3, 4, 2], [19, 1, 1]]);
        self.line(format!(
            "#version 460\nlayout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;{PRELUDE}"
        ));
        self.struct_type();
        let (input, output) = (self.struct_type(), self.struct_type());
        let (input_layout, output_layout) = (self.layout(), self.layout());
        self.line(format!("layout(binding = 0, {input_layout}) readonly buffer In {{ {input} inputs[]; }};"));
        self.line(format!("layout(binding = 1, {output_layout}) buffer Out {{ uvec4 totals; {output} outputs[]; }};"));
        self.line("uint id, digest;".to_owned());
        self.add_variable("id", Type::scalar(Kind::Uint), false);
        self.add_variable("gl_LocalInvocationID", Type::Vector(Kind::Uint, 3), false);
        self.add_variable("gl_WorkGroupID", Type::Vector(Kind::Uint, 3), false);
        self.add_variable(&format!("inputs[id % {INPUT_RECORDS}u]"), input.clone(), false);
        self.add_variable("inputs[gl_WorkGroupID.x]", input.clone(), false);
        for _ in 0..self.rng.u32(0..3) {
            self.global();
        }
        for _ in 0..self.rng.u32(1..4) {
            self.function();
        }
        self.main(&output);

        // Every word is a small whole float, so the input is valid whatever the layout puts where.
        let words = INPUT_RECORDS as usize * self.size_bound(&input) / 4;
        Program {
            input: (0..words).flat_map(|_| (self.rng.i32(-100..100) as f32).to_le_bytes()).collect(),
            output_bytes: 16 + (x * y * z * GROUPS.iter().product::<u32>()) as usize * self.size_bound(&output),
            source: self.text,
        }
    }

    fn layout(&mut self) -> String {
        format!("{}, {}", self.pick(&["std140", "std430"]), self.pick(&["row_major", "column_major"]))
    }

    fn global(&mut self) {
        let (name, ty, is_writable) = (self.name("g"), self.any_type(), self.rng.bool());
        let value = self.literal(&ty);
        self.line(format!("{}{ty} {name} = {value};", if is_writable { "" } else { "const " }));
        self.add_variable(&name, ty, is_writable);
    }

    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn add_variable(&mut self, name: &str, ty: Type, is_writable: bool) {
        self.variables.push(Variable { name: name.to_owned(), ty, is_writable });
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}
