//! Numbers by name: members of uniform blocks, push constants and plain uniforms.

use texelc::reflect::{ArrayLength, Member, Resource, ResourceKind, Type};
use texelc_ir::{Number, Scalar};

use crate::slot::{Slot, holds_values};
use crate::{Error, Result, Shader};

/// A typed part of a resource's bytes.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub slot: Slot,
    pub offset: u64,
    pub ty: &'a Type,
}

impl Shader {
    /// `path` is a member or a plain uniform, or starts with a block's name: `radius`, `lights[2].color`, `push.gain`.
    pub(crate) fn field(&self, path: &str) -> Result<Field<'_>> {
        let (head, rest) = split_name(path);
        let resources =
            || self.reflection().resources.iter().enumerate().filter(|(_, resource)| holds_values(resource));
        let start = |(index, resource)| top_field(resource, Slot { resource: index, element: 0 }, head);
        let mut found: Vec<Field> =
            resources().filter(|(_, resource)| resource.array.is_none()).filter_map(start).collect();
        if found.iter().any(|field| self.resource(field.slot).usage.used) {
            found.retain(|field| self.resource(field.slot).usage.used);
        }
        let field = match found[..] {
            [field] => field.descend(rest),
            [] => self.qualified_field(path),
            [first, ..] => {
                let block = self.slot_name(first.slot);
                return Err(Error::Invalid(format!(
                    "several blocks have a `{head}`: name one, as in `{block}.{path}`"
                )));
            }
        };
        field.ok_or_else(|| Error::UnknownName {
            place: self.name().to_owned(),
            what: "value",
            name: path.to_owned(),
            known: self.value_names(),
        })
    }

    /// The members, plain uniforms and specialization constants that can be set.
    pub(crate) fn value_names(&self) -> Vec<String> {
        let resources = self.reflection().resources.iter().filter(|resource| holds_values(resource));
        let names = resources.flat_map(|resource| match resource.block() {
            Some(block) => block.members.iter().map(|member| member.name.clone()).collect(),
            None => vec![resource.name.clone()],
        });
        let constants = self.reflection().spec_constants.iter().map(|constant| constant.name.clone());
        names.chain(constants).filter(|name| !name.is_empty()).collect()
    }

    fn qualified_field(&self, path: &str) -> Option<Field<'_>> {
        path.match_indices('.').find_map(|(dot, _)| {
            let slot = self.slot(&path[..dot]).ok().filter(|&slot| holds_values(self.resource(slot)))?;
            let (member, rest) = split_name(&path[dot + 1..]);
            top_field(self.resource(slot), slot, member)?.descend(rest)
        })
    }
}

fn top_field<'a>(resource: &'a Resource, slot: Slot, name: &str) -> Option<Field<'a>> {
    match &resource.kind {
        ResourceKind::Uniform { ty, .. } => (resource.name == name).then_some(Field { slot, offset: 0, ty }),
        _ => member(&resource.block()?.members, name).map(|(offset, ty)| Field { slot, offset, ty }),
    }
}

fn member<'a>(members: &'a [Member], name: &str) -> Option<(u64, &'a Type)> {
    members.iter().find(|member| member.name == name).map(|member| (member.offset.into(), &member.ty))
}

fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
}

impl<'a> Field<'a> {
    /// Follows `.member` and `[index]`.
    fn descend(mut self, mut path: &str) -> Option<Field<'a>> {
        while !path.is_empty() {
            let (offset, ty);
            (offset, ty, path) = match self.ty {
                Type::Struct(structure) => {
                    let (name, rest) = split_name(path.strip_prefix('.')?);
                    member(&structure.members, name).map(|(offset, ty)| (offset, ty, rest))?
                }
                Type::Array { length: ArrayLength::Fixed(length), stride, element } => {
                    let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
                    let index = index.parse::<u32>().ok().filter(|index| index < length)?;
                    (u64::from(index) * u64::from(*stride), &**element, rest)
                }
                _ => return None,
            };
            self = Field { offset: self.offset + offset, ty, ..self };
        }
        Some(self)
    }

    /// Writes one number for each scalar, in the order of a constructor's arguments, into the resource's bytes.
    pub fn write(self, name: &str, numbers: &[Number], bytes: &mut [u8]) -> Result<()> {
        let mut scalars = Vec::new();
        list_scalars(self.ty, self.offset, &mut scalars);
        check_count(name, scalars.len(), numbers)?;
        for ((offset, scalar), &number) in scalars.into_iter().zip(numbers) {
            let width = scalar.bytes() as usize;
            bytes[offset as usize..][..width].copy_from_slice(&encode(name, number, scalar)?.to_le_bytes()[..width]);
        }
        Ok(())
    }
}

/// Appends the offset and the type of each scalar in a `ty` that starts at `offset`.
fn list_scalars(ty: &Type, offset: u64, scalars: &mut Vec<(u64, Scalar)>) {
    let steps = |count: u32, stride: u32| (0..count).map(move |index| u64::from(index) * u64::from(stride));
    match *ty {
        Type::Scalar { scalar } => scalars.push((offset, scalar)),
        Type::Vector { scalar, size } => {
            scalars.extend(steps(size, scalar.bytes()).map(|step| (offset + step, scalar)))
        }
        Type::Matrix { scalar, columns, rows, column_stride, row_stride } => {
            for column in steps(columns, column_stride) {
                scalars.extend(steps(rows, row_stride).map(|row| (offset + column + row, scalar)));
            }
        }
        Type::Array { length: ArrayLength::Fixed(count), stride, ref element } => {
            steps(count, stride).for_each(|step| list_scalars(element, offset + step, scalars));
        }
        Type::Struct(ref structure) => {
            structure
                .members
                .iter()
                .for_each(|member| list_scalars(&member.ty, offset + u64::from(member.offset), scalars));
        }
        Type::Reference { .. } => scalars.push((offset, Scalar::U64)),
        Type::Array { .. } | Type::Opaque { .. } => {}
    }
}

pub(crate) fn check_count(name: &str, expected: usize, numbers: &[Number]) -> Result<()> {
    if numbers.len() == expected {
        return Ok(());
    }
    let values = |count| format!("{count} value{}", if count == 1 { "" } else { "s" });
    Err(Error::Binding { name: name.to_owned(), wants: values(expected), got: values(numbers.len()) })
}

/// The bits of `number` as a `scalar`. An integer may become a float, and 0 or 1 a `bool`. Nothing else changes kind.
pub(crate) fn encode(name: &str, number: Number, scalar: Scalar) -> Result<u64> {
    let got = match number {
        _ if number.fits(scalar) => return Ok(number.to_bits(scalar)),
        Number::Bool(value) => value.to_string(),
        Number::Signed(value) => value.to_string(),
        Number::Unsigned(value) => value.to_string(),
        Number::Float(value) => format!("{value:?}"),
    };
    Err(Error::Binding { name: name.to_owned(), wants: format!("a value of type {}", scalar.name()), got })
}
