//! Macro expansion, by the rules of C: arguments first, then `#` and `##`, then the result is read again.

use std::ops::Range;

use smallvec::SmallVec;
use texelc_source::limits::{EXPANDED_TOKENS, MACRO_NESTING, TOKEN_BYTES};
use texelc_source::{Code, Diagnostic, Span};

use super::define::{Binding, MacroId, Piece};
use super::directive::Outcome;
use super::{Preprocessor, Token};
use crate::lexer::{self, Kind};
use crate::literal;

/// Ranges of the scratch stack.
type Arguments = SmallVec<[Range<usize>; 8]>;

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            if token.kind != Kind::Word || self.macros.bindings[token.symbol] == Binding::Plain {
                return token;
            }
            if let Some(token) = self.expand(token) {
                return token;
            }
        }
    }

    #[inline]
    pub(super) fn next_unexpanded(&mut self) -> Token {
        if self.pending.is_empty() { self.next_from_files() } else { self.next_pending() }
    }

    fn next_pending(&mut self) -> Token {
        while let Some(mut token) = self.pending.pop() {
            match token.kind {
                Kind::EndOfMacro => self.finish_expansion(token),
                Kind::End => {
                    // It stays, so that nothing reads past the run that it closes.
                    self.pending.push(token);
                    return token;
                }
                kind => {
                    token.inert |=
                        kind == Kind::Word && matches!(self.macros.bindings[token.symbol], Binding::Expanding(_));
                    return token;
                }
            }
        }
        self.next_from_files()
    }

    fn finish_expansion(&mut self, end: Token) {
        if let Binding::Expanding(id) = self.macros.bindings[end.symbol] {
            self.macros.bindings[end.symbol] = Binding::Macro(id);
        }
    }

    /// Gives the token that stands for `name`, or queues the tokens of the macro that it names.
    #[inline(never)]
    fn expand(&mut self, name: Token) -> Option<Token> {
        let id = match self.binding(name.symbol) {
            Binding::Macro(id) if !name.inert => id,
            Binding::Predefined if let Some(number) = self.predefined(name.symbol, name.span) => {
                return Some(self.make_token(Kind::Number, &number.to_string(), name));
            }
            _ => return Some(name),
        };
        if self.macros.definitions[id].parameter_count.is_some() && !self.take_left_paren() {
            return Some(name);
        }
        let base = self.scratch.len();
        if let Some((arguments, span)) = self.arguments(name, id) {
            let start = self.scratch.len();
            self.substitute(id, &arguments, span);
            if let Some(first) = self.scratch.get_mut(start) {
                first.spaced = name.spaced;
            }
            // A directive among the arguments may have removed the macro.
            if self.macros.bindings[name.symbol] == Binding::Macro(id) {
                self.macros.bindings[name.symbol] = Binding::Expanding(id);
            }
            self.queue(start..self.scratch.len(), Token { kind: Kind::EndOfMacro, ..name });
        }
        self.scratch.truncate(base);
        None
    }

    fn take_left_paren(&mut self) -> bool {
        let next = self.next_unexpanded();
        if !matches!(next.kind, Kind::LeftParen | Kind::End) {
            self.pending.push(next);
        }
        next.kind == Kind::LeftParen
    }

    /// Reads the arguments of a use, if the macro takes any, and gives them with the span of the whole use.
    fn arguments(&mut self, name: Token, id: MacroId) -> Option<(Arguments, Span)> {
        let mut arguments = Arguments::new();
        let Some(expected) = self.macros.definitions[id].parameter_count else { return Some((arguments, name.span)) };
        let (mut start, mut depth) = (self.scratch.len(), 0_usize);
        let span = loop {
            let token = self.next_unexpanded();
            match token.kind {
                Kind::End => {
                    let message = format!("this use of the macro {} has no `)`", self.describe(name));
                    self.stop(Diagnostic::error(Code::Macro, name.span, message));
                    return None;
                }
                Kind::RightParen if depth == 0 => break name.span.to(token.span),
                Kind::Comma if depth == 0 => {
                    arguments.push(std::mem::replace(&mut start, self.scratch.len())..self.scratch.len());
                    continue;
                }
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                _ => {}
            }
            self.scratch.push(token);
        };
        if expected > 0 || start < self.scratch.len() || !arguments.is_empty() {
            arguments.push(start..self.scratch.len());
        }
        if arguments.len() != expected {
            let (name, plural, given) = (self.describe(name), if expected == 1 { "" } else { "s" }, arguments.len());
            let message = format!("the macro {name} takes {expected} argument{plural}, but is given {given}");
            self.stop(
                Diagnostic::error(Code::Macro, span, message)
                    .with_label(self.macros.definitions[id].span, "defined here"),
            );
            return None;
        }
        Some((arguments, span))
    }

    /// Pushes the macro's body on the scratch stack, with arguments in place of parameters.
    fn substitute(&mut self, id: MacroId, arguments: &Arguments, span: Span) {
        let mut body = self.macros.definitions[id].body.clone();
        // Where the operands that `##` has joined so far start.
        let mut run_start = None;
        while !body.is_empty() && !self.stopped {
            let pasted = self.macros.pieces[body.start].token.kind == Kind::Paste;
            body.start += usize::from(pasted);
            if pasted && (run_start.is_none() || body.is_empty()) {
                let error = Diagnostic::error(Code::Macro, span, "`##` needs a token on both sides");
                return self.stop(error.with_label(self.macros.definitions[id].span, "in this macro"));
            }
            let start = self.scratch.len();
            self.push_operand(&mut body, arguments, pasted, span);
            self.spend(1 + self.scratch.len() - start, span);
            match run_start {
                Some(run_start) if pasted && run_start < start && start < self.scratch.len() => self.paste(start, span),
                Some(_) if pasted => {}
                _ => run_start = Some(start),
            }
        }
    }

    /// Takes one token, parameter or `#parameter` off `body`, and pushes what it stands for.
    fn push_operand(&mut self, body: &mut Range<usize>, arguments: &Arguments, pasted: bool, span: Span) {
        let Piece { token, parameter } = self.macros.pieces[body.start];
        let token = Token { span, ..token };
        body.start += 1;
        let next = self.macros.pieces[body.clone()].first().copied();
        if let (Kind::Hash, Some(Piece { parameter: Some(index), .. })) = (token.kind, next) {
            body.start += 1;
            let argument = &self.scratch[arguments[usize::from(index)].clone()];
            // That many tokens are too long already.
            let text = literal::quote(&self.spell_all(&argument[..argument.len().min(TOKEN_BYTES)]));
            let string = self.make_bounded_token(Kind::String, &text, token);
            return self.scratch.push(string);
        }
        let Some(index) = parameter else { return self.scratch.push(token) };
        let (argument, start) = (arguments[usize::from(index)].clone(), self.scratch.len());
        if pasted || next.is_some_and(|next| next.token.kind == Kind::Paste) {
            self.scratch.extend_from_within(argument);
        } else {
            self.nested(span, |this| this.push_expanded(argument, span));
        }
        if let Some(first) = self.scratch.get_mut(start) {
            first.spaced = token.spaced;
        }
    }

    fn push_expanded(&mut self, tokens: Range<usize>, span: Span) {
        self.queue(tokens, Token::without_text(Kind::End, span));
        loop {
            match self.next_expanded() {
                Token { kind: Kind::End, .. } => break,
                token => self.scratch.push(token),
            }
        }
        self.pending.pop();
    }

    /// Joins the token at `right` on the scratch stack to the one before it.
    fn paste(&mut self, right: usize, span: Span) {
        let (right, left) = (self.scratch.remove(right), right - 1);
        let mut text = String::new();
        self.spell(self.scratch[left], &mut text);
        self.spell(right, &mut text);
        let (kind, range) = lexer::scan(&text, 0);
        if range.end < text.len() || matches!(kind, Kind::Blank | Kind::UnclosedComment) {
            let message = format!("`##` gives `{text}`, which is not one token");
            return self.stop(Diagnostic::error(Code::Macro, span, message));
        }
        self.scratch[left] = self.make_bounded_token(kind, &text, Token { span, ..self.scratch[left] });
    }

    fn make_bounded_token(&mut self, kind: Kind, text: &str, like: Token) -> Token {
        if text.len() > TOKEN_BYTES {
            self.exceed(like.span, format!("this makes a token of more than {TOKEN_BYTES} bytes"));
        }
        self.spend(text.len() / size_of::<Token>(), like.span);
        self.make_token(kind, text, like)
    }

    /// Makes these tokens of the scratch stack the next to be read, and then `end`.
    fn queue(&mut self, tokens: Range<usize>, end: Token) {
        if self.spend(tokens.len(), end.span) {
            self.pending.push(end);
            self.pending.extend(self.scratch[tokens].iter().rev());
        }
    }

    /// Counts work against the limit, and says whether to go on.
    fn spend(&mut self, tokens: usize, span: Span) -> bool {
        self.expanded_tokens += tokens;
        if self.expanded_tokens > EXPANDED_TOKENS && !self.stopped {
            self.exceed(span, format!("expanding macros takes more than {EXPANDED_TOKENS} tokens"));
        }
        !self.stopped
    }

    /// Runs one level of a recursion, unless that is one too many.
    pub(super) fn nested<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting == MACRO_NESTING {
            self.exceed(span, format!("this is nested more than {MACRO_NESTING} deep"));
            return None;
        }
        self.nesting += 1;
        let result = run(self);
        self.nesting -= 1;
        Some(result)
    }

    /// Lets `read` take the rest of a directive's line with macros expanded. It is given the first token.
    pub(super) fn with_expanded_line<T>(&mut self, read: impl FnOnce(&mut Self, Token) -> Outcome<T>) -> Outcome<T> {
        let base = self.scratch.len();
        let end = loop {
            match self.next_in_line() {
                end @ Token { kind: Kind::End, .. } => break end,
                token => self.scratch.push(token),
            }
        };
        self.queue(base..self.scratch.len(), end);
        self.scratch.truncate(base);
        let first = self.next_expanded();
        let outcome = read(self, first);
        while self.next_unexpanded().kind != Kind::End {}
        self.pending.pop();
        outcome
    }
}
