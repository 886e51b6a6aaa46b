//! Taking a plan to a device, running it, and writing the results.

use std::time::{Duration, Instant};

use texelc::reflect::{Feature, Struct, Type};
use texelc_ir::Scalar;

use super::contents::{Contents, Extent, runtime_array};
use super::plan::{Pass, Plan};
use super::schedule::{Call, Schedule};
use super::{Event, Report, Request};
use crate::files::{self, FileType, Output, Picture};
use crate::slot::{Slot, holds_values};
use crate::{Api, Bindable, Choice, Chosen, Device, Dispatch, Error, Program, Queue, Result};

/// Dispatches go to the device in batches that grow until they take this long, so that progress can be shown.
const BATCH_TIME: Duration = Duration::from_millis(100);
const LARGEST_BATCH: usize = 1024;

pub(super) fn execute(
    plan: &Plan,
    contents: Vec<Contents>,
    schedule: &Schedule,
    request: &Request,
    notify: &mut dyn FnMut(Event),
) -> Result<Report> {
    check_outputs(plan, &contents)?;
    let prepare = |device: &Device| {
        let prints = |pass: &Pass| pass.shader.reflection().features.contains(&Feature::DebugPrintf);
        if request.device == Choice::Auto && device.info().api == Api::Vulkan && plan.passes.iter().any(prints) {
            return Err(Error::Unsupported("a way to show what `debugPrintfEXT` prints".into()));
        }
        let program = |pass: &Pass| device.program_with(&pass.shader, request.program);
        let programs: Vec<Program> = plan.passes.iter().map(program).collect::<Result<_>>()?;
        let memory: Vec<Bindable> =
            contents.iter().map(|contents| allocate(device, contents.extent)).collect::<Result<_>>()?;
        let dispatch = |call: &Call| dispatch(plan, call, &programs[call.pass], &memory, &contents);
        let dispatches: Vec<Dispatch> = schedule.calls.iter().map(dispatch).collect::<Result<_>>()?;
        Ok((programs, memory, dispatches))
    };
    let choice = if request.program.check { &Choice::Api(Api::Cpu) } else { &request.device };
    let Chosen { device, value: (programs, memory, dispatches), passed_over } = Device::first_that(choice, prepare)?;
    notify(Event::Chose { device: device.info(), passed_over: &passed_over });

    let queue = device.queue();
    memory.iter().zip(contents).try_for_each(|(memory, contents)| upload(&queue, memory, &contents.bytes))?;
    let times = run(&queue, &dispatches, schedule, notify)?;
    report_findings(&programs, notify)?;

    let mut staged = Vec::new();
    for (resource, path) in &plan.outputs {
        let output = staged.push_mut(Output::create(path)?);
        match &memory[schedule.memory[*resource]] {
            Bindable::Image(image) => {
                output.write_picture(Picture { info: image.info(), bytes: queue.read_image(image)? })?
            }
            Bindable::Buffer(buffer) => {
                let scalar =
                    plan.uses(*resource).find_map(|declared| only_scalar(declared.block()?)).unwrap_or(Scalar::U8);
                output.write_buffer(queue.read_buffer(buffer)?, scalar)?;
            }
        }
    }
    staged.into_iter().try_for_each(Output::commit)?;
    Ok(Report { device: device.info().clone(), times })
}

/// Tells what checking found in each pass. The last pass that has errors gives the result.
fn report_findings(programs: &[Program], notify: &mut dyn FnMut(Event)) -> Result<()> {
    let mut all: Vec<_> = programs.iter().map(Program::findings).filter(|findings| !findings.is_empty()).collect();
    let faults = all.iter().rposition(|findings| findings.has_errors()).map(|last| all.remove(last));
    all.iter().for_each(|findings| notify(Event::Warns(findings)));
    faults.map_or(Ok(()), |faults| Err(Error::Faults(faults)))
}

/// Finds before the work what would keep its results from being written.
fn check_outputs(plan: &Plan, contents: &[Contents]) -> Result<()> {
    for (resource, path) in &plan.outputs {
        match contents[*resource].extent {
            Extent::Image(info) => FileType::of(path)?.check(&info, path)?,
            Extent::Buffer { .. } => _ = files::buffer_file_type(path)?,
        }
        Output::create(path)?;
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
    let mut levels = (0..info.levels).map_while(|level| {
        Some((level, bytes.get(info.level_offset(level) as usize..info.level_offset(level + 1) as usize)?))
    });
    levels.try_for_each(|(level, bytes)| queue.write_region(image, info.whole(level), bytes))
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
                image.level(level).map(|view| ((&view).into(), Extent::Image(view.info())))?
            }
            (whole, None) => (whole.clone(), contents[resource].extent),
            (Bindable::Buffer(_), Some(_)) => {
                return Err(plan.fault(format!("`{}` is a buffer, which has no levels", plan.name(resource))));
            }
        };
        extents.push((slot, extent));
        // What no pass can change is given as values, which a `set` may then override.
        dispatch = if plan.uses(resource).all(holds_values) {
            let mut bytes = contents[resource].bytes.clone();
            bytes.resize(extent.bytes() as usize, 0);
            dispatch.set_slot(slot, bytes)?
        } else {
            dispatch.bind_slot(slot, bindable)?
        };
    }
    dispatch = pass
        .values
        .iter()
        .try_fold(dispatch, |dispatch, (path, numbers)| dispatch.set(path, numbers.iter().copied()))?;
    dispatch =
        pass.samplers.iter().try_fold(dispatch, |dispatch, (&slot, &sampler)| dispatch.sample_slot(slot, sampler))?;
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
        times.extend(
            queue.chain(schedule.order[times.len()..].iter().take(batch).map(|&call| &dispatches[call])).run()?,
        );
        if start.elapsed() < BATCH_TIME {
            batch = LARGEST_BATCH.min(2 * batch);
        }
    }
    notify(Event::Progress { done: total, total });
    let starts = [0].into_iter().chain(schedule.ends.iter().copied());
    Ok(starts.zip(&schedule.ends).map(|(start, &end)| times[start..end].iter().sum()).collect())
}

/// The type of all the scalars in a block or a struct, if they have the same.
fn only_scalar(structure: &Struct) -> Option<Scalar> {
    fn within(ty: &Type) -> Option<Scalar> {
        match ty {
            Type::Scalar { scalar } | Type::Vector { scalar, .. } | Type::Matrix { scalar, .. } => Some(*scalar),
            Type::Array { element, .. } => within(element),
            Type::Struct(structure) => only_scalar(structure),
            Type::Reference { .. } | Type::Opaque { .. } => None,
        }
    }
    structure.members.iter().map(|member| within(&member.ty)).reduce(|all, next| all.filter(|_| all == next))?
}
