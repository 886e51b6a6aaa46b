//! Fits another compiler's SPIR-V to the layout and the constants that the device uses for the same shader.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};
use texelc::reflect::Binding;

use crate::Shader;

const HEADER_WORDS: usize = 5;

/// `resources` are indices into the reflection's, and go to bindings 0, 1, 2 and so on of set 0.
pub(super) fn adapt(shader: &Shader, words: &[u32], resources: &[usize]) -> Vec<u32> {
    let mut words = words.to_vec();
    let mut decorations = FxHashMap::default();
    for instruction in instructions(&mut words) {
        if let (Some(Op::Decorate), &[_, id, decoration, value]) = (opcode(instruction), &*instruction) {
            decorations.insert((id, decoration), value);
        }
    }
    let decoration = |id: u32, decoration: Decoration| decorations.get(&(id, decoration as u32)).copied();
    let reflection = shader.reflection();
    let new_binding = |id: u32, binding: u32| {
        let old = Some(Binding { set: decoration(id, Decoration::DescriptorSet).unwrap_or(0), binding });
        // What the shader never uses goes past the end of the layout.
        resources.iter().position(|&index| reflection.resources[index].binding == old).unwrap_or(resources.len()) as u32
    };
    let constant = |id: u32| {
        let number = decoration(id, Decoration::SpecId)?;
        let constant = reflection.spec_constants.iter().find(|constant| constant.id == number)?;
        Some(constant.default.to_bits(constant.scalar))
    };

    for instruction in instructions(&mut words) {
        match (opcode(instruction), instruction) {
            (Some(Op::Decorate), [_, id, kind, value]) if *kind == Decoration::Binding as u32 => {
                *value = new_binding(*id, *value);
            }
            (Some(Op::Decorate), [_, _, kind, value]) if *kind == Decoration::DescriptorSet as u32 => *value = 0,
            (Some(Op::SpecConstant), [_, _, id, value @ ..]) => {
                let halves = constant(*id).into_iter().flat_map(|bits| [bits as u32, (bits >> 32) as u32]);
                value.iter_mut().zip(halves).for_each(|(word, half)| *word = half);
            }
            (Some(Op::SpecConstantTrue | Op::SpecConstantFalse), [head, _, id]) if let Some(bits) = constant(*id) => {
                *head = 3 << 16 | if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue } as u32;
            }
            _ => {}
        }
    }
    words
}

fn instructions(words: &mut [u32]) -> impl Iterator<Item = &mut [u32]> {
    let mut rest = &mut words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let length = (*rest.first()? >> 16) as usize;
        rest.split_off_mut(..length)
    })
}

fn opcode(instruction: &[u32]) -> Option<Op> {
    Op::from_u32(instruction[0] & 0xffff)
}
