//! Constants, and specialization constants with what is computed from them.

use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirv::{Decoration, Op as Spv};
use texelc_ir::{Module, Number, Op, Scalar, Type, TypeKind, Value};
use texelc_source::Code;

use crate::emitter::Emitter;
use crate::narrow::arithmetic_capability;
use crate::section::{Id, Words};

pub(crate) struct Constants {
    literals: FxHashMap<(Scalar, u64), Id>,
    /// The instructions of [`Module::specialized`].
    derived: EntitySet<Value>,
    spec_ids: FxHashMap<Value, usize>,
    /// Whether instructions are being written as specialization constants.
    pub specializing: bool,
}

impl Constants {
    pub fn new(module: &Module) -> Constants {
        let mut derived = EntitySet::new();
        derived.extend(module[module.specialized].body.iter().copied());
        Constants {
            literals: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            derived,
            spec_ids: module
                .spec_constants
                .iter()
                .enumerate()
                .map(|(index, constant)| (constant.value, index))
                .collect(),
            specializing: false,
        }
    }
}

/// The words of a literal. A narrow signed one is extended with its sign.
pub(crate) fn literal_words(scalar: Scalar, bits: u64) -> Words {
    match Number::from_bits(scalar, bits) {
        _ if scalar.bits() == 64 => smallvec![bits as u32, (bits >> 32) as u32],
        Number::Signed(value) => smallvec![value as u32],
        _ => smallvec![bits as u32],
    }
}

impl Emitter<'_> {
    /// Whether a value is a constant once the pipeline has been created.
    pub fn is_static(&self, value: Value) -> bool {
        let op = self.module[value].op;
        op.is_constant() || op == Op::SpecConstant || self.constants.derived.contains(value)
    }

    /// Declares a value that stands in no function, after what it is made of.
    #[inline(never)]
    pub fn declare_value(&mut self, value: Value) -> Id {
        let module = self.module;
        if self.types.has_references && module.is_constant(value) && self.contents(module[value].ty).has_reference() {
            return self.constant_with_references(value);
        }
        // An explicit stack, since specialization constants may form a chain as long as the shader.
        let mut stack: SmallVec<[(Value, bool); 8]> = smallvec![(value, false)];
        while let Some((next, operands_done)) = stack.pop() {
            let operands = if module[next].op == Op::SpecConstant { &[] } else { module.operands(next) };
            if self.ids[next.index()] != 0 {
                continue;
            } else if operands_done || operands.is_empty() {
                self.ids[next.index()] = self.declare_one(next);
            } else {
                stack.push((next, true));
                stack.extend(operands.iter().rev().map(|&operand| (operand, false)));
            }
        }
        self.ids[value.index()]
    }

    fn declare_one(&mut self, value: Value) -> Id {
        let (module, data) = (self.module, self.module[value]);
        match data.op {
            Op::Literal(bits) => self.literal(data.ty.shape().scalar, bits.get()),
            Op::Composite => {
                let parts = self.ids_of(module.operands(value));
                self.composite(data.ty, &parts)
            }
            Op::Zero => self.null(data.ty),
            Op::SpecConstant => self.spec_constant(value),
            Op::Global(global) => self.declare_used_global(global),
            _ => {
                assert!(self.constants.derived.contains(value), "{value} is used before its definition");
                let outer = (std::mem::replace(&mut self.constants.specializing, true), self.span);
                self.span = data.span;
                let id = self.pure(value);
                self.require_arithmetic(data.ty);
                (self.constants.specializing, self.span) = outer;
                id
            }
        }
    }

    pub fn literal(&mut self, scalar: Scalar, bits: u64) -> Id {
        if let Some(&id) = self.constants.literals.get(&(scalar, bits)) {
            return id;
        }
        let id = self.declare_scalar([Spv::ConstantFalse, Spv::ConstantTrue, Spv::Constant], scalar, bits);
        self.constants.literals.insert((scalar, bits), id);
        id
    }

    fn declare_scalar(&mut self, [no, yes, number]: [Spv; 3], scalar: Scalar, bits: u64) -> Id {
        let ty = self.ty(Type::scalar(scalar));
        self.require_arithmetic(Type::scalar(scalar));
        match scalar {
            Scalar::Bool => self.declare(if bits == 0 { no } else { yes }, ty, &[]),
            _ => self.declare(number, ty, &literal_words(scalar, bits)),
        }
    }

    pub fn uint(&mut self, value: u32) -> Id {
        self.literal(Scalar::U32, value.into())
    }

    /// The scalar or vector with `number` in every component.
    pub fn splat(&mut self, ty: Type, number: impl Into<Number>) -> Id {
        let shape = ty.shape();
        let component = self.literal(shape.scalar, number.into().to_bits(shape.scalar));
        if shape.is_scalar() {
            component
        } else {
            self.composite(ty, &Words::from_elem(component, shape.rows as usize))
        }
    }

    fn composite(&mut self, ty: Type, parts: &[Id]) -> Id {
        let mut key = Words::from_slice(parts);
        key.push(self.ty(ty));
        self.unique(Spv::ConstantComposite, &key, |this| this.declare(Spv::ConstantComposite, key[parts.len()], parts))
    }

    pub fn null(&mut self, ty: Type) -> Id {
        let type_id = self.ty(ty);
        self.require_arithmetic(ty);
        self.unique(Spv::ConstantNull, &[type_id], |this| this.declare(Spv::ConstantNull, type_id, &[]))
    }

    /// The id of a value that is about to be stored. A narrow constant would need arithmetic on its type, so without
    /// that it is converted from a 32-bit one.
    pub fn id_to_store(&mut self, value: Value) -> Id {
        let (module, ty) = (self.module, self.module[value].ty);
        let Some(shape) = ty.numeric().filter(|shape| module.is_constant(value) && !shape.is_matrix()) else {
            return self.id(value);
        };
        if arithmetic_capability(shape.scalar).is_none_or(|capability| self.requirements.has(capability)) {
            return self.id(value);
        }
        let wide = if shape.scalar.is_float() { Scalar::F32 } else { Scalar::I32 };
        let components = if shape.is_scalar() { &[value] } else { module.operands(value) };
        let numbers = components.iter().filter_map(|&component| module.number(component));
        let parts: Words = numbers.map(|number| self.literal(wide, number.to_bits(wide))).collect();
        let constant = if shape.is_scalar() { parts[0] } else { self.composite(ty.with_scalar(wide), &parts) };
        self.convert(constant, ty.with_scalar(wide), ty)
    }

    /// SPIR-V has no null reference, so a constant that holds one is computed at the start of each function.
    fn constant_with_references(&mut self, value: Value) -> Id {
        if let Some(&id) = self.body.constants.get(&value) {
            return id;
        }
        let (module, ty) = (self.module, self.module[value].ty);
        let id = if module[value].op == Op::Zero {
            self.zero_with_references(ty)
        } else {
            let parts = self.ids_of(module.operands(value));
            self.prologue_op(Spv::CompositeConstruct, ty, &parts)
        };
        self.body.constants.insert(value, id);
        id
    }

    fn zero_with_references(&mut self, ty: Type) -> Id {
        let types = &self.module.types;
        let parts: Words = match types.kind(ty) {
            _ if !self.contents(ty).has_reference() => return self.null(ty),
            TypeKind::Array { element, length } => {
                let count = length.count().unwrap_or(0) as usize;
                self.check_length(count);
                Words::from_elem(self.zero_with_references(element), count.min(u16::MAX.into()))
            }
            TypeKind::Struct(handle) => {
                types[handle].members.iter().map(|member| self.zero_with_references(member.ty)).collect()
            }
            _ => {
                let address = self.splat(Type::vector(Scalar::U32, 2), 0);
                return self.prologue_op(Spv::Bitcast, ty, &[address]);
            }
        };
        self.prologue_op(Spv::CompositeConstruct, ty, &parts)
    }

    fn prologue_op(&mut self, op: Spv, ty: Type, operands: &[Id]) -> Id {
        self.check_length(operands.len());
        let (ty, id) = (self.ty(ty), self.fresh_id());
        self.body.prologue.push(op, &[ty, id], operands);
        id
    }

    /// The id of a variable's first value.
    pub fn initializer(&mut self, value: Value) -> Id {
        if self.types.has_references && self.contents(self.module[value].ty).has_reference() {
            self.error(Code::Target, "SPIR-V cannot initialize a variable with a constant buffer reference");
        }
        self.id(value)
    }

    fn spec_constant(&mut self, value: Value) -> Id {
        let (module, scalar) = (self.module, self.module[value].ty.shape().scalar);
        let Op::Literal(bits) = module[module.operands(value)[0]].op else { unreachable!("a default is a literal") };
        let id =
            self.declare_scalar([Spv::SpecConstantFalse, Spv::SpecConstantTrue, Spv::SpecConstant], scalar, bits.get());
        if let Some(&index) = self.constants.spec_ids.get(&value) {
            let constant = &module.spec_constants[index];
            self.decorate(id, Decoration::SpecId, &[constant.id]);
            if !constant.name.is_empty() {
                self.name(id, &constant.name);
            }
        }
        id
    }

    /// Declares the specialization constant that is the result of `op`.
    #[inline(never)]
    pub fn specialized_op(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        use Spv::*;
        match op {
            CompositeConstruct => return self.declare(SpecConstantComposite, ty, operands),
            SConvert | UConvert | FConvert | SNegate | Not | IAdd | ISub | IMul | UDiv | SDiv | UMod | SMod => {}
            ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical | BitwiseOr | BitwiseXor | BitwiseAnd => {}
            VectorShuffle | CompositeExtract | CompositeInsert | Select => {}
            LogicalOr | LogicalAnd | LogicalNot | LogicalEqual | LogicalNotEqual | IEqual | INotEqual => {}
            ULessThan | SLessThan | UGreaterThan | SGreaterThan => {}
            ULessThanEqual | SLessThanEqual | UGreaterThanEqual | SGreaterThanEqual => {}
            _ => self.error(Code::Target, format!("SPIR-V cannot apply Op{op:?} to specialization constants")),
        }
        let mut words: Words = smallvec![op as u32];
        words.extend_from_slice(operands);
        self.declare(SpecConstantOp, ty, &words)
    }
}
