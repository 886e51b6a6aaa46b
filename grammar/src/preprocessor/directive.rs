//! Reading a directive's line, and the directives that only record something.

use texelc_source::{Code, Diagnostic, Span, Stage};

use super::{Preprocessor, Token};
use crate::lexer::{Kind, invalid_token};
use crate::literal::{self, Number};
use crate::{Extension, ExtensionSet, Version};

/// What a directive's handler returns. On a fault, the rest of the line is dropped.
pub(super) type Outcome<T = ()> = Result<T, Box<Diagnostic>>;

#[cold]
pub(super) fn fault<T>(code: Code, span: Span, message: impl Into<String>) -> Outcome<T> {
    Err(Box::new(Diagnostic::error(code, span, message)))
}

impl Preprocessor<'_> {
    /// Carries out the directive that the `#` at `hash` starts, and skips any lines that it turns off.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Span) {
        self.input.mid_line = true;
        let name = self.next_in_line();
        let span = hash.to(name.span);
        let word = name.text(&self.symbols);
        if word != "ifndef" {
            self.input.guard_search.meet_text();
        }
        let outcome = match word {
            "define" => self.define(),
            "undef" => self.undefine(),
            "if" => self.open_group(span, Self::condition),
            "ifdef" => self.open_group(span, Self::defined_condition),
            "ifndef" => self.open_group(span, Self::undefined_condition),
            "elif" => self.elif(span),
            "else" => self.otherwise(span),
            "endif" => self.close_group(span),
            "include" => self.include(span),
            "version" => self.version(span),
            "extension" => self.extension(),
            "pragma" => self.pragma(),
            "line" => self.line(),
            "error" => fault(Code::ErrorDirective, span, format!("#error {}", self.rest_of_line())),
            "warning" => Err(Diagnostic::warning(Code::ErrorDirective, span, self.rest_of_line()).into()),
            _ if name.kind == Kind::End => Ok(()),
            _ if name.kind == Kind::Invalid => Err(invalid_token(word, name.span).into()),
            _ => fault(Code::Directive, span, format!("{} is not a directive", self.describe(name))),
        };
        self.finish_directive(outcome);
        self.skip_inactive_lines();
    }

    pub(super) fn finish_directive(&mut self, outcome: Outcome) {
        if let Err(diagnostic) = outcome {
            self.report(*diagnostic);
            self.skip_line();
        }
    }

    /// The next token of the directive. At the line's end, [`Kind::End`] comes for ever.
    pub(super) fn next_in_line(&mut self) -> Token {
        let offset = self.input.offset();
        let token = self.lex();
        if !matches!(token.kind, Kind::Newline | Kind::End) {
            return token;
        }
        if token.kind == Kind::Newline {
            self.input.position = (token.span.start - self.input.start) as usize;
        }
        Token::without_text(Kind::End, Span::new(offset, offset))
    }

    pub(super) fn skip_line(&mut self) {
        while !matches!(self.scan().0, Kind::Newline | Kind::End) {}
        self.input.mid_line = false;
    }

    pub(super) fn line_tokens(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.next_in_line()).take_while(|token| token.kind != Kind::End).collect()
    }

    fn rest_of_line(&mut self) -> String {
        let tokens = self.line_tokens();
        self.spell_all(&tokens)
    }

    pub(super) fn expect_in_line(&mut self, kind: Kind, what: &str) -> Outcome<Token> {
        let token = self.next_in_line();
        self.expect(token, kind, what)
    }

    pub(super) fn expect(&self, token: Token, kind: Kind, what: &str) -> Outcome<Token> {
        if token.kind == kind { Ok(token) } else { self.unexpected(token, what) }
    }

    pub(super) fn unexpected<T>(&self, token: Token, what: &str) -> Outcome<T> {
        fault(Code::Directive, token.span, format!("expected {what}, found {}", self.describe(token)))
    }

    pub(super) fn expect_line_end(&mut self) -> Outcome {
        self.expect_in_line(Kind::End, "the end of the line").map(drop)
    }

    fn keep(&mut self, directive: impl FnOnce(&Self) -> String) {
        if let Some(mut kept) = self.kept_directives.take() {
            kept.push((self.input.offset(), directive(self)));
            self.kept_directives = Some(kept);
        }
    }

    fn version(&mut self, span: Span) -> Outcome {
        // Each round would only repeat the error below.
        if self.includers.iter().any(|includer| includer.name == self.input.name) {
            self.stop(Diagnostic::error(Code::Include, span, "this file includes itself"));
        }
        if self.started || self.version_span != Span::NONE {
            return fault(Code::VersionDirective, span, "`#version` must come first in the shader, and only once");
        }
        let number = self.expect_in_line(Kind::Number, "a version number")?;
        let profile = Some(self.next_in_line()).filter(|profile| profile.kind != Kind::End);
        self.expect_line_end()?;
        self.version_span = span.to(profile.unwrap_or(number).span);
        self.keep(|this| format!("#version {}", this.spell_all(&[&[number], profile.as_slice()].concat())));

        let profile = profile.map(|profile| profile.text(&self.symbols));
        self.compatibility_profile = profile == Some("compatibility");
        let written = self.text(number).parse().ok().and_then(|number| Version::new(number, profile));
        match (self.options.version, written) {
            (None, Some(version)) => self.version = version,
            (None, None) => {
                let message = "there is no such version of GLSL";
                let help = "current ones are `#version 450`, `#version 460`, `#version 310 es` and `#version 320 es`";
                self.stop(Diagnostic::error(Code::VersionDirective, self.version_span, message).with_help(help));
            }
            (Some(forced), _) if written != Some(forced) => {
                let message = format!("the options override this version with {forced}");
                self.report(Diagnostic::warning(Code::VersionDirective, self.version_span, message));
            }
            (Some(_), _) => {}
        }
        Ok(())
    }

    fn extension(&mut self) -> Outcome {
        const BEHAVIOURS: &str = "`require`, `enable`, `warn` or `disable`";
        let name = self.expect_in_line(Kind::Word, "the name of an extension")?;
        self.expect_in_line(Kind::Colon, "`: require` or `: enable`")?;
        let behaviour = self.expect_in_line(Kind::Word, BEHAVIOURS)?;
        self.expect_line_end()?;
        self.keep(|this| format!("#extension {} : {}", this.text(name), this.text(behaviour)));

        let set = match (self.text(name), self.text(behaviour)) {
            ("all", "warn" | "disable") => ExtensionSet::ALL,
            ("all", _) => return self.unexpected(behaviour, "`warn` or `disable` after `all`"),
            (text, behaviour @ ("require" | "enable" | "warn" | "disable")) => match Extension::from_name(text) {
                Some(extension) => extension.with_implied(),
                // Compiling goes on after any number of warnings, and the search for a similar name is slow.
                None if behaviour != "require" && !self.log.takes_warnings() => return Ok(()),
                None => {
                    let diagnostic = if behaviour == "require" { Diagnostic::error } else { Diagnostic::warning };
                    let message = format!("the extension `{text}` is not supported");
                    let known = Extension::ALL.iter().map(|extension| extension.name());
                    return Err(diagnostic(Code::UnknownExtension, name.span, message)
                        .with_suggestion(text, known)
                        .into());
                }
            },
            _ => return self.unexpected(behaviour, BEHAVIOURS),
        };
        self.extensions = match self.text(behaviour) {
            "disable" => self.extensions.difference(set),
            _ => self.extensions.union(set),
        };
        self.extensions_ever = self.extensions_ever.union(self.extensions);
        Ok(())
    }

    /// Pragmas that texelc does not know have no effect, as the specification asks.
    fn pragma(&mut self) -> Outcome {
        let tokens = self.line_tokens();
        let words: Vec<&str> = tokens
            .iter()
            .filter(|token| token.kind == Kind::Word)
            .map(|token| self.symbols.text(token.symbol))
            .collect();
        match words[..] {
            ["once"] => {
                self.include_only_once();
                return Ok(());
            }
            ["use_vulkan_memory_model"] => self.pragmas.use_vulkan_memory_model = true,
            ["use_storage_buffer"] => self.pragmas.use_storage_buffer = true,
            ["STDGL", "invariant", "all"] => self.pragmas.invariant_all = true,
            ["shader_stage", name] => {
                let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
                let Some(stage) = Stage::from_name(name) else {
                    let message = format!("`{name}` is not a supported stage: use `vertex`, `fragment` or `compute`");
                    return fault(Code::Unsupported, span, message);
                };
                if *self.pragmas.shader_stage.get_or_insert(stage) != stage {
                    return fault(Code::Directive, span, "an earlier `#pragma shader_stage` names another stage");
                }
            }
            _ => {}
        }
        self.keep(|this| format!("#pragma {}", this.spell_all(&tokens)));
        Ok(())
    }

    fn line(&mut self) -> Outcome {
        let (line, name) = self.with_expanded_line(|this, first| {
            let (line, after) = this.evaluate(first)?;
            let Ok(line) = u32::try_from(line) else {
                return fault(Code::Directive, first.span, "a line number cannot be negative");
            };
            let name = match after.kind {
                Kind::End => return Ok((line, None)),
                Kind::String => literal::unquote(this.text(after)).replace(r"\\", r"\").replace("\\\"", "\""),
                Kind::Number if let Ok(Number::Integer(number, _)) = literal::number(this.text(after)) => {
                    number.to_string()
                }
                _ => return this.unexpected(after, "a file name or number"),
            };
            let end = this.next_expanded();
            this.expect(end, Kind::End, "the end of the line")?;
            Ok((line, Some(name.into())))
        })?;
        self.sources.renumber(self.input.offset(), line + self.line_directive_lag(), name);
        Ok(())
    }

    /// How far the line after a `#line` is past its number. In old versions that was the directive's own.
    pub(super) fn line_directive_lag(&self) -> u32 {
        u32::from(!self.version.at_least(330, 100))
    }
}
