//! From type specifiers to types, and what the rules need to know about a type.

use bitflags::bitflags;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use texelc_grammar::ast::{BaseType, Dimension, List, Name, TypeId, Variables};
use texelc_grammar::{Extension, Symbol, Version};
use texelc_ir::{ImageType, Length, Member, Scalar, Span, Struct, StructData, Type, TypeKind};
use texelc_source::{Code, Diagnostic, limits};
use texelc_stdlib::{Builtin, BuiltinType, Dialect, Requirement};

use crate::checker::{Checked, Checker, Reported};
use crate::qualifier::{Kinds, Written};
use crate::scope::{Entity, redeclared};

bitflags! {
    /// What a type is or holds. The bits below `OPAQUE` stand for the scalar types.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u16 {
        const BOOL = 1 << Scalar::Bool as u16;
        const OPAQUE = 1 << 12;
        const REFERENCE = 1 << 13;
        const UNSIZED = 1 << 14;
        const BLOCK = 1 << 15;
        const _ = !0;
    }
}

impl Contents {
    pub fn of(scalar: Scalar) -> Contents {
        Contents::from_bits_retain(1 << scalar as u16)
    }

    pub fn scalars(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.into_iter().filter(move |&scalar| self.contains(Contents::of(scalar)))
    }
}

/// A summary of a type, kept for each struct so that no question needs a walk of nested ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    pub contents: Contents,
    pub scalars: u64,
    members: u32,
    depth: u32,
}

/// Up to this many members, comparing names is quicker than hashing them.
const SEARCHED_MEMBERS: usize = 32;

/// What is known of the shader's structs and blocks.
#[derive(Default)]
pub struct Structs {
    pub facts: SecondaryMap<Struct, Facts>,
    /// The members of those that have more than [`SEARCHED_MEMBERS`].
    indices: FxHashMap<(Struct, Symbol), usize>,
    /// Reflection and layouts visit every nested member of every use.
    all_members: usize,
}

/// A member as declared, before its struct or block has judged its qualifiers.
pub struct WrittenMember {
    pub member: Member,
    pub name: Name,
    pub written: Written,
}

impl Checker<'_> {
    pub fn facts(&self, ty: Type) -> Facts {
        let leaf = |contents, scalars| Facts { contents, scalars, members: 0, depth: 0 };
        match self.module.types.kind(ty) {
            TypeKind::Void | TypeKind::Pointer(_) => Facts::default(),
            TypeKind::Numeric(numeric) => leaf(Contents::of(numeric.scalar), numeric.components().into()),
            TypeKind::Image(_) | TypeKind::Sampler { .. } | TypeKind::AtomicCounter => leaf(Contents::OPAQUE, 1),
            TypeKind::Reference(_) => leaf(Contents::REFERENCE, 1),
            TypeKind::Struct(handle) => self.structs.facts[handle],
            TypeKind::Array { element, length } => {
                let mut facts = self.facts(element);
                if length == Length::Runtime {
                    facts.contents |= Contents::UNSIZED;
                }
                facts.scalars = facts.scalars.saturating_mul(length.count().unwrap_or(1).into());
                Facts { depth: facts.depth + 1, ..facts }
            }
        }
    }

    #[inline]
    pub fn holds(&self, ty: Type, contents: Contents) -> bool {
        self.facts(ty).contents.intersects(contents)
    }

    pub fn type_specifier(&mut self, id: TypeId) -> Checked<Type> {
        let specifier = self.ast[id];
        let base = match specifier.base {
            BaseType::Named(name) => self.named_type(name)?,
            BaseType::Struct { name, members } => {
                let result = self.nested(specifier.span, |this| this.struct_definition(name, members, specifier.span));
                result.inspect_err(|_| name.into_iter().for_each(|name| self.declare_broken(name)))?
            }
        };
        self.with_dimensions(base, specifier.dimensions)
    }

    fn named_type(&mut self, name: Name) -> Checked<Type> {
        let text = self.text(name.symbol);
        match (self.scopes.lookup(name.symbol).map(|declared| declared.entity), self.builtin(name.symbol)) {
            (Some(Entity::Type(ty)), _) => Ok(ty),
            (Some(Entity::Broken), _) => Err(Reported),
            (None, Some(&Builtin::Type(ty, requirements))) => {
                self.check_not_rect_under_vulkan(ty, name)?;
                self.require_all(requirements, name.span, text)?;
                Ok(ty.intern(&mut self.module.types))
            }
            (None, None) => Err(self.unknown_name(name, format!("there is no type called `{text}`"))),
            _ => Err(self.error(Code::UnknownName, name.span, format!("`{text}` is not a type"))),
        }
    }

    fn check_not_rect_under_vulkan(&mut self, ty: BuiltinType, name: Name) -> Checked<()> {
        if !matches!(ty, BuiltinType::Image(image) if image.is_rect()) || self.options.dialect != Dialect::Vulkan {
            return Ok(());
        }
        let text = self.text(name.symbol);
        let help = format!(
            "use `{}`, which samples by coordinates from 0 to 1, or compile with `--target-env=opengl`",
            text.replace("Rect", "")
        );
        let message = format!("Vulkan has no rectangle images, so no `{text}`");
        Err(self.report(Diagnostic::error(Code::RectUnderVulkan, name.span, message).with_help(help)))
    }

    /// The type that a call of `name` constructs, if `name` is a type.
    pub fn constructed_type(&mut self, name: Name) -> Checked<Option<Type>> {
        match (self.scopes.lookup(name.symbol).map(|declared| declared.entity), self.builtin(name.symbol)) {
            (Some(Entity::Type(_)), _) | (None, Some(Builtin::Type(..))) => self.named_type(name).map(Some),
            _ => Ok(None),
        }
    }

    #[inline]
    pub fn with_dimensions(&mut self, element: Type, dimensions: List<Dimension>) -> Checked<Type> {
        if dimensions.is_empty() {
            return Ok(element);
        }
        self.ast[dimensions].iter().rev().try_fold(element, |element, dimension| {
            self.ensure(element != Type::VOID, Code::MisplacedType, dimension.span, "there are no arrays of `void`")?;
            if self.module.types.as_array(element).is_some() {
                self.require(Requirement::since(430, 310, &[]), dimension.span, "an array of arrays")?;
            }
            let length = dimension.size.map_or(Ok(Length::Runtime), |size| self.array_length(size))?;
            let ty = self.module.types.array(element, length);
            self.check_type_limits(self.facts(ty), dimension.span)?;
            Ok(ty)
        })
    }

    fn check_type_limits(&mut self, facts: Facts, span: Span) -> Checked<()> {
        let excess = if facts.depth > limits::TYPE_DEPTH {
            format!("is nested more than {} levels deep", limits::TYPE_DEPTH)
        } else if facts.members > limits::TYPE_MEMBERS {
            format!("has more than {} members, counting nested ones", limits::TYPE_MEMBERS)
        } else if facts.scalars > limits::TYPE_SCALARS {
            format!("holds more than {} scalars", limits::TYPE_SCALARS)
        } else {
            return Ok(());
        };
        Err(self.error(Code::Limit, span, format!("this type {excess}")))
    }

    pub fn check_sized(&mut self, ty: Type, span: Span) -> Checked<()> {
        self.ensure(!self.holds(ty, Contents::UNSIZED), Code::ArraySize, span, "this array needs a size")
    }

    /// Checks that at most the outermost dimension lacks a size.
    pub fn check_elements_sized(&mut self, ty: Type, span: Span) -> Checked<()> {
        let types = &self.module.types;
        let mut dimensions = std::iter::successors(types.as_array(ty), |&(element, _)| types.as_array(element));
        let is_sized = dimensions.next().is_none() || dimensions.all(|(_, length)| length != Length::Runtime);
        self.ensure(is_sized, Code::ArraySize, span, "only the first dimension of an array may lack a size")
    }

    fn struct_definition(&mut self, name: Option<Name>, members: List<Variables>, span: Span) -> Checked<Type> {
        let members = self.members(members, span)?;
        for WrittenMember { member, written, .. } in &members {
            self.allow(written, Kinds::PRECISION | Kinds::PRECISE, "a member of a struct")?;
            self.check_sized(member.ty, member.span)?;
        }
        let text = name.map(|name| self.name(name.symbol)).unwrap_or_default();
        let handle = self.module.types.structs.push(StructData { name: text, members: Vec::new(), block: None, span });
        let ty = self.complete_struct(handle, members)?;
        name.map_or(Ok(()), |name| self.declare(name, Entity::Type(ty)))?;
        Ok(ty)
    }

    /// The members of a struct or block.
    pub fn members(&mut self, lines: List<Variables>, span: Span) -> Checked<Vec<WrittenMember>> {
        let mut members = Vec::with_capacity(lines.len());
        let mut seen = FxHashMap::with_capacity_and_hasher(lines.len(), Default::default());
        for line in &self.ast[lines] {
            let written = self.qualifiers(line.qualifiers)?;
            let base = self.type_specifier(line.ty)?;
            for declarator in &self.ast[line.declarators] {
                let name = declarator.name;
                if let Some(earlier) = seen.insert(name.symbol, name.span) {
                    return Err(self.report(redeclared(self.text(name.symbol), name.span, earlier)));
                }
                self.ensure(base != Type::VOID, Code::MisplacedType, name.span, "a member cannot be `void`")?;
                let ty = self.with_dimensions(base, declarator.dimensions)?;
                let mut member = Member::new(self.name(name.symbol), ty, name.span);
                member.relaxed_precision = self.is_relaxed(ty, &written, name.span)?;
                members.push(WrittenMember { member, name, written: written.clone() });
                self.check_type_limits(Facts { members: members.len() as u32, ..Facts::default() }, span)?;
            }
        }
        self.ensure(!members.is_empty(), Code::MisplacedType, span, "a struct or block needs a member")?;
        Ok(members)
    }

    pub fn complete_struct(&mut self, handle: Struct, members: Vec<WrittenMember>) -> Checked<Type> {
        let mut total = Facts::default();
        total.contents.set(Contents::BLOCK, self.module.types[handle].block.is_some());
        for (index, WrittenMember { member, written, name }) in members.iter().enumerate() {
            if members.len() > SEARCHED_MEMBERS {
                self.structs.indices.insert((handle, name.symbol), index);
            }
            let facts = self.facts(member.ty);
            total.contents |= facts.contents;
            total.scalars = total.scalars.saturating_add(facts.scalars);
            total.members = total.members.saturating_add(facts.members + 1);
            total.depth = total.depth.max(facts.depth + 1);
            if written.has(Kinds::PRECISE) {
                self.precise.members.insert((handle, index));
            }
        }
        self.check_type_limits(total, self.module.types[handle].span)?;
        self.count_members(total, self.module.types[handle].span)?;
        self.structs.facts[handle] = total;
        self.module.types[handle].members = members.into_iter().map(|written| written.member).collect();
        Ok(self.module.types.intern(TypeKind::Struct(handle)))
    }

    pub fn count_members(&mut self, facts: Facts, span: Span) -> Checked<()> {
        self.structs.all_members += facts.members as usize;
        if self.structs.all_members <= limits::ALL_MEMBERS {
            return Ok(());
        }
        let message = format!("the shader has more than {} members in all, counting nested ones", limits::ALL_MEMBERS);
        Err(self.stop(span, message))
    }

    pub fn member_index(&self, handle: Struct, name: Symbol) -> Option<usize> {
        let (members, text) = (&self.module.types[handle].members, self.text(name));
        if members.len() > SEARCHED_MEMBERS {
            return self.structs.indices.get(&(handle, name)).copied();
        }
        members.iter().position(|member| member.name == text)
    }

    /// `ty`, an image or an array of them, with another format.
    pub fn with_format(&mut self, ty: Type, format: Option<texelc_ir::Format>) -> Type {
        let kind = match self.module.types.kind(ty) {
            TypeKind::Image(image) => TypeKind::Image(ImageType { format, ..image }),
            TypeKind::Array { element, length } => {
                TypeKind::Array { element: self.with_format(element, format), length }
            }
            _ => return ty,
        };
        self.module.types.intern(kind)
    }

    /// Checks that a variable of `ty` may live outside the memory that the storage extensions cover.
    #[inline]
    pub fn check_computable(&mut self, ty: Type, span: Span) -> Checked<()> {
        const STORAGE_ONLY: Requirement = Requirement::since(
            Version::NEVER,
            Version::NEVER,
            &[Extension::ExtShader16bitStorage, Extension::ExtShader8bitStorage],
        );
        if !self.environment.meets(STORAGE_ONLY) {
            return Ok(());
        }
        self.facts(ty).contents.scalars().try_for_each(|scalar| self.require_arithmetic(scalar, span))
    }
}
