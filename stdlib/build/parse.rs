//! Reads the notation that `builtins/prelude.glsl` describes.

use std::collections::{HashMap, VecDeque};

/// A `Requirement`, as Rust source.
pub type Attribute = String;

#[derive(Default)]
pub struct Library {
    pub sets: HashMap<String, Vec<SetMember>>,
    pub declarations: Vec<Declaration>,
    abbreviations: HashMap<String, Vec<String>>,
    tokens: VecDeque<String>,
}

pub struct SetMember {
    pub word: String,
    pub attributes: Vec<Attribute>,
}

pub struct Declaration {
    pub attributes: Vec<Attribute>,
    /// The type that is named, of the variable, or of the function's result.
    pub ty: TypePattern,
    pub kind: DeclarationKind,
}

pub enum DeclarationKind {
    Arithmetic,
    Type { sized: bool },
    Function { name: String, required: Vec<Parameter>, optional: Option<Optional>, operation: String },
    Variable { name: String, space: &'static str, builtin: Option<String> },
    Constant { name: String, values: String },
}

pub struct Optional {
    pub attributes: Vec<Attribute>,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub qualifiers: Vec<String>,
    pub ty: TypePattern,
    pub name: String,
    pub condition: Option<String>,
}

/// `vec<Float, N>`, `float` or `ivec2[4]`.
pub struct TypePattern {
    pub head: String,
    pub arguments: Vec<String>,
    pub array: Option<Option<u32>>,
}

impl Library {
    pub fn read(&mut self, source: &str) {
        let is_word = |c: char| c.is_alphanumeric() || "_.:-".contains(c);
        for line in source.lines() {
            let mut rest = line.split("//").next().unwrap_or_default().trim();
            while !rest.is_empty() {
                let (token, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(1));
                self.tokens.push_back(token.to_owned());
                rest = after.trim_start();
            }
        }
        while !self.tokens.is_empty() {
            self.item(&[]);
        }
    }

    fn item(&mut self, outer: &[Attribute]) {
        let attributes = [outer, &self.attributes()].concat();
        if self.eat("{") {
            while !self.eat("}") {
                self.item(&attributes);
            }
        } else if self.eat("define") {
            let name = self.tokens.pop_front().expect("a name");
            let words = self.right_side();
            assert!(self.abbreviations.insert(name.clone(), words).is_none(), "{name} is defined twice");
        } else if self.eat("set") {
            let name = self.next();
            self.expect("=");
            let members = self.list(";", |this| SetMember { word: this.next(), attributes: this.attributes() });
            assert!(self.sets.insert(name.clone(), members).is_none(), "{name} is defined twice");
        } else {
            let (ty, kind) = self.declaration();
            self.declarations.push(Declaration { attributes, ty, kind });
        }
    }

    fn declaration(&mut self) -> (TypePattern, DeclarationKind) {
        let sized = self.eat("sized");
        let keyword = ["arithmetic", "type", "in", "out", "const"].into_iter().find(|keyword| self.eat(keyword));
        let ty = self.type_pattern();
        let name = self.next();
        let kind = match keyword {
            Some("arithmetic") => DeclarationKind::Arithmetic,
            Some("type") => DeclarationKind::Type { sized },
            Some(direction @ ("in" | "out")) => DeclarationKind::Variable {
                name,
                space: if direction == "in" { "Input" } else { "Output" },
                builtin: (!self.eat(";")).then(|| self.right_side().concat()),
            },
            Some(_) => DeclarationKind::Constant { name, values: self.right_side().concat() },
            None => self.function(name),
        };
        (ty, kind)
    }

    fn function(&mut self, name: String) -> DeclarationKind {
        self.expect("(");
        let (mut required, mut optional) = (Vec::new(), None);
        self.list(")", |this| {
            if this.eat("[") {
                optional =
                    Some(Optional { attributes: this.attributes(), parameters: this.list("]", Self::parameter) });
            } else {
                required.push(this.parameter());
            }
        });
        DeclarationKind::Function { name, required, optional, operation: self.right_side().concat() }
    }

    fn parameter(&mut self) -> Parameter {
        let mut qualifiers = Vec::new();
        while ["const", "out", "ref", "readonly", "writeonly"].contains(&self.peek()) {
            qualifiers.push(self.next());
        }
        Parameter {
            qualifiers,
            ty: self.type_pattern(),
            name: self.next(),
            condition: self.eat("if").then(|| self.next()),
        }
    }

    fn type_pattern(&mut self) -> TypePattern {
        let head = self.next();
        let arguments = if self.eat("<") { self.list(">", Self::next) } else { Vec::new() };
        let array = self.eat("[").then(|| self.list("]", |this| this.next().parse().expect("a length")).pop());
        TypePattern { head, arguments, array }
    }

    fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.eat("@") {
            let name = self.next();
            self.expect("(");
            let arguments = self.list(")", Self::next);
            attributes.push(match name.as_str() {
                "since" => language(&arguments[0], &arguments[1], &arguments[2..]),
                "extension" => language("never", "never", &arguments),
                "stage" => format!("Requirement::Stage(&[{}])", qualified("Stage", &arguments)),
                "dialect" => format!("Requirement::Dialect({})", qualified("Dialect", &arguments)),
                _ => panic!("unknown attribute @{name}"),
            });
        }
        attributes
    }

    /// The tokens of `= ... ;`.
    fn right_side(&mut self) -> Vec<String> {
        self.expect("=");
        std::iter::from_fn(|| Some(self.next()).filter(|token| token != ";")).collect()
    }

    fn list<T>(&mut self, end: &str, mut element: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut elements = Vec::new();
        while !self.eat(end) {
            if !elements.is_empty() {
                self.expect(",");
            }
            elements.push(element(self));
        }
        elements
    }

    fn peek(&mut self) -> &str {
        while let Some(words) = self.tokens.front().and_then(|token| self.abbreviations.get(token)) {
            self.tokens.pop_front();
            words.iter().rev().for_each(|word| self.tokens.push_front(word.clone()));
        }
        self.tokens.front().expect("the file ends inside a declaration")
    }

    fn next(&mut self) -> String {
        let token = self.peek().to_owned();
        self.tokens.pop_front();
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.tokens.pop_front().is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "expected `{token}` before {:?}", self.tokens.iter().take(8).collect::<Vec<_>>());
    }
}

fn language(desktop: &str, es: &str, extensions: &[String]) -> Attribute {
    let [desktop, es] = [desktop, es].map(|version| version.replace("never", "Version::NEVER"));
    let extensions = qualified("Extension", extensions);
    format!("Requirement::Language {{ desktop: {desktop}, es: {es}, extensions: ExtensionSet::of(&[{extensions}]) }}")
}

fn qualified(enumeration: &str, variants: &[String]) -> String {
    variants.iter().map(|variant| format!("{enumeration}::{variant}")).collect::<Vec<_>>().join(", ")
}
