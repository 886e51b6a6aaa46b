//! Assembly text in the style of `spirv-dis`, which `spirv-as` reads back.

use std::fmt::Write;

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{GlslStd450Op, Op};
use texelc_ir::{Number, Scalar, ScalarKind};

use crate::section::Id;

const HEADER_WORDS: usize = 5;

/// The words are no SPIR-V module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a SPIR-V module: {0}")]
pub struct DisassemblyError(String);

/// The module as text, with names in place of the ids of types, constants and what `OpName` names.
pub fn disassemble(words: &[u32]) -> Result<String, DisassemblyError> {
    let (words, specialized) = unwrap_specialized(words);
    let mut parsed = Parsed::default();
    parse_words(words, &mut parsed).map_err(|error| DisassemblyError(error.to_string()))?;
    let mut listing = Listing { specialized, ..Listing::default() };
    parsed.instructions.iter().for_each(|instruction| listing.learn(instruction));
    let mut text = parsed.header;
    parsed.instructions.iter().for_each(|instruction| listing.write(&mut text, instruction));
    Ok(text)
}

/// Replaces each `OpSpecConstantOp` by the instruction that it holds, and gives their ids. rspirv cannot parse one
/// with a list of operands, such as a shuffle.
fn unwrap_specialized(words: &[u32]) -> (Vec<u32>, FxHashSet<Id>) {
    let (header, mut rest) = words.split_at(words.len().min(HEADER_WORDS));
    let (mut plain, mut ids) = (header.to_vec(), FxHashSet::default());
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first as usize >> 16).clamp(1, rest.len()));
        match instruction {
            &[_, ty, id, op, ref operands @ ..] if first & 0xffff == Op::SpecConstantOp as u32 => {
                plain.extend([(instruction.len() as u32 - 1) << 16 | op & 0xffff, ty, id].iter().chain(operands));
                ids.insert(id);
            }
            _ => plain.extend(instruction),
        }
    }
    (plain, ids)
}

/// The instructions in their own order, which rspirv's loader does not keep for `OpLine`.
#[derive(Default)]
struct Parsed {
    header: String,
    instructions: Vec<Instruction>,
}

impl Consumer for Parsed {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        let (major, minor) = header.version();
        self.header = format!("; SPIR-V\n; Version: {major}.{minor}\n; Bound: {}\n; Schema: 0\n", header.bound);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

#[derive(Default)]
struct Listing {
    names: FxHashMap<Id, String>,
    taken: FxHashSet<String>,
    repeats: FxHashMap<String, u32>,
    scalars: FxHashMap<Id, Scalar>,
    glsl_set: Option<Id>,
    /// The results of `OpSpecConstantOp`.
    specialized: FxHashSet<Id>,
}

impl Listing {
    fn name(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    /// Gives `id` a name like `wanted` that no other has, unless it has one.
    fn set_name(&mut self, id: Id, wanted: &str) {
        if self.names.contains_key(&id) {
            return;
        }
        let mut stem: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if stem.chars().all(|c| c.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            name = format!("{stem}_{}", self.repeats.entry(stem.clone()).and_modify(|count| *count += 1).or_default());
        }
        self.names.insert(id, name);
    }

    fn learn(&mut self, instruction: &Instruction) {
        use Operand::{IdRef, LiteralBit32, LiteralString, StorageClass};
        let id = instruction.result_id.unwrap_or(0);
        let name = match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::Name, [IdRef(target), LiteralString(name)]) => return self.set_name(*target, name),
            (Op::ExtInstImport, [LiteralString(name)]) if name == "GLSL.std.450" => {
                self.glsl_set = Some(id);
                return;
            }
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt, &[LiteralBit32(bits), LiteralBit32(0)]) => self.scalar(id, ScalarKind::Unsigned, bits),
            (Op::TypeInt, &[LiteralBit32(bits), _]) => self.scalar(id, ScalarKind::Signed, bits),
            (Op::TypeFloat, &[LiteralBit32(bits), ..]) => self.scalar(id, ScalarKind::Float, bits),
            (Op::TypeVector, &[IdRef(part), LiteralBit32(count)]) => format!("v{count}{}", self.name(part)),
            (Op::TypeMatrix, &[IdRef(part), LiteralBit32(count)]) => format!("mat{count}{}", self.name(part)),
            (Op::TypeArray, &[IdRef(part), IdRef(count)]) => format!("_arr_{}_{}", self.name(part), self.name(count)),
            (Op::TypeRuntimeArray, &[IdRef(part)]) => format!("_runtimearr_{}", self.name(part)),
            (Op::TypePointer, &[StorageClass(class), IdRef(target)]) => format!("_ptr_{class:?}_{}", self.name(target)),
            (Op::TypeStruct, _) => format!("_struct_{id}"),
            (Op::ConstantTrue, _) => "true".into(),
            (Op::ConstantFalse, _) => "false".into(),
            (Op::Constant, [value]) => {
                let ty = self.name(instruction.result_type.unwrap_or(0));
                format!("{ty}_{}", self.operand(instruction, value).replace('-', "n"))
            }
            _ => return,
        };
        self.set_name(id, &name);
    }

    /// Records a scalar type, and gives its name.
    fn scalar(&mut self, id: Id, kind: ScalarKind, bits: u32) -> String {
        self.scalars.extend(Scalar::new(kind, bits).map(|scalar| (id, scalar)));
        let name = match (kind, bits) {
            (ScalarKind::Float, 16) => "half",
            (ScalarKind::Float, 64) => "double",
            (ScalarKind::Float, _) => "float",
            (_, 8) => "char",
            (_, 16) => "short",
            (_, 64) => "long",
            _ => "int",
        };
        format!("{}{name}", if kind == ScalarKind::Unsigned { "u" } else { "" })
    }

    fn write(&mut self, text: &mut String, instruction: &Instruction) {
        // A `switch` spells its labels by the type of its selector.
        if let Some((id, &scalar)) =
            instruction.result_id.zip(instruction.result_type.and_then(|ty| self.scalars.get(&ty)))
        {
            self.scalars.insert(id, scalar);
        }
        let result = instruction.result_id.map_or(String::new(), |id| format!("%{} =", self.name(id)));
        let (op, ty) = (
            instruction.class.opname,
            instruction.result_type.map_or(String::new(), |ty| format!(" %{}", self.name(ty))),
        );
        if instruction.result_id.is_some_and(|id| self.specialized.contains(&id)) {
            _ = write!(text, "{result:>14} OpSpecConstantOp{ty} {op}");
        } else {
            _ = write!(text, "{result:>14} Op{op}{ty}");
        }
        for operand in &instruction.operands {
            _ = write!(text, " {}", self.operand(instruction, operand));
        }
        text.push('\n');
    }

    fn operand(&self, instruction: &Instruction, operand: &Operand) -> String {
        let first = instruction.operands.first().and_then(Operand::id_ref_any);
        let typed_by = match instruction.class.opcode {
            Op::Constant | Op::SpecConstant => instruction.result_type,
            Op::Switch => first,
            _ => None,
        };
        match (operand, typed_by.and_then(|id| self.scalars.get(&id))) {
            (Operand::IdRef(id) | Operand::IdScope(id) | Operand::IdMemorySemantics(id), _) => {
                format!("%{}", self.name(*id))
            }
            (&Operand::LiteralBit32(bits), Some(&scalar)) => literal(scalar, bits.into()),
            (&Operand::LiteralBit64(bits), Some(&scalar)) => literal(scalar, bits),
            (Operand::LiteralString(text), _) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            (&Operand::LiteralExtInstInteger(number), _) if first == self.glsl_set => {
                GlslStd450Op::from_u32(number).map_or(number.to_string(), |op| format!("{op:?}"))
            }
            _ => operand.disassemble(),
        }
    }
}

fn literal(scalar: Scalar, bits: u64) -> String {
    let digits = match Number::from_bits(scalar, bits) {
        Number::Float(value) if !value.is_finite() => {
            // The assembler takes these as hexadecimal floats with the exponent one past the largest.
            let exponent = [16, 128, 1024][(scalar.bits() / 32) as usize];
            let (sign, fraction) =
                (if value.is_sign_negative() { "-" } else { "" }, if value.is_nan() { ".8" } else { "" });
            format!("{sign}0x1{fraction}p+{exponent}")
        }
        Number::Float(value) if scalar == Scalar::F64 => format!("{value:?}"),
        Number::Float(value) => format!("{:?}", value as f32),
        Number::Signed(value) => value.to_string(),
        Number::Unsigned(_) | Number::Bool(_) => bits.to_string(),
    };
    digits.strip_suffix(".0").map(str::to_string).unwrap_or(digits)
}
