//! The table of macros, `#define` and `#undef`.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use texelc_source::limits::MACRO_PARAMETERS;
use texelc_source::{Code, Diagnostic, Span};

use super::directive::{Outcome, fault};
use super::{Preprocessor, Token, predefined};
use crate::lexer::Kind;
use crate::{Options, Source, Symbol};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MacroId(u32);
entity_impl!(MacroId);

/// A definition. It outlives its `#undef`, which may come in the middle of a use.
pub(super) struct Macro {
    pub(super) span: Span,
    /// `None` for a macro that takes no parentheses.
    pub(super) parameter_count: Option<usize>,
    /// A range of [`Macros::pieces`].
    pub(super) body: Range<usize>,
}

/// One token of a macro's body.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) token: Token,
    /// The parameter that the token names, if any.
    pub(super) parameter: Option<u8>,
}

/// What a word means to the preprocessor.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Binding {
    /// Nobody has asked yet whether it is predefined.
    #[default]
    Unknown,
    Plain,
    /// It has the form of a predefined macro's name. The version and the options decide whether it is one.
    Predefined,
    Macro(MacroId),
    /// A macro whose tokens are being read, and which must not expand within them.
    Expanding(MacroId),
}

pub(super) struct Macros {
    pub(super) bindings: SecondaryMap<Symbol, Binding>,
    pub(super) definitions: PrimaryMap<MacroId, Macro>,
    pub(super) pieces: Vec<Piece>,
}

impl Macros {
    pub(super) fn with_capacity(words: usize) -> Macros {
        Macros { bindings: SecondaryMap::with_capacity(words), definitions: PrimaryMap::new(), pieces: Vec::new() }
    }

    fn are_same(&self, first: &Macro, second: &Macro) -> bool {
        let meaning = |piece: &Piece| (piece.token.kind, piece.parameter.ok_or(piece.token.symbol));
        let body = |definition: &Macro| self.pieces[definition.body.clone()].iter().map(meaning);
        first.parameter_count == second.parameter_count && body(first).eq(body(second))
    }
}

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn binding(&mut self, name: Symbol) -> Binding {
        let binding = &mut self.macros.bindings[name];
        if *binding == Binding::Unknown {
            *binding = if predefined::may_be(self.symbols.text(name)) { Binding::Predefined } else { Binding::Plain };
        }
        *binding
    }

    pub(super) fn is_defined(&mut self, name: Symbol) -> bool {
        match self.binding(name) {
            Binding::Unknown | Binding::Plain => false,
            Binding::Predefined => self.predefined(name, Span::NONE).is_some(),
            Binding::Macro(_) | Binding::Expanding(_) => true,
        }
    }

    /// Defines a macro of the options. Each is a file of its own, so that its text cannot reach into another's.
    pub(super) fn predefine(&mut self, name: &str, replacement: &str) {
        let text = format!("{name} {replacement}").replace(['\n', '\r'], " ");
        self.input = self.open(Source::new(Options::DEFINES_FILE, text), Span::NONE);
        self.input.mid_line = true;
        let outcome = self.expect_in_line(Kind::Word, "a macro's name").and_then(|name| {
            self.macros.bindings[name.symbol] = Binding::Unknown;
            self.define_named(name)
        });
        self.finish_directive(outcome);
    }

    pub(super) fn define(&mut self) -> Outcome {
        let name = self.expect_in_line(Kind::Word, "a macro's name")?;
        self.define_named(name)
    }

    fn define_named(&mut self, name: Token) -> Outcome {
        self.check_not_reserved(name)?;
        let mut token = self.next_in_line();
        let mut parameters = None;
        if token.kind == Kind::LeftParen && !token.spaced {
            parameters = Some(self.parameters()?);
            token = self.next_in_line();
        }
        let start = self.macros.pieces.len();
        while token.kind != Kind::End {
            let parameter = parameters.iter().flatten().position(|&parameter| parameter == token.symbol);
            self.macros.pieces.push(Piece { token, parameter: parameter.map(|index| index as u8) });
            token = self.next_in_line();
        }
        if let Some(last) = self.macros.pieces[start..].last().map(|piece| piece.token)
            && self.text(last) == "\\"
        {
            let message = "a space or a comment follows this backslash, so the macro ends here";
            self.report(Diagnostic::warning(Code::Macro, last.span, message));
        }
        let parameter_count = parameters.map(|parameters| parameters.len());
        let definition = Macro { span: name.span, parameter_count, body: start..self.macros.pieces.len() };

        if let Binding::Macro(earlier) = self.binding(name.symbol) {
            let earlier = &self.macros.definitions[earlier];
            if !self.macros.are_same(earlier, &definition) {
                let message = format!("the macro {} is defined again, differently", self.describe(name));
                let error = Diagnostic::error(Code::Macro, name.span, message);
                return Err(error.with_label(earlier.span, "first defined here").with_help("`#undef` it first").into());
            }
        }
        self.macros.bindings[name.symbol] = Binding::Macro(self.macros.definitions.push(definition));
        Ok(())
    }

    fn parameters(&mut self) -> Outcome<SmallVec<[Symbol; 8]>> {
        let mut parameters = SmallVec::new();
        loop {
            let name = self.next_in_line();
            if name.kind == Kind::RightParen && parameters.is_empty() {
                return Ok(parameters);
            }
            self.expect(name, Kind::Word, "a parameter's name")?;
            if parameters.contains(&name.symbol) {
                return fault(Code::Macro, name.span, format!("two parameters are named {}", self.describe(name)));
            }
            if parameters.len() == MACRO_PARAMETERS {
                return fault(Code::Limit, name.span, format!("a macro has at most {MACRO_PARAMETERS} parameters"));
            }
            parameters.push(name.symbol);
            let after = self.next_in_line();
            if after.kind == Kind::RightParen {
                return Ok(parameters);
            }
            self.expect(after, Kind::Comma, "`,` or `)`")?;
        }
    }

    pub(super) fn undefine(&mut self) -> Outcome {
        let name = self.sole_macro_name()?;
        self.check_not_reserved(name)?;
        self.macros.bindings[name.symbol] = Binding::Plain;
        Ok(())
    }

    /// Reads a directive's operand that is one name.
    pub(super) fn sole_macro_name(&mut self) -> Outcome<Token> {
        let name = self.expect_in_line(Kind::Word, "a macro's name")?;
        self.expect_line_end().map(|()| name)
    }

    fn check_not_reserved(&self, name: Token) -> Outcome {
        let text = self.text(name);
        if text.starts_with("GL_") || matches!(text, "defined" | "__LINE__" | "__FILE__" | "__VERSION__") {
            return fault(Code::Macro, name.span, format!("the name `{text}` is reserved for the preprocessor"));
        }
        Ok(())
    }
}
