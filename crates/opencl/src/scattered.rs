//! The loads and stores of widened code that have a guard for each lane.

use texelc_ir::{Math, Memory, Scalar, Type, Value};

use crate::function::Body;
use crate::interface::aliasing_type;
use crate::lanes::with_avx512;
use crate::memory::volatility;
use crate::prelude::numeric;
use crate::syntax::{Expression, list, swizzle};

/// The memory of an access, as a helper takes it.
struct Target {
    /// The address space and other qualifiers, each followed by a space.
    qualifiers: String,
    /// A builtin is not volatile.
    is_volatile: bool,
}

impl Body<'_, '_> {
    /// A load with an index and a guard for each lane.
    pub fn gather(&mut self, ty: Type, operands: &[Value], access: Memory) -> Expression {
        let target = self.target(operands[0], access);
        let function = self.gather_helper(&target, ty);
        self.call_on(&function, &target, ty, operands)
    }

    /// A store with a guard for each lane, and an index for each or for the first of neighbours.
    pub fn store_lanes(&mut self, operands: &[Value], access: Memory) -> Expression {
        let (target, ty) = (self.target(operands[0], access), self.module[operands[3]].ty);
        let function = match self.module[operands[1]].ty.is_vector() {
            true => self.scatter_helper(&target, ty),
            false => self.masked_store_helper(&target, ty),
        };
        self.call_on(&function, &target, ty, operands)
    }

    fn target(&self, memory: Value, access: Memory) -> Target {
        let global = self.module.root_global(memory).expect("a memory is a global");
        let qualifiers = format!("{}{}", self.printer.interface.variables[&global].space, volatility(access));
        Target { qualifiers, is_volatile: access.is_live() }
    }

    /// The type of a pointer to the scalars of `ty`.
    fn pointer(&mut self, target: &Target, ty: Type) -> String {
        let scalar = aliasing_type(&mut self.printer.prelude, Type::scalar(ty.shape().scalar), None);
        format!("{}{scalar}*", target.qualifiers)
    }

    fn call_on(&mut self, function: &str, target: &Target, ty: Type, operands: &[Value]) -> Expression {
        let mut arguments = self.take_all(operands);
        arguments[0] = arguments[0].cast(&self.pointer(target, ty));
        Expression::call(function, &arguments)
    }

    /// Defines a function whose first parameter is `memory`.
    fn access_helper(
        &mut self,
        verb: &str,
        target: &Target,
        ty: Type,
        [result, params]: [&str; 2],
        body: &str,
    ) -> String {
        let wish = format!("{verb}_{}{}", target.qualifiers.replace(' ', "_"), numeric(ty));
        let params = format!("{} memory, {params}", self.pointer(target, ty));
        self.helper(&wish, result, &params, body)
    }

    fn gather_helper(&mut self, target: &Target, ty: Type) -> String {
        let (name, scalar, lanes) = (numeric(ty), ty.shape().scalar, ty.shape().rows);
        let (any, ballot) = (self.reduction(Math::Any, ty), self.ballot(lanes));
        let mask = numeric(ty.with_scalar(scalar.signed()));
        let loads = list((0..lanes).map(|lane| format!("memory[index{}]", swizzle(&[lane as u8], lanes))));
        // If any lane is in range then so is index 0, which idle lanes read.
        let mut body = format!(
            "if (!{any}(guard)) return 0;\nindex &= as_uint{lanes}(guard);\n{name} values = ({name})({loads});\n\
             return __builtin_convertvector(guard, {mask}) ? values : ({name})(0);"
        );
        let gather = |zeros: &str, index: &str, guard: &str, bytes: u32| {
            format!("@(({zeros})(0), (const void*)(size_t)memory, {index}, {guard}, {bytes})")
        };
        let (all, of_words) = (format!("{ballot}(guard)"), if lanes == 8 { "gather3siv8si" } else { "gathersiv16si" });
        let (builtin, fast) = match (scalar.bytes(), lanes) {
            (8, 16) => {
                let low = gather("long8", "as_int8(index.lo)", "bits", 8);
                let high = gather("long8", "as_int8(index.hi)", "bits >> 8", 8);
                (
                    "gathersiv8di",
                    format!(
                        "uint bits = {all};\nlong8 low = as_long8({low});\nlong8 high = as_long8({high});\nreturn as_{name}((long16)(low, high));"
                    ),
                )
            }
            (8, _) => ("gathersiv8di", format!("return as_{name}({});", gather("long8", "as_int8(index)", &all, 8))),
            (4, _) => {
                let words = gather(&mask, &format!("as_{mask}(index)"), &all, 4);
                (of_words, format!("return as_{name}({words});"))
            }
            // The aligned word around a narrow value lies on the same page.
            (bytes, _) => {
                let (words, per_word) = (format!("int{lanes}"), 4 / bytes);
                let around = gather(&words, &format!("as_{words}(index / {per_word})"), &all, 4);
                let shift = format!("as_{words}(index % {per_word} * {})", 8 * bytes);
                (
                    of_words,
                    format!(
                        "{words} words = as_{words}({around});\nreturn __builtin_convertvector(words >> {shift}, {name});"
                    ),
                )
            }
        };
        if !target.is_volatile {
            body = with_avx512(builtin, &fast, &body);
        }
        self.access_helper("gather", target, ty, [&name, &format!("uint{lanes} index, int{lanes} guard")], &body)
    }

    fn scatter_helper(&mut self, target: &Target, ty: Type) -> String {
        let lanes = ty.shape().rows;
        let mut body = self.store_one_by_one(ty, "((uint*)&index)[i]");
        if ty.shape().scalar.bytes() == 4 && !target.is_volatile {
            let (builtin, ballot) = (if lanes == 8 { "scattersiv8si" } else { "scattersiv16si" }, self.ballot(lanes));
            let fast =
                format!("@((void*)(size_t)memory, {ballot}(guard), as_int{lanes}(index), as_int{lanes}(values), 4);");
            body = with_avx512(builtin, &fast, &body);
        }
        let params = format!("uint{lanes} index, int{lanes} guard, {} values", numeric(ty));
        self.access_helper("scatter", target, ty, ["void", &params], &body)
    }

    /// The index is signed, since idle lanes may lie before the memory.
    fn masked_store_helper(&mut self, target: &Target, ty: Type) -> String {
        let (scalar, lanes) = (ty.shape().scalar, ty.shape().rows);
        let (all, whole) =
            (self.reduction(Math::All, ty), aliasing_type(&mut self.printer.prelude, ty, Some(scalar.bytes())));
        let mut body = format!(
            "if ({all}(guard)) {{\n    *({}{whole}*)(memory + index) = values;\n    return;\n}}\n{}",
            target.qualifiers,
            self.store_one_by_one(ty, "index + i"),
        );
        let bits = scalar.bits() * lanes;
        if (128..=512).contains(&bits) && !target.is_volatile {
            let (mode, element) = match scalar.bytes() {
                1 => ("qi", Scalar::I8),
                2 => ("hi", Scalar::I16),
                4 => ("si", Scalar::I32),
                _ => ("di", Scalar::I64),
            };
            let (values, ballot) = (numeric(ty.with_scalar(element)), self.ballot(lanes));
            // With no lane the address may be unmapped, which takes hundreds of cycles to ignore.
            let fast = format!(
                "uint bits = {ballot}(guard);\nif (bits) @((void*)(size_t)(memory + index), as_{values}(values), bits);"
            );
            body = with_avx512(&format!("storedqu{mode}{bits}_mask"), &fast, &body);
        }
        let params = format!("int index, int{lanes} guard, {} values", numeric(ty));
        self.access_helper("store", target, ty, ["void", &params], &body)
    }

    /// A loop over the guarded lanes `i`, in their order.
    fn store_one_by_one(&mut self, ty: Type, index: &str) -> String {
        let (ballot, scalar) = (self.ballot(ty.shape().rows), numeric(Type::scalar(ty.shape().scalar)));
        format!(
            "for (uint left = {ballot}(guard); left != 0; left &= left - 1) {{\n    int i = popcount(~left & (left - 1));\n    \
             memory[{index}] = (({scalar}*)&values)[i];\n}}"
        )
    }
}
