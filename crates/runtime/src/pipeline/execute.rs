//! Taking a plan to a device, running it, and writing the results.

use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use texelc::reflect::Feature;

use super::contents::{Contents, Extent, runtime_array};
use super::plan::{Pass, Plan};
use super::schedule::{Call, Schedule};
use super::{Event, Report, Request};
use crate::files::{BufferLayout, FileType, Output, Picture};
use crate::slot::{Slot, holds_values};
use crate::{Api, Bindable, Choice, Chosen, Device, Dispatch, Error, Program, Queue, Result};

/// Dispatches go to the device in batches that grow until they take this long, so that progress can be shown.
const BATCH_TIME: Duration = Duration::from_millis(100);
const LARGEST_BATCH: usize = 1024;

/// A plan on a device, ready to run.
struct Work {
    /// By the identity of their shaders, which passes may share.
    programs: IndexMap<usize, Program>,
    /// For each of the plan's resources.
    memory: Vec<Bindable>,
    /// For each of the schedule's calls.
    dispatches: Vec<Dispatch>,
}

pub(super) fn execute(
    plan: &Plan,
    contents: Vec<Contents>,
    schedule: &Schedule,
    request: &Request,
    notify: &mut dyn FnMut(Event),
) -> Result<Report> {
    check_outputs(plan, &contents)?;
    let choice = if request.program.check { &Choice::Api(Api::Cpu) } else { &request.device };
    let Chosen { device, value: work, passed_over } =
        Device::first_that(choice, |device| prepare(device, plan, &contents, schedule, request))?;
    notify(Event::Chose { device: device.info(), passed_over: &passed_over });

    let queue = device.queue();
    for (memory, contents) in work.memory.iter().zip(contents) {
        upload(&queue, memory, &contents.bytes)?;
    }
    let times = run(&queue, &work.dispatches, schedule, notify)?;
    report_findings(work.programs.values(), notify)?;
    save_outputs(&queue, plan, schedule, &work.memory)?;
    Ok(Report { device: device.info().clone(), times })
}

/// Does all that a device may refuse, so that the next one can be tried.
fn prepare(
    device: &Device,
    plan: &Plan,
    contents: &[Contents],
    schedule: &Schedule,
    request: &Request,
) -> Result<Work> {
    let prints = |pass: &Pass| pass.shader.reflection().features.contains(&Feature::DebugPrintf);
    if request.device == Choice::Auto && device.info().api == Api::Vulkan && plan.passes.iter().any(prints) {
        return Err(Error::Unsupported("a way to show what `debugPrintfEXT` prints".into()));
    }
    let mut programs = IndexMap::new();
    for Pass { shader, .. } in &plan.passes {
        if !programs.contains_key(&shader.identity()) {
            programs.insert(shader.identity(), device.program_with(shader, request.program)?);
        }
    }
    let memory: Vec<_> = contents.iter().map(|contents| allocate(device, contents.extent)).collect::<Result<_>>()?;
    let mut dispatches = Vec::new();
    for call in &schedule.calls {
        let shader = &plan.passes[call.pass].shader;
        let prepared = dispatch(plan, call, &programs[&shader.identity()], &memory, contents);
        dispatches.push(prepared.map_err(|error| plan.blame(shader, error))?);
    }
    Ok(Work { programs, memory, dispatches })
}

/// Writes every file under a temporary name before it gives any its own.
fn save_outputs(queue: &Queue, plan: &Plan, schedule: &Schedule, memory: &[Bindable]) -> Result<()> {
    let mut staged = Vec::new();
    for (resource, path) in &plan.outputs {
        let output = staged.push_mut(Output::create(path)?);
        match &memory[schedule.memory[*resource]] {
            Bindable::Image(image) => {
                output.write_picture(Picture { info: image.info(), bytes: queue.read_image(image)? })?
            }
            Bindable::Buffer(buffer) => {
                output.write_buffer(queue.read_buffer(buffer)?, &BufferLayout::of(plan.uses(*resource)))?
            }
        }
    }
    staged.into_iter().try_for_each(Output::commit)
}

/// Tells what checking found in each pass. The last pass that has errors gives the result.
fn report_findings<'a>(programs: impl Iterator<Item = &'a Program>, notify: &mut dyn FnMut(Event)) -> Result<()> {
    let mut all: Vec<_> = programs.map(Program::findings).filter(|findings| !findings.is_empty()).collect();
    let faults = all.iter().rposition(|findings| findings.has_errors()).map(|last| all.remove(last));
    all.iter().for_each(|findings| notify(Event::Warns(findings)));
    faults.map_or(Ok(()), |faults| Err(Error::Faults(faults)))
}

/// Finds before the work what would keep its results from being written.
fn check_outputs(plan: &Plan, contents: &[Contents]) -> Result<()> {
    let mut targets = FxHashSet::default();
    for (resource, path) in &plan.outputs {
        match contents[*resource].extent {
            Extent::Image(info) => FileType::of(path)?.check_holds(&info, path)?,
            Extent::Buffer { .. } => _ = FileType::of_buffer(path)?,
        }
        if !targets.insert(Output::create(path)?.target()?) {
            return Err(Error::file(path, "two outputs would be written to it"));
        }
    }
    Ok(())
}

fn allocate(device: &Device, extent: Extent) -> Result<Bindable> {
    match extent {
        Extent::Image(info) => device.image(info).map(Bindable::Image),
        Extent::Buffer { bytes } => device.buffer(bytes).map(Bindable::Buffer),
    }
}

/// `bytes` may end early, after any level.
fn upload(queue: &Queue, memory: &Bindable, bytes: &[u8]) -> Result<()> {
    let image = match memory {
        Bindable::Buffer(buffer) => return queue.write_buffer(buffer, 0, bytes),
        Bindable::Image(image) => image,
    };
    let info = image.info();
    for level in 0..info.levels {
        let Some(texels) = bytes.get(info.level_offset(level) as usize..info.level_offset(level + 1) as usize) else {
            break;
        };
        queue.write_region(image, info.whole(level), texels)?;
    }
    Ok(())
}

fn dispatch(
    plan: &Plan,
    call: &Call,
    program: &Program,
    memory: &[Bindable],
    contents: &[Contents],
) -> Result<Dispatch> {
    let (pass, shader, mut dispatch) = (&plan.passes[call.pass], program.shader(), program.call());
    for slot in shader.used_slots(pass.bindings.keys().copied())? {
        if holds_values(shader.resource(slot)) {
            dispatch = dispatch.set_slot(slot, shader.initial_bytes(slot)?)?;
        }
    }
    let mut extents = Vec::new();
    for (&slot, &(resource, level)) in pass.bindings.keys().zip(&call.bound) {
        let (bindable, extent) = match (&memory[resource], level) {
            (Bindable::Image(image), Some(level)) => {
                let view = image.level(level)?;
                (Bindable::from(&view), Extent::Image(view.info()))
            }
            (whole, _) => (whole.clone(), contents[resource].extent),
        };
        extents.push((slot, extent));
        // What no pass can change is given as values, which a `set` may then override.
        dispatch = if plan.uses(resource).all(holds_values) {
            let length = extent.bytes().min(shader.resource(slot).least_bytes().unwrap_or(0));
            let bytes = contents[resource].bytes.iter().copied().chain(std::iter::repeat(0));
            dispatch.set_slot(slot, bytes.take(length as usize).collect())?
        } else {
            dispatch.bind_slot(slot, bindable)?
        };
    }
    for (path, numbers) in &pass.values {
        dispatch = dispatch.set(path, numbers.iter().copied())?;
    }
    for (&slot, &sampler) in &pass.samplers {
        dispatch = dispatch.sample_slot(slot, sampler)?;
    }
    dispatch = match pass.groups {
        Some(groups) => dispatch.groups(groups),
        None => dispatch.covering(covered_size(plan, pass, &extents)?),
    };
    dispatch.prepare()?;
    Ok(dispatch)
}

/// The size of the pass's first output image, or of the nearest thing that it has to one.
fn covered_size(plan: &Plan, pass: &Pass, extents: &[(Slot, Extent)]) -> Result<[u32; 3]> {
    let size = |&(slot, extent): &(Slot, Extent)| match extent {
        Extent::Image(info) => Some(info.size),
        Extent::Buffer { .. } => {
            runtime_array(pass.shader.resource(slot)).map(|array| [array.elements(extent) as u32, 1, 1])
        }
    };
    if let Some(slot) = pass.cover {
        let size = extents.iter().find(|(bound, _)| *bound == slot).and_then(size);
        return size.ok_or_else(|| {
            Error::Invalid(format!("`{}` has no texels or elements to cover", pass.shader.slot_name(slot)))
        });
    }
    // Images come before buffers, results before the rest, and then the order of the flags decides.
    let rank = |&&(slot, extent): &&(Slot, Extent)| {
        let (resource, usage) = (pass.bindings[&slot].0, pass.shader.resource(slot).usage);
        let output = plan.outputs.iter().position(|(written, _)| *written == resource);
        let is_result = usage.written || output.is_some() && plan.passes.len() == 1;
        let input = plan.inputs.iter().position(|&read| read == resource);
        (matches!(extent, Extent::Buffer { .. }), !is_result, output.unwrap_or(usize::MAX), input.unwrap_or(usize::MAX))
    };
    Ok(extents.iter().filter(|bound| size(bound).is_some()).min_by_key(rank).and_then(size).unwrap_or([1; 3]))
}

/// Gives the time of each repetition.
fn run(
    queue: &Queue,
    dispatches: &[Dispatch],
    schedule: &Schedule,
    notify: &mut dyn FnMut(Event),
) -> Result<Vec<Duration>> {
    let (total, mut times, mut batch) = (schedule.order.len(), Vec::new(), 1);
    while times.len() < total {
        notify(Event::Progress { done: times.len(), total });
        let start = Instant::now();
        let calls = schedule.order[times.len()..].iter().take(batch);
        times.extend(queue.chain(calls.map(|&call| &dispatches[call])).run()?);
        if start.elapsed() < BATCH_TIME {
            batch = LARGEST_BATCH.min(2 * batch);
        }
    }
    notify(Event::Progress { done: total, total });
    let starts = [0].into_iter().chain(schedule.ends.iter().copied());
    Ok(starts.zip(&schedule.ends).map(|(start, &end)| times[start..end].iter().sum()).collect())
}
