//! Samplers. In Vulkan one must suit the textures that it reads: their texels, and whether it compares them.

use std::collections::BTreeSet;
use std::sync::Arc;

use ash::vk;
use texelc_ir::kernel::{Address, Filter, Sampler};
use texelc_ir::{Op, TextureAction, TextureOperands, Value};

use super::driver::{Driver, Owned};
use crate::arguments::Arguments;
use crate::{Error, Result, Shader};

/// All that makes one Vulkan sampler differ from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct State {
    sampler: Sampler,
    reads_integers: bool,
    compares: bool,
}

/// For a combined image that is only fetched from. It suits every format.
const FETCHING: State = State {
    sampler: Sampler { filter: Filter::Nearest, address: Address::Clamp },
    reads_integers: false,
    compares: false,
};

/// One way in which a shader samples. The numbers count the reflection's resources, and a combined image is both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lookup {
    texture: usize,
    sampler: usize,
    reads_integers: bool,
    compares: bool,
}

/// Which sampler reads which texture in a shader.
pub(super) struct Lookups(BTreeSet<Lookup>);

impl Lookups {
    pub fn of(shader: &Shader) -> Lookups {
        let (module, resources) = (shader.module(), &shader.reflection().resources);
        let resource = |pointer: Value| {
            let global = module.root_global(pointer)?;
            resources.iter().position(|resource| resource.global == global)
        };
        let lookup = |instruction: Value| {
            let Op::Texture(op) = module[instruction].op else { return None };
            let image = module.operands(instruction)[0];
            let (texture, sampler) = match (module[image].op, module.operands(image)) {
                _ if op.action == TextureAction::Fetch => return None,
                (Op::CombineSampler, &[texture, sampler]) => (texture, sampler),
                _ => (image, image),
            };
            Some(Lookup {
                texture: resource(texture)?,
                sampler: resource(sampler)?,
                reads_integers: module.image_type(image).texel.is_integer(),
                compares: op.operands.contains(TextureOperands::COMPARE),
            })
        };
        let mut lookups = BTreeSet::new();
        module.walk_all(|instruction| lookups.extend(lookup(instruction)));
        Lookups(lookups)
    }

    pub fn is_compared(&self, texture: usize) -> bool {
        self.0.iter().any(|lookup| lookup.texture == texture && lookup.compares)
    }

    /// Whether any sampler mixes the texture's own values, which not every format allows.
    pub fn is_filtered(&self, texture: usize, arguments: &Arguments) -> bool {
        let is_linear = |resource| {
            arguments
                .samplers
                .iter()
                .any(|(slot, sampler)| slot.resource == resource && sampler.filter == Filter::Linear)
        };
        let mut plain = self.0.iter().filter(|lookup| !lookup.reads_integers && !lookup.compares);
        plain.any(|lookup| lookup.texture == texture && is_linear(lookup.sampler))
    }

    /// The state that serves all the lookups through a resource, which is set to `sampler`.
    pub fn state(&self, resource: usize, sampler: Sampler) -> Result<State> {
        let state = |lookup: &Lookup| State {
            sampler: Sampler {
                filter: if lookup.reads_integers { Filter::Nearest } else { sampler.filter },
                ..sampler
            },
            // Only the colour of a border has a type.
            reads_integers: lookup.reads_integers && sampler.address == Address::Border,
            compares: lookup.compares,
        };
        let mut states = self.0.iter().filter(|lookup| lookup.sampler == resource).map(state);
        let first = states.next().unwrap_or(FETCHING);
        if states.all(|other| other == first) {
            return Ok(first);
        }
        Err(Error::Unsupported("one sampler for both integers and floats, or for both comparing and reading".into()))
    }
}

/// The device's sampler with this state.
pub(super) fn get(driver: &Arc<Driver>, state: State) -> Result<Arc<Owned<vk::Sampler>>> {
    let (filter, between_levels) = match state.sampler.filter {
        Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
        Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
    };
    let address = match state.sampler.address {
        Address::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Address::Repeat => vk::SamplerAddressMode::REPEAT,
        Address::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Address::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
    };
    let border = if state.reads_integers {
        vk::BorderColor::INT_TRANSPARENT_BLACK
    } else {
        vk::BorderColor::FLOAT_TRANSPARENT_BLACK
    };
    let create = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(between_levels)
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .max_lod(vk::LOD_CLAMP_NONE)
        .border_color(border)
        .compare_enable(state.compares)
        .compare_op(vk::CompareOp::LESS_OR_EQUAL);
    // SAFETY: the description uses nothing optional, except on a portability device, which `DepthCopy` refuses.
    let make = |_: &State| driver.own("make a sampler", unsafe { driver.raw.create_sampler(&create, None) });
    driver.samplers.get_or_build(state, make)
}
