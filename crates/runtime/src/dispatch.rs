//! One call of a program: its arguments, checked against reflection, and its range.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use texelc::reflect::{Resource, ResourceKind};
use texelc_ir::kernel::Sampler;
use texelc_ir::{ImageClass, Number};

use crate::arguments::Arguments;
use crate::backend::Job;
use crate::slot::{Slot, holds_values};
use crate::{Bindable, Error, ImageInfo, Program, Result, Shader};

/// A program with its arguments and its number of groups. It keeps all that is bound alive, and can run many times.
///
/// A resource is named by its variable, its instance or block, `SET.BINDING` or `push`, with `[i]` after an array.
/// What the shader never uses need not be bound.
#[derive(Clone)]
#[must_use]
pub struct Dispatch {
    program: Program,
    bound: BTreeMap<Slot, Bindable>,
    values: BTreeMap<Slot, Vec<u8>>,
    samplers: BTreeMap<Slot, Sampler>,
    groups: [u32; 3],
    job: OnceLock<Arc<Job>>,
}

impl Dispatch {
    pub(crate) fn new(program: &Program) -> Dispatch {
        let (bound, values, samplers, job) = Default::default();
        Dispatch { program: program.clone(), bound, values, samplers, groups: [1; 3], job }
    }

    /// The program that it calls.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Binds a buffer or an image.
    pub fn bind(self, name: &str, resource: impl Into<Bindable>) -> Result<Dispatch> {
        let slot = self.shader().slot(name)?;
        self.bind_slot(slot, resource.into())
    }

    /// Sets a member of a uniform block or of the push constants, or a plain uniform: `radius`, `lights[2].color`.
    /// A matrix is given column by column. The other members of its block start as zeros.
    pub fn set<N: Into<Number>>(mut self, path: &str, values: impl IntoIterator<Item = N>) -> Result<Dispatch> {
        let shader = self.shader().clone();
        let field = shader.field(path)?;
        if self.bound.contains_key(&field.slot) {
            return Err(Error::Invalid(format!(
                "`{path}` is in `{}`, which is bound to a buffer",
                shader.slot_name(field.slot)
            )));
        }
        let numbers: Vec<Number> = values.into_iter().map(Into::into).collect();
        let mut bytes = self.values.remove(&field.slot).map_or_else(|| shader.initial_bytes(field.slot), Ok)?;
        field.write(path, &numbers, &mut bytes)?;
        self.set_slot(field.slot, bytes)
    }

    /// Sets all of a uniform block, the push constants or a plain uniform, as the shader lays it out.
    pub fn set_bytes(self, name: &str, bytes: &[u8]) -> Result<Dispatch> {
        let slot = self.shader().slot(name)?;
        self.set_slot(slot, bytes.to_vec())
    }

    /// Sets how a `sampler2D` or a separate `sampler` filters. The default is linear, clamped to the edge.
    pub fn sampler(self, name: &str, sampler: Sampler) -> Result<Dispatch> {
        let slot = self.shader().slot(name)?;
        self.sample_slot(slot, sampler)
    }

    /// Runs so many groups along each axis. With a zero among them, nothing runs.
    pub fn groups(self, groups: [u32; 3]) -> Dispatch {
        Dispatch { groups, ..self.changed() }
    }

    /// Runs the fewest groups that have an invocation for each of so many texels or elements.
    pub fn covering(self, size: [u32; 3]) -> Dispatch {
        let group = self.shader().workgroup().size;
        self.groups(std::array::from_fn(|axis| size[axis].div_ceil(group[axis])))
    }

    /// Checks that nothing is missing, and builds the kernel now and not at the first run.
    pub fn prepare(&self) -> Result<()> {
        self.job().map(drop)
    }

    pub(crate) fn bind_slot(mut self, slot: Slot, bindable: Bindable) -> Result<Dispatch> {
        self.check_binding(slot, &bindable)?;
        self.values.remove(&slot);
        self.bound.insert(slot, bindable);
        Ok(self.changed())
    }

    fn check_binding(&self, slot: Slot, bindable: &Bindable) -> Result<()> {
        let (owner, is_writable) = match bindable {
            Bindable::Buffer(buffer) => (buffer.device(), buffer.writable),
            Bindable::Image(image) => (image.device(), image.writable),
        };
        self.program.device().check_owns(owner, &format!("what `{}` got", self.shader().slot_name(slot)))?;
        let resource = self.shader().resource(slot);
        if !fits(resource, bindable) {
            return Err(self.mismatch(slot, describe(bindable)));
        }
        if resource.usage.written && !is_writable {
            return Err(self.fault(slot, "something that it can write", "a read-only handle"));
        }
        match bindable {
            Bindable::Image(image) if resource.usage.atomic && !image.info().format.supports_atomics() => {
                Err(self.fault(slot, "a format that has atomics", &describe(bindable)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn set_slot(mut self, slot: Slot, mut bytes: Vec<u8>) -> Result<Dispatch> {
        let resource = self.shader().resource(slot);
        match resource.least_bytes().filter(|_| holds_values(resource)) {
            Some(least) if bytes.len() as u64 >= least => bytes.truncate(least as usize),
            _ => return Err(self.mismatch(slot, format!("{} bytes", bytes.len()))),
        }
        self.bound.remove(&slot);
        self.values.insert(slot, bytes);
        Ok(self.changed())
    }

    pub(crate) fn sample_slot(mut self, slot: Slot, sampler: Sampler) -> Result<Dispatch> {
        if !has_sampler(self.shader().resource(slot)) {
            return Err(self.mismatch(slot, "a sampler".into()));
        }
        self.samplers.insert(slot, sampler);
        Ok(self.changed())
    }

    pub(crate) fn job(&self) -> Result<Arc<Job>> {
        if let Some(job) = self.job.get() {
            return Ok(job.clone());
        }
        let (limits, group) = (self.program.device().info().limits, self.shader().workgroup().size);
        for (axis, unit) in ["groups along x", "groups along y", "groups along z"].into_iter().enumerate() {
            // `gl_GlobalInvocationID` must be able to count the invocations.
            let limit = limits.groups[axis].min(u32::MAX / group[axis]);
            Error::check_limit("the dispatch", self.groups[axis], unit, limit)?;
        }
        let arguments = self.arguments()?;
        self.check_restrict(&arguments)?;
        let job = Job { prepared: self.program.object().prepare(&arguments)?, arguments, groups: self.groups };
        Ok(self.job.get_or_init(|| Arc::new(job)).clone())
    }

    fn arguments(&self) -> Result<Arguments> {
        let (shader, mut arguments) = (self.shader(), Arguments::default());
        let given = self.bound.keys().chain(self.values.keys()).chain(self.samplers.keys()).copied();
        for slot in shader.used_slots(given)? {
            let resource = shader.resource(slot);
            if has_sampler(resource) {
                arguments.samplers.insert(slot, self.samplers.get(&slot).copied().unwrap_or_default());
            }
            match resource.kind {
                ResourceKind::Sampler { .. } => {}
                ResourceKind::PushConstants { .. } => arguments.push_constants = self.value_bytes(slot)?,
                _ => drop(arguments.memory.insert(slot, self.memory(slot)?)),
            }
        }
        Ok(arguments)
    }

    fn memory(&self, slot: Slot) -> Result<Bindable> {
        let resource = self.shader().resource(slot);
        let is_storage = resource.image().is_some_and(|image| image.class == ImageClass::Storage);
        let of_twin = || self.shader().twins(slot).find_map(|twin| self.bound.get(&twin));
        let Some(bound) = self.bound.get(&slot).or_else(of_twin) else {
            return Ok(Bindable::Buffer(self.program.device().buffer_from(&self.value_bytes(slot)?)?));
        };
        // What is bound to a twin has not met this declaration yet.
        self.check_binding(slot, bound)?;
        match bound {
            Bindable::Image(image) if is_storage => Ok(Bindable::Image(image.level(0)?)),
            _ => Ok(bound.clone()),
        }
    }

    /// A plain uniform has a value even if none was set, as in OpenGL.
    fn value_bytes(&self, slot: Slot) -> Result<Vec<u8>> {
        match (self.values.get(&slot), &self.shader().resource(slot).kind) {
            (Some(bytes), _) => Ok(bytes.clone()),
            (None, ResourceKind::Uniform { .. }) => self.shader().initial_bytes(slot),
            (None, _) => Err(self.mismatch(slot, "nothing".into())),
        }
    }

    fn check_restrict(&self, arguments: &Arguments) -> Result<()> {
        let shader = self.shader();
        for (&slot, bound) in arguments.memory.iter().filter(|(slot, _)| shader.resource(**slot).qualifiers.restrict) {
            let clashes = |other: &Resource| {
                other.qualifiers.restrict || other.usage.written || shader.resource(slot).usage.written
            };
            let mut others =
                arguments.memory.iter().filter(|(other, _)| **other != slot && clashes(shader.resource(**other)));
            if let Some((&other, _)) = others.find(|(_, theirs)| theirs.overlaps(bound)) {
                let got = format!("the same as `{}`", shader.slot_name(other));
                return Err(self.fault(slot, "memory of its own, since it is `restrict`", &got));
            }
        }
        Ok(())
    }

    fn shader(&self) -> &Shader {
        self.program.shader()
    }

    fn changed(self) -> Dispatch {
        Dispatch { job: OnceLock::new(), ..self }
    }

    fn mismatch(&self, slot: Slot, got: String) -> Error {
        self.fault(slot, &wants(self.shader().resource(slot)), &got)
    }

    fn fault(&self, slot: Slot, wants: &str, got: &str) -> Error {
        Error::Binding { name: self.shader().slot_name(slot), wants: wants.to_owned(), got: got.to_owned() }
    }
}

pub(crate) fn has_sampler(resource: &Resource) -> bool {
    match resource.kind {
        ResourceKind::Image { image, .. } => matches!(image.class, ImageClass::Combined | ImageClass::Shadow),
        ResourceKind::Sampler { .. } => true,
        _ => false,
    }
}

fn fits(resource: &Resource, bindable: &Bindable) -> bool {
    match (&resource.kind, bindable) {
        (ResourceKind::PushConstants { .. }, _) => false,
        (_, Bindable::Buffer(buffer)) => resource.least_bytes().is_some_and(|least| buffer.bytes() >= least),
        (ResourceKind::Image { image: ty, .. }, Bindable::Image(image)) => {
            let ImageInfo { shape, format, .. } = image.info();
            ty.shape == shape && ty.texel == format.texel() && ty.format.is_none_or(|declared| declared == format)
        }
        (_, Bindable::Image(_)) => false,
    }
}

fn describe(bindable: &Bindable) -> String {
    match bindable {
        Bindable::Buffer(buffer) => format!("a buffer of {} bytes", buffer.bytes()),
        Bindable::Image(image) => format!("a {}", image.info()),
    }
}

/// What fits a declaration, in words.
fn wants(resource: &Resource) -> String {
    let least = resource.least_bytes().unwrap_or(0);
    match resource.kind {
        ResourceKind::Image { image, .. } => match image.format {
            Some(format) => format!("a {} {} image", format.name(), image.shape),
            None => format!("a {} image of {} texels", image.shape, image.texel.name()),
        },
        ResourceKind::Sampler { .. } => "a sampler".into(),
        ResourceKind::PushConstants { .. } => format!("values, or at least {least} bytes"),
        _ if holds_values(resource) => format!("values, or a buffer of at least {least} bytes"),
        _ => format!("a buffer of at least {least} bytes"),
    }
}
