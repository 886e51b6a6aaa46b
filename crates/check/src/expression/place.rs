//! Places: variables and their parts, and reading and writing them.

use smallvec::SmallVec;
use texelc_grammar::ast::{ExprId, Name};
use texelc_ir::{Memory, Module, Op, Qualifiers, Space, Span, Type, Value, Values};
use texelc_source::{Code, Diagnostic};

use super::{Access, Operand};
use crate::checker::{Checked, Checker};
use crate::scope::Variable;
use crate::types::Contents;

/// Indices of components.
pub type Swizzle = SmallVec<[u8; 4]>;

/// A variable, or a part of one. It costs no instruction until it is read or written.
#[derive(Clone, Debug)]
pub struct Place {
    /// The pointer to the whole variable.
    pub root: Value,
    pub indices: Values,
    /// Components of the vector that the indices lead to, or empty for all of it.
    pub swizzle: Swizzle,
    pub ty: Type,
    pub space: Space,
    pub qualifiers: Qualifiers,
    /// The declaration that the qualifiers come from. A temporary has none.
    pub origin: Option<Name>,
    /// Whether it is `const`, or a temporary.
    pub constant: bool,
    /// Whether it lies in a descriptor that was chosen by a `nonuniformEXT` index.
    pub non_uniform: bool,
    /// Whether it lies in a `precise` member.
    pub precise: bool,
}

impl Place {
    pub fn is_opaque_parameter(&self, module: &Module) -> bool {
        self.space == Space::Handle && module[self.root].op == Op::Param
    }

    /// A local that holds a buffer reference carries the qualifiers of what it points to, not its own.
    pub(super) fn is_shared_with_others(&self) -> bool {
        !matches!(self.space, Space::Function | Space::Private)
    }

    fn memory(&self) -> Memory {
        if self.is_shared_with_others() { self.qualifiers.memory } else { Memory::PLAIN }
    }
}

impl Checker<'_> {
    /// All of what `pointer` points to.
    pub fn whole(&self, pointer: Value) -> Place {
        let ty = self.module.pointer_type(pointer);
        Place {
            root: pointer,
            indices: Values::new(),
            swizzle: Swizzle::new(),
            ty: ty.pointee,
            space: ty.space,
            qualifiers: Qualifiers::default(),
            origin: None,
            constant: false,
            non_uniform: false,
            precise: false,
        }
    }

    pub fn place_of(&mut self, variable: Variable, declared: Name) -> Place {
        let mut place = Place {
            qualifiers: variable.qualifiers,
            origin: Some(declared),
            constant: variable.constant,
            ..self.whole(variable.pointer)
        };
        if let Some(member) = variable.member {
            self.enter_member(&mut place, member as usize, declared.symbol);
        }
        place
    }

    /// A read-only place that holds `value`, for indexing it at run time.
    pub fn temporary(&mut self, value: Value, span: Span) -> Place {
        let ty = self.ty(value);
        let pointer = if self.module.is_constant(value) {
            let pointer_type = self.module.types.pointer(ty, Space::Function);
            let module = &mut self.module;
            *self.body.tables.entry(value).or_insert_with(|| module.add_value(Op::Local, pointer_type, &[value], span))
        } else {
            let pointer = self.at(span).local(ty);
            self.at(span).store(pointer, value);
            pointer
        };
        Place { constant: true, ..self.whole(pointer) }
    }

    /// The pointer to a place, leaving its swizzle aside.
    pub fn pointer(&mut self, place: &Place, span: Span) -> Value {
        self.at(span).access(place.root, &place.indices, place.non_uniform)
    }

    pub fn load(&mut self, place: &Place, access: Access, span: Span) -> Checked<Value> {
        self.check_is_value(place.ty, span)?;
        self.check_access(place, access, span)?;
        let pointer = self.pointer(place, span);
        if place.swizzle.is_empty() {
            return Ok(self.at(span).push(Op::Load(place.memory()), place.ty, &[pointer]));
        }
        let whole = self.module.pointer_type(pointer).pointee;
        let vector = self.at(span).push(Op::Load(place.memory()), whole, &[pointer]);
        Ok(self.at(span).swizzle(vector, &place.swizzle))
    }

    #[inline]
    fn check_is_value(&mut self, ty: Type, span: Span) -> Checked<()> {
        let contents = if ty.numeric().is_some() { return Ok(()) } else { self.facts(ty).contents };
        let (code, rule) = if contents.contains(Contents::OPAQUE) {
            (Code::MisplacedType, "is opaque: it can only be indexed or passed to a function")
        } else if contents.contains(Contents::BLOCK) {
            (Code::MisplacedType, "is a block: only its members can be used")
        } else if contents.contains(Contents::UNSIZED) {
            (Code::ArraySize, "has no fixed size, so it cannot be used as a whole")
        } else {
            return Ok(());
        };
        Err(self.error(code, span, format!("{} {rule}", self.quoted(ty))))
    }

    /// Stores to a place that [`Checker::assignable`] gave.
    pub fn store(&mut self, place: &Place, value: Value, span: Span) {
        if place.precise {
            self.precise.values.push(value);
        }
        let store = Op::Store(place.memory());
        if place.swizzle.is_empty() {
            let pointer = self.pointer(place, span);
            self.at(span).effect(store, &[pointer, value]);
        } else if place.is_shared_with_others() {
            // Another invocation may be writing the other components.
            for (from, &to) in (0..).zip(&place.swizzle) {
                let mut indices = place.indices.clone();
                indices.push(self.module.constant(Type::I32, u32::from(to)));
                let mut builder = self.at(span);
                let (pointer, component) =
                    (builder.access(place.root, &indices, place.non_uniform), builder.extract(value, from));
                builder.effect(store, &[pointer, component]);
            }
        } else {
            let pointer = self.pointer(place, span);
            let mut builder = self.at(span);
            let old = builder.load(pointer);
            let ty = builder.ty(old);
            let mut components = [0, 1, 2, 3].map(|index| if index < ty.shape().rows { index as u8 } else { 0 });
            for (from, &to) in (ty.shape().rows as u8..).zip(&place.swizzle) {
                components[usize::from(to)] = from;
            }
            let new = builder.push(Op::Shuffle(components), ty, &[old, value]);
            builder.store(pointer, new);
        }
    }

    /// Checks an expression that is about to be written.
    pub fn assignable(&mut self, id: ExprId) -> Checked<Place> {
        let operand = self.expression(id)?;
        self.check_assignable(&operand, self.ast[id].span).cloned()
    }

    pub fn check_assignable<'o>(&mut self, operand: &'o Operand, span: Span) -> Checked<&'o Place> {
        let Operand::Place(place) = operand else {
            let message = "this is a constant or a result, so it cannot be changed";
            return Err(self.error(Code::NotAssignable, span, message));
        };
        let what = match place.space {
            _ if place.constant => "constant",
            Space::Input => "an input",
            Space::Uniform | Space::PushConstant | Space::Handle | Space::AtomicCounter => "a uniform",
            _ if (1..place.swizzle.len()).any(|at| place.swizzle[..at].contains(&place.swizzle[at])) => {
                "a swizzle that repeats a component"
            }
            _ => {
                self.check_access(place, Access::Write, span)?;
                return self.check_is_value(place.ty, span).map(|()| place);
            }
        };
        let diagnostic =
            Diagnostic::error(Code::NotAssignable, span, format!("this is {what}, so it cannot be changed"));
        Err(self.report(self.with_origin(diagnostic, place, "declared here")))
    }

    /// The name of a place's variable, for a message.
    pub fn place_name(&self, place: &Place) -> String {
        place.origin.map_or("this".to_owned(), |origin| format!("`{}`", self.text(origin.symbol)))
    }

    pub fn with_origin(&self, diagnostic: Diagnostic, place: &Place, label: impl Into<String>) -> Diagnostic {
        match place.origin.filter(|origin| origin.span != Span::NONE) {
            Some(origin) => diagnostic.with_label(origin.span, label),
            None => diagnostic,
        }
    }
}
