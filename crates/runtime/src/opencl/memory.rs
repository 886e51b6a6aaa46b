//! Buffers, and images that kernels of either form can use.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::memory::{self as cl, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING, cl_mem};
use parking_lot::Mutex;
use texelc_ir::Dimension;

use super::{Driver, native};
use crate::backend::{BufferObject, ImageObject};
use crate::{Error, ImageInfo, Region, Result};

type Bytes = cl::Buffer<u8>;

/// The bytes of the pattern that fills a buffer, which must be a whole number of them long.
const PATTERN_BYTES: usize = 16;

/// At least `bytes` long, and never empty.
fn allocate(context: &Context, bytes: u64) -> Result<Bytes, ClError> {
    // SAFETY: no host memory is lent.
    unsafe { Bytes::create(context, CL_MEM_READ_WRITE, padded(bytes), ptr::null_mut()) }
}

fn padded(bytes: u64) -> usize {
    (bytes as usize).max(1).next_multiple_of(PATTERN_BYTES)
}

fn zeros(driver: &Driver, bytes: u64) -> Result<Bytes> {
    let fill = |mut memory: Bytes| {
        // SAFETY: the range is the whole buffer, which is a multiple of the pattern.
        unsafe { driver.queue.lock().enqueue_fill_buffer(&mut memory, &[0; PATTERN_BYTES], 0, padded(bytes), &[]) }?
            .wait()?;
        Ok(memory)
    };
    allocate(&driver.context, bytes).and_then(fill).map_err(Error::driver("allocate memory"))
}

pub(super) struct Buffer {
    memory: Mutex<Bytes>,
    driver: Arc<Driver>,
}

impl Buffer {
    pub fn new(driver: &Arc<Driver>, bytes: u64) -> Result<Buffer> {
        Ok(Buffer { memory: Mutex::new(zeros(driver, bytes)?), driver: driver.clone() })
    }

    pub fn handle(&self) -> cl_mem {
        self.memory.lock().get()
    }
}

impl BufferObject for Buffer {
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let queue = self.driver.queue.lock();
        // SAFETY: the call blocks until it is done with `bytes`.
        let event = unsafe { queue.enqueue_read_buffer(&self.memory.lock(), CL_BLOCKING, offset as usize, bytes, &[]) };
        event.map(drop).map_err(Error::driver("read a buffer"))
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let queue = self.driver.queue.lock();
        // SAFETY: the call blocks until it is done with `bytes`.
        let event =
            unsafe { queue.enqueue_write_buffer(&mut self.memory.lock(), CL_BLOCKING, offset as usize, bytes, &[]) };
        event.map(drop).map_err(Error::driver("write a buffer"))
    }
}

/// An image's home is one buffer with all its levels. A kernel that wants a level as an OpenCL image, or at the start
/// of a buffer, gets a mirror, and texels move between the two only when the other is asked for.
pub(super) struct Image {
    info: ImageInfo,
    state: Mutex<State>,
    driver: Arc<Driver>,
}

struct State {
    /// For each level. They go before their home, which one may be a view of.
    mirrors: Vec<Option<Mirror>>,
    home: Bytes,
}

struct Mirror {
    memory: MirrorMemory,
    current: Current,
}

enum MirrorMemory {
    Native(cl::Image),
    Buffer(Bytes),
}

/// Which copy of a level has the latest texels.
#[derive(Clone, Copy, PartialEq)]
enum Current {
    Home,
    Mirror,
    Both,
}

impl Image {
    pub fn new(driver: &Arc<Driver>, info: ImageInfo) -> Result<Image> {
        let state = State { home: zeros(driver, info.bytes())?, mirrors: (0..info.levels).map(|_| None).collect() };
        Ok(Image { info, state: Mutex::new(state), driver: driver.clone() })
    }

    /// These levels, up to date and in this form. Only the whole image can be more than one level.
    pub fn acquire(&self, queue: &CommandQueue, levels: Range<u32>, is_native: bool) -> Result<cl_mem, ClError> {
        let (state, level) = (&mut *self.state.lock(), levels.start);
        if !is_native && level == 0 {
            levels.into_iter().try_for_each(|level| self.update(queue, state, level, Current::Home))?;
            return Ok(state.home.get());
        }
        let has_form = |mirror: &Mirror| matches!(mirror.memory, MirrorMemory::Native(_)) == is_native;
        if !state.mirrors[level as usize].as_ref().is_some_and(has_form) {
            self.update(queue, state, level, Current::Home)?;
            let (context, info) = (&self.driver.context, self.info.level(level));
            let memory = match is_native {
                true => MirrorMemory::Native(native::create(context, info, state.home.get())?),
                false => MirrorMemory::Buffer(allocate(context, info.bytes())?),
            };
            state.mirrors[level as usize] = Some(Mirror { memory, current: Current::Home });
        }
        self.update(queue, state, level, Current::Mirror)?;
        Ok(match &state.mirrors[level as usize].as_ref().expect("made above").memory {
            MirrorMemory::Native(image) => image.get(),
            MirrorMemory::Buffer(buffer) => buffer.get(),
        })
    }

    /// Records that a kernel writes the level that [`Image::acquire`] gave it.
    pub fn mark_written(&self, level: u32, is_native: bool) {
        self.state.lock().mark(level, if !is_native && level == 0 { Current::Home } else { Current::Mirror });
    }

    /// Copies a level to the side that is `wanted`, if the other has changed.
    fn update(&self, queue: &CommandQueue, state: &mut State, level: u32, wanted: Current) -> Result<(), ClError> {
        let Some(mirror) = &mut state.mirrors[level as usize] else { return Ok(()) };
        // A buffer image is a view of its home.
        if mirror.current == wanted || mirror.current == Current::Both || self.info.shape.dimension == Dimension::Buffer
        {
            return Ok(());
        }
        let (home, offset, info) = (&mut state.home, self.info.level_offset(level) as usize, self.info.level(level));
        let (origin, size, bytes) = ([0; 3], info.size.map(|length| length as usize), info.bytes() as usize);
        // SAFETY: the origin and the size are three numbers each, and the ranges are those of one level on both sides.
        unsafe {
            match (&mut mirror.memory, wanted) {
                (MirrorMemory::Native(image), Current::Home) => {
                    queue.enqueue_copy_image_to_buffer(image, home, origin.as_ptr(), size.as_ptr(), offset, &[])
                }
                (MirrorMemory::Native(image), _) => {
                    queue.enqueue_copy_buffer_to_image(home, image, offset, origin.as_ptr(), size.as_ptr(), &[])
                }
                (MirrorMemory::Buffer(buffer), Current::Home) => {
                    queue.enqueue_copy_buffer(buffer, home, 0, offset, bytes, &[])
                }
                (MirrorMemory::Buffer(buffer), _) => queue.enqueue_copy_buffer(home, buffer, offset, 0, bytes, &[]),
            }
        }?;
        mirror.current = Current::Both;
        Ok(())
    }

    /// Calls `copy` with the home, and with the start there of each run of the region's bytes and its place among them.
    fn transfer(
        &self,
        region: Region,
        writes: bool,
        mut copy: impl FnMut(&CommandQueue, &mut Bytes, usize, Range<usize>) -> Result<(), ClError>,
    ) -> Result<(), ClError> {
        let (queue, mut state) = (self.driver.queue.lock(), self.state.lock());
        self.update(&queue, &mut state, region.level, Current::Home)?;
        if writes {
            state.mark(region.level, Current::Home);
        }
        let copied =
            self.info.runs(region).try_for_each(|(offset, range)| copy(&queue, &mut state.home, offset, range));
        queue.finish().and(copied)
    }
}

impl State {
    fn mark(&mut self, level: u32, current: Current) {
        if let Some(mirror) = &mut self.mirrors[level as usize] {
            mirror.current = current;
        }
    }
}

impl ImageObject for Image {
    fn read(&self, region: Region, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: `transfer` waits for all copies before it returns.
        let result = self.transfer(region, false, |queue, home, offset, range| unsafe {
            queue.enqueue_read_buffer(home, CL_NON_BLOCKING, offset, &mut bytes[range], &[]).map(drop)
        });
        result.map_err(Error::driver("read an image"))
    }

    fn write(&self, region: Region, bytes: &[u8]) -> Result<()> {
        // SAFETY: `transfer` waits for all copies before it returns.
        let result = self.transfer(region, true, |queue, home, offset, range| unsafe {
            queue.enqueue_write_buffer(home, CL_NON_BLOCKING, offset, &bytes[range], &[]).map(drop)
        });
        result.map_err(Error::driver("write an image"))
    }
}
