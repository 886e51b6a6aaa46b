//! The `cpu` device: `texelc-cpu`'s interpreter, which needs no driver.

use std::any::Any;
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use texelc::Diagnostic;
use texelc::passes::lower;
use texelc::reflect::Feature;
use texelc_cpu::{Argument, Findings, Memory, Printed};
use texelc_ir::kernel::ArgumentKind;

use crate::arguments::Arguments;
use crate::backend::{Adapter, Backend, BufferObject, ImageObject, Job, ProgramObject, downcast};
use crate::lowering::{self, Variants};
use crate::slot::Slot;
use crate::{Api, DeviceInfo, Error, Hardware, ImageInfo, Limits, ProgramOptions, Region, Result, Shader, host_memory};

/// More than any GPU has, so that what runs on one can be checked here.
const SHARED_BYTES: u64 = 1 << 20;

pub(crate) fn adapter() -> Adapter {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let info = DeviceInfo {
        api: Api::Cpu,
        index: 0,
        name: format!("built-in interpreter, {threads} thread{}", if threads == 1 { "" } else { "s" }),
        driver: format!("texelc {}", env!("CARGO_PKG_VERSION")),
        hardware: Hardware::Cpu,
        limits: Limits {
            group_size: [texelc_cpu::MAX_INVOCATIONS; 3],
            group_invocations: texelc_cpu::MAX_INVOCATIONS,
            shared_bytes: SHARED_BYTES,
            groups: [i32::MAX as u32; 3],
            resource_bytes: texelc::limits::RESOURCE_BYTES,
            // Its images take up memory only once they are written, so the system's count would lag.
            memory_bytes: host_memory::free_bytes(),
        },
        lacks: BTreeSet::from([Feature::BufferReferences]),
    };
    Adapter { info, open: Box::new(|| Ok(Box::new(Cpu::default()))) }
}

/// Held for each call, which gives the calls of all threads one order.
type Turn = Arc<Mutex<()>>;

#[derive(Default)]
struct Cpu(Turn);

struct Buffer {
    memory: Memory,
    turn: Turn,
}

struct Image {
    buffer: Buffer,
    info: ImageInfo,
}

struct Program {
    shader: Shader,
    checks: bool,
    variants: Variants<Variant>,
    findings: Arc<Mutex<Findings>>,
}

struct Variant {
    code: texelc_cpu::Program,
    slots: Vec<Option<Slot>>,
    findings: Arc<Mutex<Findings>>,
}

impl Cpu {
    fn allocate(&self, bytes: u64) -> Result<Buffer> {
        let refused = || Error::OutOfMemory { what: "a buffer or image".into(), bytes };
        Ok(Buffer { memory: Memory::new(bytes as usize).ok_or_else(refused)?, turn: self.0.clone() })
    }
}

impl Backend for Cpu {
    fn buffer(&self, bytes: u64) -> Result<Box<dyn BufferObject>> {
        Ok(Box::new(self.allocate(bytes)?))
    }

    fn image(&self, info: ImageInfo) -> Result<Box<dyn ImageObject>> {
        Ok(Box::new(Image { buffer: self.allocate(info.bytes())?, info }))
    }

    fn program(&self, shader: &Shader, options: ProgramOptions) -> Result<Box<dyn ProgramObject>> {
        let (variants, findings) = Default::default();
        Ok(Box::new(Program { shader: shader.clone(), checks: options.check, variants, findings }))
    }

    fn run(&self, jobs: &[&Job]) -> Result<Vec<Duration>> {
        let _turn = self.0.lock();
        jobs.iter().map(|job| run(job)).collect()
    }
}

impl BufferObject for Buffer {
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let _turn = self.turn.lock();
        self.memory.read(offset as usize, bytes);
        Ok(())
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let _turn = self.turn.lock();
        self.memory.write(offset as usize, bytes);
        Ok(())
    }
}

impl ImageObject for Image {
    fn read(&self, region: Region, bytes: &mut [u8]) -> Result<()> {
        let _turn = self.buffer.turn.lock();
        self.info.runs(region).for_each(|(offset, range)| self.buffer.memory.read(offset, &mut bytes[range]));
        Ok(())
    }

    fn write(&self, region: Region, bytes: &[u8]) -> Result<()> {
        let _turn = self.buffer.turn.lock();
        self.info.runs(region).for_each(|(offset, range)| self.buffer.memory.write(offset, &bytes[range]));
        Ok(())
    }
}

impl Program {
    fn build(&self, resources: &[lower::Bound]) -> Result<Variant> {
        let translate = |module: &mut _| texelc_cpu::Program::new(module, resources, self.checks);
        let code = self.shader.to_compiled().run_pass(translate)?;
        Ok(Variant { slots: lowering::slots(&self.shader, code.kernel()), code, findings: self.findings.clone() })
    }
}

impl ProgramObject for Program {
    fn prepare(&self, arguments: &Arguments) -> Result<Box<dyn Any + Send + Sync>> {
        let resources = lowering::bound_resources(&self.shader, arguments, |_, _| false);
        Ok(Box::new(self.variants.get_or_build(resources, |resources| self.build(resources))?))
    }

    fn findings(&self) -> Vec<Diagnostic> {
        self.findings.lock().iter().cloned().collect()
    }
}

fn run(job: &Job) -> Result<Duration> {
    let Variant { code, slots, findings } = &**downcast::<Arc<Variant>>(&*job.prepared);
    let push_constants = Memory::from_bytes(&job.arguments.push_constants);
    let declared = code.kernel().arguments.iter().zip(slots);
    let arguments: Vec<_> = declared.map(|(it, &slot)| argument(job, &it.kind, slot, &push_constants)).collect();
    let dispatch = texelc_cpu::Dispatch { program: code, arguments: &arguments, groups: job.groups };
    host_memory::check_room("running the shader", dispatch.working_bytes())?;

    let (start, mut printed) = (Instant::now(), Printed::default());
    dispatch.run(&mut printed, &mut findings.lock());
    let time = start.elapsed();
    if printed.is_cut_short {
        printed.text.push_str("(The dispatch printed more, which is left out.)\n");
    }
    // As with a driver's `printf`, a closed pipe is no fault of the dispatch.
    _ = std::io::stdout().write_all(printed.text.as_bytes());
    Ok(time)
}

fn argument<'a>(job: &'a Job, kind: &ArgumentKind, slot: Option<Slot>, push_constants: &'a Memory) -> Argument<'a> {
    if let Some(words) = lowering::hidden_argument(job, kind, slot) {
        return Argument::Words(words);
    }
    Argument::Memory(match (kind, slot) {
        (ArgumentKind::Buffer { .. }, Some(slot)) => {
            downcast::<Buffer>(job.arguments.buffer(slot).object()).memory.whole()
        }
        (ArgumentKind::Image { .. }, Some(slot)) => {
            let bound = job.arguments.image(slot);
            let (Image { buffer, info }, levels) = (downcast(bound.object()), bound.levels());
            buffer.memory.view(info.level_offset(levels.start) as usize..info.level_offset(levels.end) as usize)
        }
        _ => push_constants.whole(),
    })
}
