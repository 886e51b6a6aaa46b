//! The operations that only widened code has, and those that OpenCL's library is slow at on its vectors.
//!
//! That code is for CPUs, whose compilers are all Clang, so it may use Clang's builtins.

use texelc_ir::{Math, Memory, Scalar, Type, Value};

use crate::function::Body;
use crate::interface::aliasing_type;
use crate::memory::volatility;
use crate::prelude::numeric;
use crate::syntax::{Expression, list, swizzle};

/// The widest vector of a shader.
const MAX_PORTABLE_SIZE: u32 = 4;

pub fn is_wide(ty: Type) -> bool {
    ty.is_vector() && ty.shape().rows > MAX_PORTABLE_SIZE
}

impl Body<'_, '_> {
    /// Math on wide vectors that has a better form than a call of the library.
    pub fn wide_math(&mut self, op: Math, operands: &[Value]) -> Option<Expression> {
        let ty = Some(self.module[operands[0]].ty).filter(|&ty| is_wide(ty))?;
        let (name, scalar) = (numeric(ty), ty.shape().scalar);
        let function = match op {
            Math::Any | Math::All => self.reduction(op, ty),
            Math::Min | Math::Max => {
                let (word, beats) = if op == Math::Min { ("min", "<") } else { ("max", ">") };
                // Like `fmin` and `fmax` it ignores a NaN. Against a constant it is one instruction.
                let rest = if scalar.is_float() { "y != y ? x : x @ y ? x : y" } else { "x @ y ? x : y" };
                self.helper(
                    &format!("{word}_{name}"),
                    &name,
                    &format!("{name} x, {name} y"),
                    &format!("return {};", rest.replace('@', beats)),
                )
            }
            Math::Abs if scalar.is_float() => self.elementwise("abs", "fabs", ty),
            Math::Floor => self.elementwise("floor", "floor", ty),
            Math::Ceil => self.elementwise("ceil", "ceil", ty),
            Math::Trunc => self.elementwise("trunc", "trunc", ty),
            Math::Round | Math::RoundEven => self.elementwise("roundeven", "rint", ty),
            _ => return None,
        };
        Some(Expression::call(&function, &self.take_all(operands)))
    }

    fn helper(&mut self, wish: &str, result: &str, params: &str, body: &str) -> String {
        self.printer.prelude.function(wish, |_, name| format!("static {result} {name}({params}) {{\n    {body}\n}}\n"))
    }

    fn elementwise(&mut self, builtin: &str, library: &str, ty: Type) -> String {
        let (name, builtin) = (numeric(ty), format!("__builtin_elementwise_{builtin}"));
        let body = format!(
            "#if __has_builtin({builtin})\n    return {builtin}(x);\n    #else\n    return {library}(x);\n    #endif"
        );
        self.helper(&format!("{library}_{name}"), &name, &format!("{name} x"), &body)
    }

    fn reduction(&mut self, op: Math, ty: Type) -> String {
        let (word, joins, test) = if op == Math::Any { ("any", "|", "!= 0") } else { ("all", "&", "== 0xff") };
        let eight = if ty.shape().rows == 8 { "x".to_owned() } else { format!("x.lo {joins} x.hi") };
        let body = format!(
            "#ifdef __AVX__\n    return __builtin_ia32_movmskps256(as_float8({eight})) {test};\n    #else\n    return {word}(x);\n    #endif"
        );
        self.helper(&format!("{word}_of_{}", ty.shape().rows), "bool", &format!("{} x", numeric(ty)), &body)
    }

    /// The type of a pointer to the scalars of `ty` in `memory`, and a name for that kind of access.
    fn scalar_pointer(&mut self, memory: Value, ty: Type, access: Memory) -> (String, String) {
        let global = self.module.root_global(memory).expect("a memory is a global");
        let qualifiers = format!("{}{}", self.printer.interface.variables[&global].space, volatility(access));
        let scalar = aliasing_type(&mut self.printer.prelude, Type::scalar(ty.shape().scalar), None);
        (format!("{qualifiers}{scalar}*"), qualifiers.replace(' ', "_") + &numeric(ty))
    }

    fn call_on(&mut self, function: &str, pointer: &str, operands: &[Value]) -> Expression {
        let mut arguments = self.take_all(operands);
        arguments[0] = arguments[0].cast(pointer);
        Expression::call(function, &arguments)
    }

    /// A load with an index and a guard for each lane. If any lane is in range then so is index 0, which idle lanes read.
    pub fn gather(&mut self, ty: Type, operands: &[Value], access: Memory) -> Expression {
        let ((pointer, kind), lanes) = (self.scalar_pointer(operands[0], ty, access), ty.shape().rows);
        let (name, any) = (numeric(ty), self.reduction(Math::Any, ty.with_scalar(Scalar::Bool)));
        let mask = numeric(ty.with_scalar(ty.shape().scalar.signed()));
        let loads = list((0..lanes).map(|lane| format!("memory[index{}]", swizzle(&[lane as u8], lanes))));
        let body = format!(
            "if (!{any}(guard)) return 0;\n    index &= as_uint{lanes}(guard);\n    {name} values = ({name})({loads});\n    \
             return __builtin_convertvector(guard, {mask}) ? values : ({name})(0);"
        );
        let params = format!("{pointer} memory, uint{lanes} index, int{lanes} guard");
        let function =
            self.helper(&format!("gather_{kind}"), &format!("__attribute__((noinline)) {name}"), &params, &body);
        self.call_on(&function, &pointer, operands)
    }

    /// A store with an index and a guard for each lane.
    pub fn scatter(&mut self, operands: &[Value], access: Memory) -> Expression {
        let ty = self.module[operands[3]].ty;
        let ((pointer, kind), lanes) = (self.scalar_pointer(operands[0], ty, access), ty.shape().rows);
        let scalar = numeric(Type::scalar(ty.shape().scalar));
        let body = format!(
            "for (int i = 0; i < {lanes}; i++)\n        if (((int*)&guard)[i]) memory[((uint*)&index)[i]] = (({scalar}*)&values)[i];"
        );
        let params = format!("{pointer} memory, uint{lanes} index, int{lanes} guard, {} values", numeric(ty));
        let function = self.helper(&format!("scatter_{kind}"), "__attribute__((noinline)) void", &params, &body);
        self.call_on(&function, &pointer, operands)
    }
}
