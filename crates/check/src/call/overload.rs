//! Chooses among the overloads of a function (GLSL 4.60 §6.1.1).

use smallvec::SmallVec;
use texelc_grammar::ast::Name;
use texelc_ir::{Function, Type};
use texelc_source::{Code, Diagnostic};
use texelc_stdlib::{BuiltinType, Overload, Passing};

use super::Argument;
use crate::checker::{Checked, Checker, Reported};
use crate::expression::Distance;

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Shader(Function),
    Builtin(&'static Overload),
}

type Distances = SmallVec<[Distance; 8]>;

/// How many overloads a message lists.
const LISTED: usize = 6;

impl Checker<'_> {
    pub(super) fn resolve(
        &mut self,
        name: Name,
        builtins: &'static [Overload],
        arguments: &[Argument],
    ) -> Checked<Callee> {
        if let Some(function) = self.function_with(name.symbol, arguments.iter().map(|argument| argument.ty)) {
            return Ok(Callee::Shader(function));
        }
        if let Some(exact) = builtins.iter().find(|overload| self.takes_exactly(overload, arguments)) {
            // A shader may define its own version of a builtin that it lacks.
            if self.scopes.latest_overload(name.symbol).is_none() || self.environment.has(exact.requirements) {
                return self.require_overload(exact, builtins, name);
            }
        }
        self.resolve_by_conversion(name, builtins, arguments)
    }

    /// Checks that the shader has `overload`, which is one of `all`.
    #[inline]
    fn require_overload(&mut self, overload: &'static Overload, all: &[Overload], name: Name) -> Checked<Callee> {
        if let Some(unmet) = self.environment.first_unmet(overload.requirements) {
            let has_others = all.iter().any(|other| self.environment.has(other.requirements));
            let which = if has_others { "this overload of " } else { "" };
            self.require(unmet, name.span, format_args!("{which}`{}`", self.text(name.symbol)))?;
        }
        Ok(Callee::Builtin(overload))
    }

    #[inline]
    fn takes_exactly(&self, overload: &Overload, arguments: &[Argument]) -> bool {
        let parameters = overload.parameters();
        parameters.len() == arguments.len()
            && parameters
                .zip(arguments)
                .all(|(parameter, argument)| parameter.ty.matches(argument.ty, &self.module.types))
    }

    fn resolve_by_conversion(
        &mut self,
        name: Name,
        builtins: &'static [Overload],
        arguments: &[Argument],
    ) -> Checked<Callee> {
        let mut viable = SmallVec::<[(Callee, Distances); 4]>::new();
        let mut unavailable = None;
        for callee in self.overloads(name.symbol).map(Callee::Shader).chain(builtins.iter().map(Callee::Builtin)) {
            match (callee, self.distances(callee, arguments)) {
                (_, None) => {}
                (Callee::Builtin(it), _) if !self.environment.has(it.requirements) => {
                    unavailable = unavailable.or(Some(it))
                }
                // One of the shader's functions hides a builtin with the same parameters.
                (Callee::Builtin(it), _) if self.is_hidden(name, it) => {}
                (_, Some(distances)) => viable.push((callee, distances)),
            }
        }
        let beats = |a: &Distances, b: &Distances| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let best = viable.iter().reduce(|best, next| if beats(&next.1, &best.1) { next } else { best });
        match (best, unavailable) {
            (Some(best), _) if viable.iter().all(|other| std::ptr::eq(best, other) || beats(&best.1, &other.1)) => {
                Ok(best.0)
            }
            (Some(_), _) => {
                let candidates: Vec<_> = viable.iter().map(|(callee, _)| *callee).collect();
                Err(self.unresolved(Code::AmbiguousCall, name, arguments, &candidates))
            }
            (None, Some(overload)) => self.require_overload(overload, builtins, name),
            (None, None) => {
                let candidates = self.near_misses(name, builtins, arguments);
                Err(self.unresolved(Code::NoOverload, name, arguments, &candidates))
            }
        }
    }

    fn is_hidden(&self, name: Name, overload: &Overload) -> bool {
        self.overloads(name.symbol).any(|function| {
            let (own, builtin) = (&self.signatures[function].parameters, overload.parameters());
            own.len() == builtin.len()
                && builtin.zip(own).all(|(builtin, own)| builtin.ty.matches(own.ty, &self.module.types))
        })
    }

    /// How far each argument is from its parameter, if all can get there.
    #[inline]
    fn distances(&self, callee: Callee, arguments: &[Argument]) -> Option<Distances> {
        let mut distances = Distances::new();
        match callee {
            Callee::Shader(function) => {
                let parameters =
                    Some(&self.signatures[function].parameters).filter(|it| it.len() == arguments.len())?;
                for (parameter, argument) in parameters.iter().zip(arguments) {
                    distances.push(self.passing_distance(argument.ty, parameter.ty, parameter.passing)?);
                }
            }
            Callee::Builtin(overload) => {
                let parameters = Some(overload.parameters()).filter(|it| it.len() == arguments.len())?;
                for (parameter, argument) in parameters.zip(arguments) {
                    distances.push(match parameter.ty {
                        BuiltinType::Plain(ty) => self.passing_distance(argument.ty, ty, parameter.passing)?,
                        ty => ty.matches(argument.ty, &self.module.types).then_some(Distance::Exact)?,
                    });
                }
            }
        }
        Some(distances)
    }

    #[inline]
    fn passing_distance(&self, argument: Type, parameter: Type, passing: Passing) -> Option<Distance> {
        match passing {
            Passing::In | Passing::Constant => self.distance(argument, parameter),
            Passing::Out => self.distance(parameter, argument),
            Passing::InOut | Passing::Reference => (argument == parameter).then_some(Distance::Exact),
        }
    }

    /// The shader's own overloads, and the builtins whose first parameter fits if there are any.
    fn near_misses(&self, name: Name, builtins: &'static [Overload], arguments: &[Argument]) -> Vec<Callee> {
        let available = builtins.iter().filter(|overload| self.environment.has(overload.requirements));
        let starts_right = |overload: &&Overload| {
            let first = overload.parameters().zip(arguments).next();
            first.is_some_and(|(parameter, argument)| parameter.ty.matches(argument.ty, &self.module.types))
        };
        let any_starts_right = available.clone().any(|overload| starts_right(&overload));
        let near = available.filter(|overload| !any_starts_right || starts_right(overload));
        self.overloads(name.symbol).map(Callee::Shader).chain(near.map(Callee::Builtin)).collect()
    }

    fn unresolved(&mut self, code: Code, name: Name, arguments: &[Argument], candidates: &[Callee]) -> Reported {
        let (text, types) = (self.text(name.symbol), &self.module.types);
        let signature = |parameters: Vec<String>| format!("{text}({})", parameters.join(", "));
        let call = signature(arguments.iter().map(|argument| types.display(argument.ty).to_string()).collect());
        let message = match code {
            Code::AmbiguousCall => format!("`{call}` fits more than one overload equally well"),
            _ => format!("no overload fits `{call}`"),
        };
        let mut lines = vec!["the candidates are:".to_owned()];
        lines.extend(candidates.iter().take(LISTED).map(|&candidate| {
            signature(match candidate {
                Callee::Builtin(overload) => overload.parameters().map(|parameter| parameter.ty.to_string()).collect(),
                Callee::Shader(function) => {
                    self.signatures[function].parameters.iter().map(|it| types.display(it.ty).to_string()).collect()
                }
            })
        }));
        lines.extend((candidates.len() > LISTED).then(|| format!("and {} more", candidates.len() - LISTED)));
        let diagnostic = Diagnostic::error(code, name.span, message);
        self.report(if candidates.is_empty() { diagnostic } else { diagnostic.with_help(lines.join("\n  ")) })
    }
}
