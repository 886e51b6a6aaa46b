//! Puts the arguments of a texture function into the one order that the IR has for all of them.

use smallvec::SmallVec;
use texelc_ir::{
    ImageClass, ImageShape, Scalar, Span, Stage, TextureAction, TextureOp, TextureOperands, Type, Value, Values,
};
use texelc_source::Code;
use texelc_stdlib::Overload;

use crate::checker::{Checked, Checker};

type Optional = SmallVec<[(TextureOperands, Value); 4]>;

impl Checker<'_> {
    pub(super) fn texture(
        &mut self,
        action: TextureAction,
        overload: &Overload,
        inputs: &mut Values,
        span: Span,
    ) -> Checked<TextureOp> {
        let image = self.module.image_type(inputs[0]);
        let mut optional: Optional = overload.parameters().skip(2).map(|it| it.role).zip(inputs.drain(2..)).collect();
        let given: TextureOperands = optional.iter().map(|(role, _)| *role).collect();
        self.check_texture_constants(action, &optional, span)?;
        match action {
            TextureAction::Sample | TextureAction::Project => {
                let (point, last) = (inputs[1], self.ty(inputs[1]).shape().rows - 1);
                if image.class == ImageClass::Shadow && !given.contains(TextureOperands::COMPARE) {
                    let depth = if action == TextureAction::Project { 2 } else { last };
                    optional.push((TextureOperands::COMPARE, self.at(span).extract(point, depth)));
                }
                let mut components: SmallVec<[u8; 4]> = (0..image.shape.sample_coordinates() as u8).collect();
                components.extend((action == TextureAction::Project).then_some(last as u8));
                inputs[1] = self.at(span).swizzle(point, &components);
                if self.options.stage != Stage::Fragment
                    && !given.intersects(TextureOperands::LOD | TextureOperands::GRADIENT_X)
                {
                    self.choose_base_level(image.shape, &mut optional);
                }
            }
            TextureAction::Gather if !given.intersects(TextureOperands::COMPARE | TextureOperands::COMPONENT) => {
                optional.push((TextureOperands::COMPONENT, self.module.zero(Type::I32)));
            }
            _ => {}
        }
        optional.sort_unstable_by_key(|(role, _)| role.bits());
        inputs.extend(optional.iter().map(|(_, value)| *value));
        Ok(TextureOp { action, operands: optional.iter().map(|(role, _)| *role).collect() })
    }

    /// Only fragment shaders have the derivatives to choose a level by. A Rect has no level to name.
    fn choose_base_level(&mut self, shape: ImageShape, optional: &mut Optional) {
        if shape.has_levels() {
            optional.push((TextureOperands::LOD, self.module.zero(Type::F32)));
        } else {
            let zero = self.module.zero(Type::vector(Scalar::F32, shape.axes()));
            optional.extend([(TextureOperands::GRADIENT_X, zero), (TextureOperands::GRADIENT_Y, zero)]);
        }
    }

    fn check_texture_constants(&mut self, action: TextureAction, optional: &Optional, span: Span) -> Checked<()> {
        for &(role, value) in optional {
            let (range, message) = match role {
                _ if !self.module.is_constant(value) => continue,
                TextureOperands::COMPONENT => (0..=3, "the component to gather must be from 0 to 3"),
                TextureOperands::OFFSET if action != TextureAction::Gather => {
                    (-8..=7, "a texel offset must be from -8 to 7")
                }
                _ => continue,
            };
            let parts = self.at(span).parts(value);
            let is_in_range = parts.iter().all(|&part| self.module.integer(part).is_some_and(|it| range.contains(&it)));
            self.ensure(is_in_range, Code::OutOfRange, span, message)?;
        }
        Ok(())
    }
}
