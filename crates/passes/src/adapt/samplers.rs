//! Splits combined images into a texture and a sampler.
//!
//! Whether depths are compared is part of the type of both, so one that is used in both ways is bound twice.

use std::collections::{BTreeMap, BTreeSet};

use texelc_ir::{
    Global, ImageClass, ImageType, Module, Op, Space, TextureAction, TextureOp, TextureOperands, Type, TypeKind,
    rewrite_all,
};

use super::globals::retype;
use super::{Added, Resources};
use crate::lower::usage::targets;

pub fn split(module: &mut Module, resources: &mut Resources) {
    let mut compared = BTreeSet::new();
    module.walk_all(|instruction| {
        if let Op::Texture(op) = module[instruction].op
            && let Some((texture, sampler)) = targets(module, instruction).filter(|_| compares(op))
        {
            compared.extend(sampler.into_iter().chain([texture]));
            resources.depth.insert(texture);
        }
    });
    for global in module.globals.keys() {
        let kind = match module.types.kind(module[global].ty) {
            TypeKind::Image(image @ ImageType { class: ImageClass::Combined | ImageClass::Shadow, .. }) => {
                TypeKind::Image(ImageType { class: ImageClass::Texture, ..image })
            }
            TypeKind::Sampler { .. } => TypeKind::Sampler { shadow: compared.contains(&global) },
            _ => continue,
        };
        let ty = module.types.intern(kind);
        retype(module, global, ty, Space::Handle);
    }

    let mut splitter = Splitter { resources, compared, samplers: BTreeMap::new(), copies: BTreeMap::new() };
    rewrite_all(module, |builder, instruction| {
        let module = &mut *builder.module;
        let image = match module[instruction].op {
            Op::ImageSize | Op::ImageSamples | Op::ImageLevels => module[targets(module, instruction)?.0].pointer,
            Op::Texture(op) => {
                let (declared, sampler) = targets(module, instruction)?;
                let texture = splitter.for_use(module, declared, op);
                let texture = module[texture].pointer;
                if op.action == TextureAction::Fetch {
                    texture
                } else {
                    let sampler = match sampler {
                        Some(sampler) => splitter.for_use(module, sampler, op),
                        None => splitter.sampler_of(module, declared, op),
                    };
                    let class = if compares(op) { ImageClass::Shadow } else { ImageClass::Combined };
                    let combined =
                        module.types.intern(TypeKind::Image(ImageType { class, ..module.image_type(texture) }));
                    let (ty, halves) =
                        (module.types.pointer(combined, Space::Handle), [texture, module[sampler].pointer]);
                    builder.push(Op::CombineSampler, ty, &halves)
                }
            }
            _ => return None,
        };
        builder.module.operands_mut(instruction)[0] = image;
        None
    });
}

fn compares(op: TextureOp) -> bool {
    op.operands.contains(TextureOperands::COMPARE)
}

struct Splitter<'r> {
    resources: &'r mut Resources,
    compared: BTreeSet<Global>,
    samplers: BTreeMap<Global, Global>,
    copies: BTreeMap<Global, Global>,
}

impl Splitter<'_> {
    fn sampler_of(&mut self, module: &mut Module, texture: Global, op: TextureOp) -> Global {
        *self.samplers.entry(texture).or_insert_with(|| {
            let ty = module.types.intern(TypeKind::Sampler { shadow: compares(op) });
            let sampler = add_beside(module, texture, "sampler", ty);
            self.resources.added.insert(sampler, Added::Sampler(texture));
            sampler
        })
    }

    /// A texture or a sampler, or its copy if it is compared elsewhere but not by `op`.
    fn for_use(&mut self, module: &mut Module, global: Global, op: TextureOp) -> Global {
        if compares(op) || !self.compared.contains(&global) {
            return global;
        }
        *self.copies.entry(global).or_insert_with(|| {
            let ty = match module.types.kind(module[global].ty) {
                TypeKind::Sampler { .. } => module.types.intern(TypeKind::Sampler { shadow: false }),
                _ => module[global].ty,
            };
            let copy = add_beside(module, global, "uncompared", ty);
            self.resources.added.insert(copy, Added::Uncompared(global));
            copy
        })
    }
}

fn add_beside(module: &mut Module, origin: Global, suffix: &str, ty: Type) -> Global {
    let name = format!("{}_{suffix}", module[origin].name);
    module.add_global(name.into(), ty, Space::Handle, module[origin].span)
}
