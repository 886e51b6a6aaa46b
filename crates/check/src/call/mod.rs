//! Calls of the shader's functions and of builtins.

mod atomic;
mod builtin;
mod image;
mod overload;
mod texture;

use smallvec::SmallVec;
use texelc_grammar::Symbol;
use texelc_grammar::ast::{ExprId, List, Name};
use texelc_ir::{Function, Op, Space, Span, Type, Value, Values};
use texelc_source::limits::PARAMETERS;
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::{Builtin, Operation, Overload, Passing};

pub use image::FormatUses;
use overload::Callee;

use crate::checker::{Checked, Checker, Reported};
use crate::expression::{Access, Operand, Place};
use crate::scope::Entity;

/// An argument that has been evaluated but not read: the overload decides whether it is read at all.
struct Argument {
    operand: Operand,
    /// Without an image's format, which takes no part in matching.
    ty: Type,
    span: Span,
    /// Where in the block its evaluation ended. It is read there, before later arguments can change it.
    position: usize,
}

type Arguments = SmallVec<[Argument; 4]>;

impl Argument {
    fn place(&self) -> Option<&Place> {
        if let Operand::Place(place) = &self.operand { Some(place) } else { None }
    }
}

impl Checker<'_> {
    pub fn call(&mut self, symbol: Symbol, arguments: List<ExprId>, span: Span) -> Checked<Operand> {
        let name = Name { symbol, span };
        if let Some(ty) = self.constructed_type(name)? {
            return self.construct(ty, arguments, span);
        }
        let builtins = self.builtin_overloads(name)?;
        if let [print] = builtins
            && print.operation() == Operation::Print
            && self.scopes.lookup(symbol).is_none()
        {
            self.require_all(print.requirements, span, self.text(symbol))?;
            return self.print(arguments, span).map(Operand::Value);
        }
        if arguments.len() > PARAMETERS {
            return Err(self.error(Code::Limit, span, format!("a call has at most {PARAMETERS} arguments")));
        }
        let mut evaluated = Arguments::new();
        for &argument in &self.ast[arguments] {
            let operand = self.expression(argument)?;
            let ty = self.with_format(self.operand_type(&operand), None);
            evaluated.push(Argument { operand, ty, span: self.ast[argument].span, position: self.position() });
        }
        let value = match self.resolve(name, builtins, &evaluated)? {
            Callee::Shader(function) => self.call_function(function, &mut evaluated, span),
            Callee::Builtin(overload) => self.call_builtin(overload, &mut evaluated, span),
        };
        value.map(Operand::Value)
    }

    /// Checks that `name` means functions, and gives the built-in ones among them.
    fn builtin_overloads(&mut self, name: Name) -> Checked<&'static [Overload]> {
        let (declared, text) = (self.scopes.lookup(name.symbol), self.text(name.symbol));
        match (declared.map(|it| (it.entity, it.name.span)), self.builtin(name.symbol)) {
            (None | Some((Entity::Function, _)), Some(&Builtin::Function(overloads))) => Ok(overloads),
            (Some((Entity::Function, _)), _) => Ok(&[]),
            (Some((Entity::Broken, _)), _) => Err(Reported),
            (Some((_, declared)), _) => {
                let diagnostic = Diagnostic::error(Code::UnknownName, name.span, format!("`{text}` is not a function"));
                Err(self.report(diagnostic.with_label(declared, "it is declared as a variable here")))
            }
            (None, _) => Err(self.unknown_name(name, format!("there is no function called `{text}`"))),
        }
    }

    /// Reads `arguments[index]` at the point where it was evaluated, and converts it to `ty`.
    fn read_argument(&mut self, arguments: &mut [Argument], index: usize, ty: Type, access: Access) -> Checked<Value> {
        let Argument { ref operand, span, position, .. } = arguments[index];
        let end = self.position();
        let value = match operand {
            Operand::Value(value) => *value,
            Operand::Place(place) => self.load(place, access, span)?,
        };
        let added = self.position() - end;
        if added > 0 && position < end {
            self.module[self.block].body[position..].rotate_right(added);
        }
        arguments[index + 1..].iter_mut().for_each(|later| later.position += added);
        self.coerce(value, ty, span)
    }

    /// Stores a result to an `out` argument.
    fn write_argument(&mut self, argument: &Argument, value: Value) -> Checked<()> {
        let place = self.check_assignable(&argument.operand, argument.span)?;
        let value = self.coerce(value, place.ty, argument.span)?;
        self.store(place, value, argument.span);
        Ok(())
    }

    fn call_function(&mut self, function: Function, arguments: &mut [Argument], span: Span) -> Checked<Value> {
        let mut operands = Values::new();
        let mut copied_out = SmallVec::<[(usize, Value); 4]>::new();
        for index in 0..arguments.len() {
            let parameter = self.signatures[function].parameters[index];
            operands.push(match parameter.passing {
                Passing::In | Passing::Constant => self.read_argument(arguments, index, parameter.ty, Access::Read)?,
                Passing::Reference => self.pass_opaque(&arguments[index], function, index)?,
                Passing::Out | Passing::InOut => match self.lendable(function, arguments, index)? {
                    Some(variable) => variable,
                    None => {
                        let temporary = self.at(span).local(parameter.ty);
                        if parameter.passing == Passing::InOut {
                            let value = self.read_argument(arguments, index, parameter.ty, Access::Read)?;
                            self.at(span).store(temporary, value);
                        }
                        copied_out.push((index, temporary));
                        temporary
                    }
                },
            });
        }
        self.signatures[self.body.function].calls.push((function, span));
        let result_type = self.module[function].result;
        let result = self.at(span).push(Op::Call(function), result_type, &operands);
        for (index, temporary) in copied_out {
            let value = self.at(span).load(temporary);
            self.write_argument(&arguments[index], value)?;
        }
        Ok(result)
    }

    /// The local variable that an `out` argument names, if the callee can work on it with no one able to tell.
    fn lendable(&mut self, function: Function, arguments: &[Argument], index: usize) -> Checked<Option<Value>> {
        let place = self.check_assignable(&arguments[index].operand, arguments[index].span)?;
        let parameters = &self.signatures[function].parameters;
        let is_whole_local = place.space == Space::Function && place.indices.is_empty() && place.swizzle.is_empty();
        let uses_of_it = arguments.iter().zip(parameters).filter(|(argument, parameter)| {
            parameter.passing != Passing::In && argument.place().is_some_and(|it| it.root == place.root)
        });
        let is_settled = || {
            let later =
                &self.module[self.block].body[arguments[index].position..arguments[arguments.len() - 1].position];
            later.iter().all(|&instruction| !self.module[instruction].op.has_effects())
        };
        let can_lend = is_whole_local && place.ty == parameters[index].ty && uses_of_it.count() == 1 && is_settled();
        Ok(can_lend.then_some(place.root))
    }
}
