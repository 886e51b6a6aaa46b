//! Turns a call of a builtin into the instructions that its entry in the stdlib names.

use texelc_grammar::ast::{ExprId, ExprKind, List};
use texelc_ir::{
    Atomic, AtomicOp, Builder, GroupOp, Math, Memory, Op, Scalar, Scope, Semantics, Space, Span, Subgroup, Type, Value,
    Values,
};
use texelc_source::Code;
use texelc_stdlib::{Operation, Overload, Parameter, Passing};

use super::Argument;
use crate::checker::{Checked, Checker};
use crate::expression::{Access, Place, componentwise};

impl Checker<'_> {
    pub(super) fn call_builtin(
        &mut self,
        overload: &Overload,
        arguments: &mut [Argument],
        span: Span,
    ) -> Checked<Value> {
        let mut inputs = Values::new();
        for (index, parameter) in overload.parameters().enumerate().filter(|(_, it)| it.passing != Passing::Out) {
            inputs.push(self.builtin_input(parameter, arguments, index)?);
        }
        let ty = overload.result().intern(&mut self.module.types);
        let op = match overload.operation() {
            Operation::Math(op) => Op::math(op),
            Operation::Splat(op) => {
                for input in &mut inputs {
                    if self.ty(*input).is_scalar() {
                        *input = self.at(span).splat(*input, ty.shape().rows);
                    }
                }
                Op::math(op)
            }
            Operation::At32Bits(op) => return Ok(at_32_bits(&mut self.at(span), op, &inputs, ty)),
            Operation::Columns(op) => return Ok(componentwise(&mut self.at(span), op, &inputs)),
            Operation::Pair(first, second) => return self.pair([first, second], &inputs, arguments, ty, span),
            Operation::Choose => {
                inputs.reverse();
                Op::math(Math::Select)
            }
            Operation::Bitcast => Op::Bitcast,
            Operation::ImageSize => Op::ImageSize,
            Operation::ImageSamples => Op::ImageSamples,
            Operation::ImageLevels => Op::ImageLevels,
            Operation::ImageLoad => Op::ImageLoad(self.image_load(&arguments[0], span)),
            Operation::ImageStore => Op::ImageStore(memory_of(&arguments[0])),
            Operation::SubpassLoad => {
                inputs.insert(1, self.module.zero(Type::vector(Scalar::I32, 2)));
                Op::ImageLoad(Memory::PLAIN)
            }
            Operation::ImageAtomic(op) => Op::ImageAtomic(self.image_atomic(op, arguments, &mut inputs, span)?),
            Operation::Atomic(op) => Op::Atomic(self.memory_atomic(op, arguments, &mut inputs)?),
            Operation::Texture(action) => Op::Texture(self.texture(action, overload, &mut inputs, span)?),
            Operation::IncrementCounter => return Ok(self.step_counter(AtomicOp::Add, inputs[0], span)),
            Operation::DecrementCounter => {
                let before = self.step_counter(AtomicOp::Subtract, inputs[0], span);
                return Ok(self.at(span).math_with(Math::Sub, before, 1));
            }
            Operation::ControlBarrier(scope, storage) => barrier(Some(scope), scope, storage),
            Operation::MemoryBarrier(scope, storage) => barrier(None, scope, storage),
            Operation::ScopedBarrier => self.scoped_barrier(&std::mem::take(&mut inputs), span)?,
            Operation::Subgroup(op) => self.subgroup(op, &inputs, span)?,
            Operation::Derivative(op) => Op::Derivative(op),
            Operation::Interpolate(op) => return self.interpolate(Op::Interpolate(op), &arguments[0], &inputs, span),
            Operation::Instruction(op) => op,
            Operation::Print => unreachable!("printing takes no overload"),
        };
        Ok(self.at(span).emit(op, ty, &inputs))
    }

    fn builtin_input(&mut self, parameter: &Parameter, arguments: &mut [Argument], index: usize) -> Checked<Value> {
        let span = arguments[index].span;
        if parameter.passing == Passing::Reference {
            let Some(place) = arguments[index].place() else {
                return Err(self.error(Code::NotAssignable, span, "this argument must be a variable, not a value"));
            };
            self.check_builtin_access(place, parameter, span)?;
            return Ok(self.pointer(place, span));
        }
        let ty = parameter.ty.intern(&mut self.module.types);
        let value = self.read_argument(arguments, index, ty, Access::LenientRead)?;
        if parameter.passing != Passing::Constant {
            return Ok(value);
        }
        self.as_constant(value)
            .ok_or_else(|| self.error(Code::NotConstant, span, "this argument must be a constant expression"))
    }

    fn pair(
        &mut self,
        ops: [Math; 2],
        inputs: &[Value],
        arguments: &[Argument],
        ty: Type,
        span: Span,
    ) -> Checked<Value> {
        let [first, second] = ops.map(|op| self.at(span).math(op, inputs));
        let outputs = &arguments[inputs.len()..];
        if ty == Type::VOID {
            self.write_argument(&outputs[0], first)?;
        }
        let last = &outputs[outputs.len() - 1];
        // `frexp` may give its exponents at 16 bits.
        let scalar = last.ty.shape().scalar;
        let second = if scalar == Scalar::I16 { self.at(span).convert(second, scalar) } else { second };
        self.write_argument(last, second)?;
        Ok(if ty == Type::VOID { self.module.add_value(Op::Param, ty, &[], span) } else { first })
    }

    fn step_counter(&mut self, op: AtomicOp, counter: Value, span: Span) -> Value {
        let one = self.module.constant(Type::U32, 1);
        self.at(span).push(Op::Atomic(Atomic::relaxed(op)), Type::U32, &[counter, one])
    }

    fn subgroup(&mut self, op: Subgroup, inputs: &[Value], span: Span) -> Checked<Op> {
        if let Subgroup::Arithmetic(GroupOp::Clustered, _) = op {
            let is_valid = self.module.integer(inputs[1]).is_none_or(|size| size.count_ones() == 1);
            self.ensure(is_valid, Code::OutOfRange, span, "the size of a cluster must be a power of two")?;
        }
        Ok(Op::Subgroup(op))
    }

    fn interpolate(&mut self, op: Op, input: &Argument, inputs: &[Value], span: Span) -> Checked<Value> {
        let Some(place) = input.place().filter(|place| place.space == Space::Input) else {
            return Err(self.error(Code::Operands, input.span, "only an input of the shader can be interpolated"));
        };
        if self.environment.version.es && self.selects_field(place) {
            let message = "GLSL ES cannot interpolate a component, or a member of a struct";
            return Err(self.error(Code::Operands, input.span, message));
        }
        let whole = self.module.pointer_type(inputs[0]).pointee;
        let value = self.at(span).push(op, whole, inputs);
        Ok(if place.swizzle.is_empty() { value } else { self.at(span).swizzle(value, &place.swizzle) })
    }

    /// Whether `place` lies inside a vector, or inside a struct that is no block.
    fn selects_field(&self, place: &Place) -> bool {
        let types = &self.module.types;
        let mut ty = self.module.pointer_type(place.root).pointee;
        !place.swizzle.is_empty()
            || place.indices.iter().any(|&index| {
                let outer = ty;
                ty = types.part(outer, self.module.integer(index).unwrap_or(0) as u32);
                outer.is_vector() || types.as_struct(outer).is_some_and(|data| data.block.is_none())
            })
    }

    /// `debugPrintfEXT(format, values...)`
    pub(super) fn print(&mut self, arguments: List<ExprId>, span: Span) -> Checked<Value> {
        let arguments = &self.ast[arguments];
        let Some(ExprKind::String(format)) = arguments.first().map(|&first| self.ast[first].kind) else {
            return Err(self.error(Code::NoOverload, span, "the first argument of `debugPrintfEXT` must be a string"));
        };
        let mut values = Values::new();
        for &argument in &arguments[1..] {
            let value = self.value(argument)?;
            let is_printable = self.ty(value) != Type::VOID;
            self.ensure(is_printable, Code::TypeMismatch, self.ast[argument].span, "`void` cannot be printed")?;
            values.push(value);
        }
        let text = self.module.texts.push(self.text(format).to_owned());
        Ok(self.at(span).effect(Op::Print(text), &values))
    }
}

pub(super) fn memory_of(argument: &Argument) -> Memory {
    argument.place().map_or(Memory::PLAIN, |place| place.qualifiers.memory)
}

fn at_32_bits(builder: &mut Builder, op: Math, inputs: &[Value], ty: Type) -> Value {
    let narrow = builder.ty(inputs[0]).shape().scalar;
    let keeps_sign = narrow.is_signed() && matches!(op, Math::FindMsb | Math::BitfieldExtract);
    let steps = if keeps_sign { [narrow, Scalar::I32] } else { [narrow.unsigned(), Scalar::U32] };
    let mut widen = |input: Value| match builder.ty(input).shape().scalar == narrow {
        true => steps.into_iter().fold(input, |value, scalar| builder.convert(value, scalar)),
        false => input,
    };
    let inputs: Values = inputs.iter().map(|&input| widen(input)).collect();
    let mut result = builder.math(op, &inputs);
    if op == Math::BitReverse {
        result = builder.math_with(Math::ShiftRight, result, 32 - narrow.bits());
    }
    builder.convert(result, ty.shape().scalar)
}

fn barrier(execution: Option<Scope>, memory: Scope, storage: texelc_ir::Storage) -> Op {
    Op::Barrier { execution, memory, semantics: Semantics::acquire_release(storage) }
}
