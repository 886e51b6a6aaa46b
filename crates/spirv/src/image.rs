//! Image types, and loading, storing, sampling and measuring images.

use smallvec::smallvec;
use spirv::{Capability, Dim, ImageFormat, ImageOperands, Op as Spv, StorageClass};
use texelc_ir::{
    Atomic, Coherence, Dimension, Format, ImageClass, ImageType, Memory, Op, TextureAction, TextureOp, TextureOperands,
    Type, Value,
};
use texelc_source::{Code, Diagnostic};

use crate::Version;
use crate::emitter::Emitter;
use crate::memory::coherence;
use crate::section::{Id, Words};

impl Emitter<'_> {
    /// Whether a value of this type has a sampler with it. From SPIR-V 1.6 a buffer never does.
    fn has_sampler(&self, image: ImageType) -> bool {
        matches!(image.class, ImageClass::Combined | ImageClass::Shadow)
            && !(image.shape.dimension == Dimension::Buffer && self.has(Version::V1_6))
    }

    pub fn opaque_type(&mut self, image: ImageType) -> Id {
        let bare = self.image_type(image);
        if self.has_sampler(image) { self.unique_type(Spv::TypeSampledImage, &[bare]) } else { bare }
    }

    /// The type of the image without its sampler.
    fn image_type(&mut self, image: ImageType) -> Id {
        self.require_for_image(image);
        let dimension = match image.shape.dimension {
            _ if image.class == ImageClass::Subpass => Dim::DimSubpassData,
            Dimension::D1 => Dim::Dim1D,
            Dimension::D2 => Dim::Dim2D,
            Dimension::Rect => Dim::DimRect,
            Dimension::D3 => Dim::Dim3D,
            Dimension::Cube => Dim::DimCube,
            Dimension::Buffer => Dim::DimBuffer,
        };
        let operands = [
            self.ty(Type::scalar(image.texel)),
            dimension as u32,
            (image.class == ImageClass::Shadow).into(),
            image.shape.arrayed.into(),
            image.shape.multisampled.into(),
            if matches!(image.class, ImageClass::Storage | ImageClass::Subpass) { 2 } else { 1 },
            image.format.map_or(ImageFormat::Unknown, |format| format.info().spirv) as u32,
        ];
        self.unique_type(Spv::TypeImage, &operands)
    }

    fn require_for_image(&mut self, image: ImageType) {
        use Capability::*;
        let (shape, is_storage) = (image.shape, image.class == ImageClass::Storage);
        let by_class = |storage, sampled| if is_storage { storage } else { sampled };
        match shape.dimension {
            _ if image.class == ImageClass::Subpass => self.require(InputAttachment),
            Dimension::Rect if self.is_vulkan() => {
                let error = Diagnostic::error(Code::Target, self.span, format!("Vulkan has no `{image}`"));
                self.report(error.with_help("use a 2D image, or compile with `--target-env=opengl`"));
            }
            Dimension::Rect => self.require(by_class(ImageRect, SampledRect)),
            Dimension::D1 => self.require(by_class(Image1D, Sampled1D)),
            Dimension::Buffer => self.require(by_class(ImageBuffer, SampledBuffer)),
            Dimension::Cube if shape.arrayed => self.require(by_class(ImageCubeArray, SampledCubeArray)),
            Dimension::D2 | Dimension::D3 | Dimension::Cube => {}
        }
        self.require_if(is_storage && shape.multisampled, StorageImageMultisample);
        self.require_if(is_storage && shape.multisampled && shape.arrayed, ImageMSArray);
        self.require_if(image.texel.bits() == 64, Int64ImageEXT);
        self.require(image.format.map_or(Shader, |format| format.info().capability));
    }

    /// The image or sampler that `pointer` names, as a value of the current basic block.
    fn handle(&mut self, pointer: Value) -> Id {
        if let Some(&(_, id)) = self.body.handles.iter().find(|&&(loaded, _)| loaded == pointer) {
            return id;
        }
        let (module, ty) = (self.module, self.module.pointer_type(pointer).pointee);
        let (op, sources): (_, Words) = match (module[pointer].op, module.operands(pointer)) {
            (Op::CombineSampler, &[texture, _]) if !self.has_sampler(module.image_type(pointer)) => {
                return self.handle(texture);
            }
            (Op::CombineSampler, halves) => (Spv::SampledImage, halves.iter().map(|&half| self.handle(half)).collect()),
            _ => (Spv::Load, smallvec![self.pointer(pointer)]),
        };
        let id = self.simple(op, ty, &[], &sources);
        self.inherit_non_uniform(id, &sources);
        if self.body.handles.len() == self.body.handles.inline_size() {
            self.body.handles.remove(0);
        }
        self.body.handles.push((pointer, id));
        id
    }

    /// The image that `pointer` names, without its sampler.
    fn bare_image(&mut self, pointer: Value) -> Id {
        if self.module[pointer].op == Op::CombineSampler {
            return self.handle(self.module.operands(pointer)[0]);
        }
        let (image, handle) = (self.module.image_type(pointer), self.handle(pointer));
        if !self.has_sampler(image) {
            return handle;
        }
        let ty = self.image_type(image);
        let id = self.op(Spv::Image, ty, &[handle]);
        self.inherit_non_uniform(id, &[handle]);
        id
    }

    pub fn image_query(&mut self, query: Value) -> Id {
        let (data, operands) = (self.module[query], self.module.operands(query));
        let op = match data.op {
            Op::ImageSamples => Spv::ImageQuerySamples,
            Op::ImageLevels => Spv::ImageQueryLevels,
            _ if operands.len() > 1 => Spv::ImageQuerySizeLod,
            _ => Spv::ImageQuerySize,
        };
        self.require(Capability::ImageQuery);
        let mut words = self.ids_of(&operands[1..]);
        words.insert(0, self.bare_image(operands[0]));
        self.simple(op, data.ty, &[], &words)
    }

    pub fn image_load(&mut self, ty: Type, texel: &[Value], memory: Memory) -> Id {
        let image = self.module.image_type(texel[0]);
        let unformatted = image.class == ImageClass::Storage && image.format.is_none();
        self.require_if(unformatted, Capability::StorageImageReadWithoutFormat);
        let mut operands: Words = smallvec![self.handle(texel[0]), self.id(texel[1])];
        self.push_texel_operands(&mut operands, texel.get(2), memory, ImageOperands::MAKE_TEXEL_VISIBLE);
        self.simple(Spv::ImageRead, ty, &[], &operands)
    }

    pub fn image_store(&mut self, operands: &[Value], memory: Memory) -> Id {
        let (&value, texel) = operands.split_last().expect("a texel and a value");
        self.require_if(self.module.image_type(texel[0]).format.is_none(), Capability::StorageImageWriteWithoutFormat);
        let mut operands: Words = smallvec![self.handle(texel[0]), self.id(texel[1]), self.id(value)];
        self.push_texel_operands(&mut operands, texel.get(2), memory, ImageOperands::MAKE_TEXEL_AVAILABLE);
        self.effect(Spv::ImageWrite, &operands);
        0
    }

    fn push_texel_operands(
        &mut self,
        operands: &mut Words,
        sample: Option<&Value>,
        memory: Memory,
        publish: ImageOperands,
    ) {
        let memory = if self.module.modes.vulkan_memory_model { memory } else { Memory::PLAIN };
        let (mut mask, mut extra) = (ImageOperands::NONE, Words::new());
        if let Some(&sample) = sample {
            mask |= ImageOperands::SAMPLE;
            extra.push(self.id(sample));
        }
        if let Coherence::Coherent(scope) = coherence(memory) {
            mask |= publish;
            extra.push(self.scope(scope));
        }
        mask.set(ImageOperands::NON_PRIVATE_TEXEL, coherence(memory) != Coherence::Private);
        mask.set(ImageOperands::VOLATILE_TEXEL, memory.volatile);
        push_optional(operands, mask, &extra);
    }

    pub fn image_atomic(&mut self, atomic: Atomic, operands: &[Value]) -> Id {
        let image = self.module.image_type(operands[0]);
        if !image.format.is_some_and(Format::supports_atomics) {
            let format = image.format.map_or("no format".into(), |format| format!("the format `{}`", format.name()));
            let error = Diagnostic::error(Code::Target, self.span, format!("an atomic on an image with {format}"));
            self.report(
                error.with_help("declare the image with a format of one 32- or 64-bit channel, such as `r32ui`"),
            );
        }
        let (texel, data) = operands.split_at(operands.len() - atomic.op.data_operands());
        let sample = match texel.get(2) {
            Some(&sample) => self.id(sample),
            None => self.uint(0),
        };
        let sources = [self.pointer(texel[0]), self.id(texel[1]), sample];
        let scalar = self.ty(Type::scalar(image.texel));
        let pointer_type = self.unique_type(Spv::TypePointer, &[StorageClass::Image as u32, scalar]);
        let pointer = self.op(Spv::ImageTexelPointer, pointer_type, &sources);
        self.inherit_non_uniform(pointer, &sources[..1]);
        self.atomic(atomic, pointer, image.texel, data)
    }

    pub fn texture(&mut self, texture: TextureOp, ty: Type, values: &[Value]) -> Id {
        let operand = |flag| texture.position(flag).map(|position| values[position]);
        let op = texture_instruction(texture);
        self.require_if(op == Spv::ImageQueryLod, Capability::ImageQuery);
        let image = if op == Spv::ImageFetch { self.bare_image(values[0]) } else { self.handle(values[0]) };
        let mut operands: Words = smallvec![image, self.id(values[1])];
        match operand(TextureOperands::COMPARE).or(operand(TextureOperands::COMPONENT)) {
            Some(value) => operands.push(self.id(value)),
            None if op == Spv::ImageGather => operands.push(self.uint(0)),
            None => {}
        }

        let varies = operand(TextureOperands::OFFSET).is_some_and(|offset| !self.is_static(offset));
        if varies && texture.action != TextureAction::Gather {
            self.error(Code::Target, "only a gather can take an offset that is not constant");
        }
        let optional = [
            (TextureOperands::BIAS, ImageOperands::BIAS),
            (TextureOperands::LOD, ImageOperands::LOD),
            (TextureOperands::GRADIENT_X, ImageOperands::GRAD),
            (TextureOperands::GRADIENT_Y, ImageOperands::GRAD),
            (TextureOperands::OFFSET, if varies { ImageOperands::OFFSET } else { ImageOperands::CONST_OFFSET }),
            (TextureOperands::OFFSETS, ImageOperands::CONST_OFFSETS),
            (TextureOperands::SAMPLE, ImageOperands::SAMPLE),
        ];
        let (mut mask, mut extra) = (ImageOperands::NONE, Words::new());
        for (value, bit) in optional.into_iter().filter_map(|(flag, bit)| Some((operand(flag)?, bit))) {
            mask |= bit;
            extra.push(self.id(value));
        }
        let is_extended = mask.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS);
        self.require_if(is_extended, Capability::ImageGatherExtended);
        push_optional(&mut operands, mask, &extra);
        self.simple(op, ty, &[], &operands)
    }
}

fn push_optional(operands: &mut Words, mask: ImageOperands, extra: &[Id]) {
    if !mask.is_empty() {
        operands.push(mask.bits());
        operands.extend_from_slice(extra);
    }
}

fn texture_instruction(texture: TextureOp) -> Spv {
    let compares = texture.operands.contains(TextureOperands::COMPARE);
    let explicit = texture.operands.intersects(TextureOperands::LOD | TextureOperands::GRADIENT_X);
    match (texture.action, compares, explicit) {
        (TextureAction::Sample, false, false) => Spv::ImageSampleImplicitLod,
        (TextureAction::Sample, false, true) => Spv::ImageSampleExplicitLod,
        (TextureAction::Sample, true, false) => Spv::ImageSampleDrefImplicitLod,
        (TextureAction::Sample, true, true) => Spv::ImageSampleDrefExplicitLod,
        (TextureAction::Project, false, false) => Spv::ImageSampleProjImplicitLod,
        (TextureAction::Project, false, true) => Spv::ImageSampleProjExplicitLod,
        (TextureAction::Project, true, false) => Spv::ImageSampleProjDrefImplicitLod,
        (TextureAction::Project, true, true) => Spv::ImageSampleProjDrefExplicitLod,
        (TextureAction::Fetch, ..) => Spv::ImageFetch,
        (TextureAction::Gather, false, _) => Spv::ImageGather,
        (TextureAction::Gather, true, _) => Spv::ImageDrefGather,
        (TextureAction::QueryLod, ..) => Spv::ImageQueryLod,
    }
}
