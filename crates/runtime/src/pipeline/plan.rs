//! The passes with their shaders compiled, and the resources that their names stand for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use texelc::reflect::{self, ResourceKind};

use super::description::{Declared, Description, Repeat, Size, Step, Triple, Whole};
use super::{Event, Request};
use crate::dispatch::has_sampler;
use crate::slot::{Slot, holds_values};
use crate::values::check_count;
use crate::{Error, Includes, Number, Options, Result, Sampler, Shader};

#[derive(Default)]
pub(super) struct Plan {
    /// A resource is known by its index here.
    pub resources: IndexMap<String, Declared>,
    /// The resources that have a file: the request's first, in its order.
    pub inputs: Vec<usize>,
    pub outputs: Vec<(usize, PathBuf)>,
    pub passes: Vec<Pass>,
    pub steps: Vec<Node>,
    /// For each resource, the passes and the slots that it is bound to.
    uses: Vec<Vec<(usize, Slot)>>,
    /// The names of the resources that trade places with another.
    swapped: FxHashSet<String>,
    /// The pipeline file, if there is one.
    path: Option<PathBuf>,
}

pub(super) struct Pass {
    pub shader: Shader,
    /// Blocks of values that are not here start as zeros.
    pub bindings: BTreeMap<Slot, (usize, Level)>,
    pub samplers: BTreeMap<Slot, Sampler>,
    /// Later ones override earlier ones.
    pub values: Vec<(String, Vec<Number>)>,
    pub groups: Option<[u32; 3]>,
    pub cover: Option<Slot>,
}

/// What follows `@` in a binding.
#[derive(Clone, Copy)]
pub(super) enum Level {
    All,
    Fixed(u32),
    /// This many after the number of the innermost repetition, which counts from 0.
    Counted(u32),
}

pub(super) enum Node {
    Pass(usize),
    Loop { body: Vec<Node>, repeat: Repeat, swap: Option<[String; 2]> },
}

/// What reading the steps needs.
struct Context<'a> {
    folder: &'a Path,
    options: Options,
    request: &'a Request,
    notify: &'a mut dyn FnMut(Event),
    /// By path and macros, so that passes share a shader and its warnings show once.
    shaders: FxHashMap<(PathBuf, Vec<(String, String)>), Shader>,
}

impl Plan {
    pub fn new(description: Description, request: &Request, notify: &mut dyn FnMut(Event)) -> Result<Plan> {
        let Description { path, include, mut resources, passes, .. } = description;
        let folder = path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
        for file in resources.values_mut().filter_map(|declared| declared.file.as_mut()) {
            *file = folder.join(&*file);
            notify(Event::Reads(file));
        }
        let mut options = request.options.clone();
        match &mut options.includes {
            Includes::Folders(folders) => folders.extend(include.iter().map(|root| folder.join(root))),
            Includes::None => {
                options.includes = Includes::Folders(include.iter().map(|root| folder.join(root)).collect())
            }
            Includes::Callback(_) => {}
        }

        let mut plan = Plan { resources, path, ..Plan::default() };
        let mut context = Context { folder: &folder, options, request, notify, shaders: FxHashMap::default() };
        plan.steps = plan.add_steps(passes, &mut context)?;
        plan.apply(request)?;
        plan.attach_unbound_slots()?;
        plan.uses = vec![Vec::new(); plan.resources.len()];
        for (index, pass) in plan.passes.iter().enumerate() {
            for (&slot, &(resource, _)) in &pass.bindings {
                plan.uses[resource].push((index, slot));
            }
        }
        Ok(plan)
    }

    /// Each declaration that a resource is bound to.
    pub fn uses(&self, resource: usize) -> impl Iterator<Item = &reflect::Resource> + Clone {
        self.uses[resource].iter().map(|&(pass, slot)| self.passes[pass].shader.resource(slot))
    }

    /// Whether the resource ever trades places with another.
    pub fn is_swapped(&self, resource: usize) -> bool {
        self.swapped.contains(self.name(resource))
    }

    pub fn name(&self, resource: usize) -> &str {
        self.resources.get_index(resource).map_or("", |(name, _)| name)
    }

    /// A resource by its own name.
    pub fn index(&self, name: &str) -> Result<usize> {
        self.resources
            .get_index_of(name)
            .ok_or_else(|| self.unknown("resource", name, self.resources.keys().cloned().collect()))
    }

    /// Says which of a pipeline's shaders an argument is at fault for.
    pub fn blame(&self, shader: &Shader, error: Error) -> Error {
        match error {
            Error::Binding { .. } | Error::Invalid(_) if self.path.is_some() => {
                Error::Invalid(format!("in {}, {error}", shader.name()))
            }
            _ => error,
        }
    }

    fn unknown(&self, what: &'static str, name: &str, known: Vec<String>) -> Error {
        let place =
            self.path.as_ref().map_or_else(|| self.passes[0].shader.name().into(), |path| path.display().to_string());
        Error::UnknownName { place, what, name: name.to_owned(), known }
    }

    fn add_steps(&mut self, steps: Vec<Step>, context: &mut Context) -> Result<Vec<Node>> {
        if steps.is_empty() {
            return Err(Error::Invalid("a list of passes is empty, or a pass has no `shader`".into()));
        }
        steps.into_iter().map(|step| self.add_step(step, context)).collect()
    }

    fn add_step(&mut self, mut step: Step, context: &mut Context) -> Result<Node> {
        let (repeat, swap) = (step.repeat.take(), step.swap.take());
        self.swapped.extend(swap.iter().flatten().cloned());
        let counts = [step.define.len(), step.bind.len(), step.set.len(), step.samplers.len()];
        let is_only_a_list = counts == [0; 4] && step.groups.is_none() && step.cover.is_none();
        let body = match &step.shader {
            Some(path) if step.passes.is_empty() => {
                let shader = context.compile(path, &step)?;
                let pass =
                    self.new_pass(&shader, &step, context.request).map_err(|error| self.blame(&shader, error))?;
                self.passes.push(pass);
                vec![Node::Pass(self.passes.len() - 1)]
            }
            None if is_only_a_list => self.add_steps(step.passes, context)?,
            _ => return Err(Error::Invalid("a step has either a `shader` with its settings, or `passes`".into())),
        };
        Ok(match (repeat, swap, &body[..]) {
            (None, None, &[Node::Pass(pass)]) => Node::Pass(pass),
            (repeat, swap, _) => Node::Loop { body, repeat: repeat.unwrap_or(Repeat::Count(Whole(1))), swap },
        })
    }

    fn new_pass(&mut self, shader: &Shader, step: &Step, request: &Request) -> Result<Pass> {
        let is_constant = |name: &str| shader.reflection().spec_constant(name).is_some();
        // The request's values go to every pass that has them.
        let has = |name: &str| is_constant(name) || !matches!(shader.field(name), Err(Error::UnknownName { .. }));
        let own = step.set.iter().map(|(name, values)| (name.clone(), values.numbers()));
        let all = own.chain(request.values.iter().filter(|(name, _)| has(name)).cloned());
        let (constants, values): (Vec<_>, Vec<_>) = all.partition(|(name, _)| is_constant(name));
        constants.iter().try_for_each(|(name, numbers)| check_count(name, 1, numbers))?;
        let shader = if constants.is_empty() {
            shader.clone()
        } else {
            shader.specialize(constants.iter().map(|(name, numbers)| (name.as_str(), numbers[0])))?
        };

        let mut bindings = BTreeMap::new();
        for (name, target) in &step.bind {
            let (resource, level) = split_level(target)
                .ok_or_else(|| Error::Invalid(format!("`{target}`: a level is a number, `i` or `i+1`")))?;
            bindings.insert(shader.slot(name)?, (self.declare(resource), level));
        }
        let samplers =
            step.samplers.iter().map(|(name, sampling)| Ok((shader.slot(name)?, sampling.0))).collect::<Result<_>>()?;
        let cover = step.cover.as_deref().map(|name| shader.slot(name)).transpose()?;
        Ok(Pass { shader, bindings, samplers, values, groups: step.groups.map(|groups| groups.0), cover })
    }

    /// Gives a resource to each image and buffer that a shader uses and nothing has named.
    fn attach_unbound_slots(&mut self) -> Result<()> {
        for index in 0..self.passes.len() {
            let Pass { shader, bindings, .. } = &self.passes[index];
            let mut slots = shader.used_slots(bindings.keys().copied())?;
            slots.retain(|&slot| is_memory(shader.resource(slot)) && !holds_values(shader.resource(slot)));
            for slot in slots {
                self.attach(index, slot);
            }
        }
        Ok(())
    }

    fn declare(&mut self, name: &str) -> usize {
        let entry = self.resources.entry(name.to_owned());
        let index = entry.index();
        entry.or_default();
        index
    }

    /// The resource in a slot. If there is none yet, it is the one with the slot's own name.
    fn attach(&mut self, pass: usize, slot: Slot) -> usize {
        let Pass { shader, bindings, .. } = &self.passes[pass];
        let existing = [slot].into_iter().chain(shader.twins(slot)).find_map(|slot| bindings.get(&slot)).copied();
        let name = shader.slot_name(slot);
        let binding = existing.unwrap_or_else(|| (self.declare(&name), Level::All));
        self.passes[pass].bindings.insert(slot, binding);
        binding.0
    }

    /// A resource by its own name, or by any name that a shader has for it.
    fn find(&mut self, name: &str) -> Result<usize> {
        if self.path.is_none() {
            let slot = self.passes[0].shader.slot(name)?;
            return Ok(self.attach(0, slot));
        }
        let unbound = |pass: &Pass| pass.shader.slot(name).ok().filter(|slot| !pass.bindings.contains_key(slot));
        let slots: Vec<_> =
            self.passes.iter().enumerate().filter_map(|(index, pass)| Some((index, unbound(pass)?))).collect();
        let attached: Vec<usize> = slots.into_iter().map(|(pass, slot)| self.attach(pass, slot)).collect();
        self.index(name).or_else(|error| attached.first().copied().ok_or(error))
    }

    fn apply(&mut self, request: &Request) -> Result<()> {
        self.apply_files(request)?;
        for (name, size) in &request.sizes {
            self.declared(name)?.size = Some(Size::Fixed(Triple(*size)));
        }
        for (name, samples) in &request.samples {
            self.declared(name)?.samples = Some(Whole(*samples));
        }
        for (name, format) in &request.formats {
            self.declared(name)?.format = Some(*format);
        }
        for (name, sampler) in &request.samplers {
            self.apply_sampler(name, *sampler)?;
        }
        for (name, _) in &request.values {
            let takes = |pass: &Pass| {
                pass.shader.reflection().spec_constant(name).is_some() || pass.values.iter().any(|(set, _)| set == name)
            };
            if !self.passes.iter().any(takes) {
                return Err(self.unknown(
                    "value",
                    name,
                    self.passes.iter().flat_map(|pass| pass.shader.value_names()).collect(),
                ));
            }
        }
        match (request.groups, &mut self.passes[..]) {
            (None, _) => {}
            (groups, [only]) => only.groups = groups,
            _ => return Err(Error::Invalid("it has several passes, so each gives its own `groups`".into())),
        }
        Ok(())
    }

    fn declared(&mut self, name: &str) -> Result<&mut Declared> {
        let resource = self.find(name)?;
        Ok(&mut self.resources[resource])
    }

    fn apply_files(&mut self, request: &Request) -> Result<()> {
        for (name, path) in &request.inputs {
            let resource = self.find(name)?;
            if self.inputs.contains(&resource) {
                return Err(Error::Invalid(format!("`{name}` has two input files")));
            }
            self.resources[resource].file = Some(path.clone());
            self.inputs.push(resource);
        }
        let own: Vec<_> = (0..self.resources.len())
            .filter(|it| self.resources[*it].file.is_some() && !self.inputs.contains(it))
            .collect();
        self.inputs.extend(own);
        for (name, path) in &request.outputs {
            let resource = self.find(name)?;
            self.outputs.push((resource, path.clone()));
        }
        Ok(())
    }

    /// Sets the samplers that have this name, and those that read the resource of this name.
    fn apply_sampler(&mut self, name: &str, sampler: Sampler) -> Result<()> {
        let (resource, mut is_known) = (self.resources.get_index_of(name), false);
        for Pass { shader, bindings, samplers, .. } in &mut self.passes {
            let reading = bindings.iter().filter(|(_, (bound, _))| Some(*bound) == resource).map(|(&slot, _)| slot);
            for slot in reading.chain(shader.slot(name)).filter(|&slot| has_sampler(shader.resource(slot))) {
                samplers.insert(slot, sampler);
                is_known = true;
            }
        }
        let declarations = self.passes.iter().flat_map(|pass| &pass.shader.reflection().resources);
        let known = declarations.filter(|resource| has_sampler(resource)).map(|resource| resource.name.clone());
        if is_known { Ok(()) } else { Err(self.unknown("sampler", name, known.collect())) }
    }
}

impl Context<'_> {
    /// The shader of a pass, with its macros. Those of the request win.
    fn compile(&mut self, path: &Path, step: &Step) -> Result<Shader> {
        let (path, mut options) = (self.folder.join(path), self.options.clone());
        let is_overridden = |name: &String| self.options.defines.iter().any(|(other, _)| other == name);
        let own = step.define.iter().filter(|(name, _)| !is_overridden(name));
        options.defines.extend(own.map(|(name, definition)| (name.clone(), definition.text())));
        let key = (path, options.defines.clone());
        if let Some(shader) = self.shaders.get(&key) {
            return Ok(shader.clone());
        }

        (self.notify)(Event::Reads(&key.0));
        let compiled = Shader::open_with(&key.0, &options);
        if let Ok(diagnostics) | Err(Error::Compile(diagnostics)) = compiled.as_ref().map(Shader::warnings) {
            diagnostics.files().for_each(|file| (self.notify)(Event::Reads(Path::new(file))));
        }
        let shader = compiled?;
        if !shader.warnings().is_empty() {
            (self.notify)(Event::Warns(shader.warnings()));
        }
        self.shaders.insert(key, shader.clone());
        Ok(shader)
    }
}

fn split_level(target: &str) -> Option<(&str, Level)> {
    let Some((name, level)) = target.rsplit_once('@') else { return Some((target, Level::All)) };
    let level = match level.strip_prefix('i') {
        Some("") => Level::Counted(0),
        Some(rest) => Level::Counted(rest.strip_prefix('+')?.parse().ok()?),
        None => Level::Fixed(level.parse().ok()?),
    };
    Some((name, level))
}

pub(super) fn is_memory(resource: &reflect::Resource) -> bool {
    !matches!(resource.kind, ResourceKind::Sampler { .. })
}
