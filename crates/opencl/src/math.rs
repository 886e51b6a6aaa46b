//! Primitive math and conversions.

use texelc_ir::{Math, Number, Op, Scalar, Type, Value};

use crate::function::Body;
use crate::lanes::{is_wide, with_avx512};
use crate::prelude::numeric;
use crate::syntax::Expression;

/// C's conversion of a scalar or vector to `to`.
fn cast(value: &Expression, to: Type) -> Expression {
    match to.shape().rows {
        1 => value.cast(&numeric(to)),
        _ if !is_wide(to) => Expression::call(&format!("convert_{}", numeric(to)), [value]),
        // PoCL's library splits a wide conversion into narrow ones.
        _ => Expression::call("__builtin_convertvector", [value, &Expression::atom(numeric(to))]),
    }
}

/// Converts between integer types. A vector of `bool` counts as one.
fn resize(value: &Expression, from: Type, to: Type) -> Expression {
    if numeric(from) == numeric(to) {
        value.clone()
    } else if from.shape().scalar.bits() != to.shape().scalar.bits() {
        cast(value, to)
    } else if to.is_vector() {
        value.reinterpreted(from, to, |value| Expression::call(&format!("as_{}", numeric(to)), [value]))
    } else {
        value.reinterpreted(from, to, |value| cast(value, to))
    }
}

/// The type that comparing two values of `ty` gives in OpenCL C, and that chooses between two.
fn mask_type(ty: Type) -> Type {
    if ty.is_scalar() { Type::BOOL } else { ty.with_scalar(ty.shape().scalar.signed()) }
}

fn operator(op: Math, ty: Type) -> Option<&'static str> {
    Some(match op {
        Math::And if ty == Type::BOOL => "&&",
        Math::Or if ty == Type::BOOL => "||",
        Math::Xor if ty == Type::BOOL => "!=",
        Math::Add => "+",
        Math::Sub => "-",
        Math::Mul => "*",
        Math::Div => "/",
        Math::Mod => "%",
        Math::And => "&",
        Math::Or => "|",
        Math::Xor => "^",
        Math::ShiftLeft => "<<",
        Math::ShiftRight => ">>",
        Math::Equal => "==",
        Math::NotEqual => "!=",
        Math::Less => "<",
        Math::LessEqual => "<=",
        Math::Greater => ">",
        Math::GreaterEqual => ">=",
        _ => return None,
    })
}

fn builtin(op: Math, scalar: Scalar) -> String {
    let name = match op {
        Math::Abs if scalar.is_float() => "fabs",
        Math::Min if scalar.is_float() => "fmin",
        Math::Max if scalar.is_float() => "fmax",
        Math::Round | Math::RoundEven => "rint",
        Math::InverseSqrt => "rsqrt",
        Math::MulHigh => "mul_hi",
        Math::BitCount => "popcount",
        // The others have one name in the IR and in C.
        _ => return format!("{op:?}").to_lowercase(),
    };
    name.to_owned()
}

/// Undoes C's promotion of a narrow scalar to `int`.
fn narrowed(value: Expression, ty: Type) -> Expression {
    if ty.is_scalar() && ty.shape().scalar.bits() < 32 { value.cast(&numeric(ty)) } else { value }
}

impl Body<'_, '_> {
    pub fn math(&mut self, op: Math, precise: bool, ty: Type, operands: &[Value]) -> Expression {
        let (first, last) = (self.module[operands[0]].ty, self.module[operands[operands.len() - 1]].ty);
        let scalar = first.shape().scalar;
        if scalar.is_integer() && matches!(op, Math::Neg | Math::Add | Math::Sub | Math::Mul) {
            return self.wrapping(op, ty, operands);
        }
        if let Some(call) = self.wide_math(op, precise, operands) {
            return call;
        }
        let values = self.take_all(operands);
        let x = &values[0];
        match (op, operator(op, first)) {
            (Math::Add | Math::Sub | Math::Mul, Some(operator)) if precise => {
                self.uncontracted(op, operator, ty, &values)
            }
            (Math::ShiftLeft | Math::ShiftRight, Some(operator)) => {
                let mut count = if ty.is_scalar() { values[1].clone() } else { resize(&values[1], last, ty) };
                if ty.is_scalar() && scalar.bits() < 32 {
                    count = count.binary("&", &Expression::atom((scalar.bits() - 1).to_string()));
                }
                narrowed(x.binary(operator, &count), ty)
            }
            (_, Some(operator)) if ty.shape().scalar == Scalar::Bool => {
                resize(&x.binary(operator, &values[1]), mask_type(first), ty)
            }
            (_, Some(operator)) => narrowed(x.binary(operator, &values[1]), ty),
            (Math::Neg, _) => x.prefix("-"),
            (Math::Not, _) => narrowed(x.prefix(if ty == Type::BOOL { "!" } else { "~" }), ty),
            (Math::Select, _) => narrowed(resize(x, first, mask_type(ty)).choose(&values[1], &values[2]), ty),
            (Math::Fma, _) if !precise => x.binary("*", &values[1]).binary("+", &values[2]),
            (Math::IsNan, _) if is_wide(ty) && x.is_simple() => resize(&x.binary("!=", x), mask_type(first), ty),
            (Math::IsNan | Math::IsInf, _) => {
                resize(&Expression::call(&builtin(op, scalar), [x]), mask_type(first), ty)
            }
            (Math::Any | Math::All, _) if first.is_scalar() => x.clone(),
            (Math::Abs, _) if scalar.is_integer() => self.magnitude(x, ty),
            (Math::BitCount, _) => resize(&Expression::call("popcount", [x]), first, ty),
            (Math::FindMsb, _) => {
                let top = Expression::vector(&numeric(ty), [&Expression::atom((scalar.bits() - 1).to_string())]);
                narrowed(top.binary("-", &resize(&Expression::call("clz", [x]), first, ty)), ty)
            }
            (Math::Ldexp, _) => {
                Expression::call("ldexp", [x, &resize(&values[1], last, last.with_scalar(Scalar::I32))])
            }
            (Math::Significand | Math::Exponent, _) => self.frexp(op, x, first, ty),
            // A whole power of a negative number is left to the library, which gets it right.
            (Math::Exp | Math::Exp2 | Math::Log | Math::Log2 | Math::Pow, _)
                if scalar == Scalar::F32 && !(op == Math::Pow && self.may_be_whole(operands[1])) =>
            {
                Expression::call(&self.quick(op), &values)
            }
            _ => Expression::call(&builtin(op, scalar), &values),
        }
    }

    /// Whether a constant has a whole number among its components.
    fn may_be_whole(&self, value: Value) -> bool {
        match self.module[value].op {
            Op::Composite => self.module.operands(value).iter().any(|&part| self.may_be_whole(part)),
            _ => matches!(self.module.number(value), Some(Number::Float(number)) if number.fract() == 0.0),
        }
    }

    /// NVIDIA's native functions are the instructions that its Vulkan uses. Other drivers promise nothing of theirs.
    fn quick(&mut self, op: Math) -> String {
        let exact = builtin(op, Scalar::F32);
        let native = if op == Math::Pow { "powr" } else { &exact };
        self.printer.prelude.function(&format!("{exact}_of"), |_, name| {
            format!("#ifdef __NV_CL_C_VERSION\n#define {name} native_{native}\n#else\n#define {name} {exact}\n#endif\n")
        })
    }

    /// Computes in an unsigned type that C does not promote, because signed overflow is undefined there.
    fn wrapping(&mut self, op: Math, ty: Type, operands: &[Value]) -> Expression {
        let scalar = ty.shape().scalar;
        let unsigned = if ty.is_scalar() && scalar.bits() < 32 { Type::U32 } else { ty.with_scalar(scalar.unsigned()) };
        let operand = |&operand: &Value| {
            let is_small =
                operands.iter().any(|&other| !self.module.is_constant(other)) && self.module.number(operand).is_some();
            // A literal next to an unsigned operand converts by itself.
            if is_small { self.take(operand) } else { resize(&self.take(operand), ty, unsigned) }
        };
        let values: Vec<Expression> = operands.iter().map(operand).collect();
        let result =
            operator(op, ty).map_or_else(|| values[0].prefix("-"), |operator| values[0].binary(operator, &values[1]));
        resize(&result, unsigned, ty)
    }

    /// `abs` may assume that it never sees the least integer.
    fn magnitude(&mut self, x: &Expression, ty: Type) -> Expression {
        if !ty.shape().scalar.is_signed() {
            return x.clone();
        }
        let (name, unsigned) = (numeric(ty), ty.with_scalar(ty.shape().scalar.unsigned()));
        let function = self.printer.prelude.function(&format!("abs_{name}"), |_, function| {
            let negated = resize(&resize(&Expression::atom("x"), ty, unsigned).prefix("-"), unsigned, ty);
            format!("static {name} {function}({name} x) {{ return max(x, {negated}); }}\n")
        });
        Expression::call(&function, [x])
    }

    fn uncontracted(&mut self, op: Math, operator: &str, ty: Type, values: &[Expression]) -> Expression {
        let name = numeric(ty);
        let wish = format!("precise_{op:?}_{name}").to_lowercase();
        let function = self.printer.prelude.function(&wish, |_, function| {
            let body = format!("#pragma OPENCL FP_CONTRACT OFF\n    return x {operator} y;");
            format!("static {name} {function}({name} x, {name} y) {{\n    {body}\n}}\n")
        });
        Expression::call(&function, values)
    }

    fn frexp(&mut self, op: Math, x: &Expression, float: Type, ty: Type) -> Expression {
        let [exponent, float, result] = [float.with_scalar(Scalar::I32), float, ty].map(numeric);
        let function = self.printer.prelude.function(&format!("{op:?}_of_{float}").to_lowercase(), |_, function| {
            let body = if op == Math::Exponent { "frexp(x, &e); return e;" } else { "return frexp(x, &e);" };
            format!("static {result} {function}({float} x) {{ {exponent} e; {body} }}\n")
        });
        Expression::call(&function, [x])
    }

    pub fn convert(&mut self, value: &Expression, from: Type, to: Type) -> Expression {
        match (from.shape().scalar, to.shape().scalar) {
            (Scalar::F16, _) | (_, Scalar::F16) => self.convert_half(value, from, to),
            (_, Scalar::Bool) => {
                let zero = Expression::vector(&numeric(from), [&Expression::atom("0")]);
                resize(&value.binary("!=", &zero), mask_type(from), to)
            }
            (Scalar::Bool, _) if from.is_vector() => cast(&value.prefix("-"), to),
            (from_scalar, to_scalar) if from_scalar.is_integer() && to_scalar.is_integer() => resize(value, from, to),
            _ => cast(value, to),
        }
    }

    /// Without `cl_khr_fp16` a half converts only on its way from or to memory.
    fn convert_half(&mut self, value: &Expression, from: Type, to: Type) -> Expression {
        let (from_name, to_name) = (numeric(from), numeric(to));
        let size = if from.is_scalar() { String::new() } else { from.shape().rows.to_string() };
        let (wish, mut body) = if from.shape().scalar == Scalar::F16 {
            (format!("{to_name}_of_half"), format!("return vload_half{size}(0, (const half*)&x);"))
        } else {
            let store = format!("vstore_half{size}_rte(x, 0, (half*)&bits);");
            (format!("half_of_{from_name}"), format!("{to_name} bits;\n{store}\nreturn bits;"))
        };
        let floats = Type::vector(Scalar::F32, 16);
        if to == floats {
            // With the usual last operand, LLVM goes on to compare the halves themselves, one by one.
            body = with_avx512("vcvtph2ps512_mask", "return @(as_short16(x), (float16)(0), -1, 8);", &body);
        } else if from == floats {
            body = with_avx512("vcvtps2ph512_mask", "return as_ushort16(@(x, 0, (short16)(0), -1));", &body);
        }
        Expression::call(&self.helper(&wish, &to_name, &format!("{from_name} x"), &body), [value])
    }
}
