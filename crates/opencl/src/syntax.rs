//! Expressions as text that knows where it needs parentheses.

use std::fmt;

use texelc_ir::Type;

/// How tightly an expression holds together. All binary operators but `+ - * / %` count as `Loose`: people do not
/// remember their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Loose,
    Sum,
    Product,
    Prefix,
    #[default]
    Postfix,
}

#[derive(Clone, Debug, Default)]
pub struct Expression {
    text: String,
    binding: Binding,
    /// If this only renames the type of some bits: their own type, and their expression.
    source: Option<Box<(Type, Expression)>>,
}

impl Expression {
    /// A name, a call or the like.
    pub fn atom(text: impl Into<String>) -> Expression {
        Expression { text: text.into(), binding: Binding::Postfix, source: None }
    }

    pub fn prefixed(text: String) -> Expression {
        Expression { text, binding: Binding::Prefix, source: None }
    }

    pub fn call<'e>(function: &str, arguments: impl IntoIterator<Item = &'e Expression>) -> Expression {
        Expression::atom(format!("{function}({})", list(arguments)))
    }

    /// A cast, or a vector made of `parts`.
    pub fn vector<'e>(ty: &str, parts: impl IntoIterator<Item = &'e Expression>) -> Expression {
        Expression::prefixed(format!("({ty})({})", list(parts)))
    }

    pub fn cast(&self, ty: &str) -> Expression {
        // A vector literal does not follow a cast without parentheses of its own.
        let least = if self.text.starts_with('(') { Binding::Postfix } else { Binding::Prefix };
        Expression::prefixed(format!("({ty}){}", self.at_least(least)))
    }

    /// The same bits, of type `from`, as a `to`. `spell` is not needed if that only undoes an earlier change.
    pub fn reinterpreted(&self, from: Type, to: Type, spell: impl FnOnce(&Expression) -> Expression) -> Expression {
        match self.source.as_deref() {
            Some((ty, source)) if *ty == to => source.clone(),
            _ => Expression { source: Some(Box::new((from, self.clone()))), ..spell(self) },
        }
    }

    pub fn prefix(&self, operator: &str) -> Expression {
        Expression::prefixed(format!("{operator}{}", self.at_least(Binding::Postfix)))
    }

    /// The pointer to a variable.
    pub fn address(&self) -> Expression {
        self.text.strip_prefix('*').map_or_else(|| self.prefix("&"), Expression::atom)
    }

    /// A member, a swizzle or an index.
    pub fn postfix(&self, suffix: impl fmt::Display) -> Expression {
        Expression::atom(format!("{}{suffix}", self.at_least(Binding::Postfix)))
    }

    pub fn index(&self, index: impl fmt::Display) -> Expression {
        self.postfix(format_args!("[{index}]"))
    }

    pub fn binary(&self, operator: &str, right: &Expression) -> Expression {
        let (binding, least_left, least_right) = match operator {
            "*" | "/" | "%" => (Binding::Product, Binding::Product, Binding::Prefix),
            "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
            "<<" | ">>" | "&" | "|" | "^" => (Binding::Loose, Binding::Prefix, Binding::Prefix),
            _ => (Binding::Loose, Binding::Sum, Binding::Sum),
        };
        Expression {
            text: format!("{} {operator} {}", self.at_least(least_left), right.at_least(least_right)),
            binding,
            source: None,
        }
    }

    pub fn choose(&self, then: &Expression, otherwise: &Expression) -> Expression {
        let [condition, then, otherwise] = [self, then, otherwise].map(|part| part.at_least(Binding::Sum));
        Expression { text: format!("{condition} ? {then} : {otherwise}"), binding: Binding::Loose, source: None }
    }

    /// Whether it is short enough to stand inside another.
    pub fn is_short(&self) -> bool {
        self.text.len() <= 64
    }

    /// Whether repeating it repeats no work.
    pub fn is_simple(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
    }

    fn at_least(&self, binding: Binding) -> impl fmt::Display {
        fmt::from_fn(move |f| if self.binding < binding { write!(f, "({self})") } else { f.write_str(&self.text) })
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The suffix that picks `components` of a vector with `size` of them.
pub fn swizzle(components: &[u8], size: u32) -> String {
    let (prefix, letters) = if size <= 4 { (".", &b"xyzw"[..]) } else { (".s", &b"0123456789abcdef"[..]) };
    prefix.chars().chain(components.iter().map(|&component| letters[component as usize] as char)).collect()
}

/// A string literal. Question marks are escaped because OpenCL C has trigraphs.
pub fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\n' => "\\n".to_owned(),
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
