//! The operations that only widened code has, and those that OpenCL's library is slow at on its vectors.
//!
//! That code is for CPUs, whose compilers are all Clang, so it may use Clang's builtins. PoCL's library works on 256
//! bits at most, so each helper has a form for AVX-512 beside its portable one.

use texelc_ir::{Math, Scalar, Type, Value};

use crate::function::Body;
use crate::prelude::numeric;
use crate::syntax::{Expression, list};

/// The widest vector of a shader.
const MAX_PORTABLE_SIZE: u32 = 4;
/// The operand of an AVX-512 builtin that asks for the usual rounding.
const USUAL_ROUNDING: u32 = 4;

pub fn is_wide(ty: Type) -> bool {
    ty.is_vector() && ty.shape().rows > MAX_PORTABLE_SIZE
}

/// A helper's body: `fast` where the CPU has AVX-512, with `@` standing for x86's `builtin`, and `portable` elsewhere.
pub fn with_avx512(builtin: &str, fast: &str, portable: &str) -> String {
    let builtin = format!("__builtin_ia32_{builtin}");
    let fast = fast.replace('@', &builtin);
    format!("#if defined(__AVX512VL__) && __has_builtin({builtin})\n{fast}\n#else\n{portable}\n#endif")
}

impl Body<'_, '_> {
    /// Math in widened code that has a better form than an operator or a call of the library.
    pub fn wide_math(&mut self, op: Math, precise: bool, operands: &[Value]) -> Option<Expression> {
        let ty = self.module[operands[0]].ty;
        // PoCL rounds a scalar by a dozen instructions and two branches.
        let rounds = matches!(op, Math::Floor | Math::Ceil | Math::Trunc | Math::Round | Math::RoundEven);
        if !(is_wide(ty) || rounds && self.printer.kernel.is_widened()) {
            return None;
        }
        let (name, scalar) = (numeric(ty), ty.shape().scalar);
        let fills_register = ty == Type::vector(Scalar::F32, 16);
        let (word, body) = match op {
            Math::Any | Math::All => {
                let function = self.reduction(op, ty);
                return Some(Expression::call(&function, &self.take_all(operands)));
            }
            // Like `fmin` and `fmax` they ignore a NaN. Against a constant each is one instruction.
            Math::Min if scalar.is_float() => ("min", "return y != y ? x : x < y ? x : y;".to_owned()),
            Math::Max if scalar.is_float() => ("max", "return y != y ? x : x > y ? x : y;".to_owned()),
            Math::Min => ("min", "return x < y ? x : y;".to_owned()),
            Math::Max => ("max", "return x > y ? x : y;".to_owned()),
            Math::Abs if scalar.is_float() => ("fabs", elementwise("abs", "fabs")),
            Math::Floor => ("floor", elementwise("floor", "floor")),
            Math::Ceil => ("ceil", elementwise("ceil", "ceil")),
            Math::Trunc => ("trunc", elementwise("trunc", "trunc")),
            Math::Round | Math::RoundEven => ("rint", elementwise("roundeven", "rint")),
            Math::Sqrt if fills_register => {
                ("sqrt", with_avx512("sqrtps512", &format!("return @(x, {USUAL_ROUNDING});"), "return sqrt(x);"))
            }
            Math::InverseSqrt if fills_register => {
                let fast = format!("return 1 / as_{name}(@(x, {USUAL_ROUNDING}));");
                ("rsqrt", with_avx512("sqrtps512", &fast, "return rsqrt(x);"))
            }
            Math::Fma if precise && fills_register => {
                let fast = format!("return @(x, y, z, -1, {USUAL_ROUNDING});");
                ("fma", with_avx512("vfmaddps512_mask", &fast, "return fma(x, y, z);"))
            }
            Math::Div | Math::Mod
                if matches!(scalar, Scalar::I32 | Scalar::U32) && !self.module.is_constant(operands[1]) =>
            {
                divide_as_doubles(op, ty)
            }
            Math::MulHigh if scalar.bits() == 32 => ("mul_hi", multiply_wide(ty)),
            _ => return None,
        };
        let params = list(["x", "y", "z"][..operands.len()].iter().map(|param| format!("{name} {param}")));
        let function = self.helper(&format!("{word}_{name}"), &name, &params, &body);
        Some(Expression::call(&function, &self.take_all(operands)))
    }

    /// The name of a function with this body, which is defined at its first use.
    pub fn helper(&mut self, wish: &str, result: &str, params: &str, body: &str) -> String {
        let indent = |line: &str| if line.starts_with('#') { format!("{line}\n") } else { format!("    {line}\n") };
        self.printer.prelude.function(wish, |_, name| {
            format!("static {result} {name}({params}) {{\n{}}}\n", body.lines().map(indent).collect::<String>())
        })
    }

    /// The function that gives a bit for each true lane.
    pub fn ballot(&mut self, lanes: u32) -> String {
        let with_avx = match lanes {
            8 => "__builtin_ia32_movmskps256(as_float8(x))",
            _ => "__builtin_ia32_movmskps256(as_float8(x.lo)) | __builtin_ia32_movmskps256(as_float8(x.hi)) << 8",
        };
        let portable = format!(
            "#ifdef __AVX__\nreturn {with_avx};\n#else\nuint bits = 0;\n\
             for (int i = 0; i < {lanes}; i++) bits |= x[i] & (1 << i);\nreturn bits;\n#endif"
        );
        let body = with_avx512(&format!("cvtd2mask{}", 32 * lanes), "return @(x);", &portable);
        self.helper(&format!("ballot_of_{lanes}"), "uint", &format!("int{lanes} x"), &body)
    }

    /// The function for `Any` or `All`.
    pub fn reduction(&mut self, op: Math, ty: Type) -> String {
        let lanes = ty.shape().rows;
        let (word, test) =
            if op == Math::Any { ("any", "!= 0".to_owned()) } else { ("all", format!("== {:#x}", (1 << lanes) - 1)) };
        let body =
            format!("#ifdef __AVX__\nreturn {}(x) {test};\n#else\nreturn {word}(x);\n#endif", self.ballot(lanes));
        self.helper(&format!("{word}_of_{lanes}"), "bool", &format!("int{lanes} x"), &body)
    }

    /// For each lane, the component that the low bits of its index name.
    pub fn shuffle_lanes(&mut self, operands: &[Value]) -> Expression {
        let ty = self.module[operands[0]].ty;
        let (name, lanes) = (numeric(ty), ty.shape().rows);
        let mut body = "return __builtin_shufflevector(x, index);".to_owned();
        // With AVX2 that is two registers, which LLVM would shuffle one lane at a time.
        if lanes == 16 && ty.shape().scalar.bits() == 32 {
            let of_half = |half| {
                let among =
                    |own| format!("as_int8(__builtin_ia32_permvarsi256(as_int8(x.{own}), as_int8(index.{half})))");
                format!("int8 {half} = (index.{half} & 8) != 0 ? {} : {};", among("hi"), among("lo"))
            };
            body = format!(
                "#if defined(__AVX2__) && !defined(__AVX512VL__)\n{}\n{}\nreturn as_{name}((int16)(lo, hi));\n#else\n{body}\n#endif",
                of_half("lo"),
                of_half("hi"),
            );
        }
        let function = self.helper(&format!("lanes_of_{name}"), &name, &format!("{name} x, uint{lanes} index"), &body);
        Expression::call(&function, &self.take_all(operands))
    }

    /// Components of two vectors, by constant positions.
    pub fn permute(&mut self, operands: &[Value]) -> Expression {
        let module = self.module;
        let position = |&pick: &Value| Expression::atom(module.integer(pick).unwrap_or(0).to_string());
        let mut arguments = self.take_all(&operands[..2]);
        arguments.extend(module.operands(operands[2]).iter().map(position));
        Expression::call("__builtin_shufflevector", &arguments)
    }
}

fn elementwise(builtin: &str, library: &str) -> String {
    let builtin = format!("__builtin_elementwise_{builtin}");
    // Oclgrind compiles to SPIR, and cannot run these.
    format!(
        "#if __has_builtin({builtin}) && !defined(__SPIR__)\nreturn {builtin}(x);\n#else\nreturn {library}(x);\n#endif"
    )
}

/// PoCL's `mul_hi` adds up four products of 16 bits.
fn multiply_wide(ty: Type) -> String {
    let wide = numeric(ty.with_scalar(if ty.shape().scalar.is_signed() { Scalar::I64 } else { Scalar::U64 }));
    format!(
        "{wide} product = __builtin_convertvector(x, {wide}) * __builtin_convertvector(y, {wide});\n\
         return __builtin_convertvector(product >> 32, {});",
        numeric(ty)
    )
}

/// CPUs divide integers only lane by lane. No quotient of two 32-bit integers rounds to a whole double unless it is whole.
fn divide_as_doubles(op: Math, ty: Type) -> (&'static str, String) {
    let (name, doubles) = (numeric(ty), numeric(ty.with_scalar(Scalar::F64)));
    let (word, operator, result) =
        if op == Math::Div { ("divide", '/', "quotient") } else { ("remainder", '%', "x - quotient * y") };
    let body = format!(
        "#ifdef cl_khr_fp64\n\
         {doubles} exact = __builtin_convertvector(x, {doubles}) / __builtin_convertvector(y, {doubles});\n\
         {name} quotient = __builtin_convertvector(exact, {name});\n\
         return {result};\n#else\nreturn x {operator} y;\n#endif"
    );
    (word, body)
}
